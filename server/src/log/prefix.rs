//! What tools put before each line of a build: times, tags, quote marks and job numbers.

use regex::Regex;

use crate::text::pattern;

pub struct Line<'a> {
    /// Names the job that printed it, where a tool numbers its jobs: `3>`, `#8`.
    pub stream: &'a str,
    /// It had a counter such as `[3/20]` or `[ 15%]`, so it starts a step.
    pub is_step: bool,
    /// The counter is ninja's, which prints it together with the step's output.
    pub is_counted: bool,
    pub indent: usize,
    pub text: &'a str,
}

const PREFIX: &str = concat!(
    r"^(?-u:",
    // `gh run view --log`: the job and the step, before a time.
    r"(?u:[^\t]{1,200}\t[^\t]{1,200})\t\d{4}-\d\d-\d\dT[\d:.]+Z",
    // A time, with or without a date and a zone; GitLab adds the stream.
    r"|(?:\d{4}[-/]\d\d[-/]\d\d[T ]|(?:[A-Z][a-z]{2} ){1,2} ?\d{1,2} )?\d\d?:\d\d(?::\d\d)?",
    r"(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?",
    r"(?: \d\d[OE][ +]|:? |\t)",
    // BuildKit's step, its seconds, and its terminal display.
    r"|#\d+ |\d+\.\d+s? |=> (?:# )?",
    // MSBuild's project.
    r"|\d+(?::\d+)?>",
    // Counters, times and tags in brackets.
    r"|##\[[a-z]+\]|::(?:error|warning)::|\[[ -\\^-~]{1,60}\]:?|\([\w ]+ pid=\d+[\w=., ]*\)",
    // Docker Compose, Nix, npm, cargo, uv and conda.
    r"|[A-Za-z][\w.-]* +\| |[A-Za-z][\w.+-]*> |npm (?:ERR!|error) |cargo:warning=",
    r"|warning: [\w-]+@[\d.]+: |DEBUG ",
    r"|INFO:[\w.]+:|Step #\d+(?: - [ -9;-~]+)?: |remote: ",
    // Quote marks, and the frames that pip and rattler-build draw.
    r"|>>? |(?u:[│┃╰╭├─]+>?)",
    r")"
);

impl<'a> Line<'a> {
    /// `learnt` has the prefixes that this log has shown besides.
    pub fn of(whole: &'a str, learnt: &[Regex]) -> Self {
        let mut line =
            Self { stream: "", is_step: false, is_counted: false, indent: 0, text: whole };
        // Real logs stack a few; a bound keeps a line that is all brackets cheap.
        for _ in 0..8 {
            let rest = line.text.trim_ascii_start();
            line.indent = line.text.len() - rest.len();
            line.text = rest;
            let mut prefixes = std::iter::once::<&Regex>(pattern!(PREFIX)).chain(learnt);
            let Some(found) = prefixes.find_map(|prefix| prefix.find(rest)) else { break };
            let prefix = found.as_str();
            if is_tool(prefix) {
                break;
            }
            if is_counter(prefix) {
                (line.is_step, line.is_counted) = (true, !prefix.contains('%'));
            }
            line.stream = stream(prefix).unwrap_or(line.stream);
            line.text = &rest[found.end()..];
        }
        line.text = line.text.trim_ascii();
        line
    }
}

/// Makefiles that hide their commands print `[NVCC] a.cu`.
fn is_tool(prefix: &str) -> bool {
    prefix.eq_ignore_ascii_case("[nvcc]")
}

fn is_counter(prefix: &str) -> bool {
    prefix.starts_with('[')
        && pattern!(r"^\[ *(?:[0-9]+%|[0-9,]+ ?/ ?[0-9,]+[ \]])").is_match(prefix)
}

fn stream(prefix: &str) -> Option<&str> {
    match prefix.as_bytes() {
        [b'#', b'0'..=b'9', ..] | [b'0'..=b'9', .., b'>'] | [.., b'|', b' '] => Some(prefix),
        [b'A'..=b'Z' | b'a'..=b'z', .., b'Z'] => prefix.split_once('\t').map(|(job, _)| job),
        _ => None,
    }
}
