use itertools::Itertools;
use llvet_intrinsics::{
    FunctionType, Intrinsic, SignatureMismatch, align, find_mismatches, near_names,
};
use llvet_ir::{Name, Type, TypeKind, Version};

fn lookup(name: &str) -> Option<Intrinsic> {
    Intrinsic::lookup(name.as_bytes(), Version::LATEST)
}

fn function(result: &Type, parameters: &[Type]) -> Type {
    Type::function(result.clone(), parameters.iter().cloned(), false)
}

fn describe_inferred(name: &str, uses: &[Type]) -> String {
    let instance = lookup(name).unwrap().infer(name.as_bytes(), uses);
    format!("{}: {}", instance.name().unwrap(), instance.ty)
}

#[test]
fn llvm_22_is_complete() {
    let all = Intrinsic::all(Version::of(22)).collect_vec();
    assert_eq!(all.len(), 16_123);
    assert_eq!(all.iter().filter(|intrinsic| intrinsic.is_overloaded()).count(), 4_396);
}

#[test]
fn llvm_23_is_complete() {
    assert_eq!(Intrinsic::all(Version::of(23)).count(), 16_423);
}

#[test]
fn every_row_has_an_instance_that_round_trips() {
    let rows =
        Version::all().flat_map(|version| Intrinsic::all(version).map(move |row| (row, version)));
    for (intrinsic, version) in rows.filter(|(row, version)| row.versions().start() == version) {
        let instance = intrinsic.infer(b"", &[]);
        let name = instance.name().unwrap();
        assert_eq!(Intrinsic::lookup(intrinsic.name().as_bytes(), version), Some(intrinsic));
        assert_eq!(
            intrinsic.signature().matches(&instance.ty).as_ref(),
            Some(&instance.overloads),
            "{name}"
        );
        assert_eq!(intrinsic.suffix_types(name.bytes()), instance.overloads.to_vec(), "{name}");
    }
}

#[test]
fn lookup_does_not_backtrack() {
    for (name, expected) in [
        ("llvm.ctpop.banana", Some("llvm.ctpop")),
        ("llvm.smul.fix.x", Some("llvm.smul.fix")),
        ("llvm.smul.fix.sat.x", Some("llvm.smul.fix.sat")),
        ("llvm.smul.fix.s", None),
        ("llvm.smul.fix.", None),
        ("llvm.memcpy.element.p0", None),
        ("llvm.trap.i32", None),
        ("llvm.", None),
        ("llvm.zzz", None),
        ("ctpop", None),
    ] {
        assert_eq!(lookup(name).map(Intrinsic::name), expected, "{name}");
    }
}

#[test]
fn the_instance_follows_the_weight_of_evidence() {
    assert_eq!(
        describe_inferred("llvm.ctpop.i16", &[function(&Type::I16, &[Type::I32])]),
        "llvm.ctpop.i16: i16 (i16)"
    );
    assert_eq!(
        describe_inferred("llvm.ctpop", &[function(&Type::I16, &[Type::I32])]),
        "llvm.ctpop.i32: i32 (i32)"
    );
    assert_eq!(
        describe_inferred(
            "llvm.ctpop",
            &[function(&Type::I16, &[Type::I32]), function(&Type::I16, &[Type::I16])]
        ),
        "llvm.ctpop.i16: i16 (i16)"
    );
    assert_eq!(
        describe_inferred("llvm.smax.i16", &[function(&Type::I32, &[Type::I32, Type::I64])]),
        "llvm.smax.i32: i32 (i32, i32)"
    );
    assert_eq!(
        describe_inferred("llvm.sqrt.i64", &[function(&Type::I64, &[Type::I64])]),
        "llvm.sqrt.f64: double (double)"
    );
    assert_eq!(
        describe_inferred(
            "llvm.memset",
            &[function(&Type::VOID, &[Type::PTR, Type::I64, Type::I1])]
        ),
        "llvm.memset.p0.i64: void (ptr, i8, i64, i1)"
    );
}

#[test]
fn a_result_can_follow_a_later_parameter() {
    let (data, mask) = (Type::vector(2, true, Type::I32), Type::vector(2, true, Type::I1));
    let declared =
        function(&data, &[data.clone(), data.clone(), Type::METADATA, mask.clone(), Type::I32]);
    let instance = lookup("llvm.vp.icmp")
        .unwrap()
        .infer(b"llvm.vp.icmp.nxv2i32", std::slice::from_ref(&declared));
    assert_eq!(
        find_mismatches(FunctionType::of(&declared).unwrap(), instance.function()),
        [SignatureMismatch::Result { found: &data, expected: &mask }]
    );
}

