//! The writes, escapes and lifetimes of objects.
//!
//! Each object has a list of its writes in the order of evaluation. A read sees the last write that
//! overlaps it, provided that the write dominates the read and nothing else can write in between:
//! neither a back edge nor, once the object has escaped, an unknown pointer or a call.

use llvet_ir::{BlockId, Body, Flag, Instruction, Opcode, Operand, Type};

use super::{Evaluator, Step};
use crate::{Callee, Known, Object, ObjectId, Origin};

/// How many writes to other bytes of an object a read looks past.
const MAX_SKIPPED_WRITES: usize = 32;

#[derive(Clone, Copy)]
pub(super) enum Contents<'a> {
    Unknown,
    Uninitialized,
    /// Each byte has this value.
    Fill(u8),
    Value(Known, &'a Type),
    /// The bytes of a constant, from this offset.
    Constant(&'a Operand, u64),
}

#[derive(Clone, Copy)]
struct Write<'a> {
    /// The index of the object's previous write.
    previous: Option<u32>,
    block: BlockId,
    start: u64,
    end: u64,
    contents: Contents<'a>,
}

/// The end of an object's lifetime.
#[derive(Clone, Copy)]
pub struct Deallocation<'a> {
    pub instruction: &'a Instruction,
    /// The call frees the object, and is not `llvm.lifetime.end`.
    pub is_free: bool,
}

#[derive(Clone, Copy, Default)]
struct ObjectState<'a> {
    last_write: Option<u32>,
    deallocation: Option<Deallocation<'a>>,
    /// Pointers that are not derived from the object's definition may point to it.
    has_escaped: bool,
    /// It has been written, or passed to code that may write it.
    is_modified: bool,
    /// Its address has been converted to an integer, so code may have tested its alignment.
    is_address_observed: bool,
}

pub(super) struct Memory<'a> {
    objects: Vec<ObjectState<'a>>,
    writes: Vec<Write<'a>>,
    /// The writes below this index precede a write that may have changed any escaped object.
    unknown_write_index: u32,
    /// The writes below this index precede a write to a local object that had escaped.
    escaped_write_index: u32,
    /// By local: the highest position of a block that may write through it. Computed on demand.
    last_write_positions: Option<Vec<u32>>,
}

impl Memory<'_> {
    pub fn new(body: &Body) -> Self {
        Self {
            objects: Vec::with_capacity(body.locals.len() / 2),
            writes: Vec::with_capacity(body.instructions.len() / 2),
            unknown_write_index: 0,
            escaped_write_index: 0,
            last_write_positions: None,
        }
    }

    pub fn add_object(&mut self, object: &Object) {
        self.objects.push(ObjectState { has_escaped: !object.is_local(), ..Default::default() });
    }

    fn clobber(&mut self) {
        self.unknown_write_index = self.writes.len() as u32;
    }
}

