//! The rows for editor latency: opening, typing and requests.

use std::iter::{once, repeat};
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use itertools::Itertools;
use serde_json::{Value, json};

use super::client::Client;
use super::process::{Cost, assemble};
use super::table::{Rows, megabytes, percentile};

const URI: &str = "file:///llvet-bench/input.ll";
const SCREEN_LINES: usize = 60;
const ENDURANCE_EDITS: usize = 10_000;
/// The memory growth factor that is tolerated as allocator overhead.
const FLAT: f64 = 1.1;
/// Before each timed step, as between keys. Steps back to back would find the processor's caches warm.
const PAUSE: Duration = Duration::from_millis(50);

/// A machine's speed drifts, so `llvm-as` runs again after edits at this many positions.
const POSITIONS_PER_TURN: usize = 6;

/// An edit position: on lines that begin with `prefix`, just after `marker`.
#[derive(Clone, Copy)]
struct EditPosition {
    prefix: &'static str,
    marker: &'static str,
}

const LOAD: EditPosition = EditPosition { prefix: "  %", marker: "= load " };
const CALLEE: EditPosition = EditPosition { prefix: "  ", marker: "call void @" };
const OPERAND: EditPosition = EditPosition { prefix: "  store ", marker: ", ptr %" };

/// Name, position, the text removed there, and the text typed.
type Keystroke = (&'static str, EditPosition, &'static str, &'static str);

const KEYSTROKES: [Keystroke; 10] = [
    ("a body", LOAD, "", "volatile "),
    ("a name in a body", OPERAND, "", "x"),
    ("a number in a body", EditPosition { prefix: "  store ", marker: "align " }, "", "1"),
    ("an unclosed quote", LOAD, "", "\""),
    ("an unclosed brace", EditPosition { prefix: "}", marker: "" }, "}", ""),
    ("a metadata line", EditPosition { prefix: "!", marker: "line: " }, "", "1"),
    ("a metadata tuple", EditPosition { prefix: "!", marker: ", i64 " }, "", "1"),
    ("a declaration's name", EditPosition { prefix: "declare ", marker: "@" }, "", "x"),
    ("a declaration's convention", EditPosition { prefix: "declare ", marker: " " }, "", "fastcc "),
    ("a declaration's parameters", EditPosition { prefix: "declare ", marker: "(" }, "", "i8, "),
];

/// These have no target, as most of a module may depend on what they change.
const FAR_REACHING: [Keystroke; 2] = [
    ("a type", EditPosition { prefix: "%", marker: "= type { " }, "", "i8, "),
    ("an attribute group", EditPosition { prefix: "attributes ", marker: "{ " }, "", "cold "),
];

/// Method, positions, and how many times as fast as `llvm-as` it should be.
const REQUESTS: [(&str, &[EditPosition], f64); 10] = [
    ("hover", &[CALLEE, OPERAND], 200.0),
    ("definition", &[CALLEE, OPERAND], 200.0),
    ("completion", &[CALLEE, OPERAND], 200.0),
    ("codeAction", &[CALLEE, OPERAND], 200.0),
    ("semanticTokens/range", &[OPERAND], 200.0),
    ("inlayHint", &[OPERAND], 200.0),
    ("references", &[CALLEE], 1.0),
    ("rename", &[CALLEE], 1.0),
    ("documentSymbol", &[CALLEE], 1.0),
    ("foldingRange", &[CALLEE], 1.0),
];

pub fn create_range((line, column): (usize, usize), lines: usize, columns: usize) -> Value {
    json!({
        "start": { "line": line, "character": column },
        "end": { "line": line + lines, "character": column + columns },
    })
}

/// A server with one input open.
pub struct Editor<'a> {
    pub client: Client,
    uri: String,
    text: &'a str,
    lines: Vec<&'a str>,
    pub rows: Rows<'a>,
    pub assembler: Cost,
    open_seconds: f64,
}

impl<'a> Editor<'a> {
    pub fn open(binary: &Path, text: &'a str, rows: Rows<'a>, assembler: Cost) -> Result<Self> {
        Self::open_as(URI.into(), binary, text, rows, assembler)
    }

    pub fn open_as(
        uri: String,
        binary: &Path,
        text: &'a str,
        rows: Rows<'a>,
        assembler: Cost,
    ) -> Result<Self> {
        let mut client = Client::start(Command::new(binary).arg("server"))?;
        let start = client.open(&uri, text)?;
        let (_, open_seconds) = client.diagnostics(start)?;
        Ok(Self { client, uri, text, lines: text.lines().collect(), rows, assembler, open_seconds })
    }

    /// The time is the median of this server's and those of `others`, in turn with `llvm-as`.
    pub fn report_opening(
        &self,
        path: &Path,
        others: impl Iterator<Item = Result<Self>>,
    ) -> Result<()> {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for seconds in once(Ok(self.open_seconds)).chain(others.map_ok(|it| it.open_seconds)) {
            ours.push(seconds?);
            theirs.push(assemble(path)?.seconds);
        }
        self.rows.speed("didOpen", percentile(ours, 50), percentile(theirs, 50), Some(1.5));
        let peaks = [self.client.memory("VmHWM")?, self.assembler.peak_bytes];
        self.rows.bounded("server, peak memory", peaks, megabytes, 1.5);
        Ok(())
    }

