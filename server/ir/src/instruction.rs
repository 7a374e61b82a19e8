//! Instructions. A constant expression is one too, with no result and no block.

use std::ops::Range;

use num_bigint::BigInt;
use thin_vec::ThinVec;

use crate::{
    AtomicOperation, Attachment, AttributeLists, BlockId, CallingConvention, Flag, FloatPredicate,
    IntPredicate, LocalId, Name, Opcode, Operand, Operation, Ordering, Span, Spanned,
    StringLiteral, Type,
};

/// This struct's size determines a long body's run time, so inner spans are [`RelativeSpan`]s.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// From the result's name to the last attachment.
    pub span: Span,
    pub block: BlockId,
    /// The value that it defines, named or not.
    pub result: Option<LocalId>,
    /// The result's type; unknown where the operands allow none.
    pub ty: Type,
    pub flags: ThinVec<Spanned<Flag>>,
    /// In the order of the text, blocks included, and as many as the grammar demands.
    /// A `phi` alternates values and blocks. A call has its callee, then its arguments, the
    /// operands of its bundles, and the blocks of an `invoke` or `callbr`. `unwind to caller`
    /// adds none. A statement that did not parse has none.
    pub operands: Box<[Operand]>,
    pub attachments: ThinVec<Attachment>,
    pub relative_opcode_span: RelativeSpan,
    /// The length of the result's name.
    pub result_length: u32,
    pub explicit_type: (Type, RelativeSpan),
    pub alignment: (u64, RelativeSpan),
    pub call: Option<Box<CallDetails>>,
    pub details: Option<Box<Details>>,
}

const _: () = assert!(size_of::<Instruction>() <= 144);

/// A byte range relative to the start of an instruction. Empty if the syntax is absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct RelativeSpan {
    start: u32,
    end: u32,
}

/// The fields that few instructions have.
#[derive(Clone, Debug, Default)]
pub struct Details {
    /// The predicate of a comparison or the operation of an `atomicrmw`.
    pub operation: Option<Spanned<Operation>>,
    pub orderings: Vec<Spanned<Ordering>>,
    pub sync_scope: Option<Spanned<StringLiteral>>,
    /// On an `alloca` or a call.
    pub address_space: Option<Spanned<u32>>,
    /// Of `extractvalue` and `insertvalue`.
    pub indices: Vec<Spanned<u64>>,
    /// For each operand of a `landingpad`, whether it is a `filter` rather than a `catch`.
    pub filters: Vec<bool>,
    pub unwinds_to_caller: bool,
    /// The two integers of `inrange(…)` on a constant `getelementptr`.
    pub in_range: Option<Box<[Spanned<BigInt>; 2]>>,
    /// The bare `inrange` that older versions put before an index.
    pub in_range_index: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct CallDetails {
    /// The function type: explicit, or built from the result type and the argument types.
    pub signature: Type,
    pub convention: Option<Spanned<CallingConvention>>,
    pub attributes: AttributeLists,
    /// The argument list with its parentheses.
    pub arguments_span: Span,
    /// The `...` that a `musttail` call forwards.
    pub ellipsis: Option<Span>,
    pub bundles: Vec<Bundle>,
    pub argument_count: usize,
}

#[derive(Clone, Debug)]
pub struct Bundle {
    pub tag: Spanned<StringLiteral>,
    pub span: Span,
    /// Indices into the instruction's operands.
    pub operands: Range<usize>,
}

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub instruction: &'a Instruction,
    pub callee: &'a Operand,
    pub arguments: &'a [Operand],
    pub details: &'a CallDetails,
}

impl<'a> Call<'a> {
    /// The callee's name, if it starts with `llvm.`.
    pub fn reserved_name(self) -> Option<&'a Name> {
        self.callee.global().filter(|name| name.is_reserved())
    }

    pub fn convention(self) -> CallingConvention {
        self.details.convention.map(|convention| convention.value).unwrap_or_default()
    }

    pub fn bundle_operands(self, bundle: &Bundle) -> &'a [Operand] {
        &self.instruction.operands[bundle.operands.clone()]
    }
}

impl Instruction {
    pub fn invalid(span: Span) -> Self {
        Self {
            opcode: Opcode::Invalid,
            span,
            block: BlockId(0),
            result: None,
            ty: Type::UNKNOWN,
            flags: ThinVec::new(),
            operands: Box::default(),
            attachments: ThinVec::new(),
            relative_opcode_span: RelativeSpan::default(),
            result_length: 0,
            explicit_type: (Type::UNKNOWN, RelativeSpan::default()),
            alignment: Default::default(),
            call: None,
            details: None,
        }
    }

