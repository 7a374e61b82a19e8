//! The type rules of the instructions that a legacy call is expanded to.
//!
//! Each method models one instruction and returns its result. A violated rule is recorded and
//! evaluation continues, so that a table row needs no error handling.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::Opcode::{FpExt, FpTrunc, SExt, Trunc, ZExt};
use llvet_ir::{Feature, Opcode, Operand, Type, Version};

use crate::rules::instructions::is_valid_cast;

/// The position of a type in the call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Callee,
    Result,
    ArgumentList,
    Argument(usize),
}

#[derive(Clone)]
pub struct Value {
    pub ty: Type,
    /// The part of the call that determines `ty`.
    origin: Position,
    /// LLVM folds an instruction on constants, which the verifier then never sees.
    pub is_constant: bool,
}

impl Value {
    pub fn with_type(&self, ty: Type) -> Self {
        Self { ty, ..*self }
    }

    /// The width of the whole value; 0 for a pointer.
    pub fn count_bits(&self) -> u32 {
        let lanes = self.ty.lanes().map_or(1, |(lanes, _)| lanes);
        self.ty.scalar_bits().unwrap_or(0).saturating_mul(lanes)
    }
}

/// A [`Value`], or the index of an argument.
pub trait Input {
    fn resolve(&self, builder: &Builder) -> Value;
}

impl Input for Value {
    fn resolve(&self, _: &Builder) -> Value {
        self.clone()
    }
}

impl<T: Input> Input for &T {
    fn resolve(&self, builder: &Builder) -> Value {
        T::resolve(self, builder)
    }
}

impl Input for usize {
    fn resolve(&self, builder: &Builder) -> Value {
        builder.argument(*self)
    }
}

pub struct Mismatch {
    pub position: Position,
    /// Follows "expected" in the message.
    pub expected: String,
    pub expected_type: Option<Type>,
    /// Whether `llvm-as` is sure to reject the call or to crash.
    pub is_rejected: bool,
}

#[derive(Clone, Copy)]
pub struct LegacyCall<'a> {
    /// The callee's name after the namespace of its target.
    pub name: &'a str,
    pub version: Version,
    pub successor: Option<Intrinsic>,
    pub arguments: &'a [Operand],
    /// The types to check, which replace those of `arguments`.
    pub ty: FunctionType<'a>,
}

pub struct Outcome {
    /// The first mismatch that LLVM rejects, or else the first of any kind.
    pub mismatch: Option<Mismatch>,
    /// The first argument that LLVM reads as a constant integer although it is not one.
    pub invalid_immediate: Option<usize>,
    /// Whether LLVM's behavior is undefined, so that it may accept anything.
    pub is_unpredictable: bool,
}

/// Accumulates an [`Outcome`].
pub struct Builder<'a> {
    pub call: LegacyCall<'a>,
    mismatch: RefCell<Option<Mismatch>>,
    invalid_immediate: Cell<Option<usize>>,
    is_unpredictable: Cell<bool>,
}

impl<'a> Builder<'a> {
    pub fn new(call: LegacyCall<'a>) -> Self {
        let (mismatch, invalid_immediate, is_unpredictable) = Default::default();
        Self { call, mismatch, invalid_immediate, is_unpredictable }
    }

    pub fn finish(self) -> Outcome {
        Outcome {
            mismatch: self.mismatch.into_inner(),
            invalid_immediate: self.invalid_immediate.get(),
            is_unpredictable: self.is_unpredictable.get(),
        }
    }

    fn record(&self, value: &Value, expected: impl Display, expected_type: Option<Type>) {
        let is_rejected = !value.is_constant && !self.is_unpredictable.get();
        let mut mismatch = self.mismatch.borrow_mut();
        if mismatch.as_ref().is_none_or(|earlier| is_rejected && !earlier.is_rejected) {
            let (position, expected) = (value.origin, expected.to_string());
            *mismatch = Some(Mismatch { position, expected, expected_type, is_rejected });
        }
    }

    pub fn require(&self, input: impl Input, holds: bool, expected: impl Display) -> Value {
        let value = input.resolve(self);
        if !holds {
            self.record(&value, expected, None);
        }
        value
    }

    /// The input of an instruction that LLVM does not fold.
    pub fn unfolded(&self, input: impl Input) -> Value {
        Value { is_constant: false, ..input.resolve(self) }
    }

