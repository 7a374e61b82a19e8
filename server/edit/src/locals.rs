//! Renames and removes local values, and keeps `%N` in order.
//!
//! A fix's requests are collected per function and applied last, so that several changes in one
//! function agree on the new numbers.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{Body, Definition, Feature, Instruction, LocalId, Name, Span};
use llvet_syntax::{Kind, tokens};
use rustc_hash::FxHashMap;

use crate::Editor;
use crate::local_uses::{Defined, LocalUses};

/// The pending changes to the locals of one function.
pub(crate) struct Renaming {
    uses: Rc<LocalUses>,
    plans: BTreeMap<LocalId, Plan>,
    /// For each numbered value that moves, the start of the instruction that it will precede.
    moves: FxHashMap<LocalId, u32>,
    renumbers: bool,
}

enum Plan {
    Named(Name),
    /// The definition is deleted, and its uses are replaced with the given local, if any.
    Removed(Option<LocalId>),
}

impl Editor<'_> {
    /// Renames a value or block and its uses. The caller must ensure that `name` is unused.
    pub fn rename_local(&mut self, body: &Body, local: LocalId, name: Name) -> Option<()> {
        self.plan(body, local, Plan::Named(name))
    }

    /// [`Self::rename_local`] for many locals of one function.
    pub fn rename_locals(&mut self, body: &Body, names: Vec<(LocalId, Name)>) -> Option<()> {
        if names.is_empty() {
            return Some(());
        }
        self.plan_all(body, names.into_iter().map(|(local, name)| (local, Plan::Named(name))))
    }

    /// Deletes `instruction`, and replaces its uses with `replacement`, if there is one.
    pub fn remove_instruction(
        &mut self,
        body: &Body,
        instruction: &Instruction,
        replacement: Option<LocalId>,
    ) -> Option<()> {
        self.delete_line(instruction.span)?;
        instruction
            .result
            .map_or(Some(()), |local| self.plan(body, local, Plan::Removed(replacement)))
    }

    /// Deletes the `%x =` of an instruction that no longer yields a value.
    pub fn remove_result(&mut self, body: &Body, instruction: &Instruction) -> Option<()> {
        self.delete(self.binding(instruction)?)?;
        instruction.result.map_or(Some(()), |local| self.plan(body, local, Plan::Removed(None)))
    }

    /// The `%x = ` of an instruction; the empty span at its start if it has none.
    pub fn binding(&self, instruction: &Instruction) -> Option<Span> {
        let Some(name) = instruction.result_span() else { return Some(instruction.span.before()) };
        let rest = self.module.text(Span { start: name.end, ..instruction.span });
        let operation = rest[rest.find_byte(b'=')? + 1..].trim_ascii_start();
        Some(Span { end: instruction.span.end - operation.len() as u32, ..name })
    }

    /// Moves an instruction, with the comment on its line, up before another.
    pub fn move_instruction(
        &mut self,
        body: &Body,
        moved: &Instruction,
        next: &Instruction,
    ) -> Option<()> {
        self.move_line_before(moved.span, next.span)?;
        if let Some(local) = moved.result.filter(|&local| body[local].name.number().is_some()) {
            let renaming = self.renaming(body)?;
            renaming.moves.insert(local, next.span.start);
            renaming.renumbers = true;
        }
        Some(())
    }

    /// Numbers the function's unnamed values from 0, without gaps.
    pub fn renumber(&mut self, body: &Body) -> Option<()> {
        self.renaming(body)?.renumbers = true;
        Some(())
    }

    fn plan(&mut self, body: &Body, local: LocalId, plan: Plan) -> Option<()> {
        self.plan_all(body, std::iter::once((local, plan)))
    }

    fn plan_all(
        &mut self,
        body: &Body,
        plans: impl Iterator<Item = (LocalId, Plan)>,
    ) -> Option<()> {
        // In bulk, the next round closes all gaps at once.
        let allows_gaps =
            self.reservations.is_bulk && self.module.version().has(Feature::NumberGaps);
        let renaming = self.renaming(body)?;
        let leaves_gap = allows_gaps && !renaming.uses.relies_on_counting;
        for (local, plan) in plans {
            renaming.renumbers |= body[local].name.number().is_some() && !leaves_gap;
            renaming.plans.insert(local, plan);
        }
        Some(())
    }

    fn renaming(&mut self, body: &Body) -> Option<&mut Renaming> {
        let global = self.module.entity_at(body.locals.first()?.span)?.global()?;
        let function = global.function()?;
        let index = || self.local_uses(body, &global.name, function);
        let uses = self.indexes.local_uses.get(global.span, index);
        let (plans, moves) = Default::default();
        let renaming = Renaming { uses, plans, moves, renumbers: false };
        Some(self.renamings.entry(global.span).or_insert(renaming))
    }

    /// Converts the pending renamings to edits. Only one fix of a batch can renumber a function.
    pub(crate) fn apply_renamings(&mut self) -> Option<()> {
        let edit_count = self.edits.len();
        self.edits.sort_by_key(|(span, _)| (span.item, span.start, span.end));
        for (function, renaming) in std::mem::take(&mut self.renamings) {
            if renaming.renumbers {
                self.reserve_job(function, "renumber")?;
            }
            let names = renaming.new_names();
            let locate = |span: Span| {
                self.edits[..edit_count].partition_point(|(other, _)| {
                    (other.item, other.start) <= (span.item, span.start)
                })
            };
            let is_rewritten = |span: Span| {
                self.edits[..locate(span)].last().is_some_and(|(other, _)| {
                    !other.is_empty() && other.contains(span) && span.start < other.end
                })
            };
            let mut edits = Vec::new();
            for (local, name) in &names {
                let defined = &renaming.uses.locals[local.index()];
                if !matches!(renaming.plans.get(local), Some(Plan::Removed(_))) {
                    edits.extend(self.definition_edit(defined, name));
                }
                let reference = format!("%{name}");
                edits.extend(defined.uses.iter().map(|&span| (span, reference.clone())));
            }
            edits.retain(|(span, _)| !is_rewritten(*span));
            let inside = locate(function.before())..locate(function.after());
            let numbers = LazyCell::new(|| {
                let get_number =
                    |local: &LocalId| renaming.uses.locals[local.index()].name.number();
                names.iter().filter_map(|(local, name)| Some((get_number(local)?, name))).collect()
            });
            self.edits[inside].iter_mut().for_each(|(_, text)| *text = renumbered(text, &numbers));
            self.edits.extend(edits.into_iter().map(|(span, text)| (span, text.into_bytes())));
        }
        Some(())
    }

    fn definition_edit(&self, defined: &Defined, name: &Name) -> Option<(Span, String)> {
        if !defined.span.is_empty() {
            return Some((
                defined.span,
                if defined.is_block() { format!("{name}:") } else { format!("%{name}") },
            ));
        }
        if name.number().is_some() {
            return None;
        }
        let line = self.line(defined.span).before();
        Some(match defined.definition {
            Definition::Parameter(_) => (defined.parameter_end?, format!(" %{name}")),
            Definition::Block(_)
                if self.starts_line(defined.span) && line.start < defined.span.start =>
            {
                (line, format!("{name}:{}", self.newline(line).as_bstr()))
            }
            Definition::Block(_) => (defined.span, format!("{name}: ")),
            _ => (defined.span, format!("%{name} = ")),
        })
    }
}

