//! Lowers global variables, aliases and the headers of functions.

use bstr::BStr;
use llvet_ir::{
    Feature, Function, Global, GlobalKind, Name, Opcode, Operand, Parameter, Qualifiers, Span,
    ThreadLocalMode, Type, Value,
};
use llvet_syntax::Kind;
use llvet_syntax::ast::{self, AstNode};

use super::attributes::count_attributes;
use super::{Lowerer, LoweringErrorKind};

/// The order of the parts before a global's type, by kind of node.
const PREFIX_ORDER: [Kind; 7] = [
    Kind::Preemption,
    Kind::Visibility,
    Kind::DllStorage,
    Kind::ThreadLocal,
    Kind::UnnamedAddress,
    Kind::AddressSpace,
    Kind::Marker,
];

/// The order of the parts after a function's parameters, by their first word.
const SUFFIX_ORDER: [&[&str]; 12] = [
    &["unnamed_addr", "local_unnamed_addr"],
    &["addrspace"],
    ATTRIBUTES,
    &["section"],
    &["partition"],
    &["comdat"],
    &["align"],
    &["prefalign"],
    &["gc"],
    &["prefix"],
    &["prologue"],
    &["personality"],
];
const ATTRIBUTES: &[&str] = &[];

/// The expressions that are the target of an alias without a type before them.
const UNTYPED_TARGETS: [Opcode; 4] =
    [Opcode::BitCast, Opcode::AddrSpaceCast, Opcode::IntToPtr, Opcode::GetElementPtr];

impl<'a> Lowerer<'a> {
    pub(super) fn variable_or_alias(&mut self, node: ast::VariableOrAlias<'a>) -> Global {
        use ast::GlobalPartVariant as Variant;
        let mut global = self.unknown_global(node, node.name());
        let (mut operand, mut attributes) = (None, Vec::new());
        let is_alias = node.kind() == Kind::GlobalAlias;
        self.check_order(node.parts(), prefix_rank);
        let text_between = |start: u32, end: u32| {
            let base = node.range().start;
            &node.text()[(start - base) as usize..(end - base) as usize]
        };
        let mut previous_end = node.range().start;
        for part in node.parts() {
            match part.variant() {
                Variant::TypedValue(value) if is_alias || self.keeps_pointees => {
                    operand = Some(self.typed_value(value))
                }
                Variant::TypedValue(value) => operand = Some(self.lower_initializer(value)),
                Variant::ConstantExpression(target) => operand = Some(self.untyped_target(target)),
                // Without a comma before it, `align` is one of the attributes at the end.
                Variant::Alignment(alignment) => {
                    if text_between(previous_end, alignment.range().start).contains(&b',') {
                        self.qualifier(&mut global, alignment.into());
                    } else {
                        attributes.push(self.attribute(alignment.into()));
                    }
                }
                Variant::AnyAttribute(attribute) => attributes.push(self.attribute(attribute)),
                Variant::Type(ty) => global.value_type = self.spanned_type(ty),
                Variant::Qualifier(qualifier) => self.qualifier(&mut global, qualifier),
                Variant::Keyword(_) => {}
            }
            previous_end = part.range().end;
        }
        let space = global.qualifiers.rare().address_space.map_or(0, |space| space.value);
        let value_type =
            operand.as_ref().map_or(&global.value_type.value, |initializer| &initializer.ty);
        global.ty = self.pointer_to(value_type, space);
        global.kind = match operand {
            Some(target) if is_alias => {
                let space = target.ty.address_space().filter(|_| target.ty.is_pointer());
                let value_type = &global.value_type.value;
                global.ty = space.map_or(Type::UNKNOWN, |space| self.pointer_to(value_type, space));
                if node.is_ifunc() { GlobalKind::IFunc(target) } else { GlobalKind::Alias(target) }
            }
            initializer => {
                if let Some(Operand { ty, type_span, .. }) = &initializer {
                    (global.value_type.value, global.value_type.span) = (ty.clone(), *type_span);
                }
                let is_constant = node.is_constant();
                GlobalKind::Variable { is_constant, initializer, attributes }
            }
        };
        global
    }

    /// The target of an alias or ifunc that has no type annotation.
    fn untyped_target(&mut self, node: ast::ConstantExpression<'a>) -> Operand {
        let mut target = self.implied_operand(Type::UNKNOWN, node.into());
        if let Value::Expression(expression) = &target.value {
            target.ty = expression.ty.clone();
            if expression.ty.is_pointer() && !UNTYPED_TARGETS.contains(&expression.opcode) {
                let message = format!("expected the type '{}' before this", target.ty);
                self.report_error(LoweringErrorKind::Keyword, node.opcode(), message);
            }
        }
        target
    }

