//! Finds the IR or machine code in the text between two headings, and the functions in it.

use std::borrow::Cow;
use std::hash::Hasher;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_ir::{parse_name_number, parse_name_text};
use llvet_syntax::{is_name_byte, starts_entity};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::ir_lines::{is_entity, is_misspelled_entity};
use crate::numbers::{GROUP, find_numbers, hash_renumbered};

pub(crate) const MODULE_MARKER: &str = "; ModuleID = ";
pub(crate) const LOOP_MARKERS: [&str; 2] = ["; Preheader:", "; Loop:"];
pub(crate) const MACHINE_CODE_MARKER: &str = "# Machine code for ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Content {
    Module,
    /// Functions without their module.
    Functions,
    /// A loop or a region, without its function.
    Blocks,
    /// The output of `-print-changed=diff`.
    Diff,
    MachineCode,
}

/// A function in a section. Its ranges are relative to the start of the section.
#[derive(Clone, Debug)]
pub struct FunctionText {
    /// From its `; Function Attrs` comment to the end of its last line.
    pub range: Range<usize>,
    /// Without the sigil.
    pub name_range: Range<usize>,
    /// Ignores the numbering of metadata and attribute groups.
    pub hash: u64,
    /// Of the definitions of its attribute groups, which only a module has.
    pub(crate) groups_hash: u64,
}

impl FunctionText {
    /// Without a sigil or quotes.
    pub fn get_name<'a>(&self, section_text: &'a [u8]) -> Cow<'a, [u8]> {
        parse_name_text(&section_text[self.name_range.clone()])
    }
}

/// One thing that LLVM printed. Its ranges are relative to the start of the body.
pub(crate) struct Chunk {
    pub range: Range<usize>,
    pub content: Content,
    pub functions: Arc<[FunctionText]>,
    /// The end of the text after it that is not IR.
    pub skipped_end: usize,
}

/// There is at least one chunk. The output of `opt -S` or of a `print` pass is a further one.
pub(crate) fn split_body(body: &[u8], is_machine_code: bool) -> Vec<Chunk> {
    // With a wider scope, a line such as ` (loop: %7)` names what the pass worked on.
    let first_line = body.lines_with_terminator().next();
    let mut start = first_line.filter(|line| line.starts_with(b" (")).map_or(0, <[u8]>::len);
    let mut chunks = Vec::new();
    while chunks.is_empty() || start < body.len() {
        let text = &body[start..];
        let content = if is_machine_code && chunks.is_empty() {
            Content::MachineCode
        } else {
            classify(text)
        };
        let Measured { length, functions, is_followed_by_ir } = match content {
            Content::MachineCode => measure_machine_code(text),
            Content::Diff => Measured {
                length: text
                    .lines_with_terminator()
                    .take_while(|it| is_marked(it))
                    .map(<[u8]>::len)
                    .sum(),
                ..Measured::default()
            },
            _ => measure_ir(text, content),
        };
        let mut skipped_end = start + length;
        if !is_followed_by_ir {
            let lines = text[length..].lines_with_terminator();
            skipped_end += lines
                .take_while(|it| !it.starts_with_str(MODULE_MARKER))
                .map(<[u8]>::len)
                .sum::<usize>();
        }
        chunks.push(Chunk {
            range: start..start + length,
            content,
            functions: functions.into(),
            skipped_end,
        });
        start = skipped_end;
    }
    chunks
}

fn classify(body: &[u8]) -> Content {
    let start = body.trim_ascii_start();
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|it| start.starts_with_str(it));
    let first_line = start.lines().next().unwrap_or_default();
    if starts_with(&[MACHINE_CODE_MARKER]) {
        Content::MachineCode
    } else if is_diff(body) {
        Content::Diff
    } else if starts_with(&[MODULE_MARKER, "source_filename"]) {
        Content::Module
    } else if starts_with(&LOOP_MARKERS)
        || starts_with_label(first_line) && is_printed(first_line)
        // A region that starts at an unnamed entry block has no label.
        || body.trim_start_with(|it| it == '\n' || it == '\r').starts_with(b"  ")
            && (is_instruction(first_line) || starts_with(&["#dbg_", "call void @llvm.dbg."]))
    {
        Content::Blocks
    } else {
        Content::Functions
    }
}

