//! Long bodies, arrays and structs are parsed in parallel chunks, which must not change
//! diagnostics.

use llvet_verify::{Analysis, Settings};

fn function(middle: &str) -> String {
    let lines = |range: std::ops::Range<u32>| -> String {
        range.map(|number| format!("  %{} = add i32 %{number}, 1\n", number + 1)).collect()
    };
    let (first, second) = (lines(0..5_000), lines(5_000..10_000));
    format!("define i32 @f(i32 %0) {{\nentry:\n{first}{middle}{second}  ret i32 %10000\n}}\n")
}

fn rules(analysis: &Analysis) -> Vec<&'static str> {
    analysis.diagnostics().iter().map(|diagnostic| diagnostic.rule.name).collect()
}

#[test]
fn strings_and_comments_are_not_split() {
    #[cfg(debug_assertions)]
    cov_mark::check!(body_lowered_in_chunks);
    let lines = "  %x = not an instruction\n".repeat(2_000);
    for middle in [format!("/*\n{lines}*/\n"), format!("  call void asm \"\n{lines}\", \"\"()\n")] {
        assert_eq!(
            rules(&Analysis::new(function(&middle).as_bytes(), &Settings::default())),
            [""; 0]
        );
    }
}

#[test]
fn every_rule_group_reports_and_updates_on_edits() {
    #[cfg(debug_assertions)]
    cov_mark::check!(body_lowered_in_chunks);
    #[cfg(debug_assertions)]
    cov_mark::check!(body_chunks_reused);
    let text = function("  stroe\n  %y = zext i32 %1 to i8\n  call void @g()\n");
    let settings = Settings { editable: true, ..Settings::default() };
    let mut analysis = Analysis::new(text.as_bytes(), &settings);
    let before = rules(&analysis);
    std::assert_matches!(before[..], ["syntax", _, "undefined-name"]);
    analysis.edit(text.len()..text.len(), b"declare void @g()\n");
    assert_eq!(rules(&analysis), before[..2]);
}

#[test]
fn an_edit_inside_a_long_body_may_start_an_entity() {
    #[cfg(debug_assertions)]
    cov_mark::check!(body_lowered_in_chunks);
    let text = function("  ; here\n");
    let settings = Settings { editable: true, ..Settings::default() };
    let start = text.find("; here").unwrap();
    for typed in
        ["ret i32 0\n}\ndefine void @f() {\n", "@f = global i8 0", "\n%T = type {}\n", "/*"]
    {
        let mut analysis = Analysis::new(text.as_bytes(), &settings);
        analysis.edit(start..start, typed.as_bytes());
        let fresh = Analysis::new(&analysis.module().to_bytes(), &settings);
        assert!(!rules(&fresh).is_empty());
        assert_eq!(rules(&analysis), rules(&fresh), "{typed}");
        assert_eq!(analysis.module().entities().count(), fresh.module().entities().count());
    }
}

#[test]
fn each_element_of_a_table_counts() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    let table = |head: &str, middle: &str| {
        let zeros = "i8 0, ".repeat(20_000);
        let text = format!("@t = {head} [40002 x i8] [{zeros}{middle} {zeros}i8 0], align 1\n");
        rules(&Analysis::new(text.as_bytes(), &Settings::default()))
    };
    assert_eq!(table("global", "i8 -1,"), [""; 0]);
    assert_eq!(table("common global", "i8 0,"), [""; 0]);
    assert_eq!(table("common global", "i8 1,").len(), 1);
    assert_eq!(table("global", ""), ["aggregate-constant"]);
    assert_eq!(table("global", "i16 1,"), ["aggregate-constant"]);
    assert_eq!(table("global", "i8 300,"), ["truncated-integer"]);
    assert_eq!(table("global", "i0 0,"), ["invalid-type"]);
    for invalid in ["i8 1", "i8 1,,", "1,"] {
        assert_eq!(table("global", invalid), ["syntax"]);
    }
}

