//! Puts the selected tools on a test's `PATH` under their plain names, so that `opt` runs `opt-22`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use llvet_lit::{Script, is_llvm_tool};
use llvet_toolchain::Toolchain;
use tempfile::TempDir;

/// FileCheck prints all of its input if it fails, which is how llvet gets the actual output.
const FILECHECK_OPTIONS: &str = " --dump-input=fail --dump-input-filter=all";

/// A temporary directory of links.
pub struct ToolDirectory {
    directory: TempDir,
    search_path: Vec<PathBuf>,
    /// The path of each tool that was searched for, or the reason why there is none.
    tools: BTreeMap<String, Result<PathBuf, String>>,
}

impl ToolDirectory {
    /// Links each of LLVM's tools that a word of `scripts` names.
    pub fn create<'a>(
        toolchain: &Toolchain,
        scripts: impl IntoIterator<Item = &'a Script>,
    ) -> Result<Self> {
        let directory = TempDir::with_prefix("llvet-tools-")?;
        let selected = toolchain.directory().map(Path::to_owned);
        let search_path = [directory.path().to_owned()].into_iter().chain(selected).collect();
        let mut this = Self { directory, search_path, tools: BTreeMap::new() };
        let words = scripts.into_iter().flat_map(Script::stages).flat_map(|stage| &stage.words);
        // As in `--test=FileCheck`, or in a suite's `%llc_dwarf`.
        let names =
            words.flat_map(|word| word.split(['=', '%', '_'])).filter(|name| !name.contains('/'));
        for name in names.filter(|name| is_llvm_tool(name)) {
            if !this.tools.contains_key(name) {
                let tool = toolchain.find_tool(name).map_err(|error| error.to_string());
                if let Ok(path) = &tool {
                    create_link(path, &this.directory.path().join(name))?;
                }
                this.tools.insert(name.to_owned(), tool);
            }
        }
        Ok(this)
    }

    /// The path of the LLVM tool `name`, or the reason why there is none.
    pub fn get_tool(&self, name: &str) -> Option<&Result<PathBuf, String>> {
        self.tools.get(name)
    }

    /// Sets the environment of a command that runs `RUN` lines.
    pub fn configure(&self, command: &mut Command) -> Result<()> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let directories = self.search_path.iter().cloned().chain(std::env::split_paths(&inherited));
        let mut options = std::env::var_os("FILECHECK_OPTS").unwrap_or_default();
        options.push(FILECHECK_OPTIONS);
        command.env("PATH", std::env::join_paths(directories)?).env("FILECHECK_OPTS", options);
        Ok(())
    }
}

#[cfg(unix)]
pub fn create_link(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

/// Links need a privilege here. Tools have no versioned names, so `PATH` finds them without one.
#[cfg(not(unix))]
pub fn create_link(_original: &Path, _link: &Path) -> io::Result<()> {
    Ok(())
}
