//! Runs each `icmp` of `i1` values through `lli`, before and after its rewrite as logic.

use std::fmt::Write;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use llvet_db::Module;
use llvet_edit::{BooleanLogic, Editor};
use llvet_ir::{IntPredicate, Version};
use llvet_verify::apply_edits;
use strum::IntoEnumIterator;

use crate::llvm;

const INPUTS: [(bool, bool); 4] = [(false, false), (false, true), (true, false), (true, true)];
const VECTOR: &str = "<4 x i1>";

#[derive(clap::Args)]
pub struct Arguments {
    /// The version whose syntax and `lli` are used.
    #[arg(long, default_value_t = crate::llvm::TOOLCHAIN)]
    llvm: Version,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for predicate in IntPredicate::iter() {
        let logic = BooleanLogic::of(predicate);
        let lanes = INPUTS.iter().rev().map(|&(x, y)| i32::from(logic.evaluate(x, y)));
        let expected = lanes.fold(0, |table, bit| table << 1 | bit);
        let before = program(predicate);
        let after = rewrite(&before, arguments.llvm).context("a comparison was not rewritten")?;
        ensure!(!after.contains("icmp"), "a comparison is left in:\n{after}");
        for text in [before, after] {
            for entry in ["scalars", "vectors"] {
                let actual = exit_status(&text, entry, arguments.llvm)?;
                ensure!(actual == 16 + expected, "'@{entry}' returns {actual} in:\n{text}");
            }
        }
    }
    println!("{} predicates give the same before and after", IntPredicate::iter().len());
    Ok(())
}

/// `@scalars` and `@vectors` return a bit for each input, plus 16 to tell that from a failure.
fn program(predicate: IntPredicate) -> String {
    let mut text = String::new();
    for (name, ty) in [("bits", "i1"), ("lanes", VECTOR)] {
        let body = format!("  %3 = icmp {predicate} {ty} %0, %1\n  ret {ty} %3");
        let _ = writeln!(text, "define {ty} @{name}({ty} %0, {ty} %1) {{\n{body}\n}}");
    }
    let calls = INPUTS.iter().enumerate().map(|(at, (x, y))| {
        let earlier = if at == 0 { "poison".into() } else { format!("%v{}", at - 1) };
        format!(
            "  %r{at} = call i1 @bits(i1 {x}, i1 {y})\n  \
             %v{at} = insertelement {VECTOR} {earlier}, i1 %r{at}, i32 {at}\n"
        )
    });
    let xs = INPUTS.iter().map(|(x, _)| format!("i1 {x}")).join(", ");
    let ys = INPUTS.iter().map(|(_, y)| format!("i1 {y}")).join(", ");
    let call = format!("  %v3 = call {VECTOR} @lanes({VECTOR} <{xs}>, {VECTOR} <{ys}>)\n");
    for (name, start) in [("scalars", calls.collect()), ("vectors", call)] {
        let _ = writeln!(
            text,
            "define i32 @{name}() {{\n{start}  %table = bitcast {VECTOR} %v3 to i4\n  \
             %wide = zext i4 %table to i32\n  %status = add i32 %wide, 16\n  ret i32 %status\n}}"
        );
    }
    text
}

fn rewrite(text: &str, version: Version) -> Option<String> {
    let module = Module::new(text.as_bytes(), version);
    let mut editor = Editor::new(&module);
    for name in ["bits", "lanes"] {
        let body = editor.view.body(editor.view.global(&name.into())?)?;
        editor.rewrite_boolean_comparison(&body, body.instructions.first()?)?;
    }
    String::from_utf8(apply_edits(text.as_bytes(), &editor.finish()?)).ok()
}

fn exit_status(text: &str, entry: &str, version: Version) -> Result<i32> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let lli = llvm::tool("lli", version);
    let status =
        Command::new(&lli).arg(format!("--entry-function={entry}")).arg(file.path()).status();
    status.with_context(|| format!("cannot run {lli:?}"))?.code().context("lli crashed")
}
