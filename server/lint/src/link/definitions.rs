//! Two strong definitions of one symbol.

use llvet_ir::{GlobalKind, Linkage};
use llvet_verify::{Rule, Severity};

use super::comdats::ComdatOutcomes;
use super::group::{Dependency, Group, LinkedGlobal};
use super::{Conflict, Repair, Side};

pub static LINK_DUPLICATE: Rule = Rule {
    name: "link-duplicate",
    severity: Severity::Error,
    summary: "Two linked modules have a strong definition of one symbol.",
    explanation: "Keep one definition and declare the symbol in the other module. If each module \
        needs its own, make them `internal`. If either will do, make them `weak` or `linkonce_odr`.",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n@count = global i32 0\n;--- b.ll\n@count = global i32 0\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\n@count = global i32 0\n;--- b.ll\n@count = external global i32\n",
};

pub fn is_strong(linked: &LinkedGlobal) -> bool {
    linked.global.linkage() == Linkage::External && !linked.global.is_declaration()
}

pub fn check(group: &Group, globals: &[LinkedGlobal], output: &mut Vec<Conflict>) {
    let definitions = globals.iter().copied().filter(is_strong);
    if definitions.clone().nth(1).is_none() {
        return;
    }
    // A comdat of an aliasee can decide the result.
    group.record_dependency(Dependency::Headers);
    let mut outcomes = ComdatOutcomes::default();
    let mut prevailing: Option<LinkedGlobal> = None;
    for later in definitions {
        if outcomes.is_discarded(group, later) {
            continue;
        }
        prevailing = prevailing.filter(|&it| !outcomes.is_replaced(group, it, later.module.index));
        let Some(earlier) = prevailing else {
            prevailing = Some(later);
            continue;
        };
        let (name, first, second) = (&later.global.name, earlier.module.name, later.module.name);
        let message = format_args!("'@{name}' is defined in both {first} and {second}");
        output.push(Conflict::new(&LINK_DUPLICATE, message, [later, earlier].map(create_side)));
    }
}

fn create_side(linked: LinkedGlobal) -> Side {
    let name = &linked.global.name;
    let is_object = !matches!(linked.global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
    let linkages = [Linkage::Internal, Linkage::Weak].map(|it| Repair::set_linkage(name, it));
    let declaration = is_object.then(|| Repair::remove_definition(name));
    linked.create_side(None).with_repairs(linkages.into_iter().chain(declaration))
}
