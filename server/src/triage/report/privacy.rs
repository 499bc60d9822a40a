//! Takes what is private out of the texts that will be shared: the user's folders, and the
//! environment's secrets.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::{Captures, Regex};

use super::secrets::Secret;
use crate::disk::canonical;
use crate::syntax::directives::DirectiveLine;
use crate::syntax::{Kind, Lexer};
use crate::text::pattern;
use crate::toolchain::Flags;
use crate::triage::build::Build;
use crate::triage::reduce::Reduction;
use crate::triage::splice::spliced;

pub struct Censor {
    /// What to hide and what to show for it, the longest first.
    folders: Vec<(String, &'static str)>,
    secrets: Vec<Secret>,
}

/// A reproducer that is fit to be shared.
pub struct Censored {
    pub reduction: Reduction,
    /// What could not be taken out of it, in words that do not repeat it.
    pub kept: Vec<String>,
}

/// The first group is the text before the folder. `/root` after a name is a division, or a part of
/// another path.
fn any_home() -> &'static Regex {
    pattern!(r#"(?:/home/|/Users/|[A-Za-z]:[\\/]+Users[\\/]+)[^\s/\\"']+|(\B|-[IL])/root\b"#)
}

impl Censor {
    pub fn new(nvcc: &Path, project_folders: &[&Path], secrets: Vec<Secret>) -> Self {
        let toolkit = nvcc.ancestors().nth(2).map(Path::to_owned).filter(|path| is_private(path));
        let folders = project_folders.iter().map(|path| (path.to_path_buf(), "/project"));
        let folders = folders
            .chain(toolkit.map(|path| (path, "/cuda")))
            .chain(std::env::home_dir().map(|path| (path, "/user")));
        // `/` and `/src` say nothing about anyone, and are parts of innocent texts.
        let is_telling = |(folder, _): &(PathBuf, _)| folder.components().count() > 2;
        let mut folders: Vec<_> = folders
            .filter(is_telling)
            .map(|(hidden, shown)| (hidden.display().to_string(), shown))
            .collect();
        folders.sort_by_key(|(hidden, _)| std::cmp::Reverse(hidden.len()));
        Self { folders, secrets }
    }

    /// For what is only read, such as a compiler's message.
    pub fn text(&self, text: &str) -> String {
        self.secrets.iter().fold(self.without_folders(text), |text, secret| secret.hidden_in(&text))
    }

    pub fn without_folders(&self, text: &str) -> String {
        let text = self
            .folders
            .iter()
            .fold(text.to_owned(), |text, (hidden, shown)| text.replace(hidden, shown));
        any_home().replace_all(&text, "${1}/user").into_owned()
    }

    /// A secret may be a word that the code needs, so each change is made only if the reproducer
    /// `still_serves`.
    pub fn reproducer(
        &self,
        original: &Reduction,
        still_serves: impl Fn(&Reduction) -> Result<bool>,
    ) -> Result<Censored> {
        let (mut best, mut kept) = (original.clone(), Vec::new());
        let code = in_literals(&best.code, |text| self.without_folders(text));
        if code != best.code {
            let candidate = Reduction { code, ..best.clone() };
            if still_serves(&candidate)? {
                best = candidate;
            } else {
                kept.push("the path of one of your folders".to_owned());
            }
        }
        for secret in &self.secrets {
            for candidate in without_secret(&best, secret) {
                if still_serves(&candidate)? {
                    best = candidate;
                    break;
                }
            }
            if best.flags().iter().chain([&best.code]).any(|text| secret.hidden_in(text) != *text) {
                kept.push(format!("the value of {}", secret.variable));
            }
        }
        Ok(Censored { reduction: best, kept })
    }

