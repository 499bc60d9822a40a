//! The values in the environment that may be passwords, and where they stand in a text.

use crate::text::pattern;

/// Shorter values, and these words, are settings such as `TOKENIZERS_PARALLELISM=false`.
const LEAST_CHARACTERS: usize = 3;
const SWITCHES: [&str; 7] = ["true", "false", "yes", "off", "none", "auto", "null"];
/// A shorter secret counts only as a whole word, since it is also a part of innocent ones.
const LEAST_CHARACTERS_WITHIN_WORDS: usize = 6;

pub struct Secret {
    pub variable: String,
    pub value: String,
}

impl Secret {
    /// A pattern for the words that make a name look like a secret's.
    pub const WORDS: &str = "token|secret|passw|credential|key|auth|cookie";

    /// The longest first, since one may hold another.
    pub fn all_in_environment() -> Vec<Self> {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| Self::new(name.to_str()?, value.to_str()?));
        let mut secrets: Vec<Self> = variables.collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.value.len()));
        secrets
    }

    pub fn is_named_like_one(name: &str) -> bool {
        pattern!(&format!("(?i-u){}", Secret::WORDS)).is_match(name)
    }

    fn new(variable: &str, value: &str) -> Option<Self> {
        let value = value.trim();
        let is_secret = Self::is_named_like_one(variable)
            && value.len() >= LEAST_CHARACTERS
            && !SWITCHES.contains(&value.to_lowercase().as_str());
        is_secret.then(|| Self { variable: variable.to_owned(), value: value.to_owned() })
    }

    pub fn hidden_in(&self, text: &str) -> String {
        let in_literal = self.value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        self.replaced(&self.replaced(text, &in_literal), &self.value)
    }

    fn replaced(&self, text: &str, spelling: &str) -> String {
        let (mut result, mut copied) = (String::new(), 0);
        for (start, _) in text.match_indices(spelling) {
            let end = start + spelling.len();
            if self.value.len() >= LEAST_CHARACTERS_WITHIN_WORDS
                || self.is_word_between(&text[..start], &text[end..])
            {
                result += &text[copied..start];
                result += &self.stand_in();
                copied = end;
            }
        }
        result + &text[copied..]
    }

    /// A number may have a suffix, and anything may follow an escape such as `\n`.
    fn is_word_between(&self, before: &str, after: &str) -> bool {
        let continues = |next: char| {
            if self.is_number() { next.is_ascii_digit() } else { next.is_alphanumeric() }
        };
        let follows_escape = before.chars().rev().nth(1) == Some('\\');
        (follows_escape || !before.ends_with(continues)) && !after.starts_with(continues)
    }

    fn is_number(&self) -> bool {
        pattern!("^(?:[0-9]+|0x[0-9a-fA-F]+)$").is_match(&self.value)
    }

    /// A number for a number and else a name, of the same length, so that code stays code and
    /// arrays keep their size.
    fn stand_in(&self) -> String {
        if !self.is_number() {
            return "x".repeat(self.value.len());
        }
        let digits = self.value.trim_start_matches("0x");
        let digit = if digits.starts_with('1') { "2" } else { "1" };
        self.value.replace(digits, &digit.repeat(digits.len()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(value: &str, text: &str) -> String {
        Secret::new("DB_PASSWORD", value).map_or(text.into(), |secret| secret.hidden_in(text))
    }

    #[test]
    fn short_secrets_go_as_whole_words_and_switches_stay() {
        assert_eq!(hidden("hunter2", "a:hunter2@b myhunter2"), "a:xxxxxxx@b myxxxxxxx");
        assert_eq!(hidden("read", r"threadIdx read \nread"), r"threadIdx xxxx \nxxxx");
        assert_eq!(hidden("4711", "4711u 47110"), "1111u 47110");
        assert_eq!(hidden(r#"a"b\c"#, r#""a\"b\\c""#), r#""xxxxx""#);
        assert_eq!([hidden("1", "1"), hidden("false", "false")], ["1", "false"]);
    }
}
