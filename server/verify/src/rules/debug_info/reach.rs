//! Assigns severities to node errors by reachability, and runs the module-level checks.

use std::collections::VecDeque;

use llvet_db::View;
use llvet_edit::Editor;
use llvet_ir::{Metadata, MetadataOperand, NodeKind, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::locations::DEBUG_INFO_LOCATION;
use super::nodes::DEBUG_INFO_NODE;
use super::units::UNITS;
use super::uses::{FirstDebugInfo, NodeError, Referrer, Sort, Unit, Uses};
use super::{VERSION, VERSION_FLAG, example, version, warn};
use crate::limits::MAX_DEBUG_SEARCH;
use crate::rules::metadata::{attachments::ATTACHMENT, module_flags};
use crate::{Checker, Facts, Report, Rule, Safety, Severity};

pub static DEBUG_INFO_VERSION: Rule = Rule {
    name: "debug-info-version",
    severity: Severity::Warning,
    summary: "A module has debug info, but no flag that gives its version as 3.",
    explanation: "Without the module flag `!{i32 2, !\"Debug Info Version\", i32 3}`, LLVM prints \
        a warning and drops all debug info.",
    wrong: "!llvm.dbg.cu = !{!0}\n!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)\n!1 = !DIFile(filename: \"a.c\", directory: \"/src\")\n",
    right: example!(),
};

pub fn check(checker: &Checker, facts: &Facts) {
    let errors: Vec<&NodeError> = facts.of().collect();
    let Ok(version) = version(checker.view) else { return };
    let is_verified = matches!(version, Some((_, VERSION)));
    if is_verified {
        check_shared_subprograms(checker, facts);
    } else if let Some(&FirstDebugInfo(first)) = facts.of().next() {
        report_version(checker, version, first);
    }
    let units: Vec<&Unit> = facts.of().collect();
    if errors.is_empty() && (is_verified || units.is_empty()) {
        return;
    }
    let uses: Vec<&Uses> = facts.of().collect();
    let kept = kept_nodes(checker.view, &uses);
    let is_kept = |referrer| match referrer {
        Referrer::Node(number) => kept.contains(&number),
        _ => matches!(referrer, Referrer::Kept | Referrer::Loop),
    };
    let referrers =
        errors.iter().map(|error| error.referrer).filter(|&referrer| !is_kept(referrer));
    let unused = if is_verified {
        unused_among(checker.view, &uses, referrers)
    } else {
        referrers.collect()
    };
    let (mut is_dropped, mut is_rejected) = (!is_verified, false);
    for error in errors.iter().filter(|error| !unused.contains(&error.referrer)) {
        if error.sort == Sort::Unnoticed {
            let message = format_args!("{}; LLVM may crash on this", error.message);
            checker.report(&DEBUG_INFO_NODE, error.span, message);
            continue;
        }
        is_dropped = true;
        if error.sort == Sort::Fatal {
            checker.report(&ATTACHMENT, error.span, &error.message);
        } else if is_kept(error.referrer) {
            is_rejected = true;
            let report = checker.report(&DEBUG_INFO_NODE, error.span, &error.message);
            add_translation_fix(checker, report.severity(Severity::Error), error);
        } else {
            let message = format_args!("{}; LLVM drops all debug info for this", error.message);
            let report = checker.report(&DEBUG_INFO_NODE, error.span, message);
            add_translation_fix(checker, &report, error);
            if let (Sort::UnlistedUnit, Referrer::Node(unit)) = (error.sort, error.referrer) {
                let title = format_args!("List the unit in '!{UNITS}'");
                report.fix(Safety::Unsafe, title, |editor| editor.add_to_named(UNITS, unit));
            }
        }
    }
    let survivors = units.iter().filter(|Unit(number, _)| kept.contains(number));
    for Unit(_, span) in survivors.filter(|_| is_dropped && !is_rejected && !checker.is_fragment())
    {
        let message = "this unit is still referred to after LLVM has dropped the debug info, and \
            with it the list '!llvm.dbg.cu'";
        checker.report(&DEBUG_INFO_NODE, *span, message).severity(Severity::Error);
    }
}

fn check_shared_subprograms(checker: &Checker, facts: &Facts) {
    if !facts.has_shared_node() {
        return;
    }
    let mut owners: FxHashMap<u32, Span> = FxHashMap::default();
    for (number, span) in facts.of::<Uses>().filter_map(|uses| uses.subprogram) {
        let first = *owners.entry(number).or_insert(span);
        if first != span && checker.view.node_kind(number) == Some(NodeKind::DISubprogram) {
            let message =
                format_args!("the subprogram '!{number}' describes another function already");
            if let Some(report) = warn(checker, &DEBUG_INFO_LOCATION, span, message) {
                report.related(first, "first attached here");
            }
        }
    }
}

fn report_version(checker: &Checker, version: Option<(Span, u128)>, first_debug_info: Span) {
    if let Some((span, _)) = version {
        let message = format_args!("the version of debug info is not {VERSION}, so LLVM drops it");
        let (title, value) =
            (format_args!("Change the version to {VERSION}"), format_args!("i32 {VERSION}"));
        checker.report(&DEBUG_INFO_VERSION, span, message).fix_by_replacing(
            Safety::Optional,
            title,
            span,
            value,
        );
    } else if !checker.is_fragment() {
        let message =
            format_args!("the module has no '{VERSION_FLAG}' flag, so LLVM drops its debug info");
        let title = format_args!("Add the '{VERSION_FLAG}' flag");
        checker.report(&DEBUG_INFO_VERSION, first_debug_info, message).fix(
            Safety::Optional,
            title,
            add_version,
        );
    }
}

fn add_version(editor: &mut Editor) -> Option<()> {
    let number = editor.fresh_node()?;
    editor.add_to_named(module_flags::NAME, number)?;
    editor.append_entities(format!("!{number} = !{{i32 2, !\"{VERSION_FLAG}\", i32 {VERSION}}}"))
}

fn references(view: &View, number: u32, mut visit: impl FnMut(u32)) {
    let mut visit = |operand: &MetadataOperand| {
        if let Metadata::Reference(number) = operand.value {
            visit(number);
        }
    };
    view.node(number)
        .iter()
        .flat_map(|node| &node.operands)
        .for_each(|operand| operand.walk(&mut visit));
}

/// The nodes that are still in use once debug info is dropped. They are few.
fn kept_nodes(view: &View, uses: &[&Uses]) -> FxHashSet<u32> {
    let mut kept = FxHashSet::default();
    let mut pending: Vec<u32> = uses.iter().flat_map(|uses| &uses.kept).copied().collect();
    while let Some(number) = pending.pop() {
        if kept.insert(number) {
            references(view, number, |next| pending.push(next));
        }
    }
    collect_loop_nodes(view, uses.iter().copied(), &mut kept);
    kept
}

/// Adds to `nodes` those reachable from `!llvm.loop` without passing through a location.
pub fn collect_loop_nodes<'a>(
    view: &View,
    uses: impl Iterator<Item = &'a Uses>,
    nodes: &mut FxHashSet<u32>,
) {
    let mut pending: Vec<u32> = uses.flat_map(|uses| &uses.loops).copied().collect();
    while let Some(number) = pending.pop() {
        if view.node_kind(number) != Some(NodeKind::DILocation) && nodes.insert(number) {
            references(view, number, |next| pending.push(next));
        }
    }
}

