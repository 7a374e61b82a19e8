//! Section names that Mach-O cannot represent.

use bstr::ByteSlice;
use llvet_ir::Global;
use llvet_target::Triple;
use llvet_verify::{Checker, Rule, Severity};

use super::triple::get_triple_text;

pub static MACH_O_SECTION: Rule = Rule {
    name: "mach-o-section",
    severity: Severity::Warning,
    summary: "A section on a Mach-O target is not written as `segment,section`.",
    explanation: "Apple's targets name a segment and a section of at most 16 bytes, such as \
        `__DATA,__plugins`. `llc` aborts on a name in the style of ELF.",
    wrong: "target triple = \"arm64-apple-macosx\"\n@g = global i32 1, section \".plugins\"\n",
    right: "target triple = \"arm64-apple-macosx\"\n\
        @g = global i32 1, section \"__DATA,__plugins\"\n",
};

const MAX_NAME_LENGTH: usize = 16;

/// Prefixes of ELF sections that the loader interprets, so that renaming one changes behavior.
const SPECIAL_SECTIONS: &[&str] = &["ctors", "dtors", "fini", "init", "preinit", "tbss", "tdata"];

pub(super) fn check_section(checker: &Checker, global: &Global) {
    let Some(section) = &global.qualifiers.rare().section else { return };
    let bytes = section.bytes();
    let name = bytes.split_str(",").nth(1).map(<[u8]>::trim_ascii);
    let is_valid = name.is_some_and(|name| (1..=MAX_NAME_LENGTH).contains(&name.len()));
    // LLVM emits none of these.
    let is_omitted =
        global.is_defined_elsewhere() || global.name.is_reserved() || *bytes == *b"llvm.metadata";
    if is_valid
        || is_omitted
        || bytes.is_empty()
        || !Triple::parse(&get_triple_text(checker.view)).is_mach_o()
    {
        return;
    }
    if let Some(length) = name.map(<[u8]>::len) {
        let message = format_args!(
            "the name after the segment has {length} bytes; Mach-O allows 1 to {MAX_NAME_LENGTH}"
        );
        checker.report(&MACH_O_SECTION, section.span, message);
        return;
    }
    let text = bytes.to_str_lossy();
    let message =
        format_args!("section '{text}' has no segment; Mach-O requires 'segment,section'");
    let report = checker.report(&MACH_O_SECTION, section.span, message);
    let stem = text.trim_start_matches(['.', '_']).replace('.', "_");
    let is_plain = stem.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_special = SPECIAL_SECTIONS.iter().any(|prefix| stem.starts_with(prefix));
    if is_plain && !is_special && (1..=MAX_NAME_LENGTH - "__".len()).contains(&stem.len()) {
        let segment = if global.function().is_some() { "__TEXT" } else { "__DATA" };
        report.change_to(section.span, format_args!("\"{segment},__{stem}\""));
    }
}
