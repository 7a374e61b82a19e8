//! What an alias or an ifunc can point to.

use llvet_ir::{
    Feature, Global, GlobalKind, Linkage, Name, Opcode, Operand, Preemption, Span, Type, TypeKind,
    Value, Visibility,
};
use rustc_hash::FxHashMap;

use super::linkage::may_be_zero;
use super::without_casts;
use crate::limits::MAX_POINTER_CASTS;
use crate::rules::metadata::module_flags;
use crate::rules::stop::{Checked, Reported};
use crate::{Checker, Facts, Rule, Severity};

pub static ALIAS_TARGET: Rule = Rule {
    name: "alias-target",
    severity: Severity::Error,
    summary: "An alias or an ifunc does not lead to a definition in this module.",
    explanation: "An alias is a second name for an address that is fixed here, so it cannot lead to \
        a declaration, to an alias that the linker may replace, or back to itself. An ifunc names \
        a defined function that returns a pointer.",
    wrong: "@g = external global i32\n@a = alias i32, ptr @g\n",
    right: "@g = global i32 0\n@a = alias i32, ptr @g\n",
};

/// An alias of another alias.
struct Link {
    from: Name,
    to: Name,
    span: Span,
}

fn check_types(checker: &Checker, global: &Global, target: &Operand) -> Checked {
    let (span, message) = match target.value {
        _ if global.value_type.value == Type::VOID => {
            (global.value_type.span, "'void' is only for results")
        }
        _ if target.is_unknown() => return Err(Reported),
        _ if target.ty.is_pointer() => return Ok(()),
        // The name rules report its type mismatch.
        Value::Global(_) => return Err(Reported),
        _ => (target.full_span(), "the target of an alias or ifunc must be a pointer"),
    };
    checker.report(&ALIAS_TARGET, span, message).stop()
}

fn fail(checker: &Checker, span: Span, target: &Global, reason: &str) -> Checked {
    let report = checker.report(&ALIAS_TARGET, span, format_args!("'@{}' {reason}", target.name));
    report.related(target.name_span, "it is here").stop()
}

pub fn check_alias(checker: &Checker, global: &Global, target: &Operand) -> Checked {
    check_types(checker, global, target)?;
    let direct = folded(target);
    let named =
        |operand: &Operand| checker.view.global(operand.global()?).filter(|it| !it.is_broken());
    let is_external_copy = global.linkage() == Linkage::AvailableExternally;
    let is_address = match &direct.value {
        Value::Global(_) => true,
        Value::Expression(expression) => {
            !is_external_copy
                && (expression.opcode == Opcode::AddrSpaceCast || !may_be_zero(checker, direct))
        }
        _ => false,
    };
    if !is_address {
        let more = if is_external_copy { "" } else { ", or an address computed from one" };
        let message = format_args!("this alias must point to a global{more}");
        return checker.report(&ALIAS_TARGET, target.span, message).stop();
    }
    let mut references = Vec::new();
    target.walk(&mut |inner| references.extend(named(inner).map(|other| (inner.span, other))));
    for (span, other) in references {
        let is_alias = matches!(other.kind, GlobalKind::Alias(_));
        let reason = match other.linkage() {
            Linkage::AvailableExternally if is_external_copy => None,
            _ if is_external_copy => Some("must be 'available_externally', as this alias is"),
            _ if other.is_defined_elsewhere() => {
                Some("is not defined here, so it can have no alias")
            }
            _ if is_alias && span == direct.span && is_replaceable(checker, other) => {
                Some("is an alias that the linker may replace, so it can have no alias")
            }
            _ => None,
        };
        reason.map_or(Ok(()), |reason| fail(checker, span, other, reason))?;
        if is_alias {
            checker.record(Link { from: global.name.clone(), to: other.name.clone(), span });
        }
    }
    Ok(())
}

fn is_replaceable(checker: &Checker, alias: &Global) -> bool {
    let qualifiers = &alias.qualifiers;
    let is_bound_here = alias.linkage().is_local()
        || qualifiers.preemption.is_some_and(|it| it.value == Preemption::DsoLocal)
        || qualifiers.visibility.is_some_and(|it| it.value != Visibility::Default);
    let allows_interposition = || {
        let flag = module_flags::find(checker.view, "SemanticInterposition").ok().flatten();
        flag.and_then(|flag| flag.operand()?.signed()).is_some_and(|value| value != 0)
    };
    matches!(alias.linkage(), Linkage::Weak | Linkage::Linkonce)
        || (!is_bound_here && allows_interposition())
}

/// LLVM's parser folds away no-op casts and offsets.
fn folded(target: &Operand) -> &Operand {
    without_casts(target).filter(|inner| inner.ty == target.ty).unwrap_or(target)
}

pub fn report_cycles(checker: &Checker, facts: &Facts) {
    let mut unvisited: FxHashMap<&Name, &Link> =
        facts.of::<Link>().map(|link| (&link.from, link)).collect();
    for start in facts.of::<Link>() {
        let (mut path, mut name) = (Vec::new(), &start.from);
        while let Some(link) = unvisited.remove(name) {
            path.push(link);
            name = &link.to;
        }
        let Some(first) = path.iter().position(|link| link.from == *name) else { continue };
        let message = format_args!("the alias '@{name}' leads back to itself");
        let report = checker.report(&ALIAS_TARGET, path[first].span, message);
        for link in &path[first + 1..] {
            report.related(link.span, format_args!("through '@{}'", link.from));
        }
    }
}

pub fn check_ifunc(checker: &Checker, global: &Global, target: &Operand) -> Checked {
    check_types(checker, global, target)?;
    let is_strict = checker.version().has(Feature::StrictResolvers);
    let mut operand = target;
    for _ in 0..MAX_POINTER_CASTS {
        let Some(name) = without_casts(operand).ok_or(Reported)?.global() else {
            if !is_strict && matches!(operand.value, Value::Expression(_)) {
                break;
            }
            let message = "the resolver of an ifunc must be a function";
            return checker.report(&ALIAS_TARGET, target.span, message).stop();
        };
        let resolver = checker.view.global(name).filter(|it| !it.is_broken()).ok_or(Reported)?;
        let reason = match (&resolver.kind, resolver.value_type.kind()) {
            (GlobalKind::Alias(next), _) => {
                operand = next;
                continue;
            }
            (GlobalKind::Function(_), _) if resolver.is_defined_elsewhere() => {
                "must be defined here to be a resolver"
            }
            (GlobalKind::Function(_), TypeKind::Function { result, .. })
                if is_strict && !result.is_pointer() =>
            {
                "must return a pointer to be a resolver"
            }
            (GlobalKind::Function(_), _) => break,
            _ => "must be a function to be a resolver",
        };
        return fail(checker, target.span, resolver, reason);
    }
    Ok(())
}
