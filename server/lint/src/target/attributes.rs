//! Reads and edits a function's `target-cpu` and `target-features`.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_db::View;
use llvet_edit::Editor;
use llvet_ir::{Attribute, Function, Quoted, Span, Spanned, StringLiteral, Version};
use llvet_target::{Subtarget, Target, Triple};

use super::triple::get_triple_text;

pub(super) const CPU: &str = "target-cpu";
pub(super) const FEATURES: &str = "target-features";

/// The value of `"key"="value"`, with its span.
pub(super) fn get_value(attribute: &Attribute) -> Option<Spanned<&StringLiteral>> {
    Some(Spanned { value: attribute.string_value()?, span: attribute.arguments.get(1)?.span })
}

/// A string attribute that is in effect for a function.
#[derive(Clone, Copy)]
struct Definition<'a> {
    value: Spanned<&'a StringLiteral>,
    /// The function's own attribute: this one, or the reference to its group.
    source: &'a Attribute,
}

/// As in LLVM, a group overrides the function's own attributes, and a later one an earlier one.
fn find_definition<'a>(
    view: &View<'a>,
    function: &'a Function,
    key: &str,
) -> Option<Definition<'a>> {
    let find_in = |members: &'a [Attribute], source| {
        let attribute = members.iter().rfind(|it| it.string_key().is_some_and(|it| it == key))?;
        Some(Definition { value: get_value(attribute)?, source })
    };
    let attributes = || function.attributes.function().iter().rev();
    (attributes().find_map(|source| find_in(view.group(source.group()?)?, source)))
        .or_else(|| attributes().find_map(|source| find_in(std::slice::from_ref(source), source)))
}

/// The `target-cpu` and `target-features` of a function that has at least one of them.
pub struct TargetAttributes<'a> {
    cpu: Option<Definition<'a>>,
    features: Option<Definition<'a>>,
    triple: String,
}

impl<'a> TargetAttributes<'a> {
    /// `None` if `function` names neither, so that `llc` takes both from its command line.
    pub fn find(view: &View<'a>, function: &'a Function) -> Option<Self> {
        let [cpu, features] = [CPU, FEATURES].map(|key| find_definition(view, function, key));
        let is_named = [cpu, features].iter().flatten().any(|it| !it.value.is_empty());
        is_named.then(|| Self { cpu, features, triple: get_triple_text(view) })
    }

    /// `None` unless the module can be compiled for `target`, and `version` knows all the names.
    pub fn make_subtarget(&self, target: Target, version: Version) -> Option<Subtarget> {
        let triple = match self.triple.is_empty() {
            // On ARM, the triple on the command line enables features.
            true if target != Target::Arm => Triple::parse(target.get_example_triple()?),
            _ => Triple::parse(&self.triple),
        };
        let [cpu, features] = [self.cpu, self.features].map(read_value);
        (triple.target() == Some(target))
            .then(|| Subtarget::new(&triple, version, &cpu, &features))?
    }

    /// The value of `target-features` or, without one, of `target-cpu`.
    pub(super) fn get_span(&self) -> Option<Span> {
        Some(self.features.or(self.cpu)?.value.span)
    }

    pub(super) fn get_cpu_span(&self) -> Option<Span> {
        Some(self.cpu?.value.span)
    }

    pub(super) fn set_cpu(&self, editor: &mut Editor, cpu: &str) -> Option<()> {
        replace_value(editor, self.cpu?, cpu)
    }

    /// Enables `names` for this function alone.
    pub(super) fn add_features(&self, editor: &mut Editor, names: &[&str]) -> Option<()> {
        let old_text = read_value(self.features);
        let is_kept = |entry: &&str| {
            !entry.is_empty() && entry.strip_prefix('-').is_none_or(|name| !names.contains(&name))
        };
        let kept = old_text.split(',').filter(is_kept).map(String::from);
        let text = kept.chain(names.iter().map(|name| format!("+{name}"))).join(",");
        match self.features {
            Some(definition) => replace_value(editor, definition, &text),
            None => {
                let span = self.cpu?.source.span;
                editor.reserve_job(span, FEATURES)?;
                editor.replace(span.after(), format_args!(" \"{FEATURES}\"=\"{text}\""))
            }
        }
    }
}

fn read_value(definition: Option<Definition>) -> String {
    definition.map(|it| it.value.bytes().to_str_lossy().into_owned()).unwrap_or_default()
}

/// Sets the value for one function: a group that other functions use is copied first.
fn replace_value(editor: &mut Editor, definition: Definition, text: &str) -> Option<()> {
    let Definition { value, source } = definition;
    editor.reserve_job(source.span, FEATURES)?;
    let literal = Quoted(text.as_bytes()).to_string();
    let Some(number) = source.group().filter(|&number| editor.is_group_shared(number)) else {
        return editor.replace(value.span, literal);
    };
    let group = editor.view.group_definition(number)?;
    let new_number = editor.reserve_group_number()?;
    let before = editor.view.text(group.name_span.after().to(value.span.before()));
    let after = editor.view.text(value.span.after().to(group.span.after()));
    let start = format!("attributes #{new_number}");
    editor.insert_line_after(
        group.span,
        [start.as_bytes(), before, literal.as_bytes(), after].concat(),
    )?;
    editor.replace(source.span, format_args!("#{new_number}"))
}
