use llvet_lit::inputs::{Transform, list_reads};
use llvet_lit::{Script, sed};

/// `input` after the `sed` with `arguments`, or `None` if that is unknown.
fn run_sed(arguments: &str, input: &str) -> Option<String> {
    let script = Script::parse(format!("; RUN: sed {arguments} %s | opt\n").as_bytes());
    let reads = list_reads(&script, &[]);
    let Transform::Sed(programs) = &reads.last()?.transform else { return None };
    let mut text = input.as_bytes().to_vec();
    for substitution in sed::compile(programs, input.as_bytes())? {
        for (range, replacement) in
            substitution.list_replacements(&text, &mut 1000)?.into_iter().rev()
        {
            text.splice(range, replacement);
        }
    }
    String::from_utf8(text).ok()
}

#[test]
fn substitutions_match_gnu_sed() {
    for (arguments, input, expected) in [
        ("-e's/A/b/g'", "AA", "bb"),
        ("--expression=s/A/b/ -e 's,A,c,;'", "AA", "bc"),
        ("-Ee 's/(a|b)+/<\\1&>/'", "ab", "<bab>"),
        ("'s/$TY^*$/x/'", "$TY^^", "x"),
        ("'s/^*a$/x/I'", "*A", "x"),
        ("'s/[]\\/[:space:]]\\{2\\}/x/'", "] /", "x/"),
        ("'s|a\\|b|x|'", "a|b", "x"),
        ("'s/X/%%y %z/' 2>&1", "X %z", "%y %z %z"),
    ] {
        assert_eq!(run_sed(arguments, input).as_deref(), Some(expected), "{arguments}");
    }
}

#[test]
fn other_commands_and_lit_substitutions_are_unknown() {
    for arguments in ["-n 's/a/b/p'", "/a/d", "-f script", "s/a/%{ty}/", "s/a/%xlen/", "s,a,%S,"] {
        assert_eq!(run_sed(arguments, "a"), None, "{arguments}");
    }
}
