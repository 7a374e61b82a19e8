//! Selects one of the comdats with a name, as `llvm-link` does.

use llvet_ir::{Global, GlobalKind, Name, Operand, Selection, Symbol, Version};
use llvet_verify::{Rule, Severity};
use rustc_hash::FxHashMap;

use super::definitions::is_strong;
use super::equivalence::are_distinct_constants;
use super::group::{Dependency, Group, LinkedComdat, LinkedGlobal, Occurrences};
use super::reachability::is_copied_lazily;
use super::{Conflict, Repair};

pub static LINK_COMDAT: Rule = Rule {
    name: "link-comdat",
    severity: Severity::Error,
    summary: "Two linked modules have comdats with one name that cannot be merged.",
    explanation: "Their selection kinds must be equal, except that `any` combines with `largest`. \
        `exactmatch`, `samesize` and `largest` compare the variables that have the comdat's name.",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n$g = comdat samesize\n@g = global i32 0, comdat\n\
        ;--- b.ll\n$g = comdat samesize\n@g = global i64 0, comdat\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n$g = comdat samesize\n@g = global i32 0, comdat\n\
        ;--- b.ll\n$g = comdat samesize\n@g = global i32 1, comdat\n",
};

/// The first version that makes the private members of a discarded comdat `available_externally`.
const EXPORTS_PRIVATE_MEMBERS: Version = Version::of(18);

/// What happens to the members of a module's comdat when the module is linked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Added,
    Discarded,
    /// The members from earlier modules are discarded.
    Replaces,
}

pub fn check(group: &Group, Occurrences { comdats, .. }: &Occurrences, output: &mut Vec<Conflict>) {
    let is_uniformly = |selection| comdats.iter().all(|comdat| comdat.selection == selection);
    if comdats.len() > 1 && !is_uniformly(Selection::Any) && !is_uniformly(Selection::NoDeduplicate)
    {
        group.record_dependency(Dependency::Headers);
        select(group, comdats, output);
    }
}

/// The outcome for each of `comdats`, which have one name.
fn select(group: &Group, comdats: &[LinkedComdat], output: &mut Vec<Conflict>) -> Vec<Outcome> {
    let mut prevailing: Option<LinkedComdat> = None;
    let select_next = |&comdat| {
        let earlier = prevailing.filter(|&earlier| is_copied(group, earlier));
        let outcome = match earlier.map(|earlier| merge(group, earlier, comdat)) {
            None => Outcome::Added,
            Some(Ok(outcome)) => outcome,
            Some(Err(conflict)) => {
                output.push(*conflict);
                Outcome::Discarded
            }
        };
        if earlier.is_none() || outcome == Outcome::Replaces {
            prevailing = Some(comdat);
        }
        outcome
    };
    comdats.iter().map(select_next).collect()
}

/// By the name of a comdat, its outcome for each index of a module that has it.
#[derive(Default)]
pub struct ComdatOutcomes(FxHashMap<Name, Vec<(usize, Outcome)>>);

impl ComdatOutcomes {
    /// Whether `linked` is in a comdat that loses to that of an earlier module.
    pub fn is_discarded(&mut self, group: &Group, linked: LinkedGlobal) -> bool {
        self.list(group, linked).contains(&(linked.module.index, Outcome::Discarded))
    }

    /// Whether `linked` is in a comdat that loses to that of a later module, up to `last_index`.
    pub fn is_replaced(&mut self, group: &Group, linked: LinkedGlobal, last_index: usize) -> bool {
        let later_indices = linked.module.index + 1..=last_index;
        (self.list(group, linked).iter())
            .any(|(index, outcome)| later_indices.contains(index) && *outcome == Outcome::Replaces)
    }

    /// Whether `llvm-link` makes the `private` global `linked` `available_externally`, as it does if
    /// its comdat is discarded and no alias points into it.
    pub fn is_exported(&mut self, group: &Group, linked: LinkedGlobal) -> bool {
        let (source, name) = (linked.module.view.module(), &linked.global.name);
        let is_its_alias = |other: &Global| {
            let object = linked.module.resolve_alias(other);
            other.name != *name && object.is_some_and(|object| object.name == *name)
        };
        source.version() >= EXPORTS_PRIVATE_MEMBERS
            && self.is_discarded(group, linked)
            && !source.globals().any(is_its_alias)
    }

