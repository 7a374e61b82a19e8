//! Tests that drive the real `llvet` binary. They are one program, because linking is slow.

mod cli;
mod client;
mod custom_intrinsics;
mod lsp;
mod pass_samples;
mod project;
mod samples;