/// `-print-changed=diff` prints blocks, so an indented function with no `+` or `-` line is not a diff.
/// An unnamed entry block starts with a line of one space.
fn is_diff(body: &[u8]) -> bool {
    if body.lines().next() == Some(b" ")
        && body.lines().nth(1).is_some_and(|it| it.starts_with(b"   "))
    {
        return true;
    }
    let marked = body.lines().take_while(|line| is_marked(line));
    let mut marked = marked.filter(|line| !line.trim_ascii().is_empty()).peekable();
    marked.peek().is_some_and(|first| starts_with_label(first.trim_ascii_start()))
        || marked.any(|line| line[0] != b' ')
}

/// `-print-changed=diff` prefixes every line.
fn is_marked(line: &[u8]) -> bool {
    line.trim_ascii().is_empty() || matches!(line, [b' ' | b'+' | b'-', ..])
}

#[derive(Default)]
struct Measured {
    length: usize,
    functions: Vec<FunctionText>,
    is_followed_by_ir: bool,
}

fn measure_machine_code(text: &[u8]) -> Measured {
    let end_marker = text.find("\n# End machine code").map(|it| it + 1);
    let length =
        end_marker.and_then(|it| Some(it + text[it..].find_byte(b'\n')? + 1)).unwrap_or(text.len());
    let start = text.len() - text.trim_ascii_start().len();
    let function = text[start..].lines().next().and_then(|line| {
        let name = line.strip_prefix(MACHINE_CODE_MARKER.as_bytes())?.strip_prefix(b"function ")?;
        let name_start = start + line.len() - name.len();
        let name_length = name.rfind(": ").unwrap_or(name.strip_suffix(b":").unwrap_or(name).len());
        let hash = hash_renumbered(&remove_slot_indexes(&text[start..length]));
        Some(FunctionText {
            range: start..length,
            name_range: name_start..name_start + name_length,
            hash,
            groups_hash: 0,
        })
    });
    Measured { length, functions: Vec::from_iter(function), is_followed_by_ir: false }
}

/// While the slot-index analysis is alive, each line of a block starts with an index and a tab.
pub(crate) fn remove_slot_indexes(machine_code: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(machine_code.len());
    for line in machine_code.lines_with_terminator() {
        let rest = &line[line.iter().take_while(|it| it.is_ascii_digit()).count()..];
        text.extend_from_slice(
            rest.strip_prefix(b"B\t").or(line.strip_prefix(b"\t")).unwrap_or(line),
        );
    }
    text
}

/// Measures the IR that starts `text`. It ends where a `print` pass or `opt -S` starts its own
/// output, and before a line that is not laid out as IR, unless that line is a misspelled
/// entity or is inside a function whose closing brace follows.
fn measure_ir(text: &[u8], content: Content) -> Measured {
    let mut measured = Measured::default();
    let (mut names, mut groups) = (FxHashSet::default(), FxHashMap::default());
    let (mut is_in_body, mut is_closed_later, mut has_code) = (false, false, false);
    let mut attributes_comment_start = None;
    for line in text.lines_with_terminator() {
        let (start, code) = (measured.length, line.trim_ascii());
        let name_range = find_defined_name(line).map(|it| start + it.start..start + it.end);
        let function_start = attributes_comment_start.take().unwrap_or(start);
        let starts_other_print = match content {
            Content::Blocks => name_range.is_some(),
            _ => !is_in_body && LOOP_MARKERS.iter().any(|it| line.starts_with_str(it)),
        };
        if has_code && (starts_other_print || line.starts_with_str(MODULE_MARKER))
            || name_range.clone().is_some_and(|it| !names.insert(&text[it]))
        {
            measured.length = if name_range.is_some() { function_start } else { start };
            measured.is_followed_by_ir = true;
            break;
        }
        let rest = &text[start + line.len()..];
        if !is_in_body && is_assembly(line, rest, content)
            || !is_printed(line) && !is_misspelled_entity(line)
        {
            is_closed_later = is_closed_later
                || is_in_body && text[start..].lines().find_map(get_body_brace) == Some(b'}');
            if !is_closed_later {
                break;
            }
        }
        measured.length += line.len();
        has_code |= !code.is_empty();
        if let Some(name_range) = name_range {
            let range = function_start..measured.length;
            measured.functions.push(FunctionText { range, name_range, hash: 0, groups_hash: 0 });
        } else if is_in_body {
            let function = measured.functions.last_mut().filter(|it| it.range.end == start);
            function.into_iter().for_each(|it| it.range.end = measured.length);
        } else if code.starts_with(b"; Function Attrs:") {
            attributes_comment_start = Some(start);
        } else {
            groups.extend(parse_group_definition(code));
        }
        if let Some(brace) = get_body_brace(code) {
            (is_in_body, is_closed_later) = (brace == b'{', false);
        }
    }
    for function in &mut measured.functions {
        function.range.end = function.range.end.min(measured.length);
        let function_text = &text[function.range.clone()];
        function.hash = hash_renumbered(function_text);
        if !groups.is_empty() {
            let mut hasher = FxHasher::default();
            list_groups(function_text)
                .filter_map(|it| groups.get(&it))
                .for_each(|it| hasher.write(it));
            function.groups_hash = hasher.finish();
        }
    }
    measured
}

