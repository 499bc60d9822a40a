//! The hidden command in which a triage has NVRTC compile.

use std::path::PathBuf;

use anyhow::Result;

use super::Verdict;
use crate::driver::nvrtc;
use crate::terminal::print;

#[derive(clap::Args)]
pub struct Options {
    library: PathBuf,
    #[arg(long)]
    name: Vec<String>,
    #[arg(last = true)]
    options_and_file: Vec<String>,
}

pub fn run(Options { library, name, options_and_file }: &Options) -> Result<Verdict> {
    let (compiles, output) = match options_and_file.split_last() {
        Some((file, options)) => nvrtc::compile(library, file, name, options)?,
        None => (true, nvrtc::banner(library)?),
    };
    print(&output)?;
    Ok(Verdict::of(!compiles))
}
