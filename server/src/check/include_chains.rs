//! Notes which `#include` of the checked file leads to each header, so that an editor can point at
//! it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::syntax::{Headers, Include, SourceFile};

pub struct IncludeChains<'a> {
    main_file: &'a Path,
    headers: &'a dyn Headers,
    /// Includes are followed depth first, so the main file's latest one leads to whatever is being
    /// read.
    latest: RefCell<SmolStr>,
    names: RefCell<FxHashMap<*const SourceFile, (Arc<SourceFile>, SmolStr)>>,
}

impl<'a> IncludeChains<'a> {
    pub fn new(main_file: &'a Path, headers: &'a dyn Headers) -> Self {
        Self { main_file, headers, latest: RefCell::default(), names: RefCell::default() }
    }

    pub fn into_names(self) -> FxHashMap<PathBuf, SmolStr> {
        self.names
            .into_inner()
            .into_values()
            .map(|(header, name)| (header.source.path.clone(), name))
            .collect()
    }
}

impl Headers for IncludeChains<'_> {
    fn find(&self, include: &Include) -> Result<Option<Arc<SourceFile>>, String> {
        if include.from.as_os_str() == self.main_file.as_os_str() {
            self.latest.replace(include.name.into());
        }
        let found = self.headers.find(include)?;
        if let Some(header) = &found {
            let chain = || (Arc::clone(header), self.latest.borrow().clone());
            self.names.borrow_mut().entry(Arc::as_ptr(header)).or_insert_with(chain);
        }
        Ok(found)
    }
}
