//! What is known of a release as a whole.

use crate::toolchain::{NEWEST_MEASURED, Release, ReleaseSet};

/// The rules' evidence has a whole nvcc of these, and the ptxas alone of the others.
const MEASURED: &str = "11.2, 11.8..12.2, 12.4, >=12.6";
const ONLY_PTXAS: &str = "11.7, 12.3, 12.5";

/// Reported faults that no construct in the source gives away. docs/releases.md has their sources.
const NOTES: [(&str, &str); 5] = [
    (
        "12.8..13.2",
        "Kernels with nested divergent branches can read stale registers. NVIDIA has fixed this in 13.2 Update 2.",
    ),
    (
        "12.0..12.6.84",
        "For sm_90 and later, edge cases of clamping are reported to be compiled wrong before build 12.6.85.",
    ),
    ("12.3..12.3.103", "XLA refuses the ptxas of build 12.3.103 for its wrong code."),
    ("12.8..13.0", "cuFFTDx and cuSolverDx report wrong results with it."),
    (
        "13.2..13.2.85",
        "For sm_120, llama.cpp has seen wrong results in its quantised kernels before build 13.2.86.",
    ),
];

fn holds(set: &str, release: Release) -> bool {
    set.parse::<ReleaseSet>().expect("the tables hold valid ranges").contains(release)
}

pub fn notes_on(release: Release) -> impl Iterator<Item = &'static str> {
    NOTES.into_iter().filter(move |(set, _)| holds(set, release)).map(|(_, note)| note)
}

pub fn why_unmeasured(release: Release) -> Option<&'static str> {
    if release.without_build() > NEWEST_MEASURED {
        Some("it is newer than any that was measured")
    } else if holds(ONLY_PTXAS, release) {
        Some("only its ptxas was measured")
    } else {
        let is_published = Release::all().any(|it| it == release.without_build());
        (!is_published || !holds(MEASURED, release)).then_some("it was not measured")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::Rules;

    #[test]
    fn the_measured_releases_are_those_of_the_evidence() {
        let rules = Rules::built_in();
        let evidence = rules.get("shared-memory-overflow").unwrap().evidence().unwrap();
        for release in Release::all() {
            let mut recorded = evidence.host_compilers.iter();
            let host = recorded.find(|(build, _)| build.without_build() == release);
            let expected = match host {
                Some((_, host)) if host.contains("only ptxas") => {
                    Some("only its ptxas was measured")
                }
                Some(_) => None,
                None => Some("it was not measured"),
            };
            assert_eq!(why_unmeasured(release), expected, "{release}");
        }
    }
}
