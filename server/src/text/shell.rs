//! Text in a shell's command.

/// A word of a command that we show, quoted for the shell of this platform.
pub fn shell_word(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "-_=,./:+@".contains(it) || cfg!(windows) && it == '\\';
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false if cfg!(windows) => format!("\"{}\"", word.replace(['"', '%', '$', '`'], "_")),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
