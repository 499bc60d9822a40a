//! Has the user's own preprocessor decide the `#if`s and expand the user's macros. The system's
//! includes and macros stay as they are written, which keeps the text short and fit for other
//! toolkits.

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use super::Interestingness;
use super::flatten::SEED;
use super::layout::Layout;
use crate::syntax::Lexer;
use crate::syntax::directives::{DirectiveLine, groups};
use crate::text::decode;
use crate::triage::probe::Answer;
use crate::triage::splice::spliced;

const BRANCH: &str = "deice_branch_";
const HIDDEN: &str = "deice_directive_";

/// A text that fails like the original.
pub struct Start {
    pub text: String,
    /// Offsets in the lines that the failure is known to need, the first culprit's first.
    pub seeds: Vec<usize>,
    pub layout: Layout,
}

impl Start {
    fn of(marked: &str, layout: Layout) -> Self {
        let (mut text, mut seeds) = (String::new(), Vec::new());
        for (index, part) in marked.split(SEED).enumerate() {
            let rest = if index == 0 {
                part
            } else {
                part.trim_start_matches(|character: char| character.is_ascii_digit())
            };
            if let Ok(number) = part[..part.len() - rest.len()].parse::<usize>() {
                seeds.push((number, text.len()));
            }
            text += rest;
        }
        seeds.sort_unstable();
        let next_token =
            |(_, at)| Lexer::code(&text, at..text.len()).next().map(|lexeme| lexeme.range.start);
        Self { seeds: seeds.into_iter().filter_map(next_token).collect(), text, layout }
    }

    /// The line of a reduced text that shares most tokens with the first culprit's, from 1.
    pub fn line_like_culprit(&self, code: &str) -> Option<usize> {
        fn tokens(line: &str) -> FxHashSet<&str> {
            Lexer::code(line, 0..line.len()).map(|lexeme| &line[lexeme.range]).collect()
        }
        let wanted = tokens(self.text[*self.seeds.first()?..].lines().next()?);
        let likeness = |line: &str| {
            let own = tokens(line);
            // The culprit's line may have held a function's head too.
            let factor = if line.ends_with(';') { 4 } else { 2 };
            let weight = |token: &&str| token.len().min(16) as isize;
            factor * own.intersection(&wanted).map(weight).sum::<isize>()
                - own.difference(&wanted).map(weight).sum::<isize>()
        };
        let lines = (1..)
            .zip(code.lines())
            .filter(|(_, line)| !line.starts_with('#') && line.contains(char::is_alphabetic));
        lines.min_by_key(|(_, line)| -likeness(line)).map(|(number, _)| number)
    }
}

/// The plainest form of the text that still fails.
pub fn simplest_start(flat: &str, interestingness: &Interestingness) -> Result<Start> {
    let decided = decide_conditions(flat, interestingness)?;
    let expanded = match &decided {
        Some(text) => expand_macros(text, interestingness)?,
        None => None,
    };
    let forms = expanded
        .iter()
        .chain(&decided)
        .map(String::as_str)
        .chain([flat])
        .map(|text| (text, Layout::Tidy));
    // With `-src-in-ptx`, even a comment can be the cause.
    for (text, layout) in forms.chain([(flat, Layout::AsWritten)]) {
        let start = Start::of(text, layout);
        if interestingness.ask(&layout.of(&start.text))? == Answer::Same {
            return Ok(start);
        }
    }
    bail!(
        "the failure goes away once the headers are put into the file, so no single file can \
         show it"
    )
}

/// What the preprocessor of the failing stage makes of a text.
fn preprocessed(
    text: &str,
    interestingness: &Interestingness,
    keeps_forced_includes: bool,
) -> Result<Option<String>> {
    let (runner, failure) = (interestingness.probe.runner, &interestingness.probe.failure);
    let script = runner.script(&runner.build)?;
    let chain = failure.stage().and_then(|stage| script.chain_to(stage, failure.arch));
    let any = || script.steps.iter().find(|step| step.is_preprocessor()).cloned();
    let Some(mut step) = chain.map(|mut chain| chain.swap_remove(0)).or_else(any) else {
        return Ok(None);
    };
    if !keeps_forced_includes {
        while let Some(at) = step.words.iter().position(|word| word == "-include" || word == "-FI")
        {
            step.words.drain(at..(at + 2).min(step.words.len()));
        }
    }
    runner.in_work_dir(&interestingness.texts(text), |work_dir| {
        let steps = std::slice::from_ref(&step);
        if !runner.replay(work_dir, &script, steps, runner.monitor.limits.cpu)?.compiles() {
            return Ok(None);
        }
        let bytes = step.output().and_then(|name| work_dir.read(name));
        Ok(bytes.and_then(|bytes| decode(&bytes).ok()).map(|(text, _)| text))
    })
}

