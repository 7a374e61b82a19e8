//! Reading dumps, and the history of their functions.

use expect_test::expect;
use itertools::Itertools;
use llvet_dump::{Content, Direction, Dump};

fn scan(text: &str) -> Dump {
    Dump::scan(&text.to_owned().into()).expect("the text is a dump")
}

/// One line for each change.
fn format_history(text: &str) -> String {
    let dump = scan(text);
    let lines = dump.functions().iter().flat_map(|function| {
        function.changes.iter().map(|change| {
            let (pass, counts) = (dump.format_pass(change), change.format_instruction_counts());
            format!("{}: {pass} [{}] {counts}", function.to_name(), change.kind.name())
                .trim_end()
                .to_owned()
                + "\n"
        })
    });
    lines.collect()
}

fn list_contents(text: &str) -> Vec<(Content, String)> {
    let dump = scan(text);
    let sections = dump.sections().iter().filter(|section| !section.range.is_empty());
    sections
        .map(|it| (it.content, String::from_utf8_lossy(&dump.text()[it.range.clone()]).into()))
        .collect()
}

fn format_heading(title: &str) -> String {
    format!("; *** IR Dump {title} ***\n")
}

fn format_function(name: &str, instruction_count: usize) -> String {
    format!(
        "define void @{name}() {{\n{}  ret void\n}}\n",
        "  fence seq_cst\n".repeat(instruction_count - 1)
    )
}

fn format_section(title: &str, functions: &[(&str, usize)]) -> String {
    let module_id = if title.contains("[module]") { "; ModuleID = 'a'\n" } else { "" };
    let functions = functions.iter().map(|&(name, count)| format_function(name, count)).join("\n");
    format!("{}{module_id}{functions}", format_heading(title))
}

fn create_pipeline_dump() -> String {
    [
        format_section("After Verify on [module]", &[("f", 3), ("g", 2), ("h", 1)]),
        format_section("After Same on f", &[("f", 3)]),
        format_section("After Shrink on f", &[("f", 2)]),
        format_section("After Require<A, B> on [module]", &[("f", 2), ("g", 2), ("h", 1)]),
        format_section("After Global on [module]", &[("f", 2), ("g", 1), ("\"a b\"", 1)]),
        format_section("After Inline on (f, g)", &[("f", 4), ("g", 1)]),
        format_section("After Late on [module]", &[("f", 4), ("\"a b\"", 1)]),
    ]
    .concat()
}

