//! Version detection.

use llvet_ir::Version;
use llvet_syntax::Text;
use llvet_verify::{Safety, Settings, Severity};

use super::UNDEFINED;
use crate::{Document, VersionSource};

/// Requires LLVM 18.
const SPLAT: &str = "@splat = global <2 x i8> splat (i8 1)\n";
/// Requires LLVM 20.
const CAPTURES: &str = "declare void @captures(ptr captures(none))\n";
/// Requires LLVM 22. A module-wide check reports it.
const LIFETIME: &str = "declare void @llvm.lifetime.end.p0(ptr)
define void @lifetime() {
  %slot = alloca i8
  call void @llvm.lifetime.end.p0(ptr %slot)
  ret void
}
";
/// Requires LLVM 20 or older.
const MUL: &str = "@mul = global i64 mul (i64 ptrtoint (ptr @mul to i64), i64 2)\n";

fn create_settings() -> Settings {
    Settings { is_version_implicit: true, editable: true, ..Settings::default() }
}

fn with_producer(body: &str, producer: &str) -> String {
    format!("{body}!llvm.ident = !{{!0}}\n!0 = !{{!\"{producer}\"}}\n")
}

/// The version's number, and the rules that report something.
fn detect(text: &str, settings: &Settings) -> (u8, Vec<&'static str>) {
    let document = Document::new(text.as_bytes(), settings);
    let rules = document.diagnostics().iter().map(|diagnostic| diagnostic.rule.name).collect();
    (document.version().llvm.number(), rules)
}

#[test]
fn the_producer_is_a_lower_bound() {
    let unknown_attribute = "declare void @g() no_such_attribute\n";
    let new_intrinsic = "declare i8 @llvm.scmp.i8.i8(i8, i8)\n";
    for (bodies, expected) in [
        (&[][..], (16, vec![])),
        (&[SPLAT], (18, vec!["detected-version"])),
        (&[new_intrinsic], (19, vec!["detected-version"])),
        (&[LIFETIME], (22, vec!["detected-version"])),
        (&[SPLAT, CAPTURES, MUL], (20, vec!["detected-version"])),
        (&[UNDEFINED, unknown_attribute], (16, vec!["undefined-local", "unknown-attribute"])),
        (&[unknown_attribute, SPLAT], (18, vec!["unknown-attribute", "detected-version"])),
    ] {
        let text = with_producer(&bodies.concat(), "clang version 16.0.6");
        assert_eq!(detect(&text, &create_settings()), expected, "{text}");
    }
}

#[test]
fn the_newest_producer_of_any_section_counts() {
    let unit = "!llvm.dbg.cu = !{!0}\n!1 = !DIFile(filename: \"a\", directory: \"\")\n\
        !0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: \"flang version 20.1.0\")\n";
    let text = format!(";--- a.ll\n{};--- b.ll\n{unit}", with_producer("", "LLVM 17.0.1"));
    assert_eq!(detect(&text, &create_settings()).0, 20);
}

#[test]
fn an_obsolete_producer_counts_unless_the_file_was_rewritten() {
    let detect_with =
        |body| detect(&with_producer(body, "clang version 7.0.0"), &create_settings());
    assert_eq!(detect_with("declare void @f(i8*)\n"), (15, vec![]));
    assert_eq!(detect_with("declare void @f(ptr)\n"), (Version::default().number(), vec![]));
}

#[test]
fn an_explicit_version_precedes_the_checkout_which_precedes_the_producer() {
    let text = with_producer(CAPTURES, "clang version 21.1.0");
    let in_checkout = Settings { checkout_version: Some(19), ..create_settings() };
    assert_eq!(detect(&text, &in_checkout), (19, vec!["unknown-attribute"]));
    let explicit = Settings { version: Version::of(20), is_version_implicit: false, ..in_checkout };
    assert_eq!(detect(&text, &explicit), (20, vec![]));
}

#[test]
fn edits_detect_the_version_again() {
    let padding = "declare void @padding()\n".to_owned() + &"; padding\n".repeat(1_000);
    let mut text =
        with_producer(&format!("@first = global i8 0\n{padding}"), "clang version 16.0.6");
    let mut document = Document::new(text.as_bytes(), &create_settings());
    for (old, new, expected) in [
        ("@first = global i8 0\n", SPLAT, 18),
        ("declare void @padding()\n", CAPTURES, 20),
        ("!llvm.ident", &format!("{UNDEFINED}!llvm.ident"), 20),
        ("captures(none)", "", 18),
        ("splat (i8 1)", "poison", 16),
        ("!llvm.ident", &format!("{LIFETIME}!llvm.ident"), 22),
        (LIFETIME, "", 16),
        ("16.0.6", "19.1.7", 19),
        ("19.1.7", "99.0.0", Version::LATEST.number()),
        ("clang", "unknown", Version::default().number()),
    ] {
        let start = text.find(old).unwrap();
        text.replace_range(start..start + old.len(), new);
        document.edit(start..start + old.len(), new.as_bytes(), &Text::new(&text));
        let from_scratch = Document::new(text.as_bytes(), &create_settings());
        assert_eq!(document.version().llvm.number(), expected, "{new}");
        assert_eq!(document.version(), from_scratch.version());
        assert_eq!(document.diagnostics(), from_scratch.diagnostics());
    }
    assert_eq!(document.version().source, VersionSource::Default);
}

