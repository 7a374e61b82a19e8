//! The fixes of link conflicts. A repair holds what it needs from the other module, so it can be
//! built later and from its own module alone.

use std::ops::Range;

use itertools::Itertools;
use llvet_db::Module;
use llvet_edit::Editor;
use llvet_intrinsics::FunctionType;
use llvet_ir::{
    AttributeLists, CallingConvention, Global, GlobalKind, Linkage, Name, Span, Spanned, Type,
};
use llvet_verify::rules::retype_declaration;
use llvet_verify::{Edit, Fix, Safety};

use super::declarations::list_abi_attributes;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub title: String,
    action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Action {
    Replace(Range<usize>, String),
    SetLinkage(Name, Linkage),
    RemoveDefinition(Name),
    RedeclareFunction(Name, Signature),
    RedeclareVariable(Name, VariableType),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Signature {
    pub ty: Type,
    /// Empty for the C convention.
    pub convention: String,
    /// The ABI attributes of the result, then those of each parameter.
    pub attributes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct VariableType {
    ty: Type,
    is_thread_local: bool,
    address_space: u32,
}

impl Repair {
    pub(super) fn replace(title: String, range: Range<usize>, text: String) -> Self {
        Self { title, action: Action::Replace(range, text) }
    }

    pub(super) fn set_linkage(name: &Name, linkage: Linkage) -> Self {
        let title = format!("Make this '@{name}' '{linkage}'");
        Self { title, action: Action::SetLinkage(name.clone(), linkage) }
    }

    pub(super) fn remove_definition(name: &Name) -> Self {
        let title = format!("Replace this definition of '@{name}' with a declaration");
        Self { title, action: Action::RemoveDefinition(name.clone()) }
    }

    pub(super) fn redeclare_function(name: &Name, signature: Signature) -> Self {
        let title = format!("Declare and call '@{name}' as it is defined");
        Self { title, action: Action::RedeclareFunction(name.clone(), signature) }
    }

    /// `ty` is the value type of `definition`, in the terms of the declaring module.
    pub(super) fn redeclare_variable(definition: &Global, ty: Type) -> Self {
        let (name, variable) =
            (&definition.name, VariableType { ty, ..VariableType::of(definition) });
        let title = format!("Declare '@{name}' as it is defined");
        Self { title, action: Action::RedeclareVariable(name.clone(), variable) }
    }

    /// Only a declaration is changed in bulk. For other conflicts, nothing shows which module is
    /// wrong.
    pub fn get_safety(&self) -> Safety {
        match self.action {
            Action::RedeclareFunction(..) | Action::RedeclareVariable(..) => Safety::Unsafe,
            _ => Safety::Optional,
        }
    }

    /// The result is not validated.
    pub fn build_fix(&self, module: &Module) -> Option<Fix> {
        let edits = match &self.action {
            Action::Replace(range, text) => {
                vec![Edit { range: range.clone(), text: text.clone().into() }]
            }
            _ => Self::build_edits(&[self], module)?,
        };
        Some(Fix { title: self.title.clone(), safety: self.get_safety(), edits })
    }

    /// The edits of several unsafe `repairs`; `None` if one fails or two overlap. They find their
    /// globals by name, so `module` may have been edited since the check.
    pub fn build_edits(repairs: &[&Self], module: &Module) -> Option<Vec<Edit>> {
        let mut editor = Editor::new(module);
        for repair in repairs {
            let find = |name| module.view().global(name);
            match &repair.action {
                Action::Replace(..) => None,
                Action::SetLinkage(name, linkage) => {
                    set_linkage(&mut editor, find(name)?, *linkage)
                }
                Action::RemoveDefinition(name) => remove_definition(&mut editor, find(name)?),
                Action::RedeclareFunction(name, signature) => {
                    signature.apply(&mut editor, find(name)?)
                }
                Action::RedeclareVariable(name, variable) => {
                    variable.apply(&mut editor, find(name)?)
                }
            }?;
        }
        editor.finish()
    }
}

fn set_linkage(editor: &mut Editor, global: &Global, linkage: Linkage) -> Option<()> {
    let qualifiers = &global.qualifiers;
    if linkage.is_local() {
        let spans = [
            qualifiers.visibility.map(|it| it.span),
            qualifiers.rare().dll_storage.map(|it| it.span),
        ];
        spans.into_iter().flatten().try_for_each(|span| editor.delete_word(span))?;
    }
    if let Some(explicit) = qualifiers.linkage {
        return editor.replace(explicit.span, linkage);
    }
    let mut tokens = editor.tokens(global.span).map(|(_, span)| span);
    let previous = tokens.find(|&span| matches!(editor.module.text(span), b"define" | b"="))?;
    editor.replace(previous.after(), format_args!(" {linkage}"))
}

fn remove_definition(editor: &mut Editor, global: &Global) -> Option<()> {
    let Some(function) = global.function() else {
        return VariableType::of(global).replace_declaration(editor, global);
    };
    let text = |span| editor.view.text(span).to_string();
    let attributes = (0..=function.parameters.len()).map(|position| {
        list_abi_attributes(&function.attributes, position).map(|it| text(it.span)).join(" ")
    });
    let signature = Signature {
        ty: global.value_type.value.clone(),
        convention: function.convention.map(|it| text(it.span)).unwrap_or_default(),
        attributes: attributes.collect(),
    };
    signature.replace_declaration(editor, global)
}

fn join_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().filter(|word| !word.is_empty()).join(" ")
}

/// The parts of a function's header or a call that a [`Signature`] applies to.
struct SignatureSpans<'a> {
    convention: Option<Spanned<CallingConvention>>,
    attributes: &'a AttributeLists,
    /// The type of the result, then that of each parameter or argument.
    types: Vec<Span>,
}

