//! Relations between types that an intrinsic's signature cannot express.

use llvet_edit::Editor;
use llvet_intrinsics::Intrinsic;
use llvet_ir::{Feature, Spanned, Type};

use super::{IntrinsicCall, Row, since};
use crate::rules::intrinsics::ensure_declared;
use crate::rules::legacy::expand;
use crate::{Rule, Safety, Severity};

pub static INTRINSIC_TYPES: Rule = Rule {
    name: "intrinsic-types",
    severity: Severity::Error,
    summary: "An intrinsic is called at types that fit its signature, but not its meaning.",
    explanation: "A signature says only \"any integer\" or \"any vector\". LLVM also checks each \
        call: `llvm.bswap` needs an even number of bytes, a conversion keeps the number of lanes \
        and widens or narrows as its name says, and `llvm.ptrmask` takes a mask as wide as the \
        pointer's index type.",
    wrong: "declare i24 @llvm.bswap.i24(i24)\n\ndefine i24 @f(i24 %x) {\n  \
        %y = call i24 @llvm.bswap.i24(i24 %x)\n  ret i24 %y\n}\n",
    right: "declare i32 @llvm.bswap.i32(i32)\n\ndefine i32 @f(i32 %x) {\n  \
        %y = call i32 @llvm.bswap.i32(i32 %x)\n  ret i32 %y\n}\n",
};

/// What the lanes of a vector, or a scalar, must be.
#[derive(Clone, Copy)]
pub enum Lanes {
    Integer,
    Float,
    Pointer,
}

use Lanes::{Float, Integer, Pointer};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "bswap", check_byte_count),
    since(19, "scmp ucmp", |context| {
        context.require_same_lanes(context.ty(0), context.result())?;
        context.expect(context.result(), context.result().scalar_bits() >= Some(2), "a result of at least 2 bits")
    }),

    since(15, "vp.trunc", |context| context.converts(Integer, Integer).and_then(|()| context.narrows())),
    since(15, "vp.zext vp.sext", |context| context.converts(Integer, Integer).and_then(|()| context.widens())),
    since(15, "vp.fptrunc experimental.constrained.fptrunc",
        |context| context.converts(Float, Float).and_then(|()| context.narrows())),
    since(15, "vp.fpext experimental.constrained.fpext",
        |context| context.converts(Float, Float).and_then(|()| context.widens())),
    since(15, "vp.fptoui vp.fptosi experimental.constrained.fptoui experimental.constrained.fptosi",
        |context| context.converts(Float, Integer)),
    since(15, "vp.uitofp vp.sitofp experimental.constrained.uitofp experimental.constrained.sitofp",
        |context| context.converts(Integer, Float)),
    since(15, "vp.ptrtoint", |context| context.converts(Pointer, Integer)),
    since(15, "vp.inttoptr", |context| context.converts(Integer, Pointer)),
    since(18, "lrint llrint", |context| context.converts(Float, Integer)),
    since(20, "lround llround", |context| context.converts(Float, Integer)),
    since(15, "lrint llrint", check_scalars).until(17),
    since(15, "lround llround", check_scalars).until(19),
    since(15, "experimental.constrained.lrint experimental.constrained.llrint \
               experimental.constrained.lround experimental.constrained.llround", check_scalars),

    since(18, "ptrmask", |context| {
        context.has_lanes(context.ty(0), Pointer)?;
        context.require_same_lanes(context.ty(0), context.ty(1))?;
        let bits = context.view.data_layout().pointer(context.ty(0).address_space()?).index_bits;
        let expected = format_args!("a mask of {bits} bits, the width of the pointer's index type");
        context.expect(context.ty(1), context.ty(1).scalar_bits() == Some(bits), expected)
    }),
    since(21, "get.dynamic.area.offset", |context| {
        let layout = context.view.data_layout();
        let ty = Type::integer(layout.pointer(layout.alloca_space).bits);
        let expected = format_args!("the result type '{ty}', as wide as a pointer to the stack");
        context.expect(context.result(), *context.result() == ty, expected)
    }),
    since(21, "thread.pointer", |context| {
        let ty = Type::pointer(context.view.data_layout().global_space);
        let expected = format_args!("the result type '{ty}', in the address space of globals");
        context.expect(context.result(), *context.result() == ty, expected)
    }),
    since(23, "sponentry", |context| {
        let ty = Type::pointer(context.view.data_layout().alloca_space);
        let expected = format_args!("the result type '{ty}', in the address space of the stack");
        context.expect(context.result(), *context.result() == ty, expected)
    }),
    since(21, "experimental.memset.pattern", |context| {
        context.expect(context.ty(1), context.view.is_sized(*context.ty(1)), "a pattern that has a size")
    }),
    since(19, "experimental.patchpoint", |context| {
        let result = context.result();
        let fits = !result.is_aggregate() && ![Type::VOID, Type::TOKEN].contains(&result);
        let is_any_register = context.call.convention().keyword() == "anyregcc";
        context.expect(result, fits || !is_any_register, "a result that fits one register under 'anyregcc'")
    }),
];

