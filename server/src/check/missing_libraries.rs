//! Joins the gaps of all the headers that one missing library has.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::syntax::Gap;

/// Each library's gap stands at its first `#include`.
pub fn joined<'a>(gaps: impl Iterator<Item = &'a Gap> + Clone) -> Vec<Gap> {
    let mut by_library: FxHashMap<&str, Vec<&Gap>> = FxHashMap::default();
    for gap in gaps.clone() {
        if let Some(header) = &gap.header {
            by_library.entry(library_of(header)).or_default().push(gap);
        }
    }
    let mut joined = Vec::new();
    for gap in gaps {
        let Some(library) = gap.header.as_deref().map(library_of) else {
            joined.push(gap.clone());
            continue;
        };
        if let Some(all) = by_library.remove(library) {
            joined.push(Gap { reason: reason(library, &all), ..gap.clone() });
        }
    }
    joined
}

/// The first named folder of a header, as in `cutlass/` or `../glm/`, or else the header itself.
fn library_of(header: &str) -> &str {
    let start = header.len() - header.trim_start_matches(['.', '/']).len();
    match header[start..].find('/') {
        Some(slash) => &header[..=start + slash],
        None => header,
    }
}

fn reason(library: &str, gaps: &[&Gap]) -> String {
    let headers: BTreeSet<_> = gaps.iter().map(|gap| &gap.header).collect();
    let files: BTreeSet<_> = gaps.iter().map(|gap| gap.span.path()).collect();
    match (headers.len(), files.len()) {
        (1, 1) => gaps[0].reason.clone(),
        (1, files) => format!("{} ({files} files include it)", gaps[0].reason),
        (headers, files) => format!(
            "`{library}` is missing: {headers} of its headers were not found ({files} {}); fetch \
             it if it is a submodule, or give its folder with -I",
            if files == 1 { "file" } else { "files" }
        ),
    }
}
