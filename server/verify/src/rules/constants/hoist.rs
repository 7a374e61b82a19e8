//! Turns a constant expression into instructions.

use bstr::{BString, ByteVec};
use llvet_db::View;
use llvet_edit::Editor;
use llvet_ir::{AggregateKind, Body, Instruction, Opcode, Operand, Value};

/// Whether operand `index` of `user`, which contains `removed`, may be non-constant.
pub fn is_possible(view: &View, user: &Instruction, index: usize, removed: &Operand) -> bool {
    let needs_constant = match user.opcode {
        Opcode::Switch => index > 0,
        Opcode::ShuffleVector => index == 2,
        // A field number, or an argument of an intrinsic, may have to be a literal.
        Opcode::GetElementPtr if index < 2 => false,
        _ if user.opcode == Opcode::GetElementPtr || is_intrinsic_call(user) => {
            super::fold::fold(view, removed).is_some()
        }
        opcode => opcode.is_pad(),
    };
    !needs_constant
}

fn is_intrinsic_call(user: &Instruction) -> bool {
    user.as_call().is_some_and(|call| call.reserved_name().is_some())
}

pub fn hoist(editor: &mut Editor, body: &Body, user: &Instruction, index: usize) -> Option<()> {
    let operand = &user.operands[index];
    let mut hoister = Hoister { editor, body, lines: Vec::new() };
    let value = hoister.value(operand)?;
    let lines = bstr::join("\n", hoister.lines);
    editor.insert_for_operand(body, user, index, lines)?;
    editor.replace_bytes(operand.span, value)
}

struct Hoister<'e, 'a> {
    editor: &'e Editor<'a>,
    body: &'e Body,
    lines: Vec<BString>,
}

impl Hoister<'_, '_> {
    /// The text to use for an operand: its own, or the name of the instruction that computes it.
    fn value(&mut self, operand: &Operand) -> Option<BString> {
        match &operand.value {
            _ if !self.has_removed(operand) => Some(self.editor.module.text(operand.span).into()),
            Value::Expression(expression) => self.expression(expression),
            Value::Aggregate(kind, elements) => self.aggregate(operand, *kind, elements),
            _ => None,
        }
    }

    fn typed(&mut self, operand: &Operand) -> Option<BString> {
        let ty = self.editor.module.text(operand.type_span);
        Some([ty, b" ", &self.value(operand)?].concat().into())
    }

    fn expression(&mut self, expression: &Instruction) -> Option<BString> {
        let (module, opcode) = (self.editor.module, expression.opcode);
        let words = expression
            .flags
            .iter()
            .map(|flag| flag.span)
            .chain(expression.details().operation.map(|operation| operation.span));
        let mut text = BString::default();
        words.for_each(|word| text.push_str([module.text(word), b" "].concat()));
        let explicit_type = expression.explicit_type().map(|ty| module.text(ty.span));
        let shares_type = opcode.is_integer_binary()
            || opcode.is_float_binary()
            || matches!(opcode, Opcode::ICmp | Opcode::FCmp);
        let mut elements =
            Vec::from_iter(explicit_type.filter(|_| !opcode.is_cast()).map(BString::from));
        for (index, operand) in expression.operands.iter().enumerate() {
            elements.push(if shares_type && index == 1 {
                self.value(operand)?
            } else {
                self.typed(operand)?
            });
        }
        elements.extend(
            expression.details().indices.iter().map(|index| module.text(index.span).into()),
        );
        text.push_str(bstr::join(", ", elements));
        if opcode.is_cast() {
            text.push_str([b" to ", explicit_type?].concat());
        }
        Some(self.emit(opcode, &text))
    }

    fn aggregate(
        &mut self,
        whole: &Operand,
        kind: AggregateKind,
        elements: &[Operand],
    ) -> Option<BString> {
        let (opcode, index_type) = match kind {
            AggregateKind::Vector => (Opcode::InsertElement, "i32 "),
            _ => (Opcode::InsertValue, ""),
        };
        let ty = self.editor.module.text(whole.type_span);
        let mut built = BString::from("poison");
        for (index, element) in elements.iter().enumerate() {
            let index_operand = format!(", {index_type}{index}");
            let text =
                [ty, b" ", &built, b", ", &self.typed(element)?, index_operand.as_bytes()].concat();
            built = self.emit(opcode, &text);
        }
        Some(built)
    }

    fn emit(&mut self, opcode: Opcode, operands: &[u8]) -> BString {
        let name = format!("%{}", self.editor.fresh_local(self.body, opcode.into()));
        self.lines.push([format!("{name} = {opcode} ").as_bytes(), operands].concat().into());
        name.into()
    }

    fn has_removed(&self, operand: &Operand) -> bool {
        let version = self.editor.module.version();
        matches!(&operand.value, Value::Expression(it) if !it.opcode.is_constant_in(version))
            || operand.inner_operands().iter().any(|element| self.has_removed(element))
    }
}
