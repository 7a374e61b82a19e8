//! Infers the instance of an intrinsic that the author most likely intended.

use std::iter::repeat_n;

use itertools::Itertools;
use llvet_ir::{Name, Type};

use crate::mangle::is_lane;
use crate::mismatch::{align_by, likeness};
use crate::{
    ElementConstraint, FunctionType, Intrinsic, Overloads, Pattern, Relation, Signature, Variable,
    VectorConstraint,
};

// The weight of each kind of evidence. Two types outweigh the suffix, and one does not; the
// operands are more often correct than the result.
const SUFFIX_WEIGHT: u32 = 15;
const PARAMETER_WEIGHT: u32 = 10;
const RESULT_WEIGHT: u32 = 9;

/// The maximum number of distinct function types considered; more cost time and add little.
const MAX_USES: usize = 8;

/// An intrinsic with a value for each type variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance {
    pub intrinsic: Intrinsic,
    pub overloads: Overloads,
    /// The canonical function type.
    pub ty: Type,
}

impl Instance {
    /// The correctly mangled name; see [`Intrinsic::mangled_name`].
    pub fn name(&self) -> Option<Name> {
        self.intrinsic.mangled_name(&self.overloads).map(|name| Name::Text(name.into()))
    }

    /// The mangled name, or the one without a suffix if a type cannot be mangled.
    pub fn name_or_base(&self) -> Name {
        self.name().unwrap_or_else(|| self.intrinsic.name().into())
    }

    pub fn function(&self) -> FunctionType<'_> {
        FunctionType::of(&self.ty).expect("an instance has a function type")
    }
}

/// A type in the source that constrains a type variable.
struct Evidence<'a> {
    relation: Relation,
    ty: &'a Type,
    weight: u32,
}

impl Intrinsic {
    /// The instance for these overload types, if they are allowed.
    pub fn instantiate(self, overloads: &[Type]) -> Option<Instance> {
        let ty = self.signature().instantiate(overloads).filter(|ty| !ty.is_unknown())?;
        Some(Instance { intrinsic: self, overloads: overloads.into(), ty })
    }

    /// The instance that a function called `name` is intended to be. `uses` are function types: the
    /// declaration's first, then those of the calls.
    ///
    /// A declaration that LLVM accepts determines the instance. Otherwise each variable gets the
    /// value that requires the fewest changes. With no evidence at all, this returns an example.
    pub fn infer(self, name: &[u8], uses: &[Type]) -> Instance {
        let accepted = uses.first().and_then(|declared| self.signature().matches(declared));
        let instance = accepted.and_then(|overloads| self.instantiate(&overloads));
        instance.unwrap_or_else(|| self.infer_correction(name, uses))
    }

    /// The instance that requires the fewest changes to `name` and `uses`, for a function whose
    /// declaration is known to be invalid.
    pub fn infer_correction(self, name: &[u8], uses: &[Type]) -> Instance {
        // A test shows that every built-in row has an instance; custom rows are checked on loading.
        self.find_instance(name, uses).unwrap_or_else(|| panic!("{self:?} has no instance"))
    }

    pub(crate) fn find_instance(self, name: &[u8], uses: &[Type]) -> Option<Instance> {
        let mut suffix = self.suffix_types(name);
        // An unchecked type may or may not be in the suffix, so its positions mean nothing.
        if self.signature().variables().contains(&Variable::Unchecked) {
            suffix.clear();
        }
        if suffix.is_empty() && uses.is_empty() {
            suffix = self.example_types();
        }
        let uses = uses.iter().unique().take(MAX_USES).filter_map(FunctionType::of);
        self.instantiate(&choose(self, &suffix, &uses.collect_vec()))
    }
}

fn choose(intrinsic: Intrinsic, suffix: &[Type], uses: &[FunctionType]) -> Overloads {
    let signature = intrinsic.signature();
    let variables = signature.variables();
    let mut evidence = variables.iter().map(|_| Vec::new()).collect_vec();
    for (evidence, ty) in evidence.iter_mut().zip(suffix) {
        evidence.push(Evidence { relation: Relation::Same, ty, weight: SUFFIX_WEIGHT });
    }
    for (pattern, ty, weight) in uses.iter().flat_map(|&used| positions(signature, used)) {
        let Pattern::Related(variable, ref relation) = *pattern else { continue };
        evidence[variable].push(Evidence { relation: relation.clone(), ty, weight });
        if let Variable::PointersLike(other) = variables[variable] {
            evidence[other].push(Evidence {
                relation: Relation::Lanes(ty.scalar().clone()),
                ty,
                weight,
            });
        }
    }
    let follows_another = |&index: &usize| matches!(variables[index], Variable::PointersLike(_));
    let mut overloads = Overloads::from_iter(repeat_n(Type::UNKNOWN, variables.len()));
    for index in (0..variables.len()).sorted_by_key(follows_another) {
        let evidence = &evidence[index];
        let best = candidates(variables[index], evidence, &overloads)
            .filter(|ty| is_usable(signature, index, ty, &overloads))
            .filter(|ty| is_valid_for_immediates(intrinsic, index, ty))
            .min_by_key(|ty| {
                let against = evidence
                    .iter()
                    .filter(|seen| seen.relation.apply(ty).as_ref() != Some(seen.ty));
                against.map(|seen| seen.weight).sum::<u32>()
            });
        overloads[index] = best.unwrap_or(Type::UNKNOWN);
    }
    overloads
}

