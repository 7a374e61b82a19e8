//! `cargo xtask link`: compares llvet's link errors with those of `llvm-link` on random modules.

mod generator;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::link::{FileName, LinkSet};
use llvet_ir::Version;
use llvet_verify::{Diagnostic, Settings, Severity};
use rayon::prelude::*;

use crate::{cache, llvm};

/// Parts of `llvm-link`'s messages, each with the rule that must report that error.
const RULES_BY_MESSAGE: [(&str, &str); 6] = [
    ("symbol multiply defined", "link-duplicate"),
    ("COMDAT", "link-comdat"),
    ("module flags", "link-module-flag"),
    ("invalid requirement on flag", "link-module-flag"),
    ("Appending variables", "link-appending"),
    ("appending global", "link-appending"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The number of groups.
    #[arg(long, default_value = "2000")]
    count: u64,
    /// The number of modules in each group.
    #[arg(long, default_value = "2")]
    modules: usize,
    /// The seed of the first group; each later one has the next.
    #[arg(long, default_value = "0")]
    seed: u64,
    /// The share of the rejected groups, in percent, that must get the same error.
    #[arg(long, default_value = "99")]
    min_caught: usize,
    #[arg(long, default_value_t = llvm::TOOLCHAIN)]
    llvm: Version,
    /// How many disagreements are printed with their modules.
    #[arg(long, default_value = "3")]
    examples: usize,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let settings = Settings { version: arguments.llvm, ..Settings::default() };
    let compare = |seed| {
        let texts = generate_valid_modules(seed, arguments.modules, &settings);
        let (errors, expected) =
            (list_link_errors(&texts, &settings), run_linker(arguments.llvm, &texts)?);
        Ok((seed, texts, errors, expected))
    };
    let seeds = arguments.seed..arguments.seed + arguments.count;
    let results = seeds.into_par_iter().map(compare).collect::<Result<Vec<_>>>()?;

    let (mut counts, mut disagreement_count) = (BTreeMap::new(), 0);
    for (seed, texts, errors, expected) in results {
        let outcome = classify(expected.as_deref());
        let agrees = match outcome {
            "accepted" => errors.is_empty(),
            // A crash says nothing about the input.
            "crashed" => true,
            rule => errors.iter().any(|error| error.rule.name == rule),
        };
        counts.entry(outcome).or_insert([0; 2])[usize::from(!agrees)] += 1;
        disagreement_count += usize::from(!agrees);
        if !agrees && disagreement_count <= arguments.examples {
            let messages = errors.iter().map(|error| &error.message).collect_vec();
            println!("; seed {seed}\n; llvm-link: {expected:?}\n; llvet: {messages:?}");
            texts.iter().enumerate().for_each(|(index, text)| println!(";--- {index}.ll\n{text}"));
        }
    }
    println!("| Result of llvm-link | llvet agrees | Disagrees |\n|---|---|---|");
    counts.iter().for_each(|(outcome, [yes, no])| println!("| {outcome} | {yes} | {no} |"));
    counts.remove("crashed");
    let [_, false_error_count] = counts.remove("accepted").unwrap_or_default();
    ensure!(false_error_count == 0, "{false_error_count} accepted groups have errors");
    let [caught_count, missed_count] =
        [0, 1].map(|index| counts.values().map(|it| it[index]).sum::<usize>());
    ensure!(
        100 * caught_count >= arguments.min_caught * (caught_count + missed_count),
        "{missed_count} rejected groups lack their error"
    );
    Ok(())
}

/// `stderr` is that of a failed `llvm-link`.
fn classify(stderr: Option<&str>) -> &'static str {
    let Some(stderr) = stderr else { return "accepted" };
    // The verifier's message on the linked module has no prefix.
    let error = stderr.lines().find(|it| it.contains("error: ") || it.starts_with("invalid "));
    let rule = error.and_then(|line| RULES_BY_MESSAGE.iter().find(|(part, _)| line.contains(part)));
    rule.map_or(if error.is_some() { "another error" } else { "crashed" }, |(_, rule)| rule)
}

fn list_errors(document: &Document) -> impl Iterator<Item = Diagnostic> + use<> {
    document.diagnostics().into_iter().filter(|it| it.severity == Severity::Error)
}

fn generate_valid_modules(seed: u64, count: usize, settings: &Settings) -> Vec<String> {
    let mut rng = Rng::with_seed(seed);
    let texts = std::iter::repeat_with(|| generator::generate_module(&mut rng));
    let is_valid =
        |text: &String| list_errors(&Document::new(text.as_bytes(), settings)).count() == 0;
    texts.filter(is_valid).take(count).collect()
}

fn list_link_errors(texts: &[String], settings: &Settings) -> Vec<Diagnostic> {
    let names = (0..texts.len()).map(|index| FileName::from(format!("{index}.ll"))).collect_vec();
    let documents = texts.iter().map(|text| Document::new(text.as_bytes(), settings)).collect_vec();
    let mut set = LinkSet::default();
    set.set_groups(vec![names.clone()]);
    names.iter().zip(&documents).for_each(|(name, document)| set.set_file(name, document, true));
    let mut diagnostics = set.check();
    let errors = names.iter().zip(documents).flat_map(|(name, mut document)| {
        let own = diagnostics.remove(name).into_iter().flatten();
        document.set_link_diagnostics(own.map(|(diagnostic, _)| diagnostic).collect());
        list_errors(&document)
    });
    errors.collect()
}

/// The standard error of `llvm-link` if it fails. Results are cached.
fn run_linker(version: Version, texts: &[String]) -> Result<Option<String>> {
    let key = blake3::hash(format!("{version}\0{}", texts.join("\0")).as_bytes()).to_hex();
    let path = cache::get_directory("link").join(&key[..32]);
    cache::ensure(&path, |draft| {
        let directory = tempfile::tempdir()?;
        let mut command = Command::new(llvm::tool("llvm-link", version));
        command
            .args(["-S", "-o", "-"])
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .current_dir(&directory);
        for (index, text) in texts.iter().enumerate() {
            let name = format!("{index}.ll");
            fs::write(directory.path().join(&name), text)?;
            command.arg(name);
        }
        let output = command.output()?;
        let stderr = (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr));
        Ok(fs::write(draft, serde_json::to_vec(&stderr)?)?)
    })?;
    Ok(serde_json::from_slice(&fs::read(path)?)?)
}
