//! `compile_commands.json`.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::cmake::Cache;
use super::command::invocations;
use super::{Build, Compilation, Disk, folder_of, paths, problem};
use crate::text::{Columns, Position, Quoting, Source, Span, with_slashes};
use crate::toolchain::Host;

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(default, borrow)]
    directory: Cow<'a, str>,
    #[serde(borrow)]
    file: Cow<'a, str>,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

pub fn read(file: &Arc<Source>, disk: &dyn Disk) -> Build {
    // A tool that is about to write the file empties it first.
    if file.text.trim().is_empty() {
        return Build::default();
    }
    let entries: Vec<&RawValue> = match serde_json::from_str(&file.text) {
        Ok(entries) => entries,
        Err(why) => {
            let line = Position { line: why.line().saturating_sub(1), column: 0 };
            let at = file.lines().offset(&file.text, line, Columns::Characters);
            return Build::broken(
                Span::new(file, at..at),
                format!("it is not a JSON list of commands ({why})"),
            );
        }
    };
    let mut reader = Reader { file, disk, caches: FxHashMap::default(), moved: None };
    let mut build = Build::default();
    for text in entries
        .iter()
        .map(|entry| entry.get())
        .filter(|text| text.contains("nvcc") || text.contains("cu"))
    {
        let start = text.as_ptr() as usize - file.text.as_ptr() as usize;
        let at = Span::new(file, start..start);
        match reader.compilation(text, &at) {
            Ok(found) => build.compilations.extend(found),
            Err(why) => build.problems.push(problem(at, why)),
        }
    }
    build
}

struct Reader<'a> {
    file: &'a Source,
    disk: &'a dyn Disk,
    caches: FxHashMap<PathBuf, Option<Cache>>,
    /// Where the project was when the file was written, as in a container, and where it is now.
    moved: Option<(String, String)>,
}

impl Reader<'_> {
    fn compilation(&mut self, text: &str, at: &Span) -> Result<Option<Compilation>, String> {
        let entry: Entry =
            serde_json::from_str(text).map_err(|why| format!("in this entry, {why}"))?;
        let words = match (entry.arguments, entry.command) {
            (Some(words), _) => words,
            (None, Some(line)) if Quoting::of(&line) == Quoting::Windows => {
                Quoting::Windows.split(&line)?
            }
            (None, Some(line)) => Quoting::of(&entry.directory).split(&line)?,
            (None, None) => return Err("this entry has neither `command` nor `arguments`".into()),
        };
        let is_absolute =
            entry.file.starts_with(['/', '\\']) || Quoting::of(&entry.file) == Quoting::Windows;
        let written = if is_absolute {
            entry.file.to_string()
        } else {
            format!("{}/{}", entry.directory, entry.file)
        };
        let folder = paths::join(folder_of(self.file), &entry.directory);
        if invocations(&words, &folder).iter().all(|invocation| invocation.sources.is_empty()) {
            return Ok(None);
        }
        // With no `directory`, the join above has put a slash before a relative path.
        let written = match written.strip_prefix('/') {
            Some(relative) if !is_absolute && entry.directory.is_empty() => relative,
            _ => &written,
        };
        let Some(source) = self.locate(written) else {
            return Ok(None);
        };
        let words: Vec<String> = words.iter().map(|word| self.relocated(word)).collect();
        let folder = paths::join(folder_of(self.file), &self.relocated(&entry.directory));
        let Some(run) = invocations(&words, &folder)
            .into_iter()
            .find(|invocation| !invocation.sources.is_empty())
        else {
            return Ok(None);
        };
        let of_generator =
            run.arguments.iter().find_map(|word| word.strip_prefix("-DCMAKE_INTDIR="));
        let of_generator = of_generator.map(|name| name.trim_matches(['"', '\\']).to_owned());
        let file = self.file;
        let disk = self.disk;
        let cache = self
            .caches
            .entry(folder)
            .or_insert_with_key(|folder| Cache::of_database(file, folder, disk));
        Ok(Some(Compilation {
            source,
            configuration: of_generator.or_else(|| cache.as_ref()?.build_type()),
            arguments: run.arguments.into(),
            folder: run.folder,
            compiler: run.compiler,
            host: (Quoting::of(&entry.directory) == Quoting::Windows).then_some(Host::Windows),
            release: cache.as_ref().and_then(|cache| cache.release.clone()),
            origin: at.clone(),
            product: run.output,
            conditions: Vec::new(),
        }))
    }

    fn relocated(&self, text: &str) -> String {
        let Some((old, new)) = &self.moved else { return text.to_owned() };
        let plain = text.replace('\\', "/");
        let start = ["-I", "-isystem="]
            .into_iter()
            .find(|option| plain.starts_with(option))
            .map_or(0, str::len);
        match plain[start..]
            .strip_prefix(old)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            Some(rest) => format!("{}{new}{rest}", &plain[..start]),
            None => text.to_owned(),
        }
    }

    /// A path that is not on this machine is sought by its longest tail, near the database.
    fn locate(&mut self, written: &str) -> Option<PathBuf> {
        let home = folder_of(self.file);
        if let Some(found) = paths::existing(home, &self.relocated(written), self.disk) {
            return Some(found);
        }
        let plain = with_slashes(&paths::join(Path::new(""), written));
        let tails = plain
            .match_indices('/')
            .map(|(at, _)| plain.split_at(at))
            .filter(|(head, _)| !head.is_empty());
        // A deleted file of a project that has not moved must not be mistaken for its namesake.
        let mut tails = tails.filter(|(head, _)| {
            self.moved.is_none() && !self.disk.exists(&paths::join(home, head))
        });
        let (old, new, found) = tails.find_map(|(head, tail)| {
            let mut bases = home.ancestors().take(4);
            bases.find_map(|base| Some((head, base, paths::existing(base, &tail[1..], self.disk)?)))
        })?;
        self.moved = Some((old.to_owned(), with_slashes(new)));
        Some(found)
    }
}
