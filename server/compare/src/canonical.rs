//! The form of an entity that does not depend on any numbering.
//!
//! An *anonymous* entity is one whose name means nothing: a metadata node, an attribute group, a
//! numbered type or variable, or a literal such as `@.str.1`. It is listed after each entity that
//! reaches it, and numbered by its first occurrence there, as local values are.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use llvet_ir::parse_name_text;
use llvet_syntax::Kind;
use rustc_hash::FxHashMap;

use crate::align::Listing;
use crate::index::{Identifier, ModuleIndex, Namespace, Symbol};
use crate::words::{Role, Word, list_words};

/// A longer literal is compared under its name, instead of once for each of its users.
const MAX_ANONYMOUS_LITERAL_BYTES: usize = 1024;
/// Limits the words of all listed anonymous entities, which could grow quadratically.
const MAX_LISTED_WORDS_PER_BYTE: usize = 256;
/// These reach most of the debug info, so the nodes that they refer to are not listed.
const UNEXPANDED_NODES: [&[u8]; 2] = [b"!DICompileUnit", b"!DICompositeType"];

pub(crate) struct Canonicalizer<'a, 'b> {
    pub index: &'b ModuleIndex<'a>,
    keeps_debug_info: bool,
    /// By entry id.
    states: Vec<EntryState<'a>>,
    /// The position of each numbered function among the numbered functions, by entry id.
    function_ranks: FxHashMap<usize, u32>,
    listed_word_count: AtomicUsize,
}

#[derive(Default)]
struct EntryState<'a> {
    /// Set only for anonymous entities, which are listed many times.
    words: OnceLock<Vec<Word<'a>>>,
    /// Set only for functions that a `blockaddress` names.
    block_indices: OnceLock<Box<FxHashMap<Identifier<'a>, u32>>>,
    is_reached: AtomicBool,
}

/// The words of an entity, and the anonymous entities that it reaches.
pub(crate) struct Closure<'a> {
    root: usize,
    words: Vec<Word<'a>>,
    listed: Vec<usize>,
}

impl<'a, 'b> Canonicalizer<'a, 'b> {
    pub fn new(index: &'b ModuleIndex<'a>, keeps_debug_info: bool) -> Self {
        let numbered = index.entries.iter().enumerate().filter(|(_, entry)| {
            matches!(entry.kind, Kind::FunctionDefinition | Kind::FunctionDeclaration)
                && matches!(entry.symbol, Some(Symbol(_, Identifier::Number(_))))
        });
        Self {
            index,
            keeps_debug_info,
            states: index.entries.iter().map(|_| EntryState::default()).collect(),
            function_ranks: numbered.map(|(id, _)| id).zip(0..).collect(),
            listed_word_count: AtomicUsize::new(0),
        }
    }

    pub fn is_anonymous(&self, id: usize) -> bool {
        let entry = &self.index.entries[id];
        match entry.symbol {
            Some(Symbol(_, Identifier::Number(_))) => !self.function_ranks.contains_key(&id),
            _ => entry.is_literal && entry.range.len() <= MAX_ANONYMOUS_LITERAL_BYTES,
        }
    }

    pub fn is_reached(&self, id: usize) -> bool {
        self.states[id].is_reached.load(Ordering::Relaxed)
    }

