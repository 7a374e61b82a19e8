//! Name lookup in the modules of a link group.

use std::cell::{Cell, RefCell};

use llvet_db::{Module, View};
use llvet_ir::{Entity, EntityKind, Global, GlobalKind, Linkage, Name, Selection, Span, Symbol};
use llvet_verify::limits::MAX_POINTER_CASTS;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use super::reachability::Reachability;

#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// For messages.
    pub name: &'a str,
    pub module: &'a Module,
}

/// The global `name` of `module`, if the linker matches it with those of other modules.
pub fn find_linkable<'a>(module: &'a Module, name: &Name) -> Option<&'a Global> {
    module.view().global(name).filter(|global| is_linkable(global))
}

fn is_linkable(global: &Global) -> bool {
    global.name.number().is_none() && !global.linkage().is_local() && !global.is_broken()
}

fn is_private_comdat_member(global: &Global) -> bool {
    global.qualifiers.comdat.is_some()
        && global.linkage() == Linkage::Private
        && global.name.number().is_none()
        && !global.is_broken()
}

pub struct Group<'a> {
    pub modules: Vec<LinkedModule<'a>>,
    reachability: RefCell<Reachability>,
    dependency: Cell<Dependency>,
}

/// What the result for a name depends on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    /// The entities with that name, and types.
    #[default]
    OwnEntities,
    /// Also other globals and comdats, outside function bodies.
    Headers,
    Bodies,
}

pub struct LinkedModule<'a> {
    pub index: usize,
    pub name: &'a str,
    pub view: View<'a>,
}

#[derive(Clone, Copy)]
pub struct LinkedGlobal<'a> {
    pub module: &'a LinkedModule<'a>,
    pub global: &'a Global,
}

#[derive(Clone, Copy)]
pub struct LinkedComdat<'a> {
    pub module: &'a LinkedModule<'a>,
    pub entity: &'a Entity,
    pub name: &'a Name,
    pub selection: Selection,
}

/// The linkable globals and the comdats with one name, in the order of the modules.
pub struct Occurrences<'a> {
    pub name: &'a Name,
    pub globals: Vec<LinkedGlobal<'a>>,
    pub comdats: Vec<LinkedComdat<'a>>,
    /// `private` members of comdats, which become linkable if their comdat is discarded.
    pub private_members: Vec<LinkedGlobal<'a>>,
}

impl<'a> Group<'a> {
    pub fn new(members: &[Member<'a>]) -> Self {
        let modules = members.iter().enumerate().map(|(index, member)| LinkedModule {
            index,
            name: member.name,
            view: member.module.view(),
        });
        let (reachability, dependency) = Default::default();
        Self { modules: modules.collect(), reachability, dependency }
    }

    /// Those of `names`, or of all names, that occur in more than one module.
    pub fn list_shared_names(&self, names: Option<FxHashSet<Name>>) -> Vec<Occurrences<'_>> {
        // Looking up each name in each module must not take longer than listing all entities.
        let item_count: usize = self.modules.iter().map(|it| it.view.module().items().len()).sum();
        let looked_up = names.as_ref().filter(|it| it.len() * self.modules.len() < 16 * item_count);
        let mut indices: FxHashMap<&Name, usize> = FxHashMap::default();
        let mut all = Vec::new();
        for module in &self.modules {
            let view = &module.view;
            let entities: Vec<&Entity> = match looked_up {
                Some(names) => (names.iter())
                    .flat_map(|name| [Symbol::Global(name), Symbol::Comdat(name)])
                    .filter_map(|symbol| view.definition(symbol))
                    .collect(),
                None => view.module().entities_outside_metadata().collect(),
            };
            for entity in entities {
                let Some(Symbol::Global(name) | Symbol::Comdat(name)) = entity.symbol() else {
                    continue;
                };
                let private_member = entity.global().filter(|it| is_private_comdat_member(it));
                let linkable = entity.global().filter(|it| is_linkable(it));
                if entity.global().is_some() && linkable.or(private_member).is_none()
                    || names.as_ref().is_some_and(|names| !names.contains(name))
                    || looked_up.is_none() && module.is_redefinition(entity)
                {
                    continue;
                }
                let index = *indices.entry(name).or_insert_with(|| {
                    let (globals, comdats, private_members) = Default::default();
                    all.push(Occurrences { name, globals, comdats, private_members });
                    all.len() - 1
                });
                all[index].globals.extend(linkable.map(|global| module.wrap(global)));
                all[index].private_members.extend(private_member.map(|it| module.wrap(it)));
                all[index].comdats.extend(module.wrap_comdat(entity));
            }
        }
        all.retain(|it| it.globals.len() + it.private_members.len() > 1 || it.comdats.len() > 1);
        all
    }

