//! Top-level names that are used and never defined.

use itertools::Itertools;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{
    Attribute, Call, Entity, EntityKind, Feature, GlobalKind, Metadata, MetadataOperand, Name,
    Span, Symbol, Type, TypeKind,
};
use llvet_lower::SideTables;
use rustc_hash::{FxHashMap, FxHashSet};

use super::use_list_order::get_ordered_globals;
use crate::limits::MAX_NAME_COMPARISONS;
use crate::suggest::nearest_among;
use crate::{Checker, Facts, Report, Rule, Safety, Severity};

pub static UNDEFINED_NAME: Rule = Rule {
    name: "undefined-name",
    severity: Severity::Error,
    summary: "A global, type, comdat or metadata node is used but never defined.",
    explanation: "A module must define or declare everything that it names, in any order. Only \
        intrinsics need no declaration. A name is reported once, at its first use.",
    wrong: "define void @f() {\n  call void @g(i32 1)\n  ret void\n}\n",
    right: "define void @f() {\n  call void @g(i32 1)\n  ret void\n}\n\ndeclare void @g(i32)\n",
};

pub static UNDEFINED_GROUP: Rule = Rule {
    name: "undefined-attribute-group",
    severity: Severity::Hint,
    summary: "An attribute group is used but never defined.",
    explanation: "LLVM treats an undefined group as empty, so the reference does nothing.",
    wrong: "declare void @f() #0\n",
    right: "declare void @f() #0\n\nattributes #0 = { nounwind }\n",
};

#[derive(PartialEq, Eq, Hash)]
enum Missing {
    Global(Name),
    Type(Name),
    Other { what: &'static str, spelling: String },
}

struct Use(Missing, Span);

/// An undefined `@llvm.*` in metadata, which LLVM drops.
struct Dropped(Span);

/// A call of an undefined global, with the types needed to declare it.
struct CallOf {
    callee: Span,
    pointer: Type,
    signature: Type,
}

fn record_missing(checker: &Checker, missing: Missing, span: Span) {
    if !checker.is_fragment() {
        checker.record(Use(missing, span));
    }
}

fn require(checker: &Checker, symbol: Symbol, what: &'static str, span: Span) {
    if checker.view.definition(symbol).is_none() {
        record_missing(checker, Missing::Other { what, spelling: symbol.to_string() }, span);
    }
}

pub fn record_global_use(checker: &Checker, name: &Name, span: Span) {
    record_missing(checker, Missing::Global(name.clone()), span);
}

pub fn check_types(checker: &Checker, side_tables: &SideTables) {
    for uses in side_tables.type_uses.chunk_by(|left, right| left.value == right.value) {
        if let TypeKind::Named(name) = uses[0].kind()
            && checker.view.definition(Symbol::Type(name)).is_none()
        {
            for used in uses {
                record_missing(checker, Missing::Type(name.clone()), used.span);
            }
        }
    }
}

pub fn check_entity(checker: &Checker, entity: &Entity) {
    entity.metadata().for_each(|outer| outer.walk(&mut |inner| check_node(checker, inner)));
    match &entity.kind {
        EntityKind::Global(global) => {
            if let Some(comdat) = &global.qualifiers.comdat {
                require(checker, Symbol::Comdat(comdat), "comdat", comdat.span);
            }
            match &global.kind {
                GlobalKind::Function(function) => {
                    check_groups(checker, function.attributes.function())
                }
                GlobalKind::Variable { attributes, .. } => check_groups(checker, attributes),
                _ => {}
            }
        }
        EntityKind::Summary(_, Some(field)) => {
            field.walk_references(&mut |id| {
                require(checker, Symbol::Summary(id.value), "summary entry", id.span)
            });
        }
        _ => {}
    }
}

/// For a call that names no defined global.
pub fn check_callee(checker: &Checker, call: Call) {
    if call.callee.global().is_some() {
        let (callee, pointer) = (call.callee.span, &call.callee.ty);
        checker.record(CallOf {
            callee,
            pointer: pointer.clone(),
            signature: call.details.signature.clone(),
        });
    }
}

#[inline]
pub fn check_node(checker: &Checker, operand: &MetadataOperand) {
    if let Metadata::Reference(number) = operand.value
        && checker.view.node_kind(number).is_none()
    {
        record_missing(
            checker,
            Missing::Other { what: "metadata node", spelling: format!("!{number}") },
            operand.span,
        );
    } else if let Metadata::Value(value) = &operand.value
        && let Some(name) = value.global().filter(|name| name.is_reserved())
        && value.ty.is_pointer()
        && checker.view.global(name).is_none()
    {
        let feature = match Intrinsic::lookup(name.bytes(), checker.view) {
            Some(_) => Feature::UndeclaredIntrinsicsInMetadata,
            None => Feature::UndeclaredReservedNamesInMetadata,
        };
        if checker.version().has(feature) {
            checker.record(Dropped(value.span));
        }
    }
}

pub fn check_groups(checker: &Checker, attributes: &[Attribute]) {
    for attribute in attributes.iter().filter(|_| !checker.is_fragment()) {
        if let Some(number) = attribute.group()
            && checker.view.definition(Symbol::AttributeGroup(number)).is_none()
        {
            let message = format_args!("'#{number}' is not defined, so it adds no attributes");
            checker.report(&UNDEFINED_GROUP, attribute.span, message).fix(
                Safety::Optional,
                format_args!("Remove '#{number}'"),
                |editor| editor.delete_word(attribute.span),
            );
        }
    }
}

/// `implicit` has the numbers of the implicitly numbered globals.
pub fn report(checker: &Checker, facts: &Facts, implicit: &FxHashSet<u32>) {
    let calls: FxHashMap<Span, &CallOf> =
        facts.of::<CallOf>().map(|call| (call.callee, call)).collect();
    let dropped = facts.of::<Dropped>().map(|dropped| dropped.0);
    let ignored: FxHashSet<Span> = dropped.chain(get_ordered_globals(facts)).collect();
    let uses = facts.of::<Use>().filter(|Use(missing, span)| match missing {
        // Calls of undeclared intrinsics have their own rules.
        Missing::Global(name) if name.is_reserved() => {
            !calls.contains_key(span) && !ignored.contains(span)
        }
        Missing::Global(Name::Number(number)) => !implicit.contains(number),
        _ => true,
    });
    let groups = uses.map(|Use(missing, span)| (missing, *span)).into_group_map();
    let module = checker.view.module();
    let mut groups = Vec::from_iter(groups);
    groups.iter_mut().for_each(|(_, spans)| spans.sort_by_key(|&span| module.range(span).start));
    groups.sort_by_key(|(_, spans)| module.range(spans[0]).start);
    let budget = MAX_NAME_COMPARISONS / groups.len().max(1);
    let mut globals = Candidates::new(module.globals().map(|global| &global.name));
    let mut types = Candidates::new(module.types().map(|definition| &definition.name));
    for (missing, spans) in groups {
        let (sigil, name, candidates) = match missing {
            Missing::Global(name) => ('@', name, &mut globals),
            Missing::Type(name) => ('%', name, &mut types),
            Missing::Other { what, spelling } => {
                report_uses(checker, &spans, format!("there is no {what} '{spelling}'"));
                continue;
            }
        };
        let suggestion = nearest_among(name.bytes(), candidates.iter().take(budget), |candidate| {
            candidate.bytes()
        });
        let call = spans.iter().find_map(|span| calls.get(span));
        let what = match (sigil, call) {
            ('%', _) => "type",
            (_, Some(_)) => "function",
            _ => "global",
        };
        let advice = match suggestion {
            Some(suggestion) => format!("; did you mean '{sigil}{suggestion}'?"),
            None if sigil == '%' && is_whole_parameter(checker, spans[0]) => {
                "; if this is the parameter's name, its type is missing before it".into()
            }
            None => String::new(),
        };
        let report =
            report_uses(checker, &spans, format!("there is no {what} '{sigil}{name}'{advice}"));
        let add_declaration = || call.inspect(|call| add_declaration_fix(&report, name, call));
        // Short names often have a small edit distance by chance, and a declaration adds no error.
        let is_likely_typo = suggestion.is_some() && name.bytes().len() > 4;
        if !is_likely_typo {
            add_declaration();
        }
        if let Some(suggestion) = suggestion {
            report.fix(Safety::Unsafe, format_args!("Change to '{sigil}{suggestion}'"), |editor| {
                spans
                    .iter()
                    .try_for_each(|&span| editor.replace(span, format_args!("{sigil}{suggestion}")))
            });
        }
        if is_likely_typo {
            add_declaration();
        }
    }
}

/// Candidate names, collected lazily and cached between searches.
struct Candidates<'a> {
    seen: Vec<&'a Name>,
    rest: Box<dyn Iterator<Item = &'a Name> + 'a>,
}

