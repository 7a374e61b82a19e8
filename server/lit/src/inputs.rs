//! Follows the modules of a test through pipes and files to the tools that read them.

use rustc_hash::FxHashMap;

use crate::limits::{MAX_JOINED_MODULES, MAX_SED_SUBSTITUTIONS};
use crate::programs::{is_interpreter, is_ir_tool, is_text_consumer, is_text_filter};
use crate::shell::Stage;
use crate::split_file::{Part, find_by_path, is_test_path};
use crate::{Command, Script, sed};

/// What happens to a module's text before a tool reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Transform<'a> {
    /// With no program, the text is unchanged.
    Sed(Vec<sed::Program<'a>>),
    /// It is unchanged, but completed by other text or by `-allow-incomplete-ir`.
    Joined,
    Unknown,
}

impl Transform<'_> {
    pub const NONE: Self = Self::Sed(Vec::new());
}

/// What a command requires of the module that it reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Requirement {
    Verifies,
    /// As with `-disable-verify`.
    Parses,
    /// As with `not llvm-as`.
    IsRejected,
    /// No tool that parses IR reads this output of `sed`.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Read<'a> {
    /// The index of the `split-file` part, or 0 in a test without parts.
    pub module: usize,
    pub transform: Transform<'a>,
    pub requirement: Requirement,
    pub command: &'a Command,
    pub stage: &'a Stage,
}

/// The contents of a file or a pipe.
#[derive(Clone)]
struct Stream<'a> {
    modules: Vec<usize>,
    transform: Transform<'a>,
    /// The reads by the `sed` or the unknown program that wrote this. They are retracted if that
    /// turns out to be a preprocessor for a later command.
    tentative_reads: std::ops::Range<usize>,
}

impl<'a> Stream<'a> {
    fn new(modules: Vec<usize>, transform: Transform<'a>) -> Self {
        Self { modules, transform, tentative_reads: 0..0 }
    }

    /// Text that is not from the test's modules.
    fn create_foreign() -> Self {
        Self::new(Vec::new(), Transform::NONE)
    }

    fn join(mut streams: Vec<Self>) -> Self {
        if streams.len() <= 1 {
            return streams.pop().unwrap_or_else(Self::create_foreign);
        }
        let is_unchanged = |stream: &Self| {
            stream.modules.is_empty()
                || [Transform::NONE, Transform::Joined].contains(&stream.transform)
        };
        let transform =
            if streams.iter().all(is_unchanged) { Transform::Joined } else { Transform::Unknown };
        let modules = streams.into_iter().flat_map(|stream| stream.modules);
        Self::new(modules.take(MAX_JOINED_MODULES).collect(), transform)
    }
}

/// Every read of a module by a tool, in order. `parts` are those of the test.
pub fn list_reads<'a>(script: &'a Script, parts: &'a [Part]) -> Vec<Read<'a>> {
    let create_source = |module| Stream::new(vec![module], Transform::NONE);
    let names = parts.iter().map(|part| part.name.as_str());
    let files = names.zip((0..).map(create_source)).collect();
    let test = if parts.is_empty() { create_source(0) } else { Stream::create_foreign() };
    let mut flow = DataFlow { test, part_count: parts.len(), files, reads: Vec::new() };
    for command in &script.commands {
        if flow.record_opaque_reads(command) {
            continue;
        }
        for pipeline in &command.pipelines {
            pipeline.iter().fold(None, |piped, stage| flow.run_stage(command, stage, piped));
        }
    }
    flow.reads.into_iter().flatten().collect()
}

struct DataFlow<'a> {
    test: Stream<'a>,
    part_count: usize,
    files: FxHashMap<&'a str, Stream<'a>>,
    /// `None` is a retracted read.
    reads: Vec<Option<Read<'a>>>,
}

