//! The benchmark's inputs, made on first use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::iproduct;

use crate::{cache, compile};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// Only `check` is measured.
    Plain,
    /// About 20 MB: the server's rows, `fmt` and `fix` too.
    Large,
    /// About 200 MB, which takes minutes to make: only when named.
    Huge,
    /// Generated tables of 10 MB: only `check` is measured.
    Table,
    LongFunction,
    Directory,
}

pub struct Input {
    pub name: &'static str,
    pub class: Class,
    source: &'static str,
    flags: &'static str,
}

const fn input(
    name: &'static str,
    class: Class,
    source: &'static str,
    flags: &'static str,
) -> Input {
    Input { name, class, source, flags }
}

pub static INPUTS: [Input; 19] = [
    input("small", Class::Plain, "inventory.c", ""),
    input("small-debug", Class::Plain, "inventory.c", "-g"),
    input("medium", Class::Plain, "containers.cpp", "-DCOPIES=9"),
    input("medium-debug", Class::Plain, "containers.cpp", "-DCOPIES=3 -g"),
    input("large", Class::Large, "containers.cpp", "-DCOPIES=60"),
    input("large-debug", Class::Large, "containers.cpp", "-DCOPIES=23 -g"),
    input("optimized-debug", Class::Large, "patterns.cpp", "-O2 -g"),
    input("rust-debug", Class::Plain, "words.rs", "-g"),
    input("function", Class::LongFunction, "repeated.c", ""),
    input("function-stores", Class::LongFunction, "varied.c", ""),
    input("global", Class::Table, "repeated.c", "-DTABLE"),
    input("global-pointers", Class::Table, "repeated.c", "-DPOINTERS"),
    input("global-structs", Class::Table, "varied.c", "-DSTRUCTS"),
    input("global-unions", Class::Table, "varied.c", "-DUNIONS"),
    input("global-rust", Class::Table, "table.rs", "--crate-type=lib"),
    input("tables", Class::Table, "varied.c", "-DTABLES"),
    input("directory", Class::Directory, "kernels.c", ""),
    input("huge", Class::Huge, "containers.cpp", "-DCOPIES=600"),
    input("huge-debug", Class::Huge, "containers.cpp", "-DCOPIES=230 -g"),
];

/// Pairs of inputs that are one program at two sizes.
pub const GROWTH: [(&str, &str); 4] = [
    ("medium", "large"),
    ("large", "huge"),
    ("medium-debug", "large-debug"),
    ("large-debug", "huge-debug"),
];

pub const DIRECTORY_FILE_COUNT: usize = 5000;

pub fn get_file_path(directory: &Path, index: usize) -> PathBuf {
    directory.join(format!("suite{}/test{index}.ll", index / 100))
}

impl Input {
    pub fn make(&self) -> Result<PathBuf> {
        let path = cache::get_directory("bench").join(self.name);
        if self.class == Class::Directory {
            self.make_directory(&path)?;
            return Ok(path);
        }
        let file = path.with_extension("ll");
        compile::to_ir(self.source, self.flags, &file)?;
        Ok(file)
    }

    /// Eight builds of one program in turn, with other symbol names in each file.
    fn make_directory(&self, directory: &Path) -> Result<()> {
        let mut builds = Vec::new();
        for (level, debug) in iproduct!(["-O0", "-O1", "-O2", "-Os"], ["", "-g"]) {
            let path = cache::get_directory("bench-parts").join(format!("test{level}{debug}.ll"));
            compile::to_ir(self.source, &format!("{level} {debug}"), &path)?;
            builds.push(fs::read_to_string(path)?);
        }
        for (index, build) in builds.iter().cycle().take(DIRECTORY_FILE_COUNT).enumerate() {
            let text = || build.replace("kernel_", &format!("test{index}_"));
            cache::ensure(&get_file_path(directory, index), |draft| Ok(fs::write(draft, text())?))?;
        }
        Ok(())
    }
}
