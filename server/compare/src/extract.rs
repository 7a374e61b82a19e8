//! Makes a standalone module of one function and everything that it needs.

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use llvet_parallel::check_cancelled;
use llvet_syntax::{Kind, Node};

use crate::index::{FunctionEntry, Identifier, ModuleIndex, Namespace, Symbol, slice_node};

/// What becomes of the functions that the extracted one refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callees {
    Declared,
    /// They keep their bodies, recursively, so that they can be inlined.
    Defined,
}

const COMPILE_UNITS: &[u8] = b"llvm.dbg.cu";

/// The module is valid if the indexed one is.
///
/// The function and mutable variables lose local linkage, since the optimizer would otherwise
/// delete the former and take the latter for constants.
pub fn extract_function(
    index: &ModuleIndex,
    function: &FunctionEntry,
    callees: Callees,
) -> Vec<u8> {
    let mut extractor = Extractor {
        index,
        root: function.id,
        callees,
        selected: BTreeMap::new(),
        pending: Vec::new(),
    };
    extractor.select(function.id, true);
    let mut unit_lists = Vec::new();
    for (id, entry) in index.entries.iter().enumerate() {
        match &entry.symbol {
            Some(Symbol(Namespace::Setting, Identifier::Text(name))) if **name == *b"asm" => {}
            Some(Symbol(Namespace::Metadata, Identifier::Text(name)))
                if **name == *COMPILE_UNITS =>
            {
                unit_lists.push(id);
            }
            Some(
                Symbol(Namespace::Setting, _) | Symbol(Namespace::Metadata, Identifier::Text(_)),
            ) => {
                extractor.select(id, false);
            }
            _ => {}
        }
    }
    while let Some(id) = extractor.pending.pop() {
        check_cancelled();
        extractor.visit_entry(id);
    }
    unit_lists.into_iter().for_each(|id| extractor.select_reached_units(id));
    extractor.print()
}

struct Extractor<'a, 'b> {
    index: &'b ModuleIndex<'a>,
    root: usize,
    callees: Callees,
    /// By entry id.
    selected: BTreeMap<usize, Selection>,
    pending: Vec<usize>,
}

#[derive(Default)]
struct Selection {
    keeps_body: bool,
    /// In order, with offsets in the entry.
    edits: Vec<(Range<usize>, Replacement)>,
}

enum Replacement {
    Text(Vec<u8>),
    /// The new number of the unnamed global with this entry id.
    GlobalNumber(usize),
}

/// The entry that is being visited.
struct EntryContext<'a> {
    id: usize,
    source: &'a [u8],
    selection: Selection,
    /// Whether the functions that it refers to must keep their bodies.
    needs_bodies: bool,
}

