//! The generated table: one line for each intrinsic and run of versions, sorted by name.
//!
//! It is searched as text, so nothing is built at start-up.

use std::cell::Cell;
use std::fmt;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use dashmap::DashMap;
use itertools::Itertools;
use llvet_ir::Version;
use llvet_target::lines_from;
use rustc_hash::FxBuildHasher;

use crate::{Attributes, Signature};

static TABLE: &str = include_str!("../data/intrinsics.tsv");

/// The rows that have been used, by the address of their line.
static PARSED: LazyLock<DashMap<usize, &'static Row, FxBuildHasher>> =
    LazyLock::new(DashMap::default);

struct Row {
    signature: Signature,
    attributes: Attributes,
}

/// An intrinsic as a run of versions defines it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Intrinsic {
    name: &'static str,
    first: Version,
    last: Version,
    /// Results, parameters and attributes.
    columns: &'static str,
}

impl Intrinsic {
    pub(crate) fn read(line: &'static str) -> Option<Self> {
        let (name, rest) = line.split_once('\t')?;
        let (versions, columns) = rest.split_once('\t')?;
        let (first, last) = versions.split_once('-')?;
        let last = last.parse().map_or(Version::LATEST, Version::of);
        Some(Self { name, first: Version::of(first.parse().ok()?), last, columns })
    }

    /// The name without a suffix, such as `llvm.ctpop`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The versions for which this very row holds. [`Self::history`] joins the rows.
    pub fn versions(self) -> RangeInclusive<Version> {
        self.first..=self.last
    }

    /// The result, parameter and attribute columns of the row, separated by tabs.
    pub fn columns(self) -> &'static str {
        self.columns
    }

    /// Whether the row comes from the project's own definitions, and not from the built-in table.
    pub fn is_custom(self) -> bool {
        !TABLE.as_bytes().as_ptr_range().contains(&self.name.as_ptr())
    }

    pub fn is_overloaded(self) -> bool {
        !self.signature().variables().is_empty()
    }

    pub fn signature(self) -> &'static Signature {
        &self.row().signature
    }

    pub fn attributes(self) -> &'static Attributes {
        &self.row().attributes
    }

    fn row(self) -> &'static Row {
        // The rules look up one row repeatedly, and threads contend for the map's locks.
        thread_local!(static LAST: Cell<Option<(usize, &'static Row)>> = const { Cell::new(None) });
        let key = self.name.as_ptr().addr();
        let last =
            LAST.get().filter(|last| last.0 == key).unwrap_or_else(|| (key, self.parsed(key)));
        LAST.set(Some(last));
        last.1
    }

    fn parsed(self, key: usize) -> &'static Row {
        if let Some(row) = PARSED.get(&key) {
            return *row;
        }
        *PARSED.entry(key).or_insert_with(|| {
            let mut columns = self.columns.split('\t');
            let mut column = || columns.next().unwrap_or_default();
            let signature = Signature::parse(column(), column()).expect("the table is well formed");
            Box::leak(Box::new(Row { signature, attributes: Attributes::parse(column()) }))
        })
    }
}

impl fmt::Debug for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The lines of the table for the intrinsic `name`, from its columns in ascending versions.
pub fn format_rows<Columns: fmt::Display + PartialEq>(
    name: &str,
    versions: impl Iterator<Item = (Version, Columns)>,
) -> Vec<String> {
    let runs =
        versions.map(|(version, columns)| (version, version, columns)).coalesce(|run, next| {
            match run.1.number() + 1 == next.0.number() && run.2 == next.2 {
                true => Ok((run.0, next.1, run.2)),
                false => Err((run, next)),
            }
        });
    runs.map(|(first, last, columns)| match last == Version::LATEST {
        // An open range keeps the rows that a new version does not change out of its diff.
        true => format!("{name}\t{first}-\t{columns}"),
        false => format!("{name}\t{first}-{last}\t{columns}"),
    })
    .collect()
}

/// The built-in rows of all versions for the intrinsic `name`, oldest first.
pub(crate) fn rows_named(name: &str) -> impl Iterator<Item = Intrinsic> {
    rows_starting_with(name.as_bytes()).take_while(move |row| row.name == name)
}

/// The rows of all versions whose name starts with `prefix`.
pub(crate) fn rows_starting_with(prefix: &[u8]) -> impl Iterator<Item = Intrinsic> {
    lines_from(TABLE, prefix)
        .filter_map(Intrinsic::read)
        .take_while(move |row| row.name.as_bytes().starts_with(prefix))
}
