//! Which globals `llvm-link` copies from each module. Only some conflicts depend on that, so it is
//! computed on demand.

use llvet_ir::{Global, Linkage, Name, Symbol};
use llvet_syntax::{Kind, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use super::group::LinkedModule;

const STRONG_PRECEDENCE: u8 = 6;

#[derive(Default)]
pub struct Reachability {
    /// For a prefix of the modules, the names of the copied globals and of their comdats.
    copied: Vec<[FxHashSet<Name>; 2]>,
    /// The non-local names that those modules have added to the linked module, each with the result
    /// of [`get_precedence`] for its global there.
    linked_names: FxHashMap<Name, u8>,
}

/// Whether a global is copied only if another one refers to it.
pub fn is_copied_lazily(global: &Global) -> bool {
    use Linkage::{AvailableExternally, Internal, Linkonce, LinkonceOdr, Private};
    matches!(global.linkage(), Private | Internal | Linkonce | LinkonceOdr | AvailableExternally)
        || global.is_declaration()
}

/// A global replaces one of an earlier module only if its precedence is higher.
fn get_precedence(global: &Global) -> u8 {
    match global.linkage() {
        _ if global.is_declaration() => 1,
        Linkage::AvailableExternally => 2,
        Linkage::Linkonce | Linkage::LinkonceOdr => 3,
        Linkage::Weak | Linkage::WeakOdr => 4,
        Linkage::Common => 5,
        _ => STRONG_PRECEDENCE,
    }
}

impl Reachability {
    pub fn contains(&mut self, modules: &[LinkedModule], index: usize, symbol: Symbol) -> bool {
        while self.copied.len() <= index {
            self.add_module(&modules[self.copied.len()]);
        }
        let [globals, comdats] = &self.copied[index];
        match symbol {
            Symbol::Global(name) => globals.contains(name),
            Symbol::Comdat(name) => comdats.contains(name),
            _ => false,
        }
    }

    fn add_module(&mut self, module: &LinkedModule) {
        let (view, source) = (&module.view, module.view.module());
        let mut comdat_members: FxHashMap<&Name, Vec<&Global>> = FxHashMap::default();
        let mut worklist = Vec::new();
        for global in source.globals() {
            let is_local = global.linkage().is_local();
            if !is_copied_lazily(global)
                || !is_local && self.linked_names.contains_key(&global.name)
            {
                worklist.push(global);
            }
            if let Some(comdat) = module.find_comdat_name(global)
                && matches!(global.linkage(), Linkage::Linkonce | Linkage::LinkonceOdr)
            {
                comdat_members.entry(comdat).or_default().push(global);
            }
        }
        let [mut globals, mut comdats] = <[FxHashSet<Name>; 2]>::default();
        while let Some(global) = worklist.pop() {
            llvet_parallel::check_cancelled();
            if !globals.insert(global.name.clone()) {
                continue;
            }
            if !global.linkage().is_local() {
                let earlier = self.linked_names.entry(global.name.clone()).or_default();
                let precedence = get_precedence(global);
                if precedence <= *earlier && precedence < STRONG_PRECEDENCE {
                    continue;
                }
                *earlier = precedence;
            }
            if let Some(comdat) = module.find_comdat_name(global) {
                comdats.insert(comdat.clone());
                if !global.linkage().is_local() {
                    worklist.extend(comdat_members.remove(comdat).into_iter().flatten());
                }
            }
            // Lexing finds the uses without lowering the body.
            let text = source.text(global.span);
            let names = tokens(text, 0..text.len() as u32).filter(|it| it.kind == Kind::GlobalName);
            worklist.extend(names.filter_map(|it| view.global(&Name::parse(&it.text(text)[1..]))));
        }
        self.copied.push([globals, comdats]);
    }
}
