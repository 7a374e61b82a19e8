//! A dump as a list of sections.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use bytes::Bytes;
use itertools::Itertools;
use llvet_parallel::{check_cancelled, map_in_parallel};
use rustc_hash::FxHashMap;

use crate::body::{
    Content, FunctionText, MODULE_MARKER, find_defined_name, is_blank_or_comment, split_body,
};
use crate::heading::{Event, Heading, find_headings};
use crate::history::{History, build_history};
use crate::ir_lines::is_entity;
use crate::log_markup::{Removals, remove_colours, remove_prefixes};

/// How many bodies one parallel job scans.
const BODIES_PER_JOB: usize = 16;

/// Its offsets are in [`Self::text`], which lacks the colours and line prefixes of the file.
pub struct Dump {
    text: Bytes,
    /// The steps from the file to `text`.
    removals: Vec<Removals>,
    sections: Vec<DumpSection>,
    skipped: Vec<Range<usize>>,
    pub(crate) history: History,
}

pub struct DumpSection {
    /// `None` for IR that follows other IR, such as the output of `opt -S`.
    pub heading: Option<Heading>,
    pub range: Range<usize>,
    pub content: Content,
    pub functions: Arc<[FunctionText]>,
    /// Sections with the same id have the same text and content.
    pub text_id: usize,
    /// The line that defines each attribute group, by its number. It is indexed on first use.
    pub(crate) group_lines: OnceLock<FxHashMap<u32, Bytes>>,
}

impl Dump {
    /// `None` if `file` has no heading, or is one module that quotes headings in comments.
    /// `file` is shorter than 4 GiB.
    pub fn scan(file: &Bytes) -> Option<Self> {
        let (mut text, mut removals) = (file.clone(), Vec::new());
        for remove in [remove_colours, remove_prefixes] {
            if let Some((new_text, step)) = remove(&text) {
                text = new_text.into();
                removals.push(step);
            }
        }
        let headings = find_headings(&text);
        let first_line_start =
            text.len() - text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).len();
        let preamble = first_line_start..headings.first()?.range.start;
        let first_code = text[preamble.clone()].lines().find(|line| !is_blank_or_comment(line));
        let starts_with_ir = first_code.is_some_and(is_entity);
        if starts_with_ir && are_quoted(&text, &headings) {
            return None;
        }
        let ends =
            headings.iter().skip(1).map(|it| it.range.start).chain([text.len()]).collect_vec();
        let bodies = headings.into_iter().zip(ends).flat_map(|(heading, end)| {
            // What follows a heading without IR, such as the output of `opt -S`, is not its own.
            let (start, has_ir) = (heading.body_start, heading.event < Event::Invalidated);
            let split = if has_ir { end } else { start };
            std::iter::once((start..split, Some(heading)))
                .chain((split < end).then_some((split..end, None)))
        });
        let ir_preamble = starts_with_ir.then(|| (preamble.clone(), None));
        let skipped = Vec::from_iter((!starts_with_ir).then_some(preamble));
        let mut dump =
            Self { text, removals, sections: Vec::new(), skipped, history: History::default() };
        dump.add_sections(ir_preamble.into_iter().chain(bodies).collect());
        dump.history = build_history(&dump);
        Some(dump)
    }

    fn add_sections(&mut self, bodies: Vec<(Range<usize>, Option<Heading>)>) {
        let text = &self.text[..];
        let (mut ids, mut distinct) = (FxHashMap::default(), Vec::new());
        let body_ids = Vec::from_iter(bodies.iter().map(|(range, heading)| {
            check_cancelled();
            let is_machine_code = heading
                .as_ref()
                .is_some_and(|it| text[it.range.clone()].trim_ascii_start().starts_with(b"#"));
            *ids.entry((&text[range.clone()], is_machine_code)).or_insert_with_key(|&key| {
                distinct.push(key);
                distinct.len() - 1
            })
        }));
        let jobs = distinct.chunks(BODIES_PER_JOB.min(distinct.len() / 64 + 1)).collect_vec();
        let chunks = map_in_parallel(&jobs, |bodies| {
            bodies
                .iter()
                .map(|&(body, is_machine_code)| split_body(body, is_machine_code))
                .collect_vec()
        });
        let mut chunk_count = 0;
        let chunks = Vec::from_iter(chunks.into_iter().flatten().map(|chunks| {
            chunk_count += chunks.len();
            (chunk_count - chunks.len(), chunks)
        }));
        self.sections.reserve(bodies.len());
        for ((body, mut heading), id) in bodies.into_iter().zip(body_ids) {
            let (first_text_id, chunks) = &chunks[id];
            for (text_id, chunk) in (*first_text_id..).zip(chunks) {
                let range = body.start + chunk.range.start..body.start + chunk.range.end;
                let skipped = range.end..body.start + chunk.skipped_end;
                if !skipped.is_empty() && chunk.content < Content::Diff {
                    self.skipped.push(skipped);
                }
                let (content, functions) = (chunk.content, chunk.functions.clone());
                self.sections.push(DumpSection {
                    heading: heading.take(),
                    range,
                    content,
                    functions,
                    text_id,
                    group_lines: OnceLock::new(),
                });
            }
        }
    }

    pub fn text(&self) -> &Bytes {
        &self.text
    }

    pub fn sections(&self) -> &[DumpSection] {
        &self.sections
    }

    /// The text before the first section and after the IR of each, such as the pass manager's log.
    pub fn skipped_ranges(&self) -> &[Range<usize>] {
        &self.skipped
    }

    /// Whether the file has colours or line prefixes.
    pub fn has_log_markup(&self) -> bool {
        !self.removals.is_empty()
    }

    pub fn map_to_file(&self, range: Range<usize>) -> Range<usize> {
        self.removals.iter().rfold(range, |range, step| step.map_to_old(range))
    }

    pub fn map_from_file(&self, offset: usize) -> usize {
        self.removals.iter().fold(offset, |offset, step| step.map_to_new(offset))
    }

    /// The index of the last section whose heading or text starts at or before `offset`.
    pub fn find_section(&self, offset: usize) -> Option<usize> {
        self.sections.partition_point(|section| section.get_start() <= offset).checked_sub(1)
    }
}

