//! `llvm-as` accepts what `llvet extract` prints.

use anyhow::Result;
use llvet_compare::{Callees, ModuleIndex, extract_function};

use super::{Outcome, Sample};
use crate::conformance::groups::normalized;
use crate::llvm::{Assembler, AssemblerResult};

/// Extracts one random function, for one module in four with its callees.
pub fn check_module(assembler: &Assembler, sample: &Sample, seed: u64) -> Result<Vec<Outcome>> {
    let mut random = fastrand::Rng::with_seed(seed ^ sample.text.len() as u64);
    let index = ModuleIndex::new(&sample.text);
    let Some(function) = random.choice(Vec::from_iter(index.list_functions())) else {
        return Ok(Vec::new());
    };
    let callees = if random.u8(..4) == 0 { Callees::Defined } else { Callees::Declared };
    let message = match assembler.check(&extract_function(&index, &function, callees))? {
        AssemblerResult::Accept => None,
        // Broken debug info counts, unless the module had it before.
        AssemblerResult::Warn { .. }
            if assembler.check(&sample.text)? != AssemblerResult::Accept =>
        {
            None
        }
        result => Some(result.to_string()),
    };
    let exception =
        message.map(|it| (normalized(&it), format!("{}: @{}", sample.name, function.name)));
    Ok(vec![Outcome::new("extracted functions that llvm-as accepts", exception)])
}
