//! Rules about the FileCheck directives of a lit test. `llvet_ide::Document` reports them.

use crate::{Rule, RuleGroup, Severity};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &BITCODE_INPUT,
        &INVALID_DIRECTIVE,
        &INVALID_PATTERN,
        &MISSING_CHECKS,
        &MISSPELT,
        &NOT_RUN,
        &STALE_LABEL,
        &UNDEFINED_VARIABLE,
        &UNUSED_PREFIX,
    ],
    ..RuleGroup::EMPTY
};

pub static BITCODE_INPUT: Rule = Rule {
    name: "filecheck-bitcode-input",
    severity: Severity::Warning,
    summary: "`opt` pipes bitcode to FileCheck.",
    explanation: "Without `-S`, a pattern of IR never matches, and a `CHECK-NOT` always passes.",
    wrong: "; RUN: opt < %s | FileCheck %s\n; CHECK: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S < %s | FileCheck %s\n; CHECK: @f\ndeclare void @f()\n",
};

pub static INVALID_DIRECTIVE: Rule = Rule {
    name: "filecheck-invalid-directive",
    severity: Severity::Warning,
    summary: "FileCheck rejects a directive's suffix, whatever the input.",
    explanation: "`-NEXT`, `-SAME` and `-EMPTY` need an earlier directive other than `-NOT` and \
        `-DAG`, with the prefixes of each `RUN` line. `-NOT` cannot be combined with another \
        suffix, and `-COUNT-` takes a positive number.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK-NEXT: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: @f\ndeclare void @f()\n",
};

pub static INVALID_PATTERN: Rule = Rule {
    name: "filecheck-invalid-pattern",
    severity: Severity::Warning,
    summary: "FileCheck rejects a pattern, whatever the input.",
    explanation: "The pattern is empty, has an unclosed `{{` or `[[`, an invalid regular or numeric \
        expression or conflicting definitions of a variable, or is a label with a variable. With \
        `CHECK{LITERAL}:`, braces and brackets are plain text.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK: {{.* @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: {{.*}} @f\ndeclare void @f()\n",
};

pub static MISSING_CHECKS: Rule = Rule {
    name: "filecheck-missing-checks",
    severity: Severity::Warning,
    summary: "No directive has a prefix that a `RUN` line enables.",
    explanation: "FileCheck then fails, unless it has `--allow-unused-prefixes` and another prefix \
        is used. Write or generate the checks, or remove the prefix.",
    wrong: "; RUN: opt -S %s | FileCheck %s --check-prefixes=A,B\n; A: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s --check-prefixes=A\n; A: @f\ndeclare void @f()\n",
};

pub static MISSPELT: Rule = Rule {
    name: "filecheck-misspelt",
    severity: Severity::Warning,
    summary: "A comment is one edit away from a FileCheck directive.",
    explanation: "FileCheck skips whatever is not exactly an enabled prefix, a known suffix and a \
        colon. The test passes, and the line checks nothing. An underscore before the suffix makes \
        FileCheck fail instead.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK: declare\n; CHECK-SMAE: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: declare\n; CHECK-SAME: @f\ndeclare void @f()\n",
};

pub static NOT_RUN: Rule = Rule {
    name: "filecheck-not-run",
    severity: Severity::Warning,
    summary: "The test has `CHECK` lines, but no `RUN` line runs FileCheck.",
    explanation: "The test passes whatever the tool prints.",
    wrong: "; RUN: opt -S %s\n; CHECK: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: @f\ndeclare void @f()\n",
};

pub static STALE_LABEL: Rule = Rule {
    name: "filecheck-stale-label",
    severity: Severity::Warning,
    summary: "A `CHECK-LABEL` names a function that the file does not have.",
    explanation: "The function was probably renamed or deleted. The rule applies only to the output \
        of `llc`, and of `opt` with passes that are known to create no such function.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK-LABEL: @old(\ndeclare void @new()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK-LABEL: @new(\ndeclare void @new()\n",
};

pub static UNDEFINED_VARIABLE: Rule = Rule {
    name: "filecheck-undefined-variable",
    severity: Severity::Warning,
    summary: "A FileCheck pattern uses a variable that nothing has defined.",
    explanation: "With the prefixes of each `RUN` line, an earlier directive or a `-D` option must \
        define it. With `--enable-var-scope`, a label undefines all names without a `$`.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK: [[F]]\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: [[F:@.*]]\ndeclare void @f()\n",
};

pub static UNUSED_PREFIX: Rule = Rule {
    name: "filecheck-unused-prefix",
    severity: Severity::Warning,
    summary: "No `RUN` line enables the prefix of a FileCheck directive.",
    explanation: "Such lines are never checked. Add the prefix to `--check-prefixes`, or delete \
        them. Naming any prefix turns the default one, `CHECK`, off.",
    wrong: "; RUN: opt -S %s | FileCheck %s\n; CHECK: void\n; OPT: @f\ndeclare void @f()\n",
    right: "; RUN: opt -S %s | FileCheck %s\n; CHECK: void\n; CHECK: @f\ndeclare void @f()\n",
};
