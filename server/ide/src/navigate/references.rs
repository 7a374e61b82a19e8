//! Finds all occurrences of a name.

use std::ops::Range;

use llvet_db::Module;
use llvet_ir::{Definition, Entity, EntityKind, Name};
use llvet_parallel::map_in_parallel;
use llvet_syntax::is_name_byte;
use llvet_verify::Analysis;
use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use crate::resolve::{Form, Occurrence, Target, symbol_at, visit_occurrences};

#[derive(Debug, PartialEq, Eq)]
pub struct Reference {
    pub range: Range<usize>,
    pub is_definition: bool,
}

/// For the symbol at an offset, in the order of the text.
pub fn references(analysis: &Analysis, offset: usize) -> Vec<Reference> {
    let module = analysis.module();
    let occurrences =
        symbol_at(analysis, offset).map(|occurrence| references_to(module, &occurrence.target));
    let reference = |Occurrence { span, is_definition, .. }| Reference {
        range: module.range(span),
        is_definition,
    };
    occurrences.into_iter().flatten().map(reference).collect()
}

pub(super) fn references_to(module: &Module, target: &Target) -> Vec<Occurrence> {
    let spelling = Spelling::of(&target.name());
    let is_match = |occurrence: &Occurrence| occurrence.target == *target;
    let Target::Local(function, _) = target else {
        return search(module, |text| spelling.may_be_in(text), is_match);
    };
    let Some(function) = module.entity_at(*function) else { return Vec::new() };
    // Only a block can be named outside its function, and only together with the function.
    let local = target.local(&module.view());
    match local.filter(|local| matches!(local.body[local.id].definition, Definition::Block(_))) {
        Some(block) => {
            let owner = Spelling::of(&block.function.name);
            search(module, |text| owner.may_be_in(text) && spelling.may_be_in(text), is_match)
        }
        None => search_entity(module, function, &is_match),
    }
}

/// The matching occurrences in the module. Text that `is_promising` rejects is not parsed.
pub(crate) fn search(
    module: &Module,
    is_promising: impl Fn(&[u8]) -> bool + Sync,
    is_match: impl Fn(&Occurrence) -> bool + Sync,
) -> Vec<Occurrence> {
    let in_items = map_in_parallel(module.item_ids(), |&id| {
        let item = module.item(id);
        let entities = if is_promising(module.item_text(id)) { &item.entities[..] } else { &[] };
        let promising = entities.iter().filter(|entity| is_promising(module.text(entity.span)));
        promising.flat_map(|entity| search_entity(module, entity, &is_match)).collect::<Vec<_>>()
    });
    in_items.into_iter().flatten().collect()
}

/// The globals that a summary entry names. LLVM rejects the entry if the global is missing.
pub(crate) fn find_summarized_globals(module: &Module) -> FxHashSet<Name> {
    let entries = module.entities_outside_metadata();
    let entries = entries.filter(|entity| matches!(entity.kind, EntityKind::Summary(..)));
    let names = entries.flat_map(|it| search_entity(module, it, &|it| it.form == Form::String));
    names.map(|occurrence| occurrence.target.name()).collect()
}

fn search_entity(
    module: &Module,
    entity: &Entity,
    is_match: &impl Fn(&Occurrence) -> bool,
) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    visit_occurrences(module, entity.span, &mut |occurrence| {
        if is_match(&occurrence) && entity.span.contains(occurrence.span) {
            occurrences.push(occurrence);
        }
    });
    occurrences
}

/// A fast filter for text that cannot contain a name.
pub(super) struct Spelling {
    finder: Finder<'static>,
    is_number: bool,
}

impl Spelling {
    pub fn of(name: &Name) -> Self {
        let digits = name.number().map(|number| number.to_string());
        let needle = digits.as_ref().map_or(name.bytes(), String::as_bytes);
        Self { finder: Finder::new(needle).into_owned(), is_number: digits.is_some() }
    }

    pub fn may_be_in(&self, text: &[u8]) -> bool {
        let continues =
            |byte: &u8| if self.is_number { byte.is_ascii_digit() } else { is_name_byte(*byte) };
        let needle = self.finder.needle();
        let mut rest = text;
        while let Some(start) = self.finder.find(rest).filter(|_| !rest.is_empty()) {
            let after = start + needle.len();
            let end = after + rest[after..].iter().take_while(|byte| continues(byte)).count();
            if rest[..end].ends_with(needle) {
                return true;
            }
            rest = &rest[end..];
        }
        // An escape can spell any name.
        !self.is_number && memchr::memchr(b'\\', text).is_some()
    }
}
