//! Legacy forms of the intrinsics that belong to no target.

use llvet_ir::Type;

use super::Change::{DebugRecord, Deleted, Splice};
use super::Filler::{False, NoToken, Null};
use super::Step::{Align, Append, Drop};
use super::form::{Form, Old, form};

pub const EXTEND_HALF: &[&str] = &["bitcast {0} to half", "fpext half {previous} to {result}"];

/// Whether a `half` can be cast to the 16 bits of `storage`, and extended to `float`.
fn converts_half(old: &Old, storage: &Type, float: &Type) -> bool {
    let (lanes, is_scalable) = storage.lanes().unwrap_or((1, false));
    let storage_bits = storage.scalar_bits().and_then(|bits| bits.checked_mul(lanes));
    old.takes(1)
        && !is_scalable
        && storage_bits == Some(16)
        && float.is_float()
        && float.scalar_bits() > Some(16)
}

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    form(15, "ct", "lz.* tz.*").when(|old| old.takes(1)).with_steps(&[Append(False)]),
    form(18, "coro.end", "").when(|old| old.takes(2)).with_steps(&[Append(NoToken)]),
    form(23, "convert.to.fp16", "*").when(|old| converts_half(old, old.result, old.parameter(0)))
        .instructions(&["fptrunc {0} to half", "bitcast half {previous} to {result}"]),
    form(23, "convert.from.fp16", "*").when(|old| converts_half(old, old.parameter(0), old.result))
        .instructions(EXTEND_HALF),
    form(23, "lifetime.", "start.i64 end.i64").when(|old| old.takes(1)).becomes(None, Deleted),
    form(16, "flt.rounds", "*").renamed("get.rounding"),
    form(15, "invariant.group.barrier", "*").renamed("launder.invariant.group"),
    form(22, "lifetime.", "start* end*").when(|old| old.takes(2)).with_steps(&[Drop(0)]),
    form(15, "objectsize.", "*").when(|old| old.takes(2)).with_steps(&[Append(False), Append(False)]),
    form(15, "objectsize.", "*").when(|old| old.takes(3)).with_steps(&[Append(False)]),
    form(15, "ptr.annotation.", "*").when(|old| old.takes(4)).with_steps(&[Append(Null)]),
    form(15, "var.annotation", "").when(|old| old.takes(4)).with_steps(&[Append(Null)]),
    form(21, "thread.pointer", "").when(|old| !old.takes(0)).expanded("the form without arguments"),
    form(15, "stackprotectorcheck", "").becomes(None, Deleted),

    form(15, "mem", "cpy.* move.*").when(|old| old.takes(5))
        .with_steps(&[Align { argument: 3, pointers: &[0, 1] }]),
    form(15, "memset.", "*").when(|old| old.takes(5))
        .with_steps(&[Align { argument: 3, pointers: &[0] }]),
    form(22, "masked.", "load* gather*").when(|old| old.takes(4))
        .with_steps(&[Align { argument: 1, pointers: &[0] }]),
    form(22, "masked.", "store* scatter*").when(|old| old.takes(4))
        .with_steps(&[Align { argument: 2, pointers: &[1] }]),

    form(19, "dbg.", "addr assign declare label value").becomes(None, DebugRecord),
    form(17, "dbg.addr", "").expanded("'llvm.dbg.value' with 'DW_OP_deref'"),
    form(15, "dbg.value", "").when(|old| old.takes(4)).with_steps(&[Drop(1)]),

    form(20, "experimental.vector.extract.last.active.", "*"),
    form(15, "experimental.vector.extract.", "*").renamed("vector.extract"),
    form(15, "experimental.vector.insert.", "*").renamed("vector.insert"),
    form(19, "experimental.vector.reverse.", "*").renamed("vector.reverse"),
    form(19, "experimental.vector.interleave2.", "*").renamed("vector.interleave2"),
    form(19, "experimental.vector.deinterleave2.", "*").renamed("vector.deinterleave2"),
    form(22, "experimental.vector.partial.reduce.add", "*").renamed("vector.partial.reduce.add"),
    form(20, "experimental.stepvector.", "*").renamed("stepvector"),
    form(15, "experimental.vector.reduce.add.", "*").renamed("vector.reduce.add"),
    form(15, "experimental.vector.reduce.mul.", "*").renamed("vector.reduce.mul"),
    form(15, "experimental.vector.reduce.and.", "*").renamed("vector.reduce.and"),
    form(15, "experimental.vector.reduce.or.", "*").renamed("vector.reduce.or"),
    form(15, "experimental.vector.reduce.xor.", "*").renamed("vector.reduce.xor"),
    form(15, "experimental.vector.reduce.smax.", "*").renamed("vector.reduce.smax"),
    form(15, "experimental.vector.reduce.smin.", "*").renamed("vector.reduce.smin"),
    form(15, "experimental.vector.reduce.umax.", "*").renamed("vector.reduce.umax"),
    form(15, "experimental.vector.reduce.umin.", "*").renamed("vector.reduce.umin"),
    form(15, "experimental.vector.reduce.fmax.", "*").renamed("vector.reduce.fmax"),
    form(15, "experimental.vector.reduce.fmin.", "*").renamed("vector.reduce.fmin"),
    form(15, "experimental.vector.reduce.v2.fadd.", "f* i*").renamed("vector.reduce.fadd"),
    form(15, "experimental.vector.reduce.v2.fmul.", "f* i*").renamed("vector.reduce.fmul"),

    form(22, "vector.splice.", "left* right*"),
    form(22, "vector.splice", "*").becomes(Some("vector.splice.left"), Splice),
    form(22, "experimental.vector.splice", "*").becomes(Some("vector.splice.left"), Splice),
    form(19, "experimental.vector.splice.", "*").renamed("vector.splice"),
];
