//! The outline of a pass dump: the sections that change something.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_dump::{Content, Dump};

use super::symbols::{Symbol, SymbolKind};
use crate::demangle::demangle_all;

/// Its ranges are in the file.
pub struct OutlinedSection {
    pub title: String,
    pub range: Range<usize>,
    pub heading_range: Range<usize>,
    /// The functions that it changes. Empty if the heading names the only one.
    pub functions: Vec<Symbol>,
}

pub fn list_changing_sections(dump: &Dump) -> Vec<OutlinedSection> {
    let demangled = demangle_all(&dump.functions().iter().map(|it| &it.name[..]).collect_vec());
    let mut last_module = None;
    let sections = dump.sections().iter().enumerate().filter_map(|(index, section)| {
        let heading = section.heading.as_ref()?;
        let text = &dump.text()[section.range.clone()];
        let changes = dump.list_section_changes(index).collect_vec();
        let is_novel = match section.content {
            Content::Module => last_module.replace(section.text_id) != Some(section.text_id),
            Content::Blocks => dump.find_owner(index).is_none(),
            _ => section.functions.is_empty() && !text.trim_ascii().is_empty(),
        };
        if changes.is_empty() && !is_novel {
            return None;
        }
        let title = dump.text()[heading.title.clone()].to_str_lossy().into_owned();
        let functions = changes.into_iter().filter_map(|id| {
            let function = section.find_function(dump.get_change(id)?.range.start)?;
            let name = format!("@{}", dump.functions()[id.function].to_name());
            let end = section.range.start + text[..function.range.end].trim_ascii_end().len();
            (section.functions.len() > 1 || !title.ends_with(&name[1..])).then(|| Symbol {
                name,
                demangled: demangled[id.function].clone(),
                kind: SymbolKind::Function,
                range: dump.map_to_file(section.range.start + function.range.start..end),
                name_range: dump.map_to_file(section.to_absolute(&function.name_range)),
                blocks: Vec::new(),
            })
        });
        let end = section.range.start + text.trim_ascii_end().len();
        let end = if text.trim_ascii().is_empty() { heading.range.end } else { end };
        Some(OutlinedSection {
            functions: functions.collect(),
            range: dump.map_to_file(heading.range.start..end),
            heading_range: dump.map_to_file(heading.range.clone()),
            title,
        })
    });
    sections.collect()
}
