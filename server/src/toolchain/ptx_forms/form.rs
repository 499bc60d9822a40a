//! Whether an instruction has a form. `forms.txt` explains the notation.

use smallvec::SmallVec;

pub struct Instruction<'a> {
    /// Its name and then its modifiers, without the dots.
    words: SmallVec<[&'a str; 12]>,
    operands: &'a str,
}

impl<'a> Instruction<'a> {
    /// A blank may stand before any modifier, and need not stand before the operands.
    pub fn parse(text: &'a str) -> Self {
        let (mut words, mut rest) = (SmallVec::new(), text.trim_start_matches('.'));
        loop {
            let end = rest.find(|it| !is_in_name(it) && it != ':').unwrap_or(rest.len());
            words.push(&rest[..end]);
            let after = rest[end..].trim_start();
            match after.strip_prefix('.') {
                Some(next) => rest = next,
                None => return Self { words, operands: after },
            }
        }
    }

    pub fn name(&self) -> &'a str {
        self.words[0]
    }

    fn modifiers(&self) -> &[&'a str] {
        &self.words[1..]
    }
}

#[derive(Default)]
pub struct Form {
    /// `None` if any instruction can have the form.
    pub name: Option<&'static str>,
    modifiers: Vec<&'static str>,
    /// Their order counts, since it tells a source from a destination.
    types: Vec<&'static str>,
    absent: Vec<&'static str>,
    /// Without its `%`.
    register: Option<&'static str>,
    operands: Option<Vec<Operand>>,
}

#[derive(PartialEq)]
enum Operand {
    Address,
    Vector,
    Scalar,
}

impl Form {
    /// `None` for a line that is all in parentheses, which is only a test.
    pub fn parse(text: &'static str) -> Option<Self> {
        let (opcode, operands) = text.split_once(' ').unwrap_or((text, ""));
        let outside_parentheses = opcode.split(['(', ')']).step_by(2);
        let mut words =
            outside_parentheses.flat_map(|part| part.split('.')).filter(|word| !word.is_empty());
        let mut form = Self {
            name: if opcode.starts_with('(') { None } else { words.next() },
            register: special_registers(operands).next(),
            operands: operands.strip_prefix('!').map(kinds_of),
            ..Self::default()
        };
        for word in words {
            match word.strip_prefix('~') {
                Some(absent) => form.absent.push(absent),
                None if is_type(word) => form.types.push(word),
                None => form.modifiers.push(word),
            }
        }
        let has_modifiers = !form.modifiers.is_empty() || !form.types.is_empty();
        (form.name.is_some() || has_modifiers || form.register.is_some()).then_some(form)
    }

    /// The name is left to the table, which looks forms up by it.
    pub fn fits(&self, instruction: &Instruction) -> bool {
        let (given, operands) = (instruction.modifiers(), instruction.operands);
        let mut later = given.iter();
        self.modifiers.iter().all(|word| given.contains(word))
            && self.types.iter().all(|word| later.any(|it| it == word))
            && !self.absent.iter().any(|word| given.contains(word))
            && self.register.is_none_or(|name| special_registers(operands).any(|it| it == name))
            && self.operands.as_ref().is_none_or(|kinds| *kinds == kinds_of(operands))
    }

    /// Names an instruction that fits, by the part that gives it this form.
    pub fn describe(&self, instruction: &Instruction) -> String {
        let opcode = instruction.words.join(".");
        match (self.register, &self.operands) {
            (Some(register), _) => format!("`%{register}`"),
            (None, Some(operands)) => format!("`{opcode}` with {} operands", operands.len()),
            (None, None) => format!("`{opcode}`"),
        }
    }
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Such as `u32`, `bf16x2` or `e4m3`.
fn is_type(word: &str) -> bool {
    let Some(digit) = word.find(|it: char| it.is_ascii_digit()) else { return false };
    matches!(&word[..digit], "b" | "s" | "u" | "f" | "bf" | "tf" | "e" | "ue")
}

/// The name after each `%`.
fn special_registers(operands: &str) -> impl Iterator<Item = &str> {
    operands.split('%').skip(1).filter_map(|rest| rest.split(|it| !is_in_name(it)).next())
}

fn kinds_of(operands: &str) -> Vec<Operand> {
    let mut depth = 0;
    let outermost = operands.split(|character| {
        depth += i32::from(matches!(character, '[' | '{' | '('));
        depth -= i32::from(matches!(character, ']' | '}' | ')'));
        character == ',' && depth == 0
    });
    let kind = |operand: &str| match operand.trim_start().chars().next() {
        Some('[') => Operand::Address,
        Some('{') => Operand::Vector,
        _ => Operand::Scalar,
    };
    outermost.map(kind).collect()
}
