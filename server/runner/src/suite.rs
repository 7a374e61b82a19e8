//! Runs tests with the project's own lit.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::Script;
use llvet_toolchain::{Termination, list_build_directories, run_process_with_progress};

use crate::failure::{locate_failures, locate_first_command, report_unexpected_pass};
use crate::tool_directory::ToolDirectory;
use crate::{Failure, Options, Report, Status, Test};

const SITE_CONFIGS: [&str; 2] = ["lit.site.cfg.py", "lit.site.cfg"];
const CONFIGS: [&str; 2] = ["lit.cfg.py", "lit.cfg"];
/// CMake makes a site configuration from one of these, without which the suite cannot be loaded.
const SITE_CONFIG_TEMPLATES: [&str; 2] = ["lit.site.cfg.py.in", "lit.site.cfg.in"];

/// How many tests one lit process gets, which keeps its command line within the system's limit.
const MAX_BATCH_SIZE: usize = 2000;
/// How many of lit's last lines a message quotes.
const MAX_QUOTED_LINES: usize = 8;
/// It starts and ends the log of a test.
const LOG_DELIMITER: &str = "********************";

/// A directory tree of tests that lit can load.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Suite {
    source_root: PathBuf,
    /// The directory below which lit is given the tests' paths.
    config_root: PathBuf,
    /// The build's wrapper, which maps a source tree to its site configuration.
    wrapper: Option<PathBuf>,
}

fn contains_any(directory: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| directory.join(name).is_file())
}

/// The nearest directory above the test at `path` that has a configuration for lit.
pub(crate) fn find_suite_root(path: &Path) -> Option<&Path> {
    let mut directories = path.ancestors().skip(1);
    directories.find(|it| contains_any(it, &SITE_CONFIGS) || contains_any(it, &CONFIGS))
}

impl Suite {
    /// `None` if the test at `path` is in no suite, or in one that no build has configured.
    pub fn find(path: &Path, options: &Options) -> Option<Self> {
        let source_root = find_suite_root(path)?.to_owned();
        let builds = Vec::from_iter(list_build_directories(path));
        let selected = options.toolchain.directory().map(Path::to_owned);
        let bins = match selected {
            Some(directory) => vec![directory],
            None => builds.iter().map(|build| build.join("bin")).collect(),
        };
        let wrapper = bins.iter().map(|bin| bin.join("llvm-lit")).find(|path| path.is_file());
        let is_loadable = wrapper.is_some()
            || contains_any(&source_root, &SITE_CONFIGS)
            || !contains_any(&source_root, &SITE_CONFIG_TEMPLATES);
        // A build mirrors the source tree below its project's root.
        let find_mirror = || {
            let suffixes =
                source_root.ancestors().filter_map(|root| source_root.strip_prefix(root).ok());
            let mut mirrors =
                suffixes.cartesian_product(&builds).map(|(suffix, build)| build.join(suffix));
            mirrors.find(|mirror| contains_any(mirror, &SITE_CONFIGS))
        };
        let config_root = if is_loadable { source_root.clone() } else { find_mirror()? };
        Some(Self { source_root, config_root, wrapper })
    }

    /// Calls `on_report` once with the index of each of `tests`, as soon as it has finished.
    pub fn run(
        &self,
        tests: &[&Test],
        options: &Options,
        mut on_report: impl FnMut(usize, Report),
    ) {
        let mut pending = Vec::new();
        for (index, test) in tests.iter().enumerate() {
            let script = Script::parse(&test.text);
            if test.is_saved {
                pending.push(PendingTest { index, test, script });
            } else {
                let message =
                    "the file has unsaved changes, and lit runs only what is saved; save it first";
                on_report(
                    index,
                    Report::from_error(Failure::new(
                        &test.text,
                        locate_first_command(&script),
                        message,
                    )),
                );
            }
        }
        while !pending.is_empty() {
            let mut batch = Vec::from_iter(pending.drain(..pending.len().min(MAX_BATCH_SIZE)));
            let (status, message) = match self.run_lit(&mut batch, options, &mut on_report) {
                Ok(termination) => {
                    (Status::Failed, format!("lit {termination} before this test finished"))
                }
                Err(error) => (Status::CouldNotRun, format!("{error:#}")),
            };
            for PendingTest { index, test, script } in batch {
                let failure = Failure::new(&test.text, locate_first_command(&script), &message);
                on_report(index, Report { status, ..Report::from_error(failure) });
            }
        }
    }

