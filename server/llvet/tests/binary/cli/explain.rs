use crate::project::Project;

#[test]
fn an_intrinsic_is_explained_for_the_selected_version() {
    let project = Project::new(&[("llvet.toml", "llvm = 21")]);
    assert!(project.run("explain llvm.coro.end").stdout.starts_with("declare i1 @llvm.coro.end("));
    assert!(
        project
            .run("explain coro.end --llvm 22")
            .stdout
            .starts_with("declare void @llvm.coro.end(")
    );
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let run = Project::new(&[]).run("explain shufflevectr");
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("did you mean 'shufflevector'?"), "{run:?}");
}
