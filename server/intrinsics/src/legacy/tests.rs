use super::*;
use crate::Intrinsic;

fn change(name: &str, result: &Type, parameters: &[Type], version: u8) -> Option<Change> {
    let function = Type::function(result.clone(), parameters.iter().cloned(), false);
    upgrade(name.as_bytes(), &function, Version::of(version)).map(|upgrade| upgrade.change)
}

#[test]
fn the_signature_distinguishes_an_old_form_from_the_current_one() {
    let name = "llvm.lifetime.start.p0";
    let dropped = Some(Change::Call(&[Step::Drop(0)]));
    assert_eq!(change(name, &Type::VOID, &[Type::I64, Type::PTR], 22), dropped);
    assert_eq!(change(name, &Type::VOID, &[Type::PTR], 22), None);
    assert_eq!(change(name, &Type::VOID, &[Type::I64, Type::PTR], 21), None);
}

#[test]
fn current_names_do_not_match_broader_rows() {
    for name in [
        "llvm.vector.splice.left.v4i32",
        "llvm.experimental.vector.extract.last.active.v4i32",
        "llvm.amdgcn.global.atomic.fmin.num.f32.p1",
        "llvm.x86.sse2.pmulh.w",
        "llvm.nvvm.barrier.cta.sync.all",
    ] {
        assert_eq!(change(name, &Type::I32, &[Type::I32], 22), None, "{name}");
    }
}

#[test]
fn the_upgrade_of_a_form_can_differ_between_versions() {
    let splice =
        |version| change("llvm.experimental.vector.splice.v4i32", &Type::I32, &[], version);
    assert_eq!(splice(18), None);
    assert_eq!(splice(19), Some(Change::Call(&[])));
    assert_eq!(splice(22), Some(Change::Splice));
}

#[test]
fn missing_parameters_are_handled() {
    assert_eq!(change("llvm.x86.sse41.dpps", &Type::VOID, &[], 22), None);
    assert!(change("llvm.x86.avx512.mask.padd.d.128", &Type::VOID, &[], 22).is_some());
}

#[test]
fn steps_give_the_new_type() {
    let old = Type::function(Type::VOID, [Type::PTR, Type::I8, Type::I64], false);
    let steps = [
        Step::Align { argument: 1, pointers: &[0] },
        Step::Repeat(2),
        Step::Prepend(Filler::Zero),
        Step::Append(Filler::False),
    ];
    assert_eq!(upgraded_type(&steps, &old).to_string(), "void (i32, ptr, i64, i64, i1)");
}

#[test]
fn no_current_intrinsic_is_a_legacy_form() {
    // LLVM still defines these, but auto-upgrades them anyway.
    let leftovers = ["llvm.dbg.", "llvm.x86.avx512.broadcastm", "llvm.arm.mve.vrintn"];
    for version in Version::all() {
        let mut checked_count = 0;
        for intrinsic in Intrinsic::all(version) {
            let example = intrinsic.infer(b"", &[]);
            let Some(name) = intrinsic.mangled_name(&example.overloads) else { continue };
            if !leftovers.iter().any(|start| intrinsic.name().starts_with(start)) {
                assert_eq!(upgrade(&name, &example.ty, version), None, "{}", intrinsic.name());
                checked_count += 1;
            }
        }
        let total = Intrinsic::all(version).count();
        assert!(checked_count > total * 99 / 100, "LLVM {version}: {checked_count} of {total}");
    }
}

#[test]
fn every_successor_exists() {
    let forms = NAMESPACES.iter().flat_map(|(_, tables)| tables.iter().copied().flatten());
    let successors = Vec::from_iter(forms.filter_map(|form| Some((form.successor?, form.since))));
    assert!(!successors.is_empty());
    for (successor, since) in successors {
        let name = format!("llvm.{successor}");
        let name_in_table = Intrinsic::lookup(name.as_bytes(), since).map(Intrinsic::name);
        assert_eq!(name_in_table, Some(name.as_str()));
    }
}
