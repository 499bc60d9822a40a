//! The files that are measured: copies of `block.cu`, each with names of its own so that no two share a tree.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

const BLOCK: &str = include_str!("block.cu");

const PRELUDE: &str = "#include <cstdio>\n#include <vector>\n\
    #define CHECK(call) do { if ((call) != cudaSuccess) std::puts(#call); } while (0)\n";

/// The number that edits change. It stands in the body of a kernel.
pub const EDITED_NUMBER: &str = "1000";

/// A file of about this many lines.
pub fn source(name: usize, lines: usize) -> String {
    let blocks = (0..lines / BLOCK.lines().count())
        .map(|block| BLOCK.replace("_ID", &format!("_{name}_{block}")));
    std::iter::once(PRELUDE.to_owned()).chain(blocks).collect()
}

pub fn file_name(index: usize) -> String {
    format!("part{index}.cu")
}

pub fn project(files: usize, lines: usize, settings: &str) -> Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("deice-speed").tempdir()?;
    fs::write(folder.path().join("deice.toml"), settings)?;
    (0..files).try_for_each(|index| {
        fs::write(folder.path().join(file_name(index)), source(index, lines))
    })?;
    Ok(folder)
}

pub fn first_file(project: &Path) -> std::path::PathBuf {
    project.join(file_name(0))
}
