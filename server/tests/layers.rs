//! Holds the crate to the order of imports that docs/architecture.md gives.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

/// The path of a module, from the crate's root.
type Module = Vec<String>;

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The modules of the manual's table, from the top row down.
fn documented_layers() -> Vec<String> {
    let page = std::fs::read_to_string(source_folder().join("../../docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let first_cells = table.lines().filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
    first_cells.map(|(name, _)| name.to_owned()).collect()
}

/// Each path in a `use` tree, such as `a::b` and `a::c` of `a::{b, c}`.
fn flatten(tree: &str) -> Vec<String> {
    let Some((prefix, list)) = tree.split_once('{') else { return vec![tree.trim().to_owned()] };
    let mut depth = 0;
    let items = list[..list.rfind('}').unwrap()].split(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        character == ',' && depth == 0
    });
    items.flat_map(flatten).map(|item| format!("{}{item}", prefix.trim())).collect()
}

/// Each module with each path that it names from `crate` or `super`. Tests may name anything.
fn references() -> Vec<(Module, Module)> {
    let path_pattern =
        Regex::new(r"use ((?:crate|super)::[^;]*);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let mut references = Vec::new();
    for entry in ignore::Walk::new(source_folder()).flatten().filter(|entry| entry.path().is_file())
    {
        let relative = entry.path().strip_prefix(source_folder()).unwrap().with_extension("");
        let module: Module = relative
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .filter(|part| part != "mod")
            .collect();
        if matches!(
            module.last().unwrap().as_str(),
            "lib" | "main" | "generated_docs" | "tests" | "nvcc_tests"
        ) {
            continue;
        }
        let text = std::fs::read_to_string(entry.path()).unwrap().replace("\r\n", "\n");
        let code = text.split("\nmod tests {").next().unwrap();
        for found in path_pattern.captures_iter(code) {
            for path in flatten(found.extract::<1>().1[0]) {
                let mut target = module.clone();
                for part in path.split("::") {
                    match part {
                        "crate" => target.clear(),
                        "super" => drop(target.pop()),
                        _ => target.push(part.to_owned()),
                    }
                }
                references.push((module.clone(), target));
            }
        }
    }
    assert!(references.len() > 1000);
    references
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let layers = documented_layers();
    let row = |name: &String| {
        layers
            .iter()
            .position(|layer| layer == name)
            .unwrap_or_else(|| panic!("docs/architecture.md has no row for `{name}`"))
    };
    let references = references();
    let upward = references.iter().filter(|(from, to)| row(&to[0]) > row(&from[0]));
    let upward: Vec<String> =
        upward.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))).collect();
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_parts_of_the_server_and_of_triage_form_no_circle() {
    let references = references();
    for layer in ["lsp", "triage"] {
        let mut imports: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for (from, to) in references
            .iter()
            .filter(|(from, to)| from[0] == layer && to[0] == layer && from.len() > 1)
        {
            if from[1] != to[1] {
                imports.entry(&from[1]).or_default().insert(&to[1]);
            }
        }
        // What the layer's own mod.rs defines would be a way round this test.
        let is_part = |name: &str| {
            let path = source_folder().join(layer).join(name);
            path.is_dir() || path.with_extension("rs").is_file()
        };
        let of_root: Vec<_> = imports.values().flatten().filter(|name| !is_part(name)).collect();
        assert!(of_root.is_empty(), "parts of `{layer}` use {of_root:?} of its mod.rs");
        // Whatever is left after taking off the ends, again and again, lies on a circle.
        loop {
            let before = imports.clone();
            imports.retain(|name, _| before.values().any(|used| used.contains(name)));
            for used in imports.values_mut() {
                used.retain(|name| before.contains_key(name));
            }
            imports.retain(|_, used| !used.is_empty());
            if imports == before {
                break;
            }
        }
        assert!(imports.is_empty(), "circles in `{layer}`: {imports:?}");
    }
}
