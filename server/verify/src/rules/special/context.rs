//! A call of an intrinsic with a valid signature, and the queries that the checks use.

use std::cell::OnceCell;
use std::fmt::Display;

use llvet_db::View;
use llvet_intrinsics::FunctionType;
use llvet_intrinsics::legacy::{Change, Upgrade};
use llvet_ir::{
    Attribute, AttributeKind, BlockId, Body, Bundle, Call, Definition, Feature, Global,
    Instruction, LocalId, Opcode, Operand, Span, Spanned, Type, Value, find_attribute,
};
use rustc_hash::FxHashMap;

use crate::rules::debug_calls::skip_debug_calls;
use crate::rules::intrinsics::{Resolution, resolve};
use crate::rules::pointer_casts::without_casts;
use crate::{Checker, Report, Rule, Scope};

/// Analyses shared by the calls in one function, computed at most once.
#[derive(Default)]
pub struct Shared {
    token_users: OnceCell<FxHashMap<LocalId, Vec<usize>>>,
    pub funclet_pads: OnceCell<Vec<Option<BlockId>>>,
    pub first_escape: OnceCell<Span>,
}

pub struct IntrinsicCall<'a> {
    pub checker: &'a Checker<'a>,
    pub view: &'a View<'a>,
    pub scope: &'a Scope<'a>,
    pub body: &'a Body,
    pub shared: &'a Shared,
    pub call: Call<'a>,
    /// At least as many as the intrinsic has parameters, and of their types.
    pub arguments: &'a [Operand],
    /// Without the suffix. For a legacy form, the name that it is upgraded to.
    pub name: &'static str,
    /// The arguments are those of a form that LLVM upgrades.
    pub is_legacy: bool,
    /// If false, the arguments match the parameters only in count.
    pub has_right_types: bool,
    index: usize,
}

impl<'a> IntrinsicCall<'a> {
    /// `None` for any other call, and for one with an error that another rule reports.
    pub fn new(
        checker: &'a Checker<'a>,
        scope: &'a Scope<'a>,
        shared: &'a Shared,
        index: usize,
        call: Call<'a>,
    ) -> Option<Self> {
        let resolution = resolve(checker.view, call.reserved_name()?, &call.details.signature);
        let has_right_types = !matches!(resolution, Resolution::Wrong(_));
        let (name, is_legacy) = match resolution {
            // The checks are written for the built-in signature.
            Resolution::Valid { intrinsic, .. } | Resolution::Wrong(intrinsic)
                if intrinsic.has_custom_signature(checker.version()) =>
            {
                return None;
            }
            Resolution::Wrong(intrinsic)
                if intrinsic.signature().parameters().len() == call.arguments.len() =>
            {
                (intrinsic.name(), false)
            }
            Resolution::Valid { intrinsic, .. } => (intrinsic.name(), false),
            Resolution::Legacy(Upgrade { fits: true, change: Change::Splice, .. }) => {
                ("llvm.vector.splice", true)
            }
            Resolution::Legacy(Upgrade { fits: true, successor, .. }) => (successor?.name(), true),
            _ => return None,
        };
        let (view, body, arguments) = (checker.view, scope.body, call.arguments);
        let is_understood = |operand: &Operand| match operand.value {
            Value::Local(local) => body[local].ty == operand.ty && !operand.ty.is_unknown(),
            _ => !operand.is_unknown(),
        };
        let context = Self {
            checker,
            view,
            scope,
            body,
            shared,
            call,
            arguments,
            name,
            is_legacy,
            has_right_types,
            index,
        };
        let FunctionType { parameters, variadic, .. } = FunctionType::of(&call.details.signature)?;
        let fixed = arguments
            .get(..parameters.len())
            .filter(|fixed| variadic || fixed.len() == arguments.len())?;
        let is_typed = fixed.iter().map(|argument| &argument.ty).eq(parameters);
        (is_typed && call.instruction.operands[1..].iter().all(is_understood)).then_some(context)
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.checker.version().has(feature)
    }

