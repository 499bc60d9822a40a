//! How thorough a triage is, and what it may use.

use std::path::PathBuf;
use std::time::Duration;

use crate::driver::Limits;

#[derive(Clone)]
pub struct Options {
    /// One compile of each configuration, and no search.
    pub only_confirm: bool,
    /// How often a file that compiles is tried. Without it, that is bounded by time too.
    pub attempts: Option<usize>,
    /// Toolkits to try besides those that are found; `None` tries no other at all.
    pub toolkits: Option<Vec<PathBuf>>,
    pub uses_rules: bool,
    /// Try every way out on a heavy file too, whatever it costs.
    pub is_exhaustive: bool,
    /// Where finished work is kept for the next triage.
    pub cache: Option<PathBuf>,
    pub limits: Limits,
    pub jobs: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            only_confirm: false,
            attempts: None,
            toolkits: Some(Vec::new()),
            uses_rules: true,
            is_exhaustive: false,
            cache: std::env::var_os("DEICE_CACHE_DIR")
                .map(PathBuf::from)
                .filter(|folder| folder.is_absolute())
                .or_else(|| Some(dirs::cache_dir()?.join("deice")))
                .map(|folder| folder.join("triage")),
            limits: Limits {
                cpu: Duration::from_secs(60),
                is_cpu_per_stage: true,
                wall: Duration::from_secs(3600),
                memory_bytes: 8 << 30,
            },
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
        }
    }
}
