//! The programs in `sources/`, with the targets and flags that they are compiled for.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::iproduct;

use crate::{cache, llvm};

/// Name, clang's flags, rustc's target.
#[rustfmt::skip]
const TARGETS: [(&str, &str, &str); 6] = [
    ("x86", "--target=x86_64-linux-gnu -march=skylake-avx512", "x86_64-unknown-linux-gnu"),
    ("aarch64", "--target=aarch64-linux-gnu -march=armv9-a+sve2", "aarch64-unknown-linux-gnu"),
    ("riscv", "--target=riscv64-linux-gnu -march=rv64gcv", "riscv64gc-unknown-linux-gnu"),
    ("hexagon", "--target=hexagon-linux-musl -mv68 -mhvx", "hexagon-unknown-linux-musl"),
    ("wasm", "--target=wasm32 -msimd128 -matomics -mreference-types -fwasm-exceptions", "wasm32-unknown-unknown"),
    ("windows", "--target=x86_64-windows-msvc -fms-extensions", "x86_64-pc-windows-msvc"),
];

/// Name, source, flags. These need no headers but clang's own, so every target builds them.
const FREESTANDING: [(&str, &str, &str); 9] = [
    ("inventory", "inventory.c", ""),
    ("kernels", "kernels.c", "-ffast-math"),
    ("strict", "kernels.c", "-Xclang -fexperimental-strict-floating-point -ffp-model=strict"),
    ("builtins", "builtins.c", "-fenable-matrix"),
    ("exceptions", "exceptions.cpp", "-std=c++20"),
    // The first pass lowers coroutines, so their intrinsics are seen only before it.
    ("frontend", "exceptions.cpp", "-std=c++20 -Xclang -disable-llvm-passes"),
    ("openmp", "openmp.c", "-fopenmp"),
    ("target", "target.c", ""),
    ("library", "freestanding.rs", "--crate-type=lib"),
];

/// These use the standard library, or a runtime that few targets have.
const HOSTED: [(&str, &str, &str); 7] = [
    ("arithmetic", "arithmetic.c", "-fno-math-errno"),
    ("masked", "arithmetic.c", "-march=x86-64-v3 -ffp-contract=off"),
    ("numbers", "arithmetic.rs", ""),
    ("containers", "containers.cpp", "-DCOPIES=1"),
    (
        "sanitized",
        "inventory.c",
        "-fsanitize=address,undefined -fprofile-instr-generate -fcoverage-mapping",
    ),
    (
        "devirtualized",
        "exceptions.cpp",
        "-std=c++20 -flto=thin -fwhole-program-vtables -fstrict-vtable-pointers",
    ),
    ("words", "words.rs", ""),
];

/// clang's other architectures, by triple and CPU flags.
#[rustfmt::skip]
const OTHER_TARGETS: &[&str] = &[
    "aarch64_be-linux-gnu", "amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib", "arm64-apple-macos",
    "arm64_32-apple-watchos", "arm64ec-windows-msvc", "armeb-none-eabi", "armv7-linux-gnueabihf",
    "avr -mmcu=atmega328", "bpfeb", "bpfel", "i686-linux-gnu", "i686-windows-msvc", "lanai",
    "loongarch32", "loongarch64-linux-gnu -mlasx", "m68k-linux-gnu", "mips-linux-gnu",
    "mips64el-linux-gnuabi64", "msp430", "nvptx-nvidia-cuda",
    "nvptx64-nvidia-cuda", "powerpc-linux-gnu", "powerpc64-ibm-aix",
    "powerpc64le-linux-gnu", "r600", "riscv32 -march=rv32imac", "s390x-ibm-zos",
    "s390x-linux-gnu -march=z15", "sparc-linux-gnu", "sparcv9-linux-gnu", "spirv32", "spirv64",
    "thumbv8.1m.main-none-eabi -mcpu=cortex-m55", "ve-linux-gnu", "wasm64", "xcore", "xtensa",
];

/// Name and flags of the targets with function multiversioning, each with its baseline CPU.
const MULTIVERSIONED_TARGETS: [(&str, &str); 3] = [
    ("x86", "--target=x86_64-linux-gnu"),
    ("aarch64", "--target=aarch64-linux-gnu"),
    ("riscv", "--target=riscv64-linux-gnu -march=rv64gc"),
];

/// Name and source of the programs that [`OTHER_TARGETS`] can all compile.
const PORTABLE: [(&str, &str); 2] = [("portable", "portable.c"), ("kernels", "kernels.c")];

/// The names in [`HOSTED`] of the programs that `lli` can run: they need no thread-local variable of a
/// shared library, and no runtime but the standard library.
const RUNNABLE: [&str; 4] = ["arithmetic", "masked", "numbers", "containers"];

pub struct Program {
    pub output: PathBuf,
    pub source: &'static str,
    pub flags: String,
    pub is_runnable: bool,
}

fn has_rust_target(target: &str) -> bool {
    llvm::output(Command::new("rustc").args(["--print=target-libdir", "--target", target]))
        .is_ok_and(|directory| Path::new(directory.trim()).exists())
}

/// Every program for every target, at `-O0` and `-O2`, with and without `-g`.
pub fn list_programs() -> Vec<Program> {
    let mut programs: Vec<_> = HOSTED
        .iter()
        .map(|&(name, source, flags)| {
            (format!("host-{name}"), source, flags.to_owned(), RUNNABLE.contains(&name))
        })
        .collect();
    for ((target, clang_flags, rust_target), (name, source, flags)) in
        iproduct!(TARGETS, FREESTANDING)
    {
        let flags = if !source.ends_with(".rs") {
            format!("-ffreestanding {clang_flags} {flags}")
        } else if has_rust_target(rust_target) {
            format!("--target={rust_target} {flags}")
        } else {
            println!(
                "not checked: rustc for {rust_target}, whose standard library is not installed"
            );
            continue;
        };
        programs.push((format!("{target}-{name}"), source, flags, false));
    }
    for (name, flags) in MULTIVERSIONED_TARGETS {
        let flags = format!("-ffreestanding {flags}");
        programs.push((format!("{name}-multiversion"), "multiversion.c", flags, false));
    }
    for (target, (name, source)) in iproduct!(OTHER_TARGETS, PORTABLE) {
        let triple = target.split(' ').next().unwrap_or(target);
        let flags = format!("-ffreestanding -w --target={target}");
        programs.push((format!("{triple}-{name}"), source, flags, false));
    }
    iproduct!(programs, [0, 2], ["", "-g"])
        .map(|((name, source, flags, is_runnable), level, debug)| {
            let optimize = if source.ends_with(".rs") { "-Copt-level=" } else { "-O" };
            let output =
                cache::get_directory("compilers").join(format!("{name}-O{level}{debug}.ll"));
            let flags = format!("{flags} {optimize}{level} {debug}");
            Program { output, source, flags, is_runnable }
        })
        .collect()
}
