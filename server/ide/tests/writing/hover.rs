use expect_test::{Expect, expect};
use llvet_ide::{explain, hover, nearest_explained};
use llvet_ir::Version;

use crate::{MODULE, at, marked, typing};

fn shown(marked: &str) -> Option<String> {
    let (analysis, offset) = at(marked);
    let hover = hover(&analysis, offset)?;
    assert!(hover.range.start <= offset && offset <= hover.range.end);
    Some(hover.markup.plain().replace("\n\n", "\n"))
}

/// Also checks that neither errors nearby nor CRLF change the answer.
fn check(positions: &[&str], expected: Expect) {
    let hovers = positions.iter().map(|position| {
        let text = marked(position);
        let answer = shown(&text);
        let broken = text.replace("  %long = zext", "  %oops = add i32 (\n  %long = zext");
        assert_eq!(shown(&broken.replace('\n', "\r\n")), answer, "{position}");
        format!("> {position}\n{}\n", answer.as_deref().unwrap_or("nothing"))
    });
    expected.assert_eq(&hovers.collect::<Vec<_>>().join("\n"));
}

#[test]
fn values_show_their_type_and_definition() {
    check(
        &["br i1 %le‸ss", "i32 %n‸, 1", "i32 ‸%0)", "ptr %for‸mat"],
        expect![[r#"
        > br i1 %le‸ss
        %less = icmp slt i1 %flag, true
        Type: i1
        Defined in block: %entry

        > i32 %n‸, 1
        i32 noundef %n
        Type: i32
        Parameter 1 of the function.

        > i32 ‸%0)
        i32 %0
        Type: i32
        Parameter 1 of the function.

        > ptr %for‸mat
        ptr %format
        Type: ptr
        Parameter 1 of the function.
    "#]],
    );
}

#[test]
fn blocks_show_their_neighbours_and_dominator() {
    check(
        &["‸join:", "en‸try:", "label %‸3"],
        expect![[r#"
        > ‸join:
        join:
        Predecessors: %left, %right
        Successors: none
        Immediate dominator: %entry

        > en‸try:
        entry:
        Predecessors: none
        Successors: %left, %right
        This is the entry block.

        > label %‸3
        3:
        Predecessors: %1
        Successors: none
        Immediate dominator: %1
    "#]],
    );
}

#[test]
fn globals_are_demangled_and_groups_expanded() {
    check(
        &["@_ZN‸3geo", "#‸0", "(ptr @ta‸ble", "comdat($sh‸ared)"],
        expect![[r#"
        > @_ZN‸3geo
        geo::step(int, bool)
        define i32 @_ZN3geo4stepEib(i32 noundef %n, i1 %flag) #0 !dbg !4
        attributes #0 = { nounwind memory(argmem: read) "frame-pointer"="all" }

        > #‸0
        attributes #0 = { nounwind memory(argmem: read) "frame-pointer"="all" }

        > (ptr @ta‸ble
        @table = global [3 x %Pair] zeroinitializer, comdat($shared)
        Size: 48 bytes, alignment: 4

        > comdat($sh‸ared)
        $shared = comdat any
    "#]],
    );
}

#[test]
fn types_are_laid_out_by_the_data_layout() {
    check(
        &["alloca %P‸air", "[3 ‸x %Pair]", "to i6‸4", "(p‸tr, ...)", "‸{ i8, i64"],
        expect![[r#"
        > alloca %P‸air
        %Pair = type { i8, i64, ptr }
        Size: 16 bytes, alignment: 4
        Field  Offset  Size  Type
        0      0       1     i8
        1      4       8     i64
        2      12      4     ptr

        > [3 ‸x %Pair]
        [3 x %Pair]
        Size: 48 bytes, alignment: 4

        > to i6‸4
        i64
        An integer of this many bits. It has no sign of its own: each operation says how it reads the bits.
        Size: 8 bytes, alignment: 4
        LangRef: https://llvm.org/docs/LangRef.html#integer-type

        > (p‸tr, ...)
        ptr [addrspace(<number>)]
        A pointer. It has no pointee type: each load, store and `getelementptr` names its own.
        Size: 4 bytes, alignment: 4
        LangRef: https://llvm.org/docs/LangRef.html#pointer-type

        > ‸{ i8, i64
        { i8, i64, ptr }
        Size: 16 bytes, alignment: 4
        Field  Offset  Size  Type
        0      0       1     i8
        1      4       8     i64
        2      12      4     ptr
    "#]],
    );
}

#[test]
fn an_index_shows_the_field_that_it_selects() {
    let ty = "{ i8, [2 x { i16, i32 }] }";
    let expected = "Field 1 of { i16, i32 }\nType: i32\nOffset: 4";
    for line in [
        format!("%x = getelementptr {ty}, ptr null, i32 0, i32 1, i32 %n, i32 ‸1"),
        format!("%x = extractvalue {ty} poison, 1, 0, ‸1"),
    ] {
        assert_eq!(shown(&typing(&line)).as_deref(), Some(expected));
    }
    assert_eq!(shown(&typing(&format!("%x = getelementptr {ty}, ptr null, i32 ‸0"))), None);
}

#[test]
fn a_block_is_not_called_unreachable_while_a_branch_is_half_typed() {
    let hover = shown("define void @f() {\n  br i1 true, label %a,\n‸a:\n  ret void\n}\n").unwrap();
    assert!(hover.contains("Edges may be missing") && !hover.contains("No path"), "{hover}");
}

#[test]
fn hex_floats_are_decimal() {
    check(
        &["0x3FB99999A‸0", "0x3FB999999‸9", "0xK‸4", "1.‸0"],
        expect![[r#"
        > 0x3FB99999A‸0
        0.1

        > 0x3FB999999‸9
        0.1

        > 0xK‸4
        3.0
        Rounded to the nearest `double`.

        > 1.‸0
        nothing
    "#]],
    );
}

#[test]
fn metadata_is_resolved() {
    check(
        &["!dbg !‸6", "!llvm.module.fl‸ags", "!DIFi‸le"],
        expect![[r#"
        > !dbg !‸6
        src/geo.c:3:12 in twice
        inlined at src/geo.c:11:5 in step
        !6 = !DILocation(line: 3, column: 12, scope: !5, inlinedAt: !7)
        !5 = distinct !DISubprogram(name: "twice", file: !1, line: 2, type: !3, spFlags: DISPFlagDefinition, unit: !0)
        !7 = distinct !DILocation(line: 11, column: 5, scope: !4)

        > !llvm.module.fl‸ags
        !llvm.module.flags = !{!2}
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !llvm.module.flags
        Settings of the whole module. Each is a rule for merging it when modules are linked, a key and a value.
        LangRef: https://llvm.org/docs/LangRef.html#module-flags-metadata

        > !DIFi‸le
        !DIFile
        A source file, as a name and the directory that the name is relative to.
        LangRef: https://llvm.org/docs/LangRef.html#difile
    "#]],
    );
}

#[test]
fn a_keyword_is_described_by_its_context() {
    let positions = [
        "s‸hl",
        "n‸uw",
        "atomicrmw a‸dd",
        "fcmp u‸lt",
        "nound‸ef",
        "arg‸mem:",
        "re‸ad)",
        "\"frame‸-pointer\"",
        "\"al‸l\"",
        "li‸ne: 3",
        "sco‸pe: !5",
        "DW_LA‸NG_C99",
    ];
    check(
        &positions,
        expect![[r#"
            > s‸hl
            shl [nuw] [nsw] <type> <value>, <amount>
            Shifts left and fills with zeros. An amount of the bit width or more gives poison.
            LangRef: https://llvm.org/docs/LangRef.html#shl-instruction

            > n‸uw
            nuw
            No unsigned wrap: the result is poison if it differs from the exact result with the operands read as unsigned.
            LangRef: https://llvm.org/docs/LangRef.html#poison-values

            > atomicrmw a‸dd
            atomicrmw add
            Stores `old + value`, wrapping on overflow.
            LangRef: https://llvm.org/docs/LangRef.html#atomicrmw-instruction

            > fcmp u‸lt
            fcmp ult
            `a < b`; true if either is a NaN.
            LangRef: https://llvm.org/docs/LangRef.html#fcmp-instruction

            > nound‸ef
            noundef
            Every bit of the value is defined. Passing or returning undef or poison here is undefined behaviour.
            LangRef: https://llvm.org/docs/LangRef.html#parameter-attributes

            > arg‸mem:
            argmem
            The memory that the function's pointer arguments lead to.
            LangRef: https://llvm.org/docs/LangRef.html#function-attributes

            > re‸ad)
            read
            This memory may be read but not written.
            LangRef: https://llvm.org/docs/LangRef.html#function-attributes

            > "frame‸-pointer"
            "frame-pointer"="<policy>"
            Says when the function keeps a frame pointer: always (`all`), when it makes calls (`non-leaf`), or only if needed (`none`). `reserved` merely keeps the register free.
            LangRef: https://llvm.org/docs/LangRef.html#function-attributes

            > "al‸l"
            nothing

            > li‸ne: 3
            !DILocation(line: …)
            An optional field. It takes an integer from 0 to 4294967295.
            LangRef: https://llvm.org/docs/LangRef.html#dilocation

            > sco‸pe: !5
            !DILocation(scope: …)
            A required field. It takes a !DISubprogram or a lexical block.
            LangRef: https://llvm.org/docs/LangRef.html#dilocation

            > DW_LA‸NG_C99
            DW_LANG_C99
            The DWARF language with the value 12.
        "#]],
    );
}

#[test]
fn comparisons_of_bits_show_their_truth_table() {
    check(
        &["icmp s‸lt", "ic‸mp ule"],
        expect![[r#"
        > icmp s‸lt
        icmp slt
        `a < b`, both read as signed.
        x      y      x slt y
        false  false  false
        false  true   false
        true   false  true
        true   true   false
        As logic: x and (not y)
        Read as signed, `true` is -1, so it is less than `false`.
        LangRef: https://llvm.org/docs/LangRef.html#icmp-instruction

        > ic‸mp ule
        icmp [samesign] <predicate> <type> <a>, <b>
        Compares integers or pointers and gives an `i1`, one per lane for vectors.
        x      y      x ule y
        false  false  true
        false  true   true
        true   false  false
        true   true   true
        As logic: (not x) or y
        LangRef: https://llvm.org/docs/LangRef.html#icmp-instruction
    "#]],
    );
    assert!(!shown(&typing("%c = icmp s‸lt i32 %n, 0")).unwrap().contains("As logic"));
}

#[test]
fn each_truth_table_is_that_of_its_predicate() {
    for predicate in <llvet_ir::IntPredicate as strum::VariantNames>::VARIANTS.iter().copied() {
        let table = shown(&typing(&format!("%c = icmp ‸{predicate} i1 %flag, %less"))).unwrap();
        let rows: Vec<Vec<bool>> = table
            .lines()
            .filter_map(|line| line.split_whitespace().map(|cell| cell.parse().ok()).collect())
            .collect();
        assert_eq!(rows.len(), 4);
        for row in rows {
            let value =
                |bit: bool| if predicate.starts_with('s') { -i8::from(bit) } else { i8::from(bit) };
            let order = value(row[0]).cmp(&value(row[1]));
            let truth = match &predicate[predicate.len() - 2..] {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            };
            assert_eq!(row[2], truth, "{predicate} {row:?}");
        }
    }
}

#[test]
fn an_undeclared_intrinsic_is_shown_at_the_type_of_its_call() {
    let hover = shown(&typing("%m = call i64 @llvm.um‸ax(i64 %long, i64 1)")).unwrap();
    assert!(hover.starts_with("declare i64 @llvm.umax.i64(i64 %a, i64 %b)"), "{hover}");
}

#[test]
fn cycles_and_huge_definitions_give_a_bounded_answer() {
    let cycle = shown("!‸0 = !DILocation(line: 1, scope: !0, inlinedAt: !0)").unwrap();
    let recursive = shown("%‸T = type { %T }").unwrap();
    let wide = shown(&format!("%‸T = type {{ {}i8 }}", "i8, ".repeat(10_000))).unwrap();
    assert!(cycle.starts_with("?:1\ninlined at ?:1") && cycle.len() < 2000);
    assert_eq!(recursive, "%T = type { %T }");
    assert!(wide.contains("… 9961 more") && wide.len() < 3000);
}

#[test]
fn the_far_end_of_a_long_line_is_read_from_outside_its_strings() {
    let row = "[4 x i8] c\"a, b\", ";
    let text = format!("@g = global i8 0\n@t = global {{}} {{ {}ptr @‸g }}", row.repeat(5000));
    assert!(shown(&text).unwrap().starts_with("@g = global i8 0"));
}

#[test]
fn comments_have_no_hover() {
    assert_eq!(shown(&format!("; a‸dd\n{MODULE}")), None);
}

#[test]
fn explain_describes_rules_words_and_intrinsics() {
    let page = |name| explain(name, Version::LATEST).map(|page| page.plain());
    assert!(llvet_lint::rules().all(|rule| page(rule.name).unwrap().contains(rule.summary)));
    assert!(
        page("add")
            .is_some_and(|page| page.starts_with("add [nuw]") && page.contains("atomicrmw add"))
    );
    assert_eq!(page("ctpop").unwrap(), page("@llvm.ctpop").unwrap());
    assert!(page("llvm.x86.sse2.pause").is_some());
    assert_eq!(page("getelemptr"), None);
    assert_eq!(nearest_explained("getelmentptr", Version::LATEST), Some("getelementptr"));
}

#[test]
fn the_glossary_covers_the_language() {
    use llvet_ide::glossary::{Topic, intrinsic};
    use llvet_ir::{AttachmentKind, AttributeKind, NodeKind, Opcode};
    use strum::IntoEnumIterator;

    fn missing<T: IntoEnumIterator + Into<&'static str>>(topic: Topic) -> Vec<&'static str> {
        let words = T::iter().map(Into::into).filter(|word| word.starts_with(char::is_alphabetic));
        words.filter(|word| topic.find(word).is_none()).collect()
    }
    fn is_target_independent(name: &str) -> bool {
        let targets = "aarch64 amdgcn arm avr bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 \
            spv ve wasm x86 xcore";
        !targets.split(' ').any(|target| name.split('.').nth(1) == Some(target))
    }

    let missing = [
        missing::<llvet_ir::AtomicOperation>(Topic::AtomicOperation),
        missing::<Opcode>(Topic::Instruction),
        missing::<AttributeKind>(Topic::Attribute),
        missing::<NodeKind>(Topic::Node),
        missing::<AttachmentKind>(Topic::MetadataName),
    ];
    assert_eq!(missing.concat(), [""; 0]);
    for row in llvet_intrinsics::Intrinsic::all(Version::LATEST) {
        let count = row.signature().parameters().len();
        let is_documented = intrinsic(row.name()).is_some();
        assert!(is_documented || !is_target_independent(row.name()), "{row:?}");
        assert!(
            intrinsic(row.name()).is_none_or(|entry| entry.parameter_names(count).is_some()),
            "{row:?}"
        );
    }
}

#[test]
fn a_module_without_a_data_layout_has_that_of_its_triple() {
    let (analysis, offset) =
        super::at("target triple = \"x86_64-pc-linux\"\n%‸T = type { i32, i64 }");
    let text = hover(&analysis, offset).unwrap().markup.plain();
    assert!(text.contains("Size: 16 bytes, alignment: 8"), "{text}");
}
