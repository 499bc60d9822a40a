//! Leaves out what the user's code does not use of its headers. Reading them is most of a probe's
//! time.

use std::collections::BTreeSet;

use anyhow::Result;

use super::listing::Listing;
use crate::syntax::Word;
use crate::triage::confirm::Failed;
use crate::triage::copies::Texts;
use crate::triage::outline::{Kind, Outline, Uses};
use crate::triage::probe::{Certainty, Probe};
use crate::triage::runner::Runner;

/// What the front end uses where no code names it: for launches, `new`, braces, `typeid` and
/// structured bindings.
const IMPLIED: &str = "threadIdx blockIdx blockDim gridDim warpSize dim3 size_t ptrdiff_t \
    nullptr_t max_align_t __cudaPushCallConfiguration cudaConfigureCall cudaLaunchDevice \
    cudaLaunchDeviceV2 cudaGetParameterBuffer cudaGetParameterBufferV2 __cudaCDP2LaunchDeviceV2 \
    __cudaCDP2GetParameterBufferV2 malloc free align_val_t nothrow initializer_list type_info \
    tuple_size tuple_element strong_ordering weak_ordering partial_ordering ";

/// A probe that is as cheap as it can be made, and knows how often its failure comes.
pub fn calibrated_probe<'a>(
    runner: &'a Runner<'a>,
    texts: Texts,
    failed: Failed,
) -> Result<Probe<'a>> {
    let mut probe = Probe::new(runner, texts, failed);
    // A stall is costly to repeat.
    if !probe.failure.outcome.is_stall() {
        // ptxas reads no header.
        if probe.ptxas().is_none() {
            slim_down(&probe)?;
        }
        probe.calibrate()?;
    }
    Ok(probe)
}

/// How much of the user's own host code a guess keeps. It is host code that instantiates most of a
/// library such as Thrust.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HostCode {
    None,
    /// The statements that name something of the user's, or have a lambda.
    Linked,
    All,
}

/// Gives the probe a preprocessed text with less in it and every offset kept, if that still fails in
/// the same way.
///
/// What is unused is a guess by names. Where the compiler rejects the guess, the names in its
/// messages stay too.
pub fn slim_down(probe: &Probe) -> Result<()> {
    const MAX_GUESSES: usize = 3;
    /// From this size on, the user's own headers are worth a guess too. The culprit may be in their
    /// unused parts.
    const LIBRARY_BYTES: usize = 200 << 10;
    let (listing, mut kept) = (Listing::of(probe), IMPLIED.to_owned());
    if !listing.is_preprocessed() || probe.slim.get().is_some() {
        return Ok(());
    }
    let is_main = |at: usize| {
        listing.is_users(at)
            && listing.place(at).is_some_and(|(file, _)| file.path == probe.runner.copies.main.path)
    };
    let header_bytes: usize =
        listing.users_parts().filter(|part| !is_main(part.start)).map(|part| part.len()).sum();
    let has_library = header_bytes > LIBRARY_BYTES;
    let mut guesses = Vec::new();
    if probe.is_heavy {
        guesses.extend([(HostCode::None, !has_library), (HostCode::Linked, !has_library)]);
    }
    guesses.extend(has_library.then_some((HostCode::All, false)));
    guesses.push((HostCode::All, true));

    let outline = Outline::of(&listing.text);
    let uses = Uses::of(&outline);
    for (host_code, keeps_headers) in guesses {
        let stays = |at: usize| is_main(at) || (keeps_headers && listing.is_users(at));
        let optional =
            optional_host_code(&outline, &uses, host_code, &stays, &|at| listing.is_users(at));
        for _ in 0..MAX_GUESSES {
            let slim = listing.encoded(&without_unused(&outline, &uses, &stays, &optional, &kept));
            match probe.verdict_on_preprocessed(&slim, Certainty::Screening)? {
                verdict if verdict.is_like(&probe.failure) => {
                    probe.slim.get_or_init(|| slim);
                    return Ok(());
                }
                verdict if verdict.compiles() => break,
                verdict => kept += &verdict.messages,
            }
        }
    }
    Ok(())
}

/// The statements of host functions that a guess does without, unless another needs their variables.
fn optional_host_code(
    outline: &Outline,
    uses: &Uses,
    host_code: HostCode,
    stays: &dyn Fn(usize) -> bool,
    is_users: &dyn Fn(usize) -> bool,
) -> Vec<usize> {
    let is_for_host = |&body: &usize| {
        let Some(function) = outline.pieces[body].parent else { return false };
        stays(outline.pieces[body].range.start)
            && outline.can_empty(body)
            && !outline.is_kernel(function)
            && !outline.has(function, &["device", "__device__"])
    };
    let is_users_declaration = |used: usize| {
        let piece = &outline.pieces[used];
        is_users(piece.range.start) && piece.kind != Kind::Statement
    };
    let is_linked = |statement: usize| {
        (statement..outline.pieces[statement].end).any(|part| {
            uses.used_by(part).any(is_users_declaration) || outline.has(part, &["device", "auto"])
        })
    };
    let bodies = outline.of_kind(Kind::Body).filter(is_for_host);
    let statements = bodies.flat_map(|body| outline.children(Some(body)));
    match host_code {
        HostCode::None => statements.collect(),
        HostCode::Linked => statements.filter(|&statement| !is_linked(statement)).collect(),
        HostCode::All => Vec::new(),
    }
}

fn without_unused(
    outline: &Outline,
    uses: &Uses,
    stays: &dyn Fn(usize) -> bool,
    optional: &[usize],
    kept: &str,
) -> String {
    let kept: BTreeSet<&str> =
        kept.split(|character: char| !character.is_alphanumeric() && character != '_').collect();
    let is_outermost = |piece: usize| {
        outline.pieces[piece]
            .parent
            .is_none_or(|parent| outline.pieces[parent].kind == Kind::Namespace)
    };
    let is_type = |name: Word| {
        uses.declarers(name, 0)
            .any(|declarer| outline.pieces[declarer].kind == Kind::Record && is_outermost(declarer))
    };
    let (mut units, mut also_for) = (optional.to_vec(), Vec::new());
    for (piece, found) in outline.pieces.iter().enumerate() {
        if !is_outermost(piece) || found.kind == Kind::Namespace || stays(found.range.start) {
            continue;
        }
        match outline.name(piece) {
            Some(name) if !kept.contains(name) => units.push(piece),
            Some(_) => {}
            // An operator comes with the classes that it names.
            None => {
                let types: Vec<Word> = uses
                    .mentions(piece)
                    .map(|(name, _)| name)
                    .filter(|&name| is_type(name))
                    .collect();
                if outline.has(piece, &["operator"]) && !types.is_empty() {
                    units.push(piece);
                    also_for.extend(types.into_iter().map(|name| (name, piece)));
                }
            }
        }
    }
    outline.without(uses.unused(&units, &also_for, &BTreeSet::new()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_used_stays_with_all_that_it_needs() {
        let system = "typedef int I; struct A { I i; }; struct B {}; A operator+(A, A); B \
            operator+(B, B); int abs(int); int far(B); namespace std { using ::abs; using \
            ::far; } int warpSize;";
        let text = format!("{system} A f(A a) {{ std::abs(1); return a + a; }}");
        let outline = Outline::of(&text);
        assert_eq!(
            without_unused(&outline, &Uses::of(&outline), &|at| at > system.len(), &[], IMPLIED)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            "typedef int I; struct A { I i; }; A operator+(A, A); int abs(int); namespace std { \
             using ::abs; } int warpSize; A f(A a) { std::abs(1); return a + a; }"
        );
    }
}
