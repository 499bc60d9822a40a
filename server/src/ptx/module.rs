//! Cuts PTX into statements and functions, in one pass. It knows no instruction, so that it reads
//! those of any release.

use std::ops::Range;

use super::line_table::function_symbol;
use crate::text::pattern;
use crate::toolchain::Arch;

/// The largest PTX file that is read.
pub const MAX_BYTES: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `.version`, `.target` and `.address_size`.
    Header,
    /// `.loc`, `.file`, or a whole `.section` of debug information.
    Debug,
    /// A variable, a prototype, a function's head or a pragma.
    Declaration,
    Brace,
    Label,
    Instruction,
}

pub struct Statement {
    pub kind: Kind,
    /// It comes from an `asm` statement of the source.
    pub is_inline_asm: bool,
    /// In bytes. These are small, since there may be millions.
    range: Range<u32>,
}

pub struct Function<'a> {
    pub symbol: &'a str,
    pub is_kernel: bool,
    /// The indices of its statements, from its head to its last brace.
    pub statements: Range<usize>,
}

impl Function<'_> {
    /// The statements between its braces.
    pub fn body(&self) -> Range<usize> {
        self.statements.start + 2..self.statements.end - 1
    }
}

pub struct Module<'a> {
    text: &'a str,
    pub statements: Vec<Statement>,
    pub functions: Vec<Function<'a>>,
}

impl<'a> Module<'a> {
    /// Any text up to `MAX_BYTES` has a module. What is wrong with it is for ptxas to say.
    pub fn of(text: &'a str) -> Self {
        let mut module = Self { text, statements: Vec::new(), functions: Vec::new() };
        let (mut at, mut depth, mut head, mut is_inline_asm) = (0, 0_usize, None, false);
        while at < text.len() {
            let rest = &text[at..];
            if let Some(length) = blank_length(rest) {
                match rest[..length].trim_end() {
                    "// begin inline asm" => is_inline_asm = true,
                    "// end inline asm" => is_inline_asm = false,
                    // Before CUDA 11.2, both ends were marked alike.
                    "// inline asm" => is_inline_asm = !is_inline_asm,
                    _ => {}
                }
                at += length;
                continue;
            }
            let (kind, length) = leading_statement(rest, depth > 0);
            let index = module.statements.len();
            let range = at as u32..(at + length) as u32;
            module.statements.push(Statement { kind, is_inline_asm, range });
            at += length;
            if rest.starts_with('{') {
                if depth == 0 {
                    head = index.checked_sub(1);
                }
                depth += 1;
            } else if rest.starts_with('}') {
                depth = depth.saturating_sub(1);
                if let Some(head) = head.take_if(|_| depth == 0) {
                    module.add_function(head..index + 1);
                }
            }
        }
        module
    }

    fn add_function(&mut self, statements: Range<usize>) {
        let head = self.text_of(statements.start);
        if let Some(symbol) = function_symbol(head) {
            let is_kernel = head.split_whitespace().any(|word| word == ".entry");
            self.functions.push(Function { symbol, is_kernel, statements });
        }
    }

    pub fn text_of(&self, statement: usize) -> &'a str {
        let range = &self.statements[statement].range;
        &self.text[range.start as usize..range.end as usize]
    }

    /// Counted from 1.
    pub fn line_of(&self, statement: usize) -> usize {
        let before = &self.text.as_bytes()[..self.statements[statement].range.start as usize];
        memchr::memchr_iter(b'\n', before).count() + 1
    }

    /// The first instruction that starts on a line, or else the line's first statement.
    pub fn statement_on(&self, line: usize) -> Option<usize> {
        let mut lines = self.text.split_inclusive('\n').map(str::len);
        let start: usize = lines.by_ref().take(line.checked_sub(1)?).sum();
        let ends_before = |offset| self.statements.partition_point(|it| it.range.end <= offset);
        let first = ends_before(start as u32);
        let mut on_line = first..ends_before((start + lines.next()?) as u32);
        let instruction = on_line.find(|&index| self.statements[index].kind == Kind::Instruction);
        instruction.or((first < self.statements.len()).then_some(first))
    }

    pub fn function_of(&self, statement: usize) -> Option<&Function<'a>> {
        let index = self.functions.partition_point(|it| it.statements.end <= statement);
        self.functions.get(index).filter(|function| function.statements.contains(&statement))
    }

    /// What `.target` names.
    pub fn target(&self) -> Option<Arch> {
        let mut all = (0..self.statements.len()).map(|index| self.text_of(index));
        let list = all.find_map(|statement| statement.strip_prefix(".target"))?;
        list.split([',', ' ', '\t']).find_map(|word| word.parse().ok())
    }

    /// An instruction's opcode with its modifiers, and the text of its operands.
    pub fn operation(&self, instruction: usize) -> (&'a str, &'a str) {
        let text = self.text_of(instruction);
        let guard = pattern!(r"^@\s*!?\s*[%\w$]+\s*").find(text);
        let text = &text[guard.map_or(0, |guard| guard.end())..];
        text.split_at(text.find([' ', '\t', '\r', '\n', ';', '[', '{', '%']).unwrap_or(text.len()))
    }

    /// The registers, variables, labels and functions that some text of a statement names.
    pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
        pattern!(r"(?-u)[%.]?[\w$]+")
            .find_iter(text)
            .map(|name| name.as_str())
            .filter(|name| !name.starts_with(|first: char| first == '.' || first.is_ascii_digit()))
    }

    /// The text of some of its statements, each on a line of its own and with no comments between.
    pub fn with_only(&self, is_kept: &[bool]) -> String {
        let mut text = String::new();
        for index in (0..self.statements.len()).filter(|&index| is_kept[index]) {
            let is_indented = self.statements[index].kind == Kind::Instruction;
            text.extend([if is_indented { "\t" } else { "" }, self.text_of(index), "\n"]);
        }
        text
    }
}

