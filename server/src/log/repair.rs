//! Undoes what a wrapper or a terminal did to a log: it joins wrapped lines, and learns the
//! prefixes that `prefix.rs` does not know. Both take a look at the lines around.

use std::collections::VecDeque;

use regex::Regex;

use super::prefix::Line;
use crate::text::pattern;
use crate::toolchain::Message;

const WINDOW_LINES: usize = 24;
const WINDOW_BYTES: usize = 256 << 10;
const MAX_JOINED_BYTES: usize = 64 << 10;
const MAX_PREFIXES: usize = 16;
/// Each costs the making of a regular expression.
const MAX_GUESSES: usize = 2000;

/// How a compiler or a build tool starts a line. What stands before such words is a prefix, if the
/// lines around have it too.
const OPENING: &str = concat!(
    r"\b(?:ptxas(?:-\w+)?|nvlink|nvcc|fatbinary) +(?:fatal|error|info|warning) *:|\bptxas \S+, line ",
    r"|\bFAILED: |\bg?make(?:\[[0-9]+\])?: |\bninja: |\[ *[0-9]+(?:%|/[0-9]+)\] (?:Building|Linking)",
    r"|\bLLVM ERROR: |\bTraceback \(most|\bclang\+*(?:-[0-9]+)?: error|\bfatal error: error in backend",
    r"|(?:\b[A-Z]:)?[\w./\\+-]+\.(?:cu|cuh|h|hpp|cpp)\([0-9]+\): (?:[a-zA-Z ]*[Ee]rror|warning)",
    r"|\b(?:Segmentation fault|Floating point exception|Illegal instruction|Killed)",
    r"(?: \(core dumped\))? *$"
);

#[derive(Default)]
pub struct Repair {
    /// Each line with its number. They leave at the front.
    window: VecDeque<(u64, String)>,
    bytes: usize,
    prefixes: Vec<Regex>,
    /// A prefix that too few lines have had so far, and for how many more lines it may wait.
    guess: Option<(Regex, usize)>,
    guesses: usize,
    /// The longest line so far, in characters, and how often one of that length was cut in mid-text.
    width: usize,
    cuts_at_width: usize,
}

impl Repair {
    pub fn push(&mut self, number: u64, text: &str, take: &mut dyn FnMut(u64, Line)) {
        // Spaces alone only wipe out a progress bar, which may come between the pieces of a line.
        if !text.is_empty() && text.trim().is_empty() {
            return;
        }
        self.measure(text);
        self.bytes += text.len();
        self.window.push_back((number, text.to_owned()));
        self.learn(text);
        while self.window.len() > WINDOW_LINES || self.bytes > WINDOW_BYTES {
            self.pop(take);
        }
    }

    pub fn finish(mut self, take: &mut dyn FnMut(u64, Line)) {
        while !self.window.is_empty() {
            self.pop(take);
        }
    }

    fn next(&mut self) -> Option<(u64, String)> {
        self.window.pop_front().inspect(|(_, text)| self.bytes -= text.len())
    }

    fn pop(&mut self, take: &mut dyn FnMut(u64, Line)) {
        let Some((number, mut whole)) = self.next() else { return };
        let mut last_start = 0;
        while whole.len() < MAX_JOINED_BYTES
            && let Some((_, next)) = self.window.front()
            && let Some(rest) = self.continuation(&whole, &whole[last_start..], next)
        {
            // The next piece is measured as it was printed.
            whole += &rest;
            let width = self.next().map_or(0, |(_, piece)| piece.len());
            last_start = whole.floor_char_boundary(whole.len().saturating_sub(width));
        }
        take(number, Line::of(&whole, &self.prefixes));
    }

    /// What to add to `whole` if the next line is the rest of it. `last` is as long as its last piece.
    fn continuation(&self, whole: &str, last: &str, next: &str) -> Option<String> {
        // Spack numbers the lines that it quotes, and indents the rest of a long one.
        if next.contains("       ") && whole.contains("    ") {
            // The numbers themselves may have been learnt as a prefix.
            let [first, rest] = [whole, next].map(|text| Line::of(text, &[]));
            let is_numbered = |line: &Line| pattern!(r"^[0-9]+    ").is_match(line.text);
            if is_numbered(&first) {
                return (rest.indent >= 7 && !is_numbered(&rest)).then(|| rest.text.to_owned());
            }
        }
        let is_wrapped = self.cuts_at_width >= 2
            || (matches!(self.width, 80 | 120) && !ends_with_file(last))
            || is_cut_command(whole, next);
        let length = if is_wrapped { last.chars().count() } else { 0 };
        // A space at the end of a line is lost when the line is copied.
        let joint = match self.width.saturating_sub(length) {
            0 if is_wrapped => "",
            1 if is_wrapped => " ",
            _ if ends_in_mid_message(whole) => " ",
            _ => return None,
        };
        let line = Line::of(next, &self.prefixes);
        let has_prefix = Line::of(whole, &self.prefixes).text.len() < whole.trim().len();
        let rest = if has_prefix || joint == " " { line.text } else { next };
        (!line.is_step && !is_new_line(line.text)).then(|| format!("{joint}{rest}"))
    }

