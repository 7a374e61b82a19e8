//! Finds the `split-file` parts that a test passes to `llvm-link` together.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Script;
use crate::limits::MAX_LINK_COMMANDS;
use crate::shell::Stage;
use crate::split_file::find_by_path;

/// With one of these, `llvm-link` resolves symbols by other rules.
const UNSUPPORTED_FLAGS: [&str; 4] = ["override", "only-needed", "internalize", "import"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinkCommand {
    /// Indices of parts, in the order of linking.
    pub inputs: Vec<usize>,
    /// `not` runs it, so it must fail.
    pub is_negated: bool,
}

/// `parts` has the name and the index of each part. The output of `llvm-as` stands for its input.
pub fn find_link_commands<'a>(
    script: &'a Script,
    parts: impl Iterator<Item = (&'a str, usize)>,
) -> Vec<LinkCommand> {
    if script.stages().all(|stage| stage.program() != "llvm-link") {
        return Vec::new();
    }
    // `None` is a file that another tool has written.
    let mut files: FxHashMap<&str, Option<usize>> =
        parts.map(|(name, index)| (name, Some(index))).collect();
    let convert = |stage: &'a Stage| {
        let output = stage.find_output_path();
        let paths =
            stage.arguments().iter().map(String::as_str).chain(stage.find_redirection(&["<"]));
        let paths = paths.filter(|&path| Some(path) != output);
        let inputs = paths.filter_map(|path| *find_by_path(&files, path)?).collect_vec();
        if let Some(output) = output {
            files.insert(output, inputs.first().copied().filter(|_| stage.program() == "llvm-as"));
        }
        let is_plain_link = stage.program() == "llvm-link"
            && !stage.list_flags().any(|flag| UNSUPPORTED_FLAGS.contains(&flag));
        (is_plain_link && inputs.len() > 1)
            .then(|| LinkCommand { inputs, is_negated: stage.is_negated() })
    };
    script.stages().filter_map(convert).unique().take(MAX_LINK_COMMANDS).collect()
}
