//! Integer expressions over tokens, for `#if` and pragmas, with operands that may be only partly
//! known.

use super::Cursor;
use super::lexer::{Kind, integer_value};
use super::token::Token;

/// A value somewhere between two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Estimate {
    low: i128,
    high: i128,
    /// It holds only if a macro that nothing mentions is indeed undefined.
    pub assumed: bool,
}

impl Estimate {
    pub const UNKNOWN: Self = Self::between(i128::MIN, i128::MAX);

    pub const fn between(low: i128, high: i128) -> Self {
        Self { low, high, assumed: false }
    }

    pub const fn exactly(value: i128) -> Self {
        Self::between(value, value)
    }

    fn of_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::between(0, 1), |truth| Self::exactly(truth.into()))
    }

    pub fn assuming(self, assumed: bool) -> Self {
        Self { assumed: self.assumed || assumed, ..self }
    }

    pub fn value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn truth(self) -> Option<bool> {
        if self.low > 0 || self.high < 0 { Some(true) } else { self.value().map(|_| false) }
    }

    fn not(self) -> Self {
        Self::of_truth(self.truth().map(|truth| !truth)).assuming(self.assumed)
    }

    fn less_than(self, other: Self) -> Self {
        Self::of_truth(if self.high < other.low {
            Some(true)
        } else {
            (self.low >= other.high).then_some(false)
        })
    }

    fn and(self, other: Self) -> Self {
        let falsehood = [self, other]
            .into_iter()
            .filter(|estimate| estimate.truth() == Some(false))
            .min_by_key(|estimate| estimate.assumed);
        falsehood.unwrap_or(
            Self::of_truth(self.truth().and(other.truth())).assuming(self.assumed || other.assumed),
        )
    }

    fn combine(self, operator: &str, other: Self) -> Self {
        let result = match operator {
            "&&" | "and" => return self.and(other),
            "||" | "or" => return self.not().and(other.not()).not(),
            "<" => self.less_than(other),
            ">" => other.less_than(self),
            "<=" => other.less_than(self).not(),
            ">=" => self.less_than(other).not(),
            "==" => self.less_than(other).not().and(other.less_than(self).not()),
            "!=" => self.combine("==", other).not(),
            // These grow with operands that are not negative, so the bounds carry over.
            "+" | "*" if self.low >= 0 && other.low >= 0 => {
                let bounds = arithmetic(operator, self.low, other.low)
                    .zip(arithmetic(operator, self.high, other.high));
                bounds.map_or(Self::UNKNOWN, |(low, high)| Self::between(low, high))
            }
            _ => {
                let value =
                    self.value().zip(other.value()).and_then(|(a, b)| arithmetic(operator, a, b));
                value.map_or(Self::UNKNOWN, Self::exactly)
            }
        };
        result.assuming(self.assumed || other.assumed)
    }
}

/// A binary operator of C++ on integers; `None` for overflow, division by zero or another operator.
pub fn arithmetic(operator: &str, a: i128, b: i128) -> Option<i128> {
    let shift = || u32::try_from(b).ok().filter(|&shift| shift < 64);
    Some(match operator {
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.checked_mul(1 << shift()?)?,
        ">>" => a >> shift()?,
        "&" | "bitand" => a & b,
        "|" | "bitor" => a | b,
        "^" | "xor" => a ^ b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" | "not_eq" => (a != b).into(),
        _ => return None,
    })
}

pub enum Operand<'a> {
    Name(&'a str),
    Defined(&'a str),
}

pub fn evaluate(tokens: &[Token], resolve: &dyn Fn(Operand) -> Estimate) -> Estimate {
    let mut parser = Parser { tokens, at: 0, depth: 0, resolve };
    let estimate = parser.conditional();
    if parser.at != tokens.len() {
        return Estimate::UNKNOWN;
    }
    estimate.unwrap_or(Estimate::UNKNOWN)
}

struct Parser<'a> {
    tokens: &'a [Token],
    at: usize,
    depth: usize,
    resolve: &'a dyn Fn(Operand) -> Estimate,
}

