//! Attributes of a function or of a parameter that the body contradicts.

use std::fmt::Display;

use llvet_analysis::{Evaluator, ObjectId, Origin};
use llvet_ir::{
    Attribute, AttributeKind, Instruction, MemoryLocation, ModRef, Name, Span, find_attribute,
};
use llvet_verify::{Rule, Safety, Severity};

use super::access::Access;
use super::reporter::Reporter;
use super::summary::CallSummary;

pub static CONTRADICTED_ATTRIBUTE: Rule = Rule {
    name: "contradicted-attribute",
    severity: Severity::Warning,
    summary: "A function does what its `memory`, `readonly`, `noreturn` or `nounwind` attribute rules out.",
    explanation: "The optimizer trusts the attribute and not the body: it deletes calls, reorders them, \
        and removes the code after them. Accesses to the function's own stack and reads of constants \
        are always permitted.",
    wrong: "define void @f(ptr %p) memory(none) {\n  store i32 0, ptr %p\n  ret void\n}\n",
    right: "define void @f(ptr %p) memory(argmem: write) {\n  store i32 0, ptr %p\n  ret void\n}\n",
};

/// The memory of parameters and that of globals, each with the sigil of their names.
const LOCATIONS: [(MemoryLocation, char); 2] =
    [(MemoryLocation::Argument, '%'), (MemoryLocation::Other, '@')];

/// The first instruction of a body with each effect that a function attribute can rule out.
#[derive(Default)]
pub struct Effects {
    /// For each of [`LOCATIONS`], the pointer operand and the object's name.
    reads: [Option<(Span, Name)>; 2],
    writes: [Option<(Span, Name)>; 2],
    /// A `ret`, and the callee of the last call before it in its block.
    ret: Option<(Span, Option<Name>)>,
    unwind: Option<Span>,
}

impl Effects {
    /// Records `access`, and checks it against a parameter's attributes. Returns whether it
    /// contradicts one.
    pub fn add_access(
        &mut self,
        reporter: &Reporter,
        evaluator: &Evaluator,
        id: ObjectId,
        access: &Access,
        mut mode: ModRef,
    ) -> bool {
        let object = evaluator.get_object(id);
        let (location_index, name, attributes) = match object.origin {
            Origin::Parameter(index) => {
                let index = index as usize;
                (
                    0,
                    &evaluator.body().locals[index].name,
                    reporter.function.attributes.parameter(index),
                )
            }
            Origin::Global(global) if !object.is_constant() && global.function().is_none() => {
                (1, &global.name, &[][..])
            }
            _ => return false,
        };
        // A write-only function may read back what it has written, and LICM loads what it promotes.
        let may_read_back = evaluator.is_modified(id);
        let is_contradicted = |attribute: &&Attribute| match attribute.kind {
            AttributeKind::ReadNone => true,
            AttributeKind::ReadOnly => mode.contains(ModRef::WRITE),
            AttributeKind::WriteOnly => {
                mode == ModRef::READ && !may_read_back && !reporter.is_optimized()
            }
            _ => false,
        };
        if let Some(attribute) = attributes.iter().find(is_contradicted) {
            let message = format_args!("{access} through '%{name}', which is '{}'", attribute.kind);
            report(reporter, attribute, access.span, message);
            return true;
        }
        mode.set(
            ModRef::READ,
            mode.contains(ModRef::READ) && self.writes[location_index].is_none(),
        );
        for (list, bit) in [(&mut self.reads, ModRef::READ), (&mut self.writes, ModRef::WRITE)] {
            if mode.contains(bit) {
                list[location_index].get_or_insert_with(|| (access.span, name.clone()));
            }
        }
        false
    }

    pub fn add_return(&mut self, ret: &Instruction, last_call: Option<&CallSummary>) {
        let call = last_call.filter(|call| call.block == ret.block);
        if self.ret.is_none() && !call.is_some_and(|call| call.is_musttail) {
            self.ret = Some((ret.opcode_span(), call.map(|call| call.callee.clone())));
        }
    }

    pub fn add_unwind(&mut self, instruction: &Instruction) {
        self.unwind.get_or_insert(instruction.opcode_span());
    }

    pub fn check(&self, reporter: &Reporter) {
        let (view, name) = (reporter.view, &reporter.global.name);
        for attribute in view.with_groups(reporter.function.attributes.function()) {
            match (attribute.kind, &self.ret, self.unwind) {
                (AttributeKind::NoReturn, Some((span, last_callee)), _) => {
                    let callee = last_callee.as_ref().and_then(|it| view.global(it)?.function());
                    let attributes =
                        view.with_groups(callee.map_or(&[][..], |it| it.attributes.function()));
                    if find_attribute(attributes, AttributeKind::NoReturn).is_none() {
                        report(
                            reporter,
                            attribute,
                            *span,
                            format_args!("'@{name}' returns here, but it is 'noreturn'"),
                        );
                    }
                }
                (AttributeKind::NoUnwind, _, Some(span)) => {
                    report(
                        reporter,
                        attribute,
                        span,
                        format_args!("'@{name}' unwinds here, but it is 'nounwind'"),
                    );
                }
                _ => self.check_memory(reporter, attribute),
            }
        }
    }

    fn check_memory(&self, reporter: &Reporter, attribute: &Attribute) {
        let Some(effects) = attribute.memory_effects() else { return };
        let permits = |location, bit| {
            let access = effects.get_access(location);
            access.contains(bit) || (access == ModRef::WRITE && reporter.is_optimized())
        };
        for (list, bit, verb) in
            [(&self.writes, ModRef::WRITE, "writes"), (&self.reads, ModRef::READ, "reads")]
        {
            for (access, (location, sigil)) in list.iter().zip(LOCATIONS) {
                if let Some((span, object)) = access.as_ref().filter(|_| !permits(location, bit)) {
                    let message = format_args!(
                        "'@{}' {verb} '{sigil}{object}' here, but it is '{}'",
                        reporter.global.name,
                        reporter.view.text(attribute.span)
                    );
                    report(reporter, attribute, *span, message);
                }
            }
        }
    }
}

fn report(reporter: &Reporter, attribute: &Attribute, span: Span, message: impl Display) {
    reporter.report(&CONTRADICTED_ATTRIBUTE, (attribute.span, 0), span, message, |report| {
        let title = format_args!("Remove '{}'", reporter.view.text(attribute.span));
        report.related(attribute.span, "declared here");
        report.fix(Safety::Unsafe, title, |editor| editor.delete_word(attribute.span));
    });
}
