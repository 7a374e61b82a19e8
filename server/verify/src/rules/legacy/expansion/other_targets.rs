//! The expansions of all targets but x86.

use llvet_ir::Opcode::{AddrSpaceCast, BitCast, FpExt, FpTrunc, SExt, Trunc, ZExt};
use llvet_ir::Type;

use super::Row;
use super::builder::{Builder, Value, make_vector};

#[rustfmt::skip]
pub const GENERIC: &[Row] = &[
    ("thread.pointer", "", |b| b.pointer(b.result())),
    ("convert.to.fp16", "*", |b| b.cast_to_result(BitCast, b.cast(FpTrunc, 0, &Type::HALF))),
    ("convert.from.fp16", "*", |b| b.cast_to_result(FpExt, b.cast(BitCast, 0, &Type::HALF))),
];

#[rustfmt::skip]
pub const NVVM: &[Row] = &[
    ("abs.", "i ll", |b| b.integers(0)),
    ("", "max.* min.*", |b| b.compare(0, 1).with_type(b.argument(0).ty)),
    ("", "clz.ll popc.ll", |b| b.cast(Trunc, b.integers(0), &Type::I32)),
    ("", "fabs.* ex2.approx.* tanh.approx.f32", |b| b.floats(0)),
    ("bitcast.", "*", |b| b.cast_to_result(BitCast, 0)),
    ("ptr.", "*", |b| b.cast_to_result(AddrSpaceCast, 0)),
    ("h2f", "", |b| match b.call.successor {
        Some(_) => b.exact(b.unfolded(0), &Type::I16).with_type(Type::FLOAT),
        None => b.cast(BitCast, 0, &Type::HALF).with_type(Type::FLOAT),
    }),
    ("rotate.b32", "", |b| b.same(b.exact(0, &Type::I32), 1)),
    ("rotate.", "b64 right.b64", |b| b.same(b.exact(0, &Type::I64), b.cast(ZExt, 1, &Type::I64))),
    ("swap.lo.hi.b64", "", |b| b.exact(0, &Type::I64)),
    ("barrier0.", "*", |b| {
        let result = if b.call.name.ends_with("popc") { Type::I32 } else { Type::I1 };
        b.cast_to_result(ZExt, b.unfolded(b.exact(0, &Type::I32)).with_type(result))
    }),
    ("ldg.global.", "*", |b| {
        b.require(1, b.get_integer(1).is_some(), "a constant alignment");
        b.pointer(0).with_type(b.result().ty)
    }),
    ("atomic.", "load.add.* add.gen.f*", |b| access_atomically(b, require_atomic_floats(b, b.unfolded(1)))),
    ("atomic.exch.", "*", |b| access_atomically(b, b.require(b.unfolded(1), !b.argument(1).ty.is_vector(), "a scalar"))),
    ("atomic.cas.", "*", |b| {
        b.same(b.unverified(1), b.unverified(2));
        let value = b.unfolded(1);
        access_atomically(b, b.require(&value, value.ty.is_integer() || value.ty.is_pointer(), "an integer"))
    }),
    ("atomic.", "*", |b| access_atomically(b, b.scalar_integer(b.unfolded(1)))),
    ("abs.bf16", "*", |b| match b.call.successor {
        Some(_) => call_on_bfloat(b),
        None => {
            let lane = Type::BFLOAT;
            let ty = if b.call.name.ends_with("x2") { make_vector(2, &lane) } else { lane };
            b.cast_to_result(BitCast, b.unfolded(b.cast(BitCast, 0, &ty)))
        }
    }),
    ("", "neg.* fmax.* fmin.* fma.rn.*", call_on_bfloat),
    ("mapa.shared.cluster", "*", |b| b.call_converted_prefix(BitCast, &[]).with_type(Type::pointer(3))),
    ("cp.async.bulk.tensor.g2s.", "*", |b| {
        let mut arguments = b.collect_arguments(1);
        if arguments[0].ty.address_space() == Some(3) {
            arguments[0] = b.cast(AddrSpaceCast, 0, &Type::pointer(7));
        }
        if b.argument(b.count_arguments().saturating_sub(3)).ty != Type::I1 {
            arguments.push(b.constant(Type::I32));
        }
        b.call_named("llvm.nvvm.", b.call.name, &arguments)
    }),
    ("cp.async.bulk.", "*", |b| b.call_converted(AddrSpaceCast, &[0])),
];

