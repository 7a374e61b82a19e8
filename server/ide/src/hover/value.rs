//! What the evaluation of a function finds out about one of its values.

use llvet_analysis::{CauseKind, Evaluator, Flow, Known, Origin, Pointer, sign_extend};
use llvet_db::View;
use llvet_ir::{Body, FloatValue, Function, LocalId, Opcode, Span, Type, TypeKind};
use llvet_verify::counted;

use super::excerpt;
use crate::Markup;

pub(super) fn describe(
    markup: &mut Markup,
    view: &View,
    function: &Function,
    body: &Body,
    id: LocalId,
) {
    if !is_well_formed(body) {
        return;
    }
    let (flow, local) = (Flow::new(body), &body[id]);
    let evaluator = Evaluator::run(view, function, body, &flow, |_, _| {});
    match evaluator.get_value(id) {
        Known::Unknown => {}
        Known::Pointer(pointer) if local.ty.is_pointer() => {
            describe_pointer(markup, view, &evaluator, pointer, local.span);
        }
        value => {
            markup.fact("Value", [format_value(view, &evaluator, value, &local.ty)]);
            let Some(cause) = evaluator.find_undefined(value).and_then(Known::cause) else {
                return;
            };
            let cause = evaluator.get_cause(cause);
            let source = body.instruction_at(cause.span.start).map(|it| body[it].span);
            match &cause.kind {
                CauseKind::Literal => {}
                CauseKind::Uninitialized { .. } => {
                    _ = markup.paragraph("It is read from uninitialized memory.")
                }
                CauseKind::Violation(_, description) => {
                    markup.text(format_args!("It is poison because {description}."));
                }
            }
            let is_elsewhere = |it: &Span| it.contains(cause.span) && !it.contains(local.span);
            add_fact(markup, "Source", source.filter(is_elsewhere).map(|it| excerpt(view, it)));
        }
    }
}

fn add_fact(markup: &mut Markup, label: &'static str, value: Option<String>) {
    if value.is_some() {
        markup.fact(label, value);
    }
}

/// Whether every statement parsed and every local is used with its own type.
fn is_well_formed(body: &Body) -> bool {
    !body.has_uncertain_flow
        && body.instructions.iter().all(|instruction| {
            let mut operands = instruction.operands.iter();
            instruction.opcode != Opcode::Invalid
                && operands.all(|it| it.local().is_none_or(|local| body[local].ty == it.ty))
        })
}

fn describe_pointer(
    markup: &mut Markup,
    view: &View,
    evaluator: &Evaluator,
    pointer: Pointer,
    name: Span,
) {
    let object = evaluator.get_object(pointer.object);
    let extent = object.extent;
    if extent.span != name {
        let base = if let Origin::Null = object.origin {
            "null".into()
        } else {
            excerpt(view, extent.span)
        };
        add_fact(markup, "Base", Some(base).filter(|it| !it.is_empty()));
        add_fact(markup, "Offset", pointer.offset.map(|offset| offset.to_string()));
    }
    add_fact(markup, "Object size", extent.size.map(|size| counted(size, "byte").to_string()));
    let alignment = pointer.offset.map(|offset| extent.get_alignment_at(offset));
    add_fact(
        markup,
        "Alignment",
        alignment.filter(|_| extent.is_alignment_exact).map(|it| it.to_string()),
    );
}

/// Spells `value` as a constant of type `ty`, without types and with `?` for what is unknown.
fn format_value(view: &View, evaluator: &Evaluator, value: Known, ty: &Type) -> String {
    match (value, ty.kind()) {
        (Known::Undef(_), _) => "undef".into(),
        (Known::Poison(_), _) => "poison".into(),
        (Known::Bits(bits), TypeKind::Integer(1)) => (bits != 0).to_string(),
        (Known::Bits(bits), &TypeKind::Integer(width @ 2..=128)) => {
            sign_extend(bits, width).to_string()
        }
        (Known::Bits(bits), TypeKind::Integer(_) | TypeKind::Byte(_)) => bits.to_string(),
        (Known::Bits(bits), &TypeKind::Float(kind)) => FloatValue { kind, bits }.to_string(),
        (Known::Bits(0), TypeKind::Pointer(_)) => "null".into(),
        (Known::Bits(address), TypeKind::Pointer(_)) => format!("{address:#x}"),
        (Known::Bits(0), _) => "zeroinitializer".into(),
        (Known::Bits(_), TypeKind::Vector { element, .. }) => {
            format!("splat ({})", format_value(view, evaluator, value, element))
        }
        (Known::Elements { .. }, kind) => {
            let types = view.contents(ty).iter().cycle();
            let elements = evaluator.get_elements(&value).iter().zip(types);
            let elements = elements.map(|(&element, ty)| match element {
                Known::Elements { .. } => "…".into(),
                _ => format_value(view, evaluator, element, ty),
            });
            let list = super::shortened(elements, |more| more).join(", ");
            match kind {
                TypeKind::Vector { .. } => format!("<{list}>"),
                TypeKind::Array { .. } => format!("[{list}]"),
                _ => format!("{{ {list} }}"),
            }
        }
        _ => "?".into(),
    }
}