    /// For the PTX of a reproducer that has been censored, and was compiled in the folder
    /// `scratch`.
    pub fn ptx(&self, ptx: &str, scratch: &Path) -> String {
        let scratch =
            [canonical(scratch), scratch.to_owned()].map(|path| path.display().to_string());
        let mut ptx = ptx.to_owned();
        for folder in &scratch {
            ptx = ptx
                .replace(&format!("{}/", as_ptx_string(folder)), "")
                .replace(&format!("{folder}/"), "");
        }
        for (hidden, shown) in &self.folders {
            ptx = ptx.replace(&as_ptx_string(hidden), shown);
        }
        let home = std::env::home_dir()
            .map(|path| path.display().to_string())
            .filter(|home| home.len() > 1);
        let hidden =
            scratch.iter().chain(self.folders.iter().map(|(hidden, _)| hidden)).chain(&home);
        hidden.fold(self.without_folders(&ptx), |ptx, folder| crossed_out(&ptx, folder))
    }
}

/// The reproducers that have less of a secret, the one with the least first.
fn without_secret(reduction: &Reduction, secret: &Secret) -> Vec<Reduction> {
    let Reduction { code, build, .. } = reduction;
    let arguments: Vec<String> =
        build.flags.arguments.iter().map(|word| secret.hidden_in(word)).collect();
    let mut all_flags = Vec::from_iter(Flags::parse(&arguments, &build.flags.folder).ok());
    all_flags.retain(|flags| flags.arguments != build.flags.arguments);
    all_flags.push(build.flags.clone());
    let mut codes = vec![
        secret.hidden_in(code),
        in_literals(code, |text| secret.hidden_in(text)),
        code.clone(),
    ];
    codes.dedup();
    let mut candidates = Vec::new();
    for flags in all_flags {
        let build = Build { flags, ..build.clone() };
        candidates.extend(codes.iter().map(|code| Reduction {
            code: code.clone(),
            build: build.clone(),
            ..reduction.clone()
        }));
    }
    // The last is the reproducer as it is.
    candidates.pop();
    candidates
}

/// Changes only strings, comments and the names of headers.
fn in_literals(code: &str, change: impl Fn(&str) -> String) -> String {
    let literals = Lexer::new(code, 0..code.len())
        .filter(|lexeme| matches!(lexeme.kind, Kind::Quoted | Kind::Comment));
    let includes = DirectiveLine::all(code)
        .into_iter()
        .filter(|directive| directive.name == "include")
        .map(|directive| directive.range);
    spliced(
        code,
        literals
            .map(|lexeme| lexeme.range)
            .chain(includes)
            .map(|range| (range.clone(), change(&code[range]))),
    )
}

fn as_ptx_string(text: &str) -> String {
    text.bytes()
        .map(
            |byte| {
                if byte.is_ascii() { char::from(byte).to_string() } else { format!("\\{byte:o}") }
            },
        )
        .collect()
}

/// PTX spells strings and debug information as lists of numbers, whose lengths must stay.
fn crossed_out(ptx: &str, hidden: &str) -> String {
    let numbers: Vec<String> = hidden.bytes().map(|byte| byte.to_string()).collect();
    let Ok(list) = Regex::new(&format!(r"\b{}\b", numbers.join(r"(?:, ?|\s+\.b8 )"))) else {
        return ptx.to_owned();
    };
    let digits = pattern!(r"(^|[^b0-9])[0-9]+");
    list.replace_all(ptx, |found: &Captures| digits.replace_all(&found[0], "${1}120").into_owned())
        .into_owned()
}

/// Whether a path is in someone's home folder.
pub fn is_private(path: &Path) -> bool {
    any_home().is_match(&path.to_string_lossy())
        || std::env::home_dir().is_some_and(|home| path.starts_with(home))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn censor() -> Censor {
        Censor::new(Path::new("/home/ann/cuda/bin/nvcc"), &[Path::new("/a/b")], Vec::new())
    }

    #[test]
    fn folders_are_hidden_in_text_and_in_lists_of_bytes() {
        let text = concat!(
            r"/a/b/k.cu /home/ann/cuda/include/x.h /home/bob/y.h ",
            r"C:\Users\Cy\z.h /usr/include -I/root/w"
        );
        assert_eq!(
            censor().text(text),
            r"/project/k.cu /cuda/include/x.h /user/y.h /user\z.h /usr/include -I/user/w"
        );
        assert_eq!(
            censor().ptx(".b8 47,97\n.b8 47\n.b8 98,0 {47, 97, 47, 99}", Path::new("/t")),
            ".b8 120,120\n.b8 120\n.b8 120,0 {47, 97, 47, 99}"
        );
        let ptx = r#".file 1 "/\303\251/repro.cu" .b8 47,195,169"#;
        assert_eq!(censor().ptx(ptx, Path::new("/é")), r#".file 1 "repro.cu" .b8 120,120,120"#);
    }

    #[test]
    fn a_division_is_no_folder() {
        let code = "#include </home/ann/x.h>\nint n = m /root + m/a/b + m/home/away; auto s = \
            \"/root/k\"; // /a/b";
        assert_eq!(
            in_literals(code, |text| censor().without_folders(text)),
            "#include </user/x.h>\nint n = m /root + m/a/b + m/home/away; auto s = \"/user/k\"; \
             // /project"
        );
    }
}
