use expect_test::{Expect, expect};
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::link::{FileName, LinkSet};
use llvet_syntax::Text;
use llvet_verify::{Settings, Severity, apply_edits};

const RUN_LINES: &str = "; RUN: split-file %s %t\n; RUN: llvm-link %t/a.ll %t/b.ll\n";

fn open(text: &str) -> Document {
    Document::new(text.as_bytes(), &Settings { editable: true, ..Settings::default() })
}

fn create_test([first, second]: [&str; 2]) -> String {
    format!("{RUN_LINES};--- a.ll\n{first}\n;--- b.ll\n{second}\n")
}

/// Each diagnostic of the test `text`, with its source text and that of its related location.
fn describe(text: &str) -> String {
    let lines = open(text).diagnostics().into_iter().map(|it| {
        let related = it.related.iter().map(|(range, _)| &text[range.clone()]).join(", ");
        let source = &text[it.range];
        format!("{}[{}] `{source}` `{related}`: {}\n", it.severity, it.rule.name, it.message)
    });
    lines.collect()
}

fn check(pairs: &[[&str; 2]], expected: Expect) {
    for &pair in pairs {
        assert_eq!(describe(&create_test(pair)).lines().count(), 1, "{pair:?}");
    }
    expected.assert_eq(&pairs.iter().map(|&pair| describe(&create_test(pair))).join(""));
}

fn create_flags(flags: &[&str]) -> String {
    let numbers = (0..flags.len()).map(|number| format!("!{number}")).join(", ");
    let nodes = flags.iter().zip(0..).map(|(flag, number)| format!("!{number} = !{{{flag}}}"));
    format!("!llvm.module.flags = !{{{numbers}}}\n{}", nodes.format("\n"))
}

#[test]
fn rule_examples_are_wrong_and_right() {
    for rule in llvet_lint::link::RULES {
        let diagnostics = open(rule.wrong).diagnostics();
        let actual = diagnostics.iter().map(|it| (it.rule.name, it.severity)).collect_vec();
        assert_eq!(actual, [(rule.name, rule.severity)]);
        assert_eq!(open(rule.right).diagnostics(), []);
    }
}

