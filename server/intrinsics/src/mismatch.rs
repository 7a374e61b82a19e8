//! The differences between an actual function type and the expected one.

use std::mem::discriminant;

use llvet_ir::Type;

use crate::FunctionType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureMismatch<'a> {
    Result {
        found: &'a Type,
        expected: &'a Type,
    },
    /// A field of a literal struct result that has the right number of fields.
    ResultField {
        index: usize,
        found: &'a Type,
        expected: &'a Type,
    },
    /// `index` is the zero-based index among the actual parameters.
    Parameter {
        index: usize,
        found: &'a Type,
        expected: &'a Type,
    },
    /// [`align`] says which parameters are missing or extra.
    Count {
        found: usize,
        expected: usize,
    },
    Variadic {
        expected: bool,
    },
}

/// Every mismatch between `found` and `expected`, in source order.
pub fn find_mismatches<'a>(
    found: FunctionType<'a>,
    expected: FunctionType<'a>,
) -> Vec<SignatureMismatch<'a>> {
    let mut mismatches = Vec::new();
    match found.result_fields().zip(expected.result_fields()) {
        Some((found, expected)) if found.len() == expected.len() => {
            let pairs = found.iter().zip(expected).enumerate();
            mismatches.extend(pairs.filter(|(_, (found, expected))| found != expected).map(
                |(index, (found, expected))| SignatureMismatch::ResultField {
                    index,
                    found,
                    expected,
                },
            ));
        }
        _ if found.result != expected.result => {
            mismatches
                .push(SignatureMismatch::Result { found: found.result, expected: expected.result });
        }
        _ => {}
    }
    // Extra parameters of a variadic intrinsic, after its fixed ones, are not a count mismatch.
    let lacks_dots = expected.variadic && !found.variadic;
    let actual = match found.parameters.get(..expected.parameters.len()) {
        Some(fixed) if lacks_dots => fixed,
        _ => found.parameters,
    };
    for (source, expected) in
        align(actual, expected.parameters).into_iter().zip(expected.parameters)
    {
        if let Some(index) = source.filter(|&index| actual[index] != expected) {
            mismatches.push(SignatureMismatch::Parameter {
                index,
                found: &actual[index],
                expected,
            });
        }
    }
    if actual.len() != expected.parameters.len() {
        mismatches.push(SignatureMismatch::Count {
            found: actual.len(),
            expected: expected.parameters.len(),
        });
    }
    if found.variadic != expected.variadic {
        mismatches.push(SignatureMismatch::Variadic { expected: expected.variadic });
    }
    mismatches
}

/// For each `expected` parameter, the index in `actual` that most likely corresponds to it.
///
/// The order is kept, and only as many are skipped as the counts differ by: those that leave the
/// most matching types, and in a tie the last.
pub fn align(actual: &[Type], expected: &[Type]) -> Vec<Option<usize>> {
    align_by(actual.len(), expected.len(), |source, target| {
        likeness(&actual[source], &expected[target])
    })
}

/// For each `expected` parameter, the index in `actual` with its type, if the lists differ only in
/// order. Types of one kind, such as two integers, are more likely to be wrong than swapped.
pub fn reordering(actual: &[Type], expected: &[Type]) -> Option<Vec<usize>> {
    (actual.len() == expected.len() && actual != expected).then_some(())?;
    let mut misplaced: Vec<_> =
        (0..actual.len()).filter(|&at| actual[at] != expected[at]).collect();
    let source = |(at, ty): (usize, &Type)| match likeness(&actual[at], ty) {
        _ if actual[at] == ty => Some(at),
        0 => Some(misplaced.remove(misplaced.iter().position(|&from| actual[from] == ty)?)),
        _ => None,
    };
    expected.iter().enumerate().map(source).collect()
}

pub(crate) fn likeness(left: &Type, right: &Type) -> u32 {
    let is_same_kind = discriminant(left.kind()) == discriminant(right.kind());
    if left == right { 3 } else { u32::from(is_same_kind) }
}

pub(crate) fn align_by(
    actual: usize,
    expected: usize,
    score: impl Fn(usize, usize) -> u32,
) -> Vec<Option<usize>> {
    if actual >= expected {
        return embed(expected, actual, |target, source| score(source, target))
            .into_iter()
            .map(Some)
            .collect();
    }
    let mut sources = vec![None; expected];
    for (source, target) in embed(actual, expected, score).into_iter().enumerate() {
        sources[target] = Some(source);
    }
    sources
}

/// The ascending indices in a list of length `long` that best match a list of length `short`.
fn embed(short: usize, long: usize, score: impl Fn(usize, usize) -> u32) -> Vec<usize> {
    let spare = long - short;
    let likeness = |index: usize, skipped: usize| score(index, index + skipped);
    // best[index][skipped]: the score of the short list from `index`, after `skipped` skips.
    let mut best = vec![vec![0; spare + 2]; short + 1];
    for index in (0..short).rev() {
        for skipped in (0..=spare).rev() {
            let taken = likeness(index, skipped) + best[index + 1][skipped];
            best[index][skipped] = taken.max(best[index][skipped + 1]);
        }
    }
    let mut skipped = 0;
    let position = |index: usize| {
        while likeness(index, skipped) + best[index + 1][skipped] < best[index][skipped] {
            skipped += 1;
        }
        index + skipped
    };
    (0..short).map(position).collect()
}
