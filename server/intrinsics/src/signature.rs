//! The generic signature of an intrinsic: matching a function type against it, and instantiation.

use itertools::Itertools;
use llvet_ir::{Feature, Type, TypeKind, Version};
use smallvec::SmallVec;

use crate::{Pattern, Variable};

/// The values of the type variables, in the order of the suffix.
pub type Overloads = SmallVec<Type, 4>;

#[derive(Debug)]
pub struct Signature {
    /// The results, then the parameters.
    patterns: Box<[Pattern]>,
    result_count: usize,
    variadic: bool,
    variables: Box<[Variable]>,
    /// For each variable, the pattern that introduces it.
    binders: Box<[usize]>,
    /// The indices of the `ptr` patterns, which accept any address space without mangling it.
    any_space: Box<[usize]>,
}

/// Compares only the fields that are displayed.
impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        (self.results(), self.parameters(), self.variadic, self.variables())
            == (other.results(), other.parameters(), other.variadic, other.variables())
    }
}

/// The components of a function type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionType<'a> {
    pub result: &'a Type,
    pub parameters: &'a [Type],
    pub variadic: bool,
}

impl<'a> FunctionType<'a> {
    pub fn of(ty: &'a Type) -> Option<Self> {
        let TypeKind::Function { result, parameters, variadic } = ty.kind() else { return None };
        Some(Self { result, parameters, variadic: *variadic })
    }

    /// The text between the parentheses of a declaration.
    pub fn parameter_list(self) -> String {
        let dots = self.variadic.then(|| "...".into());
        self.parameters.iter().map(Type::to_string).chain(dots).join(", ")
    }

    /// The fields of a result that is a literal struct and not packed.
    pub fn result_fields(self) -> Option<&'a [Type]> {
        match self.result.kind() {
            TypeKind::Struct { fields, packed: false } => Some(fields),
            _ => None,
        }
    }
}

impl Signature {
    pub(crate) fn parse(results: &str, parameters: &str) -> Option<Self> {
        let variadic = parameters.ends_with("...");
        let results = results.split_whitespace();
        let result_count = results.clone().count();
        let (mut patterns, mut variables, mut binders) = (Vec::new(), Vec::new(), Vec::new());
        let words = results.chain(parameters.trim_end_matches("...").split_whitespace());
        let any_space = words.clone().positions(|word| word == "ptr").collect();
        for word in words {
            patterns.push(Pattern::parse(word, &mut variables)?);
            binders.resize(variables.len(), patterns.len() - 1);
        }
        let (patterns, variables, binders) = (patterns.into(), variables.into(), binders.into());
        Some(Self { patterns, result_count, variadic, variables, binders, any_space })
    }

    /// None for `void`; several for a literal struct.
    pub fn results(&self) -> &[Pattern] {
        &self.patterns[..self.result_count]
    }

    pub fn parameters(&self) -> &[Pattern] {
        &self.patterns[self.result_count..]
    }

    pub fn is_variadic(&self) -> bool {
        self.variadic
    }

    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The results, then the parameters.
    pub(crate) fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    /// The overload types for which this is `function`; `None` if LLVM would reject the type.
    pub fn matches(&self, function: &Type) -> Option<Overloads> {
        let function = FunctionType::of(function)?;

        let results = match self.result_count {
            0 if function.result == Type::VOID => &[],
            0 | 1 => std::slice::from_ref(function.result),
            _ => function.result_fields()?,
        };
        let has_same_arity = results.len() == self.result_count
            && function.parameters.len() == self.parameters().len()
            && function.variadic == self.variadic;
        if !has_same_arity {
            return None;
        }
        let types = results.iter().chain(function.parameters);
        let overloads: Overloads =
            self.binders.iter().filter_map(|&binder| types.clone().nth(binder)).cloned().collect();
        let agrees = |(at, (pattern, ty)): (usize, (&Pattern, &Type))| {
            pattern.instantiate(&overloads).as_ref() == Some(ty)
                || ty.is_pointer() && self.any_space.contains(&at)
        };
        (self.admits(&overloads) && self.patterns.iter().zip(types).enumerate().all(agrees))
            .then_some(overloads)
    }

    /// Like [`Self::matches`], but with the preconditions that `version` puts on relations.
    pub fn matches_in(&self, function: &Type, version: Version) -> Option<Overloads> {
        let overloads = self.matches(function)?;
        let is_strict = |pattern: &Pattern| match *pattern {
            Pattern::Related(index, ref relation) => {
                relation.is_strictly_applicable(&overloads[index])
            }
            Pattern::Fixed(_) => true,
        };
        (!version.has(Feature::StrictIntrinsicRelations) || self.patterns.iter().all(is_strict))
            .then_some(overloads)
    }

    /// Whether `function` matches after appending the parameters that it omits, all of which
    /// must satisfy `has_default`.
    pub fn matches_with_defaults(
        &self,
        function: &Type,
        has_default: impl Fn(usize) -> bool,
    ) -> bool {
        let complete = FunctionType::of(function).and_then(|function| {
            let omitted = self.parameters().iter().enumerate().skip(function.parameters.len());
            let defaults = omitted
                .map(|(index, pattern)| pattern.instantiate(&[]).filter(|_| has_default(index)));
            let parameters =
                function.parameters.iter().cloned().chain(defaults.collect::<Option<Vec<_>>>()?);
            Some(Type::function(function.result.clone(), parameters, function.variadic))
        });
        complete.is_some_and(|complete| complete != function && self.matches(&complete).is_some())
    }

    /// The function type for these overload types; `None` if they are not allowed.
    pub fn instantiate(&self, overloads: &[Type]) -> Option<Type> {
        if !self.admits(overloads) {
            return None;
        }
        let types = self.patterns.iter().map(|pattern| pattern.instantiate(overloads));
        let types = types.collect::<Option<Vec<_>>>()?;
        let (results, parameters) = types.split_at(self.result_count);
        let result = match results {
            [] => Type::VOID,
            [single] => single.clone(),
            fields => Type::structure(fields.iter().cloned()),
        };
        Some(Type::function(result, parameters.iter().cloned(), self.variadic))
    }

    fn admits(&self, overloads: &[Type]) -> bool {
        overloads.len() == self.variables.len()
            && self.variables.iter().zip(overloads).all(|(kind, ty)| kind.admits(ty, overloads))
    }
}
