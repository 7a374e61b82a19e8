//! `cargo xtask limits`: pathological inputs at two sizes, under limits on time and memory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use llvet_test_support::StressInput;
use serde_json::json;

use super::client::Client;
use super::process;

/// Ten times the input may take this many times as long; quadratic cost would make it a hundred.
const MAX_GROWTH: f64 = 30.0;
/// Shorter runs are mostly the start of the process.
const NOISE_SECONDS: f64 = 0.03;
const MEMORY_KILOBYTES: u64 = 8 << 20;
const COMMANDS: [&str; 5] = ["check", "fix --unsafe --diff", "fmt --check", "server", DUMP_COMMAND];
/// It runs only on dumps.
const DUMP_COMMAND: &str = "passes --diff";
/// The module beside an input that is a JSON dump of TableGen records.
const INTRINSIC_USER: &str = "declare void @llvm.acme.a0(i7)\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// Only inputs whose name contains one of these.
    #[arg(long, value_delimiter = ',', default_value = "")]
    filter: Vec<String>,
    /// Only commands that start with one of these.
    #[arg(long, value_delimiter = ',', default_value = "")]
    commands: Vec<String>,
    /// How often the repeated section of a template occurs in the larger input.
    #[arg(long, default_value_t = 100_000)]
    count: usize,
    /// The cap on the processor time of each run.
    #[arg(long, default_value_t = 20)]
    seconds: u32,
    /// Measure this binary instead of building one.
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Keep the inputs in this directory.
    #[arg(long)]
    save: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    for filter in &arguments.filter {
        ensure!(
            StressInput::all().any(|it| it.name.contains(filter)),
            "no input's name contains {filter:?}"
        );
    }
    for prefix in &arguments.commands {
        ensure!(
            COMMANDS.iter().any(|it| it.starts_with(prefix)),
            "no command starts with {prefix:?}"
        );
    }
    let binary = arguments.binary.clone().map_or_else(super::build, Ok)?;
    let temporary = tempfile::tempdir()?;
    let directory = arguments.save.as_deref().unwrap_or(temporary.path());
    fs::create_dir_all(directory)?;
    let is_chosen =
        |it: &StressInput| arguments.filter.iter().any(|filter| it.name.contains(filter));
    let is_requested = |words: &&str| arguments.commands.iter().any(|it| words.starts_with(it));
    let caps =
        format!("ulimit -c 0; ulimit -v {MEMORY_KILOBYTES}; ulimit -t {}", arguments.seconds);
    let capped = |words: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{caps}; exec \"$0\" {words} \"$@\"")]).arg(&binary);
        shell
    };
    let mut failures = 0;
    for input in StressInput::all().filter(is_chosen) {
        let write = |count| write_input(directory, input, count);
        let paths = [write(arguments.count / 10)?, write(arguments.count)?];
        let is_dump = llvet_dump::contains_marker(input.text(1).as_bytes());
        // Rejecting a dump of records that is past a limit gives exit status 2.
        let worst_status = 1 + i32::from(is_json(&input.text(1)));
        let applies = |words: &&str| is_dump || *words != DUMP_COMMAND;
        print!("{:32}", input.name);
        for words in COMMANDS.into_iter().filter(is_requested).filter(applies) {
            let measure = |path: &Path| match words {
                "server" => serve(&mut capped(words), path),
                _ => Ok(process::run(capped(words).arg(path), worst_status)?.processor_seconds),
            };
            let seconds = measure(&paths[0]).and_then(|small| Ok((small, measure(&paths[1])?)));
            let growth = |(small, large): (f64, f64)| large / small.max(NOISE_SECONDS);
            let (cell, is_fine) = match seconds {
                Ok(both) => {
                    (format!("{:.2} s, {:.0}x", both.1, growth(both)), growth(both) <= MAX_GROWTH)
                }
                Err(error) => {
                    (error.to_string().rsplit(' ').next().unwrap_or_default().into(), false)
                }
            };
            failures += usize::from(!is_fine);
            print!(
                "{:>7} {cell:13}{}",
                words.split(' ').next().unwrap_or(words),
                if is_fine { ' ' } else { '!' }
            );
        }
        println!();
    }
    ensure!(
        failures == 0,
        "{failures} runs, marked with '!', failed or grew faster than their input"
    );
    Ok(())
}

fn is_json(text: &str) -> bool {
    text.starts_with('{')
}

/// Writes `input` with `count` repetitions to a subdirectory of `parent`. Returns the module's path.
fn write_input(parent: &Path, input: StressInput, count: usize) -> Result<PathBuf> {
    let directory = parent.join(format!("{}-{count}", input.name.replace(' ', "-")));
    fs::create_dir_all(&directory)?;
    let (path, text) = (directory.join("input.ll"), input.text(count));
    if is_json(&text) {
        fs::write(directory.join("llvet.toml"), "intrinsics = \"intrinsics.json\"\n")?;
        fs::write(directory.join("intrinsics.json"), text)?;
        fs::write(&path, INTRINSIC_USER)?;
    } else {
        fs::write(&path, text)?;
    }
    Ok(path)
}

/// The processor time to open a file, type in its middle, and answer what an editor asks then.
fn serve(command: &mut Command, path: &Path) -> Result<f64> {
    let uri = &format!("file://{}", std::path::absolute(path)?.display());
    let text = fs::read_to_string(path)?;
    let mut client = Client::start(command)?;
    let opened = client.open(uri, &text)?;
    client.diagnostics(opened)?;
    let position = json!({ "line": text.lines().count() / 2, "character": 12 });
    let range = json!({ "start": position, "end": position });
    let params = json!({
        "textDocument": { "uri": uri }, "position": position, "range": range,
        "context": { "diagnostics": [], "includeDeclaration": true, "triggerKind": 1 },
    });
    for method in [
        "hover",
        "completion",
        "definition",
        "references",
        "codeAction",
        "inlayHint",
        "documentSymbol",
        "foldingRange",
        "semanticTokens/range",
    ] {
        client.request(&format!("textDocument/{method}"), params.clone())?;
    }
    client.change(uri, range, "\"")?;
    client.processor_seconds()
}
