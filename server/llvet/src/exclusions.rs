//! The `exclude` patterns of `llvet.toml`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;

/// A pattern in the syntax of `.gitignore`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = ignore::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text = text.strip_prefix("./").map(|rest| format!("/{rest}")).unwrap_or(text);
        GitignoreBuilder::new("").allow_unclosed_class(false).add_line(None, &text)?;
        Ok(Self(text))
    }
}

/// The compiled patterns of one `llvet.toml`.
pub struct Exclusions(Gitignore);

impl Exclusions {
    /// `directory` is the canonical path that `patterns` are relative to.
    pub fn compile(directory: &Path, patterns: &[Pattern]) -> Result<Self> {
        let mut builder = GitignoreBuilder::new(directory);
        for Pattern(text) in patterns {
            builder.add_line(None, text)?;
        }
        let context = || format!("cannot use 'exclude' in {}", directory.display());
        Ok(Self(builder.build().with_context(context)?))
    }

    /// Whether a pattern matches the file at `path`, or a directory above it.
    pub fn contains(&self, path: &Path) -> bool {
        !self.0.is_empty()
            && resolve_directory(path).is_some_and(|path| {
                path.starts_with(self.0.path())
                    && self.0.matched_path_or_any_parents(path, false).is_ignore()
            })
    }
}

/// `path` with a canonical directory. A link to a file is matched by its own name.
pub fn resolve_directory(path: &Path) -> Option<PathBuf> {
    let directory = Path::new(".").join(path).parent()?.canonicalize().ok()?;
    Some(directory.join(path.file_name()?))
}
