//! The conditions of `if`. `None` is unknown.

use super::state::{EXISTS, Owner, State, items};
use crate::project::partial::{self, MAYBE, known};

const MAX_DEPTH: usize = 50;

/// A value, and whether it was in quotes.
type Word = (String, bool);

pub struct Conditions<'a> {
    pub state: &'a State,
    pub exists: &'a dyn Fn(&str) -> bool,
    /// With a `CMakeCache.txt`, a variable that is in neither the cache nor the project is known to
    /// be unset.
    pub has_cache: bool,
}

pub fn truth(value: &str) -> Option<bool> {
    let upper = known(value)?.to_uppercase();
    let is_false =
        ["", "OFF", "NO", "FALSE", "N", "IGNORE"].contains(&&*upper) || upper.ends_with("NOTFOUND");
    Some(!is_false && upper.parse::<f64>() != Ok(0.0))
}

/// `operator` is one like `LESS_EQUAL`.
pub fn compare_versions(left: &str, operator: &str, right: &str) -> Option<bool> {
    let numbers = |text: &str| {
        let mut numbers: Vec<u64> =
            known(text)?.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        numbers.resize(numbers.len().max(4), 0);
        Some(numbers)
    };
    Some(is_named_by(numbers(left)?.cmp(&numbers(right)?), operator))
}

fn is_named_by(order: std::cmp::Ordering, operator: &str) -> bool {
    operator.contains(["LESS", "EQUAL", "GREATER"][(order as i8 + 1) as usize])
}

impl Conditions<'_> {
    pub fn hold(&self, words: &[Word]) -> Option<bool> {
        self.at_depth(words, 0)
    }

    fn at_depth(&self, words: &[Word], depth: usize) -> Option<bool> {
        let is = |word: &Word, keyword: &str| !word.1 && word.0 == keyword;
        let inner = |words: &[Word]| self.at_depth(words, depth + 1);
        if depth > MAX_DEPTH {
            return None;
        }
        // AND and OR bind alike, from the left.
        let mut nesting = 0;
        let last_operator = words.iter().rposition(|word| {
            nesting += i32::from(is(word, ")")) - i32::from(is(word, "("));
            nesting == 0 && (is(word, "AND") || is(word, "OR"))
        });
        if let Some(at) = last_operator {
            let sides = [inner(&words[..at]), inner(&words[at + 1..])];
            return if is(&words[at], "AND") { partial::all(sides) } else { partial::any(sides) };
        }
        match words {
            [] => Some(false),
            [first, rest @ ..] if is(first, "NOT") => partial::not(inner(rest)),
            [first, within @ .., last] if is(first, "(") && is(last, ")") => inner(within),
            [(word, is_quoted)] => {
                let is_constant = ["ON", "YES", "TRUE", "Y"].contains(&&*word.to_uppercase())
                    || word.parse::<f64>().is_ok();
                if !truth(word)? {
                    Some(false)
                } else if is_constant || *is_quoted {
                    Some(is_constant)
                } else {
                    truth(self.variable(word)?)
                }
            }
            [(test, _), (operand, _)] => self.unary(test, known(operand)?),
            [left, (operator, _), right] => self.binary(left, operator, right),
            _ => None,
        }
    }

    /// `None` for one that the user, CMake or a package may have set.
    fn variable(&self, name: &str) -> Option<&str> {
        let may_be_built_in =
            ["CMAKE_", "CUDA", "MSVC"].iter().any(|prefix| name.starts_with(prefix))
                || name.contains("_FOUND")
                || self.state.may_be_set(name);
        let is_users = name == "CMAKE_CUDA_ARCHITECTURES" || (self.has_cache && !may_be_built_in);
        self.state.variable(name).or(is_users.then_some(""))
    }

    fn unary(&self, test: &str, operand: &str) -> Option<bool> {
        match test {
            "DEFINED" => match self.state.variable(operand) {
                Some(value) => (!value.starts_with(MAYBE)).then_some(true),
                None if operand.contains('{') || self.state.may_be_set(operand) => None,
                // `if(NOT DEFINED X) set(X ...)` gives a default, and defaults are taken to hold.
                None => Some(false),
            },
            "TARGET" => self.state.property(Owner::Target(operand), EXISTS).map(|_| true),
            "EXISTS" | "IS_DIRECTORY" => Some((self.exists)(operand)),
            _ => None,
        }
    }

    fn binary(&self, left: &Word, operator: &str, right: &Word) -> Option<bool> {
        let value = |(word, is_quoted): &Word, is_subject: bool| {
            let is_name = !is_quoted
                && word.starts_with(|character: char| {
                    character.is_ascii_alphabetic() || character == '_'
                });
            let value = if is_name {
                self.variable(word).filter(|value| is_subject || !value.is_empty())
            } else {
                None
            };
            known(value.or((!is_name || !is_subject).then_some(word))?).map(str::to_owned)
        };
        if operator == "IN_LIST" {
            let wanted = value(left, false)?;
            return Some(items(known(self.variable(&right.0)?)?).any(|item| item == wanted));
        }
        let left = value(left, true)?;
        let right = value(right, false)?;
        match operator {
            "STREQUAL" => Some(left == right),
            "MATCHES" if right.chars().all(char::is_alphanumeric) => Some(left.contains(&right)),
            "MATCHES" => Some(self.state.pattern(&right)?.is_match(&left)),
            _ if operator.starts_with("STR") => None,
            _ if ["LESS", "EQUAL", "GREATER"]
                .iter()
                .any(|relation| operator.contains(relation)) =>
            {
                if operator.starts_with("VERSION_") {
                    return compare_versions(&left, operator, &right);
                }
                let order = left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?)?;
                Some(is_named_by(order, operator))
            }
            _ => None,
        }
    }
}
