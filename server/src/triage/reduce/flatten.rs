//! Puts the user's headers into the file that includes them. It evaluates no `#if`, so the text means the same to
//! every pass and every compiler.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;

use crate::disk::canonical;
use crate::text::{Source, Span};
use crate::toolchain::{Flag, Flags};
use crate::triage::arguments::is_system_folder;
use crate::triage::directives::{Directive, Splice, groups, spliced};
use crate::workspace::Workspace;

/// With a number after it, it stands on a line of its own before each line that the failure is known to need.
pub const SEED: &str = "deice_seed_";
const MAX_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 100;

pub fn flatten(workspace: &Workspace, main: &Arc<Source>, flags: &Flags, seeds: &[&Span]) -> Result<String> {
    // A library that comes by `-isystem` is no more on the reader's machine than the user's own headers are.
    let libraries = Flag::all(&flags.arguments).filter(|flag| flag.name == "-isystem");
    let libraries =
        libraries.flat_map(|flag| flag.value.unwrap_or_default().split(',')).map(|it| flags.folder.join(it));
    let folders = flags.include_dirs.iter().cloned().chain(libraries).map(|it| canonical(&it));
    let defined =
        flags.defines.iter().filter_map(|(name, value)| Some((name.clone(), value.as_ref()?.replace("\\\"", "\""))));
    let mut flattener = Flattener {
        workspace,
        folders: folders.filter(|it| !is_system_folder(it)).collect(),
        seeds,
        macros: defined.collect(),
        open: Vec::new(),
        certain: Vec::new(),
        bytes: 0,
    };
    let mut text = String::new();
    for name in &flags.pre_includes {
        match flattener.find(&format!("\"{name}\""), &flags.folder) {
            Some(header) => text += &flattener.text_of(&header)?,
            None => text += &format!("#include <{name}>\n"),
        }
    }
    Ok(text + &flattener.text_of(main)?)
}

struct Flattener<'a> {
    workspace: &'a Workspace,
    folders: Vec<PathBuf>,
    seeds: &'a [&'a Span],
    /// Those that stand for a header's name.
    macros: FxHashMap<String, String>,
    /// The files that are being read.
    open: Vec<PathBuf>,
    /// The guarded headers that have been read whenever this place is, in order.
    certain: Vec<PathBuf>,
    bytes: usize,
}

impl Flattener<'_> {
    /// The user's header that an `#include` means by this.
    fn find(&self, spelling: &str, beside: &Path) -> Option<Arc<Source>> {
        let spelling = self.macros.get(spelling).map_or(spelling, String::as_str);
        let name = spelling.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
        let folders =
            spelling.starts_with('"').then_some(beside).into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| canonical(&folder.join(name))).find_map(|path| self.workspace.source(&path).ok())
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
        let directives = Directive::all(text);
        let is_once = |it: &Directive| it.name == "pragma" && it.rest == "once";
        let (has_once, guard) = (directives.iter().any(is_once), guard(text, &directives));
        if has_once || guard.is_some() {
            self.certain.push(path.clone());
        } else if self.open.len() > MAX_DEPTH || self.open.iter().filter(|it| *it == path).count() > 1 {
            return Ok(String::new());
        }
        self.open.push(path.clone());
        let seeds = self.seeds.iter().enumerate().filter(|(_, span)| span.path() == path);
        let mark = |(number, span): (usize, &&Span)| {
            let start = source.line_at(span.range.start).start;
            let start = directives
                .iter()
                .find(|it| (start..=span.range.start).contains(&it.range.start))
                .map_or(start, |it| it.range.end);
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
                    conditions.pop_if(|_| directive.closes());
                }
                _ if is_once(directive) => splices.push((directive.range.clone(), String::new())),
                "define" => {
                    let named = directive
                        .rest
                        .split_once([' ', '\t'])
                        .map(|(name, value)| (name.into(), value.trim().to_owned()));
                    self.macros.extend(named.filter(|(_, value)| value.starts_with(['"', '<'])));
                }
                "include" => {
                    if let Some(header) = self.find(directive.rest, path.parent().unwrap_or(path)) {
                        splices.push((directive.range.clone(), self.text_of(&header)?));
                    }
                }
                _ => {}
            }
        }
        self.open.pop();
        let text = spliced(text, splices).replace("\r\n", "\n");
        let once = format!("DEICE_ONCE_{:X}", xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes()));
        Ok(if has_once { format!("#ifndef {once}\n#define {once}\n{text}\n#endif\n") } else { text + "\n" })
    }
}

/// The `#ifndef` and the `#endif` of an include guard around a whole file.
fn guard(text: &str, directives: &[Directive]) -> Option<[usize; 2]> {
    let [first, second, .., last] = directives else { return None };
    let has_code = |range| crate::syntax::Lexer::code(text, range).next().is_some();
    let is_guard = first.name == "ifndef"
        && second.name == "define"
        && first.words.first() == second.words.first()
        && groups(directives).last().is_some_and(|group| group[..] == [0, directives.len() - 1])
        && !has_code(0..first.range.start)
        && !has_code(last.range.end..text.len());
    is_guard.then_some([0, directives.len() - 1])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Settings;

    #[test]
    fn a_header_is_put_in_wherever_it_may_be_the_first_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| canonical(&folder.path().join(name));
        let main = "#if A\n#include \"g.h\"\n#endif\n#include \"g.h\"\n#include \"g.h\"\n#include <vector>\n\
                    #define LIST \"list.h\"\n#include LIST\n#include \"list.h\"\n";
        let files = [
            ("main.cu", main),
            ("g.h", "#ifndef G\n#define G\n#include \"g.h\"\nint guarded;\n#endif\n"),
            ("list.h", "ITEM(1)"),
            ("forced.h", "int forced;"),
        ];
        files.iter().for_each(|(name, text)| std::fs::write(path(name), text).unwrap());
        let workspace = Workspace::new(Settings::default(), Vec::new());
        let flags = Flags::parse(&["-include".into(), "forced.h".into()], folder.path()).unwrap();
        let flat = flatten(&workspace, &workspace.source(&path("main.cu")).unwrap(), &flags, &[]).unwrap();
        let counts = ["int forced", "int guarded", "ITEM", "#include"].map(|word| flat.matches(word).count());
        assert_eq!(counts, [1, 2, 2, 1], "{flat}");
    }
}