impl Signature {
    /// If the type changes, the attributes of the changed parameters are left to a second repair.
    fn apply(&self, editor: &mut Editor, global: &Global) -> Option<()> {
        let Some(function) = global.function() else {
            return self.replace_declaration(editor, global);
        };
        let parameters = function.parameters.iter().map(|parameter| parameter.ty.span);
        let spans = SignatureSpans {
            convention: function.convention,
            attributes: &function.attributes,
            types: std::iter::once(global.value_type.span).chain(parameters).collect(),
        };
        self.adapt(editor, &spans, &global.value_type)?;
        for caller in editor.callers(&global.name) {
            for call in caller.calls() {
                let arguments = call.arguments.iter().map(|argument| argument.type_span);
                let spans = SignatureSpans {
                    convention: call.details.convention,
                    attributes: &call.details.attributes,
                    types: std::iter::once(call.instruction.explicit_type()?.span)
                        .chain(arguments)
                        .collect(),
                };
                self.adapt(editor, &spans, &call.details.signature)?;
            }
        }
        if global.value_type.value != self.ty {
            retype_declaration(editor, &global.name, &self.ty)?;
        }
        Some(())
    }

    /// Sets the convention, and if `current_type` is the expected one, the ABI attributes.
    fn adapt(
        &self,
        editor: &mut Editor,
        spans: &SignatureSpans,
        current_type: &Type,
    ) -> Option<()> {
        let result = spans.attributes.result().first().map_or(spans.types[0], |it| it.span);
        match spans.convention {
            Some(old) if self.convention.is_empty() => editor.delete_word(old.span)?,
            Some(old) => editor.replace(old.span, &self.convention)?,
            None if self.convention.is_empty() => {}
            None => editor.replace(result.before(), format_args!("{} ", self.convention))?,
        }
        let positions = self.attributes.iter().zip(&spans.types).enumerate();
        for (position, (expected, ty)) in positions.filter(|_| *current_type == self.ty) {
            let mut actual = list_abi_attributes(spans.attributes, position);
            if actual.clone().map(|it| editor.view.text(it.span)).join(" ") == *expected {
                continue;
            }
            actual.try_for_each(|attribute| {
                // Deleting the blank on the side of the type keeps adjacent deletions apart.
                let Span { start, end, .. } = attribute.span;
                let [start, end] = if position == 0 { [start, end + 1] } else { [start - 1, end] };
                let span = Span { start, end, ..attribute.span };
                let has_blank = editor.module.text(span).trim_ascii().len() < span.in_item().len();
                editor.delete(if has_blank { span } else { attribute.span })
            })?;
            match position {
                _ if expected.is_empty() => {}
                0 => editor.replace(ty.before(), format_args!("{expected} "))?,
                _ => editor.replace(ty.after(), format_args!(" {expected}"))?,
            }
        }
        Some(())
    }

    fn replace_declaration(&self, editor: &mut Editor, global: &Global) -> Option<()> {
        let ty = FunctionType::of(&self.ty)?;
        let parameters = (ty.parameters.iter().zip(&self.attributes[1..]))
            .map(|(ty, attributes)| join_words([&*ty.to_string(), attributes]))
            .chain(ty.variadic.then(|| "...".to_owned()))
            .join(", ");
        let head = join_words(["declare", &self.convention, &self.attributes[0]]);
        editor.replace(
            global.span,
            format_args!("{head} {} @{}({parameters})", ty.result, global.name),
        )
    }
}

impl VariableType {
    fn of(global: &Global) -> Self {
        Self {
            ty: global.value_type.value.clone(),
            is_thread_local: global.qualifiers.rare().thread_local.is_some(),
            address_space: global.ty.address_space().unwrap_or_default(),
        }
    }

    fn apply(&self, editor: &mut Editor, global: &Global) -> Option<()> {
        let retyped = Self { ty: self.ty.clone(), ..Self::of(global) };
        if global.function().is_some() || retyped != *self {
            return self.replace_declaration(editor, global);
        }
        // An alignment for the old type could exceed that of the definition.
        if let Some(alignment) = global.qualifiers.alignment
            && global.value_type.value != self.ty
            && let Some(layout) = editor.view.layout(&self.ty)
            && layout.alignment < alignment.value
        {
            let (_, number) = editor.tokens(alignment.span).last()?;
            editor.replace(number, layout.alignment)?;
        }
        editor.replace(global.value_type.span, &self.ty)
    }

    fn replace_declaration(&self, editor: &mut Editor, global: &Global) -> Option<()> {
        let is_constant = matches!(global.kind, GlobalKind::Variable { is_constant: true, .. });
        let address_space = format!("addrspace({})", self.address_space);
        let keywords = join_words([
            if global.linkage() == Linkage::ExternWeak { "extern_weak" } else { "external" },
            if self.is_thread_local { "thread_local" } else { "" },
            if self.address_space != 0 { &address_space } else { "" },
            if is_constant { "constant" } else { "global" },
        ]);
        editor.replace(global.span, format_args!("@{} = {keywords} {}", global.name, self.ty))
    }
}
