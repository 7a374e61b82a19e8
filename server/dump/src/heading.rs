//! The banners that LLVM prints before each dump.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::memmem;

const OPENER: &str = "*** ";
const CLOSER: &str = " ***";
const CRASH_TITLE: &str = "Dump of ";
const ISEL_TITLE: &str = "Final LLVM Code input to ISel";
const DIFFED_FUNCTION_PREFIX: &[u8] = b"for function ";
const NOTICE_SUFFIXES: [&str; 4] =
    [" omitted because no change", " filtered out", " ignored", " Filtered Out"];
/// A subject lists every function of a call-graph component, so a title can be long.
const MAX_TITLE_BYTES: usize = 1 << 20;

/// IR follows only the events before `Invalidated`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    Start,
    Before,
    After,
    /// The pass deleted its loop or call-graph component.
    Invalidated,
    Deleted,
    /// Such as `omitted because no change`.
    Notice,
}

/// Its ranges are in the text of the dump.
#[derive(Clone, Debug)]
pub struct Heading {
    pub range: Range<usize>,
    /// Such as `After GVNPass on f`.
    pub title: Range<usize>,
    pub pass: Range<usize>,
    /// The function, loop or module that the pass ran on. Empty if the heading names none.
    pub(crate) subject: Range<usize>,
    pub(crate) event: Event,
    pub(crate) body_start: usize,
}

/// The offset of each `***` that can open a heading.
pub(crate) fn find_markers(text: &[u8]) -> impl Iterator<Item = usize> {
    memmem::find_iter(text, OPENER).filter(|&start| {
        let title = &text[start + OPENER.len()..];
        ["IR ", CRASH_TITLE, &ISEL_TITLE[..CRASH_TITLE.len()]]
            .iter()
            .any(|it| title.starts_with_str(it))
    })
}

/// Whether `text` may contain a heading. It reads at most 12 bytes of each.
pub fn contains_marker(text: &[u8]) -> bool {
    find_markers(text).next().is_some()
}

/// The text before a marker, without the comment leader that belongs to the heading.
pub(crate) fn strip_comment_leader(before: &[u8]) -> &[u8] {
    before.strip_suffix(b"; ").or(before.strip_suffix(b"# ")).unwrap_or(before)
}

pub(crate) fn find_headings(text: &[u8]) -> Vec<Heading> {
    let mut headings: Vec<Heading> = Vec::new();
    // The line around the last marker, so that a line with many markers is scanned once.
    let mut line = 0..text.len() - text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).len();
    let first_line_start = line.end;
    let mut last_closer = 0;
    for marker in find_markers(text) {
        if marker >= line.end {
            let start = text[..marker].rfind_byteset("\r\n").map_or(first_line_start, |it| it + 1);
            line = start..text[marker..].find_byteset("\r\n").map_or(text.len(), |it| marker + it);
        }
        let title_start = marker + OPENER.len();
        let body_start = headings.last().map_or(0, |heading| heading.body_start);
        if marker < last_closer.max(body_start) {
            continue;
        }
        let rest = &text[title_start..line.end.min(title_start + MAX_TITLE_BYTES)];
        let length = rest.find(CLOSER);
        last_closer = title_start + length.unwrap_or(rest.len());
        let Some(length) = length else { continue };
        let end = last_closer + CLOSER.len();
        let line_start = line.start.max(body_start);
        let before = strip_comment_leader(&text[line_start..marker]);
        let trailer = &text[end..line.end];
        // The legacy call-graph printer ends its banner without a line break.
        let has_inline_body =
            ["define ", "declare ", "; ", OPENER].iter().any(|it| trailer.starts_with_str(it));
        let start = if before.trim_ascii().is_empty() {
            line_start
        } else if !headings.is_empty()
            && !before.starts_with(b";")
            && (has_inline_body || matches!(trailer, [] | [b':'] | [b' ', b'(', .., b')']))
        {
            // With `2>&1`, a flush of the assembly can end in the middle of a line.
            line_start + before.len()
        } else {
            continue;
        };
        let (end, body_start) = match has_inline_body {
            true => (end, end),
            false => (
                line.end,
                text.len().min(line.end + 1 + usize::from(text[line.end..].starts_with(b"\r\n"))),
            ),
        };
        let heading = parse_title(text, title_start..title_start + length, start..end, body_start);
        let Some(mut heading) = heading else { continue };
        // `-print-changed=diff` prints such a heading for each function of a module or component,
        // without the name of that function.
        if let Some(previous) = headings.last()
            && text[heading.title.clone()].starts_with(DIFFED_FUNCTION_PREFIX)
        {
            (heading.pass, heading.subject) = (previous.pass.clone(), previous.subject.clone());
        }
        headings.push(heading);
    }
    headings
}

fn parse_title(
    text: &[u8],
    title: Range<usize>,
    range: Range<usize>,
    body_start: usize,
) -> Option<Heading> {
    let locate = |part: &[u8]| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
    let full_title = &text[title];
    let title = full_title
        .strip_prefix(b"IR ")
        .map_or(full_title, |it| it.strip_prefix(b"Dump ").unwrap_or(it));
    let notice = NOTICE_SUFFIXES.iter().find_map(|it| title.strip_suffix(it.as_bytes()));
    let invalidated = title.strip_suffix(b" (invalidated)").or(title.strip_suffix(b" invalidated"));
    let rest = notice.or(invalidated).unwrap_or(title);
    let strip = |prefix: &str| rest.strip_prefix(prefix.as_bytes());
    let (event, rest) = if let Some(rest) = strip("Before ") {
        (Event::Before, rest)
    } else if let Some(rest) = strip("Deleted After ") {
        (Event::Deleted, rest)
    } else if let Some(rest) = strip("At ") {
        (Event::Start, rest)
    } else if full_title.starts_with(b"IR ") {
        (Event::After, strip("After ").or(strip("Pass ")).unwrap_or(rest))
    } else if title == ISEL_TITLE.as_bytes() {
        (Event::Before, rest.rsplit_once_str(" ")?.1)
    } else {
        let (_, pass) = rest.split_once_str("IR Before Last Pass ")?;
        (Event::Before, pass.strip_suffix(b" Started").unwrap_or(pass))
    };
    let event = if notice.is_some() {
        Event::Notice
    } else {
        invalidated.map_or(event, |_| Event::Invalidated)
    };
    let (pass, subject) = split_subject(rest);
    Some(Heading {
        range,
        title: locate(title),
        pass: locate(pass),
        subject: locate(subject),
        event,
        body_start,
    })
}

/// Splits `PASS on SUBJECT`. The name of a legacy pass is a phrase, which can contain "on".
fn split_subject(text: &[u8]) -> (&[u8], &[u8]) {
    let mut splits =
        text.find_iter(" on ").take(4).map(|index| (&text[..index], &text[index + 4..]));
    let split = splits.find(|(pass, subject)| {
        let ends_with_argument = subject.ends_with(b")") && subject.contains_str(" (");
        !pass.contains(&b' ') && !ends_with_argument
            || matches!(pass.last(), Some(b')' | b'>'))
            || !subject.contains(&b' ')
    });
    split.unwrap_or((text, &text[text.len()..]))
}

impl Heading {
    /// The function in the subject `loop %header in function NAME`.
    pub(crate) fn get_loop_function<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let subject = text[self.subject.clone()].strip_prefix(b"loop ")?;
        Some(subject.split_once_str(" in function ")?.1)
    }
}
