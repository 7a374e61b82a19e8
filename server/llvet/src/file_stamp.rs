//! Detects that a file has changed without reading it.

use std::path::Path;
use std::time::SystemTime;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileStamp {
    modified: Option<SystemTime>,
    pub length: u64,
}

impl FileStamp {
    /// `None` unless `path` is a regular file, or a link to one.
    pub fn read(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Self { modified: metadata.modified().ok(), length: metadata.len() })
    }
}
