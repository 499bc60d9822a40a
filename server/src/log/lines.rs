//! Bytes to lines of plain text, whatever the encoding, the line ends and the terminal codes.

use std::borrow::Cow;
use std::io::{Error, ErrorKind, Read, Result};

use anstream::adapter::strip_str;
use encoding_rs::{CoderResult, UTF_8};

use crate::text::pattern;

const CHUNK_BYTES: usize = 64 << 10;
/// A longer line is passed on in pieces, which overlap so that no message is cut in two.
const PIECE_BYTES: usize = 64 << 10;
const OVERLAP_BYTES: usize = 1 << 10;

const NOT_LOGS: [(&[u8], &str); 6] = [
    (b"\x1F\x8B", "it is compressed; try `gzip -dc FILE | deice log -`"),
    (b"\x28\xB5\x2F\xFD", "it is compressed; try `zstd -dc FILE | deice log -`"),
    (b"\xFD7zXZ", "it is compressed; try `xz -dc FILE | deice log -`"),
    (b"BZh91AY", "it is compressed; try `bzip2 -dc FILE | deice log -`"),
    (b"PK\x03\x04", "it is a zip archive; try `unzip -p FILE | deice log -`"),
    (b"\x7FELF", "it is a program or an object file; give the build's output"),
];

/// Calls `take` with each line and its number, and returns how many lines there were.
pub fn for_each(mut input: impl Read, mut take: impl FnMut(u64, &str)) -> Result<u64> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    let mut fill = |chunk: &mut Vec<u8>| {
        chunk.clear();
        input.by_ref().take(CHUNK_BYTES as u64).read_to_end(chunk)
    };
    fill(&mut chunk)?;
    if let Some((_, why)) = NOT_LOGS.iter().find(|(magic, _)| chunk.starts_with(magic)) {
        return Err(Error::new(ErrorKind::InvalidData, *why));
    }
    // A byte-order mark overrides this.
    let mut decoder = UTF_8.new_decoder();
    let mut text = String::new();
    let mut number = 1;
    let mut is_after_cr = false;
    loop {
        let is_last = chunk.is_empty();
        text.reserve(3 * CHUNK_BYTES + 16);
        let (result, ..) = decoder.decode_to_string(&chunk, &mut text, is_last);
        debug_assert_eq!(result, CoderResult::InputEmpty);
        let mut start = 0;
        // A lone CR ends text that a progress display is about to overwrite. Like `grep -n`, we do
        // not count it as a line.
        for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
            if end > start {
                take(number, &plain(&text[start..end]));
            }
            is_after_cr = text.as_bytes()[end] == b'\r';
            number += u64::from(!is_after_cr);
            start = end + 1;
        }
        if is_last {
            take(number, &plain(&text[start..]));
            return Ok(number - u64::from(text.is_empty() && !is_after_cr));
        }
        if text.len() - start > PIECE_BYTES {
            take(number, &plain(&text[start..]));
            start = text.floor_char_boundary(text.len() - OVERLAP_BYTES);
        }
        text.drain(..start);
        fill(&mut chunk)?;
    }
}

/// Without terminal codes and control characters, and with typographic quotes and spaces made
/// ASCII.
fn plain(line: &str) -> Cow<'_, str> {
    let is_odd = |byte: u8| !(0x20..0x7F).contains(&byte) && byte != b'\t';
    if !line.bytes().fold(false, |any, byte| any | is_odd(byte)) && !line.contains("^[") {
        return line.into();
    }
    // Zeros are left by UTF-16 with no byte-order mark, as PowerShell appends it.
    let line = line.replace('\0', "");
    // Jenkins and Buildkite hide notes of their own in codes, and a pasted ESC turns into text.
    let irregular =
        pattern!(r"\x1B\[8mha:[^\x1B]*|\x1B_[^\x07\x1B]*\x07|(?:\^\[|\u{FFFD}|←|␛)\[[0-9;]*[mK]");
    let line = irregular.replace_all(&line, "");
    let ascii = |character| match character {
        '‘' | '’' | '′' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{A0}' | '\u{202F}' => Some(' '),
        '：' => Some(':'),
        '\u{FEFF}' | '\u{200B}' => None,
        _ => (character == '\t' || !character.is_control()).then_some(character),
    };
    strip_str(&line).flat_map(str::chars).filter_map(ascii).collect::<String>().into()
}

#[test]
fn a_last_line_counts_however_it_ends() {
    for (log, count) in
        [("", 0), ("a", 1), ("a\n", 1), ("a\r\n", 1), ("a\r", 1), ("a\rb\r", 1), ("a\nb\r", 2)]
    {
        assert_eq!(for_each(log.as_bytes(), |_, _| {}).unwrap(), count, "{log:?}");
    }
}
