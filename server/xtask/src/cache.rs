//! A directory for outputs that are slow to generate, shared by concurrent runs.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

pub fn get_directory(name: &str) -> PathBuf {
    let default = || crate::project_root().join("target/xtask");
    env::var_os("LLVET_CACHE_DIR").map_or_else(default, PathBuf::from).join(name)
}

/// Unless `path` exists, calls `make` on a temporary path and renames it, so no run sees a partial
/// file.
pub fn ensure(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    let parent = path.parent().expect("cached files are inside the cache directory");
    fs::create_dir_all(parent)?;
    let draft = tempfile::NamedTempFile::new_in(parent)?.into_temp_path();
    make(&draft)?;
    Ok(draft.persist(path)?)
}
