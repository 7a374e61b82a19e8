//! Link groups and the workspace index.

mod index;
mod link;
