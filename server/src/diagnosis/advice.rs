//! What to tell the user: what happened, and what to do next.

use std::path::Path;

use super::{Diagnosis, paths};
use crate::check::Audience;
use crate::log::{Culprit, Failure, NoteKind};
use crate::text::shell_word;
use crate::toolchain::{Cause, Signal, Stage, demangled};

const STACK_OVERFLOW: Signal = Signal::Windows(0xC000_00FD);

pub fn message(failure: &Failure) -> String {
    let who = match (failure.culprit, failure.stage) {
        (Some(Culprit::HostCompiler), _) => "nvcc's host compiler",
        (_, Some(stage)) => stage.name(),
        (_, None) => "a stage of nvcc",
    };
    let what = match (failure.cause, failure.signal) {
        (Cause::OutOfMemory, Some(Signal::Unix(9))) => {
            "was killed, most likely for lack of memory,".into()
        }
        (Cause::OutOfMemory, _) => "ran out of memory".into(),
        (Cause::Limit, _) => "met a limit".into(),
        (_, Some(signal)) => format!("crashed with {signal}"),
        (_, None) => "crashed".into(),
    };
    let mut text = format!("{who} {what}");
    if let Some(kernel) = &failure.kernel {
        text += &format!(" in `{}`", demangled(kernel));
    }
    match (&failure.source, &failure.object) {
        (Some(source), _) if failure.source_is_guess => {
            text += &format!(" on what is probably {source}")
        }
        (Some(source), _) => text += &format!(" on {source}"),
        (None, Some(object)) => text += &format!(" while making {object}"),
        (None, None) => text.truncate(text.trim_end_matches(',').len()),
    }
    let target: Vec<String> = failure
        .release
        .map(|release| format!("CUDA {release}"))
        .into_iter()
        .chain(failure.arch.map(|arch| arch.to_string()))
        .collect();
    if target.is_empty() { text } else { format!("{text} ({})", target.join(", ")) }
}

pub fn next_steps(
    diagnosis: &Diagnosis,
    here: &Path,
    knows_flags: bool,
    audience: Audience,
) -> Vec<String> {
    let failure = &diagnosis.failure;
    let command = |verb| command(verb, diagnosis, here, knows_flags);
    let triage = |purpose: &str| {
        match (failure.stage, audience) {
            // Triage compiles one file, and never links.
            (Some(Stage::Nvlink), Audience::Terminal) => {
                "It failed at the device link. Run `deice check .` to look for known causes in \
                 the sources."
                    .into()
            }
            (Some(Stage::Nvlink), Audience::Editor) => {
                "It failed at the device link. Known causes are among the project's other \
                 problems."
                    .into()
            }
            (_, Audience::Terminal) => {
                format!("{purpose}, run `{}`{}", command("triage"), caveats(failure, knows_flags))
            }
            (_, Audience::Editor) => {
                format!("{purpose}, {}", triage_in_editor(diagnosis, knows_flags))
            }
        }
    };
    let mut steps: Vec<String> = Vec::new();
    if let Some(culprit) = failure.culprit
        && failure.cause == Cause::Crash
    {
        return vec![advice_for_culprit(culprit).into()];
    }
    if let Some(finding) = diagnosis.findings.first() {
        let fixes: Vec<&str> = finding.fixes.iter().map(|fix| fix.title.as_str()).collect();
        let ways =
            if fixes.is_empty() { String::new() } else { format!("{}. ", fixes.join("; or: ")) };
        let rule = finding.rule.name();
        steps.push(match audience {
            Audience::Terminal => {
                format!("{ways}See `deice explain {rule}`, and `{}`.", command("check"))
            }
            Audience::Editor => format!("{ways}This error links to the page of `{rule}`."),
        });
    } else if let Some(rule) = diagnosis.known_rule().map(|rule| rule.name()) {
        steps.push(match audience {
            Audience::Terminal => {
                format!("`deice explain {rule}` gives the cause and the ways out.")
            }
            Audience::Editor => format!(
                "This error links to the page of `{rule}`, with the cause and the ways out."
            ),
        });
    } else if diagnosis.has_gaps && !diagnosis.rules.is_empty() {
        steps.push(match audience {
            Audience::Terminal => {
                format!("Some of the source could not be checked; `{}` says why.", command("check"))
            }
            Audience::Editor => {
                "Some of the source could not be checked; the hints in it say why.".into()
            }
        });
    }
    match failure.cause {
        Cause::OutOfMemory => {
            steps.push(
                "Run fewer compiles at once (`-j2`, `MAX_JOBS=2`, no `--threads`), build for \
                 fewer architectures, or give the machine or its container more memory."
                    .into(),
            );
            steps.push(triage("If the file fails on its own too, to find what takes the memory"));
        }
        Cause::Limit if !diagnosis.findings.is_empty() => {}
        Cause::Limit => {
            if failure.messages[0].contains("regcount") {
                steps.push(
                    "Give the caller's and the callee's files the same `-maxrregcount`.".into(),
                );
            }
            steps.push(triage("To find the line"));
        }
        _ => {
            if diagnosis.findings.is_empty() {
                steps.extend(flags_to_try(failure));
            }
            steps.push(triage("To find the line and prove a workaround"));
        }
    }
    steps
}

