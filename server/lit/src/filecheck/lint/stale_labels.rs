//! Labels that name a function which the file does not have, and which no pass would create.

use std::cell::OnceCell;
use std::ops::Range;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::{Problem, ProblemKind, Problems, Repair};
use crate::filecheck::{Checks, Directive, DirectiveKind, Invocation};
use crate::lines::{find_line_at, list_lines};
use crate::shell::Stage;
use crate::split_file::is_test_path;

/// Passes and pass managers that define no function, except clones whose names contain a `.`.
const NON_DEFINING_PASSES: &str = "adce aggressive-instcombine always-inline argpromotion bdce cgscc \
    consthoist constraint-elimination correlated-propagation dce deadargelim default div-rem-pairs dse \
    early-cse float2int function function-attrs globaldce globalopt gvn gvn-hoist gvn-sink indvars \
    infer-address-spaces infer-alignment inline instcombine instsimplify ipsccp jump-threading lcssa \
    licm load-store-vectorizer loop loop-deletion loop-distribute loop-flatten loop-fusion loop-idiom \
    loop-interchange loop-mssa loop-reduce loop-rotate loop-simplify loop-simplifycfg loop-sink \
    loop-unroll loop-vectorize lower-switch mem2reg memcpyopt mergeicmps mldst-motion module \
    nary-reassociate newgvn reassociate require scalarizer sccp simple-loop-unswitch simplifycfg sink \
    slp-vectorizer slsr sroa structurizecfg tailcallelim vector-combine verify";

/// With a flag that starts with one of these, `llc` prints something other than assembly.
const NON_ASSEMBLY_FLAGS: [&str; 6] =
    ["debug", "filetype", "print", "run-pass", "stop-", "pass-remarks"];

/// The starts of labels that `llc` itself defines, besides those with a `.` or an uppercase initial.
const GENERATED_LABELS: [&str; 8] =
    ["_OUTLINED_", "lCPI", "lJTI", "ltmp", "lxray_", "xray_", "func_", "tmp"];

/// For how many labels that name no global exactly the names are searched.
const MAX_SEARCHES: usize = 256;

/// The global that each line of `text` defines or declares, without `@` and quotes.
pub fn list_defined_names(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    list_lines(text).filter_map(|(line_start, line)| {
        let code = line.trim_ascii_start();
        // In a header of several lines, the name may follow the return type on a later line.
        let is_header =
            || !code.starts_with(b";") && !code.starts_with(b"%") && !code.contains_str("call ");
        let start = is_header().then(|| line.find_byte(b'@'))?? + 1;
        let (start, length) = match line[start..].strip_prefix(b"\"") {
            Some(quoted) => (start + 1, quoted.find_byte(b'"')?),
            None => (start, measure_symbol(&line[start..])),
        };
        let is_definition = code.starts_with(b"@") || line[start + length..].contains(&b'(');
        is_definition.then_some(line_start + start..line_start + start + length)
    })
}

fn measure_symbol(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(byte)).count()
}

struct Globals<'a> {
    /// In order.
    ranges: Vec<Range<usize>>,
    names: FxHashSet<&'a [u8]>,
}

pub(super) struct LabelChecker<'a, 'b> {
    checks: &'b Checks<'a>,
    globals: OnceCell<Globals<'a>>,
    search_count: usize,
}

impl<'a, 'b> LabelChecker<'a, 'b> {
    pub fn new(checks: &'b Checks<'a>) -> Self {
        Self { checks, globals: OnceCell::new(), search_count: 0 }
    }

    pub fn check(&mut self, invocation: &Invocation, checked: &[usize], problems: &mut Problems) {
        let checks = self.checks;
        let ([stage], true) = (invocation.producers, invocation.reads_pipe) else { return };
        let Some(output) = classify_output(stage) else { return };
        let labels = checked.iter().map(|&index| &checks.directives[index]);
        let labels =
            Vec::from_iter(labels.filter(|directive| directive.kind == DirectiveKind::Label));
        for (range, is_whole_name) in
            labels.iter().filter_map(|it| output.parse_label(checks.text, &it.pattern))
        {
            let globals = self.globals.get_or_init(|| {
                let ranges = Vec::from_iter(list_defined_names(checks.text));
                Globals { names: ranges.iter().map(|range| checks.slice(range)).collect(), ranges }
            });
            let name = checks.slice(&range);
            let unmangled =
                name.strip_prefix(b"_").filter(|_| output == Output::Assembly).unwrap_or(name);
            if globals.names.contains(name) || globals.names.contains(unmangled) {
                continue;
            }
            self.search_count += 1;
            let could_match = |global: &&[u8]| match output {
                // Splitting a coroutine defines functions with plain names.
                Output::Ir => {
                    !is_whole_name && global.starts_with(name) || global.starts_with(b"llvm.coro.")
                }
                // A target may add a prefix or a suffix, and the label may match only the end.
                Output::Assembly => {
                    global.contains_str(unmangled)
                        || name.strip_prefix(*global).is_some_and(|it| it.starts_with(b"_"))
                        || name
                            .strip_suffix(*global)
                            .is_some_and(|it| it.len() <= 2 && it.ends_with(b"_"))
                }
            };
            if self.search_count > MAX_SEARCHES || globals.names.iter().any(could_match) {
                continue;
            }
            let function =
                find_adjacent_function(checks.text, globals, &range).filter(|function| {
                    let name = checks.slice(function);
                    let names_it = |label: &&Directive| {
                        !label.pattern.contains(&range.start)
                            && checks.slice(&label.pattern).contains_str(name)
                    };
                    !labels.iter().any(names_it)
                });
            // Assembly has other labels too, so only the lack of one for a function is evidence.
            if output == Output::Ir || function.is_some() {
                problems.add(report_stale_label(checks, range, function));
            }
        }
    }
}

