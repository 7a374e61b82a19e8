use expect_test::expect;
use itertools::Itertools;
use llvet_ide::{HintKind, inlay_hints, signature_help};

use crate::{MODULE, analyse, at, typing};

/// The signature, with brackets around the active parameter.
fn signature(line: &str) -> Option<String> {
    let (analysis, offset) = at(&typing(line));
    let mut help = signature_help(&analysis, offset)?;
    if let Some(active) = help.parameters.get(help.active) {
        help.label.insert(active.end, '»');
        help.label.insert(active.start, '«');
    }
    Some(help.label)
}

#[test]
fn signature_help_follows_the_argument_being_typed() {
    let lines = [
        "call i32 @_ZN3geo4stepEib(‸",
        "call i32 @_ZN3geo4stepEib(i32 add (i32 1, i32 ‸2), i1 true)",
        "call i32 @_ZN3geo4stepEib(i32 1,\n    ‸",
        "call i32 @_ZN3geo4stepEib(i32 1, i1 true, ‸",
        "call void (ptr, ...) @log(ptr null, i32 1, ‸)",
        "call i64 @llvm.fshl.i64(i64 1, ‸",
        "call void %slot(i8 1, ‸i16 2)",
        "#dbg_value(i32 %n, ‸",
        "call i32 @_ZN3geo4stepEib(i32 1, i1 true)‸",
        "call void (ptr, ‸",
    ];
    let answers = lines.map(|line| signature(line).unwrap_or("nothing".into()));
    expect![[r#"
        i32 @_ZN3geo4stepEib(«i32 %n», i1 %flag)
        i32 @_ZN3geo4stepEib(«i32 %n», i1 %flag)
        i32 @_ZN3geo4stepEib(i32 %n, «i1 %flag»)
        i32 @_ZN3geo4stepEib(i32 %n, i1 %flag)
        void @log(ptr %format, «...»)
        i64 @llvm.fshl.i64(i64 %high, «i64 %low», i64 %amount)
        void %slot(i8, «i16»)
        #dbg_value(<value>, «<variable>», <expression>, <location>)
        nothing
        nothing"#]]
    .assert_eq(&answers.join("\n"));
}

/// The lines that get hints, with the hints in them.
fn hinted(text: &str, is_on: impl Fn(HintKind) -> bool) -> String {
    let mut shown = text.to_owned();
    for hint in inlay_hints(&analyse(text, 22), 0..text.len(), is_on).iter().rev() {
        shown.insert_str(hint.offset, &format!("«{}»", hint.label));
    }
    shown.lines().filter(|line| line.contains('«')).collect::<Vec<_>>().join("\n")
}

#[test]
fn default_hints_are_few() {
    expect![[r#"
          %count = call i32 @llvm.ctlz.i32(«value:»i32 %n, «is_zero_poison:»i1 false)
        define void @numbered(i32, <2 x i1> %mask) {«1:»
          br label %3«3:»"#]]
    .assert_eq(&hinted(&typing("%broken = call @("), HintKind::is_on_by_default));
}

#[test]
fn a_block_number_precedes_debug_records_and_shifts_no_statement() {
    let text = "define void @f() { ; comment
    #dbg_value(i8 0, !0, !DIExpression(), !0)
  br label %1

    #dbg_value(i8 1, !0, !DIExpression(), !0)
  br label %2
  ; comment
  ret void
}";
    let expected = "define void @f() {«0:» ; comment\n«1:»\n  br label %2«2:»";
    assert_eq!(hinted(text, HintKind::is_on_by_default), expected);
    assert_eq!(hinted(&text.replace('\n', "\r\n"), HintKind::is_on_by_default), expected);
    let header = 0..text.find('\n').unwrap();
    assert_eq!(inlay_hints(&analyse(text, 22), header, |_| true).len(), 1);
}

#[test]
fn types_and_source_positions_can_be_switched_on() {
    expect![[r#"
          %slot«: ptr» = alloca %Pair
          %less«: i1» = icmp slt i1 %flag, true
          %doubled = shl nuw i32 %n, 1, !dbg !6«geo.c:3:12»
          %far«: i1» = fcmp ult double 0x3FB999999999999A, 1.0
          %2«: <2 x i1>» = icmp ule <2 x i1> %mask, zeroinitializer"#]]
    .assert_eq(&hinted(MODULE, |kind| !kind.is_on_by_default()).lines().map(str::trim).join("\n"));
}

#[test]
fn only_the_range_gets_hints() {
    let line = MODULE.find("%count =").unwrap()..MODULE.find("\n  %old").unwrap();
    let hints = inlay_hints(&analyse(MODULE, 22), line, |_| true);
    assert_eq!(
        hints.iter().map(|hint| &hint.label).collect::<Vec<_>>(),
        ["value:", "is_zero_poison:"]
    );
}
