//! Brings the symbol index up to date with the files on disk.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use llvet_ide::index::{SymbolIndex, scan_definitions};
use llvet_ide::limits::MAX_INDEXED_FILE_BYTES;
use llvet_syntax::Encoding;

use crate::config::Config;
use crate::discovery::{create_walker, has_ir_extension};
use crate::exclusions::Exclusions;
use crate::file_stamp::FileStamp;
use crate::uri;

/// A file to index again, or with `None`, to remove.
pub type FileChange = (PathBuf, Option<FileStamp>);

#[derive(Default)]
pub struct Crawler {
    /// The files that are in the index.
    stamps: BTreeMap<PathBuf, FileStamp>,
}

impl Crawler {
    pub fn contains(&self, path: &Path) -> bool {
        self.stamps.contains_key(path)
    }

    /// Compares the index with the files that `llvet check` would find under `roots`.
    pub fn find_changes(&self, roots: &[PathBuf]) -> Vec<FileChange> {
        let files = BTreeMap::from_iter(roots.iter().flat_map(|root| list_files(root)));
        let removed = self.stamps.keys().filter(|path| !files.contains_key(*path));
        let changed = files.iter().filter(|(path, stamp)| self.stamps.get(*path) != Some(stamp));
        let changed = changed.map(|(path, stamp)| (path.clone(), Some(*stamp)));
        removed.map(|path| (path.clone(), None)).chain(changed).collect()
    }

    /// Returns `false` if `index` is too full for the file.
    pub fn apply(
        &mut self,
        (path, stamp): FileChange,
        index: &RwLock<SymbolIndex>,
        encoding: Encoding,
    ) -> bool {
        let is_readable = stamp.is_some_and(|it| it.length <= MAX_INDEXED_FILE_BYTES as u64);
        let text = is_readable.then(|| std::fs::read(&path).ok()).flatten();
        let definitions = text.map(|text| scan_definitions(&text, encoding));
        let uri = uri::from_path(&path);
        match stamp {
            Some(stamp) => self.stamps.insert(path, stamp),
            None => self.stamps.remove(&path),
        };
        let mut index = index.write().unwrap_or_else(PoisonError::into_inner);
        index.remove(&uri);
        definitions.is_none_or(|definitions| index.insert(uri.into(), definitions))
    }
}

/// The walk is serial, since the server's thread count is fixed.
fn list_files(root: &Path) -> impl Iterator<Item = (PathBuf, FileStamp)> {
    let load_exclusions = |directory: &Path| {
        Config::nearest_to(directory).and_then(|config| config.compile_exclusions()).ok()
    };
    let root_exclusions = load_exclusions(root);
    let mut exclusions: HashMap<PathBuf, Option<Exclusions>> = HashMap::new();
    let paths = create_walker(root, true).build().flatten().map(ignore::DirEntry::into_path);
    paths.filter(|path| has_ir_extension(path)).filter_map(move |path| {
        let nearest = exclusions.entry(path.parent()?.to_owned());
        let nearest = nearest.or_insert_with_key(|directory| load_exclusions(directory));
        let is_excluded = nearest.iter().chain(&root_exclusions).any(|it| it.contains(&path));
        let stamp = FileStamp::read(&path).filter(|_| !is_excluded)?;
        Some((path, stamp))
    })
}
