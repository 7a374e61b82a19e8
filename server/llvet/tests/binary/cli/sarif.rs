use serde_json::{Value, json};

use crate::project::Project;
use crate::samples::{UNDEFINED, VALID};

fn parse_run(output: &str) -> Value {
    serde_json::from_str::<Value>(output).unwrap()["runs"][0].take()
}

#[test]
fn braces_in_messages_are_doubled() {
    let project = Project::new(&[("a.ll", "define i8 @f() {\n  ret i8 %\"{0}\"\n}\n")]);
    let run = parse_run(&project.run("check --format sarif").stdout);
    assert!(run["results"][0]["message"]["text"].as_str().unwrap().contains("%\"{{0}}\""), "{run}");
    let help = &run["tool"]["driver"]["rules"][0]["help"];
    let command = format!("llvet explain {}", run["results"][0]["ruleId"].as_str().unwrap());
    assert!(["text", "markdown"].iter().all(|key| help[key].as_str().unwrap().contains(&command)));
    let invocation = json!({ "executionSuccessful": true, "toolExecutionNotifications": [] });
    assert_eq!(run["invocations"], json!([invocation]));
}

#[test]
fn an_unreadable_file_fails_the_invocation() {
    let project = Project::new(&[("a.ll", UNDEFINED)]);
    for command in ["check", "fix"] {
        let output = project.run(&format!("{command} --format sarif a.ll missing.ll"));
        let run = parse_run(&output.stdout);
        assert_eq!((output.code, run["results"].as_array().unwrap().len()), (2, 1));
        let invocation = &run["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        let notification = &invocation["toolExecutionNotifications"][0];
        assert_eq!(notification["level"], "error");
        let text = notification["message"]["text"].as_str().unwrap();
        assert!(text.starts_with("cannot read missing.ll: "), "{text}");
    }
}

#[test]
fn results_past_the_limit_are_omitted_but_errors_are_kept() {
    let warnings =
        String::from_iter((0..8_400).map(|index| format!("@g{index} = global i8 300\n")));
    let project = Project::new(&["a.ll", "b.ll", "c.ll"].map(|name| (name, &*warnings)));
    project.write("y.ll", VALID);
    project.write("z.ll", UNDEFINED);
    let output = project.run("check --format sarif");
    let run = parse_run(&output.stdout);
    let results = run["results"].as_array().unwrap();
    assert_eq!((output.code, results.len(), &results[0]["level"]), (1, 25_000, &json!("error")));
    let invocation = &run["invocations"][0];
    let text = invocation["toolExecutionNotifications"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains("25000 most severe of 25201") && output.stderr.contains(text), "{text}");
    assert_eq!(invocation["executionSuccessful"], true);
}
