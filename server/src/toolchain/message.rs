//! Reads one line that reports a killed program, an internal error or a limit.
//!
//! Anything may have printed a line of a log, so it must have a compiler's shape to count.

use super::{Arch, Cause, Place, Signal, Stage, wordings};
use crate::text::{clipped, file_name, loose_words, pattern};

const MAX_MESSAGE_BYTES: usize = 2 << 10;
const MAX_NAME_BYTES: usize = 4 << 10;

/// Who printed the line, or died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Speaker {
    /// nvcc or one of its own stages.
    Nvcc,
    /// A C++ compiler, which nvcc may have started.
    HostCompiler,
    Other,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// `None` for an interruption.
    pub cause: Option<Cause>,
    pub speaker: Speaker,
    pub stage: Option<Stage>,
    pub signal: Option<Signal>,
    pub kernel: Option<String>,
    pub arch: Option<Arch>,
    pub place: Option<(String, usize)>,
    /// The file being compiled, or just its stem.
    pub file: Option<String>,
    pub text: String,
}

impl Message {
    /// `of_rule` gives the cause and the stage of a line that only a rule knows.
    pub fn of(line: &str, of_rule: impl Fn(&str) -> Option<Signed>) -> Option<Self> {
        let line = without_label(line);
        let mut message =
            Self::of_dead_program(line).or_else(|| diagnostic(line, of_rule(line)))?;
        if message.text.is_empty() {
            message.text = clipped(line, MAX_MESSAGE_BYTES);
        }
        message.file = message.file.or_else(|| compiled_file(line));
        message.arch = message.arch.or_else(|| arch_in(line));
        Some(message)
    }

    /// Of a line that says that a signal has ended a program.
    pub fn of_dead_program(line: &str) -> Option<Self> {
        reported_death(line).or_else(|| shell_death(line)).or_else(|| kernel_death(line))
    }

    /// The stage that prints such a line, or that it says has died.
    pub fn stage_named_by(line: &str) -> Option<Stage> {
        reported_death(line).map_or_else(|| wordings::speaker(line)?.1, |death| death.stage)
    }

    pub fn of_death(signal: Signal, speaker: Speaker) -> Self {
        Self { cause: signal.cause(), speaker, signal: Some(signal), ..Self::default() }
    }

    fn of_tool(tool: &str, signal: Signal) -> Self {
        let (speaker, stage) = Speaker::of_program(tool);
        Self { stage, ..Self::of_death(signal, speaker) }
    }
}

/// Without what MSBuild, PowerShell and clang put before a tool's message, and without an echoed
/// Ctrl-C.
fn without_label(line: &str) -> &str {
    let label = pattern!(concat!(
        r"^(?:\^C)+|^(?:CUDACOMPILE|CUDALINK|CUSTOMBUILD|EXEC|nvcc(?:\.exe)?) ?: +",
        r"|^clang\S*: error: unable to execute command: "
    ));
    label.find(line).map_or(line, |found| &line[found.end()..])
}

impl Speaker {
    /// With its stage, if the program is one.
    pub fn of_program(tool: &str) -> (Speaker, Option<Stage>) {
        let name = file_name(tool.trim_matches(['"', '\''])).trim_end_matches(".exe");
        let stage = match name {
            "cudafe" => Some(Stage::Cudafe),
            "be" | "gfec" | "inliner" => Some(Stage::Nvopencc),
            _ => Stage::named(name),
        };
        let speaker = match name {
            _ if stage.is_some() => Speaker::Nvcc,
            "nvcc" | "tileiras" => Speaker::Nvcc,
            _ if is_host_compiler(name) => Speaker::HostCompiler,
            _ => Speaker::Other,
        };
        (speaker, stage)
    }
}

