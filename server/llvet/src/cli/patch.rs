//! The output of `--diff`, in a form that `patch` applies.
//!
//! `patch` rejects symbolic links and, unless it runs in the root directory, absolute paths and `..`.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::inputs::Source;
use super::tell;
use crate::plain_text::printable;

pub struct FilePatch {
    /// Canonical, or the source's name if it is not a regular file, such as standard input.
    path: PathBuf,
    is_file: bool,
    hunks: Vec<u8>,
}

impl FilePatch {
    pub fn new(source: &Source, new: &[u8]) -> Result<Self> {
        let mut hunks = Vec::new();
        for hunk in crate::line_diff::between(&source.bytes, new).unified_diff().iter_hunks() {
            hunk.to_writer(&mut hunks)?;
        }
        Ok(match source.path.as_ref().filter(|path| path.is_file()) {
            Some(path) => Self { path: path.canonicalize()?, is_file: true, hunks },
            None => Self { path: PathBuf::from(&source.name), is_file: false, hunks },
        })
    }
}

/// Paths are relative to the current directory if it contains every file. Otherwise all are
/// absolute, and a note on standard error gives the command.
pub fn format_patch(patches: &[&FilePatch]) -> Result<Vec<u8>> {
    let directory = std::env::current_dir()?.canonicalize()?;
    let is_relative = patches.iter().all(|it| !it.is_file || it.path.starts_with(&directory));
    if !is_relative {
        tell("A file is outside the current directory; apply this patch with 'patch -d / -p0'.");
    }
    let mut text = Vec::new();
    // A link and its target are one file.
    for FilePatch { path, hunks, .. } in patches.iter().unique_by(|patch| &patch.path) {
        let name =
            format_name(path.strip_prefix(&directory).ok().filter(|_| is_relative).unwrap_or(path));
        text.extend(format!("--- {name}\n+++ {name}\n").bytes());
        text.extend(hunks);
    }
    Ok(text)
}

fn format_name(path: &Path) -> String {
    let is_plain = |name: &&str| {
        printable(name) == *name && name.trim() == *name && !name.contains(['"', '\t'])
    };
    if let Some(name) = path.to_str().filter(is_plain) {
        // Without a tab after it, `patch` ends a name at its first space.
        return name.replace(MAIN_SEPARATOR, "/") + if name.contains(' ') { "\t" } else { "" };
    }
    let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", path.as_os_str().as_encoded_bytes().iter().map(escape).join(""))
}
