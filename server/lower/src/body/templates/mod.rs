//! Caches a lowered statement for each [`Pattern`]. Most statements of compiler output differ from an
//! earlier one only in names and integers, and are copied from its [`Template`] without parsing.
//!
//! The result does not depend on the cache. The grammar has no conflicts, so a text whose parts are
//! each a list of whole statements parses to those statements. If a part has a syntax error, the
//! caller parses the whole chunk instead.

mod template;
#[cfg(test)]
mod tests;

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use llvet_ir::{ItemId, Span};
use llvet_syntax::{Pattern, Scanned};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use template::Template;

use super::reuse::{Gap, splice};
use super::{BlockEvent, LoweredBody, estimate_statement_count};

/// At this many entries, a cache is cleared.
const CAPACITY: usize = 7_000;
/// A miss costs more than parsing alone: about what this many hits save.
const MISS_COST: u32 = 2;
const MAX_CREDIT: u32 = 1_024;

pub(super) struct TemplateCache {
    entries: HashTable<Box<Entry>>,
    /// That of the current statement.
    pattern: Pattern,
    /// The hits minus the cost of the misses. Without credit, the rest of a chunk is parsed.
    credit: u32,
}

impl Default for TemplateCache {
    fn default() -> Self {
        Self { entries: HashTable::new(), pattern: Pattern::default(), credit: MAX_CREDIT }
    }
}

struct Entry {
    hash: u64,
    key: SmallVec<u8, 56>,
    value: Cached,
}

enum Cached {
    Template(Template),
    /// The template is under a key that includes the text of these holes.
    FixedHoles(u64),
}

/// Which key has no entry.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Miss {
    Plain,
    WithFixedHoles,
    /// The statement has no key.
    Uncacheable,
}

impl TemplateCache {
    /// Equals `parse_and_lower(range)`; `None` if that may have a syntax error. `parse_and_lower`
    /// must depend on nothing but the text.
    pub fn lower(
        &mut self,
        item: ItemId,
        text: &[u8],
        range: Range<u32>,
        parse_and_lower: impl Fn(Range<u32>) -> LoweredBody,
    ) -> Option<LoweredBody> {
        let (text, mut position) = (&text[..range.end as usize], range.start);
        let mut body = LoweredBody::default();
        let statement_count = estimate_statement_count(std::slice::from_ref(&range));
        body.body.instructions.reserve(statement_count);
        body.events.reserve(statement_count / 4);
        self.credit = MAX_CREDIT.min(self.credit + MISS_COST);
        while let Some((scanned, statement)) = self.pattern.scan(text, position) {
            position = statement.end;
            let result = match scanned {
                Scanned::Label => {
                    body.push_event(BlockEvent::Label, Span::new(item, statement));
                    continue;
                }
                Scanned::Pattern => self.copy_template(&mut body, item, text),
                Scanned::Irregular => Err(Miss::Uncacheable),
            };
            let Err(mut miss) = result else { continue };
            match self.credit.checked_sub(MISS_COST) {
                Some(credit) => self.credit = credit,
                None => {
                    #[cfg(debug_assertions)]
                    cov_mark::hit!(templates_abandoned);
                    (position, miss) = (range.end, Miss::Uncacheable);
                }
            }
            let lowered = parse_and_lower(statement.start..position);
            lowered.side_tables.syntax_errors.is_empty().then_some(())?;
            if miss != Miss::Uncacheable {
                self.add_template(&lowered, text, miss);
            }
            splice(&mut body, Gap::END, lowered);
        }
        Some(body)
    }

    #[inline(always)]
    fn copy_template(
        &mut self,
        body: &mut LoweredBody,
        item: ItemId,
        text: &[u8],
    ) -> Result<(), Miss> {
        let mut miss = Miss::Plain;
        let template = loop {
            let key = self.pattern.key();
            let entry = self.entries.find(FxBuildHasher.hash_one(key), |it| *it.key == *key);
            match entry.ok_or(miss)?.value {
                Cached::Template(ref template) => break template,
                Cached::FixedHoles(holes) => {
                    self.pattern.extend_key(text, holes).ok_or(Miss::Uncacheable)?;
                    miss = Miss::WithFixedHoles;
                }
            }
        };
        #[cfg(debug_assertions)]
        cov_mark::hit!(statement_copied_from_template);
        self.credit += 1;
        template.copy_to(body, item, text, &self.pattern);
        Ok(())
    }

    /// `lowered` must be the statements of the current pattern.
    fn add_template(&mut self, lowered: &LoweredBody, text: &[u8], miss: Miss) -> Option<()> {
        let (template, fixed_holes) = Template::new(lowered, &self.pattern)?;
        if self.entries.len() >= CAPACITY {
            #[cfg(debug_assertions)]
            cov_mark::hit!(template_cache_cleared);
            self.entries.clear();
            return None;
        }
        if fixed_holes != 0 && miss == Miss::Plain {
            self.insert(Cached::FixedHoles(fixed_holes));
            self.pattern.extend_key(text, fixed_holes)?;
        }
        self.insert(Cached::Template(template));
        Some(())
    }

    fn insert(&mut self, value: Cached) {
        let (key, hash) = (self.pattern.key().into(), FxBuildHasher.hash_one(self.pattern.key()));
        self.entries.insert_unique(hash, Box::new(Entry { hash, key, value }), |it| it.hash);
    }
}
