//! Keeps passwords and tokens out of the record. Builds hand them to code as macros.

use regex::Captures;

use crate::project::record::{Entry, SECRET};
use crate::text::pattern;
use crate::triage::Secret;

/// A shorter value, like a number, is a setting such as `MAX_TOKENS=4096` or `KEY_TYPE=int`.
const LEAST_BYTES: usize = 6;

pub struct Censor {
    /// The values of secret variables.
    values: Vec<String>,
}

impl Censor {
    /// A value that is a part of `paths` stays: `GIT_AUTHOR_NAME` may name the home folder.
    pub fn new(paths: &str) -> Self {
        let secrets = Secret::all_in_environment().into_iter();
        let secrets = secrets.filter(|it| is_secret(&it.variable, &it.value));
        Self { values: secrets.map(|it| it.value).filter(|it| !paths.contains(it)).collect() }
    }

    /// One word of a command, in which a value may hold blanks.
    pub fn word(&self, word: &str) -> String {
        match word.split_once('=') {
            Some((name, value)) if !name.contains([' ', '/']) && is_secret(name, value) => {
                format!("{name}={SECRET}")
            }
            _ => self.text(word),
        }
    }

    fn text(&self, text: &str) -> String {
        let text = self.values.iter().fold(text.to_owned(), |it, value| it.replace(value, SECRET));
        if !text.contains(['=', '@']) {
            return text;
        }
        // A setting, or the password in a URL.
        let secret = pattern!(&format!(
            r#"((?i-u:\w*(?:{})\w*))=("[^"]*"|'[^']*'|[^ ,]+)|://[^/@ ]+@"#,
            Secret::WORDS
        ));
        let hidden = |found: &Captures| match found.get(1) {
            Some(name) if is_secret(name.as_str(), &found[2]) => format!("{}={SECRET}", &found[1]),
            Some(_) => found[0].to_owned(),
            None => format!("://{SECRET}@"),
        };
        secret.replace_all(&text, hidden).into_owned()
    }
}

pub fn hidden_in(entry: &Entry) -> Entry {
    let censor = Censor::new(&format!("{:?}", [&entry.folder, entry.file(), &entry.compiler]));
    let mut entry = entry.clone();
    let kept = entry.kept.iter_mut().flat_map(|kept| &mut kept.flags);
    for word in entry.arguments.iter_mut().chain(kept) {
        *word = censor.word(word);
    }
    for text in entry.variables.values_mut().chain(&mut entry.messages) {
        *text = censor.text(text);
    }
    entry
}

/// CUDA code has keys and tokens of its own, whose macros name types: `KEY_TYPE=uint64_t`.
fn is_secret(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let is_setting = value.len() < LEAST_BYTES || value.parse::<f64>().is_ok();
    if is_setting || value.starts_with('/') || !Secret::is_named_like_one(&name) {
        return false;
    }
    let says_type = name.ends_with("_t") || name.contains("type");
    let type_name = pattern!(
        r"^(?:[a-z0-9_:]+_t|(?:__|nv_)[a-z0-9_]+|(?:(?:unsigned|long|double|float|int|half)[0-9]* ?)+)$"
    );
    !says_type && !type_name.is_match(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_goes_whole_and_a_type_stays() {
        let censor = Censor { values: Vec::new() };
        for (word, hidden) in [
            ("-DENCRYPTION_KEY=abcdef123456", "-DENCRYPTION_KEY=<secret>"),
            ("-DHF_TOKEN_VALUE=hf_abcdef", "-DHF_TOKEN_VALUE=<secret>"),
            ("-DDB_PASSWORD=correct horse, battery", "-DDB_PASSWORD=<secret>"),
            ("-DA=1 -DAUTH=\"Bearer abc\" -O3", "-DA=1 -DAUTH=<secret> -O3"),
            ("--url=https://me:word@example.org/x", "--url=https://<secret>@example.org/x"),
        ] {
            assert_eq!(censor.word(word), hidden);
        }
        for word in ["-DKEY=uint64_t", "-DKeyType=Record", "-DKEY=unsigned long", "-DTOKENS=131072"]
        {
            assert_eq!(censor.word(word), word);
        }
    }
}
