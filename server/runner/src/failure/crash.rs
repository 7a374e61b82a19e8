//! Summarizes the report that an LLVM tool prints when it crashes.

use itertools::Itertools;

use super::shorten;

const MAX_FRAMES: usize = 6;

/// Frames that report a crash, rather than cause it.
const HANDLER_FRAMES: [&str; 12] = [
    "PrintStackTrace",
    "SignalHandler",
    "CleanupOnSignal",
    "__restore_rt",
    "_sigtramp",
    "pthread_kill",
    " raise",
    " abort",
    "__assert",
    "report_fatal_error",
    "llvm_unreachable_internal",
    "libc.so",
];

/// The cause, the pass and the top of the stack. `None` if `lines` show no crash.
pub fn describe(lines: &[&str]) -> Option<String> {
    let start = lines
        .iter()
        .position(|it| it.starts_with("Stack dump") || it.starts_with("PLEASE submit"))?;
    let cause = lines[..start].iter().rfind(|line| !line.trim().is_empty());
    // Such as `2.\tRunning pass "gvn" on function "f"`.
    let mut entries = lines[start..].iter().filter_map(|line| line.split_once(".\t"));
    let activity =
        entries.rfind(|(_, entry)| !entry.starts_with("Program arguments")).map(|it| it.1);
    let frames = Vec::from_iter(lines[start..].iter().map(|line| line.trim()).filter(|line| {
        let first = line.split(' ').next().unwrap_or_default();
        first.trim_start_matches('#').parse::<u32>().is_ok() && line.contains(" 0x")
    }));
    let is_handler = |frame: &&str| HANDLER_FRAMES.iter().any(|name| frame.contains(name));
    // Some frames between those of the handler have no symbol.
    let has_symbol = |frame: &&str| frame.contains("::") || frame.contains(" _Z");
    let first_symbol = frames.iter().position(|it| has_symbol(it) && !is_handler(it));
    let handlers = &frames[..first_symbol.unwrap_or(frames.len() / 2)];
    let top = handlers.iter().rposition(is_handler).map_or(0, |index| index + 1);
    let summary =
        cause.map_or("the tool crashed".into(), |it| format!("the tool crashed: {}", shorten(it)));
    let details = activity.into_iter().chain(frames[top..].iter().copied().take(MAX_FRAMES));
    Some([summary].into_iter().chain(details.map(shorten)).join("\n"))
}
