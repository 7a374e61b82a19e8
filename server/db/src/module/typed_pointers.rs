//! LLVM 15's typed pointers. The IR represents `i8*` as `ptr`, so that other rules can ignore them;
//! the one rule that checks them has the text lowered a second time.

use bstr::ByteSlice;
use llvet_ir::{Entity, Feature, Span};
use llvet_lower::lower_outline;
use llvet_syntax::tokens;

use super::{Module, View};

impl Module {
    /// Whether LLVM distinguishes `i8*` from `i32*` in this module, and rejects `ptr`.
    pub fn has_typed_pointers(&self) -> bool {
        self.first_typed_pointer.is_some()
    }

    /// The `*` that makes the module's pointers typed.
    pub fn first_typed_pointer(&self) -> Option<Span> {
        self.first_typed_pointer
    }

    /// The first pointer type in the text decides for all.
    pub(super) fn find_first_typed_pointer(&self) -> Option<Span> {
        if !self.version.has(Feature::TypedPointers) {
            return None;
        }
        self.find_first_pointer().filter(|&span| self.text(span) == b"*")
    }

    /// Whether the first pointer type in the text is spelled `ptr`.
    pub fn uses_opaque_pointers(&self) -> bool {
        self.find_first_pointer().is_some_and(|span| self.text(span) == b"ptr")
    }

    fn find_first_pointer(&self) -> Option<Span> {
        let items = self.items();
        let mut items =
            items.filter(|item| item.text.contains(&b'*') || item.text.contains_str("ptr"));
        items.find_map(|item| {
            let mut tokens = tokens(&item.text, 0..item.text.len() as u32);
            let token = tokens.find(|token| matches!(token.text(&item.text), b"*" | b"ptr"))?;
            Some(Span::new(item.id, token.range))
        })
    }

    /// `entity` lowered with [`llvet_ir::TypeKind::TypedPointer`]s.
    pub fn with_pointees(&self, entity: &Entity) -> Option<&Entity> {
        let item = self.item(entity.span.item);
        let lower = || lower_outline(item.id, self.item_text(item.id), &self.environment, true).0;
        let entities = item.entities_with_pointees.get_or_init(lower);
        entities.get(entities.partition_point(|other| other.span.start < entity.span.start))
    }
}

impl View<'_> {
    pub fn has_typed_pointers(&self) -> bool {
        self.module().has_typed_pointers()
    }

    /// While `read` runs, definitions and freshly lowered bodies have
    /// [`llvet_ir::TypeKind::TypedPointer`]s, and `ptr` and aliases are unknown types.
    pub fn with_pointees<T>(&self, read: impl FnOnce() -> T) -> T {
        let outer = self.keeps_pointees.replace(true);
        let result = read();
        self.keeps_pointees.set(outer);
        result
    }

    pub(crate) fn keeps_pointees(&self) -> bool {
        self.keeps_pointees.get()
    }
}
