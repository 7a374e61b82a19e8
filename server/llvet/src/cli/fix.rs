//! `llvet fix`

use anyhow::Result;
use itertools::Itertools;
use llvet_ide::Document;
use llvet_verify::{Safety, Settings, counted};
use rayon::prelude::*;

use super::arguments::{FixOptions, Inputs, ReportOptions};
use super::linking::{LinkInput, Linker, Outcome};
use super::output::{Reporter, Stream};
use super::rewrite::Printout;
use super::{Status, inputs, rewrite, tell};
use crate::config::Config;

/// Recording what each check depends on pays off from this file size.
const MIN_INCREMENTAL_BYTES: usize = 256 << 10;

pub fn run(
    inputs: &Inputs,
    flags: &Config,
    report: ReportOptions,
    options: FixOptions,
) -> Result<Status> {
    let prints_text = options.diff || inputs.has_stdin();
    let reporter = Reporter::new(report, if prints_text { Stream::Stderr } else { Stream::Stdout });
    let safety = if options.allow_unsafe { Safety::Unsafe } else { Safety::Safe };

    let is_skipped = |document: &Document| document.has_run_lines() && !options.include_tests;
    let fix_links = |input: &mut LinkInput| {
        if options.allow_unsafe && !is_skipped(&input.document) {
            let fixed = input.document.fix_links(&input.text);
            input.text = fixed.text.into();
            input.fix_titles.extend(fixed.titles);
        }
    };
    let deliver = |input: &LinkInput, linker: &Linker| {
        let change = Change {
            name: input.source.name.clone(),
            output: rewrite::deliver(&input.source, &input.text, options.diff)?,
            titles: input.fix_titles.clone(),
            withheld_count: input.withheld_count,
            is_skipped: is_skipped(&input.document),
        };
        Ok((change, reporter.create_report(input, linker)))
    };

    let (mut outcomes, mut failures) = inputs::for_each(inputs, flags, |source| {
        // In a large file, fixes are then validated without checking all of it again. That does
        // not pay off in a migration, which edits most functions.
        let editable =
            source.bytes.len() >= MIN_INCREMENTAL_BYTES && source.settings.is_version_implicit;
        let settings = Settings { editable, ..source.settings.clone() };
        let document = Document::sharing(&source.bytes, &settings);
        let mut input = LinkInput::new(source, document);
        if !is_skipped(&input.document) {
            let fixed = input.document.fix_all(&input.text, safety);
            (input.text, input.fix_titles, input.withheld_count) =
                (fixed.text.into(), fixed.titles, fixed.withheld_count);
        }
        if input.is_member(report.link) {
            return Ok(Outcome::Pending(input.into()));
        }
        // A lit test may link its own parts.
        if input.document.has_run_lines() {
            fix_links(&mut input);
        }
        let result = deliver(&input, &Linker::default());
        inputs.dispose(input.document);
        Ok(Outcome::Done(result))
    });

    let mut members = Vec::from_iter(outcomes.iter_mut().filter_map(Outcome::get_pending));
    let mut linker = Linker::new(&members, report.link, &mut failures);
    linker.check(&mut members);
    if !members.is_empty() {
        members.par_iter_mut().for_each(|input| fix_links(input));
    }
    linker.check(&mut members);
    let results: Vec<Result<_>> = Outcome::finish_all(outcomes, |input| deliver(input, &linker));
    let (results, errors): (Vec<_>, Vec<_>) = results.into_iter().partition_result();
    errors.iter().for_each(|error| failures.report(error));

    let (changes, remaining): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    let verb = if options.diff { "would fix" } else { "fixed" };
    rewrite::print_all(changes.iter().map(|change| &change.output))?;
    for Change { name, titles, .. } in &changes {
        let counts = titles.iter().counts();
        for title in titles.iter().unique().filter(|_| !report.quiet) {
            let times = counts[title];
            let times = if times > 1 { format!(" ({times} times)") } else { String::new() };
            tell(format_args!("{verb} {name}: {title}{times}"));
        }
    }
    let status = reporter.print(&remaining, &failures)?;
    if !report.quiet {
        report_omissions(&changes);
    }
    Ok(status)
}

/// What `fix` did to one file.
struct Change {
    name: String,
    output: Printout,
    titles: Vec<String>,
    withheld_count: usize,
    /// The file is a lit test.
    is_skipped: bool,
}

fn report_omissions(changes: &[Change]) {
    let skipped_count = changes.iter().filter(|change| change.is_skipped).count();
    if skipped_count > 0 {
        let files = counted(skipped_count, "file");
        tell(format_args!("Skipped {files} with RUN lines; pass --include-tests to fix tests."));
    }
    let withheld_count = changes.iter().filter(|change| change.withheld_count > 0).count();
    if withheld_count > 0 {
        tell(format_args!(
            "Withheld fixes in {} that another LLVM version would reject; pass --llvm N to migrate.",
            counted(withheld_count, "file")
        ));
    }
}
