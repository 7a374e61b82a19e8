//! `!llvm.module.flags`.

use std::borrow::Cow;

use bstr::ByteSlice;
use llvet_db::View;
use llvet_ir::flag_behavior::{APPEND, APPEND_UNIQUE, ERROR, MAXIMUM, MINIMUM, REQUIRE};
use llvet_ir::{Feature, MetadataOperand, Span, Symbol, Value};
use rustc_hash::FxHashMap;

use super::globals::check_function_or_null;
use super::named::is_entry;
use super::reader::{Checked, MetadataError, Reader, ensure, ensure_count, is_node, operands};
use crate::{Checker, Rule, Safety, Severity};

pub static MODULE_FLAG: Rule = Rule {
    name: "module-flag",
    severity: Severity::Error,
    summary: "A module flag is malformed, repeated, or not what another flag requires.",
    explanation: "A flag is a tuple of a behavior, a name and a value. The behavior says how the \
        linker merges two values: 1 error, 2 warning, 3 require, 4 override, 5 append, 6 append \
        unique, 7 maximum, 8 minimum.",
    wrong: "!llvm.module.flags = !{!0}\n!0 = !{!\"wchar_size\", i32 4}\n",
    right: "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"wchar_size\", i32 4}\n",
};

pub const NAME: &str = "llvm.module.flags";

/// Whether constructors and destructors are signed, and whether with address discrimination.
pub const SIGNED_CONSTRUCTOR_FLAGS: [&str; 2] =
    ["ptrauth-init-fini", "ptrauth-init-fini-address-discrimination"];
const AUTHENTICATION_ABI_FLAGS: [&str; 2] =
    ["aarch64-elf-pauthabi-platform", "aarch64-elf-pauthabi-version"];

/// A module flag, with the behavior and the name that LLVM upgrades it to.
pub struct Flag<'a> {
    /// Its entry in the list.
    entry: Span,
    pub behavior: u128,
    pub behavior_span: Span,
    pub name: Cow<'a, [u8]>,
    pub value: &'a MetadataOperand,
}

/// The flags that are well-formed.
pub fn list_module_flags<'a>(view: &'a View<'a>) -> Vec<Flag<'a>> {
    let reader = Reader { view };
    let (entries, rewritten) = (view.named_metadata(NAME), rewritten_flags(reader));
    entries.into_iter().filter_map(|entry| read(reader, entry, &rewritten).ok()).collect()
}

/// The value of the flag `name`. `Err` if a malformed flag may be the requested one.
pub fn find<'a>(view: &'a View<'a>, name: &str) -> Checked<Option<&'a MetadataOperand>> {
    let reader = Reader { view };
    let mut result_if_missing =
        if has_broken_list(view) { Err(MetadataError::Unknown) } else { Ok(None) };
    for entry in view.named_metadata(NAME) {
        match reader.tuple(entry, "a module flag").map(operands) {
            Ok([_, key, value]) if reader.is_text(key, name) => return Ok(Some(value)),
            Ok([_, key, _]) if reader.as_string(key).is_some() => {}
            _ => result_if_missing = Err(MetadataError::Unknown),
        }
    }
    result_if_missing
}

fn has_broken_list(view: &View) -> bool {
    view.definitions(Symbol::NamedMetadata(&NAME.into())).any(|list| list.is_broken)
}

pub fn check(checker: &Checker) {
    let reader = Reader::new(checker);
    let mut flags: FxHashMap<Cow<[u8]>, Flag> = FxHashMap::default();
    let (mut requirements, mut is_complete) = (Vec::new(), !has_broken_list(checker.view));
    let mut has_repeated_node = false;
    let rewritten = rewritten_flags(reader);
    for entry in checker.view.named_metadata(NAME) {
        let flag = if is_entry(entry) {
            read(reader, entry, &rewritten)
        } else {
            Err(MetadataError::Unknown)
        };
        match flag {
            Ok(flag) if flag.behavior == REQUIRE => requirements.push(flag),
            Ok(flag) => match flags.get(&flag.name) {
                Some(first) => {
                    // A duplicated list repeats all its nodes, which counts as one error.
                    let is_same_node = first.value.span == flag.value.span;
                    if !(is_same_node && has_repeated_node) {
                        report_repeated(checker, first, &flag);
                    }
                    has_repeated_node |= is_same_node;
                }
                None => drop(flags.insert(flag.name.clone(), flag)),
            },
            Err(error) => {
                is_complete = false;
                error.report(checker, &MODULE_FLAG, entry.span);
            }
        }
    }
    if !is_complete {
        return;
    }
    for requirement in requirements {
        let result = check_requirement(reader, requirement.value, &flags);
        result.err().and_then(|error| error.report(checker, &MODULE_FLAG, requirement.entry));
    }
    check_authentication_flags(checker, &flags);
}

