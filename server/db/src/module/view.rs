//! Name lookup in a module.
//!
//! Checks access the rest of the module only through a view, which records each name that they look
//! up. Those dependencies determine which checks an edit invalidates.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use bstr::BStr;
use itertools::Itertools;
use llvet_ir::limits::{MAX_GROUP_ATTRIBUTES, MAX_GROUP_DEFINITIONS};
use llvet_ir::{
    Attribute, Entity, EntityKind, Function, Global, Instruction, Metadata, MetadataNode,
    MetadataOperand, Name, NodeKind, Setting, Span, Spanned, StringLiteral, Symbol, Type, TypeKind,
    Version,
};
use llvet_lower::{BodyContext, Excerpt, LoweredBody, ends_in_terminator, lower_body};
use llvet_syntax::{Kind, tokens};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Key, Module};
use crate::layout::LayoutCache;
use crate::query::Dependencies;

pub struct View<'a> {
    module: &'a Module,
    name_dependencies: Option<RefCell<FxHashSet<Key>>>,
    body_dependencies: RefCell<Vec<Key>>,
    pub(crate) layouts: LayoutCache,
    pub(super) keeps_pointees: Cell<bool>,
}

/// The fields of a struct type, if they are available.
#[derive(Clone, Copy, Debug)]
pub enum StructBody<'a> {
    Fields {
        fields: &'a [Type],
        packed: bool,
    },
    Opaque,
    /// Undefined or broken, which has been reported.
    Unknown,
}

impl<'a> StructBody<'a> {
    fn of_literal(ty: &'a Type) -> Self {
        match ty.kind() {
            TypeKind::Struct { fields, packed } => Self::Fields { fields, packed: *packed },
            _ => Self::Unknown,
        }
    }

    pub(crate) fn of_definition(entity: &'a Entity) -> Self {
        let Entity { kind: EntityKind::Type(definition), is_broken: false, .. } = entity else {
            return Self::Unknown;
        };
        let body = definition.body.as_ref().or(definition.alias.as_ref());
        body.map_or(Self::Opaque, |body| Self::of_literal(body))
    }
}

impl<'a> View<'a> {
    pub(super) fn new(module: &'a Module, is_recording: bool) -> Self {
        Self {
            module,
            name_dependencies: is_recording.then(RefCell::default),
            body_dependencies: RefCell::default(),
            layouts: LayoutCache::default(),
            keeps_pointees: Cell::new(false),
        }
    }

    /// An unused view of the same module for a subquery; `None` if this one records nothing.
    pub fn fork_recording(&self) -> Option<Self> {
        self.is_recording().then(|| self.module.recording_view())
    }

    pub fn is_recording(&self) -> bool {
        self.name_dependencies.is_some()
    }

    pub(crate) fn into_dependencies(self) -> Dependencies {
        let names = self.name_dependencies.map(RefCell::into_inner).unwrap_or_default();
        let mut names = SmallVec::from_iter(names);
        names.sort_unstable();
        let bodies = self.body_dependencies.into_inner().into_iter().sorted_unstable().dedup();
        Dependencies { names, bodies: bodies.collect() }
    }

