//! Parses a data layout string and reports its errors.

use std::ops::Range;

use bstr::{BStr, ByteSlice};
use rustc_hash::FxHashSet;

use super::{DataLayout, PointerLayout};
use crate::{Feature, Version};

const MAX_24_BITS: u64 = (1 << 24) - 1;

#[derive(Debug, PartialEq, Eq)]
pub struct LayoutError {
    /// The invalid byte range of the string.
    pub range: Range<usize>,
    pub message: String,
    /// The entry is valid in other versions, which `message` names.
    pub is_unsupported: bool,
}

/// The unvalidated components of an entry such as `pu1(global):64:64`. Each may be empty.
pub struct PointerEntry<'a> {
    pub flags: &'a [u8],
    pub space: &'a [u8],
    /// With its parentheses.
    pub name: &'a [u8],
    /// From the first colon on.
    pub sizes: &'a [u8],
}

impl<'a> PointerEntry<'a> {
    /// `None` if `entry` does not start with `p`.
    pub fn split(entry: &'a [u8]) -> Option<Self> {
        let split_at =
            |text: &'a [u8], index: Option<usize>| text.split_at(index.unwrap_or(text.len()));
        let rest = entry.strip_prefix(b"p")?;
        let (head, sizes) = split_at(rest, rest.find_byte(b':'));
        let (flags, rest) = split_at(head, head.find_not_byteset("euzo"));
        let (space, name) = split_at(rest, rest.find_byte(b'('));
        Some(Self { flags, space, name, sizes })
    }
}

type Parsed<T = ()> = Result<T, LayoutError>;

struct Parser<'a> {
    text: &'a [u8],
    version: Version,
    /// Older versions skip what follows a complete entry, and take wider numbers.
    is_strict: bool,
    layout: DataLayout,
    space_names: FxHashSet<&'a [u8]>,
}

impl DataLayout {
    /// An invalid entry is reported and skipped.
    pub fn parse(text: &[u8], version: Version) -> (Self, Vec<LayoutError>) {
        let (layout, space_names) = Default::default();
        let is_strict = version.has(Feature::StrictDataLayout);
        let mut parser = Parser { text, version, is_strict, layout, space_names };
        let entries = text.split(|byte| *byte == b'-').filter(|_| !text.is_empty());
        let errors = entries.filter_map(|entry| parser.entry(entry).err()).collect();
        (parser.layout, errors)
    }
}

impl<'a> Parser<'a> {
    fn entry(&mut self, entry: &'a [u8]) -> Parsed {
        let Some((&letter, rest)) = entry.split_first() else {
            return self.fail(entry, "an entry is missing here: remove the extra '-'");
        };
        let parts: Vec<&[u8]> = rest.split(|byte| *byte == b':').collect();
        let value = if self.is_strict { rest } else { parts[0] };
        match letter {
            b's' => {}
            b'e' | b'E' if rest.is_empty() || (!self.is_strict && !rest.ends_with(b":")) => {
                self.layout.is_big_endian = letter == b'E';
            }
            b'e' | b'E' => return self.fail(rest, "the byte order is just 'e' or 'E'"),
            _ if let Some(pointer) = PointerEntry::split(entry) => {
                self.pointer(entry, pointer, &parts)?
            }
            b'v' if rest == b"e" => {
                self.require_feature(Feature::ElementAlignedVectors, entry)?;
                self.layout.has_element_aligned_vectors = true;
            }
            b'i' | b'f' | b'v' | b'a' => self.primitive(entry, &parts)?,
            b'n' if parts[0] == b"i" && parts.len() > 1 => self.non_integral(&parts[1..])?,
            b'n' if rest.starts_with(b"i") => return self.fail(entry, "expected 'ni:<space>'"),
            b'n' => parts.iter().try_for_each(|part| self.width(part).map(drop))?,
            b'S' => drop(self.alignment(value, !self.is_strict)?),
            b'F' => match value {
                [b'i' | b'n', bits @ ..] => drop(self.alignment(bits, !self.is_strict)?),
                _ => return self.fail(entry, "expected 'Fi<alignment>' or 'Fn<alignment>'"),
            },
            b'P' => self.layout.program_space = self.address_space(value)?,
            b'A' => self.layout.alloca_space = self.address_space(value)?,
            b'G' => self.layout.global_space = self.address_space(value)?,
            b'm' if matches!(rest, [b':', style] if b"elomwxa".contains(style)) => {}
            b'm' => return self.fail(entry, "expected 'm:' and one of e, l, o, m, w, x and a"),
            _ => {
                let message = format!("no entry starts with '{}'", letter.escape_ascii());
                return self.fail(entry, message);
            }
        }
        Ok(())
    }

