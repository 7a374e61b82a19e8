//! The text of a module, and the position of each item in it.

use std::ops::Range;

use llvet_ir::{Bytes, ItemId, Span};

/// Resolves spans, which are relative to an item, to text and to offsets in the module.
#[derive(Clone, Default)]
pub struct SourceMap {
    /// Indexed by [`ItemId`]. The entry of a free id has no text.
    entries: Vec<Entry>,
    free_ids: Vec<ItemId>,
    /// The items in source order.
    order: Vec<ItemId>,
}

#[derive(Clone, Default)]
struct Entry {
    text: Bytes,
    /// The offset of `text` in the module.
    start: usize,
}

impl SourceMap {
    /// Like `clone_from`, but touches no reference count of an item that both maps have.
    pub fn synchronize(&mut self, source: &Self) {
        self.entries.resize_with(source.entries.len(), Entry::default);
        for (entry, source) in self.entries.iter_mut().zip(&source.entries) {
            if !std::ptr::eq(&*entry.text, &*source.text) {
                entry.text = source.text.clone();
            }
            entry.start = source.start;
        }
        self.free_ids.clone_from(&source.free_ids);
        self.order.clone_from(&source.order);
    }

    /// The items in source order.
    pub fn item_ids(&self) -> &[ItemId] {
        &self.order
    }

    #[inline]
    pub fn item_text(&self, item: ItemId) -> &Bytes {
        &self.entries[item.index()].text
    }

    /// The offset of `item` in the module.
    #[inline]
    pub fn item_start(&self, item: ItemId) -> usize {
        self.entries[item.index()].start
    }

    fn item_end(&self, item: ItemId) -> usize {
        self.item_start(item) + self.item_text(item).len()
    }

    #[inline]
    pub fn text(&self, span: Span) -> &[u8] {
        &self.item_text(span.item)[span.in_item()]
    }

    /// The offsets of `span` in the module.
    #[inline]
    pub fn range(&self, span: Span) -> Range<usize> {
        let start = self.item_start(span.item);
        start + span.start as usize..start + span.end as usize
    }

    /// The empty span at `offset`, which is clamped to the text; `None` if there is no text.
    pub fn point(&self, offset: usize) -> Option<Span> {
        let offset = offset.min(self.len());
        let item = *self.order.get(self.find_item_index(offset))?;
        let relative = (offset - self.item_start(item)) as u32;
        Some(Span::new(item, relative..relative))
    }

    /// The length of the text in bytes.
    pub fn len(&self) -> usize {
        self.order.last().map_or(0, |&last| self.item_end(last))
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The index in [`Self::item_ids`] of the item that contains `offset`, or of the last item if
    /// `offset` is the end of the text.
    pub fn find_item_index(&self, offset: usize) -> usize {
        self.order.partition_point(|&item| self.item_start(item) <= offset).saturating_sub(1)
    }

    /// The text in `range`, as one slice for each item that it overlaps.
    pub fn chunks(&self, range: Range<usize>) -> impl Iterator<Item = &[u8]> {
        self.order[self.find_item_index(range.start)..].iter().map_while(move |&item| {
            let Entry { text, start } = &self.entries[item.index()];
            let relative = |offset: usize| offset.saturating_sub(*start).min(text.len());
            (*start < range.end).then(|| &text[relative(range.start)..relative(range.end)])
        })
    }

    /// Allocates `count` ids for the items that will replace `indices` of [`Self::item_ids`]. They
    /// inherit the replaced ids, so that the spans before an edit in a long body stay valid.
    pub fn allocate_ids(&mut self, indices: Range<usize>, count: usize) -> Vec<ItemId> {
        let mut ids = self.order[indices].to_vec();
        ids.resize_with(count, || {
            self.free_ids.pop().unwrap_or_else(|| {
                self.entries.push(Entry::default());
                ItemId::new(self.entries.len() - 1)
            })
        });
        ids
    }

    /// Replaces `indices` of [`Self::item_ids`] with `items`, whose ids are from
    /// [`Self::allocate_ids`].
    pub fn replace(
        &mut self,
        indices: Range<usize>,
        items: impl ExactSizeIterator<Item = (ItemId, Bytes)>,
    ) {
        for &unused in self.order[indices.clone()].iter().skip(items.len()) {
            self.entries[unused.index()] = Entry::default();
            self.free_ids.push(unused);
        }
        let mut offset = self.order[..indices.start].last().map_or(0, |&item| self.item_end(item));
        let ids = items.map(|(item, text)| {
            self.entries[item.index()].text = text;
            item
        });
        self.order.splice(indices.clone(), ids);
        for item in &self.order[indices.start..] {
            let entry = &mut self.entries[item.index()];
            entry.start = offset;
            offset += entry.text.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(map: &mut SourceMap, indices: Range<usize>, texts: &[&'static str]) -> Vec<ItemId> {
        let ids = map.allocate_ids(indices.clone(), texts.len());
        map.replace(indices, ids.iter().zip(texts).map(|(&id, &text)| (id, text.into())));
        ids
    }

    #[test]
    fn a_span_follows_its_item_across_edits() {
        let mut map = SourceMap::default();
        assert_eq!((map.point(0), map.chunks(0..0).count()), (None, 0));
        let ids = replace(&mut map, 0..0, &["one ", "two ", "three"]);
        let span = Span::new(ids[2], 1..3);
        assert_eq!((map.range(span), map.text(span)), (9..11, &b"hr"[..]));

        assert_eq!(replace(&mut map, 0..2, &["1 "]), ids[..1]);
        assert_eq!((map.range(span), map.text(span)), (3..5, &b"hr"[..]));
        assert_eq!(map.point(3), Some(span.before()));
        assert_eq!(map.point(99), Some(Span::new(ids[2], 5..5)));

        assert_eq!(replace(&mut map, 1..1, &["2 "]), ids[1..2]);
        assert_eq!(Vec::from_iter(map.chunks(1..6)).concat(), b" 2 th");
    }
}
