//! Bytes to text and back, with no byte lost.

use encoding_rs::{GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// Any other ASCII-compatible encoding, one character a byte: C++ syntax is ASCII, and the rest round-trips.
    Bytes,
}

#[derive(Debug, PartialEq, Eq)]
pub struct NotText;

impl std::fmt::Display for NotText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it holds binary data, or UTF-16 that is broken or has no byte-order mark; save it as UTF-8")
    }
}

impl std::error::Error for NotText {}

pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), NotText> {
    let (declared, bom) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (text, encoding) = match declared.decode_without_bom_handling_and_without_replacement(&bytes[bom..]) {
        Some(text) if declared == UTF_16LE => (text, Encoding::Utf16Le),
        Some(text) if declared == UTF_16BE => (text, Encoding::Utf16Be),
        Some(text) => (text, if bom > 0 { Encoding::Utf8WithBom } else { Encoding::Utf8 }),
        None if declared == UTF_8 && !looks_binary(bytes) => (decode_bytes(bytes).into(), Encoding::Bytes),
        None => return Err(NotText),
    };
    if text.contains('\0') { Err(NotText) } else { Ok((text.into_owned(), encoding)) }
}

/// Stands for the second byte of a Shift-JIS or GBK character, where that byte alone would be a backslash.
const TRAILING_BACKSLASH: char = '\u{FF3C}';

/// Such a byte at the end of a comment or a string must not continue the line or escape the quote.
fn decode_bytes(bytes: &[u8]) -> String {
    let is_valid =
        |it: &'static encoding_rs::Encoding| it.decode_without_bom_handling_and_without_replacement(bytes).is_some();
    // Short texts are often valid in both, so both readings count.
    let (is_shift_jis, is_gbk) = (is_valid(SHIFT_JIS), is_valid(GBK));
    let (mut in_shift_jis_pair, mut in_gbk_pair) = (false, false);
    let decode = |(at, &byte): (usize, &u8)| {
        let is_last = matches!(bytes.get(at + 1), None | Some(b'\r' | b'\n' | b'"' | b' ' | b'\t'));
        let is_trailing = (in_shift_jis_pair || in_gbk_pair) && byte == b'\\' && is_last;
        in_shift_jis_pair = is_shift_jis && !in_shift_jis_pair && matches!(byte, 0x81..=0x9F | 0xE0..);
        in_gbk_pair = is_gbk && !in_gbk_pair && byte > 0x80;
        if is_trailing { TRAILING_BACKSLASH } else { char::from(byte) }
    };
    bytes.iter().enumerate().map(decode).collect()
}

/// In compressed data, one byte in ten is a control character that no text has.
fn looks_binary(bytes: &[u8]) -> bool {
    bytes.iter().filter(|byte| matches!(byte, 0..=6 | 0x0E..=0x19 | 0x1C..=0x1F)).count() > 8 + bytes.len() / 50
}

impl Encoding {
    /// `None` when the text holds a character that the encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let utf16 = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        Some(match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => format!("\u{FEFF}{text}").into(),
            Self::Utf16Le => utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Bytes => {
                return text.replace(TRAILING_BACKSLASH, "\\").chars().map(|it| u8::try_from(it).ok()).collect();
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn every_encoding_round_trips() {
        let samples: [(&[u8], Encoding); 6] = [
            ("// é\r\n".as_bytes(), Encoding::Utf8),
            (b"\xEF\xBB\xBFint x;", Encoding::Utf8WithBom),
            (b"\xFF\xFEx\0\xE9\0", Encoding::Utf16Le),
            (b"\xFE\xFF\0x\0\xE9", Encoding::Utf16Be),
            (b"// \x95\x8C\xE9\x81", Encoding::Bytes),
            (b"\xEF\xBB\xBF// \xE9", Encoding::Bytes),
        ];
        for (bytes, expected) in samples {
            let (text, encoding) = decode(bytes).unwrap();
            assert_eq!(encoding, expected);
            assert_eq!(encoding.encode(&text).unwrap(), bytes);
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::text::tests::seeded())]

        #[test]
        fn whatever_is_decoded_is_encoded_as_it_was(
            bom in select(vec![&b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"]),
            rest in vec(select(&b"a\\\n\"\x95\xE9\xC3\xA9\xD8\xDC"[..]), 0..12),
        ) {
            let bytes = [bom, &rest].concat();
            if let Ok((text, encoding)) = decode(&bytes) {
                assert_eq!(encoding.encode(&text), Some(bytes));
            }
        }
    }

    #[test]
    fn binary_data_and_broken_utf16_are_refused() {
        assert_eq!(decode(b"\x7FELF\0\0"), Err(NotText));
        assert_eq!(decode(b"\xFF\xFE\x00\xD8x\0"), Err(NotText));
    }
}
