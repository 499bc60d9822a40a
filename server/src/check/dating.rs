//! The oldest release that can build a file, by what the file uses. Where the release is unknown,
//! this spares modern code the crashes of compilers that would reject it anyway.

use std::sync::Arc;

use crate::syntax::{Headers, Item, SourceFile, Unit};
use crate::toolchain::{Pass, Release, Target, features};

/// Whatever release the target names.
pub fn oldest_release(file: &Arc<SourceFile>, target: &Target, headers: &dyn Headers) -> Release {
    // With a known release, the code that `#if CUDART_VERSION` guards would seem to be needed.
    let target = Target { release: None, ..target.clone() };
    let Some(&pass) = target.passes().first() else { return Release::FIRST };
    let by_flags = target.possible_releases().first().copied().unwrap_or(Release::FIRST);
    by_flags.max(oldest_for(&Unit::new(file, pass, headers)))
}

/// A copy of the targets, in which those of unknown release know what the units need.
pub(super) fn dated(targets: &[Target], units: &[(Unit, Vec<Pass>)]) -> Vec<Target> {
    let mut dated = targets.to_vec();
    for (unit, passes) in units {
        if passes.iter().all(|pass| pass.target.release.is_some()) {
            continue;
        }
        let oldest = Some(oldest_for(unit));
        for pass in passes {
            let target = &mut dated[index_of(pass, targets)];
            target.oldest = target.oldest.max(oldest);
        }
    }
    dated
}

/// Moves each pass from its target in `targets` to that target's copy in `dated`.
pub(super) fn with_targets<'a>(
    mut units: Vec<(Unit, Vec<Pass<'a>>)>,
    targets: &[Target],
    dated: &'a [Target],
) -> Vec<(Unit, Vec<Pass<'a>>)> {
    for pass in units.iter_mut().flat_map(|(_, passes)| passes) {
        pass.target = &dated[index_of(pass, targets)];
    }
    units
}

fn index_of(pass: &Pass, targets: &[Target]) -> usize {
    let index = targets.iter().position(|target| std::ptr::eq(target, pass.target));
    index.expect("a pass is of one of the targets")
}

fn oldest_for(unit: &Unit) -> Release {
    let is_used = |word: &str| unit.items_mentioning(word).any(|item| certainly_has(item, word));
    let mut oldest = unit.oldest_for_headers;
    for &(release, words) in features::TOOLKIT_NAMES {
        let is_needed = |word| is_used(word) && unit.items_declaring(word).next().is_none();
        if release > oldest && words.split(' ').any(is_needed) {
            oldest = release;
        }
    }
    for &(release, words) in features::KEYWORDS {
        if release > oldest && words.split(' ').any(is_used) {
            oldest = release;
        }
    }
    oldest
}

/// Whether an item that mentions a word has it outside any `#if` that may be off.
fn certainly_has(item: &Item, word: &str) -> bool {
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    item.text.match_indices(word).any(|(at, _)| {
        !item.text[..at].ends_with(is_in_name)
            && !item.text[at + word.len()..].starts_with(is_in_name)
            && !item.is_doubtful(at as u32)
    })
}
