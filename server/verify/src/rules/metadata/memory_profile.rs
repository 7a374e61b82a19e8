//! `!memprof` and `!callsite`.

use llvet_ir::{Feature, MetadataNode};

use super::reader::{Checked, Reader, ensure_count, is_string};

pub fn check_stack(reader: Reader, stack: &MetadataNode) -> Checked {
    ensure_count(stack, 1..=usize::MAX, "a call stack")?;
    stack
        .operands
        .iter()
        .try_for_each(|frame| reader.integer(frame, "a call stack's frame").map(drop))
}

pub fn check(reader: Reader, node: &MetadataNode) -> Checked {
    ensure_count(node, 1..=usize::MAX, "'!memprof'")?;
    node.operands
        .iter()
        .try_for_each(|entry| check_entry(reader, reader.tuple(entry, "a '!memprof' entry")?))
}

/// A call stack, its tags, and then its sizes.
fn check_entry(reader: Reader, entry: &MetadataNode) -> Checked {
    ensure_count(entry, 2..=usize::MAX, "a '!memprof' entry")?;
    check_stack(reader, reader.tuple(&entry.operands[0], "the entry's call stack")?)?;
    let tags = entry.operands[1..].iter().take_while(|tag| is_string(tag)).count();
    let tags = if reader.has(Feature::SeveralAllocationTags) { tags } else { tags.min(1) };
    match &entry.operands[1 + tags..] {
        [] => Ok(()),
        [size] if reader.has(Feature::AllocationTotalSize) => {
            reader.integer(size, "the entry's total size").map(drop)
        }
        sizes if tags > 0 && reader.has(Feature::AllocationSizePairs) => {
            sizes.iter().try_for_each(|size| {
                let pair = reader.tuple(size, "a context's size")?;
                ensure_count(pair, 2..=2, "a context's size")?;
                let mut elements = pair.operands.iter();
                elements.try_for_each(|element| {
                    reader.integer(element, "a part of a context's size").map(drop)
                })
            })
        }
        [other, ..] => Err(reader.unexpected(other, "the entry's allocation type", "a string")),
    }
}
