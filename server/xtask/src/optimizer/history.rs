//! The history from `-print-after-all` against the passes that `-print-changed` reports.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use llvet_dump::{ChangeKind, Dump};
use llvet_verify::Settings;
use rayon::prelude::*;

use super::dumps::{capture_output, check_errors};
use super::{Outcome, Sample, mask_metadata_and_group_numbers, split_functions};
use crate::compile;
use crate::llvm::{self, TOOLCHAIN};

const LISTED: &str = "reported changes that are listed";
const RENUMBERINGS: &str =
    "reported changes of nothing but metadata and group numbers that are listed";
const REPORTED: &str = "listed changes that are reported";
const UNOBSERVABLE: &str = "reported changes by passes without a dump of their own that are listed";
/// Their exceptions are expected, and are grouped by their explanation.
pub const INFORMATIVE_PROPERTIES: [&str; 3] = [RENUMBERINGS, REPORTED, UNOBSERVABLE];
/// These run a nested pipeline, whose dumps show their changes first.
const NESTING_PASSES: [&str; 2] = ["CoroCleanupPass", "CoroConditionalWrapper"];

/// With `-print-before-changed`, each change comes with the text before it.
const OPTIONS: [&[&str]; 2] = [&["-print-after-all"], &["-print-changed", "-print-before-changed"]];
const PROGRAMS: [(&str, &str); 5] = [
    ("inventory.c", "-O2 -g -S"),
    ("kernels.c", "-O3 -S"),
    ("exceptions.cpp", "-O2 -std=c++20 -S"),
    ("freestanding.rs", "-O --crate-type=lib --emit=asm"),
    ("arithmetic.rs", "-O --emit=llvm-ir"),
];

/// A function and a pass.
type ChangeKey = (String, String);

pub fn check_module(sample: &Sample) -> Result<Vec<Outcome>> {
    let [after_all, changed] = OPTIONS.map(|options| {
        capture_output(
            Command::new(llvm::tool("opt", TOOLCHAIN))
                .args(["-O2", "-disable-output"])
                .args(options),
            &sample.text,
        )
    });
    let ((after_all, is_success), (changed, _)) = (after_all?, changed?);
    let settings = Settings { version: TOOLCHAIN, ..Settings::default() };
    if is_success {
        compare_dumps(&sample.name, after_all, &changed, &settings)
    } else {
        Ok(Vec::new())
    }
}

pub fn check_programs() -> Result<Vec<Vec<Outcome>>> {
    let check_program = |&(source, flags): &(&str, &str)| {
        let directory = tempfile::tempdir()?;
        let [after_all, changed] = OPTIONS.map(|options| {
            let prefix = if source.ends_with(".rs") { "-Cllvm-args=" } else { "-mllvm " };
            let options = options.iter().map(|option| format!("{prefix}{option}")).join(" ");
            let mut command = compile::create_command(source, &format!("{flags} {options}"));
            let (dump, is_success) =
                capture_output(command.arg("-o").arg(directory.path().join("output")), b"")?;
            ensure!(is_success, "cannot compile {source}");
            Ok(dump)
        });
        compare_dumps(
            source,
            after_all?,
            &changed?,
            &Settings { is_version_implicit: true, ..Settings::default() },
        )
    };
    PROGRAMS.par_iter().map(check_program).collect()
}

