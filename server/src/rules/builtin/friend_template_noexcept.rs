//! A class template declares a friend function template with `noexcept(...)`.

use super::{Extension, Trigger};
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<friend with noexcept>",
        within: Some("friend"),
        test: |item| pattern!(r"\bfriend\b[^;{]*\bnoexcept\s*\(").is_match(&item.text),
    }],
    ..Extension::of("friend-template-noexcept")
};
