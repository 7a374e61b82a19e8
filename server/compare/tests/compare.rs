//! Comparing modules, extracting functions and hiding metadata.

use expect_test::expect;
use llvet_compare::{
    Callees, DiffOptions, ModuleIndex, compare_modules, extract_function, strip_metadata,
};

/// The removed and added lines of each entity that differs.
fn diff_with(old: &str, new: &str, options: DiffOptions) -> String {
    let [old, new] = [old, new].map(|text| ModuleIndex::new(text.as_bytes()));
    let mut output = String::new();
    for difference in compare_modules(&old, &new, options).unwrap() {
        output += &format!("{} {}\n", difference.title, difference.describe());
        let [old, new] =
            [&difference.old_text, &difference.new_text].map(|it| str::from_utf8(it).unwrap());
        let lines = similar::TextDiff::from_lines(old, new);
        for change in lines.iter_all_changes().filter(|it| it.tag() != similar::ChangeTag::Equal) {
            output += &format!("{}{}", change.tag(), change.value());
        }
    }
    output
}

fn diff(old: &str, new: &str) -> String {
    diff_with(old, new, DiffOptions::default())
}

fn extract(text: &str, name: &str, callees: Callees) -> String {
    let index = ModuleIndex::new(text.as_bytes());
    String::from_utf8(extract_function(&index, &index.find_function(name).unwrap(), callees))
        .unwrap()
}

const MODULE: &str = r#"%0 = type { i32 }
@0 = global i32 1
@.str = private unnamed_addr constant [2 x i8] c"a\00"
@table = constant ptr blockaddress(@f, %4)
define i32 @f(i32 %0, ptr %1) #0 {
  %3 = load %0, ptr @0, !tbaa !0
  br label %4
4:
  %5 = phi i32 [ %0, %2 ]
  %6 = sub i32 %5, %0
  call void @g(ptr @.str)
  ret i32 %6
}
declare void @g(ptr)
attributes #0 = { nounwind }
!0 = !{!1}
!1 = !{!"int"}
"#;

#[test]
fn numbering_names_order_comments_and_spacing_are_ignored() {
    let copy = r#"; a comment
declare void @"g"(ptr %named)
%7 = type { i32 }
@3 = global i32 1
@.str.9 = private unnamed_addr constant [2 x i8] c"a\00"
define i32 @f(i32 %x, ptr) #5 {
entry:
  load %7, ptr @3, !tbaa !9
  br label %next
next: ; preds = %entry
  %phi = phi i32 [%x, %entry]
  %r = sub i32 %phi,
     %x
  call void @g(ptr @.str.9)
  ret i32 %r
}
@table = constant ptr blockaddress(@f, %next)
!4 = !{!"int"}
!9 = !{!4}
attributes #5 = { nounwind }
"#;
    assert_eq!(diff(MODULE, copy), "");
    assert_eq!(diff(MODULE, &MODULE.replace('\n', "\r\n")), "");
}

#[test]
fn a_change_of_anything_that_a_function_reaches_is_reported() {
    for (old, new) in [
        ("%5, %0", "%0, %5"),
        ("sub i32", "sub nsw i32"),
        ("nounwind", "cold"),
        ("\"int\"", "\"long\""),
        ("c\"a", "c\"b"),
        ("{ i32 }", "{ i64 }"),
        ("i32 1", "i32 2"),
        (", !tbaa !0", ""),
    ] {
        assert!(diff(MODULE, &MODULE.replace(old, new)).starts_with("@f changed"), "{new}");
    }
}

#[test]
fn implicitly_numbered_values_are_distinguished() {
    let function = |value| {
        format!(
            "define i8 @f(i8, i8) {{\n  add i8 1, 2\n  call void @g()\n  add i8 3, 4\n  ret i8 {value}\n}}"
        )
    };
    for (old, new) in [("%0", "%1"), ("%3", "%4")] {
        assert!(diff(&function(old), &function(new)).contains(&format!("+  ret i8 {new}")));
    }
}

