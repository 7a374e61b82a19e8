//! Calls that pass their arguments otherwise than the callee receives them.
//!
//! Each mismatch is recorded as a fact, so that all calls with the same one share a diagnostic.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use llvet_edit::Editor;
use llvet_ir::AttributeKind::{
    Align, ByRef, ByVal, InAlloca, InReg, Preallocated, SignExt, StructRet, ZeroExt,
};
use llvet_ir::{
    Attribute, AttributeLists, Call, CallingConvention, Function, Global, Name, Span,
    find_attribute,
};
use llvet_lower::LoweredBody;
use llvet_verify::rules::{CALL_MISMATCH, is_callable};
use llvet_verify::{Checker, Facts, Rule, Safety, Severity};
use rustc_hash::FxHasher;

use super::reporter::Reporter;
use super::summary::CallSummary;

pub static ABI_MISMATCH: Rule = Rule {
    name: "abi-mismatch",
    severity: Severity::Warning,
    summary: "A call and its callee differ in `sret`, `byval`, `signext`, `zeroext` or `inreg`.",
    explanation: "These attributes select how an argument is passed, so every call must repeat them, as \
        it must `byref`, `inalloca` and `preallocated`. Several calls with the same mismatch share \
        one warning on the callee. Where compilers insert a call of a runtime function such as \
        `putchar` or `__muldc3`, they omit some attributes on one side, so that is exempt.",
    wrong: "declare void @g(ptr byval(i64))\n\ndefine void @f(ptr %p) {\n  call void @g(ptr %p)\n  ret void\n}\n",
    right: "declare void @g(ptr byval(i64))\n\ndefine void @f(ptr %p) {\n  call void @g(ptr byval(i64) %p)\n  ret void\n}\n",
};

/// Prefixes of the runtime functions that compilers insert calls of. Passes put an extension on the
/// declaration only, and clang puts attributes on the call only.
const RUNTIME_PREFIXES: &str =
    "__ _Block_ llvm_ objc_ omp_ putc fputc memchr memrchr memccpy strchr strrchr ldexp";

/// A difference between one call and its callee.
struct Mismatch {
    rule: &'static Rule,
    callee: Name,
    /// The index of the argument; `None` for the calling convention.
    argument_index: Option<usize>,
    span: Span,
    /// What the call does, as a verb in its base form and the rest of the clause.
    verb: &'static str,
    clause: String,
    /// The title of the fix, and the text that it puts at a span of the call.
    fix: Option<(String, Span, String)>,
}

fn is_runtime_function(global: &Global) -> bool {
    RUNTIME_PREFIXES.split(' ').any(|prefix| global.name.bytes().starts_with(prefix.as_bytes()))
}

fn is_abi_attribute(attribute: &&Attribute) -> bool {
    matches!(
        attribute.kind,
        StructRet | ByVal | ByRef | InAlloca | Preallocated | SignExt | ZeroExt | InReg
    )
}