impl IntrinsicCall<'_> {
    pub fn expect(
        &self,
        ty: Spanned<&Type>,
        holds: bool,
        expected: impl std::fmt::Display,
    ) -> Option<()> {
        let rest = format_args!("needs {expected}, but this is '{}'", ty.value);
        self.require(holds, &INTRINSIC_TYPES, ty.span, rest)
    }

    pub fn has_lanes(&self, ty: Spanned<&Type>, lanes: Lanes) -> Option<()> {
        let (holds, expected) = match lanes {
            Integer => (ty.scalar().is_integer(), "integers here"),
            Float => (ty.scalar().is_float(), "floating-point numbers here"),
            Pointer => (ty.scalar().is_pointer(), "pointers here"),
        };
        self.expect(ty, holds, expected)
    }

    /// Both are scalars, or vectors of one length.
    pub fn require_same_lanes(&self, model: Spanned<&Type>, ty: Spanned<&Type>) -> Option<()> {
        if model.lanes() == ty.lanes() {
            return Some(());
        }
        let expected = format_args!("as many lanes as '{}' has", model.value);
        self.expect(ty, false, expected)
    }

    fn converts(&self, from: Lanes, to: Lanes) -> Option<()> {
        self.has_lanes(self.ty(0), from)?;
        self.has_lanes(self.result(), to)?;
        let count = |ty: Spanned<&Type>| ty.lanes().map(|(count, _)| count);
        if !self.has(Feature::CheckedConstrainedScaling)
            && self.name.contains(".constrained.")
            && count(self.ty(0)) == count(self.result())
        {
            return Some(());
        }
        self.require_same_lanes(self.ty(0), self.result())
    }

    fn narrows(&self) -> Option<()> {
        let (source, result) = (*self.ty(0), self.result());
        let expected = format_args!("a result narrower than '{source}'");
        self.expect(result, result.scalar_bits() < source.scalar_bits(), expected)
    }

    fn widens(&self) -> Option<()> {
        let (source, result) = (*self.ty(0), self.result());
        let expected = format_args!("a result wider than '{source}'");
        self.expect(result, result.scalar_bits() > source.scalar_bits(), expected)
    }
}

fn check_scalars(context: &IntrinsicCall) -> Option<()> {
    [context.ty(0), context.result()]
        .into_iter()
        .try_for_each(|ty| context.expect(ty, !ty.is_vector(), "a scalar"))
}

fn check_byte_count(context: &IntrinsicCall) -> Option<()> {
    let ty = context.result();
    let bits = ty.scalar_bits().filter(|bits| !bits.is_multiple_of(16))?;
    let rest = format_args!("needs an even number of bytes, but '{}' has {bits} bits", ty.scalar());
    let report = context.report(&INTRINSIC_TYPES, ty.span, rest);
    if bits.is_multiple_of(8) {
        let wide = ty.with_scalar(&Type::integer(bits + 8));
        report.fix(
            Safety::Unsafe,
            format_args!("Swap as '{wide}' and drop the added byte"),
            |editor| swap_wider(editor, context, &wide),
        );
    }
    None
}

fn swap_wider(editor: &mut Editor, context: &IntrinsicCall, wide: &Type) -> Option<()> {
    let splat = editor.format_splat(wide, format!("{} 8", wide.scalar()).as_bytes());
    let eight = bstr::BString::from(splat.unwrap_or("8".into()));
    let instance = Intrinsic::lookup(context.name.as_bytes(), context.checker.version())?
        .instantiate(std::slice::from_ref(wide))?;
    let callee = instance.name()?;
    ensure_declared(editor, &callee, &instance.ty, context.scope.global.span)?;
    expand(
        editor,
        context.body,
        context.call,
        &[
            format!("zext {{0}} to {wide}"),
            format!("call {wide} @{callee}({wide} {{previous}})"),
            format!("lshr {wide} {{previous}}, {eight}"),
            format!("trunc {wide} {{previous}} to {{result}}"),
        ],
    )
}
