//! Infers the types that a broken statement omits, from definitions and from positions.

use std::cell::OnceCell;

use llvet_db::{StructBody, View};
use llvet_edit::{find_global_pointee, find_local_pointee};
use llvet_intrinsics::FunctionType;
use llvet_ir::{
    Definition, Global, LocalId, Name, Opcode, Span, Symbol, Type, TypeKind, parse_string,
};
use llvet_syntax::{Kind, tokens};
use rustc_hash::FxHashMap;

use super::statement::{ListPosition, Statement};
use crate::{Safety, Scope};

/// The names that the broken statements of one body, or of the top level, can refer to.
pub struct Names<'a> {
    pub view: &'a View<'a>,
    pub scope: Option<&'a Scope<'a>>,
    locals: OnceCell<FxHashMap<Name, LocalId>>,
}

impl<'a> Names<'a> {
    pub fn new(view: &'a View<'a>, scope: Option<&'a Scope<'a>>) -> Self {
        Self { view, scope, locals: OnceCell::new() }
    }

    /// The defined local with `name`.
    pub fn find_local(&self, name: &Name) -> Option<LocalId> {
        let body = self.scope?.body;
        let index =
            || body.locals.iter().zip(0..).map(|(it, id)| (it.name.clone(), LocalId(id))).collect();
        let local = self.locals.get_or_init(index).get(name).copied();
        local.filter(|&local| body[local].definition != Definition::Undefined)
    }

    /// The result type of the broken instruction at `span`, if that follows its opcode.
    fn guess_result_type(&self, span: Span) -> Option<String> {
        let text = self.view.text(span);
        let mut tokens = tokens(text, 0..text.len() as u32).skip(2);
        let opcode = tokens.next()?;
        let opcode = str::from_utf8(opcode.text(text)).ok()?.parse::<Opcode>().ok()?;
        let is_typed = opcode.is_integer_binary()
            || opcode.is_float_binary()
            || matches!(opcode, Opcode::Call | Opcode::Phi);
        let ty = tokens
            .next()
            .filter(|it| matches!(it.kind, Kind::IntegerType | Kind::PrimitiveType))?;
        (is_typed && tokens.next()?.text(text) != b"*")
            .then(|| String::from_utf8_lossy(ty.text(text)).into())
    }
}

/// `None` for an unknown type.
fn format_type(ty: &Type) -> Option<String> {
    (!ty.is_unknown()).then(|| ty.to_string())
}

impl<'a> Statement<'a> {
    /// The name of the token at `index`, if it has the kind `kind`.
    fn get_name(&self, index: usize, kind: Kind) -> Option<Name> {
        (self.get_kind(index) == Some(kind)).then(|| Name::parse(&self.get_bytes(index)[1..]))
    }

    pub fn find_local(&self, index: usize) -> Option<LocalId> {
        self.names.find_local(&self.get_name(index, Kind::LocalName)?)
    }

