//! Checks the glossary's links against the documentation that ships with LLVM.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use llvet_ide::glossary::{Entry, Topic};

/// Where Debian's `llvm-22-doc` puts the pages.
pub const DEFAULT_DIRECTORY: &str = "/usr/share/doc/llvm-22-doc/html";

pub fn check(directory: &Path) -> Result<()> {
    let mut pages: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in Topic::ALL.iter().flat_map(|topic| topic.entries()) {
        pages.entry(entry.reference().0).or_default().push(entry);
    }
    let mut broken = Vec::new();
    for (page, entries) in &pages {
        let path = directory.join(format!("{page}.html"));
        let html =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let is_missing =
            |entry: &&&Entry| !html.contains(&format!(" id=\"{}\"", entry.reference().1));
        broken.extend(
            entries
                .iter()
                .filter(is_missing)
                .map(|entry| format!("{}: {}", entry.name, entry.url())),
        );
    }
    ensure!(broken.is_empty(), "these anchors do not exist:\n{}", broken.join("\n"));
    println!("all {} links of the glossary resolve", pages.values().map(Vec::len).sum::<usize>());
    Ok(())
}
