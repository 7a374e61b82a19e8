use expect_test::{Expect, expect};
use llvet_ide::completion::completions;
use llvet_verify::{Edit, apply_edits};

use crate::{CURSOR, MODULE, analyse, at, at_version, marked, typing};

fn labels_in(marked: &str, version: u8) -> Vec<String> {
    let (analysis, offset) = at_version(marked, version);
    completions(&analysis, offset)
        .into_iter()
        .flat_map(|it| it.items)
        .map(|item| item.label)
        .collect()
}

/// The first few labels for each line, as `position` puts it into the module.
fn check(position: fn(&str) -> String, lines: &[&str], expected: Expect) {
    let shown = |line: &&str| {
        let labels = labels_in(&position(line), 22);
        let more = if labels.len() > 10 { " …" } else { "" };
        format!("{line}\n  {}{more}", labels[..labels.len().min(10)].join(" "))
            .trim_end()
            .to_owned()
    };
    expected.assert_eq(&lines.iter().map(shown).collect::<Vec<_>>().join("\n"));
}

fn at_top_level(line: &str) -> String {
    format!("{MODULE}{line}")
}

/// The text after choosing a label, and the snippet that was inserted.
fn choose(marked: &str, label: &str) -> (String, Option<String>) {
    let (analysis, offset) = at(marked);
    let list = completions(&analysis, offset).unwrap();
    let item = list.items.into_iter().find(|item| item.label == label).expect(label);
    let mut edits = item.edits;
    edits.push(Edit { range: list.range, text: item.insertion.plain().into() });
    edits.sort_by_key(|edit| edit.range.start);
    let text = apply_edits(marked.replace(CURSOR, "").as_bytes(), &edits);
    (String::from_utf8(text).unwrap(), item.insertion.with_placeholders().map(str::to_owned))
}

