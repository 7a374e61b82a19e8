mod dumps;
mod expected_errors;
mod suppressions;
mod test_inputs;
mod versions;

use llvet_syntax::Text;
use llvet_verify::rules::{file, filecheck};
use llvet_verify::{Edit, Settings, Severity};

use super::Document;

const VALID: &str = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";
const UNDEFINED: &str = "define i32 @f(i32 %x) {\n  ret i32 %nope\n}\n";

fn open(text: &str) -> Document {
    Document::new(
        text.as_bytes(),
        &Settings { editable: true, is_version_implicit: true, ..Settings::default() },
    )
}

/// The text under each diagnostic but those on unchecked text.
fn underlined(text: &str) -> Vec<&str> {
    let diagnostics = open(text).diagnostics().into_iter();
    diagnostics.filter(|it| it.rule.name != "unchecked-text").map(|it| &text[it.range]).collect()
}

/// The text under each diagnostic of `rule`, with the message.
fn list_messages<'a>(text: &'a str, rule: &str) -> Vec<(&'a str, String)> {
    let diagnostics = open(text).diagnostics().into_iter().filter(|it| it.rule.name == rule);
    diagnostics.map(|diagnostic| (&text[diagnostic.range], diagnostic.message)).collect()
}

fn titles(text: &str) -> Vec<String> {
    let document = open(text);
    document
        .sections()
        .iter()
        .map(|it| it.heading().map_or("", |it| &it.title).to_owned())
        .collect()
}

#[test]
fn split_file_parts_are_modules_and_other_text_is_ignored() {
    let text = format!(
        "# RUN: split-file %s %t\n#--- a.ll\n{VALID}//--- b.c\nint x;\n;--- c.ll\n{UNDEFINED}"
    );
    for text in [text.replace('\n', "\r\n"), text] {
        assert_eq!(titles(&text), ["a.ll", "c.ll"]);
        assert_eq!(underlined(&text), ["%nope"]);
    }
}

#[test]
fn a_separator_line_in_a_comment_does_not_split_the_file() {
    assert_eq!(titles(&format!(";--- helpers ---\n{VALID};--- tests\n")), [""]);
}

#[test]
fn dumps_may_reference_omitted_definitions() {
    let text = format!(
        "clang: note: noise\n\
         ; *** IR Dump After A on f ***\n\
         define void @f() #0 {{\n  call void @g(), !dbg !7\n  ret void\n}}\n\
         *** IR Dump After B on loop ***\n\n\
         ; Preheader:\nentry:\n  br label %body\n\n; Loop:\nbody:\n  br i1 %c, label %body, label %out\n\
         ; Exit blocks\nout:\n  ret i32 %n\n\
         *** IR Dump After Diff on f ***\n define void @f() {{\n-  ret void\n+  unreachable\n }}\n\n\
         # *** IR Dump After C (c) ***:\n# Machine code for function f: IsSSA\nbb.0:\n\
         ; *** IR Dump After D on f ***\n{UNDEFINED}\
         ; ModuleID = 'a.ll'\n{VALID}@p = global ptr @gone\n"
    );
    assert_eq!(titles(&text), ["After A on f", "After B on loop", "After D on f", ""]);
    assert_eq!(underlined(&text), ["%nope", "@gone"]);
    assert_eq!(titles(&format!("; RUN: opt %s\n{text}")), [""]);
}

#[test]
fn a_group_omitted_from_a_dump_may_contain_any_attribute() {
    let function = "define void @f(ptr %g) #0 {
  %t = call token @llvm.experimental.convergence.entry()
  call void %g() #1 [ \"convergencectrl\"(token %t) ]
  %s = call token @llvm.call.preallocated.setup(i32 1)
  %a = call ptr @llvm.call.preallocated.arg(token %s, i32 0) #2
  ret void
}
";
    assert_eq!(underlined(&format!("; *** IR Dump After A on f ***\n{function}")), [""; 0]);
    assert!(open(function).diagnostics().iter().any(|it| it.severity == Severity::Error));
}

