//! The local names of one function, and the numbers of its unnamed values.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use llvet_ir::{
    Definition, Local, LocalId, Name, NamingError, Span, Type, parse_name_number, parse_name_text,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How far a number may exceed the current local count and still go in the dense table.
const DENSE_SLACK: usize = 4096;

/// The first local with each non-numeric name, with the hash of that name.
#[derive(Default)]
struct NameTable(HashTable<(u32, LocalId)>);

impl NameTable {
    fn find(&self, hash: u32, name: &[u8], locals: &[Local]) -> Option<LocalId> {
        let is_match = |&(entry_hash, local): &(u32, LocalId)| {
            entry_hash == hash && locals[local.index()].name.bytes() == name
        };
        self.0.find(spread(hash), is_match).map(|&(_, local)| local)
    }

    fn insert(&mut self, entry: (u32, LocalId)) {
        self.0.insert_unique(spread(entry.0), entry, |entry| spread(entry.0));
    }
}

/// The table takes a slot from the low bits and a tag from the high ones.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[derive(Default)]
pub(super) struct Locals {
    pub list: Vec<Local>,
    errors: Vec<NamingError>,
    by_number: Vec<Option<LocalId>>,
    by_high_number: FxHashMap<u32, LocalId>,
    by_name: NameTable,
    next_number: u32,
}

impl Locals {
    pub fn finish(self) -> (Vec<Local>, Vec<NamingError>) {
        (self.list, self.errors)
    }

    /// The local for the name `spelling`, without its sigil. It is undefined until its definition.
    #[inline(always)]
    pub fn resolve(&mut self, spelling: &[u8], span: Span) -> LocalId {
        match parse_name_number(spelling) {
            Some(number) => self.numbered(number, span),
            None => self.named(&parse_name_text(spelling), span),
        }
    }

    /// Without a name, the local takes the next number.
    #[inline]
    pub fn define(
        &mut self,
        spelling: Option<&[u8]>,
        span: Span,
        ty: Type,
        definition: Definition,
    ) -> LocalId {
        let expected = self.next_number;
        let first = match spelling.filter(|&name| name != b"\"\"") {
            Some(spelling) => self.resolve(spelling, span),
            None => self.numbered(expected, span),
        };
        let number = self.list[first.index()].name.number();
        let is_new = self.list[first.index()].definition == Definition::Undefined;
        let local =
            if is_new { first } else { self.add(self.list[first.index()].name.clone(), span) };
        let defined = &mut self.list[local.index()];
        (defined.ty, defined.definition, defined.span) = (ty, definition, span);
        if !is_new {
            for duplicate in [first, local] {
                let duplicate = &mut self.list[duplicate.index()];
                (duplicate.ty, duplicate.is_ambiguous) = (Type::UNKNOWN, true);
            }
        }
        match number {
            Some(actual) if actual != expected => {
                self.errors.push(NamingError::Number { local, actual, expected });
            }
            None if !is_new => self.errors.push(NamingError::Duplicate { local, first }),
            _ => {}
        }
        // Continue from a wrong number, so that one numbering error does not cascade.
        if let Some(number) = number {
            self.next_number = number.saturating_add(1);
        }
        local
    }

    #[inline(always)]
    fn numbered(&mut self, number: u32, span: Span) -> LocalId {
        let dense = self.by_number.get(number as usize).copied().flatten();
        dense.unwrap_or_else(|| self.new_or_high_number(number, span))
    }

    fn new_or_high_number(&mut self, number: u32, span: Span) -> LocalId {
        let index = number as usize;
        if let Some(&local) = self.by_high_number.get(&number) {
            return local;
        }
        let local = self.add(Name::Number(number), span);
        if index < self.list.len() + DENSE_SLACK {
            if index >= self.by_number.len() {
                self.by_number.resize(self.list.capacity().max(index + 1), None);
            }
            self.by_number[index] = Some(local);
        } else {
            self.by_high_number.insert(number, local);
        }
        local
    }

    fn named(&mut self, name: &[u8], span: Span) -> LocalId {
        let hash = FxBuildHasher.hash_one(name) as u32;
        if let Some(local) = self.by_name.find(hash, name, &self.list) {
            return local;
        }
        let local = self.add(Name::Text(name.into()), span);
        self.by_name.insert((hash, local));
        local
    }

    #[inline]
    fn add(&mut self, name: Name, span: Span) -> LocalId {
        let (ty, definition) = (Type::UNKNOWN, Definition::Undefined);
        self.list.push(Local { name, ty, definition, span, is_ambiguous: false, is_used: false });
        LocalId(self.list.len() as u32 - 1)
    }
}
