//! Generates seeded random edits that resemble those of users.

use std::ops::Range;

use bstr::ByteSlice;
use fastrand::Rng;
use llvet_syntax::is_name_byte;
use llvet_verify::Edit;

use crate::{PADDING, Sample};

#[rustfmt::skip]
const INSERTIONS: &[&str] = &[
    "\"", "{", "}", "(", ")", "[", "]", "<", ">", ",", "%", "@", "!", "#", "$", "^", ";", ":", "=",
    "*", "\\", "/*", "*/", " ", "\t", "\n", "\r\n", "\r", "\0", "é", "😀", "\u{feff}", "\u{2028}",
    "\n}\n", "\ndefine ", "\ndeclare ", "@llvm.", "distinct ", "...", "\n;--- new.ll\n",
    "\n; *** IR Dump After C on f ***\n", "\n; RUN: opt %s\n", "\n; Loop:\n",
    "\ntarget datalayout = \"p:32:32-A5-P1-G1-ni:1\"\n", "\ntarget triple = \"amdgcn-amd-amdhsa\"\n",
    "\ntarget triple = \"x86_64-pc-windows-msvc\"\n", "\n%T = type i32\n", "\n%T = type { %T }\n",
    "\n%T = type opaque\n", "\nattributes #0 = { noinline alwaysinline }\n", "\n!0 = !{!0}\n",
    "\n@0 = global i8 0\n", "\n@a = alias i8, ptr @a\n",
];

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "0", "1", "2", "-1", "64", "4294967295", "4294967296", "18446744073709551615",
    "340282366920938463463374607431768211456", "1.5", "0x7FF0000000000001", "i0", "i1", "i8", "i64",
    "i8388608", "ptr", "void", "label", "token", "metadata", "double", "{}", "[0 x i8]", "<2 x ptr>",
    "<vscale x 2 x i32>", "<4294967295 x i64>", "[18446744073709551615 x i64]", "ptr addrspace(1)",
    "%T", "%0", "%4294967295", "@0", "!0", "!{}", "!\"\"", "#0", "null", "undef", "poison",
    "zeroinitializer", "none", "%\"a b\"",
];

pub struct EditGenerator<'a> {
    random: &'a mut Rng,
    /// The keystrokes that are left of a line being typed, the next one last.
    keystrokes: Vec<Edit>,
    undo: Vec<Edit>,
}

impl<'a> EditGenerator<'a> {
    pub fn new(random: &'a mut Rng) -> Self {
        Self { random, keystrokes: Vec::new(), undo: Vec::new() }
    }

    /// The next edit of `text`, to which all earlier ones must have been applied. It keeps UTF-8 valid.
    pub fn edit(&mut self, text: &[u8]) -> Edit {
        if let Some(keystroke) = self.keystrokes.pop() {
            self.undo.last_mut().expect("typing began with an edit").range.end +=
                keystroke.text.len();
            return keystroke;
        }
        // Undoing keeps the text near valid, where the most rules apply.
        if self.random.usize(..self.undo.len() + 3) >= 3 {
            return self.undo.pop().expect("it is not empty");
        }
        let (range, new) = self.mutate(text);
        let range = character_start(text, range.start)..character_start(text, range.end);
        self.undo.push(Edit {
            range: range.start..range.start + new.len(),
            text: text[range.clone()].to_vec(),
        });
        Edit { range, text: new }
    }

    /// `text` after one to three random edits.
    pub fn spoil(random: &mut Rng, text: &[u8]) -> Vec<u8> {
        let mut text = text.to_vec();
        for _ in 0..random.u8(1..=3) {
            let edit = EditGenerator::new(random).edit(&text);
            text.splice(edit.range, edit.text);
        }
        text
    }

