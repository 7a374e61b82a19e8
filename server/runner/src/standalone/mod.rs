//! Runs a test that is in no configured suite, with lit's basic substitutions.

mod features;
mod shell_script;

use std::ops::Range;
use std::path::Path;
use std::{fs, process};

use anyhow::Result;
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::script::{Keyword, expand_conditionals};
use llvet_lit::shell::{Stage, parse_pipelines};
use llvet_lit::{Command, Script, is_llvm_tool};
use llvet_toolchain::{Termination, Toolchain, run_process};
use tempfile::TempDir;

use crate::failure::{
    find_last_command, locate_failures, locate_first_command, report_unexpected_pass,
};
use crate::suite::find_suite_root;
use crate::tool_directory::ToolDirectory;
use crate::{Failure, Options, Report, Status, Test};
use features::Features;

/// `ALLOW_RETRIES` is capped, so that the timeout still bounds a run.
const MAX_RETRIES: usize = 10;

/// Commands that change the state which later `RUN` lines run in.
const STATEFUL_PROGRAMS: [&str; 6] = ["cd", "export", "popd", "pushd", "ulimit", "umask"];

pub fn run_standalone(test: &Test, options: &Options) -> Report {
    let (script, toolchain) =
        (Script::parse(&test.text), options.toolchain.clone().with_checkout_of(&test.path));
    let mut features = Features::new(&toolchain, options.limits);
    let run = Run { test, script: &script, toolchain: &toolchain, options };
    let mut report = run.execute(&mut features).unwrap_or_else(Report::from_error);
    report.notes.extend(features.describe_assumptions());
    report.notes.extend(find_suite_root(&test.path).map(|root| {
        format!("no build configures the suite in {}, so the test ran without it", root.display())
    }));
    report
}

struct Run<'a> {
    test: &'a Test,
    script: &'a Script,
    toolchain: &'a Toolchain,
    options: &'a Options,
}

