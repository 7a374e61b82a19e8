//! The fields and words of debug-info nodes.

use bstr::ByteSlice;
use llvet_ir::{DebugWord, FieldValue};
use llvet_syntax::{Kind, Token};

use crate::Markup;
use crate::cursor::Cursor;
use crate::glossary::Topic;

pub(super) fn describe(markup: &mut Markup, cursor: &Cursor, token: &Token) -> Option<()> {
    let word = token.text(cursor.text);
    if token.kind != Kind::Label {
        let DebugWord { name, value, vocabulary, .. } = DebugWord::find(word)?;
        markup.code_block(name).text(format_args!("The {vocabulary} with the value {value}."));
        return Some(());
    }
    let kind = cursor.statement_before(token.range.start).node_kind()?;
    let facts = kind.field_facts(word.strip_suffix(b":")?.to_str().ok()?.parse().ok()?)?;
    let value = match facts.value {
        FieldValue::Unsigned(max) => format!("an integer from 0 to {max}"),
        FieldValue::Signed(min, max) => format!("an integer from {min} to {max}"),
        FieldValue::Integer => "an integer".into(),
        FieldValue::Boolean => "true or false".into(),
        FieldValue::Text => "a string".into(),
        FieldValue::Word(vocabulary) => format!("one {vocabulary}"),
        FieldValue::Flags(vocabulary) => format!("any {vocabulary}, or a union of them"),
        FieldValue::Node(referent) => referent.description.into(),
        FieldValue::List(referent) => format!("a tuple in which each is {}", referent.description),
        FieldValue::UnsignedOr(referent) | FieldValue::SignedOr(_, referent) => {
            format!("an integer or {}", referent.description)
        }
        FieldValue::Operands => "a list of metadata in braces".into(),
    };
    let need = if facts.is_required(cursor.view.version()) { "A required" } else { "An optional" };
    markup.code_block(format_args!("!{kind}({}: …)", facts.field));
    markup.text(format_args!("{need} field. It takes {value}."));
    let entry = Topic::Node.find(<&str>::from(kind))?;
    markup.link(entry.reference().0, entry.url());
    Some(())
}