#[test]
fn a_table_of_any_elements_gives_the_diagnostics_of_a_short_one() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    let check = |ty: &str, valid: &str, middle: &str, count: usize| {
        let half = format!("{ty} {valid}, ").repeat(count);
        let array = format!("[{} x {ty}]", 2 * count + 2);
        let text = format!(
            "%S = type {{ i8, [1 x ptr] }}\n\
             @t = global {{ {array}, [1 x i8] }} {{ {array} [{half}{ty} {middle}, {half}{ty} {valid}], \
             [1 x i8] [i8 0] }}\n"
        );
        rules(&Analysis::new(text.as_bytes(), &Settings::default()))
    };
    let offset = "getelementptr (i8, ptr @t, i64 1)";
    for (ty, valid, invalid_values) in [
        ("[2 x i8]", "[i8 1, i8 2]", ["[i8 1]", "[i8 1, i8 2", "[i8 1, i8 2]]"]),
        ("[13 x i8]", "c\", [13 x i8] ;\"", ["c\"\"", "c\"", "poison ;"]),
        ("%S", "{ i8 1, [1 x ptr] [ptr @t] }", ["{ i8 1 }", "{ i8 1, %T poison }", "{"]),
        ("ptr", offset, ["@u", "getelementptr (%T, ptr @t, i64 1)", "addrspace(\"X\") null"]),
    ] {
        assert_eq!(check(ty, valid, valid, 5_000), [""; 0]);
        for invalid in invalid_values {
            let short = check(ty, valid, invalid, 2);
            assert!(!short.is_empty(), "{invalid}");
            assert_eq!(check(ty, valid, invalid, 5_000), short, "{invalid}");
        }
    }
}

#[test]
fn a_long_struct_gives_the_diagnostics_of_a_short_one() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    let check = |field: &str, member: &str, count: usize| {
        let fields = "ptr, [2 x i8], { i8, i8 }, ".repeat(count);
        let members = "ptr @t, [2 x i8] c\"},\", { i8, i8 } { i8 1, i8 2 }, ".repeat(count);
        let text = format!(
            "@t = global <{{ {fields}{field}, {fields}i8 }}> <{{ {members}{member}, {members}i8 0 }}>\n"
        );
        rules(&Analysis::new(text.as_bytes(), &Settings::default()))
    };
    for (field, member) in [
        ("i8", "i8 1"),
        ("i8 /* }, */", "i8 ; ],\n 1"),
        ("ptr addrspace(1)", "ptr addrspace(1) null"),
        ("<2 x i8>", "<2 x i8> <i8 1, i8 2>"),
    ] {
        assert_eq!(check(field, member, 3_000), [""; 0], "{field}");
    }
    for (field, member) in [
        ("i16", "i8 1"),
        ("i8, i8", "i8 1"),
        ("i8", "i8 1, i8 1"),
        ("void", "i8 1"),
        ("%T", "%T poison"),
        ("i8,", "i8 1"),
        ("i8 }", "i8 1"),
        ("i8", "i8 1 }"),
        ("i8", "i8 300"),
        ("ptr", "ptr @u"),
        ("ptr", "ptr %p"),
    ] {
        let short = check(field, member, 2);
        assert!(!short.is_empty(), "{field} {member}");
        assert_eq!(check(field, member, 3_000), short, "{field} {member}");
    }
}

#[test]
fn each_long_list_of_a_global_is_parsed() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    let (array, zeros) = ("[20001 x i8]", "i8 0, ".repeat(20_000));
    for invalid_index in 0..3 {
        let member =
            |at| format!("{array} [{zeros}i8 {}]", if at == invalid_index { 300 } else { 0 });
        let members = [0, 1, 2].map(member).join(", ");
        let text = format!("@t = global {{ {array}, {array}, {array} }} {{ {members} }}\n");
        let analysis = Analysis::new(text.as_bytes(), &Settings::default());
        assert_eq!(rules(&analysis), ["truncated-integer"]);
        assert_eq!(analysis.diagnostics()[0].range.start, text.find("300]").unwrap());
    }
}

#[test]
fn an_error_in_repeated_elements_is_reported_at_each() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    for count in [40, 400, 4_000] {
        for (ty, valid, invalid) in [
            ("ptr", "null", "getelementptr (i8, ptr @t, float 1.0)"),
            ("{ i8, i8 }", "{ i8 1, i8 2 }", "{ i8 1 }"),
            ("{ i8, i8 }", "{ i8 1, i8 2 }", "{ i8 1, i8 300 }"),
            ("float", "1.0", "0x3FB999999999999A"),
        ] {
            let run = |value| format!("{ty} {value}, ").repeat(count);
            let values =
                format!("{}{} {ty} {valid}", run(valid), format!("{ty} {invalid}, ").repeat(9));
            let fields = vec![ty; count + 10].join(", ");
            let array = format!("[{} x {ty}] [{values}]", count + 10);
            for constant in [array, format!("{{ {fields} }} {{ {values} }}")] {
                let text = format!("@t = global {constant}\n");
                let analysis = Analysis::new(text.as_bytes(), &Settings::default());
                assert_eq!(rules(&analysis).len(), 9, "{count} of {ty}, and {invalid}");
            }
        }
    }
}

