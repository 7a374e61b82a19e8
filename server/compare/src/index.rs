//! The top-level entities of a module, by symbol.

use std::borrow::Cow;
use std::ops::Range;

use llvet_ir::{Name, parse_name_number, parse_name_text};
use llvet_parallel::map_in_parallel;
use llvet_syntax::{Detail, Kind, Node, Tree, parse, split_into_items};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::debug_info::is_debug_entity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Setting,
    Type,
    Comdat,
    Global,
    AttributeGroup,
    Metadata,
}

/// A [`Name`] that borrows its text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identifier<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl<'a> Identifier<'a> {
    /// `text` has no sigil.
    pub fn parse(text: &'a [u8]) -> Self {
        parse_name_number(text).map_or_else(|| Self::Text(parse_name_text(text)), Self::Number)
    }

    pub fn to_name(&self) -> Name {
        match self {
            Self::Number(number) => Name::Number(*number),
            Self::Text(text) => Name::Text((**text).into()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol<'a>(pub Namespace, pub Identifier<'a>);

impl<'a> Symbol<'a> {
    /// The top-level symbol that a token names. `parent` is the kind of the token's parent.
    pub fn from_token(kind: Kind, parent: Kind, text: &'a [u8]) -> Option<Self> {
        let namespace = match (kind, parent) {
            (Kind::GlobalName, _) => Namespace::Global,
            (Kind::MetadataId, _) | (Kind::MetadataName, Kind::NamedMetadata) => {
                Namespace::Metadata
            }
            (Kind::GroupId, _) => Namespace::AttributeGroup,
            (Kind::ComdatName, _) => Namespace::Comdat,
            (Kind::LocalName, Kind::NamedType | Kind::TypeDefinition | Kind::Error) => {
                Namespace::Type
            }
            _ => return None,
        };
        Some(Self(namespace, Identifier::parse(text[1..].trim_ascii_start())))
    }
}

pub(crate) struct Entry<'a> {
    pub kind: Kind,
    pub symbol: Option<Symbol<'a>>,
    pub range: Range<usize>,
    pub is_debug_info: bool,
    /// Whether it is a `private unnamed_addr constant`, such as a string literal.
    pub is_literal: bool,
}

/// A function with a body.
#[derive(Clone, Debug)]
pub struct FunctionEntry {
    pub name: Name,
    pub range: Range<usize>,
    pub(crate) id: usize,
}

pub struct ModuleIndex<'a> {
    pub(crate) text: &'a [u8],
    /// In source order. An entry's index is its id.
    pub(crate) entries: Vec<Entry<'a>>,
    /// Attribute groups, named metadata and `module asm` can have several definitions.
    definitions: FxHashMap<Symbol<'a>, SmallVec<usize, 1>>,
}

