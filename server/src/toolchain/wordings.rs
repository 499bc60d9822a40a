//! What compilers print when they fail. This is the one place for a new message, unless a single
//! rule explains it: then that rule's `signatures` are enough.

use std::sync::OnceLock;

use regex::Regex;

use super::Cause::{self, *};
use super::Speaker::{self, *};
use super::{Flag, Role, Stage};
use crate::text::pattern;

/// What a line that matches a pattern tells. A line may match several.
#[derive(Clone, Copy)]
enum Tells {
    /// Why the compile failed, provided that a compiler printed it.
    Why(Cause),
    /// Who printed it. Anything may have printed a line of a log, so only this shows that a
    /// compiler did.
    Who(Speaker, Option<Stage>),
    Both(Cause, Speaker, Option<Stage>),
    /// Valid C++ that a late stage refuses, in words that no other row knows.
    LateError(Cause),
}

use Tells::*;

/// Gravest first: a dying stage often makes nvcc print lesser errors too.
const WORDINGS: &[(Tells, &str)] = &[
    (Why(OutOfMemory), r"(?i:out of memory|memory allocation failure|memory exhausted)|bad_alloc"),
    (Why(OutOfMemory), r"^Killed\b|died due to signal 9\b|Killed (?:signal|\(program)"),
    (Both(OutOfMemory, HostCompiler, None), r"fatal error C(?:1060|1002|1076):"),
    (Why(Crash), r"(?i:internal (compiler )?error)|^LLVM ERROR|^### |Assertion .* failed"),
    // The host code that nvcc generates has assertions of its own.
    (Both(Crash, Nvcc, None), r"error.*: .*\bnvcc internal error: "),
    (Why(Crash), r"died (due to signal|with status)"),
    // With dash as /bin/sh, this is all that is said of a stage's death.
    (Why(Crash), r"^(Segmentation fault|Illegal instruction|Floating point exception)"),
    (Why(Crash), r"^(Aborted|Bus error|Trace/)"),
    (Both(Crash, HostCompiler, None), r"^\S+ internal compiler error: |fatal error C1001:"),
    (Both(Crash, Nvcc, NVOPENCC), r"^### (?:Assertion failure|Compiler Error|Internal)"),
    (Both(Crash, Nvcc, NVOPENCC), r"^nvopencc (?:INTERNAL )?ERROR|^Signal: .* phase"),
    (Both(Crash, Unknown, Some(Stage::Clang)), r"^fatal error: error in backend: "),
    (Why(Limit), r"uses too much|parameter space overflowed|parameter size larger than"),
    (Why(Limit), r"Register allocation failed|with max regcount of|Insufficient registers"),
    (Why(Rejected), r"^nvcc fatal|is not defined for option|Unknown option"),
    (Why(Rejected), r"Unsupported gpu architecture"),
    (Why(Rejected), r"(\(\d+\)|:\d+) ?: (catastrophic |fatal )?error"),
    // What the assembler or the linker refuses is a limit of the target. cicc has accepted the
    // code by the time that it gives an error with no line, so that is its own bug.
    (LateError(Limit), r"^(ptxas|nvlink|fatbinary|tileiras)\b.*\b(error|fatal) *:"),
    (LateError(Crash), r"^(libnvvm : )?[Ee]rror\b"),
    (Who(Nvcc, CICC), r"^{place}?[Ee]rror ?: Internal Compiler Error \(|^libnvvm : error"),
    (Who(Nvcc, CICC), r"^{place}?[Ee]rror ?: Formal parameter space overflowed"),
    // The front end, which both cudafe++ and cicc contain. Other C++ compilers have it too.
    (Who(Nvcc, None), r"^Internal error: assertion failed"),
    (Who(Nvcc, None), r"^{place}[Ii]nternal error ?: .*assertion failed"),
    (Who(Unknown, None), r"^{place}[Ii]nternal error ?: "),
    (Who(Unknown, None), r"^{place}?[Cc]atastrophic error ?: out of memory"),
    (Who(HostCompiler, None), r"^\S+ fatal error: Killed signal terminated program"),
    (Who(HostCompiler, None), r"^(?:cc1plus: out of memory|virtual memory exhausted)"),
    (Who(Unknown, None), r"^LLVM ERROR: "),
    (Who(Unknown, None), r"^terminate called after throwing an instance of '\S*bad_alloc"),
];

const CICC: Option<Stage> = Some(Stage::Cicc);
const NVOPENCC: Option<Stage> = Some(Stage::Nvopencc);
/// What `{place}` stands for: `a.cu(3): `.
const PLACE: &str = r"(?:.{1,400}\([0-9]+\) ?: )";

/// Each is compiled on first use, since most runs need few.
fn wordings() -> impl Iterator<Item = (Tells, impl Fn(&str) -> bool)> {
    static PATTERNS: [OnceLock<Regex>; WORDINGS.len()] = [const { OnceLock::new() }; _];
    WORDINGS.iter().zip(&PATTERNS).map(|(&(tells, text), pattern)| {
        let compile = move || Regex::new(&text.replace("{place}", PLACE)).expect("a valid pattern");
        (tells, move |line: &str| pattern.get_or_init(compile).is_match(line))
    })
}

/// Why a compile failed, as one line tells it.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub cause: Cause,
    pub line: &'a str,
    /// The line is an error from late in the compile, and no more is known of it.
    pub is_late_error: bool,
}

