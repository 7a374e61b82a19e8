//! Callee completions. Each inserts the rest of the call, and declares an undeclared intrinsic.

use std::ops::Range;
use std::sync::OnceLock;

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_intrinsics::{FunctionType, Intrinsic, Table};
use llvet_ir::{Name, Type, Version};
use llvet_syntax::{Class, Kind};
use llvet_target::Target;
use llvet_verify::Edit;

use super::targets::{Availability, FunctionTarget};
use super::{Completion, CompletionContext, CompletionKind, MAX_NAMES, Rank, Snippet};
use crate::hover::abbreviate_type;
use crate::signature_help::parameter_name;
use crate::{demangle, glossary};

/// How much of the call precedes the name.
enum CallPrefix {
    Nothing,
    /// `%x =`
    ResultName,
    /// `call`, or `declare`.
    Opcode,
    /// `call i32`, with the range of that type.
    ResultType(Type, Range<u32>),
}

pub(super) fn add(context: &CompletionContext, items: &mut Vec<Completion>) {
    let Some(call_prefix) = parse_call_prefix(context).filter(|_| context.allows(b'@')) else {
        return;
    };
    if !is_declaration(context) {
        add_functions(context, &call_prefix, items);
    }
    if context.typed.first().map_or(context.sigil.is_some(), u8::is_ascii_lowercase) {
        add_intrinsics(context, &call_prefix, items);
    }
}

pub(super) fn is_after_result_type(context: &CompletionContext) -> bool {
    let statement = &context.statement;
    let is_call = statement.is_call();
    let is_callee = is_call && context.takes_value() && statement.word_back(1) != b"label";
    statement.lists.len() == 1
        && (is_callee || is_declaration(context) && context.continues_with(Kind::GlobalName))
}

fn is_declaration(context: &CompletionContext) -> bool {
    context.statement.word(0) == b"declare" && !context.starts_statement
}

fn parse_call_prefix(context: &CompletionContext) -> Option<CallPrefix> {
    let statement = &context.statement;
    if is_after_result_type(context) {
        let (ty, range) = statement.type_from(statement.opcode.map_or(0, |(_, index)| index))?;
        return Some(CallPrefix::ResultType(ty, range.start..statement.tokens.last()?.range.end));
    }
    // Elsewhere a callee is a shorthand for a call, suggested only after a sigil or `llvm`.
    if context.sigil.is_none() && !context.typed.starts_with(b"llvm") {
        None
    } else if context.starts_statement {
        context.cursor.function.map(|_| CallPrefix::Nothing)
    } else if statement.word_back(1) == b"=" && context.expected.has_class(Class::Opcode) {
        Some(CallPrefix::ResultName)
    } else {
        let opens_call = statement.is_call() || is_declaration(context);
        (opens_call && statement.lists.len() == 1 && context.continues_with(Kind::VoidType))
            .then_some(CallPrefix::Opcode)
    }
}

fn add_functions(
    context: &CompletionContext,
    call_prefix: &CallPrefix,
    items: &mut Vec<Completion>,
) {
    let rank = |ty: &Type| match (call_prefix, FunctionType::of(ty)) {
        (CallPrefix::ResultType(result, _), Some(function)) if function.result != *result => {
            Rank::Usual
        }
        _ => Rank::Fitting,
    };
    let functions =
        super::names::matching_globals(context).filter(|global| global.value_type.is_function());
    let best = functions.k_smallest_by_key(MAX_NAMES, |global| {
        (rank(&global.value_type.value), context.distance(global.name.bytes()))
    });
    for global in best {
        let ty = &global.value_type.value;
        let intrinsic = Intrinsic::lookup(global.name.bytes(), &context.cursor.view);
        let mut item =
            Completion::new(format!("@{}", global.name), CompletionKind::Function, rank(ty));
        let own_name = |index: usize| parameter_name(&context.cursor.view, global, index);
        let call = Call { context, call_prefix, name: &global.name, ty: ty.clone(), intrinsic };
        call.write(&mut item, own_name);
        if let Some(source_name) =
            (items.len() < DEMANGLED_NAMES).then(|| demangle(global.name.bytes())).flatten()
        {
            item.documentation.code_block_in("cpp", source_name);
        }
        items.push(item);
    }
}

