//! Finds the source checkouts that contain a file, and their build directories.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// A directory with one of these entries is the root of a project or subproject.
const ROOT_MARKERS: [&str; 5] =
    [".git", "CMakeLists.txt", "llvm/CMakeLists.txt", "llvm/utils", "cmake/Modules"];
const BUILD_DIRECTORY_PREFIXES: [&str; 4] = ["build", "_build", "cmake-build", "out"];

/// The project roots at or above the absolute path `path`, innermost first.
pub fn list_checkout_roots(path: &Path) -> impl Iterator<Item = &Path> {
    path.ancestors().filter(|directory| {
        ROOT_MARKERS.iter().any(|marker| directory.join(marker).exists()) && !is_shared(directory)
    })
}

/// The candidates for the build directory of the checkout that contains `path`, best first: a
/// directory such as `build` or `build-debug` in a project root, or one such as `build/Release`.
pub fn list_build_directories(path: &Path) -> impl Iterator<Item = PathBuf> {
    list_checkout_roots(path).flat_map(|root| {
        let is_build = |directory: &PathBuf| {
            let name = directory.file_name().unwrap_or_default().to_string_lossy();
            BUILD_DIRECTORY_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        };
        let mut builds = Vec::new();
        for build in list_subdirectories(root).filter(is_build) {
            if !build.join("CMakeCache.txt").exists() {
                builds.extend(list_subdirectories(&build).filter(|it| it.join("bin").is_dir()));
            }
            builds.push(build);
        }
        builds.sort_by_cached_key(|build| {
            let link_time = build.join("bin").metadata().and_then(|it| it.modified()).ok();
            (*build != root.join("build"), Reverse(link_time), build.clone())
        });
        builds
    })
}

fn list_subdirectories(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| path.is_dir())
}

/// Whether `directory` is like `/tmp`, where another user could have created a build directory.
#[cfg(unix)]
fn is_shared(directory: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    const STICKY_AND_WORLD_WRITABLE: u32 = 0o1002;
    let mode = directory.metadata().map_or(0, |metadata| metadata.mode());
    mode & STICKY_AND_WORLD_WRITABLE == STICKY_AND_WORLD_WRITABLE
}

#[cfg(not(unix))]
fn is_shared(directory: &Path) -> bool {
    directory.parent().is_none()
}
