//! The modules of a lit test, as the tools in its `RUN` lines read them.

use bstr::ByteSlice;
use itertools::Itertools;
use llvet_lit::inputs::{Read, Requirement, Transform, list_reads};
use llvet_lit::limits::MAX_SED_GROWTH;
use llvet_lit::lines::find_first_line_start;
use llvet_lit::shell::Stage;
use llvet_lit::split_file::Part;
use llvet_lit::{Command, Script, is_llvm_tool, sed};
use llvet_syntax::{Kind, starts_entity, tokens};
use llvet_verify::counted;

use super::DocumentKind;
use super::expected_errors::Expectation;
use super::layout::{Heading, Layout, Scope, SectionRange};
use super::rewrite::Rewrite;
use super::section::Expansion;
use super::tool_layout::find_tool_triple;
use super::unchecked::{Omission, find_ir_line};

/// How many different `sed` scripts of a module are tried.
const MAX_TRIED_SCRIPTS: usize = 16;

/// The layout, and for each section its text if `sed` makes it. `None` if the file is neither a
/// test nor the input of another test's `split-file`.
pub(super) fn lay_out(
    text: &[u8],
    script: &Script,
    parts: &[Part],
) -> Option<(Layout, Vec<Option<Expansion>>)> {
    let is_module = |part: &Part| part.name.ends_with(".ll") && !part.name.contains(' ');
    let preamble = parts
        .first()
        .and_then(|it| find_ir_line(text, find_first_line_start(text)..it.heading.start));
    if !script.is_test() && (preamble.is_some() || !parts.iter().any(is_module)) {
        return None;
    }
    let mut layout = Layout::whole(text, DocumentKind::Test);
    let mut reads = list_reads(script, parts).into_iter().into_group_map_by(|read| read.module);
    let mut modules =
        Vec::from_iter(layout.parts.pop().filter(|_| parts.is_empty()).map(|it| (0, it)));
    let message = "this resembles IR but is not checked: it precedes the first 'split-file' part";
    layout.omissions.extend(preamble.map(|line| (line, message.to_owned())));
    for (index, part) in parts.iter().enumerate() {
        if is_module(part) {
            let heading = Heading { range: part.heading.clone(), title: part.name.clone() };
            modules
                .push((index, SectionRange::new(Some(heading), part.body.clone(), Scope::Module)));
        } else if find_ir_line(text, part.body.clone()).is_some() {
            let message = "this part resembles IR but is not checked: it is not named 'NAME.ll'";
            layout.omissions.push((part.heading.clone(), message.into()));
        }
    }
    let mut expansions = Vec::new();
    for (index, mut section) in modules {
        let reads = reads.remove(&index).unwrap_or_default();
        if reads.is_empty()
            && parts.is_empty()
            && let Some(command) = find_other_input(script)
        {
            section.expectation.is_input_unknown = true;
            let message = "the module is not checked: the RUN lines parse another file instead";
            layout.omissions.push((command.range.clone(), message.into()));
            layout.parts.push(section);
            break;
        }
        // Whether a joined or unknown input can be checked depends on the module's code.
        layout.is_volatile |= reads.iter().any(|read| read.transform == Transform::Joined);
        let (expansion, omission) = apply_reads(&text[section.range.clone()], &mut section, reads);
        layout.is_volatile |= section.expectation.is_input_unknown;
        layout.parts.push(section);
        layout.omissions.extend(omission);
        expansions.push(expansion);
    }
    Some((layout, expansions))
}

/// A command that gives a file beside the test to one of LLVM's tools. The test's own IR then only
/// documents that file, as for old bitcode.
fn find_other_input(script: &Script) -> Option<&Command> {
    let reads_sibling = |stage: &Stage| {
        let mut words =
            stage.arguments().iter().map(String::as_str).chain(stage.find_redirection(&["<"]));
        is_llvm_tool(stage.program())
            && stage.program() != "FileCheck"
            && !stage.is_negated()
            && words.any(|word| ["%s.", "%S/", "%p/"].iter().any(|start| word.starts_with(start)))
    };
    script.commands.iter().find(|command| command.stages().any(reads_sibling))
}

