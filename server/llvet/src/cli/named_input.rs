//! Reads a file that was named explicitly, and so may be bitcode.

use std::path::Path;

use anyhow::{Context, Result};
use llvet_toolchain::{disassemble, is_bitcode};

use super::inputs::{DirectoryContext, Source};
use crate::config::Config;

impl Source {
    /// Reads `path` with the settings of its directory, and disassembles bitcode.
    pub fn read_named(path: &Path, flags: &Config) -> Result<Self> {
        Self::read(path, DirectoryContext::load(path, flags)?.settings)?.disassemble(flags)
    }

    /// Like [`Self::read_named`], and fails unless the text can be one module.
    pub fn read_module(path: &Path, flags: &Config) -> Result<Self> {
        let source = Self::read_named(path, flags)?;
        match llvet_ide::explain_non_module(&source.bytes) {
            Some(cause) => anyhow::bail!("cannot read {}: {cause}", source.name),
            None => Ok(source),
        }
    }

    /// Replaces bitcode with its text. A search of a directory finds only `.ll` files and must run
    /// no tool, so those are left as they are.
    pub fn disassemble(self, flags: &Config) -> Result<Self> {
        let path = self.path.as_deref().unwrap_or(Path::new("."));
        if !is_bitcode(&self.bytes) || path.extension().is_some_and(|extension| extension == "ll") {
            return Ok(self);
        }
        let config = flags.or(Config::nearest_to(&std::path::absolute(path)?)?);
        let toolchain = config.create_toolchain().with_checkout_of(&std::path::absolute(path)?);
        let text = disassemble(&toolchain, &self.bytes)
            .with_context(|| format!("cannot read {}", self.name))?;
        Ok(Self { bytes: text.into(), ..self })
    }
}
