use crate::project::Project;
use crate::samples::{LOOP, VALID, create_function};

#[test]
fn a_function_is_selected_by_name_or_as_the_only_definition() {
    let project = Project::new(&[("one.ll", LOOP), ("two.ll", &format!("{VALID}{LOOP}"))]);
    let dot = project.run("cfg one.ll").stdout;
    assert!(dot.starts_with("digraph") && dot.matches("->").count() == 3, "{dot}");
    assert_eq!(project.run("cfg two.ll --function spin").stdout, dot);
    assert_eq!(project.run("cfg two.ll --function @spin").stdout, dot);
    for arguments in ["cfg two.ll", "cfg two.ll --function spun"] {
        let run = project.run(arguments);
        assert!(run.code == 2 && run.stderr.ends_with("two.ll defines @f, @spin\n"), "{run:?}");
    }
}

#[test]
fn a_function_past_a_limit_is_rejected() {
    let run =
        |block_count| Project::new(&[("a.ll", &create_function(block_count))]).run("cfg a.ll");
    assert_eq!(run(5_000).code, 0);
    for (block_count, message) in [
        (5_001, "error: '@f' has 5001 blocks, and the limit for a graph is 5000\n"),
        (200_000, "error: '@f' has 2200003 bytes, and the limit for a graph is 2097152\n"),
    ] {
        let run = run(block_count);
        assert_eq!((run.code, &*run.stdout, &*run.stderr), (2, "", message));
    }
}
