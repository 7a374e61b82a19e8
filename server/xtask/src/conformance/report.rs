//! Sorts compared modules into agreements and disagreements, and prints the figures.

use itertools::Itertools;

use super::groups::{Groups, normalized, share};
use super::llvet::LocatedDiagnostic;
use crate::llvm::AssemblerResult;

/// Lists that are long and so are printed only on request.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Extra {
    /// Each caught file, with LLVM's message beside ours.
    Caught,
    /// Caught, but more than a line away from where LLVM says.
    Far,
    /// Caught with more than one error.
    Noisy,
    /// Examples of our warnings on accepted files.
    Warnings,
}

#[derive(Default)]
pub struct Report {
    accepted: usize,
    without_result: usize,
    located: usize,
    debug_info_warnings: usize,
    errors_per_catch: Vec<usize>,
    pub failures: Groups,
    pub false_errors: Groups,
    warnings: Groups,
    misses: Groups,
    missed_debug_info: Groups,
    false_debug_info: Groups,
    caught: Groups,
    far: Groups,
    noisy: Groups,
}

impl Report {
    /// `label` names the module; its further lines show a mutant's change.
    pub fn add(
        &mut self,
        label: &str,
        assembler_result: &AssemblerResult,
        diagnostics: &[LocatedDiagnostic],
    ) {
        let (errors, warnings): (Vec<_>, Vec<_>) =
            diagnostics.iter().partition(|diagnostic| diagnostic.is_error);
        match assembler_result {
            AssemblerResult::Crash => self.without_result += 1,
            AssemblerResult::Reject { line, message } => {
                self.add_rejected(
                    &format!("{label}\nLLVM {assembler_result}"),
                    *line,
                    &normalized(message),
                    &errors,
                );
            }
            AssemblerResult::Accept | AssemblerResult::Warn { .. } => {
                self.add_accepted(label, assembler_result, errors.first(), &warnings)
            }
        }
    }

    fn add_accepted(
        &mut self,
        label: &str,
        assembler_result: &AssemblerResult,
        error: Option<&&LocatedDiagnostic>,
        warnings: &[&LocatedDiagnostic],
    ) {
        self.accepted += 1;
        if let Some(error) = error {
            self.false_errors.add(error.rule, format!("{label}\n{error}"));
        }
        for warning in warnings.iter().unique_by(|warning| warning.rule) {
            self.warnings.add(warning.rule, format!("{label}\n{warning}"));
        }
        self.debug_info_warnings +=
            usize::from(matches!(assembler_result, AssemblerResult::Warn { .. }));
        match (assembler_result, warnings.iter().find(|warning| warning.drops_debug_info)) {
            (AssemblerResult::Warn { message }, None) => {
                self.missed_debug_info.add(normalized(message), label.to_owned())
            }
            (AssemblerResult::Accept, Some(warning)) => {
                self.false_debug_info.add(warning.rule, format!("{label}\n{warning}"))
            }
            _ => {}
        }
    }

    fn add_rejected(
        &mut self,
        label: &str,
        line: Option<usize>,
        cause: &str,
        errors: &[&LocatedDiagnostic],
    ) {
        let distance = |error: &LocatedDiagnostic| line.map_or(0, |line| line.abs_diff(error.line));
        let Some(nearest) = errors.iter().min_by_key(|error| distance(error)) else {
            return self.misses.add(cause, label.to_owned());
        };
        self.errors_per_catch.push(errors.len());
        self.located += usize::from(line.is_some());
        let rules = errors.iter().map(|error| error.rule).unique().join(", ");
        self.caught.add(format!("{cause}  =>  {rules}"), format!("{label}\n{nearest}"));
        if distance(nearest) > 1 {
            self.far.add(cause, format!("{label}\n{nearest}"));
        }
        if errors.len() > 1 {
            self.noisy.add(rules, format!("{label}\n{}", errors.iter().take(3).join("\n")));
        }
    }

    /// The entries that mean a disagreement.
    pub fn disagreements(&self) -> usize {
        let groups = [&self.failures, &self.false_errors, &self.misses];
        let details = [&self.far, &self.missed_debug_info, &self.false_debug_info];
        groups.into_iter().chain(details).map(Groups::total).sum()
    }

    /// The number of modules that `llvm-as` accepted or rejected.
    pub fn count_compared(&self) -> usize {
        self.accepted + self.errors_per_catch.len() + self.misses.total() + self.failures.total()
    }

    pub fn catches(&self, percent: f64) -> bool {
        let caught = self.errors_per_catch.len();
        100.0 * caught as f64 >= percent * (caught + self.misses.total()) as f64
    }

    pub fn print(&self, examples: usize, extras: &[Extra]) {
        let lists = [
            (Extra::Caught, &self.caught, "Caught, by LLVM's message and our rules"),
            (Extra::Far, &self.far, "Caught more than a line from LLVM's"),
            (Extra::Noisy, &self.noisy, "Caught with several errors"),
        ];
        for (_, groups, title) in lists.into_iter().filter(|(extra, ..)| extras.contains(extra)) {
            groups.print(title, examples);
        }
        let warning_examples = if extras.contains(&Extra::Warnings) { examples } else { 0 };
        self.warnings.print("Accepted files with a warning, by rule", warning_examples);
        self.missed_debug_info.print("LLVM drops the debug info and we do not say so", examples);
        self.false_debug_info
            .print("We say that the debug info is dropped and LLVM keeps it", examples);
        self.misses.print("Misses, by LLVM's message", examples);
        self.false_errors.print("False errors, by the rule of the first", examples);
        self.failures.print("Panics and hangs", examples);
        self.print_figures();
    }

    fn print_figures(&self) {
        let (caught, false_errors) = (self.errors_per_catch.len(), self.false_errors.total());
        let rejected = caught + self.misses.total();
        let compared_count = self.count_compared();
        let median = self.errors_per_catch.iter().sorted().nth(caught / 2).unwrap_or(&0);
        let warned = share(
            self.debug_info_warnings - self.missed_debug_info.total(),
            self.debug_info_warnings,
        );
        println!(
            "\nagreement:         {}",
            share(self.accepted - false_errors + caught, compared_count)
        );
        println!("false errors:      {false_errors} of {} accepted", self.accepted);
        println!("caught:            {}", share(caught, rejected));
        println!("within one line:   {}", share(self.located - self.far.total(), self.located));
        println!("errors per catch:  {median} at the median");
        println!("broken debug info: {warned}, {} false", self.false_debug_info.total());
        println!("panics and hangs:  {}", self.failures.total());
        println!("llvm-as crashed:   {}", self.without_result);
    }
}

#[test]
fn results_and_diagnostics_are_sorted_into_their_lists() {
    let error = |line| LocatedDiagnostic {
        rule: "rule",
        is_error: true,
        line,
        ..LocatedDiagnostic::default()
    };
    let rejection = AssemblerResult::rejection("5:1: error: bad");
    let mut report = Report::default();
    report.add("near", &rejection, &[error(1), error(6)]);
    report.add("far", &rejection, &[error(7)]);
    report.add("missed", &rejection, &[LocatedDiagnostic::default()]);
    report.add("false", &AssemblerResult::Accept, &[error(1)]);
    report.add("no result", &AssemblerResult::Crash, &[error(1)]);
    let lists = [&report.caught, &report.far, &report.noisy, &report.misses, &report.false_errors];
    assert_eq!(lists.map(Groups::total), [2, 1, 1, 1, 1]);
    assert!(report.catches(66.0) && !report.catches(67.0));
}
