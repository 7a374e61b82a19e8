//! A module: its items, and the table of what they define.

mod bodies;
mod edit;
mod items;
mod replica;
mod symbols;
mod typed_pointers;
mod view;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bodies::Bodies;
use bytes::Bytes;
pub use items::Item;
use items::{EntityId, Items};
use llvet_ir::{
    CustomIntrinsics, Entity, EntityKind, Global, ItemId, Span, TypeDefinition, Version,
};
use llvet_lower::{Environment, SourceMap};
use llvet_parallel::map_in_parallel;
use llvet_syntax::split_into_items;
pub use replica::Replica;
pub(crate) use symbols::Key;
use symbols::Symbols;
pub use view::{StructBody, View};

/// Converts a slice of the text to the buffer that an item owns.
type Keep<'a> = dyn Fn(&[u8]) -> Bytes + Sync + 'a;

/// Function bodies are not kept: they are lowered when they are needed, through a [`View`].
/// Clones share everything until one of them is edited.
#[derive(Clone)]
pub struct Module {
    items: Arc<Items>,
    symbols: Arc<Symbols>,
    environment: Arc<Environment>,
    version: Version,
    custom_intrinsics: CustomIntrinsics,
    first_typed_pointer: Option<Span>,
    bodies: Bodies,
    /// Parsed once between edits, since each item is checked through its own view.
    pub(crate) data_layout: Arc<OnceLock<Arc<llvet_ir::DataLayout>>>,
}

impl Module {
    pub fn new(text: &[u8], version: Version) -> Self {
        Self::keeping(text, &Bytes::copy_from_slice, version)
    }

    /// Creates a module that shares `text` without copying it. Edits free none of `text`, so they
    /// add to memory use.
    pub fn sharing(text: &Bytes, version: Version) -> Self {
        Self::keeping(text, &|segment| text.slice_ref(segment), version)
    }

    /// Lowering does not depend on `custom_intrinsics`; they are for the users of a [`View`].
    pub fn with_custom_intrinsics(self, custom_intrinsics: CustomIntrinsics) -> Self {
        Self { custom_intrinsics, ..self }
    }

    fn keeping(text: &[u8], keep: &Keep, version: Version) -> Self {
        let module = Self::lowered_in(Environment::default(), text, keep, version);
        match module.find_environment() {
            environment if environment == *module.environment => module,
            environment => Self::lowered_in(environment, text, keep, version),
        }
    }

    fn lowered_in(environment: Environment, text: &[u8], keep: &Keep, version: Version) -> Self {
        let (items, symbols, bodies) = Default::default();
        let mut module = Self {
            items,
            symbols,
            environment: environment.into(),
            version,
            custom_intrinsics: CustomIntrinsics::default(),
            first_typed_pointer: None,
            bodies,
            data_layout: Arc::default(),
        };
        module.replace_items(0..0, text, split_into_items(text), keep);
        module
    }

    fn find_environment(&self) -> Environment {
        let items = self.items().filter(|item| item.affects_environment);
        Environment::of(items.flat_map(|item| &item.entities))
    }

    fn replace_items(
        &mut self,
        run: Range<usize>,
        text: &[u8],
        ranges: Vec<Range<usize>>,
        keep: &Keep,
    ) -> Vec<Arc<Item>> {
        let (items, symbols) = (Arc::make_mut(&mut self.items), Arc::make_mut(&mut self.symbols));
        let ids = items.source_map.allocate_ids(run.clone(), ranges.len());
        let segments: Vec<_> =
            ids.into_iter().zip(ranges.into_iter().map(|it| &text[it])).collect();
        let lower =
            |&(id, text): &(ItemId, &[u8])| Arc::new(Item::new(id, keep(text), &self.environment));
        let new = map_in_parallel(&segments, lower);
        for &id in &items.source_map.item_ids()[run.clone()] {
            symbols.remove(items, items.get(id));
        }
        items.replace(run, &new);
        symbols.add(items, &new);
        self.first_typed_pointer = self.find_first_typed_pointer();
        new
    }

    /// For looking things up by name.
    pub fn view(&self) -> View<'_> {
        View::new(self, false)
    }

    /// A view that records each lookup as a dependency.
    pub fn recording_view(&self) -> View<'_> {
        View::new(self, true)
    }

    pub fn custom_intrinsics(&self) -> &CustomIntrinsics {
        &self.custom_intrinsics
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// Lowering is the same for every version, so the items are kept.
    pub fn set_version(&mut self, version: Version) {
        self.version = version;
        self.data_layout = Arc::default();
        self.first_typed_pointer = self.find_first_typed_pointer();
    }

    pub fn items(&self) -> impl DoubleEndedIterator<Item = &Item> + ExactSizeIterator + Clone {
        self.item_ids().iter().map(|&id| self.item(id))
    }

    #[inline]
    pub fn source_map(&self) -> &SourceMap {
        &self.items.source_map
    }

    /// In the order of the text.
    pub fn item_ids(&self) -> &[ItemId] {
        self.source_map().item_ids()
    }

    #[inline]
    pub fn item(&self, id: ItemId) -> &Item {
        self.items.get(id)
    }

    #[inline]
    pub fn item_text(&self, id: ItemId) -> &Bytes {
        self.source_map().item_text(id)
    }

    pub fn entities(&self) -> impl DoubleEndedIterator<Item = &Entity> {
        self.items().flat_map(|item| &item.entities)
    }

    pub fn globals(&self) -> impl DoubleEndedIterator<Item = &Global> {
        self.entities_outside_metadata().filter_map(Entity::global)
    }

    pub fn types(&self) -> impl Iterator<Item = &TypeDefinition> {
        self.entities_outside_metadata().filter_map(|entity| match &entity.kind {
            EntityKind::Type(definition) => Some(&**definition),
            _ => None,
        })
    }

    /// Skips the runs of nodes, which are most of the entities in a module with debug info.
    pub fn entities_outside_metadata(&self) -> impl DoubleEndedIterator<Item = &Entity> {
        self.items().filter(|item| !item.is_all_metadata).flat_map(|item| &item.entities)
    }

    /// The empty span at an offset of the whole text; `None` if there is no text.
    pub fn point(&self, offset: usize) -> Option<Span> {
        self.source_map().point(offset)
    }

    pub fn entity_at(&self, span: Span) -> Option<&Entity> {
        self.item(span.item).entity_at(span)
    }

    /// Where a span lies in the whole text.
    pub fn range(&self, span: Span) -> Range<usize> {
        self.source_map().range(span)
    }

    #[inline]
    pub fn text(&self, span: Span) -> &[u8] {
        self.source_map().text(span)
    }

    pub fn len(&self) -> usize {
        self.source_map().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of a range of the whole text.
    pub fn slice(&self, range: Range<usize>) -> Vec<u8> {
        Vec::from_iter(self.source_map().chunks(range)).concat()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.slice(0..self.len())
    }
}
