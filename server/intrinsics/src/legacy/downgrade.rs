//! Inverts auto-upgrades: the form that an older version has for a call of a newer one.

use llvet_ir::{Type, Version};

use super::form::Form;
use super::{Change, Filler, Source, Step, forms_for, sources};
use crate::{FunctionType, Instance, Intrinsic};

/// A call that the newer version auto-upgrades back to the original one.
pub struct Downgrade {
    pub instance: Instance,
    /// `None` if the arguments keep their indices and are converted to the older types.
    pub arguments: Option<Vec<OldArgument>>,
    /// The indices of arguments that the older form lacks, with the value that each must have.
    pub dropped: Vec<(usize, Filler)>,
}

/// Where an argument of the older form comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OldArgument {
    /// The argument at this index.
    Existing(usize),
    /// The `align` attribute of the argument at this index.
    Alignment(usize),
    /// `-1`, the size of a lifetime marker that covers its whole object.
    WholeObject,
    /// `false`, the only value that the upgrade accepts.
    False,
}

/// The intrinsic `name` in the oldest version after `version` in which `ty` is an instance of it.
pub fn find_newer_definition(name: &[u8], ty: &Type, version: Version) -> Option<Intrinsic> {
    Version::all().filter(|&newer| newer > version).find_map(|newer| {
        let intrinsic = Intrinsic::lookup(name, newer)?;
        intrinsic.signature().matches(ty).map(|_| intrinsic)
    })
}

/// The equivalent in `version` of the instance `ty` of `intrinsic`, which is from a newer version.
pub fn find_downgrade(intrinsic: Intrinsic, ty: &Type, version: Version) -> Option<Downgrade> {
    let name = intrinsic.name();
    let namesake = Intrinsic::lookup(name.as_bytes(), version).filter(|old| old.name() == name);
    // An intrinsic that only gained a suffix has no legacy form.
    if let Some(downgrade) = namesake.and_then(|old| invert_steps(old, &[], ty)) {
        return Some(downgrade);
    }
    let (rest, forms) = forms_for(name.as_bytes())?;
    let namespace = &name[..name.len() - rest.len()];
    forms.filter(|form| form.since > version).find_map(|form| {
        let mut candidates = match form.successor {
            None if form.has_name(rest) || form.has_name(&[rest, b"."].concat()) => {
                Vec::from_iter(namesake)
            }
            Some(successor) if name.strip_prefix("llvm.") == Some(successor) => form
                .names()
                .filter_map(|old| {
                    Intrinsic::lookup(format!("{namespace}{old}").as_bytes(), version)
                })
                .collect(),
            _ => return None,
        }
        .into_iter();
        candidates.find_map(|old| invert_form(form, old, ty))
    })
}

fn invert_form(form: &Form, old: Intrinsic, ty: &Type) -> Option<Downgrade> {
    match form.change? {
        Change::Call(steps) => invert_steps(old, steps, ty),
        // Several old names can share one successor, and the types do not tell them apart.
        Change::Retyped if form.successor.is_none() => {
            let instance = old.infer(b"", std::slice::from_ref(ty));
            let count = |ty| FunctionType::of(ty).map(|function| function.parameters.len());
            (count(&instance.ty) == count(ty)).then_some(Downgrade {
                instance,
                arguments: None,
                dropped: Vec::new(),
            })
        }
        _ => None,
    }
}

fn invert_steps(old: Intrinsic, steps: &[Step], ty: &Type) -> Option<Downgrade> {
    let (function, old_count) = (FunctionType::of(ty)?, old.signature().parameters().len());
    let sources = sources(steps, old_count);
    let repeats_argument = steps.iter().any(|step| matches!(step, Step::Repeat(_)));
    if sources.len() != function.parameters.len() || repeats_argument {
        return None;
    }
    let find_index = |old_index| sources.iter().position(|it| *it == Source::Old(old_index));
    let find_argument = |old_index: usize| {
        let removed = steps.iter().find_map(|step| match *step {
            Step::Align { argument, pointers: &[pointer] } if argument == old_index => {
                Some((OldArgument::Alignment(find_index(pointer)?), Type::I32))
            }
            Step::Drop(index) if index == old_index && old.name().starts_with("llvm.lifetime.") => {
                Some((OldArgument::WholeObject, Type::I64))
            }
            Step::DropZero(index) if index == old_index => Some((OldArgument::False, Type::I1)),
            _ => None,
        });
        let kept = |index| (OldArgument::Existing(index), function.parameters[index].clone());
        removed.or_else(|| find_index(old_index).map(kept))
    };
    let (arguments, types): (Vec<_>, Vec<_>) =
        (0..old_count).map(find_argument).collect::<Option<_>>()?;
    let old_type = Type::function(function.result.clone(), types, function.variadic);
    let instance = old.instantiate(&old.signature().matches(&old_type)?)?;
    let dropped = sources.iter().enumerate().filter_map(|(index, source)| match *source {
        Source::Filler(filler) => Some((index, filler)),
        Source::Old(_) => None,
    });
    Some(Downgrade { instance, arguments: Some(arguments), dropped: dropped.collect() })
}
