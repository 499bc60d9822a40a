//! Rules' pages as files in the user's cache folder, so that a diagnostic's link works offline.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use tower_lsp_server::ls_types::{CodeDescription, Uri};

use crate::disk::write_file;
use crate::rules::Rule;

#[derive(Default)]
pub struct Pages(RefCell<Vec<(Arc<Rule>, Option<CodeDescription>)>>);

impl Pages {
    /// `None` where the cache cannot be written; the hover still shows the page.
    pub fn link(&self, rule: &Arc<Rule>) -> Option<CodeDescription> {
        let mut known = self.0.borrow_mut();
        if let Some((_, link)) = known.iter().find(|(other, _)| Arc::ptr_eq(other, rule)) {
            return link.clone();
        }
        let link = write(rule).and_then(Uri::from_file_path).map(|href| CodeDescription { href });
        known.push((Arc::clone(rule), link.clone()));
        link
    }
}

fn write(rule: &Rule) -> Option<PathBuf> {
    let page = rule.page();
    // By content, since other projects and other versions of deice have other pages of the same
    // name.
    let content = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(page.as_bytes()));
    let folder = dirs::cache_dir()?.join("deice").join("pages").join(content);
    let file = folder.join(format!("{}.md", rule.name()));
    if !file.is_file() {
        std::fs::create_dir_all(&folder).ok()?;
        // It fails if another thread has just written the page.
        let _ = write_file(&file, page.as_bytes());
    }
    file.is_file().then_some(file)
}
