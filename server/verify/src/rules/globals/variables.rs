//! What a global variable can hold.

use llvet_ir::{AggregateKind, Feature, Global, TypeKind, Value};

use crate::rules::stop::Checked;
use crate::rules::types::sized::{Needed, require_size};
use crate::{Checker, Rule, Severity};

pub static VARIABLE_TYPE: Rule = Rule {
    name: "variable-type",
    severity: Severity::Error,
    summary: "A global variable has a type that cannot be laid out in an object file.",
    explanation: "Its size must be known before the program runs, which rules out scalable vectors. \
        Functions, labels, tokens and most target types cannot be held either. A variable that \
        points to a function is a `ptr`.",
    wrong: "@g = external global <vscale x 4 x i32>\n",
    right: "@g = external global <4 x i32>\n",
};

pub fn check_type(checker: &Checker, global: &Global, is_defined: bool) -> Checked {
    use TypeKind::*;
    let (value_type, version) = (global.value_type.as_ref(), checker.version());
    let (ty, traits) = (value_type.value, checker.view.traits(value_type.value));
    // The constant rules reject every other value of an opaque type.
    let has_no_fields = || {
        let is_empty = |value: &Value| matches!(value, Value::Aggregate(AggregateKind::Struct, fields) if fields.is_empty());
        global.operands().any(|initializer| is_empty(&initializer.value))
    };
    let message = match (ty.kind(), traits.non_global_component) {
        // No constant has these types, which has been reported.
        (Function { .. } | Label, _) if is_defined => return Ok(()),
        (Function { .. } | Label | Void | Metadata | Token | X86Amx, _) => {
            format!("a variable cannot hold '{ty}'")
        }
        _ if traits.is_scalable => {
            format!("a variable cannot hold '{ty}', whose size is not known until run time")
        }
        (_, Some(component))
            if component == ty || version.has(Feature::NestedGlobalTargetTypes) =>
        {
            format!("a variable cannot hold the target type '{component}'")
        }
        _ if is_defined
            && version.has(Feature::SizedInitializers)
            && (has_no_fields() || !checker.view.is_opaque_at(ty, value_type.span)) =>
        {
            require_size(checker, value_type, Needed::AtTheEnd)?;
            return check_size_limit(checker, global);
        }
        _ => return check_size_limit(checker, global),
    };
    checker.report(&VARIABLE_TYPE, value_type.span, message).stop()
}

/// The size of a variable in bytes must fit in an index of its address space.
fn check_size_limit(checker: &Checker, global: &Global) -> Checked {
    let (view, ty) = (checker.view, global.value_type.as_ref());
    if checker.version().has(Feature::VariableSizeLimit)
        && let Some(space) = global.ty.address_space()
        && let index_bits @ ..64 = view.data_layout().pointer(space).index_bits
        // A saturated size is not the one that LLVM computes.
        && let Some(layout) = view.layout(ty.value).filter(|layout| layout.size < u64::MAX)
        && layout.size >> index_bits != 0
    {
        let message = format_args!(
            "a variable of {} bytes does not fit in address space {space}, whose index has {index_bits} bits",
            layout.size
        );
        return checker.report(&VARIABLE_TYPE, ty.span, message).stop();
    }
    Ok(())
}
