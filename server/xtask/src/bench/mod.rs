//! `cargo xtask bench`: the release binary against `llvm-as -disable-output`.

mod across_files;
mod client;
mod editor;
mod inputs;
pub mod limits;
mod lint;
mod optimizer;
mod process;
mod resources;
mod scale;
mod scale_inputs;
mod table;

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;

use across_files::LinkGroup;
use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use editor::Editor;
use inputs::{Class, GROWTH, INPUTS, Input};
use process::Cost;
use table::{Rows, megabytes, milliseconds};

/// Compiler output of about 3 MB and more has stricter targets.
const MIN_LARGE_OUTPUT_BYTES: u64 = 2_900_000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Group {
    /// Time and memory of `llvet check`, and how they grow.
    Check,
    /// `llvet check` against `opt -passes=lint`, and its growth with blocks and allocas.
    Lint,
    /// `llvet fmt --check`, `llvet fix --diff` and downgrades.
    Rewrite,
    /// `didOpen` to diagnostics, and the server's memory.
    Open,
    /// `didChange` to diagnostics.
    Edit,
    /// The server's memory over 10,000 edits.
    Endurance,
    /// Hover, completion, rename and the other requests.
    Request,
    /// The server's threads with 500 open files, and its memory after closing them.
    Files,
    /// `llvet passes`, and the outline and stepping, on dumps of 50 and 200 MB.
    Dumps,
    /// `llvet diff` and `llvet extract` against llvm-diff and llvm-extract.
    Compare,
    /// How soon a cancelled or superseded request stops.
    Cancel,
    /// A keystroke beside an `inlinedAt` chain of 100,000 links.
    Chain,
    /// The server's memory over 200 edits of one large struct type.
    Types,
    /// `llvet check --link` against `llvm-link`, on the input and a copy of it.
    Link,
    /// `didChange` to diagnostics in a member of that link group.
    LinkEdit,
    /// Indexing `--workspace`, symbol search in it, and keystrokes meanwhile.
    Index,
    /// Each command and request on generated inputs that are large in one dimension.
    Scale,
}

impl Group {
    fn applies_to(self, class: Class) -> bool {
        matches!(self, Self::Check | Self::Chain | Self::Types)
            || self == Self::Link && class == Class::Plain
            || matches!(self, Self::Dumps | Self::Compare)
            || class == Class::Large && self != Self::Scale
            || self == Self::Edit && class == Class::LongFunction
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The inputs to measure [default: all but the huge ones].
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(INPUTS.iter().map(|input| input.name)))]
    inputs: Vec<String>,
    /// The rows to measure [default: all].
    #[arg(long, value_delimiter = ',')]
    rows: Vec<Group>,
    /// Runs of each command; the median is shown.
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
    /// Places in the file for each kind of edit or request.
    #[arg(long, default_value = "30")]
    samples: NonZeroUsize,
    /// Measure this binary instead of building one.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// A directory of `.ll` files for the `index` rows, which are skipped without it.
    #[arg(long, required_if_eq("rows", "index"))]
    workspace: Option<PathBuf>,
    /// Make the inputs, print their paths and stop.
    #[arg(long)]
    prepare: bool,
}