impl<'a> DataFlow<'a> {
    fn open(&self, path: &str) -> Stream<'a> {
        let stream =
            if is_test_path(path) { Some(&self.test) } else { find_by_path(&self.files, path) };
        stream.cloned().unwrap_or_else(Stream::create_foreign)
    }

    /// If `command` processes text in a subshell or in a nested script, records that it reads the
    /// modules that it names in an unknown way, and returns `true`.
    fn record_opaque_reads(&mut self, command: &'a Command) -> bool {
        let starts_group = |stage: &Stage| stage.words[0].starts_with(['(', '{']);
        let edits_text = |stage: &Stage| {
            matches!(stage.program().trim_start_matches('('), "cat" | "echo" | "sed")
        };
        let is_opaque = command.stages().any(starts_group) && command.stages().any(edits_text)
            || command
                .stages()
                .any(|stage| matches!(stage.program(), "sh" | "bash") && stage.has_flag("c"));
        for stage in command.stages().filter(|_| is_opaque) {
            let words = stage.words.iter().chain(stage.redirections.iter().map(|(_, path)| path));
            for path in words.flat_map(|word| word.split([' ', '(', ')', ';', '|', '<'])) {
                let stream = Stream::new(self.open(path).modules, Transform::Unknown);
                self.record(&stream, Requirement::Verifies, command, stage);
            }
        }
        is_opaque
    }

    /// The concatenation of `paths`, where `-` or no path is `stdin`.
    fn concatenate(&self, paths: &[&str], stdin: Option<Stream<'a>>) -> Stream<'a> {
        let paths = if paths.is_empty() { &["-"] } else { paths };
        let open = |&path: &&str| if path == "-" { stdin.clone() } else { Some(self.open(path)) };
        let mut streams = Vec::from_iter(paths.iter().filter_map(open));
        if paths.iter().any(|path| path.contains('*')) {
            let parts = (0..self.part_count.min(MAX_JOINED_MODULES)).collect();
            streams.push(Stream::new(parts, Transform::NONE));
        }
        Stream::join(streams)
    }

    /// Returns what the stage writes to the pipe after it.
    fn run_stage(
        &mut self,
        command: &'a Command,
        stage: &'a Stage,
        piped: Option<Stream<'a>>,
    ) -> Option<Stream<'a>> {
        let stdin = stage.find_redirection(&["<"]).map(|path| self.open(path)).or(piped);
        let mut output_path = stage.find_output_path();
        let arguments = stage.arguments().iter().map(String::as_str);
        let is_operand = |&word: &&str| word == "-" || !word.starts_with('-');
        let mut paths =
            Vec::from_iter(arguments.filter(is_operand).filter(|&it| Some(it) != output_path));
        let mut output = match stage.program() {
            "cat" => self.concatenate(&paths, stdin),
            "cp" | "mv" => {
                output_path = paths.pop();
                self.concatenate(&paths[..paths.len().min(1)], None)
            }
            "tee" => {
                let stream = self.concatenate(&[], stdin);
                self.files.extend(paths.into_iter().map(|path| (path, stream.clone())));
                stream
            }
            "echo" | "printf" => Stream::create_foreign(),
            "sed" | "gsed" => {
                let arguments = sed::Arguments::parse(stage.arguments());
                let mut stream = self.concatenate(&arguments.paths, stdin);
                match &mut stream.transform {
                    Transform::Sed(programs) if programs.len() < MAX_SED_SUBSTITUTIONS => {
                        programs.push(arguments.program);
                    }
                    transform => *transform = Transform::Unknown,
                }
                if arguments.is_in_place {
                    output_path = arguments.paths.last().copied();
                }
                if matches!(stream.transform, Transform::Sed(_)) {
                    self.reads[stream.tentative_reads].fill(None);
                    stream.tentative_reads =
                        self.reads.len()..self.reads.len() + stream.modules.len();
                }
                self.record(&stream, Requirement::Nothing, command, stage);
                stream
            }
            program if is_text_consumer(program) => Stream::create_foreign(),
            _ => {
                let inputs = paths.iter().map(|path| self.open(path)).chain(stdin);
                let inputs = inputs.filter(|input| !input.modules.is_empty()).collect();
                self.run_tool(command, stage, inputs)
            }
        };
        let Some(path) = output_path else { return Some(output) };
        if stage.find_redirection(&[">>", "1>>"]).is_some() {
            output = Stream::join(vec![self.open(path), output]);
        }
        self.files.insert(path, output);
        None
    }

    /// Returns the output of a program that is not a simple file utility.
    fn run_tool(
        &mut self,
        command: &'a Command,
        stage: &'a Stage,
        mut inputs: Vec<Stream<'a>>,
    ) -> Stream<'a> {
        let (program, first_read) = (stage.program(), self.reads.len());
        let is_filter = is_text_filter(program) || program.contains("clang") && stage.has_flag("E");
        let is_ir_tool = is_ir_tool(program) && !is_filter;
        // A script or a suite's substitution may preprocess its input and then parse it.
        if is_interpreter(program)
            || program.starts_with('%') && !is_ir_tool && !program.contains("llvm")
        {
            let stream = Stream::new(Stream::join(inputs).modules, Transform::Unknown);
            self.record(&stream, Requirement::Verifies, command, stage);
            return stream;
        }
        // A thin link reads only the summaries of its inputs.
        let skips_verification = stage.has_flag("disable-verify")
            || program == "llvm-dis"
            || stage.arguments().iter().any(|word| word.ends_with("-thinlto-action=thinlink"));
        let requirement = match stage.is_negated() {
            _ if is_filter => None,
            true => is_ir_tool.then_some(Requirement::IsRejected),
            false if skips_verification => Some(Requirement::Parses),
            false => Some(Requirement::Verifies),
        };
        for input in &mut inputs {
            if stage.has_flag("split-input-file") {
                input.transform = Transform::Unknown;
            } else if input.transform == Transform::NONE && stage.has_flag("allow-incomplete-ir") {
                input.transform = Transform::Joined;
            }
            if is_ir_tool {
                self.reads[input.tentative_reads.clone()].fill(None);
            }
            if let Some(requirement) = requirement {
                self.record(input, requirement, command, stage);
            }
        }
        if requirement == Some(Requirement::Parses) {
            Stream::join(inputs)
        } else if is_ir_tool || program.starts_with("llvm-") {
            Stream::create_foreign()
        } else {
            let stream = Stream::new(Stream::join(inputs).modules, Transform::Unknown);
            Stream { tentative_reads: first_read..self.reads.len(), ..stream }
        }
    }

    fn record(
        &mut self,
        stream: &Stream<'a>,
        requirement: Requirement,
        command: &'a Command,
        stage: &'a Stage,
    ) {
        self.reads.extend(stream.modules.iter().map(|&module| {
            Some(Read { module, transform: stream.transform.clone(), requirement, command, stage })
        }));
    }
}
