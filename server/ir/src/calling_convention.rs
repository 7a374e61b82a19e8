//! Calling conventions: numbers, some of which have keywords.

use std::fmt;
use std::ops::RangeInclusive;

use crate::{Version, between, since};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallingConvention(pub u32);

/// A keyword, its number, and the versions that accept the keyword.
const KEYWORDS: &[(&str, u32, RangeInclusive<Version>)] = &[
    ("ccc", 0, since(15)),
    ("fastcc", 8, since(15)),
    ("coldcc", 9, since(15)),
    ("ghccc", 10, since(15)),
    ("webkit_jscc", 12, between(15, 17)),
    ("anyregcc", 13, since(15)),
    ("preserve_mostcc", 14, since(15)),
    ("preserve_allcc", 15, since(15)),
    ("swiftcc", 16, since(15)),
    ("cxx_fast_tlscc", 17, since(15)),
    ("tailcc", 18, since(15)),
    ("cfguard_checkcc", 19, since(15)),
    ("swifttailcc", 20, since(15)),
    ("preserve_nonecc", 21, since(19)),
    ("x86_stdcallcc", 64, since(15)),
    ("x86_fastcallcc", 65, since(15)),
    ("arm_apcscc", 66, since(15)),
    ("arm_aapcscc", 67, since(15)),
    ("arm_aapcs_vfpcc", 68, since(15)),
    ("msp430_intrcc", 69, since(15)),
    ("x86_thiscallcc", 70, since(15)),
    ("ptx_kernel", 71, since(15)),
    ("ptx_device", 72, since(15)),
    ("spir_func", 75, since(15)),
    ("spir_kernel", 76, since(15)),
    ("intel_ocl_bicc", 77, since(15)),
    ("x86_64_sysvcc", 78, since(15)),
    ("win64cc", 79, since(15)),
    ("x86_vectorcallcc", 80, since(15)),
    ("hhvmcc", 81, since(15)),
    ("hhvm_ccc", 82, since(15)),
    ("x86_intrcc", 83, since(15)),
    ("avr_intrcc", 84, since(15)),
    ("avr_signalcc", 85, since(15)),
    ("amdgpu_vs", 87, since(15)),
    ("amdgpu_gs", 88, since(15)),
    ("amdgpu_ps", 89, since(15)),
    ("amdgpu_cs", 90, since(15)),
    ("amdgpu_kernel", 91, since(15)),
    ("x86_regcallcc", 92, since(15)),
    ("amdgpu_hs", 93, since(15)),
    ("amdgpu_ls", 95, since(15)),
    ("amdgpu_es", 96, since(15)),
    ("aarch64_vector_pcs", 97, since(15)),
    ("aarch64_sve_vector_pcs", 98, since(15)),
    ("amdgpu_gfx", 100, since(15)),
    ("aarch64_sme_preservemost_from_x0", 102, since(16)),
    ("aarch64_sme_preservemost_from_x2", 103, since(16)),
    ("amdgpu_cs_chain", 104, since(17)),
    ("amdgpu_cs_chain_preserve", 105, since(17)),
    ("m68k_rtdcc", 106, since(18)),
    ("graalcc", 107, since(18)),
    ("riscv_vector_cc", 110, since(19)),
    ("aarch64_sme_preservemost_from_x1", 111, since(19)),
    ("riscv_vls_cc", 114, since(21)),
    ("amdgpu_gfx_whole_wave", 124, since(22)),
    ("cheriot_compartmentcallcc", 125, since(22)),
    ("cheriot_compartmentcalleecc", 126, since(22)),
    ("cheriot_librarycallcc", 127, since(22)),
];

/// A restriction that a convention places on its functions or calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConventionLimit {
    VoidResult,
    /// No `sret`.
    NoStructResult,
    /// No `byval` or similar attribute.
    NoStackArguments,
    /// The first parameter, if there is one, is `byval`.
    FrameFirst,
    /// The first parameter is an `i1` without `inreg`.
    MaskFirst,
    FixedArguments,
    NoCalls,
}

/// Conventions, the first version that restricts them, and the restrictions.
#[rustfmt::skip]
const LIMITS: &[(&[&str], u8, &[ConventionLimit])] = {
    use ConventionLimit::*;
    const SHADERS: &[&str] = &["amdgpu_vs", "amdgpu_hs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs"];
    &[
        (&["fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device"], 15, &[FixedArguments]),
        (&["x86_intrcc"], 15, &[FrameFirst]),
        (&["spir_kernel"], 15, &[VoidResult, NoStructResult, FixedArguments]),
        (&["amdgpu_kernel"], 15, &[VoidResult, NoStructResult, NoStackArguments, FixedArguments]),
        (&["amdgpu_cs_chain", "amdgpu_cs_chain_preserve"], 17,
            &[VoidResult, NoStructResult, NoStackArguments, FixedArguments, NoCalls]),
        (&["amdgpu_gfx_whole_wave"], 22, &[MaskFirst, FixedArguments, NoCalls]),
        (SHADERS, 15, &[NoStructResult, NoStackArguments, FixedArguments]),
        (SHADERS, 21, &[NoCalls]),
        (&["amdgpu_es", "amdgpu_ls", "amdgpu_kernel", "spir_kernel"], 21, &[NoCalls]),
        (&["ptx_kernel"], 23, &[NoCalls]),
    ]
};

impl CallingConvention {
    /// `riscv_vls_cc(bits)`, which has a number for each power of two from 32 to 65,536.
    pub fn riscv_vector_length(bits: u64) -> Option<Self> {
        (bits.is_power_of_two() && (32..=65_536).contains(&bits)).then(|| Self(107 + bits.ilog2()))
    }

    /// The versions that accept `keyword`.
    pub fn readers(keyword: &[u8]) -> Option<RangeInclusive<Version>> {
        Some(KEYWORDS.iter().find(|row| row.0.as_bytes() == keyword)?.2.clone())
    }

    pub fn limits(self, version: Version) -> impl Iterator<Item = ConventionLimit> {
        let keyword = self.keyword();
        let rows =
            LIMITS.iter().filter(move |row| row.1 <= version.number() && row.0.contains(&keyword));
        rows.flat_map(|row| row.2).copied()
    }

    pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
        KEYWORDS.iter().find(|row| row.0.as_bytes() == keyword).map(|row| Self(row.1))
    }

    /// Its keyword, whatever the source spelling: `cc 8` gives `fastcc`. Empty if it has none.
    pub fn keyword(self) -> &'static str {
        KEYWORDS.iter().find(|row| row.1 == self.0).map_or("", |row| row.0)
    }

    pub fn keywords(version: Version) -> impl Iterator<Item = &'static str> {
        KEYWORDS.iter().filter(move |row| row.2.contains(&version)).map(|row| row.0)
    }
}

impl fmt::Display for CallingConvention {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.keyword() {
            "" => write!(f, "cc {}", self.0),
            keyword => f.write_str(keyword),
        }
    }
}
