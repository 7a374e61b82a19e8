use expect_test::expect;
use itertools::Itertools;
use llvet_ide::navigate::{calls, folding, selection_ranges, semantic_tokens, symbols};

use super::{document, open};

const MODULE: &str = "; A module
; of two functions.
%pair = type { i8, i8 }
@one = constant i8 1
@two = global i8 2

define i8 @_ZN4math3addEii(i8 %x) {
entry:
  switch i8 %x, label %done [
    i8 0, label %done
  ]
done:
  call void @leaf(ptr @_ZN4math3addEii)
  call void @leaf(ptr null
  ret i8 %x
}
declare void @leaf(ptr) #0
attributes #0 = { cold }
!named = !{!0}
!0 = !{}
";

#[test]
fn the_outline_has_entities_with_their_blocks() {
    let lines = symbols::outline(open(MODULE).0.module()).into_iter().map(|symbol| {
        let blocks = symbol.blocks.iter().map(|block| block.name.clone());
        let words = [format!("{:?}", symbol.kind), symbol.name].into_iter().chain(symbol.demangled);
        words.chain(blocks).join(" ")
    });
    expect![[r#"
        Type %pair
        Constant @one
        Variable @two
        Function @_ZN4math3addEii math::add(int, int) entry done
        Declaration @leaf
        AttributeGroup #0
        NamedMetadata !named"#]]
    .assert_eq(&lines.format("\n").to_string());
}

#[test]
fn symbols_are_found_by_either_name() {
    let (analysis, _) = open(MODULE);
    let search = |query| {
        let matches = symbols::search(analysis.module(), query).into_iter();
        matches.map(|(rank, symbol)| format!("{rank} {}", symbol.name)).join(", ")
    };
    assert_eq!(search("Math::add"), "1 @_ZN4math3addEii");
    assert_eq!(search("3add"), "2 @_ZN4math3addEii");
    assert_eq!(search("leaf"), "0 @leaf");
    assert_eq!(search("pr"), "3 %pair");
    assert_eq!(search("absent"), "");
}

#[test]
fn only_calls_count_in_the_hierarchy_even_broken_ones() {
    let (analysis, _) = open(MODULE);
    let at = |needle| MODULE.find(needle).unwrap();
    let shown = |all: Vec<calls::Calls>| {
        all.iter().map(|it| format!("{} {}", it.function.name, it.sites.len())).join(", ")
    };
    assert_eq!(shown(calls::outgoing(&analysis, at("switch"))), "@leaf 2");
    assert_eq!(shown(calls::incoming(&analysis, at("@leaf"))), "@_ZN4math3addEii 2");
    assert_eq!(shown(calls::incoming(&analysis, at("@_ZN"))), "");
    assert_eq!(calls::function_at(&analysis, at("@one")), None);
}

fn folds(text: &str, limit: usize) -> String {
    let line = |offset| text[..offset].matches('\n').count() + 1;
    let folds = folding::in_file(&document(text), limit).into_iter();
    folds
        .map(|it| format!("{:?} {}-{}", it.kind, line(it.range.start), line(it.range.end)))
        .join(", ")
}

#[test]
fn functions_blocks_comments_and_runs_fold() {
    expect!["Comment 1-2, Run 4-5, Entity 7-15, Block 8-11, Cases 9-11, Block 12-15, Run 19-20"]
        .assert_eq(&folds(MODULE, usize::MAX));
    assert_eq!(folds(MODULE, 3), "Run 4-5, Entity 7-15, Run 19-20");
}

#[test]
fn sections_and_directives_fold() {
    let test = "; RUN: split-file %s %t\n; RUN: true\n;--- a.ll\n!0 = !{}\n!1 = !{}\n;--- b.ll\n!0 = !{}\n";
    expect!["Directives 1-2, Section 3-5, Run 4-5, Section 6-7"]
        .assert_eq(&folds(test, usize::MAX));
}

#[test]
fn a_selection_grows_to_the_function() {
    let text = "define i8 @f(i8 %x) {\na:\n  %y = add i8 %x, 1\n  ret i8 %y\n}";
    let ranges = selection_ranges(&open(text).0, text.find("x, 1").unwrap());
    let selected = ranges.into_iter().map(|range| &text[range]).collect_vec();
    let block = "a:\n  %y = add i8 %x, 1\n  ret i8 %y";
    assert_eq!(selected, ["%x", "i8 %x", "%y = add i8 %x, 1", block, &text[20..], text]);
}

fn tokens(text: &str, range: std::ops::Range<usize>) -> String {
    let tokens = semantic_tokens::in_file(&document(text), &llvet_syntax::Text::new(text), range)
        .into_iter();
    let lines = tokens.chunk_by(|token| text[..token.range.start].matches('\n').count());
    let show = |token: semantic_tokens::SemanticToken| {
        let definition = if token.is_definition { "=" } else { "" };
        format!("{}‹{:?}{definition}›", &text[token.range], token.class)
    };
    lines.into_iter().map(|(_, line)| line.map(show).join(" ")).join("\n")
}

#[test]
fn tokens_are_classified_by_what_they_name() {
    let text = "; RUN: sed s/iX/i8/ %s | FileCheck %s
%t = type opaque ; note
define internal void @f(iX, ptr nonnull %t) {
; CHECK: [[P:%.*]] = phi i8 {{.+}} %a
a:
  %p = phi iX [ %0, %a ], !dbg !0
  load %t, ptr %t ?
}
!0 = !DIBasicType(name: \"c\", encoding: DW_ATE_signed, size: 8)";
    expect![[r#"
        ; ‹Comment› RUN:‹Directive›  sed s/iX/i8/ %s | FileCheck %s‹Comment›
        %t‹NamedType=› type‹Keyword› opaque‹Keyword› ; note‹Comment›
        define‹Keyword› internal‹Modifier› void‹Type› @f‹Function=› iX‹Type› ptr‹Type› nonnull‹Modifier› %t‹Parameter=›
        ; ‹Comment› CHECK:‹Directive› [[P:‹CheckVariable› %.*‹Regex› ]]‹CheckVariable›  = ‹Pattern› phi‹Keyword› i8‹Type› {{.+}}‹Regex› %a‹Variable›
        a‹Block=›
        %p‹Variable=› phi‹Keyword› iX‹Type› %0‹Parameter› %a‹Block› !dbg‹Metadata› !0‹Metadata›
        load‹Keyword› %t‹NamedType› ptr‹Keyword› %t‹Parameter›
        !0‹Metadata=› !DIBasicType‹Metadata› name:‹Field› "c"‹String› encoding:‹Field› DW_ATE_signed‹Word› size:‹Field› 8‹Number›"#]].assert_eq(&tokens(text, 0..text.len()));
}

#[test]
fn a_range_gets_the_tokens_of_its_lines() {
    let line = "  call void @f() ; again\n";
    let text = format!("define void @f() {{\n{}}}", line.repeat(2_000));
    let start = text.find(line).unwrap() + 1_000 * line.len();
    let expected = "call‹Keyword› void‹Type› @f‹Function› ; again‹Comment›";
    assert_eq!(tokens(&text, start + 9..start + 10), expected);
}

#[test]
fn the_tokens_of_llvm_23_are_classified() {
    let text = "@g = global { b8, half, half } { b8 1, half f0x3C00, half +inf }
declare void @f() prefalign(8) denormal_fpenv(float: ieee|dynamic)";
    expect![[r#"
        @g‹Variable=› global‹Keyword› b8‹Type› half‹Type› half‹Type› b8‹Type› 1‹Number› half‹Type› f0x3C00‹Number› half‹Type› +inf‹Number›
        declare‹Keyword› void‹Type› @f‹Function=› prefalign‹Modifier› 8‹Number› denormal_fpenv‹Modifier› float:‹Field› ieee‹Word› dynamic‹Word›"#]].assert_eq(&tokens(text, 0..text.len()));
}
