//! Leaves out what the user's code does not use of its headers. Reading them is most of a probe's
//! time.

use std::collections::BTreeSet;

use anyhow::Result;

use super::libraries::compile_without_libraries;
use super::listing::Listing;
use crate::syntax::Word;
use crate::triage::confirm::Failed;
use crate::triage::copies::Texts;
use crate::triage::outline::{Kind, Outline, Uses};
use crate::triage::probe::{Certainty, Probe, Slim};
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
        if probe.is_heavy {
            leave_out_libraries(&probe)?;
        } else if probe.ptxas().is_none() {
            // ptxas reads no header, so its search can do without.
            slim_down(&probe)?;
        }
        probe.calibrate()?;
    }
    Ok(probe)
}

/// The parts of a template library name each other too much for a guess by names. So it stays or
/// goes whole.
fn leave_out_libraries(probe: &Probe) -> Result<()> {
    /// First nearly all, and then only the largest.
    const LEAST_BYTES: [usize; 2] = [50 << 10, 1 << 20];
    let Some(input) = probe.front_end_input().filter(|_| probe.has_true_lines) else {
        return Ok(());
    };
    let compile = |text: &[u8]| probe.verdict_on_preprocessed(text, Certainty::Screening);
    for least_bytes in LEAST_BYTES {
        let cut = compile_without_libraries(&probe.runner.copies, input, least_bytes, &compile)?;
        if let Some(cut) = cut.filter(|cut| cut.verdict.is_like(&probe.failure)) {
            let listing = Listing::of_bytes(probe, Some(&cut.text));
            let text = without_unused_names(probe, &listing)?.unwrap_or(cut.text);
            probe.slim.get_or_init(|| Slim { text, least_library_bytes: Some(least_bytes) });
            break;
        }
    }
    Ok(())
}

/// Gives the probe a preprocessed text with less in it, if that still fails in the same way.
pub fn slim_down(probe: &Probe) -> Result<()> {
    if probe.slim.get().is_none()
        && let Some(text) = without_unused_names(probe, &Listing::of(probe))?
    {
        probe.slim.get_or_init(|| Slim { text, least_library_bytes: None });
    }
    Ok(())
}

/// What is unused is a guess by names. Where the compiler rejects the guess, the names in its
/// messages stay too.
fn without_unused_names(probe: &Probe, listing: &Listing) -> Result<Option<Vec<u8>>> {
    const MAX_GUESSES: usize = 3;
    /// From this size on, the user's own headers are worth a guess too. The culprit may be in their
    /// unused parts.
    const LIBRARY_BYTES: usize = 200 << 10;
    if !listing.is_preprocessed() {
        return Ok(None);
    }
    let is_main = |at: usize| {
        listing.is_users(at)
            && listing.place(at).is_some_and(|(file, _)| file.path == probe.runner.copies.main.path)
    };
    let header_bytes: usize =
        listing.users_parts().filter(|part| !is_main(part.start)).map(|part| part.len()).sum();
    let guesses: &[bool] = if header_bytes > LIBRARY_BYTES { &[false, true] } else { &[true] };

    let outline = Outline::of(&listing.text);
    let (uses, mut kept) = (Uses::of(&outline), IMPLIED.to_owned());
    for &keeps_headers in guesses {
        let stays = |at: usize| is_main(at) || (keeps_headers && listing.is_users(at));
        for _ in 0..MAX_GUESSES {
            let slim = listing.encoded(&without_unused(&outline, &uses, &stays, &kept));
            match probe.verdict_on_preprocessed(&slim, Certainty::Screening)? {
                verdict if verdict.is_like(&probe.failure) => return Ok(Some(slim)),
                verdict if verdict.compiles() => break,
                verdict => kept += &verdict.messages,
            }
        }
    }
    Ok(None)
}

fn without_unused(
    outline: &Outline,
    uses: &Uses,
    stays: &dyn Fn(usize) -> bool,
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
    let (mut units, mut also_for) = (Vec::new(), Vec::new());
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
            without_unused(&outline, &Uses::of(&outline), &|at| at > system.len(), IMPLIED)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
            "typedef int I; struct A { I i; }; A operator+(A, A); int abs(int); namespace std { \
             using ::abs; } int warpSize; A f(A a) { std::abs(1); return a + a; }"
        );
    }
}