impl<'a> ModuleIndex<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let items = map_in_parallel(&split_into_items(text), |item| {
            let item_text = &text[item.clone()];
            let tree = parse(item_text, Detail::Outline);
            let entities = tree.root().children();
            Vec::from_iter(entities.map(|node| Entry::new(node, item_text, item.start)))
        });
        let mut entries = Vec::from_iter(items.into_iter().flatten());
        number_unnamed_globals(&mut entries);
        let mut definitions = FxHashMap::<_, SmallVec<usize, 1>>::default();
        definitions.reserve(entries.len());
        for (id, entry) in entries.iter().enumerate() {
            if let Some(symbol) = &entry.symbol {
                definitions.entry(symbol.clone()).or_default().push(id);
            }
        }
        Self { text, entries, definitions }
    }

    /// The function definitions, in source order.
    pub fn list_functions(&self) -> impl Iterator<Item = FunctionEntry> {
        let entries = self.entries.iter().enumerate();
        entries.filter(|(_, entry)| entry.kind == Kind::FunctionDefinition).filter_map(
            |(id, it)| {
                Some(FunctionEntry {
                    name: it.symbol.as_ref()?.1.to_name(),
                    range: it.range.clone(),
                    id,
                })
            },
        )
    }

    /// `name` is spelled as in IR, without the sigil.
    pub fn find_function(&self, name: &str) -> Option<FunctionEntry> {
        self.list_functions().find(|function| function.name.to_string() == name)
    }

    pub fn find_function_at(&self, offset: usize) -> Option<FunctionEntry> {
        self.list_functions()
            .find(|function| (function.range.start..=function.range.end).contains(&offset))
    }

    pub(crate) fn find_definitions(&self, symbol: &Symbol<'a>) -> &[usize] {
        self.definitions.get(symbol).map_or(&[], |ids| ids)
    }

    /// The first definition of the symbol that a token names.
    pub(crate) fn resolve(&self, kind: Kind, parent: Kind, text: &'a [u8]) -> Option<usize> {
        self.find_definitions(&Symbol::from_token(kind, parent, text)?).first().copied()
    }

    /// The ids of all definitions of the symbol of entry `id`.
    pub(crate) fn list_redefinitions(&self, id: usize) -> SmallVec<usize, 1> {
        match &self.entries[id].symbol {
            Some(symbol) => self.definitions[symbol].clone(),
            None => SmallVec::from_iter([id]),
        }
    }

    pub(crate) fn get_text(&self, id: usize) -> &'a [u8] {
        &self.text[self.entries[id].range.clone()]
    }

    /// Offsets in the tree are relative to the entry.
    pub(crate) fn parse_entry(&self, id: usize) -> Tree<'a> {
        parse(self.get_text(id), Detail::Full)
    }
}

impl<'a> Entry<'a> {
    fn new(node: Node, item_text: &'a [u8], item_start: usize) -> Self {
        let has_word = |word: &str| node.children().any(|child| child.text() == word.as_bytes());
        let Range { start, end } = node.range();
        Self {
            kind: node.kind(),
            symbol: find_defined_symbol(node, item_text),
            range: item_start + start as usize..item_start + end as usize,
            is_debug_info: is_debug_entity(node),
            is_literal: node.kind() == Kind::GlobalVariable
                && ["private", "unnamed_addr", "constant"].into_iter().all(has_word),
        }
    }
}

/// A global that is defined as `@""` gets the next number.
fn number_unnamed_globals(entries: &mut [Entry]) {
    let mut next_number = 0;
    for entry in entries {
        let Some(Symbol(Namespace::Global, name)) = &mut entry.symbol else { continue };
        if matches!(name, Identifier::Text(text) if text.is_empty()) {
            *name = Identifier::Number(next_number);
        }
        if let Identifier::Number(number) = name {
            next_number = number.saturating_add(1);
        }
    }
}

/// `node.text()` with the lifetime of `source`, which is the text of its tree.
pub(crate) fn slice_node<'a>(node: Node, source: &'a [u8]) -> &'a [u8] {
    &source[node.range().start as usize..node.range().end as usize]
}

fn find_defined_symbol<'a>(entity: Node, source: &'a [u8]) -> Option<Symbol<'a>> {
    match entity.kind() {
        Kind::ModuleSetting => {
            let keyword = entity.children().filter(|it| it.kind() == Kind::Keyword).last()?;
            Some(Symbol(Namespace::Setting, Identifier::parse(slice_node(keyword, source))))
        }
        Kind::Error | Kind::SummaryEntry | Kind::UseListOrder | Kind::BlockUseListOrder => None,
        // The name may be inside a broken header, or follow an attribute group or an attachment.
        Kind::FunctionDefinition | Kind::FunctionDeclaration => {
            let is_name = |node: &Node| node.kind() == Kind::GlobalName;
            let name =
                entity.children().find(is_name).or_else(|| entity.descendants().find(is_name));
            Symbol::from_token(Kind::GlobalName, entity.kind(), slice_node(name?, source))
        }
        parent => entity
            .children()
            .find_map(|child| Symbol::from_token(child.kind(), parent, slice_node(child, source))),
    }
}
