//! Checks that safe fixes delete no code from modules with one mutation.

use anyhow::{Result, ensure};
use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{Opcode, Version};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::printed::{self, Equality};
use super::workspace::{Change, Corpus};
use crate::conformance::corpus::File;
use crate::conformance::groups::Groups;
use crate::conformance::mutate;
use crate::llvm::Assembler;

const COUNTED: [&str; 4] = ["function", "instruction", "argument", "phi entry"];

pub fn check(corpus: &Corpus) -> Result<Groups> {
    let arguments = corpus.arguments;
    let assembler = Assembler::new(arguments.llvm)?;
    let load_valid = |file: &File| -> Result<_> {
        let (_, text) = corpus.read(file)?;
        let result = file.recorded.clone().map_or_else(|| assembler.check(&text), Ok)?;
        Ok(result.is_accepted().then_some(text))
    };
    let mut files = Vec::new();
    let mut descriptions = FxHashMap::default();
    for index in 0..arguments.mutants {
        let (directory, modules) = (&arguments.directory, &corpus.modules);
        let (file, mutant) = mutate::draw(directory, modules, arguments.seed, index, load_valid)?;
        let name = format!("mutants/{index}.ll");
        descriptions.insert(name.clone(), (&file.name, mutant.change));
        files.extend([(name, mutant.text.into_bytes()), corpus.read(file)?]);
    }
    let workspace = corpus.create_workspace(files.into_iter().unique().collect())?;

    let mut failures = Groups::default();
    for command in corpus.list_safe_commands() {
        let changes = workspace.rewrite(&[&command])?;
        let (mutants, originals): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| descriptions.contains_key(&change.name));
        let originals: FxHashMap<_, _> = originals.into_iter().map(|it| (&it.name, it)).collect();
        let find_failure = |change: &&Change| -> Result<_> {
            let (original, mutation) = &descriptions[&change.name];
            let deleted = count_deleted(change, arguments.llvm);
            if deleted == [0; 4] {
                return Ok(None);
            }
            // A valid module, including a fixed one, may lose what LLVM's auto-upgrade drops.
            let upgraded = originals.get(original).map(|it| count_deleted(it, arguments.llvm));
            let mut counts = deleted.iter().zip(upgraded.unwrap_or_default());
            let Some(kind) = counts.position(|(&deleted, upgraded)| deleted > upgraded) else {
                return Ok(None);
            };
            let is_upgrade = printed::compare(arguments.llvm, change)? == Equality::Same;
            Ok((!is_upgrade).then(|| (kind, format!("{original} ({command}): {mutation}"))))
        };
        ensure!(!mutants.is_empty(), "`{command}` changes no mutant, so nothing was compared");
        let deletions: Vec<_> = mutants.par_iter().map(find_failure).collect::<Result<_>>()?;
        let deletions = deletions.into_iter().flatten().collect_vec();
        println!(
            "`{command}` changes {} of {} mutants, and deletes code from {}",
            mutants.len(),
            arguments.mutants,
            deletions.len()
        );
        for (kind, example) in deletions {
            failures.add(format!("deleted: {}", COUNTED[kind]), example);
        }
    }
    Ok(failures)
}

/// How many of each of [`COUNTED`] the change removes.
fn count_deleted(change: &Change, version: Version) -> [usize; 4] {
    let [before, after] = [&change.before, &change.after].map(|text| count_code(text, version));
    std::array::from_fn(|index| before[index].saturating_sub(after[index]))
}

/// How many of each of [`COUNTED`] a module has. Parameters count as arguments.
fn count_code(text: &[u8], version: Version) -> [usize; 4] {
    let module = Module::new(text, version);
    let view = module.view();
    let [mut functions, mut instructions, mut arguments, mut phi_entries] = [0; 4];
    for (global, function) in module.globals().filter_map(|it| Some((it, it.function()?))) {
        functions += 1;
        arguments += function.parameters.len();
        let Some(body) = view.body(global) else { continue };
        instructions += body.instructions.len();
        arguments += body.calls().map(|call| call.arguments.len()).sum::<usize>();
        let phis = body.instructions.iter().filter(|it| it.opcode == Opcode::Phi);
        phi_entries += phis.map(|phi| phi.incoming().len()).sum::<usize>();
    }
    [functions, instructions, arguments, phi_entries]
}

#[test]
fn code_is_counted_by_kind() {
    let text = b"declare void @g(i8)\ndefine void @f() {\na:\n  br label %b\nb:\n  \
        %p = phi i8 [ 0, %a ], [ 1, %b ]\n  call void @g(i8 %p)\n  br label %b\n}\n";
    assert_eq!(count_code(text, Version::LATEST), [2, 4, 2, 2]);
}
