//! Entries of a data layout that only a newer version has.

use bstr::{BString, ByteSlice};
use llvet_ir::{DataLayout, Feature, PointerEntry, Spanned, StringLiteral, Version};

use crate::{Checker, Report, Safety};

pub fn add_fix(checker: &Checker, report: &Report, layout: &Spanned<StringLiteral>) {
    let (text, span, version) = (layout.bytes(), layout.span, checker.version());
    if !DataLayout::parse(&text, Version::LATEST).1.is_empty() {
        return;
    }
    let mut entries = Vec::<BString>::new();
    let mut non_integral = BString::default();
    // Without a null value or a vector alignment, the module's semantics can change.
    let mut safety = Safety::Safe;
    for entry in text.split_str("-") {
        if DataLayout::parse(entry, version).1.is_empty() {
            entries.push(entry.into());
        } else if let Some(pointer) = PointerEntry::split(entry) {
            let keeps_description = version.has(Feature::DescribedAddressSpaces);
            let mut flags = pointer.flags.to_vec();
            flags.retain(|flag| keeps_description && b"eu".contains(flag));
            if !keeps_description && pointer.flags.find_byteset("eu").is_some() {
                non_integral.extend([b":", pointer.space].concat());
            }
            if pointer.flags.contains(&b'o') {
                safety = Safety::Unsafe;
            }
            let name = if keeps_description { pointer.name } else { b"" };
            entries.push([b"p", &*flags, pointer.space, name, pointer.sizes].concat().into());
        } else {
            safety = Safety::Unsafe;
        }
    }
    if !non_integral.is_empty() {
        entries.push([b"ni", &non_integral[..]].concat().into());
    }
    let text = BString::from(bstr::join("-", entries));
    let title = format_args!("Change to \"{text}\"");
    report.fix_by_replacing(safety, title, span, format_args!("\"{text}\""));
}