impl<'a> Candidates<'a> {
    fn new(names: impl Iterator<Item = &'a Name> + 'a) -> Self {
        Self { seen: Vec::new(), rest: Box::new(names.fuse()) }
    }

    fn iter(&mut self) -> impl Iterator<Item = &'a Name> {
        (0..).map_while(|index| {
            if index == self.seen.len() {
                self.seen.extend(self.rest.next());
            }
            self.seen.get(index).copied()
        })
    }
}

fn report_uses<'a>(checker: &'a Checker, spans: &[Span], message: String) -> Report<'a> {
    let report = checker.report(&UNDEFINED_NAME, spans[0], message);
    for &other in &spans[1..] {
        report.related(other, "also used here");
    }
    report
}

fn add_declaration_fix(report: &Report, name: &Name, call: &CallOf) {
    if name.number().is_none() && !call.signature.is_unknown() {
        report.fix(
            Safety::Unsafe,
            format_args!("Declare '@{name}' as '{}'", call.signature),
            |editor| {
                editor.declare_function(
                    call.callee,
                    name,
                    &call.signature,
                    call.pointer.address_space()?,
                )
            },
        );
    }
}

/// Whether the type at `span` is all of a parameter of a function definition.
fn is_whole_parameter(checker: &Checker, span: Span) -> bool {
    let function = checker.view.module().entity_at(span).and_then(|it| it.global()?.function());
    function.filter(|function| function.body.is_some()).is_some_and(|function| {
        let index = function.parameters.partition_point(|it| it.span.start < span.start);
        function.parameters.get(index).is_some_and(|parameter| parameter.span == span)
    })
}