    /// The input of a rule that the verifier does not check.
    pub fn unverified(&self, input: impl Input) -> Value {
        Value { is_constant: true, ..input.resolve(self) }
    }

    /// The input, in an instruction that is folded only if `other` is constant too.
    pub fn beside(&self, input: impl Input, other: impl Input) -> Value {
        let (value, other) = (input.resolve(self), other.resolve(self));
        Value { is_constant: value.is_constant && other.is_constant, ..value }
    }

    pub fn count_arguments(&self) -> usize {
        self.call.ty.parameters.len()
    }

    pub fn get_last_index(&self) -> usize {
        self.count_arguments().saturating_sub(1)
    }

    pub fn argument(&self, index: usize) -> Value {
        let origin = Position::Argument(index);
        match self.call.ty.parameters.get(index).zip(self.call.arguments.get(index)) {
            Some((ty, operand)) => {
                Value { ty: ty.clone(), origin, is_constant: operand.is_constant() }
            }
            // LLVM reads past the arguments, where the callee is stored.
            None => Value { ty: Type::PTR, origin, is_constant: false },
        }
    }

    /// All arguments, followed by missing ones up to `min_count`.
    pub fn collect_arguments(&self, min_count: usize) -> Vec<Value> {
        (0..self.count_arguments().max(min_count)).map(|index| self.argument(index)).collect()
    }

    /// The argument at `index`, in an instruction that LLVM folds if the argument is missing.
    pub fn foldable(&self, index: usize) -> Value {
        if index < self.count_arguments() { self.argument(index) } else { self.unverified(index) }
    }

    pub fn require_count(&self, count: usize) {
        let list = Value { origin: Position::ArgumentList, ..self.result() };
        self.require(list, count == self.count_arguments(), count);
    }

    pub fn result(&self) -> Value {
        Value { ty: self.call.ty.result.clone(), origin: Position::Result, is_constant: false }
    }

    /// A value that LLVM adds, whose type does not depend on the call.
    pub fn constant(&self, ty: Type) -> Value {
        Value { ty, origin: Position::Callee, is_constant: true }
    }

    pub fn get_integer(&self, index: usize) -> Option<i128> {
        self.call.arguments.get(index).filter(|operand| operand.ty.is_integer())?.signed()
    }

    /// An argument that LLVM reads as a constant integer without checking that it is one.
    pub fn immediate(&self, index: usize) -> Option<u128> {
        let value = self.get_integer(index).and_then(|_| self.call.arguments[index].unsigned());
        if value.is_none() && self.invalid_immediate.get().is_none() {
            self.invalid_immediate.set(Some(index));
        }
        value
    }

    /// An immediate whose value decides which of the other arguments are used.
    pub fn selector(&self, index: usize) -> Option<u128> {
        let value = self.immediate(index);
        if value.is_none() {
            self.mark_unpredictable();
        }
        value
    }

    /// Makes every later mismatch a warning.
    pub fn mark_unpredictable(&self) {
        self.is_unpredictable.set(true);
    }

    pub fn exact(&self, input: impl Input, ty: &Type) -> Value {
        let value = input.resolve(self);
        let source_type = match value.origin {
            Position::Argument(index) => self.argument(index).ty,
            _ => self.call.ty.result.clone(),
        };
        match (value.ty == ty, value.ty == source_type) {
            (true, _) => {}
            (false, true) => self.record(&value, format_args!("'{ty}'"), Some(ty.clone())),
            (false, false) => self.record(&value, format_args!("a type that gives '{ty}'"), None),
        }
        value
    }

    /// Requires that `input` has the type of `model`, and returns `model`.
    pub fn same(&self, model: impl Input, input: impl Input) -> Value {
        self.exact(self.beside(&input, &model), &model.resolve(self).ty);
        self.beside(model, input)
    }

    pub fn integers(&self, input: impl Input) -> Value {
        self.require(&input, input.resolve(self).ty.scalar().is_integer(), "integers")
    }

    pub fn floats(&self, input: impl Input) -> Value {
        self.require(&input, input.resolve(self).ty.scalar().is_float(), "floating-point numbers")
    }

