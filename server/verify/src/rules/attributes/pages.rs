//! The rules on attributes, with their pages in the manual.

use crate::{Rule, Severity};

pub static UNKNOWN: Rule = Rule {
    name: "unknown-attribute",
    severity: Severity::Error,
    summary: "A word is in the position of an attribute, but this version has no such attribute.",
    explanation: "It is misspelt, or it was added in a later version. Attributes of your own are \
        written in quotes, as `\"key\"` or `\"key\"=\"value\"`.",
    wrong: "declare void @f() nounwnd\n",
    right: "declare void @f() nounwind\n",
};

pub static ARGUMENTS: Rule = Rule {
    name: "attribute-arguments",
    severity: Severity::Error,
    summary: "An attribute's arguments are missing, malformed or out of range.",
    explanation: "Each attribute has one way to write its arguments, which the message shows. \
        Inside `attributes #0 = { … }` the two alignments are written `align=8` and \
        `alignstack=8`.",
    wrong: "declare void @f(ptr byval)\n",
    right: "declare void @f(ptr byval(i32))\n",
};

pub static POSITION: Rule = Rule {
    name: "attribute-place",
    severity: Severity::Error,
    summary: "An attribute is in a position where it does not apply.",
    explanation: "A result's attributes come before the result type, a parameter's after its \
        type, and a function's after the parameter list. Some are only for calls, for intrinsics, \
        or for one parameter of a function.",
    wrong: "declare nounwind void @f()\n",
    right: "declare void @f() nounwind\n",
};

pub static TYPE: Rule = Rule {
    name: "attribute-type",
    severity: Severity::Error,
    summary: "An attribute is not valid for the type that it describes.",
    explanation: "`nonnull` and `noalias` describe pointers, `zeroext` and `range` integers, and \
        `nofpclass` floating-point values. The type in `byval` and its like must have a size.",
    wrong: "declare void @f(i64 nonnull)\n",
    right: "declare void @f(ptr nonnull)\n",
};

pub static CONFLICT: Rule = Rule {
    name: "attribute-conflict",
    severity: Severity::Error,
    summary: "Attributes contradict each other, or one lacks another that it needs.",
    explanation: "A value is not both `zeroext` and `signext`, nor a function both `noinline` and \
        `alwaysinline`. `optnone` needs `noinline`. The attributes of a group count as if they \
        were written on each function or call that names it.",
    wrong: "declare void @f() optnone\n",
    right: "declare void @f() noinline optnone\n",
};

pub static VALUE: Rule = Rule {
    name: "attribute-value",
    severity: Severity::Error,
    summary: "A string attribute that LLVM knows has a value that it does not accept.",
    explanation: "Most string attributes may hold anything. A few, such as `\"frame-pointer\"` and \
        `\"target-features\"`, are checked.",
    wrong: "declare void @f() \"frame-pointer\"=\"yes\"\n",
    right: "declare void @f() \"frame-pointer\"=\"all\"\n",
};

pub static SUPERSEDED: Rule = Rule {
    name: "superseded-attribute",
    severity: Severity::Hint,
    summary: "An attribute has a newer spelling.",
    explanation: "Since LLVM 16, `readnone`, `argmemonly` and their like on a function are upgraded to \
        `memory(…)`. Since LLVM 21, `nocapture` is upgraded to `captures(none)`. The meaning is the \
        same.",
    wrong: "declare void @f() readonly\n",
    right: "declare void @f() memory(read)\n",
};
