//! Compares llvet's warnings with FileCheck's results on mutated directives.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::filecheck::{Checks, ProblemKind};
use llvet_lit::{Script, shell::Stage};
use rayon::prelude::*;

use super::mutation::mutate_syntax;
use super::{Arguments, CorpusTest};
use crate::conformance::groups::Groups;
use crate::llvm::tool;

const MAX_TEST_BYTES: u64 = 12_000;
const MUTANTS_PER_TEST: usize = 20;
const MAX_COMMANDS: usize = 2;
const MIN_CAUGHT_PERCENT: f64 = 98.0;

/// The kinds of problem that claim that FileCheck fails on any input.
const FATAL_KINDS: [ProblemKind; 4] = [
    ProblemKind::InvalidDirective,
    ProblemKind::InvalidPattern,
    ProblemKind::UndefinedVariable,
    ProblemKind::MissingChecks,
];

/// A test that passes, with the arguments and the real input of each FileCheck command.
struct Subject {
    test: CorpusTest,
    invocations: Vec<(Vec<String>, Vec<u8>)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum FileCheckResult {
    Passes,
    /// Another input might match.
    Mismatch,
    /// With FileCheck's message.
    Rejected(String),
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let count = arguments.count.unwrap_or(5000);
    let subjects =
        arguments.sample_tests(MAX_TEST_BYTES)?.filter_map(|test| prepare(arguments, test));
    let subjects = Vec::from_iter(subjects.take(count.div_ceil(MUTANTS_PER_TEST)));
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    let mut mutants = Vec::new();
    for subject in &subjects {
        let texts = (0..10 * MUTANTS_PER_TEST)
            .filter_map(|_| mutate_syntax(&subject.test.text, &mut random));
        let texts = texts.filter(|text| *text != subject.test.text).take(MUTANTS_PER_TEST);
        mutants.extend(texts.map(|text| (subject, text)));
    }
    let results: Vec<_> = mutants
        .par_iter()
        .map(|(subject, text)| run_filecheck(arguments, subject, text))
        .collect::<Result<_>>()?;

    let (mut misses, mut false_warnings, mut rejected_count) =
        (Groups::default(), Groups::default(), 0);
    for ((subject, text), result) in mutants.iter().zip(&results) {
        let old = list_problems(&subject.test.text);
        let added = Vec::from_iter(
            list_problems(text).into_iter().filter(|problem| !old.contains(problem)),
        );
        let mut changed =
            text.lines().zip(subject.test.text.lines()).filter(|(new, old)| new != old);
        let example = format!("{}: {}", subject.test.name, changed.next().unwrap_or_default().0);
        match (result, added.iter().find(|(kind, _)| FATAL_KINDS.contains(kind))) {
            (FileCheckResult::Rejected(message), _) => {
                rejected_count += 1;
                if added.is_empty() {
                    misses.add(message, example);
                }
            }
            (FileCheckResult::Passes, Some((_, message))) => {
                false_warnings.add(message, example);
            }
            _ => {}
        }
    }
    let (miss_count, false_count) = (misses.total(), false_warnings.total());
    misses.print("Missed", 5);
    false_warnings.print("Warnings on mutants that pass", 5);
    ensure!(rejected_count > 0, "FileCheck rejected no mutant");
    let percent = 100.0 * (rejected_count - miss_count) as f64 / rejected_count as f64;
    println!(
        "{} mutants of {} tests. FileCheck rejects {rejected_count} whatever the input, and llvet warns on {} ({percent:.2}%). \
         {} pass, and llvet says of {false_count} that they cannot.",
        mutants.len(),
        subjects.len(),
        rejected_count - miss_count,
        results.iter().filter(|result| **result == FileCheckResult::Passes).count(),
    );
    ensure!(
        percent >= MIN_CAUGHT_PERCENT && false_count == 0,
        "expected {MIN_CAUGHT_PERCENT}% and no false warning"
    );
    Ok(())
}

fn list_problems(text: &str) -> Vec<(ProblemKind, String)> {
    let script = Script::parse(text.as_bytes());
    let problems = Checks::parse(text.as_bytes(), &script, &[]).list_problems();
    problems.into_iter().map(|problem| (problem.kind, problem.message)).collect()
}

fn create_command(arguments: &Arguments, program: &str, words: &[String], path: &Path) -> Command {
    let mut command = Command::new(tool(program, arguments.llvm));
    command.args(words.iter().map(|word| {
        if word == "%s" { path.into() } else { std::ffi::OsString::from(word.replace("%%", "%")) }
    }));
    command
}

/// `None` unless each command pipes `opt` or `llc` to FileCheck, and passes.
fn prepare(arguments: &Arguments, test: CorpusTest) -> Option<Subject> {
    let path = arguments.directory.join(&test.name);
    let is_simple = |producer: &Stage, filecheck: &Stage| {
        matches!(&*producer.words[0], "opt" | "llc")
            && filecheck.words[0] == "FileCheck"
            && producer.find_output_path().is_none()
            && (producer.has_flag("o")
                || producer.has_flag("S")
                || producer.find_redirection(&["<"]).is_some())
            && producer.words.iter().chain(&filecheck.words).all(|word| !word.contains("%t"))
    };
    let pipelines =
        Vec::from_iter(test.script.commands.iter().flat_map(|command| &command.pipelines));
    (pipelines.len() <= MAX_COMMANDS).then_some(())?;
    let invocations = pipelines.into_iter().map(|pipeline| {
        let [producer, filecheck] = &pipeline[..] else { return None };
        is_simple(producer, filecheck).then_some(())?;
        let mut command =
            create_command(arguments, &producer.words[0], &producer.words[1..], &path);
        let output = command.stdin(fs::File::open(&path).ok()?).output().ok()?;
        Some((filecheck.words[1..].to_vec(), output.stdout))
    });
    let subject = Subject { invocations: invocations.collect::<Option<_>>()?, test };
    let has_directive =
        mutate_syntax(&subject.test.text, &mut fastrand::Rng::with_seed(0)).is_some();
    (has_directive
        && run_filecheck(arguments, &subject, &subject.test.text).ok()? == FileCheckResult::Passes)
        .then_some(subject)
}

/// The worst result of the commands of `subject`, with `text` as their check file.
fn run_filecheck(arguments: &Arguments, subject: &Subject, text: &str) -> Result<FileCheckResult> {
    let directory = tempfile::tempdir()?;
    let (check_path, input_path) =
        (directory.path().join("test.ll"), directory.path().join("input"));
    fs::write(&check_path, text)?;
    let mut results = subject.invocations.iter().map(|(words, input)| {
        fs::write(&input_path, input)?;
        let mut command = create_command(arguments, "FileCheck", words, &check_path);
        let output =
            command.arg("--dump-input=never").stdin(fs::File::open(&input_path)?).output()?;
        let stderr = output.stderr.to_str_lossy();
        let mut errors = stderr.lines().filter_map(|line| Some(line.split_once("error: ")?.1));
        // Status 2 is an error in the check file. FileCheck finds the other two kinds only later.
        // Only the first error counts, since a mismatch leaves its variables undefined.
        let is_fatal = |error: &&str| {
            output.status.code() == Some(2)
                || error.starts_with("undefined variable")
                || error.starts_with("missing closing")
        };
        Ok(match errors.next().filter(is_fatal) {
            _ if output.status.success() => FileCheckResult::Passes,
            Some(error) => FileCheckResult::Rejected(
                error.split([':', '\'']).next().unwrap_or_default().into(),
            ),
            None => FileCheckResult::Mismatch,
        })
    });
    results.fold_ok(FileCheckResult::Passes, FileCheckResult::max)
}