/// The name of the function whose `define` line only comments separate from `label`.
fn find_adjacent_function(
    text: &[u8],
    globals: &Globals,
    label: &Range<usize>,
) -> Option<Range<usize>> {
    let next = globals.ranges.partition_point(|global| global.start < label.start);
    let mut neighbors = globals.ranges[next.saturating_sub(1)..].iter().take(2).cloned();
    neighbors.find(|name| {
        let line = find_line_at(text, name.start);
        let between = if line.end < label.start {
            line.end..label.start
        } else {
            label.end.min(line.start)..line.start
        };
        let is_comment = |line: &[u8]| matches!(line.trim_ascii_start(), [] | [b';', ..]);
        text[line].starts_with(b"define") && text[between].lines().skip(1).all(is_comment)
    })
}

/// `function` is the name that the label at `range` should probably have.
fn report_stale_label(
    checks: &Checks,
    range: Range<usize>,
    function: Option<Range<usize>>,
) -> Problem {
    let name = checks.slice(&range).as_bstr();
    let message = format!("this label cannot match: the file has no function '@{name}'");
    let repair = function.as_ref().map(|function| {
        let text = checks.slice(function).to_str_lossy().into_owned();
        Repair::create_replacement(range.clone(), text, false)
    });
    let related = function.map(|function| (function, "no label names this function".into()));
    Problem { related, repair, ..Problem::new(ProblemKind::StaleLabel, range, message) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Output {
    Ir,
    Assembly,
}

impl Output {
    /// The range of the function name in a label's `pattern`, and whether the name must end there.
    fn parse_label(self, text: &[u8], pattern: &Range<usize>) -> Option<(Range<usize>, bool)> {
        let source = &text[pattern.clone()];
        let start = match self {
            Self::Ir if source.starts_with(b"@") || source.starts_with(b"define") => {
                source.find_byte(b'@')? + 1
            }
            Self::Ir => return None,
            Self::Assembly => 0,
        };
        // The update script writes `define {{[^@]+}}@name`.
        let start = if source[..start].ends_with(b"[^@") {
            start + source[start..].find_byte(b'@')? + 1
        } else {
            start
        };
        let (name, rest) = source[start..].split_at(measure_symbol(&source[start..]));
        let is_generated = name.contains(&b'.')
            || name.starts_with(b"__")
            || !name.iter().any(u8::is_ascii_lowercase);
        let is_label = match self {
            Self::Ir => !rest.starts_with(b"{{") || rest.starts_with(b"{{\\("),
            Self::Assembly => {
                rest == b":"
                    && !name.first()?.is_ascii_uppercase()
                    && !name.contains(&b'$')
                    && !GENERATED_LABELS.iter().any(|it| name.starts_with_str(it))
            }
        };
        let start = pattern.start + start;
        (is_label && !is_generated).then_some((start..start + name.len(), rest.starts_with(b"(")))
    }
}

/// What `stage` prints, if it reads only the test and defines no function with a plain name.
fn classify_output(stage: &Stage) -> Option<Output> {
    let mut words =
        stage.arguments().iter().map(String::as_str).chain(stage.find_redirection(&["<"]));
    let reads_only_test = words.clone().any(is_test_path)
        && words.all(|word| is_test_path(word) || !word.contains(['%', '$']))
        && stage.redirections.iter().all(|(operator, _)| operator == "<");
    match stage.program() {
        _ if !reads_only_test || stage.is_negated() => None,
        "opt" => defines_no_function(stage).then_some(Output::Ir),
        "llc" => {
            let is_other = |flag: &str| NON_ASSEMBLY_FLAGS.iter().any(|it| flag.starts_with(it));
            (!stage.list_flags().any(is_other)).then_some(Output::Assembly)
        }
        _ => None,
    }
}

fn defines_no_function(opt: &Stage) -> bool {
    let arguments = opt.arguments();
    let mut pipelines = arguments.iter().enumerate().filter_map(|(index, word)| {
        match word.trim_start_matches('-').split_once('=') {
            Some(("passes" | "p", pipeline)) => Some(pipeline),
            None if matches!(word.trim_start_matches('-'), "passes" | "p") => {
                arguments.get(index + 1).map(String::as_str)
            }
            _ => None,
        }
    });
    let is_known = |pass: &str| {
        let name = pass.split('<').next().unwrap_or_default().trim();
        name.is_empty() || NON_DEFINING_PASSES.split(' ').any(|known| known == name)
    };
    let is_basic_flag = |flag| {
        matches!(
            flag,
            "S" | "o" | "" | "mtriple" | "mattr" | "mcpu" | "O0" | "O1" | "O2" | "O3" | "Os" | "Oz"
        )
    };
    opt.has_flag("S")
        && match pipelines.next() {
            Some(pipeline) => pipeline.split([',', '(', ')']).all(is_known),
            // Any other flag may be a pass in the legacy syntax.
            None => opt.list_flags().all(is_basic_flag),
        }
}
