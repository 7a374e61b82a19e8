//! Runs the files in `fixtures/` and the examples of each rule.
//! `FIXTURE=phi` runs only the files with `phi` in their path. `UPDATE_EXPECT=1` writes the markers
//! of existing annotations; it never adds or removes an annotation.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use itertools::Itertools;
use llvet_lint::{LINTS, is_unused_code, rules};
use llvet_verify::fixture::{Annotation, Case, Marker, cases};
use llvet_verify::{Analysis, Fix, Lints, Safety, Settings, apply_edits, fix_all};

const MARKER_HELP: &str = "\
An expected diagnostic is a comment on its own line, with a marker under its span:
  ret i32 %x
;         ^^ error: [undefined-local] part of the message
To have the marker written, put `; error: [rule]` at the end of the line and run this test with
UPDATE_EXPECT=1. docs/development.md has the markers for column 0, empty and multi-line spans.";

/// Lints run only on a module that expects one, or whose name contains `lint`. Unused code is
/// reported only if the name starts with `unused:`.
fn analyse(case: &Case) -> Analysis {
    let is_lint = |name| llvet_verify::rules().all(|rule| rule.name != name);
    let has_lints = case.name.contains("lint") || case.expected.iter().any(|it| is_lint(it.rule));
    let lints = if has_lints { LINTS } else { Lints::default() };
    let reports_unused = case.name.starts_with("unused:");
    let settings = Settings { version: case.version, lints, reports_unused, ..Settings::default() };
    Analysis::new(case.text.as_bytes(), &settings)
}

/// For each annotation the span of the diagnostic that it matches, and the unmatched diagnostics
/// with their lines in the file.
fn match_annotations(case: &Case) -> (Vec<Option<Marker>>, Vec<(usize, String)>) {
    let diagnostics = analyse(case).diagnostics();
    let mut unmatched = Vec::from_iter(diagnostics.iter().map(|diagnostic| {
        let line = case.text[..diagnostic.range.start].matches('\n').count();
        (line, Marker::from_range(&case.text, diagnostic.range.clone()), diagnostic)
    }));
    let mut markers = vec![None; case.expected.len()];
    // The most specific annotations match first: those with the exact span, and a long message.
    let annotations =
        case.expected.iter().enumerate().sorted_by_key(|it| Reverse(it.1.message.len()));
    for (needs_exact_span, (index, expected)) in
        [true, false].into_iter().cartesian_product(annotations)
    {
        let position = unmatched.iter().position(|&(line, marker, actual)| {
            (line, actual.severity, actual.rule.name)
                == (expected.line, expected.severity, expected.rule)
                && actual.message.contains(expected.message)
                && (!needs_exact_span || expected.marker == Some(marker))
        });
        markers[index] = markers[index].or_else(|| Some(unmatched.remove(position?).1));
    }
    let unexpected = unmatched.into_iter().map(|(line, marker, actual)| {
        let file_line = case.file_lines.get(line).copied().unwrap_or(case.line);
        let (severity, rule) = (actual.severity, actual.rule.name);
        (file_line, format!("unexpected\n{marker} {severity}: [{rule}] {}", actual.message))
    });
    (markers, unexpected.collect())
}

/// The differences between the annotations and the diagnostics, with their lines in the file.
fn find_mismatches(case: &Case) -> Vec<(usize, String)> {
    let (markers, mut mismatches) = match_annotations(case);
    for (expected, actual) in case.expected.iter().zip(markers) {
        let Annotation { severity, rule, message, .. } = expected;
        let description = match actual {
            None => format!("missing {severity}: [{rule}] {message}"),
            Some(_) if actual == expected.marker => continue,
            Some(marker) => format!(
                "the marker is missing or differs from the span\n{}\n{}",
                get_line(case, expected.line),
                expected.format_with(marker)
            ),
        };
        mismatches.push((expected.file_line, description));
    }
    mismatches
}

fn get_line<'a>(case: &'a Case, line: usize) -> &'a str {
    case.text.lines().nth(line).unwrap()
}

/// Returns `file` with the actual span in each annotation, unless one on its line has no match.
fn update_markers(file: &str) -> String {
    let mut replacements = BTreeMap::new();
    for case in cases(file) {
        let annotations = Vec::from_iter(case.expected.iter().zip(match_annotations(&case).0));
        for group in annotations.chunk_by(|left, right| left.0.file_line == right.0.file_line) {
            let Annotation { line, file_line, marker, .. } = *group[0].0;
            let code = marker.is_none().then(|| Some(get_line(&case, line).to_owned()));
            let comments = group.iter().map(|&(it, actual)| Some(it.format_with(actual?)));
            if let Some(lines) = code.into_iter().chain(comments).collect::<Option<Vec<_>>>() {
                replacements.insert(file_line, lines.join("\n"));
            }
        }
    }
    let lines = file.lines().zip(1..);
    lines
        .flat_map(|(line, number)| [replacements.get(&number).map_or(line, String::as_str), "\n"])
        .collect()
}

fn list_fixes(case: &Case) -> Vec<Fix> {
    analyse(case).fixes(0..case.text.len()).into_iter().flat_map(|(_, fixes)| fixes).collect()
}

