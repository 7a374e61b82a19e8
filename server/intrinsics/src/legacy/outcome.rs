//! What a legacy form becomes.

use std::fmt;

use super::{Change, Upgrade};
use crate::{FunctionType, Instance};

impl Upgrade {
    /// The instance that is called after the upgrade.
    pub fn instance(&self) -> Option<Instance> {
        Some(self.successor?.infer(b"", std::slice::from_ref(&self.ty)))
    }
}

/// Words that can follow "turns into".
impl fmt::Display for Upgrade {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.change, self.instance()) {
            (Change::Expanded(words), _) => f.write_str(words),
            (Change::Splice, _) => f.write_str("'llvm.vector.splice.left' or '.right'"),
            (Change::DebugRecord, _) => f.write_str("a debug record"),
            (Change::Deleted, _) => f.write_str("nothing"),
            (Change::Instructions(lines), _) => {
                let opcodes = lines.iter().filter_map(|line| line.split(' ').next());
                write!(f, "'{}'", itertools::join(opcodes, "' and '"))
            }
            (_, Some(instance)) if self.ty.is_unknown() => {
                write!(f, "'{}'", instance.intrinsic.name())
            }
            (_, Some(instance)) => {
                let FunctionType { result, parameters, .. } = instance.function();
                let name = instance.name_or_base();
                write!(f, "'{result} @{name}({})'", itertools::join(parameters, ", "))
            }
            (_, None) => f.write_str("other code"),
        }
    }
}
