//! The back ends, and what belongs to each.

use llvet_ir::CallingConvention;

/// A back end. It displays as the name of its directory in LLVM, which is its key in the tables.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::EnumCount,
    strum::EnumIter,
)]
pub enum Target {
    AArch64,
    #[strum(serialize = "AMDGPU")]
    AmdGpu,
    #[strum(serialize = "ARC")]
    Arc,
    #[strum(serialize = "ARM")]
    Arm,
    #[strum(serialize = "AVR")]
    Avr,
    #[strum(serialize = "BPF")]
    Bpf,
    #[strum(serialize = "CSKY")]
    Csky,
    DirectX,
    Hexagon,
    Lanai,
    LoongArch,
    M68k,
    Mips,
    #[strum(serialize = "MSP430")]
    Msp430,
    #[strum(serialize = "NVPTX")]
    Nvptx,
    #[strum(serialize = "PowerPC")]
    PowerPc,
    R600,
    #[strum(serialize = "RISCV")]
    RiscV,
    Sparc,
    #[strum(serialize = "SPIRV")]
    SpirV,
    SystemZ,
    #[strum(serialize = "VE")]
    Ve,
    WebAssembly,
    X86,
    XCore,
    Xtensa,
}

/// A target, the component after `llvm.` in its intrinsics, and the prefix of its calling
/// conventions' keywords.
const NAMESPACES: &[(Target, &str, Option<&str>)] = &[
    (Target::AArch64, "aarch64", Some("aarch64_")),
    (Target::AmdGpu, "amdgcn", Some("amdgpu_")),
    (Target::Arm, "arm", Some("arm_")),
    (Target::Avr, "avr", Some("avr_")),
    (Target::Bpf, "bpf", None),
    (Target::DirectX, "dx", None),
    (Target::Hexagon, "hexagon", None),
    (Target::LoongArch, "loongarch", None),
    (Target::M68k, "m68k", Some("m68k_")),
    (Target::Mips, "mips", None),
    (Target::Msp430, "msp430", Some("msp430_")),
    (Target::Nvptx, "nvvm", Some("ptx_")),
    (Target::PowerPc, "ppc", None),
    (Target::R600, "r600", None),
    (Target::RiscV, "riscv", Some("riscv_")),
    (Target::SpirV, "spv", None),
    (Target::SystemZ, "s390", None),
    (Target::Ve, "ve", None),
    (Target::WebAssembly, "wasm", None),
    (Target::X86, "x86", Some("x86_")),
    (Target::XCore, "xcore", None),
];

#[rustfmt::skip]
const EXAMPLE_TRIPLES: &[(Target, &str)] = &[
    (Target::AArch64, "aarch64-unknown-linux-gnu arm64-apple-macosx arm64-apple-ios \
        aarch64-unknown-linux-android aarch64-pc-windows-msvc aarch64-unknown-none-elf"),
    (Target::AmdGpu, "amdgcn-amd-amdhsa amdgcn-amd-amdpal"),
    (Target::Arm, "armv7-unknown-linux-gnueabihf thumbv6m-unknown-none-eabi \
        thumbv7em-unknown-none-eabihf thumbv8.1m.main-unknown-none-eabihf"),
    (Target::Avr, "avr-unknown-unknown"),
    (Target::Bpf, "bpfel-unknown-none"),
    (Target::DirectX, "dxil-pc-shadermodel6.6-library"),
    (Target::Hexagon, "hexagon-unknown-linux-musl"),
    (Target::LoongArch, "loongarch64-unknown-linux-gnu"),
    (Target::Mips, "mips64el-unknown-linux-gnuabi64 mipsel-unknown-linux-gnu"),
    (Target::Nvptx, "nvptx64-nvidia-cuda"),
    (Target::PowerPc, "powerpc64le-unknown-linux-gnu powerpc64-ibm-aix"),
    (Target::RiscV, "riscv64-unknown-linux-gnu riscv32-unknown-none-elf"),
    (Target::Sparc, "sparcv9-unknown-linux-gnu"),
    (Target::SpirV, "spirv64-unknown-unknown spirv-unknown-vulkan1.3-compute"),
    (Target::SystemZ, "s390x-unknown-linux-gnu s390x-ibm-zos"),
    (Target::WebAssembly, "wasm32-unknown-unknown wasm32-unknown-wasip1 wasm32-unknown-emscripten"),
    (Target::X86, "x86_64-unknown-linux-gnu x86_64-unknown-linux-musl x86_64-pc-windows-msvc \
        x86_64-pc-windows-gnu x86_64-apple-macosx i686-unknown-linux-gnu i686-pc-windows-msvc"),
];