/// The index of the pointer operand of a load, a store or an atomic operation, and the type accessed.
pub fn get_accessed_operand(instruction: &Instruction) -> Option<(usize, &Type)> {
    match (instruction.opcode, &*instruction.operands) {
        (Opcode::Load, [_]) => Some((0, &instruction.ty)),
        (Opcode::Store, [value, _]) => Some((1, &value.ty)),
        (Opcode::AtomicRmw | Opcode::CmpXchg, [_, value, ..]) => Some((0, &value.ty)),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// The call that has ended the lifetime of `object` on every path to the current instruction.
    pub fn find_deallocation(&self, object: ObjectId) -> Option<Deallocation<'a>> {
        self.memory.objects[object.0 as usize].deallocation.filter(|it| {
            let block = it.instruction.block;
            self.schedule.is_dominated_by(block)
                && (it.is_free || !self.schedule.is_in_loop_after(block))
        })
    }

    /// Whether an instruction that has been evaluated may have written to `object`.
    pub fn is_modified(&self, object: ObjectId) -> bool {
        self.memory.objects[object.0 as usize].is_modified
    }

    /// Whether an instruction that has been evaluated converts the address of `object` to an integer.
    pub fn is_address_observed(&self, object: ObjectId) -> bool {
        self.memory.objects[object.0 as usize].is_address_observed
    }

    pub(super) fn escape(&mut self, value: Known) {
        if let Some(state) = self.get_state(value) {
            (state.has_escaped, state.is_modified) = (true, true);
        }
    }

    fn get_state(&mut self, value: Known) -> Option<&mut ObjectState<'a>> {
        Some(&mut self.memory.objects[value.pointer()?.object.0 as usize])
    }

    pub(super) fn apply_effects(&mut self, step: &Step<'a, '_>) {
        use Opcode::*;
        let Step { instruction, operands, result, .. } = *step;
        match (instruction.opcode, operands) {
            (Load, _) if instruction.flags.is_empty() => {}
            (Alloca | ICmp | Br, _) => {}
            (Store, &[value, pointer]) if instruction.flags.is_empty() => {
                let ty = &instruction.operands[0].ty;
                self.escape(value);
                self.write(pointer, self.get_store_size(ty), Contents::Value(value, ty));
            }
            (Call | Invoke | CallBr, _) => self.apply_call(step),
            (Load | Store | AtomicRmw | CmpXchg | Fence | VaArg | CatchPad | CleanupPad, _) => {
                self.apply_unknown_effects(operands);
            }
            (opcode, _) => {
                let base = result.pointer().filter(|_| instruction.ty.is_pointer());
                for &operand in operands {
                    if operand.pointer().map(|it| it.object) != base.map(|it| it.object) {
                        self.escape(operand);
                    }
                    if let (PtrToInt | PtrToAddr, Some(state)) = (opcode, self.get_state(operand)) {
                        state.is_address_observed = true;
                    }
                }
            }
        }
    }

    fn apply_call(&mut self, step: &Step<'a, '_>) {
        let Step { instruction, operands, callee, .. } = *step;
        let Some(call) = instruction.as_call() else { return };
        let arguments = &operands[1..=call.arguments.len()];
        let get_length = || u64::try_from(arguments[2].bits()?).ok();
        match callee {
            Callee::LifetimeStart | Callee::LifetimeEnd | Callee::Free => {
                // Before LLVM 22, the pointer of a lifetime marker follows a size.
                let is_free = callee == Callee::Free;
                let pointer = arguments[if is_free { 0 } else { arguments.len() - 1 }];
                let is_start = callee == Callee::LifetimeStart;
                let is_whole = pointer.pointer().is_some_and(|it| {
                    let is_stack = matches!(self.get_object(it.object).origin, Origin::Stack(_));
                    is_stack != is_free && it.offset == Some(0)
                });
                if is_free && !is_whole {
                    return self.apply_unknown_effects(operands);
                }
                if let Some(state) = self.get_state(pointer) {
                    state.deallocation =
                        (is_whole && !is_start).then_some(Deallocation { instruction, is_free });
                }
                let is_fresh = is_whole && is_start;
                self.initialize(
                    pointer,
                    if is_fresh { Contents::Uninitialized } else { Contents::Unknown },
                );
            }
            Callee::Copy { .. } | Callee::Fill => {
                let contents = match arguments[1] {
                    Known::Bits(byte) if callee == Callee::Fill => Some(Contents::Fill(byte as u8)),
                    Known::Pointer(source) => {
                        let constant = self.get_object(source.object).get_constant_contents();
                        let offset = source.offset.and_then(|it| u64::try_from(it).ok());
                        constant.zip(offset).map(|(it, offset)| Contents::Constant(it, offset))
                    }
                    _ => None,
                };
                self.write(arguments[0], get_length(), contents.unwrap_or(Contents::Unknown));
                // The library's functions return the destination.
                if instruction.ty.is_pointer() {
                    self.escape(arguments[0]);
                }
            }
            Callee::Annotation | Callee::Assume | Callee::Integer(_) | Callee::Allocate { .. } => {}
            Callee::Identity => self.escape(arguments[0]),
            _ => self.apply_unknown_effects(operands),
        }
    }

    fn apply_unknown_effects(&mut self, operands: &[Known]) {
        operands.iter().for_each(|&operand| self.escape(operand));
        self.memory.clobber();
    }

    /// Sets all the contents of the object that `pointer` is based on.
    pub(super) fn initialize(&mut self, pointer: Known, contents: Contents<'a>) {
        self.append_write(pointer, 0, u64::MAX, contents);
    }

    fn write(&mut self, pointer: Known, size: Option<u64>, contents: Contents<'a>) {
        let Known::Pointer(target) = pointer else { return self.memory.clobber() };
        let is_local = self.get_object(target.object).is_local();
        let write_count = self.memory.writes.len() as u32;
        let state = &mut self.memory.objects[target.object.0 as usize];
        state.is_modified = true;
        match (is_local, state.has_escaped) {
            (false, _) => self.memory.clobber(),
            (true, true) => self.memory.escaped_write_index = write_count,
            (true, false) => {}
        }
        match target.offset.and_then(|it| u64::try_from(it).ok()).zip(size) {
            Some((start, size)) => {
                self.append_write(pointer, start, start.saturating_add(size), contents)
            }
            None => self.initialize(pointer, Contents::Unknown),
        }
    }

    fn append_write(&mut self, pointer: Known, start: u64, end: u64, contents: Contents<'a>) {
        let (index, block) = (self.memory.writes.len() as u32, self.schedule.block);
        if let Some(state) = self.get_state(pointer) {
            let previous = state.last_write.replace(index);
            self.memory.writes.push(Write { previous, block, start, end, contents });
        }
    }

    /// What the bytes `start..end` of `object` hold, and their offset in those contents.
    pub(super) fn find_contents(
        &mut self,
        object: ObjectId,
        start: u64,
        end: u64,
    ) -> Option<(Contents<'a>, u64)> {
        let Object { origin, .. } = *self.get_object(object);
        if let Some(constant) = self.get_object(object).get_constant_contents() {
            return Some((Contents::Constant(constant, 0), start));
        }
        let Memory { objects, writes, unknown_write_index, escaped_write_index, .. } = &self.memory;
        let state = &objects[object.0 as usize];
        let get_write = |index: u32| (index, &writes[index as usize]);
        let (index, &write) = std::iter::successors(state.last_write.map(get_write), |(_, it)| {
            it.previous.map(get_write)
        })
        .take(MAX_SKIPPED_WRITES)
        .find(|(_, it)| it.start < end && start < it.end)?;
        let is_clobbered = (state.has_escaped && index < *unknown_write_index)
            || (!self.get_object(object).is_local() && index < *escaped_write_index);
        let is_current = write.start <= start
            && end <= write.end
            && !is_clobbered
            && !matches!(write.contents, Contents::Unknown | Contents::Value(Known::Unknown, _))
            && self.schedule.is_dominated_by(write.block)
            && !(self.schedule.is_in_loop_after(write.block) && self.may_be_written_later(origin));
        is_current.then(|| (write.contents, start - write.start))
    }

    /// Whether the current block or one that is evaluated after it may write to an object.
    fn may_be_written_later(&mut self, origin: Origin) -> bool {
        let Origin::Stack(&Instruction { result: Some(local), .. }) = origin else { return true };
        let (body, schedule) = (self.body, &self.schedule);
        let positions = self.memory.last_write_positions.get_or_insert_with(|| {
            let mut positions = vec![0; body.locals.len()];
            for user in body.instructions.iter().filter(|it| !is_read_only_use(it)) {
                for (index, operand) in user.operands.iter().enumerate() {
                    let Some(local) = operand.local() else { continue };
                    let position = match (user.opcode, index) {
                        (Opcode::Store, 1) => schedule.get_position(user.block),
                        _ => u32::MAX,
                    };
                    positions[local.index()] = position.max(positions[local.index()]);
                }
            }
            positions
        });
        positions[local.index()] >= schedule.get_position(schedule.block)
    }
}

/// Whether `user` gives no object a defined value and lets none escape.
fn is_read_only_use(user: &Instruction) -> bool {
    let is_marker =
        |call| matches!(Callee::classify(call), Callee::LifetimeStart | Callee::LifetimeEnd);
    (user.opcode == Opcode::Load && user.flag(Flag::Volatile).is_none())
        || user.as_call().is_some_and(is_marker)
}
