//! The top-level entities of a module.

use std::sync::LazyLock;

use crate::{
    Attachment, Attribute, AttributeLists, CallingConvention, DllStorage, Linkage, MetadataNode,
    MetadataOperand, Name, Operand, Preemption, Sanitizer, Selection, Span, Spanned, StringLiteral,
    SummaryElement, ThreadLocalMode, Type, UnnamedAddress, UseListOrder, Visibility,
};

/// An entity that did not parse still defines its name, with as little content as its kind allows.
#[derive(Debug)]
pub struct Entity {
    pub span: Span,
    /// Its name with the sigil, or else its first word.
    pub name_span: Span,
    pub is_broken: bool,
    pub kind: EntityKind,
}

#[derive(Debug)]
pub enum EntityKind {
    /// The strings of one `module asm` are joined by newlines, and their span covers them all.
    Setting(Setting, Spanned<StringLiteral>),
    Type(Box<TypeDefinition>),
    Comdat(Name, Selection),
    Global(Box<Global>),
    AttributeGroup(u32, Box<[Attribute]>),
    Node(u32, MetadataNode),
    NamedMetadata(Name, Box<[MetadataOperand]>),
    UseListOrder(Box<UseListOrder>),
    /// The number of a ThinLTO summary entry, and its one field unless that did not parse.
    Summary(u32, Option<Box<SummaryElement>>),
    /// Text that defines nothing that could be recognised.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Setting {
    SourceFilename,
    Triple,
    DataLayout,
    Assembly,
}

#[derive(Debug)]
pub struct TypeDefinition {
    pub name: Name,
    /// A literal struct; `None` for an opaque type and for an alias.
    pub body: Option<Spanned<Type>>,
    /// Any other type makes the name an alias, which lowering replaces wherever it is used.
    pub alias: Option<Spanned<Type>>,
}

/// A global variable, an alias, an ifunc or a function.
#[derive(Debug)]
pub struct Global {
    pub name: Name,
    pub name_span: Span,
    pub span: Span,
    /// The global's value type. For a function, its function type at the span of its result.
    pub value_type: Spanned<Type>,
    /// The pointer type that its name has as an operand.
    pub ty: Type,
    pub qualifiers: Qualifiers,
    pub attachments: Vec<Attachment>,
    pub kind: GlobalKind,
}

#[derive(Debug)]
pub enum GlobalKind {
    Variable {
        is_constant: bool,
        initializer: Option<Operand>,
        attributes: Vec<Attribute>,
    },
    Alias(Operand),
    IFunc(Operand),
    Function(Box<Function>),
    /// It did not parse, and has no body. Its types are unknown.
    Unknown,
}

/// The optional qualifiers of a global, each with its span.
#[derive(Debug, Default)]
pub struct Qualifiers {
    pub linkage: Option<Spanned<Linkage>>,
    pub preemption: Option<Spanned<Preemption>>,
    pub visibility: Option<Spanned<Visibility>>,
    pub unnamed_address: Option<Spanned<UnnamedAddress>>,
    /// A bare `comdat` has the global's own name.
    pub comdat: Option<Spanned<Name>>,
    /// A function's alignment is among its attributes instead.
    pub alignment: Option<Spanned<u64>>,
    pub rare: Option<Box<RareQualifiers>>,
}

/// The qualifiers that few globals have.
#[derive(Debug, Default)]
pub struct RareQualifiers {
    pub dll_storage: Option<Spanned<DllStorage>>,
    pub thread_local: Option<Spanned<ThreadLocalMode>>,
    pub address_space: Option<Spanned<u32>>,
    pub externally_initialized: Option<Span>,
    pub section: Option<Spanned<StringLiteral>>,
    pub partition: Option<Spanned<StringLiteral>>,
    pub code_model: Option<Spanned<StringLiteral>>,
    /// The number in a function's `prefalign(…)`.
    pub preferred_alignment: Option<Spanned<u64>>,
    pub gc: Option<Spanned<StringLiteral>>,
    pub sanitizers: Vec<Spanned<Sanitizer>>,
}