pub fn is_host_compiler(name: &str) -> bool {
    pattern!(
        r"(?:^|-)(?:gcc|g\+\+|cc|c\+\+|cc1|cc1plus|cl|clang|clang\+\+|mpicxx|nvc\+\+)(?:-[0-9.]+)?$"
    )
    .is_match(name)
}

/// `nvcc error   : 'ptxas' died due to signal 11`. A parallel build can leave it in the middle of a
/// line.
fn reported_death(line: &str) -> Option<Message> {
    let death = pattern!(concat!(
        r"(nvcc(?:\.exe)? +error *: *)?[`']([^'`]{1,300})' +",
        r"(?:died due to signal ([0-9]+)|died with status (0x[0-9A-Fa-f]{8}|-?[0-9]{10})|core dumped)",
        r"(?: \([\w ]+\))?"
    ));
    let found = death.captures(line)?;
    let whole = found.get(0)?;
    let before = text_before(line, whole.start());
    let has_own_label =
        found.get(1).is_some_and(|label| label.as_str().contains("  ") || !before.ends_with(' '));
    if !(before.is_empty() || before.ends_with("\\n") || (has_own_label && !is_quotation(before))) {
        return None;
    }
    let signal = match (found.get(3), found.get(4)) {
        (Some(number), _) => Some(Signal::Unix(number.as_str().parse().ok()?)),
        (_, Some(code)) => Some(Signal::Windows(match code.as_str().strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => code.as_str().parse::<i64>().ok()? as u32,
        })),
        _ => None,
    };
    let (speaker, stage) = Speaker::of_program(&found[2]);
    let cause = signal.map_or(Some(Cause::Crash), Signal::cause);
    let mut message = Message {
        cause,
        speaker,
        stage,
        signal,
        text: whole.as_str().into(),
        ..Message::default()
    };
    if speaker == Speaker::HostCompiler && found.get(1).is_some() {
        message.speaker = Speaker::Nvcc;
    }
    Some(message)
}

/// `Segmentation fault`, alone as dash prints it, or with the command as bash and zsh do.
fn shell_death(line: &str) -> Option<Message> {
    let shell = pattern!(r"^(?:\S+:? (?:line )?[0-9]+: +[0-9]+ +|\+? *[0-9]+ +|zsh: )");
    let start = shell.find(line).map_or(0, |found| found.end());
    let mut rest = line[start..].to_owned();
    // zsh writes the names in lower case.
    if start > 0 {
        rest.get_mut(..1)?.make_ascii_uppercase();
    }
    let (signal, rest) = Signal::leading(&rest)?;
    let note = pattern!(r"^(?:: [0-9]+)?\s*(?:\(core dumped\))?\s*").find(rest)?;
    match loose_words(&rest[note.end()..]).find(|word| !word.contains('=')) {
        None => Some(Message::of_death(signal, Speaker::Unknown)),
        Some(tool) if start > 0 && note.end() > 0 || note.as_str().contains("   ") => {
            Some(Message::of_tool(tool, signal))
        }
        Some(_) => None,
    }
}

/// The line that Linux's out-of-memory killer logs.
fn kernel_death(line: &str) -> Option<Message> {
    let found = pattern!(r"ut of memory: Kill(?:ed)? process [0-9]+ \(([^)]+)\)").captures(line)?;
    Some(Message::of_tool(&found[1], Signal::Unix(9)))
        .filter(|message| message.speaker == Speaker::Nvcc)
}

fn text_before(line: &str, offset: usize) -> &str {
    &line[line.floor_char_boundary(offset.saturating_sub(80))..offset]
}

