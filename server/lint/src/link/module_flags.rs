//! Merges `!llvm.module.flags`, as `llvm-link` does.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use bstr::ByteSlice;
use llvet_ir::flag_behavior::{ERROR, MAXIMUM, MINIMUM, OVERRIDE, REQUIRE, WARNING};
use llvet_ir::{Metadata, MetadataOperand, NodeKind, Operand, Span, Symbol};
use llvet_verify::limits::MAX_METADATA_CHAIN;
use llvet_verify::rules::{ModuleFlag, list_module_flags};
use llvet_verify::{Rule, Severity};
use rustc_hash::FxHashMap;

use super::equivalence::are_distinct_constants;
use super::group::{Group, LinkedModule, Member};
use super::{Conflict, Repair};

pub static LINK_MODULE_FLAG: Rule = Rule {
    name: "link-module-flag",
    severity: Severity::Error,
    summary: "Two linked modules have module flags with one name that cannot be merged.",
    explanation: "Their behaviors must be equal, except that 4 (override) combines with any, and 2 \
        (warning) with 7 (maximum) and 8 (minimum). With 1 (error) or 4 on both sides the values \
        must be equal too, and with 2 a difference is a warning. The merged value must satisfy \
        each flag with behavior 3 (require).",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n\
        ;--- b.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 2}\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n\
        ;--- b.ll\n!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n",
};

const BEHAVIOR_NAMES: [&str; 8] =
    ["error", "warning", "require", "override", "append", "append unique", "maximum", "minimum"];

#[derive(Clone, Copy)]
struct LinkedFlag<'a> {
    module: &'a LinkedModule<'a>,
    flag: &'a ModuleFlag<'a>,
}

/// The state of one flag in the linked module.
struct Merged<'a> {
    /// The flag whose behavior it has.
    behavior: LinkedFlag<'a>,
    /// The flag whose value it has.
    value: LinkedFlag<'a>,
    /// The module that changed the value otherwise: by appending, or by lacking a minimum.
    change: Option<Location<'a>>,
}

type Location<'a> = (&'a LinkedModule<'a>, Span);

impl<'a> LinkedFlag<'a> {
    fn locate_value(self) -> Location<'a> {
        (self.module, self.flag.value.span)
    }
}

pub fn check(members: &[Member], output: &mut Vec<Conflict>) {
    // Flags are upgraded by the version that links them, which must be able to read every member.
    let Some(version) = members.iter().map(|it| it.module.version()).max() else { return };
    let upgraded = Vec::from_iter(members.iter().map(|member| {
        let mut module = Cow::Borrowed(member.module);
        if module.version() != version {
            module.to_mut().set_version(version);
        }
        module
    }));
    let members =
        members.iter().zip(&upgraded).map(|(it, module)| Member { name: it.name, module });
    merge_all(&Group::new(&Vec::from_iter(members)), output);
}

fn merge_all(group: &Group, output: &mut Vec<Conflict>) {
    let lists = Vec::from_iter(group.modules.iter().map(|module| list_module_flags(&module.view)));
    let mut merged: FxHashMap<&[u8], Merged> = FxHashMap::default();
    let mut requirements = Vec::new();
    for (module, flags) in group.modules.iter().zip(&lists) {
        let is_first = merged.is_empty();
        for flag in flags {
            let later = LinkedFlag { module, flag };
            if flag.behavior == REQUIRE {
                requirements.push(later);
                continue;
            }
            match merged.entry(&flag.name) {
                Entry::Occupied(entry) => output.extend(merge(entry.into_mut(), later)),
                Entry::Vacant(entry) => {
                    let is_zeroed = flag.behavior == MINIMUM && !is_first;
                    let change = lists
                        .iter()
                        .zip(&group.modules)
                        .find_map(|(flags, module)| Some((module, flags.first()?.value.span)));
                    let change = change.filter(|_| is_zeroed && get_integer(later) != Some(0));
                    entry.insert(Merged { behavior: later, value: later, change });
                }
            }
        }
        // An empty list of flags lacks each minimum, but a module without a list is skipped.
        let list = module.view.definition(Symbol::NamedMetadata(&"llvm.module.flags".into()));
        if let Some(list) = list.filter(|_| !requirements.is_empty()) {
            for (name, state) in &mut merged {
                let is_zeroed = state.behavior.flag.behavior == MINIMUM
                    && get_integer(state.value) != Some(0)
                    && flags.iter().all(|flag| flag.name != *name);
                state.change = state.change.or(is_zeroed.then_some((module, list.name_span)));
            }
        }
        requirements.retain(|&requirement| {
            let conflict = check_requirement(requirement, &merged);
            let is_met = conflict.is_none();
            output.extend(conflict);
            is_met
        });
    }
}

