//! Derives an LLVM version from the producer strings in `!llvm.ident` and in compile units.

use bstr::ByteSlice;
use llvet_db::Module;
use llvet_ir::{Entity, Field, Symbol};

/// A module linked from many sources repeats the same few strings.
const MAX_PRODUCERS: usize = 64;
/// A larger major version belongs to a vendor's own numbering, such as a year.
const MAX_PLAUSIBLE_MAJOR: u32 = 99;
const MAX_VERSION_BYTES: usize = 16;

/// The first rustc 1.x that was built on each LLVM version.
const RUSTC_VERSIONS: &[(u32, u32)] =
    &[(65, 15), (70, 16), (73, 17), (78, 18), (82, 19), (87, 20), (91, 21), (95, 22), (99, 23)];

/// The first Apple clang that was based on each LLVM version. From 21 on, the numbers agree.
const APPLE_CLANG_VERSIONS: &[([u32; 3], u32)] =
    &[([14, 0, 3], 15), ([15, 0, 0], 16), ([16, 0, 0], 17), ([17, 0, 0], 19)];

/// Represents every LLVM version before the first row of a table.
const OBSOLETE_MAJOR: u32 = 14;

/// Maps a producer's own version to the major version of its LLVM.
type Numbering = fn([u32; 3]) -> u32;

/// What precedes a version number, the producer's name, and its numbering. The first match wins.
const PATTERNS: &[(&str, &str, Numbering)] = &[
    ("rustc", "rustc", convert_rustc_version),
    ("based on llvm", "LLVM", |[major, ..]| major),
    ("apple clang", "Apple clang", convert_apple_version),
    ("apple llvm", "Apple clang", convert_apple_version),
    ("clang", "clang", |[major, ..]| major),
    ("flang", "flang", |[major, ..]| major),
    ("flang-new", "flang", |[major, ..]| major),
    ("zig", "Zig", convert_zig_version),
    ("llvm", "LLVM", |[major, ..]| major),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Producer {
    /// Such as `Apple clang 16.0.0`.
    pub name: String,
    /// The major version of the LLVM that it is built on.
    pub llvm_major: u32,
}

impl Producer {
    fn parse(text: &[u8]) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        PATTERNS.iter().find_map(|&(keyword, name, convert)| {
            let mut suffixes = text.find_iter(keyword).map(|start| &text[start + keyword.len()..]);
            let version = suffixes.find_map(extract_version)?;
            let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
            let llvm_major = convert(std::array::from_fn(|_| numbers.next().unwrap_or(0)));
            let is_plausible = (1..=MAX_PLAUSIBLE_MAJOR).contains(&llvm_major);
            is_plausible.then(|| Self { name: format!("{name} {version}"), llvm_major })
        })
    }
}

/// The `19.1.7` in ` version 19.1.7git` or ` 19.1.7`.
fn extract_version(suffix: &[u8]) -> Option<&str> {
    let text = suffix.strip_prefix(b" version").unwrap_or(suffix).strip_prefix(b" ")?;
    let length = text.find_not_byteset("0123456789.").unwrap_or(text.len());
    let version = text[..length.min(MAX_VERSION_BYTES)].to_str().ok()?.trim_end_matches('.');
    text.first()?.is_ascii_digit().then_some(version)
}

/// Zig 0.10 to 0.15 use LLVM 15 to 20, one each. Any later numbering is unknown, which is 0.
fn convert_zig_version([major, minor, _]: [u32; 3]) -> u32 {
    if major == 0 && minor <= 15 { minor + 5 } else { 0 }
}

fn convert_rustc_version([_, minor, _]: [u32; 3]) -> u32 {
    match RUSTC_VERSIONS.iter().rposition(|&(first, _)| first <= minor) {
        None => OBSOLETE_MAJOR,
        Some(index) if index + 1 < RUSTC_VERSIONS.len() => RUSTC_VERSIONS[index].1,
        Some(index) => {
            // Past the table, extrapolate: LLVM has 3 major versions for every 13 of rustc.
            let (first, llvm_major) = RUSTC_VERSIONS[index];
            llvm_major + (minor - first).saturating_mul(3) / 13
        }
    }
}

fn convert_apple_version(version: [u32; 3]) -> u32 {
    let row = APPLE_CLANG_VERSIONS.iter().rfind(|(first, _)| *first <= version);
    row.map_or(OBSOLETE_MAJOR, |&(_, llvm_major)| llvm_major.max(version[0]))
}

/// Each recognized producer of `module`, with the byte range of its string.
pub fn find_producers(module: &Module) -> Vec<(Producer, std::ops::Range<usize>)> {
    let view = module.view();
    let list_nodes = |name: &str| {
        let name = name.into();
        let operands = view.definitions(Symbol::NamedMetadata(&name)).flat_map(Entity::metadata);
        Vec::from_iter(operands.take(MAX_PRODUCERS).filter_map(|operand| view.resolve(operand)))
    };
    let idents = list_nodes("llvm.ident").into_iter().filter_map(|node| node.operands.first());
    let units =
        list_nodes("llvm.dbg.cu").into_iter().filter_map(|unit| unit.field(Field::Producer));
    idents
        .chain(units)
        .filter_map(|string| {
            Some((Producer::parse(&string.string()?.bytes())?, module.range(string.span)))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn producer_strings_map_to_llvm_versions() {
        for (text, expected) in [
            ("clang version 19.1.7", Some(("clang 19.1.7", 19))),
            ("Debian clang version 16.0.6 (15~deb12u1)", Some(("clang 16.0.6", 16))),
            ("Android (1, based on r5) clang version 18.0.1", Some(("clang 18.0.1", 18))),
            ("clang version 24.0.0git (git@host:llvm 7a)", Some(("clang 24.0.0", 24))),
            ("Vendor clang version 24.04 (based on LLVM 18.1.1)", Some(("LLVM 18.1.1", 18))),
            ("Apple clang version 14.0.0 (clang-1400.0.29)", Some(("Apple clang 14.0.0", 14))),
            ("Apple clang version 14.0.3 (clang-1403.0.22)", Some(("Apple clang 14.0.3", 15))),
            ("Apple clang version 17.0.0 (clang-1700.0.13)", Some(("Apple clang 17.0.0", 19))),
            ("Apple clang version 21.0.0 (clang-2100.0.1)", Some(("Apple clang 21.0.0", 21))),
            ("rustc version 1.64.0 (a55dd71d5 2022-09-19)", Some(("rustc 1.64.0", 14))),
            ("clang LLVM (rustc version 1.86.0-nightly)", Some(("rustc 1.86.0", 19))),
            ("rustc version 1.100.1", Some(("rustc 1.100.1", 23))),
            ("zig 0.15.2", Some(("Zig 0.15.2", 20))),
            ("zig 1.0.0", None),
            ("rustc version 1.104.0", Some(("rustc 1.104.0", 24))),
            ("flang-new version 19.1.0", Some(("flang 19.1.0", 19))),
            ("flang version 21.1.0", Some(("flang 21.1.0", 21))),
            ("LDC 1.40.0 (LLVM 19.1.3)", Some(("LLVM 19.1.3", 19))),
            ("clang version 2024.1", None),
            ("clang version 99999999999999999999", None),
            ("odin 0.13.0", None),
            ("clang", None),
        ] {
            let expected =
                expected.map(|(name, llvm_major)| Producer { name: name.into(), llvm_major });
            assert_eq!(Producer::parse(text.as_bytes()), expected, "{text}");
        }
    }
}
