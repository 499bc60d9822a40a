//! Flag changes in `CMakeLists.txt`.

use std::path::Path;
use std::sync::Arc;

use super::interpreter::Interpreter;
use super::parse::Script;
use super::scripts::Scripts;
use super::{Cache, evaluate};
use crate::project::edit::{self, Change, Job, Proposals, Refusal};
use crate::project::{Compilation, Disk, flags, is_generated, mentions_debug};
use crate::text::{Edit, Source, Span, relative_path};
use crate::toolchain::{Arch, Flags};

/// Each costs a reading of the whole project.
const MAX_SWITCHES: usize = 4;

fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace("${", "\\${").replace(';', "\\;")
    )
}

/// One word for each flag: CMake drops a repeated `-Xptxas`, and takes no `SHELL:` here.
fn source_options(file: &str, scope: &str, condition: &str, add: &[String]) -> String {
    let option = |flag: &String| {
        if condition.is_empty() {
            format!("\"{flag}\"")
        } else {
            format!("\"$<{condition}:{flag}>\"")
        }
    };
    let options = add.iter().map(option).collect::<Vec<_>>().join(" ");
    format!(
        "set_property(SOURCE {}{scope} APPEND PROPERTY COMPILE_OPTIONS {options})",
        quoted(file)
    )
}

/// Inserts lines at the end of a file, or before an `if` block that may return early.
fn insert_last(file: &Arc<Source>, lines: &str, target: &Span) -> Edit {
    let commands = Script::parse(file).map(|script| script.commands).unwrap_or_default();
    let start = if target.path() == file.path { target.range.end } else { 0 };
    let mut blocks = commands
        .split_inclusive(|command| command.depth == 0)
        .filter(|block| block[0].range.start >= start);
    match blocks
        .find(|block| block[0].name == "if" && block.iter().any(|command| command.name == "return"))
    {
        Some(block) => edit::line_before(file, block[0].range.start, &format!("{lines}\n")),
        None => edit::append(file, lines),
    }
}

fn one_of(mut conditions: Vec<String>) -> String {
    conditions.sort();
    conditions.dedup();
    if conditions.len() == 1 {
        conditions.remove(0)
    } else {
        format!("$<OR:{}>", conditions.join(","))
    }
}

/// Generator expressions that select the compilations to change, from the widest to the narrowest.
fn conditions(job: &Job) -> Vec<String> {
    let needed = || job.needed.iter().map(|needed| needed.compilation);
    let by_configuration = |compilation: &Compilation| {
        compilation.configuration.as_ref().map(|name| format!("$<CONFIG:{name}>"))
    };
    let by_both = |compilation: &Compilation| {
        let target = format!(
            "$<STREQUAL:$<TARGET_PROPERTY:NAME>,{}>",
            compilation.product.as_deref().unwrap_or_default()
        );
        by_configuration(compilation)
            .map_or(target.clone(), |configuration| format!("$<AND:{configuration},{target}>"))
    };
    // The build types that the project does not mention are usually like Release.
    let others_debug = || {
        let other = Interpreter::new("Other", None, &mut Scripts::default(), job.disk)
            .build(job.file, job.folder);
        other
            .compilations
            .iter()
            .any(|compilation| compilation.source == job.change.source && compilation.is_debug())
    };
    let has_release =
        needed().any(|compilation| compilation.configuration.as_deref() == Some("Release"));
    let like_release = has_release && job.change.only_in.is_none() && !others_debug();
    let listed = |all: Vec<&Compilation>| {
        all.into_iter().map(by_configuration).collect::<Option<Vec<_>>>().map(one_of)
    };
    if job.spared.is_empty() {
        return vec![String::new()];
    }
    let of_configurations = if like_release {
        listed(job.spared.clone()).map(|spared| format!("$<NOT:{spared}>"))
    } else {
        listed(needed().collect())
    };
    of_configurations.into_iter().chain([one_of(needed().map(by_both).collect())]).collect()
}

/// The property that CMake has for a whole target in place of the flag.
fn target_property(job: &Job) -> Option<String> {
    let first = &job.needed[0];
    let property = if job.change.is_for_whole_product() {
        "CUDA_SEPARABLE_COMPILATION ON".to_owned()
    } else {
        if !job.change.names_archs() {
            return None;
        }
        let new = first.new.listed_archs()?;
        let item = |arch: &Arch| {
            arch.to_string().replace("sm_", "") + if arch.suffix.is_some() { "-real" } else { "" }
        };
        format!("CUDA_ARCHITECTURES \"{}\"", new.iter().map(item).collect::<Vec<_>>().join(";"))
    };
    let mut targets: Vec<String> = job
        .needed
        .iter()
        .filter_map(|needed| needed.compilation.product.as_deref().map(quoted))
        .collect();
    targets.sort();
    targets.dedup();
    Some(format!("set_target_properties({} PROPERTIES {property})", targets.join(" ")))
}

