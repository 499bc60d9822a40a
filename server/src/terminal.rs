//! Writes to stdout and stderr. A closed pipe is no error, and no control character of a user's
//! text gets through.

use std::io::{ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};

use crate::text::pattern;

/// For a result that has no colours.
pub fn print(text: &str) -> Result<()> {
    written(std::io::stdout().write_all(printable(text).as_bytes()))
}

/// For a result with colours, which are taken out where they are not wanted. A user's text could
/// hold colours too, so the caller makes it `printable` first.
pub fn print_styled(text: &str) -> Result<()> {
    written(anstream::stdout().write_all(with_only_colours(text).as_bytes()))
}

/// The same on stderr.
pub fn note_styled(text: &str) {
    let _ = anstream::stderr().write_all(with_only_colours(text).as_bytes());
}

fn with_only_colours(text: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r"(?<colour>\x1B\[[0-9;]*m)|[\p{Cc}--\n]").replace_all(
        text,
        |found: &regex::Captures| {
            if found.name("colour").is_some() { found[0].to_owned() } else { printable(&found[0]) }
        },
    )
}

/// A program that reads the patch needs every byte; only a terminal gets it cleaned.
pub fn print_patch(bytes: &[u8]) -> Result<()> {
    if std::io::stdout().is_terminal() {
        return print(&String::from_utf8_lossy(bytes));
    }
    written(std::io::stdout().write_all(bytes))
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    // JSON must escape only the first 32 control characters, and serde escapes no others.
    let escaped = |found: &regex::Captures| {
        found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>()
    };
    let json = format!("{value:#}\n");
    written(
        std::io::stdout()
            .write_all(pattern!(r"[\x7F-\x9F]").replace_all(&json, escaped).as_bytes()),
    )
}

/// A line on stderr. If that fails, there is nowhere left to say so.
pub fn note(line: impl std::fmt::Display) {
    let _ = std::io::stderr().write_all(printable(&format!("{line}\n")).as_bytes());
}

/// With a visible sign for each character that a terminal would obey, but for tabs and line ends.
pub fn printable(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    let visible = |character: char| match character {
        '\n' | '\t' => character,
        '\0'..' ' => char::from_u32(CONTROL_PICTURES + u32::from(character))
            .unwrap_or(char::REPLACEMENT_CHARACTER),
        // The last two ranges turn the direction of the text.
        '\x7F'..='\u{9F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// A reader that has stopped reading, such as `head`, is no error.
fn written(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the output")
        }
        _ => Ok(()),
    }
}
