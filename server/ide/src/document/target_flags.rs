//! Adjusts the diagnostics about targets to what a test's `RUN` lines pass to the tools.

use bstr::ByteSlice;
use llvet_lint::get_target_rule_traits;
use llvet_lit::Script;
use llvet_lit::shell::Stage;
use llvet_target::Triple;
use llvet_verify::{Diagnostic, Severity};

use super::Section;

/// Flags whose value replaces the module's triple or its architecture.
const TRIPLE_FLAGS: &[&str] = &["arch", "march", "mtriple", "override-triple", "target", "triple"];
/// A word that contains one of these sets the CPU or features, also through a linker's option.
const FEATURE_WORDS: &[&str] = &["march", "mattr", "mcpu", "target-cpu", "target-feature"];
/// A program with one of these words in its name generates code.
const BACK_END_WORDS: &[&str] = &["clang", "llc", "lld", "lli", "lto"];

#[derive(Clone, Debug, Default)]
pub(super) struct TargetFlags {
    is_test: bool,
    /// An empty one is unknown.
    triples: Vec<String>,
    supplies_features: bool,
    generates_code: bool,
    expects_failure: bool,
}

impl TargetFlags {
    pub fn new(script: &Script) -> Self {
        let mut flags = Self { is_test: script.is_test(), ..Self::default() };
        script.stages().for_each(|stage| flags.add_stage(stage));
        flags.triples.sort_unstable();
        flags.triples.dedup();
        flags
    }

    fn add_stage(&mut self, stage: &Stage) {
        let mut names = stage.program().split(|it: char| !it.is_ascii_alphabetic());
        if let Some(name) = names.find(|name| BACK_END_WORDS.contains(name)) {
            self.generates_code = true;
            self.expects_failure |= stage.is_negated();
            // `lli` uses the host's features, and clang has a flag for each.
            self.supplies_features |= matches!(name, "lli" | "clang");
        }
        let words = &stage.words;
        for (index, word) in words.iter().enumerate() {
            // A substitution that lit's configuration defines may expand to any flag.
            let is_substitution = word.starts_with("%{") && word.ends_with('}');
            self.supplies_features |=
                is_substitution || FEATURE_WORDS.iter().any(|flag| word.contains(flag));
            self.triples.extend(is_substitution.then(String::new));
            if let Some(flag) = word.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) {
                let next_word = words.get(index + 1).map_or("", String::as_str);
                let (name, value) = flag.split_once('=').unwrap_or((flag, next_word));
                self.triples.extend(TRIPLE_FLAGS.contains(&name).then(|| value.to_owned()));
            }
        }
    }

    /// Returns false if a `RUN` line may make `diagnostic` wrong. Otherwise, makes it a hint unless
    /// it predicts that the test fails.
    pub fn adjust(&self, diagnostic: &mut Diagnostic, section: &Section) -> bool {
        let Some(traits) = self.is_test.then(|| get_target_rule_traits(diagnostic.rule)).flatten()
        else {
            return true;
        };
        let analysis = section.analysis();
        let own_triple = analysis.module().view().triple().to_str_lossy().into_owned();
        let get_architecture = |triple: &str| Triple::parse(triple).architecture;
        let is_compatible = |triple: &String| match traits.depends_on_system {
            true => *triple == own_triple,
            false => {
                get_architecture(triple).is_some_and(|it| Some(it) == get_architecture(&own_triple))
            }
        };
        let predicts_failure = traits.is_fatal && self.generates_code && !self.expects_failure;
        if !predicts_failure && !analysis.settings().severities.contains_key(diagnostic.rule.name) {
            diagnostic.severity = Severity::Hint;
        }
        self.triples.iter().all(is_compatible)
            && !(traits.depends_on_features && self.supplies_features)
    }
}
