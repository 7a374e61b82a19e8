//! Compares the data layouts that llvet infers from triples with those that `opt` infers.

use std::fmt::Write;

use anyhow::{Result, ensure};
use itertools::Itertools;
use llvet_db::Module;
use llvet_ir::{Type, TypeKind, Version};
use rayon::prelude::*;

use crate::llvm;

const ARCHITECTURES: &str = "aarch64 aarch64_be arm64_32 arm64e amdgcn r600 arm armeb armv7 armv7k \
    thumbv7em thumbv8m.main avr bpf hexagon lanai loongarch32 loongarch64 m68k mips mips64el mipsn32 \
    msp430 nvptx nvptx64 powerpc powerpc64le riscv32 riscv64 sparc sparcv9 spirv spirv32 spirv64 \
    s390x ve wasm32 wasm64 i686 x86_64 xcore xtensa";

/// Each suffix, with the prefixes of the architectures for which it may change the layout.
const VARIANTS: [(&str, &str); 19] = [
    ("-apple-ios", "arm thumb i686 x86_64"),
    ("-apple-darwin-eabi", "arm"),
    ("-apple-none-macho", "arm riscv"),
    ("-ibm-aix", "powerpc"),
    ("-ibm-zos", "s390x"),
    ("-pc-elfiamcu", "i686"),
    ("-pc-windows", "aarch64 thumb i686 x86_64"),
    ("-pc-windows-gnu", "i686"),
    ("-w64-mingw32", "i686"),
    ("-unknown-emscripten", "wasm"),
    ("-unknown-linux-gnu", "arm i686 mips x86_64"),
    ("-unknown-linux-gnu_ilp32", "aarch64"),
    ("-unknown-linux-gnuabin32", "mips64 mipsn32"),
    ("-unknown-linux-gnux32", "x86_64"),
    ("-unknown-linux-muslabin32", "mips64"),
    ("-unknown-lv2", "powerpc"),
    ("-unknown-nacl", "i686 x86_64"),
    ("-unknown-netbsd", "arm thumb"),
    ("-unknown-netbsd-eabi", "arm"),
];

const TYPES: &str = "i1,i8,i16,i32,i64,i128,i256,half,float,double,x86_fp80,fp128,ptr,{ i8 },\
    <2 x i8>,<3 x i16>,<2 x i32>,<3 x i32>,<4 x i32>,<8 x i32>,<256 x i64>";
const ADDRESS_SPACES: [u32; 13] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 20, 270, 272];

#[derive(clap::Args)]
pub struct Arguments {
    /// The version whose `opt` is used: 18 or later, as older ones infer no layout.
    #[arg(long, default_value_t = llvm::TOOLCHAIN)]
    llvm: Version,
}

pub fn run(&Arguments { llvm: version }: &Arguments) -> Result<()> {
    let triples = ARCHITECTURES.split_whitespace().flat_map(|architecture| {
        let variants = VARIANTS.iter().filter(move |(_, prefixes)| {
            prefixes.split(' ').any(|prefix| architecture.starts_with(prefix))
        });
        variants.map(|it| it.0).chain([""]).map(move |suffix| format!("{architecture}{suffix}"))
    });
    let results = triples.collect_vec().into_par_iter().map(|it| compare_layouts(&it, version));
    let compared_count = results.collect::<Result<Vec<_>>>()?.into_iter().filter(|&it| it).count();
    ensure!(compared_count > 0, "opt {version} inferred no data layout");
    println!("{compared_count} triples have the data layout that opt {version} infers");
    Ok(())
}

/// Returns `false` if `opt` does not support `triple`.
fn compare_layouts(triple: &str, version: Version) -> Result<bool> {
    let header = format!("target triple = \"{triple}\"\n");
    let output = llvm::pipe(version, &["opt", "-S"], header.as_bytes())?.unwrap_or_default();
    let output = String::from_utf8(output)?;
    if !output.contains("target datalayout") {
        return Ok(false);
    }
    let pointers = ADDRESS_SPACES.map(|space| format!("ptr addrspace({space})"));
    let types = TYPES.split(',').chain(pointers.iter().map(String::as_str)).collect_vec();
    let mut definitions = String::new();
    for ty in &types {
        writeln!(definitions, "%\"{ty}\" = type {{ {ty} }}")?;
    }
    let [inferred, explicit] =
        [header, output].map(|header| Module::new((header + &definitions).as_bytes(), version));
    let (mut inferred, explicit) = (inferred.view(), explicit.view());
    inferred.infer_data_layout();
    for name in types {
        let ty = Type::new(TypeKind::Named(name.into()));
        let (actual, expected) = (inferred.layout(&ty), explicit.layout(&ty));
        ensure!(actual == expected, "{triple}: '{name}' has {actual:?}, expected {expected:?}");
    }
    Ok(true)
}
