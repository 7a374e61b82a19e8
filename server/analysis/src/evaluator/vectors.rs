//! The elements of vectors and aggregates, and the instructions that select them.

use llvet_ir::{Instruction, Spanned, Type, TypeKind};
use smallvec::SmallVec;

use super::Evaluator;
use crate::{CauseKind, Known, Violation};

/// How many lanes or fields of one value are tracked separately.
pub(super) const MAX_ELEMENTS: usize = 64;

/// How many elements are stored for one function.
const MAX_STORED_ELEMENTS: usize = 1 << 20;

/// How many levels of nested aggregates are searched for an undefined element.
const MAX_SEARCH_DEPTH: u32 = 2;

impl<'a> Evaluator<'a> {
    /// The elements of `value`, or `value` alone if it describes them all.
    pub fn get_elements<'s>(&'s self, value: &'s Known) -> &'s [Known] {
        match *value {
            Known::Elements { start, length } => {
                &self.elements[start as usize..][..length as usize]
            }
            _ => std::slice::from_ref(value),
        }
    }

    pub fn get_element(&self, value: Known, index: usize) -> Known {
        match value {
            Known::Elements { .. } => {
                self.get_elements(&value).get(index).copied().unwrap_or(Known::Unknown)
            }
            _ => value,
        }
    }

    /// `value` if it is `undef` or poison, or else its first element that is.
    pub fn find_undefined(&self, value: Known) -> Option<Known> {
        self.find_undefined_within(value, MAX_SEARCH_DEPTH)
    }

    fn find_undefined_within(&self, value: Known, depth: u32) -> Option<Known> {
        match value {
            Known::Undef(_) | Known::Poison(_) => Some(value),
            Known::Elements { .. } => {
                let depth = depth.checked_sub(1)?;
                let mut elements = self.get_elements(&value).iter();
                elements.find_map(|&element| self.find_undefined_within(element, depth))
            }
            _ => None,
        }
    }

    /// `None` for a scalar and for a scalable vector.
    pub(super) fn count_elements(&self, ty: &Type) -> Option<u64> {
        match *ty.kind() {
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { lanes, scalable, .. } => (!scalable).then_some(lanes.into()),
            _ => ty.is_struct().then(|| self.view.contents(ty).len() as u64),
        }
    }

    pub(super) fn create_elements(&mut self, elements: &[Known]) -> Known {
        let Some(&first) = elements.first() else { return Known::Unknown };
        let is_uniform = match first {
            Known::Elements { .. } => false,
            Known::Poison(_) => elements.iter().all(|it| it.is_poison()),
            Known::Undef(_) => elements.iter().all(|it| matches!(it, Known::Undef(_))),
            _ => elements.iter().all(|&it| it == first),
        };
        let start = self.elements.len();
        if is_uniform {
            first
        } else if start > MAX_STORED_ELEMENTS {
            Known::Unknown
        } else {
            self.elements.extend_from_slice(elements);
            Known::Elements { start: start as u32, length: elements.len() as u32 }
        }
    }

    /// The value whose elements `evaluate` computes from their indices.
    pub(super) fn map_elements(
        &mut self,
        count: usize,
        mut evaluate: impl FnMut(&mut Self, usize) -> Known,
    ) -> Known {
        if count > MAX_ELEMENTS {
            return Known::Unknown;
        }
        let elements: SmallVec<Known, 8> = (0..count).map(|index| evaluate(self, index)).collect();
        self.create_elements(&elements)
    }

    /// Applies the scalar operation `evaluate` to each lane of `operands`.
    pub(super) fn map_lanes<const N: usize>(
        &mut self,
        operands: [Known; N],
        mut evaluate: impl FnMut(&mut Self, [Known; N]) -> Known,
    ) -> Known {
        match operands.iter().find(|it| matches!(it, Known::Elements { .. })) {
            Some(vector) => self.map_elements(self.get_elements(vector).len(), |this, lane| {
                let lanes = operands.map(|operand| this.get_element(operand, lane));
                evaluate(this, lanes)
            }),
            None => evaluate(self, operands),
        }
    }

    /// Evaluates `extractelement`, or `insertelement` of `inserted`.
    pub(super) fn evaluate_lane_access(
        &mut self,
        instruction: &Instruction,
        vector: Known,
        inserted: Option<Known>,
        index: Known,
    ) -> Option<Known> {
        let (vector_type, index_span) =
            (&instruction.operands.first()?.ty, instruction.operands.last()?.span);
        let lane = match index {
            Known::Poison(_) => return Some(index),
            Known::Bits(lane) => lane,
            _ => return Some(vector).filter(|it| inserted.is_none() && it.is_poison()),
        };
        let lane_count = self.count_elements(vector_type)?;
        if lane >= lane_count.into() {
            let description = format!("lane {lane} is out of range for '{vector_type}'");
            let kind = CauseKind::Violation(Violation::LaneIndex, description.into());
            return Some(Known::Poison(self.create_cause(index_span, kind)));
        }
        Some(match inserted {
            Some(inserted) => self.replace_element(vector, lane_count, lane as u64, inserted),
            None => self.get_element(vector, lane as usize),
        })
    }

    pub(super) fn evaluate_shuffle(
        &mut self,
        instruction: &Instruction,
        [left, right, mask]: [Known; 3],
    ) -> Option<Known> {
        let lane_count = u128::from(self.count_elements(&instruction.operands[0].ty)?);
        Some(self.map_lanes([mask], |this, [index]| match index {
            Known::Bits(lane) if lane < lane_count => this.get_element(left, lane as usize),
            Known::Bits(lane) => this.get_element(right, (lane - lane_count) as usize),
            Known::Poison(_) => index,
            _ => Known::Unknown,
        }))
    }

    /// `aggregate`, of type `ty`, with `inserted` at `indices`.
    pub(super) fn insert_value(
        &mut self,
        aggregate: Known,
        ty: &Type,
        indices: &[Spanned<u64>],
        inserted: Known,
    ) -> Option<Known> {
        let Some((index, rest)) = indices.split_first() else { return Some(inserted) };
        if rest.len() > MAX_ELEMENTS {
            return None;
        }
        let element = self.get_element(aggregate, index.value as usize);
        let element_type = self.view.member(ty, index.value)?;
        let element = self.insert_value(element, element_type, rest, inserted)?;
        Some(self.replace_element(aggregate, self.count_elements(ty)?, index.value, element))
    }

    fn replace_element(&mut self, value: Known, count: u64, index: u64, element: Known) -> Known {
        self.map_elements(count as usize, |this, it| {
            if it as u64 == index { element } else { this.get_element(value, it) }
        })
    }
}
