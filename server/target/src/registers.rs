//! The register names that each target accepts in an inline assembly constraint such as `{rax}`.

use crate::Target;

/// Columns: target, and names in lower case.
static REGISTERS: &str = include_str!("../data/registers.tsv");

impl Target {
    /// The targets that have the register `name`, if this one is known not to have it.
    pub fn list_foreign_register_owners(self, name: &str) -> Vec<Self> {
        let rows = REGISTERS.lines().filter_map(|line| line.split_once('\t'));
        let has_register = |names: &str| names.split(' ').any(|it| it.eq_ignore_ascii_case(name));
        let own_name = self.to_string();
        match rows.clone().find(|row| row.0 == own_name) {
            Some((_, names)) if !has_register(names) => rows
                .filter(|row| has_register(row.1))
                .filter_map(|row| row.0.parse().ok())
                .collect(),
            _ => Vec::new(),
        }
    }
}
