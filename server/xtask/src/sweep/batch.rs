//! Gets a result for each of many small modules from few runs of `llvm-as`.

use anyhow::Result;
use itertools::Itertools;
use llvet_intrinsics::Intrinsic;
use llvet_ir::Version;
use rayon::prelude::*;
use regex::regex;

use super::cases::Case;
use super::legacy::LegacyCase;
use crate::llvm::{Assembler, AssemblerResult};

const BATCH_SIZE: usize = 200;
/// A crash may be a timeout, which each level of a bisection would wait for again.
const CHUNKS_AFTER_CRASH: usize = 16;

/// A module that can be joined with the others of its kind.
pub trait Probe: Sync {
    /// What identifies the module in a report of the verifier.
    type Key: PartialEq;

    fn get_text(&self) -> &str;
    fn get_key(&self) -> Self::Key;
    fn find_keys(report: &str, version: Version) -> Vec<Self::Key>;
}

impl Probe for Case {
    type Key = Intrinsic;

    fn get_text(&self) -> &str {
        &self.text
    }

    fn get_key(&self) -> Intrinsic {
        self.intrinsic
    }

    fn find_keys(report: &str, version: Version) -> Vec<Intrinsic> {
        let names = regex!(r"@(?:llvm|case)(\.[\w.]+)").captures_iter(report);
        names
            .filter_map(|name| Intrinsic::lookup(format!("llvm{}", &name[1]).as_bytes(), version))
            .collect()
    }
}

impl Probe for LegacyCase {
    type Key = usize;

    fn get_text(&self) -> &str {
        &self.text
    }

    fn get_key(&self) -> usize {
        self.id
    }

    fn find_keys(report: &str, _: Version) -> Vec<usize> {
        regex!(r"%case(\d+)\.")
            .captures_iter(report)
            .filter_map(|name| name[1].parse().ok())
            .collect()
    }
}

pub struct Batches {
    pub assembler: Assembler,
    version: Version,
}

impl Batches {
    pub fn new(version: Version) -> Result<Self> {
        Ok(Self { assembler: Assembler::new(version)?, version })
    }

    /// Whether `llvm-as` accepts each case; `None` where it crashes.
    ///
    /// The cases are joined. Those that the verifier names are rejected, and the rest is run again
    /// until it passes. A batch whose failure names no case is bisected.
    pub fn acceptances(&self, cases: &[impl Probe]) -> Result<Vec<Option<bool>>> {
        let batches = cases.par_chunks(BATCH_SIZE).map(|cases| {
            let mut acceptances = vec![Some(false); cases.len()];
            self.settle(cases, (0..cases.len()).collect(), &mut acceptances)?;
            Ok(acceptances)
        });
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    fn settle<P: Probe>(
        &self,
        cases: &[P],
        mut open: Vec<usize>,
        acceptances: &mut [Option<bool>],
    ) -> Result<()> {
        if open.is_empty() {
            return Ok(());
        }
        let text = open.iter().map(|&index| cases[index].get_text()).join("");
        let (assembler_result, report) = self.assembler.report(text.as_bytes())?;
        if assembler_result.is_accepted() || open.len() == 1 {
            open.iter().for_each(|&index| acceptances[index] = acceptance(&assembler_result));
            return Ok(());
        }
        if assembler_result == AssemblerResult::Crash {
            let mut chunks = open.chunks(open.len().div_ceil(CHUNKS_AFTER_CRASH));
            return chunks.try_for_each(|chunk| self.settle(cases, chunk.to_vec(), acceptances));
        }
        let (named, count) = (P::find_keys(&report, self.version), open.len());
        if matches!(assembler_result, AssemblerResult::Reject { line: None, .. }) {
            open.retain(|&index| !named.contains(&cases[index].get_key()));
        }
        if open.len() == count {
            self.settle(cases, open.split_off(count / 2), acceptances)?;
        }
        self.settle(cases, open, acceptances)
    }
}

pub fn acceptance(assembler_result: &AssemblerResult) -> Option<bool> {
    (*assembler_result != AssemblerResult::Crash).then(|| assembler_result.is_accepted())
}