const MAX_DEPTH: usize = 200;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" | "or" => 1,
        "&&" | "and" => 2,
        "|" => 3,
        "^" => 4,
        "&" => 5,
        "==" | "!=" => 6,
        "<" | ">" | "<=" | ">=" => 7,
        "<<" | ">>" => 8,
        "+" | "-" => 9,
        "*" | "/" | "%" => 10,
        _ => return None,
    })
}

fn is_unsigned(token: &Token) -> bool {
    token.kind == Kind::Number && token.text.contains(['u', 'U'])
}

impl Parser<'_> {
    fn eat(&mut self, text: &str) -> bool {
        let found = self.tokens.text(self.at) == text;
        self.at += usize::from(found);
        found
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Option<Estimate>) -> Option<Estimate> {
        self.depth += 1;
        let result = if self.depth > MAX_DEPTH { None } else { parse(self) };
        self.depth -= 1;
        result
    }

    fn conditional(&mut self) -> Option<Estimate> {
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.nested(Self::conditional)?;
        if !self.eat(":") {
            return None;
        }
        let no = self.nested(Self::conditional)?;
        let chosen =
            condition.truth().map_or(Estimate::UNKNOWN, |truth| if truth { yes } else { no });
        Some(chosen.assuming(condition.assumed))
    }

    fn binary(&mut self, lowest: u8) -> Option<Estimate> {
        let mut left = self.unary()?;
        loop {
            let operator = self.tokens.text(self.at);
            let Some(level) = precedence(operator).filter(|&level| level >= lowest) else {
                return Some(left);
            };
            self.at += 1;
            left = left.combine(operator, self.binary(level + 1)?);
        }
    }

    fn unary(&mut self) -> Option<Estimate> {
        let token = self.tokens.get(self.at)?;
        self.at += 1;
        let estimate = match token.text.as_str() {
            "(" => {
                let inner = self.nested(Self::conditional)?;
                if !self.eat(")") {
                    return None;
                }
                inner
            }
            "!" | "not" => self.nested(Self::unary)?.not(),
            "+" => self.nested(Self::unary)?,
            // Beside an unsigned number, a negative one wraps round.
            "-" | "~" if self.tokens.iter().any(is_unsigned) => {
                self.nested(Self::unary)?;
                Estimate::UNKNOWN
            }
            "-" => Estimate::exactly(0).combine("-", self.nested(Self::unary)?),
            "~" => Estimate::exactly(-1).combine("-", self.nested(Self::unary)?),
            "true" | "false" => Estimate::exactly(token.is("true").into()),
            "defined" => {
                let parenthesised = self.eat("(");
                let name = self.tokens.text(self.at);
                self.at += 1;
                if parenthesised && !self.eat(")") {
                    return None;
                }
                (self.resolve)(Operand::Defined(name))
            }
            "__has_cpp_attribute" if self.tokens.text(self.at + 2) == ")" => {
                let attribute = self.tokens.text(self.at + 1);
                self.at += 3;
                (self.resolve)(Operand::Name(&format!("__has_cpp_attribute({attribute})")))
            }
            // `__has_include(..)`, or a macro from a header that we do not have.
            _ if token.is_word() && self.tokens.text(self.at) == "(" => {
                self.at = self.tokens.closing(self.at)? + 1;
                Estimate::UNKNOWN
            }
            // In a pragma or an attribute.
            first if token.is_word() && self.tokens.text(self.at) == "::" => {
                let mut path = first.to_owned();
                while self.eat("::") {
                    path = format!("{path}::{}", self.tokens.get(self.at)?.text);
                    self.at += 1;
                }
                (self.resolve)(Operand::Name(&path))
            }
            name if token.is_word() => (self.resolve)(Operand::Name(name)),
            number if token.kind == Kind::Number => Estimate::exactly(integer_value(number)?),
            _ => return None,
        };
        Some(if token.is_doubtful() { Estimate::UNKNOWN } else { estimate })
    }
}
