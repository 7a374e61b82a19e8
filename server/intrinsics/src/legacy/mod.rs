//! Old names and signatures that LLVM still accepts, and silently auto-upgrades while parsing.

mod arm;
mod downgrade;
mod form;
mod generic;
mod gpu;
mod other_targets;
mod outcome;
#[cfg(test)]
mod tests;
mod x86;
mod x86_removed;

use llvet_ir::{Operand, Type, TypeKind, Value, Version};

use crate::Intrinsic;
pub use downgrade::{Downgrade, OldArgument, find_downgrade, find_newer_definition};
pub use form::matches_name;
use form::{Form, Old};

/// The result of auto-upgrading a legacy form.
#[derive(Clone, Debug, PartialEq)]
pub struct Upgrade {
    /// The first version that auto-upgrades the form, or the oldest supported one.
    pub since: Version,
    pub change: Change,
    /// The callee after the upgrade, if the result is still one call.
    pub successor: Option<Intrinsic>,
    /// The function type after the [`Step`]s, if there are any.
    pub ty: Type,
    /// Whether the successor has that type.
    pub fits: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// A call of the successor, with the arguments after these steps.
    Call(&'static [Step]),
    /// A call of the successor, with arguments or the result converted to its types.
    Retyped,
    /// These instructions, the last of which yields the result. In them `{0}` is the first
    /// argument with its type and `{0.value}` without, `{result}` is the call's type,
    /// `{mask}` is that type with `i1` lanes, `{pair}` is a struct of that type and `i1`,
    /// `{previous}` is the value of the instruction before, and `{line0}` that of the first.
    Instructions(&'static [&'static str]),
    /// Other code, which depends on the types or the arguments; the text says which.
    Expanded(&'static str),
    /// `llvm.vector.splice.left`, or `.right` with the magnitude of a negative offset.
    Splice,
    /// A debug record such as `#dbg_value`.
    DebugRecord,
    Deleted,
}

/// One change to an argument list. Positions are those of the old list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Drop(usize),
    /// The argument is dropped, and LLVM aborts unless it is zero.
    DropZero(usize),
    Repeat(usize),
    Prepend(Filler),
    Append(Filler),
    /// The argument is dropped, and becomes the `align` attribute of the pointers.
    Align {
        argument: usize,
        pointers: &'static [usize],
    },
}

/// The constant that LLVM passes for a parameter that the old form lacks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Filler {
    False,
    True,
    Zero,
    Null,
    NoToken,
}

impl Filler {
    pub fn ty(self) -> Type {
        match self {
            Self::False | Self::True => Type::I1,
            Self::Zero => Type::I32,
            Self::Null => Type::PTR,
            Self::NoToken => Type::TOKEN,
        }
    }

    /// Whether `argument` is this constant.
    pub fn matches(self, argument: &Operand) -> bool {
        match self {
            Self::False | Self::Zero => argument.unsigned() == Some(0),
            Self::True => argument.unsigned() == Some(1),
            Self::Null => matches!(argument.value, Value::Null),
            Self::NoToken => matches!(argument.value, Value::None),
        }
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::False => "false",
            Self::True => "true",
            Self::Zero => "0",
            Self::Null => "null",
            Self::NoToken => "none",
        }
    }
}

/// Where an argument of the rewritten call comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Old(usize),
    Filler(Filler),
}

/// The arguments that result from applying `steps` to `count` old ones.
pub fn sources(steps: &[Step], count: usize) -> Vec<Source> {
    let mut sources: Vec<_> = (0..count).map(Source::Old).collect();
    for step in steps {
        match *step {
            Step::Drop(argument) | Step::DropZero(argument) | Step::Align { argument, .. } => {
                sources.retain(|source| *source != Source::Old(argument));
            }
            Step::Repeat(argument) => {
                if let Some(at) = sources.iter().position(|it| *it == Source::Old(argument)) {
                    sources.insert(at, Source::Old(argument));
                }
            }
            Step::Prepend(filler) => sources.insert(0, Source::Filler(filler)),
            Step::Append(filler) => sources.push(Source::Filler(filler)),
        }
    }
    sources
}

