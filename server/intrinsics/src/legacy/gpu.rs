//! Legacy forms in `llvm.nvvm.*` and `llvm.amdgcn.*`.

use llvet_ir::Type;

use super::Filler::{False, True, Zero};
use super::Step::{Append, DropZero, Prepend, Repeat};
use super::form::{Form, Old, form, is_bfloat};
use super::generic::EXTEND_HALF;

/// NVPTX's address space that cluster pointers used before they had their own.
const SHARED_MEMORY: Option<u32> = Some(3);

const BFLOAT_MIN_MAX: &str = "bf16 bf16x2 ftz.bf16 ftz.bf16x2 ftz.nan.bf16 ftz.nan.bf16x2 \
    ftz.nan.xorsign.abs.bf16 ftz.nan.xorsign.abs.bf16x2 ftz.xorsign.abs.bf16 \
    ftz.xorsign.abs.bf16x2 nan.bf16 nan.bf16x2 nan.xorsign.abs.bf16 nan.xorsign.abs.bf16x2 \
    xorsign.abs.bf16 xorsign.abs.bf16x2";
const TENSOR_SHAPES: &str = "im2col.3d im2col.4d im2col.5d tile.1d tile.2d tile.3d tile.4d tile.5d";
const ADDRESS_SPACE_CAST: &[&str] = &["addrspacecast {0} to {result}"];
const LOADED_VALUE: &str = "extractvalue {pair} {previous}, 0";

/// Selects the first argument if `icmp $predicate` of the first two is true, and else the second.
macro_rules! select_if {
    ($predicate:literal) => {
        &[concat!("icmp ", $predicate, " {0}, {1.value}"), "select i1 {previous}, {0}, {1}"]
    };
}

/// A monotonic `atomicrmw` of the first two arguments, with an optional synchronization scope.
macro_rules! atomicrmw {
    ($operation:literal $(, $scope:literal)?) => {
        &[concat!("atomicrmw ", $operation, " {0}, {1}", $(" syncscope(\"", $scope, "\")",)? " monotonic")]
    };
}

fn holds_bfloat_in_integers(old: &Old) -> bool {
    !is_bfloat(old.result)
}

fn writes_shared_memory(old: &Old) -> bool {
    old.parameter(0).address_space() == SHARED_MEMORY
}

