//! Checks that LLVM agrees with each fixture's annotations and each rule's examples.

use anyhow::{Result, ensure};
use llvet_ir::Version;
use llvet_verify::{Severity, fixture, rules};
use rayon::prelude::*;

use crate::llvm::{Assembler, AssemblerResult, TOOLCHAIN};

#[derive(clap::Args)]
pub struct Arguments {
    /// Only the files with this in their path.
    #[arg(long, default_value = "")]
    filter: String,
}

/// A module and its expected result.
struct Expectation {
    location: String,
    version: Version,
    text: String,
    is_rejected: bool,
    /// The lines with errors, counted from 1. Empty where no line is specified.
    lines: Vec<usize>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let mut expectations = list_fixture_expectations()?;
    expectations.extend(list_example_expectations(&Assembler::new(Version::default())?));
    expectations.retain(|expectation| expectation.location.contains(&arguments.filter));
    ensure!(!expectations.is_empty(), "no fixture's path contains {:?}", arguments.filter);
    let (mut disagreements, mut unchecked_count) = (0, 0);
    for version in Version::all()
        .filter(|&version| expectations.iter().any(|expectation| expectation.version == version))
    {
        let assembler = Assembler::new(version)?;
        let (expectations, unchecked): (Vec<_>, Vec<_>) = expectations
            .iter()
            .filter(|expectation| expectation.version == version)
            .partition(|expectation| assembler.parses_all_of(expectation.text.as_bytes()));
        for expectation in &unchecked {
            println!(
                "{}: not checked, as libLLVM {version} skips summary entries",
                expectation.location
            );
        }
        unchecked_count += unchecked.len();
        let failures: Vec<_> = expectations
            .par_iter()
            .map(|expectation| disagreement(&assembler, expectation))
            .collect::<Result<_>>()?;
        disagreements +=
            failures.into_iter().flatten().inspect(|failure| println!("{failure}")).count();
    }
    ensure!(unchecked_count < expectations.len(), "no selected module could be checked");
    let passed_count = expectations.len() - disagreements - unchecked_count;
    println!("{passed_count} passed, {disagreements} failed, {unchecked_count} not checked");
    ensure!(disagreements == 0, "LLVM disagrees with the annotations above");
    Ok(())
}

fn list_fixture_expectations() -> Result<Vec<Expectation>> {
    let mut expectations = Vec::new();
    for entry in walkdir::WalkDir::new(crate::project_root().join("fixtures")).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_none_or(|extension| extension != "ll") {
            continue;
        }
        for case in fixture::cases(&std::fs::read_to_string(&path)?) {
            let errors =
                case.expected.iter().filter(|expected| expected.severity == Severity::Error);
            let lines: Vec<usize> = errors.map(|expected| expected.line + 1).collect();
            let location =
                format!("{}:{}", path.strip_prefix(crate::project_root())?.display(), case.line);
            expectations.push(Expectation {
                location,
                version: case.version,
                text: case.text,
                is_rejected: !lines.is_empty(),
                lines,
            });
        }
    }
    Ok(expectations)
}

/// An example that `default_assembler` would parse only in part is checked with [`TOOLCHAIN`].
fn list_example_expectations(default_assembler: &Assembler) -> impl Iterator<Item = Expectation> {
    // An example of a link rule is several modules.
    rules()
        .filter(|rule| !rule.wrong.is_empty() && !llvet_lint::link::RULES.contains(rule))
        .flat_map(|rule| {
            [("wrong", rule.wrong, rule.severity == Severity::Error), ("right", rule.right, false)]
                .map(|(which, text, is_rejected)| Expectation {
                    location: format!("the {which} example of {}", rule.name),
                    version: match default_assembler.parses_all_of(text.as_bytes()) {
                        true => Version::default(),
                        false => TOOLCHAIN,
                    },
                    text: text.into(),
                    is_rejected,
                    lines: Vec::new(),
                })
        })
}

fn disagreement(assembler: &Assembler, expectation: &Expectation) -> Result<Option<String>> {
    let result = assembler.check(expectation.text.as_bytes())?;
    // A crash is not a rejection, but it does show that the module does not assemble.
    if result.is_accepted() == expectation.is_rejected {
        return Ok(Some(format!(
            "{}: LLVM {} {result}",
            expectation.location, expectation.version
        )));
    }
    // LLVM stops at its first error, so each further one is confirmed with the others blanked.
    if let (AssemblerResult::Reject { .. }, [_, _, ..]) = (&result, &expectation.lines[..]) {
        for &kept in &expectation.lines {
            let lines = expectation.text.lines().zip(1..);
            let alone: String = lines
                .filter(|(_, number)| *number == kept || !expectation.lines.contains(number))
                .flat_map(|(line, _)| [line, "\n"])
                .collect();
            if assembler.check(alone.as_bytes())?.is_accepted()
                && !depends_on_others(expectation, kept)
            {
                return Ok(Some(format!(
                    "{}: the error on its line {kept} is accepted on its own",
                    expectation.location
                )));
            }
        }
    }
    Ok(None)
}

/// Whether another annotated line defines a name that line `kept` references.
fn depends_on_others(expectation: &Expectation, kept: usize) -> bool {
    let line = |number: usize| expectation.text.lines().nth(number - 1).unwrap_or_default();
    let defined = expectation
        .lines
        .iter()
        .filter(|&&other| other != kept)
        .filter_map(|&other| line(other).split_once(" ="));
    defined.into_iter().any(|(name, _)| line(kept).contains(name.trim()))
}
