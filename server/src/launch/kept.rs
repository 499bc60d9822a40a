//! What a compile reads: kept for a triage, since pip deletes it, and watched for changes.

use std::path::Path;
use std::sync::Arc;

use super::describe::digest;
use super::store::Record;
use crate::disk::{canonical, read_text, stamp};
use crate::project::record::{Entry, KEPT, Kept};
use crate::text::Source;
use crate::toolchain::Flags;
use crate::triage::{Inputs, Sources};

/// A failure in a PyTorch extension takes megabytes of headers with it.
const MAX_KEPT: usize = 8;

struct OnDisk;

impl Sources for OnDisk {
    fn source(&self, path: &Path) -> Result<Arc<Source>, String> {
        read_text(path).map(|(text, encoding)| Source::new(path, text, encoding))
    }
}

fn inputs(entry: &Entry) -> Option<Inputs> {
    let flags = Flags::parse(&entry.flags(|_, _| false), &entry.folder).ok()?;
    Inputs::gather(&OnDisk, &entry.sources, &flags).ok()
}

pub fn keep(record: &Record, entry: &Entry) -> Option<Kept> {
    let (inputs, all) = (inputs(entry)?, record.folder.join(KEPT));
    let _lock = record.lock("keeping").ok()?;
    std::fs::create_dir_all(&all).ok()?;
    discard(record, entry);
    let mut older: Vec<_> = all.read_dir().ok()?.flatten().map(|it| it.path()).collect();
    older.sort_by_key(|folder| std::cmp::Reverse(stamp(folder)));
    for folder in older.iter().skip(MAX_KEPT - 1) {
        let _ = std::fs::remove_dir_all(folder);
    }
    let (sources, flags) = inputs.copy_to(&record.kept(entry)).ok()?;
    Some(Kept { sources, flags })
}

pub fn discard(record: &Record, entry: &Entry) {
    // Mostly there is none.
    let _ = std::fs::remove_dir_all(record.kept(entry));
}

/// Changes with the source, its own headers, the flags and the compiler.
pub fn fingerprint(entry: &Entry) -> String {
    let inputs = inputs(entry);
    let texts: Vec<String> =
        inputs.iter().flat_map(Inputs::sources).map(|source| digest(&source.text)).collect();
    // A link has no sources, and its objects stand for them.
    let objects = entry.arguments.iter().filter(|_| entry.sources.is_empty());
    let objects = objects.map(|word| entry.folder.join(word));
    let objects: Vec<_> =
        objects.filter(|it| Some(it) != entry.output.as_ref()).map(|it| stamp(&it)).collect();
    let compiler = (canonical(&entry.compiler), stamp(&entry.compiler), &entry.release);
    digest(format!("{texts:?} {objects:?} {:?} {compiler:?}", entry.flags(|_, _| false)))
}
