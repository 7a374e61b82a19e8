//! The seed inputs of the property tests.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use fastrand::Rng;
use llvet_ir::Version;
use llvet_syntax::{ITEM_BYTES, starts_entity};
use llvet_verify::{Settings, fixture};
use walkdir::WalkDir;

/// A larger module makes a test case slower without making it more effective.
const MAX_SAMPLE_BYTES: usize = 16 << 10;

/// A comment so long that two entities which each end in one lie in different items.
pub static PADDING: LazyLock<String> = LazyLock::new(|| format!(";{:1$}\n", "", ITEM_BYTES / 2));

#[derive(Clone)]
pub struct Sample {
    pub text: String,
    pub version: Version,
}

/// The modules in the fixtures and the examples, and in the directory `LLVET_SAMPLES` if it is set.
pub fn samples() -> &'static [Sample] {
    static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let more = std::env::var_os("LLVET_SAMPLES").map(PathBuf::from);
        let directories = [root.join("fixtures"), root.join("examples")].into_iter().chain(more);
        let mut samples = Vec::new();
        for entry in directories.flat_map(|directory| WalkDir::new(directory).sort_by_file_name()) {
            let path = entry.expect("the samples can be listed").into_path();
            if path.extension().is_some_and(|extension| extension == "ll") {
                let file = std::fs::read(path).expect("a sample can be read");
                let file = file.to_str_lossy();
                let cases = fixture::cases(&file).into_iter();
                samples.extend(cases.map(|case| Sample { text: case.text, version: case.version }));
            }
        }
        samples.retain(|sample| (1..=MAX_SAMPLE_BYTES).contains(&sample.text.len()));
        assert!(!samples.is_empty(), "no .ll file in fixtures/ or examples/");
        samples
    });
    &SAMPLES
}

impl Sample {
    pub fn any(random: &mut Rng) -> &'static Self {
        &samples()[random.usize(..samples().len())]
    }

    /// A file of one or two modules, of a random supported document kind, split into several items.
    pub fn any_file(random: &mut Rng) -> Self {
        let [first, second] = [(); 2].map(|()| Self::any(random));
        let [a, b] = [first, second].map(|sample| padded(&sample.text, random));
        let text = match random.u8(..12) {
            0 => format!(
                "; RUN: split-file %s %t\n;--- a.ll\n{a};--- notes.txt\nprose\n;--- b.ll\n{b}"
            ),
            1 => format!("; *** IR Dump After A on f ***\n{a}*** IR Dump After B on f ***\n{b}"),
            2 => format!("; RUN: sed -e 's/i32/i64/g' %s | opt -S\n{a}"),
            3 => format!("; RUN: opt -S %s | FileCheck %s\n; CHECK: @f\n{a}; CHEKC-NEXT: ret\n"),
            4 | 5 => a + &b,
            6 => {
                let blocks = a.lines().filter(|line| line.starts_with("  ") || line.ends_with(':'));
                let blocks = Vec::from_iter(blocks).join("\n");
                format!(
                    "; *** IR Dump After A on l ***\n\n; Loop:\n{blocks}\n; *** IR Dump After B on f ***\n{b}"
                )
            }
            _ => a,
        };
        let text = if random.u8(..6) == 0 { text.replace('\n', "\r\n") } else { text };
        Self { text, version: first.version }
    }

    /// A copy of the sample with each entity in an item of its own.
    pub fn apart(&self) -> Self {
        Self { text: padded_where(&self.text, || true), ..*self }
    }

    pub fn settings(&self) -> Settings {
        Settings { version: self.version, lints: llvet_lint::LINTS, ..Settings::default() }
    }
}

fn padded(text: &str, random: &mut Rng) -> String {
    const USUAL_CUTS: usize = 6;
    let entities = text.lines().filter(|line| starts_entity(line.as_bytes())).count();
    padded_where(text, || random.usize(..entities) < USUAL_CUTS)
}

fn padded_where(text: &str, mut is_chosen: impl FnMut() -> bool) -> String {
    let mut is_cut = |line: &str| starts_entity(line.as_bytes()) && is_chosen();
    let lines = text.split_inclusive('\n');
    lines.flat_map(|line| [if is_cut(line) { PADDING.as_str() } else { "" }, line]).collect()
}