impl<'a> Extractor<'a, '_> {
    fn select(&mut self, id: usize, keeps_body: bool) {
        let is_new = !self.selected.contains_key(&id);
        let selection = self.selected.entry(id).or_default();
        if is_new || keeps_body && !selection.keeps_body {
            selection.keeps_body |= keeps_body;
            self.pending.push(id);
        }
    }

    fn visit_entry(&mut self, id: usize) {
        let (kind, source) = (self.index.entries[id].kind, self.index.get_text(id));
        let keeps_body = self.selected[&id].keeps_body;
        // An alias, an ifunc and `llvm.localrecover` must each name a definition.
        let needs_bodies = kind == Kind::GlobalAlias
            || keeps_body
                && (self.callees == Callees::Defined || source.contains_str("@llvm.localrecover"));
        let selection = Selection { keeps_body, edits: Vec::new() };
        let mut context = EntryContext { id, source, selection, needs_bodies };
        let tree = self.index.parse_entry(id);
        tree.root().children().for_each(|entity| self.visit_children(entity, &mut context));
        // A `blockaddress` in the header may have asked for the body meanwhile.
        context.selection.keeps_body = self.selected[&id].keeps_body;
        self.selected.insert(id, context.selection);
    }

    fn visit_children(&mut self, parent: Node, context: &mut EntryContext<'a>) {
        for node in parent.children() {
            let range = node.range().start as usize..node.range().end as usize;
            if let Some(text) = self.find_replacement(node, parent, context) {
                let blank_start = context.source[..range.start].trim_ascii_end().len();
                let start = if text.is_empty() { blank_start } else { range.start };
                context.selection.edits.push((start..range.end, Replacement::Text(text.into())));
                continue;
            }
            let own_symbol = &self.index.entries[context.id].symbol;
            let symbol = match (node.kind(), own_symbol) {
                (Kind::Comdat, Some(Symbol(_, name))) if node.text() == b"comdat" => {
                    Some(Symbol(Namespace::Comdat, name.clone()))
                }
                (Kind::GlobalName, _) if node.text() == b"@\"\"" => own_symbol.clone(),
                (kind, _) => {
                    Symbol::from_token(kind, parent.kind(), slice_node(node, context.source))
                }
            };
            let Some(symbol) = symbol else {
                self.visit_children(node, context);
                continue;
            };
            for &id in self.index.find_definitions(&symbol) {
                let needs_body = context.needs_bodies || parent.kind() == Kind::BlockAddress;
                self.select(
                    id,
                    needs_body && self.index.entries[id].kind == Kind::FunctionDefinition,
                );
            }
            if let Symbol(Namespace::Global, Identifier::Number(_)) = symbol
                && let Some(&id) = self.index.find_definitions(&symbol).first()
            {
                context.selection.edits.push((range, Replacement::GlobalNumber(id)));
            }
        }
    }

    fn find_replacement(
        &self,
        node: Node,
        parent: Node,
        context: &EntryContext,
    ) -> Option<&'static str> {
        let is_declared = self.index.entries[context.id].kind == Kind::FunctionDefinition
            && !context.selection.keeps_body;
        match (node.kind(), parent.kind()) {
            (Kind::UseListOrder, _) => Some(""),
            (Kind::Keyword, Kind::FunctionDefinition) if is_declared => Some("declare"),
            (
                Kind::Linkage
                | Kind::Comdat
                | Kind::ValueProperty
                | Kind::Attachment
                | Kind::FunctionBody,
                _,
            )
            | (Kind::LocalName, Kind::Parameter)
                if is_declared =>
            {
                Some("")
            }
            (Kind::Linkage, _) if context.id == self.root => match node.text() {
                b"private" | b"internal" | b"available_externally" => Some(""),
                b"linkonce" => Some("weak"),
                b"linkonce_odr" => Some("weak_odr"),
                _ => None,
            },
            (Kind::Linkage, Kind::GlobalVariable) => {
                let is_mutable = parent.children().any(|child| child.text() == b"global");
                (is_mutable && matches!(node.text(), b"private" | b"internal")).then_some("")
            }
            _ => None,
        }
    }

    /// Selects the list of compile units `id` with only those that are selected.
    fn select_reached_units(&mut self, id: usize) {
        let (tree, source) = (self.index.parse_entry(id), self.index.get_text(id));
        let nodes = tree.root().descendants().filter(|node| node.kind() == Kind::MetadataId);
        let units = Vec::from_iter(nodes.map(|node| slice_node(node, source)).filter(|text| {
            let unit = self.index.resolve(Kind::MetadataId, Kind::MetadataTuple, text);
            unit.is_some_and(|unit| self.selected.contains_key(&unit))
        }));
        if !units.is_empty() {
            let text = [b"!", COMPILE_UNITS, b" = !{", &units.join(&b", "[..]), b"}"].concat();
            let edits = vec![(0..source.len(), Replacement::Text(text))];
            self.selected.insert(id, Selection { keeps_body: false, edits });
        }
    }

    fn print(&self) -> Vec<u8> {
        let entries = &self.index.entries;
        let unnamed = self.selected.keys().filter(|&&id| {
            matches!(entries[id].symbol, Some(Symbol(Namespace::Global, Identifier::Number(_))))
        });
        let global_numbers = BTreeMap::from_iter(unnamed.zip(0_u32..));
        let first_line = self.index.text.lines_with_terminator().next().unwrap_or_default();
        let newline: &[u8] = if first_line.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };

        let (mut output, mut previous_kind) = (Vec::new(), None);
        for (&id, selection) in &self.selected {
            let kind = match entries[id].kind {
                Kind::FunctionDefinition if !selection.keeps_body => Kind::FunctionDeclaration,
                kind => kind,
            };
            if previous_kind
                .replace(kind)
                .is_some_and(|it| it != kind || kind == Kind::FunctionDefinition)
            {
                output.extend_from_slice(newline);
            }
            let (source, mut copied) = (self.index.get_text(id), 0);
            for (range, replacement) in &selection.edits {
                output.extend_from_slice(&source[copied..range.start.max(copied)]);
                match replacement {
                    Replacement::Text(text) => output.extend_from_slice(text),
                    Replacement::GlobalNumber(id) => {
                        output.extend(format!("@{}", global_numbers[id]).bytes());
                    }
                }
                copied = range.end;
            }
            output.extend_from_slice(&source[copied..]);
            output.extend_from_slice(newline);
        }
        output
    }
}
