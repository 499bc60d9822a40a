//! Takes whole libraries out of a preprocessed text, with the user's code that needs them. Most
//! crashes in a file that uses Thrust or CUTLASS need neither, and a probe is then ten times cheaper.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::LineMap;
use super::listing::{Listing, line_marker, lines_span};
use crate::text::{decode, pattern};
use crate::toolchain::{Cause, Place};
use crate::triage::copies::Copies;
use crate::triage::outline::{Kind, Outline, Uses};
use crate::triage::probe::{Compile, Cut};
use crate::triage::verdict::Verdict;

/// Compiles the text without the libraries of at least `least_bytes`. `None` if there are none, or
/// if what is left cannot be made valid.
pub fn compile_without_libraries(
    copies: &Copies,
    preprocessed: &[u8],
    least_bytes: usize,
    compile: &Compile,
) -> Result<Option<Cut>> {
    const MAX_GUESSES: usize = 4;
    let Ok((text, encoding)) = decode(preprocessed) else { return Ok(None) };
    let main = &copies.main.path;
    let is_users = |name: &str| copies.original_of(&name.replace(r"\\", r"\")).is_some();
    let is_beside_main = |name: &str| {
        let source = copies.original_of(&name.replace(r"\\", r"\"));
        source.is_some_and(|source| source.path.parent() == main.parent())
    };
    let (kept, libraries) = split(&text, least_bytes, &is_users, &is_beside_main);
    if libraries.is_empty() {
        return Ok(None);
    }
    let listing = Listing::of_preprocessed(copies, kept, encoding);
    let lost: FxHashSet<&str> = &scopes_in(&libraries) - &scopes_in(&listing.text);
    let outline = Outline::of_regions(&listing.text, listing.users_parts());
    let (uses, map) = (Uses::of(&outline), LineMap { listing: &listing, outline: &outline });
    let mut is_gone: Vec<bool> =
        (0..outline.pieces.len()).map(|piece| names_any(&outline, piece, &lost)).collect();
    for _ in 0..MAX_GUESSES {
        spread(&outline, &uses, &mut is_gone);
        let gone = (0..is_gone.len()).filter(|&piece| is_gone[piece]);
        let text = listing.encoded(&outline.without(gone));
        let verdict = compile(&text)?;
        // After `using namespace`, only the compiler knows which names were a library's.
        let refused = refused_pieces(&verdict, copies, &map);
        if refused.is_empty() || verdict.outcome.cause() != Some(Cause::Rejected) {
            let is_valid = verdict.compiles() || verdict.is_breakdown();
            return Ok(is_valid.then_some(Cut { text, verdict }));
        }
        for piece in refused {
            is_gone[piece] = true;
        }
    }
    Ok(None)
}

/// The lines of one file, from one line marker to the next.
struct Stretch<'a> {
    file: &'a str,
    is_start_of_file: bool,
    text: &'a str,
}

fn stretches(text: &str) -> Vec<Stretch<'_>> {
    let (mut stretches, mut start, mut at) = (Vec::<Stretch>::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        if let Some((number, file)) = line_marker(line) {
            stretches.push(Stretch { file, is_start_of_file: number == 1, text: "" });
            start = at;
        }
        at += line.len();
        if let Some(last) = stretches.last_mut() {
            last.text = &text[start..at];
        }
    }
    stretches
}

/// The text without its libraries, and theirs.
///
/// nvcc includes its runtime's header before the user's first line. The folders that this reads are
/// the toolkit's and the host compiler's own, and nothing in them needs a library.
fn split(
    text: &str,
    least_bytes: usize,
    is_users: &dyn Fn(&str) -> bool,
    must_stay: &dyn Fn(&str) -> bool,
) -> (String, String) {
    let stretches = stretches(text);
    let before_code = stretches.iter().take_while(|it| it.text.lines().count() == 1).count();
    let prelude = stretches[before_code..].iter().take_while(|it| !is_users(it.file));
    let own_folders: FxHashSet<&str> = prelude.map(|it| folder_of(it.file)).collect();

    let mut libraries = FxHashMap::<&str, Option<&str>>::default();
    let mut sizes = FxHashMap::<&str, usize>::default();
    for Stretch { file, text, .. } in &stretches {
        let find = || library_of(file, &own_folders).filter(|_| !must_stay(file));
        if let Some(library) = *libraries.entry(file).or_insert_with(find) {
            *sizes.entry(library).or_default() += text.len();
        }
    }
    let is_large = |file: &str| libraries[file].is_some_and(|it| sizes[it] >= least_bytes);
    // Such as cooperative_groups.h, which has its parts in a folder.
    let fronts = stretches.windows(2).filter(|pair| {
        pair[1].is_start_of_file
            && is_large(pair[1].file)
            && !is_large(pair[0].file)
            && !is_users(pair[0].file)
    });
    let fronts: FxHashSet<&str> = fronts.map(|pair| pair[0].file).collect();
    let (mut kept, mut gone) = (String::new(), String::new());
    for Stretch { file, text, .. } in &stretches {
        let part = if is_large(file) || fronts.contains(file) { &mut gone } else { &mut kept };
        part.push_str(text);
    }
    (kept, gone)
}

fn folder_of(file: &str) -> &str {
    file[..file.rfind(['/', '\\']).unwrap_or(0)].trim_end_matches('\\')
}

/// Its folder right under the nearest folder of headers, such as `include/thrust`; or else its own.
fn library_of<'a>(file: &'a str, own_folders: &FxHashSet<&str>) -> Option<&'a str> {
    if own_folders.contains(folder_of(file)) {
        return None;
    }
    let folders = std::iter::successors(Some(folder_of(file)), |folder| Some(folder_of(folder)));
    let mut folders = folders.take_while(|folder| !folder.is_empty());
    let is_root = |folder: &str| own_folders.contains(folder) || folder.ends_with("include");
    folders.find(|folder| is_root(folder_of(folder))).or(Some(folder_of(file)))
}

