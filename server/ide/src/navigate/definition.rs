//! Where a name is defined, and where debug info points in the source.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{Definition, Field, MetadataNode, Span, Symbol};
use llvet_syntax::{Encoding, Kind};
use llvet_verify::Analysis;

use crate::resolve::{Occurrence, Target, leaves, symbol_at, visit_occurrences};
use crate::source_position::SourcePosition;

/// No more of a source file is read to convert a column.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// A position in a source file. The line and the byte column count from 1, and are 0 if unknown.
#[derive(Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub directory: PathBuf,
    pub file: PathBuf,
    pub line: u32,
    pub column: u32,
}

/// The names in the definitions of the symbol at an offset. For a value or block whose number is
/// implicit, the range is empty and at its start. `!dbg` resolves to the node after it.
pub fn definitions(analysis: &Analysis, offset: usize) -> Vec<Range<usize>> {
    let (module, view) = (analysis.module(), analysis.module().view());
    let occurrence = symbol_at(analysis, offset).or_else(|| attached_node(analysis, offset));
    let Some(Occurrence { target, .. }) = occurrence else { return Vec::new() };
    let local = target.local(&view).map(|local| {
        let local = &local.body[local.id];
        let has_colon = matches!(local.definition, Definition::Block(_))
            && module.text(local.span).ends_with(b":");
        Span { end: local.span.end - u32::from(has_colon), ..local.span }
    });
    let entities = target.symbol().into_iter().flat_map(|symbol| view.definitions(symbol));
    entities.map(|entity| entity.name_span).chain(local).map(|span| module.range(span)).collect()
}

/// Where the `!dbg` at an offset points, or the node whose kind or `line:` is there.
pub fn source_line(analysis: &Analysis, offset: usize) -> Option<SourceLine> {
    let (module, view) = (analysis.module(), analysis.module().view());
    let symbol_node = |occurrence: Occurrence| view.node(occurrence.target.name().number()?);
    let node: &MetadataNode = match attached_node(analysis, offset) {
        Some(occurrence) => symbol_node(occurrence)?,
        None => {
            let point = module.point(offset)?;
            let node = view.node(match module.entity_at(point)?.symbol()? {
                Symbol::Node(number) => number,
                _ => return None,
            })?;
            let line = node.field(Field::Line).map(|line| line.name_span().to(line.span));
            line.into_iter().chain([node.kind_span()]).find(|span| span.contains(point))?;
            node
        }
    };
    // A global's `!dbg` names an expression, which names the variable.
    let variable = node.field(Field::Var).and_then(|variable| view.resolve(variable));
    let position = SourcePosition::of(&view, variable.unwrap_or(node))?;
    let narrow = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
    (!position.file.is_empty()).then(|| SourceLine {
        directory: position.directory.to_path_lossy().into_owned(),
        file: position.file.to_path_lossy().into_owned(),
        line: narrow(position.line),
        column: narrow(position.column.unwrap_or_default()),
    })
}

impl SourceLine {
    /// The column from 0 in the code units of `encoding`, given the source file at `path`. Bytes
    /// that the file does not have count as one unit each.
    pub fn convert_column(&self, path: &Path, encoding: Encoding) -> u32 {
        let read_line = || {
            let file = File::open(path).ok()?;
            // A file in `/proc` has the length 0, and reading it may block.
            let length = file.metadata().ok()?.len().min(MAX_SOURCE_BYTES);
            let index = self.line.checked_sub(1)? as usize;
            BufReader::new(file.take(length)).split(b'\n').nth(index)?.ok()
        };
        let byte_column = self.column.saturating_sub(1);
        let mut prefix = read_line().unwrap_or_default();
        prefix.truncate(byte_column as usize);
        // Editors hide a byte order mark.
        let text = prefix.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&prefix);
        let unit_count = match encoding {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16 => text.chars().map(char::len_utf16).sum(),
        };
        byte_column - (prefix.len() - unit_count) as u32
    }

    /// Candidate paths of the file, most likely first, given the module's directory.
    pub fn candidates(&self, directory: Option<&Path>) -> impl Iterator<Item = PathBuf> {
        let recorded = self.directory.join(&self.file);
        let relative =
            [Some(recorded.as_path()), Some(&self.file), self.file.file_name().map(Path::new)];
        let nearby = relative.into_iter().flatten().filter_map(|path| Some(directory?.join(path)));
        let paths: Vec<PathBuf> = std::iter::once(recorded.clone()).chain(nearby).collect();
        // On Windows, merely looking for `\\host\file` contacts that host.
        let is_remote = |path: &Path| {
            matches!(path.as_os_str().as_encoded_bytes(), [b'/' | b'\\', b'/' | b'\\' | b'?', ..])
        };
        let is_trusted = directory.is_some_and(is_remote) && !is_remote(&recorded);
        paths
            .into_iter()
            .unique()
            .filter(move |path| path.is_absolute() && (is_trusted || !is_remote(path)))
    }
}

/// The `!7` of `!dbg !7`, if the offset is on the name of that attachment.
fn attached_node(analysis: &Analysis, offset: usize) -> Option<Occurrence> {
    let module = analysis.module();
    let point = module.point(offset)?;
    let mut name = None;
    leaves(module, point, &mut |leaf| {
        if leaf.kind == Kind::MetadataName && matches!(leaf.parent, Kind::Attachment | Kind::Error)
        {
            name = Some(leaf.span);
        }
    });
    let rest = &module.item_text(point.item)[name?.end as usize..];
    let next = name?.end + (rest.len() - rest.trim_ascii_start().len()) as u32;
    let mut result = None;
    visit_occurrences(module, Span::new(point.item, next..next), &mut |occurrence| {
        result = Some(occurrence)
    });
    result.filter(|occurrence| matches!(occurrence.target, Target::Node(_)))
}
