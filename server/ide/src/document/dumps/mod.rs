//! A pass dump as a document, whose sections are analysed on demand.

mod diagnostics;
mod source;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_dump::{Content, Dump};
use llvet_verify::counted;

pub(super) use source::{DumpSource, DumpState};

use super::layout::{Heading, Layout, Scope, SectionRange};
use super::unchecked::{Omission, find_ir_line};
use super::{Document, DocumentKind, Section};
use crate::limits::MAX_FULLY_INDEXED_DUMP_BYTES;
use crate::resolve::{Target, symbol_at};

/// A name in a function's section that the nearest module above it defines.
pub struct ModuleDefinition<'a> {
    /// In the function's section.
    pub use_range: Range<usize>,
    pub section: &'a Section,
    /// In `section`.
    pub definition_range: Range<usize>,
    pub is_intrinsic: bool,
}

impl Document {
    /// Sets the sections and the version. The layout has only the omissions.
    pub(super) fn open_dump(&mut self, dump: Dump) -> Layout {
        let state = Arc::new(DumpState::new(dump, &self.settings));
        let dump = &state.dump;
        let sections = dump.sections().iter().enumerate().filter_map(|(index, section)| {
            let scope = get_scope(section.content).filter(|_| !section.range.is_empty())?;
            let heading = section.heading.as_ref().map(|heading| Heading {
                range: dump.map_to_file(heading.range.clone()),
                title: dump.text()[heading.title.clone()].to_str_lossy().into_owned(),
            });
            let part = SectionRange::new(heading, dump.map_to_file(section.range.clone()), scope);
            Some(Section::from_dump(part, DumpSource { state: state.clone(), index }))
        });
        let omissions = list_omissions(dump);
        (self.sections, self.version) = (sections.collect(), state.version.clone());
        self.dump = Some(state);
        Layout { kind: DocumentKind::Dump, parts: Vec::new(), omissions, is_volatile: true }
    }

    pub fn dump(&self) -> Option<&Arc<Dump>> {
        self.dump.as_ref().map(|state| &state.dump)
    }

    /// The sections that a request about the whole file analyses. Those of a large dump would take
    /// many times its size in memory, so it has none.
    pub fn list_indexed_sections(&self) -> &[Section] {
        if self.is_large_dump() { &[] } else { &self.sections }
    }

    pub fn is_large_dump(&self) -> bool {
        self.dump().is_some_and(|dump| dump.text().len() > MAX_FULLY_INDEXED_DUMP_BYTES)
    }

    /// For the global, type or comdat at `offset` of `section`, if `section` does not define it.
    /// Metadata and attribute groups are numbered anew in each section, so they are not looked up.
    pub fn find_module_definition(
        &self,
        section: &Section,
        offset: usize,
    ) -> Option<ModuleDefinition<'_>> {
        let module = section.analysis().module();
        let is_fragment = section.scope() != Scope::Module;
        let occurrence = is_fragment.then(|| symbol_at(section.analysis(), offset))??;
        let symbol = occurrence.target.symbol()?;
        if !matches!(occurrence.target, Target::Global(_) | Target::Type(_) | Target::Comdat(_))
            || section.scope() == Scope::Functions && module.view().definition(symbol).is_some()
        {
            return None;
        }
        let count = self.sections.partition_point(|it| it.range().start < section.range().start);
        let above = self.sections[..count].iter().rfind(|it| it.scope() == Scope::Module)?;
        let name_span = above.analysis().module().view().definition(symbol)?.name_span;
        Some(ModuleDefinition {
            use_range: module.range(occurrence.span),
            section: above,
            definition_range: above.analysis().module().range(name_span),
            is_intrinsic: occurrence.target.name().is_reserved(),
        })
    }
}

/// `None` for content that is not checked.
fn get_scope(content: Content) -> Option<Scope> {
    match content {
        Content::Module => Some(Scope::Module),
        Content::Functions => Some(Scope::Functions),
        Content::Blocks => Some(Scope::Blocks),
        Content::Diff | Content::MachineCode => None,
    }
}

fn list_omissions(dump: &Dump) -> Vec<Omission> {
    let message = "this resembles IR but is not checked, up to the next heading: it is outside \
        the sections of the dump, each of which ends at its first line that is not IR";
    let skipped =
        dump.skipped_ranges().iter().filter_map(|it| find_ir_line(dump.text(), it.clone()));
    let mut partial = BTreeMap::new();
    for section in dump.sections() {
        if !dump.text()[section.range.clone()].trim_ascii().is_empty() {
            let start = section.range.start;
            let anchor = section.heading.as_ref().map_or(start..start, |it| it.range.clone());
            partial.entry(section.content).or_insert((anchor, 0)).1 += 1;
        }
    }
    let partial = partial.into_iter().filter_map(|(content, (range, count))| {
        Some((range, describe_partial_check(content, count)?))
    });
    let omissions = skipped.map(|line| (line, message.to_owned())).chain(partial);
    omissions.map(|(range, message)| (dump.map_to_file(range), message)).collect()
}

fn describe_partial_check(content: Content, section_count: usize) -> Option<String> {
    let sections = counted(section_count, "section");
    Some(match content {
        Content::Module => return None,
        Content::Functions => format!(
            "module-level names are not checked in {sections} of this dump: the functions are \
            printed without their module"
        ),
        Content::Blocks => format!(
            "only the syntax is checked in {sections} of this dump: the blocks are printed \
            without their function"
        ),
        Content::Diff => format!("diffs are not checked: {sections} of this dump"),
        Content::MachineCode => format!("machine code is not checked: {sections} of this dump"),
    })
}