#[test]
fn a_log_between_dumps_is_not_ir() {
    for log in [
        "Running pass: GVNPass on f (3 instructions)",
        " Running pass 7 GVNPass on f",
        "a.c:3:1: warning: loop not vectorized",
        "Stack dump:\n0.\tProgram arguments: opt",
    ] {
        let dump = format!("; *** IR Dump After A on f ***\n (loop: %l)\n{UNDEFINED}{log}\n");
        assert_eq!(underlined(&dump.repeat(2)), ["%nope"], "{log}");
    }
}

#[test]
fn a_template_is_expanded_by_its_first_sed_command() {
    let template = UNDEFINED.replace("i32", "iXLen");
    for command in [
        "sed 's/iXLen/i32/g' %s | llc\n; RUN: sed 's/iXLen/what/g' %s",
        "llc %s | sed 's/iXLen/what/'\n; RUN: sed -e \"s/XL/3/g;s,en,2,g\" \\\n; RUN: < %s|llc",
        r"cat %s | sed -e 's/\(i\)X[a-zA-Z]*/\1Y/g' | sed -E 's/(Y|Z)+/32/g' > %t",
    ] {
        assert_eq!(underlined(&format!("; RUN: {command}\n{template}")), ["%nope"], "{command}");
    }
}

#[test]
fn a_sed_replacement_maps_to_its_placeholder_and_cannot_be_edited() {
    let text = format!("; RUN: sed 's/VALUE/%%nope/' %s\n{}", UNDEFINED.replace("%nope", "VALUE"));
    assert_eq!(underlined(&text), ["VALUE"]);
    let document = open(&text);
    let section = &document.sections()[0];
    let edit = |needle: &str| {
        let start = text.rfind(needle).unwrap();
        let range = section.to_analysis(start..start + needle.len());
        section.edit_to_file(Edit { range, text: Vec::new() }).map(|edit| &text[edit.range])
    };
    assert_eq!(
        (edit("ret i32 "), edit("\n}"), edit(" VALUE")),
        (Some("ret i32 "), Some("\n}"), None)
    );
}

#[test]
fn a_script_that_exceeds_the_growth_limit_is_skipped() {
    let text = format!("; RUN: sed '{}' %s\n{UNDEFINED}", "s/./&&&&/g;".repeat(40));
    assert_eq!(underlined(&text), [""; 0]);
}

#[test]
fn misspelt_directives_are_reported_with_a_fix() {
    for (misspelled, intended) in [
        ("CHECK-LABLE:", "CHECK-LABEL:"),
        ("CHECK_NEXT:", "CHECK-NEXT:"),
        ("A-next:", "A-NEXT:"),
        ("CHEKC-DAG:", "CHECK-DAG:"),
        ("A-NOT", "A-NOT:"),
        ("CHECK :", "CHECK:"),
        ("CHECK", "CHECK:"),
    ] {
        let text = format!(
            "; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,A\n; CHECK: a\n; A: a\n; {misspelled} ret\n"
        );
        let [(diagnostic, fixes)] = &open(&text).fixes(0..text.len())[..] else {
            panic!("{misspelled}")
        };
        assert_eq!(
            (&text[diagnostic.range.clone()], &*fixes[0].edits[0].text),
            (misspelled, intended.as_bytes())
        );
    }
}

#[test]
fn a_prefix_that_nothing_enables_is_reported_once() {
    let checks = "; A: ret\n; B-LABEL: f\n; B: ret\n; CHECK: ret\n; RV64: ret\n";
    let run = "; RUN: llc %s | \\\n; RUN:   FileCheck %s -check-prefix A";
    assert_eq!(underlined(&format!("{run}\n{checks}")), ["B-LABEL", "CHECK", "RV64"]);
    assert_eq!(underlined(&format!("{run} %{{more}}\n{checks}")), [""; 0]);
    assert_eq!(underlined(checks), [""; 0]);
}

#[test]
fn ordinary_comments_are_not_directives() {
    let comments = "; Check: that\n; NOTE: x\n; FXIME: %p is null\n; COMM: TODO x\n; PR123: fold it\n; FIXME-NEXT: ret\n; COM: x\n; CHECK: x\n; LBB0_1:\n";
    let others = "; ISD::ADD is legal\n; RUNX: llc %s\n; XA-NEXT: off\n; A: a\n; B: b\n";
    let reduce = "; RUN: llvm-reduce --test=FileCheck --test-arg=--check-prefix=A --test-arg=%s\n\
        ; RUN: llvm-reduce --test FileCheck --test-arg --check-prefix --test-arg B --test-arg %s\n";
    let text = format!("; RUN: opt -S %s | FileCheck %s\n{reduce}{comments}{others}");
    assert_eq!(underlined(&text), [""; 0]);
}

