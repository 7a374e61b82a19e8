//! Seeded single mutations of valid modules.

use std::fs;
use std::hash::BuildHasher;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail};
use fastrand::Rng;
use regex::Regex;
use rustc_hash::FxBuildHasher;

use super::corpus::File;

/// Larger files cost more and show nothing new.
const MAX_MUTATED_BYTES: u64 = 20_000;
/// The maximum number of files sampled for one mutant before concluding that none is usable.
const MAX_SAMPLES: usize = 1000;
/// Random attempts before giving up on a file, or on finding a replacement in it.
const ATTEMPTS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mutation {
    Type,
    Name,
    Opcode,
    Keyword,
    Number,
    LostLine,
    DoubledLine,
    MovedLine,
}

const MUTATIONS: [Mutation; 8] = {
    use Mutation::*;
    [Type, Name, Opcode, Keyword, Number, LostLine, DoubledLine, MovedLine]
};

const TYPES: &str = "i1 i8 i16 i32 i64 i128 b8 b64 half bfloat float double fp128 x86_fp80 ptr void label token metadata";
const NUMBERS: &str = "0 1 2 3 4 7 8 16 33 64 255 256 -1 65536 4294967296 0.1 +inf f0x3F800000";
const NAMES: &str = "%0 %1 %missing @missing !0 !999 #0";

/// A word is mostly swapped within its row, since such mutations pass the parser.
const OPCODES: [&str; 5] = [
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem",
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint inttoptr bitcast addrspacecast",
    "icmp fcmp select fneg freeze phi extractelement insertelement shufflevector extractvalue insertvalue",
    "alloca load store getelementptr fence cmpxchg atomicrmw va_arg call invoke callbr",
    "ret br switch indirectbr resume unreachable landingpad catchpad cleanuppad catchswitch catchret cleanupret",
];
const KEYWORDS: [&str; 12] = [
    "eq ne ugt uge ult ule sgt sge slt sle oeq ogt oge olt ole one ord ueq une uno",
    "nuw nsw exact disjoint nneg samesign inbounds nusw fast nnan ninf nsz arcp contract afn reassoc",
    "unordered monotonic acquire release acq_rel seq_cst",
    "private internal available_externally linkonce weak common appending extern_weak linkonce_odr weak_odr external",
    "hidden protected dllimport dllexport dso_local unnamed_addr local_unnamed_addr thread_local",
    "zeroext signext inreg noalias nocapture nonnull noundef returned nest immarg swifterror readonly writeonly",
    "nounwind noreturn noinline alwaysinline optnone optsize minsize naked cold convergent readnone speculatable",
    "byval sret byref inalloca preallocated elementtype",
    "null undef poison zeroinitializer none true false",
    "ccc fastcc coldcc tailcc swiftcc amdgpu_kernel amdgpu_ps spir_kernel spir_func x86_intrcc",
    "tail musttail notail volatile elementwise atomic distinct",
    "define declare global constant alias ifunc",
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[%@!$]?"[^"]*"|;.*|[%@!#$]?[-a-zA-Z0-9_.$]+:?"#).expect("the pattern is valid")
});

fn row_of(word: &str, rows: &[&'static str]) -> Option<&'static str> {
    rows.iter().copied().find(|row| row.split(' ').any(|candidate| candidate == word))
}

/// The mutation that applies to a token; comments and strings have none.
fn get_mutation(token: &str) -> Option<Mutation> {
    match token.as_bytes() {
        [b';' | b'"', ..] | [b'!', b'"', ..] => None,
        [b'%' | b'@' | b'!' | b'#' | b'$', ..] | [.., b':'] => Some(Mutation::Name),
        [b'0'..=b'9' | b'-', ..] | [b'f', b'0', b'x', ..] => Some(Mutation::Number),
        [b'i' | b'b', b'0'..=b'9', ..] => Some(Mutation::Type),
        _ if row_of(token, &[TYPES]).is_some() => Some(Mutation::Type),
        _ if row_of(token, &OPCODES).is_some() => Some(Mutation::Opcode),
        _ => Some(Mutation::Keyword),
    }
}

pub struct Mutant {
    pub text: String,
    /// The mutation, with the line before and after.
    pub change: String,
}

struct Mutator<'a> {
    lines: Vec<&'a str>,
    /// The lines that are neither blank nor comments.
    code: Vec<usize>,
    random: &'a mut Rng,
}

/// Mutates a random valid file of `files`; `load_valid` gives the text of one that is valid. A
/// mutant depends on `seed` and `index` alone, so a longer run reuses a shorter one's results.
pub fn draw<'a>(
    directory: &Path,
    files: &'a [File],
    seed: u32,
    index: usize,
    load_valid: impl Fn(&File) -> Result<Option<Vec<u8>>>,
) -> Result<(&'a File, Mutant)> {
    let mut random = Rng::with_seed(u64::from(seed) << 32 | index as u64);
    for _ in 0..MAX_SAMPLES {
        let file = &files[random.usize(..files.len())];
        if fs::metadata(directory.join(&file.name))?.len() > MAX_MUTATED_BYTES {
            continue;
        }
        let text = load_valid(file)?.and_then(|text| String::from_utf8(text).ok());
        if let Some(mutant) = text.and_then(|text| mutate(&text, &mut random)) {
            return Ok((file, mutant));
        }
    }
    bail!("found no valid file of at most {MAX_MUTATED_BYTES} bytes to mutate")
}

