//! Lowers types, and rejects those that cannot exist.

use llvet_ir::{Feature, Opcode, Spanned, Type, TypeKind, unescape};
use llvet_syntax::Kind;
use llvet_syntax::ast::{self, AstNode};

use super::{Lowerer, LoweringErrorKind, decimal, unsigned, word};
use crate::Environment;
use crate::long_lists::estimate_length;

const MAX_INTEGER_BITS: u64 = 1 << 23;
const MAX_ADDRESS_SPACE: u64 = (1 << 24) - 1;
/// Bounds the cost of hashing the text of nested types.
const MAX_SHARED_TYPE_BYTES: usize = 256;

impl Lowerer<'_> {
    pub(super) fn spanned_type(&mut self, node: ast::Type) -> Spanned<Type> {
        let ty = self.ty(node);
        self.spanned(node, ty)
    }

    /// The type that an instruction names besides those of its operands.
    pub(super) fn explicit_type(&mut self, opcode: Opcode, node: ast::Type) -> Spanned<Type> {
        let mut ty = self.ty(node);
        if ty == Type::VOID && opcode != Opcode::Ret && !opcode.is_call() {
            ty = self.invalid(node, format!("'{opcode}' needs the type of a value, not 'void'"));
        } else if ty.is_function() && !opcode.is_call() && opcode != Opcode::GetElementPtr {
            let message = format!(
                "a function type is not a value type for '{opcode}'; use 'ptr' for its address"
            );
            ty = self.invalid(node, message);
        }
        self.spanned(node, ty)
    }

    /// The type that an alias denotes.
    pub(super) fn aliased_type(&mut self, node: ast::Type) -> Spanned<Type> {
        let has_suffix = matches!(node.kind(), Kind::TypedPointerType | Kind::FunctionType);
        if has_suffix && matches!(node.text(), [b'{' | b'<', ..]) {
            let message = "a definition that starts with '{' or '<' ends at the closing bracket";
            self.report_error(LoweringErrorKind::Type, node, message.into());
        }
        let ty = self.component_type(node, "given a name", |ty| ty != Type::VOID);
        self.spanned(node, ty)
    }

    /// The common kinds avoid the large stack frame of [`Self::build_type`].
    #[inline]
    pub(super) fn ty(&mut self, node: ast::Type) -> Type {
        match node.variant() {
            ast::TypeVariant::IntegerType(_) => {
                self.type_with_width(node, "an integer", Type::integer)
            }
            ast::TypeVariant::PointerType(pointer) if !self.keeps_pointees => {
                self.pointer(pointer.address_space())
            }
            _ => self.lower_uncommon_type(node),
        }
    }

    #[inline(never)]
    fn lower_uncommon_type(&mut self, node: ast::Type) -> Type {
        let ty = self.build_type(node);
        if node.kind() != Kind::NamedType && is_restricted(&ty) {
            self.side_tables.restricted_types.push(self.spanned(node, ty.clone()));
        }
        ty
    }

    fn build_type(&mut self, node: ast::Type) -> Type {
        use ast::TypeVariant as Variant;
        match node.variant() {
            Variant::VoidType(_) => Type::VOID,
            Variant::MetadataType(_) => Type::METADATA,
            Variant::IntegerType(_) => self.ty(node),
            Variant::ByteType(_) => self.type_with_width(node, "a byte", Type::byte),
            Variant::PrimitiveType(_) => match node.text() {
                b"label" => Type::LABEL,
                b"token" => Type::TOKEN,
                b"x86_amx" => Type::X86_AMX,
                b"x86_mmx" => Type::X86_MMX,
                float => word(float).map_or(Type::UNKNOWN, Type::float),
            },
            // With `keeps_pointees`, as `ty` lowers the others.
            Variant::PointerType(_) => Type::UNKNOWN,
            Variant::TypedPointerType(pointer) => self.typed_pointer(pointer),
            Variant::NamedType(named) => {
                let named = self
                    .share_type(node, |this| Type::new(TypeKind::Named(this.name(named.name()))));
                let TypeKind::Named(name) = named.kind() else { unreachable!("it is a name") };
                let alias = self.environment.alias(name);
                self.side_tables.type_uses.push(self.spanned(node, named.clone()));
                // The environment has an alias without its pointees.
                alias.map_or(
                    named,
                    |alias| if self.keeps_pointees { Type::UNKNOWN } else { alias.clone() },
                )
            }
            Variant::ArrayType(array) => self.share_type(node, |this| this.array_type(array)),
            Variant::VectorType(vector) => self.vector(vector),
            Variant::AnyStructType(list) => self.share_type(node, |this| this.struct_type(list)),
            Variant::FunctionType(function) => self.function_type(function),
            Variant::TargetType(target) => self.target(target),
        }
    }

    /// The result of `lower`, or the type that it returned for an earlier node with the same text.
    fn share_type(&mut self, node: ast::Type, lower: impl FnOnce(&mut Self) -> Type) -> Type {
        let text = &self.strings.item_text()[self.span(node).in_item()];
        if text.len() > MAX_SHARED_TYPE_BYTES {
            return lower(self);
        }
        if let Some(ty) = self.shared_types.get(text) {
            return ty.clone();
        }
        let entry_count = self.side_tables.count_lowered();
        let ty = lower(self);
        // Each occurrence needs its own entries in the side tables.
        if self.side_tables.count_lowered() == entry_count {
            self.shared_types.insert(text, ty.clone());
        }
        ty
    }

    fn array_type(&mut self, node: ast::ArrayType) -> Type {
        let length = self.unsigned(node.length(), u64::MAX, "the length of an array");
        let element = self.component_type(node.element(), "an element of an array", |ty| {
            is_field(ty) && ty != Type::X86_AMX
        });
        length.map_or(Type::UNKNOWN, |length| Type::array(length, element))
    }

    fn struct_type(&mut self, node: ast::AnyStructType) -> Type {
        let mut fields = self.field_types(node);
        self.lower_list_chunks(
            node.syntax(),
            |this, tree| this.field_types(ast::AnyStructType::from_root(tree)),
            |mut chunk, chunk_count| {
                fields.reserve_exact(estimate_length(chunk.len(), chunk_count));
                fields.append(&mut chunk);
            },
        );
        Type::new(TypeKind::Struct { fields: fields.into(), packed: node.is_packed() })
    }

    fn field_types(&mut self, node: ast::AnyStructType) -> Vec<Type> {
        let mut fields = Vec::with_capacity(node.fields().count());
        let lower = |field| self.component_type(field, "a field of a struct", is_field);
        fields.extend(node.fields().map(lower));
        fields
    }

    fn function_type(&mut self, node: ast::FunctionType) -> Type {
        let result = self.result_type(node.result());
        let is_named =
            |name: &ast::LocalName| !matches!(name.text(), [_, b'0'..=b'9', ..] | b"%\"\"");
        if let Some(name) = node.parameter_names().find(is_named) {
            let message = "the parameters of a function type have no names";
            self.report_error(LoweringErrorKind::Type, name, message.into());
        }
        let parameters = node.parameters().map(|parameter| self.parameter_type(parameter));
        Type::function(result, parameters, node.ellipsis().is_some())
    }

    pub(super) fn result_type(&mut self, node: ast::Type) -> Type {
        self.component_type(node, "the result of a function", |ty| {
            !ty.is_function() && ty != Type::LABEL && ty != Type::METADATA
        })
    }

    pub(super) fn parameter_type(&mut self, node: ast::Type) -> Type {
        self.component_type(node, "the type of a parameter", |ty| {
            !ty.is_function() && ty != Type::VOID
        })
    }

    /// The number in `addrspace(…)`; `None` if it has been reported.
    pub(super) fn address_space(&mut self, node: ast::AddressSpace) -> Option<u32> {
        match node.value().variant() {
            ast::AddressSpaceVariant::IntegerLiteral(literal) => {
                let number = unsigned(literal.text()).and_then(|number| u32::try_from(number).ok());
                if number.is_some_and(|number| u64::from(number) > MAX_ADDRESS_SPACE) {
                    self.require_feature(Feature::WideAddressSpaces, literal);
                    return number;
                }
                self.unsigned(literal, MAX_ADDRESS_SPACE, "an address space").map(|n| n as u32)
            }
            ast::AddressSpaceVariant::String(name) => self.named_address_space(name),
        }
    }

    fn named_address_space(&mut self, name: ast::String) -> Option<u32> {
        let feature = match name.contents() {
            [] => Feature::DescribedAddressSpaces,
            _ => Feature::SymbolicAddressSpaces,
        };
        self.require_feature(feature, name);
        let number = self.environment.address_space(&unescape(name.contents()));
        if number.is_none() {
            let message = "expected a number, \"A\", \"G\", \"P\" or a name from the data layout";
            self.report_error(LoweringErrorKind::Number, name, message.into());
        }
        number
    }

    #[inline]
    fn type_with_width(&mut self, node: ast::Type, noun: &str, create: fn(u32) -> Type) -> Type {
        match decimal(&node.text()[1..]) {
            Some(bits @ 1..=MAX_INTEGER_BITS) => create(bits as u32),
            _ => self.report_invalid_width(node, noun),
        }
    }

    #[cold]
    fn report_invalid_width(&mut self, node: ast::Type, noun: &str) -> Type {
        self.invalid(node, format!("{noun} type has 1 to {MAX_INTEGER_BITS} bits"))
    }

    #[inline]
    fn pointer(&mut self, address_space: Option<ast::AddressSpace>) -> Type {
        match address_space {
            Some(space) => self.address_space(space).map_or(Type::UNKNOWN, Type::pointer),
            None => Type::PTR,
        }
    }

    fn typed_pointer(&mut self, node: ast::TypedPointerType) -> Type {
        let pointee = node.pointee();
        if pointee.kind() == Kind::PointerType {
            return self.invalid(node, "'ptr' is a pointer already, so it takes no '*'".into());
        }
        let target = self.ty(pointee);
        if !is_pointee(&target) {
            return self.invalid(node, format!("there is no pointer to '{target}'; use 'ptr'"));
        }
        let space = self.pointer(node.address_space()).address_space();
        space.map_or(Type::UNKNOWN, |space| self.pointer_to(&target, space))
    }

    pub(super) fn pointer_to(&self, pointee: &Type, space: u32) -> Type {
        match self.keeps_pointees {
            false => Type::pointer(space),
            true if is_pointee(pointee) => Type::typed_pointer(pointee.clone(), space),
            true => Type::UNKNOWN,
        }
    }

    fn vector(&mut self, node: ast::VectorType) -> Type {
        let (scalable, length) = (node.vscale_keyword().is_some(), node.length());
        let lanes = self.unsigned(length, u32::MAX.into(), "the length of a vector");
        // Inside an alias, other aliases have not been replaced yet.
        let is_in_alias = std::ptr::eq(self.environment, Environment::empty());
        let element =
            self.component_type(node.element(), "a lane of a vector", |ty| match ty.kind() {
                TypeKind::Target { .. } => true,
                TypeKind::Named(_) => is_in_alias,
                _ => ty.is_integer() || ty.is_byte() || ty.is_float() || ty.is_pointer(),
            });
        match lanes {
            Some(0) => self.invalid(length, "a vector needs at least one lane".into()),
            Some(lanes) => Type::vector(lanes as u32, scalable, element),
            None => Type::UNKNOWN,
        }
    }

    fn target(&mut self, node: ast::TargetType) -> Type {
        let name = unescape(node.name().contents()).into();
        let types = node.type_parameters().map(|ty| self.ty(ty)).collect();
        let integers: Option<_> = node
            .integer_parameters()
            .map(|integer| self.unsigned(integer, u32::MAX.into(), "a parameter").map(|n| n as u32))
            .collect();
        integers
            .map_or(Type::UNKNOWN, |integers| Type::new(TypeKind::Target { name, types, integers }))
    }

    /// A type inside another, which must be valid for its `role`.
    fn component_type(
        &mut self,
        node: ast::Type,
        role: &str,
        is_valid: impl Fn(&Type) -> bool,
    ) -> Type {
        let ty = self.ty(node);
        if ty.is_unknown() || is_valid(&ty) {
            return ty;
        }
        self.invalid(node, format!("'{ty}' cannot be {role}"))
    }

    fn invalid<'n>(&mut self, node: impl AstNode<'n>, message: String) -> Type {
        self.report_error(LoweringErrorKind::Type, node, message);
        Type::UNKNOWN
    }
}

#[inline]
fn is_restricted(ty: &Type) -> bool {
    match ty.kind() {
        TypeKind::X86Mmx | TypeKind::Byte(_) | TypeKind::Target { .. } => true,
        TypeKind::Array { element, .. } => {
            matches!(element.kind(), TypeKind::Vector { scalable: true, .. } | TypeKind::Named(_))
        }
        TypeKind::Vector { element, .. } => {
            matches!(element.kind(), TypeKind::Target { .. } | TypeKind::Named(_))
        }
        TypeKind::Function { parameters, .. } => {
            parameters.iter().any(|ty| matches!(ty.kind(), TypeKind::Label | TypeKind::Named(_)))
        }
        _ => false,
    }
}

fn is_pointee(ty: &Type) -> bool {
    use TypeKind::{Label, Metadata, Token, Void, X86Amx};
    !matches!(ty.kind(), Void | Label | Metadata | Token | X86Amx)
}

fn is_field(ty: &Type) -> bool {
    !ty.is_function() && ![Type::VOID, Type::LABEL, Type::METADATA, Type::TOKEN].contains(ty)
}
