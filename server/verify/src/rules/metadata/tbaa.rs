//! Access tags of type-based alias analysis, and the type nodes reachable from them.

use llvet_ir::{MetadataNode, MetadataOperand, NodeId, Type};
use smallvec::SmallVec;

use super::attachments::{Role, Visited};
use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, is_node, operands};
use crate::limits::MAX_METADATA_CHAIN;
use crate::{Rule, Severity};

pub static TBAA: Rule = Rule {
    name: "tbaa",
    severity: Severity::Error,
    summary: "A `!tbaa` access tag, or a type that it names, is malformed.",
    explanation: "A tag holds a base type, an access type and an offset, and the member of the \
        base type at that offset must be the access type. A scalar type holds its name and its \
        parent, up to a root. A struct type holds its name, then each member's type and offset.",
    wrong: "define void @f(ptr %p) {\n  store i8 0, ptr %p, !tbaa !{!1, !1, i64 4}\n  ret void\n}\n!0 = !{!\"root\"}\n!1 = !{!\"char\", !0, i64 0}\n",
    right: "define void @f(ptr %p) {\n  store i8 0, ptr %p, !tbaa !{!1, !1, i64 0}\n  ret void\n}\n!0 = !{!\"root\"}\n!1 = !{!\"char\", !0, i64 0}\n",
};

/// A tag's access type decides how all its types are laid out.
#[derive(Clone, Copy, PartialEq)]
enum Format {
    /// A name, then a type and an offset for each member.
    Named,
    /// A parent, a size and a name, then a type, an offset and a size for each member.
    Sized,
}

impl Format {
    fn members(self, ty: &MetadataNode) -> std::slice::ChunksExact<'_, MetadataOperand> {
        let (first, width) = if self == Self::Sized { (3, 3) } else { (1, 2) };
        ty.operands.get(first..).unwrap_or_default().chunks_exact(width)
    }
}

/// On an instruction, LLVM treats a scalar type node as the tag of an access to that type.
pub fn check_attachment(reader: Reader, node: &MetadataNode, visited: &mut Visited) -> Checked {
    if !visited.insert((Role::AccessTag, node.id())) {
        return Ok(());
    }
    match operands(node) {
        [base, _, _, ..] if is_node(base) => check_tag(reader, node, visited),
        [name, parent, is_constant] => {
            reader.string(name, "the name of a scalar type")?;
            check_constancy(reader, is_constant)?;
            let parent = reader.tuple(parent, "the parent of a scalar type")?;
            if is_root(parent) { Ok(()) } else { check_scalar(reader, parent) }
        }
        _ => check_scalar(reader, node),
    }
}

pub fn check_tag(reader: Reader, tag: &MetadataNode, visited: &mut Visited) -> Checked {
    ensure_count(tag, 3..=usize::MAX, "an access tag")?;
    let base = reader.tuple(&tag.operands[0], "the base type of an access tag")?;
    let access = reader.tuple(&tag.operands[1], "the access type of a tag")?;
    let format = match operands(access) {
        [parent, _, _, ..] if is_node(parent) => Format::Sized,
        _ => Format::Named,
    };
    let needed = if format == Format::Sized { 4 } else { 3 };
    ensure_count(tag, needed..=needed + 1, "an access tag")?;
    match format {
        Format::Sized => drop(reader.integer(&tag.operands[3], "the size of an access")?),
        Format::Named => check_scalar(reader, access)?,
    }
    if let Some(is_constant) = tag.operands.get(needed) {
        check_constancy(reader, is_constant)?;
    }
    check_path(reader, tag, [base, access], format, visited)
}

fn check_constancy(reader: Reader, flag: &MetadataOperand) -> Checked {
    let (_, value) = reader.integer(flag, "the flag of constant memory")?;
    ensure(value <= 1, flag.span, "the flag of constant memory must be 0 or 1")
}

fn is_root(ty: &MetadataNode) -> bool {
    operands(ty).len() < 2
}

/// The types visited on a walk, so that it ends at a cycle or a length limit.
#[derive(Default)]
struct Trail(SmallVec<NodeId, 8>);

impl Trail {
    fn enter(&mut self, ty: &MetadataNode) -> Checked {
        // Searching for a cycle at every step of a long walk would take quadratic time.
        let is_looked_for = self.0.len() < 16 || self.0.len().is_power_of_two();
        let is_cached = is_looked_for && self.0.contains(&ty.id());
        ensure(!is_cached, ty.span, "this type leads back to itself")?;
        self.0.push(ty.id());
        if self.0.len() > MAX_METADATA_CHAIN { Err(MetadataError::Unknown) } else { Ok(()) }
    }
}

