//! Runs llvet and `llvm-as` on many modules and collects the outcomes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use llvet_ir::Version;
use rayon::prelude::*;

use super::fixes::{self, FixOutcome, FixReport};
use super::guard::guarded;
use super::llvet::{self, LocatedDiagnostic};
use super::report::Report;
use crate::llvm::{Assembler, AssemblerResult};

/// Modules held in memory at once.
const BATCH: usize = 500;

pub struct Case {
    pub name: String,
    pub text: Arc<[u8]>,
    pub assembler_result: AssemblerResult,
    /// For a mutant: its mutation, and where to save it if it shows a disagreement.
    pub mutation: Option<(String, PathBuf)>,
}

struct Outcome {
    case: Case,
    diagnostics: Result<Vec<LocatedDiagnostic>, String>,
    /// With the `llvm-as` result for the fixed text.
    fix_outcome: Option<Result<(FixOutcome, AssemblerResult), String>>,
}

pub struct Comparison {
    pub assembler: Assembler,
    version: Version,
    tries_fixes: bool,
}

impl Comparison {
    pub fn new(version: Version, tries_fixes: bool) -> Result<Self> {
        Ok(Self { assembler: Assembler::new(version)?, version, tries_fixes })
    }

    /// Reads `path` as a case; `llvm-as` runs only if `recorded` is `None`.
    pub fn read(
        &self,
        path: &Path,
        name: String,
        recorded: Option<AssemblerResult>,
    ) -> Result<Case> {
        let text = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let assembler_result = recorded.map_or_else(|| self.assembler.check(&text), Ok)?;
        Ok(Case { name, text: text.into(), assembler_result, mutation: None })
    }

    /// Compares the cases that `load` gives for `0..count`, in parallel but reported in order.
    pub fn run(
        &self,
        count: usize,
        load: impl Fn(usize) -> Result<Case> + Sync,
    ) -> Result<(Report, FixReport)> {
        // These threads wait for llvet, which needs rayon's global pool for itself.
        let pool = rayon::ThreadPoolBuilder::new().build()?;
        let (mut report, mut fix_report) = (Report::default(), FixReport::default());
        for start in (0..count).step_by(BATCH) {
            let batch = (start..count.min(start + BATCH))
                .into_par_iter()
                .map(|index| self.evaluate(load(index)?));
            for outcome in pool.install(|| batch.collect::<Result<Vec<_>>>())? {
                outcome.record(&mut report, &mut fix_report)?;
            }
        }
        Ok((report, fix_report))
    }

    fn evaluate(&self, case: Case) -> Result<Outcome> {
        let (text, version) = (case.text.clone(), self.version);
        let diagnostics = guarded(&case.name, move || llvet::diagnostics(&text, version));
        let fix_outcome = match &diagnostics {
            Ok(before) if self.tries_fixes && !before.is_empty() => {
                Some(self.try_fixes(&case, before.clone())?)
            }
            _ => None,
        };
        Ok(Outcome { case, diagnostics, fix_outcome })
    }

    fn try_fixes(
        &self,
        case: &Case,
        before: Vec<LocatedDiagnostic>,
    ) -> Result<Result<(FixOutcome, AssemblerResult), String>> {
        let (text, version) = (case.text.clone(), self.version);
        let fix_outcome =
            match guarded(&case.name, move || fixes::try_fixes(&text, version, &before)) {
                Ok(fix_outcome) => fix_outcome,
                Err(failure) => return Ok(Err(failure)),
            };
        let after =
            fix_outcome.fixed.as_ref().map(|fixed| self.assembler.check(fixed)).transpose()?;
        Ok(Ok((fix_outcome, after.unwrap_or_else(|| case.assembler_result.clone()))))
    }
}

impl Outcome {
    fn record(self, report: &mut Report, fix_report: &mut FixReport) -> Result<()> {
        let Self { case, diagnostics, fix_outcome } = self;
        let label = match &case.mutation {
            Some((change, path)) => format!("{}\n{}: {change}", path.display(), case.name),
            None => case.name,
        };
        let previous_count = report.disagreements() + fix_report.disagreements();
        let mut fail = |failure: &str| {
            report.failures.add(get_location(failure), format!("{label}\n{failure}"))
        };
        match &fix_outcome {
            Some(Ok((fix_outcome, after))) => {
                fix_report.add(&label, fix_outcome, &case.assembler_result, after)
            }
            Some(Err(failure)) => fail(failure),
            None => {}
        }
        match diagnostics {
            Ok(diagnostics) => report.add(&label, &case.assembler_result, &diagnostics),
            Err(failure) => fail(&failure),
        }
        let disagrees = report.disagreements() + fix_report.disagreements() > previous_count;
        if let Some((_, path)) = case.mutation.filter(|_| disagrees) {
            fs::write(path, case.text)?;
        }
        Ok(())
    }
}

fn get_location(failure: &str) -> &str {
    failure.split(": ").next().unwrap_or(failure)
}