    pub fn list_comdats(&self, name: &Name) -> Vec<LinkedComdat<'_>> {
        self.record_dependency(Dependency::Headers);
        let find = |module| LinkedModule::find_comdat(module, name);
        self.modules.iter().filter_map(find).collect()
    }

    /// Whether `llvm-link` copies the global or comdat `symbol` from `module`. It leaves out the
    /// local and `linkonce` globals that nothing uses.
    pub fn is_copied(&self, module: &LinkedModule, symbol: Symbol) -> bool {
        self.record_dependency(Dependency::Bodies);
        self.reachability.borrow_mut().contains(&self.modules, module.index, symbol)
    }

    pub fn record_dependency(&self, dependency: Dependency) {
        self.dependency.set(self.dependency.get().max(dependency));
    }

    /// What the checks have read since the last call.
    pub fn take_dependency(&self) -> Dependency {
        self.dependency.take()
    }
}

impl<'a> LinkedModule<'a> {
    pub fn create_side(&self, span: Span, label: &'static str) -> Side {
        let range = self.view.module().range(span);
        Side { member: self.index, range, label, repairs: Vec::new() }
    }

    /// The verifier reports a later definition of a name, and linking ignores it.
    fn is_redefinition(&self, entity: &Entity) -> bool {
        let symbol = entity.symbol().filter(|&symbol| self.view.is_defined_twice(symbol));
        let first = symbol.and_then(|symbol| self.view.definition(symbol));
        first.is_some_and(|first| !std::ptr::eq(first, entity))
    }

    fn wrap(&'a self, global: &'a Global) -> LinkedGlobal<'a> {
        LinkedGlobal { module: self, global }
    }

    fn find_comdat(&'a self, name: &Name) -> Option<LinkedComdat<'a>> {
        self.wrap_comdat(self.view.definition(Symbol::Comdat(name))?)
    }

    fn wrap_comdat(&'a self, entity: &'a Entity) -> Option<LinkedComdat<'a>> {
        let EntityKind::Comdat(ref name, selection) = entity.kind else { return None };
        (!entity.is_broken).then_some(LinkedComdat { module: self, entity, name, selection })
    }

    /// The function or variable that an alias points into; any other global itself.
    pub fn resolve_alias(&self, mut global: &'a Global) -> Option<&'a Global> {
        for _ in 0..MAX_POINTER_CASTS {
            let GlobalKind::Alias(aliasee) = &global.kind else { return Some(global) };
            let mut base = None;
            aliasee.walk(&mut |operand| base = base.or(operand.global()));
            global = self.view.global(base?)?;
        }
        None
    }

    /// An alias is in the comdat of its aliasee.
    pub fn find_comdat_name(&self, global: &'a Global) -> Option<&'a Name> {
        self.resolve_alias(global)?.qualifiers.comdat.as_deref()
    }
}

impl LinkedGlobal<'_> {
    /// The side at its name, unless `span` is given.
    pub fn create_side(self, span: Option<Span>) -> Side {
        let label = if self.global.is_declaration() { "declared here" } else { "defined here" };
        self.module.create_side(span.unwrap_or(self.global.name_span), label)
    }
}