    /// Removes each test from `batch` when it is reported. If one remains, the result says why.
    fn run_lit(
        &self,
        batch: &mut Vec<PendingTest>,
        options: &Options,
        on_report: &mut impl FnMut(usize, Report),
    ) -> Result<Termination> {
        let toolchain = options.toolchain.clone().with_checkout_of(&self.source_root);
        let lit = match &self.wrapper {
            Some(wrapper) => wrapper.clone(),
            None => toolchain.find_tool("llvm-lit").or_else(|_| toolchain.find_tool("lit"))?,
        };
        let tools = ToolDirectory::create(&toolchain, batch.iter().map(|pending| &pending.script))?;
        let mut command = Command::new(&lit);
        tools.configure(&mut command)?;
        // The user's options could change the format of the output.
        command.env_remove("LIT_OPTS").env("PYTHONUNBUFFERED", "1").current_dir(&self.config_root);
        let paths = batch.iter().filter_map(|it| it.test.path.strip_prefix(&self.source_root).ok());
        command.arg("--verbose").args(paths.map(|path| self.config_root.join(path)));

        let mut parsed_length = 0;
        let mut report_results = |stdout: &[u8], is_complete: bool| {
            let count = batch.len();
            while let Some(result) = parse_result(&stdout[parsed_length..], is_complete) {
                parsed_length += result.length;
                // Of `a/b.ll` and `x/a/b.ll`, the name `a/b.ll` denotes the shorter.
                let matching = batch.iter().positions(|it| it.test.path.ends_with(&result.name));
                if let Some(position) =
                    matching.min_by_key(|&it| batch[it].test.path.as_os_str().len())
                {
                    let pending = batch.remove(position);
                    on_report(pending.index, pending.create_report(result, &tools, options));
                }
            }
            batch.len() < count
        };
        let output = run_process_with_progress(command, b"", options.limits, |it| {
            report_results(it, false)
        })?;
        report_results(&output.stdout, true);
        if matches!(output.termination, Termination::Exited(_)) && !batch.is_empty() {
            let log = [output.stdout.trim_ascii(), output.stderr.trim_ascii()].join(&b'\n');
            let last_lines =
                log.lines().rev().take(MAX_QUOTED_LINES).map(ByteSlice::to_str_lossy).collect_vec();
            bail!(
                "{} did not run this test:\n{}",
                lit.display(),
                last_lines.iter().rev().join("\n").trim()
            );
        }
        Ok(output.termination)
    }
}

struct PendingTest<'a> {
    index: usize,
    test: &'a Test,
    script: Script,
}

impl PendingTest<'_> {
    fn create_report(&self, result: LitResult, tools: &ToolDirectory, options: &Options) -> Report {
        let (text, script) = (&self.test.text, &self.script);
        let mut report = Report { log: result.log, ..Report::new(result.status) };
        // A suite may define the tools itself, so one is missing only if the shell says so.
        let missing_tool = script.stages().flat_map(|stage| &stage.words).find_map(|word| {
            let reason = tools.get_tool(word)?.as_ref().err()?;
            let messages =
                [format!("'{word}': command not found"), format!(" {word}: command not found")];
            messages.iter().any(|it| report.log.contains(it)).then_some(reason)
        });
        match (result.status, missing_tool) {
            (Status::Failed, Some(reason)) => {
                report.status = Status::CouldNotRun;
                report.failures.push(Failure::new(text, locate_first_command(script), reason));
            }
            (Status::Failed | Status::CouldNotRun, _) => {
                report.failures = locate_failures(text, script, &report.log)
            }
            (Status::UnexpectedPass, _) => {
                report.failures.push(report_unexpected_pass(text, script))
            }
            _ => {}
        }
        if options.line_number.is_some() && script.commands.len() > 1 {
            report.notes.push("lit cannot run a single RUN line, so it ran all of them".into());
        }
        report
    }
}

/// A line such as `FAIL: suite :: a/b.ll (1 of 2)`, with the log after it.
struct LitResult {
    status: Status,
    name: String,
    log: String,
    /// The length of the output up to its end.
    length: usize,
}

/// The first result in `stdout`. Unless that `is_complete`, a failure needs its whole log.
fn parse_result(stdout: &[u8], is_complete: bool) -> Option<LitResult> {
    let mut length = 0;
    let mut lines = stdout.lines_with_terminator().filter(|it| it.ends_with(b"\n")).map(|line| {
        length += line.len();
        (length, line.trim_ascii_end().to_str_lossy())
    });
    let mut result = lines.find_map(|(length, line)| {
        let (code, rest) = line.split_once(": ")?;
        let status = match code {
            "PASS" | "FLAKYPASS" => Status::Passed,
            "XFAIL" => Status::ExpectedFailure,
            "UNSUPPORTED" | "EXCLUDED" | "SKIPPED" => Status::Unsupported,
            "FAIL" | "TIMEOUT" => Status::Failed,
            "XPASS" => Status::UnexpectedPass,
            "UNRESOLVED" => Status::CouldNotRun,
            _ => return None,
        };
        let name = rest.split_once(" :: ")?.1.rsplit_once(" (")?.0.to_owned();
        Some(LitResult { status, name, log: String::new(), length })
    })?;
    if result.status < Status::Failed {
        return Some(result);
    }
    for (length, line) in lines.skip(1) {
        if line == LOG_DELIMITER {
            return Some(LitResult { length, ..result });
        }
        result.log.extend([&line, "\n"]);
    }
    is_complete.then_some(result)
}