    /// Up to `count` positions, spread evenly. Compilers write ASCII, so bytes are columns.
    fn positions(&self, kind: EditPosition, count: usize) -> Vec<(usize, usize)> {
        let lines = self.lines.iter().enumerate().filter(|(_, line)| line.starts_with(kind.prefix));
        // An intrinsic cannot be renamed.
        let all = lines
            .filter(|(_, line)| kind.marker != CALLEE.marker || !line.contains("@llvm."))
            .filter_map(|(number, line)| {
                Some((number, line.find(kind.marker)? + kind.marker.len()))
            })
            .collect_vec();
        all.iter().copied().step_by(all.len().div_ceil(count).max(1)).collect()
    }

    /// The seconds that an edit and its undoing each take to be published.
    fn type_and_undo(
        &mut self,
        at: (usize, usize),
        removed: &str,
        typed: &str,
        pause: Duration,
    ) -> Result<[f64; 2]> {
        sleep(pause);
        let (_, typing) =
            self.client.change(&self.uri, create_range(at, 0, removed.len()), typed)?;
        sleep(pause);
        let (diagnostics, undoing) =
            self.client.change(&self.uri, create_range(at, 0, typed.len()), removed)?;
        let error = diagnostics
            .as_array()
            .into_iter()
            .flatten()
            .find(|diagnostic| diagnostic["severity"] == 1);
        ensure!(
            error.is_none(),
            "an error remains after undoing {typed:?} at {at:?}: {}",
            json!(error)
        );
        Ok([typing, undoing])
    }

    /// Types and undoes a keystroke at the position `index` of `count` in function bodies.
    pub fn type_in_body(&mut self, index: usize, count: usize) -> Result<[f64; 2]> {
        let positions = self.positions(LOAD, count);
        self.type_and_undo(positions[index % positions.len()], "", "volatile ", PAUSE)
    }

    /// `targets` are for the median and the 95th percentile.
    pub fn keystrokes(
        &mut self,
        path: &Path,
        samples: usize,
        targets: [Option<f64>; 2],
    ) -> Result<()> {
        let targeted = KEYSTROKES.into_iter().zip(repeat(targets));
        let others = FAR_REACHING.into_iter().zip(repeat([None; 2]));
        for ((name, kind, removed, typed), targets) in targeted.chain(others) {
            let (mut times, mut theirs) = (Vec::new(), Vec::new());
            for batch in self.positions(kind, samples).chunks(POSITIONS_PER_TURN) {
                for &at in batch {
                    times.extend(self.type_and_undo(at, removed, typed, PAUSE)?);
                }
                theirs.push(assemble(path)?.seconds);
            }
            if times.is_empty() {
                continue; // Without debug info there is no metadata line to edit.
            }
            let theirs = percentile(theirs, 50);
            for (percent, target) in [(50, targets[0]), (95, targets[1]), (100, None)] {
                let seconds = percentile(times.iter().copied(), percent);
                self.rows.speed(&format!("didChange, {name}, p{percent}"), seconds, theirs, target);
            }
        }
        Ok(())
    }

    pub fn requests(&mut self, samples: usize) -> Result<()> {
        for (method, kinds, target) in REQUESTS {
            // Requests over the whole file are slow and vary little.
            let count = if target > 1.0 { samples } else { samples.div_ceil(10) };
            let (mut times, mut is_answered) = (Vec::new(), false);
            for at in kinds.iter().flat_map(|&kind| self.positions(kind, count)).collect_vec() {
                sleep(PAUSE);
                let (result, seconds) = self.request(method, at)?;
                is_answered |= !result.is_null() && result != json!([]);
                times.push(seconds);
            }
            let measure =
                format!("{method}{}", if is_answered { "" } else { " (all answers empty)" });
            self.rows.speed(&measure, percentile(times, 50), self.assembler.seconds, Some(target));
        }
        // A second copy keeps the server busy with another file.
        self.client.open("file:///llvet-bench/other.ll", self.text)?;
        let (_, seconds) = self.request("hover", self.positions(CALLEE, 1)[0])?;
        self.rows.speed("hover while another file opens", seconds, self.assembler.seconds, None);
        Ok(())
    }

    fn request(&mut self, method: &str, at: (usize, usize)) -> Result<(Value, f64)> {
        let cursor = create_range(at, 0, 0);
        let mut params = match method {
            "codeAction" => json!({ "range": cursor, "context": { "diagnostics": [] } }),
            "semanticTokens/range" | "inlayHint" => {
                json!({ "range": create_range((at.0, 0), SCREEN_LINES, 0) })
            }
            "references" => {
                json!({ "position": cursor["start"], "context": { "includeDeclaration": true } })
            }
            "rename" => json!({ "position": cursor["start"], "newName": "renamed" }),
            "documentSymbol" | "foldingRange" => json!({}),
            _ => json!({ "position": cursor["start"] }),
        };
        params["textDocument"] = json!({ "uri": self.uri });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    /// Compares memory after all the edits with memory after the first tenth.
    pub fn endurance(&mut self) -> Result<()> {
        let positions = self.positions(OPERAND, ENDURANCE_EDITS);
        let rounds = ENDURANCE_EDITS / 2;
        let mut early = 0.0;
        for (round, &at) in positions.iter().cycle().take(rounds).enumerate() {
            // A new name each time shows what an interner keeps.
            self.type_and_undo(at, "", &format!("typed{round}."), Duration::ZERO)?;
            if round == rounds / 10 {
                early = self.client.memory("VmRSS")?;
            }
        }
        let measure =
            format!("server memory after {ENDURANCE_EDITS} edits, against a tenth of them");
        self.rows.bounded(&measure, [self.client.memory("VmRSS")?, early], megabytes, FLAT);
        Ok(())
    }
}
