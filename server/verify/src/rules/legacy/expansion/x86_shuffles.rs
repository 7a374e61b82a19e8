//! x86: broadcasts and permutations, which become `shufflevector`.

use llvet_ir::Opcode::BitCast;
use llvet_ir::Type;

use super::Row;
use super::builder::{Builder, Value, make_vector};

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    ("avx512.mask.pbroadcast", "*", |b| {
        let lane = b.require(0, !b.argument(0).ty.is_vector(), "a scalar");
        b.select(lane.with_type(make_vector(b.count_lanes(1), &lane.ty)), 1, 2)
    }),
    ("", "avx2.pbroadcast* avx2.vbroadcast* avx512.pbroadcast* avx512.mask.broadcast.s*", |b| {
        let (lane, lanes) = (b.extract(0), b.count_lanes(b.result()));
        let is_scalable = matches!(b.argument(0).ty.lanes(), Some((_, true)));
        b.select_if_count(lane.with_type(Type::vector(lanes, is_scalable, lane.ty.clone())), 3)
    }),
    ("avx512.mask.broadcast", "f* i*", |b| b.select(b.shuffle(0, 0, b.count_lanes(b.result()), 1), 1, 2)),
    ("avx512.mask.mov", "ddup* shdup* sldup*", |b| b.select(permute(b), 1, 2)),
    ("", "sse2.pshufl.w sse2.pshufh.w avx512.mask.pshufl.w.* avx512.mask.pshufh.w.*", |b| {
        let holds = b.count_lanes(b.result()).is_multiple_of(8);
        b.require(b.result(), holds, "a multiple of 8 lanes");
        permute_by_immediate(b)
    }),
    ("", "sse2.pshuf.d avx.vpermil.* avx512.mask.pshuf.d.* avx512.mask.vpermil.p* avx512.mask.perm.d*", permute_by_immediate),
    ("avx512.mask.", "punpck* unpck*", |b| b.select(interleave(b), 2, 3)),
    ("avx512.mask.shuf.", "*", |b| {
        b.immediate(2);
        b.select(interleave(b), 3, 4)
    }),
    ("", "sse41.pblendw sse41.blendp* avx.blend.p* avx2.pblendw avx2.pblendd.*", |b| {
        let lanes = b.count_lanes(b.result());
        let uses_second = b.immediate(2).is_some_and(|bits| bits % (1 << lanes.min(8)) != 0);
        b.shuffle(0, 1, lanes, lanes - u32::from(!uses_second))
    }),
    ("avx512.mask.", "palignr.* valign.*", |b| {
        let (shift, lanes) = (b.selector(2).filter(|_| b.call.name.contains("palignr")), b.count_lanes(0));
        match shift {
            Some(32..) => b.argument(0),
            Some(17..) => b.select(b.shuffle(0, 0, lanes, 1), 3, 4),
            _ => b.select(b.shuffle(0, 1, lanes, 1), 3, 4),
        }
    }),
    ("", "sse2.psll.dq sse2.psrl.dq avx2.psll.dq avx2.psrl.dq sse2.psll.dq.bs sse2.psrl.dq.bs \
          avx2.psll.dq.bs avx2.psrl.dq.bs avx512.psll.dq.512 avx512.psrl.dq.512", |b| {
        b.immediate(1);
        b.cast(BitCast, 0, &make_vector(b.count_lanes(0).saturating_mul(8), &Type::I8));
        b.argument(0)
    }),
    ("", "avx.vinsertf128.* avx2.vinserti128 avx512.mask.insert*", |b| {
        b.immediate(2);
        let lanes = b.count_lanes(b.result());
        b.require(b.unfolded(1), b.count_lanes(1) <= lanes, format_args!("at most {lanes} lanes"));
        b.select_if_count(b.shuffle(0, b.shuffle(1, 1, lanes, 1), lanes, 1), 5)
    }),
    ("", "avx.vextractf128.* avx2.vextracti128 avx512.mask.vextract*", |b| {
        b.immediate(1);
        let lanes = b.count_lanes(b.result());
        b.require(b.unfolded(0), b.count_lanes(0) >= lanes, format_args!("at least {lanes} lanes"));
        b.select_if_count(b.shuffle(0, 0, lanes, 1), 4)
    }),
    ("", "avx.vperm2f128.* avx2.vperm2i128", |b| {
        // Each half of the result is taken from either argument, or is zero.
        let control = b.selector(2).unwrap_or(0);
        let source = |bits: u128| if bits & 8 == 0 { b.argument(usize::from(bits & 2 != 0)) } else { b.result() };
        let lanes = b.count_lanes(b.result());
        b.shuffle(source(control), source(control >> 4), lanes, lanes)
    }),
];

/// A shuffle of the first argument within each group of at most four lanes.
fn permute(b: &Builder) -> Value {
    let lanes = b.count_lanes(b.result());
    b.shuffle(0, 0, lanes, lanes.saturating_sub(4))
}

fn permute_by_immediate(b: &Builder) -> Value {
    b.immediate(1);
    b.select_if_count(permute(b), 4)
}

/// A shuffle that takes lanes from both of the first two arguments.
fn interleave(b: &Builder) -> Value {
    let lanes = b.count_lanes(b.result());
    b.shuffle(0, 1, lanes, lanes)
}