/// Of the white space or the comment that a text starts with.
fn blank_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        Some(text.find('\n').unwrap_or(text.len()))
    } else if let Some(comment) = text.strip_prefix("/*") {
        Some(comment.find("*/").map_or(text.len(), |end| end + 4))
    } else {
        Some(text.len() - text.trim_ascii_start().len()).filter(|&length| length > 0)
    }
}

/// The offset of the first of some ASCII characters that is in no comment or string, or else the
/// text's length.
fn first_of(text: &str, wanted: &[u8]) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() && !wanted.contains(&bytes[at]) {
        at += match bytes[at] {
            b'/' => blank_length(&text[at..]).unwrap_or(1),
            b'"' => text[at + 1..].find(['"', '\n']).map_or(bytes.len() - at, |end| end + 2),
            _ => 1,
        };
    }
    at
}

/// The kind and the length of the statement that a text starts with.
fn leading_statement(text: &str, is_in_body: bool) -> (Kind, usize) {
    let through = |last: u8| text.len().min(first_of(text, &[last]) + 1);
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$%.".contains(byte);
    let (word, rest) = text.split_at(text.bytes().take_while(is_in_word).count());
    let rest = rest.trim_start_matches([' ', '\t']);
    let line = || {
        let line = &text[..text.find('\n').unwrap_or(text.len())];
        // A file's name may have two slashes in it.
        let comment = line.find("//").filter(|_| word != ".file");
        line[..comment.unwrap_or(line.len())].trim_end().len()
    };
    match word {
        _ if text.starts_with(['{', '}']) => (Kind::Brace, 1),
        ".version" | ".target" | ".address_size" => (Kind::Header, line()),
        ".loc" | ".file" => (Kind::Debug, line()),
        ".section" => (Kind::Debug, through(b'}')),
        _ if !is_in_body => match first_of(text, b";={") {
            end if text[end..].starts_with('{') => {
                (Kind::Declaration, text[..end].trim_ascii_end().len())
            }
            _ => (Kind::Declaration, through(b';')),
        },
        _ if rest.starts_with(':') && !rest.starts_with("::") => {
            (Kind::Label, text.len() - rest.len() + 1)
        }
        _ if word.starts_with('.') => (Kind::Declaration, through(b';')),
        _ => (Kind::Instruction, through(b';')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PTX: &str = ".version 8.3 // a note\n.target sm_90a, debug\n\
        .global .b8 table[2] = {1, 2};\n.extern .func (.param .b32 r) far(.param .b32 a);\n\
        .visible .entry k( // the {head}\n.param .u64 p)\n.reqntid 128\n{\n.reg .b32 %r<3>;\n\
        .loc 1 4 2\nagain: @!%p1 ld.shared::cta.v2.b32 {%r1, %r2}, [p]; /* ; */\n\
        // begin inline asm\n{ .reg .b32 t; mov.b32 t, 0; }\n// end inline asm\n\
        call.uni (r),\nfar,\n(a);\n}\n.file 1 \"a//b;.cu\"\n.section .debug_str\n{\n.b8 1\n}\n";

    #[test]
    fn statements_end_where_ptxas_ends_them() {
        let module = Module::of(PTX);
        let initial = |statement: &Statement| format!("{:.3}", format!("{:?}", statement.kind));
        assert_eq!(
            module.statements.iter().map(initial).collect::<Vec<_>>().join(" "),
            "Hea Hea Dec Dec Dec Bra Dec Deb Lab Ins Bra Dec Ins Bra Ins Bra Deb Deb"
        );
        let [kernel] = &module.functions[..] else { panic!("it has one function") };
        assert_eq!((kernel.symbol, kernel.is_kernel, kernel.body()), ("k", true, 6..15));
        assert_eq!(module.operation(9), ("ld.shared::cta.v2.b32", " {%r1, %r2}, [p];"));
        assert_eq!([9, 12, 14].map(|at| module.statements[at].is_inline_asm), [false, true, false]);
        assert_eq!([11, 13, 16].map(|line| module.statement_on(line)), [9, 12, 14].map(Some));
        assert_eq!((module.line_of(12), module.target()), (13, "sm_90a".parse().ok()));
        assert_eq!(module.text_of(16), ".file 1 \"a//b;.cu\"");
    }

    proptest::proptest! {
        #![proptest_config(crate::text::tests::seeded())]
        #[test]
        fn any_text_has_a_module(text in r#"(\.entry k|\.loc|\.section|/\*|//|é|[{};:="\n a]){0,40}"#) {
            crate::fuzzing::ptx_file(text.as_bytes());
        }
    }
}
