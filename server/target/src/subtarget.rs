//! The features that a function's `target-cpu` and `target-features` enable.

use llvet_ir::Version;

use crate::{FeatureSet, FeatureTable, Target, Triple};

/// Features of AMD GPUs that select a mode, and add no instructions to the CPU.
const GPU_MODES: &[&str] = &["cumode", "sramecc", "wavefrontsize32", "xnack"];

#[derive(Clone, Debug)]
pub struct Subtarget {
    table: &'static FeatureTable,
    features: FeatureSet,
    exact_cpu: Option<String>,
}

impl Subtarget {
    /// `None` if `version` does not know the target, `cpu` or a feature that `features` enables.
    pub fn new(triple: &Triple, version: Version, cpu: &str, features: &str) -> Option<Self> {
        let architecture = triple.architecture?;
        let target = architecture.target?;
        let table = FeatureTable::get(target, version);
        let is_default = matches!(cpu, "" | "generic");
        let mut enabled =
            table.find_cpu_features(if is_default { triple.get_default_cpu() } else { cpu })?;
        for index in architecture.features.split(' ').filter_map(|it| table.find_index(it)) {
            table.enable(&mut enabled, index);
        }
        let mut is_exact = !is_default;
        for flag in features.split(',').filter(|flag| !flag.is_empty()) {
            match flag.split_at_checked(1)? {
                ("+", name) => {
                    let index = table.find_index(name)?;
                    is_exact &= enabled.contains(index)
                        || GPU_MODES.contains(&name)
                        || name.starts_with("ptx");
                    table.enable(&mut enabled, index);
                }
                ("-", name) => {
                    table.find_index(name).inspect(|&index| table.disable(&mut enabled, index));
                }
                _ => return None,
            }
        }
        let exact_cpu = is_exact.then(|| cpu.to_owned());
        let mut subtarget = Self { table, features: enabled, exact_cpu };
        // LLVM derives an unspecified version of these instruction sets from the CPU.
        match target {
            Target::Nvptx if !features.contains("+ptx") => subtarget.enable_versions("ptx"),
            Target::Hexagon if subtarget.has_feature("hvx") && !features.contains("+hvxv") => {
                subtarget.enable_versions("hvxv");
            }
            _ => {}
        }
        Some(subtarget)
    }

    fn enable_versions(&mut self, prefix: &str) {
        let names = self.table.names().iter();
        names.filter(|name| name.starts_with(prefix)).for_each(|name| self.enable_feature(name));
    }

    /// Whether the version of LLVM has the feature `name`, enabled or not.
    pub fn knows_feature(&self, name: &str) -> bool {
        self.table.find_index(name).is_some()
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.table.find_index(name).is_some_and(|index| self.features.contains(index))
    }

    pub fn count_features(&self) -> usize {
        (0..self.table.names().len()).filter(|&index| self.features.contains(index)).count()
    }

    pub fn enable_feature(&mut self, name: &str) {
        if let Some(index) = self.table.find_index(name) {
            self.table.enable(&mut self.features, index);
        }
    }

    /// The CPU, unless it is the default or `target-features` adds instructions to it.
    pub fn exact_cpu(&self) -> Option<&str> {
        self.exact_cpu.as_deref()
    }
}
