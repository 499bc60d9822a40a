//! Inline PTX, split into statements and operands, with the place of every byte in the string
//! literals.

use std::ops::Range;
use std::rc::Rc;

use super::Program;
use crate::syntax::Node;

pub struct Operand<'a> {
    pub node: Node<'a>,
    pub name: Option<&'a str>,
    /// Without quotes, `=` or `+`.
    pub constraint: &'a str,
    pub is_output: bool,
}

/// `%3` or `%[name]`.
pub struct Reference {
    pub range: Range<usize>,
    pub index: Option<usize>,
    pub is_named: bool,
}

pub struct Statement {
    /// In the template, without a label, a predicate or the `;`.
    pub range: Range<usize>,
    /// For matching: single spaces, `, ` between operands, and each reference with its constraint,
    /// as in `%2:l`.
    pub text: String,
}

/// A label or a variable that the PTX defines.
pub struct Definition {
    pub name: String,
    /// How many `{` of this statement are open.
    pub depth: i32,
    /// The name is built from an operand, so copies may differ.
    pub has_operand: bool,
}

pub struct Asm<'a> {
    pub node: Node<'a>,
    /// The concatenated strings, with escapes resolved. It is ASCII: `?` stands for any other
    /// character.
    pub template: String,
    /// For each byte of the template, the bytes of the item's text that spell it.
    spelling: Vec<Range<u32>>,
    pub operands: Vec<Operand<'a>>,
    pub references: Vec<Reference>,
    pub statements: Vec<Statement>,
    pub definitions: Vec<Definition>,
    /// Its `{` less its `}`.
    pub balance: i32,
}

impl<'a> Program<'a> {
    /// `None` when the template is not made of string literals.
    pub fn asm(&self, node: Node<'a>) -> Option<Rc<Asm<'a>>> {
        self.recall(&self.calls.asm, node.only("gnu_asm_expression")?, || {
            Asm::read(node).map(Rc::new)
        })
    }

    /// Whether the optimiser may delete the statement because nothing reads what it computes.
    pub fn is_unused_asm(&self, node: Node<'a>) -> bool {
        let Some(asm) = self.asm(node) else { return false };
        if self.mode().device_debug {
            return false;
        }
        let is_volatile = node
            .children()
            .any(|child| child.is("gnu_asm_qualifier") && child.text().contains("volatile"));
        let is_unread = |operand: &Operand<'a>| {
            let variable =
                operand.node.field("value").and_then(|node| self.variable(super::At::new(node)));
            variable.is_some_and(|entity| {
                let is_local = entity.decl.scope.is("compound_statement")
                    && entity.decl.declarator().is_some_and(|node| !node.text().contains('&'));
                is_local && self.uses(entity.decl).all(|mention| node.contains(mention))
            })
        };
        let mut outputs = asm.operands.iter().filter(|operand| operand.is_output).peekable();
        !is_volatile
            && node.field("clobbers").is_none()
            && outputs.peek().is_some()
            && outputs.all(is_unread)
    }
}

