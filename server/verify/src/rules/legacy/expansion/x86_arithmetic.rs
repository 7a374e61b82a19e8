//! x86: arithmetic, shifts, and masked forms of intrinsics that still exist without a mask.

use llvet_ir::Opcode::BitCast;
use llvet_ir::{Feature, Type};

use super::Row;
use super::builder::{Builder, Value, make_vector};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // Integers
    ("", "ssse3.pabs.* avx2.pabs.* avx512.mask.pabs.*", |b| b.select_if_count(b.integers(b.call_elementwise(&[0])), 3)),
    ("avx512.mask.lzcnt.", "*", |b| b.select(b.integers(b.call_elementwise(&[0])), 1, 2)),
    ("", "sse2.pmax* sse2.pmin* sse41.pmax* sse41.pmin* avx2.pmax* avx2.pmin* bmi.pdep.* bmi.pext.* \
          sse2.padd* sse2.psub* avx2.padd* avx2.psub* avx512.padds.* avx512.psubs.*", call_binary),
    ("avx512.mask.p", "max* min* adds.* addus.* subs.* subus.*", call_binary),
    ("avx512.mask.p", "add.* sub.* mull.*", |b| b.select(b.integers(b.same(0, 1)), 2, 3)),
    ("", "sse2.pmulu.dq sse41.pmuldq avx2.pmul.dq avx2.pmulu.dq avx512.pmul.dq.512 avx512.pmulu.dq.512 \
          avx512.mask.pmul.dq.* avx512.mask.pmulu.dq.*", |b| b.select_if_count(b.integers(cast_operands(b)), 4)),
    ("avx512.mask.", "and.* andn.* or.* xor.* pand.* pandn.* por.* pxor.*", |b| {
        b.count_lanes(b.result());
        b.select(cast_operands(b), 2, 3)
    }),
    ("xop.vpcmov", "*", |b| b.integers(b.same(b.same(0, 2), 1))),

    // Shifts and rotations
    ("", "xop.vprot* avx512.pro* avx512.mask.prol* avx512.mask.pror*", |b| b.select_if_count(shift_funnel(b, &[0], 1), 4)),
    ("avx512.", "vpshld.* vpshrd.* mask.vpshld* mask.vpshrd* maskz.vpsh*", |b| {
        let value = shift_funnel(b, &[0, 1], 2);
        match b.count_arguments() {
            ..=3 => value,
            5 => b.select(value, 3, 4),
            _ => b.select(value.clone(), &value, b.get_last_index()),
        }
    }),
    ("avx512.mask.ps", "ll* rl* ra*", |b| b.select(call_shift(b).unwrap_or_else(|| b.reject_name()), 2, 3)),

    // Floating point
    ("", "sse.sqrt.ss sse2.sqrt.sd", |b| b.insert(0, b.floats(b.extract(0)))),
    ("", "sse.sqrt.p* sse2.sqrt.p* avx.sqrt.p*", |b| b.floats(b.call_elementwise(&[0]))),
    ("avx512.mask.sqrt.p", "*", |b| match b.has_rounding_mode(3) {
        true => b.select(call_rounded(b, "sqrt", &[0, 3]), 1, 2),
        false => b.select(b.floats(b.call_elementwise(&[0])), 1, 2),
    }),
    ("", "sse.add.ss sse.sub.ss sse.mul.ss sse.div.ss sse2.add.sd sse2.sub.sd sse2.mul.sd sse2.div.sd",
        |b| b.insert(0, b.floats(b.same(b.extract(0), b.extract(1))))),
    ("avx512.mask.", "add.p* sub.p* mul.p* div.p* max.p* min.p*", |b| match b.call.name {
        name if name.ends_with(".512") => b.select(call_rounded(b, "add", &[0, 1, 4]), 2, 3),
        name if name.contains(".max.") || name.contains(".min.") => {
            call_unmasked(b, "sse.max.ps sse2.max.pd avx.max.*")
        }
        _ => b.select(b.floats(b.same(0, 1)), 2, 3),
    }),
    ("avx512.mask.move.s", "*", |b| {
        b.exact(3, &Type::I8);
        b.insert(0, b.same(b.extract(1), b.extract(2)))
    }),

    // Fused multiply-add
    ("fma.vfmsubadd.p", "*", |b| b.call_x86("fma.vfmaddsub.*", &[0, 1, 2])),
    ("fma.vf", "madd.s* msub.s* nmadd.s* nmsub.s*", |b| b.insert(0, multiply_add_scalars(b))),
    ("fma.vf", "madd.* msub.* nmadd.* nmsub.*", multiply_add),
    ("fma4.vfmadd.s", "*", |b| b.insert(b.result(), multiply_add_scalars(b))),
    ("avx512.mask", ".vfmadd.s* z.vfmadd.s* 3.vfmadd.s* 3.vfmsub.s* 3.vfnmsub.s*", |b| {
        let value = multiply_add_scalars(b);
        if b.count_arguments() < 5 || b.has_rounding_mode(4) {
            let name = if b.call.name.ends_with('d') { "f64" } else { "f32" };
            b.call_named("llvm.x86.avx512.vfmadd.", name, &[value.clone(), value.clone(), value.clone(), b.argument(4)]);
        }
        if b.is_masked(3) {
            b.scalar_integer(3);
        }
        b.insert(if b.call.name.contains("mask3") { 2 } else { 0 }, value)
    }),
    ("avx512.mask", ".vfmadd.p* .vfnmadd.p* .vfnmsub.p* z.vfmadd.p* 3.vfmadd.p* 3.vfmsub.p* 3.vfnmsub.p*", |b| {
        let value = if b.has_rounding_mode(4) { call_rounded(b, "vfmadd", &[0, 1, 2, 4]) } else { multiply_add(b) };
        select_accumulator(b, value, 3)
    }),
    ("avx512.mask", ".vfmaddsub.p* z.vfmaddsub.p* 3.vfmaddsub.p* 3.vfmsubadd.p*", |b| {
        let value = if b.count_arguments() == 5 {
            call_rounded(b, "vfmaddsub", &[0, 1, 2, 4])
        } else {
            let (value, lanes) = (multiply_add(b), b.count_lanes(b.result()));
            b.shuffle(&value, &value, lanes, lanes)
        };
        select_accumulator(b, value, 3)
    }),

    // Masked forms whose inactive lanes are an operand, or zero
    ("avx512.mask", ".pternlog.* z.pternlog.*", |b| select_accumulator(b, b.call_x86("avx512.pternlog.*", &[0, 1, 2, 3]), 4)),
    ("avx512.mask", ".vpmadd52* z.vpmadd52*", |b| select_accumulator(b, b.call_x86("avx512.vpmadd52l.*", &[0, 1, 2]), 3)),
    ("avx512.mask", ".vpdpb* z.vpdpb*", |b| call_dot_product(b, "vpdpbusd.*", &Type::I8)),
    ("avx512.mask", ".vpdpw* z.vpdpw*", |b| call_dot_product(b, "vpdpwssd.*", &Type::I16)),
    ("avx512.mask", ".vpermi2var.* .vpermt2var.* z.vpermt2var.*", |b| {
        let indices = if b.call.name.contains("vpermi2") { [0, 1, 2] } else { [1, 0, 2] };
        b.select(b.same(b.call_x86("avx512.vpermi2var.*", &indices), b.result()), b.result(), 3)
    }),
    ("avx512.mask.", "compress.* expand.*", |b| {
        b.mask(2, b.result());
        b.call_elementwise(&[0, 1])
    }),

    // Masked forms whose last two arguments are the inactive lanes and the mask
    ("avx512.mask.pshuf.b.", "*", |b| call_unmasked(b, "ssse3.pshuf.b.128 avx2.pshuf.b avx512.pshuf.b.512")),
    ("avx512.mask.p", "mul.hr.sw.* mulh.w.* mulhu.w.* avg.w*", |b| call_unmasked(b, "sse2.pavg.w avx2.pavg.w avx512.pavg.w.512")),
    ("avx512.mask.pavg.b", "*", |b| call_unmasked(b, "sse2.pavg.b avx2.pavg.b avx512.pavg.b.512")),
    ("avx512.mask.pmaddw.d.", "*", |b| call_unmasked(b, "sse2.pmadd.wd avx2.pmadd.wd avx512.pmaddw.d.512")),
    ("avx512.mask.pmaddubs.w.", "*", |b| call_unmasked(b, "ssse3.pmadd.ub.sw.128 avx2.pmadd.ub.sw avx512.pmaddubs.w.512")),
    ("avx512.mask.pack", "sswb.* uswb.*", |b| call_unmasked(b, "sse2.packsswb.128 avx2.packsswb avx512.packsswb.512")),
    ("avx512.mask.pack", "ssdw.* usdw.*", |b| call_unmasked(b, "sse2.packssdw.128 avx2.packssdw avx512.packssdw.512")),
    ("avx512.mask.vpermilvar.", "*", |b| call_unmasked(b, "avx.vpermilvar.* avx512.vpermilvar.*")),
    ("avx512.mask.permvar.", "*", |b| call_unmasked(b, "avx2.permps avx2.permd avx512.permvar.*")),
    ("avx512.mask.dbpsadbw.", "*", |b| call_unmasked(b, "avx512.dbpsadbw.*")),
    ("avx512.mask.pmultishift.qb.", "*", |b| call_unmasked(b, "avx512.pmultishift.qb.*")),
    ("avx512.mask.conflict.d", "*", |b| call_unmasked(b, "avx512.conflict.d.*")),
    ("avx512.mask.conflict.q", "*", |b| call_unmasked(b, "avx512.conflict.q.*")),
    ("avx512.mask.cvt", "pd2dq.256 tpd2dq.256", |b| call_unmasked(b, "avx.cvt.pd2dq.256")),
    ("avx512.mask.cvtpd2ps.256", "", |b| call_unmasked(b, "avx.cvt.pd2.ps.256")),
    ("avx512.mask.cvttps2dq.128", "", |b| call_unmasked(b, "sse2.cvttps2dq")),
    ("avx512.mask.cvttps2dq.256", "", |b| call_unmasked(b, "avx.cvtt.ps2dq.256")),
];

