//! x86: memory accesses, comparisons, mask registers, conversions and changed signatures.

use llvet_intrinsics::legacy::matches_name;
use llvet_ir::Opcode::{BitCast, FpExt, SExt, SiToFp, Trunc, ZExt};
use llvet_ir::{Feature, Type};

use super::Row;
use super::builder::{Builder, Value, make_vector};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Memory
    ("sse4a.movnt.", "*", |b| b.store(0, b.extract(b.foldable(1)))),
    ("", "avx.movnt.* avx512.storent.*", |b| b.store(0, require_alignable(b, b.argument(1)))),
    ("", "sse.storeu.* sse2.storeu.* avx.storeu.*", |b| b.store(0, 1)),
    ("sse2.storel.dq", "", |b| b.store(0, b.cast(BitCast, 1, &make_vector(2, &Type::I64)))),
    ("avx512.mask.store.ss", "", |b| {
        b.exact(2, &Type::I8);
        b.mask(2, b.unfolded(1));
        b.store(0, 1)
    }),
    ("avx512.mask.store", "*", |b| b.store(0, mask_access(b))),
    ("avx512.mask.load", "*", |b| b.pointer(0).with_type(mask_access(b).ty)),
    ("avx512.mask.expand.load.", "*", |b| b.same(b.result(), mask_packed_access(b))),
    ("avx512.mask.compress.store.", "*", |b| mask_packed_access(b).with_type(Type::VOID)),
    ("", "sse41.movntdqa avx2.movntdqa avx512.movntdqa", |b| {
        b.pointer(0);
        require_alignable(b, b.result())
    }),
    ("", "avx.vbroadcast.s* avx512.vbroadcast.s*", |b| {
        b.pointer(0);
        b.insert(b.result(), b.extract(b.result()))
    }),
    ("", "avx.vbroadcastf128* avx2.vbroadcasti128", |b| {
        let lane = b.extract(b.result());
        b.require(&lane, (1..=64).contains(&lane.count_bits()), "lanes of at most 64 bits");
        b.pointer(0).with_type(make_vector(if lane.count_bits() == 64 { 4 } else { 8 }, &lane.ty))
    }),
    ("", "addcarry.u32 addcarryx.u32 subborrow.u32", |b| add_with_carry(b, "addcarry.32")),
    ("", "addcarry.u64 addcarryx.u64 subborrow.u64", |b| add_with_carry(b, "addcarry.64")),
    ("rdtscp", "", |b| b.pointer(0).with_type(Type::I64)),

    // Comparisons
    ("", "sse2.pcmp* avx2.pcmp*", |b| b.cast_to_result(SExt, b.compare(0, 1))),
    ("xop.vpcom", "*", |b| {
        let is_constant = match b.count_arguments() {
            3 => matches!(b.selector(2), Some(6 | 7)),
            _ => b.call.name.contains("false") || b.call.name.contains("true"),
        };
        if is_constant { b.result() } else { b.cast_to_result(SExt, b.compare(0, 1)) }
    }),
    ("avx512.mask.pcmp", "*", |b| b.pack_bits(b.compare(0, 1), Some(b.get_last_index()))),
    ("avx512.mask.cmp.p", "*", |b| {
        let mut arguments = b.collect_arguments(4);
        arguments[3] = b.mask(3, b.unfolded(0));
        b.pack_bits(b.call_named("llvm.x86.", b.call.name, &arguments), None)
    }),
    ("avx512.mask.", "cmp.* ucmp.*", |b| {
        let is_constant = matches!(b.selector(2), Some(3 | 7));
        let bits = if is_constant { b.constant(make_vector(b.count_lanes(0), &Type::I1)) } else { b.compare(0, 1) };
        b.pack_bits(bits, Some(b.get_last_index()))
    }),
    ("avx512.cmp.p", "*", |b| {
        let mut arguments = b.collect_arguments(3);
        arguments.insert(3, b.result());
        b.call_named("llvm.x86.avx512.mask.cmp.", "ps.* pd.*", &arguments)
    }),
    ("avx512.ptest", "m* nm*", |b| b.pack_bits(b.integers(b.same(0, 1)), Some(2))),
    ("avx512.cvt", "b2mask.* w2mask.* d2mask.* q2mask.*", |b| b.pack_bits(b.compare(0, 0), None)),
    ("avx512.mask.vpshufbitqmb.", "*", |b| b.pack_bits(b.call_x86("avx512.vpshufbitqmb.*", &[0, 1]), Some(2))),
    ("avx512.mask.fpclass.p", "*", |b| {
        b.pack_bits(b.call_x86("avx512.fpclass.ps.* avx512.fpclass.pd.*", &[0, 1]), Some(2))
    }),

    // Mask registers
    ("avx512.k", "and.w andn.w or.w xor.w xnor.w", |b| b.cast_to_result(BitCast, b.scalar_integer(b.same(0, 1)))),
    ("avx512.knot.w", "", |b| b.cast_to_result(BitCast, b.scalar_integer(0))),
    ("avx512.kortest", "z.w c.w", |b| b.exact(b.same(0, 1), &Type::I16).with_type(Type::I32)),
    ("avx512.kunpck", "*", |b| {
        let lanes = b.result().ty.scalar_bits().unwrap_or(0);
        for mask in [0, 1].map(|index| b.scalar_integer(b.foldable(index))) {
            b.require(&mask, mask.count_bits() >= lanes / 4, format_args!("'i{lanes}'"));
        }
        b.cast_to_result(BitCast, b.same(0, 0).with_type(make_vector(lanes, &Type::I1)))
    }),
    ("avx512.cvtmask2", "*", |b| {
        // The lanes of the mask are extended as they are, however many the result has.
        let (mask, lanes) = (b.scalar_integer(b.foldable(0)), b.count_lanes(b.result()));
        b.require(b.unverified(&mask), mask.count_bits() == lanes.max(8), format_args!("'i{}'", lanes.max(8)));
        b.integers(b.result())
    }),
    ("avx512.broadcastm", "*", |b| {
        let lane = b.cast(ZExt, 0, if b.argument(0).ty == Type::I8 { &Type::I64 } else { &Type::I32 });
        lane.with_type(make_vector((b.result().count_bits() / lane.count_bits()).max(1), &lane.ty))
    }),

    // Conversions
    ("", "sse.cvtsi2ss sse.cvtsi642ss sse2.cvtsi2sd sse2.cvtsi642sd avx512.cvtusi2sd",
        |b| b.insert(0, b.cast(SiToFp, 1, &b.extract(b.result()).ty))),
    ("sse2.cvtss2sd", "", |b| b.insert(0, b.cast(FpExt, b.extract(1), &b.extract(b.result()).ty))),
    ("", "sse2.cvtdq2p* sse2.cvtps2pd avx.cvtdq2.* avx.cvt.ps2.pd.256", convert_to_floats),
    ("avx512.mask.cvt", "dq2p* udq2p* qq2p* uqq2p* ps2pd.*", convert_to_floats),
    ("", "vcvtph2ps.* avx512.mask.vcvtph2ps.*", |b| {
        let lanes = b.count_lanes(b.result());
        let source = if lanes == b.count_lanes(0) { b.argument(0) } else { b.shuffle(0, 0, 4, 3) };
        let value = b.cast_to_result(FpExt, b.cast(BitCast, source, &make_vector(lanes, &Type::HALF)));
        if b.count_arguments() >= 3 { b.select(value, 1, 2) } else { value }
    }),
    ("", "sse41.pmov* avx2.pmov* avx512.mask.pmovsx* avx512.mask.pmovzx*", |b| {
        let lanes = b.count_lanes(b.result());
        b.select_if_count(b.cast_to_result(SExt, b.shuffle(0, 0, lanes, lanes - 1)), 3)
    }),
    ("avx512.mask.pmov.", "*", |b| b.select(b.cast(Trunc, 0, &b.argument(1).ty), 1, 2)),
    ("sse42.crc32.64.8", "", |b| {
        let arguments = [b.cast(Trunc, 0, &Type::I32), b.argument(1)];
        b.cast_to_result(ZExt, b.call_named("llvm.x86.", "sse42.crc32.32.8", &arguments))
    }),

    // Changed signatures
    ("sse41.ptest", "*", |b| b.call_converted_prefix(BitCast, &[0, 1])),
    ("", "sse41.insertps sse41.dpp* sse41.mpsadbw avx.dp.ps.256 avx2.mpsadbw",
        |b| b.call_converted(Trunc, &[b.get_last_index()])),
    ("xop.vpermil2", "*", |b| {
        let mut arguments = b.collect_arguments(3);
        let lane = Type::integer(b.extract(2).count_bits().max(1));
        arguments[2] = arguments[2].with_type(arguments[2].ty.with_scalar(&lane));
        b.call_named("llvm.x86.", "xop.vpermil2*", &arguments)
    }),
    ("avx512bf16.mask.cvtneps2bf16.128", "", |b| convert_to_bfloat(b, &[1])),
    ("avx512bf16.cvt", "*", |b| convert_to_bfloat(b, &[])),
    ("avx512bf16.dpbf16ps.", "*", |b| require_result_size(b, b.call_converted(BitCast, &[1, 2]))),
    ("", "avx512.vpdp* avx2.vpdp* avx10.vpdp*", |b| require_result_size(b, b.call_converted_prefix(BitCast, &[1, 2]))),
];

