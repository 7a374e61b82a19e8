//! The settings that come from the editor.

use std::num::NonZeroU64;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::config::Config;

/// The keys that the editor's settings share with `llvet.toml`.
const CONFIG_KEYS: [&str; 2] = ["llvm", "rules"];

/// The settings whose entries are validated one by one.
const TABLE_KEYS: [&str; 4] = ["rules", "inlayHints", "test", "toolchain"];

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EditorSettings {
    #[serde(skip)]
    pub config: Config,
    pub inlay_hints: InlayHintSwitches,
    pub graph_lens: bool,
    pub test: TestSettings,
    pub toolchain: ToolchainSettings,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct TestSettings {
    /// In seconds.
    pub timeout: Option<NonZeroU64>,
}

/// An empty path is unset.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolchainSettings {
    /// The directory of LLVM's tools.
    pub path: String,
    /// The directory of `update_test_checks.py`.
    pub utils_path: String,
}

/// A switch that is not set keeps the feature's default.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InlayHintSwitches {
    pub result_types: Option<bool>,
    pub parameter_names: Option<bool>,
    pub block_numbers: Option<bool>,
    pub source_positions: Option<bool>,
}

impl EditorSettings {
    /// Each key of `section` overrides the same key of `initialization_options`.
    ///
    /// An invalid entry is skipped, and has a message in the returned list.
    pub fn parse(initialization_options: &Value, section: &Value) -> (Self, Vec<String>) {
        let mut errors = Vec::new();
        let mut merged = Map::new();
        for layer in [initialization_options, section].into_iter().filter(|it| !is_unset(it)) {
            let Some(entries) = layer.as_object() else {
                errors.push(format!("the settings {layer}: expected an object"));
                continue;
            };
            for (key, value) in entries {
                if is_unset(value) {
                    merged.remove(key);
                } else if let Some(value) = validate_setting(key, value, &mut errors) {
                    merged.insert(key.clone(), value);
                }
            }
        }
        (Self::from_json(merged.into()).unwrap_or_default(), errors)
    }

    fn from_json(settings: Value) -> serde_json::Result<Self> {
        let shared = CONFIG_KEYS.iter().filter_map(|&key| Some((key, settings.get(key)?.clone())));
        let config = serde_json::from_value(shared.collect())?;
        Ok(Self { config, ..serde_json::from_value(settings)? })
    }
}

/// Returns the valid part of `value`, and adds a message to `errors` for each invalid entry.
fn validate_setting(key: &str, value: &Value, errors: &mut Vec<String>) -> Option<Value> {
    let mut is_valid = |name: &str, value: Value| {
        let result = EditorSettings::from_json(json!({ key: value }));
        result.map_err(|error| errors.push(format!("the setting 'llvet.{name}': {error}"))).is_ok()
    };
    if !TABLE_KEYS.contains(&key) {
        return is_valid(key, value.clone()).then(|| value.clone());
    }
    let Some(entries) = value.as_object() else {
        errors.push(format!("the setting 'llvet.{key}': expected an object, found {value}"));
        return None;
    };
    let mut entries = entries.clone();
    entries.retain(|name, entry| {
        !is_unset(entry) && is_valid(&format!("{key}.{name}"), json!({ name: entry }))
    });
    Some(entries.into())
}

/// Lua encodes an empty table as `[]`.
fn is_unset(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