    fn measure(&mut self, text: &str) {
        const WIDTHS: std::ops::RangeInclusive<usize> = 60..=240;
        if let Some((_, last)) = self.window.back()
            && WIDTHS.contains(&self.width)
            && last.chars().count() == self.width
            // Commands for files with names of one length are as long as each other.
            && !ends_with_file(last)
            && !is_new_line(Line::of(text, &self.prefixes).text)
        {
            self.cuts_at_width += 1;
        }
        if text.len() > self.width && text.chars().count() > self.width {
            (self.width, self.cuts_at_width) = (text.chars().count(), 0);
        }
    }

    fn learn(&mut self, text: &str) {
        const MIN_LINES: usize = 3;
        if self.prefixes.len() == MAX_PREFIXES || self.guesses == MAX_GUESSES {
            return;
        }
        if let Some(shape) = self.shape_of_prefix(text) {
            self.guesses += 1;
            self.guess = Regex::new(&shape).ok().map(|prefix| (prefix, MIN_LINES));
        }
        let Some((prefix, patience)) = self.guess.take() else { return };
        let rest_of = |text| {
            let text = Line::of(text, &self.prefixes).text;
            Some(&text[prefix.find(text)?.end()..])
        };
        let rests: Vec<&str> = self.window.iter().filter_map(|(_, text)| rest_of(text)).collect();
        // A shell that reports three deaths alike has added no prefix.
        if rests.len() >= MIN_LINES && rests.iter().any(|rest| *rest != rests[0]) {
            self.prefixes.push(prefix);
        } else if patience > 0 {
            self.guess = Some((prefix, patience - 1));
        }
    }

    /// A pattern for what stands before an opening, with any numbers and any level of logging.
    fn shape_of_prefix(&self, text: &str) -> Option<String> {
        const MAX_PREFIX_BYTES: usize = 200;
        let head = &text[..text.floor_char_boundary(4 * MAX_PREFIX_BYTES)];
        if pattern!(OPENING).find(head)?.start() == 0 {
            return None;
        }
        let text = Line::of(head, &self.prefixes).text;
        let prefix = &text[..pattern!(OPENING).find(text)?.start()];
        let is_quotation = pattern!(r#"["'`]$|(?:^|\s)(?://|/\*|\*|#|echo|grep) |^[ +-]*$"#);
        let has_end =
            prefix.ends_with(|last: char| !last.is_alphanumeric() && !"/\\._-".contains(last));
        if prefix.len() > MAX_PREFIX_BYTES || !has_end || is_quotation.is_match(prefix) {
            return None;
        }
        let part = |found: regex::Captures| match found.iter().skip(1).position(|it| it.is_some()) {
            Some(0) => r"[0-9a-f]*[0-9][0-9a-f]*".to_owned(),
            Some(1) => {
                r"(?i:trace|debug|info|warn|warning|error|fatal|stdout|stderr|out|err)".to_owned()
            }
            Some(2) => r"\s*".to_owned(),
            _ => regex::escape(&found[0]),
        };
        let parts = pattern!(concat!(
            r"([0-9][0-9a-f]*|\b[a-f]+[0-9][0-9a-f]*\b)",
            r"|\b((?i:trace|debug|info|warn|warning|error|fatal|stdout|stderr|out|err))\b|(\s+)|."
        ));
        // Only one space after it is the prefix's own.
        let space = if prefix.ends_with(char::is_whitespace) { r"(?:\s|$)" } else { "" };
        Some(format!(
            "^{}{space}",
            parts.captures_iter(prefix.trim_end()).map(part).collect::<String>()
        ))
    }
}

fn ends_with_file(line: &str) -> bool {
    pattern!(r"\.(?:o|obj|cu|cpp) *$").is_match(line)
}

/// A command of nvcc's whose source is on the next line.
fn is_cut_command(line: &str, next: &str) -> bool {
    let has_source = |text| pattern!(r"\.(?:cu|cpp|cc|o)\b").is_match(text);
    line.contains("nvcc -") && !line.ends_with('\\') && !has_source(line) && has_source(next)
}

fn is_new_line(text: &str) -> bool {
    let other_start =
        pattern!(r"^(?:\S+\.cu$|-- |#\$ |\S*nvcc\S* -|cd \S+ && |\S+: (?:fatal )?error)");
    text.is_empty()
        || other_start.is_match(text)
        || pattern!(OPENING).find(text).is_some_and(|found| found.start() == 0)
        || Message::of(text, |_| None).is_some()
}

/// CMake and pip wrap between words, at a width that the lines do not show.
fn ends_in_mid_message(line: &str) -> bool {
    const LAST_WORDS: [&str; 9] =
        [" died", " due", " to", " signal", " with", " status", " uses", " too", " much"];
    let line = line.trim_end();
    LAST_WORDS.iter().any(|word| line.ends_with(word))
        && pattern!(r"\b(?:ptxas|nvlink|nvcc) +(?:fatal|error) *:").is_match(line)
}