/// Demangling is too slow to apply to every name.
const DEMANGLED_NAMES: usize = 3;

fn add_intrinsics(
    context: &CompletionContext,
    call_prefix: &CallPrefix,
    items: &mut Vec<Completion>,
) {
    let view = &context.cursor.view;
    let target = FunctionTarget::new(context.cursor);
    let typed = context.typed.strip_prefix(b"llvm.").unwrap_or(context.typed);
    let finder = bstr::Finder::new(typed);
    let order = |intrinsic: &Intrinsic, owner: Option<Target>| {
        let name = &intrinsic.name().as_bytes()["llvm.".len()..];
        let closeness = match finder.find(name) {
            _ if has_suffix_typed(context, *intrinsic) => 0,
            Some(0) => 1 + u8::from(name.len() > typed.len()),
            Some(_) => 3,
            None => 4,
        };
        let availability = target.classify(*intrinsic, owner);
        (closeness == 4, availability.max(Availability::Portable), closeness, availability)
    };
    let built_in = all_intrinsics(context.version());
    let custom = Table::from(view).list_custom(b"");
    let custom = custom.map(|it| (it, Target::of_intrinsic(it.name().as_bytes()))).collect_vec();
    let get_intrinsic =
        |index: usize| custom.get(index).unwrap_or_else(|| &built_in[index - custom.len()]).0;
    let is_replaced = |intrinsic: Intrinsic| {
        !intrinsic.is_custom()
            && custom.binary_search_by_key(&intrinsic.name(), |(it, _)| it.name()).is_ok()
    };
    let best = (custom.iter().chain(built_in).enumerate())
        .filter(|(_, (it, _))| context.matches(it.name()) || has_suffix_typed(context, *it))
        .filter(|(_, (it, _))| !is_replaced(*it))
        .map(|(index, (intrinsic, owner))| (order(intrinsic, *owner), index))
        .k_smallest(MAX_NAMES);
    let uses = match call_prefix {
        CallPrefix::ResultType(result, _) => vec![Type::function(result.clone(), [], false)],
        _ => Vec::new(),
    };
    for intrinsic in best.map(|(_, index)| get_intrinsic(index)) {
        let has_suffix = has_suffix_typed(context, intrinsic);
        let instance = intrinsic.infer(if has_suffix { context.typed } else { b"" }, &uses);
        let name = instance.name_or_base();
        if !is_declaration(context) && view.global(&name).is_some() {
            continue;
        }
        let label =
            format!("@{}", if has_suffix { name.to_string() } else { intrinsic.name().into() });
        let mut item = Completion::new(label, CompletionKind::Function, Rank::Usual);
        let call =
            Call { context, call_prefix, name: &name, ty: instance.ty, intrinsic: Some(intrinsic) };
        call.write(&mut item, |_| None);
        item.edits.extend(call.declaration().into_iter().flatten());
        item.edits.sort_by_key(|edit| edit.range.start);
        items.push(item);
    }
}

/// In the order of their names. Reading the whole table would take longer than the rest of a request.
fn all_intrinsics(version: Version) -> &'static [(Intrinsic, Option<Target>)] {
    const COUNT: usize = Version::LATEST.number() as usize + 1;
    type Table = Vec<(Intrinsic, Option<Target>)>;
    static TABLES: [OnceLock<Table>; COUNT] = [const { OnceLock::new() }; COUNT];
    let read = || {
        Intrinsic::all(version).map(|it| (it, Target::of_intrinsic(it.name().as_bytes()))).collect()
    };
    TABLES[usize::from(version.number())].get_or_init(read)
}

/// Whether the typed name goes on past an intrinsic's own, as `llvm.abs.i64` does.
fn has_suffix_typed(context: &CompletionContext, intrinsic: Intrinsic) -> bool {
    matches!(context.typed.strip_prefix(intrinsic.name().as_bytes()), Some([b'.', _, ..]))
        && !intrinsic.suffix_types(context.typed).is_empty()
}