    fn primitive(&mut self, entry: &[u8], parts: &[&[u8]]) -> Parsed {
        let letter = entry[0];
        let is_aggregate = letter == b'a';
        if parts.len() < 2 || (parts.len() > 3 && self.is_strict) {
            let head = if is_aggregate { "a".into() } else { format!("{}<width>", letter as char) };
            return self.fail(entry, format!("expected '{head}:<alignment>[:<preferred>]'"));
        }
        let is_zero = parts[0].iter().all(|digit| *digit == b'0');
        let bits = match (is_zero, is_aggregate) {
            (true, _) if is_aggregate || !self.is_strict => 0,
            (_, true) => return self.fail(parts[0], "'a' takes no width"),
            _ => self.number(parts[0], 1, MAX_24_BITS, "a width")?,
        };
        let alignment = self.alignment(parts[1], is_aggregate)?;
        if alignment > u16::MAX.into() {
            return self.fail(parts[1], "the alignment of a type is at most 262144 bits");
        }
        if (letter, bits) == (b'i', 8) && alignment != 1 && self.has(Feature::ByteAlignedI8) {
            return self.fail(parts[1], "the alignment of 'i8' must be 8");
        }
        self.preferred(parts.get(2), alignment, !self.is_strict)?;
        let preferred = parts.get(2).map_or(Ok(alignment), |part| self.alignment(part, true))?;
        self.layout.preferred_alignments.insert((letter, bits), preferred);
        match letter {
            b'i' => drop(self.layout.integers.insert(bits, alignment)),
            b'f' => drop(self.layout.floats.insert(bits, alignment)),
            b'v' => drop(self.layout.vectors.insert(bits, alignment)),
            _ => self.layout.aggregate_alignment = alignment,
        }
        Ok(())
    }

