//! The result and parameter columns of a row. `docs/tables.md` explains the notation.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use llvet_ir::Version;
use rustc_hash::FxHashMap;

use super::records::{IntrinsicRecord, TypeRecord};
use crate::pattern::{Pattern, UNCHECKED};

/// Value types whose name is not their word in the table.
const VALUE_TYPES: &[(&str, &str)] = &[
    ("Any", "any"),
    ("iAny", "anyint"),
    ("fAny", "anyfloat"),
    ("vAny", "anyvector"),
    ("pAny", "anyptr"),
    ("iPTRAny", "anyptr"),
    ("isVoid", "..."),
    ("MetadataVT", "Metadata"),
    ("aarch64svcount", "taarch64.svcountt"),
];

/// Value types whose IR type depends on the version: the name, the first version and the word.
const VERSIONED_VALUE_TYPES: &[(&str, Version, &str)] = &[
    ("x86mmx", Version::OLDEST, "x86mmx"),
    ("x86mmx", Version::of(20), "v1i64"),
    ("externref", Version::OLDEST, "p10"),
    ("externref", Version::of(23), "twasm.externreft"),
    ("funcref", Version::OLDEST, "p20"),
    ("funcref", Version::of(23), "twasm.funcreft"),
];

/// Classes whose value type determines the IR type.
const PLAIN_CLASSES: &[&str] = &["LLVMType", "LLVMAnyType", "LLVMAnyPointerType"];

/// Classes that relate a type to an overloaded one and take no further argument.
const RELATIONS: &[(&str, &str)] = &[
    ("LLVMMatchType", "same"),
    ("LLVMExtendedType", "wider"),
    ("LLVMTruncatedType", "narrower"),
    ("LLVMVectorElementType", "element"),
    ("LLVMVectorOfBitcastsToInt", "bits"),
    ("LLVMVectorOfAnyPointersToElt", "anypointers"),
];

/// The types of a dump.
pub struct Types<'a> {
    by_name: FxHashMap<String, TypeRecord<'a>>,
    /// For each encoding, the name of the least derived type that has it.
    names_by_encoding: FxHashMap<Vec<Option<i64>>, String>,
}

/// One word for each result and parameter. A versioned value type still has its own name.
pub struct TypeWords {
    words: Vec<String>,
    result_count: usize,
}

impl TypeWords {
    pub fn parameter_count(&self) -> usize {
        self.words[self.result_count..].iter().filter(|word| *word != "...").count()
    }

    /// The result and parameter columns for `version`, separated by a tab.
    pub fn format_columns(&self, version: Version) -> String {
        let format = |words: &[String]| words.iter().map(|it| select_word(it, version)).join(" ");
        let (results, parameters) = self.words.split_at(self.result_count);
        format!("{}\t{}", format(results), format(parameters))
    }

    pub fn is_versioned(&self) -> bool {
        self.words.iter().any(|word| VERSIONED_VALUE_TYPES.iter().any(|row| row.0 == word))
    }

    /// Keeps only the number of results and parameters.
    pub fn mark_unchecked(&mut self) {
        self.words.iter_mut().filter(|word| *word != "...").for_each(|it| *it = UNCHECKED.into());
    }
}

fn select_word(word: &str, version: Version) -> &str {
    let mut rows = VERSIONED_VALUE_TYPES.iter();
    rows.rfind(|(name, first, _)| *name == word && *first <= version).map_or(word, |row| row.2)
}

/// For each overloaded type of an intrinsic, the index of its type variable in the row.
#[derive(Default)]
struct VariableIndices {
    /// As `Number` counts them: without the overloaded types that depend on another.
    by_number: Vec<usize>,
    by_overload_index: Vec<usize>,
}

impl<'a> Types<'a> {
    pub fn new(by_name: FxHashMap<String, TypeRecord<'a>>) -> Self {
        let sorted = by_name.iter().sorted_by_key(|&(name, ty)| (ty.classes.len(), name)).rev();
        let names_by_encoding =
            sorted.map(|(name, ty)| (ty.encoding.clone(), name.clone())).collect();
        Self { by_name, names_by_encoding }
    }

    /// A type that cannot be converted becomes [`UNCHECKED`], and adds a message to `errors`.
    pub fn convert(&self, intrinsic: &IntrinsicRecord, errors: &mut Vec<String>) -> TypeWords {
        let references = intrinsic.ret_types.iter().chain(&intrinsic.param_types);
        // LLVM encodes `exnref` as nothing at all, so the types after it move up.
        let types = references
            .map(|reference| (&reference.name, self.by_name.get(&*reference.name)))
            .filter(|(_, ty)| ty.is_none_or(|ty| ty.value_type() != "exnref"))
            .collect_vec();
        let result_count = intrinsic.ret_types.len().min(types.len());

        // An unchecked type is a variable of its own, which shifts the indices of the later ones.
        // So each failure starts the conversion again.
        let mut is_unchecked = vec![false; types.len()];
        loop {
            let indices = index_variables(types.iter().map(|(_, ty)| *ty), &is_unchecked);
            let convert = |(position, (name, ty)): (usize, &(_, Option<&TypeRecord>))| {
                if is_unchecked[position] {
                    return Ok(UNCHECKED.to_owned());
                }
                let is_last_parameter = position >= result_count && position + 1 == types.len();
                ty.with_context(|| format!("missing or invalid type record '{name}'"))
                    .and_then(|ty| self.convert_type(ty, &indices))
                    .and_then(|word| validate_word(word, is_last_parameter))
                    .map_err(|error| (position, error))
            };
            match types.iter().enumerate().map(convert).collect() {
                Ok(words) => return TypeWords { words, result_count },
                Err((position, error)) => {
                    is_unchecked[position] = true;
                    errors.push(error.to_string());
                }
            }
        }
    }

