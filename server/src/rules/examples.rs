//! A rule's example files, and what each expects.

use super::{LoadError, Rule};

pub const FOLDER: &str = "examples/";
/// Ends the line on which a finding is expected.
const MARK: &str = "//~ here";
const FIXED_SUFFIX: &str = ".fixed.cu";

pub struct Example<'a> {
    /// Within the rule's folder, such as `examples/plain.cu`.
    pub path: &'a str,
    pub text: &'a str,
    /// From the first line, `// flags: ...`.
    pub flags: Vec<String>,
    /// The lines that must get a finding, from 1. None makes it a near miss.
    pub marked_lines: Vec<usize>,
    /// What the fixes must turn it into: the text of `NAME.fixed.cu`.
    pub fixed: Option<&'a str>,
}

impl Example<'_> {
    pub fn fixed_path(&self) -> String {
        format!("{}{FIXED_SUFFIX}", self.path.trim_end_matches(".cu"))
    }

    pub fn is_near_miss(&self) -> bool {
        self.marked_lines.is_empty()
    }
}

/// The words after `// KEY:` in a file's first lines.
pub fn header<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.lines().take(3).find_map(|line| {
        Some(line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(':')?.trim())
    })
}

pub fn marked_lines(text: &str) -> Vec<usize> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.trim_end().ends_with(MARK))
        .map(|(number, _)| number)
        .collect()
}

pub fn is_snapshot(path: &str) -> bool {
    path.starts_with(FOLDER) && path.ends_with(FIXED_SUFFIX)
}

/// `plain.cu` for `examples/plain.cu`.
pub fn file_name(path: &str) -> &str {
    path.strip_prefix(FOLDER).unwrap_or(path)
}

/// Git may check files out with either line end.
pub fn with_unix_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n")
}

impl Rule {
    /// The path and text of each file that the examples can include.
    pub fn example_headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let files = self.folder.files.iter().map(|(path, text)| (path.as_str(), &**text));
        files.filter(|(path, _)| {
            path.starts_with(FOLDER) && (path.ends_with(".cuh") || path.ends_with(".h"))
        })
    }

    pub fn examples(&self) -> Result<Vec<Example<'_>>, LoadError> {
        let is_example =
            |path: &str| path.starts_with(FOLDER) && path.ends_with(".cu") && !is_snapshot(path);
        let files = self.folder.files.iter().filter(|(path, _)| is_example(path));
        files
            .map(|(path, text)| {
                let why = "begin an example with nvcc's flags, as in `// flags: -c -arch=sm_80`";
                let flags = header(text, "flags")
                    .and_then(shlex::split)
                    .ok_or_else(|| self.folder.error(path, 0, why))?;
                let example =
                    Example { path, text, flags, marked_lines: marked_lines(text), fixed: None };
                Ok(Example { fixed: self.folder.file(&example.fixed_path()), ..example })
            })
            .collect()
    }
}