struct Call<'a> {
    context: &'a CompletionContext<'a>,
    call_prefix: &'a CallPrefix,
    name: &'a Name,
    ty: Type,
    intrinsic: Option<Intrinsic>,
}

impl Call<'_> {
    fn write(
        &self,
        item: &mut Completion,
        own_name: impl Fn(usize) -> Option<String>,
    ) -> Option<()> {
        let Self { context, name, .. } = *self;
        let function = FunctionType::of(&self.ty)?;
        let shown =
            if function.variadic && !is_declaration(context) { &self.ty } else { function.result };
        let has_arguments = context.cursor.text.get(context.replaced.end as usize) == Some(&b'(');
        let mut snippet = Snippet::default();
        snippet = match self.call_prefix {
            CallPrefix::Nothing if function.result != Type::VOID => {
                let result = Editor::new(context.cursor.view.module())
                    .fresh_local(&*context.cursor.body()?, "result");
                snippet.text("%").placeholder(result).text(format_args!(" = call {shown} "))
            }
            CallPrefix::Nothing | CallPrefix::ResultName => {
                snippet.text(format_args!("call {shown} "))
            }
            CallPrefix::Opcode => snippet.text(format_args!("{shown} ")),
            CallPrefix::ResultType(_, range) => {
                let text = shown.to_string().into_bytes();
                if !has_arguments
                    && *context.cursor.view.text(context.cursor.span(range.clone())) != text
                {
                    item.edits.push(Edit { range: context.cursor.range(range.clone()), text });
                }
                snippet
            }
        };
        snippet = snippet.text(format_args!("@{name}"));
        item.insertion = match () {
            () if has_arguments => snippet,
            () if is_declaration(context) => {
                snippet.text(format_args!("({})", function.parameter_list()))
            }
            () => self.arguments(snippet, function, own_name),
        };
        item.detail = abbreviate_type(&self.ty);
        glossary::intrinsic(self.intrinsic?.name())?.describe(&mut item.documentation);
        Some(())
    }

    fn arguments(
        &self,
        mut snippet: Snippet,
        function: FunctionType,
        own_name: impl Fn(usize) -> Option<String>,
    ) -> Snippet {
        let names = self
            .intrinsic
            .map(|it| glossary::parameter_names(it.name(), function.parameters.len()));
        let immediates =
            self.intrinsic.map_or(&[][..], |intrinsic| intrinsic.attributes().immediates());
        snippet = snippet.text("(");
        for (index, ty) in function.parameters.iter().enumerate() {
            let name = names.iter().flatten().nth(index).map(|name| format!("%{name}"));
            let value = match immediates.iter().find(|immediate| immediate.parameter == index) {
                Some(_) if ty == Type::I1 => "false".into(),
                Some(immediate) if ty.is_integer() => {
                    immediate.range.as_ref().map_or(0, |range| range.start).to_string()
                }
                Some(_) => "zeroinitializer".into(),
                None if ty == Type::METADATA => "!{}".into(),
                None => name.or_else(|| own_name(index)).unwrap_or_else(|| format!("%arg{index}")),
            };
            snippet = snippet
                .text(format_args!("{}{ty} ", if index > 0 { ", " } else { "" }))
                .placeholder(value);
        }
        snippet.text(")")
    }

    /// Below the function, or above it while its end is still missing.
    fn declaration(&self) -> Option<Vec<Edit>> {
        let (view, caller) = (&self.context.cursor.view, self.context.cursor.function?);
        let function = FunctionType::of(&self.ty)?;
        let line =
            format!("declare {} @{}({})", function.result, self.name, function.parameter_list());
        let mut editor = Editor::new(view.module());
        if view.text(caller.span).ends_with(b"}") {
            editor.insert_line_after(caller.span, format!("\n{line}"))?;
        } else {
            editor.insert_line_before(caller.span, format!("{line}\n"))?;
        }
        editor.finish()
    }
}