    /// Empty if `linked` is in no comdat.
    fn list(&mut self, group: &Group, linked: LinkedGlobal) -> &[(usize, Outcome)] {
        let Some(name) = linked.module.find_comdat_name(linked.global) else { return &[] };
        self.0.entry(name.clone()).or_insert_with(|| {
            let comdats = group.list_comdats(name);
            let outcomes = select(group, &comdats, &mut Vec::new());
            comdats.iter().map(|comdat| comdat.module.index).zip(outcomes).collect()
        })
    }
}

/// A comdat reaches the linked module only with one of its members.
fn is_copied(group: &Group, LinkedComdat { module, name, .. }: LinkedComdat) -> bool {
    let key =
        module.view.global(name).filter(|&global| is_strong(&LinkedGlobal { module, global }));
    key.is_some_and(|key| module.find_comdat_name(key) == Some(name))
        || group.is_copied(module, Symbol::Comdat(name))
}

fn merge(
    group: &Group,
    earlier: LinkedComdat,
    later: LinkedComdat,
) -> Result<Outcome, Box<Conflict>> {
    use Selection::{Any, ExactMatch, Largest, NoDeduplicate, SameSize};
    let (name, here, there) = (later.name, later.module.name, earlier.module.name);
    let create_conflict = |reason: String| {
        let sides = [later, earlier].map(|it| it.module.create_side(it.entity.span, "this comdat"));
        Box::new(Conflict::new(&LINK_COMDAT, format_args!("comdat '${name}' {reason}"), sides))
    };
    let selection = match (earlier.selection, later.selection) {
        (Any, Any) => return Ok(Outcome::Discarded),
        (NoDeduplicate, NoDeduplicate) => return Ok(Outcome::Added),
        (Any | Largest, Any | Largest) => Largest,
        (first, second) if first == second => first,
        (first, second) => {
            let mut conflict =
                create_conflict(format!("is '{second}' in {here}, but '{first}' in {there}"));
            for (side, other) in conflict.sides.iter_mut().zip([first, second]) {
                let (range, text) = (side.range.clone(), format!("${name} = comdat {other}"));
                side.repairs.push(Repair::replace(format!("Change to '{other}'"), range, text));
            }
            return Err(conflict);
        }
    };
    for comdat @ LinkedComdat { module, .. } in [earlier, later] {
        let key = module.view.global(name);
        let is_unused = key.is_some_and(is_copied_lazily)
            && std::ptr::eq(comdat.entity, earlier.entity)
            && !group.is_copied(module, Symbol::Global(name));
        let is_variable = key.and_then(|key| module.resolve_alias(key)).is_some_and(|object| {
            matches!(object.kind, GlobalKind::Variable { .. } | GlobalKind::Unknown)
        });
        if is_unused || !is_variable {
            let defect =
                if is_variable { "is dropped as unused from" } else { "is not a variable in" };
            return Err(create_conflict(format!(
                "of {here} and {there} is selected by '{selection}', but '@{name}' {defect} {}",
                module.name
            )));
        }
    }
    let [Some((old_size, old)), Some((new_size, new))] = [earlier, later].map(describe_key) else {
        return Ok(Outcome::Discarded);
    };
    match selection {
        Largest if new_size > old_size => Ok(Outcome::Replaces),
        SameSize if new_size != old_size => Err(create_conflict(format!(
            "is 'samesize', but '@{name}' has {new_size} bytes in {here} and {old_size} in {there}"
        ))),
        ExactMatch
            if old.is_some() != new.is_some()
                || old
                    .zip(new)
                    .is_some_and(|it| are_distinct_constants(&later.module.view, it.into())) =>
        {
            Err(create_conflict(format!(
                "is 'exactmatch', but '@{name}' has different initializers in {here} and {there}"
            )))
        }
        _ => Ok(Outcome::Discarded),
    }
}

/// The size in bytes and the initializer of the variable that has the name of `comdat`.
fn describe_key(
    LinkedComdat { module, name, .. }: LinkedComdat<'_>,
) -> Option<(u64, Option<&Operand>)> {
    let variable = module.resolve_alias(module.view.global(name)?).filter(|it| !it.is_broken())?;
    Some((module.view.layout(&variable.value_type)?.size, variable.operands().next()))
}
