//! Brings a document up to date with an edit.

use std::ops::Range;

use bstr::ByteSlice;
use llvet_ir::Bytes;
use llvet_syntax::{Text, starts_entity};

use super::{Document, DocumentKind, Section, layout, not_text, rules, suppression};

impl Document {
    /// `replaced` became `inserted`, which gave `text`. The result equals a new document of `text`.
    pub fn edit(&mut self, replaced: Range<usize>, inserted: &[u8], text: &Text) {
        self.lower_edit(replaced, inserted, text);
        self.update_version();
    }

    /// Like [`Self::edit`], but runs no rule, and keeps the version until [`Self::update_version`].
    pub fn lower_edit(&mut self, replaced: Range<usize>, inserted: &[u8], text: &Text) {
        let start = text.slice(0..not_text::SAMPLE_BYTES + 4);
        let is_text =
            !self.is_rejected && rules::get_rejection(start.as_bytes(), text.len()).is_none();
        match is_text.then(|| self.only_section_changed(&replaced, inserted, text)).flatten() {
            Some(index) => {
                #[cfg(debug_assertions)]
                cov_mark::hit!(section_edited_without_rescan);
                self.sections[index].edit(replaced.clone(), inserted);
                self.move_after(index, &replaced, inserted.len());
            }
            None => self.lay_out_again(
                &replaced,
                inserted,
                &text.slice(0..text.len()).into_owned().into(),
            ),
        }
    }

    /// The section that contains the edit, if the edit cannot change the layout.
    fn only_section_changed(
        &self,
        replaced: &Range<usize>,
        inserted: &[u8],
        text: &Text,
    ) -> Option<usize> {
        let end = replaced.start + inserted.len();
        let lines = text.lines_around(replaced.start..end);
        let old_lines = lines.start..replaced.end + lines.end.checked_sub(end)?;
        if self.kind == DocumentKind::FlexLexer
            || replaced.start <= self.volatile_until
            || self.may_change_suppressions(old_lines.clone(), lines.clone(), text)
        {
            return None;
        }
        if self.kind == DocumentKind::Plain {
            return (!layout::could_matter(text.slice(lines).as_bytes())).then_some(0);
        }
        let index = self.sections.partition_point(|it| it.range().end <= lines.start);
        let section = self.sections.get(index).filter(|section| !section.is_expanded())?;
        let old_end = old_lines.end;
        (section.range().start < lines.start && old_end < section.range().end).then_some(())?;

        // With the breaks around them, as only a line feed ends a line for every reader.
        let new = text.slice(lines.start - 1..lines.end + 2);
        let old = section.analysis().module().slice(section.to_analysis(lines.start..old_end));
        let new = new.as_bytes().strip_prefix(b"\n")?;
        let (new, after) = new.split_at(lines.len());
        (after.starts_with(b"\n") || after.starts_with(b"\r\n")).then_some(())?;

        let is_code = |line: &[u8]| !line.trim_ascii_start().starts_with(b";");
        let are_code = |lines: &[u8]| {
            !layout::could_matter(lines)
                && [lines, b"\n"].concat().lines_with_terminator().all(is_code)
        };
        (are_code(&old) && are_code(new) && !self.may_change_directives(&old, new)).then_some(index)
    }

    /// Whether replacing `old_lines` by `new_lines` of `text` can change a suppression, its target
    /// line, or whether it is inside a string.
    fn may_change_suppressions(
        &self,
        old_lines: Range<usize>,
        new_lines: Range<usize>,
        text: &Text,
    ) -> bool {
        let is_neutral =
            |lines: &[u8]| suppression::is_balanced(lines) && !layout::could_matter(lines);
        // A line that starts an entity ends an unclosed string.
        let has_entity = |lines: &[u8]| lines.lines().any(starts_entity);
        let may_change = |(section, range): (&Section, _)| {
            let (old, new) =
                (section.analysis().module().slice(range), text.slice(new_lines.clone()));
            !is_neutral(&old)
                || !is_neutral(new.as_bytes())
                || has_entity(&old) != has_entity(new.as_bytes())
        };
        self.suppressions.has_marker
            && (self.suppressions.touches(&old_lines)
                || self.sections_in(old_lines).any(may_change))
    }

    /// Shifts all ranges after an edit in `section`.
    fn move_after(&mut self, section: usize, replaced: &Range<usize>, inserted: usize) {
        let shift = |range: &mut Range<usize>| {
            if range.start >= replaced.end {
                let [start, end] =
                    [range.start, range.end].map(|at| at + inserted - replaced.len());
                *range = start..end;
            }
        };
        self.sections[section + 1..].iter_mut().flat_map(|it| it.ranges_mut()).for_each(shift);
        self.directives.iter_mut().flat_map(|it| [&mut it.keyword, &mut it.rest]).for_each(shift);
        self.suppressions.ranges_mut().for_each(shift);
        for (diagnostic, fixes) in &mut self.file_diagnostics {
            shift(&mut diagnostic.range);
            diagnostic.related.iter_mut().for_each(|(range, _)| shift(range));
            fixes.iter_mut().flat_map(|fix| &mut fix.edits).for_each(|it| shift(&mut it.range));
        }
    }

    /// Scans the whole text, but analyses only the sections that the edit touched.
    fn lay_out_again(&mut self, replaced: &Range<usize>, inserted: &[u8], text: &Bytes) {
        let (mut document, plans) = Self::lay_out(text, || text.clone(), &self.settings);
        if let Some(dump) = &document.dump {
            self.dump.iter().for_each(|old| dump.reuse_diagnostics(old));
            return *self = document;
        } else if self.dump.is_some() {
            return *self = Self::lower(text, &self.settings);
        }
        (document.version, document.search) = (self.version.clone(), self.search.clone());
        let settings = self.version.apply_to(&self.settings);
        let mut old = std::mem::replace(self, document).sections.into_iter().peekable();
        let copy = |range| Bytes::copy_from_slice(&text[range]);
        for plan in plans {
            let old_start = match plan.range().start {
                start if start <= replaced.start => start,
                start => (start + replaced.len()).saturating_sub(inserted.len()),
            };
            while old.next_if(|section| section.range().start < old_start).is_some() {}
            let reused = match old.next_if(|section| section.range().start == old_start) {
                Some(section) => plan.reuse(section, replaced, inserted),
                None => Err(plan.into()),
            };
            self.sections.push(reused.unwrap_or_else(|plan| {
                let module = plan.lower(copy, &settings);
                plan.check(module, &settings)
            }));
        }
    }
}
