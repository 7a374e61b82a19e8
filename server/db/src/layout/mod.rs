//! The memory layout of a module's types: sizes, alignments and field offsets.

mod size;
mod target;
mod traits;

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_ir::limits::MAX_TYPE_DEPTH;
use llvet_ir::{DataLayout, Setting, Type, TypeKind};
use llvet_target::infer_data_layout;
use rustc_hash::FxHashMap;
pub use size::Layout;
use smallvec::SmallVec;
pub use traits::Traits;

use crate::{StructBody, View};

/// The layout results that a view has computed.
#[derive(Default)]
pub(crate) struct LayoutCache {
    data_layout: OnceCell<Arc<DataLayout>>,
    traits: RefCell<FxHashMap<Type, Traits>>,
    layouts: RefCell<FxHashMap<Type, Option<Layout>>>,
    target: target::TargetLayoutCache,
}

impl<'a> View<'a> {
    /// The module's data layout, with LLVM's defaults for missing or invalid entries.
    pub fn data_layout(&self) -> &DataLayout {
        self.layouts.data_layout.get_or_init(|| {
            // Outside the module's cache, so that every view records the dependency.
            let value = self.setting(Setting::DataLayout);
            let parse = || {
                let text = value.map(|value| value.bytes()).unwrap_or_default();
                DataLayout::parse(&text, self.version()).0.into()
            };
            self.module().data_layout.get_or_init(parse).clone()
        })
    }

    /// Makes a module without a data layout take that of its triple, as in `opt` and `llc`.
    /// Checks must not call this, because `llvm-as` does not infer a layout.
    pub fn infer_data_layout(&mut self) {
        if self.setting(Setting::DataLayout).is_none_or(|value| value.is_empty()) {
            let text = infer_data_layout(&self.triple().to_str_lossy(), self.version());
            let data_layout = Arc::new(DataLayout::parse(text.as_bytes(), self.version()).0);
            self.layouts = LayoutCache { data_layout: data_layout.into(), ..Default::default() };
        }
    }

    /// The types directly inside one: fields, the one element type, or a target type's parameters.
    pub fn contents<'t>(&self, ty: &'t Type) -> &'t [Type]
    where
        'a: 't,
    {
        match (ty.kind(), self.struct_body(ty)) {
            (TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }, _) => {
                std::slice::from_ref(element)
            }
            (TypeKind::Target { types, .. }, _) => types,
            (_, Some(StructBody::Fields { fields, .. })) => fields,
            _ => &[],
        }
    }

    /// Computes a property of `root` from that of its contents. It visits each type once and uses
    /// an explicit stack, as named types can nest deeply. A recursive occurrence of a type has the
    /// value `on_cycle`, and a type past [`MAX_TYPE_DEPTH`] has `too_deep`. `cache` gets no entry
    /// for a component that [`is_scalar`].
    fn fold<T: Clone>(
        &self,
        root: &Type,
        cache: &mut FxHashMap<Type, T>,
        [on_cycle, too_deep]: [&T; 2],
        combine: impl Fn(&Type, &[Type], &FxHashMap<Type, T>) -> T,
    ) -> T {
        if let Some(cached) = cache.get(root) {
            return cached.clone();
        }
        cache.insert(root.clone(), on_cycle.clone());
        let mut stack = SmallVec::<_, 8>::from_iter([(root, self.contents(root), 0)]);
        while let Some((ty, contents, next)) = stack.last_mut() {
            if let Some(component) = contents.get(*next) {
                *next += 1;
                if is_scalar(component) || cache.contains_key(component) {
                    continue;
                }
                if stack.len() > MAX_TYPE_DEPTH {
                    cache.insert(component.clone(), too_deep.clone());
                } else {
                    cache.insert(component.clone(), on_cycle.clone());
                    stack.push((component, self.contents(component), 0));
                }
            } else {
                cache.insert(ty.clone(), combine(ty, contents, cache));
                stack.pop();
            }
        }
        cache[root].clone()
    }
}

/// Whether `ty` is a number or a pointer, whose properties are cheaper to compute than to look up.
#[inline]
fn is_scalar(ty: &Type) -> bool {
    matches!(ty.kind(), TypeKind::Integer(_) | TypeKind::Float(_) | TypeKind::Pointer(_))
}