impl<'a> Asm<'a> {
    fn read(node: Node<'a>) -> Option<Self> {
        let code = node.field("assembly_code")?;
        let lists = [node.field("output_operands"), node.field("input_operands")];
        let operand = |node: Node<'a>| {
            let constraint = node.field("constraint")?.text().trim_matches(['"', '=', '+', '&']);
            Some(Operand {
                node,
                name: node.field("symbol").map(Node::text),
                constraint,
                is_output: node.is("gnu_asm_output_operand"),
            })
        };
        let mut asm = Asm {
            node,
            template: String::new(),
            spelling: Vec::new(),
            operands: lists
                .into_iter()
                .flatten()
                .flat_map(Node::children)
                .map(operand)
                .collect::<Option<_>>()?,
            references: Vec::new(),
            statements: Vec::new(),
            definitions: Vec::new(),
            balance: 0,
        };
        for part in code.descendants() {
            match part.kind() {
                "string_content" | "raw_string_content" => {
                    let mut at = part.range().start;
                    for character in part.text().chars() {
                        let end = at + character.len_utf8() as u32;
                        asm.template.push(if character.is_ascii() { character } else { '?' });
                        asm.spelling.push(at..end);
                        at = end;
                    }
                }
                "escape_sequence" if !part.text().ends_with(['\n', '\r']) => {
                    asm.template.push(if part.text() == "\\n" { '\n' } else { ' ' });
                    asm.spelling.push(part.range());
                }
                "identifier" | "ERROR" => return None,
                _ => {}
            }
        }
        if node.child("gnu_asm_output_operand_list").is_some() {
            asm.find_references();
        }
        asm.split();
        (!node.has_error()).then_some(asm)
    }

    /// The bytes of the item's text that spell a part of the template.
    pub fn spelling(&self, range: Range<usize>) -> Range<u32> {
        self.spelling[range.start].start..self.spelling[range.end - 1].end
    }

    /// Whether a part of the template lies within one string literal.
    pub fn is_contiguous(&self, range: Range<usize>) -> bool {
        self.spelling[range].windows(2).all(|pair| pair[0].end == pair[1].start)
    }

    fn find_references(&mut self) {
        let mut at = 0;
        while let Some(found) = self.template[at..].find('%') {
            let start = at + found;
            let rest = &self.template[start + 1..];
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            let name = rest.strip_prefix('[').and_then(|rest| Some(rest.split_once(']')?.0));
            let is_escape = rest.starts_with('%');
            let length = name.map_or(digits.max(usize::from(is_escape)), |name| name.len() + 2);
            at = start + 1 + length;
            let index = match name {
                Some(name) => self.operands.iter().position(|operand| operand.name == Some(name)),
                None if digits > 0 => Some(rest[..digits].parse().unwrap_or(usize::MAX)),
                None => continue,
            };
            self.references.push(Reference { range: start..at, index, is_named: name.is_some() });
        }
    }

    fn split(&mut self) {
        let text = without_comments(&self.template);
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%');
        let mut at = 0;
        while let Some(&byte) = text.as_bytes().get(at) {
            let rest = &text[at..];
            let word = rest.bytes().take_while(|&byte| is_name(byte)).count();
            let after_word = rest[word..].trim_start();
            at += match byte {
                b'{' | b'}' => {
                    self.balance += if byte == b'{' { 1 } else { -1 };
                    1
                }
                b'@' => rest.find(char::is_whitespace).unwrap_or(rest.len()),
                _ if byte == b';' || char::from(byte).is_whitespace() => 1,
                _ if word > 0 && after_word.starts_with(':') && !after_word.starts_with("::") => {
                    self.define(&rest[..word]);
                    rest.len() - after_word.len() + 1
                }
                _ => {
                    let statement = rest.split(';').next().unwrap_or(rest).trim_end();
                    self.add_statement(&text, at..at + statement.len());
                    statement.len()
                }
            };
        }
    }

    fn define(&mut self, name: &str) {
        let has_operand = name
            .split('%')
            .skip(1)
            .any(|rest| rest.starts_with(|next: char| next.is_ascii_digit()));
        self.definitions.push(Definition {
            name: name.to_owned(),
            depth: self.balance,
            has_operand,
        });
    }

    fn add_statement(&mut self, text: &str, range: Range<usize>) {
        let (mut annotated, mut copied) = (String::new(), range.start);
        let later = &self.references
            [self.references.partition_point(|reference| reference.range.start < range.start)..];
        for reference in later.iter().take_while(|reference| reference.range.end <= range.end) {
            let Some(index) = reference.index.filter(|&index| index < self.operands.len()) else {
                continue;
            };
            annotated += &format!(
                "{}%{index}:{}",
                &text[copied..reference.range.start],
                self.operands[index].constraint
            );
            copied = reference.range.end;
        }
        annotated += &text[copied..range.end];
        let spaced = annotated.replace(',', " , ").split_whitespace().collect::<Vec<_>>().join(" ");
        let normal = spaced.replace(" ,", ",").replace("%%", "%");
        if [".reg", ".shared", ".local"].iter().any(|space| normal.starts_with(space)) {
            // The last word of each part: `.reg .u32 a, b<4>, c[8]`.
            let names = normal
                .split(',')
                .filter_map(|part| part.split(['<', '[', '=']).next()?.split_whitespace().last());
            for name in names {
                self.define(name);
            }
        }
        self.statements.push(Statement { range, text: normal });
    }
}

/// Replaces comments by blanks, so that offsets stay the same.
fn without_comments(text: &str) -> String {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) =
        rest.as_bytes().windows(2).position(|pair| matches!(pair, b"//" | b"/*"))
    {
        let comment = &rest[start..];
        let end = if comment.starts_with("//") {
            comment.find('\n')
        } else {
            comment.find("*/").map(|at| at + 2)
        };
        let length = end.unwrap_or(comment.len());
        result.extend([&rest[..start], &" ".repeat(length)]);
        rest = &comment[length..];
    }
    result + rest
}