fn merge<'a>(merged: &mut Merged<'a>, later: LinkedFlag<'a>) -> Option<Conflict> {
    let (earlier, old_behavior) = (merged.value, merged.behavior.flag.behavior);
    // The verifier reports a flag that one module lists twice.
    if earlier.module.index == later.module.index {
        return None;
    }
    let severity = match (old_behavior, later.flag.behavior) {
        (OVERRIDE, OVERRIDE) | (ERROR, ERROR) => Some(Severity::Error),
        (OVERRIDE, _) => None,
        (_, OVERRIDE) => {
            *merged = Merged { behavior: later, value: later, change: None };
            None
        }
        (WARNING, WARNING) => Some(Severity::Warning),
        (WARNING, limit @ (MAXIMUM | MINIMUM))
        | (limit @ (MAXIMUM | MINIMUM), WARNING)
        | (limit @ MAXIMUM, MAXIMUM)
        | (limit @ MINIMUM, MINIMUM) => {
            // `llvm-link` crashes on the limit of an integer and other metadata.
            if [earlier, later].iter().any(|it| it.flag.value.operand().is_none()) {
                return Some(report_values([later, earlier]));
            }
            let (old, new) = (get_integer(earlier), get_integer(later));
            if limit == MAXIMUM && new > old || limit == MINIMUM && new < old {
                merged.value = later;
            }
            if old_behavior == WARNING {
                merged.behavior = later;
            }
            (old_behavior != later.flag.behavior).then_some(Severity::Warning)
        }
        (old, new) if old == new => {
            let appended = later.module.view.resolve(later.flag.value);
            merged.change = merged.change.or(appended.map(|_| later.locate_value()));
            None
        }
        _ => return Some(report_behaviors([later, merged.behavior])),
    };
    let severity = severity.filter(|_| do_flags_differ([earlier, later]))?;
    Some(Conflict { severity, ..report_values([later, earlier]) })
}

fn check_requirement(
    requirement: LinkedFlag,
    merged: &FxHashMap<&[u8], Merged>,
) -> Option<Conflict> {
    let module = requirement.module;
    let [key, required] = &*module.view.resolve(requirement.flag.value)?.operands else {
        return None;
    };
    let name = key.metadata_string()?.bytes();
    let Merged { value, change, .. } = merged.get(&*name)?;
    let operands = [(module, required), (value.module, value.flag.value)];
    let is_overridden = || {
        value.module.index != module.index
            && do_operands_differ(operands, &mut { MAX_METADATA_CHAIN })
    };
    let (cause, cause_span) = change.or(is_overridden().then(|| value.locate_value()))?;
    let message = format_args!(
        "{} requires the module flag '{}' to be '{}', but linking with {} changes it",
        module.name,
        name.as_bstr(),
        module.view.text(required.span),
        cause.name,
    );
    let sides = [
        module.create_side(required.span, "required here"),
        cause.create_side(cause_span, "changed by this module's flags"),
    ];
    (cause.index != module.index).then(|| Conflict::new(&LINK_MODULE_FLAG, message, sides))
}