#[test]
fn repeated_elements_follow_edits_of_what_they_name() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    let values = ["%S { ptr @g }"; 5_000].join(", ");
    let text =
        format!("@g = global i8 0\n%S = type {{ ptr }}\n@t = global [5000 x %S] [{values}]\n");
    let settings = Settings { editable: true, ..Settings::default() };
    let mut analysis = Analysis::new(text.as_bytes(), &settings);
    assert_eq!(rules(&analysis), [""; 0]);
    analysis.edit(5..5, b"addrspace(1) ");
    assert!(rules(&analysis).len() >= 1_000, "{:?}", rules(&analysis));
    analysis.edit(5..18, b"");
    assert_eq!(rules(&analysis), [""; 0]);
}

#[test]
fn a_body_without_results_is_not_split_inside_a_statement() {
    #[cfg(debug_assertions)]
    cov_mark::check!(body_lowered_in_chunks);
    for opening in ["tail", "tail\n", "tail ; c", "tail /* c */", "call void @g() tail"] {
        let calls = format!("  {opening}\n  call void @g()\n  call void @g()\n").repeat(5_000);
        let text = format!("declare void @g()\ndefine void @f() {{\n{calls}  ret void\n}}\n");
        assert_eq!(
            rules(&Analysis::new(text.as_bytes(), &Settings::default())),
            [""; 0],
            "{opening}"
        );
    }
}

#[test]
fn a_fix_that_renames_a_function_reaches_each_repeat() {
    #[cfg(debug_assertions)]
    cov_mark::check!(list_lowered_in_chunks);
    for count in [40, 5_000] {
        let values = vec!["ptr @llvm.mine"; count].join(", ");
        let text = format!(
            "@t = global [{count} x ptr] [{values}]\ndefine void @llvm.mine() {{\n  ret void\n}}\n"
        );
        let analysis = Analysis::new(text.as_bytes(), &Settings::default());
        let name = text.rfind("@llvm").unwrap();
        let (_, fixes) = analysis.fixes(name..name + 1).remove(0);
        assert_eq!(fixes[0].edits.len(), count + 1);
    }
}

#[test]
fn a_long_array_in_metadata_is_compared_whole() {
    let array = |last| format!("[400 x i8] [{}i8 {last}]", "i8 1, ".repeat(399));
    for (required, expected) in [(1, &[][..]), (2, &["module-flag"])] {
        let text = format!(
            "@g = global i8 0\n!llvm.module.flags = !{{!0, !1}}\n!0 = !{{i32 1, !\"a\", {}}}\n\
             !1 = !{{i32 3, !\"b\", !{{!\"a\", {}}}}}\n",
            array(1),
            array(required)
        );
        assert_eq!(rules(&Analysis::new(text.as_bytes(), &Settings::default())), expected);
    }
}

#[test]
fn metadata_beside_a_table_keeps_its_diagnostics_and_fixes() {
    let metadata = "!llvm.module.flags = !{!0, !1, !2}\n!llvm.dbg.cu = !{!3}\n\
        !0 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
        !1 = !{i32 1, !\"a\", i32 1}\n!2 = !{i32 1, !\"a\", i32 1}\n\
        !3 = distinct !DICompileUnit(language: DW_LANG_C99, file: !4)\n\
        !4 = !DIFile(filename: \"a.c\", directory: \"\")\n";
    for element in ["ptr null", "ptr 1"] {
        let text = format!("@t = global [40 x ptr] [{}]\n{metadata}", [element; 40].join(", "));
        let analysis = Analysis::new(text.as_bytes(), &Settings::default());
        let fixable = analysis.fixes(text.len() - metadata.len()..text.len());
        let diagnostics =
            Vec::from_iter(fixable.iter().map(|(it, fixes)| (it.rule.name, fixes.len())));
        assert_eq!(diagnostics, [("module-flag", 1)], "{element}");
    }
}
