//! The rows about the server's threads and memory, and about work that it must not do.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::client::Client;
use super::editor::create_range;
use super::table::{Rows, megabytes, milliseconds, percentile};

const URI: &str = "untitled:input.ll";
const FILE_COUNT: usize = 500;
const RELEASE_DELAY: Duration = Duration::from_secs(4);
const CHAIN_LENGTH: usize = 100_000;
const STRUCT_FIELD_COUNT: usize = 200_000;
const TYPE_EDIT_COUNT: usize = 200;

/// The server is idle once it has used no processor time for this long.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

/// A request is interrupted after each of these fractions of its full duration.
const INTERRUPTION_POINTS: [f64; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];

/// Opens `text` once and [`FILE_COUNT`] excerpts of it, as on 128 cores under `ulimit -v`.
pub fn measure_open_files(binary: &Path, text: &str, rows: &Rows) -> Result<()> {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 4000000 && exec \"$0\" server"]).arg(binary);
    let mut client = Client::start(command.env("RAYON_NUM_THREADS", "128"))?;
    let excerpts = text.as_bytes().chunks(text.len() / FILE_COUNT).take(FILE_COUNT);
    for (index, bytes) in excerpts.chain([text.as_bytes()]).enumerate() {
        let start = client.open(&format!("untitled:{index}"), str::from_utf8(bytes)?)?;
        client.diagnostics(start)?;
    }
    client.request("workspace/symbol", json!({ "query": "main" }))?;
    let thread_count = client.list_threads()?.len() as f64;
    let measure = format!("threads with {FILE_COUNT} more files open");
    rows.bounded(&measure, [thread_count, 16.0], |count| count.to_string(), 1.0);

    for index in 0..=FILE_COUNT {
        let params = json!({ "textDocument": { "uri": format!("untitled:{index}") } });
        client.notify("textDocument/didClose", params)?;
    }
    sleep(RELEASE_DELAY);
    let measure = format!("server memory {RELEASE_DELAY:?} after closing them");
    rows.bounded(&measure, [client.memory("VmRSS")?, 100e6], megabytes, 1.0);
    Ok(())
}

/// The most processor time that any thread uses after a request is cancelled or superseded.
pub fn measure_cancellation(binary: &Path, text: &str, rows: &Rows) -> Result<()> {
    // Formatting changes every instruction, and fix-all every added call.
    let call = "  call void @llvm.memcpy.p0.p0(ptr null, ptr null, i64 0, i1 false)\n";
    let lines = text.split_inclusive("  ret void\n").enumerate().map(|(index, chunk)| {
        let added = if index % 50 == 0 { call } else { "" };
        chunk.replace("  ret void\n", &format!("{added}  ret void\n"))
    });
    let text = format!("{}; comment", String::from_iter(lines).replace("\n  ", "\n "));
    let comment = create_range((text.lines().count() - 1, 1), 0, 0);
    let groups = text.split_whitespace().filter(|word| word.starts_with('#')).counts();
    let most_used_group = groups.into_iter().max_by_key(|it| it.1).unwrap_or_default().0;
    let mut client = Client::start(Command::new(binary).arg("server"))?;
    let start = client.open(URI, &text)?;
    client.diagnostics(start)?;
    let find_range = |needle: &str| {
        let positions = text.lines().enumerate();
        let mut positions = positions.filter_map(|(line, it)| Some((line, it.find(needle)? + 1)));
        create_range(positions.next().unwrap_or_default(), 0, 0)
    };
    let document = json!({ "uri": URI });
    let create_params = |range: Value| {
        json!({
            "textDocument": document, "position": range["start"], "range": range,
            "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 },
            "options": { "tabSize": 2, "insertSpaces": true },
        })
    };
    let whole_file = create_params(create_range((0, 0), text.lines().count(), 0));
    let requests = [
        (
            "references",
            "textDocument/references",
            create_params(find_range(&format!("{most_used_group} = "))),
        ),
        ("outline", "textDocument/documentSymbol", whole_file.clone()),
        ("formatting", "textDocument/formatting", whole_file.clone()),
        ("code actions", "textDocument/codeAction", whole_file.clone()),
        ("fix-all", "codeAction/resolve", whole_file),
    ];
    for (name, method, params) in requests {
        let create_params = |client: &mut Client| -> Result<Value> {
            let mut params = params.clone();
            if method != "codeAction/resolve" {
                return Ok(params);
            }
            params["context"]["only"] = json!(["source.fixAll"]);
            let action = client.request("textDocument/codeAction", params)?.0[0].take();
            ensure!(action.is_object(), "the input has nothing to fix");
            Ok(action)
        };
        let params = create_params(&mut client)?;
        let (_, duration) = client.request(method, params)?;
        for is_edit in [false, true] {
            let mut stop_times = Vec::new();
            for fraction in INTERRUPTION_POINTS {
                let params = create_params(&mut client)?;
                let (id, start) = client.send_request(method, params)?;
                sleep(Duration::from_secs_f64(duration * fraction));
                let before = client.read_thread_times()?;
                match is_edit {
                    true => client.send_change(URI, comment.clone(), "x")?,
                    false => client.notify("$/cancelRequest", json!({ "id": id }))?,
                };
                let after = wait_until_idle(&client)?;
                client.wait_for_response(id, start)?;
                let used = after.iter().zip(before).map(|(after, before)| after - before);
                stop_times.push(percentile(used, 100));
            }
            let cause = if is_edit { "an edit" } else { "cancellation" };
            let measure = format!("{name} ({}) stops after {cause}", milliseconds(duration));
            rows.bounded(&measure, [percentile(stop_times, 100), 0.05], milliseconds, 1.0);
        }
    }
    Ok(())
}

