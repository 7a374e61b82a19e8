//! Completions inside the strings of the triple, the data layout, a CPU and a list of features.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_target::{Architecture, Component, NameKind, Target, Triple};
use strum::IntoEnumIterator;

use super::{Completion, CompletionKind, Completions, Rank};
use crate::cursor::Cursor;

/// How far before the cursor a string may start.
const MAX_STRING_LENGTH: usize = 16 << 10;

/// A string that contains the cursor.
struct OpenString<'a> {
    /// The text before the `=` that precedes it.
    key: &'a [u8],
    /// Its contents before and after the cursor. Without a closing quote, `after` is empty.
    before: &'a str,
    after: &'a str,
}

impl<'a> OpenString<'a> {
    fn find(cursor: &Cursor<'a>) -> Option<Self> {
        let offset = cursor.point.start as usize;
        let is_delimiter = |byte: &u8| matches!(byte, b'"' | b'\n');
        let head = &cursor.text[offset.saturating_sub(MAX_STRING_LENGTH)..offset];
        let quote = head.iter().rposition(is_delimiter).filter(|&index| head[index] == b'"')?;
        let line = head[..quote].rsplit_str("\n").next()?;
        let key = line.trim_ascii_end().strip_suffix(b"=").filter(|key| !key.contains(&b';'))?;
        let tail = &cursor.text[offset..cursor.text.len().min(offset + MAX_STRING_LENGTH)];
        let end = tail.iter().position(is_delimiter).filter(|&index| tail[index] == b'"');
        let after = tail[..end.unwrap_or(0)].to_str().ok()?;
        // In `"target-cpu"="| "other"`, the next quote opens another string.
        let after = if after.ends_with(' ') { "" } else { after };
        Some(Self { key: key.trim_ascii(), before: head[quote + 1..].to_str().ok()?, after })
    }

    /// The parts before and after the cursor of the element that `separator` delimits.
    fn split_element(&self, separator: char) -> (&'a str, &'a str) {
        let before = self.before.rsplit(separator).next().unwrap_or_default();
        (before, self.after.split(separator).next().unwrap_or_default())
    }
}

/// `None` if the cursor is in none of these strings.
pub(super) fn complete(cursor: &Cursor) -> Option<Completions> {
    let string = OpenString::find(cursor)?;
    let (version, triple_text) = (cursor.view.version(), cursor.view.triple());
    let triple_text = triple_text.to_str_lossy();
    let triple = Triple::parse_normalized(&triple_text);
    let list_names =
        |kind| triple.target().into_iter().flat_map(move |it| it.list_names(kind, version));
    let (mut typed, mut rest) = (string.before, string.after);
    let candidates = match string.key.fields_with(char::is_whitespace).collect_vec()[..] {
        [b"target", b"triple"] => list_triples(&string),
        [b"target", b"datalayout"] => {
            let layout = triple.find_data_layout(version);
            Vec::from_iter(layout.map(|it| make_item(it).detail(&triple_text)))
        }
        _ if string.key.ends_with(b"\"target-cpu\"") || string.key.ends_with(b"\"tune-cpu\"") => {
            list_names(NameKind::Cpu).map(|(name, _)| make_item(name)).collect()
        }
        _ if string.key.ends_with(b"\"target-features\"") => {
            (typed, rest) = string.split_element(',');
            let sign = if typed.starts_with('-') { '-' } else { '+' };
            let others =
                [&string.before[..string.before.len() - typed.len()], &string.after[rest.len()..]];
            let listed = others
                .iter()
                .flat_map(|it| it.split(','))
                .filter_map(|it| it.get(1..))
                .collect_vec();
            let features = list_names(NameKind::Feature).filter(|(name, _)| !listed.contains(name));
            let make_feature = |(name, implied): (&str, &str)| {
                let item = make_item(format!("{sign}{name}"));
                match implied.is_empty() || sign == '-' {
                    true => item,
                    false => item.detail(format_args!("implies {}", implied.replace(' ', ", "))),
                }
            };
            features.map(make_feature).collect()
        }
        _ => return None,
    };
    let word = typed.trim_start_matches(['+', '-']);
    let mut items = candidates.into_iter().filter(|item| item.label.contains(word)).collect_vec();
    items.sort_by_key(|item| !item.label.trim_start_matches(['+', '-']).starts_with(word));
    let offset = cursor.point.start;
    let replaced: Range<u32> = offset - typed.len() as u32..offset + rest.len() as u32;
    Some(Completions { range: cursor.range(replaced), items })
}

fn make_item(label: impl Into<String>) -> Completion {
    Completion::new(label, CompletionKind::Constant, Rank::Usual)
}

/// The common triples, then the string with each name for the component at the cursor.
fn list_triples(string: &OpenString) -> Vec<Completion> {
    let (typed, rest) = string.split_element('-');
    let start = &string.before[..string.before.len() - typed.len()];
    let names = match start.matches('-').count() {
        0 => Architecture::list().filter(|it| it.target.is_some()).map(|it| it.name).collect_vec(),
        1 => Component::Vendor.list_names().chain(["unknown"]).collect(),
        2 => Component::System.list_names().chain(["none", "unknown"]).collect(),
        _ => Component::Environment.list_names().chain(Component::Format.list_names()).collect(),
    };
    let end = &string.after[rest.len()..];
    let edited = names.into_iter().map(|name| format!("{start}{name}{end}"));
    let examples = Target::iter().flat_map(Target::list_example_triples).map(String::from);
    examples.chain(edited).unique().map(make_item).collect()
}
