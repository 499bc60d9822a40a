//! The rule pages for what each document shows. The message loop answers from them, so a hover
//! does not queue behind a check.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tokio::sync::Notify;
use tower_lsp_server::ls_types::{
    Hover, HoverContents, MarkupContent, MarkupKind, Position, Range, Uri,
};

use super::uri::Address;
use crate::rules::Rule;
use crate::sync::lock;

/// A document that was just edited has no pages until it is checked. Most checks take less.
const PATIENCE: Duration = Duration::from_millis(500);

/// Each diagnostic that a rule explains.
pub type Explained = Vec<(Range, Arc<Rule>)>;

#[derive(Default)]
pub struct Hovers {
    documents: Mutex<FxHashMap<Address, Entry>>,
    news: Notify,
}

struct Entry {
    version: i32,
    /// `None` until this version is checked.
    explained: Option<Explained>,
}

impl Hovers {
    pub fn expect(&self, uri: &Uri, version: i32) {
        lock(&self.documents).insert(Address::of(uri), Entry { version, explained: None });
    }

    pub fn forget(&self, uri: &Uri) {
        lock(&self.documents).remove(&Address::of(uri));
    }

    pub fn publish(&self, uri: &Uri, version: i32, explained: Explained) {
        if let Some(entry) = lock(&self.documents).get_mut(&Address::of(uri))
            && entry.version == version
        {
            entry.explained = Some(explained);
        }
        self.news.notify_waiters();
    }

    /// The pages of the findings under the cursor. Everywhere else the hover is clangd's.
    pub async fn at(&self, uri: &Uri, cursor: Position, kind: MarkupKind) -> Option<Hover> {
        let checked = async {
            loop {
                let news = self.news.notified();
                let explained = lock(&self.documents).get(&Address::of(uri))?.explained.clone();
                if explained.is_some() {
                    return explained;
                }
                news.await;
            }
        };
        let mut touched = tokio::time::timeout(PATIENCE, checked).await.ok()??;
        touched.retain(|(range, _)| range.start <= cursor && cursor <= range.end);
        let range = Some(touched.first()?.0);
        let rules: BTreeMap<_, _> = touched.iter().map(|(_, rule)| (rule.name(), rule)).collect();
        let value = rules.values().map(|rule| rule.page()).collect::<Vec<_>>().join("\n---\n\n");
        Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range })
    }
}
