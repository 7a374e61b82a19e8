//! The layout that a module has when it is compiled. Without a data layout, that differs from the
//! one that `llvm-as` verifies it with.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use bstr::ByteSlice;
use llvet_ir::{DataLayout, Setting, Type};
use llvet_target::infer_data_layout;
use rustc_hash::FxHashMap;

use crate::{Layout, View};

/// Where the 64-bit hosts differ from LLVM's defaults. `llc` and `lli` use the host's layout for a
/// module without a triple.
const HOST_DATA_LAYOUT: &str = "i64:64-i128:128-f80:128";

#[derive(Default)]
pub(super) struct TargetLayoutCache {
    /// `None` if the module has a data layout.
    inferred: OnceCell<Option<Box<DataLayout>>>,
    layouts: RefCell<FxHashMap<Type, Option<Layout>>>,
    field_offsets: RefCell<FxHashMap<Type, Option<Arc<[u64]>>>>,
}

impl View<'_> {
    /// The module's data layout, or else that of its triple, or else that of a 64-bit host.
    pub fn target_data_layout(&self) -> &DataLayout {
        self.get_inferred_data_layout().unwrap_or_else(|| self.data_layout())
    }

    /// Like [`Self::layout`], under [`Self::target_data_layout`].
    pub fn target_layout(&self, ty: &Type) -> Option<Layout> {
        match self.get_inferred_data_layout() {
            Some(data) => self.compute_layout(ty, data, &self.layouts.target.layouts),
            None => self.layout(ty),
        }
    }

    /// Like [`Self::field_offsets`], under [`Self::target_data_layout`]. `None` if `ty` is scalable.
    pub fn target_field_offsets(&self, ty: &Type) -> Option<Arc<[u64]>> {
        let get_layout = |ty: &Type| self.target_layout(ty).filter(|it| !it.is_scalable);
        let mut cache = self.layouts.target.field_offsets.borrow_mut();
        cache.get(ty).cloned().unwrap_or_else(|| {
            let offsets = self.compute_field_offsets(ty, &get_layout).map(Arc::from);
            cache.entry(ty.clone()).or_insert(offsets).clone()
        })
    }

    fn get_inferred_data_layout(&self) -> Option<&DataLayout> {
        let infer = || {
            self.setting(Setting::DataLayout).is_none_or(|value| value.is_empty()).then(|| {
                let text = match &*self.triple() {
                    [] => HOST_DATA_LAYOUT,
                    triple => infer_data_layout(&triple.to_str_lossy(), self.version()),
                };
                DataLayout::parse(text.as_bytes(), self.version()).0.into()
            })
        };
        self.layouts.target.inferred.get_or_init(infer).as_deref()
    }
}
