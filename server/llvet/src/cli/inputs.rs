//! Finds the files that a command was given, and runs it on each in parallel.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ignore::WalkState;
use indicatif::{ProgressBar, ProgressDrawTarget};
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::limits::MAX_FILE_BYTES;
use llvet_ir::Bytes;
use llvet_verify::{Settings, counted};
use rayon::prelude::*;

use super::arguments::Inputs;
use super::failures::Failures;
use super::tell;
use crate::checkout::find_checkout_version;
use crate::config::Config;
use crate::discovery::{create_walker, has_ir_extension};
use crate::exclusions::{Exclusions, resolve_directory};
use crate::link_patterns::LinkPatterns;

const STDIN: &str = "-";

/// A file up to this size is not worth starting threads for.
const SMALL_FILE_BYTES: u64 = 64 << 10;

/// A run that ends sooner shows no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

impl Inputs {
    /// Leaks the `document` of the only input: the process is about to exit, and freeing a large
    /// analysis takes noticeable time.
    pub fn dispose(&self, document: Document) {
        if matches!(self.paths.as_slice(), [path] if !path.is_dir()) {
            std::mem::forget(document);
        }
    }

    /// Whether the inputs are files of at most [`SMALL_FILE_BYTES`] in total.
    pub fn are_small_files(&self) -> bool {
        let subtract_length = |remaining: u64, path: &PathBuf| {
            remaining.checked_sub(path.metadata().ok().filter(|it| it.is_file())?.len())
        };
        self.paths.iter().try_fold(SMALL_FILE_BYTES, subtract_length).is_some()
    }

    pub fn has_stdin(&self) -> bool {
        self.paths.iter().any(|path| path == Path::new(STDIN))
    }
}

pub struct Source {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub name: String,
    pub bytes: Bytes,
    pub settings: Settings,
    /// Set if a `[[link]]` of the nearest `llvet.toml` matches the file.
    pub link_patterns: Option<Arc<LinkPatterns>>,
}

impl Source {
    pub fn read(path: &Path, settings: Settings) -> Result<Self> {
        let path = (path != Path::new(STDIN)).then(|| path.to_owned());
        let name = path.as_ref().map_or("<stdin>".into(), |path| path.display().to_string());
        let bytes = match &path {
            None => read_within_limit(io::stdin(), 0),
            Some(path) => read_file(path),
        };
        let bytes = bytes.with_context(|| format!("cannot read {name}"))?.into();
        Ok(Self { path, name, bytes, settings, link_patterns: None })
    }

    /// For commands that report no diagnostics, and so must fail on a file that is not text.
    pub fn readable_document(&self) -> Result<Document> {
        let document = Document::sharing(&self.bytes, &self.settings);
        match document.get_rejection() {
            Some(cause) => bail!("cannot read {}: {cause}", self.name),
            None => Ok(document),
        }
    }
}

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    read_within_limit(&file, file.metadata()?.len())
}

