//! Finds and runs shell scripts that substitute for LLVM's tools.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use llvet_parallel::{CancellationToken, Cancelled};
use llvet_toolchain::{Limits, Termination, Toolchain, run_process, run_process_with_progress};
use tempfile::TempDir;

fn create_executables(paths: &[&str]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for path in paths.iter().map(|path| root.path().join(path)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    root
}

fn find_relative(toolchain: &Toolchain, root: &Path, name: &str) -> String {
    let path = toolchain.find_tool(name).unwrap();
    path.strip_prefix(root).unwrap().to_str().unwrap().to_owned()
}

#[test]
fn path_is_searched_for_the_preferred_version_then_the_plain_name_then_the_newest() {
    let root = create_executables(&["opt", "opt-19", "llc-9", "llc-22", "llc-x"]);
    let root = root.path();
    let toolchain = Toolchain::new(None).with_search_path(root.as_os_str());
    assert_eq!(find_relative(&toolchain, root, "opt"), "opt");
    assert_eq!(find_relative(&toolchain, root, "llc"), "llc-22");
    assert_eq!(find_relative(&toolchain.with_version(Some(19)), root, "opt"), "opt-19");
}

#[test]
fn a_link_to_an_unsupported_version_yields_to_a_versioned_name() {
    let root = create_executables(&["llvm-14/bin/opt", "opt-22"]);
    let root = root.path();
    std::os::unix::fs::symlink("llvm-14/bin/opt", root.join("opt")).unwrap();
    let toolchain = Toolchain::new(None).with_search_path(root.as_os_str());
    assert_eq!(find_relative(&toolchain, root, "opt"), "opt-22");
}

#[test]
fn a_selected_directory_falls_back_to_path_only_for_test_utilities() {
    let root = create_executables(&["selected/opt", "path/opt", "path/llc", "path/FileCheck-22"]);
    let root = root.path();
    let toolchain =
        Toolchain::new(Some(root.join("selected"))).with_search_path(root.join("path").as_os_str());
    assert_eq!(find_relative(&toolchain, root, "opt"), "selected/opt");
    assert_eq!(find_relative(&toolchain, root, "FileCheck"), "path/FileCheck-22");
    let message = toolchain.find_tool("llc").unwrap_err().to_string();
    for expected in ["'llc'", "selected", "--llvm-bin", "llvet.toolchain.path"] {
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_build_of_the_checkout_precedes_path_but_not_the_flag() {
    for build in ["project/build", "project/build-debug", "project/build/Release"] {
        let opt = format!("{build}/bin/opt");
        let root = create_executables(&["project/llvm/CMakeLists.txt", &opt, "path/opt"]);
        let root = root.path();
        let create_toolchain = |directory| {
            let toolchain = Toolchain::new(directory).with_search_path(root.join("path").as_ref());
            toolchain.with_checkout_of(&root.join("project/llvm/test/a.ll"))
        };
        assert_eq!(find_relative(&create_toolchain(None), root, "opt"), opt);
        let with_flag = create_toolchain(Some(root.join("path")));
        assert_eq!(find_relative(&with_flag, root, "opt"), "path/opt");
    }
}

fn create_shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", script]);
    shell
}

#[test]
fn input_and_both_outputs_are_passed() {
    let input = vec![b'x'; 1 << 20];
    let shell = create_shell("cat; echo message >&2; exit 3");
    let output = run_process(shell, &input, Limits::default()).unwrap();
    assert_eq!(output.termination.to_string(), "exited with status 3");
    assert!(output.stdout == input);
    assert_eq!(output.stderr, b"message\n");
}

#[test]
fn limits_stop_a_process() {
    let timeout = Duration::from_millis(20);
    let output =
        run_process(create_shell("sleep 600"), b"", Limits { timeout, ..Limits::default() });
    assert_eq!(output.unwrap().termination, Termination::TimedOut(timeout));

    let limits = Limits { max_output_bytes: 1000, ..Limits::default() };
    let output = run_process(create_shell("while :; do echo text; done"), b"", limits).unwrap();
    assert_eq!(output.termination, Termination::ExceededOutputLimit(1000));
    assert_eq!(output.stdout.len(), 1000);
}

#[test]
fn cancellation_kills_descendants() {
    let directory = tempfile::tempdir().unwrap();
    let mut shell = create_shell("mkfifo fifo; (exec 3<>fifo; echo started; sleep 600) & wait");
    shell.current_dir(&directory);
    let (token, mut reader) = (CancellationToken::default(), None);
    let result = token.run(|| {
        run_process_with_progress(shell, b"", Limits::default(), |_| {
            reader = Some(fs::File::open(directory.path().join("fifo")).unwrap());
            token.cancel();
            false
        })
    });
    assert!(matches!(result, Err(Cancelled)));
    // The read ends only when the grandchild that holds the FIFO open is dead.
    assert_eq!(std::io::read_to_string(reader.unwrap()).unwrap(), "");
}

#[test]
fn a_missing_program_is_named() {
    let error = run_process(Command::new("/nonexistent/opt"), b"", Limits::default()).unwrap_err();
    assert_eq!(error.to_string(), "cannot run /nonexistent/opt");
}
