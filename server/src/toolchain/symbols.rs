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
    let parsed = Some(&symbol[start..])
        .filter(|it| it.starts_with("_Z"))
        .and_then(|it| cpp_demangle::Symbol::new(it).ok());
    match parsed.map(|symbol| {
        symbol
            .structured_demangle(&mut name, &cpp_demangle::DemangleOptions::new().no_return_type())
    }) {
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
