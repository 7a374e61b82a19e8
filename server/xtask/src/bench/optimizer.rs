//! The rows for pass dumps, `llvet diff` and `llvet extract`.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::client::Client;
use super::inputs::INPUTS;
use super::process::{self, Cost};
use super::table::{Rows, megabytes, milliseconds, percentile};
use crate::llvm::{self, TOOLCHAIN};
use crate::{cache, compile};

/// Name and opt's options. The second prints the whole module after each pass on one function.
const DUMPS: [(&str, &str); 2] =
    [("dump-functions", ""), ("dump-modules", "-print-module-scope -filter-print-funcs=main")];
const DUMP_MEGABYTES: [u64; 2] = [50, 200];
const KEYSTROKE_SECONDS: f64 = 0.01;
const PAUSE: Duration = Duration::from_millis(50);
const HEADING: &str = "; *** IR Dump ";
const URI: &str = "file:///bench/dump.ll";

fn make_input(name: &str) -> Result<PathBuf> {
    INPUTS.iter().find(|input| input.name == name).context("unknown input")?.make()
}

fn measure_median(runs: usize, mut measure: impl FnMut() -> Result<Cost>) -> Result<Cost> {
    Ok(Cost::median(&(0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?))
}

fn add_speed_rows(
    rows: &Rows,
    measure: &str,
    ours: Cost,
    reference: Cost,
    scale: f64,
    target: f64,
) {
    rows.speed(measure, ours.seconds, scale * reference.seconds, Some(target));
    rows.speed(
        &format!("{measure}, processor time"),
        ours.processor_seconds,
        scale * reference.processor_seconds,
        None,
    );
}

/// `diff` compares each module with itself, and with a copy in which each function is spaced differently.
pub fn measure_diff_and_extract(binary: &Path, runs: usize) -> Result<()> {
    for name in ["large", "large-debug"] {
        let path = make_input(name)?;
        let (text, copy) = (fs::read_to_string(&path)?, path.with_extension("respaced.ll"));
        cache::ensure(&copy, |draft| {
            let respaced = regex::regex!(r"(?m)^(define .*) \{$").replace_all(&text, "$1  {");
            Ok(fs::write(draft, respaced.as_bytes())?)
        })?;
        let function =
            regex::regex!(r"(?m)^define [^@]*@(\w+)").captures(&text).context("no function")?[1]
                .to_owned();
        let measure = |program: &Path, options: &[&str], files: &[&PathBuf]| {
            measure_median(runs, || {
                process::run(Command::new(program).args(options).args(files), 1)
            })
        };
        let [llvm_diff, llvm_extract] =
            ["llvm-diff", "llvm-extract"].map(|it| llvm::tool(it, TOOLCHAIN));
        for (label, other) in [("equal text", &path), ("other text", &copy)] {
            let ours = measure(binary, &["diff"], &[&path, other])?;
            let reference = measure(&llvm_diff, &[], &[&path, other])?;
            let label = format!("`diff` of {label}, against `llvm-diff`");
            add_speed_rows(&Rows(name), &label, ours, reference, 1.0, 2.0);
        }
        let ours = measure(binary, &["extract", "--function", &function], &[&path])?;
        let reference = measure(&llvm_extract, &["-S", "--func", &function], &[&path])?;
        add_speed_rows(&Rows(name), "`extract`, against `llvm-extract`", ours, reference, 1.0, 2.0);
    }
    Ok(())
}

/// The output of `opt -O2 -print-after-all` on a C++ program, repeated with other symbols up to the
/// last heading before `byte_count`. LLVM would take many minutes to print as much.
fn make_dump(name: &str, options: &str, byte_count: u64) -> Result<PathBuf> {
    let directory = cache::get_directory("bench");
    let (module, original) =
        (directory.join("dump-input.ll"), directory.join(format!("{name}.log")));
    compile::to_ir("containers.cpp", "-O2 -Xclang -disable-llvm-passes -DCOPIES=1", &module)?;
    cache::ensure(&original, |draft| {
        let mut opt = Command::new(llvm::tool("opt", TOOLCHAIN));
        opt.args(["-O2", "-disable-output", "-print-after-all"]).args(options.split_whitespace());
        ensure!(
            opt.arg(&module).stderr(File::create(draft)?).status()?.success(),
            "{opt:?} failed"
        );
        Ok(())
    })?;
    let path = directory.join(format!("{name}-{byte_count}.log"));
    cache::ensure(&path, |draft| {
        let (text, mut output) =
            (fs::read_to_string(&original)?, BufWriter::new(File::create(draft)?));
        ensure!(text.contains(HEADING), "{name} is empty");
        let sections = (0..).flat_map(|copy| text.split(HEADING).skip(1).map(move |it| (copy, it)));
        let mut length = 0;
        for (copy, section) in sections {
            let section =
                regex::regex!(r"_Z\w+|\bmain\b").replace_all(section, format!("$0.{copy}"));
            length += (HEADING.len() + section.len()) as u64;
            if length > byte_count {
                break;
            }
            write!(output, "{HEADING}{section}")?;
        }
        Ok(output.flush()?)
    })?;
    Ok(path)
}

/// Each time is compared with that of `llvm-as` on as many bytes of clang's output.
pub fn measure_dumps(binary: &Path, runs: usize, sample_count: usize) -> Result<()> {
    let reference_path = make_input("large")?;
    let reference = measure_median(runs, || process::assemble(&reference_path))?;
    let mut dumps = Vec::new();
    // Commands go first: a child's peak memory starts at ours, which the server's rows raise.
    for ((name, options), size) in itertools::iproduct!(DUMPS, DUMP_MEGABYTES) {
        let path = make_dump(name, options, size * 1_000_000)?;
        let byte_count = path.metadata()?.len() as f64;
        let (name, scale) =
            (format!("{name}-{size}"), byte_count / reference_path.metadata()?.len() as f64);
        let cost = measure_median(runs, || {
            process::run(Command::new(binary).arg("passes").arg(&path), 0)
        })?;
        add_speed_rows(&Rows(&name), "`passes`", cost, reference, scale, 3.0);
        Rows(&name).bounded("`passes`, memory", [cost.peak_bytes, byte_count], megabytes, 4.0);
        dumps.push((name, path, scale));
    }
    for (name, path, scale) in dumps {
        let (rows, text) = (Rows(&name), fs::read_to_string(path)?);
        let mut step_seconds = Vec::new();
        let cost = measure_median(runs, || {
            measure_session(binary, &text, sample_count, &mut step_seconds)
        })?;
        rows.speed("`didOpen` and the outline", cost.seconds, scale * reference.seconds, Some(3.0));
        rows.speed(
            "the same with diagnostics, processor time",
            cost.processor_seconds,
            scale * reference.processor_seconds,
            None,
        );
        rows.bounded("server's memory", [cost.peak_bytes, text.len() as f64], megabytes, 4.0);
        rows.bounded(
            "next change, 95th percentile",
            [percentile(step_seconds, 95), KEYSTROKE_SECONDS],
            milliseconds,
            1.0,
        );
    }
    Ok(())
}

/// The time is that until the outline. The memory and the processor time include the diagnostics.
fn measure_session(
    binary: &Path,
    text: &str,
    sample_count: usize,
    step_seconds: &mut Vec<f64>,
) -> Result<Cost> {
    let (mut client, document) =
        (Client::start(Command::new(binary).arg("server"))?, json!({ "uri": URI }));
    let start = client.open(URI, text)?;
    let (id, _) =
        client.send_request("textDocument/documentSymbol", json!({ "textDocument": document }))?;
    let (outline, seconds) = client.wait_for_response(id, start)?;
    ensure!(outline["result"][0].is_object(), "the outline is empty");
    client.request("textDocument/diagnostic", json!({ "textDocument": document }))?;
    let line_count = memchr::memchr_iter(b'\n', text.as_bytes()).count();
    for sample in 0..sample_count {
        std::thread::sleep(PAUSE);
        let position = json!({ "line": line_count * sample / sample_count, "character": 0 });
        let params = json!({ "textDocument": document, "position": position, "direction": "next" });
        step_seconds.push(client.request("llvet/passChange", params)?.1);
    }
    let peak_bytes = client.memory("VmHWM")?;
    Ok(Cost { seconds, peak_bytes, processor_seconds: client.processor_seconds()? })
}
