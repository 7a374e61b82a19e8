use llvet_ide::navigate::rename::{prepare, rename};
use llvet_verify::apply_edits;

use super::{check_ranges, error_count, open, sides};

fn renamed(fixture: &str, name: &str) -> Result<String, String> {
    let (analysis, offset) = open(fixture);
    let edits = rename(&analysis, offset, name)?;
    let text = String::from_utf8(apply_edits(&analysis.module().to_bytes(), &edits)).unwrap();
    assert_eq!(error_count(&open(&text).0), error_count(&analysis), "{text}");
    Ok(text)
}

#[track_caller]
fn check(fixture: &str, name: &str) {
    let [before, after] = sides(fixture);
    assert_eq!(renamed(&before, name), Ok(after));
}

#[test]
fn sigils_are_optional_and_quotes_are_added() {
    for name in ["a b", "%a b", "\"a b\"", "%\"a\\20b\""] {
        check("define void @f() {\n  br label ‸%«b→\"a b\"»\n«b→\"a b\"»:\n  ret void\n}", name);
    }
    check("‸@«g→\"1\\22\\C3\\A9\"» = global ptr @«\"g\"→\"1\\22\\C3\\A9\"»", "1\"é");
    check("‸!«a→\\31\\20b» = !{}", "1 b");
}

#[test]
fn naming_a_numbered_value_keeps_the_numbers_valid() {
    check(
        "define i8 @f(i8«→ %x») {\n  %«2→1» = add i8 ‸%«0→x», 1\n  br label %«3→2»\n«3→2»:\n  ret i8 %«2→1»\n}",
        "x",
    );
    check("@0 = global ptr @«2→1»\n‸@«1→g» = global i8 0\n@«2→1» = global ptr @«1→g»", "g");
    check("‸%«0→t» = type {}\n%1 = type { %«0→t» }", "t");
}

#[test]
fn numbers_of_metadata_and_attribute_groups_change() {
    check("!a = !{‸!«0→7»}\n!«0→7» = !{!«0→7»}", "!7");
    check("declare void @f() ‸#«0→3»\nattributes #«0→3» = { cold }", "3");
}

#[test]
fn a_comdat_is_renamed_with_its_key() {
    check(
        "$«g→h» = comdat any\n‸@«g→h» = global i8 0, comdat\n@m = global i8 0, comdat($«g→h»)",
        "h",
    );
    check("$«g→h» = comdat any\n‸@«g→h» = global i8 0, comdat($«g→h»)", "h");
    check("$«g→h» = comdat any\n@m = global i8 0, comdat($«g→h»)\n‸@«g→h» = alias i8, ptr @m", "h");
    check("$g = comdat any\n@g = global i8 0, comdat\n‸@«m→h» = global i8 0, comdat($g)", "h");
    check("$g = comdat any\n‸@«g→h» = global i8 0\n@m = global i8 0, comdat($g)", "h");
}

#[test]
fn a_key_is_renamed_with_its_comdat_only_for_coff() {
    let triple = "target triple = \"x86_64-pc-windows-msvc\"";
    check(&format!("{triple}\n‸$«g→h» = comdat any\n@«g→h» = global ptr @«g→h», comdat"), "h");
    check("‸$«g→h» = comdat any\n@g = global i8 0, comdat«→($h)»", "h");
}

#[test]
fn strings_that_name_a_global_are_updated() {
    for reference in [
        r#"^0 = gv: (name: "«f→h»")"#,
        r#"declare ptr @a() "alloc-variant-zeroed"="«f→h»" "alloc-family"="f" "other"="f""#,
        r#"attributes #0 = { "probe-stack" = "«\66→h»" "trap-func-name"="ff" }"#,
        r#"attributes #0 = { "modular-format"="printf,1,2,«f→h»,f,float" }"#,
        r#"attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_N2v_«f→h»(v),_ZGVnN4v_s(«f→h»)" }"#,
        r#"attributes #0 = { "vector-function-abi-variant"="_ZGVnN2v_«f→h(_ZGVnN2v_f)»" }"#,
        "define void @g() {\n  call void @llvm.reloc.none(metadata !\"«f→h»\")\n  ret void\n}",
        "!cfi.functions = !{!0}\n!0 = !{!\"«f→h»\", i8 0}\n!1 = !{!\"f\"}",
        "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"stack-protector-guard-symbol\", !\"«f→h»\"}",
    ] {
        check(&format!("declare void ‸@«f→h»()\n{reference}"), "h");
    }
    let attribute = r#""vector-function-abi-variant"="_ZGVnN2v_s«→(h)»""#;
    check(&format!("declare void ‸@«_ZGVnN2v_s→h»()\nattributes #0 = {{ {attribute} }}"), "h");
}

