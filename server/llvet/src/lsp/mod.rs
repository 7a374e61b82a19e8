//! The language server. Protocol types are used only here.
//!
//! One thread reads messages, and the event loop starts their handlers in order. A fixed pool of
//! workers applies each file's edits and answers requests from snapshots.

mod buffer;
mod capabilities;
mod coalesce;
mod content_change;
mod diagnostics;
mod editor;
mod encoded_result;
mod file_settings;
mod file_state;
mod framing;
mod links;
mod locking;
mod open_file;
mod poll_interval;
mod query;
mod reported_errors;
mod requests;
mod revision;
mod server;
mod settings;
mod snapshot;
mod test_failures;
mod text_sync;
mod timer;
mod toolchain;
mod transport;
mod worker_pool;
mod workspace;

use std::num::NonZero;

use tower_lsp_server::LspService;

use crate::config::Config;
use server::Server;

/// With 5 workers, and the main, event loop, input, timer and demangler threads, this makes 16.
const MAX_PARALLEL_THREADS: usize = 6;

/// `flags` are the settings from the command line.
pub fn run(flags: Config) -> ! {
    let requested_count = std::env::var("RAYON_NUM_THREADS").ok().and_then(|it| it.parse().ok());
    let core_count = requested_count.or(std::thread::available_parallelism().ok());
    let thread_count = core_count.map_or(1, NonZero::get).min(MAX_PARALLEL_THREADS);
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build_global().ok();

    let (service, socket) = LspService::build(|client| Server::new(client, flags))
        .custom_method(text_sync::DID_OPEN, text_sync::handle_open)
        .custom_method(text_sync::DID_CHANGE, text_sync::handle_change)
        .custom_method(text_sync::DID_SAVE, text_sync::handle_save)
        .custom_method("llvet/status", requests::status::status)
        .custom_method("llvet/cfg", requests::graph::graph)
        .custom_method("llvet/passHistory", requests::pass_history::list_history)
        .custom_method("llvet/pipelineHistory", requests::pass_history::run_pipeline)
        .custom_method("llvet/passChange", requests::pass_history::find_change)
        .custom_method("llvet/compare", requests::module_views::compare)
        .custom_method("llvet/extract", requests::module_views::extract)
        .custom_method("llvet/withoutMetadata", requests::module_views::hide_metadata)
        .custom_method("llvet/disassemble", requests::module_views::disassemble_file)
        .custom_method("llvet/toolOutput", requests::tool_output::get_tool_output)
        .custom_method("llvet/runTest", requests::lit_test::run_test)
        .custom_method("llvet/updateChecks", requests::lit_test::update_checks)
        .finish();
    transport::serve(service, socket)
}
