//! Generates `registers.tsv`: the names that each target accepts in a constraint such as `{rax}`.

use anyhow::Result;
use llvet_ir::Version;
use llvet_target::{OLDEST_PROBED, Target};

use super::prober::Prober;
use super::profile::Profile;

const NAMES: &str = "al ah ax eax rax bl bh bx ebx rbx cl ch cx ecx rcx dl dh dx edx rdx sil si esi \
    rsi dil di edi rdi bpl bp ebp rbp spl esp rsp rip eflags st sp wsp xzr wzr lr fp pc ip nzcv ffr \
    cpsr fpscr zero ra gp tp vl vtype ctr xer vcc exec scc";
/// Names with `#` for a number from 0 to 31.
const FAMILIES: &str = "r# r#b r#w r#d xmm# ymm# zmm# mm# k# tmm# x# w# v# q# d# s# h# b# z# p# a# t# \
    f# ft# fa# fs# vs# cr# $r# $f# $vr# $xr#";
/// A family is probed in full if one of these is accepted.
const SAMPLE_NUMBERS: [usize; 2] = [1, 9];
/// A name is accepted if it can hold one of these.
const TYPES: &str = "i32,i64,double,<4 x i32>,<16 x i32>,<vscale x 4 x i32>,<vscale x 16 x i1>";

pub fn generate_table(profiles: &[(Target, Profile)]) -> Result<Vec<String>> {
    let mut rows = Vec::new();
    // These targets have only virtual registers.
    let has_registers = |target| !matches!(target, Target::Nvptx | Target::WebAssembly);
    for (target, profile) in profiles {
        if profile.variants.is_empty() || !has_registers(*target) {
            continue;
        }
        let mut probers = (Version::all().filter(|&version| version >= OLDEST_PROBED))
            .map(|version| Prober::new(*target, profile, version))
            .collect::<Result<Vec<_>>>()?;
        let mut list_accepted = |candidates: Vec<String>| -> Result<Vec<String>> {
            let mut accepted = Vec::new();
            for name in candidates {
                if is_accepted(&mut probers, &name)? {
                    accepted.push(name);
                }
            }
            Ok(accepted)
        };
        let mut names = list_accepted(NAMES.split(' ').map(String::from).collect())?;
        for family in FAMILIES.split(' ') {
            let format_name = |number: usize| family.replace('#', &number.to_string());
            if !list_accepted(SAMPLE_NUMBERS.map(format_name).into())?.is_empty() {
                names.extend(list_accepted((0..32).map(format_name).collect())?);
            }
        }
        rows.push(format!("{target}\t{}", names.join(" ")));
    }
    Ok(rows)
}

/// Only the error about allocating the register rejects `name`: any other concerns the type.
fn is_accepted(probers: &mut [Prober], name: &str) -> Result<bool> {
    for prober in probers {
        let is_scalable = !prober.target.list_scalable_vector_features().is_empty();
        for ty in TYPES.split(',').filter(|ty| is_scalable || !ty.contains("vscale")) {
            let module = format!(
                "define void @f() {{ call {ty} asm sideeffect \"\", \"={{{name}}}\"() ret void }}"
            );
            // Other variants of a GPU differ only in their CPU.
            let is_gpu = !prober.target.list_cpu_groups().is_empty();
            for variant in prober.variants.iter_mut().take(if is_gpu { 1 } else { usize::MAX }) {
                match prober.client.compile(&variant.get_full_machine(), &module)? {
                    Err(message) if message.contains("allocate output register") => {}
                    _ => return Ok(true),
                }
            }
        }
    }
    Ok(false)
}