/// The flags of pointer authentication that depend on each other.
fn check_authentication_flags(checker: &Checker, flags: &FxHashMap<Cow<[u8]>, Flag>) {
    let reader = Reader::new(checker);
    let find_set_flag = |name: &str, unset_value: Option<u128>| {
        let flag = flags.get(name.as_bytes())?;
        (Some(reader.integer(flag.value, name).ok()?.1) != unset_value).then_some(flag)
    };
    let report = |flag: &Flag, message: String| {
        MetadataError::at(flag.value.span, message).report(checker, &MODULE_FLAG, flag.entry);
    };
    // Older versions treat a 64-bit all-ones value as an absent flag.
    let unset_value = (!reader.has(Feature::IntegerAuthenticationFlags)).then_some(u64::MAX.into());
    let [platform, version] = AUTHENTICATION_ABI_FLAGS;
    if let [Some(flag), None] | [None, Some(flag)] =
        [platform, version].map(|name| find_set_flag(name, unset_value))
        && reader.has(Feature::PairedAuthenticationFlags)
    {
        report(flag, format!("the flags '{platform}' and '{version}' need each other"));
    }
    let [signing, discrimination] = SIGNED_CONSTRUCTOR_FLAGS;
    if let [None, Some(flag)] = [signing, discrimination].map(|name| find_set_flag(name, Some(0)))
        && reader.has(Feature::SignedConstructorFlags)
    {
        report(flag, format!("the flag '{discrimination}' needs the flag '{signing}' to be 1"));
    }
}

fn report_repeated(checker: &Checker, first: &Flag, flag: &Flag) {
    let message = format_args!("the module flag '{}' is listed twice", flag.name.as_bstr());
    let is_equal =
        first.behavior == flag.behavior && Reader::new(checker).is_same(first.value, flag.value);
    let safety = if is_equal { Safety::Safe } else { Safety::Unsafe };
    checker
        .report(&MODULE_FLAG, flag.entry, message)
        .related(first.value.span, "its first value")
        .fix(safety, "Remove the later flag from the list", |editor| {
            editor.delete_element(flag.entry)
        });
}

fn read<'a>(
    reader: Reader<'a>,
    entry: &'a MetadataOperand,
    rewritten: &[&str],
) -> Checked<Flag<'a>> {
    let node = reader.tuple(entry, "a module flag")?;
    ensure_count(node, 3..=3, "a module flag (behavior, name, value)")?;
    let behavior = match rewritten.iter().any(|name| reader.is_text(&node.operands[1], name)) {
        true => MINIMUM,
        false => reader.integer(&node.operands[0], "the behavior of a module flag")?.1,
    };
    let message = format_args!("the behavior of a module flag is {behavior}, expected 1 to 8");
    ensure((ERROR..=MINIMUM).contains(&behavior), node.operands[0].span, message)?;
    let name = reader.string(&node.operands[1], "the name of a module flag")?;
    let behavior = upgraded_behavior(reader, behavior, &name);
    let is_renamed =
        *name == *b"amdgpu_code_object_version" && reader.has(Feature::RenamedCodeObjectFlag);
    let name = if is_renamed { Cow::from(b"amdhsa_code_object_version") } else { name };
    let behavior_span = node.operands[0].span;
    let flag = Flag { entry: entry.span, behavior, behavior_span, name, value: &node.operands[2] };
    check_value(reader, &flag).map(|()| flag)
}

/// For Arm, LLVM rewrites each branch protection flag that is 1, unless one is already 2.
fn rewritten_flags(reader: Reader) -> Vec<&'static str> {
    const SIGNING: &str = "sign-return-address";
    const NAMES: [&str; 6] = [
        SIGNING,
        "sign-return-address-all",
        "sign-return-address-with-bkey",
        "branch-target-enforcement",
        "branch-protection-pauth-lr",
        "guarded-control-stack",
    ];
    let value = |name| {
        let flag = find(reader.view, name).ok().flatten()?;
        Some(reader.integer(flag, name).ok()?.1)
    };
    let is_arm = |triple: &[u8]| {
        ["arm", "thumb", "aarch64", "xscale"].iter().any(|start| triple.starts_with_str(start))
    };
    if !reader.has(Feature::RewrittenProtectionFlags)
        || !is_arm(&reader.view.triple())
        || NAMES.into_iter().any(|name| value(name) == Some(2))
    {
        return Vec::new();
    }
    let is_in_force = |name: &str| !name.starts_with(SIGNING) || value(SIGNING) == Some(1);
    NAMES.into_iter().filter(|name| value(name) == Some(1) && is_in_force(name)).collect()
}

