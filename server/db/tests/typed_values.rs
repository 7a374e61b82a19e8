//! The typed values of instructions, attributes, globals and metadata.

use std::borrow::Cow;
use std::cmp::Ordering::{Equal, Greater, Less};

use llvet_db::Module;
use llvet_ir::*;
use strum::IntoEnumIterator;

fn lower_module(text: &str) -> Module {
    Module::new(text.as_bytes(), Version::LATEST)
}

fn read_attribute<T>(source_text: &str, read: impl FnOnce(&Attribute) -> T) -> T {
    let module = lower_module(&format!("attributes #0 = {{ {source_text} }}\n"));
    read(&module.view().group(0).unwrap()[0])
}

fn lower_statements(statements: &str) -> Body {
    let module = lower_module(&format!("define void @f() {{\n{statements}\nret void\n}}\n"));
    let view = module.view();
    view.lower_body(view.global(&"f".into()).unwrap().function().unwrap()).body
}

#[test]
fn the_opcode_selects_the_vocabulary_of_an_operation() {
    let body = lower_statements(
        "icmp ult i8 0, 1\nfcmp ult float 0.0, 1.0\nicmp olt i8 0, 1\n\
         atomicrmw uinc_wrap ptr null, i8 1 syncscope(\"\\61gent\") seq_cst",
    );
    let operations = body.instructions.iter().filter_map(|it| Some(it.details().operation?.value));
    assert_eq!(
        Vec::from_iter(operations),
        [
            Operation::ICmp(IntPredicate::Ult),
            Operation::FCmp(FloatPredicate::Ult),
            Operation::Unknown,
            Operation::AtomicRmw(AtomicOperation::UIncWrap)
        ]
    );
    assert_eq!(body.instructions[3].details().sync_scope.as_ref().unwrap().value, *"agent");
}

#[test]
fn float_predicates_hold_for_the_orderings_that_they_name() {
    for predicate in FloatPredicate::iter() {
        let name = predicate.to_string();
        let ordered = match &name[1..] {
            "eq" => [false, true, false],
            "ne" => [true, false, true],
            "gt" => [false, false, true],
            "ge" => [false, true, true],
            "lt" => [true, false, false],
            "le" => [true, true, false],
            _ => [name == "ord" || name == "true"; 3],
        };
        assert_eq!(
            [Less, Equal, Greater].map(|it| predicate.evaluate(Some(it))),
            ordered,
            "{name}"
        );
        assert_eq!(predicate.evaluate(None), name.starts_with(['u', 't']), "{name}");
    }
}

#[test]
fn memory_effects_have_an_access_for_each_location() {
    let text = "memory(read, argmem: readwrite, target_mem: none, target_mem1: write)";
    let effects = read_attribute(text, Attribute::memory_effects).unwrap();
    let accesses = MemoryLocation::iter().map(|it| effects.get_access(it).to_string());
    assert_eq!(Vec::from_iter(accesses), ["readwrite", "read", "read", "none", "write", "read"]);
    assert_eq!(MemoryEffects::parse(text), Some(effects));
    assert_eq!(
        read_attribute("argmemonly", Attribute::memory_effects),
        MemoryEffects::parse("memory(argmem: readwrite)")
    );
    for malformed in ["memory()", "memory(argmem: read, write)", "memory(heap: read)", "cold"] {
        assert_eq!(read_attribute(malformed, Attribute::memory_effects), None, "{malformed}");
    }
}

#[test]
fn captures_apply_to_the_return_value_unless_it_has_its_own() {
    use CaptureComponents as Components;
    for (text, other, returned) in [
        ("captures(address)", Components::ADDRESS, Components::ADDRESS),
        ("captures(ret: address, provenance)", Components::empty(), Components::all()),
        ("captures(read_provenance, ret: none)", Components::READ_PROVENANCE, Components::empty()),
    ] {
        let expected = Some(CaptureInfo { other, returned });
        assert_eq!(read_attribute(text, Attribute::capture_info), expected, "{text}");
    }
}

