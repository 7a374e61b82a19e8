//! The valid tags of each node kind, and what the verifier requires of types and their elements.

use itertools::Itertools;
use llvet_ir::{
    Feature, Field, MetadataNode, MetadataOperand, NodeKind, Referent, Vocabulary, since,
};

use super::nodes::{expect, needs};
use super::{follow, get_field_span, given, units};
use crate::rules::downgrade::metadata::Translation;
use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure, is_node};

/// The flags that rules test.
pub mod flag {
    pub const RESERVED: u64 = 1 << 4;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const BOTH_REFERENCES: u64 = 3 << 13;
    pub const BOTH_PASSINGS: u64 = 3 << 22;
    pub const ALL_CALLS_DESCRIBED: u64 = 1 << 29;
}

/// The tags of a kind, without their prefix, each with its first version.
#[rustfmt::skip]
fn tags(kind: NodeKind) -> &'static [(&'static str, u8)] {
    match kind {
        NodeKind::DIBasicType => &[("base_type", 15), ("unspecified_type", 15), ("string_type", 15)],
        NodeKind::DIFixedPointType => &[("base_type", 21)],
        NodeKind::DIStringType => &[("string_type", 15)],
        NodeKind::DIDerivedType => &[
            ("member", 15), ("pointer_type", 15), ("typedef", 15), ("const_type", 15),
            ("reference_type", 15), ("rvalue_reference_type", 15), ("ptr_to_member_type", 15),
            ("volatile_type", 15), ("restrict_type", 15), ("atomic_type", 15), ("inheritance", 15),
            ("immutable_type", 15), ("friend", 15), ("set_type", 15), ("variable", 18),
            ("template_alias", 19), ("LLVM_ptrauth_type", 19),
        ],
        NodeKind::DICompositeType => &[
            ("structure_type", 15), ("class_type", 15), ("array_type", 15), ("union_type", 15),
            ("enumeration_type", 15), ("variant_part", 15), ("namelist", 15), ("variant", 21),
        ],
        NodeKind::DITemplateValueParameter => &[
            ("template_value_parameter", 15), ("GNU_template_template_param", 15),
            ("GNU_template_parameter_pack", 15),
        ],
        NodeKind::DIImportedEntity => &[("imported_declaration", 15), ("imported_module", 15)],
        NodeKind::DIMacro => &[("define", 15), ("undef", 15)],
        NodeKind::DIMacroFile => &[("start_file", 15)],
        _ => &[],
    }
}

/// The keyword in `field` without its prefix, even if given as a number; empty if there is none.
fn word(reader: Reader, node: &MetadataNode, field: Field, vocabulary: Vocabulary) -> &'static str {
    let word = node.field(field).and_then(|operand| {
        operand.debug_word().or_else(|| {
            let number = operand.unsigned_value()?;
            vocabulary.words(reader.view.version()).find(|word| word.value == number)
        })
    });
    word.and_then(|word| word.name.strip_prefix(vocabulary.prefix()?)).unwrap_or_default()
}

fn tag(reader: Reader, node: &MetadataNode) -> &'static str {
    word(reader, node, Field::Tag, Vocabulary::Tag)
}

pub fn has_flag(reader: Reader, node: &MetadataNode, flags: u64) -> bool {
    reader.number(node, Field::Flags).is_some_and(|given| given & flags == flags)
}

pub fn is_enumeration(reader: Reader, node: &MetadataNode) -> bool {
    // A tag that could not be parsed has been reported.
    node.kind == NodeKind::DICompositeType && matches!(tag(reader, node), "enumeration_type" | "")
}

pub fn check_tag(reader: Reader, node: &MetadataNode) -> Checked {
    let (field, vocabulary) = match node.kind {
        NodeKind::DIMacro | NodeKind::DIMacroFile => (Field::Type, Vocabulary::MacroType),
        NodeKind::GenericDINode => {
            let is_null = reader.number(node, Field::Tag) == Some(0);
            return ensure(
                !is_null,
                get_field_span(node, Field::Tag),
                "a node cannot have the null tag",
            );
        }
        kind if tags(kind).is_empty() => return Ok(()),
        _ => (Field::Tag, Vocabulary::Tag),
    };
    let Some(operand) = node.field(field) else { return Ok(()) };
    let (actual, version) = (word(reader, node, field, vocabulary), reader.view.version());
    let allowed =
        || tags(node.kind).iter().filter(|tag| tag.1 <= version.number()).map(|tag| tag.0);
    if allowed().contains(&actual) {
        return Ok(());
    }
    let (kind, text) = (node.kind, reader.view.text(operand.span));
    if let Some(&(_, first)) = tags(kind).iter().find(|tag| tag.0 == actual) {
        let message = version
            .format_unsupported_message(format_args!("'{text}' in a '!{kind}'"), since(first));
        return Err(MetadataError::Unsupported(operand.span, message, Translation::of_tag(actual)));
    }
    let (prefix, allowed) = (vocabulary.prefix().unwrap_or_default(), allowed().join(", "));
    Err(MetadataError::at(
        operand.span,
        format_args!("a '!{kind}' cannot be '{text}', only {prefix}{{{allowed}}}"),
    ))
}

