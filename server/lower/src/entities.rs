//! Lowers the top level of an item.

use bstr::ByteSlice;
use llvet_ir::{
    Bytes, Entity, EntityKind, Feature, ItemId, MetadataNode, Name, NodeKind, Opcode, Selection,
    Setting, Span, Spanned, StringLiteral, StringPool, Type, TypeDefinition, UseListOrder,
    unescape,
};
use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Detail, Kind, Tree, parse};

use super::metadata::node_kind;
use super::{Lowerer, LoweringErrorKind, SideTables, long_lists, word};
use crate::Environment;

/// Lowers an item except for its function bodies. With `keeps_pointees`, `i8*` is a typed pointer.
pub fn lower_outline(
    item: ItemId,
    text: &Bytes,
    environment: &Environment,
    keeps_pointees: bool,
) -> (Vec<Entity>, SideTables) {
    if !keeps_pointees && let Some(lowered) = long_lists::lower_item(item, text, environment) {
        return lowered;
    }
    let tree = parse(text, Detail::Outline);
    let mut lowerer = Lowerer::new(item, StringPool::sharing(text), environment);
    lowerer.keeps_pointees = keeps_pointees;
    lowerer.record_syntax_errors(&tree);
    (lowerer.entities(&tree), lowerer.side_tables)
}

impl<'a> Lowerer<'a> {
    pub(super) fn entities(&mut self, tree: &'a Tree) -> Vec<Entity> {
        let nodes = ast::Module::from_root(tree).entities();
        let mut entities = Vec::with_capacity(nodes.clone().count());
        entities.extend(nodes.map(|node| self.entity(node)));
        entities
    }

    fn entity(&mut self, node: ast::Entity<'a>) -> Entity {
        use ast::EntityVariant as Variant;
        // Most entities start with their name.
        let mut name_span = Span::new(self.item, node.syntax().first_token().range());
        let mut is_broken = false;
        let kind = match node.variant() {
            Variant::MetadataDefinition(definition) => {
                let is_distinct = definition.distinct_keyword().is_some();
                let lowered = self.metadata_node(definition.node());
                EntityKind::Node(self.id(definition.id()), MetadataNode { is_distinct, ..lowered })
            }
            Variant::NamedMetadata(named) => EntityKind::NamedMetadata(
                metadata_name(named.name().text()),
                self.metadata_node(named.tuple().into()).operands,
            ),
            Variant::VariableOrAlias(global) => {
                EntityKind::Global(self.variable_or_alias(global).into())
            }
            Variant::Function(function) => {
                EntityKind::Global(Box::new(match function.broken_header() {
                    None => self.function(function),
                    Some(header) => {
                        is_broken = true;
                        self.function_with_broken_header(function, header)
                    }
                }))
            }
            Variant::TypeDefinition(definition) => {
                EntityKind::Type(self.type_definition(definition).into())
            }
            Variant::ComdatDefinition(comdat) => EntityKind::Comdat(
                self.name(comdat.name()),
                word(comdat.selection().text()).unwrap_or(Selection::Any),
            ),
            Variant::AttributeGroup(group) => {
                name_span = self.span(group.id());
                let attributes = group.attributes().map(|it| self.attribute(it)).collect();
                EntityKind::AttributeGroup(self.id(group.id()), attributes)
            }
            Variant::ModuleSetting(setting) => self.setting(setting),
            Variant::AnyUseListOrder(order) => {
                EntityKind::UseListOrder(self.use_list_order(order).into())
            }
            Variant::SummaryEntry(entry) => {
                let field = self.summary_element(entry.field().into());
                EntityKind::Summary(self.id(entry.id()), Some(field.into()))
            }
            Variant::Error(error) => {
                is_broken = true;
                name_in_broken_entity(error).map_or(EntityKind::Unknown, |name| {
                    name_span = self.span(name);
                    self.broken_entity(error, name)
                })
            }
        };
        if let EntityKind::Global(global) = &kind {
            name_span = global.name_span;
        }
        Entity { span: self.span(node), name_span, is_broken, kind }
    }