/// Pairs each pattern with its actual type in `used`, and that type's weight.
fn positions<'a>(
    signature: &'a Signature,
    used: FunctionType<'a>,
) -> Vec<(&'a Pattern, &'a Type, u32)> {
    let fields = used.result_fields().filter(|_| signature.results().len() > 1);
    let results =
        signature.results().iter().zip(fields.unwrap_or(std::slice::from_ref(used.result)));
    // A missing or extra parameter shifts the others.
    let sources =
        align_by(used.parameters.len(), signature.parameters().len(), |source, target| {
            let ty = &used.parameters[source];
            match &signature.parameters()[target] {
                Pattern::Fixed(expected) => likeness(ty, expected),
                Pattern::Related(_, Relation::Lanes(lane)) => likeness(ty.scalar(), lane),
                Pattern::Related(variable, Relation::Same) => {
                    match signature.variables()[*variable] {
                        Variable::PointersLike(_) => 2 * u32::from(ty.scalar().is_pointer()),
                        kind => 2 * u32::from(kind.admits(ty, &[])),
                    }
                }
                Pattern::Related(..) => 1,
            }
        });
    let parameters = signature.parameters().iter().zip(sources).filter_map(|(pattern, source)| {
        Some((pattern, &used.parameters[source?], PARAMETER_WEIGHT))
    });
    results.map(|(pattern, ty)| (pattern, ty, RESULT_WEIGHT)).chain(parameters).collect()
}

/// Candidate values for `variable`, the most plausible first: the types in the source, those from
/// inverting the relations, both converted to the variable's kind, and default examples.
fn candidates(
    variable: Variable,
    evidence: &[Evidence],
    overloads: &[Type],
) -> impl Iterator<Item = Type> {
    let direct =
        evidence.iter().filter(|seen| seen.relation == Relation::Same).map(|seen| seen.ty.clone());
    let vector = |lanes, lane| Type::vector(lanes, false, lane);
    // The other lane counts are for the intrinsics that interleave three to eight vectors.
    let examples =
        [Type::I32, Type::FLOAT, Type::PTR, vector(4, Type::I32), vector(4, Type::FLOAT)];
    let examples = examples.into_iter().chain([6, 8, 10, 14].map(|lanes| vector(lanes, Type::I32)));
    let examples = examples.chain([vector(4, Type::PTR)]);
    let models = direct.clone().chain(examples.clone()).unique().collect_vec();
    let undone = evidence.iter().cartesian_product(models);
    let from_source =
        direct.chain(undone.filter_map(|(seen, model)| seen.relation.undo(seen.ty, &model)));
    let from_source = from_source.unique().collect_vec();
    let is_pointers = matches!(variable, Variable::PointersLike(_));
    let converted = from_source
        .iter()
        .chain(is_pointers.then_some(&Type::PTR))
        .filter_map(|ty| convert(ty, variable, overloads));
    let converted = converted.collect_vec();
    from_source.into_iter().chain(converted).chain(examples)
}

/// The type of the variable's kind that is most like `ty`.
fn convert(ty: &Type, variable: Variable, overloads: &[Type]) -> Option<Type> {
    match variable {
        Variable::Constrained(vector, element) => {
            let scalar = match element {
                ElementConstraint::None => ty.scalar().clone(),
                ElementConstraint::Integer => Type::integer(ty.scalar_bits()?),
                ElementConstraint::Float if ty.scalar().is_float() => ty.scalar().clone(),
                ElementConstraint::Float => match ty.scalar_bits()? {
                    16 => Type::HALF,
                    64 => Type::DOUBLE,
                    _ => Type::FLOAT,
                },
                ElementConstraint::Pointer if ty.is_vector() => {
                    Type::pointer(ty.address_space().unwrap_or(0))
                }
                ElementConstraint::Pointer => Type::pointer(ty.address_space()?),
            };
            match vector {
                VectorConstraint::Vector if !ty.is_vector() => {
                    is_lane(&scalar).then(|| Type::vector(4, false, scalar))
                }
                VectorConstraint::Scalar => Some(scalar),
                _ => Some(ty.with_scalar(&scalar)),
            }
        }
        Variable::PointersLike(other) => {
            Some(overloads[other].with_scalar(&Type::pointer(ty.address_space()?)))
        }
        Variable::Unchecked => None,
    }
}

/// Whether every pattern that depends on variable `index` has a valid type when it is `ty`.
fn is_usable(signature: &Signature, index: usize, ty: &Type, overloads: &[Type]) -> bool {
    let is_only_result = |position| position == 0 && signature.results().len() == 1;
    let is_valid = |(position, pattern): (usize, &Pattern)| match *pattern {
        Pattern::Related(variable, ref relation) if variable == index => {
            // LLVM also accepts types that the relation rounds, but only by an oversight.
            let is_exact = |related: &Type| relation.undo(related, ty).as_ref() == Some(ty);
            relation.is_strictly_applicable(ty)
                && relation.apply(ty).is_some_and(|related| {
                    is_exact(&related) && (related != Type::VOID || is_only_result(position))
                })
        }
        _ => true,
    };
    let variables = signature.variables();
    variables[index].admits(ty, overloads)
        && (ty.is_vector() || !variables.contains(&Variable::PointersLike(index)))
        && signature.patterns().iter().enumerate().all(is_valid)
}

/// Only a scalar number can be an immediate argument.
fn is_valid_for_immediates(intrinsic: Intrinsic, index: usize, ty: &Type) -> bool {
    let parameters = intrinsic.signature().parameters();
    let mut immediates = intrinsic.attributes().immediates().iter();
    let is_immediate = immediates.any(|immediate| {
        parameters.get(immediate.parameter) == Some(&Pattern::Related(index, Relation::Same))
    });
    !is_immediate || ty.is_integer() || ty.is_float()
}