#[test]
fn a_global_that_assembly_names_is_not_renamed() {
    for (triple, linkage, name, statement) in [
        ("", "", "f", "call f"),
        ("", "", "f", "call \\66@PLT"),
        ("", "", "f", "movl $$f+4, %eax"),
        ("", "", "f", "a: f = 1"),
        ("x86_64-apple-macosx", "", "f", "call _f"),
        ("x86_64-apple-macosx", "private", "f", "lea L_f(%rip), %rax"),
        ("x86_64-unknown-linux", "private", "f", "jmp .Lf"),
        ("i686-pc-windows-msvc", "", "f", "call *__imp__f@8"),
        ("x86_64-pc-windows-msvc", "", "\"?f@@YAXXZ\"", "call ?f@@YAXXZ"),
        ("powerpc64-ibm-aix", "", "f", "bl .f"),
        ("", "", "\"\\01f\"", ".globl f"),
        ("", "", "\"a b\"", "call \\22a b\\22"),
    ] {
        let global = format!("target triple = \"{triple}\"\n‸@{name} = {linkage} global i8 0");
        let inline =
            format!("call void asm sideeffect inteldialect \"nop\\0A{statement}\", \"\"()");
        for assembly in [
            format!("module asm \"{statement}\""),
            format!("define void @g() {{\n  {inline}\n  ret void\n}}"),
        ] {
            let reason = renamed(&format!("{global}\n{assembly}"), "h").unwrap_err();
            assert!(reason.contains("assembly or a linker option names it"), "{reason}");
        }
    }
}

#[test]
fn mnemonics_registers_and_other_symbols_do_not_prevent_a_rename() {
    let assembly = r#"module asm "a: add %add, add.cold; add _add, .Ladd\0Acall h""#;
    check(
        &format!("target triple = \"x86_64-unknown-linux\"\n{assembly}\n‸@«add→h» = global i8 0"),
        "h",
    );
}

#[test]
fn a_rename_that_breaks_an_indirect_reference_is_rejected() {
    for (text, name, expected) in [
        ("module asm \"h: ret\"", "h", "'@h' is already defined in assembly: 'h: ret'"),
        ("module asm \".set h, 1\"", "h", "already defined in assembly"),
        ("!llvm.linker.options = !{!0}\n!0 = !{!\"/INCLUDE:f\"}", "h", "'/INCLUDE:f'"),
        ("!llvm.pseudo_probe_desc = !{!0}\n!0 = !{i64 1, i64 2, !\"f\"}", "h", "hash"),
        ("declare void @g() \"instrument-function-exit\"=\"f\"", "h", "only certain names"),
        ("declare void @g() \"modular-format\"=\"printf,1,2,f,p\"", "a,b", "cannot contain"),
        ("$h = comdat any", "h", "'$f' must be renamed too, but '$h' is already defined"),
    ] {
        let global = "$f = comdat any\n‸@f = global i8 0, comdat";
        let reason = renamed(&format!("{global}\n{text}"), name).unwrap_err();
        assert!(reason.contains(expected), "{reason}");
    }
}

#[test]
fn it_works_while_statements_are_broken() {
    check("define void @f(i8 ‸%«x→y») {\n  %z = add i8 %«x→y»,\n  ret void\n}", "y");
    check("‸@«g→h» = global i8 0\ndefine void @f() {\n  store i8 0 ptr @«g→h»\n  ret void\n}", "h");
}

#[test]
fn collisions_and_invalid_names_are_rejected() {
    let function = "define void @f(i8 ‸%x, i8 %y) {\nb:\n  ret void\n}";
    for (fixture, name, reason) in [
        (function, "y", "'%y' is already defined"),
        (function, "\"b\"", "'%b' is already defined"),
        (function, "%", "the new name is empty"),
        (function, "\"\\00\"", "null byte"),
        (function, "7", "write \"7\" in quotes"),
        ("‸@a = global i8 0\ndeclare void @b()", "b", "'@b' is already defined"),
        ("‸@a = global i8 0", "llvm.used", "LLVM reserves"),
        ("declare void ‸@llvm.trap()", "stop", "LLVM reserves"),
        ("‸!0 = !{}\n!1 = !{}", "1", "'!1' is already defined"),
        ("‸!0 = !{}", "name", "another number"),
        ("‸!0 = !{}", "99999999999", "too large"),
        ("@a = ‸global i8 0", "b", "no name here"),
    ] {
        let rejection = renamed(fixture, name).unwrap_err();
        assert!(rejection.contains(reason), "{rejection}");
    }
}

#[test]
fn prepare_returns_the_name_without_its_sigil() {
    for fixture in
        ["‸@«g» = global i8 0", "define void @f() {\n«‸b»:\n  ret void\n}", "@g = ‸global i8 0"]
    {
        check_ranges(fixture, |analysis, offset| {
            Vec::from_iter(prepare(analysis, offset).unwrap())
        });
    }
}
