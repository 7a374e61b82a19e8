//! The parameters of the call or debug record that is being typed.

use std::ops::Range;

use llvet_db::View;
use llvet_intrinsics::{FunctionType, Intrinsic};
use llvet_ir::{Global, Name, Type};
use llvet_verify::Analysis;

use crate::cursor::Cursor;
use crate::glossary::{self, Entry, Topic};
use crate::{Markup, demangle};

#[derive(Debug, Default)]
pub struct SignatureHelp {
    pub label: String,
    /// Byte ranges of the label.
    pub parameters: Vec<Range<usize>>,
    /// Past the last parameter if the call has too many arguments.
    pub active: usize,
    pub documentation: Markup,
}

pub fn signature_help(analysis: &Analysis, offset: usize) -> Option<SignatureHelp> {
    let cursor = Cursor::new(analysis.module(), offset)?;
    cursor.function?;
    let statement = cursor.statement_before(cursor.point.start);
    let list = *statement.lists.get(1).filter(|list| statement.word(list.start - 1) == b"(")?;
    let call_type = || {
        let body = cursor.body()?;
        let call = body[body.instruction_at(cursor.point.start)?].as_call()?;
        call.details.arguments_span.contains(cursor.point).then_some(call.details.signature.clone())
    };
    let is_call = statement.is_call();
    let mut help = match statement.owner(list) {
        [b'#', name @ ..] => of_record(Topic::DebugRecord.find(name)?)?,
        [b'@', name @ ..] if is_call => {
            let name = Name::parse(name);
            of_intrinsic(&cursor.view, &name, call_type().as_ref())
                .or_else(|| of_function(&cursor.view, &name))
                .or_else(|| of_type(&format!("@{name}"), &call_type()?, |_| None))?
        }
        [b'%', name @ ..] => of_type(&format!("%{}", Name::parse(name)), &call_type()?, |_| None)?,
        _ => return None,
    };
    let is_variadic = help.label.ends_with("...)");
    help.active = if is_variadic {
        list.commas.min(help.parameters.len().saturating_sub(1))
    } else {
        list.commas
    };
    Some(help)
}

/// The canonical signature, since a declaration that differs is the error.
fn of_intrinsic(view: &View, name: &Name, call_type: Option<&Type>) -> Option<SignatureHelp> {
    let intrinsic = Intrinsic::lookup(name.bytes(), view)?;
    let declared = view.global(name).map(|global| &global.value_type.value);
    let uses: Vec<Type> = declared.into_iter().chain(call_type).cloned().collect();
    let instance = intrinsic.infer(name.bytes(), &uses);
    let entry = glossary::intrinsic(intrinsic.name());
    let names = glossary::parameter_names(intrinsic.name(), instance.function().parameters.len());
    let mut help = of_type(&format!("@{name}"), &instance.ty, |index| {
        names.get(index).map(|name| format!("%{name}"))
    })?;
    entry.inspect(|entry| entry.describe(&mut help.documentation));
    Some(help)
}

fn of_function(view: &View, name: &Name) -> Option<SignatureHelp> {
    let global = view.global(name)?;
    let own_name = |index: usize| parameter_name(view, global, index);
    let mut help = of_type(&format!("@{name}"), &global.value_type.value, own_name)?;
    if let Some(source_name) = demangle(name.bytes()) {
        help.documentation.code_block_in("cpp", source_name);
    }
    Some(help)
}

/// Spelled as LLVM prints it, which is ASCII.
pub(crate) fn parameter_name(view: &View, global: &Global, index: usize) -> Option<String> {
    let source_text = view.text(global.function()?.parameters.get(index)?.name?);
    Some(format!("%{}", Name::parse(source_text.get(1..)?)))
}

fn of_type(
    callee: &str,
    ty: &Type,
    name: impl Fn(usize) -> Option<String>,
) -> Option<SignatureHelp> {
    let function = FunctionType::of(ty)?;
    let parameters = function.parameters.iter().enumerate().map(|(index, ty)| match name(index) {
        Some(name) => format!("{ty} {}", name),
        None => ty.to_string(),
    });
    let dots = function.variadic.then(|| "...".to_owned());
    Some(spell(&format!("{} {callee}", function.result), parameters.chain(dots)))
}

fn of_record(entry: &Entry) -> Option<SignatureHelp> {
    let (name, operands) = entry.syntax.strip_suffix(')')?.split_once('(')?;
    let mut help = spell(name, operands.split(", ").map(str::to_owned));
    entry.describe(&mut help.documentation);
    Some(help)
}

fn spell(head: &str, parameters: impl Iterator<Item = String>) -> SignatureHelp {
    let mut help = SignatureHelp { label: format!("{head}("), ..Default::default() };
    for parameter in parameters {
        help.label += if help.parameters.is_empty() { "" } else { ", " };
        help.parameters.push(help.label.len()..help.label.len() + parameter.len());
        help.label += &parameter;
    }
    help.label.push(')');
    help
}