#[test]
fn function_component_and_module_sections_count_for_their_functions() {
    expect![[r#"
        f: Verify [first] 3
        f: Shrink [changed] 3 -> 2
        f: Inline [changed] 2 -> 4
        g: Verify [first] 2
        g: Global [changed] 2 -> 1
        g: Late or earlier [missing] 1 -> 0
        h: Verify [first] 1
        h: Global [deleted] 1 -> 0
        "a b": Global [created] 1
    "#]]
    .assert_eq(&format_history(&create_pipeline_dump()));
}

#[test]
fn line_endings_colours_and_log_prefixes_change_nothing() {
    let plain = create_pipeline_dump();
    let map_lines = |map: &dyn Fn(usize, &str) -> String| {
        String::from_iter(plain.lines().enumerate().map(|(index, line)| map(index, line) + "\n"))
    };
    for text in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        map_lines(&|_, line| {
            format!("\x1b[1;32m{}\x1b[0m", line.replace("void", "\x1b[34mvoid\x1b[m"))
        }),
        map_lines(&|index, line| {
            format!("2026-01-01T10:00:{index:02}.123Z {line}").trim_end().into()
        }),
        map_lines(&|index, line| format!("\x1b[2m[{:>4}.5] \x1b[0m{line}", index * index * 7)),
    ] {
        assert_eq!(format_history(&text), format_history(&plain), "{text}");
        let (dump, offset) = (scan(&text), text.rfind("fence").unwrap());
        let start = dump.map_from_file(offset);
        assert_eq!(&text[dump.map_to_file(start..start + 13)], "fence seq_cst");
    }
}

#[test]
fn renumbered_metadata_and_groups_are_no_change() {
    let section = |pass: &str, [group, first, second]: [u32; 3]| {
        format!(
            "{}define void @f() #{group} {{\n  fence seq_cst, !dbg !{first}\n  ret void, !dbg !{second}\n}}\n",
            format_heading(&format!("After {pass} on f"))
        )
    };
    let text = section("A", [0, 5, 6]) + &section("B", [3, 17, 9]) + &section("C", [3, 9, 9]);
    assert_eq!(format_history(&text), "f: A [first] 2\nf: C [changed] 2\n");
}

#[test]
fn a_changed_group_is_a_change_between_modules() {
    let section = |pass: &str, attribute: &str| {
        let heading = format_heading(&format!("After {pass} on [module]"));
        format!(
            "{heading}; ModuleID = 'a'\ndefine void @f() #0 {{\n  ret void\n}}\nattributes #0 = {{ {attribute} }}\n"
        )
    };
    let dump = scan(&(section("A", "\"a\"") + &section("B", "\"b\"")));
    let [old, new] = dump.format_change(&dump.functions()[0].changes[1]);
    assert!(old.ends_with(b"{ \"a\" }\n") && new.ends_with(b"{ \"b\" }\n"));
}

#[test]
fn a_dump_before_each_pass_blames_the_previous_pass() {
    let sections = [("A", 2), ("B", 2), ("C", 1)]
        .map(|(pass, count)| format_section(&format!("Before {pass} on f"), &[("f", count)]));
    assert_eq!(
        format_history(&sections.concat()),
        "f: before A [initial] 2\nf: B [changed] 2 -> 1\n"
    );
}

#[test]
fn loop_sections_are_compared_with_the_blocks_of_their_function() {
    let function = |entry: &str, body: &str, exit: u32| {
        format!(
            "define void @f(ptr %0) {{\n{entry}  br label %loop\n\nloop:\n{body}  br i1 true, label %loop, label %{exit}\n\n{exit}:\n  ret void\n}}\n"
        )
    };
    let blocks = |entry: &str, body: &str, exit: u32| {
        format!(
            "\n; Preheader:\n{entry}  br label %loop\n\n; Loop:\nloop:\n{body}  br i1 true, label %loop, label %{exit}\n\n; Exit blocks\n{exit}:\n  ret void\n"
        )
    };
    let heading = |pass: &str| format_heading(&format!("After {pass} on loop %loop in function f"));
    let load = "  %2 = load i8, ptr %0\n";
    let text = [
        format_heading("After LCSSA on f") + &function("", load, 3),
        heading("Same") + &blocks("", load, 3),
        heading("Hoist") + &blocks(load, "", 3),
        heading("Again") + &blocks(load, "", 3),
        format_heading("After Unchanged on f") + &function(load, "", 3),
        heading("Clean") + &blocks("", "", 2),
        format_heading("After Delete on loop %loop in function f (invalidated)"),
        format_section("After Simplify on f", &[("f", 1)]),
    ];
    expect![[r#"
        f: LCSSA [first] 4
        f: Hoist [changed-blocks] 4
        f: Clean [changed-blocks] 4 -> 3
        f: Delete [deleted-loop]
        f: Simplify [changed-after-loops] 3 -> 1
    "#]]
    .assert_eq(&format_history(&text.concat()));
}

#[test]
fn machine_code_is_compared_as_text_without_slot_indexes() {
    let section = |pass: &str, [first, second]: [&str; 2], register: u32| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function f: IsSSA\n\n{first}bb.0:\n\
             {second}  %{register}:gr32 = COPY $edi\n\n# End machine code for function f.\n\n"
        )
    };
    let text = section("Select (isel)", ["", ""], 0)
        + &section("Slots (slots)", ["0B\t", "16B\t"], 0)
        + "\t.text\n\tmovl\t%"
        + &section("Act on loops (act)", ["", ""], 1);
    assert_eq!(
        format_history(&text),
        "f: Select (isel) [first] 1\nf: Act on loops (act) [changed] 1\n"
    );
}

#[test]
fn the_previous_text_takes_the_numbering_of_the_next() {
    let text = "*** IR Dump At Start ***\ndefine i8 @f(i8 %0) {\n  %2 = add i8 %0, 0\n  %3 = mul i8 %0, 3, !dbg !7\n  ret i8 %3\n}\n\
        *** IR Dump After A on f omitted because no change ***\n\
        *** IR Dump After B on f ***\ndefine i8 @f(i8 %0) {\n  %2 = mul i8 %0, 3, !dbg !4\n  ret i8 %2\n}\n";
    let dump = scan(text);
    assert_eq!(format_history(text), "f: input [initial] 3\nf: B [changed] 3 -> 2\n");
    let [old, _] = dump.format_change(&dump.functions()[0].changes[1]);
    expect![[r#"
        define i8 @f(i8 %0) {
          %old.2 = add i8 %0, 0
          %2 = mul i8 %0, 3, !dbg !4
          ret i8 %2
        }
    "#]]
    .assert_eq(str::from_utf8(&old).unwrap());
}

#[test]
fn every_banner_starts_a_section() {
    let function = format_function("f", 1);
    for banner in [
        "*** IR Dump After DummyCGSCCPass (DummyCGSCCPass) ***",
        "*** IR Dump After Expand (expand) *** (function: f)\n",
        "*** Final LLVM Code input to ISel ***\n",
        "Stack dump:\n #0 0x1 main\n; *** Dump of IR Before Last Pass CrashPass Started ***\n",
    ] {
        assert_eq!(
            list_contents(&format!("{banner}{function}").repeat(2)),
            vec![(Content::Functions, function.clone()); 2]
        );
    }
}

#[test]
fn other_output_ends_a_section() {
    let (heading, function) = (format_heading("After A on f"), format_function("f", 1));
    let section = (Content::Functions, function.clone());
    for assembly in ["\t.text\nf:\n\tretq\n", "%eax, %ebx\n\tretq\n", "f:\n.Ltmp0:\n"] {
        assert_eq!(list_contents(&format!("{heading}{function}{assembly}")), vec![section.clone()]);
    }
    // A `print` pass.
    assert_eq!(list_contents(&format!("{heading}{function}{function}")), vec![section; 2]);
    let blocks = "; Loop:\nl:\n  br label %l\n";
    let contents =
        list_contents(&format!("{heading}{function}{blocks}{function}")).into_iter().map(|it| it.0);
    assert_eq!(contents.collect_vec(), [Content::Functions, Content::Blocks, Content::Functions]);
    let region = "  br label %a\n\na:\n  ret void\n";
    assert_eq!(list_contents(&format!("{heading}{region}")), [(Content::Blocks, region.into())]);
}

#[test]
fn stepping_follows_the_function_at_the_offset() {
    let text = create_pipeline_dump();
    let dump = scan(&text);
    let find_pass = |needle: &str, direction, filter| {
        let id = dump.find_change(text.find(needle).unwrap(), direction, filter)?;
        Some(dump.format_pass(dump.get_change(id)?))
    };
    assert_eq!(find_pass("Same on f", Direction::Next, "").unwrap(), "Shrink");
    assert_eq!(find_pass("Same on f", Direction::Next, "INL").unwrap(), "Inline");
    assert_eq!(find_pass("Same on f", Direction::Current, "").unwrap(), "Verify");
    assert_eq!(find_pass("Shrink on f", Direction::Previous, "").unwrap(), "Verify");
    assert_eq!(find_pass("@g", Direction::Next, "").unwrap(), "Global");
    assert_eq!(find_pass("@g", Direction::Previous, ""), None);
}

#[test]
fn inline_diffs_are_changes_and_the_final_output_is_not() {
    let diff = " \n entry:\n-  fence seq_cst\n   ret void\n";
    let text = format!(
        "*** IR Dump After A on f ***\n{diff}\
        *** IR Dump After B on (g) ***\n\n*** IR for function (g) ***\n \n   ret void\n\
        *** IR for function (g) ***\n{diff}\
        *** IR Dump After Unknown on [module] ***\n\n*** IR for function [module] ***\n{diff}\
        *** IR Dump After C on [module] omitted because no change ***\n; ModuleID = 'a'\n{}",
        format_function("f", 5)
    );
    assert_eq!(format_history(&text), "f: A [changed] 2 -> 1\ng: B [changed] 2 -> 1\n");
    assert_eq!(list_contents(&text).iter().filter(|it| it.0 == Content::Diff).count(), 4);
    assert!(scan(&text).sections().last().unwrap().heading.is_none());
}

#[test]
fn any_mix_of_fragments_has_ordered_sections_and_printable_changes() {
    let fragments = "*** IR Dump After A on f ***|; *** IR Dump Before B ***|# *** IR Dump After C ***:|\
        *** IR Dump After D on loop %l in function f ***|*** IR Pass E invalidated ***|*** IR | ***|\
        \n|\n|\n|\r|\r\n|\t| |\u{feff}|\x1b[1m|[12] |\"|}|+|; ModuleID = 'a'\n|; Function Attrs: cold\n|\
        define void @f() #0 {\n|define void @g() {\n|  %1 = add i8 %0, 1, !dbg !2\n|; Loop:\n|3:\n|\
        attributes #0 = { cold }\n|# Machine code for function f: IsSSA\n|# End machine code";
    let (fragments, mut random) = (fragments.split('|').collect_vec(), fastrand::Rng::with_seed(1));
    for _ in 0..5_000 {
        let text = String::from_iter((0..40).map(|_| fragments[random.usize(..fragments.len())]));
        let Some(dump) = Dump::scan(&text.clone().into()) else { continue };
        let ranges =
            dump.sections().iter().map(|it| dump.map_to_file(it.get_start()..it.range.end));
        assert!(
            ranges.flat_map(|it| [it.start, it.end]).chain([text.len()]).is_sorted(),
            "{text:?}"
        );
        for change in dump.functions().iter().flat_map(|function| &function.changes) {
            let [_, new] = dump.format_change(change);
            assert!(new.is_empty() || new.ends_with(b"\n"), "{text:?}");
            dump.find_change(change.range.start, Direction::Next, "");
        }
    }
}
