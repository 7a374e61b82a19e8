//! The modules of the sweep: one intrinsic, declared and called, with its result in use.

use std::hash::BuildHasher;

use itertools::Itertools;
use llvet_intrinsics::{FunctionType, Instance, Intrinsic};
use llvet_ir::{Type, TypeKind, Version};
use rustc_hash::FxBuildHasher;

#[derive(Clone)]
pub struct Case {
    pub intrinsic: Intrinsic,
    /// It defines no name that another intrinsic's case does, so that many can be joined.
    pub text: String,
}

impl Case {
    /// The intrinsic with the table's signature.
    pub fn right(intrinsic: Intrinsic, seed: u64) -> Self {
        let instance = instance(intrinsic, seed);
        Self::new(&instance, &instance.ty)
    }

    /// The intrinsic with one type changed in the declaration and in the call. Which one, and to
    /// what, depends only on the name and the seed. An overloaded intrinsic may well accept the
    /// change.
    pub fn changed(intrinsic: Intrinsic, seed: u64) -> Self {
        let instance = instance(intrinsic, seed);
        let FunctionType { result, parameters, variadic } = instance.function();
        let mut types = [std::slice::from_ref(result), parameters].concat();
        let position = pick(intrinsic, (seed, "position"), types.len());
        types[position] = change(&types[position], &|count| pick(intrinsic, (seed, "type"), count));
        Self::new(
            &instance,
            &Type::function(types[0].clone(), types[1..].iter().cloned(), variadic),
        )
    }

    fn new(instance: &Instance, ty: &Type) -> Self {
        let intrinsic = instance.intrinsic;
        let name = instance.name_or_base();
        let FunctionType { result, parameters, variadic } =
            FunctionType::of(ty).expect("a function type");
        let (mut inputs, mut body) = (Vec::new(), String::new());
        let mut argument = |(index, ty): (usize, &Type)| {
            let immediates = intrinsic.attributes().immediates();
            let immediate = immediates.iter().find(|immediate| immediate.parameter == index);
            match (ty.kind(), immediate) {
                (TypeKind::Metadata, _) => {
                    format!("metadata {}", metadata(intrinsic, parameters.len() - index))
                }
                (TypeKind::Token, _) => "token none".into(),
                (TypeKind::Integer(_), Some(immediate)) => {
                    format!("{ty} {}", immediate.range.as_ref().map_or(1, |range| range.start))
                }
                (TypeKind::Float(_), Some(_)) => format!("{ty} zeroinitializer"),
                (TypeKind::X86Amx, _) => {
                    inputs.push(format!("<256 x i32> %tile{index}"));
                    body += &format!("  %a{index} = bitcast <256 x i32> %tile{index} to x86_amx\n");
                    format!("{ty} %a{index}")
                }
                _ => {
                    inputs.push(format!("{ty} %a{index}"));
                    format!("{ty} %a{index}")
                }
            }
        };
        let arguments = parameters.iter().enumerate().map(&mut argument).join(", ");
        let can_return =
            !matches!(result.kind(), TypeKind::Void | TypeKind::Token | TypeKind::X86Amx);
        let (returned, binding, value) =
            if can_return { (result, "%r = ", " %r") } else { (&Type::VOID, "", "") };
        let declared = FunctionType { result, parameters, variadic }.parameter_list();
        let called = if variadic { ty } else { result };
        let text = format!(
            "declare {result} @{name}({declared})\n\
             define {returned} @case.{}({}) {{\n\
             {body}  {binding}call {called} @{name}({arguments})\n  ret {returned}{value}\n}}\n",
            &intrinsic.name()["llvm.".len()..],
            inputs.join(", "),
        );
        Self { intrinsic, text }
    }
}

/// `from_end` is 1 for the last parameter.
fn metadata(intrinsic: Intrinsic, from_end: usize) -> &'static str {
    let name = intrinsic.name();
    match name {
        _ if name.contains(".constrained.") && from_end == 1 => "!\"fpexcept.strict\"",
        _ if name.contains(".constrained.fcmp") || name == "llvm.vp.fcmp" => "!\"olt\"",
        _ if name.contains(".constrained.") || name == "llvm.fptrunc.round" => "!\"round.upward\"",
        "llvm.convert.to.arbitrary.fp" if from_end == 2 => "!\"round.upward\"",
        _ if name.ends_with(".arbitrary.fp") => "!\"Float8E5M2\"",
        "llvm.vp.icmp" => "!\"slt\"",
        _ => "!{!\"agent\"}",
    }
}

pub fn all(version: Version, prefix: &str, make: impl Fn(Intrinsic) -> Case) -> Vec<Case> {
    Intrinsic::starting_with(prefix.as_bytes(), version).map(make).collect()
}

fn pick(intrinsic: Intrinsic, salt: (u64, &str), count: usize) -> usize {
    (FxBuildHasher.hash_one((intrinsic.name(), salt)) % count as u64) as usize
}

/// One of several instances, so that the relations are tested on scalable and floating-point
/// vectors too.
fn instance(intrinsic: Intrinsic, seed: u64) -> Instance {
    let suffixes = [".i32", ".i64", ".nxv4i32", ".v8i16", ".nxv2f64", ".v4f32"];
    let suffix = suffixes[pick(intrinsic, (seed, "suffix"), suffixes.len())];
    intrinsic.infer(format!("{}{suffix}", intrinsic.name()).as_bytes(), &[])
}

pub fn change(ty: &Type, pick: &dyn Fn(usize) -> usize) -> Type {
    let scalars = [Type::I1, Type::I16, Type::I32, Type::I64, Type::FLOAT, Type::DOUBLE];
    let mut choices = scalars.map(|scalar| ty.with_scalar(&scalar)).to_vec();
    match ty.kind() {
        TypeKind::Struct { fields, .. } if !fields.is_empty() => {
            let mut fields = fields.to_vec();
            let index = pick(fields.len());
            fields[index] = change(&fields[index], pick);
            return Type::structure(fields);
        }
        &TypeKind::Vector { lanes, scalable, ref element } => choices.extend([
            Type::vector(lanes * 2, scalable, element.clone()),
            Type::vector(lanes, !scalable, element.clone()),
            element.clone(),
        ]),
        TypeKind::Pointer(space) => choices.extend(vec![Type::pointer(space + 1); 3]),
        TypeKind::Integer(_) | TypeKind::Float(_) => {
            choices.extend([Type::vector(2, false, ty.clone()), Type::PTR])
        }
        _ => {}
    }
    choices.retain(|choice| choice != ty);
    choices[pick(choices.len())].clone()
}
