use itertools::Itertools;
use llvet_lit::Script;
use llvet_lit::script::evaluate_condition;

/// Each pipeline with its words in brackets.
fn list_pipelines(text: &str) -> Vec<String> {
    let script = Script::parse(text.as_bytes());
    assert_eq!(script.error, None);
    let pipelines = script.commands.iter().flat_map(|command| &command.pipelines);
    pipelines.map(|stages| stages.iter().map(|it| it.words.join(",")).join(" | ")).collect()
}

#[test]
fn commands_are_joined_and_split_as_in_lit() {
    let text =
        "; RUN: a 'b c' \"\" d\\ e<%s 2>&1|\\\r\n; REQUIRES: x\r\n; RUN: f #g&&h %(line-1)\r\n";
    assert_eq!(list_pipelines(text), ["a,b c,,d e | f,#g", "h,2"]);
}

#[test]
fn keywords_after_end_and_in_files_without_run_comments_are_ignored() {
    assert_eq!(list_pipelines("; RUN: a\n; END.\n; RUN: b\n"), ["a"]);
    assert_eq!(list_pipelines("; RUN: a END.\n; END. not yet\n; RUN: b\n"), ["a,END.", "b"]);
    assert!(!Script::parse(b"@s = constant [6 x i8] c\"RUN: a\"\n").is_test());
}

#[test]
fn a_definition_uses_the_current_values_of_earlier_ones() {
    let text = "; DEFINE: %{ty} = i32\n; DEFINE: %{run} = a %{ty} \\\n; DEFINE: %{late} %%{ty}\n\
        ; DEFINE: %{late} = x\n; RUN: %{run}\n; REDEFINE: %{ty} = i64\n; RUN: %{run}\n";
    assert_eq!(list_pipelines(text), ["a,i32,%{late},%%{ty}", "a,i64,%{late},%%{ty}"]);
}

#[test]
fn every_branch_of_a_conditional_is_listed() {
    let text = "; RUN: %if x %{ a %if !y %{b%} %else %{c%} %} %else %{ d %}\n";
    assert_eq!(list_pipelines(text), ["a,c", "d", "a,b"]);
}

#[test]
fn malformed_or_exponential_scripts_are_errors() {
    let doubling = (0..40).map(|it| format!("; DEFINE: %{{v{}}} = %{{v{it}}}%{{v{it}}}\n", it + 1));
    let exponential = format!("{}; RUN: %{{v40}}\n", String::from_iter(doubling));
    for text in ["; RUN: a \\\n", "; RUN: %if x %{ a\n", "; RUN: a\n; DEFINE: b\n", &exponential] {
        assert!(Script::parse(text.as_bytes()).error.is_some(), "{text}");
    }
}

#[test]
fn a_condition_is_unknown_only_if_an_unknown_feature_decides_it() {
    let evaluate =
        |expression| evaluate_condition(expression, |it| it.strip_prefix("is-")?.parse().ok());
    assert_eq!(evaluate("other || !(is-false && other)"), Ok(Some(true)));
    assert_eq!(evaluate("is-true && target={{a|b}}-c"), Ok(None));
    assert!(evaluate("is-true is-true").is_err());
}