    fn pointer(&mut self, entry: &[u8], pointer: PointerEntry<'a>, parts: &[&'a [u8]]) -> Parsed {
        if parts.len() < 3 || (parts.len() > 5 && self.is_strict) {
            let form = "expected 'p[<space>]:<width>:<alignment>[:<preferred>[:<index width>]]'";
            return self.fail(entry, form);
        }
        let space = self.pointer_space(parts[0], pointer)?;
        let (bits, alignment) = (self.width(parts[1])?, self.alignment(parts[2], false)?);
        self.preferred(parts.get(3), alignment, false)?;
        let index_bits = parts.get(4).map_or(Ok(bits), |part| self.width(part))?;
        if index_bits > bits && self.has(Feature::BoundedIndexWidth) {
            return self.fail(
                parts[4],
                format!("an index cannot be wider than the pointer's {bits} bits"),
            );
        }
        self.layout.pointers.insert(space, PointerLayout { bits, index_bits, alignment });
        Ok(())
    }

    /// `head` is the flags, the number and the name of `pointer`.
    fn pointer_space(&mut self, head: &[u8], pointer: PointerEntry<'a>) -> Parsed<u32> {
        let PointerEntry { flags, space: number, name, .. } = pointer;
        let null_flag_count = flags.iter().filter(|flag| b"zo".contains(flag)).count();
        if null_flag_count > 0 {
            self.require_feature(Feature::NullPointerValues, flags)?;
        }
        if null_flag_count > 1 {
            return self.fail(flags, "a pointer has only one of the null value flags 'z' and 'o'");
        }
        if number.len() < head.len() {
            self.require_feature(Feature::DescribedAddressSpaces, head)?;
        }
        let space = if number.is_empty() { 0 } else { self.address_space(number)? };
        if flags.len() > null_flag_count {
            if space == 0 {
                return self.fail(flags, "address space 0 cannot have the flags 'u' and 'e'");
            }
            self.layout.non_integral_spaces.insert(space);
        }
        match name {
            [] => Ok(space),
            [b'(', b'A' | b'G' | b'P', b')'] => {
                self.fail(name, "the names A, G and P are taken by the entries of those letters")
            }
            [b'(', _, .., b')'] if self.space_names.insert(name) => Ok(space),
            [b'(', _, .., b')'] => self.fail(name, "another address space has this name"),
            _ => self.fail(name, "expected the name of the address space in parentheses"),
        }
    }

    fn non_integral(&mut self, spaces: &[&[u8]]) -> Parsed {
        for part in spaces {
            match self.number(part, 0, self.widest(), "an address space")? {
                0 => return self.fail(part, "address space 0 cannot be non-integral"),
                space => self.layout.non_integral_spaces.insert(space as u32),
            };
        }
        Ok(())
    }

    fn preferred(&self, part: Option<&&[u8]>, min: u64, allows_zero: bool) -> Parsed {
        match part {
            Some(part) if self.alignment(part, allows_zero)? < min => {
                let bits = min * 8;
                self.fail(part, format!("the preferred alignment is less than the required {bits}"))
            }
            _ => Ok(()),
        }
    }

    /// Parses an alignment in bits, and returns it in bytes.
    fn alignment(&self, part: &[u8], allows_zero: bool) -> Parsed<u64> {
        let limit = if self.is_strict { u16::MAX.into() } else { u32::MAX.into() };
        match self.number(part, 0, limit, "an alignment")? {
            0 if allows_zero => Ok(1),
            bits if bits >= 8 && bits.is_power_of_two() => Ok(bits / 8),
            bits => self.fail(part, format!("an alignment is 8, 16, 32, 64… bits, not {bits}")),
        }
    }

    fn width(&self, part: &[u8]) -> Parsed<u32> {
        self.number(part, 1, self.widest(), "a width").map(|bits| bits as u32)
    }

    fn address_space(&self, part: &[u8]) -> Parsed<u32> {
        self.number(part, 0, MAX_24_BITS, "an address space").map(|space| space as u32)
    }

    fn widest(&self) -> u64 {
        if self.is_strict { MAX_24_BITS } else { u32::MAX.into() }
    }

    fn number(&self, part: &[u8], min: u64, max: u64, what: &str) -> Parsed<u64> {
        let digits = part.to_str().ok().filter(|digits| !digits.starts_with('+'));
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(number) if (min..=max).contains(&number) => Ok(number),
            _ if part.is_empty() => self.fail(part, format!("{what} is missing here")),
            _ => {
                let found = BStr::new(part);
                self.fail(part, format!("expected {what} from {min} to {max}, found '{found}'"))
            }
        }
    }

    fn has(&self, feature: Feature) -> bool {
        self.version.has(feature)
    }

    fn require_feature(&self, feature: Feature, part: &[u8]) -> Parsed {
        if self.has(feature) {
            Ok(())
        } else {
            self.fail(part, feature.format_unsupported_message(self.version))
                .map_err(|error| LayoutError { is_unsupported: true, ..error })
        }
    }

    /// `part` is a slice of the text.
    fn fail<T>(&self, part: &[u8], message: impl Into<String>) -> Parsed<T> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Err(LayoutError {
            range: start..start + part.len(),
            message: message.into(),
            is_unsupported: false,
        })
    }
}
