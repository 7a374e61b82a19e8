//! The `[[link]]` tables of `llvet.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobMatcher};
use itertools::Itertools;
use serde::Deserialize;
use walkdir::WalkDir;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LinkTable {
    files: Vec<FilePattern>,
}

/// A path, in which `*`, `?`, `[…]`, `{…}` and `**` are wildcards.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct FilePattern {
    text: String,
    /// The leading directories that have no wildcard.
    base: PathBuf,
    /// For the path below `base`.
    glob: Glob,
    max_depth: usize,
}

impl TryFrom<String> for FilePattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let literal = &text[..text.find(['*', '?', '[', '{']).unwrap_or(text.len())];
        let (base, rest) = text.split_at(literal.rfind('/').map_or(0, |index| index + 1));
        let glob = GlobBuilder::new(rest).literal_separator(true).build()?;
        let max_depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        Ok(Self { base: base.into(), glob, max_depth, text })
    }
}

/// The compiled tables of one `llvet.toml`. Paths are those of
/// [`crate::exclusions::resolve_directory`].
pub struct LinkPatterns {
    /// The canonical directory of the `llvet.toml`.
    pub directory: PathBuf,
    groups: Vec<Vec<(FilePattern, GlobMatcher)>>,
}

impl PartialEq for LinkPatterns {
    fn eq(&self, other: &Self) -> bool {
        let [left, right] = [self, other].map(|patterns| {
            let groups = patterns.groups.iter();
            groups.map(|group| group.iter().map(|(pattern, _)| pattern).collect_vec())
        });
        self.directory == other.directory && left.eq(right)
    }
}

/// The files that the patterns match now.
#[derive(Default)]
pub struct Expansion {
    /// Each in the order of the patterns, and for one pattern in the order of the paths.
    pub groups: Vec<Vec<PathBuf>>,
    /// A message for each pattern that matches no file.
    pub warnings: Vec<String>,
}

impl LinkPatterns {
    pub fn compile(directory: &Path, tables: &[LinkTable]) -> Self {
        let compile = |pattern: &FilePattern| (pattern.clone(), pattern.glob.compile_matcher());
        let groups = tables.iter().map(|table| table.files.iter().map(compile).collect());
        Self { directory: directory.to_owned(), groups: groups.collect() }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.groups.iter().flatten().any(|(pattern, matcher)| {
            let base = self.directory.join(&pattern.base).canonicalize();
            base.is_ok_and(|base| path.strip_prefix(base).is_ok_and(|it| matcher.is_match(it)))
        })
    }

    /// `unsaved_paths` count as existing files.
    pub fn expand(&self, unsaved_paths: &[PathBuf]) -> Expansion {
        let mut warnings = Vec::new();
        let mut expand_pattern = |(pattern, matcher): &(FilePattern, GlobMatcher)| {
            let mut paths = BTreeSet::new();
            if let Ok(base) = self.directory.join(&pattern.base).canonicalize() {
                let is_match =
                    |path: &Path| path.strip_prefix(&base).is_ok_and(|it| matcher.is_match(it));
                let entries =
                    WalkDir::new(&base).max_depth(pattern.max_depth).into_iter().flatten();
                let on_disk = entries.map(walkdir::DirEntry::into_path);
                paths.extend(on_disk.filter(|path| is_match(path) && path.is_file()));
                paths.extend(unsaved_paths.iter().filter(|path| is_match(path)).cloned());
            }
            if paths.is_empty() {
                let (text, directory) = (&pattern.text, self.directory.display());
                warnings.push(format!("'{text}' under [[link]] matches no file in {directory}"));
            }
            paths
        };
        let groups = self.groups.iter();
        let groups = groups.map(|it| it.iter().flat_map(&mut expand_pattern).unique().collect());
        Expansion { groups: groups.collect(), warnings }
    }
}
