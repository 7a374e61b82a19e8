use llvet_ide::Refactoring::{self, *};
use llvet_verify::apply_edits;

use super::{document, error_count, open, sides};

/// Also with CRLF. The refactoring is available before, but not after, and adds no error.
#[track_caller]
fn check(refactoring: Refactoring, fixture: &str) {
    for fixture in [fixture.to_owned(), fixture.replace('\n', "\r\n")] {
        let [before, after] = sides(&fixture);
        let (analysis, offset) = open(&before);
        let module = analysis.module();
        let range = if before.contains('‸') { offset..offset } else { 0..module.len() };
        assert!(refactoring.may_apply(module, range.clone()));
        let edits = refactoring.edits(module, range.clone()).expect("no edits");
        assert_eq!(String::from_utf8(apply_edits(&module.to_bytes(), &edits)).unwrap(), after);
        let (result, _) = open(&after);
        assert!(error_count(&result) <= error_count(&analysis));
        assert_eq!(refactoring.edits(result.module(), range), None);
    }
}

fn available(text: &str) -> Vec<Refactoring> {
    let document = document(text);
    Refactoring::all()
        .filter(|&it| document.sections()[0].may_refactor(it, 0..text.len()))
        .collect()
}

#[test]
fn a_comparison_of_booleans_becomes_logic() {
    let function = |line| format!("define i1 @f(i1 %x, i1 %y) {{\n{line}\n  ret i1 %1\n}}\n");
    let rewritten = "‸  «→%not = xor i1 %x, true\n  »%1 = «icmp ult i1 %x→and i1 %not», %y";
    check(ComparisonAsLogic, &function(rewritten));
    for line in ["%1 = icmp ‸eq i8 0, 1", "%1 = icmp ‸slt i1 %x, %y", "%1 = icmp eq i1 %x, %y\n‸"]
    {
        let (analysis, offset) = open(&function(line));
        assert!(!ComparisonAsLogic.may_apply(analysis.module(), offset..offset), "{line}");
    }
}

#[test]
fn renumbering_closes_gaps_in_the_function_at_the_cursor() {
    check(
        Renumber,
        "@target = constant ptr blockaddress(@f, %«9→3»)
define i8 @‸f(i8 %0) {
  %«5→2» = add i8 %0, 1
  br label %«9→3»
«9→3»: ; preds = %1
  br label %«20→4»
«20→4»: ; preds = %«9→3»
  ret i8 %«5→2» ; not %5
}
define i8 @g(i8 %0) {
  %7 = add i8 %0, 1
  ret i8 %7
}
",
    );
}

#[test]
fn renumbering_does_not_capture_an_undefined_number() {
    assert_eq!(available("define i8 @f() {\n  %5 = add i8 %1, 1\n  ret i8 %5\n}\n"), [NameValues]);
}

#[test]
fn naming_includes_implicitly_numbered_values() {
    check(
        NameValues,
        "define i8 @f(i8 %«0→arg0», ptr«→ %arg1», i8 %add3) {
«→entry:
»  %«3→add31» = add i8 %«0→arg0», %add3
  «→%load4 = »load i8, ptr %«1→arg1»
  br label %«5→bb5»
«5→bb5»: ; preds = %«2→entry»
  %«6→phi6» = phi i8 [ %«4→load4», %«2→entry» ]
  %«7→value7» = add i8 %«3→add31»,
  ret i8 %«6→phi6»
}
",
    );
}

#[test]
fn typed_pointers_become_ptr() {
    check(
        OpaquePointers,
        r#"%T = type { «%T*→ptr», <2 x «i8 addrspace(1)*→ptr addrspace(1)»> } ; i8*
@g = global«[2 x i8]*→ ptr »null
@s = constant [3 x i8] c"i8*"
define «i8**→ptr» @f(«void (i8*)*→ptr» %p, «i8 addrspace(1)* addrspace(0)*→ptr» %q) {
  %r = call i32 («i8*→ptr», ...) %p(«i8*→ptr» bitcast («%T**→ptr» @g to «i8*→ptr»))
  ret «i8**→ptr» null
}
!0 = !{«i8*→ptr» @s}
"#,
    );
}

#[test]
fn intrinsics_lose_their_pointees_and_merge() {
    check(
        OpaquePointers,
        "%struct.a = type { i8 }
define void @f(ptr %p) {
  %a = call ptr @llvm.ptrmask.«p0i8→p0».i64(ptr %p, i64 1)
  %b = call ptr @llvm.ptrmask.«p0s_struct.as→p0».i64(ptr %p, i64 1)
  call void @llvm.prefetch.«p0f32→p0»(ptr %p, i32 0, i32 0, i32 0)
  ret void
}

declare «i8*→ptr» @llvm.ptrmask.«p0i8→p0».i64(«i8*→ptr», i64)

«; Function Attrs: nounwind
declare %struct.a* @llvm.ptrmask.p0s_struct.as.i64(%struct.a*, i64)

→»declare void @llvm.memcpy.«p0s_struct.as.p1i8→p0.p1».i32(ptr, ptr addrspace(1), i32, i32, i1)
declare void @llvm.vendor.own.p0i8(«i8*→ptr»)
",
    );
}

