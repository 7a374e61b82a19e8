//! Modules for different targets.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_ir::{Quoted, Setting};
use llvet_verify::{Rule, Severity};

use super::group::{Group, LinkedModule};
use super::{Conflict, Repair};

pub static LINK_TARGET: Rule = Rule {
    name: "link-target",
    severity: Severity::Warning,
    summary: "Two linked modules have different target triples or data layouts.",
    explanation: "The linked module gets those of the first, although the code of the other may \
        assume different sizes and calling conventions. A module without them is compatible with \
        any. Triples that differ only in their vendor get a hint.",
    wrong: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\
        ;--- b.ll\ntarget triple = \"aarch64-unknown-linux-gnu\"\n",
    right: "; RUN: split-file %s %t && llvm-link %t/a.ll %t/b.ll\n\
        ;--- a.ll\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\
        ;--- b.ll\ntarget triple = \"x86_64-unknown-linux-gnu\"\n",
};

type Comparison = fn(&str, &str) -> Option<Severity>;

pub fn check(group: &Group, output: &mut Vec<Conflict>) {
    let checks: [(_, _, Comparison); 2] = [
        (Setting::Triple, "target triple", compare_triples),
        (Setting::DataLayout, "data layout", compare_layouts),
    ];
    for (setting, noun, compare) in checks {
        let modules = group.modules.iter().filter(|module| !is_cuda_library(module));
        let mut values = modules.filter_map(|module| {
            let value = module.view.setting(setting).filter(|value| !value.is_empty())?;
            Some((module, value.span, value.bytes()))
        });
        let Some(first) = values.next() else { continue };
        for other in values {
            let Some(severity) = compare(&first.2.to_str_lossy(), &other.2.to_str_lossy()) else {
                continue;
            };
            let sides =
                [(&other, &first), (&first, &other)].map(|((module, span, _), opposite)| {
                    let side = module.create_side(*span, "set here");
                    let title = format!("Use the {noun} of {}", opposite.0.name);
                    let text = Quoted(&opposite.2).to_string();
                    let repair = Repair::replace(title, side.range.clone(), text);
                    side.with_repairs([repair])
                });
            let [(here, actual), (there, expected)] =
                [&other, &first].map(|(module, _, value)| (module.name, Quoted(value)));
            let message =
                format_args!("the {noun} is {actual} in {here}, but {expected} in {there}");
            output.push(Conflict { severity, ..Conflict::new(&LINK_TARGET, message, sides) });
        }
    }
}

/// NVIDIA's libdevice has a triple and a layout of its own, and is meant to be linked with any
/// NVPTX module.
fn is_cuda_library(module: &LinkedModule) -> bool {
    let triple = module.view.triple();
    triple.starts_with(b"nvptx") && triple.ends_with(b"-gpulibs")
}

fn compare_layouts(left: &str, right: &str) -> Option<Severity> {
    let [left, right] = [left, right].map(|layout| layout.split('-').sorted());
    (!left.eq(right)).then_some(Severity::Warning)
}

fn compare_triples(left: &str, right: &str) -> Option<Severity> {
    let ((left, left_vendor), (right, right_vendor)) = (normalize(left), normalize(right));
    match left == right {
        true => (left_vendor != right_vendor).then_some(Severity::Hint),
        false => Some(Severity::Warning),
    }
}

/// The components without versions and synonyms, and separately the vendor.
fn normalize(triple: &str) -> (Vec<String>, &str) {
    let mut components = Vec::from_iter(triple.split('-'));
    // `x86_64-linux-gnu` has no vendor.
    let has_vendor =
        components.get(1).is_some_and(|it| !matches!(*it, "linux" | "windows" | "none"));
    let vendor = if has_vendor { components.remove(1) } else { "unknown" };
    let architecture = match components[0] {
        "amd64" => "x86_64".into(),
        "arm64" => "aarch64".into(),
        "i486" | "i586" | "i686" => "i386".into(),
        name => name.replace("thumb", "arm").replace("ppc", "powerpc"),
    };
    let rest = components[1..].iter().map(|&component| match component {
        "win32" => "windows",
        "gnux32" | "muslx32" | "gnuabin32" | "gnuabi64" | "gnu_ilp32" => component,
        _ => component.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.'),
    });
    let rest = rest.filter(|it| *it != "unknown").map(|it| it.replace("macosx", "macos"));
    (std::iter::once(architecture).chain(rest).collect(), vendor)
}
