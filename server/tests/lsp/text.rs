//! An editor's arithmetic on positions, written apart from the server's so that the two can disagree.

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub enum Units {
    Utf8,
    Utf16,
}

impl Units {
    pub fn position(self, text: &str, offset: usize) -> Value {
        let before = text[..offset].replace("\r\n", "\n").replace('\r', "\n");
        let line = before.rsplit('\n').next().unwrap();
        let character = match self {
            Self::Utf8 => line.len(),
            Self::Utf16 => line.encode_utf16().count(),
        };
        json!({"line": before.matches('\n').count(), "character": character})
    }

    pub fn range(self, text: &str, range: std::ops::Range<usize>) -> Value {
        json!({"start": self.position(text, range.start), "end": self.position(text, range.end)})
    }

    pub fn offsets(self, text: &str, range: &Value) -> std::ops::Range<usize> {
        let offset = |position: &Value| {
            let found = cursor_stops(text)
                .into_iter()
                .find(|&offset| self.position(text, offset) == *position);
            found.unwrap_or_else(|| panic!("{position} is not in the text"))
        };
        offset(&range["start"])..offset(&range["end"])
    }

    pub fn slice<'a>(self, text: &'a str, range: &Value) -> &'a str {
        &text[self.offsets(text, range)]
    }

    pub fn apply(self, text: &str, edits: &Value) -> String {
        let mut edits: Vec<_> = list(edits)
            .iter()
            .map(|edit| (self.offsets(text, &edit["range"]), string(&edit["newText"])))
            .collect();
        edits.sort_by_key(|(range, _)| range.start);
        let mut result = text.to_owned();
        edits.into_iter().rev().for_each(|(range, new)| result.replace_range(range, new));
        result
    }
}

/// Every offset that is neither inside a character nor inside a CRLF.
pub fn cursor_stops(text: &str) -> Vec<usize> {
    let splits_crlf = |at: usize| text[..at].ends_with('\r') && text[at..].starts_with('\n');
    (0..=text.len()).filter(|&at| text.is_char_boundary(at) && !splits_crlf(at)).collect()
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

/// The diagnostics of one rule, so that new rules do not disturb a test.
pub fn with_code<'a>(diagnostics: &'a Value, code: &str) -> Vec<&'a Value> {
    list(diagnostics).iter().filter(|diagnostic| diagnostic["code"] == code).collect()
}

#[track_caller]
pub fn only<'a>(diagnostics: &'a Value, code: &str) -> &'a Value {
    let [diagnostic] = with_code(diagnostics, code)[..] else {
        panic!("expected one {code} in {diagnostics:#}")
    };
    diagnostic
}

#[track_caller]
pub fn titled<'a>(actions: &'a Value, start: &str) -> &'a Value {
    let found = list(actions).iter().find(|action| string(&action["title"]).starts_with(start));
    found.unwrap_or_else(|| panic!("no action starts with `{start}` in {actions:#}"))
}