/// Keeps only the branches that the failing pass takes. Those on `__CUDA_ARCH__` stay whole: other
/// passes need the rest.
fn decide_conditions(text: &str, interestingness: &Interestingness) -> Result<Option<String>> {
    let directives = DirectiveLine::all(text);
    let groups = groups(&directives);
    if groups.is_empty() {
        return Ok(Some(text.to_owned()));
    }
    let branches = directives
        .iter()
        .enumerate()
        .filter(|(_, directive)| directive.opens() || directive.divides());
    let marks = branches.map(|(index, directive)| {
        (directive.range.end..directive.range.end, format!("\n{BRANCH}{index} "))
    });
    let Some(output) = preprocessed(&spliced(text, marks), interestingness, true)? else {
        return Ok(None);
    };
    let taken: FxHashSet<usize> =
        output.split(BRANCH).skip(1).filter_map(leading_number).map(|(index, _)| index).collect();
    let (mut cuts, mut kept_from) = (Vec::new(), usize::MAX);
    // Backwards, a group comes before those inside it.
    for group in groups.iter().rev() {
        let (first, last) =
            (&directives[group[0]].range, &directives[group[group.len() - 1]].range);
        if first.start > kept_from {
            continue;
        }
        if group.iter().any(|&index| {
            directives[index].words.iter().any(|word| word.starts_with("__CUDA_ARCH"))
        }) {
            kept_from = first.start;
            continue;
        }
        match group.windows(2).find(|pair| taken.contains(&pair[0])) {
            Some(pair) => cuts.extend([
                first.start..directives[pair[0]].range.end,
                directives[pair[1]].range.start..last.end,
            ]),
            None => cuts.push(first.start..last.end),
        }
    }
    Ok(Some(spliced(text, cuts.into_iter().map(|range| (range, String::new())))))
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    Some((text[..text.len() - rest.len()].parse().ok()?, rest))
}

/// The preprocessor is shown no system header, and so knows only the macros of the text and of the
/// flags.
fn expand_macros(text: &str, interestingness: &Interestingness) -> Result<Option<String>> {
    let directives = DirectiveLine::all(text);
    let is_macro = |directive: &DirectiveLine| matches!(directive.name, "define" | "undef");
    if !directives.iter().any(is_macro)
        && interestingness.probe.runner.build.flags.defines.is_empty()
    {
        return Ok(None);
    }
    let named: FxHashSet<&str> = directives
        .iter()
        .filter(|directive| !is_macro(directive))
        .flat_map(|directive| directive.words.iter().copied())
        .collect();
    let last_include =
        directives.iter().rposition(|directive| directive.name == "include").unwrap_or(0);
    let hide = |(index, directive): (usize, &DirectiveLine)| {
        let name = directive.words.first().copied().unwrap_or_default();
        // A system header may test a macro that comes before it.
        let is_switch = index < last_include
            && !directive.rest[name.len().min(directive.rest.len())..].starts_with('(');
        let stays = directive.name != "define" || is_switch || named.contains(name);
        let own = if is_macro(directive) { &text[directive.range.clone()] } else { "" };
        (
            directive.range.clone(),
            if stays { format!("{own}\n{HIDDEN}{index} ") } else { own.to_owned() },
        )
    };
    // `__FILE__` would give away a path.
    let hidden =
        format!("#line 1 \"repro.cu\"\n{}", spliced(text, directives.iter().enumerate().map(hide)));
    let Some(output) = preprocessed(&hidden, interestingness, false)? else { return Ok(None) };
    let is_marker = |line: &&str| {
        line.starts_with("#line") || line.strip_prefix("# ").and_then(leading_number).is_some()
    };
    let output: String =
        output.lines().filter(|line| !is_marker(line)).flat_map(|line| [line, "\n"]).collect();
    let restore = |(position, part): (usize, &str)| match leading_number(part) {
        Some((index, rest)) if position > 0 => {
            Some(format!("\n{}\n{rest}", &text[directives.get(index)?.range.clone()]))
        }
        _ => Some(part.to_owned()),
    };
    Ok(output.split(HIDDEN).enumerate().map(restore).collect())
}
