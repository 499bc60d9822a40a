//! All that a compile reads of the user's, for those who must keep it or notice a change in it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::arguments::{Places, for_scratch};
use super::copies::{Copies, ROOT, Sources, Texts};
use crate::disk::{canonical, is_system_folder};
use crate::text::Source;
use crate::toolchain::{Flag, Flags};

pub struct Inputs {
    copies: Copies,
    flags: Flags,
}

impl Inputs {
    pub fn gather(sources: &dyn Sources, files: &[PathBuf], flags: &Flags) -> Result<Self> {
        // A library that comes by `-isystem` may be deleted with the sources, as under pip.
        let as_own = |flag: Flag| match flag.value {
            Some(folder)
                if flag.name == "-isystem"
                    && !is_system_folder(&canonical(&flags.folder.join(folder))) =>
            {
                vec![format!("-I{folder}")]
            }
            _ => flag.words.to_vec(),
        };
        let (libraries, others): (Vec<Flag>, Vec<Flag>) =
            Flag::all(&flags.arguments).partition(|flag| flag.name == "-isystem");
        let arguments: Vec<String> = others.into_iter().chain(libraries).flat_map(as_own).collect();
        let flags = Flags::parse(&arguments, &flags.folder).map_err(anyhow::Error::msg)?;
        Ok(Self { copies: Copies::gather(sources, files, &flags)?, flags })
    }

    pub fn sources(&self) -> Vec<&Arc<Source>> {
        self.copies.sources()
    }

    /// Copies them into a new folder. Returns the files to compile there, and their flags.
    pub fn copy_to(&self, folder: &Path) -> Result<(Vec<PathBuf>, Vec<String>)> {
        let draft = tempfile::tempdir_in(folder.parent().unwrap_or(folder))?;
        self.copies.write(draft.path(), None, &Texts::new())?;
        std::fs::rename(draft.path().join(ROOT), folder)?;
        let moved = |place: &Path| folder.join(place.strip_prefix(ROOT).unwrap_or(place));
        let copy_of = |path: &Path| self.copies.copy_of(path).map(|place| moved(&place));
        let places = Places { copy_of: &copy_of, keeps_toolkit_headers: true };
        let files = self.copies.input_places.iter().map(|place| moved(place)).collect();
        Ok((files, for_scratch(&self.flags, &places)))
    }
}
