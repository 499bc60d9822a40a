//! When each document last changed, as the message loop sees it: the session may lag behind.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::Uri;

use super::uri::Address;
use crate::sync::lock;

#[derive(Default)]
pub struct Edits(Mutex<(u64, FxHashMap<Address, u64>)>);

impl Edits {
    pub fn now(&self) -> u64 {
        lock(&self.0).0
    }

    pub fn note(&self, uri: &Uri) {
        let (now, latest) = &mut *lock(&self.0);
        *now += 1;
        latest.insert(Address::of(uri), *now);
    }

    pub fn ensure_none_since(&self, moment: u64, uri: &Uri) -> Result<()> {
        let has_changed =
            lock(&self.0).1.get(&Address::of(uri)).is_some_and(|&latest| latest > moment);
        if has_changed { Err(Error::content_modified()) } else { Ok(()) }
    }
}
