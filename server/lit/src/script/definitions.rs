//! The substitutions of `DEFINE` and `REDEFINE`.

use rustc_hash::FxHashMap;

use crate::limits::{MAX_EXPANSION_BYTES, MAX_NESTING_DEPTH};

#[derive(Default)]
pub struct Definitions {
    /// For each name with its `%{` and `}`: the index of its first definition, and its value.
    values: FxHashMap<String, (usize, String)>,
    expanded_bytes: usize,
}

impl Definitions {
    /// `body` is `%{name} = value`. A `REDEFINE` may name a substitution of the suite.
    pub fn define(&mut self, body: &str) -> Result<(), &'static str> {
        let (name, value) = body.split_once('=').ok_or("expected '%{name} = value'")?;
        let next_index = self.values.len();
        let entry = self.values.entry(name.trim().to_owned());
        entry.or_insert((next_index, String::new())).1 = value.trim().to_owned();
        Ok(())
    }

    pub fn expand(&mut self, command: &str) -> Result<String, &'static str> {
        let mut expansion =
            Expansion { values: &self.values, output: String::new(), cost: self.expanded_bytes };
        let result = expansion.append(command, usize::MAX, 0);
        self.expanded_bytes = expansion.cost;
        result.map(|()| expansion.output)
    }
}

struct Expansion<'a> {
    values: &'a FxHashMap<String, (usize, String)>,
    output: String,
    /// The length of all values that were expanded so far.
    cost: usize,
}

impl Expansion<'_> {
    /// lit applies substitutions from the newest to the oldest, each once. So a value can use only
    /// those that were defined before it: those with an index below `index_limit`.
    fn append(&mut self, text: &str, index_limit: usize, depth: usize) -> Result<(), &'static str> {
        let mut rest = text;
        while let Some(start) = rest.find('%') {
            self.output += &rest[..start];
            rest = &rest[start..];
            let length = match rest.as_bytes().get(1) {
                Some(b'%') => 2,
                Some(b'{') => {
                    let is_name = |it: &u8| it.is_ascii_alphanumeric() || b"-_:".contains(it);
                    let end = 2 + rest.bytes().skip(2).take_while(is_name).count();
                    end + usize::from(rest[end..].starts_with('}'))
                }
                _ => 1,
            };
            let name;
            (name, rest) = rest.split_at(length);
            match self.values.get(name).filter(|(index, _)| *index < index_limit) {
                Some((index, value)) => {
                    self.cost += value.len();
                    if self.cost > MAX_EXPANSION_BYTES || depth > MAX_NESTING_DEPTH {
                        return Err("the substitutions exceed llvet's limit on size or nesting");
                    }
                    self.append(value, *index, depth + 1)?;
                }
                None => self.output += name,
            }
        }
        self.output += rest;
        Ok(())
    }
}