struct Measured {
    input: &'static Input,
    path: PathBuf,
    check: Cost,
    assembler: Cost,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let chosen = INPUTS.iter().filter(|input| match arguments.inputs.is_empty() {
        true => input.class != Class::Huge,
        false => arguments.inputs.iter().any(|name| name == input.name),
    });
    let has_row = |input: &Input| arguments.rows.iter().any(|row| row.applies_to(input.class));
    // The `scale` rows generate their own inputs.
    let uses_inputs = arguments.rows != [Group::Scale];
    let chosen = chosen.filter(|_| uses_inputs);
    ensure!(
        arguments.rows.is_empty() || !uses_inputs || chosen.clone().any(has_row),
        "none of --rows applies to any of --inputs"
    );
    let inputs = chosen.map(|input| Ok((input, input.make()?))).collect::<Result<Vec<_>>>()?;
    if arguments.prepare {
        inputs.iter().for_each(|(_, path)| println!("{}", path.display()));
        return Ok(());
    }
    let bench = Bench { arguments, binary: arguments.binary.clone().map_or_else(build, Ok)? };
    table::header();
    // Commands go first: a child's peak memory starts at ours, which the server's rows raise.
    let measured = inputs
        .into_iter()
        .map(|(input, path)| bench.commands(input, path))
        .collect::<Result<Vec<_>>>()?;
    if bench.includes(Group::Check) {
        growth(&measured)?;
    }
    if bench.includes(Group::Compare) {
        optimizer::measure_diff_and_extract(&bench.binary, arguments.runs.get())?;
    }
    // Making the dumps takes minutes, so they are measured only when named.
    if arguments.rows.contains(&Group::Dumps) {
        optimizer::measure_dumps(&bench.binary, arguments.runs.get(), arguments.samples.get())?;
    }
    if bench.includes(Group::Scale) {
        scale::measure_all(&bench.binary, arguments.runs.get())?;
    }
    if bench.includes(Group::Chain) {
        resources::measure_inlining_chain(&bench.binary, arguments.samples.get())?;
    }
    if bench.includes(Group::Types) {
        resources::measure_type_edits(&bench.binary)?;
    }
    if let Some(directory) = arguments.workspace.as_ref().filter(|_| bench.includes(Group::Index)) {
        across_files::measure_index(&bench.binary, directory, arguments.runs.get())?;
    }
    if bench.includes(Group::Lint) {
        lint::measure_growth(&bench.binary, arguments.runs.get())?;
    }
    measured.iter().try_for_each(|measured| bench.server(measured))
}

