//! Struct results: the mapping between new and old fields.

use std::slice;

use llvet_db::{StructBody, View};
use llvet_edit::{Editor, conversions};
use llvet_intrinsics::align;
use llvet_ir::{Body, Instruction, Name, Opcode, Type, TypeKind};

use super::Choice;

fn fields<'t>(view: &View<'t>, ty: &'t Type) -> Option<&'t [Type]> {
    match view.struct_body(ty)? {
        StructBody::Fields { fields, .. } => Some(fields),
        _ => None,
    }
}

/// The conversions from the `new` result type to the `old` one: field by field, if it is a struct.
pub fn changes<'t>(new: &'t Type, old: &'t Type) -> Vec<(&'t Type, &'t Type)> {
    let fields = |ty: &'t Type| match ty.kind() {
        TypeKind::Struct { fields, .. } => fields,
        _ => slice::from_ref(ty),
    };
    let (new, old) = (fields(new), fields(old));
    let sources = align(new, old).into_iter().map(|at| at.map_or(&Type::VOID, |at| &new[at]));
    sources.zip(old).collect()
}

/// If every use of the result is an `extractvalue` that can read `new` instead: each, with its new
/// first index and the type that it then yields.
pub fn extractions<'a>(
    editor: &Editor,
    body: &'a Body,
    instruction: &Instruction,
    new: &Type,
) -> Option<Vec<(&'a Instruction, usize, Type)>> {
    let (new, old) = (fields(&editor.view, new)?, fields(&editor.view, &instruction.ty)?);
    let (local, sources) = (instruction.result?, align(new, old));
    let extraction = |(user, _): (&'a Instruction, usize)| {
        (user.opcode == Opcode::ExtractValue && user.operands[0].ty == instruction.ty)
            .then_some(())?;
        let (first, rest) = user.details().indices.split_first()?;
        let position = usize::try_from(first.value).ok()?;
        let index = (*sources.get(position)?)?;
        match new[index] == old[position] {
            true => Some((user, index, user.ty.clone())),
            false => (rest.is_empty() && !conversions(&new[index], &user.ty).is_empty())
                .then_some((user, index, new[index].clone())),
        }
    };
    let extractions: Vec<_> = body.uses_of(local).map(extraction).collect::<Option<_>>()?;
    (body.references_to(local).len() == extractions.len()).then_some(extractions)
}

/// Instructions to be inserted, each with its name.
pub struct Lines<'e, 'a> {
    pub editor: &'e Editor<'a>,
    pub body: &'e Body,
    pub lines: Vec<(Name, String)>,
}

impl Lines<'_, '_> {
    pub fn push(&mut self, stem: &str, operation: String) -> String {
        let name = self.editor.fresh_local(self.body, stem);
        self.lines.push((name.clone(), operation));
        format!("%{name}")
    }

    /// Converts `value` from type `from` to `to`. A non-struct value is treated as a single field.
    pub fn convert(&mut self, value: String, from: &Type, to: &Type, choice: Choice) {
        let (sources, targets) = (fields(&self.editor.view, from), fields(&self.editor.view, to));
        let new = sources.unwrap_or(slice::from_ref(from));
        let old = targets.unwrap_or(slice::from_ref(to));
        let mut built = "poison".to_owned();
        for (position, index) in align(new, old).into_iter().enumerate() {
            let Some(index) = index else { continue };
            let (source, target) = (&new[index], &old[position]);
            let cast = choice.cast(source, target);
            if source != target && cast.is_none() {
                continue;
            }
            let mut field = value.clone();
            if sources.is_some() {
                field = self.push("field", format!("extractvalue {from} {value}, {index}"));
            }
            if let Some(cast) = cast {
                field = self.push(cast.into(), format!("{cast} {source} {field} to {target}"));
            }
            if targets.is_some() {
                let insertion = format!("insertvalue {to} {built}, {target} {field}, {position}");
                built = self.push("partial", insertion);
            }
        }
    }
}
