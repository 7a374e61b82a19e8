//! Misspelled triples, and the triple that the other rules assume.

use std::fmt::Display;

use bstr::ByteSlice;
use llvet_db::View;
use llvet_ir::{Setting, Spanned, StringLiteral};
use llvet_target::{Architecture, Component, Target, Triple};
use llvet_verify::suggest::nearest;
use llvet_verify::{Checker, Rule, Severity};
use strum::IntoEnumIterator;

use super::{add_replacement, find_part_span};

pub static UNKNOWN_TRIPLE: Rule = Rule {
    name: "unknown-triple",
    severity: Severity::Warning,
    summary: "A component of the target triple is misspelled.",
    explanation: "`llc` rejects an unknown architecture. It silently treats any other unknown \
        component as `unknown`, which can select another object format or ABI. A name that is not \
        close to one of LLVM's is not reported, since it may belong to a vendor's fork.",
    wrong: "target triple = \"x86-64-unknown-linux-gnu\"\n",
    right: "target triple = \"x86_64-unknown-linux-gnu\"\n",
};

/// Common names of architectures that LLVM does not accept, with one that it does.
const MISNOMERS: &[(&str, &str)] = &[
    ("arm32", "arm"),
    ("loongarch", "loongarch64"),
    ("riscv", "riscv64"),
    ("s390", "s390x"),
    ("wasm", "wasm32"),
    ("x64", "x86_64"),
    ("x86", "i686"),
];

/// Components that toolchains write on purpose, although LLVM does not list them.
const UNLISTED_COMPONENTS: &[&str] = &["uclibc", "unknown"];

/// Most shorter words are one edit away from some name.
const MIN_WORD_LENGTH: usize = 4;
/// A longer triple is not checked, and has no target.
const MAX_TRIPLE_LENGTH: usize = 256;

/// The module's triple, with a misspelled architecture corrected.
pub(super) fn get_triple_text(view: &View) -> String {
    let literal = view.setting(Setting::Triple).filter(|it| it.len() <= MAX_TRIPLE_LENGTH);
    let text = literal.map(|it| it.bytes().to_str_lossy().into_owned()).unwrap_or_default();
    match correct_architecture(&text) {
        Some((misspelled, suggestion)) => text.replacen(misspelled, suggestion, 1),
        None => text,
    }
}

pub(super) fn find_target(view: &View) -> Option<Target> {
    Triple::parse(&get_triple_text(view)).target()
}

/// The start of `triple` that misspells an architecture, and the right name.
fn correct_architecture(triple: &str) -> Option<(&str, &'static str)> {
    let mut words = triple.split('-');
    let first = words.next()?;
    if first.is_empty() || Architecture::find(first).is_some() {
        return None;
    }
    let list_names = || Architecture::list().map(|architecture| architecture.name);
    let find_name = |name: &str| list_names().find(|other| other.eq_ignore_ascii_case(name));
    if let Some(second) = words.next()
        && let Some(name) = find_name(&format!("{first}_{second}"))
    {
        return Some((&triple[..first.len() + 1 + second.len()], name));
    }
    // Rust's target names append extensions, as in `riscv64gc`.
    let is_extended = |name: &&str| name.starts_with("riscv") && first.starts_with(name);
    let suggestion = find_name(first)
        .or_else(|| MISNOMERS.iter().find(|row| row.0 == first).map(|row| row.1))
        .or_else(|| list_names().find(is_extended))
        .or_else(|| find_nearest(first, list_names()))?;
    Some((first, suggestion))
}

fn find_nearest(word: &str, names: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    (word.len() >= MIN_WORD_LENGTH).then(|| nearest(word.as_bytes(), names))?
}

/// The part of `word` before its version if that is misspelled, the component, and the right name.
fn correct_component(word: &str) -> Option<(&str, Component, &'static str)> {
    let is_known = Component::iter().any(|component| component.find_name(word).is_some());
    let stem = word.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
    if is_known || UNLISTED_COMPONENTS.iter().any(|name| stem.starts_with(name)) {
        return None;
    }
    let lowercase = stem.to_ascii_lowercase();
    Component::iter().find_map(|component| {
        let list_names = || component.list_names().chain(["unknown"]);
        let suggestion = list_names().find(|name| *name == lowercase && *name != stem);
        Some((stem, component, suggestion.or_else(|| find_nearest(&lowercase, list_names()))?))
    })
}

pub(super) fn check_spelling(checker: &Checker, literal: &Spanned<StringLiteral>) {
    let bytes = literal.bytes();
    let Ok(text) = str::from_utf8(&bytes) else { return };
    if text.len() > MAX_TRIPLE_LENGTH || checker.is_newer_file() {
        return;
    }
    let report = |word: &str, description: &dyn Display, suggestion: &str| {
        let span = find_part_span(literal.as_ref(), text, word);
        let message = format_args!("unknown {description} '{word}'; did you mean '{suggestion}'?");
        let report = checker.report(&UNKNOWN_TRIPLE, span, message);
        add_replacement(&report, literal.as_ref(), span, suggestion);
    };
    let correction = correct_architecture(text);
    correction.inspect(|(word, suggestion)| report(word, &"architecture", suggestion));
    let rest = &text[correction.map_or(0, |(word, _)| word.len())..];
    for (word, component, suggestion) in rest.split('-').skip(1).filter_map(correct_component) {
        report(word, &component, suggestion);
    }
}