    pub fn scalar_integer(&self, input: impl Input) -> Value {
        self.require(&input, input.resolve(self).ty.is_integer(), "an integer")
    }

    pub fn pointer(&self, input: impl Input) -> Value {
        self.require_present(&input);
        self.require(self.unfolded(&input), input.resolve(self).ty.is_pointer(), "a pointer")
    }

    fn require_present(&self, input: impl Input) {
        if let Position::Argument(index) = input.resolve(self).origin {
            self.require(input, index < self.count_arguments(), "an argument");
        }
    }

    pub fn count_lanes(&self, input: impl Input) -> u32 {
        let lanes = input.resolve(self).ty.lanes();
        self.require(input, lanes.is_some(), "a vector");
        lanes.map_or(1, |(lanes, _)| lanes)
    }

    pub fn count_fixed_lanes(&self, input: impl Input) -> u32 {
        let is_scalable = matches!(input.resolve(self).ty.lanes(), Some((_, true)));
        self.count_lanes(self.require(input, !is_scalable, "a vector of fixed length"))
    }

    /// `icmp`
    pub fn compare(&self, left: impl Input, right: impl Input) -> Value {
        let value = self.same(left, right);
        let lane = value.ty.scalar();
        self.require(&value, lane.is_integer() || lane.is_pointer(), "integers");
        value.with_type(value.ty.with_scalar(&Type::I1))
    }

    /// LLVM omits a cast to the same type.
    pub fn cast(&self, opcode: Opcode, input: impl Input, ty: &Type) -> Value {
        let value = input.resolve(self);
        let holds = value.ty == ty || is_valid_cast(opcode, &value.ty, ty);
        // The verifier does not compare the lane counts of a cast that only resizes lanes.
        let is_unverified = matches!(opcode, Trunc | ZExt | SExt | FpTrunc | FpExt)
            && value.ty.is_vector()
            && ty.is_vector()
            && is_valid_cast(opcode, value.ty.scalar(), ty.scalar());
        let checked = if is_unverified { self.unverified(&value) } else { value.clone() };
        self.require(checked, holds, format_args!("a type that '{opcode}' can convert to '{ty}'"));
        value.with_type(ty.clone())
    }

    pub fn cast_to_result(&self, opcode: Opcode, input: impl Input) -> Value {
        Value { origin: Position::Result, ..self.cast(opcode, input, self.call.ty.result) }
    }

    /// `extractelement`
    pub fn extract(&self, vector: impl Input) -> Value {
        self.count_lanes(&vector);
        let vector = vector.resolve(self);
        vector.with_type(vector.ty.scalar().clone())
    }

    /// `insertelement`
    pub fn insert(&self, vector: impl Input, element: Value) -> Value {
        let vector = self.beside(vector, &element);
        self.same(self.extract(&vector), element);
        vector
    }

    /// A `shufflevector` to `lanes` lanes, whose largest index is at least `max_index`.
    pub fn shuffle(
        &self,
        left: impl Input,
        right: impl Input,
        lanes: u32,
        max_index: u32,
    ) -> Value {
        let value = self.same(left, right);
        let holds = max_index / 2 < self.count_fixed_lanes(&value);
        self.require(&value, holds, format_args!("more than {} lanes", max_index / 2));
        value.with_type(make_vector(lanes, value.ty.scalar()))
    }

    /// LLVM deletes the call afterwards, even if its result is used.
    pub fn store(&self, pointer: impl Input, value: impl Input) -> Value {
        self.require_present(value);
        let result = self.pointer(pointer).with_type(Type::VOID);
        self.mark_unpredictable();
        result
    }

    /// LLVM recognizes the start of the name, but has no expansion for it. Older versions have
    /// undefined behavior there.
    pub fn reject_name(&self) -> Value {
        let is_constant = !self.call.version.has(Feature::AbortsWithoutExpansion);
        let callee = Value { is_constant, ..self.constant(Type::PTR) };
        self.record(&callee, "", None);
        self.result()
    }
}

/// A fixed vector, or an unknown type if there is no such vector.
pub fn make_vector(lanes: u32, element: &Type) -> Type {
    let is_valid =
        lanes > 0 && (element.is_integer() || element.is_float() || element.is_pointer());
    if is_valid { Type::vector(lanes, false, element.clone()) } else { Type::UNKNOWN }
}
