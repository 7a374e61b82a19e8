//! Confirms with `opt` each constant and each poison that the evaluator finds in random programs.

use anyhow::{Context, Result, ensure};
use llvet_analysis::{Evaluator, Flow, Known, truncate};
use llvet_db::Module;
use rustc_hash::FxHashMap;

use super::random_program::Program;
use crate::llvm;

#[derive(clap::Args)]
pub struct Arguments {
    /// The seed of the first module.
    #[arg(long, default_value = "1")]
    seed: u64,
    /// The number of modules.
    #[arg(long, default_value = "20")]
    count: u64,
}

const FUNCTION_COUNT: u32 = 50;
const STEP_COUNT: u32 = 40;

/// The bits of each observed value by its index; `None` for poison.
type Observations = FxHashMap<u128, Option<u128>>;

pub fn run(arguments: &Arguments) -> Result<()> {
    let (mut constant_count, mut poison_count, mut observed_count) = (0, 0, 0);
    for seed in (arguments.seed..).take(arguments.count as usize) {
        let program = Program::generate(seed, FUNCTION_COUNT, STEP_COUNT);
        let expected = fold_with_opt(&program.reference)?;
        observed_count += expected.len();
        for (index, actual) in evaluate(&program.text).context("a function is missing")? {
            if expected.get(&index) != Some(&actual) {
                let marker = format!("@observe(i32 {index},");
                let start = program.text.split(&marker).next().unwrap_or_default();
                println!("{}{marker} …", start.rsplit("define ").next().unwrap_or_default());
            }
            let expected = expected.get(&index);
            ensure!(
                expected == Some(&actual),
                "seed {seed}, value {index}: llvet has {actual:?}, and opt {expected:?}"
            );
            *if actual.is_some() { &mut constant_count } else { &mut poison_count } += 1;
        }
    }
    println!(
        "opt confirms {constant_count} constants and {poison_count} poison values, of {observed_count} values"
    );
    ensure!(constant_count > 0 && poison_count > 0, "the programs test too little");
    Ok(())
}

fn evaluate(text: &str) -> Option<Vec<(u128, Option<u128>)>> {
    let module = Module::new(text.as_bytes(), llvm::TOOLCHAIN);
    let (view, mut observations) = (module.view(), Vec::new());
    for index in 0..FUNCTION_COUNT {
        let global = view.global(&format!("f{index}").as_str().into())?;
        let body = view.body(global)?;
        Evaluator::run(&view, global.function()?, &body, &Flow::new(&body), |_, step| {
            let is_observation =
                step.instruction.as_call().is_some_and(|it| it.reserved_name().is_none());
            if let [_, Known::Bits(index), value @ (Known::Bits(_) | Known::Poison(_))] =
                *step.operands
                && is_observation
            {
                observations.push((index, value.bits()));
            }
        });
    }
    Some(observations)
}

fn fold_with_opt(text: &str) -> Result<Observations> {
    let output =
        llvm::pipe(llvm::TOOLCHAIN, &["opt", "-S", "-passes=sroa,instsimplify"], text.as_bytes())?;
    let output = String::from_utf8(output.context("opt rejects a generated program")?)?;
    let pattern = regex::regex!(r"@observe\(i32 (\d+), i(\d+) (-?\d+|true|false|poison)\)");
    let observations = pattern.captures_iter(&output).map(|captures| {
        let (_, [index, width, value]) = captures.extract();
        let value = match value {
            "poison" => None,
            "true" | "false" => Some((value == "true").into()),
            _ => Some(truncate(value.parse::<i128>()?.cast_unsigned(), width.parse()?)),
        };
        Ok((index.parse()?, value))
    });
    observations.collect()
}
