use crate::project::Project;
use crate::samples::{UNDEFINED, VALID};

fn list_locations(output: &str) -> Vec<String> {
    output.lines().map(|line| line.split(": ").next().unwrap().replace('\\', "/")).collect()
}

#[test]
fn exit_status_reflects_the_diagnostics() {
    let project = Project::new(&[("good.ll", VALID), ("bad.ll", UNDEFINED), ("empty.ll", "")]);
    let clean = project.run("check --llvm 22 good.ll empty.ll");
    assert_eq!(
        (clean.code, &*clean.stdout, &*clean.stderr),
        (0, "", "Used LLVM 22: selected explicitly.\nChecked 2 files: no errors.\n")
    );
    assert_eq!(project.run("check good.ll bad.ll").code, 1);
    assert_eq!(project.run("check --no-such-flag").code, 2);
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let run = Project::new(&[("bad.ll", UNDEFINED)]).run("check --format concise gone.ll bad.ll");
    assert_eq!((run.code, list_locations(&run.stdout)), (2, vec!["bad.ll:2:11".into()]));
    assert!(run.stderr.starts_with("error: cannot read gone.ll: "), "{run:?}");
}

#[test]
fn directories_are_searched_in_order_without_ignored_files() {
    let names = ["z.ll", "a/b.ll", "a/notes.txt", "build/c.ll", ".hidden/d.ll"];
    let project = Project::new(&names.map(|name| (name, UNDEFINED)));
    project.write(".gitignore", "build/");
    let check_paths = |arguments| {
        list_locations(&project.run(&format!("check --format concise{arguments}")).stdout)
    };
    assert_eq!(check_paths(""), ["a/b.ll:2:11", "z.ll:2:11"]);
    assert_eq!(check_paths(" --no-ignore"), ["a/b.ll:2:11", "build/c.ll:2:11", "z.ll:2:11"]);
    assert_eq!(check_paths(" a/notes.txt build/c.ll"), ["a/notes.txt:2:11", "build/c.ll:2:11"]);
}

#[test]
fn standard_input_is_checked() {
    let run = Project::new(&[]).run_with_input("check --format concise -", UNDEFINED);
    assert_eq!((run.code, list_locations(&run.stdout)), (1, vec!["<stdin>:2:11".into()]));
}

#[test]
fn a_file_as_editors_save_it_gives_the_same_diagnostics() {
    let project = Project::new(&[("a.ll", UNDEFINED)]);
    let expected = project.run("check --format concise").stdout;
    project.write("a.ll", b"define i32 @f(i32 %x) { ; caf\xe9\r\n\t\tret i32 %nope\r\n}");
    assert_eq!(project.run("check --format concise").stdout, expected);
}

#[test]
fn a_lone_carriage_return_ends_a_comment() {
    let text = "define void @f() {\r  ret void ; done\r}\r";
    assert_eq!(Project::new(&[("a.ll", text)]).run("check").code, 0);
}

#[test]
fn a_byte_order_mark_is_named_and_the_rest_is_checked() {
    let text = format!("\u{feff}{UNDEFINED}");
    let output = Project::new(&[("a.ll", &text)]).run("check --format concise").stdout;
    assert_eq!(list_locations(&output), ["a.ll:1:1", "a.ll:2:11"]);
    assert!(output.contains("byte-order mark"), "{output}");
}

#[test]
fn a_file_that_is_not_text_gets_one_message_with_the_cause() {
    let utf_16: Vec<u8> = VALID.bytes().flat_map(|byte| [byte, 0]).collect();
    let japanese = format!("; 日本語のコメント\n{VALID}");
    let cases: [(&[u8], &str); 9] = [
        (&Vec::from_iter(japanese.encode_utf16().flat_map(u16::to_be_bytes)), "UTF-16"),
        (&Vec::from_iter(VALID.bytes().flat_map(|byte| [byte, 0, 0, 0])), "UTF-32"),
        (&[&b"a.ll"[..], &[0; 253], b"ustar  \0"].concat(), "binary file"),
        (b"\xfd7zXZ\x04\xe6\xd6", "binary file"),
        (b"BC\xc0\xde\x35\x14\0\0", "llvm-dis"),
        (&[b"\xff\xfe", &utf_16[..]].concat(), "UTF-16"),
        (&utf_16, "UTF-16"),
        (b"\xff\xfe\0\0d\0\0\0", "UTF-32"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
    ];
    let project = Project::new(&[]);
    for (bytes, cause) in cases {
        project.write("a.ll", bytes);
        let run = project.run("check --format concise a.ll");
        assert_eq!((run.code, run.stdout.lines().count()), (1, 1));
        assert!(run.stdout.contains(cause), "{run:?}");
    }
}

#[test]
fn any_byte_in_a_string_or_a_comment_is_text() {
    let project = Project::new(&[]);
    project
        .write("a.ll", b"@s = constant [4 x i8] c\"\n\xff\0\x01\" /* \xff\x02 */ ; \"\xff\x03\n\0");
    assert_eq!(project.run("check").code, 0);
}

#[test]
fn a_file_past_the_size_limit_is_rejected_unread() {
    let project = Project::new(&[]);
    let length = llvet_ide::limits::MAX_FILE_BYTES as u64 + 1;
    std::fs::File::create(project.path("a.ll")).unwrap().set_len(length).unwrap();
    let run = project.run("check a.ll");
    assert!(run.code == 2 && run.stderr.contains("larger than the limit of"), "{run:?}");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let project = Project::new(&[("a.ll", UNDEFINED)]);
    for (arguments, code) in [("check --format json", 1), ("completions bash", 0)] {
        let (_, writer) = std::io::pipe().unwrap();
        let output = project.command(arguments).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), Vec::new()));
    }
}

#[test]
fn version_and_completions_are_printed() {
    let project = Project::new(&[]);
    assert_eq!(project.run("--version").stdout, format!("llvet {}\n", env!("CARGO_PKG_VERSION")));
    assert!(project.run("completions zsh").stdout.starts_with("#compdef llvet"));
}