    fn broken_entity(&mut self, node: ast::Error<'a>, name: ast::ErrorToken<'a>) -> EntityKind {
        match name.kind() {
            Kind::GlobalName => EntityKind::Global(self.unknown_global(node, name).into()),
            Kind::LocalName => EntityKind::Type(
                TypeDefinition { name: self.name(name), body: None, alias: None }.into(),
            ),
            Kind::ComdatName => EntityKind::Comdat(self.name(name), Selection::Any),
            Kind::GroupId => EntityKind::AttributeGroup(self.id(name), Box::default()),
            Kind::SummaryId => EntityKind::Summary(self.id(name), None),
            Kind::MetadataName => {
                EntityKind::NamedMetadata(metadata_name(name.text()), Box::default())
            }
            Kind::MetadataId => {
                // Keeping the kind means that most users of the node need not be checked again.
                let kind = match node.metadata_node_start() {
                    Some(start) if let Some(name) = ast::MetadataName::cast(start.syntax()) => {
                        node_kind(name)
                    }
                    Some(start) if start.text() == b"!" => NodeKind::Tuple,
                    _ => NodeKind::Unknown,
                };
                let (span, is_distinct) = (self.span(node), node.has_keyword("distinct"));
                let operands = Box::default();
                EntityKind::Node(
                    self.id(name),
                    MetadataNode { kind, span, is_distinct, is_broken: true, operands },
                )
            }
            _ => EntityKind::Unknown,
        }
    }

    fn setting(&mut self, node: ast::ModuleSetting) -> EntityKind {
        let setting = match node.name().text() {
            b"asm" => return self.module_assembly(node),
            b"triple" => Setting::Triple,
            b"datalayout" => Setting::DataLayout,
            _ => Setting::SourceFilename,
        };
        EntityKind::Setting(setting, self.spanned_string(node.first_string()))
    }

    fn module_assembly(&mut self, node: ast::ModuleSetting) -> EntityKind {
        let strings = node.strings();
        if let Some(properties) = node.assembly_properties() {
            self.require_feature(Feature::AssemblyProperties, properties);
            for label in properties.labels() {
                let name = label.name();
                if !matches!(name.trim_with(|it| it == '"'), b"target_features" | b"target_cpu") {
                    let message = format!(
                        "'module asm' has no property '{}'; it has target_features and target_cpu",
                        name.as_bstr()
                    );
                    self.report_error(LoweringErrorKind::Keyword, label, message);
                }
            }
        } else if let Some(second) = strings.clone().nth(1) {
            self.require_feature(Feature::MultipleAssemblyStrings, second);
        }
        let lines: Vec<_> = strings.map(|string| self.spanned_string(string)).collect();
        let assembly = match &lines[..] {
            [first, .., last] => Spanned {
                value: StringLiteral::new(&bstr::join("\n", lines.iter().map(|line| line.bytes()))),
                span: first.span.to(last.span),
            },
            _ => self.spanned_string(node.first_string()),
        };
        EntityKind::Setting(Setting::Assembly, assembly)
    }

    fn type_definition(&mut self, node: ast::TypeDefinition) -> TypeDefinition {
        let (body, alias) = match node.ty() {
            None => (None, None),
            Some(ty) if ast::AnyStructType::can_cast(ty.kind()) => {
                (Some(self.spanned_type(ty)), None)
            }
            // The environment is made from aliases, so an alias must not depend on it.
            Some(ty) => {
                let outer = std::mem::replace(&mut self.environment, Environment::empty());
                let alias = self.aliased_type(ty);
                self.environment = outer;
                (None, Some(alias))
            }
        };
        TypeDefinition { name: self.name(node.name()), body, alias }
    }

    pub(super) fn use_list_order(&mut self, node: ast::AnyUseListOrder<'a>) -> UseListOrder {
        let (value, block) = match node.variant() {
            ast::UseListOrderVariant::UseListOrder(order) => {
                (self.typed_value(order.value()), None)
            }
            ast::UseListOrderVariant::BlockUseListOrder(order) => {
                self.require_feature(Feature::BlockUseListOrders, node.keyword());
                let function = self.implied_operand(Type::UNKNOWN, order.function().into());
                (function, Some(self.spanned_name(order.block())))
            }
        };
        let indices = node.indices().filter_map(|literal| {
            let index = self.unsigned(literal, u32::MAX.into(), "an index")?;
            Some(self.spanned(literal, index))
        });
        UseListOrder { value, block, indices: indices.collect(), span: self.span(node) }
    }
}

/// The token that an entity which did not parse would have defined.
fn name_in_broken_entity(node: ast::Error) -> Option<ast::ErrorToken> {
    let first = node.first_token()?;
    match first.kind() {
        Kind::Keyword if first.text() == b"attributes" => node.find_token(Kind::GroupId),
        Kind::Keyword if first.text() == b"declare" => node.find_token(Kind::GlobalName),
        // An instruction outside a function defines nothing.
        Kind::Keyword if first.text() == b"tail" || word::<Opcode>(first.text()).is_some() => None,
        // A misspelling of `declare` or `define`.
        Kind::Keyword | Kind::Word => node
            .find_token(Kind::GlobalName)
            .filter(|name| name.next_token().is_none_or(|next| next.text() == b"(")),
        Kind::LocalName if !node.has_keyword("type") => None,
        _ => Some(first),
    }
}

fn metadata_name(token: &[u8]) -> Name {
    Name::Text(unescape(&token[1..]).into())
}
