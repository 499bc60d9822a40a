//! Text in a shell's command.

/// A word of a command that we show, quoted for the shell of this platform.
pub fn shell_word(word: &str) -> String {
    let is_plain = |character: char| {
        character.is_alphanumeric()
            || "-_=,./:+@".contains(character)
            || cfg!(windows) && character == '\\'
    };
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace(['"', '%', '$', '`'], "_"))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

pub fn command_line(words: &[String]) -> String {
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

/// For a command in a log, which may come from any shell and have lost some of its quotes.
/// Splits at blanks outside quotes, and takes off the quotes around a whole word.
pub fn loose_words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_ascii_start();
        let mut open = None;
        let mut end = text.bytes().position(|byte| {
            match (open, byte) {
                (None, b'"' | b'\'') => open = Some(byte),
                (Some(quote), _) if quote == byte => open = None,
                _ => {}
            }
            open.is_none() && byte.is_ascii_whitespace()
        });
        // A quote that is never closed is the end of a message that quotes the whole command.
        if end.is_none() && open == Some(b'"') {
            end = text.rfind('"').map(|at| at + 1);
        }
        let word;
        (word, text) = text.split_at(end.unwrap_or(text.len()));
        if word.is_empty() {
            return None;
        }
        Some(if word.starts_with('-') { word } else { word.trim_matches(['"', '\'']) })
    })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Posix,
    Windows,
}

impl Quoting {
    /// The quoting of this platform's shell.
    pub const HERE: Self = if cfg!(windows) { Self::Windows } else { Self::Posix };

    /// Guesses the quoting from the path of the program or its folder.
    pub fn of(path: &str) -> Self {
        let bytes = path.trim_start_matches('"').as_bytes();
        let has_drive = matches!(bytes, [letter, b':', ..] if letter.is_ascii_alphabetic());
        if has_drive { Self::Windows } else { Self::Posix }
    }

    pub fn split(self, line: &str) -> Result<Vec<String>, String> {
        match self {
            Self::Posix => shlex::split(line).ok_or_else(|| "a quote is not closed".into()),
            Self::Windows => Ok(winsplit::split(line)),
        }
    }
}