/// The mutant depends only on `text` and `seed`, so other files do not change it.
pub fn mutate_by_content(text: &[u8], seed: u32) -> Option<Mutant> {
    let text = str::from_utf8(text).ok().filter(|text| text.len() as u64 <= MAX_MUTATED_BYTES)?;
    // A short module may have no token for the first kind of mutation that is sampled.
    let mut random = Rng::with_seed(FxBuildHasher.hash_one((text, seed)));
    (0..MUTATIONS.len()).find_map(|_| mutate(text, &mut random))
}

fn mutate(text: &str, random: &mut Rng) -> Option<Mutant> {
    let lines: Vec<_> = text.lines().collect();
    let is_code = |line: &str| line.trim_start().starts_with(|first| first != ';');
    let code = (0..lines.len()).filter(|&index| is_code(lines[index])).collect();
    let mutation = random.choice(MUTATIONS)?;
    let mut mutator = Mutator { lines, code, random };
    (0..ATTEMPTS).find_map(|_| mutator.attempt(mutation))
}

impl<'a> Mutator<'a> {
    fn attempt(&mut self, mutation: Mutation) -> Option<Mutant> {
        let line_index = self.random.choice(0..self.code.len())?;
        let (index, mut lines) = (self.code[line_index], self.lines.clone());
        let line = lines[index];
        let mut change = format!("{mutation:?} at line {}\n- {line}", index + 1);
        let mut edited = line.to_owned();
        match mutation {
            Mutation::LostLine => _ = lines.remove(index),
            Mutation::DoubledLine => lines.insert(index, line),
            Mutation::MovedLine => {
                let target = self.near(line_index, 4).filter(|&target| lines[target] != line)?;
                lines.remove(index);
                lines.insert(target, line);
                change += &format!("\n+ now line {}", target + 1);
            }
            _ => {
                let range = self.token(line, mutation)?;
                let old = &line[range.clone()];
                edited.replace_range(
                    range,
                    self.replacement(old, mutation, line_index).filter(|new| *new != old)?,
                );
                change += &format!("\n+ {edited}");
                lines[index] = &edited;
            }
        }
        Some(Mutant { text: lines.join("\n") + "\n", change })
    }

    fn near(&mut self, index: usize, distance: usize) -> Option<usize> {
        self.code.get(self.random.usize(index.saturating_sub(distance)..=index + distance)).copied()
    }

    fn token(&mut self, line: &str, mutation: Mutation) -> Option<Range<usize>> {
        let tokens: Vec<_> = TOKEN
            .find_iter(line)
            .filter(|token| get_mutation(token.as_str()) == Some(mutation))
            .collect();
        Some(self.random.choice(tokens)?.range())
    }

    fn word(&mut self, row: &'static str) -> Option<&'static str> {
        self.random.choice(row.split(' ').collect::<Vec<_>>())
    }

    fn replacement(&mut self, old: &str, mutation: Mutation, index: usize) -> Option<&'a str> {
        let rows: &[_] = match mutation {
            Mutation::Type => &[TYPES],
            Mutation::Number => &[NUMBERS],
            Mutation::Opcode => &OPCODES,
            Mutation::Keyword => &KEYWORDS,
            _ => &[NAMES],
        };
        let own_row = row_of(old, rows).filter(|_| mutation != Mutation::Name);
        let row = match own_row {
            Some(row) if self.random.u8(..4) > 0 => row,
            _ if self.random.u8(..5) > 0
                && let Some(token) = self.neighbour(old, mutation, index) =>
            {
                return Some(token);
            }
            _ => self.random.choice(rows)?,
        };
        self.word(row)
    }

    /// Another token of the same kind close by; a name keeps its sigil, or its colon.
    fn neighbour(&mut self, old: &str, mutation: Mutation, line_index: usize) -> Option<&'a str> {
        let form = |name: &str| if name.ends_with(':') { b':' } else { name.as_bytes()[0] };
        (0..ATTEMPTS).find_map(|_| {
            let index = self.near(line_index, 15)?;
            let line = self.lines[index];
            let token = &line[self.token(line, mutation)?];
            (token != old && (mutation != Mutation::Name || form(token) == form(old)))
                .then_some(token)
        })
    }
}

#[test]
fn mutants_are_deterministic_and_preserve_comments() {
    let text = "; add i32 %x\ndefine internal i32 @f(i32 %x) {\n  %y = add nsw i32 %x, 1\n  ret i32 %y\n}\n";
    let mut mutations = std::collections::HashSet::new();
    for seed in 0..200 {
        let [first, second] =
            [seed; 2].map(|seed| mutate(text, &mut Rng::with_seed(seed)).unwrap());
        assert_eq!(first.text, second.text);
        assert!(first.text != text && first.text.starts_with("; add i32 %x\n"));
        mutations.insert(first.change.split(' ').next().unwrap().to_owned());
    }
    assert_eq!(mutations.len(), MUTATIONS.len());
}
