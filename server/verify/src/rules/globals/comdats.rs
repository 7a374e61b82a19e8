//! Which globals can be in a comdat.

use bstr::ByteSlice;
use llvet_ir::{Entity, Feature, Global, Linkage, Name, Version};

use super::properties::find_property_span;
use super::report_with_removal;
use crate::rules::stop::Checked;
use crate::{Checker, Rule, Safety, Severity};

pub static COMDAT: Rule = Rule {
    name: "comdat",
    severity: Severity::Error,
    summary: "A global cannot be in a comdat, or cannot give it its name.",
    explanation: "A comdat groups sections that the linker keeps or drops together. Declarations, \
        `available_externally` definitions and `common` variables have no section. On Windows the \
        global that has the comdat's name must be in the symbol table, so it is not `private`.",
    wrong: "$g = comdat any\n@g = external global i32, comdat\n",
    right: "$g = comdat any\n@g = linkonce_odr global i32 0, comdat\n",
};

pub fn check_member(checker: &Checker, global: &Global) -> Checked {
    let Some(comdat) = &global.qualifiers.comdat else { return Ok(()) };
    let what = match global.linkage() {
        _ if global.is_declaration() => "a declaration",
        Linkage::AvailableExternally => "an 'available_externally' definition",
        Linkage::Common => "a 'common' variable",
        _ => return Ok(()),
    };
    let span = find_property_span(checker, global, "comdat", comdat.span);
    report_with_removal(checker, &COMDAT, span, format_args!("{what} cannot be in a comdat"))
}

pub fn check_leader(checker: &Checker, comdat: &Entity, name: &Name) {
    if is_coff(&checker.view.triple(), checker.version())
        && let Some(linkage) = checker.view.global(name).and_then(|it| it.qualifiers.linkage)
        && linkage.value == Linkage::Private
    {
        let message = "in a COFF object, the global that names a comdat cannot be 'private'";
        checker
            .report(&COMDAT, linkage.span, message)
            .related(comdat.name_span, "the comdat")
            .fix_by_replacing(Safety::Safe, "Change to 'internal'", linkage.span, "internal");
    }
}

fn is_coff(triple: &[u8], version: Version) -> bool {
    let mut parts = triple.splitn_str(4, "-");
    let [architecture, _, mut system, mut environment] =
        [(); 4].map(|()| parts.next().unwrap_or_default());
    let starts = |text: &[u8], words: &[&str]| words.iter().any(|word| text.starts_with_str(word));
    // A normalized triple has its components in order, and MinGW and Cygwin as variants of Windows.
    if version.has(Feature::NormalizedTriples) {
        let systems = ["win", "mingw", "cygwin", "uefi"];
        if let Some(part) = triple.split_str("-").find(|part| starts(part, &systems)) {
            system = if part == b"uefi" { part } else { b"windows" };
            environment = triple;
        }
    }
    let formats = ["xcoff", "coff", "elf", "goff", "macho", "wasm", "spirv"];
    match formats.into_iter().find(|format| environment.ends_with_str(format)) {
        Some(format) => format == "coff",
        None if architecture == b"mipsel" => {
            version.has(Feature::WindowsOnMips) && starts(system, &["win"])
        }
        None => {
            (starts(architecture, &["arm", "thumb", "aarch64", "x86_64", "amd64"])
                || architecture.ends_with(b"86"))
                && (starts(system, &["win"])
                    || (system == b"uefi" && version.has(Feature::UefiTargets)))
        }
    }
}
