//! Rules about a file rather than a module in it. `llvet_ide::Document` reports them.

use crate::{Rule, RuleGroup, Severity};

pub const RULE_GROUP: RuleGroup = RuleGroup {
    rules: &[
        &NOT_TEXT,
        &DETECTED_VERSION,
        &FLEX_LEXER,
        &UNCHECKED_TEXT,
        &INVALID_SUPPRESSION,
        &UNUSED_SUPPRESSION,
    ],
    ..RuleGroup::EMPTY
};

pub static NOT_TEXT: Rule = Rule {
    name: "not-text",
    severity: Severity::Error,
    summary: "The file is bitcode, UTF-16, binary data or a log with a prefix on each line.",
    explanation: "`llvm-dis` turns bitcode into text. LLVM reads text as bytes, so save it as \
        UTF-8; the `>` of Windows PowerShell writes UTF-16.",
    wrong: "",
    right: "",
};

pub static FLEX_LEXER: Rule = Rule {
    name: "flex-lexer",
    severity: Severity::Hint,
    summary: "The file is a flex lexer, which shares the extension `.ll` with LLVM IR.",
    explanation: "A line such as `%%`, `%{` or `%option` precedes any IR. No command checks or \
        edits the file. Add it to `exclude` in `llvet.toml` to silence this hint.",
    wrong: "",
    right: "",
};

pub static UNCHECKED_TEXT: Rule = Rule {
    name: "unchecked-text",
    severity: Severity::Hint,
    summary: "Text that resembles IR is skipped or only partly checked.",
    explanation: "An error there would go unreported, so the command line prints this hint even \
        though it only counts others. `-print-module-scope` makes a dump hold whole modules, and a \
        `split-file` part is checked if its name ends in `.ll`.",
    wrong: "; RUN: split-file %s %t\n;--- input\ndeclare void @f()\n",
    right: "; RUN: split-file %s %t\n;--- input.ll\ndeclare void @f()\n",
};

pub static INVALID_SUPPRESSION: Rule = Rule {
    name: "invalid-suppression",
    severity: Severity::Warning,
    summary: "A suppression comment is malformed, or names an unknown rule.",
    explanation: "`; llvet: ignore[rule-a, rule-b]` applies to its line, or to the next if it is \
        alone on its line. `; llvet: ignore-file[rule-a]` applies to the whole file.",
    wrong: "declare void @f() ; llvet: ignore[no-such-rule]\n",
    right: "declare void @f() #0 ; llvet: ignore[undefined-attribute-group]\n",
};

pub static UNUSED_SUPPRESSION: Rule = Rule {
    name: "unused-suppression",
    severity: Severity::Hint,
    summary: "A suppression comment names a rule that reports nothing there.",
    explanation: "It could hide a later mistake. A quick fix removes it; `llvet fix` does \
        not, because another LLVM version may need it.",
    wrong: "declare void @f() ; llvet: ignore[undefined-attribute-group]\n",
    right: "declare void @f()\n",
};

pub static DETECTED_VERSION: Rule = Rule {
    name: "detected-version",
    severity: Severity::Hint,
    summary: "The file uses syntax that is newer than its producer's LLVM version.",
    explanation: "A newer tool may have rewritten the file, so llvet checks it against the oldest \
        version that supports its syntax. Select the producer's version, as with `--llvm 19`, to \
        see what that version rejects.",
    wrong: "",
    right: "",
};