/// Equal for two lists whose first `count` parameters have the same ABI attributes in the same order.
pub fn hash_attributes(attributes: &AttributeLists, count: usize) -> u64 {
    let mut hasher = FxHasher::default();
    for index in 0..count {
        for attribute in attributes.parameter(index).iter().filter(is_abi_attribute) {
            (index + 1, attribute.kind, attribute.ty().map(|it| it.value)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Records the mismatches of one function's calls. It lowers the body only if a summary differs.
pub struct MismatchFinder<'a> {
    reporter: &'a Reporter<'a>,
    body: Option<Arc<LoweredBody>>,
}

impl<'a> MismatchFinder<'a> {
    pub fn new(reporter: &'a Reporter<'a>) -> Self {
        Self { reporter, body: None }
    }

    fn find_call(&mut self, summary: &CallSummary) -> Option<Call<'_>> {
        if self.body.is_none() {
            self.body = self.reporter.view.body(self.reporter.global);
        }
        let body = self.body.as_ref()?;
        body[body.instruction_at(summary.start)?].as_call()
    }

    pub fn check_convention(
        &mut self,
        summary: &CallSummary,
        global: &Global,
        function: &Function,
    ) {
        let (used, declared) = (summary.convention, function.calling_convention());
        // On ARM, the `arm_` conventions are the target's variants of the C convention.
        let is_c = |it: CallingConvention| it.0 == 0 || it.keyword().starts_with("arm_");
        if used == declared || (is_c(used) && is_c(declared)) {
            return;
        }
        let checker = self.reporter.checker;
        let Some(call) = self.find_call(summary) else { return };
        let text = function.convention.map_or_default(|it| checker.view.text(it.span).to_string());
        let (fix_span, text) = match call.details.convention {
            Some(convention) => (convention.span, text),
            None => {
                let opcode = call.instruction.opcode_span();
                let flag = call.instruction.flags.last().filter(|it| it.span.start > opcode.start);
                (flag.map_or(opcode, |flag| flag.span).after(), format!(" {text}"))
            }
        };
        checker.record(Mismatch {
            rule: &CALL_MISMATCH,
            callee: global.name.clone(),
            argument_index: None,
            span: call.details.convention.map_or(call.callee.span, |it| it.span),
            verb: "use",
            clause: format!("'{used}', but '@{}' is declared with '{declared}'", global.name),
            fix: (is_callable(checker, declared) && !summary.is_musttail)
                .then(|| (format!("Call it with '{declared}'"), fix_span, text)),
        });
    }

    pub fn check_attributes(
        &mut self,
        summary: &CallSummary,
        global: &Global,
        function: &Function,
    ) {
        if summary.abi_hash == hash_attributes(&function.attributes, function.parameters.len()) {
            return;
        }
        let checker = self.reporter.checker;
        let Some(call) = self.find_call(summary) else { return };
        for index in 0..function.parameters.len().min(call.arguments.len()) {
            if let Some(mismatch) = compare_argument(checker, call, index, global, function) {
                checker.record(mismatch);
            }
        }
    }
}

fn compare_argument(
    checker: &Checker,
    call: Call,
    index: usize,
    global: &Global,
    function: &Function,
) -> Option<Mismatch> {
    let (view, argument) = (checker.view, &call.arguments[index]);
    let (passed, declared) =
        (call.details.attributes.parameter(index), function.attributes.parameter(index));
    let get_size = |it: &Attribute| view.target_layout(it.ty()?.value).map(|layout| layout.size);
    let find_unmatched = |list: &'_ [Attribute], other: &[Attribute]| {
        let is_unmatched = |it: &Attribute| {
            find_attribute(other, it.kind).is_none_or(|other| get_size(it) != get_size(other))
        };
        list.iter().position(|it| is_abi_attribute(&it) && is_unmatched(it))
    };
    let extra = find_unmatched(passed, declared).map(|it| &passed[it]);
    let missing = find_unmatched(declared, passed).map(|it| &declared[it]);
    let describe = |it: &Attribute| format!("'{}'", view.text(it.span));
    let (usage, declaration, fix) = match (extra, missing) {
        (None, None) => return None,
        (None, Some(Attribute { kind: SignExt | ZeroExt, .. })) | (Some(_), None)
            if is_runtime_function(global) =>
        {
            return None;
        }
        (None, Some(missing)) => {
            let alignment = find_attribute(declared, Align)
                .filter(|_| missing.kind == ByVal && find_attribute(passed, Align).is_none());
            let text =
                [missing].into_iter().chain(alignment).map(|it| view.text(it.span)).join(" ");
            let fix = (format!("Add '{text}'"), argument.span.before(), text + " ");
            (format!("without {}", describe(missing)), "with it".into(), fix)
        }
        (Some(extra), None) => {
            let fix = (format!("Remove {}", describe(extra)), extra.span, String::new());
            (format!("with {}", describe(extra)), "without it".into(), fix)
        }
        (Some(extra), Some(missing)) => {
            let fix = (
                format!("Change to {}", describe(missing)),
                extra.span,
                view.text(missing.span).to_string(),
            );
            (format!("with {}", describe(extra)), format!("with {}", describe(missing)), fix)
        }
    };
    Some(Mismatch {
        rule: &ABI_MISMATCH,
        callee: global.name.clone(),
        argument_index: Some(index),
        span: extra.map_or(argument.full_span(), |it| it.span),
        verb: "pass",
        clause: format!(
            "argument {} {usage}, but '@{}' is declared {declaration}",
            index + 1,
            global.name
        ),
        fix: Some(fix),
    })
}

pub fn report_mismatches(checker: &Checker, facts: &Facts) {
    let mismatches = facts.of::<Mismatch>().sorted_by(|left, right| left.clause.cmp(&right.clause));
    for group in mismatches.as_slice().chunk_by(|left, right| left.clause == right.clause) {
        report_group(checker, group);
    }
}

fn report_group(checker: &Checker, group: &[&Mismatch]) -> Option<()> {
    let Mismatch { rule, callee, argument_index, span, verb, clause, .. } = group[0];
    let global = checker.view.global(callee)?;
    let function = global.function()?;
    let declaration = match argument_index {
        Some(index) => function.parameters.get(*index)?.span,
        None => function.convention.map_or(global.name_span, |it| it.span),
    };
    let report = match group.len() {
        1 => {
            let suffix = if verb.ends_with('s') { "es" } else { "s" };
            checker.report(rule, *span, format_args!("this call {verb}{suffix} {clause}"))
        }
        count => checker.report(rule, declaration, format_args!("{count} calls {verb} {clause}")),
    };
    match group {
        [_] => _ = report.related(declaration, "declared here"),
        _ => group.iter().for_each(|it| _ = report.related(it.span, "called here")),
    }
    let mut fixes = group.iter().filter_map(|it| it.fix.as_ref()).peekable();
    let (title, ..) = fixes.peek().copied()?;
    report.fix(Safety::Unsafe, title, |editor| {
        fixes.try_for_each(|(_, span, text)| edit(editor, *span, text))
    });
    Some(())
}

fn edit(editor: &mut Editor, span: Span, text: &str) -> Option<()> {
    if text.is_empty() { editor.delete_word(span) } else { editor.replace(span, text) }
}
