//! The truth table of an `icmp` on `i1`.

use llvet_edit::BooleanLogic;
use llvet_ir::{IntPredicate, Opcode, Type};
use llvet_syntax::Token;

use crate::Markup;
use crate::cursor::Cursor;

/// For the opcode, the flag and the predicate.
pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: &Token) -> Option<()> {
    cursor.function?;
    let statement = cursor.statement_before(cursor.line(token.range.start).end);
    let (_, opcode) = statement.opcode.filter(|_| statement.is(Opcode::ICmp))?;
    let predicate = opcode + 1 + usize::from(statement.word(opcode + 1) == b"samesign");
    statement.tokens.get(opcode..=predicate)?.iter().find(|own| *own == token)?;
    statement.type_from(predicate).filter(|(ty, _)| ty.scalar() == Type::I1)?;
    let same_sign = predicate > opcode + 1;
    let predicate: IntPredicate = str::from_utf8(statement.word(predicate)).ok()?.parse().ok()?;
    let logic = BooleanLogic::of(predicate);

    let row = |(x, y): (bool, bool)| {
        let is_poison = same_sign && x != y;
        let result = if is_poison { "poison".into() } else { logic.evaluate(x, y).to_string() };
        [x.to_string(), y.to_string(), result]
    };
    let inputs = [(false, false), (false, true), (true, false), (true, true)];
    markup.table(["x", "y", &format!("x {predicate} y")], inputs.into_iter().map(row));
    markup.fact("As logic", [logic]);
    if predicate.is_signed() {
        markup.paragraph("Read as signed, `true` is -1, so it is less than `false`.");
    }
    Some(())
}
