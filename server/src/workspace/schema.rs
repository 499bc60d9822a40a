//! The JSON schema of `deice.toml`, which gives editors completion and checks.

use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::settings::Written;
use crate::rules::Rules;

fn of_keys() -> Value {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<Written>().into()
}

pub(super) fn keys() -> Vec<String> {
    of_keys()["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned()).collect()
}

/// With the names of these rules.
pub fn of_settings(rules: &Rules) -> Value {
    let mut schema = of_keys();
    let table = &mut schema["properties"]["rules"];
    let any_rule = table["additionalProperties"].clone();
    for rule in rules.iter() {
        table["properties"][rule.name()] =
            json!({"description": rule.manifest.summary, "allOf": [any_rule]});
    }
    schema
}