#[derive(Debug)]
pub struct Function {
    pub convention: Option<Spanned<CallingConvention>>,
    pub parameters: Vec<Parameter>,
    /// The parameter list with its parentheses.
    pub parameters_span: Span,
    pub ellipsis: Option<Span>,
    pub attributes: AttributeLists,
    pub prefix: Option<Box<Operand>>,
    pub prologue: Option<Box<Operand>>,
    pub personality: Option<Box<Operand>>,
    /// The body with its braces; `View::body` lowers it.
    pub body: Option<Span>,
    /// The body ends in its closing brace.
    pub is_closed: bool,
    /// The header did not parse: the types are unknown, the parameters are the local names that
    /// occur in it, and nothing may be concluded from what it lacks.
    pub is_broken: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub ty: Spanned<Type>,
    pub name: Option<Span>,
    pub span: Span,
}

impl Qualifiers {
    pub fn rare(&self) -> &RareQualifiers {
        static NONE: LazyLock<RareQualifiers> = LazyLock::new(RareQualifiers::default);
        self.rare.as_deref().unwrap_or(&NONE)
    }

    pub fn rare_mut(&mut self) -> &mut RareQualifiers {
        self.rare.get_or_insert_default()
    }
}

impl Function {
    pub fn empty(name: Span) -> Self {
        Self {
            convention: None,
            parameters: Vec::new(),
            parameters_span: name.after(),
            ellipsis: None,
            attributes: AttributeLists::default(),
            prefix: None,
            prologue: None,
            personality: None,
            body: None,
            is_closed: false,
            is_broken: false,
        }
    }

    /// The explicit calling convention, or else the C convention.
    pub fn calling_convention(&self) -> CallingConvention {
        self.convention.map(|it| it.value).unwrap_or_default()
    }
}

impl Global {
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn linkage(&self) -> Linkage {
        self.qualifiers.linkage.map_or(Linkage::External, |linkage| linkage.value)
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.kind, GlobalKind::Unknown) || self.function().is_some_and(|f| f.is_broken)
    }

    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable { initializer, .. } => initializer.is_none(),
            GlobalKind::Function(function) => function.body.is_none(),
            _ => false,
        }
    }

    /// Whether the linker takes it from another module.
    pub fn is_defined_elsewhere(&self) -> bool {
        self.is_declaration() || self.linkage() == Linkage::AvailableExternally
    }

    /// Its initializer, aliasee or resolver, or a function's prefix, prologue and personality.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        let operands = match &self.kind {
            GlobalKind::Variable { initializer, .. } => [initializer.as_ref(), None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
            GlobalKind::Function(function) => {
                [&function.prefix, &function.prologue, &function.personality].map(Option::as_deref)
            }
            GlobalKind::Unknown => [None; 3],
        };
        operands.into_iter().flatten()
    }
}

impl Entity {
    pub fn global(&self) -> Option<&Global> {
        match &self.kind {
            EntityKind::Global(global) => Some(global),
            _ => None,
        }
    }

    /// The span that other entities can depend on: everything except a function's body.
    pub fn head(&self) -> Span {
        let body = self.global().and_then(Global::function).and_then(|function| function.body);
        Span { end: body.map_or(self.span.end, |body| body.start), ..self.span }
    }

    /// The metadata that appears directly in it, outside a function's body.
    pub fn metadata(&self) -> impl Iterator<Item = &MetadataOperand> {
        let (operands, attachments): (&[_], &[Attachment]) = match &self.kind {
            EntityKind::Node(_, node) => (&node.operands, &[]),
            EntityKind::NamedMetadata(_, operands) => (operands, &[]),
            EntityKind::Global(global) => (&[], &global.attachments),
            _ => (&[], &[]),
        };
        operands.iter().chain(attachments.iter().map(|attachment| &attachment.node))
    }

    /// Applies [`Operand::walk`] to every operand outside a function's body.
    pub fn walk_operands<'a>(&'a self, visit: &mut impl FnMut(&'a Operand)) {
        match &self.kind {
            EntityKind::Global(global) => global.operands().for_each(|operand| operand.walk(visit)),
            EntityKind::UseListOrder(order) => order.value.walk(visit),
            _ => {}
        }
        self.metadata().for_each(|metadata| metadata.walk_values(visit));
    }
}