#[test]
fn values_dominate_the_cursor_and_the_expected_type_comes_first() {
    let lines = [
        "%x = add i32 ‸",
        "%x = add i64 1, %‸",
        "store i32 0, ptr ‸",
        "%x = select i1 ‸",
        "%x = add i32 %d‸, 1",
        "%x = add i32 %x‸, 1",
        "call void @log(ptr nonnull align 4 %‸",
        "%x = add <2 x i32> ‸",
    ];
    check(
        typing,
        &lines,
        expect![[r#"
        %x = add i32 ‸
          %doubled %n poison undef ptrtoint %long %less %slot %flag
        %x = add i64 1, %‸
          %long %doubled %less %slot %flag %n
        store i32 0, ptr ‸
          %slot null poison undef getelementptr inttoptr addrspacecast blockaddress @wide @table …
        %x = select i1 ‸
          %less %flag true false poison undef ptrtoint %long %doubled %slot …
        %x = add i32 %d‸, 1
          %doubled
        %x = add i32 %x‸, 1
        call void @log(ptr nonnull align 4 %‸
          %slot %long %doubled %less %flag %n
        %x = add <2 x i32> ‸
          zeroinitializer poison undef splat %long %doubled %less %slot %flag %n"#]],
    );
    check(
        marked,
        &["ret i32 %‸merged", "[ %‸count, %right ]", "i32 %‸0)"],
        expect![[r#"
        ret i32 %‸merged
          %merged %n %less %slot %flag
        [ %‸count, %right ]
          %old %count %doubled %n %far %long %less %slot %flag
        i32 %‸0)
          %0 %2 %mask"#]],
    );
}

#[test]
fn labels_are_valid_for_branches_and_phis() {
    check(
        marked,
        &["br label %‸join", "[ %count, %‸right ]"],
        expect![[r#"
        br label %‸join
          %right %left %join
        [ %count, %‸right ]
          %right %left %join %entry"#]],
    );
    check(
        at_top_level,
        &["@a = global ptr blockaddress(@_ZN3geo4stepEib, ‸"],
        expect![[r#"
        @a = global ptr blockaddress(@_ZN3geo4stepEib, ‸
          %join %right %left"#]],
    );
}

#[test]
fn instructions_complete_their_own_keywords() {
    let lines = [
        "st‸",
        "%x = st‸",
        "%x = add ‸",
        "%x = add n‸",
        "%x = udiv e‸",
        "%x = icmp ‸",
        "%x = fcmp fast u‸",
        "%x = atomicrmw u‸",
        "%x = zext i32 %n ‸",
        "%x = zext i32 %n to i‸",
        "%x = load i32, ptr %slot, ‸",
        "%x = load i32, ptr %slot, !no‸",
        "fence ‸",
        "ret ‸",
        "br ‸",
        "%x = alloca %‸",
        "#dbg_‸",
        "%x = add i32 1, 2 ‸",
        "; add ‸",
        "%x = call i32 ‸",
    ];
    check(
        typing,
        &lines,
        expect![[r#"
            st‸
              store switch sext sitofp select shufflevector
            %x = st‸
              sext sitofp select shufflevector
            %x = add ‸
              i32 i64 ptr i1 i8 i16 i128 float double half …
            %x = add n‸
              nuw nsw
            %x = udiv e‸
              exact
            %x = icmp ‸
              eq ne ugt uge ult ule sgt sge slt sle …
            %x = fcmp fast u‸
              ueq une ugt uge ult ule uno
            %x = atomicrmw u‸
              umax umin uinc_wrap udec_wrap usub_cond usub_sat
            %x = zext i32 %n ‸
              to
            %x = zext i32 %n to i‸
              i32 i64 i1 i8 i16 i128 %Pair
            %x = load i32, ptr %slot, ‸
              align !dbg !tbaa !tbaa.struct !prof !fpmath !range !invariant.load !alias.scope !noalias …
            %x = load i32, ptr %slot, !no‸
              !noalias !noalias.addrspace !nontemporal !nonnull !noundef !nosanitize !nofree !nofpclass
            fence ‸
              unordered monotonic acquire release acq_rel seq_cst syncscope
            ret ‸
              i32 i64 ptr i1 i8 i16 i128 void float double …
            br ‸
              label i1 i32 i64 ptr i8 i16 i128 float double …
            %x = alloca %‸
              %Pair
            #dbg_‸
              #dbg_value #dbg_declare #dbg_assign #dbg_label #dbg_declare_value
            %x = add i32 1, 2 ‸
            ; add ‸
            %x = call i32 ‸
              @_ZN3geo4stepEib @llvm.ctlz.i32 %slot @log @numbered asm %long %doubled %less %flag …"#]],
    );
}

#[test]
fn the_type_that_an_operand_needs_comes_first() {
    for (line, first) in [
        ("%x = load i32, ‸", "ptr"),
        ("%x = fmul fast ‸", "float"),
        ("%x = select i1 %flag, <2 x i8> poison, ‸", "<2 x i8>"),
        ("%x = insertelement <2 x half> poison, ‸", "half"),
        ("switch i64 %long, ‸", "label"),
        ("switch i64 %long, label %x [ i64 0, label %x ‸", "i64"),
        ("call void @log(‸", "ptr"),
    ] {
        assert_eq!(labels_in(&typing(line), 22)[0], first, "{line}");
    }
}

#[test]
fn a_value_inserts_its_missing_type() {
    for (line, label, expected) in [
        ("store %lo‸", "%long", "store i64 %long\n"),
        ("%x = load i8, @ta‸", "@table", "%x = load i8, ptr @table\n"),
        ("br %‸", "%flag", "br i1 %flag\n"),
        ("call void @log(%‸", "%slot", "call void @log(ptr %slot\n"),
    ] {
        let (text, _) = choose(&typing(line), label);
        assert!(text.contains(expected), "{text}");
    }
    for line in ["%x = load %‸", "%x = call %‸", "%x = zext i1 %flag to %‸", "%x = add <2 x %‸"]
    {
        assert!(!labels_in(&typing(line), 22).contains(&"%long".into()), "{line}");
    }
}

#[test]
fn flags_are_valid_for_the_opcode() {
    let flags = |line| {
        let mut labels = labels_in(&typing(line), 22);
        labels.retain(|label| label.parse::<llvet_ir::Flag>().is_ok());
        labels.join(" ")
    };
    assert_eq!(flags("%x = add ‸"), "nuw nsw");
    assert_eq!(flags("%x = add nuw ‸"), "nsw");
    assert_eq!(flags("%x = icmp ‸"), "samesign");
}

#[test]
fn reserved_names_start_a_line() {
    assert_eq!(labels_in(&at_top_level("!llvm.mod‸"), 22)[0], "!llvm.module.flags");
    assert_eq!(labels_in(&at_top_level("@llvm.us‸"), 22)[0], "@llvm.used");
}

#[test]
fn attributes_are_valid_for_their_position() {
    let lines = [
        "de‸",
        "@g = ‸",
        "@g = global i32 0, ‸",
        "declare non‸",
        "declare void @f(ptr non‸",
        "declare void @f() non‸",
        "declare void @f() #‸",
        "attributes #1 = { \"frame‸\" }",
        "attributes #1 = { memory(‸",
        "attributes #1 = { memory(argmem: ‸",
        "declare void @f(ptr captures(‸",
        "@s = constant [2 x i8] c\"a‸",
        "@g = global i8 0, comdat(‸",
    ];
    check(
        at_top_level,
        &lines,
        expect![[r#"
            de‸
              declare define
            @g = ‸
              global constant alias ifunc external extern_weak private internal weak weak_odr …
            @g = global i32 0, ‸
              comdat section partition code_model align no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit sanitize_memtag !dbg …
            declare non‸
              nonnull noundef preserve_nonecc
            declare void @f(ptr non‸
              nonnull noundef readnone
            declare void @f() non‸
              nonlazybind nobuiltin nocreateundeforpoison nodivergencesource noinline noredzone noreturn nosync nounwind nosanitize_bounds …
            declare void @f() #‸
              #0
            attributes #1 = { "frame‸" }
              "frame-pointer"
            attributes #1 = { memory(‸
              none read write readwrite argmem inaccessiblemem errnomem target_mem0 target_mem1
            attributes #1 = { memory(argmem: ‸
              none read write readwrite
            declare void @f(ptr captures(‸
              none address address_is_null provenance read_provenance ret
            @s = constant [2 x i8] c"a‸
            @g = global i8 0, comdat(‸
              $shared"#]],
    );
}

#[test]
fn debug_info_completes_the_remaining_fields() {
    let lines = [
        "!9 = !DILo‸",
        "!9 = !DILocation(‸",
        "!9 = !DILocation(line: 1, ‸, scope: !4)",
        "!9 = !DILocation(scope: ‸",
        "!9 = !DIBasicType(encoding: DW_ATE_s‸",
        "!9 = !DISubprogram(flags: DIFlagPublic | DIFlagPro‸",
        "!9 = !DIExpression(DW_OP_pl‸",
        "!9 = !DIGlobalVariable(isLocal: ‸",
    ];
    check(
        at_top_level,
        &lines,
        expect![[r#"
        !9 = !DILo‸
          !DILocalVariable !DILocation !DICommonBlock !DIGlobalVariable !DIGlobalVariableExpression !DILexicalBlock !DILexicalBlockFile
        !9 = !DILocation(‸
          scope line column inlinedAt isImplicitCode atomGroup atomRank
        !9 = !DILocation(line: 1, ‸, scope: !4)
          column inlinedAt isImplicitCode atomGroup atomRank
        !9 = !DILocation(scope: ‸
          !4 !5 !DILexicalBlock !DILexicalBlockFile !DISubprogram
        !9 = !DIBasicType(encoding: DW_ATE_s‸
          DW_ATE_signed DW_ATE_signed_char DW_ATE_signed_fixed DW_ATE_ASCII DW_ATE_UCS DW_ATE_address DW_ATE_numeric_string DW_ATE_unsigned DW_ATE_unsigned_char DW_ATE_unsigned_fixed
        !9 = !DISubprogram(flags: DIFlagPublic | DIFlagPro‸
          DIFlagProtected DIFlagPrototyped DIFlagExportSymbols
        !9 = !DIExpression(DW_OP_pl‸
          DW_OP_plus DW_OP_plus_uconst DW_OP_APPLE_uninit DW_OP_GNU_implicit_pointer DW_OP_GNU_push_tls_address DW_OP_HP_fltconst4 DW_OP_HP_fltconst8 DW_OP_HP_is_value DW_OP_HP_tls DW_OP_LLVM_implicit_pointer …
        !9 = !DIGlobalVariable(isLocal: ‸
          true false"#]],
    );
}

#[test]
fn only_syntax_that_the_version_accepts_is_suggested() {
    for (text, label, first) in [
        (typing("%x = ptrto‸"), "ptrtoaddr", 22),
        (typing("%x = or ‸"), "disjoint", 18),
        (typing("%x = trunc ‸"), "nuw", 19),
        (typing("%x = atomicrmw ‸"), "usub_sat", 20),
        (typing("%x = add <2 x i8> ‸"), "splat", 18),
        (typing("#‸"), "#dbg_value", 19),
        (typing("call i8 @llvm.scm‸"), "@llvm.scmp", 19),
        (at_top_level("declare void @f() ‸"), "memory", 16),
        (at_top_level("declare preserve‸"), "preserve_nonecc", 19),
        (at_top_level("!9 = !DI‸"), "!DIFixedPointType", 21),
        (at_top_level("!9 = !DILocation(‸"), "atomGroup", 21),
    ] {
        let has_label =
            |version| labels_in(&text, version).iter().any(|available| available == label);
        assert!(has_label(first) && !has_label(first - 1), "{label}");
    }
}

#[test]
fn intrinsics_of_the_target_come_before_those_of_other_targets() {
    check(
        typing,
        &["call float @sqrt‸", "call void @llvm.aarch64.hin‸"],
        expect![[r#"
        call float @sqrt‸
          @llvm.sqrt @llvm.x86.avx.rsqrt.ps.256 @llvm.x86.avx10.mask.rsqrt.bf16.128 @llvm.x86.avx10.mask.rsqrt.bf16.256 @llvm.x86.avx10.mask.rsqrt.bf16.512 @llvm.x86.avx512.mask.sqrt.sd @llvm.x86.avx512.mask.sqrt.ss @llvm.x86.avx512.rsqrt14.pd.128 @llvm.x86.avx512.rsqrt14.pd.256 @llvm.x86.avx512.rsqrt14.pd.512 …
        call void @llvm.aarch64.hin‸
          @llvm.aarch64.hint @llvm.aarch64.sve.histcnt @llvm.aarch64.sve.ld1.gather.index @llvm.aarch64.sve.ld1.gather.sxtw.index @llvm.aarch64.sve.ld1.gather.uxtw.index @llvm.aarch64.sve.ld1q.gather.index @llvm.aarch64.sve.ldff1.gather.index @llvm.aarch64.sve.ldff1.gather.sxtw.index @llvm.aarch64.sve.ldff1.gather.uxtw.index @llvm.aarch64.sve.ldnt1.gather.index …"#]],
    );
    let on_arm = typing("call float @sqrt‸").replace("i686", "aarch64");
    assert!(labels_in(&on_arm, 22)[1].starts_with("@llvm.aarch64."));
}

#[test]
fn an_intrinsic_becomes_a_whole_call_and_is_declared() {
    let mut shown = Vec::new();
    for (line, label) in [
        ("%x = call i64 @llvm.ab‸", "@llvm.abs"),
        ("%x = llvm.ctpop.i16‸", "@llvm.ctpop.i16"),
        ("%x = call @llvm.ctl‸", "@llvm.ctlz.i32"),
        ("call i32 @memcp‸", "@llvm.memcpy"),
        ("@llvm.readcy‸", "@llvm.readcyclecounter"),
        ("%x = call i32 @llvm.um‸(i32 1, i32 2)", "@llvm.umin"),
        ("call void @lo‸", "@log"),
    ] {
        let (text, snippet) = choose(&typing(line), label);
        shown.extend(text.lines().filter(|line| !MODULE.contains(line)).map(str::to_owned));
        shown.extend(snippet.map(|snippet| format!("    ; {snippet}")));
    }
    expect![[r#"
          %x = call i64 @llvm.abs.i64(i64 %value, i1 false)
        declare i64 @llvm.abs.i64(i64, i1)
            ; @llvm.abs.i64(i64 ${1:%value}, i1 ${2:false})
          %x = call i16 @llvm.ctpop.i16(i16 %value)
        declare i16 @llvm.ctpop.i16(i16)
            ; call i16 @llvm.ctpop.i16(i16 ${1:%value})
          %x = call i32 @llvm.ctlz.i32(i32 %value, i1 false)
            ; i32 @llvm.ctlz.i32(i32 ${1:%value}, i1 ${2:false})
          call void @llvm.memcpy.p0.p0.i32(ptr %dest, ptr %source, i32 %length, i1 false)
        declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
            ; @llvm.memcpy.p0.p0.i32(ptr ${1:%dest}, ptr ${2:%source}, i32 ${3:%length}, i1 ${4:false})
          %result = call i64 @llvm.readcyclecounter()
        declare i64 @llvm.readcyclecounter()
            ; %${1:result} = call i64 @llvm.readcyclecounter()
          %x = call i32 @llvm.umin.i32(i32 1, i32 2)
        declare i32 @llvm.umin.i32(i32, i32)
          call void (ptr, ...) @log(ptr %format)
            ; @log(ptr ${1:%format})"#]].assert_eq(&shown.join("\n"));
}

#[test]
fn a_completed_call_is_valid() {
    let text = "define void @f(i64 %value) {\r\n  %x = call i64 @llvm.ab‸\r\n  ret void\r\n}";
    let (text, _) = choose(text, "@llvm.abs");
    assert_eq!(analyse(&text, 22).diagnostics().len(), 0, "{text}");
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    assert_eq!(
        choose("declare i16 @llvm.bsw‸", "@llvm.bswap").0,
        "declare i16 @llvm.bswap.i16(i16)"
    );
}

#[test]
fn names_from_the_file_are_escaped_in_snippets() {
    let text = "declare void @\"${1:x}\\\\\"(i8 %$HOME)\ndefine void @f() {\n  call void @‸\n}";
    let (_, snippet) = choose(text, r#"@"${1:x}\\""#);
    assert_eq!(snippet.unwrap(), r#"@"\${1:x\}\\\\"(i8 ${1:%\$HOME})"#);
}
