//! The syntax and the flags of each opcode, and the versions that accept them.

use std::ops::RangeInclusive;

use crate::{Flag, Opcode, Version};

const fn fast_math(since: u8) -> [(Flag, Version); 8] {
    use Flag::*;
    let since = Version::of(since);
    [
        (Fast, since),
        (Nnan, since),
        (Ninf, since),
        (Nsz, since),
        (Arcp, since),
        (Contract, since),
        (Reassoc, since),
        (Afn, since),
    ]
}

macro_rules! flags {
    ($($flag:ident $since:literal),*) => {
        const { &[$((Flag::$flag, Version::of($since))),*] }
    };
}

impl Flag {
    pub fn is_fast_math(self) -> bool {
        Opcode::FAdd.flag_since(self).is_some()
    }
}

impl Opcode {
    /// The flags that may follow the opcode, each with the first version that accepts it there.
    pub fn flags(self) -> &'static [(Flag, Version)] {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl => flags![Nuw 15, Nsw 15],
            UDiv | SDiv | LShr | AShr => flags![Exact 15],
            Or => flags![Disjoint 18],
            ICmp => flags![Samesign 20],
            Trunc => flags![Nuw 19, Nsw 19],
            ZExt => flags![Nneg 18],
            UiToFp => flags![
                Fast 23, Nnan 23, Ninf 23, Nsz 23, Arcp 23, Contract 23, Reassoc 23, Afn 23, Nneg 19
            ],
            SiToFp => const { &fast_math(23) },
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | Select | Phi | Call => {
                const { &fast_math(15) }
            }
            FpTrunc | FpExt => const { &fast_math(20) },
            GetElementPtr => flags![Inbounds 15, Nusw 19, Nuw 19],
            Alloca => flags![Inalloca 15, Swifterror 15],
            Load | Store => flags![Atomic 15, Volatile 15],
            CmpXchg => flags![Weak 15, Volatile 15],
            AtomicRmw => flags![Volatile 15, Elementwise 23],
            LandingPad => flags![Cleanup 15],
            _ => &[],
        }
    }

    /// Its syntax with placeholders, such as `sext <type> <value> to <type>`.
    pub fn get_syntax(self) -> Option<&'static str> {
        let mut rows = include_str!("opcode_syntax.tsv").lines();
        rows.find_map(|row| row.strip_prefix(<&str>::from(self))?.strip_prefix('\t'))
    }

    /// The flag that must follow all others, if the order of its flags matters.
    pub fn last_flag(self) -> Option<Flag> {
        use Opcode::*;
        let is_ordered = matches!(self, Alloca | Load | Store | CmpXchg | AtomicRmw | UiToFp);
        self.flags().last().filter(|_| is_ordered).map(|row| row.0)
    }

    pub fn flag_since(self, flag: Flag) -> Option<Version> {
        self.flags().iter().find(|row| row.0 == flag).map(|row| row.1)
    }

    pub fn allows(self, flag: Flag, version: Version) -> bool {
        self.flag_since(flag).is_some_and(|since| since <= version)
    }

    /// The versions that have it as an instruction.
    pub fn versions(self) -> RangeInclusive<Version> {
        let first = if self == Self::PtrToAddr { Version::of(22) } else { Version::OLDEST };
        first..=Version::LATEST
    }

    /// The versions that have it as a constant expression, if any does.
    pub fn constant_versions(self) -> Option<RangeInclusive<Version>> {
        use Opcode::*;
        let last = match self {
            Add | Sub | Xor | Trunc | PtrToAddr | PtrToInt | IntToPtr | BitCast | AddrSpaceCast
            | GetElementPtr | ExtractElement | InsertElement | ShuffleVector => Version::LATEST,
            Mul => Version::of(20),
            Shl | ICmp | FCmp => Version::of(18),
            And | Or | LShr | AShr | ZExt | SExt | FpTrunc | FpExt | UiToFp | SiToFp | FpToUi
            | FpToSi => Version::of(17),
            Select => Version::of(16),
            FNeg => Version::of(15),
            _ => return None,
        };
        Some(*self.versions().start()..=last)
    }

    pub fn is_constant_in(self, version: Version) -> bool {
        self.constant_versions().is_some_and(|versions| versions.contains(&version))
    }
}
