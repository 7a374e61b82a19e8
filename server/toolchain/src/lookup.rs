//! Finds a tool by its name.

use std::cmp::Reverse;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use crate::checkout::list_build_directories;

/// These are not what a test tests, so those on `PATH` serve if the selected directory lacks them.
const TEST_UTILITIES: [&str; 6] = ["FileCheck", "count", "lit", "llvm-lit", "not", "split-file"];

/// A build directory with one of these tools is a build of LLVM itself.
const CORE_TOOLS: [&str; 4] = ["opt", "llc", "llvm-dis", "llvm-tblgen"];

/// The oldest LLVM version that llvet supports.
const MIN_VERSION: u32 = 15;

/// Where to search for tools.
///
/// If a directory is selected, LLVM's tools come only from there: a tool that is not built yet is
/// an error, and is never replaced by another version's.
#[derive(Clone, Debug)]
pub struct Toolchain {
    directory: Option<PathBuf>,
    search_path: Vec<PathBuf>,
    version: Option<u32>,
}

impl Toolchain {
    /// `directory` is the absolute path from `--llvm-bin` or `llvet.toolchain.path`.
    pub fn new(directory: Option<PathBuf>) -> Self {
        let toolchain = Self { directory, search_path: Vec::new(), version: None };
        toolchain.with_search_path(&std::env::var_os("PATH").unwrap_or_default())
    }

    /// Replaces `PATH`. Relative entries are ignored, since they would depend on the test's directory.
    pub fn with_search_path(self, search_path: &OsStr) -> Self {
        let directories = std::env::split_paths(search_path).filter(|it| it.is_absolute());
        Self { search_path: directories.collect(), ..self }
    }

    /// Unless a directory is selected, selects the LLVM build of the checkout that contains the
    /// absolute path `path`. The checkout controls those executables, so this is for commands, and
    /// not for opening a file.
    pub fn with_checkout_of(self, path: &Path) -> Self {
        let has_llvm = |bin: &PathBuf| CORE_TOOLS.iter().any(|it| find_in(bin, it).is_some());
        let find_build = || list_build_directories(path).map(|it| it.join("bin")).find(has_llvm);
        Self { directory: self.directory.or_else(find_build), ..self }
    }

    /// Prefers a name such as `opt-22` with this major version to the plain name.
    pub fn with_version(self, version: Option<u32>) -> Self {
        Self { version, ..self }
    }

    /// The directory from the flag, the setting or the checkout.
    pub fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    /// The error names the tool and the setting.
    pub fn find_tool(&self, name: &str) -> Result<PathBuf> {
        self.list_tools(name).next().ok_or_else(|| {
            let location = match &self.directory {
                Some(directory) => format!("in {}", directory.display()),
                None => "on PATH".to_owned(),
            };
            anyhow!(
                "cannot find '{name}' {location}; pass the directory of LLVM's tools as --llvm-bin, \
                 or set llvet.toolchain.path in the editor"
            )
        })
    }

    /// Every executable for the tool `name`, best first: the preferred version, the plain name, and
    /// then other versions from the newest.
    pub fn list_tools(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let searches_path = self.directory.is_none() || TEST_UTILITIES.contains(&name);
        let search_path = if searches_path { &self.search_path[..] } else { &[] };
        [self.directory.as_slice(), search_path].into_iter().flat_map(move |directories| {
            let preferred = self.version.map(|version| format!("{name}-{version}"));
            let exact = preferred.into_iter().chain([name.to_owned()]).flat_map(move |name| {
                directories.iter().filter_map(move |directory| find_in(directory, &name))
            });
            let exact = exact.filter(|path| !is_obsolete(path));
            // Lazy, because it reads whole directories.
            exact.chain(std::iter::once_with(move || list_versioned(directories, name)).flatten())
        })
    }

    /// Finds a program that is not part of LLVM, such as `sed`, on `PATH`.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        self.search_path.iter().find_map(|directory| find_in(directory, name))
    }
}

/// The executables named `NAME-VERSION` in `directories`, from the newest.
fn list_versioned(directories: &[PathBuf], name: &str) -> Vec<PathBuf> {
    let entries = directories.iter().flat_map(|it| it.read_dir().into_iter().flatten().flatten());
    let mut tools = Vec::from_iter(entries.filter_map(|entry| {
        let file_name = entry.file_name();
        let suffix = file_name.to_str()?.strip_prefix(name)?.strip_prefix('-')?;
        let version: u32 = suffix.strip_suffix(EXE_SUFFIX)?.parse().ok()?;
        is_executable(&entry.path()).then(|| (version, entry.path()))
    }));
    tools.sort_by_key(|&(version, _)| Reverse(version));
    tools.into_iter().map(|(_, path)| path).collect()
}

/// Whether `path` is a distribution's link into a directory such as `llvm-14`. That version cannot
/// parse today's IR, so a newer one that is installed beside it is preferred.
fn is_obsolete(path: &Path) -> bool {
    let target = path.read_link().unwrap_or_default();
    let mut versions =
        target.iter().filter_map(|it| it.to_str()?.strip_prefix("llvm-")?.parse().ok());
    versions.any(|version: u32| version < MIN_VERSION)
}

fn find_in(directory: &Path, name: &str) -> Option<PathBuf> {
    Some(directory.join(format!("{name}{EXE_SUFFIX}"))).filter(|path| is_executable(path))
}

#[cfg(unix)]
pub fn is_executable(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o111 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}