/// Selects the variant of `module` to check, and sets the scope and the expectation of `section`.
fn apply_reads(
    module: &[u8],
    section: &mut SectionRange,
    mut reads: Vec<Read>,
) -> (Option<Expansion>, Option<Omission>) {
    if reads.iter().any(|read| read.requirement != Requirement::Nothing) {
        reads.retain(|read| read.requirement != Requirement::Nothing);
    }
    let candidates = reads.iter().sorted_by_key(|read| {
        let rank = match &read.transform {
            Transform::Sed(programs) => usize::from(programs.is_empty()),
            Transform::Joined | Transform::Unknown => 2,
        };
        (read.requirement == Requirement::IsRejected, rank)
    });
    let mut transforms = candidates.map(|read| &read.transform).dedup().take(MAX_TRIED_SCRIPTS);
    let selected = transforms.find_map(|transform| match transform {
        Transform::Sed(programs) if programs.is_empty() => Some((transform, None)),
        Transform::Sed(programs) => Some((transform, Some(expand(module, programs)?))),
        Transform::Joined => has_only_whole_entities(module).then_some((transform, None)),
        Transform::Unknown => None,
    });
    let Some((transform, expansion)) = selected else {
        section.expectation.is_input_unknown = !reads.is_empty();
        let message =
            "the module is not checked: llvet cannot tell what this command makes of its text";
        return (None, reads.first().map(|read| (read.command.range.clone(), message.into())));
    };
    let (same, other): (Vec<_>, Vec<_>) =
        reads.iter().partition(|read| read.transform == *transform);
    section.expectation = Expectation::new(same.iter().map(|read| read.requirement));
    section.tool_triple = find_tool_triple(same.iter().map(|read| read.stage));
    let omission = if *transform == Transform::Joined {
        section.scope = Scope::Functions;
        let message =
            "this command completes the module, so names that it does not define are not checked";
        Some((same[0].command.range.clone(), message.into()))
    } else {
        let is_template =
            |read: &&Read| matches!(&read.transform, Transform::Sed(it) if !it.is_empty());
        let commands = Vec::from_iter(
            other.into_iter().filter(is_template).map(|it| &it.command.range).dedup(),
        );
        let lines = counted(commands.len(), "RUN line");
        let checked = if expansion.is_some() { "the first script's" } else { "the file as it is" };
        let message = format!("the output of 'sed' is not checked for {lines}, only {checked}");
        commands.first().map(|&range| (range.clone(), message))
    };
    (expansion, omission)
}

fn expand(module: &[u8], programs: &[sed::Program]) -> Option<Expansion> {
    let mut budget = module.len() * MAX_SED_GROWTH;
    let mut expansion = Expansion { text: module.to_vec(), steps: Vec::new() };
    for substitution in sed::compile(programs, module)? {
        let replacements = substitution.list_replacements(&expansion.text, &mut budget)?;
        let (text, step) = Rewrite::apply(&expansion.text, replacements);
        expansion.text = text;
        expansion.steps.push(step);
    }
    Some(expansion)
}

/// Whether `text` neither starts nor ends inside a function.
fn has_only_whole_entities(text: &[u8]) -> bool {
    let mut code =
        tokens(text, 0..text.len() as u32).filter(|it| it.kind != Kind::Comment).peekable();
    let first_line =
        code.peek().and_then(|token| text[token.range.start as usize..].lines().next());
    let depth = code.try_fold(0_usize, |depth, token| match token.text(text) {
        b"{" | b"!{" | b"<{" => Some(depth + 1),
        b"}" | b"}>" => depth.checked_sub(1),
        _ => Some(depth),
    });
    first_line.is_none_or(starts_entity) && depth == Some(0)
}
