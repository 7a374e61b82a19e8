//! `llvet explain`

use std::path::Path;

use anyhow::{Result, bail};
use llvet_ide::{DetectedVersion, explain, nearest_explained};
use llvet_intrinsics::Table;

use super::inputs::DirectoryContext;
use super::{Status, print};
use crate::config::Config;

pub fn run(name: &str, flags: &Config) -> Result<Status> {
    let settings = DirectoryContext::load(Path::new("."), flags)?.settings;
    let table =
        Table::new(DetectedVersion::from_settings(&settings).llvm, &settings.custom_intrinsics);
    let Some(page) = explain(name, table) else {
        let nearest =
            nearest_explained(name, table).map(|name| format!("; did you mean '{name}'?"));
        bail!(
            "'{name}' is not a rule, instruction, attribute or intrinsic{}",
            nearest.unwrap_or_default()
        );
    };
    print(format!("{}\n", page.plain()).as_bytes())?;
    Ok(Status::Clean)
}
