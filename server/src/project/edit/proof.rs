//! Reads the build again with an edit in it, and compares every compilation.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Draft, Job};
use crate::project::{Build, Compilation, System, flags};
use crate::text::Edit;
use crate::toolchain::{Flag, Flags};

/// Each costs a reading of the whole build.
const MAX_PROPOSALS: usize = 48;

/// Returns the first proposal that makes exactly the requested change. If one was rejected only
/// because it would also change another build, the error names that build's file.
pub fn first_sound(
    system: System,
    before: &Build,
    job: &Job,
    proposals: Vec<Vec<Edit>>,
) -> Result<Vec<Edit>, Option<PathBuf>> {
    let may_edit = |edit: &Edit| job.files.iter().any(|file| file.path == edit.span.path());
    let mut fallback = None;
    let mut sharer = None;
    for edits in proposals
        .into_iter()
        .filter(|edits| !edits.is_empty() && edits.iter().all(may_edit))
        .take(MAX_PROPOSALS)
    {
        let after = Build::read(system, job.path, &Draft::new(job.disk, &edits));
        let is_exact = is_sound(before, &after, job, false);
        if !is_exact && (fallback.is_some() || !is_sound(before, &after, job, true)) {
            continue;
        }
        match other_build_changed(before, job, &edits) {
            Some(other) => sharer = Some(other),
            None if is_exact => return Ok(edits),
            None => fallback = Some(edits),
        }
    }
    fallback.ok_or(sharer)
}

/// A build that reads the edited files too, and would compile a source that was not asked for in
/// another way.
fn other_build_changed(own: &Build, job: &Job, edits: &[Edit]) -> Option<PathBuf> {
    let is_asked = |source: &Path| {
        source == job.change.source
            || (job.change.is_for_whole_product()
                && own.compilations.iter().any(|compilation| compilation.source == source))
    };
    let edited: BTreeSet<_> = edits.iter().map(|edit| edit.span.path()).collect();
    let others: BTreeSet<_> =
        edited.into_iter().flat_map(|file| job.others_reading(file)).collect();
    let is_changed = |(system, file): &(System, PathBuf)| {
        let [before, after] = [&[], edits].map(|edits| {
            let compilations =
                Build::read(*system, file, &Draft::new(job.disk, edits)).compilations.into_iter();
            let unasked = compilations.filter(|compilation| !is_asked(&compilation.source));
            // Without the configurations' names, which come and go with the flags of the source
            // that was asked for.
            unasked
                .map(|compilation| (compilation.source, compilation.product, compilation.arguments))
                .collect::<BTreeSet<_>>()
        });
        before != after
    };
    others.into_iter().find(is_changed).map(|(_, file)| file)
}

/// With `allows_guard`, a flag may depend on a `-G` that was in doubt before.
fn is_sound(before: &Build, after: &Build, job: &Job, allows_guard: bool) -> bool {
    let flags_of = |compilation: &Compilation| {
        flags(&compilation.arguments, &compilation.folder, job.disk).ok()
    };
    let is_right = |old: &Compilation, new: &Compilation| {
        let Some(needed) = job.needed.iter().find(|needed| needed.compilation == old) else {
            let may_follow = job.change.is_for_whole_product();
            return old.arguments == new.arguments
                || flags_of(old).zip(flags_of(new)).is_some_and(|(old, new)| {
                    let followed = old.changed(job.change.add, job.change.remove);
                    are_alike(&old, &new)
                        || (may_follow && followed.is_ok_and(|flags| are_alike(&flags, &new)))
                });
        };
        flags_of(new).is_some_and(|mut got| {
            let mut added = Flag::all(job.change.add).flat_map(|flag| flag.normalised());
            if allows_guard
                && needed.old.known_device_debug().is_none()
                && added.all(|word| got.doubts.names(&word))
            {
                got = got.changed(job.change.add, &[]).unwrap_or(got);
            }
            are_alike(&needed.new, &got) && got.conflict().is_none()
        })
    };
    // Configurations have no name while their flags are the same.
    let holds = |old: &Compilation, new: &Compilation| {
        old.configuration.as_ref().zip(new.configuration.as_ref()).is_none_or(|(a, b)| a == b)
            && is_right(old, new)
    };
    let mut sides: FxHashMap<_, [Vec<&Compilation>; 2]> = FxHashMap::default();
    for (side, build) in [before, after].into_iter().enumerate() {
        for compilation in &build.compilations {
            sides.entry((&compilation.source, &compilation.product)).or_default()[side]
                .push(compilation);
        }
    }
    after.problems.len() <= before.problems.len()
        && sides.values().all(|[before, after]| {
            before.iter().all(|old| after.iter().any(|new| holds(old, new)))
                && after.iter().all(|new| before.iter().any(|old| holds(old, new)))
        })
}

fn are_alike(a: &Flags, b: &Flags) -> bool {
    // The CMake reader adds this only where it tells configurations apart.
    let essence = |flags: &Flags| {
        flags.in_force().into_iter().filter(|flag| flag != "-D=NDEBUG").collect::<Vec<_>>()
    };
    essence(a) == essence(b)
}
