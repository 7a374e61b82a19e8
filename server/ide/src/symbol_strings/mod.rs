//! References to globals by name inside strings: in assembly, string attributes and metadata.

mod assembly;
mod collect;

use bstr::ByteSlice;
use llvet_db::{Module, View};
use llvet_ir::{Linkage, Name, Quoted, Span, parse_string};
use rustc_hash::FxHashSet;

use crate::markup::clipped;
use assembly::AssemblySymbols;
use collect::{Syntax, collect_strings};

const MAX_QUOTED_STATEMENT_BYTES: usize = 80;

pub struct SymbolStrings<'a> {
    view: View<'a>,
    /// All but assembly and linker options.
    strings: Vec<(Span, Syntax)>,
    /// The names in `strings`.
    names: FxHashSet<Vec<u8>>,
    assembly: AssemblySymbols,
}

impl<'a> SymbolStrings<'a> {
    pub fn new(module: &'a Module) -> Self {
        let view = module.view();
        let mut assembly = AssemblySymbols::new(&view);
        let (mut strings, mut names) = (Vec::new(), FxHashSet::default());
        for (span, syntax) in collect_strings(module) {
            let text = parse_string(view.text(span));
            match syntax {
                Syntax::Assembly => assembly.add_assembly(&text),
                Syntax::LinkerOption => assembly.add_linker_option(&text),
                _ => {
                    map_names(&text, syntax, |name| {
                        names.insert(name.to_vec());
                        name.to_vec()
                    });
                    strings.push((span, syntax));
                }
            }
        }
        Self { view, strings, names, assembly }
    }

    /// Whether a string may refer to the non-private global `name`.
    pub fn contains(&self, name: &Name) -> bool {
        self.names.contains(name.bytes()) || self.assembly.find_use(name.bytes(), false).is_some()
    }

    /// The string literals to replace when the global `old` is renamed to `new`, or the reason why
    /// that is not safe.
    pub fn rename(&self, old: &Name, new: &Name) -> Result<Vec<(Span, String)>, String> {
        let is_private = self.view.global(old).is_some_and(|it| it.linkage() == Linkage::Private);
        let quote = |statement| clipped(statement, MAX_QUOTED_STATEMENT_BYTES);
        if let Some(statement) = self.assembly.find_use(old.bytes(), is_private) {
            return Err(format!(
                "'@{old}' cannot be renamed while assembly or a linker option names it: '{}'",
                quote(statement)
            ));
        }
        if let Some(statement) = self.assembly.find_definition(new.bytes(), is_private) {
            return Err(format!("'@{new}' is already defined in assembly: '{}'", quote(statement)));
        }
        let mut replacements = Vec::new();
        for &(span, syntax) in self.strings.iter().filter(|_| old.number().is_none()) {
            let text = parse_string(self.view.text(span));
            let rename =
                |name: &[u8]| if name == old.bytes() { new.bytes() } else { name }.to_vec();
            let renamed = map_names(&text, syntax, rename);
            let reason = match syntax {
                _ if renamed == *text => continue,
                Syntax::FixedName(reason) => reason,
                Syntax::Field(_) | Syntax::VectorVariants
                    if new.bytes().find_byteset(",()").is_some() =>
                {
                    "an attribute lists it, so its name cannot contain ',', '(' or ')'"
                }
                _ => {
                    replacements.push((span, Quoted(&renamed).to_string()));
                    continue;
                }
            };
            return Err(format!("'@{old}' cannot be renamed: {reason}"));
        }
        Ok(replacements)
    }
}

/// Whether `triple` may select COFF, before or after LLVM normalizes it.
pub fn may_be_coff(triple: &[u8]) -> bool {
    let prefixes = ["win", "mingw", "cygwin", "uefi", "coff"];
    triple.split_str("-").any(|part| prefixes.iter().any(|prefix| part.starts_with_str(prefix)))
}

/// Returns `text` with `map` applied to each name in it.
fn map_names(text: &[u8], syntax: Syntax, mut map: impl FnMut(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let fields = text.split_str(",");
    match syntax {
        Syntax::Field(name_index) => bstr::join(
            ",",
            fields
                .enumerate()
                .map(|(index, field)| if index == name_index { map(field) } else { field.into() }),
        ),
        Syntax::VectorVariants => bstr::join(
            ",",
            fields.map(|field| map_vector_variant(field, &mut map).unwrap_or(field.into())),
        ),
        _ => map(text),
    }
}

/// Without `(<vector>)`, the vector function has the whole mangled name.
fn map_vector_variant(variant: &[u8], mut map: impl FnMut(&[u8]) -> Vec<u8>) -> Option<Vec<u8>> {
    let (mangled, vector) = match variant.split_once_str("(") {
        Some((mangled, rest)) => (mangled, rest.strip_suffix(b")")?),
        None => (variant, variant),
    };
    let descriptor = mangled.strip_prefix(b"_ZGV_LLVM_").or(mangled.strip_prefix(b"_ZGV"))?;
    let (_, scalar) = descriptor.split_once_str("_")?;
    let prefix = &mangled[..mangled.len() - scalar.len()];
    let (new_scalar, new_vector) = (map(scalar), map(vector));
    (new_scalar != scalar || new_vector != vector)
        .then(|| [prefix, &new_scalar, b"(", &new_vector, b")"].concat())
}