    fn convert_type(&self, ty: &TypeRecord, indices: &VariableIndices) -> Result<String> {
        if ty.has_class("LLVMQualPointerType") {
            return Ok(format!("p{}", ty.addr_space.or(ty.get_encoded(1)).unwrap_or(0)));
        }
        let class = ty.class();
        if PLAIN_CLASSES.contains(&class) {
            return match ty.get_encoded(2).filter(|_| is_overloaded(ty)) {
                Some(constraints) => convert_constraints(constraints),
                None => Ok(convert_value_type(ty.value_type())),
            };
        }
        let variable = || {
            let by_number = || indices.by_number.get(ty.number?);
            let by_overload_index = || indices.by_overload_index.get(ty.overload_index?);
            (by_overload_index().or_else(by_number))
                .with_context(|| format!("'{class}' refers to no overloaded type"))
        };
        Ok(match class {
            "LLVMPointerTo" | "LLVMPointerToElt" => "ptr".into(),
            "LLVMAnyPointerToElt" => "anyptr".into(),
            "LLVMHalfElementsVectorType" => format!("part({},2)", variable()?),
            "LLVMOneNthElementsVectorType" => {
                format!("part({},{})", variable()?, ty.get_encoded(2).unwrap_or(0))
            }
            "LLVMSubdivide2VectorType" => format!("split({},2)", variable()?),
            "LLVMSubdivide4VectorType" => format!("split({},4)", variable()?),
            "LLVMScalarOrSameVectorWidth" => match (variable()?, self.convert_lane(ty, indices)?) {
                (index, lane) if lane == format!("element({index})") => {
                    format!("same({index})")
                }
                (index, lane) => format!("lanes({index},{lane})"),
            },
            _ => match RELATIONS.iter().find(|(name, _)| *name == class) {
                Some((_, word)) => format!("{word}({})", variable()?),
                None => bail!("unknown type constructor '{class}'"),
            },
        })
    }

    /// The lane type of an `LLVMScalarOrSameVectorWidth`.
    fn convert_lane(&self, ty: &TypeRecord, indices: &VariableIndices) -> Result<String> {
        if let Some(value_type) = &ty.element_type {
            return Ok(convert_value_type(&value_type.name));
        }
        // From LLVM 17 on, the record keeps only the encoding of the lane type.
        let encoding = ty.encoding.get(2..).filter(|encoding| !encoding.is_empty());
        let lane = encoding.and_then(|it| self.by_name.get(self.names_by_encoding.get(it)?));
        self.convert_type(lane.with_context(|| format!("unknown lane type {encoding:?}"))?, indices)
    }
}

fn index_variables<'a>(
    types: impl Iterator<Item = Option<&'a TypeRecord<'a>>>,
    is_unchecked: &[bool],
) -> VariableIndices {
    let (mut indices, mut variable_count) = (VariableIndices::default(), 0);
    for (ty, &is_unchecked) in types.zip(is_unchecked) {
        let is_independent = ty.is_some_and(is_overloaded);
        let is_in_suffix = is_independent || ty.is_some_and(is_dependent_overload);
        indices.by_number.extend(is_independent.then_some(variable_count));
        indices.by_overload_index.extend(is_in_suffix.then_some(variable_count));
        variable_count += usize::from(is_in_suffix || is_unchecked);
    }
    indices
}

fn is_overloaded(ty: &TypeRecord) -> bool {
    ty.value_type().ends_with("Any") || ty.has_class("LLVMAnyType")
}

fn is_dependent_overload(ty: &TypeRecord) -> bool {
    ["LLVMVectorOfAnyPointersToElt", "LLVMAnyPointerToElt", "LLVMPartiallyDependentType"]
        .iter()
        .any(|class| ty.has_class(class))
}

fn convert_value_type(name: &str) -> String {
    VALUE_TYPES.iter().find(|row| row.0 == name).map_or(name, |row| row.1).into()
}

/// From LLVM 23 on, the high four bits constrain the shape, and the low four the element type.
fn convert_constraints(constraints: i64) -> Result<String> {
    let get_word = |words: &[&'static str], index: i64| {
        (usize::try_from(index).ok().and_then(|index| words.get(index).copied()))
            .with_context(|| format!("unknown overload constraint {constraints:#x}"))
    };
    let vector_constraint = get_word(&["", "vector", "scalar"], constraints >> 4)?;
    let element = get_word(&["", "int", "float", "ptr"], constraints & 0xf)?;
    Ok(match (vector_constraint, element) {
        ("scalar", "ptr") => "anyptr".into(),
        ("", "ptr") => "anyptrorvector".into(),
        _ => format!("any{vector_constraint}{element}"),
    })
}

fn validate_word(word: String, is_last_parameter: bool) -> Result<String> {
    let is_valid = match select_word(&word, Version::LATEST) {
        "..." => is_last_parameter,
        word => {
            !word.contains(char::is_whitespace) && Pattern::parse(word, &mut Vec::new()).is_some()
        }
    };
    ensure!(is_valid, "unknown type '{word}'");
    Ok(word)
}
