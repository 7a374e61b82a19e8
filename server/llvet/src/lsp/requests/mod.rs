//! One thin file per request: protocol in, a call of `llvet_ide` on a snapshot, protocol out.

pub mod call_hierarchy;
pub mod code_action;
pub mod completion;
pub mod definition;
pub mod diagnostic;
mod external_definition;
mod extract_action;
mod filecheck;
mod fix_all;
pub mod folding;
pub mod formatting;
pub mod graph;
pub mod hover;
pub mod inlay_hint;
pub mod lit_test;
pub mod module_views;
pub mod pass_history;
pub mod references;
pub mod rename;
pub mod selection;
pub mod semantic_tokens;
pub mod signature_help;
pub mod status;
pub mod symbols;
pub mod tool_output;
pub mod workspace_symbols;