#[test]
fn float_classes_equal_their_masks() {
    for (words, mask) in [("nan inf", 519), ("nzero psub", 160), ("norm", 264), ("all", 1023)] {
        for text in [format!("nofpclass({words})"), format!("nofpclass({mask})")] {
            let classes = read_attribute(&text, Attribute::excluded_float_classes);
            assert_eq!(classes.map(|it| it.bits()), Some(mask), "{text}");
        }
    }
}

#[test]
fn ranges_keep_negative_and_wide_bounds() {
    assert_eq!(
        read_attribute("range(i128 -1, 18446744073709551616)", Attribute::range),
        Some(ConstantRange { bit_width: 128, lower: (-1).into(), upper: (1_u128 << 64).into() })
    );
    let get_ranges =
        |it: &Attribute| Vec::from_iter(it.initialized_ranges().unwrap().map(|it| it.value));
    assert_eq!(read_attribute("initializes((-4, 0), (8, 12))", get_ranges), [-4..0, 8..12]);
}

#[test]
fn keyword_arguments_are_typed() {
    assert_eq!(
        read_attribute("allockind(\"alloc,zeroed\")", Attribute::allocation_kind),
        Some(AllocationKind::ALLOC | AllocationKind::ZEROED)
    );
    assert_eq!(
        ["uwtable", "uwtable(sync)"].map(|it| read_attribute(it, Attribute::unwind_table_kind)),
        [Some(UnwindTableKind::Async), Some(UnwindTableKind::Sync)]
    );
    let float = DenormalMode { output: DenormalKind::PreserveSign, input: DenormalKind::Dynamic };
    assert_eq!(
        read_attribute(
            "denormal_fpenv(float: preservesign|dynamic)",
            Attribute::denormal_environment
        ),
        Some(DenormalEnvironment { default: None, float: Some(float) })
    );
}

#[test]
fn a_string_without_escapes_is_a_slice_of_the_module() {
    let module = lower_module("@g = thread_local(localexec) global i8 0, section \"data\"\n");
    let qualifiers = module.view().global(&"g".into()).unwrap().qualifiers.rare();
    let section = qualifiers.section.as_ref().unwrap();
    let Cow::Borrowed(bytes) = section.bytes() else { panic!("the section was copied") };
    assert!(std::ptr::eq(bytes, &module.text(section.span)[1..5]));
    assert_eq!(qualifiers.thread_local.unwrap().value, ThreadLocalMode::LocalExec);
}

#[test]
fn the_strings_of_module_assembly_are_joined() {
    let module = lower_module("module asm \"a\\\" \"\\42\"\n");
    assert_eq!(module.view().setting(Setting::Assembly).unwrap().value, *"a\\\nB");
}

#[test]
fn a_body_keeps_its_strings_after_its_module_is_dropped() {
    let body = lower_statements(
        "call void asm sideeffect \"nop\\0A\", \"~{memory}\"() [ \"tag\"() ]\n#dbg_label(!0, !1)",
    );
    let call = body.instructions[0].as_call().unwrap();
    let Value::InlineAssembly(assembly) = &call.callee.value else { panic!() };
    assert_eq!(assembly.template.value, *"nop\n");
    assert_eq!(assembly.constraints.value, *"~{memory}");
    assert!(assembly.has_side_effects && !assembly.aligns_stack);
    assert_eq!(call.details.bundles[0].tag.value, *"tag");
    assert_eq!(body.records[0].kind, Some(DebugRecordKind::Label));
}

#[test]
fn fields_hold_words_flags_booleans_and_integers() {
    let module = lower_module(
        "!0 = !DISubprogram(tag: DW_TAG_member, flags: DIFlagPublic | DIFlagVirtual, \
         spFlags: DISPFlagDefinition | 1, isLocal: true, value: -18446744073709551616)\n",
    );
    let [tag, flags, mixed_flags, boolean, integer] = &*module.view().node(0).unwrap().operands
    else {
        panic!()
    };
    assert_eq!(
        [tag, flags, mixed_flags].map(|it| it.unsigned_value()),
        [Some(13), Some(35), Some(9)]
    );
    assert!(matches!(flags.value, Metadata::Flags { .. }));
    assert!(matches!(boolean.value, Metadata::Boolean(true)));
    assert_eq!(integer.value.to_i128(), Some(-(1 << 64)));
}
