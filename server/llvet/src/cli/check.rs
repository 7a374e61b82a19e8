//! `llvet check`

use anyhow::Result;
use llvet_ide::Document;

use super::Status;
use super::arguments::{Inputs, ReportOptions};
use super::inputs;
use super::linking::{LinkInput, Linker, Outcome};
use super::output::{Reporter, Stream};
use crate::config::Config;

pub fn run(inputs: &Inputs, flags: &Config, options: ReportOptions) -> Result<Status> {
    // Not in `for_each`: `llvet test` needs threads for small files too, as it waits for tools.
    if inputs.are_small_files() {
        rayon::ThreadPoolBuilder::new().use_current_thread().num_threads(1).build_global().ok();
    }
    let reporter = Reporter::new(options, Stream::Stdout);
    let (mut outcomes, mut failures) = inputs::for_each(inputs, flags, |source| {
        let source = source.disassemble(flags)?;
        let document = Document::sharing(&source.bytes, &source.settings);
        let input = LinkInput::new(source, document);
        if input.is_member(options.link) {
            input.document.verify();
            return Ok(Outcome::Pending(input.into()));
        }
        let report = reporter.create_report(&input, &Linker::default());
        inputs.dispose(input.document);
        Ok(Outcome::Done(report))
    });
    let mut members = Vec::from_iter(outcomes.iter_mut().filter_map(Outcome::get_pending));
    let mut linker = Linker::new(&members, options.link, &mut failures);
    linker.check(&mut members);
    let reports = Outcome::finish_all(outcomes, |input| reporter.create_report(input, &linker));
    reporter.print(&reports, &failures)
}
