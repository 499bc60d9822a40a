//! Reads users' rules from disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::disk::{canonical, read_text};
use crate::rules::{RuleFolder, examples};

/// Each path is one rule's folder, or a folder of such folders.
pub fn read_rule_folders(paths: &[PathBuf]) -> Result<Vec<RuleFolder>> {
    let mut folders = Vec::new();
    for path in paths {
        let rules: Vec<PathBuf> = if path.join("rule.toml").exists() {
            vec![path.clone()]
        } else {
            entries(path)?.into_iter().filter(|entry| entry.is_dir()).collect()
        };
        ensure!(
            !rules.is_empty(),
            "`{}` holds no rule; a rule is a folder with a rule.toml",
            path.display()
        );
        folders.extend(
            rules.iter().map(|rule| read_rule(&canonical(rule))).collect::<Result<Vec<_>>>()?,
        );
    }
    Ok(folders)
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listing = folder
        .read_dir()
        .with_context(|| format!("cannot read the rule folder `{}`", folder.display()))?;
    let visible =
        listing.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<PathBuf> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

fn read_rule(folder: &Path) -> Result<RuleFolder> {
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut rule = RuleFolder {
        name: name_of(folder),
        path: Some(folder.to_owned()),
        files: Default::default(),
    };
    for prefix in ["", examples::FOLDER].into_iter().filter(|prefix| folder.join(prefix).is_dir()) {
        let is_ours = |path: &PathBuf| {
            path.extension().is_some_and(|name| {
                ["toml", "scm", "md", "cu", "cuh", "h"].iter().any(|known| name == *known)
            })
        };
        for path in entries(&folder.join(prefix))?.into_iter().filter(is_ours) {
            let (text, _) = read_text(&path)
                .map_err(|why| anyhow!("{} cannot be read: {why}", path.display()))?;
            rule.files.insert(format!("{prefix}{}", name_of(&path)), text.into());
        }
    }
    Ok(rule)
}
