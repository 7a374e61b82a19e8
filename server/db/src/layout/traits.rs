//! The properties of a type that do not depend on the data layout.

use llvet_ir::{Feature, Span, Symbol, Type, TypeKind};

use super::is_scalar;
use crate::{StructBody, View};

/// Each holds if it does for the type or for anything that it contains by value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traits {
    /// The innermost unsized type. A contained type with a reported error is ignored.
    pub unsized_component: Option<Type>,
    /// A scalable vector, or a target type that is laid out as one.
    pub is_scalable: bool,
    pub is_recursive: bool,
    /// It exceeds the depth limit, so the other traits are incomplete.
    pub is_too_deep: bool,
    /// A target type that a global variable cannot hold.
    pub non_global_component: Option<Type>,
    /// A target type that cannot be on the stack.
    pub non_local_component: Option<Type>,
    /// The name in the last definition that it depends on. Before that, LLVM's parser treats it as
    /// unsized.
    pub last_definition: Option<Span>,
}

impl View<'_> {
    /// Whether values of the type can be in memory. An unknown type counts as sized.
    #[inline]
    pub fn is_sized(&self, ty: &Type) -> bool {
        self.traits(ty).unsized_component.is_none()
    }

    #[inline]
    pub fn is_scalable(&self, ty: &Type) -> bool {
        self.traits(ty).is_scalable
    }

    /// Like [`Self::struct_body`], but as LLVM's parser sees it at `span`: a named struct is opaque
    /// before its definition.
    pub fn struct_body_at<'t>(&'t self, ty: &'t Type, span: Span) -> Option<StructBody<'t>> {
        let TypeKind::Named(name) = ty.kind() else { return self.struct_body(ty) };
        let entity = self.definition(Symbol::Type(name));
        Some(entity.map_or(StructBody::Unknown, |entity| match StructBody::of_definition(entity) {
            StructBody::Fields { .. } if self.precedes(span, entity.span.after()) => {
                StructBody::Opaque
            }
            body => body,
        }))
    }

    /// Whether `ty` is a named struct that is still opaque to LLVM's parser at `span`.
    pub fn is_opaque_at(&self, ty: &Type, span: Span) -> bool {
        matches!(self.struct_body_at(ty, span), Some(StructBody::Opaque))
    }

    #[inline]
    pub fn traits(&self, ty: &Type) -> Traits {
        if is_scalar(ty) { Traits::default() } else { self.compound_traits(ty) }
    }

    fn compound_traits(&self, root: &Type) -> Traits {
        let on_cycle = Traits { is_recursive: true, ..Traits::default() };
        let ends = [&on_cycle, &Traits { is_too_deep: true, ..Traits::default() }];
        self.fold(root, &mut self.layouts.traits.borrow_mut(), ends, |ty, contents, cache| {
            let mut traits = self.own_traits(ty);
            for component in contents.iter().filter(|it| !is_scalar(it)).map(|it| &cache[it]) {
                traits.is_too_deep |= component.is_too_deep;
                if matches!(ty.kind(), TypeKind::Target { .. }) {
                    // Its parameters are not stored in it, but a cycle through them is rejected.
                    traits.is_recursive |=
                        component.is_recursive && !self.version().has(Feature::RecursiveTypes);
                    continue;
                }
                traits.is_recursive |= component.is_recursive;
                traits.unsized_component =
                    traits.unsized_component.or_else(|| component.unsized_component.clone());
                traits.is_scalable |= component.is_scalable;
                // LLVM looks for restricted target types in arrays and structs, not in vectors.
                if !ty.is_vector() {
                    traits.non_global_component = traits
                        .non_global_component
                        .or_else(|| component.non_global_component.clone());
                    traits.non_local_component = traits
                        .non_local_component
                        .or_else(|| component.non_local_component.clone());
                }
                traits.last_definition = match (traits.last_definition, component.last_definition) {
                    (Some(first), Some(second)) if self.precedes(first, second) => Some(second),
                    (first, second) => first.or(second),
                };
            }
            // In versions that reject recursive types, the definition has been reported.
            let is_endless = traits.is_recursive && self.version().has(Feature::RecursiveTypes);
            if is_endless || (traits.is_scalable && ty.is_struct() && !self.is_tuple(contents)) {
                traits.unsized_component.get_or_insert_with(|| ty.clone());
            }
            traits
        })
    }

    /// Whether all `fields` are one vector type, which lets a scalable struct be sized.
    fn is_tuple(&self, fields: &[Type]) -> bool {
        self.version().has(Feature::SizedScalableStructs)
            && fields.iter().all(|field| *field == fields[0] && field.is_vector())
    }

    fn own_traits(&self, ty: &Type) -> Traits {
        let mut traits = Traits::default();
        match ty.kind() {
            TypeKind::Void
            | TypeKind::Label
            | TypeKind::Metadata
            | TypeKind::Token
            | TypeKind::Function { .. } => traits.unsized_component = Some(ty.clone()),
            TypeKind::Vector { scalable, .. } => traits.is_scalable = *scalable,
            TypeKind::Named(name) => match self.struct_body(ty) {
                Some(StructBody::Opaque) => traits.unsized_component = Some(ty.clone()),
                Some(StructBody::Fields { .. }) => {
                    let definition = self.definition(Symbol::Type(name));
                    traits.last_definition = definition.map(|entity| entity.name_span);
                }
                _ => {}
            },
            _ => {}
        }
        if let Some(target) = ty.target_properties(self.version()) {
            traits.unsized_component = (target.layout == Type::VOID).then(|| ty.clone());
            traits.is_scalable = matches!(target.layout.lanes(), Some((_, true)));
            traits.non_global_component = (!target.can_be_global).then(|| ty.clone());
            traits.non_local_component = (!target.can_be_local).then(|| ty.clone());
        }
        traits
    }
}
