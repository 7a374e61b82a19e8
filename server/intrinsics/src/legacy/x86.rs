//! Legacy forms in `llvm.x86.*` whose replacement is known: one call, or a few instructions.

use llvet_ir::Type;

use super::Filler::False;
use super::Step::{Append, Drop};
use super::form::{Form, Old, form, is_bfloat};

/// Whether the two multiplied vectors have other lanes than `lane`.
fn multiplies_other_than(old: &Old, lane: &Type) -> bool {
    [1, 2].map(|at| old.parameter(at)).iter().any(|ty| !ty.is_vector() || ty.scalar() != lane)
}

fn packs_bytes(old: &Old) -> bool {
    multiplies_other_than(old, &Type::I8)
}

fn packs_words(old: &Old) -> bool {
    multiplies_other_than(old, &Type::I16)
}

fn has_wide_mask(old: &Old) -> bool {
    old.parameter_from_end(1) == Type::I32
}

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    form(15, "seh.recoverfp", "").renamed("eh.recoverfp"),
    form(15, "rdtscp", "").when(|old| !old.takes(0))
        .expanded("the form that returns both values, and a 'store'"),
    form(15, "sse41.ptest", "c z nzc")
        .when(|old| old.parameter(0) == Type::vector(4, false, Type::FLOAT)).retyped(),
    form(15, "sse41.", "insertps dppd dpps mpsadbw").when(has_wide_mask).retyped(),
    form(15, "avx", ".dp.ps.256 2.mpsadbw").when(has_wide_mask).retyped(),
    form(15, "avx512.mask.cmp.", "pd.128 pd.256 pd.512 ps.128 ps.256 ps.512")
        .when(|old| !old.result.is_vector()).expanded("the form whose masks are vectors of 'i1'"),
    form(15, "xop.vpermil2", "*").when(|old| old.parameter(2).scalar().is_float()).retyped(),
    form(15, "xop.vfrcz.", "ss sd").when(|old| old.takes(2)).with_steps(&[Drop(0)]),
    form(16, "avx512bf16.",
        "cvtne2ps2bf16.128 cvtne2ps2bf16.256 cvtne2ps2bf16.512 mask.cvtneps2bf16.128 \
         cvtneps2bf16.256 cvtneps2bf16.512").when(|old| !is_bfloat(old.result)).retyped(),
    form(16, "avx512bf16.dpbf16ps.", "128 256 512").when(|old| !is_bfloat(old.parameter(1))).retyped(),

    form(22, "avx512.vpdpbusd", ".128 .256 .512 s.128 s.256 s.512").when(packs_bytes).retyped(),
    form(22, "avx512.vpdpwssd", ".128 .256 .512 s.128 s.256 s.512").when(packs_words).retyped(),
    form(22, "avx2.vpdpb",
        "ssd.128 ssd.256 ssds.128 ssds.256 sud.128 sud.256 suds.128 suds.256 uud.128 uud.256 \
         uuds.128 uuds.256").when(packs_bytes).retyped(),
    form(22, "avx2.vpdpw",
        "sud.128 sud.256 suds.128 suds.256 usd.128 usd.256 usds.128 usds.256 uud.128 uud.256 \
         uuds.128 uuds.256").when(packs_words).retyped(),
    form(22, "avx10.vpdpb", "ssd.512 ssds.512 sud.512 suds.512 uud.512 uuds.512")
        .when(packs_bytes).retyped(),
    form(22, "avx10.vpdpw", "sud.512 suds.512 usd.512 usds.512 uud.512 uuds.512")
        .when(packs_words).retyped(),

    form(15, "", "sse2.pmaxs.w sse41.pmaxsb sse41.pmaxsd avx2.pmaxs*").renamed("smax"),
    form(15, "", "sse2.pmaxu.b sse41.pmaxuw sse41.pmaxud avx2.pmaxu*").renamed("umax"),
    form(15, "", "sse2.pmins.w sse41.pminsb sse41.pminsd avx2.pmins*").renamed("smin"),
    form(15, "", "sse2.pminu.b sse41.pminuw sse41.pminud avx2.pminu*").renamed("umin"),
    form(15, "", "sse2.padds.* avx2.padds.* avx512.padds.*").renamed("sadd.sat"),
    form(15, "", "sse2.psubs.* avx2.psubs.* avx512.psubs.*").renamed("ssub.sat"),
    form(15, "", "sse2.paddus.* avx2.paddus.*").renamed("uadd.sat"),
    form(15, "", "sse2.psubus.* avx2.psubus.*").renamed("usub.sat"),
    form(15, "", "sse.sqrt.p* sse2.sqrt.p* avx.sqrt.p*").renamed("sqrt"),
    form(23, "bmi.pdep.", "*").renamed("pdep"),
    form(23, "bmi.pext.", "*").renamed("pext"),
    form(15, "fma.vfmadd.p", "*").renamed("fma"),
    form(15, "", "ssse3.pabs.b.128 ssse3.pabs.w.128 ssse3.pabs.d.128 avx2.pabs.*")
        .calls("abs", &[Append(False)]),

    form(15, "", "sse.storeu.* sse2.storeu.* avx.storeu.*").instructions(&["store {1}, {0}, align 1"]),
    form(15, "", "sse2.pcmpeq.* avx2.pcmpeq.*")
        .instructions(&["icmp eq {0}, {1.value}", "sext {mask} {previous} to {result}"]),
    form(15, "", "sse2.pcmpgt.* avx2.pcmpgt.*")
        .instructions(&["icmp sgt {0}, {1.value}", "sext {mask} {previous} to {result}"]),
    form(15, "", "sse2.cvtdq2ps avx.cvtdq2.pd.256 avx.cvtdq2.ps.256")
        .instructions(&["sitofp {0} to {result}"]),
    form(15, "avx.cvt.ps2.pd.256", "").instructions(&["fpext {0} to {result}"]),
    form(15, "vcvtph2ps.256", "")
        .instructions(&["bitcast {0} to <8 x half>", "fpext <8 x half> {previous} to {result}"]),
    form(15, "vcvtph2ps.128", "").instructions(&[
        "shufflevector {0}, {0}, <4 x i32> <i32 0, i32 1, i32 2, i32 3>",
        "bitcast <4 x i16> {previous} to <4 x half>",
        "fpext <4 x half> {previous} to {result}",
    ]),
];
