use expect_test::expect;
use llvet_ide::graph::Graph;

use super::open;

fn dot(fixture: &str) -> String {
    let (analysis, offset) = open(fixture);
    Graph::at(&analysis, offset).unwrap().unwrap().dot()
}

#[test]
fn edges_are_labelled_and_loops_and_errors_are_marked() {
    expect![[r#"
        digraph "f" {
          node [shape=box, fontname=monospace];
          edge [fontname=monospace];
          b0 [label="0:\l  br i1 %c, label %a, label %b\l"];
          b1 [label="a:\l  switch i8 0, label %b [ i8 -1, label %call ]\l"];
          b2 [label="b:\l  br label %a,\l", color=red, penwidth=2];
          b3 [label="call:\l  invoke void @f(i1 %c) to label %a unwind label %pad\l"];
          b4 [label="pad:\l  landingpad i8 cleanup\l  unreachable\l"];
          b0 -> b1 [label="true"];
          b0 -> b2 [label="false"];
          b1 -> b2 [label="default"];
          b1 -> b3 [label="-1"];
          b2 -> b1 [style=dashed];
          b3 -> b1 [label="normal", style=dashed];
          b3 -> b4 [label="unwind"];
        }
    "#]]
    .assert_eq(&dot("define void @f(i1 %c) personality ptr null {
  br i1 %c, label %a, label %b
a:
  switch i8 0, label %b [ i8 -1, label %call ]
b:
  br label %a,
call:
  invoke void @f(i1 %c) to label %a unwind label %pad
pad:
  landingpad i8 cleanup
  unreachable
}"));
}

#[test]
fn names_stay_text() {
    expect![[r#"
        digraph "\"\\22{\"" {
          node [shape=box, fontname=monospace];
          edge [fontname=monospace];
          b0 [label="\"\\22];x[\\\\N&amp;lt;\":\l  call void asm \"�[m\\n\", \"\"()\l  ret void\l"];
        }
    "#]].assert_eq(&dot(
        "define void @\"\\22{\"() {\n\"\\22];x[\\\\N&lt;\":\n  call void asm \"\x1b[m\\n\", \"\"()\n  ret void\n}",
    ));
}

#[test]
fn only_a_definition_has_a_graph() {
    for fixture in ["", "declare void @f()", "@g = global i8 0"] {
        assert!(Graph::at(&open(fixture).0, 0).is_none());
    }
}

#[test]
fn each_successor_has_one_edge_that_lists_its_cases() {
    let many_cases: String = (10..50).map(|case| format!("i8 {case}, label %c ")).collect();
    let (analysis, offset) = open(&format!(
        "define void @f(i8 %x) {{
  switch i8 %x, label %b [ i8 1, label %a i8 2, label %b {many_cases} i8 3, label %a ]
a:
  br i1 true, label %b, label %b
b:
  indirectbr ptr null, [label %c, label %c]
c:
  br i1 true, label %a, label %a,
}}"
    ));
    let edges = Graph::at(&analysis, offset).unwrap().unwrap().edges;
    let lines = edges.iter().map(|it| format!("{} -> {}: {:?}\n", it.from, it.to, it.label));
    expect![[r#"
        0 -> 2: Some("default, 2")
        0 -> 1: Some("1, 3")
        0 -> 3: Some("10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41 and 8 more")
        1 -> 2: Some("true, false")
        2 -> 3: None
        3 -> 1: None
    "#]]
    .assert_eq(&String::from_iter(lines));
}
