//! Folders for a compiler to work in.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::cleanup::CleanupGuard;
use crate::text::pattern;
use crate::toolchain::is_disk_full;

/// It is removed when this is dropped, and even if deice is killed.
pub struct ScratchFolder {
    folder: TempDir,
    _cleanup: CleanupGuard,
}

impl ScratchFolder {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("deice-")
            .tempdir()
            .context("cannot create a scratch folder; point TMPDIR at a writable one with room")?;
        // The sleep gives the other guards time to kill the compilers.
        let cleanup = CleanupGuard::new(r#"sleep 1; rm -rf -- "$1""#, folder.path());
        Ok(Self { folder, _cleanup: cleanup })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// A compiler that could not write its files has said nothing about the code. It may blame the
/// code, or even crash. `is_in_source` tells whether the user's own text speaks of a full disk,
/// which the compiler may merely repeat.
pub fn ensure_room(
    folder: &Path,
    output_of_failure: &str,
    is_in_source: impl Fn() -> bool,
) -> Result<()> {
    const PROBE_FILES: usize = 16;
    const PROBE_BYTES: usize = 4096;
    let is_own_wording = |line: &str| {
        pattern!("when writing output to|error while writing|IO failure on").is_match(line)
    };
    let complaint = output_of_failure
        .lines()
        .find(|line| is_disk_full(line) && (is_own_wording(line) || !is_in_source()));
    // Some stages do not say why they could not write. nvcc has removed its temporary files by now,
    // so this makes as many.
    let probe = || -> std::io::Result<Vec<File>> {
        let filled = |mut file: File| file.write_all(&[1; PROBE_BYTES]).map(|()| file);
        (0..PROBE_FILES).map(|_| filled(tempfile::tempfile_in(folder)?)).collect()
    };
    let Some(why) =
        complaint.map(str::to_owned).or_else(|| probe().err().map(|error| error.to_string()))
    else {
        return Ok(());
    };
    bail!(
        "the compiler could not run, since its scratch folder has no room ({why}); free some \
         space, or point TMPDIR at a larger disk"
    )
}