fn check_scalar<'a>(reader: Reader<'a>, mut ty: &'a MetadataNode) -> Checked {
    let mut trail = Trail::default();
    loop {
        trail.enter(ty)?;
        ensure_count(ty, 2..=3, "a scalar type")?;
        reader.string(&ty.operands[0], "the name of a type")?;
        if let Some(offset) = ty.operands.get(2) {
            let is_zero = reader.integer(offset, "the offset of a member")?.1 == 0;
            ensure(is_zero, offset.span, "the offset in a scalar type must be 0")?;
        }
        ty = reader.tuple(&ty.operands[1], "the parent of a scalar type")?;
        if is_root(ty) {
            return Ok(());
        }
    }
}

fn check_struct(reader: Reader, ty: &MetadataNode, format: Format) -> Checked {
    let count = ty.operands.len();
    if format == Format::Sized {
        let message = "a type with a size has three operands, and three more for each member";
        ensure(count.is_multiple_of(3), ty.span, message)?;
        reader.integer(&ty.operands[1], "the size of a type")?;
    } else {
        ensure(
            count % 2 == 1,
            ty.span,
            "a struct type has a name, and two operands for each member",
        )?;
        reader.string(&ty.operands[0], "the name of a type")?;
    }
    let mut previous: Option<(Type, u128)> = None;
    for member in format.members(ty) {
        if !is_node(&member[0]) {
            return Err(reader.unexpected(&member[0], "the type of a member", "a tuple"));
        }
        let (width, offset) = reader.integer(&member[1], "the offset of a member")?;
        if let Some((expected, before)) = previous.replace((width, offset)) {
            reader.integer_of(&expected, &member[1], "the offset of a member")?;
            let message =
                format_args!("the offset {offset} follows {before}; offsets must not decrease");
            ensure(before <= offset, member[1].span, message)?;
        }
        if let Some(size) = member.get(2) {
            reader.integer(size, "the size of a member")?;
        }
    }
    Ok(())
}

/// Walks from the base type through the members that contain the offset, to the access type.
fn check_path<'a>(
    reader: Reader<'a>,
    tag: &MetadataNode,
    [mut ty, access]: [&'a MetadataNode; 2],
    format: Format,
    visited: &mut Visited,
) -> Checked {
    let offset_operand = &tag.operands[2];
    let (width, mut offset) = reader.integer(offset_operand, "the offset of an access")?;
    let (mut trail, mut has_met_access) = (Trail::default(), false);
    let role = if format == Format::Sized { Role::SizedType } else { Role::NamedType };
    while !is_root(ty) {
        trail.enter(ty)?;
        let has_members = ty.operands.len() > 2;
        if !visited.contains(&(role.clone(), ty.id())) {
            if has_members {
                check_struct(reader, ty, format)?;
            } else if check_scalar(reader, ty).is_err() {
                // LLVM stops here without a diagnostic.
                return Ok(());
            }
            visited.insert((role.clone(), ty.id()));
        }
        let is_access = reader.is_same_node(ty, access);
        has_met_access |= is_access;
        if offset != 0
            && (is_access || (ty.operands.len() <= 3 && check_scalar(reader, ty).is_ok()))
        {
            let message =
                format_args!("this offset lies {offset} bytes into a scalar, not at its start");
            return Err(MetadataError::at(offset_operand.span, message));
        }
        if let Some(first) = format.members(ty).next() {
            let (expected, _) = reader.integer(&first[1], "the offset of a member")?;
            let message =
                format_args!("this offset is '{width}', but those of its type are '{expected}'");
            ensure(width == expected, offset_operand.span, message)?;
        }
        if format == Format::Sized && has_met_access {
            break;
        }
        let next = if has_members {
            let start = |member: &[MetadataOperand]| member[1].operand()?.unsigned();
            let members = format.members(ty).map_while(|member| Some((&member[0], start(member)?)));
            match members.take_while(|&(_, start)| start <= offset).last() {
                Some((member, start)) => {
                    offset -= start;
                    member
                }
                None if format.members(ty).len() == 0 => &ty.operands[0],
                None => {
                    return Err(MetadataError::at(
                        offset_operand.span,
                        "no member of the base type has this offset",
                    ));
                }
            }
        } else {
            &ty.operands[1]
        };
        ty = reader.tuple(next, "the type of a member")?;
    }
    let message = "the base type does not hold this access type at this offset";
    ensure(has_met_access, tag.operands[1].span, message)
}