#[rustfmt::skip]
pub const AMDGCN: &[Row] = &[
    ("", "atomic.* ds.* global.atomic.* flat.atomic.*", |b| {
        // LLVM deletes a call that does not have the signature of an atomic operation.
        let value = b.unfolded(1);
        if b.count_arguments() < 2 || !b.argument(0).ty.is_pointer() || value.ty != b.result().ty {
            b.mark_unpredictable();
            b.pointer(0);
            return b.same(b.result(), value);
        }
        if b.call.name.starts_with("atomic.") {
            b.scalar_integer(&value);
        } else if !value.ty.is_vector() || value.ty.scalar() != Type::I16 {
            require_atomic_floats(b, value.clone());
        }
        access_atomically(b, value)
    }),
];

#[rustfmt::skip]
pub const RISCV: &[Row] = &[
    ("", "aes32* sm4*", |b| {
        b.immediate(2);
        let operand = |index| if b.result().ty == Type::I64 { b.cast(Trunc, index, &Type::I32) } else { b.argument(index) };
        resize_to_result(b, b.call_any(b.call.successor, &[operand(0), operand(1), b.constant(Type::I32)]))
    }),
    ("", "sha256* sm3*", |b| resize_to_result(b, b.cast(Trunc, b.foldable(0), &Type::I32))),
];

#[rustfmt::skip]
pub const NEON: &[Row] = &[
    ("", "rbit* neon.rbit* neon.vcnt.*", |b| b.integers(b.unfolded(0))),
    ("thread.pointer", "", |b| b.pointer(b.result())),
    ("neon.bfdot.", "*", |b| {
        let ty = make_vector(b.result().count_bits() / 16, &Type::BFLOAT);
        [1, 2].into_iter().for_each(|index| _ = b.cast(BitCast, index, &ty));
        b.count_lanes(b.result());
        b.same(b.result(), 0)
    }),
    ("neon.bfm", "*", |b| b.call_converted_prefix(BitCast, &[1, 2])),
];

#[rustfmt::skip]
pub const ARM: &[Row] = &[
    ("mve.vctp64", "", |b| b.exact(b.unfolded(0), &Type::I32).with_type(make_vector(4, &Type::I1))),
    ("", "mve.mull.* mve.vqdmull.* mve.vldr.* mve.vstr.* cde.*", |b| {
        let convert = |index| match b.argument(index).ty.scalar() == Type::I1 {
            true => b.exact(b.unfolded(index), &make_vector(4, &Type::I1)).with_type(make_vector(2, &Type::I1)),
            false => b.argument(index),
        };
        let arguments = Vec::from_iter((0..b.count_arguments()).map(convert));
        let has_inactive_lanes = b.call.name.contains("mull.");
        b.exact(b.unfolded(b.get_last_index().saturating_sub(has_inactive_lanes.into())), &make_vector(4, &Type::I1));
        if b.call.name.contains("scatter.base") {
            b.same(b.unfolded(0), 2);
        }
        let (stem, _) = b.call.name.split_once(".predicated").unwrap_or_default();
        let value = b.call_named("llvm.arm.", &format!("{stem}.predicated"), &arguments);
        // Both results are overloaded on the type of the base.
        if stem.ends_with("gather.base.wb") { value.with_type(Type::structure(vec![b.argument(0).ty; 2])) } else { value }
    }),
];

