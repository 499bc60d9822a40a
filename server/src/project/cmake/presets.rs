//! What a project's presets set, for a project that has not been configured.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use crate::project::partial::OPAQUE;
use crate::project::{Disk, paths};

const MAX_FILES: usize = 32;
const MAX_ANCESTORS: usize = 200;

/// Cache variables, and variables of the environment as `ENV{NAME}`. One on which the presets
/// differ is unknown, since any of them may be used.
pub fn variables(folder: &Path, disk: &dyn Disk) -> BTreeMap<String, String> {
    let all = configure_presets(folder, disk);
    let visible = all.iter().filter(|preset| preset["hidden"] != true);
    let of_each: Vec<_> = visible.map(|preset| with_inherited(preset, &all)).collect();
    let names: BTreeSet<&String> = of_each.iter().flat_map(BTreeMap::keys).collect();
    let agreed = |name: &String| {
        let values: BTreeSet<_> = of_each.iter().map(|variables| variables.get(name)).collect();
        let only = values.first().copied().flatten().filter(|_| values.len() == 1);
        (name.clone(), only.map_or(OPAQUE.to_owned(), String::clone))
    };
    names.into_iter().map(agreed).collect()
}

fn configure_presets(folder: &Path, disk: &dyn Disk) -> Vec<Value> {
    let mut files =
        ["CMakeUserPresets.json", "CMakePresets.json"].map(|it| folder.join(it)).to_vec();
    let (mut presets, mut next) = (Vec::new(), 0);
    while let Some(path) = files.get(next).filter(|_| next < MAX_FILES).cloned() {
        next += 1;
        let Ok(Some(file)) = disk.read(&path) else { continue };
        // CMake itself reads no such file unless it is asked for a preset.
        let json: Value = serde_json::from_str(&file.text).unwrap_or_default();
        presets.extend(json["configurePresets"].as_array().into_iter().flatten().cloned());
        for name in strings(&json["include"]) {
            let included = paths::join(path.parent().unwrap_or(folder), name);
            if !files.contains(&included) {
                files.push(included);
            }
        }
    }
    presets
}

/// A preset's own values win, and then those of its earlier parents.
fn with_inherited(preset: &Value, all: &[Value]) -> BTreeMap<String, String> {
    let (mut variables, mut waiting) = (BTreeMap::new(), vec![preset]);
    for _ in 0..MAX_ANCESTORS {
        let Some(preset) = waiting.pop() else { break };
        let entries = |key: &str| preset[key].as_object().into_iter().flatten();
        let cached = entries("cacheVariables").map(|(name, value)| (name.clone(), value));
        let exported =
            entries("environment").map(|(name, value)| (format!("ENV{{{name}}}"), value));
        for (name, value) in cached.chain(exported) {
            variables.entry(name).or_insert_with(|| text_of(value));
        }
        let has_toolchain = |it: &Value, key: &str| it.get(key).is_some();
        if has_toolchain(preset, "toolchainFile")
            || has_toolchain(&preset["cacheVariables"], "CMAKE_TOOLCHAIN_FILE")
        {
            for name in ["CMAKE_CUDA_FLAGS_INIT", "CMAKE_CUDA_ARCHITECTURES"] {
                variables.entry(name.to_owned()).or_insert_with(|| Some(OPAQUE.to_owned()));
            }
        }
        let parents = strings(&preset["inherits"]).into_iter().rev();
        waiting.extend(parents.filter_map(|name| all.iter().find(|it| it["name"] == name)));
    }
    variables.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

/// `None` for `null`, which takes an inherited value away.
fn text_of(value: &Value) -> Option<String> {
    match value.get("value").unwrap_or(value) {
        Value::Null => None,
        Value::Bool(holds) => Some(if *holds { "TRUE" } else { "FALSE" }.to_owned()),
        Value::String(text) if !text.contains('$') => Some(text.clone()),
        _ => Some(OPAQUE.to_owned()),
    }
}

/// One, or a list of them.
fn strings(value: &Value) -> Vec<&str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).collect()
}
