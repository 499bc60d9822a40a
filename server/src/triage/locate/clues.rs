//! What the compiler's own words say about the place of a failure.

use anyhow::Result;

use super::listing::lines_span;
use crate::text::{Span, pattern};
use crate::toolchain::{Cause, Failure, Place};
use crate::triage::copies::Copies;
use crate::triage::probe::{Answer, Certainty, Probe};
use crate::triage::verdict::{Verdict, function_name};

/// The user's line that the message names, or else the first that it names as leading there.
pub fn named_line(verdict: &Verdict, copies: &Copies) -> Option<Span> {
    let instantiation = |line| {
        let found = pattern!(r"at line (\d+) of (.+)$").captures(line)?;
        Some(Place { file: found.get(2)?.as_str(), line: found[1].parse().ok()? })
    };
    let is_key = |line: &&str| {
        Failure::in_output(line).is_some_and(|failure| failure.key_line == verdict.key_line())
    };
    verdict.messages.lines().skip_while(|line| !is_key(line)).find_map(|line| {
        let place = Place::split(line).0.or_else(|| instantiation(line))?;
        let line = place.line.checked_sub(1)?;
        Some(lines_span(copies.original_of(place.file)?, line, line))
    })
}

/// The function that the message names, by its symbol or by a line of PTX.
pub fn named_function(probe: &Probe) -> Option<String> {
    let named = pattern!(r"function '?(_Z\w+)|function '(\w+)'|\.ptx, line (\d+)");
    let found = named.captures(probe.failure.key_line())?;
    if let Some(symbol) = found.get(1).or(found.get(2)) {
        return Some(function_name(symbol.as_str()));
    }
    let ptx = String::from_utf8_lossy(probe.ptxas()?.1);
    let before = ptx.lines().take(found.get(3)?.as_str().parse().ok()?);
    before
        .filter_map(|line| symbol_after(".entry", line).or(symbol_after(".func", line)))
        .last()
        .map(function_name)
}

/// Halves the kernels with `ptxas -e`, which needs no front end.
pub fn failing_kernel(probe: &Probe) -> Result<Option<String>> {
    /// Windows allows a command line 32,767 characters.
    const MAX_LIST_BYTES: usize = 30_000;
    let is_by_kernel = probe
        .failure
        .outcome
        .cause()
        .is_some_and(|cause| cause == Cause::Crash || cause.is_stall());
    if !is_by_kernel {
        return Ok(None);
    }
    let Some((_, ptx)) = probe.ptxas() else { return Ok(None) };
    let ptx = String::from_utf8_lossy(ptx);
    let all: Vec<&str> = ptx.lines().filter_map(|line| symbol_after(".entry", line)).collect();
    let mut kernels = &all[..];
    while kernels.len() > 1 {
        let (mut count, mut bytes) = (0, 0);
        for name in &kernels[..kernels.len() / 2] {
            bytes += name.len() + 1;
            if bytes >= MAX_LIST_BYTES {
                break;
            }
            count += 1;
        }
        let (first, rest) = kernels.split_at(count.max(1));
        let answer = probe.ask_ptxas(&["-e", &first.join(",")], Certainty::Settled)?;
        kernels = if answer == Answer::Same { first } else { rest };
    }
    Ok(kernels.first().copied().map(function_name))
}

fn symbol_after<'a>(directive: &str, line: &'a str) -> Option<&'a str> {
    if !line.starts_with('.') {
        return None;
    }
    let rest = line.split_once(directive)?.1.trim_start();
    // A function's result comes before its name.
    let rest = if rest.starts_with('(') { rest.split_once(')')?.1 } else { rest };
    rest.split(['(', ' ', '\t']).find(|word| !word.is_empty())
}