pub(crate) fn list_groups(function: &[u8]) -> impl Iterator<Item = u32> {
    find_numbers(function, false).filter(|it| it.sigil == GROUP).map(|it| it.value)
}

/// The number and the attributes of `attributes #0 = { cold }`.
pub(crate) fn parse_group_definition(line: &[u8]) -> Option<(u32, &[u8])> {
    let (number, attributes) = line.strip_prefix(b"attributes #")?.split_once_str(" = ")?;
    Some((parse_name_number(number)?, attributes))
}

/// The range of the name, if `line` starts a function definition.
pub(crate) fn find_defined_name(line: &[u8]) -> Option<Range<usize>> {
    if !line.trim_ascii_start().starts_with(b"define") || !is_entity(line) {
        return None;
    }
    // The name of a return type can contain `@`.
    let mut is_in_string = false;
    let start = 1 + line.iter().position(|&byte| {
        is_in_string ^= byte == b'"';
        byte == b'@' && !is_in_string
    })?;
    let length = match &line[start..] {
        [b'"', rest @ ..] => rest.find_byte(b'"')? + 2,
        rest => rest.iter().take_while(|&&byte| is_name_byte(byte)).count(),
    };
    Some(start..start + length)
}

/// Whether `line`, outside a function and followed by `rest`, is output of `llc` that `2>&1` mixed
/// in. LLVM indents assembly with tabs, and a flush can cut it anywhere.
fn is_assembly(line: &[u8], rest: &[u8], content: Content) -> bool {
    if starts_entity(line) || is_blank_or_comment(line) || is_misspelled_entity(line) {
        return false;
    }
    line.starts_with(b"\t")
        || content != Content::Blocks && (rest.starts_with(b"\t") || starts_with_label(line))
}

/// The brace with which `line` opens or closes a function's body.
fn get_body_brace(line: &[u8]) -> Option<u8> {
    match line.trim_ascii() {
        [b';', ..] => None,
        [b'}', ..] => Some(b'}'),
        [.., b'{'] => Some(b'{'),
        _ => None,
    }
}

pub(crate) fn starts_with_label(text: &[u8]) -> bool {
    match text {
        [b'"', rest @ ..] => rest.split_once_str("\"").is_some_and(|(_, it)| it.starts_with(b":")),
        _ => text.split(u8::is_ascii_whitespace).next().is_some_and(|word| word.ends_with(b":")),
    }
}

pub(crate) fn is_blank_or_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [] | [b';', ..])
}

/// Whether `line` starts an instruction other than a call of a debug intrinsic.
pub(crate) fn is_instruction(line: &[u8]) -> bool {
    let code = line.trim_ascii_start();
    let word = code.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    match word {
        [b'%', ..] => code.contains_str(" = "),
        b"call" | b"tail" => !code.contains_str("void @llvm.dbg."),
        b"musttail" | b"notail" => true,
        _ => {
            let word = word.strip_suffix(b",").unwrap_or(word);
            word.to_str().is_ok_and(|word| word.parse::<llvet_ir::Opcode>().is_ok())
        }
    }
}

/// Whether a line is laid out as IR. The pass manager's log, a warning or a crash report is not.
fn is_printed(line: &[u8]) -> bool {
    match line {
        [b' ' | b'\t', ..] => !line.trim_ascii_start().first().is_some_and(u8::is_ascii_uppercase),
        [b'\n' | b'\r' | b';' | b'}' | b'!' | b'@' | b'%' | b'$' | b'^' | b'"', ..] => true,
        _ => {
            let code = line.split_str(";").next().unwrap_or_default().trim_ascii_end();
            starts_entity(line) || code.ends_with(b":") && !code.contains(&b' ')
        }
    }
}
