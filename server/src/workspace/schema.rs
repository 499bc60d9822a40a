//! The JSON schema of `deice.toml`, which gives editors completion and checks.

use serde_json::{Map, Value, json};

use super::policy::LEVELS;
use crate::rules::Rules;

pub fn of_settings(rules: &Rules) -> Value {
    let strings = |description: &str| json!({"description": description, "type": ["string", "array"], "items": {"type": "string"}});
    let rule = json!({"$ref": "#/definitions/rule"});
    let named = rules.iter().map(|it| (it.name().into(), json!({"description": it.manifest.summary, "allOf": [rule]})));
    let level = json!({"enum": LEVELS.map(|(name, _)| name)});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "deice.toml",
        "type": "object",
        "additionalProperties": false,
        "properties": {
            "cuda": strings("The CUDA release: 12.4, a list (11.8,12.4), a range (>=11.8) or all."),
            "flags": strings("nvcc's flags, in place of the build's."),
            "configuration": {"description": "Check only this configuration of the build, such as Debug.", "type": "string"},
            "build": strings("Build files or build folders, in place of those that are found."),
            "rule_folders": {"description": "Folders with rules of your own.", "type": "array", "items": {"type": "string"}},
            "exclude": strings("Files and folders to leave out, written as in .gitignore."),
            "rules": {
                "description": "For each rule, a level, or a table with `level` and `exclude`.",
                "type": "object",
                "properties": named.collect::<Map<_, _>>(),
                "additionalProperties": rule,
            },
            "baseline": {"description": "The file of findings to hide. By default, the nearest deice-baseline.json.", "type": "string"},
        },
        "definitions": {
            "rule": {"anyOf": [level, {
                "type": "object",
                "additionalProperties": false,
                "properties": {"level": level, "exclude": strings("Files and folders where this rule is off, written as in .gitignore.")},
            }]},
        },
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::workspace::settings::{KEYS, Settings};

    #[test]
    fn the_schema_the_file_and_the_editor_have_the_same_keys() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "no_such_key = 1").unwrap();
        let refusal = Settings::read(file.path()).unwrap_err().to_string();
        let of_file: BTreeSet<&str> = refusal.split_once("expected").unwrap().1.split('`').skip(1).step_by(2).collect();
        let schema = of_settings(&Rules::built_in());
        assert_eq!(of_file, schema["properties"].as_object().unwrap().keys().map(String::as_str).collect());
        assert_eq!(of_file, KEYS.iter().copied().collect());
    }
}
