//! Top-level entities.

use super::*;

define_nodes! {
    /// The root of [`crate::parse`].
    Module {
        many entities: Entity = all_from(0);
    }
    Entity(
        MetadataDefinition | NamedMetadata | TypeDefinition | ComdatDefinition | AttributeGroup
            | ModuleSetting | SummaryEntry | Error | Function | VariableOrAlias | AnyUseListOrder
            => EntityVariant
    ) {}
    /// `source_filename = "a.c"`, `target triple = "x86_64"` or `module asm "nop"`
    ModuleSetting {
        /// `source_filename`, `triple`, `datalayout` or `asm`.
        one name: Keyword = find_last();
        optional assembly_properties: AssemblyProperties = find();
        one first_string: String = find();
        many strings: String = filter_from(1);
    }
    /// `(target_cpu: "x86-64")`
    AssemblyProperties {
        many labels: Label = filter_from(0);
        many values: String = filter_from(0);
    }
    /// `%name = type { i32 }`
    TypeDefinition {
        one name: LocalName = nth(0);
        /// `None` for `opaque`.
        optional ty: Type = try_nth(2);
    }
    /// `$name = comdat any`
    ComdatDefinition {
        one name: ComdatName = nth(0);
        one selection: Keyword = nth(2);
    }
    /// `attributes #0 = { nounwind }`
    AttributeGroup {
        one id: GroupId = nth(1);
        many attributes: AnyAttribute = all_from(2);
    }

    GlobalVariable {}
    /// An alias or an ifunc.
    GlobalAlias {}
    VariableOrAlias(GlobalVariable | GlobalAlias) {
        one name: GlobalName = nth(0);
        /// Everything after the name. The grammar does not restrict the order of qualifiers.
        many parts: GlobalPart = all_from(1);
        flag is_constant: bool = has_keyword("constant");
        flag is_ifunc: bool = has_keyword("ifunc");
    }
    GlobalPart(
        TypedValue | ConstantExpression | Keyword | Alignment | Qualifier | AnyAttribute | Type
            => GlobalPartVariant
    ) {}

    FunctionDeclaration {}
    FunctionDefinition {}
    Function(FunctionDeclaration | FunctionDefinition) {
        /// If a definition has this, its only other part is the body.
        optional broken_header: Error = try_nth(0);
        optional name: GlobalName = find();
        many parts: FunctionPart = all_from(0);
        optional body: FunctionBody = find();
    }
    FunctionPart(
        Keyword | GlobalName | CallingConvention | Parameters | FunctionBody | ValueProperty | Error
            | AnyAttribute | Type | Qualifier => FunctionPartVariant
    ) {}
    /// The parenthesized list after a function's name.
    Parameters {
        many items: ParameterItem = all_from(0);
    }
    ParameterItem(Parameter | Ellipsis => ParameterItemVariant) {}
    /// `ptr nonnull %p`
    Parameter {
        one ty: Type = nth(0);
        many attributes: AnyAttribute = filter_from(1);
        optional name: LocalName = find();
    }

    /// A property of a variable, an alias or a function.
    Qualifier(
        Linkage | ExternalLinkage | Preemption | Visibility | DllStorage | UnnamedAddress
            | ThreadLocal | Marker | Sanitizer | Alignment | PreferredAlignment | AddressSpace
            | Comdat | StringProperty | Attachment => QualifierVariant
    ) {}
    Linkage {}
    ExternalLinkage {}
    Preemption {}
    Visibility {}
    DllStorage {}
    UnnamedAddress {}
    /// `thread_local` or `thread_local(localexec)`
    ThreadLocal {
        optional mode: Keyword = try_nth(1);
    }
    /// `externally_initialized`
    Marker {}
    Sanitizer {}
    /// `prefalign(16)`
    PreferredAlignment {
        one value: IntegerLiteral = nth(1);
    }
    /// `comdat` or `comdat($name)`
    Comdat {
        optional name: ComdatName = nth(1);
    }
    /// `section ".text"` and the like.
    StringProperty {
        one keyword: Keyword = nth(0);
        one value: String = nth(1);
    }
    /// `personality ptr @f` and the like.
    ValueProperty {
        one keyword: Keyword = nth(0);
        one value: TypedValue = nth(1);
    }
}

impl<'a> Function<'a> {
    #[inline]
    pub fn parts_before_name(self) -> impl Iterator<Item = FunctionPart<'a>> {
        self.parts().take_while(|part| part.kind() != Kind::GlobalName)
    }

    #[inline]
    pub fn parts_after_parameters(self) -> impl Iterator<Item = FunctionPart<'a>> {
        let mut parts = self.parts();
        parts.find(|part| part.kind() == Kind::Parameters);
        parts
    }
}