#[test]
fn runs_of_directives_fold() {
    let runs = ["RUN: opt %s \\\n; RUN: | FileCheck %s", "CHECK-LABEL: f\n;\n; CHECK-COUNT-2: x"];
    let text = format!("; {}\n; {}\n{VALID}; CHECK: alone\n", runs[0], runs[1]);
    assert_eq!(open(&text).directive_runs().map(|run| &text[run]).collect::<Vec<_>>(), runs);
}

#[test]
fn incremental_edits_match_analysis_from_scratch() {
    const INSERTIONS: &[&str] = &[
        VALID,
        UNDEFINED,
        ";--- a.ll\n",
        ";--- b.txt\n",
        "; *** IR Dump After P ***\n",
        "; Loop:\nl:\n",
        "; ModuleID = 'm'\n",
        "; RUN: sed 's/nope/x/' %s | FileCheck %s\n",
        "; CHECK-NETX: é\n",
        "; RUN: opt -S %s | FileCheck %s\n; CHECK-LABEL: @g(\n",
        " ; CHECK: [[A]]",
        "; RUN: split-file %s %t && cat %t/a.ll x | opt\n",
        "\n",
        "; RUN: not llvm-as %s a.ll\n",
        "; llvet: ignore[undefined-local]\n",
        " ; llvet: ignore-file[syntax]",
        "!llvm.ident = !{!0}\n!0 = !{!\"clang version 17.0.1\"}\n",
        "declare void @g(ptr captures(none))\n",
        "Running pass: P\n",
        "%%\n",
        "}\n",
        "\"",
        "\r\n",
        ";",
        "BC\u{fffd}",
        "",
        "",
        "",
    ];
    let summary = |document: &Document| {
        let diagnostics = document.diagnostics().into_iter().map(|it| (it.range, it.message));
        let sections = document.sections().iter().map(|it| (it.range(), it.heading().cloned()));
        (Vec::from_iter(diagnostics), Vec::from_iter(sections), document.directives().to_vec())
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut below = |bound: usize| random.usize(..bound);
    for _ in 0..400 {
        let mut source = String::new();
        let mut document = open(&source);
        for _ in 0..20 {
            let starts = source.char_indices().map(|it| it.0).chain([source.len()]);
            let at_line_start = below(3) > 0;
            let is_boundary =
                |&it: &usize| !at_line_start || it == 0 || source[..it].ends_with('\n');
            let offsets: Vec<_> = starts.filter(is_boundary).collect();
            let first = below(offsets.len());
            let range = offsets[first]..offsets[(first + below(3)).min(offsets.len() - 1)];
            let insertion = INSERTIONS[below(INSERTIONS.len())];
            source.replace_range(range.clone(), insertion);
            document.edit(range, insertion.as_bytes(), &Text::new(&source));
            assert_eq!(summary(&document), summary(&open(&source)), "{source}");
        }
    }
}

#[test]
fn only_invalid_rule_examples_trigger_their_rule() {
    for rule in [file::RULE_GROUP, filecheck::RULE_GROUP]
        .iter()
        .flat_map(|group| group.rules)
        .filter(|rule| !rule.wrong.is_empty())
    {
        assert_eq!(
            Vec::from_iter(open(rule.wrong).diagnostics().iter().map(|it| it.rule)),
            [*rule]
        );
        assert_eq!(open(rule.right).diagnostics(), []);
    }
}

#[test]
fn a_byte_order_mark_does_not_hide_the_first_line() {
    let test = "\u{feff}; RUN: sed s/iX/i8/ %s | FileCheck %s --check-prefix=A\n\
        ; RUN: FileCheck %s\n; CHECK: @g\n; A: @g\n@g = global iX 0\n";
    assert_eq!(underlined(test), ["\u{feff}"]);
    let dump = format!("\u{feff}; *** IR Dump A ***\n{VALID}; *** IR Dump B ***\n{VALID}");
    assert_eq!(titles(&dump), ["A", "B"]);
}
