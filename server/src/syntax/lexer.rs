//! Preprocessing tokens.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string or character literal.
    Quoted,
    Punctuation,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub kind: Kind,
    pub range: Range<usize>,
    /// Only white space and comments stand before it on its logical line.
    pub starts_line: bool,
    pub follows_space: bool,
}

/// A name, hashed: tables keyed by it hold no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word(u64);

impl Word {
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
    }

    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

pub struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    starts_line: bool,
    follows_space: bool,
}

/// A UTF-8 byte-order mark as it reads in a file that is not UTF-8 after all.
const MISREAD_BOM: &str = "\u{EF}\u{BB}\u{BF}";

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        let bom = ["\u{FEFF}", MISREAD_BOM]
            .into_iter()
            .find(|bom| range.start == 0 && text.starts_with(bom));
        let at = bom.map_or(range.start, str::len);
        Self { bytes: &text.as_bytes()[..range.end], at, starts_line: true, follows_space: true }
    }

    /// The tokens of a text, without its comments.
    pub fn code(text: &'a str, range: Range<usize>) -> impl Iterator<Item = Lexeme> + 'a {
        Self::new(text, range).filter(|lexeme| lexeme.kind != Kind::Comment)
    }

    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(0)
    }

    /// The end of the line splice that starts at `at`. Like gcc, it allows blanks after the
    /// backslash.
    fn splice_end(&self, at: usize) -> Option<usize> {
        if self.byte(at) != b'\\' {
            return None;
        }
        let end = self.skip(at + 1, |byte| matches!(byte, b' ' | b'\t'));
        match (self.byte(end), self.byte(end + 1)) {
            (b'\r', b'\n') => Some(end + 2),
            (b'\n' | b'\r', _) => Some(end + 1),
            _ => None,
        }
    }

    fn skip(&self, from: usize, accept: impl Fn(u8) -> bool) -> usize {
        from + self.bytes[from..].iter().take_while(|&&byte| accept(byte)).count()
    }

    fn find(&self, from: usize, needle: &[u8]) -> usize {
        memchr::memmem::find(&self.bytes[from..], needle)
            .map_or(self.bytes.len(), |at| from + at + needle.len())
    }

    fn line_comment_end(&self, mut at: usize) -> usize {
        while let Some(found) = memchr::memchr3(b'\n', b'\r', b'\\', &self.bytes[at..]) {
            at += found;
            if self.bytes[at] != b'\\' {
                return at;
            }
            at = self.splice_end(at).unwrap_or(at + 1);
        }
        self.bytes.len()
    }

    /// An unclosed literal ends with its line, as an apostrophe in `#error` or `#if 0` prose must.
    fn quoted_end(&self, open: usize) -> usize {
        let mut at = open + 1;
        while at < self.bytes.len() {
            match self.bytes[at] {
                b'\\' => at = self.splice_end(at).unwrap_or(at + 2),
                b'\n' | b'\r' => return at,
                byte if byte == self.bytes[open] => return at + 1,
                _ => at += 1,
            }
        }
        self.bytes.len()
    }

    fn raw_string_end(&self, quote: usize) -> usize {
        let open =
            self.skip(quote + 1, |byte| byte.is_ascii_graphic() && byte != b'(' && byte != b'"');
        if self.byte(open) != b'(' {
            return self.quoted_end(quote);
        }
        self.find(open, &[b")", &self.bytes[quote + 1..open], b"\""].concat())
    }

    fn number_end(&self, mut at: usize) -> usize {
        loop {
            match (self.byte(at), self.byte(at + 1)) {
                (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => at += 2,
                (b'\'', next) if next.is_ascii_alphanumeric() => at += 2,
                (byte, _) if byte == b'.' || is_word_byte(byte) => at += 1,
                _ => return at,
            }
        }
    }

    fn punctuation_end(&self, at: usize) -> usize {
        at + match (self.byte(at), self.byte(at + 1), self.byte(at + 2)) {
            (b'.', b'.', b'.')
            | (b'<', b'<', b'=')
            | (b'>', b'>', b'=')
            | (b'<', b'=', b'>')
            | (b'-', b'>', b'*') => 3,
            (b'-', b'>', _) | (b'.', b'*', _) => 2,
            (first @ (b':' | b'#' | b'+' | b'-' | b'&' | b'|' | b'<' | b'>'), second, _)
                if first == second =>
            {
                2
            }
            (
                b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
                b'=',
                _,
            ) => 2,
            _ => 1,
        }
    }

    #[inline(always)]
    fn token(&self, start: usize) -> (Kind, usize) {
        match (self.bytes[start], self.byte(start + 1)) {
            (b'/', b'/') => (Kind::Comment, self.line_comment_end(start)),
            (b'/', b'*') => (Kind::Comment, self.find(start + 2, b"*/")),
            (b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';', _) => {
                (Kind::Punctuation, start + 1)
            }
            (b'"' | b'\'', _) => (Kind::Quoted, self.quoted_end(start)),
            (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => (Kind::Number, self.number_end(start)),
            (byte, _) if is_word_byte(byte) => {
                let end = self.skip(start, is_word_byte);
                match (self.byte(end), &self.bytes[start..end]) {
                    (b'"', b"R" | b"LR" | b"uR" | b"UR" | b"u8R") => {
                        (Kind::Quoted, self.raw_string_end(end))
                    }
                    (b'"' | b'\'', b"L" | b"u" | b"U" | b"u8") => {
                        (Kind::Quoted, self.quoted_end(end))
                    }
                    _ => (Kind::Word, end),
                }
            }
            _ => (Kind::Punctuation, self.punctuation_end(start)),
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline(always)]
    fn next(&mut self) -> Option<Lexeme> {
        loop {
            match *self.bytes.get(self.at)? {
                b'\n' | b'\r' => self.starts_line = true,
                // 0x1A ends some files that came from DOS.
                b' ' | b'\t' | 0x0B | 0x0C | 0x1A => {}
                b'\\' if let Some(end) = self.splice_end(self.at) => self.at = end - 1,
                _ => break,
            }
            self.at += 1;
            self.follows_space = true;
        }
        let (kind, end) = self.token(self.at);
        let lexeme = Lexeme {
            kind,
            range: self.at..end,
            starts_line: self.starts_line,
            follows_space: self.follows_space,
        };
        self.at = end;
        self.follows_space = kind == Kind::Comment;
        self.starts_line &= kind == Kind::Comment;
        Some(lexeme)
    }
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    // A table, since every byte of every file is asked about.
    static IS_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    IS_WORD[usize::from(byte)]
}

/// The value of an integer literal in any base, with separators and suffixes.
pub fn integer_value(literal: &str) -> Option<i128> {
    if let [digit @ b'0'..=b'9'] = literal.as_bytes() {
        return Some((digit - b'0').into());
    }
    let digits = literal
        .trim_end_matches(['u', 'U', 'l', 'L', 'z', 'Z'])
        .replace('\'', "")
        .to_ascii_lowercase();
    let (radix, digits) = match digits.as_bytes() {
        [b'0', b'x', ..] => (16, &digits[2..]),
        [b'0', b'b', ..] => (2, &digits[2..]),
        [b'0', _, ..] => (8, &digits[1..]),
        _ => (10, &digits[..]),
    };
    u64::from_str_radix(digits, radix).ok().map(i128::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Vec<&str> {
        Lexer::code(text, 0..text.len()).map(|lexeme| &text[lexeme.range]).collect()
    }

    #[test]
    fn literals_hide_what_looks_like_code() {
        assert_eq!(
            tokens(r#"u8"a\"//" R"x(")x" '"' 1'000e+3f"#),
            [r#"u8"a\"//""#, r#"R"x(")x""#, "'\"'", "1'000e+3f"]
        );
    }

    #[test]
    fn splices_continue_comments_and_lines() {
        assert_eq!(tokens("a // b \\\r\n c\nd /* e */ f"), ["a", "d", "f"]);
        let starts: Vec<bool> =
            Lexer::code("a \\\n b\n/**/ c", 0..13).map(|lexeme| lexeme.starts_line).collect();
        assert_eq!(starts, [true, false, true]);
    }

    #[test]
    fn an_apostrophe_in_prose_ends_with_its_line() {
        assert_eq!(tokens("don't\nx \"é\\"), ["don", "'t", "x", "\"é\\"]);
    }

    #[test]
    fn integers_are_read_in_every_base() {
        let values = ["0", "017", "0x1Full", "0b11", "1'024u", "1.5"].map(integer_value);
        assert_eq!(values, [Some(0), Some(15), Some(31), Some(3), Some(1024), None]);
    }
}
