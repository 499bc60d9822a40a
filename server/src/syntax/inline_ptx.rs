//! Inline PTX, split into statements and operands, with the place of every byte in the string
//! literals. It is read from tokens, so that a library's thousands of statements need no parse.

use std::ops::Range;

use super::Cursor;
use super::lexer::Kind;
use super::token::Token;
use crate::text::pattern;

#[derive(Debug)]
pub struct Constraint {
    pub name: Option<String>,
    /// Without quotes, `=` or `+`.
    pub letters: String,
}

/// `%3` or `%[name]`.
#[derive(Debug)]
pub struct Reference {
    pub range: Range<usize>,
    pub index: Option<usize>,
    pub is_named: bool,
}

#[derive(Debug)]
pub struct Statement {
    /// In the template, without a label, a predicate or the `;`.
    pub range: Range<usize>,
    /// For matching: single spaces, `, ` between operands, and each reference with its constraint,
    /// as in `%2:l`.
    pub text: String,
}

/// A label or a variable that the PTX defines.
#[derive(Debug)]
pub struct Definition {
    pub name: String,
    /// How many `{` of this statement are open.
    pub depth: i32,
    /// The name is built from an operand, so copies may differ.
    pub has_operand: bool,
}

#[derive(Debug, Default)]
pub struct InlinePtx {
    /// Where its `asm` is in the item's text.
    pub offset: u32,
    /// The concatenated strings, with escapes resolved. It is ASCII: `?` stands for any other
    /// character.
    pub template: String,
    /// The template with blanks for its comments.
    pub code: String,
    /// For each byte of the template, the bytes of the item's text that spell it.
    spelling: Vec<Range<u32>>,
    /// One for each operand.
    pub constraints: Vec<Constraint>,
    pub references: Vec<Reference>,
    pub statements: Vec<Statement>,
    pub definitions: Vec<Definition>,
    /// Its `{` less its `}`.
    pub balance: i32,
}

impl InlinePtx {
    /// Each asm statement whose template is made of string literals.
    pub(super) fn all_in(tokens: &[Token]) -> Vec<Self> {
        let keywords = (0..tokens.len()).filter(|&at| tokens[at].is("asm"));
        keywords.filter_map(|at| Self::read(tokens, at)).collect()
    }

    fn read(tokens: &[Token], keyword: usize) -> Option<Self> {
        let open = (keyword + 1..tokens.len()).find(|&at| !tokens.is_word(at))?;
        let mut this = Self { offset: tokens[keyword].site.start, ..Self::default() };
        let mut colons = 0;
        for at in tokens.outer(tokens.inside(open)) {
            let token = &tokens[at];
            match (token.text.as_str(), colons) {
                (":" | "::", _) => colons += token.text.len(),
                (_, 0) if token.kind == Kind::Quoted => this.append(token)?,
                (_, 0) => return None,
                (text, 1 | 2) if token.kind == Kind::Quoted => {
                    let name = (tokens.before(at) == "]").then(|| tokens.text(at - 2).to_owned());
                    let letters = text.trim_matches(['"', '=', '+', '&']).to_owned();
                    this.constraints.push(Constraint { name, letters });
                }
                _ => {}
            }
        }
        // Without operands, `%` is an ordinary character.
        if colons > 0 {
            this.find_references();
        }
        this.split();
        Some(this)
    }

    fn append(&mut self, literal: &Token) -> Option<()> {
        let text = literal.text.as_str();
        let is_raw = text.split('"').next()?.ends_with('R');
        let (open, close) = if is_raw { ('(', ')') } else { ('"', '"') };
        let (mut at, end) = (text.find(open)? + 1, text.rfind(close)?);
        while let Some(character) = text.get(at..end)?.chars().next() {
            let escape = if is_raw || character != '\\' {
                None
            } else if matches!(text.as_bytes().get(at + 1), Some(b'n' | b't')) {
                Some(&text[at..at + 2])
            } else {
                let form =
                    pattern!(r"(?s)^\\(?:[ \t]*\r?\n|x[0-9a-fA-F]+|[0-7]{1,3}|u.{4}|U.{8}|.)");
                form.find(&text[at..end]).map(|found| found.as_str())
            };
            let length = escape.map_or(character.len_utf8(), str::len);
            let start = literal.site.start + at as u32;
            at += length;
            self.template.push(match escape {
                Some(splice) if splice.ends_with(['\n', '\r']) => continue,
                Some("\\n") => '\n',
                Some(_) => ' ',
                None if character.is_ascii() => character,
                None => '?',
            });
            self.spelling.push(start..start + length as u32);
        }
        Some(())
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
                Some(name) => self
                    .constraints
                    .iter()
                    .position(|operand| operand.name.as_deref() == Some(name)),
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
        self.code = text;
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
            let Some(index) = reference.index.filter(|&index| index < self.constraints.len())
            else {
                continue;
            };
            annotated += &format!(
                "{}%{index}:{}",
                &text[copied..reference.range.start],
                self.constraints[index].letters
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
