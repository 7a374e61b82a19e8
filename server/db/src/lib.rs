//! A module as editable items, name lookup in it, and the query cache.

mod item_set;
mod layout;
mod module;
mod query;

pub use item_set::ItemSet;
pub use layout::{Layout, Traits};
pub use module::{Item, Module, Replica, StructBody, View};
pub use query::{Change, Evaluation, Memo, Query, QueryCache, Replacement};