fn call_binary(b: &Builder) -> Value {
    b.select_if_count(b.integers(b.call_elementwise(&[0, 1])), 4)
}

fn cast_operands(b: &Builder) -> Value {
    b.same(b.cast_to_result(BitCast, 0), b.cast_to_result(BitCast, 1))
}

/// A scalar `amount` is converted to a splat.
fn shift_funnel(b: &Builder, operands: &[usize], amount: usize) -> Value {
    if b.argument(amount).ty != b.result().ty {
        b.count_fixed_lanes(b.result());
        b.require(
            amount,
            b.argument(amount).ty.is_integer(),
            format_args!("an integer or '{}'", b.result().ty),
        );
    }
    b.integers(b.call_elementwise(operands))
}

fn multiply_add(b: &Builder) -> Value {
    b.floats(b.same(b.same(0, 1), 2))
}

fn multiply_add_scalars(b: &Builder) -> Value {
    b.floats(b.same(b.same(b.extract(0), b.extract(1)), b.extract(2)))
}

/// The inactive lanes of a `maskz` form are zeros of the result's type; otherwise they are an
/// operand with the type of the first.
fn select_accumulator(b: &Builder, value: Value, mask: usize) -> Value {
    b.select(value, if b.call.name.contains("maskz") { b.result() } else { b.argument(0) }, mask)
}

