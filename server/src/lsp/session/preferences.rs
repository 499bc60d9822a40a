//! The editor's settings, and what follows from them.

use std::path::Path;

use serde_json::Value;

use crate::lsp::configuration::{EditorSettings, Options};
use crate::workspace::Settings;

pub struct Preferences {
    pub editor_settings: EditorSettings,
    pub settings: Settings,
    pub options: Options,
    /// Why the editor's settings are ignored.
    pub mistake: Option<String>,
}

impl Preferences {
    pub fn new(initialization_options: &Value) -> Self {
        let editor_settings = EditorSettings::new(initialization_options);
        Self {
            editor_settings,
            settings: Settings::default(),
            options: Options::default(),
            mistake: None,
        }
    }

    /// Relative paths start at `home`.
    pub fn resolve(&mut self, home: &Path) {
        (self.options, self.mistake) = self.editor_settings.options();
        self.settings = self.editor_settings.resolve(home).unwrap_or_else(|why| {
            self.mistake =
                Some(format!("{why:#}. The editor's settings are ignored until it is corrected"));
            Settings::default()
        });
        self.settings.nvcc = if self.options.trusted { self.options.nvcc.clone() } else { None };
    }
}
