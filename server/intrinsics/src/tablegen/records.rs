//! The TableGen records that describe intrinsics, and the fields of them that llvet uses.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

/// A JSON dump, indexed by record name. A record is deserialized only on request.
pub struct Dump<'a>(FxHashMap<String, &'a RawValue>);

/// The record names by class.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Instances {
    pub intrinsic: Vec<String>,
    #[serde(rename = "LLVMType", default)]
    pub types: Vec<String>,
    #[serde(rename = "IntrinsicProperty", default)]
    pub properties: Vec<String>,
}

/// A field whose value is another record.
#[derive(Deserialize)]
pub struct Reference<'a> {
    #[serde(rename = "def", borrow)]
    pub name: Cow<'a, str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct IntrinsicRecord<'a> {
    #[serde(rename = "LLVMName", default)]
    pub explicit_name: String,
    #[serde(rename = "ClangBuiltinName", default)]
    pub builtin: String,
    /// Empty for a target-independent intrinsic.
    #[serde(default)]
    pub target_prefix: String,
    #[serde(borrow)]
    pub ret_types: Vec<Reference<'a>>,
    #[serde(borrow)]
    pub param_types: Vec<Reference<'a>>,
    #[serde(borrow, default)]
    pub intr_properties: Vec<Reference<'a>>,
    pub disable_default_attributes: Option<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct TypeRecord<'a> {
    /// The most specific class is last.
    #[serde(rename = "!superclasses")]
    pub classes: Vec<String>,
    #[serde(rename = "VT", borrow)]
    pub value_type: Option<Reference<'a>>,
    /// The encoding of the type, from LLVM 17 on.
    #[serde(rename = "Sig", default)]
    pub encoding: Vec<Option<i64>>,
    /// The overloaded type that this one depends on, up to LLVM 22.
    pub number: Option<usize>,
    /// The overloaded type that this one depends on, from LLVM 23 on.
    pub overload_index: Option<usize>,
    /// In LLVM 15 and 16.
    #[serde(rename = "ElTy", borrow)]
    pub element_type: Option<Reference<'a>>,
    /// In LLVM 15 and 16.
    pub addr_space: Option<i64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct PropertyRecord<'a> {
    /// The most specific class is last.
    #[serde(rename = "!superclasses")]
    pub classes: Vec<String>,
    /// 0 for the result, else the parameter's number from 1.
    pub arg_no: Option<usize>,
    pub align: Option<i64>,
    pub bytes: Option<i64>,
    pub lower: Option<i64>,
    pub upper: Option<i64>,
    #[serde(borrow, default)]
    pub mem_loc: Vec<Reference<'a>>,
    #[serde(borrow)]
    pub default: Option<Reference<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct DefaultValueRecord {
    pub value: Option<i64>,
}

impl<'a> Dump<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        let dump = Self(serde_json::from_str(json)?);
        ensure!(dump.0.contains_key("!instanceof"), "there is no '!instanceof' key");
        Ok(dump)
    }

    pub fn get_instances(&self) -> Result<Instances> {
        self.get_record("!instanceof")
    }

    pub fn get_record<T: Deserialize<'a>>(&self, name: &str) -> Result<T> {
        let json = self.0.get(name).with_context(|| format!("there is no record '{name}'"))?;
        serde_json::from_str(json.get()).with_context(|| format!("invalid record '{name}'"))
    }

    /// The valid records among `names`. An invalid one matters only where an intrinsic uses it.
    pub fn get_records<T: Deserialize<'a>>(&self, names: Vec<String>) -> FxHashMap<String, T> {
        let parse = |name: String| self.get_record(&name).ok().map(|record| (name, record));
        names.into_iter().filter_map(parse).collect()
    }
}

impl TypeRecord<'_> {
    pub fn class(&self) -> &str {
        self.classes.last().map_or("", String::as_str)
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.classes.iter().any(|superclass| superclass == class)
    }

    pub fn value_type(&self) -> &str {
        self.value_type.as_ref().map_or("", |reference| &reference.name)
    }

    pub fn get_encoded(&self, index: usize) -> Option<i64> {
        self.encoding.get(index).copied().flatten()
    }
}
