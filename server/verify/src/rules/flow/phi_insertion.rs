//! A fix that puts a local into SSA form: each use gets its reaching definition, through new phis.

use std::collections::BTreeMap;

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_ir::{BlockId, Definition, Instruction, LocalId, Name, Opcode, Type};
use rustc_hash::FxHashMap;

use super::dominance::get_use_block;
use crate::limits::MAX_LIVE_BLOCKS;
use crate::{Report, Safety, Scope};

/// The value that a name has at some point.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reaching {
    Definition(LocalId),
    /// A new phi at the start of the block.
    Phi(BlockId),
    /// No definition precedes this point.
    Nothing,
}

/// `definitions` are all those of one name, in source order. The uses refer to the first.
pub fn add_phi_fix(report: &Report, scope: &Scope, definitions: &[LocalId]) {
    if scope.body.has_uncertain_flow || scope.flow().has_unresolved_edges {
        return;
    }
    report.fix_giving_title(Safety::Unsafe, |editor| {
        editor.reserve_job(scope.body[definitions[0]].span, "insert phis")?;
        SsaBuilder::new(scope, definitions)?.rewrite(editor)
    });
}

struct SsaBuilder<'a> {
    scope: &'a Scope<'a>,
    definitions: &'a [LocalId],
    ty: &'a Type,
    /// The definitions by their block and their start offset.
    positions: BTreeMap<(BlockId, u32), LocalId>,
    /// The value at the start of each block where the name is live; `None` until it is computed.
    live_in: BTreeMap<BlockId, Option<Reaching>>,
}

impl<'a> SsaBuilder<'a> {
    fn new(scope: &'a Scope<'a>, definitions: &'a [LocalId]) -> Option<Self> {
        let body = scope.body;
        let (mut positions, mut types) = (BTreeMap::new(), Vec::new());
        for &local in definitions {
            let (position, ty) = match body[local].definition {
                Definition::Instruction(id) => {
                    ((body[id].block, body[id].span.start), &body[id].ty)
                }
                Definition::Parameter(index) => {
                    ((BlockId(0), 0), &scope.function.parameters[index as usize].ty.value)
                }
                _ => return None,
            };
            positions.insert(position, local);
            types.push(ty);
        }
        let ty = types.into_iter().all_equal_value().ok().filter(|ty| !ty.is_unknown())?;
        Some(Self { scope, definitions, ty, positions, live_in: BTreeMap::new() })
    }

    /// Makes the edits, and returns the fix's title. `None` if no phi is needed.
    fn rewrite(mut self, editor: &mut Editor) -> Option<String> {
        let (body, flow, first) = (self.scope.body, self.scope.flow(), self.definitions[0]);
        editor.view.is_sized(self.ty).then_some(())?;
        let uses = body.uses_of(first).filter_map(|(user, index)| {
            let block = get_use_block(body, user, index).filter(|&it| flow.is_reachable(it))?;
            let definition = match user.opcode {
                Opcode::Phi => self.find_on_edge(block, user.block),
                _ => self.find_before(block, user.span.start).map(Reaching::Definition),
            };
            Some((user.operands[index].span, block, definition))
        });
        let uses = uses.collect_vec();
        self.find_live_blocks(uses.iter().filter(|it| it.2.is_none()).map(|it| it.1).collect())?;
        self.propagate();
        let is_phi = |&block: &BlockId| self.live_in[&block] == Some(Reaching::Phi(block));
        let phis = self.live_in.keys().copied().filter(is_phi).collect_vec();
        phis.first()?;

        let mut names = FxHashMap::default();
        names.insert(Reaching::Definition(first), body[first].name.clone());
        for &local in &self.definitions[1..] {
            let name = editor.fresh_local(body, str::from_utf8(body[local].name.bytes()).ok()?);
            editor.replace(body[local].span, format_args!("%{name}"))?;
            names.insert(Reaching::Definition(local), name);
        }
        for &block in &phis {
            names.insert(Reaching::Phi(block), editor.derived_local(body, Some(first), "phi"));
        }
        for (span, block, definition) in uses {
            let name = names.get(&definition.or_else(|| self.live_in[&block])?)?;
            editor.replace(span, format_args!("%{name}"))?;
        }
        let mut defaults = Vec::new();
        for block in phis {
            defaults.extend(self.insert_phi(editor, block, &names)?);
        }
        let action = match self.definitions.len() {
            1 => "Insert a 'phi'",
            _ => "Rename the later definitions and merge them with a 'phi'",
        };
        Some(match defaults.first() {
            Some((value, from)) => {
                format!("{action} that yields '{value}' from '%{}'", body.block_name(*from))
            }
            None => action.into(),
        })
    }

