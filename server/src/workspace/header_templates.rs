//! The templates that a build fills in to make headers, such as `config.h.in`.

use std::ffi::OsString;
use std::path::Path;

use crate::disk::read_text;
use crate::text::{is_header, pattern};
use crate::toolchain::ComputedMacro;

/// The name of the header that a file is the template of.
pub fn header_of(path: &Path) -> Option<OsString> {
    let name = path.file_name()?.to_str()?;
    let header = [".cmake.in", ".cmake", ".in"].iter().find_map(|end| name.strip_suffix(end))?;
    is_header(Path::new(header)).then(|| header.into())
}

/// The macros that the build may define, or gives a value.
pub fn macros_in(template: &Path) -> Vec<ComputedMacro> {
    let Ok((text, _)) = read_text(template) else { return Vec::new() };
    let lines = pattern!(
        r"(?m)^[ \t]*#[ \t]*(cmakedefine(?:01)?|undef|define)[ \t]+(\w+)(?:[ \t]+(.*))?\r?$"
    );
    let mut macros = Vec::new();
    for line in lines.captures_iter(&text) {
        let value = line.get(3).map_or("", |it| it.as_str());
        // What a template defines by itself may be anything, such as a type or a qualifier.
        if &line[1] != "define" || value.contains(['@', '$']) {
            let (name, is_string) = (line[2].to_owned(), value.starts_with('"'));
            macros.push(ComputedMacro { name, is_string, is_certain: false });
        }
    }
    macros
}
