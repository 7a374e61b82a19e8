//! `textDocument/documentSymbol`

use itertools::Itertools;
use llvet_ide::navigate::dump_outline::{OutlinedSection, list_changing_sections};
use llvet_ide::navigate::symbols::{self, Symbol};
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::Result;

use crate::lsp::Server;
use crate::lsp::editor::Editor;
use crate::lsp::snapshot::{Snapshot, View};

pub async fn outline(
    server: &Server,
    params: DocumentSymbolParams,
) -> Result<Option<DocumentSymbolResponse>> {
    let answer = |file: &Snapshot| {
        let kinds = Kinds::at(&file.editor, "/textDocument/documentSymbol/symbolKind/valueSet");
        let tree = match file.document.dump() {
            Some(dump) => list_changing_sections(dump)
                .into_iter()
                .map(|it| convert_dump_section(file, kinds, it))
                .collect(),
            None => file.views().flat_map(|view| section(view, kinds)).collect_vec(),
        };
        if file.editor.supports("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            return Some(tree.into());
        }
        let mut list = Vec::new();
        flatten(tree, None, &file.uri, &mut list);
        Some(list.into())
    };
    server.query_whole_file(params.text_document.uri, answer).await
}

/// The symbol kinds that the editor supports. One that lists its kinds tolerates any.
#[derive(Clone, Copy, PartialEq)]
pub enum Kinds {
    /// From `File` to `Array`.
    Basic,
    All,
}

impl Kinds {
    pub fn at(editor: &Editor, pointer: &str) -> Self {
        if editor.supports(pointer) { Self::All } else { Self::Basic }
    }

    pub fn of(self, kind: symbols::SymbolKind) -> SymbolKind {
        use symbols::SymbolKind::*;
        match kind {
            Function | Declaration => SymbolKind::Function,
            Variable => SymbolKind::Variable,
            Constant => SymbolKind::Constant,
            Comdat => SymbolKind::Namespace,
            AttributeGroup => SymbolKind::Property,
            Type if self == Self::All => SymbolKind::Struct,
            Type => SymbolKind::Class,
            NamedMetadata if self == Self::All => SymbolKind::Object,
            NamedMetadata => SymbolKind::Array,
            Block if self == Self::All => SymbolKind::Key,
            Block => SymbolKind::Field,
        }
    }
}

/// The symbols of a module, under its heading if it has one.
fn section(view: View, kinds: Kinds) -> Vec<DocumentSymbol> {
    let symbols = nodes(view, kinds, symbols::outline(view.analysis.module()));
    let Some(heading) = view.section.heading() else { return symbols };
    let text = view.text.slice(view.section.range());
    let end = heading.range.end.max(view.section.range().start + text.trim_end().len());
    let ranges = [heading.range.start..end, heading.range.clone()].map(|it| view.file_range(it));
    vec![node(format_section_name(&heading.title), SymbolKind::Module, ranges, symbols)]
}

/// In a small dump, a section has all the symbols of its module.
fn convert_dump_section(
    file: &Snapshot,
    kinds: Kinds,
    outlined: OutlinedSection,
) -> DocumentSymbol {
    let sections = file.document.list_indexed_sections();
    let next = sections.partition_point(|it| it.range().start < outlined.heading_range.end);
    let convert = |symbol: Symbol| {
        let ranges = [symbol.range, symbol.name_range].map(|range| file.file_range(range));
        let label = format_label(symbol.name, symbol.demangled.as_deref());
        node(label, SymbolKind::Function, ranges, Vec::new())
    };
    let children = match sections.get(next).filter(|it| it.range().start < outlined.range.end) {
        Some(section) => {
            nodes(file.view(section), kinds, symbols::outline(section.analysis().module()))
        }
        None => outlined.functions.into_iter().map(convert).collect(),
    };
    let ranges = [outlined.range, outlined.heading_range].map(|range| file.file_range(range));
    node(format_section_name(&outlined.title), SymbolKind::Module, ranges, children)
}

/// Editors filter symbols by `name` alone, so it holds both spellings.
pub fn format_label(name: String, demangled: Option<&str>) -> String {
    match demangled {
        Some(demangled) => format!("{demangled} {name}"),
        None => name,
    }
}

/// The protocol forbids an empty name.
fn format_section_name(title: &str) -> String {
    if title.trim().is_empty() { "(unnamed)" } else { title }.into()
}

fn nodes(view: View, kinds: Kinds, symbols: Vec<Symbol>) -> Vec<DocumentSymbol> {
    let convert = |symbol: Symbol| {
        let kind = kinds.of(symbol.kind);
        let ranges = [symbol.range, symbol.name_range].map(|range| view.range(range));
        let label = format_label(symbol.name, symbol.demangled.as_deref());
        node(label, kind, ranges, nodes(view, kinds, symbol.blocks))
    };
    symbols.into_iter().map(convert).collect()
}

#[expect(deprecated, reason = "the field must be filled")]
fn node(
    name: String,
    kind: SymbolKind,
    [range, selection_range]: [Range; 2],
    children: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    let children = Some(children).filter(|children| !children.is_empty());
    DocumentSymbol {
        name,
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range,
        selection_range,
        children,
    }
}

fn flatten(
    tree: Vec<DocumentSymbol>,
    parent: Option<&str>,
    uri: &Uri,
    list: &mut Vec<SymbolInformation>,
) {
    for DocumentSymbol { name, kind, range, children, .. } in tree {
        let location = Location { uri: uri.clone(), range };
        list.push(information(name.clone(), kind, location, parent.map(Into::into)));
        flatten(children.unwrap_or_default(), Some(&name), uri, list);
    }
}

#[expect(deprecated, reason = "the field must be filled")]
pub fn information(
    name: String,
    kind: SymbolKind,
    location: Location,
    container_name: Option<String>,
) -> SymbolInformation {
    let base_symbol_information = BaseSymbolInformation { name, kind, tags: None, container_name };
    SymbolInformation { deprecated: None, location, base_symbol_information }
}
