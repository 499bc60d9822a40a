//! Mangled names of functions.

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
    let start = if symbol.starts_with("__nv_static_") {
        symbol.find("__Z").map_or(0, |at| at + 1)
    } else {
        0
    };
    let mut name = Bounded(String::new());
    let mangled = &symbol[start..];
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    if mangled.starts_with("_Z")
        && let Ok(parsed) = cpp_demangle::Symbol::new(mangled)
        && parsed.structured_demangle(&mut name, &options).is_ok()
    {
        return name.0;
    }
    symbol.to_owned()
}

/// The scopes and the name of a function, with no template arguments or parameters:
/// `["img", "blur"]`.
pub fn unqualified(symbol: &str) -> Vec<String> {
    let mut depth = 0;
    let mut name = String::new();
    for character in demangled(symbol).chars() {
        depth += i32::from(matches!(character, '<' | '('));
        if depth == 0 {
            name.push(character);
        }
        depth -= i32::from(matches!(character, '>' | ')'));
    }
    name.split("::").filter_map(|part| part.split_whitespace().next()).map(str::to_owned).collect()
}