/// The access is aligned to the size of the value.
fn require_alignable(b: &Builder, value: Value) -> Value {
    b.require(b.unfolded(&value), value.count_bits() >= 8, "a vector")
}

/// The vector of a masked load or store.
fn mask_access(b: &Builder) -> Value {
    if !matches_name("avx512.mask.", "loadu.* storeu.*", b.call.name.as_bytes()) {
        require_alignable(b, b.argument(1));
    }
    if b.is_masked(2) {
        b.mask(2, b.unfolded(1));
    }
    b.argument(1)
}

/// The vector of an expanding load or a compressing store.
fn mask_packed_access(b: &Builder) -> Value {
    let pointer = b.pointer(0);
    let is_overloaded = b.call.version.has(Feature::PackedAccessAddressSpaces);
    b.require(&pointer, is_overloaded || pointer.ty.address_space() == Some(0), "'ptr'");
    b.mask(2, b.unfolded(1));
    b.argument(1)
}

/// LLVM derives the types of the casts of the arguments from the size of the result.
fn require_result_size(b: &Builder, value: Value) -> Value {
    if b.result().count_bits() != value.count_bits() {
        b.exact(b.result(), &value.ty);
    }
    value
}

fn add_with_carry(b: &Builder, name: &str) -> Value {
    b.call_x86(name, &[0, 1, 2]);
    b.pointer(3).with_type(Type::I8)
}

fn convert_to_floats(b: &Builder) -> Value {
    let is_truncated = b.count_lanes(b.result()) < b.count_lanes(0);
    let source = if is_truncated { b.shuffle(0, 0, 2, 1) } else { b.argument(0) };
    let value = if source.ty.scalar() == Type::FLOAT {
        b.cast_to_result(FpExt, source)
    } else if b.has_rounding_mode(3) {
        b.floats(b.result());
        b.exact(b.unfolded(&source), &b.argument(0).ty);
        b.call_named("llvm.x86.", "avx512.sitofp.round", &[source, b.argument(3)])
    } else {
        b.cast_to_result(SiToFp, source)
    };
    if b.count_arguments() >= 3 { b.select(value, 1, 2) } else { value }
}

fn convert_to_bfloat(b: &Builder, converted: &[usize]) -> Value {
    let value = b.call_converted(BitCast, converted);
    b.cast(BitCast, value, &make_vector(b.count_lanes(b.result()), &Type::I16))
}
