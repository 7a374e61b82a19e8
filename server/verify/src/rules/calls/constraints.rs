//! Parses the constraint string of inline assembly.

use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

/// In the order required in the constraint string, except that labels and inputs may interleave.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Output,
    Input,
    Label,
    Clobber,
}

pub struct Constraint {
    pub role: Role,
    /// With `*`, the operand is the address of the value.
    pub is_indirect: bool,
    /// The byte range in the constraint string.
    pub range: Range<usize>,
    alternatives: usize,
}

impl Constraint {
    pub fn takes_argument(&self) -> bool {
        self.role == Role::Input || (self.role == Role::Output && self.is_indirect)
    }
}

#[derive(Default)]
struct Reader {
    constraints: Vec<Constraint>,
    /// For an output and one of its alternatives, the input that is tied to it.
    ties: FxHashMap<(usize, Option<usize>), usize>,
}

/// The error has the byte range of the invalid constraint, and the reason.
pub fn parse(text: &[u8]) -> Result<Vec<Constraint>, (Range<usize>, &'static str)> {
    let (mut reader, mut start) = (Reader::default(), 0);
    for constraint_text in text.split_str(",").filter(|_| !text.is_empty()) {
        let range = start..start + constraint_text.len();
        start = range.end + 1;
        reader.read(constraint_text, range.clone()).map_err(|reason| (range, reason))?;
    }
    Ok(reader.constraints)
}

impl Reader {
    fn read(&mut self, text: &[u8], range: Range<usize>) -> Result<(), &'static str> {
        let (role, rest) = match text {
            [b'~', rest @ ..] if rest.starts_with(b"{") => (Role::Clobber, rest),
            [b'~', ..] => return Err("a clobber is a name in braces, such as '~{memory}'"),
            [b'=', rest @ ..] => (Role::Output, rest),
            [b'!', rest @ ..] => (Role::Label, rest),
            _ => (Role::Input, text),
        };
        let is_indirect = rest.starts_with(b"*");
        let rest = &rest[usize::from(is_indirect)..];
        let count = rest.iter().take_while(|byte| b"&%".contains(byte)).count();
        match rest.split_at(count) {
            (_, []) => return Err("a constraint needs a code, such as 'r' or 'm'"),
            (_, [b'#' | b'*', ..]) => return Err("'#' and a late '*' are not supported"),
            (b"&" | b"&%" | b"%&", _) if role != Role::Output => {
                return Err("'&' is only for outputs, after the '='");
            }
            (b"" | b"%" | b"&" | b"&%" | b"%&", _) => {}
            _ => return Err("'&' and '%' can each be given once"),
        }
        let alternatives = text.find_iter("|").count() + 1;
        let constraint = Constraint { role, is_indirect, range, alternatives };
        self.read_codes(&rest[count..], &constraint)?;
        self.constraints.push(constraint);
        Ok(())
    }

    fn read_codes(
        &mut self,
        mut codes: &[u8],
        constraint: &Constraint,
    ) -> Result<(), &'static str> {
        let mut alternative = 0;
        while let [first, rest @ ..] = codes {
            let length = match first {
                b'{' => codes.find_byte(b'}').ok_or("the register's name lacks its '}'")? + 1,
                b'0'..=b'9' => {
                    let length = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                    let output = codes[..length].to_str_lossy().parse().unwrap_or(usize::MAX);
                    let alternative = (constraint.alternatives > 1).then_some(alternative);
                    self.tie(constraint.role, output, alternative)?;
                    length
                }
                b'^' => 3,
                b'@' => 2 + rest.first().map_or(0, |digit| digit.saturating_sub(b'0').into()),
                _ => 1,
            };
            alternative += usize::from(*first == b'|');
            codes = codes.get(length..).unwrap_or_default();
        }
        Ok(())
    }

    fn tie(
        &mut self,
        role: Role,
        output: usize,
        alternative: Option<usize>,
    ) -> Result<(), &'static str> {
        let target = self.constraints.get(output).filter(|target| target.role == Role::Output);
        let Some(target) = target.filter(|_| role == Role::Input) else {
            return Err("a number ties an input to an earlier output, counted from 0");
        };
        if alternative.is_some_and(|index| target.alternatives == 1 || index >= target.alternatives)
        {
            return Err("the output that it is tied to has no such alternative");
        }
        match self.ties.insert((output, alternative), self.constraints.len()) {
            Some(earlier) if alternative.is_some() || earlier != self.constraints.len() => {
                Err("another input is tied to that output already")
            }
            _ => Ok(()),
        }
    }
}
