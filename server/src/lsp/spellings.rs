//! Some clients leave spaces, brackets or letters like `é` raw in a URI, and the library drops such
//! messages. They are encoded on the way in, and get the client's spelling back on the way out.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::Value;
use tower_lsp_server::ls_types::Uri;

const RESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'+');

/// The client's spelling of each opened document whose URI had to be encoded.
#[derive(Default)]
pub struct Spellings(FxHashMap<String, String>);

impl Spellings {
    pub fn repair(&mut self, message: &mut Value) {
        if message["method"] == "textDocument/didOpen"
            && let Some(uri) = message["params"]["textDocument"]["uri"].as_str()
        {
            match encoded(uri) {
                Some(valid) => self.0.insert(valid, uri.to_owned()),
                None => self.0.remove(uri),
            };
        }
        replace_uris(message, &encoded);
    }

    pub fn restore(&self, message: &mut Value) {
        if !self.0.is_empty() {
            replace_uris(message, &|uri| self.0.get(uri).cloned());
        }
    }
}

/// `None` for a URI that is valid as it is.
pub fn encoded(uri: &str) -> Option<String> {
    if uri.parse::<Uri>().is_ok() {
        return None;
    }
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    Some(utf8_percent_encode(&decoded, RESERVED).to_string())
}

fn replace_uris(value: &mut Value, replacement: &impl Fn(&str) -> Option<String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                replace_uris(item, replacement);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                match (key.as_str(), member) {
                    ("uri" | "rootUri", Value::String(uri)) => {
                        *uri = replacement(uri).unwrap_or_else(|| uri.clone())
                    }
                    // A workspace edit has URIs as keys.
                    ("changes", Value::Object(changes)) => {
                        let entries = std::mem::take(changes).into_iter();
                        changes.extend(
                            entries.map(|(uri, edits)| (replacement(&uri).unwrap_or(uri), edits)),
                        );
                    }
                    (_, member) => replace_uris(member, replacement),
                }
            }
        }
        _ => {}
    }
}
