//! Tells the crate where the rule database is, and rebuilds it when a rule changes.

use std::path::PathBuf;

fn main() {
    let package = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    // `cargo package` turns the link `queries` into a copy. In a checkout it stays a link, or on Windows a text file.
    let has_copy = package.join("queries").symlink_metadata().is_ok_and(|it| it.is_dir());
    let queries = package.join(if has_copy { "queries" } else { "../queries" });
    println!("cargo::rustc-env=DEICE_QUERIES={}", queries.display());
    println!("cargo::rerun-if-changed={}", queries.display());
}