/// Whether what follows this text is quoted: in source code, in a script or in a commit message.
fn is_quotation(before: &str) -> bool {
    pattern!(r#"["'`] ?$|(?:^|\s)(?://|/\*|\*|#|echo|grep) "#).is_match(before)
}

/// What a rule says of a line that has one of its own signatures.
#[derive(Clone, Copy)]
pub struct Signed {
    pub cause: Cause,
    pub stage: Stage,
    /// The signature matches from the line's first character.
    pub starts_line: bool,
}

/// Who printed a line that has no known shape, but a rule's signature. `None` if it only seems to
/// quote those words, as a line of source or a test's message may.
fn speaker_of_signed(line: &str, signed: Signed) -> Option<Speaker> {
    let rest = Place::split(line).1;
    let is_error = pattern!(r"^(?:[\w+-]+:? +){0,2}(?i:error|fatal)\b").is_match(rest);
    if is_error || rest.starts_with(&format!("{}:", signed.stage.name())) {
        return Some(Speaker::Nvcc);
    }
    signed.starts_line.then_some(Speaker::Unknown)
}

/// An error in a compiler's own words.
fn diagnostic(line: &str, signed: Option<Signed>) -> Option<Message> {
    let (speaker, mut stage) = match (wordings::speaker(line), signed) {
        (Some(known), _) => known,
        (None, Some(signed)) => (speaker_of_signed(line, signed)?, Some(signed.stage)),
        (None, None) => return None,
    };
    let cause = wordings::cause_of(line, signed.map(|signed| signed.cause))?;
    // Only cudafe++ has the part of the front end that writes C++ back out.
    if line.contains("cp_gen_be.c") {
        stage = Some(Stage::Cudafe);
    }
    let kernel = pattern!(concat!(
        r"[Ee]ntry function '([^']+)'|in function (\w+)(?:$|\. )",
        r"|error +: function '([^']+)' uses|in function '([^']+)'"
    ))
    .captures(line)
    .and_then(|found| found.iter().skip(1).flatten().next())
    .map(|name| clipped(name.as_str(), MAX_NAME_BYTES));
    // The PTX and nvcc's other temporary files are gone by now.
    let is_generated = |file: &str| file.contains("tmpxft_") || file.starts_with("nvcc_internal_");
    let is_kept = |place: &Place| stage != Some(Stage::Ptxas) && !is_generated(place.file);
    let place = Place::split(line)
        .0
        .filter(is_kept)
        .map(|place| (clipped(place.file, MAX_NAME_BYTES), place.line));
    let file = place
        .as_ref()
        .map(|(file, _)| file.clone())
        .filter(|file| file.ends_with(".cu") || file.contains(".cu."));
    Some(Message { cause: Some(cause), speaker, stage, kernel, place, file, ..Message::default() })
}

/// The source file that a stage's command, or the name of one of nvcc's temporary files, refers to.
pub fn compiled_file(line: &str) -> Option<String> {
    let names = pattern!(concat!(
        r#"--orig_src_file_name "([^"]{1,1000})""#,
        r#"|tmpxft_[0-9a-f]+_[0-9a-f]+(?:-[0-9]+)?_([^\s."',]{1,200})"#,
        r"|^ptxas (?:.*[/\\])?(?:tmpxft_[0-9a-f]+_[0-9a-f]+(?:-[0-9]+)?_)?",
        r"([^\s./\\]{1,200})[^\s/\\]*\.ptx, line"
    ));
    let original = line.find("--orig_src_file_name").unwrap_or(0);
    Some(names.captures(&line[original..])?.iter().skip(1).flatten().next()?.as_str().to_owned())
}

/// The architecture that a stage was working on. `requires .target sm_80` names one that it was
/// not.
pub fn arch_in(line: &str) -> Option<Arch> {
    let named = pattern!(concat!(
        r"(?:-arch[= ]|on \.target '|for architecture '|\(target: )((?:sm|compute)_[0-9]+[af]?)",
        r"|\.((?:sm|compute)_[0-9]+[af]?)\.(?:ptx|cubin|cpp)|-(sm_[0-9]+[af]?)-[0-9a-f]+\.s\b",
        r"|(?:--gpu-name[= ]|Value '|architecture ')((?:sm|compute)_[0-9]+[af]?)"
    ));
    named.captures(line)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}