fn report_behaviors(flags: [LinkedFlag; 2]) -> Conflict {
    let describe = |LinkedFlag { flag, .. }| {
        format!("behavior {} ({})", flag.behavior, BEHAVIOR_NAMES[flag.behavior as usize - 1])
    };
    let texts = flags.map(|it| Some(format!("i32 {}", it.flag.behavior)));
    report(flags, flags.map(describe), flags.map(|it| it.flag.behavior_span), texts)
}

fn report_values(flags: [LinkedFlag; 2]) -> Conflict {
    let texts = flags.map(|it| it.module.view.text(it.flag.value.span).to_string());
    let descriptions = texts.each_ref().map(|text| format!("the value '{text}'"));
    // The number of a node means nothing in another module.
    let is_portable = flags.map(|it| it.module.view.resolve(it.flag.value).is_none());
    let texts = [0, 1].map(|index| is_portable[index].then(|| texts[index].clone()));
    report(flags, descriptions, flags.map(|it| it.flag.value.span), texts)
}

/// `texts` are what each span could be replaced with in the other module.
fn report(
    flags: [LinkedFlag; 2],
    [actual, expected]: [String; 2],
    spans: [Span; 2],
    texts: [Option<String>; 2],
) -> Conflict {
    let sides = [0, 1].map(|index| {
        let side = flags[index].module.create_side(spans[index], "set here");
        let repair = (texts[1 - index].clone())
            .map(|text| Repair::replace(format!("Change to '{text}'"), side.range.clone(), text));
        side.with_repairs(repair)
    });
    let (name, [here, there]) = (flags[0].flag.name.as_bstr(), flags.map(|it| it.module.name));
    let message =
        format_args!("the module flag '{name}' has {actual} in {here}, but {expected} in {there}");
    Conflict::new(&LINK_MODULE_FLAG, message, sides)
}

fn get_integer(linked: LinkedFlag) -> Option<u128> {
    linked.flag.value.operand().and_then(Operand::unsigned)
}

fn do_flags_differ(flags: [LinkedFlag; 2]) -> bool {
    // LLVM upgrades these two values before it compares them.
    match &*flags[0].flag.name {
        b"Objective-C Garbage Collection" => {
            let [left, right] = flags.map(|it| get_integer(it).map(|value| value as u8));
            left != right
        }
        b"Objective-C Image Info Section" => {
            let [left, right] =
                flags.map(|it| it.flag.value.string().map(|text| text.bytes().replace(" ", "")));
            left != right
        }
        _ => do_operands_differ(flags.map(|it| (it.module, it.flag.value)), &mut {
            MAX_METADATA_CHAIN
        }),
    }
}

/// Whether the operands of two modules are provably not the same uniqued metadata.
fn do_operands_differ(
    operands: [(&LinkedModule, &MetadataOperand); 2],
    remaining_steps: &mut usize,
) -> bool {
    let [(left_module, left), (right_module, right)] = operands;
    match (&left.value, &right.value) {
        (Metadata::Value(left), Metadata::Value(right)) => {
            are_distinct_constants(&left_module.view, [left, right])
        }
        (Metadata::String(left), Metadata::String(right)) => left != right,
        (
            Metadata::Reference(_) | Metadata::Node(_),
            Metadata::Reference(_) | Metadata::Node(_),
        ) => {
            let nodes = left_module.view.resolve(left).zip(right_module.view.resolve(right));
            let nodes = nodes.filter(|(left, right)| !left.is_broken && !right.is_broken);
            let Some((left, right)) = nodes.filter(|_| *remaining_steps > 0) else { return false };
            *remaining_steps -= 1;
            let mut pairs = left.operands.iter().zip(&right.operands);
            left.is_distinct
                || right.is_distinct
                || left.kind != right.kind
                || left.kind == NodeKind::Tuple
                    && (left.operands.len() != right.operands.len()
                        || pairs.any(|(left, right)| {
                            let operands = [(left_module, left), (right_module, right)];
                            do_operands_differ(operands, remaining_steps)
                        }))
        }
        (left, right) => std::mem::discriminant(left) != std::mem::discriminant(right),
    }
}