    /// Access through this records no dependency, so a check may use it only to build a fix.
    pub fn module(&self) -> &'a Module {
        self.module
    }

    pub fn version(&self) -> Version {
        self.module.version
    }

    /// The source text, for messages, suggestions and fixes: values are in the IR. It displays
    /// lossily.
    #[inline]
    pub fn text(&self, span: Span) -> &'a BStr {
        BStr::new(self.module.text(span))
    }

    /// Whether two spans differ in nothing but white space and comments.
    pub fn has_same_tokens(&self, first: Span, second: Span) -> bool {
        let words = |span: Span| {
            let text = self.module.item_text(span.item);
            let code = tokens(text, span.start..span.end).filter(|it| it.kind != Kind::Comment);
            code.map(move |token| token.text(text))
        };
        self.text(first) == self.text(second) || words(first).eq(words(second))
    }

    /// Whether one span starts before another in the text.
    pub fn precedes(&self, first: Span, second: Span) -> bool {
        self.module.range(first).start < self.module.range(second).start
    }

    /// The first definition of a name.
    #[inline]
    pub fn definition(&self, symbol: Symbol) -> Option<&'a Entity> {
        let key = Key::of(symbol);
        self.record_dependency(key);
        self.find(key, symbol)
    }

    #[inline]
    fn find(&self, key: Key, symbol: Symbol) -> Option<&'a Entity> {
        let items = &self.module.items;
        let entity = items.entity(self.module.symbols.first(items, key, symbol)?.id);
        if self.keeps_pointees() { self.module.with_pointees(entity) } else { Some(entity) }
    }

    /// Every definition of a name, in the order of the text.
    pub fn definitions<'s>(
        &self,
        symbol: Symbol<'s>,
    ) -> impl DoubleEndedIterator<Item = &'a Entity> + use<'a, 's> {
        self.definition(symbol)
            .into_iter()
            .chain(self.module.symbols.later(&self.module.items, symbol))
    }

    /// Cheaper than counting [`Self::definitions`].
    pub fn is_defined_twice(&self, symbol: Symbol) -> bool {
        if self.is_recording() {
            self.record_dependency(Key::of(symbol));
        }
        self.module.symbols.later(&self.module.items, symbol).next().is_some()
    }

    pub fn global(&self, name: &Name) -> Option<&'a Global> {
        self.definition(Symbol::Global(name))?.global()
    }

    /// The last definition takes precedence.
    pub fn setting(&self, setting: Setting) -> Option<&'a Spanned<StringLiteral>> {
        match &self.definitions(Symbol::Setting(setting)).next_back()?.kind {
            EntityKind::Setting(_, value) => Some(value),
            _ => None,
        }
    }

    /// Empty if the module has none.
    pub fn triple(&self) -> Cow<'a, [u8]> {
        self.setting(Setting::Triple).map(|value| value.bytes()).unwrap_or_default()
    }

    /// Whether the architecture in the triple is an AMD GPU.
    pub fn is_amd_gpu(&self) -> bool {
        match self.triple().split(|byte| *byte == b'-').next().unwrap_or_default() {
            b"amdgcn" | b"r600" => true,
            name => {
                name.starts_with(b"amdgpu")
                    && self.version().has(llvet_ir::Feature::AmdGpuArchitectureNames)
            }
        }
    }

    /// The type that `name` denotes, if it is an alias. Editing an alias invalidates every check.
    pub fn alias(&self, name: &Name) -> Option<&'a Type> {
        self.module.environment.alias(name)
    }

    /// `None` if `ty` is not a struct.
    pub fn struct_body<'t>(&self, ty: &'t Type) -> Option<StructBody<'t>>
    where
        'a: 't,
    {
        match ty.kind() {
            TypeKind::Struct { .. } => Some(StructBody::of_literal(ty)),
            TypeKind::Named(name) => {
                let definition = self.definition(Symbol::Type(name));
                Some(definition.map_or(StructBody::Unknown, StructBody::of_definition))
            }
            _ => None,
        }
    }

    /// The type at an index of an array or struct; `None` if there is none.
    pub fn member<'t>(&self, aggregate: &'t Type, index: u64) -> Option<&'t Type>
    where
        'a: 't,
    {
        match aggregate.kind() {
            TypeKind::Unknown => Some(aggregate),
            TypeKind::Array { length, element } => (index < *length).then_some(element),
            _ => match self.struct_body(aggregate)? {
                StructBody::Fields { fields, .. } => fields.get(usize::try_from(index).ok()?),
                StructBody::Opaque => None,
                StructBody::Unknown => Some(&Type::UNKNOWN),
            },
        }
    }

    /// Of the groups with this number, LLVM keeps the last.
    pub fn group_definition(&self, number: u32) -> Option<&'a Entity> {
        self.definitions(Symbol::AttributeGroup(number)).take(MAX_GROUP_DEFINITIONS).last()
    }

    pub fn group(&self, number: u32) -> Option<&'a [Attribute]> {
        self.group_definition(number).map(|group| match &group.kind {
            EntityKind::AttributeGroup(_, members) if members.len() <= MAX_GROUP_ATTRIBUTES => {
                &**members
            }
            _ => &[],
        })
    }

    /// The attributes, with each `#0` replaced by those of its group.
    pub fn with_groups<'s>(
        &'s self,
        attributes: &'s [Attribute],
    ) -> impl Iterator<Item = &'s Attribute> {
        attributes.iter().flat_map(|attribute| {
            let members = attribute.group().and_then(|id| self.group(id)).unwrap_or_default();
            Some(attribute)
                .filter(|attribute| attribute.group().is_none())
                .into_iter()
                .chain(members)
        })
    }

    #[inline]
    pub fn node(&self, number: u32) -> Option<&'a MetadataNode> {
        as_node(self.definition(Symbol::Node(number))?)
    }

    /// Prefer this to [`Self::node`] where it is enough: edits of the node's operands then do not
    /// invalidate the check.
    #[inline]
    pub fn node_kind(&self, number: u32) -> Option<NodeKind> {
        let symbol = Symbol::Node(number);
        let key = Key::of(symbol);
        self.record_dependency(key.to_kind_key());
        self.module.symbols.first(&self.module.items, key, symbol)?.node_kind
    }

    /// The node that `operand` refers to or contains inline.
    pub fn resolve<'s>(&self, operand: &'s MetadataOperand) -> Option<&'s MetadataNode>
    where
        'a: 's,
    {
        match &operand.value {
            Metadata::Reference(number) => self.node(*number),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }

    /// The operands of every `!name = !{…}` with that name.
    pub fn named_metadata(&self, name: &str) -> Vec<&'a MetadataOperand> {
        self.definitions(Symbol::NamedMetadata(&name.into())).flat_map(Entity::metadata).collect()
    }

    /// The body of any function, from a small cache; `None` for a declaration. A check may rely on
    /// its names and structure, but not on its types.
    pub fn body(&self, global: &Global) -> Option<Arc<LoweredBody>> {
        let function = global.function()?;
        let span = function.body?;
        self.body_dependencies.borrow_mut().push(Key::of(Symbol::Global(&global.name)));
        Some(self.module.bodies.get(&self.module.view(), function, span))
    }

    /// The body to check. A recording view is used for edits, so it caches a long body across them.
    pub fn body_to_check(&self, function: &Function) -> Arc<LoweredBody> {
        match self.is_recording() {
            true => self.module.bodies.lower_incrementally(self, function),
            false => self.lower_body(function).into(),
        }
    }

    /// Lowers without the cache. For a declaration the body has only the parameters.
    pub fn lower_body(&self, function: &Function) -> LoweredBody {
        self.with_body_context(function, |context| lower_body(context, function))
    }

    /// `excerpt` must be from the body of `function`.
    pub fn lower_excerpt(&self, function: &Function, excerpt: &Excerpt) -> Vec<Instruction> {
        self.with_body_context(function, |context| excerpt.lower(context))
    }

    /// Whether the last block has a terminator. Only the last chunk of a long body is lowered.
    pub fn ends_in_terminator(&self, function: &Function) -> bool {
        self.with_body_context(function, |context| ends_in_terminator(context, function))
    }

    pub(super) fn with_body_context<T>(
        &self,
        function: &Function,
        lower: impl FnOnce(&BodyContext) -> T,
    ) -> T {
        let item = self.module.item(function.parameters_span.item);
        lower(&BodyContext {
            item: item.id,
            text: &item.text,
            environment: &self.module.environment,
            keeps_pointees: self.keeps_pointees(),
            member_type: &|aggregate, index| self.member(aggregate, index).cloned(),
        })
    }

    #[inline]
    fn record_dependency(&self, key: Key) {
        if let Some(names) = &self.name_dependencies {
            names.borrow_mut().insert(key);
        }
    }
}

fn as_node(entity: &Entity) -> Option<&MetadataNode> {
    match &entity.kind {
        EntityKind::Node(_, node) => Some(node),
        _ => None,
    }
}
