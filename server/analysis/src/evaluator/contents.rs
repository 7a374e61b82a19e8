//! Reads values and strings from the known contents of objects.

use llvet_ir::{Instruction, Operand, Span, Type, TypeKind, Value};

use super::Evaluator;
use super::memory::Contents;
use crate::{CauseKind, Known, Origin, Pointer, truncate};

/// How many bytes of a string are examined.
const MAX_STRING_LENGTH: u64 = 4_096;

/// What a C function finds when it reads a string.
pub enum StringContents {
    /// The bytes before the terminator.
    Terminated(Vec<u8>),
    /// No byte up to the end of the object is 0.
    Unterminated,
    /// A byte before any terminator is `undef` or poison.
    Undefined(Known),
}

impl<'a> Evaluator<'a> {
    pub(super) fn evaluate_load(
        &mut self,
        load: &'a Instruction,
        pointer: Pointer,
    ) -> Option<Known> {
        let span = load.operands[0].span;
        load.flags.is_empty().then(|| self.read(pointer, &load.ty, span))?
    }

    /// `None` if the contents are unknown. `span` is the operand that holds `pointer`.
    pub fn read_string(&mut self, pointer: Pointer, span: Span) -> Option<StringContents> {
        let object = *self.get_object(pointer.object);
        let (start, size) = (u64::try_from(pointer.offset?).ok()?, object.extent.size?);
        if start >= size || size > MAX_STRING_LENGTH {
            return None;
        }
        let mut bytes = Vec::new();
        if let Some(Operand { value: Value::String(string), .. }) = object.get_constant_contents() {
            let all = string.bytes();
            let rest = all.get(start as usize..)?;
            return Some(match rest.iter().position(|&byte| byte == 0) {
                Some(length) => StringContents::Terminated(rest[..length].to_vec()),
                None => StringContents::Unterminated,
            });
        }
        for offset in start..size {
            let pointer = Pointer { offset: Some(offset.cast_signed()), ..pointer };
            match self.read(pointer, &Type::I8, span)? {
                Known::Bits(0) => return Some(StringContents::Terminated(bytes)),
                Known::Bits(byte) => bytes.push(byte as u8),
                byte => return byte.cause().map(|_| StringContents::Undefined(byte)),
            }
        }
        Some(StringContents::Unterminated)
    }

    fn read(&mut self, pointer: Pointer, ty: &Type, span: Span) -> Option<Known> {
        let (start, size) = (u64::try_from(pointer.offset?).ok()?, self.get_store_size(ty)?);
        let end = start.checked_add(size)?;
        let object = *self.get_object(pointer.object);
        if size == 0 || object.extent.size.is_some_and(|object_size| end > object_size) {
            return None;
        }
        match self.find_contents(pointer.object, start, end)? {
            (Contents::Unknown, _) => None,
            (Contents::Uninitialized, _) => {
                let is_scalar_variable = !ty.is_aggregate()
                    && !ty.is_vector()
                    && matches!(object.origin, Origin::Stack(alloca)
                        if alloca.explicit_type().is_some_and(|it| it.value == ty));
                let kind =
                    CauseKind::Uninitialized { object: object.extent.span, is_scalar_variable };
                Some(Known::Undef(self.create_cause(span, kind)))
            }
            (Contents::Fill(0), _) => Some(Known::Bits(0)),
            (Contents::Fill(byte), _) => Some(Known::Bits(truncate(
                u128::from_ne_bytes([byte; _]),
                self.get_byte_width(ty)?,
            ))),
            (Contents::Value(value, stored_type), offset) => {
                self.extract(value, stored_type, offset, ty)
            }
            (Contents::Constant(constant, start), offset) => {
                self.read_constant(constant, start.checked_add(offset)?, ty)
            }
        }
    }

    fn read_constant(
        &mut self,
        mut constant: &'a Operand,
        mut offset: u64,
        ty: &Type,
    ) -> Option<Known> {
        while let Some(elements) =
            self.get_constant_elements(constant).filter(|_| constant.ty != *ty)
        {
            let (index, _, inner_offset) = self.find_element(&constant.ty, offset)?;
            (constant, offset) = (elements.get(index)?, inner_offset);
        }
        if let Value::PackedAggregate(..) = constant.value {
            let (index, element_type, inner_offset) = self.find_element(&constant.ty, offset)?;
            let number = self.evaluate_number(&*constant.element(index)?)?;
            return self.extract(number, element_type, inner_offset, ty);
        }
        if let Value::String(string) = &constant.value {
            self.count_elements(&constant.ty).filter(|&it| it <= MAX_STRING_LENGTH)?;
            let size = self.get_byte_width(ty)? as usize / 8;
            let all = string.bytes();
            let bytes = all.get(offset as usize..)?.get(..size)?.iter();
            let append = |bits: u128, &byte: &u8| bits << 8 | u128::from(byte);
            return Some(Known::Bits(match self.view.target_data_layout().is_big_endian {
                true => bytes.fold(0, append),
                false => bytes.rfold(0, append),
            }));
        }
        let value = self.evaluate_operand(constant);
        self.extract(value, &constant.ty, offset, ty)
    }

    /// Reads a `ty` at `offset` in the memory that holds `value`, of type `stored_type`.
    fn extract(
        &mut self,
        mut value: Known,
        mut stored_type: &'a Type,
        mut offset: u64,
        ty: &Type,
    ) -> Option<Known> {
        while offset != 0 || stored_type != ty {
            let end = offset.checked_add(self.get_store_size(ty)?)?;
            let unread_size = self.get_store_size(stored_type)?.checked_sub(end)?;
            if !stored_type.is_aggregate() && !stored_type.is_vector() {
                let (_, width) = (self.get_byte_width(stored_type)?, self.get_byte_width(ty)?);
                let is_big_endian = self.view.target_data_layout().is_big_endian;
                let shift = 8 * if is_big_endian { unread_size } else { offset };
                return match value {
                    Known::Bits(bits) => Some(Known::Bits(truncate(bits >> shift, width))),
                    _ => value.cause().map(|_| value),
                };
            }
            let (index, element_type, inner_offset) = self.find_element(stored_type, offset)?;
            (value, stored_type, offset) =
                (self.get_element(value, index), element_type, inner_offset);
        }
        Some(value)
    }

    /// The index and type of the element of `ty` at `offset`, and the offset within that element.
    fn find_element(&self, ty: &'a Type, offset: u64) -> Option<(usize, &'a Type, u64)> {
        let (element, stride) = match ty.kind() {
            TypeKind::Array { element, .. } => (element, self.get_allocation_size(element)?),
            TypeKind::Vector { element, .. } => {
                (element, u64::from(self.get_byte_width(element)? / 8))
            }
            _ => {
                let fields = self.view.contents(ty);
                let offsets = self.view.target_field_offsets(ty)?;
                let index = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
                return Some((index, fields.get(index)?, offset - offsets[index]));
            }
        };
        Some((offset.checked_div(stride)? as usize, element, offset % stride))
    }

    /// The width in bits of a scalar that consists of at most 16 whole bytes.
    fn get_byte_width(&self, ty: &Type) -> Option<u32> {
        let width = self.get_scalar_width(ty).filter(|_| !ty.is_vector())?;
        (width.is_multiple_of(8) && width <= u128::BITS).then_some(width)
    }
}
