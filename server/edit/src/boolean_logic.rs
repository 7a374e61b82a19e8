//! Each `icmp` predicate on `i1` as bitwise logic. As a signed value, `true` is -1.

use std::fmt;

use llvet_ir::{IntPredicate, Opcode};

/// One `and`, `or` or `xor` of `x` and `y`, with at most one `not`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BooleanLogic {
    pub opcode: Opcode,
    pub inverted: Inverted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inverted {
    Nothing,
    Left,
    Right,
    Result,
}

impl BooleanLogic {
    pub fn of(predicate: IntPredicate) -> Self {
        use IntPredicate::*;
        let (opcode, inverted) = match predicate {
            Eq => (Opcode::Xor, Inverted::Result),
            Ne => (Opcode::Xor, Inverted::Nothing),
            Sgt | Ult => (Opcode::And, Inverted::Left),
            Slt | Ugt => (Opcode::And, Inverted::Right),
            Sge | Ule => (Opcode::Or, Inverted::Left),
            Sle | Uge => (Opcode::Or, Inverted::Right),
        };
        Self { opcode, inverted }
    }

    pub fn evaluate(self, x: bool, y: bool) -> bool {
        let (x, y) =
            (x ^ (self.inverted == Inverted::Left), y ^ (self.inverted == Inverted::Right));
        let result = match self.opcode {
            Opcode::And => x & y,
            Opcode::Or => x | y,
            _ => x ^ y,
        };
        result ^ (self.inverted == Inverted::Result)
    }
}

impl fmt::Display for BooleanLogic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let opcode = self.opcode;
        match self.inverted {
            Inverted::Nothing => write!(f, "x {opcode} y"),
            Inverted::Left => write!(f, "(not x) {opcode} y"),
            Inverted::Right => write!(f, "x {opcode} (not y)"),
            Inverted::Result => write!(f, "not (x {opcode} y)"),
        }
    }
}
