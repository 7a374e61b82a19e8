//! Generates unused names.

use llvet_ir::{Body, LocalId, Name};

use crate::Editor;
use crate::shared::{Reservation, Scope};

impl Editor<'_> {
    /// `stem`, or `stem1`, `stem2`… It is never a number, so `%N` stay in order.
    pub fn fresh_local(&self, body: &Body, stem: &str) -> Name {
        let in_use = || body.locals.iter().map(|local| local.name.clone()).collect();
        let owner = body.locals.first().map(|local| local.span);
        let in_use = self.indexes.local_names.get(owner, in_use);
        self.fresh(owner, stem, |name| in_use.contains(name))
    }

    /// A fresh name for a value made from another: `x.zext` for `%x`, plain `zext` for a number.
    pub fn derived_local(&self, body: &Body, source: Option<LocalId>, role: &str) -> Name {
        match source.and_then(|local| std::str::from_utf8(body[local].name.bytes()).ok()) {
            None | Some("") => self.fresh_local(body, role),
            Some(name) => self.fresh_local(body, &format!("{name}.{role}")),
        }
    }

    pub fn fresh_global(&self, stem: &str) -> Name {
        self.fresh(None, stem, |name| self.view.global(name).is_some())
    }

    fn fresh(&self, owner: Scope, stem: &str, exists: impl Fn(&Name) -> bool) -> Name {
        let mut suffixes = self.reservations.suffixes.borrow_mut();
        let suffix = suffixes.entry((owner, stem.into())).or_default();
        loop {
            let name = if *suffix == 0 {
                Name::from(stem)
            } else {
                Name::from(&*format!("{stem}{suffix}"))
            };
            *suffix += 1;
            if !exists(&name) && self.reservations.insert(Reservation::Name(owner, name.clone())) {
                return name;
            }
        }
    }
}