#[test]
fn a_missing_or_extra_parameter_is_located_at_its_index() {
    let (short, long) =
        ([Type::PTR, Type::I64, Type::I1], [Type::PTR, Type::I8, Type::I64, Type::I1]);
    assert_eq!(align(&short, &long), [Some(0), None, Some(1), Some(2)]);
    assert_eq!(align(&long, &short), [Some(0), Some(2), Some(3)]);
    assert_eq!(align(&[Type::I8; 3], &[Type::I8; 2]), [Some(0), Some(1)]);
}

#[test]
fn aggregates_and_target_types_are_mangled() {
    let named = |name| Type::new(TypeKind::Named(name));
    let target = TypeKind::Target {
        name: (*b"spirv.Image").into(),
        types: [Type::VOID].into(),
        integers: [1, 0].into(),
    };
    for (ty, expected) in [
        (named("a.b".into()), Some("s_a.bs")),
        (Type::structure([Type::PTR, Type::array(2, Type::HALF)]), Some("sl_p0a2f16s")),
        (Type::new(target), Some("tspirv.Image_isVoid_1_0t")),
        (named(Name::Number(0)), None),
    ] {
        let name = lookup("llvm.ssa.copy").unwrap().mangled_name(&[ty]);
        assert_eq!(name, expected.map(|suffix| format!("llvm.ssa.copy.{suffix}").into_bytes()));
    }
}

#[test]
fn typed_pointers_in_a_suffix_parse_as_opaque() {
    let types = lookup("llvm.memcpy").unwrap().suffix_types(b"llvm.memcpy.p1s_struct.xs.p0i8.i64");
    assert_eq!(types, [Type::pointer(1), Type::PTR, Type::I64]);
}

#[test]
fn misspelt_names_are_corrected() {
    for (name, expected) in [
        ("llvm.ctpopp.i32", "llvm.ctpop.i32"),
        ("llvm.memcyp.p0.p0.i64", "llvm.memcpy.p0.p0.i64"),
        ("llvm.nvm.sad.ull", "llvm.nvvm.sad.ull"),
        ("llvm.va.start.p0", "llvm.va_start.p0"),
        ("llvm.trap.i32", "llvm.trap"),
        ("llvm.genx.rdregioni.i32", ""),
    ] {
        let near = near_names(name.as_bytes(), Version::LATEST);
        assert_eq!(
            near.iter().map(|near| String::from_utf8_lossy(&near.corrected)).join(" "),
            expected
        );
    }
}

#[test]
fn history_joins_versions_with_one_signature() {
    let eras = lookup("llvm.coro.end").unwrap().history();
    let eras =
        eras.iter().map(|era| format!("{era}: {}", era.intrinsic.signature().generic_form()));
    assert_eq!(
        eras.collect_vec(),
        ["15–17: i1 (ptr, i1)", "18–21: i1 (ptr, i1, token)", "22–23: void (ptr, i1, token)"]
    );
}

#[test]
fn an_intrinsic_is_described() {
    let compare = lookup("llvm.vp.icmp").unwrap();
    assert_eq!(compare.signature().generic_form(), "mask(T) (T, T, metadata, mask(T), i32)");
    assert_eq!(
        compare.documentation_url(),
        "https://llvm.org/docs/LangRef.html#llvm-vp-icmp-intrinsics"
    );
    let attributes = lookup("llvm.memset").unwrap().attributes();
    assert_eq!(
        attributes.function().join(" "),
        "memory(argmem:write) nocallback nofree nosync nounwind willreturn"
    );
    assert_eq!(
        attributes.immediates().iter().map(|immediate| immediate.parameter).collect_vec(),
        [3]
    );
}

#[test]
fn widening_floating_point_lanes_gives_integers() {
    let (floats, wide) = (Type::vector(4, false, Type::FLOAT), Type::vector(4, false, Type::I64));
    let signature = lookup("llvm.arm.neon.vqshiftnu").unwrap().signature();
    assert!(signature.matches(&function(&floats, &[wide.clone(), wide])).is_some());
}

#[test]
fn examples_are_valid_for_the_verifier() {
    assert_eq!(
        describe_inferred("llvm.vector.reduce.add", &[]),
        "llvm.vector.reduce.add.v4i32: i32 (<4 x i32>)"
    );
    assert_eq!(
        describe_inferred("llvm.vector.reduce.fmax", &[]),
        "llvm.vector.reduce.fmax.v4f32: float (<4 x float>)"
    );
}

#[test]
fn every_memory_attribute_parses() {
    let intrinsics = Version::all().flat_map(Intrinsic::all);
    let attributes = intrinsics.flat_map(|intrinsic| intrinsic.attributes().function());
    let memory = attributes.filter(|text| text.starts_with("memory(")).unique().collect_vec();
    assert!(memory.contains(&"memory(argmem:read)"));
    for text in memory {
        assert!(llvet_ir::MemoryEffects::parse(text).is_some(), "{text}");
    }
}
