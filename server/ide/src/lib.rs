//! Editor features, in plain byte offsets.

pub mod completion;
mod cursor;
mod demangle;
mod document;
mod explain;
pub mod filecheck;
pub mod format;
mod function_names;
pub mod glossary;
pub mod graph;
mod hover;
pub mod index;
mod inlay_hints;
pub mod limits;
pub mod link;
pub mod markup;
pub mod navigate;
mod refactor;
pub mod resolve;
mod signature_help;
pub mod source_position;
mod symbol_strings;

pub use demangle::{demangle, demangle_all};
pub use document::{
    DetectedVersion, Directive, Document, Heading, LinkDiagnostic, ModuleDefinition, Producer,
    Section, VersionSource, differing_ranges, explain_non_module,
};
pub use explain::{explain, nearest_explained};
pub use function_names::match_functions;
pub use hover::{Hover, hover};
pub use inlay_hints::{HintKind, InlayHint, inlay_hints};
pub use markup::Markup;
pub use refactor::Refactoring;
pub use resolve::symbol_at;
pub use signature_help::{SignatureHelp, signature_help};
