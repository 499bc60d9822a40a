//! Keeps passwords and tokens out of the record. Builds hand them to code as macros.

use regex::Captures;

use crate::project::record::{Entry, SECRET};
use crate::text::pattern;
use crate::triage::Secret;

/// A shorter value, like a number, is a setting such as `MAX_TOKENS=4096` or `KEY_TYPE=int`.
const LEAST_BYTES: usize = 6;

pub fn hidden_in(entry: &Entry) -> Entry {
    let paths = format!(
        "{} {} {}",
        entry.folder.display(),
        entry.file().display(),
        entry.compiler.display()
    );
    let mut secrets: Vec<String> =
        Secret::all_in_environment().into_iter().map(|secret| secret.value).collect();
    // `GIT_AUTHOR_NAME` may be the name of the home folder, and `XAUTHORITY` is a path.
    secrets
        .retain(|value| may_be_secret(value) && !value.starts_with('/') && !paths.contains(value));
    let mut entry = entry.clone();
    let kept = entry.kept.iter_mut().flat_map(|kept| &mut kept.flags);
    let texts = entry.arguments.iter_mut().chain(entry.variables.values_mut());
    for text in texts.chain(&mut entry.messages).chain(kept) {
        for secret in &secrets {
            *text = text.replace(secret, SECRET);
        }
        if text.contains(['=', '@']) {
            *text = without_named_secrets(text);
        }
    }
    entry
}

fn may_be_secret(value: &str) -> bool {
    value.len() >= LEAST_BYTES && value.parse::<f64>().is_err()
}

/// The value of a macro that is named like a secret, and the password in a URL.
fn without_named_secrets(text: &str) -> String {
    let secret = pattern!(concat!(
        r"((?i-u:(?:secret|passw|credential)\w*|token|(?:api|access|license|private)_?key)=)([^ ,]+)",
        r"|(://)([^/@ ]+)(@)"
    ));
    let hidden = |found: &Captures| match found.get(2) {
        Some(value) if may_be_secret(value.as_str()) => format!("{}{SECRET}", &found[1]),
        Some(_) => found[0].to_owned(),
        None => format!("://{SECRET}@"),
    };
    secret.replace_all(text, hidden).into_owned()
}