    pub fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    pub fn call_mut(&mut self) -> &mut CallDetails {
        self.call.get_or_insert_with(|| {
            Box::new(CallDetails {
                signature: Type::UNKNOWN,
                convention: None,
                attributes: AttributeLists::default(),
                arguments_span: self.span,
                ellipsis: None,
                bundles: Vec::new(),
                argument_count: 0,
            })
        })
    }

    pub fn opcode_span(&self) -> Span {
        self.span_of(self.relative_opcode_span).unwrap_or(self.span)
    }

    /// The span of the result's explicit name, if it has one.
    #[inline]
    pub fn result_span(&self) -> Option<Span> {
        self.span_of(RelativeSpan { start: 0, end: self.result_length })
    }

    /// The one type that is not an operand's: what a cast yields, what `load` reads, `alloca`
    /// allocates or `getelementptr` indexes, and that of `call`, `phi`, `va_arg`, `landingpad`
    /// and `ret void`.
    #[inline]
    pub fn explicit_type(&self) -> Option<Spanned<&Type>> {
        let (ref value, relative_span) = self.explicit_type;
        Some(Spanned { value, span: self.span_of(relative_span)? })
    }

    #[inline]
    pub fn alignment(&self) -> Option<Spanned<u64>> {
        let (value, relative_span) = self.alignment;
        Some(Spanned { value, span: self.span_of(relative_span)? })
    }

    #[inline]
    fn span_of(&self, RelativeSpan { start, end }: RelativeSpan) -> Option<Span> {
        let Span { item, start: base, .. } = self.span;
        (start < end).then(|| Span::new(item, base + start..base + end))
    }

    pub fn make_relative(&self, inner: Span) -> RelativeSpan {
        RelativeSpan { start: inner.start - self.span.start, end: inner.end - self.span.start }
    }

    /// Replaces each offset that is relative to the instruction's start.
    #[inline(always)]
    pub fn map_relative_offsets(&mut self, map: impl Fn(u32) -> u32) {
        self.result_length = map(self.result_length);
        for span in
            [&mut self.relative_opcode_span, &mut self.explicit_type.1, &mut self.alignment.1]
        {
            *span = RelativeSpan { start: map(span.start), end: map(span.end) };
        }
    }

    pub fn as_call(&self) -> Option<Call<'_>> {
        let details = self.call.as_deref()?;
        let (callee, rest) = self.operands.split_first()?;
        Some(Call {
            instruction: self,
            callee,
            arguments: &rest[..details.argument_count],
            details,
        })
    }

    pub fn details(&self) -> &Details {
        static NONE: Details = Details {
            operation: None,
            orderings: Vec::new(),
            sync_scope: None,
            address_space: None,
            indices: Vec::new(),
            filters: Vec::new(),
            unwinds_to_caller: false,
            in_range: None,
            in_range_index: None,
        };
        self.details.as_deref().unwrap_or(&NONE)
    }

    /// `None` for anything but an `icmp` with a valid predicate.
    pub fn int_predicate(&self) -> Option<IntPredicate> {
        let Operation::ICmp(predicate) = self.details().operation?.value else { return None };
        Some(predicate)
    }

    /// `None` for anything but an `fcmp` with a valid predicate.
    pub fn float_predicate(&self) -> Option<FloatPredicate> {
        let Operation::FCmp(predicate) = self.details().operation?.value else { return None };
        Some(predicate)
    }

    /// `None` for anything but an `atomicrmw` with an operation of some version.
    pub fn atomic_operation(&self) -> Option<AtomicOperation> {
        let Operation::AtomicRmw(operation) = self.details().operation?.value else { return None };
        Some(operation)
    }

    /// The span of `flag`, if it is present.
    pub fn flag(&self, flag: Flag) -> Option<Span> {
        self.flags.iter().find(|it| it.value == flag).map(|it| it.span)
    }

    /// The value and the block of each entry of a `phi`.
    pub fn incoming(&self) -> impl ExactSizeIterator<Item = (&Operand, &Operand)> {
        self.operands.as_chunks().0.iter().map(|[value, block]| (value, block))
    }

    /// The operands in the successor positions of a terminator.
    pub fn destinations(&self) -> impl Iterator<Item = &Operand> {
        let (first, step) = match self.opcode {
            Opcode::Br if self.operands.len() == 1 => (0, 1),
            Opcode::Br | Opcode::IndirectBr => (1, 1),
            Opcode::CleanupRet | Opcode::CatchRet | Opcode::CatchSwitch => (1, 1),
            Opcode::Switch => (1, 2),
            Opcode::Invoke | Opcode::CallBr => (self.call.as_ref().map_or(0, |call| call.end()), 1),
            _ => (self.operands.len(), 1),
        };
        self.operands.iter().skip(first).step_by(step)
    }
}

impl CallDetails {
    /// How many operands the callee, the arguments and the bundles take.
    fn end(&self) -> usize {
        self.bundles.last().map_or(1 + self.argument_count, |bundle| bundle.operands.end)
    }
}