/// LLVM changes how some flags of older modules merge.
fn upgraded_behavior(reader: Reader, behavior: u128, name: &[u8]) -> u128 {
    match (behavior, name) {
        (ERROR | MAXIMUM, b"PIC Level") if reader.has(Feature::MinimumPicLevel) => MINIMUM,
        (ERROR, b"PIC Level" | b"PIE Level") => MAXIMUM,
        (ERROR, b"branch-target-enforcement") => MINIMUM,
        (ERROR, _) if name.starts_with(b"sign-return-address") => MINIMUM,
        _ => behavior,
    }
}

fn check_value(reader: Reader, flag: &Flag) -> Checked {
    let value = flag.value;
    match flag.behavior {
        MAXIMUM => drop(reader.integer(value, "the value of a flag that merges by maximum")?),
        MINIMUM => {
            let what = "the value of a flag that merges by minimum";
            reader.integer(value, what)?;
            let is_negative = value.operand().and_then(|value| value.signed()) < Some(0);
            ensure(!is_negative, value.span, format_args!("{what} cannot be negative"))?;
        }
        APPEND | APPEND_UNIQUE if !is_node(value) => {
            return Err(reader.unexpected(value, "the value of a flag that appends", "a tuple"));
        }
        _ => {}
    }
    let is_one_of = |names: [&str; 2]| names.iter().any(|name| name.as_bytes() == &*flag.name);
    let check_integer = |maximum: u128| {
        let (_, number) = reader.integer(value, "the value of this flag")?;
        let message = format_args!("the value of this flag is {number}, expected 0 to {maximum}");
        ensure(number <= maximum, value.span, message)
    };
    match &*flag.name {
        b"wchar_size" | b"SemanticInterposition" => check_integer(u128::MAX),
        _ if is_one_of(AUTHENTICATION_ABI_FLAGS)
            && reader.has(Feature::IntegerAuthenticationFlags) =>
        {
            check_integer(u128::MAX)
        }
        _ if is_one_of(SIGNED_CONSTRUCTOR_FLAGS) && reader.has(Feature::SignedConstructorFlags) => {
            check_integer(1)
        }
        b"amdgpu.buffer.oob.mode" | b"amdgpu.tbuffer.oob.mode"
            if reader.has(Feature::CheckedBufferModeFlags) =>
        {
            let message = format_args!(
                "the behavior of this flag is {}, expected {MAXIMUM} (maximum)",
                flag.behavior
            );
            ensure(flag.behavior == MAXIMUM, value.span, message)?;
            check_integer(2)
        }
        b"Linker Options" => {
            let successor =
                reader.view.definition(Symbol::NamedMetadata(&"llvm.linker.options".into()));
            let message = "the flag 'Linker Options' has been replaced by '!llvm.linker.options'";
            ensure(successor.is_some(), value.span, message)
        }
        b"CG Profile" => operands(reader.tuple(value, "the value of 'CG Profile'")?)
            .iter()
            .try_for_each(|edge| check_call_edge(reader, edge)),
        _ => Ok(()),
    }
}

fn check_call_edge(reader: Reader, edge: &MetadataOperand) -> Checked {
    let edge = reader.tuple(edge, "an edge of 'CG Profile'")?;
    ensure_count(edge, 3..=3, "an edge of 'CG Profile' (caller, callee, count)")?;
    for end in &edge.operands[..2] {
        check_function_or_null(reader, end, false, "an end of this edge")?;
    }
    let count = reader.constant(&edge.operands[2], "the count of this edge")?;
    let is_integer = count.ty.is_integer() || matches!(count.value, Value::Integer(_));
    ensure(is_integer, count.full_span(), "the count of this edge must be an integer")
}

fn check_requirement(
    reader: Reader,
    value: &MetadataOperand,
    flags: &FxHashMap<Cow<[u8]>, Flag>,
) -> Checked {
    let pair = reader.tuple(value, "the value of a flag that requires another")?;
    ensure_count(pair, 2..=2, "a requirement (name, value)")?;
    let (key, expected) = (&pair.operands[0], &pair.operands[1]);
    let name = reader.string(key, "the name of the required flag")?;
    let name = name.as_bstr();
    let Some(flag) = flags.get(&**name) else {
        return Err(MetadataError::at(
            key.span,
            format_args!("the required flag '{name}' is not in this module"),
        ));
    };
    let found = reader.view.text(flag.value.span);
    let message = format_args!("the flag '{name}' is '{found}', not this required value");
    ensure(reader.is_same(flag.value, expected), expected.span, message)
}
