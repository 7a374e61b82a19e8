//! Files that are not one module: llvet's result against that of `llvm-as` on the parts.

use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use llvet_ide::{Document, Section};
use llvet_verify::{Diagnostic, Severity};

use super::TestCase;
use super::tools::pipe;
use crate::llvm::{AssemblerResult, tool};

/// Ways to make `opt` dump, the first for half of the files.
const DUMPS: [&str; 6] = [
    "-print-after-all",
    "-print-before-all -print-pass-numbers",
    "-print-after-all -debug-pass-manager",
    "-print-after=indvars -print-module-scope",
    "-print-after=indvars -print-loop-func-scope",
    "-print-changed",
];
/// Passes on modules, call graphs, functions and loops.
const PASSES: &str = "-passes=globalopt,cgscc(inline,function-attrs),function(sroa,loop(loop-rotate,indvars),simplifycfg)";

pub fn check_test(case: &mut TestCase) -> Result<()> {
    let document = Document::new(&case.text, &case.settings);
    let directory = tempfile::tempdir()?;
    let (file, parts) = (directory.path().join("test.ll"), directory.path().join("parts"));
    std::fs::write(&file, &case.text)?;
    Command::new(tool("split-file", case.settings.version)).args([&file, &parts]).output()?;
    for section in document.sections() {
        let (check, text) = match section.heading() {
            Some(heading) => (
                "a split-file part gets llvm-as's result",
                std::fs::read(parts.join(&heading.title)).ok(),
            ),
            None => ("a sed template gets llvm-as's result", through_sed(&case.text)?),
        };
        let Some(text) = text else { continue };
        let (assembler_result, error) = (case.assembler.check(&text)?, first_error(section));
        if assembler_result != AssemblerResult::Crash {
            case.record(check, assembler_result.is_accepted() == error.is_none(), || {
                let title = section.heading().map_or("", |heading| &heading.title);
                let ours = error.map_or("nothing".into(), |error| error.message);
                format!("{title}: llvm-as {assembler_result}; llvet finds {ours}")
            });
        }
    }
    Ok(())
}

fn first_error(section: &Section) -> Option<Diagnostic> {
    section.analysis().diagnostics().into_iter().find(|it| it.severity == Severity::Error)
}

/// The output of GNU sed for the test's first `RUN: sed … %s`, parsed independently of llvet. The
/// sandbox keeps a script from running commands or accessing files.
fn through_sed(text: &[u8]) -> Result<Option<Vec<u8>>> {
    let source = String::from_utf8_lossy(text);
    let commands = source.lines().filter_map(|line| Some(line.split_once("RUN:")?.1));
    let joined = itertools::join(commands, "\n").replace("\\\n", " ");
    let mut commands = joined.lines().filter_map(shlex::split);
    let sed_arguments = commands.find_map(|words| {
        let start = words.iter().position(|word| word == "sed")?;
        let end = words[start..].iter().position(|word| word.starts_with(['|', '>']));
        let (stage, arguments) = (&words[..end.map_or(words.len(), |it| start + it)], start + 1);
        stage.iter().any(|word| word.ends_with("%s")).then(|| stage[arguments..].to_vec())
    });
    let is_side_effect_free =
        |word: &String| !word.starts_with('-') || ["-e", "-E", "-r"].contains(&&**word);
    let Some(arguments) = sed_arguments.filter(|words| words.iter().all(is_side_effect_free))
    else {
        return Ok(None);
    };
    let arguments = arguments.iter().filter(|word| !word.ends_with("%s") && *word != "<");
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let mut command = Command::new("sed");
    command.arg("--sandbox").args(arguments.map(|word| word.replace("%%", "%"))).arg(file.path());
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(Some(output.stdout))
}

/// A real dump of the module triggers no error.
pub fn check_dump(case: &mut TestCase) -> Result<()> {
    if pipe(case, &["opt", "-disable-output", PASSES], &case.text)?.is_none() {
        return Ok(());
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &case.text)?;
    let option = DUMPS.get(case.random.usize(..2 * (DUMPS.len() - 1))).unwrap_or(&DUMPS[0]);
    let mut command = Command::new(tool("opt", case.settings.version));
    let dump = command
        .args(["-disable-output", PASSES])
        .args(option.split(' '))
        .arg(file.path())
        .output()?
        .stderr;
    if !dump.contains_str("*** IR Dump") {
        return Ok(());
    }
    let diagnostics = Document::new(&dump, &case.settings).diagnostics();
    let error = diagnostics.into_iter().find(|it| it.severity == Severity::Error);
    case.record("a dump of passes has no error", error.is_none(), || {
        let Diagnostic { message, range, .. } = error.expect("there is one");
        let rest = String::from_utf8_lossy(&dump[range.start..]);
        format!("{option}: {message} at {:?}", rest.lines().next().unwrap_or_default())
    });
    Ok(())
}