    /// The symbol under which entry `id` is matched with an entry of another module.
    pub fn get_symbol(&self, id: usize) -> Option<Symbol<'a>> {
        let rank = self.function_ranks.get(&id);
        let ranked = rank.map(|&rank| Symbol(Namespace::Global, Identifier::Number(rank)));
        ranked.or_else(|| self.index.entries[id].symbol.clone())
    }

    fn get_cached_words(&self, id: usize) -> &[Word<'a>] {
        self.states[id].words.get_or_init(|| list_words(self.index, id, self.keeps_debug_info))
    }

    pub fn compute_closure(&self, root: usize) -> Result<Closure<'a>> {
        self.expand_words(root, list_words(self.index, root, self.keeps_debug_info))
    }

    /// Whether entry `id` has the same text as entry `other_id` of `other`, and its names refer to
    /// the same things. This takes one parse instead of two. `false` decides nothing.
    pub fn is_verbatim_copy(&self, id: usize, other: &Self, other_id: usize) -> Result<bool> {
        let text = self.index.get_text(id);
        // Whether a loop's node or a tuple's operand is debug info depends on the module.
        if !matches!(
            self.index.entries[id].kind,
            Kind::FunctionDefinition | Kind::FunctionDeclaration | Kind::GlobalVariable
        ) || text != other.index.get_text(other_id)
            || self.index.list_redefinitions(id).len()
                + other.index.list_redefinitions(other_id).len()
                > 2
            || text.contains_str("!llvm.loop")
            || text.contains_str("!{")
        {
            return Ok(false);
        }
        let (mut references, mut other_references) = (Vec::new(), Vec::new());
        for word in list_words(self.index, id, self.keeps_debug_info) {
            match (word.role, word.text) {
                (Role::Reference(target), _) => {
                    let symbol = self.index.entries[target as usize].symbol.as_ref();
                    let definition = symbol.and_then(|it| other.index.find_definitions(it).first());
                    let Some(&other_target) = definition else { return Ok(false) };
                    references.push(word);
                    other_references
                        .push(Word { role: Role::Reference(other_target as u32), ..word });
                }
                // The second is an undefined number, which `other` may define.
                (Role::BlockOf(_), _)
                | (Role::Text, [b'!' | b'#' | b'@' | b'%', b'0'..=b'9', ..]) => {
                    return Ok(false);
                }
                _ => {}
            }
        }
        #[cfg(debug_assertions)]
        cov_mark::hit!(verbatim_copy_parsed_once);
        Ok(self.compute_key(&self.expand_words(id, references)?)
            == other.compute_key(&other.expand_words(other_id, other_references)?))
    }

    fn expand_words(&self, root: usize, words: Vec<Word<'a>>) -> Result<Closure<'a>> {
        let (mut listed, mut seen) = (Vec::new(), rustc_hash::FxHashSet::from_iter([root]));
        let mut expand = |words: &[Word], listed: &mut Vec<usize>| {
            listed.extend(words.iter().filter_map(|word| match word.role {
                Role::Reference(id) => {
                    Some(id as usize).filter(|&id| self.is_anonymous(id) && seen.insert(id))
                }
                _ => None,
            }));
        };
        expand(&words, &mut listed);
        let (mut next, mut word_count) = (0, 0);
        while let Some(&id) = listed.get(next) {
            self.states[id].is_reached.store(true, Ordering::Relaxed);
            let words = self.get_cached_words(id);
            if !words.iter().take(4).any(|word| UNEXPANDED_NODES.contains(&word.text)) {
                expand(words, &mut listed);
            }
            (next, word_count) = (next + 1, word_count + words.len());
        }
        ensure!(
            self.listed_word_count.fetch_add(word_count, Ordering::Relaxed)
                <= MAX_LISTED_WORDS_PER_BYTE * self.index.text.len(),
            "the functions share too much metadata: it exceeds the limit of \
             {MAX_LISTED_WORDS_PER_BYTE} tokens per byte of the module"
        );
        Ok(Closure { root, words, listed })
    }

    fn list_all_words<'c>(
        &'c self,
        closure: &'c Closure<'a>,
    ) -> impl Iterator<Item = &'c [Word<'a>]> {
        let listed = closure.listed.iter().map(|&id| self.get_cached_words(id));
        std::iter::once(&closure.words[..]).chain(listed)
    }

    /// Equal for two entities if and only if they differ at most in numbering and local names.
    pub fn compute_key(&self, closure: &Closure<'a>) -> Vec<u8> {
        let mut key = Vec::with_capacity(2 * self.index.entries[closure.root].range.len());
        let (mut locals, mut entities) = (FxHashMap::default(), FxHashMap::default());
        for word in self.list_all_words(closure).flatten() {
            let (tag, number) = match word.role {
                Role::Text => (b't', None),
                Role::Reference(id) if self.is_anonymous(id as usize) => {
                    let count = entities.len() as u32;
                    (b'a', Some(*entities.entry(id).or_insert(count)))
                }
                Role::Reference(id) => (b'r', self.function_ranks.get(&(id as usize)).copied()),
                Role::BlockOf(id) => (b'b', self.find_block_index(id as usize, word)),
                _ => {
                    let count = locals.len() as u32;
                    (b'l', Some(*locals.entry(parse_local(word)).or_insert(count)))
                }
            };
            if let Some(number) = number {
                key.push(tag);
                key.extend(number.to_le_bytes());
                continue;
            }
            let name;
            let text = match word.text {
                [sigil @ (b'@' | b'%' | b'$'), rest @ ..] => {
                    key.push(*sigil);
                    name = parse_name_text(rest);
                    &*name
                }
                text => text,
            };
            key.push(b'"');
            key.extend((text.len() as u32).to_le_bytes());
            key.extend_from_slice(text);
        }
        key
    }

    fn find_block_index(&self, function: usize, word: &Word<'a>) -> Option<u32> {
        let indices = self.states[function].block_indices.get_or_init(|| {
            let words = list_words(self.index, function, false);
            let labels =
                words.iter().filter(|it| matches!(it.role, Role::Label | Role::ImplicitLabel(_)));
            Box::new(labels.map(parse_local).zip(0..).collect())
        });
        indices.get(&parse_local(word)).copied()
    }

    /// The text to show, without comments.
    pub fn create_listing(&self, closure: &Closure<'a>) -> Listing {
        let mut listing = Listing::default();
        for words in self.list_all_words(closure) {
            // An entity's name is its first word, or its second in `attributes #0`.
            let name_index =
                words.iter().take(2).position(|it| matches!(it.role, Role::Reference(_)));
            for (index, word) in words.iter().enumerate() {
                if !listing.text.is_empty() {
                    listing.text.extend_from_slice(word.separator.as_bytes());
                }
                self.push_word(&mut listing, word, name_index == Some(index));
            }
        }
        listing.text.push(b'\n');
        listing
    }

    fn push_word(&self, listing: &mut Listing, word: &Word<'a>, is_entity_name: bool) {
        let format_local = || parse_local(word).to_name().to_string().into_bytes();
        match word.role {
            Role::Reference(id) if self.is_anonymous(id as usize) => {
                let is_type = self.index.entries[id as usize].kind == Kind::TypeDefinition;
                listing.text.push(word.text[0]);
                let namespace = if is_type { b'T' } else { word.text[0] };
                listing.push_name(namespace, &word.text[1..], is_entity_name);
            }
            Role::Text | Role::Reference(_) | Role::BlockOf(_) => {
                listing.text.extend_from_slice(word.text);
            }
            Role::Label | Role::ImplicitLabel(_) => {
                listing.push_name(b'%', &format_local(), true);
                listing.text.push(b':');
            }
            Role::LocalUse | Role::LocalDefinition | Role::ImplicitValue(_) => {
                listing.text.push(b'%');
                listing.push_name(b'%', &format_local(), word.role != Role::LocalUse);
            }
        }
    }
}

fn parse_local<'a>(word: &Word<'a>) -> Identifier<'a> {
    match word.role {
        Role::ImplicitValue(number) | Role::ImplicitLabel(number) => Identifier::Number(number),
        Role::Label => Identifier::parse(&word.text[..word.text.len() - 1]),
        _ => Identifier::parse(&word.text[1..]),
    }
}
