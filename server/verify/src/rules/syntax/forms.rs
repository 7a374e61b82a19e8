//! The syntax of the construct around an error, for messages whose cause is not recognized.

use llvet_ir::Opcode;
use llvet_syntax::{Kind, SyntaxErrorKind};

use super::repair::{Attempt, Cause};
use super::statement::Statement;

/// Anything but an integer as a length or an alignment, or a fraction where an integer is needed.
pub fn recognize_bad_integer(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    let role = match (statement.get_previous(index, 1), statement.get_text(index + 1)) {
        ("align", _) => " after 'align'",
        ("[" | "<", "x") => " as the element count",
        _ if statement.get_kind(index) == Some(Kind::Float) => "",
        _ => return None,
    };
    let span = Some(statement.get_span(index)).filter(|span| !span.is_empty())?;
    let message = format_args!("expected an integer{role}, found {}", statement.quote(index));
    attempt.is_resolved_by(&[(span, " 1".into())]).then(|| Cause::new(span, message))
}

/// A type without its value. The parser's own message would only offer to extend the type.
pub fn recognize_missing_value(attempt: &Attempt) -> Option<Cause> {
    let (statement, index) = (attempt.statement, attempt.error_index);
    matches!(statement.get_text(index), "," | ")" | "]" | "}" | ">" | "to").then_some(())?;
    let span = statement.get_span(index);
    let message = format_args!("expected a value before {}", statement.quote(index));
    // `0` alone could be a length, and `poison` alone an attribute.
    let is_value = [" 0 ", " poison "]
        .iter()
        .all(|&it| attempt.is_completed_by(&[(span.before(), it.into())]));
    is_value.then(|| Cause::new(span, message))
}

/// The syntax of the innermost construct that contains the error.
pub fn find_form(statement: &Statement) -> Option<&'static str> {
    let index = statement.error_index;
    if index == 0 || statement.error.kind == SyntaxErrorKind::UnclosedQuote {
        return None;
    }
    let opener = statement.find_list_position(index).opener;
    let bracket_form = opener.and_then(|opener| find_bracket_form(statement, opener));
    find_keyword_form(statement.get_previous(index, 1)).or(bracket_form).or_else(|| match statement
        .is_in_body()
    {
        true => find_instruction_form(statement),
        false => find_entity_form(statement),
    })
}

/// The syntax of a keyword that has arguments.
fn find_keyword_form(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "addrspace" => "addrspace(<number>)",
        "syncscope" => "syncscope(\"<scope>\")",
        "blockaddress" => "blockaddress(@<function>, %<block>)",
        "splat" => "splat (<type> <value>)",
        _ => return None,
    })
}

fn find_bracket_form(statement: &Statement, opener: usize) -> Option<&'static str> {
    let has_count = statement.get_kind(opener + 1) == Some(Kind::Integer)
        && statement.get_text(opener + 2) != ",";
    let has_count = has_count || statement.get_text(opener + 1) == "x";
    let previous = statement.get_previous(opener, 1);
    Some(match statement.get_text(opener) {
        "<" if statement.get_text(opener + 1) == "vscale" => "<vscale x <count> x <type>>",
        "<" if has_count => "<<count> x <type>>, as in <4 x i32>",
        "[" if has_count => "[<count> x <type>]",
        "(" if previous.starts_with("!DI")
            && !matches!(previous, "!DIExpression" | "!DIArgList") =>
        {
            "!<kind>(<field>: <value>, ...)"
        }
        "(" => return find_keyword_form(previous),
        _ => return None,
    })
}

fn find_instruction_form(statement: &Statement) -> Option<&'static str> {
    let opcode_index = statement.get_opcode_index();
    match statement.get_previous(opcode_index, 1) {
        "tail" | "musttail" | "notail" => Opcode::Call.get_syntax(),
        _ if statement.error_index > opcode_index => match statement.get_opcode() {
            None if statement.get_kind(0) == Some(Kind::LocalName) => {
                Some("%<name> = <instruction>")
            }
            opcode => opcode?.get_syntax(),
        },
        _ => None,
    }
}

fn find_entity_form(statement: &Statement) -> Option<&'static str> {
    let has_keyword =
        |keyword| (0..statement.error_index).any(|it| statement.get_text(it) == keyword);
    // An entity that is complete before the error's line is not the cause.
    let before_error =
        statement.get_span(statement.error_index - 1).to(statement.error.span.before());
    let is_on_later_line = before_error.start < before_error.end
        && statement.names.view.text(before_error).contains(&b'\n');
    Some(match (statement.get_kind(0)?, statement.get_text(0)) {
        (_, "define") => {
            "define <type> @<name>(<type> %<parameter>, ...) [attributes] { <blocks> }"
        }
        _ if is_on_later_line => return None,
        (_, "declare") => "declare <type> @<name>(<type>, ...) [attributes]",
        (_, "attributes") => "attributes #<number> = { <attribute> ... }",
        (_, "target") => "target (triple | datalayout) = \"<text>\"",
        (Kind::GlobalName, _) if has_keyword("alias") || has_keyword("ifunc") => {
            "@<name> = [linkage] (alias | ifunc) <type>, ptr <target>"
        }
        (Kind::GlobalName, _) => {
            "@<name> = [linkage] (global | constant) <type> <initializer> [, <property> ...]"
        }
        // An instruction outside a function has its own message.
        (Kind::LocalName, _) if statement.error.span.start > statement.span.start => {
            "%<name> = type <type>"
        }
        (Kind::ComdatName, _) => "$<name> = comdat <selection kind>",
        (Kind::MetadataId, _) => {
            "!<number> = [distinct] (!{<metadata>, ...} | !<kind>(<field>: <value>, ...))"
        }
        (Kind::MetadataName, _) => "!<name> = !{!<number>, ...}",
        (Kind::SummaryId, _) => "^<number> = <summary kind>: <value>",
        _ => return None,
    })
}
