//! A class template declares a friend function template with `noexcept(...)`.

use super::{Extension, Trigger};
use crate::text::pattern;

pub const EXTENSION: Extension = Extension {
    triggers: &[Trigger {
        name: "<friend with noexcept>",
        within: Some("friend"),
        test: |item| {
            // A deleted friend is a definition, which compiles.
            let friends = pattern!(r"\bfriend\b[^;{]*\bnoexcept\s*\([^;{]*").find_iter(&item.text);
            friends.into_iter().any(|it| !it.as_str().trim_end().ends_with("delete"))
        },
    }],
    ..Extension::of("friend-template-noexcept")
};