/// The type that results from applying `steps` to the function type `function`.
fn upgraded_type(steps: &[Step], function: &Type) -> Type {
    let TypeKind::Function { result, parameters, variadic } = function.kind() else {
        return function.clone();
    };
    let types = sources(steps, parameters.len()).into_iter().map(|source| match source {
        Source::Old(position) => parameters[position].clone(),
        Source::Filler(filler) => filler.ty(),
    });
    Type::function(result.clone(), types, *variadic)
}

/// The tables by namespace. The last matches every other name.
const NAMESPACES: &[(&str, &[&[Form]])] = &[
    ("llvm.x86.", &[x86::FORMS, x86_removed::FORMS]),
    ("llvm.arm.", &[arm::SHARED, arm::ARM]),
    ("llvm.aarch64.", &[arm::SHARED, arm::AARCH64]),
    ("llvm.nvvm.", &[gpu::NVVM]),
    ("llvm.amdgcn.", &[gpu::AMDGCN]),
    ("llvm.riscv.", &[other_targets::RISCV]),
    ("llvm.wasm.", &[other_targets::WASM]),
    ("llvm.", &[generic::FORMS]),
];

/// How `version` auto-upgrades the function with the full `name` (`llvm.ctlz.i32`) and type
/// `function`.
///
/// LLVM upgrades before it verifies, so a legacy form is exempt from the table's signature. A stale
/// suffix and a named struct as the result do not count as legacy forms, and give `None`.
pub fn upgrade(name: &[u8], function: &Type, version: Version) -> Option<Upgrade> {
    let TypeKind::Function { result, parameters, .. } = function.kind() else { return None };
    let old = Old { result, parameters };
    let (rest, mut forms) = forms_for(name)?;
    apply(forms.find(|form| form.matches(rest, &old, version))?, name, function, version)
}

/// How `version` rewrites a name that it no longer has, at whatever type. The suffix is optional.
pub fn upgrade_of_name(name: &[u8], version: Version) -> Option<Upgrade> {
    let (rest, mut forms) =
        forms_for(name).filter(|_| Intrinsic::lookup(name, version).is_none())?;
    let dotted = [rest, b"."].concat();
    let is_named = |form: &&Form| form.has_name(rest) || form.has_name(&dotted);
    apply(
        forms.find(|form| form.applies_to(version) && is_named(form))?,
        name,
        &Type::UNKNOWN,
        version,
    )
}

/// The intrinsics of `version` that a later one only renames to `successor`.
pub fn former_names(successor: Intrinsic, version: Version) -> impl Iterator<Item = Intrinsic> {
    let name = successor.name();
    forms_for(name.as_bytes()).into_iter().flat_map(move |(rest, forms)| {
        let namespace = &name[..name.len() - rest.len()];
        let renamed = forms.filter(move |form| {
            form.change == Some(Change::Call(&[])) && form.successor == name.strip_prefix("llvm.")
        });
        let names = renamed.flat_map(Form::names).map(move |old| format!("{namespace}{old}"));
        names.filter_map(move |old| Intrinsic::lookup(old.as_bytes(), version))
    })
}

/// The name without its namespace, and the forms of that namespace.
fn forms_for(name: &[u8]) -> Option<(&[u8], impl Iterator<Item = &'static Form>)> {
    NAMESPACES.iter().find_map(|(prefix, tables)| {
        Some((name.strip_prefix(prefix.as_bytes())?, tables.iter().copied().flatten()))
    })
}

fn apply(form: &Form, name: &[u8], function: &Type, version: Version) -> Option<Upgrade> {
    let change = form.change?;
    let successor = match (form.successor, change) {
        (Some(successor), _) => Intrinsic::lookup(format!("llvm.{successor}").as_bytes(), version),
        (None, Change::Call(_) | Change::Retyped) => namesake(name, version),
        (None, _) => None,
    };
    let ty = if let Change::Call(steps) = change {
        upgraded_type(steps, function)
    } else {
        function.clone()
    };
    let fits = successor.is_some_and(|successor| successor.signature().matches(&ty).is_some());
    Some(Upgrade { since: form.since, change, successor, ty, fits })
}

/// The current intrinsic of that name, which may have lost its overloads and so its suffix.
fn namesake(name: &[u8], version: Version) -> Option<Intrinsic> {
    let mut ends = std::iter::once(name.len()).chain(memchr::memrchr_iter(b'.', name));
    ends.find_map(|end| Intrinsic::lookup(&name[..end], version))
}
