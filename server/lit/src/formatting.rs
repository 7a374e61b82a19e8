//! Whether a lit test depends on how its own text is laid out, so that formatting could break it.

use bstr::ByteSlice;

use crate::Script;
use crate::shell::Stage;

/// Programs that read a file as text rather than as IR.
const TEXT_TOOLS: &[&str] = &[
    "awk",
    "bash",
    "cat",
    "cksum",
    "cmp",
    "cp",
    "cut",
    "diff",
    "egrep",
    "fgrep",
    "grep",
    "head",
    "ln",
    "md5sum",
    "od",
    "perl",
    "sed",
    "sh",
    "sha256sum",
    "sort",
    "tail",
    "tr",
    "uniq",
    "wc",
];

pub fn depends_on_layout(text: &[u8], script: &Script) -> bool {
    // The output of `split-file` is the test's own text too.
    let is_split = script.stages().any(|stage| stage.program() == "split-file");
    let is_own_text = |word: &str| word.contains("%s") || is_split && word.ends_with(".ll");
    let is_sensitive = |stage| expects_failure(stage) || reads_as_text(stage, &is_own_text);
    script.is_test() && (script.stages().any(is_sensitive) || text.contains_str("@LINE"))
}

/// LLVM's parser prints the line and column of an error, and echoes the source line.
fn expects_failure(stage: &Stage) -> bool {
    stage.is_negated() && !stage.program().ends_with("grep") && stage.program() != "FileCheck"
}

fn reads_as_text(stage: &Stage, is_own_text: &impl Fn(&str) -> bool) -> bool {
    let arguments = stage.arguments();
    let is_stdin_own_text = stage.find_redirection(&["<"]).is_some_and(is_own_text);
    let reads_own_text = is_stdin_own_text || arguments.iter().any(|word| is_own_text(word));
    match stage.program() {
        "FileCheck" => {
            let is_input_flag = |word: &str| word.trim_start_matches('-').starts_with("input-file");
            let is_separate = |[flag, path]: &[String; 2]| {
                is_input_flag(flag) && !flag.contains('=') && is_own_text(path)
            };
            is_stdin_own_text
                || arguments.array_windows().any(is_separate)
                || arguments.iter().any(|word| is_input_flag(word) && is_own_text(word))
        }
        "sed" => {
            let is_plumbing = |word: &str| word == "-e" || word.contains('%');
            reads_own_text
                && !arguments.iter().all(|it| is_plumbing(it) || it.split(';').all(replaces_word))
        }
        script if script.contains("python") || script.contains("update_") => reads_own_text,
        program => reads_own_text && TEXT_TOOLS.contains(&program),
    }
}

/// Whether a `sed` script replaces a plain word, which no change of whitespace affects.
fn replaces_word(script: &str) -> bool {
    let is_word = |pattern: &str| pattern.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    matches!(script.split('/').collect::<Vec<_>>()[..], ["s", pattern, _, "g" | ""] if is_word(pattern))
}