#[test]
fn unused_declarations_are_removed() {
    check(
        RemoveUnusedDeclarations,
        r#"module asm "call in_assembly"
«@variable = external global i8
→»@0 = external global i8
@table = global ptr @in_table

; CHECK: @unused
define void @f() #0 {
  call void @"c\61lled"()
  call void @in_broken_line(
  ret void
}

«; Function Attrs: nounwind
declare void @unused() #0

declare void @unused.too()

→»declare void @called()
«declare void @commented() →»; why
declare void @in_assembly()
declare void @in_attribute()
declare void @in_broken_line()
declare void @in_metadata()
declare void @in_table()
attributes #0 = { "alloc-variant-zeroed"="in_attribute" }
!0 = !{ptr @in_metadata}
"#,
    );
}

#[test]
fn stripping_keeps_all_other_metadata() {
    check(
        StripDebugInfo,
        r#"@g = global i8 0«, !dbg !12→», !other !7

define void @f(ptr %p) «!dbg !4 →»{
«    #dbg_value(ptr %p, !11, !DIExpression(), !5)
→»  store i8 0, ptr %p«, !dbg !5→», !other !7«, !DIAssignID !14→» ; stays
  br label %a«, !llvm.loop !8→»
a:
«  call void @llvm.dbg.value(metadata ptr %p, metadata !11, metadata !DIExpression()), !dbg !5
→»  br label %a«, !dbg !5→», !llvm.loop !9
}

«declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
→»!llvm.module.flags = !{«!2, !3, →»!6}

«!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"Dwarf Version", i32 5}
!4 = distinct !DISubprogram(name: "f", file: !1, unit: !0, spFlags: DISPFlagDefinition)
!5 = !DILocation(line: 1, scope: !4)
→»!6 = !{i32 1, !"wchar_size", i32 4}
!7 = !{}
«!8 = distinct !{!8, !5}
→»!9 = distinct !{!9«, !5, !5→», !10}
!10 = !{!"llvm.loop.mustprogress"}
«!11 = !DILocalVariable(name: "p", scope: !4)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "g")
!14 = distinct !DIAssignID()
→»"#,
    );
}

#[test]
fn a_compile_unit_that_is_still_needed_stays_listed() {
    check(
        StripDebugInfo,
        r#"declare «!dbg !3 →»!other !4 void @f()
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
«!3 = !DISubprogram(name: "f")
→»!4 = !DICompositeType(tag: DW_TAG_structure_type, scope: !0)
"#,
    );
}

#[test]
fn inapplicable_refactorings_are_not_listed() {
    let tidy = "; i8* !DIFile @g\n@s = constant [2 x i8] c\"*;\" /* a */\ndeclare void @g()\n\
        define void @f() {\nentry:\n  call void @g()\n  ret void\n}\n";
    assert_eq!(available(tidy), []);
    let unused = "declare i8* @g()\n";
    assert_eq!(available(unused), [OpaquePointers, RemoveUnusedDeclarations]);
    assert_eq!(available(&format!("; RUN: sed s/A/g/ %s | llc\n{unused}")), []);
    assert_eq!(available(&format!("; *** IR Dump After A on g ***\n{unused}")), []);
}

#[test]
fn declarations_that_strings_name_are_kept() {
    check(
        RemoveUnusedDeclarations,
        r#"declare extern_weak void @in_inline_assembly()
declare void @in_attribute()
declare void @in_module_flag()
declare void @in_summary()
«declare void @call()
→»define void @f() "probe-stack"="in_attribute" {
  call void asm "call _in_inline_assembly", ""()
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"stack-protector-guard-symbol", !"in_module_flag"}
^0 = gv: (name: "in_summary")
"#,
    );
}

#[test]
fn stripping_keeps_a_declaration_that_a_summary_names() {
    let declaration = "declare void @llvm.dbg.label(metadata)\n^0 = gv: (name: \"llvm.dbg.label\")";
    check(StripDebugInfo, &format!("{declaration}\n«!0 = !DIExpression()\n→»"));
}

#[test]
fn a_summary_follows_the_new_name_of_an_intrinsic() {
    let name = "llvm.prefetch.p0«i8→»";
    let declaration = format!("declare void @{name}(«i8*→ptr», i32, i32, i32)");
    check(OpaquePointers, &format!("{declaration}\n^0 = gv: (name: \"{name}\")\n"));
}

#[test]
fn applicable_refactorings_follow_edits() {
    let (before, call) =
        ("declare void @g()\ndefine void @f() {\n  ret void\n}\n", "call void @g() ");
    let mut document =
        llvet_ide::Document::new(before.as_bytes(), &llvet_verify::Settings::default());
    let has_unused = |document: &llvet_ide::Document| {
        document.sections()[0].may_refactor(RemoveUnusedDeclarations, 0..0)
    };
    assert!(has_unused(&document));
    let offset = before.find("ret").unwrap();
    let after = [&before[..offset], call, &before[offset..]].concat();
    document.edit(offset..offset, call.as_bytes(), &llvet_syntax::Text::new(&after));
    assert!(!has_unused(&document));
}