fn compare_dumps(
    name: &str,
    after_all: Vec<u8>,
    changed: &[u8],
    settings: &Settings,
) -> Result<Vec<Outcome>> {
    let property = "dumps of opt, clang and rustc without an error";
    let mut outcomes = Vec::from(
        [&after_all[..], changed].map(|dump| check_errors(property, name, dump, settings)),
    );
    let dump = Dump::scan(&after_all.into()).with_context(|| format!("{name}: no dump"))?;
    let mut listed = BTreeMap::<ChangeKey, Vec<_>>::new();
    for function in dump.functions() {
        for change in function.changes.iter().filter(|change| change.kind.is_caused_by_pass()) {
            let key =
                (String::from_utf8_lossy(&function.name).into_owned(), dump.format_pass(change));
            listed
                .entry(key)
                .or_default()
                .push((change.kind, dump.sections()[change.section].content));
        }
    }
    // Machine analyses such as `livedebugvars` change code, but `-print-after-all` skips them.
    let headings = dump.sections().iter().filter_map(|section| section.heading.as_ref());
    let printed_passes = BTreeSet::from_iter(headings.map(|it| &dump.text()[it.pass.clone()]));
    let reported = list_reported_changes(&String::from_utf8_lossy(changed));
    for (key, is_renumbering) in
        reported.into_iter().sorted_by_key(|&(_, is_renumbering)| is_renumbering)
    {
        // An ordinary change is matched first, so that the extras are those with an explanation.
        let changes = listed.entry(key.clone()).or_default();
        let index = changes.iter().position(|it| it.0 == ChangeKind::Changed).unwrap_or(0);
        let is_listed = (index < changes.len()).then(|| changes.remove(index)).is_some();
        let exception = (!is_listed).then(|| (key.1.clone(), format!("{name}: {}", key.0)));
        let is_observable =
            printed_passes.contains(key.1.as_bytes()) && !NESTING_PASSES.contains(&&*key.1);
        let property = match (is_observable, is_renumbering) {
            (false, _) => UNOBSERVABLE,
            (true, true) => RENUMBERINGS,
            (true, false) => LISTED,
        };
        outcomes.push(Outcome::new(property, exception));
        outcomes.extend(is_listed.then(|| Outcome::new(REPORTED, None)));
    }
    for ((function, pass), changes) in listed {
        outcomes.extend(changes.into_iter().map(|(kind, content)| {
            let cause = match kind {
                ChangeKind::Changed => format!("{} in {content:?} by {pass}", kind.name()),
                _ => format!("{} in {content:?}", kind.name()),
            };
            Outcome::new(REPORTED, Some((cause, format!("{name}: {pass} on {function}"))))
        }));
    }
    Ok(outcomes)
}

/// Each change of a function in the output of `-print-changed -print-before-changed`, with whether
/// only numbers differ. This shares no code with llvet's scanner.
fn list_reported_changes(dump: &str) -> Vec<(ChangeKey, bool)> {
    let heading_pattern = regex::regex!(r"(?m)^\*\*\* IR (.*) \*\*\*$");
    let titles = heading_pattern.captures_iter(dump).map(|captures| captures.extract::<1>().1[0]);
    let (mut changes, mut before) = (Vec::new(), None);
    for (title, body) in titles.zip(heading_pattern.split(dump).skip(1)) {
        let previous =
            std::mem::replace(&mut before, title.starts_with("Dump Before ").then_some(body));
        let Some((pass, subject)) =
            title.strip_prefix("Dump After ").and_then(|it| it.rsplit_once(" on "))
        else {
            continue;
        };
        let mut add_change = |function: &str, old: &str, new: &str| {
            let is_renumbering =
                mask_metadata_and_group_numbers(old) == mask_metadata_and_group_numbers(new);
            changes.push(((function.to_owned(), pass.to_owned()), is_renumbering));
        };
        if body.starts_with("\n# Machine code") {
            add_change(subject, "", body);
        } else if let Some((previous, (_, function))) =
            previous.zip(subject.split_once(" in function "))
        {
            add_change(function, previous, body);
        } else if let Some(previous) = previous {
            let old_functions = BTreeMap::from_iter(split_functions(previous));
            for (function, new) in split_functions(body) {
                let old = old_functions.get(function).copied().unwrap_or_default();
                if old != new {
                    add_change(
                        &String::from_utf8_lossy(&llvet_ir::unescape(function.as_bytes())),
                        old,
                        new,
                    );
                }
            }
        }
    }
    changes
}