fn triage_in_editor(diagnosis: &Diagnosis, knows_flags: bool) -> String {
    let failure = &diagnosis.failure;
    let opening = if diagnosis.file.is_some() { "" } else { "open the source and " };
    let mut text = format!("{opening}use the quick-fix \"Triage this file\"");
    if let Some(release) = failure.release {
        text += &format!(", with CUDA {} as the setting `deice.nvcc`", release.without_build());
    }
    if !knows_flags && let Some(logged) = &failure.flags {
        let flags = [&logged.arguments[..], &failure.omitted_flags].concat();
        if !flags.is_empty() {
            let flags = flags.join(" ");
            return format!("{text}. Put the log's flags in the setting `deice.flags`: {flags}");
        }
    }
    text + "."
}

/// Ends a sentence that suggests a triage command, by saying what else the command needs to
/// reproduce the log's build.
fn caveats(failure: &Failure, knows_flags: bool) -> String {
    let mut text = match failure.release.map(|release| release.without_build()) {
        Some(release) if local_nvcc(failure).is_some() => format!(" with CUDA {release}."),
        Some(release) => format!(" with CUDA {release} (`--nvcc PATH`)."),
        None => ".".into(),
    };
    if !knows_flags && !failure.omitted_flags.is_empty() {
        text += &format!(
            " Its flags are incomplete: add the build's `{}`.",
            failure.omitted_flags.join("`, `")
        );
    }
    text
}

/// The log's nvcc, if this machine has it.
fn local_nvcc(failure: &Failure) -> Option<&str> {
    let is_here = |path: &Path| {
        path.file_stem().is_some_and(|name| name == "nvcc")
            && path.is_absolute()
            && paths::is_local(path)
            && path.is_file()
    };
    failure.compiler.as_deref().filter(|path| is_here(Path::new(path)))
}

/// Suggests the stage's optimisation levels that are lower than the build's.
fn lower_levels(failure: &Failure, stage: Stage) -> Option<String> {
    let flags = failure.flags.clone().unwrap_or_default();
    let levels: Vec<String> =
        flags.opt_level(stage).lower().iter().map(|level| format!("`{level}`")).collect();
    let end = if levels.len() > 1 { ", and keep the first that builds" } else { "" };
    (!levels.is_empty()).then(|| format!("Try this file with {}{end}.", levels.join(", then ")))
}

