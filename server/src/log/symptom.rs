//! One line that tells of a death, an internal error or a limit.
//!
//! `failure` knows that a compiler printed its lines. Here anything may have, so a line must also have a compiler's shape.

use super::signatures::Signatures;
use super::{clipped, command, names};
use crate::text::pattern;
use crate::toolchain::{Arch, Cause, Place, Signal, Stage};

const MAX_MESSAGE_BYTES: usize = 2 << 10;
const MAX_NAME_BYTES: usize = 4 << 10;

/// Who printed the line, or died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Party {
    /// nvcc or one of its own stages.
    Nvcc,
    /// A C++ compiler, which nvcc may have started.
    HostCompiler,
    Other,
    #[default]
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Symptom {
    /// `None` for an interruption.
    pub cause: Option<Cause>,
    pub party: Party,
    pub stage: Option<Stage>,
    pub signal: Option<Signal>,
    pub kernel: Option<String>,
    pub arch: Option<Arch>,
    pub place: Option<(String, usize)>,
    /// The file being compiled, or just its stem.
    pub file: Option<String>,
    pub message: String,
}

impl Symptom {
    pub fn of(line: &str, signatures: &Signatures) -> Option<Self> {
        let line = without_label(line);
        let mut symptom = reported_death(line)
            .or_else(|| shell_death(line))
            .or_else(|| kernel_death(line))
            .or_else(|| message(line, signatures))?;
        if symptom.message.is_empty() {
            symptom.message = clipped(line, MAX_MESSAGE_BYTES);
        }
        symptom.file = symptom.file.or_else(|| compiled_file(line));
        symptom.arch = symptom.arch.or_else(|| arch_in(line));
        Some(symptom)
    }

    pub fn of_death(signal: Signal, party: Party) -> Self {
        Self { cause: signal.cause(), party, signal: Some(signal), ..Self::default() }
    }

    fn of_tool(tool: &str, signal: Signal) -> Self {
        let (party, stage) = identify(tool);
        Self { stage, ..Self::of_death(signal, party) }
    }
}

/// Without what MSBuild and PowerShell put before a tool's message, and without an echoed Ctrl-C.
fn without_label(line: &str) -> &str {
    let label = pattern!(r"^(?:\^C)+|^(?:CUDACOMPILE|CUDALINK|CUSTOMBUILD|EXEC|nvcc(?:\.exe)?) ?: +");
    label.find(line).map_or(line, |found| &line[found.end()..])
}

pub fn identify(tool: &str) -> (Party, Option<Stage>) {
    let name = names::file_name(tool.trim_matches(['"', '\''])).trim_end_matches(".exe");
    let stage = match name {
        "cudafe" => Some(Stage::Cudafe),
        "be" | "gfec" | "inliner" => Some(Stage::Nvopencc),
        _ => Stage::named(name),
    };
    let party = match name {
        _ if stage.is_some() => Party::Nvcc,
        "nvcc" | "fatbinary" | "tileiras" => Party::Nvcc,
        _ if is_host_compiler(name) => Party::HostCompiler,
        _ => Party::Other,
    };
    (party, stage)
}

pub fn is_host_compiler(name: &str) -> bool {
    pattern!(r"(?:^|-)(?:gcc|g\+\+|cc|c\+\+|cc1|cc1plus|cl|clang|clang\+\+|mpicxx|nvc\+\+)(?:-[0-9.]+)?$")
        .is_match(name)
}

