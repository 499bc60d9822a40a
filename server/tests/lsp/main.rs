//! Drives the real `deice server` over stdio, as an editor does.

mod actions;
mod client;
mod diagnostics;
mod headers;
mod project;
mod protocol;
mod samples;
mod settings;
mod soak;
mod sync;
mod text;
mod user;
