//! Settings from flags, the editor and `llvet.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use llvet_ir::{CustomIntrinsics, Version};
use llvet_syntax::{LineColumn, LineColumns};
use llvet_toolchain::Toolchain;
use llvet_verify::{Settings, Severity};
use serde::Deserialize;
use serde_json::Value;

use crate::exclusions::{Exclusions, Pattern};
use crate::intrinsics_file::{LoadMessages, load_intrinsics_file};
use crate::link_patterns::{LinkPatterns, LinkTable};
use crate::plain_text::mask_invalid_utf8;

const FILE_NAME: &str = "llvet.toml";

/// The settings from one source; any of them may be unset.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    llvm: Option<VersionNumber>,
    rules: BTreeMap<RuleName, Level>,
    /// The path of a dump of `Intrinsics.td`. [`Self::nearest_to`] makes it absolute.
    intrinsics: Option<PathBuf>,
    /// Set by [`Self::load_intrinsics`].
    #[serde(skip)]
    custom_intrinsics: CustomIntrinsics,
    #[serde(skip)]
    ignores_intrinsics: bool,
    exclude: Vec<Pattern>,
    link: Vec<LinkTable>,
    /// The canonical directory of the `llvet.toml`, which its paths are relative to.
    #[serde(skip)]
    directory: PathBuf,
    /// The absolute path of the user's LLVM tools. `llvet.toml` cannot set it.
    #[serde(skip)]
    llvm_bin: Option<PathBuf>,
}

impl Config {
    pub fn for_version(version: Option<Version>) -> Self {
        Self { llvm: version.map(VersionNumber), ..Self::default() }
    }

    pub fn with_llvm_bin(self, llvm_bin: Option<PathBuf>) -> Self {
        Self { llvm_bin, ..self }
    }

    /// The user's LLVM tools. A command about a file adds [`Toolchain::with_checkout_of`].
    pub fn create_toolchain(&self) -> Toolchain {
        let version = self.llvm.map(|version| version.0.number().into());
        Toolchain::new(self.llvm_bin.clone()).with_version(version)
    }

    /// Reads the file that [`find_config_file`] returns for `start`, if there is one.
    pub fn nearest_to(start: &Path) -> Result<Self> {
        find_config_file(start).map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read(path).with_context(|| path.display().to_string())?;
        let mut config: Self = toml::from_str(&mask_invalid_utf8(&text)).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let LineColumn { line, column } = LineColumns::new(&text, [offset]).get(offset);
            anyhow!("{}:{line}:{column}: {}", path.display(), error.message())
        })?;
        config.directory = path.with_file_name("");
        config.intrinsics = config.intrinsics.map(|relative| config.directory.join(relative));
        Ok(config)
    }

    /// For commands that report no diagnostics: they must work before a build has written the file.
    pub fn ignoring_intrinsics(self) -> Self {
        Self { ignores_intrinsics: true, ..self }
    }

    /// Loads the file that `intrinsics` names, unless it is unchanged since the last time.
    pub fn load_intrinsics(&mut self) -> LoadMessages {
        let path = self.intrinsics.as_deref().filter(|_| !self.ignores_intrinsics);
        let (intrinsics, messages) = path.map(load_intrinsics_file).unwrap_or_default();
        self.custom_intrinsics = intrinsics;
        messages
    }

    /// Fills the unset settings from `fallback`.
    pub fn or(&self, mut fallback: Self) -> Self {
        fallback.rules.extend(&self.rules);
        Self {
            llvm: self.llvm.or(fallback.llvm),
            llvm_bin: self.llvm_bin.clone().or(fallback.llvm_bin),
            ignores_intrinsics: self.ignores_intrinsics,
            ..fallback
        }
    }

    /// `None` if there is no `[[link]]`.
    pub fn compile_link_patterns(&self) -> Option<LinkPatterns> {
        (!self.link.is_empty()).then(|| LinkPatterns::compile(&self.directory, &self.link))
    }

    pub fn compile_exclusions(&self) -> Result<Exclusions> {
        Exclusions::compile(&self.directory, &self.exclude)
    }

    pub fn version(&self) -> Version {
        self.llvm.map(|number| number.0).unwrap_or_default()
    }

    pub fn settings(&self) -> Settings {
        let severities = self.rules.iter().map(|(name, level)| (name.0.to_owned(), level.0));
        Settings {
            version: self.version(),
            is_version_implicit: self.llvm.is_none(),
            custom_intrinsics: self.custom_intrinsics.clone(),
            lints: llvet_lint::LINTS,
            severities: severities.collect(),
            ..Settings::default()
        }
    }
}

/// The `llvet.toml` in the closest directory at or above `start`.
pub fn find_config_file(start: &Path) -> Option<PathBuf> {
    let directory = find_canonical_directory(start)?;
    directory.ancestors().map(|directory| directory.join(FILE_NAME)).find(|path| path.is_file())
}

/// The closest existing directory at or above `start`. It is canonical, because the ancestors of
/// `a/../b` would include `a`.
pub fn find_canonical_directory(start: &Path) -> Option<PathBuf> {
    start.ancestors().find(|path| path.is_dir())?.canonicalize().ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
struct VersionNumber(Version);

impl TryFrom<Value> for VersionNumber {
    type Error = String;

    fn try_from(number: Value) -> Result<Self, String> {
        number.to_string().parse().map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct RuleName(&'static str);

impl<'de> Deserialize<'de> for RuleName {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let names = llvet_lint::rules().map(|rule| rule.name);
        match names.min_by_key(|candidate| strsim::osa_distance(candidate, &name)) {
            Some(candidate) if candidate == name => Ok(Self(candidate)),
            closest => Err(serde::de::Error::custom(format!(
                "unknown rule `{name}`, the closest is `{}`",
                closest.unwrap_or_default()
            ))),
        }
    }
}

/// `None` turns a rule off.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Value")]
struct Level(Option<Severity>);

impl TryFrom<Value> for Level {
    type Error = String;

    fn try_from(word: Value) -> Result<Self, String> {
        match word.as_str() {
            Some("error") => Ok(Self(Some(Severity::Error))),
            Some("warning") => Ok(Self(Some(Severity::Warning))),
            Some("hint") => Ok(Self(Some(Severity::Hint))),
            Some("off") => Ok(Self(None)),
            _ => Err(format!(
                r#"unknown level {word}, expected "error", "warning", "hint" or "off""#
            )),
        }
    }
}