#[rustfmt::skip]
const AMDGPU_CPU_GROUPS: &[&str] = &[
    "gfx600 gfx601 gfx602", "gfx700 gfx701 gfx702 gfx703 gfx704 gfx705",
    "gfx801 gfx802 gfx803 gfx805 gfx810", "gfx900 gfx902 gfx904 gfx909 gfx90c", "gfx906", "gfx908",
    "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1011 gfx1012",
    "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
    "gfx1100 gfx1101 gfx1102 gfx1103", "gfx1150 gfx1151 gfx1152 gfx1153", "gfx1200 gfx1201",
    "gfx1250",
];

#[rustfmt::skip]
const NVPTX_CPU_GROUPS: &[&str] = &[
    "sm_20 sm_21", "sm_30", "sm_32 sm_35 sm_37 sm_50 sm_52", "sm_53", "sm_60", "sm_61 sm_62",
    "sm_70", "sm_72", "sm_75", "sm_80", "sm_86 sm_87 sm_88", "sm_89", "sm_90",
    "sm_100 sm_103 sm_110 sm_120 sm_121", "sm_90a", "sm_100f sm_100a", "sm_103f sm_103a",
    "sm_110f sm_110a", "sm_120f sm_120a sm_121f sm_121a",
];

impl Target {
    /// The target whose namespace contains the function `name`, such as `llvm.x86.rdtsc`.
    pub fn of_intrinsic(name: &[u8]) -> Option<Self> {
        let rest = name.strip_prefix(b"llvm.")?;
        let namespace = &rest[..memchr::memchr(b'.', rest)?];
        NAMESPACES.iter().find(|row| row.1.as_bytes() == namespace).map(|row| row.0)
    }

    /// The target that `convention` is specific to.
    pub fn of_convention(convention: CallingConvention) -> Option<Self> {
        let keyword = convention.keyword();
        let is_owner = |prefix: Option<&str>| prefix.is_some_and(|it| keyword.starts_with(it));
        NAMESPACES.iter().find(|row| is_owner(row.2)).map(|row| row.0)
    }

    /// The prefix of this target's intrinsics, such as `llvm.x86.`.
    pub fn get_intrinsic_prefix(self) -> Option<String> {
        NAMESPACES.iter().find(|row| row.0 == self).map(|row| format!("llvm.{}.", row.1))
    }

    /// Triples that are in common use, the most usual one first.
    pub fn list_example_triples(self) -> impl Iterator<Item = &'static str> {
        let row = EXAMPLE_TRIPLES.iter().find(|row| row.0 == self);
        row.into_iter().flat_map(|row| row.1.split(' '))
    }

    pub fn get_example_triple(self) -> Option<&'static str> {
        self.list_example_triples().next()
    }

    /// Whether a module for this target may use the intrinsics and conventions of `owner`.
    pub fn accepts(self, owner: Self) -> bool {
        let is_amd_gpu = |target| matches!(target, Self::AmdGpu | Self::R600);
        self == owner || self.is_portable() || is_amd_gpu(self) && is_amd_gpu(owner)
    }

    /// Whether its output is another IR, which is compiled for a real target later.
    pub fn is_portable(self) -> bool {
        matches!(self, Self::SpirV | Self::DirectX)
    }

    /// The features of which one is required for scalable vectors; empty if there is no support.
    pub fn list_scalable_vector_features(self) -> &'static [&'static str] {
        match self {
            Self::AArch64 => &["sve", "sme"],
            Self::RiscV => &["zve32x"],
            _ => &[],
        }
    }

    /// For a GPU, whose intrinsics depend on the CPU, the groups of CPUs that were probed. The last
    /// name in a group supports every intrinsic that the others do, and represents them.
    pub fn list_cpu_groups(self) -> &'static [&'static str] {
        match self {
            Self::AmdGpu => AMDGPU_CPU_GROUPS,
            Self::Nvptx => NVPTX_CPU_GROUPS,
            _ => &[],
        }
    }
}