fn wrong_fix(before: &Case, after: &Case) -> Option<String> {
    let fixed = if let Some(title) = after.name.strip_prefix("fixed: ") {
        let available = list_fixes(before);
        let Some(fix) = available.iter().find(|fix| fix.title == title) else {
            return Some(format!(
                "no such fix among {:?}",
                Vec::from_iter(available.iter().map(|fix| &fix.title))
            ));
        };
        apply_edits(before.text.as_bytes(), &fix.edits)
    } else {
        fix_all(&analyse(before), Safety::Unsafe).text
    };
    let fixed = String::from_utf8(fixed).unwrap();
    (fixed.trim_end() != after.text.trim_end()).then(|| format!("the fix gives:\n{fixed}"))
}

#[test]
fn fixtures_trigger_their_annotations_and_fixes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let filter = std::env::var("FIXTURE").unwrap_or_default();
    let (mut count, mut failures) = (0, String::new());
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        if !name.ends_with(".ll") || !name.contains(&filter) {
            continue;
        }
        let mut file = std::fs::read_to_string(&path).unwrap();
        if std::env::var_os("UPDATE_EXPECT").is_some() {
            file = update_markers(&file);
            std::fs::write(&path, &file).unwrap();
        }
        let cases = cases(&file);
        let mut before = &cases[0];
        for case in &cases {
            count += 1;
            for (line, mismatch) in find_mismatches(case) {
                writeln!(failures, "{name}:{line}: LLVM {}: {mismatch}", case.version).unwrap();
            }
            if case.name.starts_with("no fix")
                && let Some(fix) = list_fixes(case).first()
            {
                writeln!(failures, "{name}:{}: '{}' is offered", case.line, fix.title).unwrap();
            }
            if case.name != "fixed" && !case.name.starts_with("fixed: ") {
                before = case;
            } else if let Some(failure) = wrong_fix(before, case) {
                writeln!(failures, "{name}:{}: LLVM {}: {failure}", case.line, case.version)
                    .unwrap();
            }
        }
    }
    assert!(count > 0, "no fixture's path contains {filter:?}");
    assert!(failures.is_empty(), "\n{failures}\n{MARKER_HELP}");
}

#[test]
fn rule_examples_are_wrong_and_right() {
    let list_diagnostics = |text: &str, lints, reports_unused| {
        let settings = Settings { lints, reports_unused, ..Settings::default() };
        let diagnostics = Analysis::new(text.as_bytes(), &settings).diagnostics();
        Vec::from_iter(
            diagnostics.iter().map(|diagnostic| (diagnostic.rule.name, diagnostic.severity)),
        )
    };
    let mut failures = String::new();
    // The rules about files and link groups are run by the tests of `Document`.
    let is_about_modules = |rule| {
        !llvet_verify::rules::filecheck::RULE_GROUP.rules.contains(&rule)
            && !llvet_verify::rules::file::RULE_GROUP.rules.contains(&rule)
            && !llvet_lint::link::RULES.contains(&rule)
    };
    for rule in rules().filter(|&rule| !rule.wrong.is_empty() && is_about_modules(rule)) {
        let is_lint = !llvet_verify::rules().contains(&rule);
        let lints = if is_lint { LINTS } else { Lints::default() };
        let [wrong, right] = [rule.wrong, rule.right]
            .map(|text| list_diagnostics(text, lints, is_unused_code(rule.name)));
        if !wrong.contains(&(rule.name, rule.severity)) || !right.is_empty() {
            writeln!(failures, "{}: wrong triggers {wrong:?}, right triggers {right:?}", rule.name)
                .unwrap();
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

#[test]
fn a_module_past_the_size_limit_is_not_faded() {
    let settings = Settings { lints: LINTS, reports_unused: true, ..Settings::default() };
    for (padding, expected_count) in [(3 << 20, 1), (4 << 20, 0)] {
        let text =
            format!("define void @f() {{\n%a = alloca i8\nret void\n}}\n;{}", " ".repeat(padding));
        assert_eq!(Analysis::new(text.as_bytes(), &settings).diagnostics().len(), expected_count);
    }
}

#[test]
fn rule_names_are_unique() {
    let mut names = Vec::from_iter(rules().map(|rule| rule.name));
    names.sort_unstable();
    assert_eq!(names.array_windows().find(|[a, b]| a == b), None);
}

/// This is not a fixture, because the result of `llvm-as` depends on its heap layout.
#[test]
fn jumptable_on_a_call_is_a_warning() {
    let file = ";--- call\ndefine void @f() {\n  \
        call void @f() jumptable\n\
        ;                ^^^^^^^^^ warning: [attribute-place] by chance\n  ret void\n}\n";
    assert_eq!(find_mismatches(&cases(file)[0]), []);
}

#[test]
fn a_wrong_or_missing_marker_fails_until_it_is_updated() {
    let create_file = |annotation: &str| {
        format!(
            ";--- f llvm=22\ndefine i32 @f() {{\n  ret i32 %x{annotation} error: [undefined-local]\n}}\n"
        )
    };
    let expected = create_file("\n;         ^^");
    assert_eq!(find_mismatches(&cases(&expected)[0]), []);
    for annotation in [" ;", "\n;         ^", "\n;        ^^^", "\n; 10..+1:12"] {
        let file = create_file(annotation);
        assert_eq!(find_mismatches(&cases(&file)[0]).len(), 1, "{file}");
        assert_eq!(update_markers(&file), expected);
    }
}
