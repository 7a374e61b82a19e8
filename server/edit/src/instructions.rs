//! Inserts instructions and declarations at valid insertion points.

use llvet_intrinsics::FunctionType;
use llvet_ir::{BlockId, Body, Definition, Instruction, LocalId, Name, Opcode, Span, Type};

use crate::Editor;

impl Editor<'_> {
    /// Declares a function below the entity that contains `near`.
    pub fn declare_function(
        &mut self,
        near: Span,
        name: &Name,
        signature: &Type,
        address_space: u32,
    ) -> Option<()> {
        let function = FunctionType::of(signature)?;
        let (result, parameters) = (function.result, function.parameter_list());
        let space =
            if address_space == 0 { String::new() } else { format!(" addrspace({address_space})") };
        let declaration = format!("\ndeclare {result} @{name}({parameters}){space}");
        self.insert_line_after(self.module.entity_at(near)?.span, declaration)
    }

    /// Inserts `lines`, separated by `\n`, before `next`, which must not be a `phi` or an EH pad.
    pub fn insert_instruction_before(
        &mut self,
        next: &Instruction,
        lines: impl AsRef<[u8]>,
    ) -> Option<()> {
        if next.opcode == Opcode::Phi || next.opcode.is_pad() {
            return None;
        }
        self.insert_line_before(next.span, lines)
    }

    /// Inserts `lines` where operand `index` of `user` can use their result: before `user` or, for
    /// a `phi`, at the end of the incoming block.
    pub fn insert_for_operand(
        &mut self,
        body: &Body,
        user: &Instruction,
        index: usize,
        lines: impl AsRef<[u8]>,
    ) -> Option<()> {
        if user.opcode != Opcode::Phi {
            return self.insert_instruction_before(user, lines);
        }
        let from = body.block_of(user.operands.get(index + 1)?)?;
        let terminator = body.terminator(from)?;
        let edges = terminator.destinations().filter(|to| body.block_of(to) == Some(user.block));
        // Entries for one block must stay equal, and an `invoke` cannot be preceded by its own use.
        if edges.count() > 1
            || terminator.result.is_some_and(|result| user.operands[index].local() == Some(result))
        {
            return None;
        }
        self.insert_instruction_before(terminator, lines)
    }

    /// Inserts `lines` at the first insertion point that dominates every use of `local`.
    pub fn insert_after_definition(
        &mut self,
        body: &Body,
        local: LocalId,
        lines: impl AsRef<[u8]>,
    ) -> Option<()> {
        let instruction = match body[local].definition {
            Definition::Parameter(_) => return self.insert_at_block_start(body, BlockId(0), lines),
            Definition::Instruction(id) => &body[id],
            _ => return None,
        };
        match instruction.opcode {
            Opcode::Phi => self.insert_at_block_start(body, instruction.block, lines),
            Opcode::Invoke => {
                let normal = instruction.destinations().next()?;
                let is_only_way_in = body
                    .uses_of(normal.local()?)
                    .filter(|(user, _)| user.opcode.is_terminator())
                    .nth(1)
                    .is_none();
                let block = body.block_of(normal)?;
                if is_only_way_in && body.instructions_of(block).first()?.opcode != Opcode::Phi {
                    self.insert_at_block_start(body, block, lines)
                } else {
                    self.insert_on_normal_edge(body, instruction, lines.as_ref())
                }
            }
            opcode if opcode.is_terminator() => None,
            _ => self.insert_line_after(instruction.span, lines),
        }
    }

    /// Inserts `lines` in a new block between `invoke` and its normal destination.
    fn insert_on_normal_edge(
        &mut self,
        body: &Body,
        invoke: &Instruction,
        lines: &[u8],
    ) -> Option<()> {
        let normal = invoke.destinations().next()?;
        let (block, label) = (body.block_of(normal)?, self.fresh_local(body, "returned"));
        let phis = body.instructions_of(block).iter().filter(|phi| phi.opcode == Opcode::Phi);
        let sources = phis.flat_map(Instruction::incoming).map(|(_, source)| source);
        for source in sources.filter(|source| body.block_of(source) == Some(invoke.block)) {
            self.replace(source.span, format_args!("%{label}"))?;
        }
        self.replace(normal.span, format_args!("%{label}"))?;
        self.insert_indented_after(invoke.span, b"", format!("{label}:"))?;
        let branch = format!("\nbr label %{}", body.block_name(block));
        self.insert_line_after(invoke.span, [lines, branch.as_bytes()].concat())
    }

    /// Inserts `lines` after the `phi`s and the EH pad of `block`.
    pub fn insert_at_block_start(
        &mut self,
        body: &Body,
        block: BlockId,
        lines: impl AsRef<[u8]>,
    ) -> Option<()> {
        let is_plain = |instruction: &&Instruction| {
            instruction.opcode != Opcode::Phi && !instruction.opcode.is_pad()
        };
        self.insert_instruction_before(body.instructions_of(block).iter().find(is_plain)?, lines)
    }
}
