//! What the user is told only once.

use std::collections::BTreeSet;

use tower_lsp_server::ls_types::MessageType;

use crate::lsp::outbox::{Notice, Outbox};
use crate::lsp::status::describe_override;
use crate::workspace::Override;

pub struct Notices {
    outbox: Outbox,
    /// The mistakes that the user has been shown, and has not yet corrected.
    shown_mistakes: BTreeSet<String>,
    /// The overriding settings that the user has been told of, each with its value.
    shown_overrides: BTreeSet<(&'static str, String)>,
    has_logged_unknown_release: bool,
}

impl Notices {
    pub fn new(outbox: Outbox) -> Self {
        Self {
            outbox,
            shown_mistakes: BTreeSet::new(),
            shown_overrides: BTreeSet::new(),
            has_logged_unknown_release: false,
        }
    }

    pub fn show_once(&mut self, mistake: String) {
        if self.shown_mistakes.insert(mistake.clone()) {
            self.outbox.send(Notice::Show(MessageType::ERROR, format!("deice: {mistake}.")));
        }
    }

    /// A mistake that has been corrected is shown again if it comes back.
    pub fn forget_corrected(&mut self, current: &[&String]) {
        self.shown_mistakes.retain(|mistake| current.contains(&mistake));
    }

    /// A setting that was made for one project is easily forgotten, and then hides the findings of
    /// all others.
    pub fn show_overrides(&mut self, overrides: &[Override]) {
        for found in overrides {
            if self.shown_overrides.insert((found.setting, found.value.clone())) {
                let message = format!(
                    "deice: {} Clear it to check each project as it is built.",
                    describe_override(found)
                );
                self.outbox.send(Notice::Show(MessageType::WARNING, message));
            }
        }
    }

    pub fn log_unknown_release(&mut self) {
        if !std::mem::replace(&mut self.has_logged_unknown_release, true) {
            let message = "The CUDA release is unknown: no nvcc is on PATH or under CUDA_HOME \
                or CUDA_PATH. Set `cuda` in deice.toml, or pick a fallback (Pick a CUDA \
                Release, or :Deice release).";
            self.outbox.send(Notice::Log(MessageType::WARNING, message.into()));
        }
    }
}