pub fn build() -> Result<PathBuf> {
    let (root, target) = (crate::project_root(), crate::project_root().join("target"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .current_dir(root)
        .args(["build", "--release", "--package", "llvet", "--target-dir"])
        .arg(&target);
    ensure!(cargo.status()?.success(), "the release build failed");
    Ok(target.join("release/llvet"))
}

/// Ten times the input may cost twelve times as much; other sizes in proportion.
fn growth(measured: &[Measured]) -> Result<()> {
    let find = |name| measured.iter().find(|measured| measured.input.name == name);
    for (small, large) in
        GROWTH.into_iter().filter_map(|(small, large)| find(small).zip(find(large)))
    {
        let factor =
            fs::metadata(&large.path)?.len() as f64 / fs::metadata(&small.path)?.len() as f64;
        let (rows, limit) = (Rows(large.input.name), 1.2 * factor);
        let measure =
            |what| format!("check, {what} at {factor:.1} times the size of {}", small.input.name);
        rows.bounded(
            &measure("time"),
            [large.check.seconds, small.check.seconds],
            milliseconds,
            limit,
        );
        rows.bounded(
            &measure("memory"),
            [large.check.peak_bytes, small.check.peak_bytes],
            megabytes,
            limit,
        );
    }
    Ok(())
}

struct Bench<'a> {
    arguments: &'a Arguments,
    binary: PathBuf,
}

impl Bench<'_> {
    fn includes(&self, group: Group) -> bool {
        self.arguments.rows.is_empty() || self.arguments.rows.contains(&group)
    }

    fn llvet(&self, command: &str, path: &Path) -> Result<Cost> {
        // `check` must find the input clean; the others exit with 1 when they would change it.
        process::run(
            Command::new(&self.binary).args(command.split(' ')).arg(path),
            i32::from(command != "check"),
        )
    }

    /// Reads standard input, so that the file stays unchanged. No error may remain.
    fn time_downgrade(&self, path: &Path, version: &str) -> Result<Cost> {
        let mut command = Command::new(&self.binary);
        command.args(["fix", "--unsafe", "--llvm", version, "-"]).stdin(fs::File::open(path)?);
        process::run(&mut command, 0)
    }

    fn commands(&self, input: &'static Input, path: PathBuf) -> Result<Measured> {
        let runs = 0..self.arguments.runs.get();
        let in_turn =
            runs.clone().map(|_| Ok((self.llvet("check", &path)?, process::assemble(&path)?)));
        let (ours, theirs): (Vec<_>, Vec<_>) = in_turn.collect::<Result<_>>()?;
        let (check, assembler, rows) =
            (Cost::median(&ours), Cost::median(&theirs), Rows(input.name));
        if self.includes(Group::Check) {
            let size = fs::metadata(&path)?.len();
            let measure = match input.class {
                Class::Directory => format!("check, {} files", inputs::DIRECTORY_FILE_COUNT),
                _ => format!("check, {:.2} MB", size as f64 / 1e6),
            };
            let (target, memory_target) = match input.class {
                Class::Directory => (10.0, 1.0),
                Class::Table | Class::LongFunction => (1.5, 1.0),
                _ if size < MIN_LARGE_OUTPUT_BYTES => (2.0, 1.0),
                _ => (4.0, 0.6),
            };
            rows.speed(&measure, check.seconds, assembler.seconds, Some(target));
            rows.speed(
                "check, processor time",
                check.processor_seconds,
                assembler.processor_seconds,
                None,
            );
            rows.bounded(
                "check, peak memory",
                [check.peak_bytes, assembler.peak_bytes],
                megabytes,
                memory_target,
            );
        }
        if self.includes(Group::Lint) && Group::Lint.applies_to(input.class) {
            lint::compare_with_opt(&rows, &path, check, assembler, runs.len())?;
        }
        if self.includes(Group::Rewrite) && Group::Rewrite.applies_to(input.class) {
            for command in ["fmt --check", "fix --diff"] {
                let costs =
                    runs.clone().map(|_| self.llvet(command, &path)).collect::<Result<Vec<_>>>()?;
                rows.speed(command, Cost::median(&costs).seconds, assembler.seconds, Some(1.0));
            }
            for version in ["21", "19", "16"] {
                let costs = runs.clone().map(|_| self.time_downgrade(&path, version));
                let seconds = Cost::median(&costs.collect::<Result<Vec<_>>>()?).seconds;
                let measure = format!("fix --unsafe --llvm {version}");
                rows.speed(&measure, seconds, assembler.seconds, Some(1.0));
            }
        }
        // Only clang's definitions can be made weak in the copy.
        if self.includes(Group::Link)
            && Group::Link.applies_to(input.class)
            && !input.name.contains("rust")
        {
            let group = LinkGroup::create(&fs::read_to_string(&path)?)?;
            group.measure_check(&self.binary, runs.len(), &rows)?;
        }
        Ok(Measured { input, path, check, assembler })
    }

    fn server(&self, measured: &Measured) -> Result<()> {
        let class = measured.input.class;
        let edit_targets = match class {
            Class::LongFunction => [Some(3.0), None],
            _ => [Some(500.0), Some(100.0)],
        };
        let samples = self.arguments.samples.get();
        let groups = [
            Group::Open,
            Group::Edit,
            Group::Endurance,
            Group::Request,
            Group::Files,
            Group::Cancel,
            Group::LinkEdit,
            Group::Index,
        ];
        for group in groups.into_iter().filter(|&it| self.includes(it) && it.applies_to(class)) {
            let text = fs::read_to_string(&measured.path)?;
            let rows = || Rows(measured.input.name);
            let open = || Editor::open(&self.binary, &text, rows(), measured.assembler);
            match group {
                Group::Open => open()?.report_opening(
                    &measured.path,
                    (1..self.arguments.runs.get()).map(|_| open()),
                )?,
                Group::Edit => open()?.keystrokes(&measured.path, samples, edit_targets)?,
                Group::LinkEdit => {
                    let (group, name) =
                        (LinkGroup::create(&text)?, format!("{}, linked", rows().0));
                    let (uri, assembler) = (group.get_input_uri(), measured.assembler);
                    let mut editor =
                        Editor::open_as(uri, &self.binary, &text, Rows(&name), assembler)?;
                    editor.keystrokes(&measured.path, samples, edit_targets)?;
                }
                Group::Index => {
                    if let Some(directory) = &self.arguments.workspace {
                        open()?.type_during_indexing(directory, samples)?;
                    }
                }
                Group::Endurance => open()?.endurance()?,
                Group::Files => resources::measure_open_files(&self.binary, &text, &rows())?,
                Group::Cancel => resources::measure_cancellation(&self.binary, &text, &rows())?,
                _ => open()?.requests(samples)?,
            }
        }
        Ok(())
    }
}
