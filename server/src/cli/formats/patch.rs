//! Rewritten files as a unified diff.

use std::path::Path;

use super::with_slashes;
use crate::text::{Encoding, unified_diff};
use crate::workspace::Rewritten;

#[derive(Default)]
pub struct Patch {
    pub text: String,
    /// With each file's lines in that file's encoding, so that `patch` and `git apply` find them.
    /// Neither reads UTF-16.
    pub bytes: Vec<u8>,
}

impl Patch {
    pub fn of(files: &[Rewritten], here: &Path) -> Self {
        let mut patch = Self::default();
        for Rewritten { before, after } in files {
            let name = with_slashes(&before.path, here);
            // The tab tells `patch` where a name with spaces ends.
            let end = if name.contains(' ') { "\t" } else { "" };
            let header = format!("--- a/{name}{end}\n+++ b/{name}{end}\n");
            let bom = if before.encoding == Encoding::Utf8WithBom { "\u{FEFF}" } else { "" };
            let (old, new) = (format!("{bom}{}", before.text), format!("{bom}{after}"));
            let hunks = unified_diff(&old, &new, 3);
            if hunks.is_empty() {
                continue;
            }
            let encoded =
                if before.encoding.is_unicode() { None } else { before.encoding.encode(&hunks) };
            patch.bytes.extend(
                [header.as_bytes(), encoded.as_deref().unwrap_or(hunks.as_bytes())].concat(),
            );
            patch.text.extend([header, hunks]);
        }
        patch
    }
}
