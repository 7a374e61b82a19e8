//! Runs a process with a timeout, an output limit and cancellation.
//!
//! Its standard streams are temporary files, so no thread is needed to feed or drain a pipe.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Context, Result};
use llvet_parallel::check_cancelled;
use tempfile::NamedTempFile;

use crate::process_tree::ProcessTree;

/// The polling interval is this fraction of the elapsed time, within the two bounds.
const POLL_DIVISOR: u32 = 32;
const MIN_POLL_INTERVAL: Duration = Duration::from_micros(500);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub timeout: Duration,
    /// For standard output and standard error together.
    pub max_output_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(120), max_output_bytes: 256 << 20 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    Exited(ExitStatus),
    TimedOut(Duration),
    /// With the limit in bytes.
    ExceededOutputLimit(u64),
}

impl Termination {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

/// A phrase that can follow the name of the program.
impl fmt::Display for Termination {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Exited(status) => match status.code() {
                Some(code) => write!(formatter, "exited with status {code}"),
                None => write!(formatter, "was terminated by {status}"),
            },
            Self::TimedOut(timeout) => write!(formatter, "exceeded the timeout of {timeout:?}"),
            Self::ExceededOutputLimit(bytes) => {
                write!(formatter, "exceeded the output limit of {} MiB", bytes >> 20)
            }
        }
    }
}

/// Each stream is truncated to the output limit.
#[derive(Debug)]
pub struct Output {
    pub termination: Termination,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` with `input` as its standard input, and blocks until it ends or exceeds `limits`.
///
/// It unwinds if the thread's `CancellationToken` is cancelled. In every case, all processes that
/// `command` started are killed.
pub fn run_process(command: Command, input: &[u8], limits: Limits) -> Result<Output> {
    run_process_with_progress(command, input, limits, |_| false)
}

/// Like [`run_process`], and calls `on_progress` with all standard output so far whenever it grows.
/// If that returns `true`, a unit of work has finished, and the timeout restarts.
pub fn run_process_with_progress(
    command: Command,
    input: &[u8],
    limits: Limits,
    on_progress: impl FnMut(&[u8]) -> bool,
) -> Result<Output> {
    let program = command.get_program().to_owned();
    supervise(command, input, limits, on_progress)
        .with_context(|| format!("cannot run {}", program.display()))
}

fn supervise(
    mut command: Command,
    input: &[u8],
    Limits { timeout, max_output_bytes }: Limits,
    mut on_progress: impl FnMut(&[u8]) -> bool,
) -> io::Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let (stdout_writer, stdout_file) = create_capture_file()?;
    let (stderr_writer, stderr_file) = create_capture_file()?;
    command.stdin(stdin).stdout(stdout_writer).stderr(stderr_writer);

    check_cancelled();
    let (mut tree, mut start) = (ProcessTree::spawn(command)?, Instant::now());
    let (mut stdout, mut stdout_reader) = (Vec::new(), (&stdout_file).take(max_output_bytes));
    let termination = loop {
        let status = tree.root.try_wait()?;
        if stdout_reader.read_to_end(&mut stdout)? > 0 && on_progress(&stdout) {
            start = Instant::now();
        }
        if stdout_file.metadata()?.len() + stderr_file.metadata()?.len() > max_output_bytes {
            break Termination::ExceededOutputLimit(max_output_bytes);
        } else if let Some(status) = status {
            break Termination::Exited(status);
        } else if start.elapsed() >= timeout {
            break Termination::TimedOut(timeout);
        }
        check_cancelled();
        thread::sleep((start.elapsed() / POLL_DIVISOR).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL));
    };
    drop(tree);
    let mut stderr = Vec::new();
    stderr_file.take(max_output_bytes).read_to_end(&mut stderr)?;
    Ok(Output { termination, stdout, stderr })
}

/// A writer and a reader of one unnamed file, with independent offsets.
fn create_capture_file() -> io::Result<(File, File)> {
    let file = NamedTempFile::new()?;
    Ok((File::options().append(true).open(file.path())?, file.into_file()))
}