impl Renaming {
    /// The locals whose names change, in source order.
    fn new_names(&self) -> Vec<(LocalId, Name)> {
        let get_defined = |local: LocalId| &self.uses.locals[local.index()];
        let mut names = BTreeMap::new();
        if self.renumbers {
            let is_numbered = |&local: &LocalId| {
                get_defined(local).name.number().is_some() && !self.plans.contains_key(&local)
            };
            let numbered = self.uses.order.iter().copied().filter(is_numbered);
            let in_order = numbered.sorted_by_key(|local| match self.moves.get(local) {
                Some(&start) => ((start, true), false),
                None => (get_defined(*local).position, true),
            });
            names.extend(in_order.zip((0..).map(Name::Number)));
        }
        for (&local, plan) in &self.plans {
            if let Plan::Named(name) = plan {
                names.insert(local, name.clone());
            }
        }
        for (&local, plan) in &self.plans {
            if let Plan::Removed(Some(heir)) = *plan {
                names.insert(local, names.get(&heir).unwrap_or(&get_defined(heir).name).clone());
            }
        }
        let changed = names.into_iter().filter(|(local, name)| *name != get_defined(*local).name);
        changed.sorted_by_cached_key(|(local, _)| (get_defined(*local).position, *local)).collect()
    }
}

/// Replaces the old local numbers in `text`, which a fix inserted, according to `numbers`.
fn renumbered(text: &[u8], numbers: &FxHashMap<u32, &Name>) -> Vec<u8> {
    let mut result = Vec::with_capacity(text.len());
    let mut position = 0;
    for token in tokens(text, 0..text.len() as u32).filter(|token| token.kind == Kind::LocalName) {
        if let Some(name) =
            Name::parse(&token.text(text)[1..]).number().and_then(|old| numbers.get(&old))
        {
            result.extend_from_slice(&text[position..token.range.start as usize]);
            result.extend_from_slice(format!("%{name}").as_bytes());
            position = token.range.end as usize;
        }
    }
    result.extend_from_slice(&text[position..]);
    result
}
