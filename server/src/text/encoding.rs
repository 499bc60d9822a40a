//! Bytes to text and back, with no byte lost.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

/// An encoding that the settings can name.
pub type Charset = &'static encoding_rs::Encoding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// Any other ASCII-compatible encoding, one character a byte: C++ syntax is ASCII, and the rest
    /// round-trips.
    Bytes,
    /// The one that the settings name for files that are not Unicode.
    Named(Charset),
}

#[derive(Debug, PartialEq, Eq)]
pub struct NotText;

impl std::fmt::Display for NotText {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            "it holds binary data, or UTF-16 that is broken or has no byte-order mark; \
            save it as UTF-8",
        )
    }
}

impl std::error::Error for NotText {}

/// UTF-8, or what a byte-order mark says. Other bytes are read one by one, as gcc reads them.
pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), NotText> {
    let (declared, bom) = encoding_rs::Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let (text, encoding) =
        match declared.decode_without_bom_handling_and_without_replacement(&bytes[bom..]) {
            Some(text) if declared == UTF_16LE => (text, Encoding::Utf16Le),
            Some(text) if declared == UTF_16BE => (text, Encoding::Utf16Be),
            Some(text) => (text, if bom > 0 { Encoding::Utf8WithBom } else { Encoding::Utf8 }),
            None if declared == UTF_8 => (encoding_rs::mem::decode_latin1(bytes), Encoding::Bytes),
            None => return Err(NotText),
        };
    if text.contains('\0') { Err(NotText) } else { Ok((text.into_owned(), encoding)) }
}

/// Reads a text of `Encoding::Bytes` again, in the encoding that the settings name. `None` unless
/// it would be written back as the very same bytes.
pub fn decode_as(charset: Charset, text: &str) -> Option<String> {
    let bytes = Encoding::Bytes.encode(text)?;
    let decoded = charset.decode_without_bom_handling_and_without_replacement(&bytes)?;
    (Encoding::Named(charset).encode(&decoded)? == bytes).then(|| decoded.into_owned())
}

impl Encoding {
    pub fn is_unicode(self) -> bool {
        !matches!(self, Self::Bytes | Self::Named(_))
    }

    /// `None` when the text holds a character that the encoding lacks.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let utf16 = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        Some(match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => format!("\u{FEFF}{text}").into(),
            Self::Utf16Le => utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Bytes => {
                return text.chars().map(|character| u8::try_from(character).ok()).collect();
            }
            Self::Named(charset) => {
                let (bytes, _, has_errors) = charset.encode(text);
                return (!has_errors).then(|| bytes.into_owned());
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
