//! From the names in a log, which may be another machine's, to the files and lines on this one.

use std::path::{Path, PathBuf};

use super::paths::is_local;
use crate::disk::canonical;
use crate::facts::functions;
use crate::log::Failure;
use crate::rules::fixes::Project;
use crate::syntax::{Decl, Node, Unit};
use crate::text::{Encoding, Source, Span, components, file_name, has_extension, is_header};
use crate::toolchain::{Target, demangled, unqualified};
use crate::workspace::Workspace;

/// A kernel's name that more files mention than this does not point to one of them.
const MAX_SEARCHED: usize = 20;

pub struct Sources<'a> {
    pub workspace: &'a Workspace,
    pub folders: &'a [PathBuf],
}

pub struct Definition {
    pub name: Span,
    pub whole: Span,
}

impl Sources<'_> {
    /// Finds the file by its name, or else by its object's name or by the kernel that it defines.
    pub fn compiled_file(&self, failure: &Failure) -> Option<PathBuf> {
        if let Some(source) = &failure.source {
            return self.find(source, failure.folder.as_deref());
        }
        let beside_object = || {
            self.find(
                &format!("{}.cu", failure.object.as_ref()?.rsplit_once('.')?.0),
                failure.folder.as_deref(),
            )
        };
        beside_object()
            .or_else(|| self.file_defining(failure.kernel.as_deref()?, &failure.target()))
    }

    pub fn named_line(&self, failure: &Failure) -> Option<Span> {
        let (path, line) = failure.place.as_ref()?;
        // An assertion in a system header is not the user's to look at, and no file of the project
        // stands for it.
        if path.starts_with("/usr/include/") || path.contains("Program Files") {
            return None;
        }
        let file = self.workspace.sources.file(&self.find(path, failure.folder.as_deref())?)?;
        let text = &file.source.text;
        let start: usize =
            text.split_inclusive('\n').take(line.checked_sub(1)?).map(str::len).sum();
        if start >= text.len() {
            return None;
        }
        let range = file.source.line_at(start);
        Some(Span::new(
            &file.source,
            range.start + file.source.indentation_at(start).len()..range.end,
        ))
    }

    pub fn find(&self, path: &str, folder: Option<&str>) -> Option<PathBuf> {
        let portable = path.replace('\\', "/");
        let bases = folder.map(PathBuf::from).into_iter().chain(self.folders.iter().cloned());
        let as_written =
            bases.map(|base| base.join(&portable)).find(|path| is_local(path) && path.is_file());
        let whole = format!("{}/{path}", folder.unwrap_or_default());
        as_written
            .or_else(|| self.folders.iter().find_map(|near| self.most_alike(&whole, near)))
            .map(|path| canonical(&path))
            // A log may name any file, and the file's lines get printed, so only code is accepted.
            .filter(|path| {
                is_header(path) || has_extension(path, &["cu", "cpp", "cc", "cxx", "c", "ptx"])
            })
    }

    /// The project's file whose path ends most like this one. `None` if there is a tie.
    fn most_alike(&self, path: &str, folder: &Path) -> Option<PathBuf> {
        let name = file_name(path);
        let likeness = |file: &PathBuf| {
            file.iter()
                .rev()
                .zip(components(path).rev())
                .take_while(|(own, logged)| own == logged)
                .count()
        };
        let mut files = self.workspace.sources.files_named(name, &folder.join(name));
        let best = files.iter().map(likeness).max()?;
        files.retain(|file| likeness(file) == best);
        if files.len() == 1 { files.pop() } else { None }
    }

    fn file_defining(&self, kernel: &str, target: &Target) -> Option<PathBuf> {
        let name = unqualified(kernel).pop()?;
        let near = Source::new(self.folders.first()?.join(&name), "", Encoding::Utf8);
        let mut files = self.workspace.sources.files_mentioning(&name, &near);
        if files.len() > MAX_SEARCHED {
            return None;
        }
        files.retain(|file| {
            self.kernel(kernel, &file.path, target)
                .is_some_and(|definition| definition.name.path() == file.path)
        });
        if let [only] = &files[..] { Some(only.path.clone()) } else { None }
    }

    /// A kernel's definition, in a file or one of its headers.
    pub fn kernel(&self, symbol: &str, file: &Path, target: &Target) -> Option<Definition> {
        let mut scopes = unqualified(symbol);
        let name = scopes.pop()?;
        let unit = Unit::new(
            &self.workspace.sources.file(file)?,
            *target.passes().first()?,
            &*self.workspace.sources,
        );
        let declarations =
            unit.items_declaring(&name).flat_map(|item| item.root().declarations_of(&name));
        let signature = demangled(symbol);
        let parameters = parameters(&signature);
        // Overloads are told apart by their namespace, then by the number and the words of their
        // parameters.
        let likeness = |decl: &Decl| {
            let qualifiers = decl.name.qualifiers().into_iter().map(|qualifier| qualifier.text());
            let own_scopes =
                decl.node.item.namespace.iter().map(|scope| scope.as_str()).chain(qualifiers);
            let own: Vec<_> = functions::parameters(decl.node).collect();
            let is_spelt = |(own, logged): &(&Node, &&str)| {
                own.field("type").is_some_and(|node| logged.contains(node.text()))
                    && own.text().contains('*') == logged.contains('*')
            };
            (
                own_scopes.eq(scopes.iter().map(String::as_str)),
                own.len() == parameters.len(),
                own.iter().zip(&parameters).filter(is_spelt).count(),
            )
        };
        let best = declarations
            .filter(|decl| decl.node.is("function_definition"))
            .min_by_key(|decl| std::cmp::Reverse(likeness(decl)))?;
        Some(Definition { name: best.name.unqualified().span(), whole: best.node.span() })
    }
}

/// The types in the last brackets of a demangled name.
fn parameters(signature: &str) -> Vec<&str> {
    if !signature.ends_with(')') {
        return Vec::new();
    }
    let mut depth = 0;
    let mut end = signature.len() - 1;
    let mut found = Vec::new();
    for (at, character) in signature.char_indices().rev() {
        depth +=
            i32::from(matches!(character, ')' | '>')) - i32::from(matches!(character, '(' | '<'));
        if depth == 0 || depth == 1 && character == ',' {
            found.extend(signature.get(at + 1..end).filter(|parameter| !parameter.is_empty()));
            end = at;
        }
        if depth == 0 {
            break;
        }
    }
    found.reverse();
    found
}
