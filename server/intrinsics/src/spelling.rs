//! Spelling suggestions for unknown intrinsic names.

use std::sync::LazyLock;

use itertools::Itertools;

use crate::mangle::demangle;
use crate::table::rows_starting_with;
use crate::{Intrinsic, Table};

const PREFIX: &str = "llvm.";

const MAX_EDIT_DISTANCE: usize = 2;

/// Below this length, two edits can turn any name into any other.
const SHORT_NAME: usize = PREFIX.len() + 5;

/// How many neighbouring rows are ruled out together.
const GROUP: usize = 16;

/// Every row, by the length of its name. It is built on the first unknown name.
static BY_LENGTH: LazyLock<Vec<Vec<Group>>> = LazyLock::new(|| {
    let mut buckets: Vec<Vec<Intrinsic>> = Vec::new();
    for row in rows_starting_with(b"") {
        buckets.resize_with(buckets.len().max(row.name().len() + 1), Vec::new);
        buckets[row.name().len()].push(row);
    }
    buckets.iter().map(|rows| rows.chunks(GROUP).map(Group::new).collect()).collect()
});

struct Group {
    /// The letters that all of its rows have, and those that any has.
    common: u128,
    any: u128,
    rows: Vec<(u128, Intrinsic)>,
}

impl Group {
    fn new(rows: &[Intrinsic]) -> Self {
        let rows = rows.iter().map(|&row| (letters(row.name().as_bytes()), row)).collect_vec();
        let (common, any) = rows.iter().fold((!0, 0), |(all, any), (it, _)| (all & it, any | it));
        Self { common, any, rows }
    }
}

/// An existing intrinsic whose name is close to the one in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NearName {
    pub intrinsic: Intrinsic,
    /// The name with the typo fixed, and the original suffix if the intrinsic is overloaded.
    pub corrected: Vec<u8>,
    /// The edit distance; 0 if the only error is a superfluous suffix.
    pub distance: usize,
}

/// The intrinsics at the smallest distance from `name`, which may have a suffix.
pub fn near_names<'a>(name: &[u8], table: impl Into<Table<'a>>) -> Vec<NearName> {
    let table = table.into();
    // An existing namespace is assumed to be correct, which leaves far fewer candidates.
    let namespace = find_namespace(name, table).unwrap_or_default();
    let mut matches = Vec::new();
    for limit in 1..=MAX_EDIT_DISTANCE {
        for stem in stems(name).filter(|stem| limit == 1 || stem.len() >= SHORT_NAME) {
            matches.extend(within(stem, limit, namespace, table).map(|(intrinsic, distance)| {
                let suffix = if intrinsic.is_overloaded() { &name[stem.len()..] } else { &[] };
                let corrected = [intrinsic.name().as_bytes(), suffix].concat();
                // Dropping a suffix counts as 1.5 edits.
                let cost =
                    2 * distance + if stem.len() + suffix.len() < name.len() { 3 } else { 0 };
                (cost, NearName { intrinsic, corrected, distance })
            }));
        }
        if matches.iter().any(|(cost, _)| *cost < 2 * (limit + 1)) {
            break;
        }
    }
    let best = matches.into_iter().min_set_by_key(|(cost, _)| *cost);
    best.into_iter().map(|(_, near)| near).unique_by(|near| near.intrinsic.name()).collect()
}

/// The intrinsics in `namespace` within edit distance `limit` of `stem`, with their distances.
fn within(
    stem: &[u8],
    limit: usize,
    namespace: &[u8],
    table: Table,
) -> impl Iterator<Item = (Intrinsic, usize)> {
    let own_letters = letters(stem);
    let buckets = BY_LENGTH.iter().take(stem.len() + limit + 1).skip(stem.len() - limit);
    let is_close = move |common: u128, any: u128| {
        has_at_most(own_letters & !any, limit) && has_at_most(common & !own_letters, limit)
    };
    let groups = buckets.flatten().filter(move |group| is_close(group.common, group.any));
    let rows = groups.flat_map(|group| &group.rows).filter(move |(it, _)| is_close(*it, *it));
    let close =
        rows.map(|(_, row)| *row).filter(|row| row.name().as_bytes().starts_with(namespace));
    let current = close.filter(move |intrinsic| intrinsic.versions().contains(&table.version()));
    // The custom rows come first, so that they replace the built-in ones of the same name.
    let custom = table.list_custom(namespace).filter(move |row| {
        row.name().len().abs_diff(stem.len()) <= limit && {
            let letters = letters(row.name().as_bytes());
            is_close(letters, letters)
        }
    });
    let measured = custom
        .chain(current)
        .map(move |intrinsic| (intrinsic, distance(stem, intrinsic.name().as_bytes())));
    measured.filter(move |&(_, distance)| distance <= limit)
}

/// The namespace of `name`, such as `llvm.x86.` or `llvm.vp.`, if an intrinsic in `table` has it.
pub fn find_namespace<'a>(name: &[u8], table: impl Into<Table<'a>>) -> Option<&[u8]> {
    let namespace = &name[..=memchr::memchr_iter(b'.', name).nth(1)?];
    Intrinsic::starting_with(namespace, table).next().map(|_| namespace)
}

/// `name`, then each prefix left by removing one more trailing component that is a mangled type.
fn stems(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(name), |stem| {
        let dot = memchr::memrchr(b'.', stem)?;
        demangle(&stem[dot + 1..]).map(|_| &stem[..dot])
    })
    .filter(|stem| (PREFIX.len() + 1..BY_LENGTH.len() + 2).contains(&stem.len()))
}

/// A bit for each occurrence of a character. One edit sets at most one and clears at most one,
/// which rules out nearly every name without computing its distance.
fn letters(name: &[u8]) -> u128 {
    let mut seen = [0_u32; 256];
    name[PREFIX.len()..].iter().fold(0, |bits, &byte| {
        seen[usize::from(byte)] += 1;
        bits | 1 << ((u32::from(byte) + seen[usize::from(byte)] * 37) % u128::BITS)
    })
}

fn has_at_most(bits: u128, count: usize) -> bool {
    (0..count).fold(bits, |bits, _| bits & bits.wrapping_sub(1)) == 0
}

fn distance(left: &[u8], right: &[u8]) -> usize {
    // Related names share most of their text, and the edit distance takes quadratic time.
    let start = left.iter().zip(right).take_while(|(left, right)| left == right).count();
    let (left, right) = (&left[start..], &right[start..]);
    let end =
        left.iter().rev().zip(right.iter().rev()).take_while(|(left, right)| left == right).count();
    let text = |name: &[u8]| String::from_utf8_lossy(&name[..name.len() - end]).into_owned();
    strsim::osa_distance(&text(left), &text(right))
}
