//! What each word of the language means, for hover, completion and `llvet explain`.
//!
//! The text is in `data/`, one table per [`Topic`]. A table is split when it is first asked for.
//! `cargo xtask anchors` checks the links against LLVM's documentation.

use std::sync::LazyLock;

use itertools::Itertools;
use llvet_ir::Opcode;

use crate::markup::Markup;

/// One row of a table.
#[derive(Debug)]
pub struct Entry {
    pub name: &'static str,
    /// Its syntax, if that is more than its name. For an intrinsic, its parameter names, with those
    /// of older signatures after a ` / `.
    pub syntax: &'static str,
    /// `anchor` in the LangRef, or `Page#anchor`.
    anchor: &'static str,
    /// One or two sentences, with no Markdown but code spans.
    pub summary: &'static str,
}

macro_rules! topics {
    ($($topic:ident = $file:literal,)*) => {
        /// A syntactic category. One word can belong to several, as `add` does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Topic {
            $($topic,)*
        }

        impl Topic {
            /// All topics, the likeliest meaning of a word first.
            pub const ALL: &[Self] = &[$(Self::$topic,)*];

            pub fn entries(self) -> &'static [Entry] {
                match self {
                    $(Self::$topic => {
                        static ENTRIES: LazyLock<Vec<Entry>> =
                            LazyLock::new(|| rows(Topic::$topic, include_str!(concat!("data/", $file, ".tsv"))));
                        &ENTRIES
                    })*
                }
            }
        }
    };
}

topics! {
    Instruction = "instructions",
    Attribute = "attributes",
    Keyword = "keywords",
    Type = "types",
    Constant = "constants",
    Flag = "flags",
    CallingConvention = "calling_conventions",
    IntegerPredicate = "integer_predicates",
    FloatPredicate = "float_predicates",
    AtomicOperation = "atomic_operations",
    MemoryEffect = "memory_effects",
    CaptureComponent = "capture_components",
    FloatClass = "float_classes",
    DenormalMode = "denormal_modes",
    AssemblyProperty = "assembly_properties",
    StringAttribute = "string_attributes",
    DebugRecord = "debug_records",
    Node = "nodes",
    MetadataName = "metadata_names",
    ReservedGlobal = "reserved_globals",
    Intrinsic = "intrinsics",
}

fn rows(topic: Topic, table: &'static str) -> Vec<Entry> {
    let entry = |row: &'static str| {
        let (name, syntax, anchor, summary) =
            row.split('\t').collect_tuple().expect("a glossary row has four columns");
        // Syntax errors show an instruction's syntax too, so `Opcode` has it.
        let opcode = name.parse().ok().filter(|_| topic == Topic::Instruction);
        let syntax = opcode.and_then(Opcode::get_syntax).unwrap_or(syntax);
        Entry { name, syntax, anchor, summary }
    };
    table.lines().skip(1).map(entry).collect()
}

impl Topic {
    /// The entry for a word, which is given without its `!`, `#`, `@` or quotes.
    pub fn find(self, name: impl AsRef<[u8]>) -> Option<&'static Entry> {
        self.entries().iter().find(|entry| entry.name.as_bytes() == name.as_ref())
    }
}

/// The entry for an intrinsic's name without its suffix, such as `llvm.memcpy`.
pub fn intrinsic(name: impl AsRef<[u8]>) -> Option<&'static Entry> {
    Topic::Intrinsic.find(name)
}

/// The names of an intrinsic's `count` fixed parameters; empty if they are unavailable.
pub fn parameter_names(name: &str, count: usize) -> Vec<&'static str> {
    intrinsic(name).and_then(|entry| entry.parameter_names(count)).unwrap_or_default()
}

impl Entry {
    /// The page of LLVM's documentation, without `.html`, and the anchor in it.
    pub fn reference(&self) -> (&'static str, &'static str) {
        self.anchor.split_once('#').unwrap_or(("LangRef", self.anchor))
    }

    pub fn url(&self) -> String {
        let (page, anchor) = self.reference();
        format!("https://llvm.org/docs/{page}.html#{anchor}")
    }

    /// An intrinsic's parameter names, for its signature with `count` fixed parameters.
    pub fn parameter_names(&self, count: usize) -> Option<Vec<&'static str>> {
        let names = |list: &'static str| {
            list.split(", ").filter(|name| !matches!(*name, "" | "...")).collect_vec()
        };
        self.syntax.split(" / ").map(names).find(|names| names.len() == count)
    }

    /// Adds the summary and the link.
    pub fn describe(&self, markup: &mut Markup) {
        markup.paragraph(self.summary).link(self.reference().0, self.url());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_is_unique_and_has_one_or_two_sentences() {
        for topic in Topic::ALL {
            assert!(topic.entries().iter().map(|entry| entry.name).all_unique(), "{topic:?}");
            for Entry { name, summary, anchor, .. } in topic.entries() {
                let outside_code: String = summary.split('`').step_by(2).join("code");
                assert!(summary.ends_with('.') && !anchor.is_empty(), "{name}");
                assert!(outside_code.matches(". ").count() < 2, "{name}");
                assert!(summary.matches('`').count() % 2 == 0, "{name}");
                assert!(!outside_code.contains(['*', '_', '<', '[', '\\']), "{name}");
            }
        }
    }

    #[test]
    fn parameter_names_follow_the_signature_in_use() {
        let lifetime = intrinsic("llvm.lifetime.start").unwrap();
        assert_eq!(lifetime.parameter_names(1).unwrap(), ["object"]);
        assert_eq!(lifetime.parameter_names(2).unwrap(), ["size", "object"]);
        assert_eq!(lifetime.parameter_names(3), None);
    }

    #[test]
    fn links_go_to_the_langref_unless_a_page_is_named() {
        let url = |name| intrinsic(name).unwrap().url();
        assert_eq!(url("llvm.abs"), "https://llvm.org/docs/LangRef.html#llvm-abs-intrinsic");
        assert_eq!(
            url("llvm.coro.id"),
            "https://llvm.org/docs/Coroutines.html#llvm-coro-id-intrinsic"
        );
    }
}
