use llvet_ir::limits::{
    MAX_GROUP_ATTRIBUTES, MAX_GROUP_DEFINITIONS, MAX_INTEGER_DIGITS, MAX_TYPE_DEPTH,
};
use llvet_syntax::limits::MAX_NESTING;
use llvet_test_support::StressInput;
use llvet_verify::limits::{MAX_DIAGNOSTICS, MAX_MESSAGE_BYTES};

use crate::project::{Project, Run};

fn check(name: &str, count: usize) -> Run {
    Project::new(&[("a.ll", &StressInput::named(name).text(count))]).run("check --format concise")
}

#[test]
fn past_a_limit_one_error_names_it() {
    let nesting = MAX_NESTING.into();
    for (name, limit, count) in [
        ("nested arrays", nesting, 200_000),
        ("nested function types", nesting, 5_000),
        ("nested constant expressions", nesting, 5_000),
        ("nested metadata", nesting, 5_000),
        ("chain of structs", MAX_TYPE_DEPTH, MAX_TYPE_DEPTH + 2),
        ("attributes", MAX_GROUP_ATTRIBUTES, MAX_GROUP_ATTRIBUTES + 1),
        ("one group defined often", MAX_GROUP_DEFINITIONS, 2 * MAX_GROUP_DEFINITIONS),
    ] {
        let run = check(name, count);
        assert_eq!((run.code, run.stdout.lines().count()), (1, 1), "{name}: {run:?}");
        assert!(run.stdout.contains(&format!("more than {limit} ")), "{name}: {run:?}");
    }
}

#[test]
fn excess_errors_are_truncated() {
    let output = check("one global defined often", 3 * MAX_DIAGNOSTICS).stdout;
    assert_eq!(output.lines().count(), MAX_DIAGNOSTICS + 1);
    assert!(output.lines().last().unwrap().contains(&format!("limit is {MAX_DIAGNOSTICS}")));
}

#[test]
fn a_message_that_quotes_a_huge_type_is_truncated() {
    let output = check("wide type in many messages", 10_000).stdout;
    assert!(output.ends_with("…\n") && output.len() < 2 * MAX_MESSAGE_BYTES, "{output}");
}

#[test]
fn the_low_bits_of_an_overlong_integer_are_right() {
    let text = format!("@g = global i8 -1{}300", "0".repeat(3 * MAX_INTEGER_DIGITS));
    let output = Project::new(&[("a.ll", &text)]).run("check --format concise").stdout;
    assert!(output.contains("truncates it to -44"), "{output}");
}

#[test]
fn large_valid_modules_are_accepted() {
    for name in ["chain of blocks", "phi", "switch", "chain of aliases", "chain of nodes"] {
        let run = check(name, 10_000);
        assert_eq!((run.code, &*run.stdout), (0, ""), "{name}");
    }
}

/// The counts are just within the limit on nesting, where recursion goes deepest.
#[test]
fn no_pathological_input_crashes_a_command() {
    let project = Project::new(&[]);
    for input in StressInput::all() {
        let divisor = if input.name.starts_with("nested") { 1..=3 } else { 20..=20 };
        for count in divisor.map(|divisor| usize::from(MAX_NESTING) / divisor - 10) {
            project.write(&format!("{} {count}.ll", input.name), input.text(count));
        }
    }
    for command in ["check", "fmt --check", "fix --unsafe"] {
        assert_eq!(project.run(command).code, 1, "{command}");
    }
}
