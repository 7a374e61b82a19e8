//! Replaces a call by a few instructions.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_edit::Editor;
use llvet_ir::{AttachmentKind, Body, Call, Feature, Flag, Opcode, Span, Type, find_attachment};

/// `lines` have the format of [`llvet_intrinsics::legacy::Change::Instructions`]. The last keeps
/// the call's name, and all keep its debug location.
pub fn expand(
    editor: &mut Editor,
    body: &Body,
    call: Call,
    lines: &[impl AsRef<str>],
) -> Option<()> {
    let instruction =
        Some(call.instruction).filter(|candidate| candidate.opcode == Opcode::Call)?;
    let mut values = vec![
        ("{result}".to_owned(), instruction.ty.to_string().into_bytes()),
        ("{mask}".to_owned(), instruction.ty.with_scalar(&Type::I1).to_string().into_bytes()),
        (
            "{pair}".to_owned(),
            Type::structure([instruction.ty.clone(), Type::I1]).to_string().into_bytes(),
        ),
    ];
    for (position, argument) in call.arguments.iter().enumerate() {
        let value = editor.module.text(argument.span);
        values.push((
            format!("{{{position}}}"),
            [format!("{} ", argument.ty).as_bytes(), value].concat(),
        ));
        values.push((format!("{{{position}.value}}"), value.to_vec()));
    }
    let location = find_attachment(&instruction.attachments, AttachmentKind::Dbg);
    let location = location.map(|candidate| {
        [b", ", editor.module.text(candidate.name_span.to(candidate.node.span))].concat()
    });
    let flags = match editor.view.version().has(Feature::FastMathInUpgrades) {
        true => {
            instruction.flags.iter().filter(|flag| flag.is_fast_math()).map(|it| it.value).collect()
        }
        false => Vec::new(),
    };
    let lines = lines.iter().map(|line| add_flags(line.as_ref(), &flags)).collect_vec();
    let (last, earlier) = lines.split_last()?;
    for (index, line) in earlier.iter().enumerate() {
        let operation = fill(line, &values)?;
        let name = editor.fresh_local(body, line.split(' ').next()?);
        let text =
            [format!("%{name} = ").as_bytes(), &operation, location.as_deref().unwrap_or_default()]
                .concat();
        editor.insert_instruction_before(instruction, text)?;
        for key in ["{previous}".into(), format!("{{line{index}}}")] {
            values.push((key, format!("%{name}").into_bytes()));
        }
    }
    // `tail` comes before the opcode.
    let start = instruction
        .flags
        .iter()
        .map(|flag| flag.span.start)
        .fold(instruction.opcode_span().start, u32::min);
    let text = [fill(last, &values)?, location.unwrap_or_default()].concat();
    editor.replace_bytes(Span { start, ..instruction.span }, text)
}

/// Of the instructions in the tables, only these casts take fast-math flags.
fn add_flags(line: &str, flags: &[Flag]) -> String {
    match line.split_once(' ') {
        Some((opcode @ ("fpext" | "fptrunc" | "sitofp"), operands)) if !flags.is_empty() => {
            format!("{opcode} {} {operands}", flags.iter().format(" "))
        }
        _ => line.to_owned(),
    }
}

/// Each placeholder takes its latest value. `None` if the call lacks an argument that one names.
fn fill(template: &str, values: &[(String, Vec<u8>)]) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    for segment in template.as_bytes().split_inclusive(|&byte| byte == b'}') {
        let (plain, placeholder) =
            segment.split_at(segment.find_byte(b'{').unwrap_or(segment.len()));
        text.extend(plain);
        if !placeholder.is_empty() {
            text.extend(&values.iter().rfind(|(key, _)| key.as_bytes() == placeholder)?.1);
        }
    }
    Some(text)
}
