//! The reserved global arrays: constructors, destructors and the lists of used globals.

use llvet_db::StructBody;
use llvet_ir::{Feature, Global, GlobalKind, Linkage, Name, Operand, Span, Type, TypeKind, Value};

use super::{signed_constructors, without_casts};
use crate::rules::stop::Checked;
use crate::{Checker, Rule, Safety, Severity};

pub static RESERVED_GLOBAL: Rule = Rule {
    name: "reserved-global",
    severity: Severity::Error,
    summary: "`@llvm.used`, `@llvm.global_ctors` or one of their like has the wrong form.",
    explanation: "These are `appending` arrays that nothing refers to. `@llvm.global_ctors` and \
        `@llvm.global_dtors` hold `{ i32, ptr, ptr }`: a priority, a function, and its data or \
        `null`. `@llvm.used` and `@llvm.compiler.used` list named variables, functions and aliases.",
    wrong: "@g = global i32 0\n@llvm.used = global [1 x ptr] [ptr @g]\n",
    right: "@g = global i32 0\n@llvm.used = appending global [1 x ptr] [ptr @g]\n",
};

#[derive(Clone, Copy)]
enum List {
    Functions,
    Used,
}

fn list_named(name: &Name) -> Option<List> {
    match name.bytes() {
        b"llvm.global_ctors" | b"llvm.global_dtors" => Some(List::Functions),
        b"llvm.used" | b"llvm.compiler.used" => Some(List::Used),
        _ => None,
    }
}

/// Checks a use of a global whose name starts with `llvm.`, outside metadata.
pub fn check_use(checker: &Checker, name: &Name, span: Span) {
    if list_named(name).is_some()
        && checker.version().has(Feature::UnusableLists)
        && checker
            .view
            .global(name)
            .is_some_and(|it| matches!(it.kind, GlobalKind::Variable { .. }))
    {
        let message = format_args!("'@{name}' is a note to the compiler, and has no address");
        checker.report(&RESERVED_GLOBAL, span, message);
    }
}

pub fn check(checker: &Checker, global: &Global, initializer: Option<&Operand>) -> Checked {
    let Some(list) = list_named(&global.name) else { return Ok(()) };
    let (name, value_type) = (&global.name, global.value_type.as_ref());
    if initializer.is_some() && global.linkage() != Linkage::Appending {
        return report_linkage(checker, global);
    }
    let TypeKind::Array { element, .. } = value_type.kind() else { return Ok(()) };
    let expected = match list {
        List::Used if element.is_pointer() => {
            return initializer.map_or(Ok(()), |members| check_members(checker, global, members));
        }
        List::Used => "pointers".into(),
        List::Functions => {
            let function = Type::pointer(checker.view.data_layout().program_space);
            match checker.view.struct_body(element) {
                Some(StructBody::Unknown) => return Ok(()),
                Some(StructBody::Fields { fields: [priority, callee, data], .. })
                    if priority == Type::I32 && callee == function && data.is_pointer() =>
                {
                    return initializer.map_or(Ok(()), |entries| {
                        signed_constructors::check(checker, global, entries)
                    });
                }
                _ => format!("'{{ i32, {function}, ptr }}'"),
            }
        }
    };
    let message = format_args!("'@{name}' is an array of {expected}, not of '{element}'");
    checker.report(&RESERVED_GLOBAL, value_type.span, message).stop()
}

fn report_linkage(checker: &Checker, global: &Global) -> Checked {
    let linkage = global.qualifiers.linkage;
    let span = linkage.map_or(global.name_span, |linkage| linkage.span);
    let message = format_args!("'@{}' must have 'appending' linkage", global.name);
    let report = checker.report(&RESERVED_GLOBAL, span, message);
    if matches!(global.value_type.kind(), TypeKind::Array { .. }) {
        report.fix(Safety::Safe, "Make it 'appending'", |editor| match linkage {
            Some(linkage) => editor.replace(linkage.span, "appending"),
            None => {
                let mut tokens = editor.tokens(global.span).map(|(_, span)| span);
                let equals = tokens.find(|span| editor.module.text(*span) == b"=")?;
                editor.replace(equals.after(), " appending")
            }
        });
    }
    report.stop()
}

fn check_members(checker: &Checker, global: &Global, members: &Operand) -> Checked {
    let name = &global.name;
    if members.element_count() == 0 && !matches!(members.value, Value::Unknown) {
        let message = format_args!("'@{name}' must list at least one global");
        let report = checker.report(&RESERVED_GLOBAL, members.span, message);
        let title = format_args!("Remove '@{name}'");
        return report.fix(Safety::Unsafe, title, |editor| editor.delete_line(global.span)).stop();
    }
    for member in members.inner_operands().iter().filter(|member| member.ty.is_pointer()) {
        let Some(target) = without_casts(member) else { continue };
        let expected = match target.global().map(|name| checker.view.global(name)) {
            None | Some(Some(Global { kind: GlobalKind::IFunc(_), .. })) => {
                "a variable, a function or an alias"
            }
            Some(Some(Global { name: Name::Number(_), .. })) => {
                "a global with a name, not a number"
            }
            Some(_) => continue,
        };
        let message = format_args!("a member of '@{name}' must be {expected}");
        checker.report(&RESERVED_GLOBAL, member.span, message);
    }
    Ok(())
}