pub fn propose(job: &Job) -> Proposals {
    let change = job.change;
    let declaration = &job.needed[0].compilation.origin;
    // A source's properties count only in its target's directory, and later commands may replace
    // them.
    let mut folders: Vec<&Path> =
        job.needed.iter().map(|needed| needed.compilation.folder.as_path()).collect();
    folders.sort();
    folders.dedup();
    let lists = |folder: &Path| {
        job.files
            .iter()
            .find(|source| source.path == job.disk.canonical(&folder.join("CMakeLists.txt")))
    };
    let switches = debug_switches(job);
    let commented = |line: &str| {
        let mut guarded = line.to_owned();
        for switch in switches.iter().flatten() {
            guarded = format!("if(NOT {switch})\n  {guarded}\nendif()");
        }
        format!("# {}\n{guarded}", change.comment())
    };
    let line_for = |folder: &Path, condition: &str| {
        source_options(&job.source_from(folder), "", condition, change.add)
    };
    let conditions = conditions(job);
    let appended = |condition: &String| -> Option<Vec<Edit>> {
        folders
            .iter()
            .map(|folder| {
                Some(insert_last(
                    lists(folder)?,
                    &commented(&line_for(folder, condition)),
                    declaration,
                ))
            })
            .collect()
    };
    let statements = |file: &Arc<Source>| {
        Script::parse(file)
            .map(|script| script.commands.iter().map(|command| script.span(command)).collect())
            .unwrap_or_default()
    };
    let [own, shared] = edit::anywhere(job, statements);
    let property = target_property(job);
    let of_target = property.as_ref().zip(lists(folders[0])).map(|(line, file)| {
        let is_at_top = |script: Script| {
            script
                .commands
                .iter()
                .any(|command| command.range == declaration.range && command.depth == 0)
        };
        let name = quoted(job.needed[0].compilation.product.as_deref().unwrap_or_default());
        let lines = if Script::parse(file).is_ok_and(is_at_top) {
            line.clone()
        } else {
            format!("if(TARGET {name})\n  {line}\nendif()")
        };
        vec![insert_last(file, &commented(&lines), declaration)]
    });
    let mut edits = own;
    if property.is_none() && !change.add.is_empty() {
        edits.extend(conditions.iter().filter_map(appended));
    }
    edits.extend(of_target);
    edits.extend(shared);
    let place = folders[0].join("CMakeLists.txt");
    let dropped: Vec<String> =
        job.needed[0].dropped().iter().map(|flag| flag.words.join(" ")).collect();
    let mut advice = match property {
        _ if declaration.text().to_lowercase().starts_with("cuda_add") => {
            format!(
                "FindCUDA has no flags for one file: give {} a `cuda_add_library` of its own, \
                 and in its `OPTIONS` {}",
                change.file_name(),
                change.in_words()
            )
        }
        Some(line) => {
            format!(
                "at the end of {}, add `{line}`, which holds for every file of the target",
                place.display()
            )
        }
        None if dropped.is_empty() => {
            format!(
                "at the end of {}, add `{}`",
                place.display(),
                line_for(folders[0], &conditions[0])
            )
        }
        None => {
            let others = source_options(
                "OTHER.cu",
                "",
                &conditions[0],
                &dropped.iter().map(|flag| flag.replacen(' ', "=", 1)).collect::<Vec<_>>(),
            );
            let own = (!change.add.is_empty())
                .then(|| format!("; then add `{}`", line_for(folders[0], &conditions[0])));
            format!(
                "CMake cannot take a flag from one file: in {}, give `{}` only to the other \
                 files, with `{others}`{}",
                place.display(),
                dropped.join(" "),
                own.unwrap_or_default()
            )
        }
    };
    if switches.is_none() {
        edits.clear();
        advice += ", but only where `-G` is off: the project can turn it on, and nvcc refuses \
         the two together";
    }
    Proposals { edits, advice }
}