/// `nvcc error   : 'ptxas' died due to signal 11`. A parallel build can leave it in the middle of a line.
fn reported_death(line: &str) -> Option<Symptom> {
    let death = pattern!(concat!(
        r"(nvcc(?:\.exe)? +error *: *)?[`']([^'`]{1,300})' +",
        r"(?:died due to signal ([0-9]+)|died with status 0x([0-9A-Fa-f]{8})|core dumped)(?: \([\w ]+\))?"
    ));
    let found = death.captures(line)?;
    let whole = found.get(0)?;
    let before = &line[..line.floor_char_boundary(whole.start())];
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(80))..];
    // Otherwise it is quoted: in source code, in a script or in a commit message.
    let is_output = before.is_empty()
        || before.ends_with("\\n")
        || found.get(1).is_some_and(|label| label.as_str().contains("  ") || !before.ends_with(' '))
            && !pattern!(r#"["'`] ?$|(?:^|\s)(?://|/\*|\*|#|echo|grep) "#).is_match(before);
    if !is_output {
        return None;
    }
    let signal = match (found.get(3), found.get(4)) {
        (Some(number), _) => Some(Signal::Unix(number.as_str().parse().ok()?)),
        (_, Some(code)) => Some(Signal::Windows(u32::from_str_radix(code.as_str(), 16).ok()?)),
        _ => None,
    };
    let (party, stage) = identify(&found[2]);
    let cause = signal.map_or(Some(Cause::Crash), Signal::cause);
    let mut symptom = Symptom { cause, party, stage, signal, message: whole.as_str().into(), ..Symptom::default() };
    if party == Party::HostCompiler && found.get(1).is_some() {
        symptom.party = Party::Nvcc;
    }
    Some(symptom)
}

/// `Segmentation fault`, alone as dash prints it, or with the command as bash and zsh do.
fn shell_death(line: &str) -> Option<Symptom> {
    let shell = pattern!(r"^(?:\S+:? (?:line )?[0-9]+: +[0-9]+ +|\+? *[0-9]+ +|zsh: )");
    let start = shell.find(line).map_or(0, |found| found.end());
    let mut rest = line[start..].to_owned();
    // zsh writes the names in lower case.
    if start > 0 {
        rest.get_mut(..1)?.make_ascii_uppercase();
    }
    let (signal, rest) = Signal::leading(&rest)?;
    let note = pattern!(r"^(?:: [0-9]+)?\s*(?:\(core dumped\))?\s*").find(rest)?;
    match command::words(&rest[note.end()..]).find(|word| !word.contains('=')) {
        None => Some(Symptom::of_death(signal, Party::Unknown)),
        Some(tool) if start > 0 && note.end() > 0 || note.as_str().contains("   ") => {
            Some(Symptom::of_tool(tool, signal))
        }
        Some(_) => None,
    }
}

/// What Linux itself logs.
fn kernel_death(line: &str) -> Option<Symptom> {
    let found = pattern!(r"ut of memory: Kill(?:ed)? process [0-9]+ \(([^)]+)\)").captures(line)?;
    Some(Symptom::of_tool(&found[1], Signal::Unix(9))).filter(|it| it.party == Party::Nvcc)
}

/// Who prints lines of each shape. Some are printed by the front end, which both cudafe++ and cicc contain.
fn speaker(line: &str) -> Option<(Party, Option<Stage>)> {
    let tool =
        pattern!(r"^(ptxas|nvlink|fatbinary|tileiras|cicc|nvcc)(?:\.exe)?(?: .*line [0-9]+;)? *:? *(?:error|fatal) *:");
    let open64 =
        pattern!(r"^### (?:Assertion failure|Compiler Error|Internal)|^nvopencc (?:INTERNAL )?ERROR|^Signal: .* phase");
    let cicc = pattern!(concat!(
        r"^(?:.{1,400}\([0-9]+\) ?: )?[Ee]rror ?: (?:Internal Compiler Error \(|Formal parameter space overflowed",
        r#"|Circular dependency found in global|Empty parameter types are not|"128-bit integer types)|^libnvvm : error"#
    ));
    let front_end = pattern!(concat!(
        r"^(?:.{1,400}\([0-9]+\) ?: [Ii]nternal error ?: |Internal error: assertion failed)",
        r"|^(?:.{1,400}\([0-9]+\) ?: )?[Cc]atastrophic error ?: out of memory"
    ));
    let host = pattern!(concat!(
        r"^\S+ (?:internal compiler error: |fatal error: Killed signal terminated program)",
        r"|^(?:cc1plus: out of memory|virtual memory exhausted)|fatal error C(?:1001|1060|1002|1076):"
    ));
    let anyone =
        pattern!(r"^LLVM ERROR: |^terminate called after throwing an instance of '(?:std::bad_alloc|St9bad_alloc)");
    if let Some(found) = tool.captures(line) {
        Some(identify(&found[1]))
    } else if open64.is_match(line) {
        Some((Party::Nvcc, Some(Stage::Nvopencc)))
    } else if cicc.is_match(line) {
        Some((Party::Nvcc, Some(Stage::Cicc)))
    } else if front_end.is_match(line) {
        Some((
            if line.contains("assertion failed") || line.contains(".cu") { Party::Nvcc } else { Party::Unknown },
            None,
        ))
    } else if host.is_match(line) {
        Some((Party::HostCompiler, None))
    } else {
        anyone.is_match(line).then_some((Party::Unknown, None))
    }
}