/// The gravest failure that some lines of a compiler name.
pub(super) fn gravest<'a>(lines: &[&'a str]) -> Option<Reading<'a>> {
    for (tells, matches) in wordings() {
        let (Why(cause) | Both(cause, ..) | LateError(cause)) = tells else { continue };
        if let Some(line) = lines.iter().find(|line| matches(line) && can_tell(line, cause)) {
            return Some(Reading { cause, line, is_late_error: matches!(tells, LateError(_)) });
        }
    }
    None
}

/// What one line says, given what a rule that has it as its own message says. The rule decides
/// where the table knows no more than that the line is an error. `None` for an ordinary error, and
/// for a late one that no rule knows.
pub(super) fn cause_of(line: &str, of_rule: Option<Cause>) -> Option<Cause> {
    match gravest(&[line]) {
        Some(reading) if reading.cause != Rejected && !reading.is_late_error => Some(reading.cause),
        _ => of_rule.filter(|&cause| can_tell(line, cause)),
    }
}

/// Whether it is a limit that another optimisation level may keep to. Registers are the
/// optimiser's choice, and so are the copies of an asm statement that define one name twice.
pub fn depends_on_optimiser(line: &str) -> bool {
    pattern!("Register allocation|Insufficient registers|regcount|Duplicate definition")
        .is_match(line)
}

/// A quick test that every line passes whose speaker the table knows.
pub fn may_have_known_speaker(line: &str) -> bool {
    fn all_unanchored() -> String {
        let with_speaker = WORDINGS.iter().filter(|(tells, _)| matches!(tells, Who(..) | Both(..)));
        let texts = with_speaker.map(|(_, text)| text.trim_start_matches('^').replace("|^", "|"));
        texts.collect::<Vec<_>>().join("|").replace("{place}?", "").replace("{place}", "")
    }
    pattern!(&all_unanchored()).is_match(line)
}

/// A warning is no failure, and the user's own words in an assertion or an `#error` may say
/// anything.
fn can_tell(line: &str, cause: Cause) -> bool {
    let worded = pattern!(concat!(
        r"(?:\(\d+\)|:\d+) ?: (?:(warning|remark|note)\b",
        r"|(?:catastrophic |fatal )?error(?: #\S+)?: (?:static assertion failed|#error))"
    ));
    let is_nvccs = line.starts_with("nvcc_internal_");
    worded
        .captures(line)
        .is_none_or(|found| found.get(1).is_none() && (is_nvccs || cause == Rejected))
}

/// Who prints lines of this shape.
pub(super) fn speaker(line: &str) -> Option<(Speaker, Option<Stage>)> {
    let names_itself = pattern!(concat!(
        r"^(ptxas|nvlink|fatbinary|tileiras|cicc|nvcc)(?:-[a-z]+)?(?:\.exe)?(?: .*line [0-9]+;)?",
        r" *:? *(?:error|fatal) *:"
    ));
    if let Some(found) = names_itself.captures(line) {
        return Some(Speaker::of_program(&found[1]));
    }
    for (tells, matches) in wordings() {
        let (Who(speaker, stage) | Both(_, speaker, stage)) = tells else { continue };
        if matches(line) {
            let is_about_cuda =
                speaker == Unknown && line.contains(".cu") && !line.starts_with("LLVM");
            return Some((if is_about_cuda { Nvcc } else { speaker }, stage));
        }
    }
    None
}

/// nvlink has not found libnvvm, which it needs for `-dlto`.
pub fn lacks_link_library(line: &str) -> bool {
    line.contains("elfLink linker library load error")
}

pub const LINK_LIBRARY_CURE: &str = "nvlink needs `nvvm/lib64/libnvvm.so` in its toolkit for \
    `-dlto`. Make a link of that name to the toolkit's `libnvvm.so.4`, or build without `-dlto`.";

/// The flags that a failure's own message asks for, normalised.
pub fn flags_named_by(line: &str) -> Vec<String> {
    let for_ptxas = pattern!(r"(?i:compile|build) with '?(?:-Xptxas[ =])(--?[a-z][\w=-]*)");
    let for_nvcc =
        pattern!(r"(?i:compile|build|try|use)(?: with)? (?:option )?'?(--?[a-z][\w=-]*)");
    let registers = pattern!(r"register target of ([0-9]+)|with max regcount of ([0-9]+)");
    let mut flags = Vec::new();
    if let Some(found) = for_ptxas.captures(line) {
        flags.push(format!("-Xptxas={}", &found[1]));
    } else if let Some(found) = for_nvcc.captures(line) {
        let word = [found[1].to_owned()];
        let known =
            Flag::all(&word).filter(|it| it.has_role(Role::DeviceCode) && !it.lacks_value());
        flags.extend(known.flat_map(|flag| flag.normalised()));
    }
    if let Some(found) = registers.captures(line) {
        flags.push(format!("-maxrregcount={}", found.extract::<1>().1[0]));
    }
    flags
}

pub fn is_disk_full(text: &str) -> bool {
    [
        "No space left on device",
        "Disk quota exceeded",
        "File size limit exceeded",
        "File too large",
        "not enough space on the disk",
    ]
    .iter()
    .any(|phrase| text.contains(phrase))
}
