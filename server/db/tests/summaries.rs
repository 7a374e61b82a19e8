//! The IR holds the fields of ThinLTO summary entries.

use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{EntityKind, Quoted, SummaryValue, Version};

fn format_value(value: &SummaryValue) -> String {
    let to_text = String::from_utf8_lossy;
    match value {
        SummaryValue::Unsigned(integer) => integer.to_string(),
        SummaryValue::Signed(integer) => format!("signed {integer}"),
        SummaryValue::Range(bounds) => format!("{bounds:?}"),
        SummaryValue::String(string) => Quoted(&string.bytes()).to_string(),
        SummaryValue::Word(word) => to_text(word).into(),
        SummaryValue::Reference { access, number } => {
            format!("{}^{}", to_text(access.as_deref().unwrap_or_default()), number.value)
        }
        SummaryValue::Field { key, value } => format!("{}: {}", to_text(key), format_value(value)),
        SummaryValue::List(elements) => {
            format!("({})", elements.iter().map(|element| format_value(element)).join(", "))
        }
    }
}

#[test]
fn every_kind_of_value_is_lowered() {
    let text = r#"^7 = gv : (name: "\61", a: (u0x10, -1, cold), b: [-4, 3], c: (^1, readonly ^2))"#;
    let module = Module::new(text.as_bytes(), Version::LATEST);
    let kind = &module.entities().next().unwrap().kind;
    let EntityKind::Summary(7, Some(field)) = kind else { panic!("unexpected {kind:?}") };
    assert_eq!(
        format_value(field),
        r#"gv: (name: "a", a: (16, signed -1, cold), b: [-4, 3], c: (^1, readonly^2))"#
    );
    let mut references = Vec::new();
    field.walk_references(&mut |number| references.push(module.text(number.span)));
    assert_eq!(references, [b"^1", b"^2"]);
}