impl DumpSection {
    /// The start of the heading, or of the text if there is none.
    pub fn get_start(&self) -> usize {
        self.heading.as_ref().map_or(self.range.start, |heading| heading.range.start)
    }

    /// Converts a range of one of its functions to a range of the dump.
    pub fn to_absolute(&self, range: &Range<usize>) -> Range<usize> {
        self.range.start + range.start..self.range.start + range.end
    }

    /// `text` is that of this section.
    pub fn has_code_outside_functions(&self, text: &[u8]) -> bool {
        let bounds = self.functions.iter().flat_map(|it| [it.range.start, it.range.end]);
        let mut gaps = [0].into_iter().chain(bounds).chain([text.len()]).tuples();
        gaps.any(|(start, end)| !text[start..end.max(start)].lines().all(is_blank_or_comment))
    }

    /// The function that contains `offset` of the dump.
    pub fn find_function(&self, offset: usize) -> Option<&FunctionText> {
        let index = self.functions.partition_point(|it| self.range.start + it.range.end <= offset);
        self.functions.get(index).filter(|it| self.range.start + it.range.start <= offset)
    }
}

/// Whether `headings` are comments in one module: nothing after them starts another module, and no
/// function is defined twice.
fn are_quoted(text: &[u8], headings: &[Heading]) -> bool {
    headings.iter().all(|heading| is_blank_or_comment(&text[heading.range.clone()]))
        && !text[headings[0].range.start..].contains_str(MODULE_MARKER)
        && text.lines().filter_map(|line| Some(&line[find_defined_name(line)?])).all_unique()
}
