//! rustc's IR for llvet's own crates.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use itertools::iproduct;

use crate::{cache, llvm};

const PACKAGES: [&str; 12] = [
    "llvet-grammar",
    "llvet-syntax",
    "llvet-ir",
    "llvet-lower",
    "llvet-db",
    "llvet-intrinsics",
    "llvet-analysis",
    "llvet-edit",
    "llvet-verify",
    "llvet-lint",
    "llvet-ide",
    "llvet",
];

/// A suffix of the file name, and rustc's flags.
const PROFILES: [(&str, &[&str]); 2] =
    [("O0-g", &["-Copt-level=0", "-g"]), ("O3", &["-Copt-level=3"])];

pub struct Build {
    pub output: PathBuf,
    package: &'static str,
    flags: &'static [&'static str],
}

pub fn list_builds() -> impl Iterator<Item = Build> {
    iproduct!(PACKAGES, PROFILES).map(|(package, (suffix, flags))| {
        let output = cache::get_directory("compilers").join(format!("crate-{package}-{suffix}.ll"));
        Build { output, package, flags }
    })
}

impl Build {
    /// An existing output is kept, since any revision of the sources is a valid sample.
    pub fn emit_ir(&self) -> Result<()> {
        cache::ensure(&self.output, |draft| {
            eprintln!("compiling {} {}", self.package, self.flags.join(" "));
            let mut command = Command::new("cargo");
            command.args(["rustc", "--locked", "--package", self.package, "--manifest-path"]);
            command.arg(crate::project_root().join("Cargo.toml"));
            command.arg("--target-dir").arg(cache::get_directory("crates"));
            command.env("CARGO_INCREMENTAL", "0");
            command.args(["--", "-Ccodegen-units=1"]).args(self.flags);
            command.arg(format!("--emit=llvm-ir={}", std::path::absolute(draft)?.display()));
            llvm::output(&mut command).map(drop)
        })
    }
}