    fn mutate(&mut self, text: &[u8]) -> (Range<usize>, Vec<u8>) {
        let other = Sample::any(self.random).text.as_bytes();
        let source = if self.random.u8(..3) == 0 { other } else { text };
        let (line, word) = (self.line(text), self.word(text));
        let point = self.random.usize(line.start..=line.end);
        let (range, new): (_, &[u8]) = match self.random.u8(..40) {
            0..12 => (word.clone(), self.word_like(&text[word], source)),
            12..15 => (word, self.one_of(WORDS)),
            15..17 => (word, b""),
            17..19 => {
                let new = [&source[self.word(source)], b" "].concat();
                return (word.start..word.start, new);
            }
            19..23 => (line, b""),
            23..27 => (line.start..line.start, &source[self.line(source)]),
            27..29 => (line, &source[self.line(source)]),
            29..33 => (point..point, self.one_of(INSERTIONS)),
            33..35 => (point..text.len().min(point + self.random.usize(1..4)), b""),
            35 => (self.choose_range(text), b""),
            36 => (self.choose_range(text), &source[self.choose_range(source)]),
            37 => (line.start..line.start, other),
            38 => (line.start..line.start, PADDING.as_bytes()),
            _ => {
                let typed = &source[self.line(source)];
                let keystrokes = typed.char_indices().take(24).map(|(start, end, _)| Edit {
                    range: line.start + start..line.start + start,
                    text: typed[start..end].to_vec(),
                });
                self.keystrokes = keystrokes.collect();
                self.keystrokes.reverse();
                (line.start..line.start, b"\n")
            }
        };
        (range, new.to_vec())
    }

    fn one_of(&mut self, choices: &[&'static str]) -> &'static [u8] {
        choices[self.random.usize(..choices.len())].as_bytes()
    }

    /// With its line break. Lines of code are the likeliest.
    fn line(&mut self, text: &[u8]) -> Range<usize> {
        let ends: Vec<usize> = text.find_iter("\n").map(|at| at + 1).chain([text.len()]).collect();
        loop {
            let index = self.random.usize(..ends.len());
            let line = index.checked_sub(1).map_or(0, |before| ends[before])..ends[index];
            let is_code = !matches!(text[line.clone()], [] | [b';' | b'\n' | b'\r', ..]);
            if is_code || self.random.u8(..8) == 0 {
                return line;
            }
        }
    }

    /// A name with its sigil, a number or a keyword; empty if the line chosen has none.
    fn word(&mut self, text: &[u8]) -> Range<usize> {
        let line = self.line(text);
        let is_in_word = |byte: &u8| is_name_byte(*byte) || b"%@!#^".contains(byte);
        let mut end = line.start;
        let runs = text[line.clone()].chunk_by(|a, b| is_in_word(a) == is_in_word(b));
        let words = runs.filter_map(|run| {
            end += run.len();
            is_in_word(&run[0]).then(|| end - run.len()..end)
        });
        self.random.choice(words.collect::<Vec<_>>()).unwrap_or(line.start..line.start)
    }

    /// A word from `source` of the same token kind as `old`, so that the result still parses.
    fn word_like<'t>(&mut self, old: &[u8], source: &'t [u8]) -> &'t [u8] {
        let sort = |word: &[u8]| match word {
            [b'i', b'0'..=b'9', ..] | b"ptr" | b"float" | b"double" | b"void" => b'i',
            [b'0'..=b'9' | b'-', ..] => b'0',
            [b'!', b'0'..=b'9', ..] => b'1',
            [sigil, ..] if !sigil.is_ascii_alphabetic() => *sigil,
            _ => b'a',
        };
        let mut words = (0..20).map(|_| &source[self.word(source)]);
        words.find(|new| *new != old && sort(new) == sort(old)).unwrap_or_default()
    }

    /// A random byte range between two randomly chosen lines.
    fn choose_range(&mut self, text: &[u8]) -> Range<usize> {
        let [a, b] = [(); 2].map(|()| {
            let line = self.line(text);
            let inside = self.random.usize(line.start..=line.end);
            if self.random.bool() { line.start } else { character_start(text, inside) }
        });
        a.min(b)..a.max(b)
    }
}

fn character_start(text: &[u8], offset: usize) -> usize {
    (0..=offset).rfind(|&at| text.get(at).is_none_or(|byte| byte >> 6 != 2)).unwrap_or(0)
}
