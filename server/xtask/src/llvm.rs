//! Finds the tools of an LLVM version, and runs its `llvm-as` on modules.

use std::ffi::OsString;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fmt, fs};

use anyhow::{Context, Result, ensure};
use llvet_ir::Version;
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use crate::{cache, libllvm};

/// The newest version whose clang, `lli`, `opt` and documentation are packaged.
pub const TOOLCHAIN: Version = Version::of(22);

/// A mutated number can make `llvm-as` run for hours.
const TIME_LIMIT: Duration = Duration::from_secs(120);

fn installation(version: Version) -> Option<PathBuf> {
    env::var_os("LLVET_LLVM_DIR").map(|root| PathBuf::from(root).join(version.to_string()))
}

/// `$LLVET_LLVM_DIR/N/bin/NAME` if the variable is set, else `NAME-N` on the path.
pub fn tool(name: &str, version: Version) -> PathBuf {
    match installation(version) {
        Some(directory) => directory.join("bin").join(name),
        None => format!("{name}-{version}").into(),
    }
}

/// The directory that contains `llvm/IR/Intrinsics.td`.
pub fn find_include_directory(version: Version) -> Result<PathBuf> {
    match installation(version) {
        Some(directory) => Ok(directory.join("include")),
        None => Ok(output(Command::new(tool("llvm-config", version)).arg("--includedir"))?
            .trim()
            .into()),
    }
}

/// Runs a command that must succeed, and returns what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The output of the LLVM tool and arguments in `words` for `input`; `None` if it fails.
pub fn pipe(version: Version, words: &[&str], input: &[u8]) -> Result<Option<Vec<u8>>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let mut command = Command::new(tool(words[0], version));
    command.args(&words[1..]).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    let output = command.stdin(file).output()?;
    Ok(output.status.success().then_some(output.stdout))
}

/// The valid module `text` as LLVM prints it. As for [`Assembler`], rustc's libLLVM replaces a
/// version that is not installed.
pub fn print_module(version: Version, text: &[u8]) -> Result<String> {
    let assembler = Assembler::new(version)?;
    let mut input = tempfile::tempfile()?;
    input.write_all(text)?;
    input.rewind()?;
    match assembler.program == tool("llvm-as", version) {
        true => output(Command::new(tool("opt", version)).arg("-S").stdin(input)),
        false => output(
            Command::new(assembler.program).args(assembler.arguments).arg("--print").stdin(input),
        ),
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AssemblerResult {
    Accept,
    /// Accepted, with the first line that was printed. Broken debug info ends here.
    Warn {
        message: String,
    },
    /// Only the parser names a line (from 1); the verifier does not.
    Reject {
        line: Option<usize>,
        message: String,
    },
    /// A crash or a hang, which says nothing about the input.
    Crash,
}

impl AssemblerResult {
    pub fn is_accepted(&self) -> bool {
        matches!(self, Self::Accept | Self::Warn { .. })
    }

    /// Reads a line such as `3:7: error: expected type`, or one of the verifier's.
    pub fn rejection(report: &str) -> Self {
        let (location, message) = report.split_once("error: ").unwrap_or(("", report));
        let line = location.rsplit(':').nth(2).and_then(|number| number.parse().ok());
        Self::Reject { line, message: message.to_owned() }
    }
}

impl fmt::Display for AssemblerResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Accept => write!(f, "accepts"),
            Self::Warn { message } => write!(f, "accepts with a warning: {message}"),
            Self::Reject { line: Some(line), message } => {
                write!(f, "rejects line {line}: {message}")
            }
            Self::Reject { line: None, message } => write!(f, "rejects: {message}"),
            Self::Crash => write!(f, "crashes"),
        }
    }
}

/// What is cached: the raw outcome, so that a change in how it is read needs no new runs.
#[derive(Serialize, Deserialize)]
struct Outcome {
    exit_code: Option<i32>,
    stderr: String,
}

impl Outcome {
    fn classify(&self) -> AssemblerResult {
        let mut lines =
            self.stderr.lines().filter(|line| !line.contains("does not verify as correct"));
        let parse_error =
            lines.clone().find(|line| line.contains("<stdin>") && line.contains(" error: "));
        let first = lines.next().unwrap_or_default();
        match self.exit_code {
            Some(0) if first.is_empty() => AssemblerResult::Accept,
            Some(0) => AssemblerResult::Warn { message: first.to_owned() },
            Some(1) => AssemblerResult::rejection(parse_error.unwrap_or(first)),
            _ if self.stderr.contains("Broken module found") => AssemblerResult::rejection(first),
            _ => AssemblerResult::Crash,
        }
    }
}

