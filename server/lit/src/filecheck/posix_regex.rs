//! Validates a POSIX extended regular expression as LLVM's implementation does.

use bstr::ByteSlice;

const MAX_REPETITIONS: u32 = 255;
const CLASSES: [&str; 12] = [
    "alnum", "alpha", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space",
    "upper", "xdigit",
];

const EMPTY: &str = "it has an empty alternative, or is empty";
const NOTHING_TO_REPEAT: &str = "a repetition such as '*', '+' or '?' has no operand";
const UNCLOSED_BRACKET: &str = "'[' has no matching ']'";

/// What precedes a position.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    GroupStart,
    AlternativeStart,
    Operand,
    /// `^` or a repetition, neither of which can be repeated.
    Unrepeatable,
}

pub fn validate(mut regex: &[u8]) -> Result<(), &'static str> {
    let (mut previous, mut depth, mut closed_count) =
        (Previous::AlternativeStart, 0_usize, 0_usize);
    while let [byte, rest @ ..] = regex {
        regex = rest;
        let starts_bound = *byte == b'{' && rest.first().is_some_and(u8::is_ascii_digit);
        previous = match byte {
            b'(' => {
                depth += 1;
                Previous::GroupStart
            }
            b')' if previous == Previous::AlternativeStart && depth > 0 => return Err(EMPTY),
            b')' => {
                depth = depth.checked_sub(1).ok_or("')' has no matching '('")?;
                closed_count += 1;
                Previous::Operand
            }
            b'|' if matches!(previous, Previous::GroupStart | Previous::AlternativeStart) => {
                return Err(EMPTY);
            }
            b'|' => Previous::AlternativeStart,
            b'^' => Previous::Unrepeatable,
            _ if starts_bound || b"*+?".contains(byte) => {
                (previous == Previous::Operand).ok_or(NOTHING_TO_REPEAT)?;
                if starts_bound {
                    regex = skip_bound(regex)?;
                }
                Previous::Unrepeatable
            }
            b'[' => {
                regex = skip_bracket(regex)?;
                Previous::Operand
            }
            b'\\' => {
                let escaped;
                (escaped, regex) = regex.split_first().ok_or("it ends in a backslash")?;
                if matches!(escaped, b'1'..=b'9')
                    && usize::from(escaped - b'0') > closed_count + depth
                {
                    return Err("a back-reference names no group");
                }
                Previous::Operand
            }
            _ => Previous::Operand,
        };
    }
    (depth == 0).ok_or("'(' has no matching ')'")?;
    (previous != Previous::AlternativeStart).ok_or(EMPTY)
}

/// Skips what follows the `{` of a repetition.
fn skip_bound(regex: &[u8]) -> Result<&[u8], &'static str> {
    let unclosed = "'{' has no matching '}'; the first '}}' ends the expression, so write '(a{2})'";
    let (bounds, rest) = regex.split_once_str("}").ok_or(unclosed)?;
    let (minimum, maximum) = bounds.split_once_str(",").unwrap_or((bounds, bounds));
    let parse = |count: &[u8]| count.to_str().ok()?.parse::<u32>().ok();
    let maximum = if maximum.is_empty() { Some(MAX_REPETITIONS) } else { parse(maximum) };
    match parse(minimum).zip(maximum) {
        Some((minimum, maximum)) if minimum <= maximum && maximum <= MAX_REPETITIONS => Ok(rest),
        _ => Err("expected a repetition count such as '{2}' or '{1,3}', of at most 255"),
    }
}

/// Skips what follows the `[` of a bracket expression.
fn skip_bracket(regex: &[u8]) -> Result<&[u8], &'static str> {
    if let [b'[', b':', b'<' | b'>', b':', b']', b']', rest @ ..] = regex {
        return Ok(rest);
    }
    let mut regex = regex.strip_prefix(b"^").unwrap_or(regex);
    if let [b']' | b'-', rest @ ..] = regex {
        regex = rest;
    }
    loop {
        regex = match regex {
            [] => return Err(UNCLOSED_BRACKET),
            [b']', rest @ ..] | [b'-', b']', rest @ ..] => return Ok(rest),
            [b'-', ..] => return Err("'-' is not part of a range; put it last in the brackets"),
            [b'[', b':', rest @ ..] => {
                let (class, rest) = rest.split_once_str(":]").ok_or(UNCLOSED_BRACKET)?;
                CLASSES.iter().any(|it| it.as_bytes() == class).ok_or("unknown character class")?;
                rest
            }
            [b'[', delimiter @ (b'.' | b'='), rest @ ..] => {
                rest.split_once_str(&[*delimiter, b']']).ok_or(UNCLOSED_BRACKET)?.1
            }
            [start, b'-', end, rest @ ..] if *end != b']' => {
                (start <= end || !start.is_ascii())
                    .ok_or("a character range ends before its start")?;
                rest
            }
            [_, rest @ ..] => rest,
        };
    }
}
