//! Random modules over a few shared names, so that most pairs interact when they are linked.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

const NAMES: [&str; 5] = ["a", "b", "c", "d", "\"e f\""];
const LINKAGES: [&str; 10] = [
    "",
    "",
    "",
    "weak",
    "weak_odr",
    "linkonce",
    "linkonce_odr",
    "internal",
    "private",
    "available_externally",
];
const SELECTIONS: [&str; 7] =
    ["any", "any", "any", "exactmatch", "largest", "nodeduplicate", "samesize"];
const INITIALIZERS: [&str; 12] = [
    "i32 0",
    "i32 zeroinitializer",
    "i32 1",
    "i64 1",
    "float 1.0",
    "float 0x3FF0000000000000",
    "[2 x i8] c\"ab\"",
    "[2 x i8] [i8 97, i8 98]",
    "[2 x i8] c\"ac\"",
    "%T { i32 1 }",
    "{ i32 } { i32 1 }",
    "ptr null",
];
const SIGNATURES: [&str; 4] =
    ["void @()", "void @(i32)", "void @(i8 signext, ...)", "fastcc void @(%T)"];
const FLAG_NAMES: [&str; 4] = ["x", "y", "PIC Level", "wchar_size"];
const FLAG_VALUES: [&str; 8] =
    ["i32 0", "i32 1", "i32 1", "i32 2", "i64 1", "!\"s\"", "!{!\"s\"}", "!{i32 1, !{}}"];
const APPENDING_PROPERTIES: [(&str, &str); 8] = [
    ("constant", ""),
    ("hidden global", ""),
    ("unnamed_addr global", ""),
    ("local_unnamed_addr global", ""),
    ("thread_local global", ""),
    ("addrspace(1) global", ""),
    ("global", ", align 8"),
    ("global", ", section \"s\""),
];
const TARGETS: [&str; 3] = [
    "target triple = \"x86_64-unknown-linux-gnu\"",
    "target triple = \"aarch64-unknown-linux-gnu\"",
    "target datalayout = \"e-p:32:32-i64:64\"",
];

/// The result may be invalid.
pub fn generate_module(rng: &mut Rng) -> String {
    let mut text = String::from("%T = type { i32 }\n");
    if rng.u8(..4) == 0 {
        text = format!("{}\n{text}", choose(rng, &TARGETS));
    }
    let comdats = NAMES.into_iter().filter(|_| rng.u8(..4) == 0).collect_vec();
    for name in &comdats {
        writeln!(text, "${name} = comdat {}", choose(rng, &SELECTIONS)).unwrap();
    }
    let names = NAMES.into_iter().filter(|name| rng.u8(..5) < 2 || comdats.contains(name));
    let names = names.collect_vec();
    for name in &names {
        let own_comdat = comdats.iter().find(|it| *it == name).filter(|_| rng.u8(..5) > 0);
        let comdat = own_comdat.or(rng.choice(&comdats).filter(|_| rng.u8(..3) == 0));
        writeln!(text, "{}", generate_global(rng, name, comdat.copied(), &names)).unwrap();
    }
    if rng.u8(..4) == 0 {
        writeln!(text, "{}", generate_appending(rng, "list")).unwrap();
    }
    if rng.u8(..2) == 0 {
        text += &generate_flags(rng);
    }
    text
}

fn choose<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn generate_global(rng: &mut Rng, name: &str, comdat: Option<&str>, names: &[&str]) -> String {
    let (linkage, used) = (choose(rng, &LINKAGES), choose(rng, names));
    let signature = choose(rng, &SIGNATURES).replace('@', &format!("@{name}"));
    let comdat = comdat.map(|name| format!(" comdat(${name})")).unwrap_or_default();
    let separator = if comdat.is_empty() { "" } else { "," };
    match rng.u8(..20) {
        0 => format!("@{name} = {} global i32", choose(rng, &["external", "extern_weak"])),
        1 | 2 => format!("declare {signature}"),
        3 => format!("@{name} = common global i{} 0", choose(rng, &[32, 64])),
        4 => format!("@{name} = {linkage} alias i8, ptr @{used}"),
        5 => generate_appending(rng, name),
        6 => format!("@{name} = {linkage} global ptr @{used}{separator}{comdat}"),
        7..14 => {
            format!("@{name} = {linkage} global {}{separator}{comdat}", choose(rng, &INITIALIZERS))
        }
        _ => format!(
            "define {linkage} {signature}{comdat} {{\n  %v = load i8, ptr @{used}\n  ret void\n}}"
        ),
    }
}

fn generate_appending(rng: &mut Rng, name: &str) -> String {
    let (keywords, suffix) =
        if rng.u8(..3) == 0 { choose(rng, &APPENDING_PROPERTIES) } else { ("global", "") };
    let element = choose(rng, &["i32", "i32", "i32", "i32", "i32", "i64", "%T", "%T", "{ i32 }"]);
    format!("@{name} = appending {keywords} [{} x {element}] zeroinitializer{suffix}", rng.u8(1..3))
}

fn generate_flags(rng: &mut Rng) -> String {
    let mut flags = Vec::new();
    for name in FLAG_NAMES {
        if rng.bool() {
            continue;
        }
        let (behavior, value) =
            (choose(rng, &[1, 1, 1, 2, 2, 4, 5, 6, 7, 8]), choose(rng, &FLAG_VALUES));
        flags.push(format!("i32 {behavior}, !\"{name}\", {value}"));
        if rng.u8(..4) == 0 {
            flags.push(format!("i32 3, !\"required\", !{{!\"{name}\", {value}}}"));
        }
    }
    let numbers = (0..flags.len()).map(|number| format!("!{number}")).join(", ");
    let nodes = flags.iter().enumerate().map(|(number, flag)| format!("!{number} = !{{{flag}}}\n"));
    format!("!llvm.module.flags = !{{{numbers}}}\n{}", nodes.format(""))
}