#[rustfmt::skip]
pub const AARCH64: &[Row] = &[
    ("neon.bfcvtn2", "*", |b| {
        let low = b.shuffle(0, 0, 4, 3);
        b.shuffle(&low, b.cast(FpTrunc, 1, &low.ty), 8, 7)
    }),
    ("neon.bfcvtn", "*", |b| {
        let low = b.cast(FpTrunc, 0, &make_vector(4, &Type::BFLOAT));
        b.shuffle(&low, &low, 8, 7)
    }),
    ("neon.bfcvt", "*", |b| b.cast(FpTrunc, 0, &Type::BFLOAT)),
    ("neon.vcvtfp2hf", "", |b| b.cast(FpTrunc, 0, &make_vector(4, &Type::HALF)).with_type(make_vector(4, &Type::I16))),
    ("neon.vcvthf2fp", "", |b| b.cast(BitCast, 0, &make_vector(4, &Type::HALF)).with_type(make_vector(4, &Type::FLOAT))),
    ("sve.bf", "dot.lane mlalb.lane mlalt.lane", |b| {
        b.immediate(3);
        b.require_count(4);
        b.call_any(b.call.successor, &[b.argument(0), b.argument(1), b.argument(2), b.constant(Type::I32)])
    }),
    ("sve.fcvt", "*", |b| {
        b.require_count(3);
        let predicate = b.exact(b.unfolded(1), &Type::vector(8, true, Type::I1)).with_type(Type::vector(4, true, Type::I1));
        b.call_named("llvm.aarch64.", &format!("{}.v2", b.call.name), &[b.argument(0), predicate, b.argument(2)])
    }),
    ("sve.ld", "*", |b| {
        let predicate = b.unfolded(0);
        let name = format!("{}.sret", b.call.name.get(.."sve.ld2".len()).unwrap_or_default());
        b.call_named("llvm.aarch64.", &name, &b.collect_arguments(0));
        let subvector = predicate.with_type(predicate.ty.with_scalar(&b.extract(b.result()).ty));
        join_tuple(b, "sve.ld", |_| subvector.clone())
    }),
    ("sve.tuple.create", "*", |b| join_tuple(b, "sve.tuple.create", |index| b.unfolded(index))),
    ("sve.tuple.get", "*", |b| {
        require_subvector(b, b.unfolded(0), b.result(), get_offset(b, b.result()));
        b.result()
    }),
    ("sve.tuple.set", "*", |b| require_subvector(b, b.unfolded(0), b.unfolded(2), get_offset(b, b.argument(2)))),
];

fn access_atomically(b: &Builder, value: Value) -> Value {
    b.require(b.unverified(0), b.argument(0).ty.is_pointer(), "a pointer");
    let bits = value.count_bits();
    let holds = value.ty.is_pointer() || bits >= 8 && bits.is_power_of_two();
    b.require(value, holds, "a size of 8 bits or a larger power of two")
}

fn require_atomic_floats(b: &Builder, value: Value) -> Value {
    if value.ty.is_vector() {
        b.count_fixed_lanes(&value);
    }
    b.floats(value)
}

/// NVVM's intrinsics on `bfloat` took and returned integers of the same size.
fn call_on_bfloat(b: &Builder) -> Value {
    let integers = (0..b.count_arguments()).filter(|&index| b.argument(index).ty.is_integer());
    let value = b.call_converted_prefix(BitCast, &Vec::from_iter(integers));
    if b.result().ty.is_integer() { b.cast_to_result(BitCast, value) } else { value }
}

fn resize_to_result(b: &Builder, value: Value) -> Value {
    let is_narrowed = b.result().count_bits() < value.count_bits();
    b.cast_to_result(if is_narrowed { Trunc } else { SExt }, value)
}

/// The first lane of the part of a tuple that the second argument selects.
fn get_offset(b: &Builder, subvector: Value) -> Option<u128> {
    b.immediate(1)?.checked_mul(b.count_lanes(subvector).into())
}

/// Requires that the vector `whole` has a subvector of the type of `subvector` from lane `offset` on.
fn require_subvector(b: &Builder, whole: Value, subvector: Value, offset: Option<u128>) -> Value {
    b.same(b.extract(&whole), b.extract(&subvector));
    if let (Some((lanes, true)), Some((subvector_lanes, true)), Some(offset)) =
        (whole.ty.lanes(), subvector.ty.lanes(), offset)
    {
        let holds = offset.is_multiple_of(subvector_lanes.into())
            && offset.saturating_add(subvector_lanes.into()) <= lanes.into();
        b.require(
            &whole,
            holds,
            format_args!("a vector with a '{}' at lane {offset}", subvector.ty),
        );
    }
    whole
}

/// The result is built from as many vectors as the digit after `stem` in the name says.
fn join_tuple(b: &Builder, stem: &str, get_subvector: impl Fn(usize) -> Value) -> Value {
    let digit = b.call.name.get(stem.len()..=stem.len());
    let count = digit.and_then(|digit| digit.parse().ok()).unwrap_or(0);
    for index in 0..count {
        let offset = b.count_lanes(b.result()) as usize / count * index;
        require_subvector(b, b.result(), get_subvector(index), Some(offset as u128));
    }
    b.result()
}

/// The intrinsic-specific rule checks an offset of type `i32`; LLVM accepts any integer.
pub fn splice(b: &Builder) -> Value {
    let offset = b.unfolded(2);
    b.require(&offset, offset.ty == Type::I32 || b.get_integer(2).is_some(), "a constant integer");
    b.count_lanes(b.result());
    b.call_elementwise(&[0, 1])
}