#[test]
fn an_inserted_instruction_does_not_renumber_the_diff() {
    let old = "define i8 @f(i8 %0) {\n  %2 = add i8 %0, 1\n  %3 = mul i8 %2, %2\n  %4 = xor i8 %3, %2\n  ret i8 %4\n}";
    let new = "define i8 @f(i8 %0) {\n  %2 = shl i8 %0, 1\n  %3 = add i8 %2, 1\n  %4 = mul i8 %3, %3\n  %5 = xor i8 %4, %3\n  ret i8 %5\n}";
    expect![[r#"
        @f changed
        -  %3 = add i8 %0, 1
        +  %2 = shl i8 %0, 1
        +  %3 = add i8 %2, 1
    "#]]
    .assert_eq(&diff(old, new));
}

#[test]
fn module_level_entities_are_reported() {
    let old = "target triple = \"a\"\n@0 = global i8 0\n@g = global i8 0\ndeclare void @gone()\n";
    let new = "target triple = \"b\"\n@0 = global i8 1\n@g = constant i8 0\n%t = type {}\ndefne\n";
    expect![[r#"
        triple changed
        -target triple = "a"
        +target triple = "b"
        @g changed
        -@g = global i8 0
        +@g = constant i8 0
        %t added
        +%t = type {}
        @gone removed
        -declare void @gone()
        @0 added
        +@0 = global i8 1
        text with a syntax error added
        +defne
        @0 removed
        -@0 = global i8 0
    "#]]
    .assert_eq(&diff(old, new));
}

const DEBUG_MODULE: &str = r#"define void @f(i32 %x) !dbg !3 {
entry:
    #dbg_value(i32 %x, !5, !DIExpression(), !4)
  call void @llvm.dbg.value(metadata i32 %x, metadata !5, metadata !DIExpression()), !dbg !4
  br label %loop, !dbg !4, !llvm.loop !6
loop:
  br label %loop, !llvm.loop !7, !dbg !4 ; hello!
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0, !9}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c",
             directory: ")")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", unit: !0)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocalVariable(name: "x", scope: !3)
!6 = distinct !{!6, !4}
!7 = distinct !{!7, !4, !8}
!8 = !{!"llvm.loop.mustprogress"}
!9 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
"#;

#[test]
fn debug_info_is_compared_only_on_request() {
    let stripped = "define void @f(i32 %x) {\n  br label %loop\nloop:\n  br label %loop, !llvm.loop !0\n}\n\
        !0 = distinct !{!0, !1}\n!1 = !{!\"llvm.loop.mustprogress\"}\n";
    assert_eq!(diff(DEBUG_MODULE, stripped), "");
    let moved = DEBUG_MODULE.replace("line: 1", "line: 2");
    assert_eq!(diff(DEBUG_MODULE, &moved), "");
    let options = DiffOptions { keeps_debug_info: true, functions: None };
    expect![[r#"
        @f changed
        -!4 = !DILocation(line: 1, scope: !3)
        +!4 = !DILocation(line: 2, scope: !3)
    "#]]
    .assert_eq(&diff_with(DEBUG_MODULE, &moved, options));
}

#[test]
fn hiding_metadata_keeps_the_code_and_maps_the_lines() {
    let stripped = strip_metadata(DEBUG_MODULE.as_bytes());
    expect![[r#"
        define void @f(i32 %x) {
        entry:
          br label %loop
        loop:
          br label %loop ; hello!
        }

    "#]]
    .assert_eq(str::from_utf8(&stripped.text).unwrap());
    assert_eq!(stripped.hidden_lines, [2..4, 9..25]);
    let inline =
        strip_metadata(b"@s = constant [3 x i8] c\"!a \", !type !{i8 0, !{}}, align 1\r\n");
    assert_eq!(inline.text, b"@s = constant [3 x i8] c\"!a \", align 1\r\n");
}

const LINKED_MODULE: &str = r#"target triple = "x86_64"
module asm "nop"
%used = type { %inner }
%inner = type { i8 }
%unused = type { i8 }
$f = comdat any
$callee = comdat any
@0 = private constant i8 0
@1 = private constant ptr @virtual
@counter = internal global i32 0
@alias = alias void (), ptr @aliasee
define linkonce_odr void @f(%used %unused) comdat {
  call void @callee(ptr @1) #1
  call void @alias(ptr @counter)
  ret void
}
define internal void @callee(ptr %0) #0 comdat personality ptr @other !prof !0 {
  ret void
}
define void @virtual() {
  ret void
}
define void @aliasee() {
  ret void
}
define void @other() #2 {
  ret void
}
attributes #0 = { cold }
attributes #1 = { nounwind }
attributes #2 = { hot }
!0 = !{!"function_entry_count", i64 1}
"#;

#[test]
fn extraction_keeps_what_the_function_needs() {
    expect![[r#"
        target triple = "x86_64"

        %used = type { %inner }
        %inner = type { i8 }

        $f = comdat any

        @0 = private constant ptr @virtual
        @counter = global i32 0

        @alias = alias void (), ptr @aliasee

        define weak_odr void @f(%used %unused) comdat {
          call void @callee(ptr @0) #1
          call void @alias(ptr @counter)
          ret void
        }

        declare void @callee(ptr) #0
        declare void @virtual()

        define void @aliasee() {
          ret void
        }

        attributes #0 = { cold }
        attributes #1 = { nounwind }
    "#]]
    .assert_eq(&extract(LINKED_MODULE, "f", Callees::Declared));
    let recursive = extract(LINKED_MODULE, "f", Callees::Defined);
    assert!(recursive.contains("define internal void @callee") && recursive.contains("$callee = "));
    assert!(recursive.contains("declare void @virtual()"));
}

#[test]
fn extraction_lists_only_the_compile_units_that_it_reaches() {
    let extracted = extract(DEBUG_MODULE, "f", Callees::Declared);
    assert!(
        extracted.contains("!llvm.dbg.cu = !{!0}\n") && !extracted.contains("!9"),
        "{extracted}"
    );
}

#[test]
fn a_global_with_an_empty_name_has_the_next_number() {
    let text = "@4 = global i8 0\n@\"\" = global i8 1\ndefine ptr @f() {\n  ret ptr @5\n}\n";
    let expected = "@0 = global i8 1\n\ndefine ptr @f() {\n  ret ptr @0\n}\n";
    assert_eq!(extract(text, "f", Callees::Declared), expected);
}

#[test]
fn a_function_with_the_same_text_is_parsed_once() {
    cov_mark::check!(verbatim_copy_parsed_once);
    let function = "define void @f() #0 {\n  ret void\n}\n";
    let module = format!("{function}attributes #0 = {{ cold }}\n");
    assert_eq!(diff(&module, &module), "");
    for other in [module.replace("cold", "hot"), function.into()] {
        assert!(diff(&module, &other).starts_with("@f changed"));
        assert!(diff(&other, &module).starts_with("@f changed"));
    }
}