    /// Reports a message that consists of the intrinsic's name followed by `rest`.
    #[cold]
    pub fn report(&self, rule: &'static Rule, span: Span, rest: impl Display) -> Report<'a> {
        self.checker.report(rule, span, format_args!("'{}' {rest}", self.name))
    }

    /// Reports and stops unless `holds`.
    pub fn require(
        &self,
        holds: bool,
        rule: &'static Rule,
        span: Span,
        rest: impl Display,
    ) -> Option<()> {
        if !holds {
            self.report(rule, span, rest);
        }
        holds.then_some(())
    }

    pub fn result(&self) -> Spanned<&Type> {
        let instruction = self.call.instruction;
        let span =
            instruction.explicit_type().map_or(self.call.callee.span, |explicit| explicit.span);
        Spanned { value: &instruction.ty, span }
    }

    pub fn ty(&self, argument: usize) -> Spanned<&Type> {
        let operand = &self.arguments[argument];
        Spanned { value: &operand.ty, span: operand.type_span }
    }

    /// `None` for a variable, which is reported where the parameter is `immarg`.
    pub fn unsigned(&self, argument: usize) -> Option<u128> {
        self.arguments[argument].unsigned()
    }

    pub fn attribute(&self, argument: usize, kind: AttributeKind) -> Option<&'a Attribute> {
        find_attribute(self.call.details.attributes.parameter(argument), kind)
    }

    pub fn bundles(&self, call: Call<'a>, tag: &'a str) -> impl Iterator<Item = &'a Bundle> {
        let bundles = call.details.bundles.iter();
        bundles.filter(move |bundle| bundle.tag.value == *tag)
    }

    /// The next instruction of the block. The outer `None` is for text that did not parse.
    pub fn next(&self) -> Option<Option<&'a Instruction>> {
        let rest = self.index + 1..self.body[self.block()].instructions.end;
        match skip_debug_calls(self.view, &self.body.instructions[rest]).next() {
            Some(next) => (next.opcode != Opcode::Invalid).then_some(Some(next)),
            None => self.call.instruction.opcode.is_terminator().then_some(None),
        }
    }

    pub fn block(&self) -> BlockId {
        self.call.instruction.block
    }

    pub fn is_first_in_block(&self) -> bool {
        self.get_first_instruction(self.block())
            .is_some_and(|it| it.span == self.call.instruction.span)
    }

    pub fn get_first_instruction(&self, block: BlockId) -> Option<&'a Instruction> {
        skip_debug_calls(self.view, self.body.instructions_of(block)).next()
    }

    /// The instructions that use this call's result, which is a token; once for each use.
    pub fn token_users(&self) -> impl Iterator<Item = &'a Instruction> {
        let users = self.shared.token_users.get_or_init(|| {
            let mut users: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (index, user) in self.body.instructions.iter().enumerate() {
                let tokens = user.operands.iter().filter(|operand| operand.ty == Type::TOKEN);
                tokens
                    .filter_map(Operand::local)
                    .for_each(|token| users.entry(token).or_default().push(index));
            }
            users
        });
        let own = self.call.instruction.result.and_then(|token| users.get(&token));
        own.into_iter().flatten().map(|&index| &self.body.instructions[index])
    }

    /// The unique predecessor of `block`, which may have several edges to it.
    pub fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        let (first, rest) = self.scope.flow().predecessors(block).split_first()?;
        rest.iter().all(|other| other == first).then_some(*first)
    }

    /// The position of the caller's parameter that an operand names.
    pub fn parameter_of(&self, operand: &Operand) -> Option<usize> {
        match self.body[operand.local()?].definition {
            Definition::Parameter(position) => Some(position as usize),
            _ => None,
        }
    }

    /// The global that an operand names. The outer `None` is for an undefined or broken one.
    pub fn global(&self, operand: &Operand) -> Option<Option<&'a Global>> {
        let Some(name) = operand.global() else { return Some(None) };
        self.view.global(name).filter(|global| !global.is_broken()).map(Some)
    }

    pub fn without_casts(&self, operand: &'a Operand) -> Option<&'a Operand> {
        without_casts(self.body, operand)
    }

    pub fn definition_by(&self, operand: &Operand, opcode: Opcode) -> Option<&'a Instruction> {
        self.body.definition_of(operand).filter(|definition| definition.opcode == opcode)
    }
}

/// The instruction as a call of the intrinsic with this name, whatever its suffix.
pub fn call_of<'a>(instruction: &'a Instruction, intrinsic: &str) -> Option<Call<'a>> {
    let call = instruction.as_call()?;
    let suffix = call.reserved_name()?.bytes().strip_prefix(intrinsic.as_bytes())?;
    matches!(suffix, [] | [b'.', ..]).then_some(call)
}
