//! Modules that LLVM 15 parses with typed pointers. To all other rules, `i8*` is `ptr`.

mod pointees;

use llvet_ir::{Entity, Feature, Opcode};

use crate::{Checker, Rule, RuleGroup, Scope, Severity};
use pointees::Pointees;

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[&TYPED_POINTER],
    entity: check_entity,
    body: check_body,
    ..RuleGroup::EMPTY
};

static TYPED_POINTER: Rule = Rule {
    name: "typed-pointer",
    severity: Severity::Error,
    summary: "In LLVM 15, a typed pointer is used as a pointer to something else, or beside `ptr`.",
    explanation: "In LLVM 15, the first pointer type in a module decides for all. After one such as `i8*`, \
        pointers differ by what they point to, a `bitcast` must convert between them, and `ptr` \
        is rejected. After a `ptr`, and in all later versions, `i8*` is another spelling of `ptr`.",
    wrong: "",
    right: "",
};

fn check_entity(checker: &Checker, entity: &Entity) {
    if !checker.view.has_typed_pointers() {
        return;
    }
    report_opaque_pointers(checker, entity);
    let mut has_values = false;
    entity.walk_operands(&mut |_| has_values = true);
    if has_values && let Some(typed_entity) = checker.view.module().with_pointees(entity) {
        checker.view.with_pointees(|| Pointees { checker, body: None }.check_entity(typed_entity));
    }
}

fn check_body(checker: &Checker, scope: &Scope) {
    let view = checker.view;
    if !view.has_typed_pointers() {
        return;
    }
    let module = view.module();
    let typed_entity =
        module.entity_at(scope.global.span).and_then(|entity| module.with_pointees(entity));
    let Some(global) = typed_entity.and_then(Entity::global) else { return };
    let Some(function) = global.function() else { return };
    view.with_pointees(|| {
        let body = view.lower_body(function);
        let result = Scope::new(global, function, &body).result_type();
        let pointees = Pointees { checker, body: Some(&body) };
        for instruction in &body.instructions {
            if pointees.check_instruction(instruction).is_some()
                && let (Opcode::Ret, [value]) = (instruction.opcode, &*instruction.operands)
            {
                pointees.expect(value, result, "the function returns");
            }
        }
    });
}

fn report_opaque_pointers(checker: &Checker, entity: &Entity) {
    let (span, version) = (entity.span, checker.version());
    let text = checker.view.module().item_text(span.item);
    let tokens = llvet_syntax::tokens(text, span.start..span.end);
    let mut spans = tokens
        .filter(|token| token.text(text) == b"ptr")
        .map(|token| llvet_ir::Span::new(span.item, token.range));
    let Some(first) = spans.next() else { return };
    let last = Feature::TypedPointers.versions().into_inner().1;
    let message = format_args!(
        "found 'ptr', expected a typed pointer such as 'i8*': LLVM {version} follows the module's \
         first pointer, which is typed; versions after {last} accept both"
    );
    let report = checker.report_for_version(&TYPED_POINTER, first, message);
    spans.for_each(|other| _ = report.related(other, "also here"));
}
