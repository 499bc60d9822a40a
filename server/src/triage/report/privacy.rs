//! Takes what is private out of the texts that will be shared: the user's folders, and the environment's secrets.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

/// Shorter values, such as `1` or `true`, are no secrets and would be found everywhere.
const LEAST_SECRET_BYTES: usize = 8;

static ANY_HOME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:/home/|/Users/|[A-Za-z]:[\\/]+Users[\\/]+)[^\s/\\"']+|/root\b"#).expect("a valid pattern")
});

pub struct Censor {
    /// What to hide and what to show for it, the longest first.
    replacements: Vec<(String, &'static str)>,
}

impl Censor {
    pub fn new(nvcc: &Path, project_folders: &[&Path]) -> Self {
        let toolkit = nvcc.ancestors().nth(2).map(Path::to_owned).filter(|it| is_private(it));
        let folders = project_folders.iter().map(|it| (it.to_path_buf(), "/project"));
        let folders =
            folders.chain(toolkit.map(|it| (it, "/cuda"))).chain(std::env::home_dir().map(|it| (it, "/user")));
        // `/` and `/src` say nothing about anyone, and are parts of innocent texts.
        let is_telling = |(folder, _): &(PathBuf, _)| folder.components().count() > 2;
        let mut replacements: Vec<_> =
            folders.filter(is_telling).map(|(it, shown)| (it.display().to_string(), shown)).collect();
        let is_secret = pattern!("(?i)token|secret|passw|credential|key|auth|cookie");
        let variables = std::env::vars_os().filter(|(name, _)| is_secret.is_match(&name.to_string_lossy()));
        let secrets =
            variables.filter_map(|(_, value)| value.into_string().ok()).filter(|it| it.len() >= LEAST_SECRET_BYTES);
        replacements.extend(secrets.map(|secret| (secret, "REMOVED")));
        replacements.sort_by_key(|(hidden, _)| std::cmp::Reverse(hidden.len()));
        Self { replacements }
    }

    pub fn text(&self, text: &str) -> String {
        let text = self.replacements.iter().fold(text.to_owned(), |text, (hidden, shown)| text.replace(hidden, shown));
        ANY_HOME.replace_all(&text, "/user").into_owned()
    }

    /// PTX spells strings and debug information as lists of numbers, whose lengths must stay.
    pub fn ptx(&self, ptx: &str) -> String {
        let homes = std::env::home_dir().map(|it| it.display().to_string()).filter(|it| it.len() > 1);
        let digits = pattern!(r"(^|[^b0-9])[0-9]+");
        let mut ptx = self.text(ptx);
        for hidden in self.replacements.iter().map(|(hidden, _)| hidden).chain(&homes) {
            let numbers: Vec<String> = hidden.bytes().map(|byte| byte.to_string()).collect();
            if let Ok(list) = Regex::new(&format!(r"\b{}\b", numbers.join(r"(?:, ?|\s+\.b8 )"))) {
                let crossed_out = |found: &regex::Captures| digits.replace_all(&found[0], "${1}120").into_owned();
                ptx = list.replace_all(&ptx, crossed_out).into_owned();
            }
        }
        ptx
    }
}

/// Whether a path is in someone's home folder.
pub fn is_private(path: &Path) -> bool {
    ANY_HOME.is_match(&path.to_string_lossy()) || std::env::home_dir().is_some_and(|home| path.starts_with(home))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn folders_are_hidden_in_text_and_in_lists_of_bytes() {
        let censor = Censor::new(Path::new("/home/ann/cuda/bin/nvcc"), &[Path::new("/a/b")]);
        let text = r"/a/b/k.cu /home/ann/cuda/include/x.h /home/bob/y.h C:\Users\Cy\z.h /usr/include";
        assert_eq!(censor.text(text), r"/project/k.cu /cuda/include/x.h /user/y.h /user\z.h /usr/include");
        assert_eq!(
            censor.ptx(".b8 47,97\n.b8 47\n.b8 98,0 {47, 97, 47, 99}"),
            ".b8 120,120\n.b8 120\n.b8 120,0 {47, 97, 47, 99}"
        );
    }
}
