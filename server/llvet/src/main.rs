//! The `llvet` binary: the command line and the language server.

mod checkout;
mod cli;
mod config;
mod discovery;
mod exclusions;
mod file_stamp;
mod intrinsics_file;
mod line_diff;
mod link_patterns;
mod lsp;
mod plain_text;
mod uri;

use std::process::ExitCode;

use llvet_syntax::limits::THREAD_STACK_BYTES;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const VERSION: &str = env!("CARGO_PKG_VERSION");

#[expect(unsafe_code, reason = "sets an environment variable")]
fn main() -> ExitCode {
    // This sizes every later thread, and lets rayon start its own only when there is work for them.
    // SAFETY: no other thread exists yet.
    unsafe { std::env::set_var("RUST_MIN_STACK", THREAD_STACK_BYTES.to_string()) };
    // Exiting from that thread skips its destructors.
    _ = std::thread::spawn(|| std::process::exit(cli::run() as i32)).join();
    ExitCode::from(cli::Status::CouldNotRun as u8)
}