    pub(super) fn function(&mut self, node: ast::Function<'a>) -> Global {
        use ast::FunctionPartVariant as Variant;
        let name = node.name().expect("a header that parsed has a name");
        let mut global = self.unknown_global(node, name);
        let mut function = Function::empty(global.name_span);
        function.attributes.all = Vec::with_capacity(count_attributes(node.syntax()));
        self.check_order(node.parts_before_name(), prefix_rank);
        self.check_suffix_order(node.parts_after_parameters());
        for part in node.parts() {
            match part.variant() {
                Variant::CallingConvention(convention) => {
                    function.convention = Some(self.calling_convention(convention));
                }
                Variant::Parameters(parameters) => self.parameters(&mut function, parameters),
                Variant::FunctionBody(body) => self.attach_body(&mut function, body),
                Variant::ValueProperty(property) => {
                    let slot = match property.keyword().text() {
                        b"prefix" => &mut function.prefix,
                        b"prologue" => &mut function.prologue,
                        _ => &mut function.personality,
                    };
                    *slot = Some(self.typed_value(property.value()).into());
                }
                Variant::AnyAttribute(attribute) => {
                    function.attributes.push(self.attribute(attribute))
                }
                Variant::Type(ty) => {
                    let result = self.result_type(ty);
                    global.value_type = self.spanned(ty, result);
                }
                Variant::Qualifier(qualifier) => self.qualifier(&mut global, qualifier),
                Variant::Keyword(_) | Variant::GlobalName(_) | Variant::Error(_) => {}
            }
        }
        let parameters = function.parameters.iter().map(|parameter| parameter.ty.value.clone());
        global.value_type.value =
            Type::function(global.value_type.value, parameters, function.ellipsis.is_some());
        let space = global.qualifiers.rare().address_space.map(|space| space.value);
        global.ty = self
            .pointer_to(&global.value_type.value, space.unwrap_or(self.environment.program_space));
        global.kind = GlobalKind::Function(function.into());
        global
    }

    pub(super) fn function_with_broken_header(
        &mut self,
        node: ast::Function<'a>,
        header: ast::Error<'a>,
    ) -> Global {
        let mut global = match header.find_token(Kind::GlobalName) {
            Some(name) => self.unknown_global(node, name),
            None => {
                let keyword = header.first_token().expect("a header starts with 'define'");
                self.blank_global(node, "".into(), self.span(keyword))
            }
        };
        let mut function = Function::empty(global.name_span);
        function.is_broken = true;
        node.body().into_iter().for_each(|body| self.attach_body(&mut function, body));
        // A name that ends its parameter is not a type.
        let ends_parameter = |token: &ast::ErrorToken| {
            token.next_token().is_none_or(|next| matches!(next.text(), b"," | b")" | b"{"))
        };
        function.parameters = header
            .tokens()
            .filter(|token| token.kind() == Kind::LocalName && ends_parameter(token))
            .map(|token| {
                let span = self.span(token);
                Parameter { ty: self.spanned(token, Type::UNKNOWN), name: Some(span), span }
            })
            .collect();
        global.kind = GlobalKind::Function(function.into());
        global
    }

    pub(super) fn unknown_global(
        &mut self,
        node: impl AstNode<'a>,
        name: impl AstNode<'a>,
    ) -> Global {
        let lowered = self.name(name);
        self.blank_global(node, lowered, self.span(name))
    }

    fn attach_body(&self, function: &mut Function, body: ast::FunctionBody) {
        (function.body, function.is_closed) = (Some(self.span(body)), body.text().ends_with(b"}"));
    }

    fn blank_global(&self, node: impl AstNode<'a>, name: Name, name_span: Span) -> Global {
        Global {
            name,
            name_span,
            span: self.span(node),
            value_type: crate::Spanned { value: Type::UNKNOWN, span: name_span },
            ty: Type::UNKNOWN,
            qualifiers: Qualifiers::default(),
            attachments: Vec::new(),
            kind: GlobalKind::Unknown,
        }
    }

    fn parameters(&mut self, function: &mut Function, list: ast::Parameters) {
        function.parameters_span = self.span(list);
        function.parameters = Vec::with_capacity(list.items().count());
        function.attributes.end_list();
        for item in list.items() {
            match item.variant() {
                ast::ParameterItemVariant::Parameter(parameter) => {
                    self.parameter(function, parameter)
                }
                ast::ParameterItemVariant::Ellipsis(ellipsis) => {
                    function.ellipsis = Some(self.span(ellipsis))
                }
            }
        }
    }

    fn parameter(&mut self, function: &mut Function, node: ast::Parameter) {
        let ty = self.parameter_type(node.ty());
        for attribute in node.attributes() {
            function.attributes.push(self.attribute(attribute));
        }
        function.attributes.end_list();
        let name = node.name().inspect(|&name| self.check_name(name, &name.text()[1..]));
        function.parameters.push(Parameter {
            ty: self.spanned(node.ty(), ty),
            name: name.map(|name| self.span(name)),
            span: self.span(node),
        });
    }

