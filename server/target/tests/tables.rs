//! Lookups in the generated tables.

use itertools::Itertools;
use llvet_ir::{DataLayout, Type, Version};
use llvet_target::{
    Architecture, FeatureTable, NameKind, OLDEST_PROBED, Requirement, Subtarget, Target, Triple,
    find_builtin_intrinsic, list_builtins,
};
use strum::IntoEnumIterator;

fn make_subtarget(triple: &str, cpu: &str, features: &str) -> Option<Subtarget> {
    Subtarget::new(&Triple::parse(triple), Version::of(22), cpu, features)
}

#[test]
fn variants_of_architectures_have_their_target() {
    for (name, expected) in [
        ("amd64", Some(Target::X86)),
        ("arm64_32", Some(Target::AArch64)),
        ("armv7l", Some(Target::Arm)),
        ("thumbebv7m", Some(Target::Arm)),
        ("thumbv8.1m.main", Some(Target::Arm)),
        ("spirv64v1.5", Some(Target::SpirV)),
        ("spir64", None),
    ] {
        assert_eq!(Architecture::find(name).unwrap().target, expected, "{name}");
    }
    for name in ["", "x86", "arm46", "armebeb", "thumb64"] {
        assert_eq!(Architecture::find(name), None, "{name}");
    }
}

#[test]
fn the_layout_depends_on_the_system_the_environment_and_the_version() {
    let find_layout =
        |triple, version| Triple::parse(triple).find_data_layout(Version::of(version));
    for (triple, version, expected_start) in [
        ("x86_64-apple-macosx14.0", 22, "e-m:o-p270"),
        ("x86_64-unknown-linux-gnux32", 22, "e-m:e-p:32:32"),
        ("x86_64-pc-windows-msvc-elf", 22, "e-m:e-p270"),
        ("mipsn32", 22, "E-m:e-p:32:32"),
        ("armebv7-unknown-none-eabi", 22, "E-m:e-p:32:32"),
        ("aarch64-unknown-linux-gnu", 19, "e-m:e-i8:8:32"),
        ("aarch64-unknown-linux-gnu", 20, "e-m:e-p270"),
    ] {
        assert!(find_layout(triple, version).unwrap().starts_with(expected_start), "{triple}");
    }
    assert!(find_layout("spirv64-intel-unknown", 22).unwrap().ends_with("-G1-P9-A0"));
    assert!(find_layout("spirv64-amd-amdhsa", 22).unwrap().ends_with("-G1-P4-A0"));
    assert!(find_layout("spirv64-unknown-unknown", 22).unwrap().ends_with("-G1"));
    assert_eq!(find_layout("spir64", 22), None);
}

#[test]
fn example_triples_have_their_target_and_a_valid_layout() {
    for target in Target::iter() {
        for triple in target.list_example_triples().map(Triple::parse) {
            assert_eq!(triple.target(), Some(target));
            for version in Version::all() {
                let layout = triple.find_data_layout(version).unwrap_or_default();
                assert_eq!(DataLayout::parse(layout.as_bytes(), version).1, [], "{layout}");
            }
        }
    }
}

#[test]
fn flags_apply_in_order_with_their_implications() {
    let has_avx =
        |cpu, features| make_subtarget("x86_64", cpu, features).unwrap().has_feature("avx");
    assert!(has_avx("haswell", "") && has_avx("", "+avx2") && has_avx("", "-avx,+avx2"));
    assert!(!has_avx("x86-64", "") && !has_avx("haswell", "-sse3") && !has_avx("", "+avx2,-avx"));
    assert!(make_subtarget("arm64", "apple-m1", "").unwrap().has_feature("dotprod"));
    assert!(make_subtarget("thumbv7a", "", "+crc").unwrap().has_feature("neon"));
    assert!(make_subtarget("x86_64", "skylak", "").is_none());
    assert!(make_subtarget("x86_64", "", "+avx51f").is_none());
}

#[test]
fn every_probed_target_has_a_default_cpu_in_every_version() {
    for target in Target::iter().filter(|target| target.has_subtargets()) {
        for version in Version::all() {
            let triple = Triple::parse(target.get_example_triple().unwrap());
            let is_probed = version >= OLDEST_PROBED;
            assert!(
                Subtarget::new(&triple, version, "", "").is_some() || !is_probed,
                "{target} {version}"
            );
            assert!(FeatureTable::get(target, version).names().is_sorted());
        }
    }
}

#[test]
fn requirements_name_only_known_features_and_cpus() {
    let mut requirement_count = 0;
    for version in Version::all().filter(|&version| version >= OLDEST_PROBED) {
        let rows = include_str!("../data/requirements.tsv").lines();
        for name in rows.filter_map(|row| row.split('\t').next()).dedup() {
            for requirement in Requirement::list(name, version) {
                let target = Target::of_intrinsic(name.as_bytes()).unwrap();
                let table = FeatureTable::get(target, version);
                let mut features = requirement.list_clauses().flatten();
                assert!(features.all(|feature| table.find_index(feature).is_some()), "{name}");
                assert_eq!(
                    requirement.list_cpus().is_empty(),
                    requirement.format_cpus().is_empty()
                );
                requirement_count += 1;
            }
        }
    }
    assert!(requirement_count > 10_000);
    for target in Target::iter() {
        for cpu in target.list_cpu_groups().iter().flat_map(|group| group.split(' ')) {
            assert!(target.find_versions(NameKind::Cpu, cpu).is_some(), "{cpu}");
        }
    }
}

#[test]
fn a_requirement_applies_to_all_overloads_with_its_element_types() {
    let find_clauses = |lanes, element: Type| {
        let vector = Type::vector(lanes, true, element);
        let overloads = [vector.clone(), vector, Type::I32];
        let requirement = Requirement::find("llvm.riscv.vadd", &overloads, Version::LATEST)?;
        Some(Vec::from_iter(requirement.list_clauses()))
    };
    assert_eq!(find_clauses(16, Type::I32), Some(vec![vec!["zve32x"]]));
    assert_eq!(find_clauses(8, Type::I64), Some(vec![vec!["zve64x"]]));
    assert_eq!(find_clauses(8, Type::integer(7)), None);
}

#[test]
fn builtins_are_found_in_both_directions() {
    assert_eq!(find_builtin_intrinsic("__builtin_ia32_pmaddwd256"), Some("llvm.x86.avx2.pmadd.wd"));
    assert_eq!(find_builtin_intrinsic("__builtin_rvv_vadd_vv"), Some("llvm.riscv.vadd"));
    assert_eq!(find_builtin_intrinsic("pmaddwd256"), None);
    assert!(list_builtins("llvm.aarch64.sve.saba").any(|name| name == "svaba_s8"));
}

/// LLVM selects some MVE intrinsics on a CPU with NEON by accident.
#[test]
fn mve_intrinsics_need_nothing_that_a_cpu_with_mve_lacks() {
    let subtarget = make_subtarget("thumbv8.1m.main", "cortex-m55", "").unwrap();
    let rows = include_str!("../data/requirements.tsv").lines();
    let names = rows.filter_map(|row| row.split('\t').next());
    let names = names.filter(|name| name.starts_with("llvm.arm.mve.")).collect_vec();
    assert!(names.len() > 100);
    for name in names {
        let mut requirements = Requirement::list(name, OLDEST_PROBED);
        assert!(requirements.all(|it| it.is_satisfied_by(&subtarget)), "{name}");
    }
}