/// Returns the seconds of processor time of each thread.
fn wait_until_idle(client: &Client) -> Result<Vec<f64>> {
    let (start, mut previous) = (Instant::now(), client.read_thread_times()?);
    loop {
        sleep(IDLE_INTERVAL);
        let current = client.read_thread_times()?;
        if current == previous {
            return Ok(current);
        }
        ensure!(start.elapsed() < Duration::from_mins(5), "the server does not become idle");
        previous = current;
    }
}

/// A keystroke in a comment after a function whose every instruction has a location in one
/// `inlinedAt` chain, against the same with each location inlined directly into the function.
pub fn measure_inlining_chain(binary: &Path, samples: usize) -> Result<()> {
    let measure_keystroke = |find_inlined_at: fn(usize) -> usize| -> Result<f64> {
        let mut client = Client::start(Command::new(binary).arg("server"))?;
        let start = client.open(URI, &generate_inlined_function(find_inlined_at)?)?;
        let (diagnostics, _) = client.diagnostics(start)?;
        ensure!(diagnostics == json!([]), "the generated module has diagnostics: {diagnostics}");
        let comment = create_range((CHAIN_LENGTH + 3, 1), 0, 0);
        let times = (0..samples).map(|_| Ok(client.change(URI, comment.clone(), "x")?.1));
        Ok(percentile(times.collect::<Result<Vec<_>>>()?, 50))
    };
    let seconds = [measure_keystroke(|index| index + 1)?, measure_keystroke(|_| CHAIN_LENGTH)?];
    let measure = "didChange, a comment, against the same module without the chain";
    Rows("inlinedAt chain").bounded(measure, seconds, milliseconds, 1.5);
    Ok(())
}

fn generate_inlined_function(find_inlined_at: fn(usize) -> usize) -> Result<String> {
    let [root, subprogram, unit, flag] = [0, 1, 2, 3].map(|offset| CHAIN_LENGTH + offset);
    let (mut body, mut nodes) = (String::new(), String::new());
    for index in 0..CHAIN_LENGTH {
        writeln!(body, "  fence seq_cst, !dbg !{index}")?;
        let fields = format!("scope: !{subprogram}, inlinedAt: !{}", find_inlined_at(index));
        writeln!(nodes, "!{index} = distinct !DILocation({fields})")?;
    }
    Ok(format!(
        r#"define void @f() !dbg !{subprogram} {{
{body}  ret void
}}
; comment
{nodes}!{root} = distinct !DILocation(scope: !{subprogram})
!{subprogram} = distinct !DISubprogram(name: "f", type: !DISubroutineType(types: null), unit: !{unit})
!{unit} = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a.c", directory: ""))
!{flag} = !{{i32 2, !"Debug Info Version", i32 3}}
!llvm.dbg.cu = !{{!{unit}}}
!llvm.module.flags = !{{!{flag}}}
"#
    ))
}

/// The server's memory after edits that each turn a large struct into a different type, against
/// its memory after the first of them.
pub fn measure_type_edits(binary: &Path) -> Result<()> {
    for (name, prefix) in
        [("named struct", "%T = type"), ("literal struct", "@g = external global")]
    {
        let mut client = Client::start(Command::new(binary).arg("server"))?;
        let text = format!("{prefix} {{\ni32\n{}}}\n", ", i8, i64".repeat(STRUCT_FIELD_COUNT / 2));
        let start = client.open(URI, &text)?;
        client.diagnostics(start)?;
        let mut memory = Vec::new();
        for length in 0..TYPE_EDIT_COUNT {
            let first_field = create_range((1, 0), 1, 0);
            let (diagnostics, _) =
                client.change(URI, first_field, &format!("[{length} x i8]\n"))?;
            ensure!(diagnostics == json!([]), "the edited module has diagnostics: {diagnostics}");
            memory.push(client.memory("VmRSS")?);
        }
        let measure =
            format!("server memory after {TYPE_EDIT_COUNT} edits, against that after one");
        Rows(name).bounded(&measure, [memory[TYPE_EDIT_COUNT - 1], memory[0]], megabytes, 2.0);
    }
    Ok(())
}
