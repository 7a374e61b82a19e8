//! Problems in the `RUN` lines that run FileCheck, or that should.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Problem, ProblemKind, Problems, Repair};
use crate::filecheck::{Checks, Invocation};
use crate::limits::MAX_LOCATED_WORDS;
use crate::programs::{is_ir_tool, is_llvm_tool, is_text_consumer};
use crate::shell::Stage;

/// With one of these flags, `opt` writes no bitcode to standard output.
const NON_BITCODE_FLAGS: [&str; 9] = [
    "S",
    "analyze",
    "disable-output",
    "h",
    "help",
    "help-hidden",
    "print-passes",
    "print-pipeline-passes",
    "version",
];

/// Reports each enabled prefix that no directive has.
pub(super) fn check_prefixes(
    checks: &Checks,
    invocation: &Invocation,
    checked: &[usize],
    misspelled_prefixes: &FxHashSet<String>,
    problems: &mut Problems,
) {
    if invocation.has_default_prefix && invocation.has_implicit_checks
        || invocation.allows_unused_prefixes && !checked.is_empty()
    {
        return;
    }
    let used = FxHashSet::from_iter(checked.iter().map(|&index| checks.directives[index].prefix));
    let is_missing =
        |prefix: &&str| !used.contains(prefix) && !misspelled_prefixes.contains(*prefix);
    for prefix in invocation.prefixes.iter().copied().filter(is_missing).take(MAX_LOCATED_WORDS) {
        let word = if invocation.has_default_prefix { "FileCheck" } else { prefix };
        let range = invocation.command.locate_word(checks.text, word);
        let repair =
            find_list_item(checks.text, &range).filter(|_| !used.is_empty()).map(|range| Repair {
                title: format!("Remove the prefix '{prefix}'"),
                range,
                text: String::new(),
                is_certain: false,
            });
        let message = format!("FileCheck fails because no directive has the prefix '{prefix}'");
        problems.add(Problem::new(ProblemKind::MissingChecks, range, message).with_repair(repair));
    }
}

/// `item` with an adjacent comma.
fn find_list_item(text: &[u8], item: &Range<usize>) -> Option<Range<usize>> {
    let preceding = text[..item.start].ends_with(b",").then(|| item.start - 1..item.end);
    preceding.or(text[item.end..].starts_with(b",").then_some(item.start..item.end + 1))
}

/// Reports an `opt` that pipes bitcode to FileCheck.
pub(super) fn check_input(checks: &Checks, invocation: &Invocation, problems: &mut Problems) {
    let Some(stage) = invocation.producers.last().filter(|_| invocation.reads_pipe) else { return };
    // A printing pass writes text between the bitcode, and a substitution may expand to `-S`.
    let may_print = |word: &String| {
        word.contains("print")
            || word.starts_with('%') && !word.starts_with("%s")
            || word.contains('$')
    };
    if stage.program() == "opt"
        && !stage.is_negated()
        && stage.redirections.iter().all(|(operator, _)| operator == "<")
        && stage.find_output_path().is_none()
        && !stage.list_flags().any(|flag| NON_BITCODE_FLAGS.contains(&flag))
        && !stage.arguments().iter().any(may_print)
    {
        let range = invocation.command.locate_word(checks.text, "opt");
        let repair = (checks.slice(&range) == b"opt").then(|| Repair {
            title: "Add '-S'".into(),
            range: range.end..range.end,
            text: " -S".into(),
            is_certain: true,
        });
        let message = "FileCheck reads bitcode here, because 'opt' writes text only with '-S'";
        problems.add(Problem::new(ProblemKind::BitcodeInput, range, message).with_repair(repair));
    }
}

/// Reports `keyword`, the first directive of a test in which no `RUN` line runs FileCheck.
pub(super) fn report_missing_filecheck(checks: &Checks, keyword: Range<usize>) -> Option<Problem> {
    let cannot_check = |stage: &Stage| {
        let program = stage.program();
        (is_llvm_tool(program)
            || is_ir_tool(program)
            || is_text_consumer(program)
            || program.ends_with("grep"))
            && !stage.words.iter().any(|word| word.contains("CHECK"))
    };
    checks.script.stages().all(cannot_check).then_some(())?;
    let message = "no RUN line runs FileCheck, so the directives in this file check nothing";
    let mut problem = Problem::new(ProblemKind::NotRun, keyword, message);
    let commands = &checks.script.commands;
    let mut candidates = commands.iter().filter(|command| {
        !command.text.contains("%if") && command.stages().last().is_some_and(prints_module)
    });
    if let Some(command) = candidates.next() {
        problem.related = Some((command.range.clone(), "nothing checks this output".into()));
        problem.repair = Some(Repair {
            title: "Append '| FileCheck %s' to the RUN line".into(),
            range: command.range.end..command.range.end,
            text: " | FileCheck %s".into(),
            is_certain: candidates.next().is_none(),
        });
    }
    Some(problem)
}

/// Whether `stage` writes IR or assembly to standard output.
fn prints_module(stage: &Stage) -> bool {
    let has_argument =
        |argument: &str| stage.arguments().iter().any(|word| word.ends_with(argument));
    let is_text = match stage.program() {
        "opt" | "llvm-link" | "llvm-extract" => {
            stage.has_flag("S") && !stage.has_flag("disable-output")
        }
        // These two derive an output path from a named input.
        "llc" | "llvm-dis" => {
            !stage.has_flag("filetype") && (stage.has_flag("o") || !has_argument("%s"))
        }
        _ => false,
    };
    is_text && !stage.is_negated() && stage.find_output_path().is_none()
}
