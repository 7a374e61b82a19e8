//! The Static Analysis Results Interchange Format, version 2.1.0.

use std::cmp::Reverse;
use std::path::Path;

use itertools::Itertools;
use llvet_ide::Markup;
use llvet_verify::{Rule, Severity};
use serde_json::{Value, json};

use super::located::{Label, LocatedDiagnostic};
use crate::cli::failures::Failures;
use crate::cli::{Status, tell};
use crate::plain_text::without_links;

/// GitHub's code scanning rejects a run with more results.
const MAX_RESULTS: usize = 25_000;

/// Results are ordered by severity. If some are omitted, standard error says so too.
pub fn create_log(diagnostics: &[&LocatedDiagnostic], failures: &Failures) -> Value {
    let by_severity = diagnostics.iter().copied().sorted_by_key(|it| Reverse(it.severity));
    let results = by_severity.take(MAX_RESULTS).collect_vec();
    let rules = llvet_lint::rules().filter(|rule| results.iter().any(|it| it.rule == rule.name));
    let mut notifications =
        Vec::from_iter(failures.list_messages().map(|text| create_notification("error", text)));
    if results.len() < diagnostics.len() {
        let text = format!(
            "the SARIF log has only the {MAX_RESULTS} most severe of {} results, which is GitHub's limit",
            diagnostics.len()
        );
        tell(format_args!("warning: {text}"));
        notifications.push(create_notification("warning", &text));
    }
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "llvet",
                "version": crate::VERSION,
                "rules": Value::from_iter(rules.map(describe_rule)),
            } },
            "invocations": [{
                "executionSuccessful": failures.get_status() == Status::Clean,
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(results.iter().copied().map(create_result)),
        }],
    })
}

fn create_notification(level: &str, text: &str) -> Value {
    json!({ "level": level, "message": create_message(text) })
}

fn describe_rule(rule: &Rule) -> Value {
    let mut description = Markup::default();
    description.paragraph(rule.explanation);
    let mut help = description.clone();
    help.fact("More on this rule", [format!("llvet explain {}", rule.name)]);
    json!({
        "id": rule.name,
        "shortDescription": create_message(rule.summary),
        "fullDescription": create_message(&description.plain()),
        "help": { "text": escape_braces(&help.plain()), "markdown": escape_braces(&help.markdown()) },
        "defaultConfiguration": { "level": get_level(rule.severity) },
    })
}

fn create_result(diagnostic: &LocatedDiagnostic) -> Value {
    let location = |label: &Label| {
        let uri = crate::uri::from_path(Path::new(label.path.as_ref().unwrap_or(&diagnostic.path)));
        let region = json!({
            "startLine": label.line,
            "startColumn": label.column,
            "endLine": label.end_line,
            "endColumn": label.end_column,
        });
        json!({ "artifactLocation": { "uri": uri }, "region": region })
    };
    let related = diagnostic.related.iter().enumerate().map(|(id, label)| {
        json!({ "id": id, "physicalLocation": location(label), "message": create_message(&label.message) })
    });
    json!({
        "ruleId": diagnostic.rule,
        "level": get_level(diagnostic.severity),
        "message": create_message(&diagnostic.main.message),
        "locations": [{ "physicalLocation": location(&diagnostic.main) }],
        "relatedLocations": Value::from_iter(related),
    })
}

fn get_level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    }
}

fn create_message(text: &str) -> Value {
    json!({ "text": escape_braces(&without_links(text)) })
}

/// A single brace delimits a placeholder, such as `{0}`.
fn escape_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[test]
fn every_rule_has_descriptions_within_the_length_limit_of_github() {
    for rule in llvet_lint::rules() {
        let descriptor = describe_rule(rule);
        for key in ["shortDescription", "fullDescription"] {
            let length = descriptor[key]["text"].as_str().unwrap().chars().count();
            assert!((1..=1024).contains(&length), "{key} of {} has length {length}", rule.name);
        }
    }
}
