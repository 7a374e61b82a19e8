//! Documentation of an intrinsic: its generic form in words, and the URL of LLVM's page.

use itertools::Itertools;
use llvet_ir::Type;
use llvet_target::lines_from;

use crate::{
    ElementConstraint, Intrinsic, Pattern, Relation, Signature, Variable, VectorConstraint,
};

static ANCHORS: &str = include_str!("../data/anchors.tsv");

const DOCUMENTATION: &str = "https://llvm.org/docs/";

/// Fallback pages by name prefix, for intrinsics that have no section of their own.
const OVERVIEWS: &[(&str, &str)] = &[
    ("llvm.amdgcn.", "AMDGPUUsage.html#llvm-ir-intrinsics"),
    ("llvm.coro.", "Coroutines.html#intrinsics"),
    ("llvm.dx.", "DirectXUsage.html"),
    ("llvm.nvvm.", "NVPTXUsage.html#nvptx-intrinsics"),
    ("llvm.spv.", "SPIRVUsage.html#target-intrinsics"),
];

impl Intrinsic {
    pub fn documentation_url(self) -> String {
        let line = lines_from(ANCHORS, self.name().as_bytes()).next().unwrap_or_default();
        let own = line.split_once('\t').filter(|(name, _)| *name == self.name());
        let overview =
            || OVERVIEWS.iter().copied().find(|(prefix, _)| self.name().starts_with(prefix));
        let page =
            own.or_else(overview).map_or("LangRef.html#intrinsic-functions", |(_, page)| page);
        format!("{DOCUMENTATION}{page}")
    }

    /// The name with its variables, such as `llvm.memcpy.T.U.V`.
    pub fn generic_name(self) -> String {
        let variables = (0..self.signature().variables().len()).map(variable_name);
        std::iter::once(self.name().to_owned()).chain(variables).join(".")
    }
}

impl Signature {
    /// Such as `mask(T) (T, T, metadata, mask(T), i32)`; [`Self::legend`] explains the terms.
    pub fn generic_form(&self) -> String {
        format!("{} ({})", self.generic_result(), self.generic_parameters().join(", "))
    }

    pub fn generic_result(&self) -> String {
        match self.results() {
            [] => "void".into(),
            [single] => single.term(),
            fields => format!("{{ {} }}", fields.iter().map(|field| field.term()).join(", ")),
        }
    }

    /// The last is `...` if the intrinsic is variadic.
    pub fn generic_parameters(&self) -> Vec<String> {
        let dots = self.is_variadic().then(|| "...".to_owned());
        self.parameters().iter().map(|parameter| parameter.term()).chain(dots).collect()
    }

    /// Each variable, then each term made from one, with its meaning: `T`, "any vector".
    pub fn legend(&self) -> Vec<(String, String)> {
        let variables = self.variables().iter().enumerate();
        let variables =
            variables.map(|(index, variable)| (variable_name(index), variable.meaning()));
        let derived = self.patterns().iter().filter_map(|pattern| {
            let Pattern::Related(variable, ref relation) = *pattern else { return None };
            Some((pattern.term(), relation.meaning(&variable_name(variable))?))
        });
        variables.chain(derived.unique()).collect()
    }
}

fn variable_name(index: usize) -> String {
    "TUVWXYZ".chars().nth(index).map_or_else(|| format!("T{}", index + 1), String::from)
}

impl Pattern {
    /// The pattern as it appears in the generic form.
    pub fn term(&self) -> String {
        let (name, relation) = match self {
            Self::Fixed(ty) => return ty.to_string(),
            Self::Related(variable, relation) => (variable_name(*variable), relation),
        };
        match relation {
            Relation::Same => name,
            Relation::Wider => format!("wider({name})"),
            Relation::Narrower => format!("narrower({name})"),
            Relation::Lanes(lane) if lane == Type::I1 => format!("mask({name})"),
            Relation::Lanes(lane) => format!("lanes({name}, {lane})"),
            Relation::Element => format!("element({name})"),
            Relation::Subvector(factor) => format!("part({name}, {factor})"),
            Relation::Split(factor) => format!("split({name}, {factor})"),
            Relation::Bits => format!("bits({name})"),
        }
    }
}

impl Variable {
    fn meaning(self) -> String {
        match self {
            Self::Constrained(vector, element) => {
                let (scalar, elements) = match element {
                    ElementConstraint::None => ("any type", ""),
                    ElementConstraint::Integer => ("any integer type", " of integers"),
                    ElementConstraint::Float => {
                        ("any floating-point type", " of floating-point numbers")
                    }
                    ElementConstraint::Pointer => {
                        ("a pointer into any address space", " of pointers")
                    }
                };
                match (vector, element) {
                    (VectorConstraint::Vector, _) => format!("any vector{elements}"),
                    (VectorConstraint::None, ElementConstraint::None) => scalar.into(),
                    (VectorConstraint::None, _) => format!("{scalar}, or a vector of one"),
                    (_, ElementConstraint::None) => "any type but a vector".into(),
                    (VectorConstraint::Scalar, _) => scalar.into(),
                }
            }
            Self::Unchecked => "a type that llvet does not check".into(),
            Self::PointersLike(other) => {
                format!("a vector of pointers with as many lanes as {}", variable_name(other))
            }
        }
    }
}

impl Relation {
    fn meaning(&self, name: &str) -> Option<String> {
        Some(match self {
            Self::Same => return None,
            Self::Wider => format!("{name} with elements twice as wide"),
            Self::Narrower => format!("{name} with elements half as wide"),
            Self::Lanes(lane) => format!("one {lane} for each lane of {name}"),
            Self::Element => format!("the element type of {name}"),
            Self::Subvector(factor) => format!("{name} with 1/{factor} of its lanes"),
            Self::Split(factor) => {
                format!("{name} with each lane split into {factor} narrower ones")
            }
            Self::Bits => format!("{name} with integer elements of the same width"),
        })
    }
}
