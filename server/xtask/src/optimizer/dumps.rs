//! Real dumps have no error.

use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use bstr::ByteSlice;
use llvet_ide::Document;
use llvet_verify::{Settings, Severity};
use rayon::prelude::*;
use wait_timeout::ChildExt;

use super::Outcome;
use crate::conformance::groups::normalized;
use crate::llvm::{self, TOOLCHAIN};

const TIMEOUT: Duration = Duration::from_secs(120);
const LLC_OPTIONS: [&str; 3] = [
    "-print-after-all -print-isel-input",
    "-print-changed",
    "-print-before-all -print-module-scope",
];

/// It has a call, a branch and a loop, and every target can compile it.
const PORTABLE_MODULE: &str = "
define void @store_if(ptr %p, i32 %n) noinline {
  %c = icmp eq i32 %n, 0
  br i1 %c, label %then, label %exit
then:
  store i32 1, ptr %p
  br label %exit
exit:
  ret void
}
define i32 @count(ptr %p, i32 %n) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  call void @store_if(ptr %p, i32 %i)
  %next = add i32 %i, 1
  %c = icmp slt i32 %next, %n
  br i1 %c, label %loop, label %exit
exit:
  ret i32 %next
}
";

/// Both output streams of `command`, as after `2>&1`, and whether it succeeded.
pub fn capture_output(command: &mut Command, input: &[u8]) -> Result<(Vec<u8>, bool)> {
    let (mut input_file, mut output_file) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input_file.write_all(input)?;
    input_file.rewind()?;
    command.stdin(input_file).stdout(output_file.try_clone()?).stderr(output_file.try_clone()?);
    let mut child = command.env("LLVM_DISABLE_SYMBOLIZATION", "1").spawn()?;
    if child.wait_timeout(TIMEOUT)?.is_none() {
        child.kill()?;
    }
    let (is_success, mut output) = (child.wait()?.success(), Vec::new());
    output_file.rewind()?;
    output_file.read_to_end(&mut output)?;
    Ok((output, is_success))
}

/// `settings` select the LLVM version.
pub fn check_errors(
    property: &'static str,
    name: &str,
    dump: &[u8],
    settings: &Settings,
) -> Outcome {
    let document = Document::new(dump, settings);
    let error = document.diagnostics().into_iter().find(|it| it.severity == Severity::Error);
    let exception = error.map(|error| {
        let line = dump[error.range.start..].lines().next().unwrap_or_default().to_str_lossy();
        (normalized(&error.message), format!("{name}: {line:.100}"))
    });
    let not_dump = document.dump().is_none().then(|| ("not read as a dump".into(), name.into()));
    Outcome::new(property, not_dump.or(exception))
}

/// A target that crashes leaves a dump too, which is checked.
pub fn check_targets() -> Result<Vec<Vec<Outcome>>> {
    let llc = llvm::tool("llc", TOOLCHAIN);
    let banner = llvm::output(Command::new(&llc).arg("--version"))?;
    let (_, list) = banner.split_once("Registered Targets:").context("llc lists no targets")?;
    let targets = Vec::from_iter(list.lines().filter_map(|line| line.split_whitespace().next()));
    let settings = Settings { version: TOOLCHAIN, ..Settings::default() };
    let check_target = |target: &&str| {
        let outcomes = LLC_OPTIONS.iter().map(|options| {
            let mut command = Command::new(&llc);
            command.args(["-mtriple=unknown-unknown-unknown", &format!("-march={target}")]);
            let (dump, _) =
                capture_output(command.args(options.split(' ')), PORTABLE_MODULE.as_bytes())?;
            let name = format!("{target} {options}");
            Ok(dump
                .contains_str("*** IR Dump")
                .then(|| check_errors("dumps of llc without an error", &name, &dump, &settings)))
        });
        outcomes.filter_map(Result::transpose).collect()
    };
    targets.par_iter().map(check_target).collect()
}
