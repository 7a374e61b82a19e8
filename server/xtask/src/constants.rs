//! Confirms with every LLVM version the values that the test of lowered constants expects.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use llvet_ir::{FloatKind, Version};
use rayon::prelude::*;

use crate::llvm::{self, Assembler};

const TABLE: &str = include_str!("../../db/tests/constants.tsv");

pub fn run() -> Result<()> {
    let rows = TABLE.lines().filter(|line| !line.starts_with('#')).collect_vec();
    Version::all().collect_vec().into_par_iter().try_for_each(|it| confirm_rows(&rows, it))?;
    println!("{} constants have the expected value in every version that accepts them", rows.len());
    Ok(())
}

fn confirm_rows(rows: &[&str], version: Version) -> Result<()> {
    let assembler = Assembler::new(version)?;
    let (mut module, mut accepted_rows) = (String::new(), Vec::new());
    for row in rows {
        let (versions, ty, literal, value) = row
            .split('\t')
            .collect_tuple()
            .with_context(|| format!("expected 4 columns: {row}"))?;
        let (first, last) = versions.split_once("..").context("expected a range of versions")?;
        let last = if last.is_empty() { Version::LATEST.number() } else { last.parse()? };
        if (first.parse()?..=last).contains(&version.number()) {
            for constant in format_equal_constants(ty, literal, value) {
                writeln!(module, "@g{} = global {constant}", module.len())?;
            }
            accepted_rows.push(row);
        } else {
            let assembler_result =
                assembler.check(format!("@g = global {ty} {literal}\n").as_bytes())?;
            ensure!(!assembler_result.is_accepted(), "LLVM {version} accepts this row: {row}");
        }
    }
    let printed = llvm::print_module(version, module.as_bytes())?;
    let initializers = printed.lines().filter_map(|line| Some(line.split_once(" = global ")?.1));
    for (row, (actual, expected)) in accepted_rows.iter().zip_eq(initializers.tuples()) {
        ensure!(actual == expected, "LLVM {version} has '{actual}', expected '{expected}': {row}");
    }
    Ok(())
}

/// Two constants that LLVM prints alike if `literal` has the hexadecimal `value`.
fn format_equal_constants(ty: &str, literal: &str, value: &str) -> [String; 2] {
    let constant = format!("{ty} {literal}");
    match ty.parse::<FloatKind>() {
        // LLVM folds no `bitcast` of this type. `0xM` has the low 64 bits first.
        Ok(FloatKind::PpcFp128) => [constant, format!("{ty} 0xM{}{}", &value[16..], &value[..16])],
        Ok(kind) => {
            let integer = format!("i{}", kind.bits());
            [
                format!("{integer} bitcast ({constant} to {integer})"),
                format!("{integer} u0x{value}"),
            ]
        }
        Err(_) if value.is_empty() => [constant, format!("{ty} zeroinitializer")],
        Err(_) if ty.starts_with('[') => {
            let bytes = value.chars().tuples().map(|(high, low)| format!("i8 u0x{high}{low}"));
            [constant, format!("{ty} [{}]", bytes.format(", "))]
        }
        Err(_) => [constant, format!("{ty} u0x{value}")],
    }
}
