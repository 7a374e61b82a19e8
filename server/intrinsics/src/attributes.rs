//! The attributes that LLVM gives an intrinsic, which replace any on its declaration.

use std::ops::Range;

use itertools::Itertools;
use llvet_ir::Type;

use crate::FunctionType;

/// The default attributes of most intrinsics. The table abbreviates them as `usual`.
pub(crate) const USUAL: [&str; 4] = ["nocallback", "nofree", "nosync", "willreturn"];

#[derive(Debug)]
pub struct Attributes {
    /// The table's column: function attributes, then `N:attribute`, where 0 is the result.
    words: &'static str,
    immediates: Box<[Immediate]>,
}

/// A parameter whose argument must be a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Immediate {
    /// The zero-based parameter index.
    pub parameter: usize,
    /// The values allowed, if the table limits them.
    pub range: Option<Range<i64>>,
}

impl Attributes {
    pub(crate) fn parse(words: &'static str) -> Self {
        let mut attributes = Self { words, immediates: Box::default() };
        attributes.immediates = (attributes.positional())
            .filter(|&(_, word)| word == "immarg")
            .map(|(position, _)| Immediate {
                parameter: position - 1,
                range: attributes.range(position),
            })
            .collect();
        attributes
    }

    pub fn immediates(&self) -> &[Immediate] {
        &self.immediates
    }

    /// The function attributes in alphabetical order, such as `nounwind` and `memory(argmem:read)`.
    pub fn function(&self) -> impl Iterator<Item = &'static str> + use<> {
        let own = self.words.split_whitespace().filter(|word| split_position(word).is_none());
        let has = |expected| own.clone().any(|word| word == expected);
        let implied = USUAL.into_iter().filter(|_| has("usual"));
        let implied = implied.chain((!has("throws")).then_some("nounwind"));
        own.clone().filter(|word| !matches!(*word, "usual" | "throws")).chain(implied).sorted()
    }

    pub fn result(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.at(0)
    }

    /// The attributes of a parameter, from 0, such as `nocapture`, `immarg` and `range(0,4)`.
    pub fn parameter(&self, index: usize) -> impl Iterator<Item = &'static str> + use<> {
        self.at(index + 1)
    }

    /// Whether LLVM passes a default value if a call omits this parameter, counted from 0.
    pub fn has_default(&self, index: usize) -> bool {
        self.parameter(index).any(|word| word.starts_with("default("))
    }

    /// Whether each attribute is valid for the type of its result or parameter in `function`.
    pub fn fit(&self, function: FunctionType) -> bool {
        self.positional().all(|(position, word)| {
            let parameter = |index| function.parameters.get(index);
            let ty = position.checked_sub(1).map_or(Some(function.result), parameter);
            ty.is_some_and(|ty| match word.split('(').next().unwrap_or(word) {
                "immarg" | "default" => true,
                "noundef" => ty != Type::VOID,
                "returned" => ty == function.result,
                "range" => ty.scalar().is_integer(),
                "align" => ty.scalar().is_pointer(),
                _ => ty.is_pointer(),
            })
        })
    }

    fn positional(&self) -> impl Iterator<Item = (usize, &'static str)> + use<> {
        self.words.split_whitespace().filter_map(split_position)
    }

    fn at(&self, position: usize) -> impl Iterator<Item = &'static str> + use<> {
        self.positional().filter(move |(at, _)| *at == position).map(|(_, word)| word)
    }

    fn range(&self, position: usize) -> Option<Range<i64>> {
        let bounds = self.at(position).find_map(|word| word.strip_prefix("range("))?;
        let (start, end) = bounds.trim_end_matches(')').split_once(',')?;
        Some(start.parse().ok()?..end.parse().ok()?)
    }
}

fn split_position(word: &str) -> Option<(usize, &str)> {
    let (position, attribute) = word.split_once(':')?;
    Some((position.parse().ok()?, attribute))
}
