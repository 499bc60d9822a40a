//! The log of timings that a user with a slow file can send.

use anyhow::{Result, anyhow};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;

/// A variable and not an option, so that it reaches a server that an editor starts.
const VARIABLE: &str = "DEICE_LOG";

/// Writes to stderr, if the user has asked for it.
pub fn start() -> Result<()> {
    let Some(word) = std::env::var(VARIABLE).ok().filter(|word| !word.is_empty()) else {
        return Ok(());
    };
    let level: LevelFilter = word.parse().map_err(|_| {
        anyhow!("{VARIABLE} is `{word}`; set it to info, debug or trace, or unset it")
    })?;
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(uptime())
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
    Ok(())
}
