//! The options that say how a project is built, which several commands share.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use crate::terminal::note;
use crate::toolchain::{Flags, ReleaseSet, Sourced};
use crate::workspace::{Settings, Workspace, first_ignored, is_configuration, spelled_build};

#[derive(clap::Args)]
#[group(id = "project")]
pub struct Options {
    /// Files, and folders to search for CUDA files
    #[arg(default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// The CUDA release: 12.4, 13 for all of 13.x, a list (11.8,12.4), a range (>=11.8) or `all` [default: from
    /// deice.toml, the build, or your nvcc]
    #[arg(long, value_name = "RELEASES")]
    pub cuda: Option<ReleaseSet>,
    /// Only this configuration of the build, such as Debug
    #[arg(long, value_name = "NAME")]
    pub configuration: Option<String>,
    /// A build file or build folder, in place of those that are found
    #[arg(long, value_name = "PATH")]
    pub build: Vec<PathBuf>,
    /// nvcc's flags, in place of the project's
    #[arg(last = true, value_name = "NVCC_FLAGS")]
    pub flags: Vec<String>,
}

impl Options {
    pub fn overrides(&self, here: &Path) -> Result<Settings> {
        let flags = if self.flags.is_empty() {
            None
        } else {
            Some(Flags::parse(&self.flags, here).map_err(|why| anyhow!(why))?)
        };
        Ok(Settings {
            cuda: self.cuda.clone().map(|releases| Sourced::new(releases, "--cuda")),
            flags: flags.map(|flags| Sourced::new(Arc::new(flags), "the command line")),
            configuration: self.configuration.clone(),
            build: self.build.iter().map(|path| spelled_build(path)).collect(),
            ..Settings::default()
        })
    }

    pub fn roots(&self, here: &Path) -> Vec<PathBuf> {
        let mut roots: Vec<PathBuf> =
            self.paths.iter().filter(|path| path.is_dir()).cloned().collect();
        if roots.len() < self.paths.len() {
            roots.push(here.to_owned());
        }
        roots
    }

    pub fn files(&self, workspace: &Workspace) -> Result<Vec<PathBuf>> {
        let files = workspace.project.discover(&self.paths)?;
        self.check_configuration(workspace, &files)?;
        if files.is_empty()
            && let Some(ignored) = self.paths.iter().find_map(|folder| first_ignored(folder))
        {
            note(format_args!(
                "note: {} is hidden, or ignored by a .gitignore; name it or its folder to check it",
                ignored.display()
            ));
        }
        Ok(files)
    }

    pub fn check_configuration(&self, workspace: &Workspace, files: &[PathBuf]) -> Result<()> {
        if let Some(wanted) = &self.configuration {
            let known = files
                .iter()
                .map(|file| workspace.project.configurations(file))
                .collect::<Result<Vec<_>>>()?;
            let known = Vec::from_iter(known.into_iter().flatten().collect::<BTreeSet<_>>());
            if !known.is_empty() && !known.iter().any(|name| is_configuration(name, wanted)) {
                bail!("the build has no configuration `{wanted}`; it has {}", known.join(", "));
            }
        }
        Ok(())
    }
}
