//! Classifies the programs in `RUN` lines by name.

/// Programs that read text or no file, and whose output is not passed on as IR.
const TEXT_CONSUMERS: &[&str] = &[
    "FileCheck",
    "cd",
    "chmod",
    "cmp",
    "count",
    "diff",
    "export",
    "ls",
    "mkdir",
    "rm",
    "split-file",
    "test",
    "touch",
    "true",
    "wc",
];
/// Programs whose output llvet cannot predict from their input.
const TEXT_FILTERS: &[&str] = &[
    "awk", "cpp", "cut", "egrep", "envsubst", "fgrep", "grep", "head", "m4", "sort", "tail", "tr",
    "uniq",
];
/// A program with one of these words in its name parses and verifies IR.
const IR_TOOL_WORDS: &[&str] = &[
    "as",
    "clang",
    "clangxx",
    "extract",
    "flang",
    "link",
    "llc",
    "lli",
    "opt",
    "reduce",
    "translate",
    "uselistorder",
];
/// LLVM's tools that are not named `llvm-…`.
const LLVM_TOOLS: &[&str] = &[
    "FileCheck",
    "bugpoint",
    "clang",
    "clang++",
    "count",
    "dsymutil",
    "ld.lld",
    "llc",
    "lld",
    "lli",
    "llubi",
    "not",
    "obj2yaml",
    "opt",
    "split-file",
    "verify-uselistorder",
    "yaml2obj",
];

/// Whether `program`, such as `opt-22` or `%llc_dwarf`, parses and verifies IR.
pub fn is_ir_tool(program: &str) -> bool {
    program.split(|it: char| !it.is_ascii_alphabetic()).any(|word| IR_TOOL_WORDS.contains(&word))
}

/// Whether `program` is the plain name of a tool in LLVM's `bin` directory.
pub fn is_llvm_tool(program: &str) -> bool {
    program.starts_with("llvm-") || LLVM_TOOLS.contains(&program)
}

pub fn is_text_consumer(program: &str) -> bool {
    TEXT_CONSUMERS.contains(&program) || is_filecheck(program)
}

pub fn is_text_filter(program: &str) -> bool {
    TEXT_FILTERS.contains(&program) || is_interpreter(program)
}

pub fn is_interpreter(program: &str) -> bool {
    matches!(program, "bash" | "perl" | "sh")
        || program.contains("python")
        || program.ends_with(".py")
}

/// Also for a wrapper or a substitution, such as `%FileCheck`.
pub fn is_filecheck(program: &str) -> bool {
    program.as_bytes().windows(9).any(|it| it.eq_ignore_ascii_case(b"filecheck"))
}
