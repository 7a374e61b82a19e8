//! Finds and redirects the uses of a global.

use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{Call, Entity, InstructionId, Name, Operand, Span, Type, Value};
use llvet_lower::LoweredBody;
use llvet_syntax::Kind;
use rustc_hash::FxHashMap;

use crate::{Editor, Reservation};

/// The globals that one entity uses.
#[derive(Default)]
pub(crate) struct References {
    body: Option<Arc<LoweredBody>>,
    spans: FxHashMap<Name, Vec<Span>>,
    calls: FxHashMap<Name, Vec<InstructionId>>,
}

/// A function, with its calls of one global.
pub struct Caller {
    pub body: Arc<LoweredBody>,
    calls: Vec<InstructionId>,
}

impl Caller {
    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        self.calls.iter().filter_map(|&id| self.body[id].as_call())
    }
}

impl Editor<'_> {
    /// Reserves `name` for a global. False if a global has it or another batched fix reserved it.
    pub fn reserve_global(&self, name: &Name) -> bool {
        self.view.global(name).is_none()
            && self.reservations.insert(Reservation::Name(None, name.clone()))
    }

    pub fn callers(&self, name: &Name) -> Vec<Caller> {
        let caller = |user: Rc<References>| {
            Some(Caller { body: user.body.clone()?, calls: user.calls.get(name)?.clone() })
        };
        self.users(name).filter_map(caller).collect()
    }

    /// Whether some call of a global has another function type than `ty`.
    pub fn is_called_otherwise(&self, name: &Name, ty: &Type) -> bool {
        let collect = || {
            self.callers(name)
                .iter()
                .flat_map(Caller::calls)
                .map(|it| it.details.signature.clone())
                .collect()
        };
        self.indexes.call_types.get(name.clone(), collect).iter().any(|other| other != ty)
    }

    pub fn is_used_in_a_function(&self, name: &Name) -> bool {
        self.users(name).any(|user| user.body.is_some() && user.spans.contains_key(name))
    }

    /// Replaces every use of the global `old` with `new`. The definition is unchanged.
    pub fn redirect_uses(&mut self, old: &Name, new: &Name) -> Option<()> {
        let spans = self.users(old).filter_map(|user| user.spans.get(old).cloned()).concat();
        spans.into_iter().try_for_each(|span| self.replace(span, format_args!("@{new}")))
    }

    fn users(&self, name: &Name) -> impl Iterator<Item = Rc<References>> {
        let spans = self.indexes.users.get_or_init(|| self.index_users()).get(name);
        let entity = |&span: &Span| self.module.entity_at(span);
        let entities = spans.into_iter().flatten().filter_map(entity);
        entities.map(|entity| self.indexes.references.get(entity.span, || self.references(entity)))
    }

    /// Scans the text, to avoid lowering bodies. A name in a comment or a string counts too.
    fn index_users(&self) -> FxHashMap<Name, Vec<Span>> {
        let mut users: FxHashMap<Name, Vec<Span>> = FxHashMap::default();
        for span in self.module.entities().map(|entity| entity.span) {
            for offset in self.module.text(span).find_iter("@") {
                let rest = Span { start: span.start + offset as u32, ..span };
                if let Some((Kind::GlobalName, name)) = self.tokens(rest).next() {
                    let list = users.entry(Name::parse(&self.module.text(name)[1..])).or_default();
                    list.extend((list.last() != Some(&span)).then_some(span));
                }
            }
        }
        users
    }

    fn references(&self, entity: &Entity) -> References {
        let body = entity.global().and_then(|global| self.view.body(global));
        let mut result = References { body, ..References::default() };
        let mut visit = |operand: &Operand| {
            if let Some((name, span)) = get_reference(operand) {
                result.spans.entry(name.clone()).or_default().push(span);
            }
        };
        entity.walk_operands(&mut |operand| visit(operand));
        if let Some(body) = &result.body {
            body.walk_operands(&mut |operand| visit(operand));
            for (index, call) in body.indexed_calls() {
                if let Some(name) = call.callee.global() {
                    result.calls.entry(name.clone()).or_default().push(InstructionId(index as u32));
                }
            }
        }
        result
    }
}

fn get_reference(operand: &Operand) -> Option<(&Name, Span)> {
    match &operand.value {
        Value::Global(name) => Some((name, operand.span)),
        Value::DsoLocalEquivalent(name) | Value::NoCfi(name) => Some((&name.value, name.span)),
        Value::BlockAddress(address) => Some((&address.function.value, address.function.span)),
        _ => None,
    }
}
