//! Compares the warnings on a corpus with the undefined behavior that `opt -passes=lint` reports.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Diagnostic, check};
use crate::conformance::corpus::plain_modules;
use crate::{cache, llvm};

#[derive(clap::Args)]
pub struct Arguments {
    directory: PathBuf,
    /// Print this many warnings from files in which lint reports nothing, one a file.
    #[arg(long, default_value = "0")]
    sample: usize,
    #[arg(long, default_value = "1")]
    seed: u64,
}

const MIN_WARNED_PERCENT: usize = 95;

pub fn run(arguments: &Arguments, binary: &Path) -> Result<()> {
    let copy = tempfile::tempdir()?;
    let mut files = plain_modules(&arguments.directory, llvm::TOOLCHAIN, "")?;
    files.retain(|file| file.recorded.as_ref().is_none_or(|it| it.is_accepted()));
    let prepare = |name: &str| -> Result<_> {
        let (source, path) = (arguments.directory.join(name), copy.path().join(name));
        let text = fs::read(&source)?;
        fs::create_dir_all(path.parent().unwrap_or(copy.path()))?;
        fs::write(&path, text.replace("RUN:", "    "))?;
        let reports = parse_reports(&run_lint(&source, &text)?, &text);
        Ok((path, reports))
    };
    let reports: Vec<_> = files.par_iter().map(|it| prepare(&it.name)).collect::<Result<_>>()?;
    let mut warnings = check(binary, copy.path())?;
    warnings.retain(|it| it.severity == "warning" && it.is_undefined_behavior());
    let warnings = warnings.iter().into_group_map_by(|it| &it.path);

    let (mut reported_count, mut warned_count) = (0, 0);
    let mut false_alarm_counts = BTreeMap::<_, usize>::new();
    let mut other_warnings = Vec::new();
    for (file, (path, reports)) in files.iter().zip(&reports) {
        match (reports.iter().find(|it| it.false_alarm.is_none()), warnings.get(path)) {
            (Some(_), Some(_)) => {
                (reported_count, warned_count) = (reported_count + 1, warned_count + 1)
            }
            (Some(report), None) => {
                reported_count += 1;
                println!("missed: {}: {}: {}", file.name, report.message, report.instruction);
            }
            (None, warnings) => {
                other_warnings.extend(warnings.map(|it| (&file.name, it)));
                if let Some(reason) = reports.first().and_then(|it| it.false_alarm) {
                    *false_alarm_counts.entry(reason).or_default() += 1;
                }
            }
        }
    }
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    random.shuffle(&mut other_warnings);
    for (name, warnings) in other_warnings.iter().take(arguments.sample) {
        let Diagnostic { line, rule, message, .. } = warnings[random.usize(..warnings.len())];
        println!("sample: {name}:{line}: [{rule}] {message}");
    }
    for (reason, count) in false_alarm_counts {
        println!("left out {count} files with only false alarms of lint: {reason}");
    }
    println!("llvet warns on {warned_count} of the {reported_count} files that lint reports");
    println!(
        "llvet warns on {} of the {} other files",
        other_warnings.len(),
        files.len() - reported_count
    );
    ensure!(reported_count > 0, "lint reports nothing in {}", arguments.directory.display());
    ensure!(
        100 * warned_count >= MIN_WARNED_PERCENT * reported_count,
        "that is less than {MIN_WARNED_PERCENT}%"
    );
    Ok(())
}

/// What lint prints for the reachable blocks of the file at `path`, which holds `text`.
fn run_lint(path: &Path, text: &[u8]) -> Result<String> {
    let directory = cache::get_directory(&format!("lint-{}", llvm::TOOLCHAIN));
    let cached = directory.join(blake3::hash(text).to_hex().as_str());
    cache::ensure(&cached, |draft| {
        let mut command = Command::new(llvm::tool("opt", llvm::TOOLCHAIN));
        command.args(["-passes=unreachableblockelim,lint", "-disable-output"]);
        Ok(fs::write(draft, command.stdin(fs::File::open(path)?).output()?.stderr)?)
    })?;
    Ok(fs::read(cached)?.to_str_lossy().into_owned())
}

struct LintReport {
    message: String,
    instruction: String,
    /// Why the instruction does not have undefined behavior.
    false_alarm: Option<&'static str>,
}

fn parse_reports(output: &str, module: &[u8]) -> Vec<LintReport> {
    let reports = output.lines().tuple_windows().filter_map(|(first, instruction)| {
        let (message, instruction) =
            (first.strip_prefix("Undefined behavior: ")?, instruction.trim());
        let false_alarm = find_false_alarm(message, instruction, module);
        Some(LintReport { message: message.into(), instruction: instruction.into(), false_alarm })
    });
    reports.collect()
}

fn find_false_alarm(message: &str, instruction: &str, module: &[u8]) -> Option<&'static str> {
    let is_null = message.starts_with("Null pointer");
    let is_marker =
        regex::regex!(r"^store (i1 true, ptr (poison|undef)|\S+ (poison|undef), ptr null)");
    let is_call = message.starts_with("Call ") && !message.contains("tail");
    let is_convention = message.contains("calling convention");
    let same_pointers = regex::regex!(r"\(ptr[^,]* (\S+), ptr[^,]* (\S+),").captures(instruction);
    let definition = regex::regex!(r#"@("[^"]*"|[-\w.$]+)"#).find(instruction).and_then(|name| {
        let (variable, function) = (format!("{} =", name.as_str()), format!("{}(", name.as_str()));
        module.lines().find(|line| {
            line.starts_with_str(&variable)
                || (line.starts_with_str("de") && line.contains_str(&function))
        })
    });
    let is_defined = |test: fn(&[u8]) -> bool| definition.is_some_and(test);
    let reasons = [
        (is_marker.is_match(instruction), "a marker of unreachable code"),
        (is_null && instruction.contains(" volatile "), "a volatile access to null"),
        (is_null && instruction.contains("addrspace("), "null outside address space 0"),
        (
            is_null && instruction.contains("@llvm.mem") && instruction.contains("i1 true)"),
            "a volatile access to null",
        ),
        (
            (is_convention || message.starts_with("ABI")) && instruction.contains("@llvm."),
            "the ABI of an intrinsic",
        ),
        (
            is_convention
                && (instruction.contains(" arm_a") || is_defined(|it| it.contains_str(" arm_a"))),
            "ARM's variants of the C convention",
        ),
        (
            is_call && instruction.contains("@objc_msgSend"),
            "objc_msgSend, which has the type of the method",
        ),
        (
            message.contains("misaligned")
                && is_defined(|it| it.starts_with(b"@") && !it.contains_str("align")),
            "a global without 'align', which gets its preferred alignment",
        ),
        (is_null && module.contains_str("null_pointer_is_valid"), "null_pointer_is_valid"),
        (
            message.contains("overlap") && same_pointers.is_some_and(|it| it[1] == it[2]),
            "memcpy of a pointer to itself",
        ),
    ];
    reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason))
}