#[rustfmt::skip]
pub const NVVM: &[Form] = &[
    form(15, "brev", "32 64").when(|old| old.takes(1)).renamed("bitreverse"),
    form(15, "clz.i", "").when(|old| old.takes(1)).calls("ctlz", &[Append(False)]),
    form(15, "popc.i", "").when(|old| old.takes(1)).renamed("ctpop"),
    form(15, "clz.ll", "").expanded("'llvm.ctlz' and 'trunc'"),
    form(15, "popc.ll", "").expanded("'llvm.ctpop' and 'trunc'"),
    form(22, "max.", "s i ll").when(|old| old.takes(2)).renamed("smax"),
    form(22, "min.", "s i ll").when(|old| old.takes(2)).renamed("smin"),
    form(22, "max.u", "s i ll").when(|old| old.takes(2)).renamed("umax"),
    form(22, "min.u", "s i ll").when(|old| old.takes(2)).renamed("umin"),
    form(15, "max.", "i ll").when(|old| old.takes(2)).instructions(select_if!("sge")),
    form(18, "max.", "s").when(|old| old.takes(2)).instructions(select_if!("sge")),
    form(15, "min.", "i ll").when(|old| old.takes(2)).instructions(select_if!("sle")),
    form(18, "min.", "s").when(|old| old.takes(2)).instructions(select_if!("sle")),
    form(15, "max.u", "i ll").when(|old| old.takes(2)).instructions(select_if!("uge")),
    form(18, "max.u", "s").when(|old| old.takes(2)).instructions(select_if!("uge")),
    form(15, "min.u", "i ll").when(|old| old.takes(2)).instructions(select_if!("ule")),
    form(18, "min.u", "s").when(|old| old.takes(2)).instructions(select_if!("ule")),
    form(23, "abs.", "i ll").calls("abs", &[Append(True)]),
    form(15, "abs.", "i ll").instructions(&[
        "sub {result} 0, {0.value}",
        "icmp sge {0}, 0",
        "select i1 {previous}, {0}, {result} {line0}",
    ]),
    form(20, "bitcast.", "f2i i2f ll2d d2ll").instructions(&["bitcast {0} to {result}"]),
    form(20, "rotate.b32", "").calls("fshl", &[Repeat(0)]),
    form(20, "rotate.b64", "").expanded("'llvm.fshl'"),
    form(20, "rotate.right.b64", "").expanded("'llvm.fshr'"),
    form(21, "swap.lo.hi.b64", "").expanded("'llvm.fshl'"),

    form(23, "h2f", "").instructions(EXTEND_HALF),
    form(15, "h2f", "").renamed("convert.from.fp16"),
    form(21, "fabs.", "f d").renamed("nvvm.fabs"),
    form(21, "fabs.ftz.f", "").renamed("nvvm.fabs.ftz"),
    form(22, "ex2.approx.", "f d f16x2").renamed("nvvm.ex2.approx"),
    form(22, "ex2.approx.ftz.f", "").renamed("nvvm.ex2.approx.ftz"),
    form(22, "tanh.approx.f32", "").expanded("'llvm.tanh' with the 'afn' flag"),
    form(21, "abs.", "bf16 bf16x2").expanded("'llvm.nvvm.fabs'"),
    form(17, "abs.", "bf16 bf16x2").when(holds_bfloat_in_integers).retyped(),
    form(17, "neg.", "bf16 bf16x2").when(holds_bfloat_in_integers).retyped(),
    form(17, "fmax.", BFLOAT_MIN_MAX).when(holds_bfloat_in_integers).retyped(),
    form(17, "fmin.", BFLOAT_MIN_MAX).when(holds_bfloat_in_integers).retyped(),
    form(17, "fma.rn.", "bf16 bf16x2 relu.bf16 relu.bf16x2").when(holds_bfloat_in_integers).retyped(),
    form(17, "fma.rn.sat.", "bf16 bf16x2").until(22).when(holds_bfloat_in_integers).retyped(),
    form(18, "fma.rn.ftz.", "bf16 bf16x2 relu.bf16 relu.bf16x2 sat.bf16 sat.bf16x2")
        .until(22).when(holds_bfloat_in_integers).retyped(),

    form(23, "atomic.load.add.", "f32.p* f64.p*").instructions(atomicrmw!("fadd", "device")),
    form(23, "atomic.load.inc.32.p", "*").instructions(atomicrmw!("uinc_wrap", "device")),
    form(23, "atomic.load.dec.32.p", "*").instructions(atomicrmw!("udec_wrap", "device")),
    form(15, "atomic.load.add.", "f32.p* f64.p*").instructions(&["atomicrmw fadd {0}, {1} seq_cst"]),
    form(21, "atomic.load.inc.32.p", "*").instructions(&["atomicrmw uinc_wrap {0}, {1} seq_cst"]),
    form(21, "atomic.load.dec.32.p", "*").instructions(&["atomicrmw udec_wrap {0}, {1} seq_cst"]),
    // LLVM recognizes the scope `cta` only if a suffix follows it.
    form(23, "atomic.add.gen.f.", "cta.*").instructions(atomicrmw!("fadd", "block")),
    form(23, "atomic.add.gen.f.", "cta sys*").instructions(atomicrmw!("fadd")),
    form(23, "atomic.add.gen.i.", "cta.*").instructions(atomicrmw!("add", "block")),
    form(23, "atomic.add.gen.i.", "cta sys*").instructions(atomicrmw!("add")),
    form(23, "atomic.exch.gen.i.", "cta.*").instructions(atomicrmw!("xchg", "block")),
    form(23, "atomic.exch.gen.i.", "cta sys*").instructions(atomicrmw!("xchg")),
    form(23, "atomic.max.gen.i.", "cta.*").instructions(atomicrmw!("max", "block")),
    form(23, "atomic.max.gen.i.", "cta sys*").instructions(atomicrmw!("max")),
    form(23, "atomic.min.gen.i.", "cta.*").instructions(atomicrmw!("min", "block")),
    form(23, "atomic.min.gen.i.", "cta sys*").instructions(atomicrmw!("min")),
    form(23, "atomic.inc.gen.i.", "cta.*").instructions(atomicrmw!("uinc_wrap", "block")),
    form(23, "atomic.inc.gen.i.", "cta sys*").instructions(atomicrmw!("uinc_wrap")),
    form(23, "atomic.dec.gen.i.", "cta.*").instructions(atomicrmw!("udec_wrap", "block")),
    form(23, "atomic.dec.gen.i.", "cta sys*").instructions(atomicrmw!("udec_wrap")),
    form(23, "atomic.and.gen.i.", "cta.*").instructions(atomicrmw!("and", "block")),
    form(23, "atomic.and.gen.i.", "cta sys*").instructions(atomicrmw!("and")),
    form(23, "atomic.or.gen.i.", "cta.*").instructions(atomicrmw!("or", "block")),
    form(23, "atomic.or.gen.i.", "cta sys*").instructions(atomicrmw!("or")),
    form(23, "atomic.xor.gen.i.", "cta.*").instructions(atomicrmw!("xor", "block")),
    form(23, "atomic.xor.gen.i.", "cta sys*").instructions(atomicrmw!("xor")),
    form(23, "atomic.cas.gen.i.", "cta.*")
        .instructions(&["cmpxchg {0}, {1}, {2} syncscope(\"block\") monotonic monotonic", LOADED_VALUE]),
    form(23, "atomic.cas.gen.i.", "cta sys*")
        .instructions(&["cmpxchg {0}, {1}, {2} monotonic monotonic", LOADED_VALUE]),
    form(20, "ldg.global.", "i.* f.* p.*").expanded("a 'load' with '!invariant.load'"),
    form(20, "ptr.gen.to.", "local* shared* global* constant*").instructions(ADDRESS_SPACE_CAST),
    form(20, "ptr.", "local.to.gen* shared.to.gen* global.to.gen* constant.to.gen*")
        .instructions(ADDRESS_SPACE_CAST),
    form(21, "ptr.", "gen.to.param* param.to.gen*").instructions(ADDRESS_SPACE_CAST),

    form(21, "mapa.shared.cluster", "*").when(|old| old.result.address_space() == SHARED_MEMORY)
        .retyped(),
    form(21, "cp.async.bulk.", "global.to.shared.cluster shared.cta.to.cluster")
        .when(writes_shared_memory).retyped(),
    form(21, "cp.async.bulk.tensor.g2s.", TENSOR_SHAPES).when(writes_shared_memory)
        .expanded("the form with a 'ptr addrspace(7)' destination and a CTA group"),
    form(21, "cp.async.bulk.tensor.g2s.", TENSOR_SHAPES)
        .when(|old| old.parameter_from_end(3) != Type::I1).with_steps(&[Append(Zero)]),

    form(21, "barrier0", "").calls("nvvm.barrier.cta.sync.aligned.all", &[Prepend(Zero)]),
    form(21, "bar", "rier.n .sync").renamed("nvvm.barrier.cta.sync.aligned.all"),
    form(21, "barrier", "").renamed("nvvm.barrier.cta.sync.aligned.count"),
    form(21, "barrier.sync", "").renamed("nvvm.barrier.cta.sync.all"),
    form(21, "barrier.sync.cnt", "").renamed("nvvm.barrier.cta.sync.count"),
    form(22, "barrier0.", "popc and or").expanded("one of 'llvm.nvvm.barrier.cta.red.*'"),
];

