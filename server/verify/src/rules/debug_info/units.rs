//! Compile units, and the named metadata that lists them.

use llvet_ir::{
    Entity, Feature, Field, MetadataNode, MetadataOperand, Name, NodeKind, Referent, Symbol,
};

use super::nodes::{DEBUG_INFO_NODE, ensure_elements, expect};
use super::subprograms::{get_scoped_node, is_definition};
use super::types::is_enumeration;
use super::{follow, get_field_span, given, warn, warn_of};
use crate::Checker;

use crate::rules::metadata::reader::{Checked, MetadataError, Reader, ensure};

pub const UNITS: &str = "llvm.dbg.cu";

pub fn check(reader: Reader, unit: &MetadataNode) -> Checked {
    let file =
        follow(reader, unit, Field::File).filter(|file| file.field(Field::Filename).is_some());
    let is_nameless = file.is_some_and(|file| reader.is_blank(file, Field::Filename));
    ensure(!is_nameless, get_field_span(unit, Field::File), "the file of a unit needs a name")?;
    if let Some(list) = given(unit, Field::Enums) {
        let is_wrong =
            |element| reader.get_valid_node(element).is_some_and(|ty| !is_enumeration(reader, ty));
        ensure_elements(reader, list, "an enumeration", is_wrong)?;
    }
    if let Some(list) = given(unit, Field::RetainedTypes) {
        let is_wrong =
            |element| reader.get_valid_node(element).is_some_and(|ty| is_definition(reader, ty));
        ensure_elements(reader, list, Referent::RETAINED_TYPE.description, is_wrong)?;
    }
    if !reader.has(Feature::RetainedLocalEntities) {
        return Ok(());
    }
    let is_local = |element| {
        let scope =
            get_scoped_node(reader, element).and_then(|it| reader.kind(it.field(Field::Scope)?));
        scope.is_some_and(|kind| Referent::LOCAL_SCOPE.kinds.contains(&kind))
    };
    let expected = "one whose scope is not local; since LLVM 23 that belongs in the subprogram's 'retainedNodes'";
    let mut lists = [Field::Enums, Field::Globals, Field::Imports]
        .into_iter()
        .filter_map(|field| given(unit, field));
    lists.try_for_each(|list| ensure_elements(reader, list, expected, is_local))
}

/// Whether the module may contain Fortran, in any of its versions.
pub fn may_be_fortran(reader: Reader) -> bool {
    const FORTRAN: [u64; 6] = [0x07, 0x08, 0x0e, 0x22, 0x23, 0x2d];
    reader.view.named_metadata(UNITS).into_iter().any(|entry| {
        let language =
            reader.get_valid_node(entry).and_then(|unit| reader.number(unit, Field::Language));
        language.is_none_or(|language| FORTRAN.contains(&language))
    })
}

pub fn check_listed(reader: Reader, unit: &MetadataNode) -> Checked {
    if unit.kind != NodeKind::DICompileUnit {
        return Ok(());
    }
    let name = UNITS.into();
    let may_list = |list: &Entity| {
        let may_be_unit = |entry| {
            reader
                .view
                .resolve(entry)
                .is_none_or(|node| node.id() == unit.id() || node.kind != NodeKind::DICompileUnit)
        };
        list.is_broken || list.metadata().any(may_be_unit)
    };
    if reader.view.definitions(Symbol::NamedMetadata(&name)).any(may_list) {
        return Ok(());
    }
    Err(MetadataError::at(unit.kind_span(), format_args!("this unit is not listed in '!{UNITS}'")))
}

pub fn check_named(checker: &Checker, entity: &Entity, name: &Name, operands: &[MetadataOperand]) {
    if name.bytes() == UNITS.as_bytes() {
        for operand in operands {
            let result = expect(Reader::new(checker), operand, Referent::UNIT, "this entry");
            warn_of(checker, &DEBUG_INFO_NODE, result);
        }
    } else if name.bytes().starts_with(b"llvm.dbg.") {
        let message = format_args!("the only name that may start with 'llvm.dbg.' is '!{UNITS}'");
        warn(checker, &DEBUG_INFO_NODE, entity.name_span, message);
    }
}
