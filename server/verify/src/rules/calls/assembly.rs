//! A call of inline assembly, against its constraints.

use std::fmt::Display;
use std::ops::Range;

use llvet_db::StructBody;
use llvet_ir::{AttributeKind, InlineAssembly, Opcode, Span, Type};

use super::CallContext;
use super::constraints::{self, Constraint, Role};
use crate::rules::attributes::reject;
use crate::rules::constants::escapes;
use crate::rules::stop::Checked;
use crate::{Checker, Rule, Safety, Severity};

pub static INLINE_ASSEMBLY: Rule = Rule {
    name: "inline-assembly",
    severity: Severity::Error,
    summary: "The constraints of inline assembly are malformed, or do not fit its call.",
    explanation: "The second string lists outputs (`=r`), then inputs (`r`) and labels (`!i`), then \
        clobbers (`~{memory}`). Outputs are the result, a struct if there are several. Each input \
        is an argument, and so is an indirect output (`=*m`). An indirect operand is a pointer \
        with `elementtype`.",
    wrong: "define void @f() {\n  call void asm \"int $0\", \"i\"()\n  ret void\n}\n",
    right: "define void @f() {\n  call void asm \"int $0\", \"i\"(i32 3)\n  ret void\n}\n",
};

struct Assembly<'a> {
    checker: &'a Checker<'a>,
    context: &'a CallContext<'a>,
    /// The constraint string, with its quotes.
    string: Span,
    has_escapes: bool,
}

pub fn check(
    checker: &Checker,
    context: &CallContext,
    inline_assembly: &InlineAssembly,
) -> Checked {
    escapes::check_assembly(checker, &inline_assembly.template);
    let text = inline_assembly.constraints.bytes();
    let has_escapes = inline_assembly.constraints.has_escapes();
    let assembly =
        Assembly { checker, context, string: inline_assembly.constraints.span, has_escapes };
    let constraints = match constraints::parse(&text) {
        Ok(constraints) => constraints,
        Err((range, reason)) => return assembly.fail(assembly.span(&range), reason),
    };
    assembly.check_order(&constraints)?;
    let Some(signature) = context.signature else { return Ok(()) };
    if signature.variadic {
        return assembly
            .fail(context.type_span(), "inline assembly cannot take variable arguments");
    }
    assembly.check_result(&constraints, signature.result)?;
    assembly.check_arguments(&constraints)?;
    assembly.check_labels(&constraints)
}

impl Assembly<'_> {
    fn fail(&self, span: Span, message: impl Display) -> Checked {
        let report = self.checker.report(&INLINE_ASSEMBLY, span, message);
        if !self.string.contains(span) {
            report.related(self.string, "the constraints");
        }
        report.stop()
    }

    fn span(&self, range: &Range<usize>) -> Span {
        let [start, end] = [range.start, range.end].map(|at| self.string.start + 1 + at as u32);
        if self.has_escapes || start == end {
            self.string
        } else {
            Span { start, end, ..self.string }
        }
    }

    fn check_order(&self, constraints: &[Constraint]) -> Checked {
        for [earlier, later] in
            constraints.iter().zip(constraints.iter().skip(1)).map(<[_; 2]>::from)
        {
            let (before, role) = (earlier.role, later.role);
            if before != role && (before == Role::Clobber || role == Role::Output) {
                let message = format_args!("this {role} must come before the {before}s");
                return self.fail(self.span(&later.range), message);
            }
        }
        Ok(())
    }

    fn check_result(&self, constraints: &[Constraint], result: &Type) -> Checked {
        let is_result = |it: &&Constraint| it.role == Role::Output && !it.is_indirect;
        let outputs = constraints.iter().filter(is_result).count();
        let expected = match (outputs, self.checker.view.struct_body(result)) {
            (_, Some(StructBody::Unknown)) | (1, None) => return Ok(()),
            (0, _) if result == Type::VOID => return Ok(()),
            (2.., Some(StructBody::Fields { fields, .. })) if fields.len() == outputs => {
                return Ok(());
            }
            (0, _) => "no output, so it returns 'void'".into(),
            (1, _) => "one output, so it returns that value and no struct".into(),
            _ => format!("{outputs} outputs, so it returns a struct of {outputs} fields"),
        };
        self.fail(
            self.context.type_span(),
            format_args!("the result is '{result}', but the assembly has {expected}"),
        )
    }

    fn check_arguments(&self, constraints: &[Constraint]) -> Checked {
        let (checker, call) = (self.checker, self.context.call);
        let inputs = constraints.iter().filter(|constraint| constraint.takes_argument());
        let (found, expected) = (call.arguments.len(), inputs.clone().count());
        if found != expected {
            let message = format_args!(
                "the number of arguments is {found}, but the constraints ask for {expected}"
            );
            return self.fail(call.details.arguments_span, message);
        }
        for (index, (constraint, argument)) in inputs.zip(call.arguments).enumerate() {
            let ty = self.context.argument_type(index);
            match (
                constraint.is_indirect,
                self.context.attribute(index, AttributeKind::ElementType),
            ) {
                (true, None) if ty.is_pointer() => {
                    let message =
                        "an indirect operand needs 'elementtype(…)', to say what it points to";
                    let report = checker.report(&INLINE_ASSEMBLY, argument.full_span(), message);
                    report.related(self.span(&constraint.range), "its constraint");
                    if let Some(pointee) = self.pointee(argument) {
                        let (insertion_point, text) =
                            (argument.type_span.after(), format!(" elementtype({pointee})"));
                        report.fix_by_replacing(
                            Safety::Unsafe,
                            format_args!("Add '{}'", text.trim_start()),
                            insertion_point,
                            &text,
                        );
                    }
                }
                (true, _) if !ty.is_pointer() && !ty.is_unknown() => {
                    let message =
                        format_args!("an indirect operand is a pointer, but this is '{ty}'");
                    self.fail(argument.type_span, message)?;
                }
                (false, Some(attribute)) => {
                    let reason = "is only for an indirect operand, whose constraint has a '*'";
                    reject(checker, &INLINE_ASSEMBLY, attribute, reason);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The value type of the global or `alloca` that `pointer` refers to.
    fn pointee(&self, pointer: &llvet_ir::Operand) -> Option<&Type> {
        let ty = match pointer.global() {
            Some(name) => self.checker.view.global(name)?.value_type.as_ref(),
            None => {
                let source = self.context.at.scope().body.definition_of(pointer)?;
                source.explicit_type().filter(|_| source.opcode == Opcode::Alloca)?
            }
        };
        Some(ty.value).filter(|ty| !ty.is_unknown())
    }

    fn check_labels(&self, constraints: &[Constraint]) -> Checked {
        let instruction = self.context.call.instruction;
        let mut labels = constraints.iter().filter(|constraint| constraint.role == Role::Label);
        if instruction.opcode != Opcode::CallBr {
            let message = "a label constraint needs 'callbr'";
            return labels
                .next()
                .map_or(Ok(()), |label| self.fail(self.span(&label.range), message));
        }
        let (found, expected) = (labels.count(), instruction.destinations().skip(1).count());
        if found == expected {
            return Ok(());
        }
        let message = format_args!(
            "the number of label constraints ('!i') is {found}, expected {expected}: one for each indirect destination"
        );
        self.fail(self.string, message)
    }
}
