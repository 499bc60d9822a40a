//! The names of files and kernels, as another machine's tools spell them.

use crate::text::{components, file_name, pattern};

/// The name up to its first dot, which a source, its object and its temporary files share.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    // FindCUDA names its objects `<target>_generated_<source>.o`.
    let name = match name.split_once("_generated_") {
        Some((_, source)) if is_object(name) => source,
        _ => name,
    };
    name.split('.').next().unwrap_or(name)
}

/// How many of their last components two paths share.
pub fn shared_ending(a: &str, b: &str) -> usize {
    components(a).rev().zip(components(b).rev()).take_while(|(a, b)| a == b).count()
}

pub fn is_cuda(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with(".cu") || name.contains(".cu.") || name.ends_with(".cuo")
}

pub fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        matches!(extension, "cu" | "cpp" | "cc" | "cxx" | "c" | "C" | "ptx")
    })
}

pub fn is_object(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        matches!(extension, "o" | "obj" | "lo" | "cuo" | "cubin" | "fatbin" | "ptx")
    })
}

/// `src/a.cu` of `CMakeFiles/app.dir/src/a.cu.o`, where the object's name keeps the source's.
pub fn source_of_object(object: &str) -> Option<String> {
    let path = object
        .strip_suffix(".o")
        .or(object.strip_suffix(".obj"))
        .filter(|source| is_source(source))?;
    let cmake = pattern!(
        r"CMakeFiles[/\\][^/\\]+\.dir[/\\]+(?:(?:Debug|Release|RelWithDebInfo|MinSizeRel)[/\\])?"
    );
    let is_absolute = path.starts_with('/') || path.get(1..2) == Some(":");
    let path = match cmake.find(path) {
        // The text before `CMakeFiles` is the folder of the CMakeLists.txt. In an absolute path it
        // is the build folder instead, and is dropped.
        Some(found) => format!(
            "{}{}",
            if is_absolute { "" } else { &path[..found.start()] },
            &path[found.end()..]
        ),
        None => return Some(path.to_owned()),
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in components(&path) {
        // CMake writes `..` as `__` in the path of an object.

        match part {
            "__" if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            "__" => parts.push(".."),
            _ => match part.split_once("_generated_") {
                Some((_, source)) if is_source(part) => parts.push(source),
                _ => parts.push(part),
            },
        }
    }
    Some(parts.join("/"))
}