    fn qualifier(&mut self, global: &mut Global, node: ast::Qualifier<'a>) {
        use ast::QualifierVariant as Variant;
        let qualifiers = &mut global.qualifiers;
        let span = self.span(node);
        match node.variant() {
            Variant::Linkage(_) | Variant::ExternalLinkage(_) => {
                qualifiers.linkage = self.keyword(node)
            }
            Variant::Preemption(_) => qualifiers.preemption = self.keyword(node),
            Variant::Visibility(_) => qualifiers.visibility = self.keyword(node),
            Variant::DllStorage(_) => qualifiers.rare_mut().dll_storage = self.keyword(node),
            Variant::UnnamedAddress(_) => qualifiers.unnamed_address = self.keyword(node),
            Variant::ThreadLocal(thread_local) => {
                let mode = thread_local.mode().and_then(|mode| super::word(mode.text()));
                qualifiers.rare_mut().thread_local =
                    Some(self.spanned(node, mode.unwrap_or(ThreadLocalMode::GeneralDynamic)));
            }
            Variant::Marker(_) => qualifiers.rare_mut().externally_initialized = Some(span),
            Variant::Sanitizer(_) => qualifiers.rare_mut().sanitizers.extend(self.keyword(node)),
            Variant::Alignment(alignment) => self.alignment(&mut qualifiers.alignment, alignment),
            Variant::PreferredAlignment(alignment) => {
                self.require_feature(Feature::PreferredAlignments, node);
                self.align(&mut qualifiers.rare_mut().preferred_alignment, alignment.value());
            }
            Variant::AddressSpace(space) => {
                qualifiers.rare_mut().address_space =
                    self.address_space(space).map(|number| self.spanned(node, number));
            }
            Variant::Comdat(comdat) => {
                qualifiers.comdat = Some(match comdat.name() {
                    Some(name) => self.spanned_name(name),
                    None => self.spanned(node, global.name.clone()),
                });
            }
            Variant::StringProperty(property) => {
                let slot = match property.keyword().text() {
                    b"section" => &mut qualifiers.rare_mut().section,
                    b"partition" => &mut qualifiers.rare_mut().partition,
                    b"code_model" => &mut qualifiers.rare_mut().code_model,
                    _ => &mut qualifiers.rare_mut().gc,
                };
                *slot = Some(self.spanned_string(property.value()));
            }
            Variant::Attachment(attachment) => global.attachments.push(self.attachment(attachment)),
        }
    }

    fn check_suffix_order(&mut self, parts: impl Iterator<Item = ast::FunctionPart<'a>>) {
        let attributes = SUFFIX_ORDER.iter().position(|words| words.is_empty());
        let mut is_past_attributes = false;
        let mut is_in_attributes = false;
        let mut enclosed = None;
        self.check_order(parts, |part| {
            // Attributes count as one part, and `align` is one of them until another part follows.
            if ast::AnyAttribute::can_cast(part.kind())
                && (part.kind() != Kind::Alignment || !is_past_attributes)
            {
                return attributes.filter(|_| !std::mem::replace(&mut is_in_attributes, true));
            }
            let word = ast::Keyword::cast(part.syntax().first_token())?.text();
            let rank = SUFFIX_ORDER
                .iter()
                .position(|words| words.iter().any(|candidate| candidate.as_bytes() == word));
            if part.kind() == Kind::Alignment && part.text().ends_with(b")") {
                enclosed = Some(part);
            }
            is_in_attributes = false;
            is_past_attributes |= rank > attributes;
            rank
        });
        if let Some(alignment) = enclosed {
            let message = "after the attributes, 'align' takes its number without parentheses";
            self.report_error(LoweringErrorKind::Keyword, alignment, message.into());
        }
    }

    /// Each ranked part must have a higher rank than the one before it.
    fn check_order<N: AstNode<'a>>(
        &mut self,
        parts: impl Iterator<Item = N>,
        mut rank_of: impl FnMut(N) -> Option<usize>,
    ) {
        let mut previous: Option<(usize, N)> = None;
        for part in parts {
            let Some(rank) = rank_of(part) else { continue };
            if let Some((earlier_rank, earlier)) = previous.filter(|(earlier, _)| *earlier >= rank)
            {
                let word = |part: N| BStr::new(part.syntax().first_token().text());
                let relation = if rank == earlier_rank {
                    "cannot be combined with"
                } else {
                    "must come before"
                };
                let message = format!("'{}' {relation} '{}'", word(part), word(earlier));
                return self.report_error(LoweringErrorKind::Keyword, part, message);
            }
            previous = Some((rank, part));
        }
    }
}

fn prefix_rank<'a>(part: impl AstNode<'a>) -> Option<usize> {
    PREFIX_ORDER.iter().position(|&kind| kind == part.kind())
}