#[test]
fn a_mistake_that_suggests_no_newer_version_keeps_the_version() {
    let calls = "declare fastcc void @g()\ndefine void @f() {\ncall void @g()\ncall void @g()\nret void\n}\n";
    for (body, rule) in
        [(&*LIFETIME.replace("(ptr)", "(i8, ptr)"), "legacy-call"), (calls, "call-mismatch")]
    {
        cov_mark::check_count!(version_raised, 0);
        let settings = Settings { lints: llvet_lint::LINTS, ..create_settings() };
        let document =
            Document::new(with_producer(body, "clang version 22.1.0").as_bytes(), &settings);
        assert!(document.diagnostics().iter().any(|diagnostic| diagnostic.rule.name == rule));
    }
}

/// The diagnostics of `body` in the output of a clang that is newer than llvet.
fn check_newer(body: &str) -> (String, Document) {
    let text =
        with_producer(body, &format!("clang version {}.0.0git", Version::LATEST.number() + 1));
    let document = Document::new(text.as_bytes(), &create_settings());
    (text, document)
}

#[test]
fn unknown_vocabulary_in_a_newer_file_is_a_hint_that_is_never_fixed() {
    let in_function =
        |line| format!("define void @f(i8 %x, ptr %p) {{\n  {line}\n  ret void\n}}\n");
    for (body, expected) in [
        ("declare void @f() nounwinds\n".into(), "nounwinds"),
        ("declare newcc void @f()\n".into(), "newcc"),
        ("declare void @f() memory(newmem: read)\n".into(), "newmem"),
        ("declare i8 @llvm.ctpops.i8(i8)\n".into(), "@llvm.ctpops.i8"),
        ("declare i8 @llvm.ctpop.new.i8(i8)\n".into(), "@llvm.ctpop.new.i8"),
        ("declare void @f() \"frame-pointer\"=\"new\"\n".into(), "\"new\""),
        ("target datalayout = \"e-z\"\n".into(), "z"),
        ("!1 = !DIFile(filename: \"a\", directory: \"b\", sources: 1)\n".into(), "sources"),
        ("!1 = !DINewKind(size: 1)\n".into(), "!DINewKind"),
        ("!1 = !DIBasicType(encoding: DW_ATE_new)\n".into(), "DW_ATE_new"),
        (in_function("%a = and nsw i8 %x, 1"), "nsw"),
        (in_function("%a = add nuw newflag i8 %x, 1"), "newflag"),
        (in_function("%a = zext newflag i8 %x to i16"), "newflag"),
        (in_function("%a = icmp newflag eq i8 %x, 1"), "newflag"),
        (in_function("%a = load newflag i8, ptr %p"), "newflag"),
        (in_function("%a = atomicrmw newop ptr %p, i8 1 seq_cst"), "newop"),
        (in_function("%a = call i8 @llvm.new.thing(i8 %x)"), "@llvm.new.thing"),
    ] {
        let (text, mut document) = check_newer(&body);
        let [hint] = &document.diagnostics()[..] else { panic!("{:?}", document.diagnostics()) };
        assert_eq!((hint.severity, hint.has_fix), (Severity::Hint, false), "{body}");
        assert_eq!(&text[hint.range.clone()], expected);
        assert!(hint.message.ends_with("newer than llvet knows)"), "{}", hint.message);
        assert_eq!(document.fix_all(text.as_bytes(), Safety::Unsafe).text, text.as_bytes());
        let explicit = Settings { version: Version::LATEST, ..Settings::default() };
        assert!(
            Document::new(text.as_bytes(), &explicit).diagnostics()[0].severity > Severity::Hint
        );
    }
}

#[test]
fn other_errors_in_a_newer_file_remain_errors() {
    for (body, names_version) in [
        ("define void @f(ptr %p) {\n  %a = load newtype, ptr %p\n  ret void\n}\n", true),
        ("define void @f() {\n  %a = icmp eq newtype poison, poison\n  ret void\n}\n", true),
        ("declare i16 @llvm.ctpop.i8(i8)\n", true),
        (UNDEFINED, false),
    ] {
        let diagnostics = check_newer(body).1.diagnostics();
        let [error] = &diagnostics[..] else { panic!("{diagnostics:?}") };
        assert_eq!(error.severity, Severity::Error, "{body}");
        assert_eq!(error.message.contains("newer than llvet knows"), names_version, "{body}");
        assert!(!names_version || !error.has_fix, "{body}");
    }
}
