//! What the checks against declarations and attribute groups need from a body.

use llvet_analysis::{Callee, Evaluator, Origin, Step};
use llvet_ir::{
    AttributeKind, BlockId, Call, CallingConvention, Flag, Function, Global, Name, Span, Type,
};
use llvet_verify::Checker;

use super::abi;
use super::aliasing::EqualArguments;
use super::arithmetic;
use super::constraints::Subject;
use super::effects::Effects;
use super::reporter::Reporter;
use super::stack::DiscardedResult;
use super::value::ValueSummary;

pub struct FunctionSummary {
    span: Span,
    pub effects: Effects,
    /// The direct calls that can execute, other than those of intrinsics.
    pub calls: Vec<CallSummary>,
    /// The arguments of which something is known, in the order of `calls`.
    arguments: Vec<ArgumentSummary>,
    /// Each with the index of its call.
    equal_arguments: Vec<(usize, EqualArguments)>,
}

pub struct CallSummary {
    pub callee: Name,
    pub block: BlockId,
    pub is_musttail: bool,
    /// The offset of the call in its item.
    pub start: u32,
    pub convention: CallingConvention,
    pub abi_hash: u64,
    signature: Type,
    is_conditional: bool,
    is_pointer_discarded: bool,
    /// The end of its arguments in [`FunctionSummary::arguments`].
    arguments_end: u32,
}

struct ArgumentSummary {
    index: u32,
    span: Span,
    value: ValueSummary,
    /// The global that it points to. An edit can move that definition without rechecking the body.
    global: Option<Name>,
}

impl ArgumentSummary {
    fn check(&self, reporter: &Reporter, callee: &Function) -> Option<bool> {
        let attributes =
            Some(callee.attributes.parameter(self.index as usize)).filter(|it| !it.is_empty())?;
        let value = match (&self.value, &self.global) {
            (&ValueSummary::Pointer(mut address), Some(name)) => {
                address.extent.span = reporter.view.global(name)?.name_span;
                &ValueSummary::Pointer(address)
            }
            (value, _) => value,
        };
        Some(
            Subject { value, span: self.span, role: "argument" }
                .check_attributes(reporter, attributes),
        )
    }
}

impl FunctionSummary {
    pub fn new(global: &Global) -> Self {
        let (effects, calls, arguments, equal_arguments) = Default::default();
        Self { span: global.span, effects, calls, arguments, equal_arguments }
    }

    /// Checks the arguments against the attributes of `call`, unless it `has_report`, and keeps
    /// them for those of the callee.
    pub fn add_call(
        &mut self,
        reporter: &Reporter,
        evaluator: &Evaluator,
        step: &Step,
        call: Call,
        has_report: bool,
    ) {
        let callee = call.callee.global().filter(|name| !name.is_reserved());
        // The length of a transfer is checked instead: passes shorten it and leave the attribute.
        let is_transfer = matches!(step.callee, Callee::Copy { .. } | Callee::Fill);
        let values = &step.operands[1..=call.arguments.len()];
        for (index, (argument, &known)) in
            (0..).zip(call.arguments.iter().zip(values)).filter(|_| !has_report)
        {
            let (value, span) = (ValueSummary::new(evaluator, known, &argument.ty), argument.span);
            let attributes = call
                .details
                .attributes
                .parameter(index as usize)
                .iter()
                .filter(|it| !is_transfer || it.kind != AttributeKind::Dereferenceable);
            let is_finished = match &value {
                ValueSummary::Unknown => true,
                ValueSummary::Undefined(it) if arithmetic::is_reported(reporter, &it.cause) => true,
                value => {
                    Subject { value, span, role: "argument" }.check_attributes(reporter, attributes)
                }
            };
            let is_foreign = matches!(&value, ValueSummary::Undefined(it) if !reporter.global.span.contains(it.cause.span));
            if !is_finished && !is_foreign && callee.is_some() {
                let global =
                    known.pointer().and_then(|it| match evaluator.get_object(it.object).origin {
                        Origin::Global(global) => Some(global.name.clone()),
                        _ => None,
                    });
                self.arguments.push(ArgumentSummary { index, span, value, global });
            }
        }
        let Some(callee) = callee else { return };
        if step.callee == Callee::Other {
            EqualArguments::find(evaluator, call, values, |it| {
                self.equal_arguments.push((self.calls.len(), it))
            });
        }
        let instruction = call.instruction;
        self.calls.push(CallSummary {
            callee: callee.clone(),
            block: instruction.block,
            is_musttail: instruction.flag(Flag::MustTail).is_some(),
            start: instruction.span.start,
            convention: call.convention(),
            abi_hash: abi::hash_attributes(&call.details.attributes, call.arguments.len()),
            signature: call.details.signature.clone(),
            is_conditional: !evaluator.is_unconditional(),
            is_pointer_discarded: instruction.ty.is_pointer()
                && instruction.result.is_none_or(|it| !evaluator.body()[it].is_used),
            arguments_end: self.arguments.len() as u32,
        });
    }

    pub fn defer(self, checker: &Checker) {
        checker.defer(move |checker| _ = self.check(checker));
    }

    fn check(&self, checker: &Checker) -> Option<()> {
        let caller = checker.view.module().entity_at(self.span)?.global()?;
        let reporter = Reporter::new(checker, caller, caller.function()?, None);
        self.effects.check(&reporter);
        let mut mismatches = abi::MismatchFinder::new(&reporter);
        let mut arguments_start = 0;
        for (index, call) in self.calls.iter().enumerate() {
            let start = std::mem::replace(&mut arguments_start, call.arguments_end as usize);
            let Some(global) = checker.view.global(&call.callee).filter(|it| !it.is_broken())
            else {
                continue;
            };
            let Some(function) = global.function() else { continue };
            mismatches.check_convention(call, global, function);
            // `call-mismatch` reports a call of another type.
            if global.value_type.value != call.signature {
                continue;
            }
            mismatches.check_attributes(call, global, function);
            reporter.is_conditional.set(call.is_conditional);
            self.arguments[start..arguments_start]
                .iter()
                .for_each(|it| _ = it.check(&reporter, function));
            let first_pair = self.equal_arguments.partition_point(|it| it.0 < index);
            let pairs = self.equal_arguments[first_pair..].iter().take_while(|it| it.0 == index);
            pairs.for_each(|(_, pair)| pair.check(&reporter, function));
            if call.is_pointer_discarded && function.body.is_some() {
                checker.record(DiscardedResult(call.callee.clone()));
            }
        }
        Some(())
    }
}
