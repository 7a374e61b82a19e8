//! Compares two texts by the program that LLVM prints for them.

use std::fs;
use std::sync::LazyLock;

use anyhow::Result;
use itertools::Itertools;
use llvet_ir::Version;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;

use super::workspace::Change;
use crate::{cache, llvm};

#[derive(PartialEq, Eq)]
pub enum Equality {
    InvalidBefore,
    Same,
    /// The first pair of lines that differ.
    Different {
        before: String,
        after: String,
    },
}

pub fn compare(version: Version, change: &Change) -> Result<Equality> {
    let Some(before) = print(version, &change.before)? else { return Ok(Equality::InvalidBefore) };
    let after = print(version, &change.after)?.unwrap_or_else(|| "(rejected)".into());
    let pairs = normalize(&before).into_iter().zip_longest(normalize(&after));
    let difference = pairs.map(|pair| pair.or_default()).find(|(before, after)| before != after);
    Ok(difference.map_or(Equality::Same, |(before, after)| Equality::Different { before, after }))
}

/// The module after auto-upgrade, without local names; `None` if LLVM rejects it.
fn print(version: Version, text: &[u8]) -> Result<Option<String>> {
    let path = cache::get_directory("printed").join(format!("{version}-{}", blake3::hash(text)));
    cache::ensure(&path, |draft| {
        let print = |bitcode: Vec<u8>| {
            llvm::pipe(version, &["opt", "-S", "-discard-value-names"], &bitcode)
        };
        let printed = llvm::pipe(version, &["llvm-as"], text)?.map(print).transpose()?;
        Ok(fs::write(draft, printed.flatten().unwrap_or_default())?)
    })?;
    let printed = fs::read(path)?;
    Ok((!printed.is_empty()).then(|| String::from_utf8_lossy(&printed).into_owned()))
}

/// The lines of a printed module, without unused intrinsics and what depends on the order of
/// declarations and uses.
fn normalize(module: &str) -> Vec<String> {
    // Strings are matched too, so that an immediate in inline assembly is not taken for a group.
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"| #\d+\b"#).expect("the pattern is valid"));
    let definitions = module.lines().filter_map(|line| line.strip_prefix("attributes"));
    let groups: FxHashMap<_, _> = definitions.filter_map(|line| line.split_once(" =")).collect();
    let is_code = |line: &&str| {
        !line.is_empty() && !line.starts_with(';') && !line.starts_with("attributes #")
    };
    let lines = module.lines().filter(is_code).map(|line| {
        let code = line.split_once("; preds = ").map_or(line, |(code, _)| code);
        let expand = |number: &Captures| groups.get(&number[0]).unwrap_or(&&number[0]).to_string();
        GROUP.replace_all(code.trim(), expand).into_owned()
    });
    let (declarations, rest): (Vec<_>, Vec<_>) = lines.partition(|it| it.starts_with("declare "));
    // LLVM's upgrades leave declarations behind, such as `llvm.lifetime.end.i64`.
    let is_unused_intrinsic = |declaration: &String| {
        let name = declaration.find("@llvm.").map(|start| &declaration[start..]);
        let name = name.and_then(|name| name.split_inclusive('(').next());
        name.is_some_and(|name| module.matches(name).nth(1).is_none())
    };
    let declarations = declarations.into_iter().filter(|it| !is_unused_intrinsic(it));
    rest.into_iter().chain(declarations.sorted()).collect()
}

#[test]
fn the_order_of_declarations_is_ignored_but_their_attributes_are_not() {
    let module = |first: &str, second: &str, groups: [&str; 2]| {
        normalize(&format!(
            "declare void @{first}() #0\ndeclare void @{second}() #1\n\
             attributes #0 = {{ {} }}\nattributes #1 = {{ {} }}\n",
            groups[0], groups[1]
        ))
    };
    assert_eq!(module("f", "g", ["cold", "hot"]), module("g", "f", ["hot", "cold"]));
    assert_ne!(module("f", "g", ["cold", "hot"]), module("f", "g", ["hot", "cold"]));
}
