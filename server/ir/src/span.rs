//! Spans in a module. They are relative to an item, so an edit elsewhere does not move them.

use std::num::NonZeroU32;
use std::ops::{Deref, Range};

/// Identifies an item until it is edited; then the id may be reused. Ids imply no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(NonZeroU32);

impl ItemId {
    pub fn new(index: usize) -> Self {
        // Zero is reserved for `None`, so that an optional span is no larger.
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub item: ItemId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(item: ItemId, range: Range<u32>) -> Self {
        Self { item, start: range.start, end: range.end }
    }

    /// From the start of this span to the end of a later one in the same item.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    /// The empty span at the start.
    pub fn before(self) -> Self {
        Self { end: self.start, ..self }
    }

    /// The empty span at the end.
    pub fn after(self) -> Self {
        Self { start: self.end, ..self }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn contains(self, inner: Self) -> bool {
        self.item == inner.item && self.start <= inner.start && inner.end <= self.end
    }

    /// The bytes of the item's text.
    #[inline]
    pub fn in_item(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Spanned<T> {
    pub fn as_ref(&self) -> Spanned<&T> {
        Spanned { value: &self.value, span: self.span }
    }
}

impl<T: Clone> Spanned<&T> {
    pub fn cloned(self) -> Spanned<T> {
        Spanned { value: self.value.clone(), span: self.span }
    }
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