/// One version's `llvm-as`, behind a cache on disk.
pub struct Assembler {
    program: PathBuf,
    arguments: Vec<OsString>,
    identity: String,
    /// A run that takes longer counts as a crash.
    pub timeout: Duration,
}

impl Assembler {
    /// If `llvm-as` of `version` is not installed, rustc's libLLVM of that version replaces it.
    pub fn new(version: Version) -> Result<Self> {
        Self::from_installation(version).or_else(|error| {
            let library = libllvm::find_in_rustc_sysroot(version)?.ok_or(error)?;
            let identity = library.display().to_string();
            let arguments = vec!["assemble".into(), library.into()];
            Ok(Self { program: env::current_exe()?, arguments, identity, timeout: TIME_LIMIT })
        })
    }

    fn from_installation(version: Version) -> Result<Self> {
        let program = tool("llvm-as", version);
        let banner = output(Command::new(&program).arg("--version"))?;
        let line = banner.lines().find(|line| line.contains("version")).unwrap_or(&banner);
        let arguments = vec!["-disable-output".into(), "-".into()];
        Ok(Self { program, arguments, identity: line.trim().to_owned(), timeout: TIME_LIMIT })
    }

    /// Whether all of `text` is parsed: libLLVM's C API skips summary entries.
    pub fn parses_all_of(&self, text: &[u8]) -> bool {
        self.arguments[0] != "assemble"
            || !regex::bytes::regex!(r"(?m)^\s*\^\d+\s*=").is_match(text)
    }

    pub fn check(&self, text: &[u8]) -> Result<AssemblerResult> {
        Ok(self.report(text)?.0)
    }

    /// The result, and all that `llvm-as` printed.
    pub fn report(&self, text: &[u8]) -> Result<(AssemblerResult, String)> {
        let key = blake3::Hasher::new()
            .update(self.identity.as_bytes())
            .update(b"\0")
            .update(text)
            .finalize()
            .to_hex();
        let path = cache::get_directory("verdicts").join(&key[..2]).join(&key[2..32]);
        cache::ensure(&path, |draft| Ok(fs::write(draft, serde_json::to_vec(&self.run(text)?)?)?))?;
        let outcome: Outcome = serde_json::from_slice(&fs::read(path)?)?;
        Ok((outcome.classify(), outcome.stderr))
    }

    fn run(&self, text: &[u8]) -> Result<Outcome> {
        // Files, unlike pipes, never fill up while we wait.
        let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        input.write_all(text)?;
        input.rewind()?;
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .env("LLVM_DISABLE_CRASH_REPORT", "1")
            .stdin(input)
            .stdout(Stdio::null())
            .stderr(errors.try_clone()?)
            .spawn()?;
        if child.wait_timeout(self.timeout)?.is_none() {
            child.kill()?;
        }
        let exit_code = child.wait()?.code();
        let mut stderr = Vec::new();
        errors.rewind()?;
        errors.read_to_end(&mut stderr)?;
        Ok(Outcome { exit_code, stderr: String::from_utf8_lossy(&stderr).into_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outcomes_are_classified() {
        let cases = [
            (Some(0), "", "accepts"),
            (Some(0), "invalid file\nwarning: ignoring", "accepts with a warning: invalid file"),
            (
                Some(1),
                "llvm-as: <stdin>:3:7: error: expected type\nx\n^",
                "rejects line 3: expected type",
            ),
            (
                Some(1),
                "<stdin>:1:1: warning: w\nllvm-as: <stdin>:2:1: error: e",
                "rejects line 2: e",
            ),
            (
                Some(1),
                "llvm-as: assembly parsed, but does not verify as correct!\nBad phi",
                "rejects: Bad phi",
            ),
            (
                None,
                "Bad phi\nLLVM ERROR: Broken module found, compilation aborted!",
                "rejects: Bad phi",
            ),
            (None, "PLEASE submit a bug report", "crashes"),
        ];
        for (exit_code, stderr, expected) in cases {
            assert_eq!(
                Outcome { exit_code, stderr: stderr.into() }.classify().to_string(),
                expected
            );
        }
    }
}
