//! Each refactoring leaves a module that `llvm-as` accepts, and that means the same.

use std::collections::HashMap;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use llvet_db::Module;
use llvet_ide::Refactoring;
use llvet_verify::apply_edits;
use regex::bytes::{Captures, Regex};

use super::TestCase;
use super::tools::{difference, pipe};
use crate::llvm::{AssemblerResult, tool};

/// A local or a label from 10 up. The lower ones stay, as the entry block's number is implicit.
static TWO_DIGITS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m-u)((?:%|^)\d\d+)").expect("the pattern is valid"));
/// In a group of attributes, opt calls an unnamed type by its address.
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("type 0x[0-9a-f]+").expect("the pattern is valid"));
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[#!]\d+").expect("the pattern is valid"));

pub fn check(case: &mut TestCase) -> Result<()> {
    let text = case.text.clone();
    // `ComparisonAsLogic` changes the instructions; `cargo xtask comparisons` runs them instead.
    for refactoring in Refactoring::all().filter(|&it| it != Refactoring::ComparisonAsLogic) {
        check_one(case, refactoring, &text)?;
    }
    // Few files skip a number, so gaps are made in a copy whose values are all numbered.
    if let Some(numbered) = pipe(case, &["opt", "-S", "-passes=strip-nondebug"], &text)? {
        let spread = TWO_DIGITS.replace_all(&numbered, &b"${1}0"[..]);
        if *spread != *numbered && case.assembler.check(&spread)?.is_accepted() {
            check_one(case, Refactoring::Renumber, &spread)?;
        }
    }
    Ok(())
}

fn check_one(case: &mut TestCase, refactoring: Refactoring, text: &[u8]) -> Result<()> {
    let module = Module::new(text, case.settings.version);
    let Some(edits) = refactoring.edits(&module, 0..text.len()) else { return Ok(()) };
    let name = <&str>::from(refactoring);
    let result = apply_edits(text, &edits);
    let assembler_result = case.assembler.check(&result)?;
    let holds = assembler_result == AssemblerResult::Accept
        || assembler_result.is_accepted() && case.assembler.check(text)? != AssemblerResult::Accept;
    case.record(format!("{name}: llvm-as accepts the result"), holds, || {
        assembler_result.to_string()
    });
    if !holds {
        return Ok(());
    }
    let is_removed_declaration = |line: &str| {
        let lost = line.strip_suffix(" exists only in left module");
        // LLVM may have renamed an intrinsic, and then the text has no such name.
        lost.and_then(|it| it.strip_prefix("function @")).is_some_and(|name| {
            module.view().global(&name.into()).is_none_or(|global| global.is_declaration())
        })
    };
    let mut differences = llvm_diff(case, text, &result)?;
    if refactoring == Refactoring::RemoveUnusedDeclarations {
        differences.retain(|line| !is_removed_declaration(line));
    }
    // llvm-diff finds differences between some modules and themselves.
    if differences.is_empty() || llvm_diff(case, text, text)?.is_empty() {
        let check = format!("{name}: llvm-diff is silent");
        case.record(check, differences.is_empty(), || differences.iter().take(4).join("\n"));
    }
    if let (Some(old), Some(new)) =
        (printed(case, refactoring, text)?, printed(case, refactoring, &result)?)
    {
        let check = format!("{name}: opt prints the same code");
        case.record(check, old == new, || difference(&old, &new));
    }
    Ok(())
}

/// The lines that it prints.
fn llvm_diff(case: &TestCase, old: &[u8], new: &[u8]) -> Result<Vec<String>> {
    let directory = tempfile::tempdir()?;
    let paths = ["old.ll", "new.ll"].map(|name| directory.path().join(name));
    std::fs::write(&paths[0], old)?;
    std::fs::write(&paths[1], new)?;
    let mut command = Command::new(tool("llvm-diff", case.settings.version));
    let output = command.args(paths).env("LLVM_DISABLE_SYMBOLIZATION", "1").output()?;
    let printed = String::from_utf8_lossy(&output.stderr);
    let crash = output.status.code().is_none().then(|| "a crash".to_owned());
    Ok(printed.lines().map(str::to_owned).chain(crash).collect())
}

/// The module after LLVM's own pass for the job, which also compares what llvm-diff does not:
/// attributes, attachments and variables.
fn printed(case: &TestCase, refactoring: Refactoring, text: &[u8]) -> Result<Option<Vec<u8>>> {
    let option = match refactoring {
        Refactoring::NameValues => "-passes=strip-nondebug",
        Refactoring::RemoveUnusedDeclarations => "-passes=strip-dead-prototypes",
        Refactoring::StripDebugInfo => "-strip-debug",
        _ => "-passes=no-op-module",
    };
    let Some(module) = pipe(case, &["opt", "-S", option], text)? else { return Ok(None) };
    let module = ADDRESS.replace_all(&module, &b""[..]);
    let lines = module.split(|&byte| byte == b'\n');
    let groups: HashMap<&[u8], &[u8]> = (lines.clone())
        .filter_map(|line| line.strip_prefix(b"attributes "))
        .filter_map(|line| Some(line.split_at(line.iter().position(|&byte| byte == b' ')?)))
        .collect();
    // opt keeps the module flags of debug info, which shifts the numbers of the nodes.
    let has_nodes = refactoring != Refactoring::StripDebugInfo;
    let code = lines.filter(|line| match line {
        [] | [b';', ..] => false,
        [b'!', ..] => has_nodes,
        _ => !line.starts_with(b"attributes "),
    });
    let code = code.map(|line| {
        REFERENCE.replace_all(line, |it: &Captures| match &it[0] {
            [b'!', ..] if !has_nodes => b"!".to_vec(),
            name => groups.get(name).copied().unwrap_or(name).to_vec(),
        })
    });
    // Merging declarations can change their order, and with it the numbers of the groups.
    let code = code.sorted_by_key(|line| line.strip_prefix(b"declare").map(<[u8]>::to_vec));
    Ok(Some(code.collect_vec().join(&b'\n')))
}
