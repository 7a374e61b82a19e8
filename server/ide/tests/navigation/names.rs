use std::path::{Path, PathBuf};

use llvet_ide::navigate::{definitions, references, source_line};

use super::{check_ranges, open};

#[track_caller]
fn check_references(fixture: &str) {
    check_ranges(fixture, |analysis, offset| {
        references(analysis, offset).into_iter().map(|it| it.range).collect()
    });
}

#[test]
fn every_kind_of_name_has_a_definition() {
    for fixture in [
        "define i8 @f(i8 «%x») {\n  ret i8 %x‸\n}",
        "define i8 @f(«»i8) {\n  ret i8 ‸%0\n}",
        "define i8 @f() {\n  «»add i8 1, 2\n  ret i8 ‸%1\n}",
        "define void @f() {\n  br label ‸%\"a b\"\n«\"a b\"»:\n  ret void\n}",
        "@p = global ptr blockaddress(@f, ‸%b)\ndefine void @f() {\n  br label %b\n«b»:\n  ret void\n}",
        "@p = global ptr ‸@\"\\67\"\n«@g» = global i8 0",
        "«%t» = type {}\n@g = external global ‸%t",
        "«$c» = comdat any\n@g = global i8 0, comdat(‸$c)",
        "«$g» = comdat any\n@g = global i8 0, ‸comdat",
        "declare void @f() ‸#0\nattributes «#0» = { cold }\nattributes «#0» = { nounwind }",
        "!a = !{‸! 1}\n«!1» = !{}",
        "@g = global i8 0, ‸!kind !1\n«!1» = !{}",
        "@p = global ptr ‸@undefined ; @p",
        "@p = global i8 0 ; ‸@p",
    ] {
        check_ranges(fixture, definitions);
    }
}

#[test]
fn a_value_is_neither_a_type_nor_a_value_of_another_function() {
    let other = "define i8 @g(i8 %0) {\n  ret i8 %0\n}";
    check_references(&format!(
        "%0 = type {{}}\ndefine %0 @f(%0 «%0») {{\n  ret %0 «‸%0»\n}}\n{other}"
    ));
    check_references(&format!(
        "«%0» = type {{}}\ndefine «%0» @f(«%0» %0) {{\n  ret «‸%0» %0\n}}\n{other}"
    ));
}

#[test]
fn references_ignore_comments_strings_and_longer_names() {
    check_references(
        "«@a» = global [2 x i8] c\"@a\" ; @a\n@aa = global ptr «@\"a\"»\n!0 = !{ptr «‸@a», ptr @aa}",
    );
    check_references("!a = !{«‸!1», !11, «!01»}\n«!1» = !{i8 1}\n!11 = !{«!1»}");
}

#[test]
fn a_block_is_found_outside_its_function() {
    check_references(
        "@p = global [2 x ptr] [ptr blockaddress(@f, «%b»), ptr blockaddress(@g, %b)]
define void @f() {\n  br label «%b»\n«‸b»:\n  br label «%b»\n}
define ptr @g() {\n  br label %b\nb:\n  ret ptr blockaddress(@f, «%b»)\n}",
    );
}

#[test]
fn names_in_broken_statements_are_found() {
    let types = "%x = type {}\n";
    check_references(&format!(
        "{types}define void @f(i8 «%x», oops oops oops {{\n  %y = add i8 «‸%x», ,\n  load %x, ptr «%x» ?\n}}"
    ));
    check_references("«%x» = type {}\ndefine void @f() {\n  %x = load «‸%x», ptr\n  ret void");
}

#[test]
fn a_large_body_is_read_around_the_cursor() {
    let filler = "  call void @f()\n".repeat(2_000);
    let switch = "  switch i8 0, label %a [\n    i8 1, label ‸%b\n  ]\n";
    let fixture = format!("define void @f() {{\na:\n{filler}{switch}«b»:\n{filler}  ret void\n}}");
    check_ranges(&fixture, definitions);
}

const DEBUG_INFO: &str = r#"define void @f() {
  ret void, !dbg !0
}
!0 = !DILocation(line: 7, column: 3, scope: !1)
!1 = distinct !DISubprogram(name: "f", file: !2, line: 5)
!2 = !DIFile(filename: "src/a.c", directory: "/build")"#;

#[test]
fn debug_locations_lead_to_the_source() {
    let (analysis, _) = open(DEBUG_INFO);
    let line = |needle| source_line(&analysis, DEBUG_INFO.find(needle).unwrap());
    let lines =
        ["!dbg", "!DILocation", "line: 5", "!0", "name:"].map(|it| line(it).map(|it| it.line));
    assert_eq!(lines, [Some(7), Some(7), Some(5), None, None]);
    if cfg!(unix) {
        let mut source = line("!dbg").unwrap();
        let paths: Vec<_> = source.candidates(Some(Path::new("/here"))).collect();
        assert_eq!(paths, ["/build/src/a.c", "/here/src/a.c", "/here/a.c"].map(PathBuf::from));
        source.directory = "//share/build".into();
        assert_eq!(source.candidates(None).count(), 0);
    }
}