fn message(line: &str, signatures: &Signatures) -> Option<Symptom> {
    let (party, mut stage) = speaker(line)?;
    let cause = match Cause::of_line(line) {
        _ if pattern!(r"Killed (?:signal|\(program)|error C(?:1060|1002|1076)|bad_alloc").is_match(line) => {
            Cause::OutOfMemory
        }
        Some(cause @ (Cause::Crash | Cause::OutOfMemory | Cause::Limit)) => cause,
        _ if party == Party::HostCompiler || stage == Some(Stage::Nvopencc) => Cause::Crash,
        // Of the other errors that come late in a compile, only those that a rule knows are ours to explain.
        _ => signatures.cause_of_late_error(line)?,
    };
    // Only cudafe++ has the part of the front end that writes C++ back out.
    if line.contains("cp_gen_be.c") {
        stage = Some(Stage::Cudafe);
    }
    let kernel = pattern!(
        r"[Ee]ntry function '([^']+)'|in function (\w+)$|error +: function '([^']+)' uses|in function '([^']+)'"
    )
    .captures(line)
    .and_then(|found| found.iter().skip(1).flatten().next())
    .map(|name| clipped(name.as_str(), MAX_NAME_BYTES));
    // The PTX and nvcc's other temporary files are gone by now.
    let is_kept = |it: &Place| stage != Some(Stage::Ptxas) && !it.file.contains("tmpxft_");
    let place = Place::split(line).0.filter(is_kept).map(|it| (clipped(it.file, MAX_NAME_BYTES), it.line));
    let file = place.as_ref().map(|(file, _)| file.clone()).filter(|file| names::is_cuda(file));
    Some(Symptom { cause: Some(cause), party, stage, kernel, place, file, ..Symptom::default() })
}

/// From a stage's command, or from the name of one of nvcc's temporary files.
pub fn compiled_file(line: &str) -> Option<String> {
    let names = pattern!(concat!(
        r#"--orig_src_file_name "([^"]{1,1000})"|tmpxft_[0-9a-f]+_[0-9a-f]+(?:-[0-9]+)?_([^\s."',]{1,200})"#,
        r"|^ptxas (?:.*[/\\])?(?:tmpxft_[0-9a-f]+_[0-9a-f]+(?:-[0-9]+)?_)?([^\s./\\]{1,200})[^\s/\\]*\.ptx, line"
    ));
    let original = line.find("--orig_src_file_name").unwrap_or(0);
    Some(names.captures(&line[original..])?.iter().skip(1).flatten().next()?.as_str().to_owned())
}

/// The architecture that a stage was working on. `requires .target sm_80` names one that it was not.
pub fn arch_in(line: &str) -> Option<Arch> {
    let named = pattern!(concat!(
        r"(?:-arch[= ]|on \.target '|for architecture '|\(target: )((?:sm|compute)_[0-9]+[af]?)",
        r"|\.((?:sm|compute)_[0-9]+[af]?)\.(?:ptx|cubin|cpp)"
    ));
    named.captures(line)?.iter().skip(1).flatten().next()?.as_str().parse().ok()
}