pub fn check(reader: Reader, node: &MetadataNode) -> Checked {
    if Referent::TYPE.admits(node.kind) && reader.has(Feature::CheckedTypeLocations) {
        check_location(reader, node)?;
    }
    match node.kind {
        NodeKind::DIDerivedType => check_derived(reader, node),
        NodeKind::DICompositeType => check_composite(reader, node),
        NodeKind::DISubroutineType => check_flag_pairs(reader, node),
        NodeKind::DISubrange | NodeKind::DIGenericSubrange => check_subrange(reader, node),
        NodeKind::DIFixedPointType => check_fixed_point(reader, node),
        NodeKind::DISubrangeType if !reader.has(Feature::MembersAsBounds) => {
            let bounds = [Field::LowerBound, Field::UpperBound]
                .into_iter()
                .filter_map(|field| given(node, field));
            bounds
                .filter(|bound| is_node(bound))
                .try_for_each(|bound| expect(reader, bound, Referent::BOUND, "this bound"))
        }
        _ => Ok(()),
    }
}

fn check_location(reader: Reader, node: &MetadataNode) -> Checked {
    // The table of fields covers the other kinds in every version.
    if node.kind == NodeKind::DISubrangeType {
        given(node, Field::Scope)
            .map_or(Ok(()), |it| expect(reader, it, Referent::SCOPE, "'scope'"))?;
        given(node, Field::File)
            .map_or(Ok(()), |it| expect(reader, it, Referent::FILE, "'file'"))?;
    }
    match reader.number(node, Field::Line) {
        Some(0) => Ok(()),
        _ => needs(node, Field::File, "a type with a line"),
    }
}

pub fn check_flag_pairs(reader: Reader, node: &MetadataNode) -> Checked {
    let (flags, span) =
        (reader.number(node, Field::Flags).unwrap_or(0), get_field_span(node, Field::Flags));
    let lacks = |pair| flags & pair != pair;
    ensure(
        lacks(flag::BOTH_REFERENCES),
        span,
        "a reference is an lvalue or an rvalue one, not both",
    )?;
    ensure(lacks(flag::BOTH_PASSINGS), span, "a type is passed by value or by reference, not both")
}

fn check_derived(reader: Reader, node: &MetadataNode) -> Checked {
    let tag = tag(reader, node);
    let is_static = tag != "variable" || has_flag(reader, node, flag::STATIC_MEMBER);
    ensure(
        is_static,
        get_field_span(node, Field::Tag),
        "'DW_TAG_variable' needs 'DIFlagStaticMember' here",
    )?;
    if let Some(extra) = given(node, Field::ExtraData) {
        check_extra_data(reader, tag, extra)?;
    }
    if tag == "set_type"
        && let Some(base) = follow(reader, node, Field::BaseType)
    {
        let encoding = word(reader, base, Field::Encoding, Vocabulary::Encoding);
        let is_countable = match base.kind {
            NodeKind::DISubrangeType => reader.has(Feature::SubrangeSets),
            NodeKind::DIBasicType => {
                matches!(
                    encoding,
                    "signed" | "unsigned" | "signed_char" | "unsigned_char" | "boolean"
                )
            }
            _ => is_enumeration(reader, base),
        };
        let message = "a set holds an enumeration, an integer, a character or a boolean";
        ensure(is_countable, get_field_span(node, Field::BaseType), message)?;
    }
    // `u32::MAX` means no address space.
    let space = node.field(Field::DwarfAddressSpace).and_then(|space| space.unsigned_value());
    let is_valid = space.is_none_or(|space| space == u64::from(u32::MAX))
        || matches!(tag, "pointer_type" | "reference_type" | "rvalue_reference_type");
    let message = "only pointers and references have an address space";
    ensure(is_valid, get_field_span(node, Field::DwarfAddressSpace), message)
}