/// The variables that must be off for `-G` to be off, whatever the cache says today. `None` if they
/// are not found.
fn debug_switches(job: &Job) -> Option<Vec<String>> {
    let may_debug = |off: &[String]| {
        evaluate(job.file, job.folder, None, off, job.disk).compilations.iter().any(|compilation| {
            let is_needed = job.needed.iter().any(|needed| {
                let configurations = needed
                    .compilation
                    .configuration
                    .as_ref()
                    .zip(compilation.configuration.as_ref());
                needed.compilation.source == compilation.source
                    && configurations.is_none_or(|(a, b)| a == b)
            });
            is_needed
                && flags(&compilation.arguments, &compilation.folder, job.disk)
                    .is_ok_and(|flags| flags.doubts.names("-G"))
        })
    };
    let presets = job.disk.read(&job.folder.join("CMakePresets.json")).ok().flatten();
    if !job.change.is_fatal_with_debug()
        || !job.files.iter().chain(&presets).any(|source| mentions_debug(&source.text))
    {
        return Some(Vec::new());
    }
    if !may_debug(&[]) {
        // A `-G` that no compilation gets belongs to a preset, or to a value that the user may
        // choose.
        let compilations = evaluate(job.file, job.folder, None, &[], job.disk).compilations;
        return compilations
            .iter()
            .any(|compilation| compilation.arguments.iter().any(|word| mentions_debug(word)))
            .then(Vec::new);
    }
    let mut switches = Vec::new();
    for script in
        job.files.iter().filter(|source| mentions_debug(&source.text)).flat_map(Script::parse)
    {
        for command in script.commands.iter().filter(|command| command.name == "if") {
            let body = &script.source.text
                [command.range.end..script.commands[command.next_part].range.start];
            if let [switch] = &command.arguments[..]
                && mentions_debug(body)
            {
                switches.push(switch.text.trim_matches(['$', '{', '}']).to_owned());
            }
        }
    }
    switches.retain(|name| {
        name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    });
    // The innermost is the switch itself; one further out may turn off all of CUDA.
    switches
        .into_iter()
        .rev()
        .take(MAX_SWITCHES)
        .map(|switch| vec![switch])
        .find(|off| !may_debug(off))
}

/// Changes a source that is in a compilation database, but that our reading of its CMake project
/// did not find. A line at the end of the top `CMakeLists.txt` reaches the target wherever it is
/// declared, but can only add flags.
pub fn change_behind_database(
    entry: &Compilation,
    old: &Flags,
    change: Change,
    disk: &dyn Disk,
) -> Result<Vec<Edit>, Refusal> {
    let lines = || {
        let home = Cache::of_database(&entry.origin.source, &entry.folder, disk)?.home(disk)?;
        let file = disk
            .read(&home.join("CMakeLists.txt"))
            .ok()?
            .filter(|source| !is_generated(source) && Script::parse(source).is_ok())?;
        let object = entry.product.as_ref()?.replace('\\', "/");
        let scope = format!(
            " TARGET_DIRECTORY {}",
            quoted(object.split_once("CMakeFiles/")?.1.split_once(".dir/")?.0)
        );
        let appended = Flags::parse(&[&old.arguments, change.add].concat(), &old.folder).ok()?;
        let is_enough =
            old.changed(change.add, change.remove).ok()?.in_force() == appended.in_force();
        let condition = match (change.only_in, entry.configuration.as_deref()) {
            (Some(name), _) => format!("$<CONFIG:{name}>"),
            (_, Some(name)) if name.eq_ignore_ascii_case("debug") => "$<CONFIG:Debug>".into(),
            _ => "$<NOT:$<CONFIG:Debug>>".into(),
        };
        let line =
            source_options(&relative_path(change.source, &home), &scope, &condition, change.add);
        let is_sound = is_enough
            && appended.conflict().is_none()
            && change.is_plain()
            && !change.is_for_whole_product();
        let is_debug_only =
            ["CONFIG:Debug", "FLAGS_DEBUG"].iter().any(|marker| file.text.contains(marker));
        let may_clash =
            change.is_fatal_with_debug() && mentions_debug(&file.text) && !is_debug_only;
        (is_sound && !may_clash).then_some((file, line))
    };
    let Some((file, line)) = lines() else {
        let name = change.file_name();
        let steps = change.in_words();
        return Err(Refusal::Advice(format!(
            "in the build that generates compile_commands.json, {steps} for {name}"
        )));
    };
    if file.text.contains(&line) {
        return Err(Refusal::AlreadyMade);
    }
    Ok(vec![edit::append(&file, &format!("# {}\n{line}", change.comment()))])
}
