//! Matrices, which are flat vectors with their dimensions in constant arguments.

use llvet_ir::{Feature, Spanned, Type};

use super::{IntrinsicCall, Row, since};
use crate::{Rule, Severity};

pub static MATRIX_SHAPE: Rule = Rule {
    name: "matrix-shape",
    severity: Severity::Error,
    summary: "A vector does not hold the matrix that the call's other arguments describe.",
    explanation: "A matrix of R rows and C columns is a vector of exactly R × C integers or \
        floating-point numbers, and in memory its columns lie at least R elements apart. On \
        AMD GPUs, the format argument decides how many registers a matrix takes.",
    wrong: "declare <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8>, i32, i32)\n\n\
        define <6 x i8> @f(<6 x i8> %m) {\n  \
        %t = call <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8> %m, i32 2, i32 2)\n  \
        ret <6 x i8> %t\n}\n",
    right: "declare <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8>, i32, i32)\n\n\
        define <6 x i8> @f(<6 x i8> %m) {\n  \
        %t = call <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8> %m, i32 2, i32 3)\n  \
        ret <6 x i8> %t\n}\n",
};

#[rustfmt::skip]
pub(super) const ROWS: &[Row] = &[
    since(15, "matrix.transpose", |context| check_matrix(context, context.result(), 1, 2)),
    since(15, "matrix.column.major.load", |context| check_matrix(context, context.result(), 3, 4)),
    since(15, "matrix.column.major.load", |context| check_stride(context, 1, 3)),
    since(15, "matrix.column.major.store", |context| check_matrix(context, context.ty(0), 4, 5)),
    since(15, "matrix.column.major.store", |context| check_stride(context, 2, 4)),
    since(15, "matrix.multiply", |context| {
        check_matrix(context, context.result(), 2, 4)?;
        let lane = context.result().scalar();
        for factor in [context.ty(0), context.ty(1)] {
            let rest = format_args!("yields a matrix of '{lane}', but this is one of '{}'", factor.scalar());
            context.require(factor.scalar() == lane, &MATRIX_SHAPE, factor.span, rest)?;
        }
        context.has(Feature::CheckedMatrixFactors).then_some(())?;
        check_matrix(context, context.ty(0), 2, 3)?;
        check_matrix(context, context.ty(1), 3, 4)
    }),
];

/// `rows` and `columns` are the positions of the arguments that give them.
fn check_matrix(
    context: &IntrinsicCall,
    ty: Spanned<&Type>,
    rows: usize,
    columns: usize,
) -> Option<()> {
    let (lane, lanes) = (ty.scalar(), ty.lanes()?.0);
    let rest = format_args!("works on integers and floating-point numbers, not on '{lane}'");
    context.require(lane.is_integer() || lane.is_float(), &MATRIX_SHAPE, ty.span, rest)?;
    let (rows, columns) = (context.unsigned(rows)?, context.unsigned(columns)?);
    let size = rows.checked_mul(columns)?;
    let rest = format_args!(
        "needs {size} lanes for a {rows} x {columns} matrix, but '{}' has {lanes}",
        ty.value
    );
    context.require(size == lanes.into(), &MATRIX_SHAPE, ty.span, rest)
}

fn check_stride(context: &IntrinsicCall, stride: usize, rows: usize) -> Option<()> {
    let (operand, distance, rows) =
        (&context.arguments[stride], context.unsigned(stride)?, context.unsigned(rows)?);
    let rest =
        format_args!("needs a constant stride of at most 64 bits, but this is '{}'", operand.ty);
    let fits = operand.ty.scalar_bits() <= Some(64) || !context.has(Feature::CheckedStrideWidths);
    context.require(fits, &MATRIX_SHAPE, operand.type_span, rest)?;
    let rest = format_args!(
        "needs a stride of at least {rows}, the number of rows, but this is {distance}"
    );
    context.require(distance >= rows, &MATRIX_SHAPE, operand.span, rest)
}
