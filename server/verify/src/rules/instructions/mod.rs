//! The operands and result of each instruction. Constant expressions share these checks.

mod aggregate;
mod arithmetic;
mod atomic;
mod cast;
mod comparison;
mod control;
mod flags;
mod memory;
mod operand;
mod type_check;
pub(super) mod unknown_flag;
mod vector;

pub(super) use cast::is_valid_cast;
use llvet_ir::{Instruction, Opcode, Spanned, Type, Value};
pub(super) use memory::{ACCESS_ALIGNMENT, check_alignment, get_alignment_error};
pub(super) use type_check::TypeCheck;

use super::constants::explicit_type;
use super::downgrade;
use super::stop::Checked;
use super::syntax::{INVALID_TYPE, SYNTAX};
use super::types::restricted::require_parameter;
use super::types::sized;
use crate::{Checker, RuleGroup, Scope};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &operand::INVALID_OPERAND,
        &cast::INVALID_CAST,
        &comparison::PREDICATE,
        &comparison::SIGNED_BOOLEAN_COMPARISON,
        &vector::SHUFFLE_MASK,
        &aggregate::INVALID_INDEX,
        &memory::INVALID_ALLOCA,
        &ACCESS_ALIGNMENT,
        &atomic::ATOMIC_ACCESS,
        &control::RETURN_TYPE,
        &control::SWITCH_CASE,
        &flags::INSTRUCTION_FLAG,
    ],
    module: memory::check_logical_pointers,
    ..RuleGroup::EMPTY
};

/// An instruction, or a constant expression, that is being checked.
#[derive(Clone, Copy)]
pub(crate) struct InstructionContext<'a> {
    pub checker: &'a Checker<'a>,
    /// `None` for a constant expression.
    pub scope: Option<&'a Scope<'a>>,
    pub instruction: &'a Instruction,
    /// LLVM's verifier does not look inside metadata.
    pub is_verified: bool,
}

impl InstructionContext<'_> {
    pub fn check(self) -> Checked {
        if self.instruction.opcode == Opcode::Invalid {
            return Ok(());
        }
        self.alignment();
        self.operands()?;
        let _ = self.flags();
        if self.scope.is_some() { self.result() } else { Ok(()) }
    }

    fn operands(self) -> Checked {
        use Opcode::*;
        let (opcode, version) = (self.instruction.opcode, self.checker.version());
        if !opcode.versions().contains(&version) {
            let message =
                version.format_unsupported_message(format_args!("'{opcode}'"), opcode.versions());
            let report =
                self.checker.report_for_version(&SYNTAX, self.instruction.opcode_span(), message);
            downgrade::constants::add_opcode_fix(&report, self.instruction);
            return report.stop();
        }
        match opcode {
            Load | Store => self.access(),
            Call => self.arguments(),
            Invoke | CallBr => self.arguments().and_then(|()| self.destinations()),
            GetElementPtr => self.element_pointer(),
            Alloca => self.alloca(),
            Ret => self.ret(),
            Br => self.branch(),
            Switch => self.switch(),
            IndirectBr => self.pointer(0).and_then(|()| self.destinations()),
            CleanupRet | CatchRet | CatchSwitch => self.destinations(),
            CatchPad => self.check_catch_arguments(),
            ICmp | FCmp => self.comparison(),
            Phi => self.phi(),
            Select => self.select(),
            Fence => self.fence(),
            CmpXchg => self.compare_exchange(),
            AtomicRmw => self.read_modify_write(),
            ExtractValue | InsertValue => self.member(),
            ExtractElement | InsertElement => self.lane(),
            ShuffleVector => self.shuffle(),
            VaArg => sized::require_fields(self.checker, self.get_explicit_type()),
            _ if opcode.is_cast() => self.cast(),
            _ if opcode.is_integer_binary() || opcode.is_float_binary() || opcode == FNeg => {
                self.arithmetic()
            }
            _ => Ok(()),
        }
    }

    fn arguments(self) -> Checked {
        let arguments = self.instruction.as_call().into_iter().flat_map(|call| call.arguments);
        // The constant checks report the same error for constant arguments.
        let mut values = arguments.filter(|argument| matches!(argument.value, Value::Local(_)));
        values.try_for_each(|value| require_parameter(self.checker, explicit_type(value)))
    }

    fn result(self) -> Checked {
        let Instruction { ref ty, opcode, .. } = *self.instruction;
        if ty == Type::METADATA && !opcode.is_call() {
            let message = format_args!("'{opcode}' cannot yield 'metadata'");
            return self
                .checker
                .report(&INVALID_TYPE, self.get_explicit_type().span, message)
                .stop();
        }
        // Only a struct that is never given a body is checked here, if the operands have no
        // reported error.
        let is_source =
            opcode.is_call() || matches!(opcode, Opcode::ExtractValue | Opcode::LandingPad);
        if is_source
            && ty.is_struct()
            && self.checker.view.traits(ty).unsized_component.as_ref() == Some(ty)
        {
            return sized::require_fields(
                self.checker,
                Spanned { value: ty, ..self.get_explicit_type() },
            );
        }
        Ok(())
    }
}
