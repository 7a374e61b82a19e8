//! What LLVM's printer puts between two parts of a node.

use llvet_syntax::ast::{self, AstNode};
use llvet_syntax::{Kind, Node};

use super::gap::Gap;

const INSTRUCTION: usize = 2;
/// Debug records, the cases of a `switch`, and the strings of `module asm`.
const NESTED: usize = 4;
/// The destinations of an `invoke`, and the clauses of a `landingpad`.
const CONTINUATION: usize = 10;

pub fn between(parent: Node, before: Node, after: Node) -> Gap {
    match parent.kind() {
        Kind::Module => {
            let is_apart = [before, after].iter().any(|it| it.kind() == Kind::FunctionDefinition);
            Gap::Line { indentation: 0, is_apart }
        }
        // LLVM prints a space after the type of a `phi` that has no incoming values.
        Kind::FunctionBody if is_empty_phi(before) => Gap::Unchanged,
        Kind::FunctionBody => match after.kind() {
            Kind::Label => Gap::Line { indentation: 0, is_apart: punctuation(before) != b'{' },
            Kind::Punctuation => Gap::line(0),
            Kind::DebugRecord => Gap::line(NESTED),
            _ => Gap::line(INSTRUCTION),
        },
        Kind::Instruction => {
            line_break(parent, before, after).unwrap_or_else(|| on_one_line(parent, before, after))
        }
        Kind::ModuleSetting if after.kind() == Kind::String && punctuation(before) != b'=' => {
            // LLVM 23 starts a line for each string, and older versions print only one string.
            match before.kind() == Kind::Keyword && after.range().end == parent.range().end {
                true => Gap::SpaceOrLine { indentation: NESTED },
                false => Gap::line(NESTED),
            }
        }
        _ => on_one_line(parent, before, after),
    }
}

fn has_opcode(statement: Node, opcode: &str) -> bool {
    ast::Instruction::cast(statement)
        .is_some_and(|it| it.first_keyword().text() == opcode.as_bytes())
}

fn is_empty_phi(statement: Node) -> bool {
    has_opcode(statement, "phi")
        && ast::Instruction::cast(statement).is_some_and(|phi| phi.incoming().next().is_none())
}

fn line_break(instruction: Node, before: Node, after: Node) -> Option<Gap> {
    let is = |opcode| has_opcode(instruction, opcode);
    let indentation = match after.kind() {
        Kind::Clause => CONTINUATION,
        Kind::Flag if before.kind().is_type() => CONTINUATION,
        Kind::Keyword if after.text() == b"to" && (is("invoke") || is("callbr")) => CONTINUATION,
        Kind::TypedValue if before.kind() == Kind::TypedValue => NESTED,
        Kind::TypedValue if punctuation(before) == b'[' && is("switch") => NESTED,
        Kind::Punctuation if punctuation(after) == b']' && is("switch") => INSTRUCTION,
        _ => return None,
    };
    Some(Gap::line(indentation))
}

fn on_one_line(parent: Node, before: Node, after: Node) -> Gap {
    use Kind::*;
    let kind = parent.kind();
    let has_space = match (punctuation(before), punctuation(after)) {
        (b'(' | b'<' | b'!', _) | (_, b',' | b')' | b'>' | b'*' | b':') | (b'{', b'}') => false,
        _ if kind == WordPair => false,
        (b'{', _) | (_, b'}') => !matches!(kind, MetadataTuple | OperandList),
        (b'[', _) => kind == Incoming || after.kind() == Bundle,
        (_, b']') => kind == Incoming || before.kind() == Bundle,
        (b'=', _) | (_, b'=') => !matches!(kind, Attribute | Alignment | StringAttribute),
        (b',', _) if kind == Attribute => {
            !parent.text().starts_with(b"allocsize") && !parent.text().starts_with(b"vscale_range")
        }
        (_, b'(') => {
            matches!(kind, FunctionType | ConstantExpression | Splat | PointerAuthentication)
        }
        _ => {
            kind != StringConstant
                && !matches!(after.kind(), Parameters | Arguments | AssemblyProperties)
        }
    };
    if has_space { Gap::Space } else { Gap::None }
}

/// Zero for any other node.
fn punctuation(node: Node) -> u8 {
    if node.kind() == Kind::Punctuation { node.text()[0] } else { 0 }
}