fn check_extra_data(reader: Reader, tag: &str, extra: &MetadataOperand) -> Checked {
    match tag {
        "ptr_to_member_type" => expect(reader, extra, Referent::TYPE, "the class in 'extraData'"),
        _ if !reader.has(Feature::CheckedExtraData) => Ok(()),
        "template_alias" => expect(reader, extra, Referent::TUPLE, "'extraData'"),
        "member" | "inheritance" | "variable" if is_node(extra) => {
            let is_valid = reader.get_valid_node(extra).is_none_or(|node| {
                match (node.kind, &*node.operands) {
                    (NodeKind::Tuple, [only]) => only.operand().is_some(),
                    (kind, _) => kind == NodeKind::DIObjCProperty,
                }
            });
            let message =
                "a member's 'extraData' is a constant, a tuple of one, a string or a property";
            ensure(is_valid, extra.span, message)
        }
        _ => Ok(()),
    }
}

fn check_composite(reader: Reader, node: &MetadataNode) -> Checked {
    const OWNERS: [(Field, &str); 5] = [
        (Field::Discriminator, "variant_part"),
        (Field::DataLocation, "array_type"),
        (Field::Associated, "array_type"),
        (Field::Allocated, "array_type"),
        (Field::Rank, "array_type"),
    ];
    check_flag_pairs(reader, node)?;
    let (tag, flags) = (tag(reader, node), reader.number(node, Field::Flags).unwrap_or(0));
    let message = "the flag 16, once 'DIFlagBlockByrefStruct', is no longer supported";
    ensure(flags & flag::RESERVED == 0, get_field_span(node, Field::Flags), message)?;
    if flags & flag::VECTOR != 0 {
        let elements =
            given(node, Field::Elements).map(|list| reader.tuple(list, "")).transpose()?;
        let has_subrange = matches!(elements.map(|list| &*list.operands), Some([only])
            if matches!(reader.kind(only), Some(NodeKind::DISubrange | NodeKind::DISubrangeType | NodeKind::Unknown)));
        ensure(
            has_subrange,
            get_field_span(node, Field::Elements),
            "a vector's 'elements' is one '!DISubrange'",
        )?;
    }
    for (field, owner) in OWNERS {
        if let Some(operand) = given(node, field).filter(|_| tag != owner) {
            return Err(MetadataError::at(
                operand.name_span(),
                format_args!("only a 'DW_TAG_{owner}' has '{field}'"),
            ));
        }
    }
    if tag == "array_type" && !reader.has(Feature::ArraysWithoutBaseType) {
        needs(node, Field::BaseType, "an array type")?;
    }
    Ok(())
}

fn check_subrange(reader: Reader, node: &MetadataNode) -> Checked {
    let (count, upper) = (given(node, Field::Count), given(node, Field::UpperBound));
    let message = "a subrange has a 'count' or an 'upperBound', not both";
    ensure(count.and(upper).is_none(), get_field_span(node, Field::UpperBound), message)?;
    if node.kind == NodeKind::DISubrange {
        let is_bounded = count.or(upper).is_some()
            || reader.has(Feature::UnboundedSubranges)
            || units::may_be_fortran(reader);
        ensure(is_bounded, node.kind_span(), "a subrange needs a 'count' or an 'upperBound'")?;
        let constant = count.and_then(|count| count.operand()?.signed());
        let is_count = constant.is_none_or(|count| count >= -1);
        return ensure(is_count, get_field_span(node, Field::Count), "a count cannot be below -1");
    }
    if count.or(upper).is_none() && !reader.has(Feature::UnboundedSubranges) {
        needs(node, Field::Count, "a generic subrange without an 'upperBound'")?;
    }
    if let Some(constant) = node.operands.iter().find(|bound| bound.operand().is_some()) {
        let expected = "an integer without a type, a variable or a !DIExpression";
        return Err(reader.unexpected(constant, "this bound", expected));
    }
    needs(node, Field::LowerBound, "a generic subrange")?;
    needs(node, Field::Stride, "a generic subrange")
}

fn check_fixed_point(reader: Reader, node: &MetadataNode) -> Checked {
    const RATIONAL: u64 = 2;
    let encoding = word(reader, node, Field::Encoding, Vocabulary::Encoding);
    let message = "a fixed-point type is 'DW_ATE_signed_fixed' or 'DW_ATE_unsigned_fixed'";
    ensure(
        matches!(encoding, "signed_fixed" | "unsigned_fixed"),
        get_field_span(node, Field::Encoding),
        message,
    )?;
    let (unused, message): (&[Field], _) = match reader.number(node, Field::Kind) {
        Some(RATIONAL) => (&[Field::Factor], "a rational type has no 'factor'"),
        _ => (&[Field::Numerator, Field::Denominator], "only a rational type has a fraction"),
    };
    unused.iter().filter_map(|&field| node.field(field)).try_for_each(|operand| {
        ensure(
            operand.value.to_big_integer().is_none_or(|value| value.bits() == 0),
            operand.span,
            message,
        )
    })
}
