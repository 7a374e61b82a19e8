//! The words of assembly text and linker options that may be symbols.
//!
//! The syntax differs by target, so this over-approximates: only mnemonics and `%` registers are
//! known not to be symbols.

use std::rc::Rc;

use bstr::ByteSlice;
use llvet_db::View;
use llvet_ir::Setting;
use rustc_hash::FxHashMap;

/// Import thunks, AIX entry points and stubs.
const DERIVED_PREFIXES: [&str; 5] = ["", "__imp_", ".refptr.", ".", "L"];
/// What the object formats prepend to a `private` symbol.
const PRIVATE_PREFIXES: [&str; 5] = [".L", "L", "l", "L..", "L#"];
/// The directives whose first operand is the symbol that they define.
const DEFINING_DIRECTIVES: [&str; 6] = [".set", ".equ", ".equiv", ".comm", ".lcomm", ".thumb_set"];

pub struct AssemblySymbols {
    /// Each word, with the first statement that contains it.
    operands: FxHashMap<Vec<u8>, Rc<[u8]>>,
    definitions: FxHashMap<Vec<u8>, Rc<[u8]>>,
    may_prefix_underscore: bool,
}

impl AssemblySymbols {
    pub fn new(view: &View) -> Self {
        let layout = view.setting(Setting::DataLayout).map(|layout| layout.bytes());
        let mangles_underscore =
            |layout: &[u8]| layout.split_str("-").any(|it| matches!(it, b"m:o" | b"m:x"));
        let triple = view.triple();
        // Without a triple, the host decides.
        let may_prefix_underscore = triple.is_empty()
            || layout.is_some_and(|layout| mangles_underscore(&layout))
            || super::may_be_coff(&triple)
            || ["apple", "darwin", "macos", "ios", "macho"]
                .iter()
                .any(|it| triple.contains_str(it));
        let (operands, definitions) = Default::default();
        Self { operands, definitions, may_prefix_underscore }
    }

    pub fn add_assembly(&mut self, text: &[u8]) {
        for statement in text.split(|byte| matches!(byte, b'\n' | b';')) {
            let statement = Rc::from(statement.trim_ascii());
            let (mut first, mut rest) = split_first_word(&statement);
            while let [b':' | b'=', after @ ..] = rest {
                self.add_definition(first, &statement);
                if rest[0] == b'=' {
                    break;
                }
                (first, rest) = split_first_word(after);
            }
            if DEFINING_DIRECTIVES.iter().any(|directive| first == directive.as_bytes()) {
                self.add_definition(split_first_word(rest).0, &statement);
            } else if matches!(rest, [b',' | b')', ..]) {
                // The line continues an operand list, as in PTX.
                self.add_operands(first, &statement);
            }
            self.add_operands(rest, &statement);
        }
    }

    pub fn add_linker_option(&mut self, option: &[u8]) {
        self.add_operands(option, &option.into());
    }

    /// A statement that may refer to the global `name`.
    pub fn find_use(&self, name: &[u8], is_private: bool) -> Option<&[u8]> {
        self.find_in(&self.operands, name, is_private)
    }

    /// A statement that may define the global `name`.
    pub fn find_definition(&self, name: &[u8], is_private: bool) -> Option<&[u8]> {
        self.find_in(&self.definitions, name, is_private)
    }

    fn find_in<'a>(
        &self,
        words: &'a FxHashMap<Vec<u8>, Rc<[u8]>>,
        name: &[u8],
        is_private: bool,
    ) -> Option<&'a [u8]> {
        if words.is_empty() || name.is_empty() {
            return None;
        }
        // A leading `\01` suppresses mangling.
        let name = name.strip_prefix(b"\x01").unwrap_or(name);
        let underscores: &[&str] = if self.may_prefix_underscore { &["", "_"] } else { &[""] };
        let prefixes =
            DERIVED_PREFIXES.iter().chain(PRIVATE_PREFIXES.iter().filter(|_| is_private));
        itertools::iproduct!(prefixes, underscores).find_map(|(prefix, underscore)| {
            words.get(&[prefix.as_bytes(), underscore.as_bytes(), name].concat()).map(Rc::as_ref)
        })
    }

    fn add_definition(&mut self, word: &[u8], statement: &Rc<[u8]>) {
        self.add_operands(word, statement);
        self.definitions.entry(word.trim_with(|it| it == '"').into()).or_insert(statement.clone());
    }

    /// `$` and `@` are part of some names and start a modifier after others, so `text` is split
    /// in each possible way.
    fn add_operands(&mut self, text: &[u8], statement: &Rc<[u8]>) {
        for name_bytes in ["_.%", "_.%$", "_.%$@?#"] {
            let is_separator = |byte: &u8| {
                byte.is_ascii()
                    && !byte.is_ascii_alphanumeric()
                    && !name_bytes.as_bytes().contains(byte)
            };
            for word in text.split(is_separator) {
                self.add_word(word, statement);
                self.add_word(word.trim_start_with(|it| it == '$' || it == '#'), statement);
            }
        }
        text.split_str("\"").skip(1).step_by(2).for_each(|word| self.add_word(word, statement));
    }

    fn add_word(&mut self, word: &[u8], statement: &Rc<[u8]>) {
        if !self.operands.contains_key(word) {
            self.operands.insert(word.into(), statement.clone());
        }
    }
}

/// The first word of `text`, which may be quoted, and what follows the white space after it.
fn split_first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_start();
    let length = match text {
        [b'"', quoted @ ..] => quoted.find_byte(b'"').map(|index| index + 2),
        _ => text.find_byteset(" \t:=,()"),
    };
    let (word, rest) = text.split_at(length.unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}
