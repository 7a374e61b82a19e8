//! Turns bitcode into text with the user's `llvm-dis`.

use std::process::Command;

use anyhow::{Result, bail};

use crate::{Limits, Termination, Toolchain, run_process};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";
const IDENTIFICATION_BLOCK_ID: u32 = 13;
const CHAR6_ALPHABET: &[u8; 64] =
    b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
const MAX_PRODUCER_BYTES: u32 = 128;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// Tries each `llvm-dis` of `toolchain`. The error says which version `bitcode` needs.
pub fn disassemble(toolchain: &Toolchain, bitcode: &[u8]) -> Result<Vec<u8>> {
    let mut failure = None;
    for program in toolchain.list_tools("llvm-dis") {
        let mut command = Command::new(&program);
        command.args(["-o", "-", "-"]);
        let output = run_process(command, bitcode, Limits::default())?;
        let program = program.display();
        match output.termination {
            termination if termination.is_success() && output.stdout.is_empty() => {
                bail!("this bitcode contains no module; it may be truncated")
            }
            termination if termination.is_success() => return Ok(output.stdout),
            termination @ Termination::Exited(_) => {
                let stderr = String::from_utf8_lossy(&output.stderr);
                let first_line = stderr.lines().next().unwrap_or_default();
                let message = first_line.split_once("error: ").map_or(first_line, |(_, rest)| rest);
                failure.get_or_insert(format!("{program} {termination}: {message}"));
            }
            termination => bail!("{program} {termination}"),
        }
    }
    let failure = failure.or_else(|| Some(toolchain.find_tool("llvm-dis").err()?.to_string()));
    bail!("{}; {}", describe_requirement(bitcode), failure.unwrap_or_default())
}

fn describe_requirement(bitcode: &[u8]) -> String {
    let Some(producer) = read_producer(bitcode) else {
        return "this bitcode needs llvm-dis, and names no LLVM version".into();
    };
    match producer
        .strip_prefix("LLVM")
        .and_then(|version| Some((version, version.split_once('.')?.0)))
    {
        Some((version, major)) => {
            format!("this bitcode is from LLVM {version}, and needs llvm-dis {major} or newer")
        }
        None => {
            format!("this bitcode needs an llvm-dis that is as new as its producer, {producer}")
        }
    }
}

/// The string in the identification block, such as `LLVM22.1.8`.
fn read_producer(mut bitcode: &[u8]) -> Option<String> {
    if bitcode.starts_with(WRAPPER_MAGIC) {
        let offset = u32::from_le_bytes(*bitcode.get(8..)?.first_chunk()?);
        bitcode = bitcode.get(offset as usize..)?;
    }
    let mut reader = BitReader { bytes: bitcode.strip_prefix(MAGIC)?, position: 0 };
    const ENTER_SUBBLOCK: u32 = 1;
    const DEFINE_ABBREVIATION: u32 = 2;
    const UNABBREVIATED_RECORD: u32 = 3;
    if reader.read_fixed(2)? != ENTER_SUBBLOCK
        || reader.read_variable(8)? != IDENTIFICATION_BLOCK_ID
    {
        return None;
    }
    let id_width = reader.read_variable(4)?;
    // The block's length follows at the next word.
    reader.position = reader.position.next_multiple_of(32) + 32;
    let mut id = reader.read_fixed(id_width)?;
    if id == DEFINE_ABBREVIATION {
        // LLVM defines one abbreviation first: a literal code, and an array of 6-bit characters.
        for _ in 0..reader.read_variable(5)? {
            match reader.read_fixed(1)? {
                1 => reader.read_variable(8)?,
                _ => reader.read_fixed(3)?,
            };
        }
        id = reader.read_fixed(id_width)?;
    }
    if id == UNABBREVIATED_RECORD {
        let _code = reader.read_variable(6)?;
    }
    let length = reader.read_variable(6)?.min(MAX_PRODUCER_BYTES);
    let characters = (0..length).map(|_| match id {
        UNABBREVIATED_RECORD => {
            char::from_u32(reader.read_variable(6)?).filter(char::is_ascii_graphic)
        }
        _ => Some(CHAR6_ALPHABET[reader.read_fixed(6)? as usize].into()),
    });
    characters.collect()
}

struct BitReader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
}

impl BitReader<'_> {
    fn read_fixed(&mut self, width: u32) -> Option<u32> {
        (0..width).try_fold(0, |value, index| {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            Some(value | u32::from(bit).checked_shl(index)?)
        })
    }

    /// Reads chunks of `width` bits, whose top bit says that another follows.
    fn read_variable(&mut self, width: u32) -> Option<u32> {
        let (mut value, mut shift, continuation_bit) = (0, 0, 1 << (width - 1));
        loop {
            let chunk = self.read_fixed(width)?;
            value |= (chunk & !continuation_bit).checked_shl(shift)?;
            if chunk & continuation_bit == 0 {
                return Some(value);
            }
            shift += width - 1;
        }
    }
}