/// Suggests flags, mildest first. With `-G`, nvcc refuses other optimisation levels.
fn flags_to_try(failure: &Failure) -> Option<String> {
    let is_debug = failure.flags.as_ref().is_some_and(|flags| flags.device_debug());
    let step = match failure.stage {
        _ if failure.signal == Some(STACK_OVERFLOW) => {
            "The stage ran out of stack: look for very deep nesting or recursive templates."
        }
        Some(Stage::Cudafe) if matches!(failure.signal, Some(Signal::Windows(_))) => {
            "If every file fails, the host compiler is at fault: build from the x64 Native Tools \
             Command Prompt, with an MSVC that this CUDA release supports."
        }
        Some(Stage::Cudafe | Stage::Nvlink) => return None,
        // An internal error of the front end comes before any optimisation.
        _ if failure.place.is_some() => return None,
        _ if is_debug => "Try this file without `-G`; `-lineinfo` keeps the line numbers.",
        Some(Stage::Ptxas) => {
            return lower_levels(failure, Stage::Ptxas)
                .or_else(|| lower_levels(failure, Stage::Cicc));
        }
        Some(Stage::Cicc) => return lower_levels(failure, Stage::Cicc),
        Some(Stage::Nvopencc) => return lower_levels(failure, Stage::Nvopencc),
        None => {
            "The log does not name the stage; with `-v`, the last command that nvcc prints is \
             the one that died."
        }
    };
    Some(step.into())
}

fn advice_for_culprit(culprit: Culprit) -> &'static str {
    match culprit {
        Culprit::HostCompilerOf32Bits => {
            "The host compiler is a 32-bit cl.exe, so the set-up is at fault and not the source. \
             Point `-ccbin` at `Hostx64\\x64`, or build from the x64 Native Tools Command \
             Prompt."
        }
        Culprit::HostCompilerTooNew => {
            "The host compiler is an MSVC that is newer than this CUDA release, so the set-up is \
             at fault and not the source. Upgrade CUDA, or select an older MSVC toolset."
        }
        Culprit::HostCompiler => {
            "The host compiler died, and not one of NVIDIA's stages. Give `-ccbin` another \
             version of it."
        }
        Culprit::FullDisk => describe_note(NoteKind::FullDisk).1,
    }
}

/// Returns what a note was about, and what to do about it.
pub fn describe_note(kind: NoteKind) -> (&'static str, &'static str) {
    match kind {
        NoteKind::Error => {
            ("an ordinary compile error", "Fix the first error that the compiler names.")
        }
        NoteKind::HostCompiler => (
            "the wrong host compiler",
            "Give `-ccbin` a host compiler that this CUDA release supports.",
        ),
        NoteKind::Interrupted => (
            "an interruption, such as Ctrl-C or a time limit",
            "Run the build again. If a time limit ends the same file each time, the compiler may \
             hang on it: have deice triage that file.",
        ),
        NoteKind::FullDisk => (
            "a full disk",
            "The disk is full. Free some space, or point `TMPDIR` at a larger one, and build \
             again.",
        ),
        NoteKind::OtherProgram => (
            "the death of your own program or of another tool, not of nvcc",
            "If it is your program, run it under `compute-sanitizer` or a debugger.",
        ),
        NoteKind::Unattributed => (
            "a death that the log does not tie to nvcc",
            "Build again with the commands shown (`make VERBOSE=1`, `ninja -v`, `pip -v`), and \
             read that log. `Killed` or status 137 is most often a lack of memory: run fewer \
             jobs at once.",
        ),
    }
}

fn command(verb: &str, diagnosis: &Diagnosis, here: &Path, knows_flags: bool) -> String {
    let failure = &diagnosis.failure;
    let local = diagnosis
        .file
        .as_ref()
        .map(|file| file.strip_prefix(here).unwrap_or(file).display().to_string());
    let file = local.or(failure.source.clone()).unwrap_or("FILE.cu".into());
    let mut words = vec![
        "deice".into(),
        verb.into(),
        if file.starts_with('-') { format!("./{file}") } else { file },
    ];
    if let Some(release) = failure.release
        && verb == "check"
    {
        words.extend(["--cuda".into(), release.to_string()]);
    }
    if let Some(nvcc) = local_nvcc(failure)
        && verb == "triage"
    {
        words.extend(["--nvcc".into(), nvcc.into()]);
    }
    let logged = failure.flags.as_ref().map(|flags| flags.arguments.clone());
    let flags =
        logged.or_else(|| Some(vec![format!("-arch={}", failure.arch?)])).unwrap_or_default();
    if !knows_flags && !flags.is_empty() {
        words.push("--".into());
        words.extend(flags);
    }
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}