fn read_within_limit(reader: impl Read, expected_length: u64) -> Result<Vec<u8>> {
    let limit = MAX_FILE_BYTES as u64;
    let mut bytes = Vec::new();
    if expected_length <= limit {
        bytes.reserve_exact(expected_length as usize);
        reader.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(
        expected_length.max(bytes.len() as u64) <= limit,
        "it is larger than the limit of {} MiB",
        limit >> 20
    );
    Ok(bytes)
}

/// What applies to the files in one directory.
pub struct DirectoryContext {
    pub settings: Settings,
    exclusions: Exclusions,
    link_patterns: Option<Arc<LinkPatterns>>,
}

impl DirectoryContext {
    /// From `flags`, and with lower precedence the `llvet.toml` and the LLVM checkout nearest to
    /// `path`.
    pub fn load(path: &Path, flags: &Config) -> Result<Self> {
        let path = std::path::absolute(Path::new(".").join(path))?;
        let mut config = flags.or(Config::nearest_to(&path)?);
        let messages = config.load_intrinsics();
        if let Some(warning) = messages.warning {
            tell(format_args!("warning: {warning}"));
        }
        if let Some(error) = messages.error {
            bail!(error);
        }
        let settings =
            Settings { checkout_version: find_checkout_version(&path), ..config.settings() };
        let link_patterns = config.compile_link_patterns().map(Arc::new);
        Ok(Self { settings, exclusions: config.compile_exclusions()?, link_patterns })
    }

    fn read_source(&self, path: &Path) -> Result<Source> {
        let source = Source::read(path, self.settings.clone())?;
        let link_patterns = self.link_patterns.clone().filter(|patterns| {
            source
                .path
                .as_deref()
                .and_then(resolve_directory)
                .is_some_and(|it| patterns.contains(&it))
        });
        Ok(Source { link_patterns, ..source })
    }
}

/// The results of `work` in the order of the paths. Failures are printed and returned.
pub fn for_each<T: Send>(
    inputs: &Inputs,
    flags: &Config,
    work: impl Fn(Source) -> Result<T> + Sync,
) -> (Vec<T>, Failures) {
    let mut failures = Vec::new();
    let discovered = find(inputs, &mut failures);
    let mut contexts = BTreeMap::new();
    let mut is_excluded = |path: &Path, directory: &Path| {
        let context = contexts.entry(directory.to_owned()).or_insert_with(|| {
            DirectoryContext::load(directory, flags).map_err(|error| failures.push(error)).ok()
        });
        context.as_ref().is_some_and(|context| context.exclusions.contains(path))
    };
    let selected = discovered.iter().filter(|(path, root)| match root {
        // A vendored directory's own `llvet.toml` does not undo its exclusion by the searched one.
        Some(root) => !is_excluded(path, root) && !is_excluded(path, get_directory(path)),
        None => !is_excluded(path, get_directory(path)) || !inputs.force_exclude || path == STDIN,
    });
    let paths = selected.map(|(path, _)| path.clone()).unique().collect_vec();

    let run = |path: &PathBuf| {
        Some(contexts.get(get_directory(path))?.as_ref()?.read_source(path).and_then(&work))
    };
    let outcomes: Vec<_> = match paths.as_slice() {
        [only] => {
            if only.metadata().is_ok_and(|file| file.len() > SMALL_FILE_BYTES) {
                // New threads that replace this one share a core for their first milliseconds.
                rayon::ThreadPoolBuilder::new().use_current_thread().build_global().ok();
                rayon::spawn(llvet_syntax::prepare_parser);
            }
            run(only).into_iter().collect()
        }
        paths => with_progress(paths.len(), |progress| {
            paths
                .par_iter()
                .with_max_len(8)
                .map(run)
                .inspect(|_| progress.inc(1))
                .flatten_iter()
                .collect()
        }),
    };
    let results =
        outcomes.into_iter().filter_map(|it| it.map_err(|error| failures.push(error)).ok());
    let results = results.collect();

    if paths.is_empty() && failures.is_empty() {
        match discovered.len() {
            0 => tell("warning: found no .ll files"),
            file_count => tell(format_args!(
                "Skipped {} that llvet.toml excludes.",
                counted(file_count, "file")
            )),
        }
    }
    let mut reported = Failures::default();
    failures.iter().for_each(|error| reported.report(error));
    (results, reported)
}

fn get_directory(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn with_progress<T>(total: usize, work: impl FnOnce(&ProgressBar) -> T) -> T {
    let bar = &ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
    let result = std::thread::scope(|scope| {
        let (_running, finished) = mpsc::channel::<()>();
        if io::stderr().is_terminal() {
            scope.spawn(move || {
                if finished.recv_timeout(PROGRESS_DELAY) == Err(mpsc::RecvTimeoutError::Timeout) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
            });
        }
        work(bar)
    });
    bar.finish_and_clear();
    result
}

/// Each file, with the directory argument under which it was found. A file that is named is
/// included regardless of its extension, and even if it is ignored.
fn find<'a>(
    inputs: &'a Inputs,
    failures: &mut Vec<anyhow::Error>,
) -> Vec<(PathBuf, Option<&'a Path>)> {
    let mut paths = Vec::new();
    for path in &inputs.paths {
        if path != Path::new(STDIN) && path.is_dir() {
            let discovered = walk(path, !inputs.no_ignore, failures);
            paths.extend(discovered.into_iter().map(|file| (file, Some(path.as_path()))));
        } else {
            paths.push((path.clone(), None));
        }
    }
    paths
}

fn walk(
    directory: &Path,
    respect_ignores: bool,
    failures: &mut Vec<anyhow::Error>,
) -> Vec<PathBuf> {
    let (sender, discovered) = mpsc::channel();
    create_walker(directory, respect_ignores).build_parallel().run(|| {
        Box::new(|entry| {
            let is_selected = entry.as_ref().map_or(true, |entry| {
                has_ir_extension(entry.path())
                    && (entry.file_type().is_some_and(|kind| kind.is_file())
                        || entry.path().is_file())
            });
            if is_selected {
                sender.send(entry).ok();
            }
            WalkState::Continue
        })
    });
    let mut paths = Vec::new();
    for entry in discovered.try_iter() {
        match entry {
            Ok(entry) => {
                paths.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
            }
            Err(error) => failures.push(anyhow::anyhow!("cannot read {error}")),
        }
    }
    paths.sort_unstable();
    paths
}