#[test]
fn errors_are_those_of_llvm_link() {
    let used_comdat = "$f = comdat any\n@user = global ptr @f\n\
        define linkonce_odr void @f() comdat { ret void }";
    let required = create_flags(&["i32 7, !\"x\", i32 1", "i32 3, !\"r\", !{!\"x\", i32 1}"]);
    check(
        &[
            ["@g = global i8 0", "define void @g() { ret void }"],
            ["@x = global i8 0\n@g = alias i8, ptr @x", "@\"g\" = global i8 0"],
            ["$g = comdat nodeduplicate\n@g = global i8 0, comdat"; 2],
            [used_comdat, "$f = comdat nodeduplicate"],
            [used_comdat, "$f = comdat largest\n@f = global i8 0, comdat"],
            [
                "$g = comdat exactmatch\n@g = global [1 x i8] c\"a\", comdat",
                "$g = comdat exactmatch\n@g = global [1 x i8] [i8 98], comdat",
            ],
            ["@l = appending global [1 x i8] [i8 0]", "@l = weak global i8 0"],
            [
                "@l = appending global [1 x i8] [i8 0]",
                "@l = appending global [1 x i8] [i8 0], section \"s\"",
            ],
            [&create_flags(&["i32 1, !\"x\", i32 1"]), &create_flags(&["i32 2, !\"x\", i32 1"])],
            [&create_flags(&["i32 4, !\"x\", !{}"]), &create_flags(&["i32 4, !\"x\", !{null}"])],
            [&required, &create_flags(&["i32 7, !\"x\", i32 2"])],
        ],
        expect![[r#"
            error[link-duplicate] `@g` `@g`: '@g' is defined in both a.ll and b.ll
            error[link-duplicate] `@"g"` `@g`: '@g' is defined in both a.ll and b.ll
            error[link-duplicate] `@g` `@g`: '@g' is defined in both a.ll and b.ll
            error[link-comdat] `$f = comdat nodeduplicate` `$f = comdat any`: comdat '$f' is 'nodeduplicate' in b.ll, but 'any' in a.ll
            error[link-comdat] `$f = comdat largest` `$f = comdat any`: comdat '$f' of b.ll and a.ll is selected by 'largest', but '@f' is not a variable in a.ll
            error[link-comdat] `$g = comdat exactmatch` `$g = comdat exactmatch`: comdat '$g' is 'exactmatch', but '@g' has different initializers in b.ll and a.ll
            error[link-appending] `weak` `appending`: '@l' has 'weak' linkage in b.ll, but 'appending' linkage in a.ll
            error[link-appending] `"s"` `@l`: '@l' has section "s" in b.ll, but no section in a.ll
            error[link-module-flag] `i32 2` `i32 1`: the module flag 'x' has behavior 2 (warning) in b.ll, but behavior 1 (error) in a.ll
            error[link-module-flag] `!{null}` `!{}`: the module flag 'x' has the value '!{null}' in b.ll, but the value '!{}' in a.ll
            error[link-module-flag] `i32 1` `i32 2`: a.ll requires the module flag 'x' to be 'i32 1', but linking with b.ll changes it
        "#]],
    );
}

#[test]
fn warnings_are_for_what_llvm_link_accepts() {
    check(
        &[
            ["declare void @f(i32, i32)", "define void @f(i32, i64) { ret void }"],
            ["declare void @f(i32)", "define void @f(i32, ...) { ret void }"],
            ["declare i8 @f(...)", "define void @f(i32) { ret void }"],
            ["declare void @f()", "define fastcc void @f() { ret void }"],
            ["declare void @f(i8)", "define void @f(i8 signext) { ret void }"],
            ["declare void @f(ptr byval(i8))", "define void @f(ptr byval(i64)) { ret void }"],
            [
                "%T = type { i8 }\ndeclare void @f(%T)",
                "%T = type { i16 }\ndefine void @f(%T) { ret void }",
            ],
            [
                "declare void @f()",
                "@f = alias void (), ptr @g\ndefine internal coldcc void @g() { ret void }",
            ],
            ["define weak void @f(i8) { ret void }", "define void @f() { ret void }"],
            ["declare void @g()", "@g = global i32 0"],
            ["@g = external global float", "@g = global i32 0"],
            ["@g = external global ptr", "@g = global [3 x i8] c\"ab\\00\""],
            ["@g = external global i32", "@g = thread_local global i32 0"],
            ["@g = external addrspace(1) global i32", "@g = global i32 0"],
            ["target datalayout = \"e\"", "target datalayout = \"E\""],
            [
                "target triple = \"x86_64-pc-linux-gnu\"",
                "target triple = \"x86_64-unknown-linux-gnu\"",
            ],
            [&create_flags(&["i32 2, !\"x\", i32 1"]), &create_flags(&["i32 2, !\"x\", i32 2"])],
        ],
        expect![[r#"
            warning[link-declaration] `i32` `i64`: '@f' is declared as 'void (i32, i32)' in a.ll, but defined as 'void (i32, i64)' in b.ll
            warning[link-declaration] `(i32)` `(i32, ...)`: '@f' is declared as 'void (i32)' in a.ll, but defined as 'void (i32, ...)' in b.ll
            warning[link-declaration] `i8` `void`: '@f' is declared as 'i8 (...)' in a.ll, but defined as 'void (i32)' in b.ll
            warning[link-declaration] `@f` `fastcc`: '@f' is declared with 'ccc' in a.ll, but defined with 'fastcc' in b.ll
            warning[link-declaration] `i8` `signext`: '@f' is declared without 'signext' on parameter 1 in a.ll, but defined with 'signext' on parameter 1 in b.ll
            warning[link-declaration] `byval(i8)` `byval(i64)`: '@f' is declared with 'byval(i8)' (1 byte) on parameter 1 in a.ll, but defined with 'byval(i64)' (8 bytes) on parameter 1 in b.ll
            warning[link-declaration] `%T` `%T`: '@f' is declared as 'void (%T)' in a.ll, but defined with other fields in a struct of that type in b.ll
            warning[link-declaration] `@f` `coldcc`: '@f' is declared with 'ccc' in a.ll, but defined with 'coldcc' in b.ll
            warning[link-declaration] `(i8)` `()`: '@f' is defined as 'void (i8)' in a.ll, but defined as 'void ()' in b.ll
            warning[link-declaration] `@g` `@g`: '@g' is declared as a function in a.ll, but defined as a variable in b.ll
            warning[link-declaration] `float` `i32`: '@g' is declared as 'float' in a.ll, but defined as 'i32' in b.ll
            warning[link-declaration] `ptr` `[3 x i8]`: '@g' is declared as 'ptr' in a.ll, but defined as '[3 x i8]' in b.ll
            warning[link-declaration] `@g` `thread_local`: '@g' is declared without 'thread_local' in a.ll, but defined with 'thread_local' in b.ll
            warning[link-declaration] `addrspace(1)` `@g`: '@g' is declared in address space 1 in a.ll, but defined in address space 0 in b.ll
            warning[link-target] `"E"` `"e"`: the data layout is "E" in b.ll, but "e" in a.ll
            hint[link-target] `"x86_64-unknown-linux-gnu"` `"x86_64-pc-linux-gnu"`: the target triple is "x86_64-unknown-linux-gnu" in b.ll, but "x86_64-pc-linux-gnu" in a.ll
            warning[link-module-flag] `i32 2` `i32 1`: the module flag 'x' has the value 'i32 2' in b.ll, but the value 'i32 1' in a.ll
        "#]],
    );
}

#[test]
fn correct_programs_get_no_diagnostic() {
    let pairs = [
        ["@g = internal global i8 0", "@g = global i32 0"],
        ["@0 = global i8 0"; 2],
        ["@g = common global i8 0", "@g = common global i64 0"],
        ["@g = weak global i32 1", "@g = global i32 0"],
        ["$g = comdat any\n@g = global i8 0, comdat"; 2],
        [
            "$f = comdat any\ndefine linkonce_odr void @f() comdat { ret void }",
            "$f = comdat largest",
        ],
        ["@l = external global [0 x i8]", "@l = appending global [1 x i8] [i8 0]"],
        ["declare void @nowhere()", "declare i8 @nowhere()"],
        ["declare i32 @f(...)", "define i32 @f(ptr) { ret i32 0 }"],
        ["declare void @_Z1f1S()", "define i32 @_Z1f1S(i64) { ret i32 0 }"],
        ["declare void @f(ptr noundef)", "define void @f(ptr nonnull) { ret void }"],
        ["declare void @f(ptr byval([8 x i8]))", "define void @f(ptr byval(i64)) { ret void }"],
        [
            "%A = type { i8 }\ndeclare void @f(%A)",
            "%B = type { i8 }\ndefine void @f(%B) { ret void }",
        ],
        ["@g = external global [0 x i32]", "@g = global [2 x i32] zeroinitializer"],
        ["%S = type opaque\n@g = external global %S", "@g = global i64 0"],
        ["@g = external global i32", "@g = global [4 x i8] zeroinitializer"],
        ["@g = external global [2 x i32]", "@g = global <{ i32, [1 x i32] }> zeroinitializer"],
        ["@_ZTI1A = external constant ptr", "@_ZTI1A = constant { ptr, ptr } zeroinitializer"],
        [
            "target triple = \"arm64-apple-macosx14.0.0\"",
            "target triple = \"arm64-apple-macosx15.0.0\"",
        ],
        ["target triple = \"armv7-none-eabi\"", "target triple = \"thumbv7-none-eabi\""],
        ["target triple = \"x86_64-unknown-linux-gnu\"", ""],
        [
            &create_flags(&["i32 1, !\"PIC Level\", i32 1"]),
            &create_flags(&["i32 8, !\"PIC Level\", i32 2"]),
        ],
    ];
    for pair in pairs {
        assert_eq!(describe(&create_test(pair)), "", "{pair:?}");
    }
}

#[test]
fn a_function_declaration_does_not_match_an_appending_array() {
    let text = create_test(["declare void @l()", "@l = appending global [1 x i8] [i8 0]"]);
    assert!(describe(&text).starts_with("warning[link-declaration]"));
}

#[test]
fn a_comdat_is_dropped_with_a_member_that_an_earlier_definition_overrides() {
    let count_errors = |linkage: &str| {
        let text = format!(
            "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll %t/c.ll\n\
             ;--- a.ll\n@g = {linkage} global i8 0\n\
             ;--- b.ll\n$g = comdat any\n@g = weak global i8 0, comdat\n\
             ;--- c.ll\n$g = comdat nodeduplicate\n"
        );
        open(&text).diagnostics().len()
    };
    assert_eq!(["weak", "linkonce"].map(count_errors), [0, 1]);
}

#[test]
fn a_private_member_of_a_discarded_comdat_conflicts_with_an_appending_array() {
    let key = "$k = comdat any\n@k = global i8 0, comdat\n";
    let array = "@l = appending global [1 x i8] [i8 0]";
    let (first, second) =
        (format!("{key}{array}"), format!("{key}@l = private global i8 0, comdat($k)"));
    check(
        &[[&first, &second]],
        expect![[r#"
            error[link-appending] `private` `appending`: '@l' has 'private' linkage in b.ll, but 'appending' linkage in a.ll; llvm-link matches it by name because its comdat is discarded
        "#]],
    );
    let aliased = format!("{second}\n@a = alias i8, ptr @l");
    for pair in [[array, &second], [&second, &first], [&first, &aliased]] {
        assert_eq!(describe(&create_test(pair)), "", "{pair:?}");
    }
    let settings = Settings { version: llvet_ir::Version::of(17), ..Settings::default() };
    assert_eq!(
        Document::new(create_test([&first, &second]).as_bytes(), &settings).diagnostics(),
        []
    );
}

#[test]
fn a_member_of_a_replaced_comdat_does_not_conflict_with_an_appending_array() {
    let create_key = |ty: &str| format!("$k = comdat largest\n@k = global {ty} 0, comdat\n");
    let array = create_key("i64") + "@l = appending global [1 x i8] [i8 0]";
    let member = create_key("i8") + "@l = weak global i8 0, comdat($k)";
    assert_eq!(describe(&create_test([&member, &array])), "");
    assert!(describe(&create_test([&array, &member])).starts_with("error[link-appending]"));
}

#[test]
fn a_declared_key_does_not_exactly_match_a_defined_one() {
    let declared = "$k = comdat exactmatch\n@k = external global i8";
    let text = create_test(["$k = comdat exactmatch\n@k = global i8 0, comdat", declared]);
    assert!(describe(&text).starts_with("error[link-comdat]"));
}

#[test]
fn an_empty_list_of_flags_zeroes_a_required_minimum() {
    let required = create_flags(&["i32 8, !\"x\", i32 1", "i32 3, !\"r\", !{!\"x\", i32 1}"]);
    let text = create_test([&required, &create_flags(&[])]);
    assert!(describe(&text).starts_with("error[link-module-flag]"));
    assert_eq!(describe(&create_test([&required, ""])), "");
}

#[test]
fn only_a_plain_link_command_makes_a_group() {
    let parts = ";--- a.ll\n@g = global i8 0\n;--- b.ll\n@g = global i8 0\n";
    let list_severities = |commands: &str| {
        let text = format!("; RUN: split-file %s %t && {commands}\n{parts}");
        open(&text).diagnostics().iter().map(|it| it.severity).collect_vec()
    };
    let through_bitcode =
        "llvm-as %t/a.ll -o %t1.bc && llvm-as < %t/b.ll > %t2.bc && llvm-link %t1.bc %t2.bc";
    assert_eq!(list_severities(through_bitcode), [Severity::Error]);
    assert_eq!(list_severities("not llvm-link %t/a.ll %t/b.ll"), [Severity::Hint]);
    assert_eq!(list_severities("llvm-link %t/a.ll --override %t/b.ll"), []);
    assert_eq!(list_severities("llvm-link %t/a.ll -S -o %t/b.ll"), []);
    assert_eq!(list_severities("opt %t/a.ll && opt %t/b.ll"), []);
}

#[test]
fn fixes_change_one_side() {
    let caller = |declaration: &str, call: &str| {
        format!("declare {declaration}\ndefine void @user() {{\n  {call}\n  ret void\n}}")
    };
    let pairs = [
        [
            &caller(
                "signext i8 @f(i8 zeroext, ptr)",
                "call signext i8 @f(i8 noundef zeroext 1, ptr null)",
            ),
            "%S = type { i64 }\ndefine fastcc i8 @f(i8 signext, ptr byval(%S)) { ret i8 0 }",
        ],
        [
            &caller("coldcc void @f(i32)", "tail call coldcc void @f(i32 1)"),
            "define void @f(i64) { ret void }",
        ],
        ["@g = external global i64, align 8", "@g = global i32 0"],
        ["@g = external global i32", "define void @g(i8 zeroext) { ret void }"],
        ["@g = thread_local global i32 0", "@g = hidden thread_local global i32 1"],
        ["define void @f(i8 %x) { ret void }"; 2],
        ["target triple = \"wasm32\"", "target triple = \"wasm64\""],
    ];
    let mut actual = String::new();
    for text in pairs.map(create_test) {
        for fix in open(&text).fixes(0..text.len()).into_iter().flat_map(|(_, fixes)| fixes) {
            let fixed = String::from_utf8(apply_edits(text.as_bytes(), &fix.edits)).unwrap();
            assert_eq!(describe(&fixed), "", "{fixed}");
            let changed = fixed.lines().filter(|line| !text.lines().contains(line));
            actual += &format!("{:?}: {}\n", fix.safety, fix.title);
            actual.extend(changed.flat_map(|line| ["    ", line, "\n"]));
        }
    }
    expect![[r#"
        Unsafe: Declare and call '@f' as it is defined
            declare fastcc i8 @f(i8 signext, ptr byval({ i64 }))
              call fastcc i8 @f(i8 signext noundef 1, ptr byval({ i64 }) null)
        Unsafe: Declare and call '@f' as it is defined
            declare void @f(i64)
              tail call void @f(i64 1)
        Unsafe: Declare '@g' as it is defined
            @g = external global i32, align 4
        Unsafe: Declare and call '@g' as it is defined
            declare void @g(i8 zeroext)
        Optional: Make this '@g' 'internal'
            @g = internal thread_local global i32 1
        Optional: Make this '@g' 'weak'
            @g = weak hidden thread_local global i32 1
        Optional: Replace this definition of '@g' with a declaration
            @g = external thread_local global i32
        Optional: Make this '@f' 'internal'
            define internal void @f(i8 %x) { ret void }
        Optional: Make this '@f' 'weak'
            define weak void @f(i8 %x) { ret void }
        Optional: Replace this definition of '@f' with a declaration
            declare void @f(i8)
        Optional: Use the target triple of a.ll
    "#]]
    .assert_eq(&actual);
}

#[test]
fn a_bulk_fix_repairs_calls_that_feed_each_other() {
    let text = create_test([
        "declare i32 @f()\ndeclare void @g(i32)\n\
         define void @user() {\n  %1 = call i32 @f()\n  call void @g(i32 %1)\n  ret void\n}",
        "define i64 @f() { ret i64 0 }\ndefine void @g(i8 zeroext) { ret void }",
    ]);
    let mut document = open(&text);
    assert_eq!(document.fix_links(text.as_bytes()).titles.len(), 2);
    assert_eq!(document.diagnostics(), []);
}

#[test]
fn a_check_after_an_edit_equals_one_from_scratch() {
    let padding =
        format!("define internal void @pad() {{\n{}  ret void\n}}\n", "  ; padding\n".repeat(900));
    let lines = [
        "declare void @f(%T)\n",
        "define void @f(%T) { ret void }\n",
        "@f = alias void (%T), ptr @h\n",
        "define linkonce_odr fastcc void @h(%T) comdat($c) { ret void }\n",
        "define void @h(%T) { ret void }\n",
        "define internal void @user() { call void @h()\n ret void }\n",
        "@root = weak global ptr @user\n",
        "%T = type { i8 }\n",
        "%T = type { i64 }\n",
        "%T = type i8\n",
        "$c = comdat any\n",
        "$c = comdat samesize\n",
        "@c = global i32 0, comdat\n",
        "@c = external global i64\n",
        "!llvm.module.flags = !{!0}\n",
        "!0 = !{i32 1, !\"x\", i32 1}\n",
        "!0 = !{i32 1, !\"x\", i32 2}\n",
        "target triple = \"wasm32\"\n",
        "target triple = \"wasm64\"\n",
        &padding,
    ];
    let names = ["a", "b", "c"].map(FileName::from);
    let create_set = |documents: &[Document; 3]| {
        let mut set = LinkSet::default();
        set.set_groups(vec![names.to_vec()]);
        names.iter().zip(documents).for_each(|(name, it)| set.set_file(name, it, true));
        set
    };
    let (mut rng, mut conflict_count) = (fastrand::Rng::with_seed(1), 0);
    let (mut texts, mut documents) = (<[Vec<&str>; 3]>::default(), [""; 3].map(open));
    let mut set = create_set(&documents);
    for _ in 0..600 {
        let file = rng.usize(..3);
        let (index, text) = (rng.usize(..=texts[file].len()), &mut texts[file]);
        let start: usize = text[..index].iter().map(|line| line.len()).sum();
        let removed =
            (index < text.len() && rng.usize(..20) < text.len()).then(|| text.remove(index));
        let inserted = if removed.is_none() { lines[rng.usize(..lines.len())] } else { "" };
        text.splice(index..index, Some(inserted).filter(|it| !it.is_empty()));
        let replaced = start..start + removed.map_or(0, str::len);
        documents[file].edit(replaced, inserted.as_bytes(), &Text::new(&text.concat()));
        set.set_file(&names[file], &documents[file], true);
        let actual = set.check();
        assert_eq!(actual, create_set(&documents).check(), "{texts:#?}");
        conflict_count += actual.len();
    }
    assert!(conflict_count > 100);
}
