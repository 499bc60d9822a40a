//! Puts the user's headers into the file that includes them. It evaluates no `#if`, so the text
//! means the same to every pass and every compiler. The files of a device link are put one after
//! another.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::disk::{canonical, is_system_folder};
use crate::syntax::directives::{DirectiveLine, HeaderName, groups};
use crate::syntax::{Include, SearchPath, Searched, SourceFile};
use crate::text::{Source, Span};
use crate::toolchain::Flags;
use crate::triage::copies::Sources;
use crate::triage::splice::{Splice, spliced};

/// A marker, followed by a number, that is put on its own line before each line that the failure is
/// known to need. It lets those lines be found again after preprocessing.
pub const SEED: &str = "deice_seed_";
const MAX_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 100;

pub fn flatten(
    sources: &dyn Sources,
    inputs: &[&Arc<Source>],
    flags: &Flags,
    seeds: &[&Span],
) -> Result<String> {
    let defined = flags
        .defines
        .iter()
        .filter_map(|(name, value)| Some((name.clone(), value.as_ref()?.replace("\\\"", "\""))));
    let mut flattener = Flattener {
        sources,
        search_path: SearchPath::of(Some(flags)),
        seeds,
        macros: defined.collect(),
        open: Vec::new(),
        certain: Vec::new(),
        bytes: 0,
    };
    let mut text = String::new();
    for name in &flags.pre_includes {
        match flattener.find(&format!("\"{name}\""), &flags.folder.join("any")) {
            Some(header) => text += &flattener.text_of(&header)?,
            None => text += &format!("#include <{name}>\n"),
        }
    }
    for input in inputs {
        text += &flattener.text_of(input)?;
    }
    Ok(text)
}

struct Flattener<'a> {
    sources: &'a dyn Sources,
    search_path: SearchPath<'a>,
    seeds: &'a [&'a Span],
    /// Those that stand for a header's name.
    macros: FxHashMap<String, String>,
    /// The files that are being read.
    open: Vec<PathBuf>,
    /// The guarded headers that are certain to have been included by this point, whichever way each
    /// `#if` goes. They are in the order of inclusion.
    certain: Vec<PathBuf>,
    bytes: usize,
}

impl Flattener<'_> {
    /// The user's header that an `#include` means by this.
    fn find(&self, spelling: &str, from: &Path) -> Option<Arc<Source>> {
        let spelling = self.macros.get(spelling).map_or(spelling, String::as_str);
        let HeaderName { name, is_quoted } = &HeaderName::parse(spelling)?;
        let include = Include { name, is_quoted: *is_quoted, from, search_path: self.search_path };
        // `-isystem` libraries are put in too, since the reproducer's reader may not have them.
        let mut candidates = include.candidates(|folder, how| {
            how == Searched::Directly || !is_system_folder(&canonical(folder))
        });
        candidates.find_map(|path| self.sources.source(&canonical(&path)).ok())
    }

    fn text_of(&mut self, source: &Arc<Source>) -> Result<String> {
        let (path, text) = (&source.path, source.text.as_str());
        if self.certain.contains(path) {
            return Ok(String::new());
        }
        self.bytes += text.len();
        ensure!(
            self.bytes < MAX_BYTES,
            "with its headers, the file is over {} MiB; take out some includes",
            MAX_BYTES >> 20
        );
        let directives = DirectiveLine::all(text);
        let is_once =
            |directive: &DirectiveLine| directive.name == "pragma" && directive.rest == "once";
        let (has_once, guard) = (directives.iter().any(is_once), guard(source, &directives));
        if has_once || guard.is_some() {
            self.certain.push(path.clone());
        } else if self.open.len() > MAX_DEPTH
            || self.open.iter().filter(|other| *other == path).count() > 1
        {
            return Ok(String::new());
        }
        self.open.push(path.clone());
        let seeds = self.seeds.iter().enumerate().filter(|(_, span)| span.path() == path);
        let mark = |(number, span): (usize, &&Span)| {
            let start = source.line_at(span.range.start).start;
            let start = directives
                .iter()
                .find(|directive| (start..=span.range.start).contains(&directive.range.start))
                .map_or(start, |directive| directive.range.end);
            (start..start, format!("\n{SEED}{number}\n"))
        };
        let mut splices: Vec<Splice> = seeds.map(mark).collect();
        // How many headers were certain where each open `#if` began.
        let mut conditions: Vec<usize> = Vec::new();
        for (index, directive) in directives.iter().enumerate() {
            match directive.name {
                _ if guard.is_some_and(|guard| guard.contains(&index)) => {}
                _ if directive.opens() => conditions.push(self.certain.len()),
                _ if directive.is_conditional() => {
                    self.certain.truncate(conditions.last().copied().unwrap_or(usize::MAX));
                    if directive.closes() {
                        conditions.pop();
                    }
                }
                _ if is_once(directive) => splices.push((directive.range.clone(), String::new())),
                "define" => {
                    if let Some((name, value)) = directive.definition()
                        && HeaderName::parse(value).is_some()
                    {
                        self.macros.insert(name.into(), value.into());
                    }
                }
                "include" => {
                    if let Some(header) = self.find(directive.rest, path) {
                        splices.push((directive.range.clone(), self.text_of(&header)?));
                    }
                }
                _ => {}
            }
        }
        self.open.pop();
        let text = spliced(text, splices).replace("\r\n", "\n");
        let once = format!(
            "DEICE_ONCE_{:X}",
            xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes())
        );
        Ok(if has_once {
            format!("#ifndef {once}\n#define {once}\n{text}\n#endif\n")
        } else {
            text + "\n"
        })
    }
}

/// The places in `directives` of the `#ifndef` and the `#endif` of an include guard.
fn guard(source: &Arc<Source>, directives: &[DirectiveLine]) -> Option<[usize; 2]> {
    SourceFile::new(Arc::clone(source)).guard()?;
    groups(directives).pop()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::disk::read_text;

    struct OnDisk;

    impl Sources for OnDisk {
        fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
            read_text(path).map(|(text, encoding)| Source::new(path, text, encoding))
        }
    }

    #[test]
    fn a_header_is_put_in_wherever_it_may_be_the_first_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| canonical(&folder.path().join(name));
        let main = "#if A\n#include \"g.h\"\n#endif\n#include \"g.h\"\n#include \"g.h\"\n\
            #include <vector>\n#define LIST \"list.h\"\n#include LIST\n#include \"list.h\"\n";
        let files = [
            ("main.cu", main),
            ("g.h", "#ifndef G\n#define G\n#include \"g.h\"\nint guarded;\n#endif\n"),
            ("list.h", "ITEM(1)"),
            ("forced.h", "int forced;"),
        ];
        for (name, text) in files {
            std::fs::write(path(name), text).unwrap();
        }
        let sources = OnDisk;
        let flags = Flags::parse(&["-include".into(), "forced.h".into()], folder.path()).unwrap();
        let flat =
            flatten(&sources, &[&sources.source(&path("main.cu")).unwrap()], &flags, &[]).unwrap();
        let counts = ["int forced", "int guarded", "ITEM", "#include"]
            .map(|word| flat.matches(word).count());
        assert_eq!(counts, [1, 2, 2, 1], "{flat}");
    }
}
