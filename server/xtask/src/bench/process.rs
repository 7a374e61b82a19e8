//! Times whole runs of a program.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use wait4::Wait4;

use super::inputs::{DIRECTORY_FILE_COUNT, get_file_path};
use super::table::percentile;
use crate::llvm;

/// `llvm-as` runs on one file in this many; being odd, the step samples every build equally often.
const DIRECTORY_SAMPLE_STEP: usize = 25;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub processor_seconds: f64,
    pub peak_bytes: f64,
}

impl Cost {
    pub fn median(runs: &[Self]) -> Self {
        let median = |get_value: fn(&Self) -> f64| percentile(runs.iter().map(get_value), 50);
        Self {
            seconds: median(|cost| cost.seconds),
            processor_seconds: median(|cost| cost.processor_seconds),
            peak_bytes: median(|cost| cost.peak_bytes),
        }
    }
}

/// Runs a command, which must exit with a status of at most `worst_status`.
pub fn run(command: &mut Command, worst_status: i32) -> Result<Cost> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let usage = command.spawn().with_context(|| format!("cannot run {command:?}"))?.wait4()?;
    let seconds = start.elapsed().as_secs_f64();
    ensure!(
        usage.status.code().is_some_and(|code| code <= worst_status),
        "{command:?}: {}",
        usage.status
    );
    let processor_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    Ok(Cost { seconds, processor_seconds, peak_bytes: usage.rusage.maxrss as f64 })
}

/// One `llvm-as` run on a file; for the directory, one run a file, scaled up from a sample.
pub fn assemble(path: &Path) -> Result<Cost> {
    if !path.is_dir() {
        return run(
            Command::new(llvm::tool("llvm-as", llvm::TOOLCHAIN)).arg("-disable-output").arg(path),
            0,
        );
    }
    let mut total = Cost { seconds: 0.0, processor_seconds: 0.0, peak_bytes: 0.0 };
    for index in (0..DIRECTORY_FILE_COUNT).step_by(DIRECTORY_SAMPLE_STEP) {
        let cost = assemble(&get_file_path(path, index))?;
        total.seconds += cost.seconds * DIRECTORY_SAMPLE_STEP as f64;
        total.processor_seconds += cost.processor_seconds * DIRECTORY_SAMPLE_STEP as f64;
        total.peak_bytes = total.peak_bytes.max(cost.peak_bytes);
    }
    Ok(total)
}
