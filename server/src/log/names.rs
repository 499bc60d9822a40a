//! The names of files and kernels, as another machine's tools spell them.

use crate::text::pattern;

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn components(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
}

/// The name up to its first dot, which a source, its object and its temporary files share.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    let name = name.split_once("_generated_").filter(|_| is_object(name)).map_or(name, |(_, rest)| rest);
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
    path.rsplit_once('.').is_some_and(|(_, it)| matches!(it, "cu" | "cpp" | "cc" | "cxx" | "c" | "C" | "ptx"))
}

pub fn is_object(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, it)| matches!(it, "o" | "obj" | "lo" | "cuo" | "cubin" | "fatbin" | "ptx"))
}

/// `src/a.cu` of `CMakeFiles/app.dir/src/a.cu.o`, where the object's name keeps the source's.
pub fn source_of_object(object: &str) -> Option<String> {
    let path = object.strip_suffix(".o").or(object.strip_suffix(".obj")).filter(|it| is_source(it))?;
    let cmake = pattern!(r"CMakeFiles[/\\][^/\\]+\.dir[/\\]+(?:(?:Debug|Release|RelWithDebInfo|MinSizeRel)[/\\])?");
    let is_absolute = path.starts_with('/') || path.get(1..2) == Some(":");
    let path = match cmake.find(path) {
        // What stands before it is the folder of the CMakeLists.txt, unless it leads through the build folder.
        Some(found) => format!("{}{}", if is_absolute { "" } else { &path[..found.start()] }, &path[found.end()..]),
        None => return Some(path.to_owned()),
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in components(&path) {
        match part {
            "__" if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            "__" => parts.push(".."),
            _ => parts.push(part.split_once("_generated_").filter(|_| is_source(part)).map_or(part, |it| it.1)),
        }
    }
    Some(parts.join("/"))
}

/// `img::blur<3>(float*)`; a name that is not mangled stays as it is.
pub fn demangled(symbol: &str) -> String {
    /// Back-references let a short symbol stand for a huge name.
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > 16 << 10 { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    // With `-rdc`, a static kernel's symbol starts with the identity of its file.
    let start = if symbol.starts_with("__nv_static_") { symbol.find("__Z").map_or(0, |at| at + 1) } else { 0 };
    let mut name = Bounded(String::new());
    let parsed =
        Some(&symbol[start..]).filter(|it| it.starts_with("_Z")).and_then(|it| cpp_demangle::Symbol::new(it).ok());
    match parsed.map(|it| it.structured_demangle(&mut name, &cpp_demangle::DemangleOptions::new().no_return_type())) {
        Some(Ok(())) => name.0,
        _ => symbol.to_owned(),
    }
}

/// The scopes and the name of a function, with no template arguments or parameters: `["img", "blur"]`.
pub fn unqualified(symbol: &str) -> Vec<String> {
    let mut depth = 0;
    let is_outside = |character: &char| {
        depth += i32::from(matches!(character, '<' | '('));
        let is_outside = depth == 0;
        depth -= i32::from(matches!(character, '>' | ')'));
        is_outside
    };
    let name: String = demangled(symbol).chars().filter(is_outside).collect();
    name.split("::").filter_map(|part| part.split_whitespace().next()).map(str::to_owned).collect()
}
