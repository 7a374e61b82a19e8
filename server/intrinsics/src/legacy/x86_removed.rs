//! The names in `llvm.x86.*` that were removed in favour of general instructions and intrinsics.

use super::form::{Form, form};

const fn removed(stem: &'static str, endings: &'static str) -> Form {
    form(15, stem, endings).expanded("general instructions")
}

#[rustfmt::skip]
pub const FORMS: &[Form] = &[
    removed("avx.",
        "blend.p* movnt.* vbroadcast.s* vbroadcastf128* vextractf128.* vinsertf128.* \
         vperm2f128.* vpermil.*"),
    removed("avx2.",
        "movntdqa pblendd.* pblendw pbroadcast* pmovsx* pmovzx* pmul.dq pmulu.dq psll.dq* \
         psrl.dq* vbroadcast* vextracti128 vinserti128 vperm2i128"),
    removed("avx512.mask.",
        "add.p* and.* andn.* broadcast.s* broadcastf32x4.* broadcastf32x8.* broadcastf64x2.* \
         broadcastf64x4.* broadcasti32x4.* broadcasti32x8.* broadcasti64x2.* broadcasti64x4.* \
         cmp.b* cmp.d* cmp.q* cmp.w* compress.b* compress.d* compress.p* compress.q* \
         compress.store.* compress.w* conflict.* cvtdq2pd.* cvtdq2ps.* cvtpd2dq.256 \
         cvtpd2ps.256 cvtps2pd.128 cvtps2pd.256 cvtqq2pd.* cvtqq2ps.256 cvtqq2ps.512 \
         cvttpd2dq.256 cvttps2dq.128 cvttps2dq.256 cvtudq2pd.* cvtudq2ps.* cvtuqq2pd.* \
         cvtuqq2ps.256 cvtuqq2ps.512 dbpsadbw.* div.p* expand.b* expand.d* expand.load.* \
         expand.p* expand.q* expand.w* fpclass.p* insert* load.* loadu.* lzcnt.* max.p* min.p* \
         movddup* move.s* movshdup* movsldup* mul.p* or.* pabs.* packssdw.* packsswb.* \
         packusdw.* packuswb.* padd.* padds.* paddus.* palignr.* pand.* pandn.* pavg* \
         pbroadcast* pcmpeq.* pcmpgt.* perm.df.* perm.di.* permvar.* pmaddubs.w.* pmaddw.d.* \
         pmax* pmin* pmov.qd.256 pmov.qd.512 pmov.wb.256 pmov.wb.512 pmovsx* pmovzx* pmul.dq.* \
         pmul.hr.sw.* pmulh.w.* pmulhu.w.* pmull.* pmultishift.qb.* pmulu.dq.* por.* prol.* \
         prolv.* pror.* prorv.* pshuf.b.* pshuf.d.* pshufh.w.* pshufl.w.* psll.d* psll.q* \
         psll.w* pslli* psllv* psra.d* psra.q* psra.w* psrai* psrav* psrl.d* psrl.q* psrl.w* \
         psrli* psrlv* psub.* psubs.* psubus.* pternlog.* punpckh* punpckl* pxor.* shuf.f* \
         shuf.i* shuf.p* sqrt.p* store.b.* store.d.* store.p* store.q.* store.w.* store.ss \
         storeu.* sub.p* ucmp.* unpckh.* unpckl.* valign.* vcvtph2ps.128 vcvtph2ps.256 \
         vextract* vfmadd.* vfmaddsub.* vfnmadd.* vfnmsub.* vpdpbusd.* vpdpbusds.* vpdpwssd.* \
         vpdpwssds.* vpermi2var.* vpermil.p* vpermilvar.* vpermt2var.* vpmadd52* vpshld.* \
         vpshldv.* vpshrd.* vpshrdv.* vpshufbitqmb.* xor.*"),
    removed("avx512.mask3.", "vfmadd.* vfmaddsub.* vfmsub.* vfmsubadd.* vfnmsub.*"),
    removed("avx512.maskz.",
        "pternlog.* vfmadd.* vfmaddsub.* vpdpbusd.* vpdpbusds.* vpdpwssd.* vpdpwssds.* \
         vpermt2var.* vpmadd52* vpshldv.* vpshrdv.*"),
    removed("avx512.",
        "movntdqa pmul.dq.512 pmulu.dq.512 broadcastm* cmp.p* cvtb2mask.* cvtd2mask.* cvtmask2* \
         cvtq2mask.* cvtusi2sd cvtw2mask.* kand.w kandn.w knot.w kor.w kortestc.w kortestz.w \
         kunpck* kxnor.w kxor.w pbroadcast* prol* pror* psll.dq* psrl.dq* ptestm* ptestnm* \
         storent.* vbroadcast.s* vpshld.* vpshrd.*"),
    removed("fma.", "vfmadd.* vfmsub.* vfmsubadd.* vfnmadd.* vfnmsub.*"),
    removed("fma4.", "vfmadd.s*"),
    removed("sse.", "add.ss cvtsi2ss cvtsi642ss div.ss mul.ss sqrt.ss sub.ss"),
    removed("sse2.",
        "add.sd cvtdq2pd cvtps2pd cvtsi2sd cvtsi642sd cvtss2sd div.sd mul.sd pmulu.dq pshuf* \
         psll.dq* psrl.dq* sqrt.sd storel.dq sub.sd"),
    removed("sse41.", "blendp* movntdqa pblendw pmovsx* pmovzx* pmuldq"),
    removed("sse42.", "crc32.64.8"),
    removed("sse4a.", "movnt.*"),
    removed("xop.", "vpcmov vpcmov.256 vpcom* vprot*"),
    removed("",
        "addcarry.u32 addcarry.u64 addcarryx.u32 addcarryx.u64 subborrow.u32 subborrow.u64 \
         vcvtph2ps.*"),
];