    /// Returns the values that it chose for the predecessors that no definition reaches.
    fn insert_phi(
        &self,
        editor: &mut Editor,
        block: BlockId,
        names: &FxHashMap<Reaching, Name>,
    ) -> Option<Vec<(String, BlockId)>> {
        let (body, mut defaults) = (self.scope.body, Vec::new());
        let entries = self.scope.flow().predecessors(block).iter().map(|&from| {
            let value = match self.get_incoming(from, block).and_then(|it| names.get(&it)) {
                Some(name) => format!("%{name}"),
                None => defaults.push_mut((self.choose_default(from), from)).0.clone(),
            };
            format!("[ {value}, %{} ]", body.block_name(from))
        });
        let entries = entries.collect_vec().join(", ");
        let phi = format!("%{} = phi {} {entries}", names[&Reaching::Phi(block)], self.ty);
        let first = body.instructions_of(block).first()?.span;
        let records = &body.records[body.records.partition_point(|it| it.block < block)..];
        let record = records.first().map(|it| it.span).filter(|it| it.start < first.start);
        editor.insert_line_before(record.unwrap_or(first), phi)?;
        Some(defaults)
    }

    /// The only unused value of the right type in `block`, as that was likely computed to be
    /// merged. Otherwise zero.
    fn choose_default(&self, block: BlockId) -> String {
        let body = self.scope.body;
        let is_call_result = matches!(
            body[self.definitions[0]].definition,
            Definition::Instruction(id) if body[id].opcode.is_call()
        );
        // A call may have been made for its side effects.
        let is_candidate = |instruction: &&Instruction| {
            instruction.ty == self.ty
                && instruction.result_span().is_some()
                && (is_call_result || !instruction.opcode.is_call())
                && !instruction.opcode.is_terminator()
        };
        let results = body.instructions_of(block).iter().filter(is_candidate);
        let unused = results.filter_map(|it| Some(&body[it.result?])).filter(|it| !it.is_used);
        match unused.exactly_one() {
            Ok(local) => format!("%{}", local.name),
            _ if self.ty == Type::I1 => "false".into(),
            _ if self.ty.is_integer() => "0".into(),
            _ if self.ty.is_pointer() => "null".into(),
            _ => "zeroinitializer".into(),
        }
    }

    /// The last definition in `block` that starts before `offset`.
    fn find_before(&self, block: BlockId, offset: u32) -> Option<LocalId> {
        self.positions.range((block, 0)..(block, offset)).next_back().map(|(_, &local)| local)
    }

    /// The value on an edge, if the block `from` has a definition.
    fn find_on_edge(&self, from: BlockId, to: BlockId) -> Option<Reaching> {
        let local = self.find_before(from, u32::MAX)?;
        let is_invoke_result = self.scope.body.terminator(from).is_some_and(|terminator| {
            terminator.opcode == Opcode::Invoke && terminator.result == Some(local)
        });
        let unwinds = is_invoke_result && self.scope.flow().successors(from).first() != Some(&to);
        Some(if unwinds { Reaching::Nothing } else { Reaching::Definition(local) })
    }

    fn get_incoming(&self, from: BlockId, to: BlockId) -> Option<Reaching> {
        self.find_on_edge(from, to).or_else(|| *self.live_in.get(&from)?)
    }

    fn list_reachable_predecessors(
        &self,
        block: BlockId,
    ) -> impl Iterator<Item = BlockId> + use<'a> {
        let flow = self.scope.flow();
        flow.predecessors(block).iter().copied().filter(|&from| flow.is_reachable(from))
    }

    /// Walks back from the `pending` blocks to the definitions. `None` past [`MAX_LIVE_BLOCKS`].
    fn find_live_blocks(&mut self, mut pending: Vec<BlockId>) -> Option<()> {
        while let Some(block) = pending.pop() {
            let initial = (block == BlockId(0)).then_some(Reaching::Nothing);
            if self.live_in.insert(block, initial).is_none() {
                (self.live_in.len() <= MAX_LIVE_BLOCKS).then_some(())?;
                let predecessors = self.list_reachable_predecessors(block);
                pending
                    .extend(predecessors.filter(|&from| self.find_on_edge(from, block).is_none()));
            }
        }
        Some(())
    }

    /// Iterates to a fixed point. A block gets a phi once two different values reach it.
    fn propagate(&mut self) {
        let blocks = self.live_in.keys().copied().filter(|&it| it != BlockId(0)).collect_vec();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for &block in &blocks {
                let old = self.live_in[&block];
                // A back edge that only returns the block's own value does not need a phi.
                let incoming = self.list_reachable_predecessors(block).filter_map(|from| {
                    self.get_incoming(from, block).filter(|&value| {
                        Some(value) != old || !self.scope.flow().dominates(block, from)
                    })
                });
                let new = match incoming.dedup().at_most_one() {
                    Ok(value) if old != Some(Reaching::Phi(block)) => value.or(old),
                    _ => Some(Reaching::Phi(block)),
                };
                has_changed |= self.live_in.insert(block, new) != Some(new);
            }
        }
    }
}
