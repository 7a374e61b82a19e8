//! Globals with `appending` linkage, whose arrays the linker concatenates.

use llvet_ir::{
    Global, GlobalKind, Linkage, Quoted, Span, Symbol, TypeKind, UnnamedAddress, Visibility,
};
use llvet_verify::{Rule, Severity};

use super::Conflict;
use super::comdats::ComdatOutcomes;
use super::equivalence::are_isomorphic;
use super::group::{Group, LinkedGlobal, Occurrences};
use super::reachability::is_copied_lazily;

pub static LINK_APPENDING: Rule = Rule {
    name: "link-appending",
    severity: Severity::Error,
    summary: "Two linked modules have `appending` arrays with one name that cannot be joined.",
    explanation: "Both must be `appending`, and agree in their element type, constness, alignment, \
        visibility, `unnamed_addr`, section and address space.",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n@list = appending global [1 x i32] [i32 1]\n\
        ;--- b.ll\n@list = appending global [1 x i64] [i64 2]\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n@list = appending global [1 x i32] [i32 1]\n\
        ;--- b.ll\n@list = appending global [1 x i32] [i32 2]\n",
};

pub fn is_appending(linked: &LinkedGlobal) -> bool {
    linked.global.linkage() == Linkage::Appending
}

pub fn check(group: &Group, occurrences: &Occurrences, output: &mut Vec<Conflict>) {
    let Occurrences { globals, private_members, .. } = occurrences;
    let Some(&first) = globals.iter().find(|it| is_appending(it)) else { return };
    let mut outcomes = ComdatOutcomes::default();
    for &other in
        globals.iter().chain(private_members).filter(|it| it.module.index != first.module.index)
    {
        let (name, global) = (&other.global.name, other.global);
        let is_earlier = other.module.index < first.module.index;
        let is_matched = match global.linkage() {
            Linkage::Private => outcomes.is_exported(group, other),
            _ => !is_earlier || !outcomes.is_replaced(group, other, first.module.index),
        };
        if !is_matched
            || global.is_declaration()
            || is_earlier
                && is_copied_lazily(global)
                && !group.is_copied(other.module, Symbol::Global(name))
        {
            continue;
        }
        let pairs = list_properties(global).into_iter().zip(list_properties(first.global));
        let mut differences = pairs.filter(|(left, right)| left.0 != right.0);
        let Some((left, right)) = differences.next().or_else(|| compare_elements([other, first]))
        else {
            continue;
        };
        let (here, there) = (other.module.name, first.module.name);
        let cause = match global.linkage() {
            Linkage::Private => "; llvm-link matches it by name because its comdat is discarded",
            _ => "",
        };
        let message =
            format_args!("'@{name}' has {} in {here}, but {} in {there}{cause}", left.0, right.0);
        let sides = [other.create_side(left.1), first.create_side(right.1)];
        output.push(Conflict::new(&LINK_APPENDING, message, sides));
    }
}

/// A description that is equal for compatible globals, and the span of its text, if it has any.
type Property = (String, Option<Span>);

fn list_properties(global: &Global) -> [Property; 7] {
    let (qualifiers, rare) = (&global.qualifiers, global.qualifiers.rare());
    let is_constant = matches!(global.kind, GlobalKind::Variable { is_constant: true, .. });
    let describe = |absent: &str, present: Option<(String, Span)>| {
        present.map_or((absent.to_owned(), None), |(text, span)| (text, Some(span)))
    };
    let visibility = qualifiers.visibility.filter(|it| it.value != Visibility::Default);
    let unnamed_address =
        qualifiers.unnamed_address.filter(|it| it.value == UnnamedAddress::Global);
    let section = rare.section.as_ref().filter(|it| !it.is_empty());
    let address_space = global.ty.address_space().unwrap_or_default();
    [
        (format!("'{}' linkage", global.linkage()), qualifiers.linkage.map(|it| it.span)),
        (format!("the keyword '{}'", if is_constant { "constant" } else { "global" }), None),
        describe(
            "no alignment",
            qualifiers.alignment.map(|it| (format!("alignment {}", it.value), it.span)),
        ),
        describe(
            "default visibility",
            visibility.map(|it| (format!("'{}' visibility", it.value), it.span)),
        ),
        describe("no 'unnamed_addr'", unnamed_address.map(|it| ("'unnamed_addr'".into(), it.span))),
        describe(
            "no section",
            section.map(|it| (format!("section {}", Quoted(&it.bytes())), it.span)),
        ),
        (format!("address space {address_space}"), rare.address_space.map(|it| it.span)),
    ]
}

fn compare_elements(globals: [LinkedGlobal; 2]) -> Option<(Property, Property)> {
    let [left, right] = globals.map(|it| match it.global.value_type.kind() {
        TypeKind::Array { element, .. } => Some(element),
        _ => None,
    });
    let elements = [left?, right?];
    // The linker maps a named struct only to another named one.
    let is_named = elements.map(|it| matches!(it.without_arrays().kind(), TypeKind::Named(_)));
    let describe = |index: usize| {
        let span = globals[index].global.value_type.span;
        (format!("elements of type '{}'", elements[index]), Some(span))
    };
    (is_named[0] != is_named[1] || !are_isomorphic(globals.map(|it| &it.module.view), elements))
        .then(|| (describe(0), describe(1)))
}
