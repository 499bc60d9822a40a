//! Messages on the wire. The library's own reader ends the server at the first bad frame; this one
//! goes on.

use std::collections::VecDeque;
use std::io::{BufRead, Read, Write};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::Value;

/// A larger length is a mistake, and waiting for that many bytes would swallow every later message.
const MAX_BODY_BYTES: u64 = 256 << 20;

/// Yields each message, or why a frame held none, until the input ends.
pub struct Frames<R> {
    input: R,
    /// What a frame with too large a length took from the frames after it.
    unread: VecDeque<u8>,
}

impl<R: BufRead> Frames<R> {
    pub fn new(input: R) -> Self {
        Self { input, unread: VecDeque::new() }
    }

    fn rest(&mut self) -> impl BufRead {
        (&mut self.unread).chain(&mut self.input)
    }

    fn read_length(&mut self) -> Option<Result<u64, String>> {
        // Not anchored: the remains of a bad frame stand before the next header, on its line.
        static LENGTH: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)content-length:\s*([0-9]+)\s*$").expect("a valid pattern")
        });
        let (mut length, mut has_header) = (None, false);
        loop {
            let mut line = Vec::new();
            if self.rest().read_until(b'\n', &mut line).ok()? == 0 {
                return None;
            }
            if !line.trim_ascii().is_empty() {
                has_header = true;
                length = LENGTH
                    .captures(&line)
                    .and_then(|found| str::from_utf8(&found[1]).ok()?.parse().ok())
                    .or(length);
            } else if has_header {
                let length = length.filter(|&length| length <= MAX_BODY_BYTES);
                return Some(
                    length.ok_or_else(|| "the frame has no usable Content-Length".to_owned()),
                );
            }
        }
    }

    fn parse(&mut self, body: &[u8]) -> Result<Value, String> {
        // Few frames need any repair.
        if let Ok(message) = serde_json::from_slice(body) {
            return Ok(message);
        }
        let repaired = without_lone_surrogates(&as_utf8(body));
        let mut values = serde_json::Deserializer::from_slice(&repaired).into_iter();
        let message = values.next().ok_or("the frame is empty")?;
        let message = message.map_err(|why| format!("the frame is not JSON: {why}"))?;
        for &byte in body[values.byte_offset()..].iter().rev() {
            self.unread.push_front(byte);
        }
        Ok(message)
    }
}

impl<R: BufRead> Iterator for Frames<R> {
    type Item = Result<Value, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let length = match self.read_length()? {
            Ok(length) => length,
            Err(why) => return Some(Err(why)),
        };
        let mut body = Vec::new();
        self.rest().take(length).read_to_end(&mut body).ok()?;
        Some(self.parse(&body))
    }
}

/// Neovim passes on a buffer's invalid bytes. One `?` for each keeps the columns after them right.
fn as_utf8(bytes: &[u8]) -> Vec<u8> {
    let mut valid = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        valid.extend_from_slice(chunk.valid().as_bytes());
        valid.resize(valid.len() + chunk.invalid().len(), b'?');
    }
    valid
}

/// JavaScript strings may hold half a surrogate pair, and Rust's may not. U+FFFD is as wide in
/// either encoding.
fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?<lone>\\ud[89a-f][0-9a-f]{2})",
        )
        .expect("a valid pattern")
    });
    let replace =
        |escape: &Captures| escape.name("lone").map_or(&escape[0], |_| br"\ufffd").to_vec();
    ESCAPES.replace_all(json, replace).into_owned()
}

pub fn write(output: &mut impl Write, message: &Value) -> std::io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}