/// The namespaces and classes that a text opens. The compiler would name a lost class too, but it
/// skips what follows a method of one, and so finds only one in each run.
fn scopes_in(text: &str) -> FxHashSet<&str> {
    let opened =
        pattern!(r"(?-u)(?:namespace|class|struct) (\w+)(?:::[\w:]+| final)?\s*(?:\{|:[\s\w])");
    opened.captures_iter(text).map(|found| found.extract::<1>().1[0]).collect()
}

fn names_any(outline: &Outline, piece: usize, scopes: &FxHashSet<&str>) -> bool {
    let mut pairs = outline.own(piece).zip(outline.own(piece).skip(1));
    outline.pieces[piece].kind != Kind::Namespace
        && pairs.any(|pair| match (pair.0.text, pair.1.text) {
            (name, "::") | ("namespace", name) => scopes.contains(name),
            _ => false,
        })
}

/// What is inside a piece that is gone goes too, and so does what names only such pieces.
fn spread(outline: &Outline, uses: &Uses, is_gone: &mut [bool]) {
    for piece in 0..is_gone.len() {
        let is_lost = |(name, at)| {
            let mut declarers = uses.declarers(name, at).peekable();
            declarers.peek().is_some() && declarers.all(|declarer| is_gone[declarer])
        };
        let found = &outline.pieces[piece];
        let goes = found.parent.is_some_and(|parent| is_gone[parent])
            || (found.kind != Kind::Namespace && uses.mentions(piece).any(is_lost));
        is_gone[piece] |= goes;
    }
}

/// The user's pieces on the lines that have errors.
fn refused_pieces(verdict: &Verdict, copies: &Copies, map: &LineMap) -> Vec<usize> {
    let lines = verdict.messages.lines().filter_map(|message| {
        let (place, text) = Place::split(message);
        let place = place.filter(|_| text.contains("error"))?;
        let line = place.line.checked_sub(1)?;
        Some(lines_span(copies.original_of(place.file)?, line, line))
    });
    let pieces = lines.flat_map(|line| map.pieces_on(&line));
    pieces.filter(|&piece| map.outline.pieces[piece].kind != Kind::Namespace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_is_a_scope_where_it_has_a_body() {
        let text = "namespace a::b { template <class T> class Tree final : Base<T> {}; \
            struct Later; struct Leaf {}; enum class Kind : int {}; struct Later::Part* p; }";
        assert_eq!(scopes_in(text), FxHashSet::from_iter(["a", "Tree", "Leaf", "Kind"]));
    }

    #[test]
    fn a_large_library_goes_but_not_the_standard_headers_that_it_included() {
        let large = "x".repeat(100);
        let files = [
            ("/p/a.cu", ""),
            ("/cuda/include/cuda_runtime.h", "runtime\n"),
            ("/usr/include/c++/cmath", "math\n"),
            ("/p/a.cu", "first\n"),
            ("/cuda/include/groups.h", "front\n"),
            ("/cuda/include/groups/detail/tile.h", &format!("{large}\n")),
            ("/usr/include/c++/string", &format!("string{large}\n")),
            ("/usr/include/c++/debug/debug.h", "debug\n"),
            ("/p/a.cu", ""),
            ("/p/third/include/gemm/warp/mma.h", &format!("{large}\n")),
            ("/p/util/small.h", "small\n"),
        ];
        let text = files.map(|(file, code)| format!("# 1 \"{file}\"\n{code}")).concat();
        let (kept, _) = split(&text, 100, &|it| it.starts_with("/p/"), &|it| it == "/p/a.cu");
        let code = kept.lines().filter(|line| !line.starts_with('#'));
        assert_eq!(
            code.map(|line| line.trim_end_matches('x')).collect::<Vec<_>>(),
            ["runtime", "math", "first", "string", "debug", "small"]
        );
    }

    #[test]
    fn code_goes_with_the_library_that_it_needs_however_indirectly() {
        let text = "using V = lib::vector; void f(V v) { g(); } \
            void h(int lib) { lib::sort(); V w; w.size(); g(lib); } void k() { f({}); g(); }";
        let (outline, lost) = (Outline::of(text), FxHashSet::from_iter(["lib"]));
        let mut is_gone: Vec<bool> =
            (0..outline.pieces.len()).map(|piece| names_any(&outline, piece, &lost)).collect();
        spread(&outline, &Uses::of(&outline), &mut is_gone);
        let left = outline.without((0..is_gone.len()).filter(|&piece| is_gone[piece]));
        assert_eq!(left.replace(' ', ""), "voidh(intlib){;;;g(lib);}voidk(){;g();}");
    }
}
