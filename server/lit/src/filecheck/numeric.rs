//! Parses numeric blocks: `[[#%x,NAME:==EXPRESSION]]`, where each part is optional, and `[[@LINE+1]]`.

use std::ops::Range;

use bstr::ByteSlice;

use super::pattern::{BlockKind, Pattern, measure_name};
use crate::limits::MAX_NESTING_DEPTH;
use crate::lines::trim_range;

const FUNCTIONS: [&str; 6] = ["add", "div", "max", "min", "mul", "sub"];
const LINE_VARIABLE: &str = "@LINE";

/// Such as `%#.8x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    conversion: u8,
    precision: u32,
    has_hex_prefix: bool,
}

impl Format {
    pub const UNSIGNED: Self = Self { conversion: b'u', precision: 0, has_hex_prefix: false };

    /// `Ok(None)` if it has no conversion.
    fn parse(specifier: &[u8]) -> Result<Option<Self>, String> {
        let create_error =
            || "expected a format such as '%u', '%d', '%x', '%X' or '%#.8x' before ','";
        let rest = specifier.trim_ascii().strip_prefix(b"%").ok_or_else(create_error)?;
        let (has_hex_prefix, mut rest) =
            rest.strip_prefix(b"#").map_or((false, rest), |it| (true, it));
        let mut precision = 0;
        if let Some(after) = rest.strip_prefix(b".") {
            let digits;
            (digits, rest) =
                after.split_at(after.iter().take_while(|it| it.is_ascii_digit()).count());
            precision = digits.to_str_lossy().parse().map_err(|_| create_error())?;
        }
        match (rest, has_hex_prefix) {
            ([], false) => Ok(None),
            (&[conversion @ (b'x' | b'X')], _) | (&[conversion @ (b'u' | b'd')], false) => {
                Ok(Some(Self { conversion, precision, has_hex_prefix }))
            }
            _ => Err(create_error().into()),
        }
    }
}

/// Parses `body`, the range of `text` between the brackets. Adds its variables to `pattern`, and
/// sets `kind` even if there is an error.
pub fn parse_block(
    pattern: &mut Pattern,
    text: &[u8],
    body: Range<usize>,
    kind: &mut BlockKind,
) -> Result<(), String> {
    let source = &text[body.clone()];
    *kind = BlockKind::Numeric { format: None, has_expression: true, uses_line: source[0] == b'@' };
    if source[0] == b'@' {
        let is_valid =
            source.strip_prefix(LINE_VARIABLE.as_bytes()).is_some_and(|rest| match rest {
                [b'+' | b'-', offset @ ..] => offset.to_str_lossy().parse::<i128>().is_ok(),
                _ => rest.is_empty(),
            });
        return is_valid.ok_or("expected '[[@LINE]]', '[[@LINE+N]]' or '[[@LINE-N]]'".into());
    }
    let (mut start, mut format) = (body.start + 1, None);
    if let Some(comma) = source.find_byteset(",(").filter(|&index| source[index] == b',') {
        (start, format) = (body.start + comma + 1, Format::parse(&source[1..comma])?);
    }
    let colon = text[start..body.end].find_byte(b':').map(|length| start + length);
    let offset = colon.map_or(start, |colon| colon + 1);
    let mut parser = Parser { text: &text[..body.end], offset, pattern, uses_line: false };
    let has_expression = parser.consume("==") || !parser.peek().is_empty();
    if has_expression {
        parser.parse_expression(0)?;
        if !parser.peek().is_empty() {
            return Err(parser.describe_mismatch("'+' or '-'"));
        }
    }
    *kind = BlockKind::Numeric { format, has_expression, uses_line: parser.uses_line };
    if let Some(name) = colon.map(|colon| trim_range(text, start..colon)) {
        if name.is_empty() || measure_name(&text[name.clone()]) != name.len() {
            return Err("expected a variable name of letters, digits and '_' before ':'".into());
        }
        pattern.add_variable(name, true);
    }
    Ok(())
}

struct Parser<'a> {
    /// It ends with the block's body.
    text: &'a [u8],
    offset: usize,
    pattern: &'a mut Pattern,
    uses_line: bool,
}

impl<'a> Parser<'a> {
    /// Skips white space, and returns the remaining text.
    fn peek(&mut self) -> &'a [u8] {
        let rest = self.text[self.offset..].trim_ascii_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    fn consume(&mut self, token: &str) -> bool {
        let is_next = self.peek().starts_with_str(token);
        self.offset += if is_next { token.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.consume(token) {
            Ok(())
        } else {
            Err(self.describe_mismatch(&format!("'{token}'")))
        }
    }

    fn describe_mismatch(&mut self, expected: &str) -> String {
        let next = self.peek().chars().next().map_or("]]".to_owned(), String::from);
        format!("expected {expected} in the numeric expression, found '{next}'")
    }

    fn parse_expression(&mut self, depth: usize) -> Result<(), String> {
        if depth > MAX_NESTING_DEPTH {
            return Err(format!(
                "the numeric expression exceeds llvet's limit of {MAX_NESTING_DEPTH} levels"
            ));
        }
        self.parse_operand(depth)?;
        while self.consume("+") || self.consume("-") {
            self.parse_operand(depth)?;
        }
        Ok(())
    }

    fn parse_operand(&mut self, depth: usize) -> Result<(), String> {
        if self.consume("(") {
            self.parse_expression(depth + 1)?;
            return self.expect(")");
        } else if self.consume(LINE_VARIABLE) {
            self.uses_line = true;
            return Ok(());
        }
        let name = self.offset..self.offset + measure_name(self.peek());
        if name.is_empty() {
            return self.parse_integer();
        }
        self.offset = name.end;
        if !self.consume("(") {
            self.pattern.add_variable(name, false);
            return Ok(());
        }
        let function = self.text[name].to_str_lossy();
        if !FUNCTIONS.contains(&&*function) {
            return Err(format!(
                "unknown function '{function}'; expected one of {}",
                FUNCTIONS.join(", ")
            ));
        }
        self.parse_expression(depth + 1)?;
        self.expect(",")?;
        self.parse_expression(depth + 1)?;
        self.expect(")")
    }

    fn parse_integer(&mut self) -> Result<(), String> {
        let rest = self.peek();
        let (radix, digits) = match rest.strip_prefix(b"-").unwrap_or(rest) {
            [b'0', b'x' | b'X', digits @ ..] => (16, digits),
            [b'0', b'b' | b'B', digits @ ..] => (2, digits),
            [b'0', b'o', digits @ ..] | [b'0', digits @ ..]
                if digits.first().is_some_and(u8::is_ascii_digit) =>
            {
                (8, digits)
            }
            digits => (10, digits),
        };
        match digits.iter().take_while(|&&digit| char::from(digit).is_digit(radix)).count() {
            0 => return Err(self.describe_mismatch("a number or a variable")),
            count => self.offset += rest.len() - digits.len() + count,
        }
        Ok(())
    }
}
