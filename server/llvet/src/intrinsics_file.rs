//! Loads the file that `intrinsics` in `llvet.toml` names, once for each version of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use itertools::Itertools;
use llvet_intrinsics::{LoadedIntrinsics, load_custom_intrinsics};
use llvet_ir::CustomIntrinsics;

use crate::file_stamp::FileStamp;

/// One unknown type constructor can affect hundreds of intrinsics.
const MAX_WARNINGS: usize = 5;

/// By canonical path.
static CACHE: Mutex<BTreeMap<PathBuf, CacheEntry>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct CacheEntry {
    /// At the last attempt to load the file.
    stamp: Option<FileStamp>,
    intrinsics: CustomIntrinsics,
    error: Option<String>,
}

#[derive(Default)]
pub struct LoadMessages {
    pub error: Option<String>,
    /// Set only by the call that parsed the file.
    pub warning: Option<String>,
}

/// Parses the file at `path` only if it has changed since the last call. With an error, the
/// intrinsics are those of the last valid content, because a build may be rewriting the file.
pub fn load_intrinsics_file(path: &Path) -> (CustomIntrinsics, LoadMessages) {
    let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = cache.entry(key).or_default();
    let stamp = FileStamp::read(path);
    let mut warning = None;
    if stamp.is_none() || stamp != entry.stamp {
        (entry.stamp, entry.error) = (stamp, None);
        match parse_file(path) {
            Ok(loaded) => {
                warning = format_warnings(path, &loaded.warnings);
                entry.intrinsics = loaded.intrinsics;
            }
            Err(error) => {
                let path = path.display();
                entry.error = Some(format!("cannot load the intrinsics in {path}: {error:#}"));
            }
        }
    }
    (entry.intrinsics.clone(), LoadMessages { error: entry.error.clone(), warning })
}

fn parse_file(path: &Path) -> Result<LoadedIntrinsics> {
    // Reading a device or a FIFO might never end.
    ensure!(path.metadata()?.is_file(), "it is not a regular file");
    load_custom_intrinsics(&fs::read_to_string(path)?)
}

fn format_warnings(path: &Path, warnings: &[String]) -> Option<String> {
    let omitted_count = warnings.len().saturating_sub(MAX_WARNINGS);
    let omitted = (omitted_count > 0).then(|| format!("and {omitted_count} more"));
    let list = warnings.iter().take(MAX_WARNINGS).chain(&omitted).join("; ");
    (!warnings.is_empty()).then(|| format!("{}: {list}", path.display()))
}