const ATOMIC: &str = "'atomicrmw'";

#[rustfmt::skip]
pub const AMDGCN: &[Form] = &[
    form(15, "alignbit", "").renamed("fshr"),
    form(18, "ldexp.", "*").renamed("ldexp"),
    form(22, "wmma.i32.16x16x64.iu8", "*").when(|old| old.takes(7)).with_steps(&[Append(False)]),
    form(22, "swmmac.i32.16x16x128.iu8", "*").when(|old| old.takes(8)).with_steps(&[Append(False)]),
    form(23, "wmma.",
        "f32.16x16x4.f32* f32.16x16x32.bf16* f32.16x16x32.f16* f16.16x16x32.f16* \
         bf16.16x16x32.bf16* bf16f32.16x16x32.bf16*")
        .when(|old| old.takes(8)).with_steps(&[DropZero(0), DropZero(2)]),

    form(17, "atomic.", "inc* dec*").expanded(ATOMIC),
    form(22, "atomic.", "cond.sub* csub*").expanded(ATOMIC),
    form(19, "ds.", "fadd* fmin* fmax*").expanded(ATOMIC),
    form(15, "global.atomic.", "fmin.num* fmax.num*"),
    form(15, "flat.atomic.", "fmin.num* fmax.num*"),
    form(20, "global.atomic.", "fadd* fmin* fmax*").expanded(ATOMIC),
    form(20, "flat.atomic.", "fadd* fmin* fmax*").expanded(ATOMIC),
];
