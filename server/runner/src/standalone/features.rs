//! The lit features that llvet can determine without a suite's configuration.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::env::consts::OS;
use std::process::Command;

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::script::{Condition, Keyword, evaluate_condition};
use llvet_toolchain::{Limits, Toolchain, run_process};
use regex::bytes::RegexBuilder;

/// For a backend in `NAME-registered-target`, a target that `llc --version` then lists.
const BACKEND_TARGETS: [(&str, &str); 8] = [
    ("amdgpu", "r600"),
    ("directx", "dxil"),
    ("loongarch", "loongarch64"),
    ("powerpc", "ppc64"),
    ("riscv", "riscv64"),
    ("spirv", "spirv64"),
    ("webassembly", "wasm32"),
    ("x86", "x86"),
];

pub struct Features<'a> {
    toolchain: &'a Toolchain,
    limits: Limits,
    /// The output of `llc --version`, or `None` if that fails.
    llc_version: OnceCell<Option<String>>,
    /// The features that could not be determined, and were taken to be unavailable.
    assumed: BTreeSet<String>,
}

impl<'a> Features<'a> {
    pub fn new(toolchain: &'a Toolchain, limits: Limits) -> Self {
        Self { toolchain, limits, llc_version: OnceCell::new(), assumed: BTreeSet::new() }
    }

    /// An undetermined `REQUIRES` is an error, since skipping the test would hide it.
    pub fn evaluate(&mut self, condition: &Condition) -> Result<bool, String> {
        let expression = &condition.expression;
        let value = match condition.keyword {
            Keyword::ExpectedFailure if expression == "*" => Some(true),
            Keyword::Requires => evaluate_condition(expression, |feature| self.determine(feature))?,
            _ => evaluate_condition(expression, |feature| Some(self.assume(feature)))?,
        };
        value.ok_or_else(|| {
            format!(
                "cannot tell whether '{expression}' holds: only a suite's lit.cfg defines that, and the \
                 file is in no configured suite"
            )
        })
    }

    /// An undetermined feature is unavailable, as it is for lit without a configuration.
    pub fn assume(&mut self, feature: &str) -> bool {
        self.determine(feature).unwrap_or_else(|| {
            self.assumed.insert(feature.to_owned());
            false
        })
    }

    pub fn describe_assumptions(&self) -> Option<String> {
        let features = self.assumed.iter().map(|feature| format!("'{feature}'")).join(", ");
        (!features.is_empty())
            .then(|| format!("llvet cannot determine {features} outside a suite, and assumed that to be unavailable"))
    }

    fn determine(&self, feature: &str) -> Option<bool> {
        if let Some(pattern) = feature.strip_prefix("target=") {
            return matches_pattern(pattern, self.find_default_triple()?);
        } else if feature.contains("{{") {
            return None;
        } else if let Some(system) = feature.strip_prefix("system-") {
            return Some(system == OS || (system, OS) == ("darwin", "macos"));
        } else if let Some(backend) = feature.strip_suffix("-registered-target") {
            let target =
                BACKEND_TARGETS.iter().find(|it| it.0 == backend).map_or(backend, |it| it.1);
            let (_, targets) = self.query_llc()?.split_once("Registered Targets:")?;
            return Some(
                targets.lines().any(|line| line.split_whitespace().next() == Some(target)),
            );
        }
        match feature {
            "shell" | "object-emission" => Some(true),
            "asserts" => Some(self.query_llc()?.contains("with assertions")),
            "default_triple" => Some(!self.find_default_triple()?.is_empty()),
            "x86_64-linux" => self
                .find_default_triple()
                .map(|it| it.starts_with("x86_64") && it.contains("linux")),
            _ => None,
        }
    }

    fn find_default_triple(&self) -> Option<&str> {
        Some(self.query_llc()?.split_once("Default target:")?.1.lines().next()?.trim())
    }

    fn query_llc(&self) -> Option<&str> {
        let query = || {
            let mut llc = Command::new(self.toolchain.find_tool("llc").ok()?);
            llc.arg("--version");
            let output = run_process(llc, b"", self.limits).ok()?;
            output.termination.is_success().then(|| output.stdout.to_str_lossy().into_owned())
        };
        self.llc_version.get_or_init(query).as_deref()
    }
}

/// Whether `text` matches `pattern`, which may contain regular expressions in `{{` and `}}`.
fn matches_pattern(pattern: &str, text: &str) -> Option<bool> {
    let segments = pattern.split("{{").map(|segment| match segment.split_once("}}") {
        Some((regex, literal)) => format!("(?:{regex}){}", regex::escape(literal)),
        None => regex::escape(segment),
    });
    let regex =
        RegexBuilder::new(&format!("^{}$", String::from_iter(segments))).unicode(false).build();
    Some(regex.ok()?.is_match(text.as_bytes()))
}