impl Run<'_> {
    fn create_failure(&self, range: &Range<usize>, message: impl std::fmt::Display) -> Failure {
        Failure::new(&self.test.text, range.clone(), message)
    }

    /// An error means that the test could not run.
    fn execute(&self, features: &mut Features) -> Result<Report, Failure> {
        let (text, script) = (&self.test.text, self.script);
        let fail = |error: anyhow::Error| self.create_failure(&locate_first_command(script), error);
        if let Some((range, message)) = &script.error {
            return Err(self.create_failure(range, message));
        }
        let mut expects_failure = false;
        for condition in &script.conditions {
            let value = features
                .evaluate(condition)
                .map_err(|it| self.create_failure(&condition.range, it))?;
            let verb = match (condition.keyword, value) {
                (Keyword::Requires, false) => "requires",
                (Keyword::Unsupported, true) => "does not support",
                (keyword, _) => {
                    expects_failure |= keyword == Keyword::ExpectedFailure && value;
                    continue;
                }
            };
            let notes = vec![format!("the test {verb} '{}'", condition.expression)];
            return Ok(Report { notes, ..Report::new(Status::Unsupported) });
        }
        let tools = ToolDirectory::create(self.toolchain, [script]).map_err(fail)?;
        let (mut commands, mut tool_paths) = (Vec::new(), Vec::new());
        let selected = self.select_commands()?;
        for &command in &selected {
            let expanded = expand_conditionals(&command.text, |feature| features.assume(feature));
            let expanded =
                expanded.map_err(|message| self.create_failure(&command.range, message))?;
            for stage in parse_pipelines(&expanded).iter().flatten() {
                tool_paths.extend(self.check_stage(command, stage, &tools)?);
            }
            commands.push((command.line_number, expanded));
        }
        let (termination, log) = self.run_shell(&commands, &tools).map_err(fail)?;

        let is_partial = selected.len() < script.commands.len();
        let (status, failures) = match termination {
            _ if termination.is_success() && expects_failure && !is_partial => {
                (Status::UnexpectedPass, vec![report_unexpected_pass(text, script)])
            }
            _ if termination.is_success() => (Status::Passed, Vec::new()),
            Termination::Exited(_) if expects_failure => (Status::ExpectedFailure, Vec::new()),
            Termination::Exited(_) => (Status::Failed, locate_failures(text, script, &log)),
            _ => {
                let range = find_last_command(script, &log)
                    .map_or(locate_first_command(script), |it| it.0.range.clone());
                (
                    Status::Failed,
                    vec![self.create_failure(&range, format_args!("the test {termination}"))],
                )
            }
        };
        let paths = tool_paths.into_iter().unique().map(Path::display).join(", ");
        let note = (status == Status::Failed && !paths.is_empty())
            .then(|| format!("the tools were {paths}"));
        Ok(Report { status, failures, notes: Vec::from_iter(note), log })
    }

    /// All commands, or the selected one after the earlier ones that may prepare its input.
    fn select_commands(&self) -> Result<Vec<&Command>, Failure> {
        let commands = &self.script.commands;
        let Some(line_number) = self.options.line_number else {
            return match commands.is_empty() {
                true => Err(self.create_failure(&(0..0), "the file has no RUN line")),
                false => Ok(commands.iter().collect()),
            };
        };
        let index = commands.iter().position(|command| command.line_number == line_number);
        let missing = || {
            self.create_failure(
                &(0..0),
                format_args!("no RUN command starts on line {line_number}"),
            )
        };
        let index = index.ok_or_else(missing)?;
        let changes_state = |stage: &Stage| {
            STATEFUL_PROGRAMS.contains(&stage.program())
                || stage.program().is_empty()
                || stage
                    .find_output_path()
                    .is_some_and(|path| path != "/dev/null" && !path.starts_with("%t"))
        };
        let has_state = commands[..index].iter().flat_map(Command::stages).any(changes_state);
        let uses_temporary = |command: &Command| {
            ["%t", "%T", "%/t", "%{t"].iter().any(|it| command.text.contains(it))
        };
        let needs_temporaries = uses_temporary(&commands[index]);
        let earlier = commands[..index]
            .iter()
            .filter(|it| has_state || needs_temporaries && uses_temporary(it));
        Ok(earlier.chain([&commands[index]]).collect())
    }

    /// Rejects a missing tool or an unknown substitution. Returns the path of an LLVM tool.
    fn check_stage<'a>(
        &self,
        command: &Command,
        stage: &Stage,
        tools: &'a ToolDirectory,
    ) -> Result<Option<&'a Path>, Failure> {
        let fail = |word, message: &str| {
            self.create_failure(&command.locate_word(&self.test.text, word), message)
        };
        let program = stage.program_path();
        // Elsewhere, as in `grep %name`, a `%` may start a value's name.
        let must_expand = |word: &&String| {
            *word == program
                || word.contains("%{")
                || is_llvm_tool(program) && word.starts_with('%')
        };
        if let Some(word) = stage
            .words
            .iter()
            .filter(must_expand)
            .find(|word| shell_script::has_unknown_substitution(word))
        {
            return Err(fail(
                word,
                &format!(
                    "cannot expand '{word}': only a suite's lit.cfg defines it, and the file is in no configured suite"
                ),
            ));
        }
        let wrappers = stage.words.iter().map(String::as_str).take_while(|&word| word != program);
        for word in wrappers.chain([program]) {
            if let Some(Err(reason)) = tools.get_tool(word) {
                return Err(fail(word, reason));
            }
        }
        let is_plain_name =
            program.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.+".contains(&it));
        let sets_path =
            || self.script.commands.iter().any(|command| command.text.contains("PATH="));
        if is_plain_name
            && tools.get_tool(program).is_none()
            && !shell_script::is_builtin(program)
            && self.toolchain.find_program(program).is_none()
            && !self.toolchain.directory().is_some_and(|directory| directory.join(program).exists())
            && !sets_path()
        {
            return Err(fail(
                program,
                &format!(
                    "cannot find '{program}' on PATH; pass its directory as --llvm-bin, or set llvet.toolchain.path in the editor"
                ),
            ));
        }
        Ok(tools.get_tool(program).and_then(|path| path.as_deref().ok()))
    }

    /// `commands` are line numbers with shell commands. Returns the log of the last attempt.
    fn run_shell(
        &self,
        commands: &[(usize, String)],
        tools: &ToolDirectory,
    ) -> Result<(Termination, String)> {
        let Test { path, text, is_saved } = self.test;
        let directory = TempDir::with_prefix("llvet-test-")?;
        let (name, output_directory) =
            (path.file_name().unwrap_or_default(), directory.path().join("Output"));
        fs::create_dir(&output_directory)?;
        let source = if *is_saved { path.clone() } else { directory.path().join(name) };
        if !is_saved {
            fs::write(&source, text)?;
        }
        let script_path = output_directory.join(name).with_added_extension("script");
        fs::write(&script_path, shell_script::generate(commands))?;
        let bash = self.toolchain.find_program("bash").unwrap_or_else(|| "/bin/bash".into());
        let mut remaining_retries = self.script.allowed_retries.min(MAX_RETRIES);
        loop {
            let mut shell = process::Command::new(&bash);
            shell.arg(&script_path).envs(shell_script::list_variables(
                path,
                &source,
                &output_directory,
            ));
            shell.current_dir(path.parent().filter(|it| it.is_dir()).unwrap_or(directory.path()));
            tools.configure(&mut shell)?;
            let output = run_process(shell, b"", self.options.limits)?;
            let has_failed =
                matches!(output.termination, Termination::Exited(status) if !status.success());
            if !has_failed || remaining_retries == 0 {
                let prefix = [script_path.as_os_str().as_encoded_bytes(), b": "].concat();
                let log = [output.stdout, output.stderr].concat().replace(prefix, "bash: ");
                return Ok((
                    output.termination,
                    log.trim_ascii_start().to_str_lossy().into_owned(),
                ));
            }
            remaining_retries -= 1;
        }
    }
}
