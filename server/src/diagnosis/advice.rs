//! What to tell the user: what happened, and what to do next.

use std::path::Path;

use super::{Diagnosis, jit_advice, notes, paths};
use crate::check::Audience;
use crate::log::{Culprit, Failure};
use crate::text::{command_line, shell_word};
use crate::toolchain::{Cause, OptLevel, Signal, Stage, demangled, flags_named_by};

const MAX_NAMED_SOURCES: usize = 8;
const STACK_OVERFLOW: Signal = Signal::Windows(0xC000_00FD);

pub fn message(failure: &Failure) -> String {
    let who = match (failure.culprit, failure.stage) {
        (Some(Culprit::HostCompiler), _) => "nvcc's host compiler",
        (_, Some(Stage::Nvrtc)) => "NVRTC",
        (_, Some(Stage::Nvvm)) => "libNVVM",
        (_, Some(Stage::Nvjitlink)) => "nvJitLink",
        (_, Some(Stage::Nvlink)) if failure.inner_stage() == Some(Stage::Ptxas) => {
            "ptxas, inside nvlink's device link (-dlto),"
        }
        (_, Some(stage)) => stage.name(),
        (_, None) if failure.origin.is_some() => "the compiler",
        (_, None) => "a stage of nvcc",
    };
    let who = match failure.origin.map(|origin| origin.name()).filter(|&name| name != who) {
        Some(origin) => format!("{origin}'s {}", who.trim_start_matches("the ")),
        None => who.to_owned(),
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
    let linked = failure.linked.as_deref().unwrap_or_default();
    match (&failure.source, &failure.object) {
        (None, _) if (1..=MAX_NAMED_SOURCES).contains(&linked.len()) => {
            text += &format!(" while linking {}", linked.join(", "))
        }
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
    if let Some(origin) = failure.origin {
        return jit_advice::next_steps(origin, diagnosis, here);
    }
    if matches!(failure.stage, Some(Stage::Nvjitlink | Stage::Nvvm)) && failure.command.is_none() {
        return vec![jit_advice::FOR_ANY_LIBRARY.into()];
    }
    let command = |verb| command(verb, diagnosis, here, knows_flags);
    // pip builds in a folder of its own, and removes it.
    let is_deleted =
        failure.package.is_some() && diagnosis.file.is_none() && diagnosis.linked_files.is_empty();
    let is_link = failure.is_of_link();
    let triage = |purpose: &str| match (audience, command("triage")) {
        _ if is_deleted && failure.has_copies => {
            format!("{purpose}, run `deice triage`, which has copies of the deleted sources.")
        }
        _ if is_deleted => format!(
            "pip has deleted the sources. {purpose}, install again with `--no-clean -v`, save the \
             output, and give it to `deice triage --log`."
        ),
        (Audience::Editor, _) if is_link => format!(
            "It failed at the device link. {purpose}, run `deice triage --log` on this log in a \
             terminal."
        ),
        (Audience::Editor, _) => format!("{purpose}, {}", triage_in_editor(diagnosis, knows_flags)),
        (Audience::Terminal, Some(command)) => {
            format!("{purpose}, run `{command}`{}", caveats(failure, knows_flags))
        }
        (Audience::Terminal, None) if is_link => format!(
            "It failed at the device link. {purpose}, give its sources to `deice triage`, with \
             their flags after `--`."
        ),
        (Audience::Terminal, None) => format!(
            "The log does not name the file. {purpose}, build again with the commands shown \
             (`make VERBOSE=1`, `ninja -v`), save the output, and give it to `deice triage --log`."
        ),
    };
    let check = command("check").unwrap_or_default();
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
                format!("{ways}See `deice explain {rule}`, and `{check}`.")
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
                format!("Some of the source could not be checked; `{check}` says why.")
            }
            Audience::Editor => {
                "Some of the source could not be checked; the hints in it say why.".into()
            }
        });
    }
    match failure.cause {
        Cause::OutOfMemory => {
            let fewer = if failure.package.is_some() {
                "Install again with `MAX_JOBS=2 NVCC_THREADS=1 CMAKE_BUILD_PARALLEL_LEVEL=2` set"
            } else {
                "Run fewer compiles at once (`-j2`, `MAX_JOBS=2`, no `--threads`)"
            };
            steps.push(format!(
                "{fewer}, build for fewer architectures, or give the machine or its container more \
                 memory."
            ));
            // A stage that was refused memory, and not killed, has often run away.
            let place =
                if failure.signal == Some(Signal::Unix(9)) { steps.len() } else { steps.len() - 1 };
            let release = "If it is always this file, try another CUDA release: a stage that takes \
                all memory is often the bug of one.";
            steps.insert(place, release.into());
            steps.push(triage("If the file fails on its own too, to find what takes the memory"));
        }
        Cause::Limit if !diagnosis.findings.is_empty() => {}
        Cause::Limit => {
            let named = flags_named_by(&failure.messages[0]);
            if let Some(flag) = named.first() {
                let flag = flag.replace("-Xptxas=", "-Xptxas ");
                steps.push(match failure.messages[0].contains("regcount") {
                    _ if is_deleted => format!("Install again with {} set.", as_variable(&flag)),
                    true => format!("Give the caller's and the callee's files the same `{flag}`."),
                    false => format!("Build with `{flag}`, as the message says."),
                });
            }
            steps.push(triage("To find the line"));
        }
        _ => {
            if diagnosis.findings.is_empty() {
                steps.extend(flags_to_try(failure, is_deleted));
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
        Some(release) if paths::local_compiler(failure).is_some() => {
            format!(" with CUDA {release}.")
        }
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

/// Suggests the stage's optimisation levels that are lower than the build's.
fn lower_levels(failure: &Failure, stage: Stage, is_deleted: bool) -> Option<String> {
    let flags = failure.flags.clone().unwrap_or_default();
    let shown = |level: &OptLevel| {
        if is_deleted { as_variable(&level.to_string()) } else { format!("`{level}`") }
    };
    let levels: Vec<String> = flags.opt_level(stage).lower().iter().map(shown).collect();
    let verb = match &failure.linked {
        _ if is_deleted => "Install again",
        Some(_) => "Try the device link's command",
        None => "Try this file",
    };
    let end = if levels.len() > 1 { ", and keep the first that builds" } else { "" };
    (!levels.is_empty()).then(|| format!("{verb} with {}{end}.", levels.join(", then ")))
}

/// nvcc adds this variable's flags to every command, whoever runs it.
fn as_variable(flags: &str) -> String {
    format!("`NVCC_APPEND_FLAGS={}`", shell_word(flags))
}

/// Suggests flags, mildest first. With `-G`, nvcc refuses other optimisation levels.
fn flags_to_try(failure: &Failure, is_deleted: bool) -> Option<String> {
    let is_debug = failure.flags.as_ref().is_some_and(|flags| flags.device_debug());
    let lower_levels = |stage| lower_levels(failure, stage, is_deleted);
    let step = match failure.inner_stage() {
        _ if failure.signal == Some(STACK_OVERFLOW) => {
            "The stage ran out of stack: look for very deep nesting or recursive templates."
        }
        Some(Stage::Cudafe) if matches!(failure.signal, Some(Signal::Windows(_))) => {
            "If every file fails, the host compiler is at fault: build from the x64 Native Tools \
             Command Prompt, with an MSVC that this CUDA release supports."
        }
        Some(Stage::Nvlink) if failure.flags.as_ref().is_some_and(|it| it.optimises_at_link()) => {
            return lower_levels(Stage::Ptxas);
        }
        Some(Stage::Cudafe | Stage::Nvlink | Stage::Fatbinary) => return None,
        // The assertion is in host code, which no flag for the device changes.
        _ if failure.messages[0].contains("nvcc internal error") => return None,
        // An internal error of the front end comes before any optimisation.
        _ if failure.place.is_some() => return None,
        _ if is_debug && is_deleted => "Install again with `NVCC_APPEND_FLAGS=-dopt=on` set.",
        _ if is_debug => "Try this file without `-G`; `-lineinfo` keeps the line numbers.",
        Some(Stage::Ptxas) => {
            return lower_levels(Stage::Ptxas).or_else(|| lower_levels(Stage::Cicc));
        }
        Some(stage @ (Stage::Cicc | Stage::Nvopencc)) => return lower_levels(stage),
        Some(_) => "Try another release of that compiler.",
        None if is_deleted => {
            "Install again with `NVCC_APPEND_FLAGS='-Xcicc -O1 -Xptxas -O1'` set, or with another \
             CUDA release."
        }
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
        Culprit::FullDisk => notes::FULL_DISK_CURE,
    }
}

/// `None` if the log does not show the files.
fn command(verb: &str, diagnosis: &Diagnosis, here: &Path, knows_flags: bool) -> Option<String> {
    let failure = &diagnosis.failure;
    let is_link = verb == "triage" && failure.is_of_link();
    // An object's name only suggests its source, so a link's files have to be here.
    let files = match &diagnosis.file {
        _ if is_link && !diagnosis.linked_files.is_empty() => diagnosis.linked_files.clone(),
        Some(file) => vec![file.clone()],
        None => vec![failure.source.as_ref()?.into()],
    };
    let mut words = vec!["deice".to_owned(), verb.to_owned()];
    words.extend(files.iter().map(|file| paths::as_argument(file, here)));
    if let Some(release) = failure.release
        && verb == "check"
    {
        words.extend(["--cuda".into(), release.to_string()]);
    }
    if let Some(nvcc) = paths::local_compiler(failure)
        && verb == "triage"
    {
        words.extend(["--nvcc".into(), nvcc.into()]);
    }
    let logged = failure.flags.as_ref().map(|flags| flags.arguments.clone());
    let mut flags =
        logged.or_else(|| Some(vec![format!("-arch={}", failure.arch?)])).unwrap_or_default();
    if is_link {
        let for_compile = failure.flags.as_ref().and_then(|flags| flags.around_link().ok());
        flags = for_compile.map_or([flags, vec!["-rdc=true".into()]].concat(), |it| it.0.arguments);
        flags.extend_from_slice(&diagnosis.compile_flags);
    }
    if (is_link || !knows_flags) && !flags.is_empty() {
        words.push("--".into());
        words.extend(flags);
    }
    Some(command_line(&words))
}
