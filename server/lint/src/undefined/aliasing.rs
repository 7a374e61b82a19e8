//! Pointers that must not refer to the same memory.

use llvet_analysis::{Evaluator, Known, Origin, Step};
use llvet_ir::{Attribute, AttributeKind, Call, Function, Span};
use llvet_verify::{Rule, Safety, Severity};

use super::reporter::Reporter;

pub static OVERLAPPING_COPY: Rule = Rule {
    name: "overlapping-copy",
    severity: Severity::Warning,
    summary: "The source and the destination of `memcpy` overlap.",
    explanation: "They must be the same address or disjoint. `memmove` permits any overlap.",
    wrong: "define void @f(ptr %p) {\n  %q = getelementptr i8, ptr %p, i64 1\n  \
        call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)\n  ret void\n}\n\n\
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)\n",
    right: "define void @f(ptr %p) {\n  %q = getelementptr i8, ptr %p, i64 1\n  \
        call void @llvm.memmove.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)\n  ret void\n}\n\n\
        declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)\n",
};

pub static ALIASED_ARGUMENTS: Rule = Rule {
    name: "aliased-arguments",
    severity: Severity::Warning,
    summary: "A call passes one pointer as a `noalias` argument and as another argument.",
    explanation: "If the callee writes through one and accesses the other, the behavior is undefined. \
        A `noalias` argument that is also `readonly` is exempt.",
    wrong: "declare void @add(ptr noalias, ptr)\n\ndefine void @f(ptr %p) {\n  \
        call void @add(ptr %p, ptr %p)\n  ret void\n}\n",
    right: "declare void @add(ptr, ptr)\n\ndefine void @f(ptr %p) {\n  \
        call void @add(ptr %p, ptr %p)\n  ret void\n}\n",
};

/// How many leading arguments of a call are compared with each other.
const MAX_COMPARED_ARGUMENTS: usize = 16;

pub fn check_copy(reporter: &Reporter, evaluator: &Evaluator, step: &Step) {
    let [callee, _, source_operand, ..] = &*step.instruction.operands else { return };
    if let [_, Known::Pointer(destination), Known::Pointer(source), Known::Bits(length), ..] =
        *step.operands
        && destination.object == source.object
        && let (Some(to), Some(from)) = (destination.offset, source.offset)
        && (1..length).contains(&to.abs_diff(from).into())
    {
        let name = reporter.quote(evaluator.get_object(source.object).extent.span);
        let message = format_args!(
            "{length}-byte copy from offset {from} to offset {to} of {name}: the ranges overlap"
        );
        let span = source_operand.span;
        reporter.report(&OVERLAPPING_COPY, (span, 0), span, message, |report| {
            report.fix(Safety::Unsafe, "Use 'memmove'", |editor| {
                let old_name = str::from_utf8(callee.global()?.bytes()).ok()?;
                let name =
                    old_name.replace(".inline", "").replace("memcpy", "memmove").as_str().into();
                if editor.reserve_global(&name) {
                    let signature = &step.instruction.as_call()?.details.signature;
                    editor.declare_function(callee.span, &name, signature, 0)?;
                }
                editor.replace(callee.span, format_args!("@{name}"))
            });
        });
    }
}

/// What the attributes of a call or of its callee say about one pointer argument.
#[derive(Clone, Copy, Default)]
struct PointerArgument {
    noalias: Option<Span>,
    is_read_only: bool,
    /// The callee gets a copy, or does not access it.
    is_unaccessed: bool,
}

impl PointerArgument {
    fn with_attributes(mut self, attributes: &[Attribute]) -> Self {
        for attribute in attributes {
            match attribute.kind {
                AttributeKind::NoAlias => self.noalias = Some(attribute.span),
                AttributeKind::ReadOnly => self.is_read_only = true,
                AttributeKind::ReadNone | AttributeKind::ByVal => self.is_unaccessed = true,
                _ => {}
            }
        }
        self
    }
}

/// Two arguments of one call that are the same pointer, each with its index and span.
pub struct EqualArguments([(usize, Span, PointerArgument); 2]);

impl EqualArguments {
    pub fn find(evaluator: &Evaluator, call: Call, values: &[Known], mut add: impl FnMut(Self)) {
        for (second, value) in values.iter().enumerate().take(MAX_COMPARED_ARGUMENTS).skip(1) {
            if let Known::Pointer(pointer) = value
                && pointer.offset.is_some()
                && let Some(first) = values[..second].iter().position(|it| it == value)
                && let object = evaluator.get_object(pointer.object)
                && !object.is_constant()
                && !matches!(object.origin, Origin::Global(global) if global.function().is_some())
                && object.extent.size != Some(0)
            {
                add(Self([first, second].map(|index| {
                    let attributes = call.details.attributes.parameter(index);
                    (
                        index,
                        call.arguments[index].span,
                        PointerArgument::default().with_attributes(attributes),
                    )
                })));
            }
        }
    }

    pub fn check(&self, reporter: &Reporter, callee: &Function) {
        let [(first_index, first_span, first), (second_index, span, second)] =
            self.0.map(|(index, span, it)| {
                (index + 1, span, it.with_attributes(callee.attributes.parameter(index)))
            });
        let candidates = [(first_index, first), (second_index, second)].into_iter();
        let mut writable = candidates.filter(|(_, it)| !it.is_read_only);
        let Some((noalias_index, noalias)) =
            writable.find_map(|(index, it)| Some((index, it.noalias?)))
        else {
            return;
        };
        let mut effects = reporter
            .view
            .with_groups(callee.attributes.function())
            .filter_map(Attribute::memory_effects);
        if first.is_unaccessed || second.is_unaccessed || effects.any(|it| it.only_reads_memory()) {
            return;
        }
        let message = format_args!(
            "arguments {first_index} and {second_index} are the same pointer, but argument {noalias_index} is 'noalias'"
        );
        reporter.report(&ALIASED_ARGUMENTS, (first_span, 0), span, message, |report| {
            report.related(first_span, "the other argument").related(noalias, "required here");
        });
    }
}