/// The `referrers` unreachable from debug info. At the search limit, all are treated as used.
fn unused_among(
    view: &View,
    uses: &[&Uses],
    referrers: impl Iterator<Item = Referrer>,
) -> FxHashSet<Referrer> {
    let mut sought: FxHashSet<Referrer> = referrers.collect();
    let is_ignored = sought.remove(&Referrer::Ignored);
    sought.remove(&Referrer::Dropped);
    for &root in uses.iter().flat_map(|uses| &uses.shallow) {
        if sought.is_empty() {
            break;
        }
        sought.remove(&Referrer::Node(root));
        references(view, root, |next| _ = sought.remove(&Referrer::Node(next)));
    }
    let mut roots = uses.iter().flat_map(|uses| uses.dropped.iter().chain(&uses.loops)).copied();
    let (mut seen, mut pending) = (FxHashSet::default(), VecDeque::new());
    while !sought.is_empty()
        && let Some(number) = pending.pop_front().or_else(|| roots.next())
    {
        if seen.len() > MAX_DEBUG_SEARCH {
            sought.clear();
        } else if seen.insert(number) {
            sought.remove(&Referrer::Node(number));
            references(view, number, |next| pending.push_back(next));
        }
    }
    sought.extend(is_ignored.then_some(Referrer::Ignored));
    sought
}

fn add_translation_fix(checker: &Checker, report: &Report, error: &NodeError) {
    if let Some(translation) = error.translation {
        translation.add_fix(checker, report.mark_versions_named(), error.span);
    }
}
