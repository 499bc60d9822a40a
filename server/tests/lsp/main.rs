//! Drives the real `deice server` over stdio, as an editor does.

mod actions;
mod builds;
mod client;
#[cfg(unix)]
mod compilers;
mod diagnostics;
mod headers;
mod logs;
mod project;
mod protocol;
mod samples;
mod settings;
mod soak;
mod sync;
mod text;
#[cfg(unix)]
mod triage;
#[cfg(unix)]
mod trust;
mod user;
