//! A data layout that contradicts the triple.

use bstr::ByteSlice;
use itertools::{Itertools, iproduct};
use llvet_ir::{DataLayout, Setting, Spanned, StringLiteral, Version};
use llvet_target::{Target, Triple};
use llvet_verify::{Checker, Rule, Safety, Severity};

use super::triple::get_triple_text;

pub static LAYOUT_MISMATCH: Rule = Rule {
    name: "target-layout",
    severity: Severity::Warning,
    summary: "The data layout contradicts the target triple.",
    explanation: "The pointer width, the endianness or the name mangling is not that of the \
        triple. `opt` folds sizes and loads by the module's layout, while `llc` silently replaces \
        it with the target's.",
    wrong: "target datalayout = \"E-p:32:32\"\ntarget triple = \"aarch64-unknown-linux-gnu\"\n",
    right: "target datalayout = \"e-p:64:64\"\ntarget triple = \"aarch64-unknown-linux-gnu\"\n",
};

/// The properties that a layout must share with the target's.
struct Properties<'a> {
    is_big_endian: bool,
    pointer_bits: u32,
    /// The entry such as `m:e`, which hand-written layouts often omit.
    mangling: Option<&'a str>,
}

impl<'a> Properties<'a> {
    /// `None` if `text` has an error.
    fn parse(text: &'a str, version: Version) -> Option<Self> {
        let (layout, errors) = DataLayout::parse(text.as_bytes(), version);
        errors.is_empty().then(|| Self {
            is_big_endian: layout.is_big_endian,
            pointer_bits: layout.pointer(0).bits,
            mangling: text.split('-').rfind(|entry| entry.starts_with("m:")),
        })
    }

    /// The description of each differing property, here and in `expected`.
    fn list_differences(&self, expected: &Self, target: Option<Target>) -> Vec<[String; 2]> {
        let both = [self, expected];
        let format_order = |it: &Self| if it.is_big_endian { "big" } else { "little" };
        let mut pairs = vec![both.map(|it| format!("{}-endian byte order", format_order(it)))];
        // On MIPS, the option `-target-abi` changes the other two.
        if target != Some(Target::Mips) {
            pairs.push(both.map(|it| format!("{}-bit pointers", it.pointer_bits)));
            if let [Some(actual), Some(expected)] = both.map(|it| it.mangling) {
                pairs.push([actual, expected].map(|entry| format!("mangling '{entry}'")));
            }
        }
        pairs.retain(|[actual, expected]| actual != expected);
        pairs
    }
}

pub(super) fn check_layout(checker: &Checker, literal: &Spanned<StringLiteral>) -> Option<()> {
    let bytes = literal.bytes();
    let text = bytes.to_str().ok().filter(|text| !text.is_empty())?;
    let triple_text = get_triple_text(checker.view);
    let triples = [Triple::parse_normalized(&triple_text), Triple::parse(&triple_text)];
    let actual = Properties::parse(text, checker.version())?;
    let compare = |triple: &Triple, version| {
        let layout = triple.find_data_layout(version)?;
        let expected = Properties::parse(layout, version)?;
        Some((layout, actual.list_differences(&expected, triple.target())))
    };
    let (layout, differences) = compare(&triples[0], checker.version())?;
    // Tools differ in whether they normalize the triple, and versions in the systems they know.
    let mut alternatives = iproduct!(&triples, Version::all().collect_vec());
    if differences.is_empty()
        || alternatives.any(|(it, version)| compare(it, version).is_some_and(|it| it.1.is_empty()))
    {
        return None;
    }
    let [actual, expected] =
        [0, 1].map(|side| differences.iter().map(|it| &it[side]).join(" and "));
    let message = format_args!("the data layout has {actual}, but '{triple_text}' has {expected}");
    let title = format_args!("Use the data layout of '{triple_text}'");
    checker
        .report(&LAYOUT_MISMATCH, literal.span, message)
        .related(checker.view.setting(Setting::Triple)?.span, "the triple")
        .fix_by_replacing(Safety::Unsafe, title, literal.span, format_args!("\"{layout}\""));
    Some(())
}
