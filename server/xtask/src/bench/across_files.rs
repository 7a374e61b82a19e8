//! The rows for link groups and for the workspace index.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::json;

use super::client::Client;
use super::editor::Editor;
use super::process::{self, Cost};
use super::table::{Rows, megabytes, percentile};
use crate::llvm;

/// Prefixes of a name as it is typed, scattered letters, and a name that nothing has.
const QUERIES: [&str; 10] =
    ["", "t", "te", "test", "main", "test_vadd", "shuffle", "tsvld", "aeiost", "no.such.symbol"];
const MAX_INDEX_BYTES: f64 = 300e6;

/// A directory in which `input.ll` and `other.ll` are a link group.
pub struct LinkGroup(tempfile::TempDir);

impl LinkGroup {
    /// Both files have `text`, so that every symbol is compared. The second has weak definitions.
    pub fn create(text: &str) -> Result<Self> {
        let strong = regex::regex!(r"(?m)^(define |@\S+ = )(dso_local )");
        let directory = tempfile::tempdir()?;
        let write = |name, text: &str| fs::write(directory.path().join(name), text);
        write("input.ll", text)?;
        write("other.ll", &strong.replace_all(text, "${1}weak ${2}"))?;
        write("llvet.toml", "[[link]]\nfiles = [\"input.ll\", \"other.ll\"]\n")?;
        Ok(Self(directory))
    }

    pub fn measure_check(&self, binary: &Path, runs: usize, rows: &Rows) -> Result<()> {
        let run = |program: &Path, arguments: [&str; 2]| {
            let mut command = Command::new(program);
            process::run(
                command.args(arguments).args(["input.ll", "other.ll"]).current_dir(&self.0),
                0,
            )
        };
        let (binary, linker) = (binary.canonicalize()?, llvm::tool("llvm-link", llvm::TOOLCHAIN));
        let in_turn = (0..runs)
            .map(|_| Ok((run(&binary, ["check", "--link"])?, run(&linker, ["-o", "/dev/null"])?)));
        let (ours, theirs): (Vec<_>, Vec<_>) = in_turn.collect::<Result<_>>()?;
        let (ours, theirs) = (Cost::median(&ours), Cost::median(&theirs));
        rows.speed("check --link, against llvm-link", ours.seconds, theirs.seconds, Some(3.0));
        rows.speed(
            "check --link, processor time",
            ours.processor_seconds,
            theirs.processor_seconds,
            None,
        );
        Ok(())
    }

    pub fn get_input_uri(&self) -> String {
        format!("file://{}/input.ll", self.0.path().display())
    }
}

fn change_workspace(client: &mut Client, change: &str, directory: &Path) -> Result<Instant> {
    let mut event = json!({ "added": [], "removed": [] });
    let uri = format!("file://{}", directory.canonicalize()?.display());
    event[change] = json!([{ "uri": uri, "name": "workspace" }]);
    client.notify("workspace/didChangeWorkspaceFolders", json!({ "event": event }))
}

/// Indexes `directory`, and compares that with `llvet check` on it.
pub fn measure_index(binary: &Path, directory: &Path, runs: usize) -> Result<()> {
    let (rows, mut checks, mut indexing, mut searches) =
        (Rows("workspace"), vec![], vec![], vec![]);
    for _ in 0..runs {
        checks.push(process::run(Command::new(binary).arg("check").arg(directory), 1)?);
        let mut client = Client::start(Command::new(binary).arg("server"))?;
        let start = change_workspace(&mut client, "added", directory)?;
        let seconds = client.wait_for_progress_end(start)?;
        let processor_seconds = client.read_thread_times()?.iter().sum();
        for query in QUERIES {
            let (symbols, seconds) =
                client.request("workspace/symbol", json!({ "query": query }))?;
            ensure!(!query.is_empty() || symbols != json!([]), "the workspace has no symbols");
            searches.push((query, seconds));
        }
        indexing.push(Cost { seconds, processor_seconds, peak_bytes: client.memory("VmHWM")? });
    }
    let (ours, check) = (Cost::median(&indexing), Cost::median(&checks));
    rows.speed("indexing, against llvet check", ours.seconds, check.seconds, Some(1.0));
    rows.speed("indexing, processor time", ours.processor_seconds, check.processor_seconds, None);
    rows.bounded("server, peak memory", [ours.peak_bytes, MAX_INDEX_BYTES], megabytes, 1.0);
    for query in QUERIES {
        let seconds = percentile(searches.iter().filter(|it| it.0 == query).map(|it| it.1), 50);
        let measure = format!("search for '{query}', against indexing");
        rows.speed(&measure, seconds, ours.seconds, Some(100.0));
    }
    Ok(())
}

impl Editor<'_> {
    /// Types in a body while `directory` is indexed, until there are `samples` keystrokes.
    pub fn type_during_indexing(&mut self, directory: &Path, samples: usize) -> Result<()> {
        let mut times = Vec::new();
        while times.len() < samples {
            let start = change_workspace(&mut self.client, "removed", directory)?;
            self.client.wait_for_progress_end(start)?;
            let end_count = self.client.progress_end_count;
            change_workspace(&mut self.client, "added", directory)?;
            while self.client.progress_end_count == end_count {
                times.extend(self.type_in_body(times.len(), samples)?);
            }
        }
        for (percent, target) in [(50, 200.0), (95, 50.0)] {
            let seconds = percentile(times.iter().copied(), percent);
            let measure = format!("didChange during indexing, p{percent}");
            self.rows.speed(&measure, seconds, self.assembler.seconds, Some(target));
        }
        Ok(())
    }
}