    pub fn find_global(&self, index: usize) -> Option<&'a Global> {
        self.names.view.global(&self.get_name(index, Kind::GlobalName)?)
    }

    pub fn is_type_name(&self, index: usize) -> bool {
        let name = self.get_name(index, Kind::LocalName);
        name.is_some_and(|name| self.names.view.definition(Symbol::Type(&name)).is_some())
    }

    /// The type that the value at `index` has by its definition or its spelling.
    pub fn find_value_type(&self, index: usize) -> Option<String> {
        if let Some(local) = self.find_local(index) {
            let body = self.names.scope?.body;
            return match body[local].definition {
                Definition::Instruction(id) if body[id].opcode == Opcode::Invalid => {
                    self.names.guess_result_type(body[id].span)
                }
                _ => format_type(&body[local].ty),
            };
        }
        match self.get_text(index) {
            "true" | "false" => Some("i1".into()),
            "null" | "getelementptr" | "inttoptr" => Some("ptr".into()),
            "c" => Some(format!("[{} x i8]", parse_string(self.get_bytes(index + 1)).len())),
            _ => format_type(&self.find_global(index)?.ty),
        }
    }

    /// The type that the pointer at `index` points to by its definition.
    pub fn find_pointee_type(&self, index: usize) -> Option<String> {
        format_type(match self.find_local(index) {
            Some(local) => find_local_pointee(self.names.view, self.names.scope?.body, local)?,
            None => find_global_pointee(self.find_global(index)?)?,
        })
    }

    /// The type that the users of the statement's result expect.
    pub fn find_used_type(&self) -> Option<String> {
        format_type(self.names.scope?.used_type(self.find_local(0)?)?)
    }

    /// The type for the untyped value at `index`. It is unsafe if it is only likely.
    pub fn infer_type(&self, index: usize) -> Option<(String, Safety)> {
        Some(match (self.find_required_type(index), self.find_value_type(index)) {
            // An address of the required type only lacks its `load`, which another rule reports.
            (Some(required), Some(own))
                if required != own && self.find_pointee_type(index).as_ref() != Some(&required) =>
            {
                (required, Safety::Unsafe)
            }
            (Some(ty), _) | (_, Some(ty)) => (ty, Safety::Safe),
            (None, None) => {
                let ty =
                    self.guess_stored_type(index).or_else(|| self.guess_literal_type(index))?;
                (ty, Safety::Unsafe)
            }
        })
    }

    /// If the value at `index` is stored, the scalar type that its address points to.
    fn guess_stored_type(&self, index: usize) -> Option<String> {
        (self.get_opcode() == Some(Opcode::Store) && index == self.get_operands_index())
            .then_some(())?;
        let pointee = self.find_pointee_type(self.skip_type(index + 2).unwrap_or(index + 2))?;
        pointee.starts_with(char::is_alphabetic).then_some(pointee)
    }

    pub fn guess_literal_type(&self, index: usize) -> Option<String> {
        let ty = match self.get_kind(index)? {
            Kind::Integer if self.parse_word::<i32>(index).is_some() => "i32",
            Kind::Integer => "i64",
            Kind::Float => "double",
            _ => return None,
        };
        Some(ty.into())
    }

    /// The type that its position demands of the value at `index`.
    fn find_required_type(&self, index: usize) -> Option<String> {
        let ListPosition { opener, element_index } = self.find_list_position(index);
        let is_gep_index = |opcode| opcode == Some(Opcode::GetElementPtr) && element_index > 1;
        let Some(opener) = opener else {
            return match self.get_opcode() {
                opcode if is_gep_index(opcode) => self.guess_literal_type(index),
                opcode => self.find_operand_type(opcode?, index, element_index),
            };
        };
        let before = opener.checked_sub(1)?;
        match self.get_text(opener) {
            "(" if let Some(callee) = self.find_global(before) => {
                format_type(FunctionType::of(&callee.value_type)?.parameters.get(element_index)?)
            }
            "(" => {
                let opcode = (0..opener).rev().take(4).find_map(|index| self.parse_word(index));
                self.guess_literal_type(index).filter(|_| is_gep_index(opcode))
            }
            "[" if self.get_opcode() == Some(Opcode::Switch)
                && self.get_kind(index) != Some(Kind::LocalName) =>
            {
                let start = self.get_operands_index();
                self.get_type_text(start).or_else(|| self.find_value_type(start))
            }
            _ if let Some(name) = self.get_name(self.find_type_end(opener)?, Kind::LocalName) => {
                match self.names.view.struct_body(&Type::new(TypeKind::Named(name)))? {
                    StructBody::Fields { fields, .. } => format_type(fields.get(element_index)?),
                    _ => None,
                }
            }
            _ => self.get_type_text(self.find_element_type(opener, element_index)?),
        }
    }

    /// The type that starts at `start`.
    pub fn get_type_text(&self, start: usize) -> Option<String> {
        self.get_range_text(start..self.skip_type(start)?).map(String::from)
    }

    /// The index of the last token of the type of the aggregate constant that starts at `opener`.
    fn find_type_end(&self, opener: usize) -> Option<usize> {
        match self.get_previous(opener, 1) {
            "[" | "{" | "," => {
                let outer = self.find_list_position(opener);
                let start = self.find_element_type(outer.opener?, outer.element_index)?;
                Some(self.skip_type(start)? - 1)
            }
            _ => opener.checked_sub(1),
        }
    }

    /// The index at which the type of an element of the aggregate constant at `opener` starts.
    fn find_element_type(&self, opener: usize, element_index: usize) -> Option<usize> {
        let last = self.find_type_end(opener)?;
        let first = self.find_list_position(last).opener?;
        match self.get_text(last) {
            "]" | ">" => Some(first + 3),
            "}" => {
                (0..element_index).try_fold(first + 1, |start, _| Some(self.skip_type(start)? + 1))
            }
            _ => None,
        }
    }

    /// The type that `opcode` demands of its operand `operand_index`, which is the token at `index`.
    fn find_operand_type(
        &self,
        opcode: Opcode,
        index: usize,
        operand_index: usize,
    ) -> Option<String> {
        let own_type = || self.find_value_type(index);
        match (opcode, operand_index) {
            (Opcode::Ret, _) => {
                format_type(self.names.scope?.result_type()).filter(|it| it != "void")
            }
            (Opcode::Br, 0) if self.get_text(index + 1) == "," => Some("i1".into()),
            (Opcode::Br, _) => Some("label".into()),
            (Opcode::Store | Opcode::Load, 1) => own_type().or_else(|| Some("ptr".into())),
            (Opcode::Select, 1 | 2) => own_type().or_else(|| {
                let other = if operand_index == 1 { index + 2 } else { index - 2 };
                let annotation = if operand_index == 1 { other } else { other - 1 };
                self.get_type_text(annotation)
                    .or_else(|| self.find_value_type(other))
                    .or_else(|| self.find_used_type())
            }),
            (Opcode::ICmp | Opcode::FCmp, 0) => {
                own_type().or_else(|| self.find_value_type(index + 2))
            }
            (_, 0) if opcode.is_integer_binary() || opcode.is_float_binary() => {
                self.find_arithmetic_type([index, index + 2]).or_else(|| self.find_used_type())
            }
            (Opcode::ExtractElement, 1) | (Opcode::InsertElement, 2) => {
                self.guess_literal_type(index)
            }
            _ => None,
        }
    }

    /// The type of the first of `operands` that has one. An address represents the value there.
    pub fn find_arithmetic_type(
        &self,
        operands: impl IntoIterator<Item = usize>,
    ) -> Option<String> {
        operands
            .into_iter()
            .find_map(|it| self.find_pointee_type(it).or_else(|| self.find_value_type(it)))
    }
}
