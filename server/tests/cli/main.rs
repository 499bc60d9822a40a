//! deice through its command line: checks, fixes, rules and their evidence.
//!
//! The ignored tests need the compilers of `scripts/install-toolkit`; `scripts/test` runs them.

mod analysis;
mod bad_input;
mod baseline;
mod builds;
mod built_in;
mod check;
mod confirm;
#[cfg(unix)]
mod evidence;
mod first_run;
mod fix_safety;
mod fixing;
mod flags;
mod formats;
mod guide;
#[cfg(unix)]
mod launching;
mod levels;
#[cfg(unix)]
mod limits;
mod log;
mod messages;
mod ordinary_files;
mod patterns;
mod project;
mod properties;
#[cfg(unix)]
mod reducing;
mod released;
mod releases;
mod rewriters;
#[cfg(unix)]
mod streams;
mod triage;
#[cfg(unix)]
mod triage_heavy;
#[cfg(unix)]
mod triage_inputs;
#[cfg(unix)]
mod triage_safety;
mod unused_suppressions;
mod users;
mod variants;
#[cfg(unix)]
mod writing;
mod wrong_code;