/// A call of the 512-bit intrinsic that takes a rounding mode.
fn call_rounded(b: &Builder, operation: &str, indices: &[usize]) -> Value {
    let precision = if b.call.name.contains(".ps") { "ps" } else { "pd" };
    b.call_x86(&format!("avx512.{operation}.{precision}.512"), indices)
}

/// `names` need only have the same signatures as the intrinsics that LLVM chooses from.
fn call_unmasked(b: &Builder, names: &str) -> Value {
    let inactive = b.count_arguments().saturating_sub(2);
    b.select(b.call_x86(names, &Vec::from_iter(0..inactive)), inactive, inactive + 1)
}

/// The factors were vectors of `i32`. Versions whose intrinsic takes narrower lanes cast them.
fn call_dot_product(b: &Builder, names: &str, lane: &Type) -> Value {
    let is_packed =
        |index| b.argument(index).ty.is_vector() && b.argument(index).ty.scalar() == Type::I32;
    let is_cast =
        b.call.version.has(Feature::NarrowDotProductLanes) && is_packed(1) && is_packed(2);
    let factor = |index| match is_cast {
        true => b.cast(
            BitCast,
            index,
            &make_vector(b.result().count_bits() / b.constant(lane.clone()).count_bits(), lane),
        ),
        false => b.argument(index),
    };
    let value = b.call_named("llvm.x86.avx512.", names, &[b.argument(0), factor(1), factor(2)]);
    select_accumulator(b, value, 3)
}

/// The name gives the lane type, the width and the kind of the count, in several spellings:
/// `psll.d.128`, `psll.di.256`, `pslli.d`, `psllv.q`, `psllv4.si`, `psllv32hi`.
fn call_shift(b: &Builder) -> Option<Value> {
    let rest = b.call.name.get("avx512.mask.psll".len()..)?;
    let (kind, lane_bits, bits) = match rest.as_bytes() {
        [b'v', b'3', b'2', ..] => ("v", 16, 512),
        [b'v', b'0'..=b'9', ..] => {
            let (lanes, lane) = rest[1..].split_once('.')?;
            let lane_bits = 16 << "hsd".find(lane.chars().next()?)?;
            ("v", lane_bits, lanes.parse::<u32>().ok()?.checked_mul(lane_bits)?)
        }
        _ => {
            let (kind, lane) = rest.split_once('.')?;
            let kind = if lane.get(1..2) == Some("i") { "i" } else { kind };
            let bits = [(".128", 128), (".256", 256)].into_iter().find(|it| rest.ends_with(it.0));
            (kind, 16 << "wdq".find(lane.chars().next()?)?, bits.map_or(512, |it| it.1))
        }
    };
    let value = b.exact(b.unfolded(0), &make_vector(bits / lane_bits, &Type::integer(lane_bits)));
    let count = match kind {
        "i" => Type::I32,
        "v" => value.ty.clone(),
        _ => make_vector(128 / lane_bits, &Type::integer(lane_bits)),
    };
    b.exact(b.unfolded(1), &count);
    Some(value)
}
