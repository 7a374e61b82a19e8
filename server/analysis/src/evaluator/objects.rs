//! Creates the objects of parameters, globals and allocas.

use llvet_ir::{AttributeKind, GlobalKind, Instruction, LocalId, Name, Type, find_attribute};

use super::Evaluator;
use super::memory::Contents;
use crate::object::has_final_definition;
use crate::{Extent, Known, Object, ObjectId, Origin, Pointer};

/// LLVM gives this alignment to a larger global that has no explicit one.
const LARGE_GLOBAL_ALIGNMENT: u64 = 16;

impl<'a> Evaluator<'a> {
    pub fn get_object(&self, object: ObjectId) -> &Object<'a> {
        &self.objects[object.0 as usize]
    }

    /// Returns a pointer to the start of the new object.
    pub(super) fn create_object(&mut self, origin: Origin<'a>, extent: Extent) -> Known {
        let (id, object) = (ObjectId(self.objects.len() as u32), Object { origin, extent });
        self.memory.add_object(&object);
        self.objects.push(object);
        Known::Pointer(Pointer { object: id, offset: Some(0) })
    }

    pub(super) fn create_opaque_object(&mut self, local: LocalId) -> Known {
        self.create_object(Origin::Opaque, Extent::unknown(self.body[local].span))
    }

    pub(super) fn define_parameters(&mut self) {
        let parameters = self.body.locals.iter().take(self.function.parameters.len());
        for (index, local) in parameters.enumerate().filter(|(_, it)| it.ty.is_pointer()) {
            let find = |kind| find_attribute(self.function.attributes.parameter(index), kind);
            let alignment = find(AttributeKind::Align).and_then(|it| it.unsigned());
            let extent =
                Extent { alignment: alignment.unwrap_or(1).max(1), ..Extent::unknown(local.span) };
            self.values[index] = match find(AttributeKind::ByVal).and_then(|it| it.ty()) {
                Some(ty) => {
                    let size = self.get_allocation_size(ty.value);
                    self.create_object(Origin::ByValue, Extent { size, ..extent })
                }
                None => self.create_object(Origin::Parameter(index as u32), extent),
            };
        }
    }

    /// `None` for an alias, an ifunc and an undefined name.
    pub(super) fn evaluate_global(&mut self, name: &'a Name) -> Option<Known> {
        let object = match self.globals.get(name) {
            Some(&object) => object,
            None => {
                let object = self.create_global_object(name);
                self.globals.insert(name, object);
                object
            }
        };
        Some(Known::Pointer(Pointer { object: object?, offset: Some(0) }))
    }

    fn create_global_object(&mut self, name: &Name) -> Option<ObjectId> {
        let global = self.view.global(name)?;
        let mut extent = Extent::unknown(global.name_span);
        match global.kind {
            GlobalKind::Function(_) => {}
            GlobalKind::Variable { .. } => {
                let ty = &global.value_type.value;
                // Code may index past a variable in a named section, into its neighbors.
                let is_exact =
                    has_final_definition(global) && global.qualifiers.rare().section.is_none();
                let size = is_exact.then(|| self.get_allocation_size(ty)).flatten();
                extent.size = size.filter(|&size| size > 0);
                extent.is_alignment_exact = extent.size.is_some();
                extent.alignment = match (global.qualifiers.alignment, extent.size) {
                    (Some(alignment), _) => alignment.value.max(1),
                    (None, Some(size)) if size > LARGE_GLOBAL_ALIGNMENT => {
                        self.get_preferred_alignment(ty)?.max(LARGE_GLOBAL_ALIGNMENT)
                    }
                    (None, Some(_)) => self.get_preferred_alignment(ty)?,
                    (None, None) => 1,
                };
            }
            _ => return None,
        }
        Some(self.create_object(Origin::Global(global), extent).pointer()?.object)
    }

    pub(super) fn evaluate_alloca(
        &mut self,
        alloca: &'a Instruction,
        count: Option<Known>,
    ) -> Option<Known> {
        let ty = alloca.explicit_type()?.value;
        let count = count.map_or(Some(1), |count| u64::try_from(count.bits()?).ok());
        let size = count.and_then(|count| self.get_allocation_size(ty)?.checked_mul(count));
        let alignment = match alloca.alignment() {
            Some(alignment) => alignment.value.max(1),
            None => self.get_preferred_alignment(ty)?,
        };
        let span = self.body[alloca.result?].span;
        let extent = Extent { span, size, alignment, is_alignment_exact: true };
        let pointer = self.create_object(Origin::Stack(alloca), extent);
        self.initialize(pointer, Contents::Uninitialized);
        Some(pointer)
    }

    fn get_preferred_alignment(&self, ty: &Type) -> Option<u64> {
        let abi_alignment = self.view.target_layout(ty)?.alignment;
        let preferred = self.view.target_data_layout().get_preferred_alignment(ty.without_arrays());
        Some(abi_alignment.max(preferred))
    }
}
