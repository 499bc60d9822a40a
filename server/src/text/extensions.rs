//! What a file's name says of it.

use std::path::Path;

const HEADERS: [&str; 10] = ["cuh", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "def"];

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| {
        extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
    })
}

pub fn is_header(path: &Path) -> bool {
    has_extension(path, &HEADERS)
}
