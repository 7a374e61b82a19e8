//! Translates `RUN` lines into a `bash` script. Paths reach it only as the values of environment
//! variables, so the shell never parses them.

use std::ffi::OsString;
use std::path::Path;

use itertools::Itertools;
use llvet_lit::shell::{Token, parse_pipelines, tokenize};

/// What may follow `%`, and the variable with its value. Longer names precede their prefixes.
const SUBSTITUTIONS: [(&str, &str); 25] = [
    ("basename_t", "LLVET_NAME"),
    ("{s:basename}", "LLVET_NAME"),
    ("{t:stem}", "LLVET_NAME"),
    ("{pathsep}", "LLVET_PATH_SEPARATOR"),
    ("{fs-sep}", "LLVET_SEPARATOR"),
    ("{fs-src-root}", "LLVET_SEPARATOR"),
    ("{fs-tmp-root}", "LLVET_SEPARATOR"),
    ("{s:real}", "LLVET_SOURCE"),
    ("{/s:real}", "LLVET_SOURCE"),
    ("{S:real}", "LLVET_SOURCE_DIRECTORY"),
    ("{/S:real}", "LLVET_SOURCE_DIRECTORY"),
    ("{t:real}", "LLVET_TEMPORARY"),
    ("{/t:real}", "LLVET_TEMPORARY"),
    ("{/t:regex_replacement}", "LLVET_TEMPORARY"),
    ("python", "LLVET_PYTHON"),
    ("s", "LLVET_SOURCE"),
    ("/s", "LLVET_SOURCE"),
    ("S", "LLVET_SOURCE_DIRECTORY"),
    ("/S", "LLVET_SOURCE_DIRECTORY"),
    ("p", "LLVET_SOURCE_DIRECTORY"),
    ("/p", "LLVET_SOURCE_DIRECTORY"),
    ("t", "LLVET_TEMPORARY"),
    ("/t", "LLVET_TEMPORARY"),
    ("T", "LLVET_OUTPUT_DIRECTORY"),
    ("/T", "LLVET_OUTPUT_DIRECTORY"),
];

const BUILTINS: &str = ". case cd declare do done echo elif else esac eval exec exit export false fi for if \
    local popd printf pushd read set source test then time trap true ulimit umask unset until wait while";

/// The environment for a script. `source` is `path`, or a copy with the unsaved text.
pub fn list_variables(
    path: &Path,
    source: &Path,
    output_directory: &Path,
) -> [(&'static str, OsString); 9] {
    let name = path.file_name().unwrap_or_default();
    [
        ("LLVET_NAME", name.into()),
        ("LLVET_OUTPUT_DIRECTORY", output_directory.into()),
        ("LLVET_PATH_SEPARATOR", ":".into()),
        ("LLVET_PYTHON", "python3".into()),
        ("LLVET_SAVED_SOURCE", path.into()),
        ("LLVET_SEPARATOR", "/".into()),
        ("LLVET_SOURCE", source.into()),
        ("LLVET_SOURCE_DIRECTORY", path.parent().unwrap_or(path).into()),
        ("LLVET_TEMPORARY", output_directory.join(name).with_added_extension("tmp").into()),
    ]
}

pub fn is_builtin(program: &str) -> bool {
    program.is_empty() || BUILTINS.split(' ').any(|builtin| builtin == program)
}

pub fn has_unknown_substitution(word: &str) -> bool {
    let mut names = word.split("%%").flat_map(|segment| segment.split('%').skip(1));
    names.any(|rest| match SUBSTITUTIONS.iter().find(|(name, _)| rest.starts_with(name)) {
        // A suite's `%prefixes` or `%shlibext` only starts like a path.
        Some((name @ ("s" | "S" | "p"), _)) => rest[name.len()..].starts_with(char::is_alphabetic),
        substitution => substitution.is_none(),
    })
}

/// `commands` are line numbers with `RUN` lines in which only lit's basic substitutions remain. The
/// script prints a marker before each, as lit does, and stops at the first that fails.
pub fn generate(commands: &[(usize, String)]) -> String {
    let mut script = String::from("exec 2>&1\nset -o pipefail\n");
    let is_defined = |name: &str| {
        let definitions = [format!("{name}="), format!("for {name} "), format!("read {name}")];
        let is_assigned = |command: &str| definitions.iter().any(|it| command.contains(it));
        std::env::var_os(name).is_some() || commands.iter().any(|(_, command)| is_assigned(command))
    };
    for (line_number, command) in commands.iter().filter(|(_, command)| !command.trim().is_empty())
    {
        let source = if needs_shell_syntax(command, is_defined) {
            command.clone()
        } else {
            requote(command)
        };
        let marker = quote(&format!("{} # RUN: at line {line_number}", command.trim()));
        script += &format!("printf '\\n%s\\n' {marker}\n{{ {}\n}} || exit\n", substitute(&source));
    }
    script
}

/// Whether `command` has a subshell, a command substitution or a variable, which lit's internal
/// shell lacks.
fn needs_shell_syntax(command: &str, is_defined: impl Fn(&str) -> bool) -> bool {
    let is_expansion = |rest: &str| {
        let name = rest.trim_start_matches('{');
        let name = &name[..name
            .find(|it: char| !it.is_ascii_alphanumeric() && it != '_')
            .unwrap_or(name.len())];
        rest.starts_with(['(', '?']) || !name.is_empty() && is_defined(name)
    };
    let mut outside_quotes = command.split('\'').step_by(2);
    outside_quotes.any(|text| {
        text.contains('`') || text.replace("\\$", "").split('$').skip(1).any(is_expansion)
    }) || parse_pipelines(command)
        .iter()
        .flatten()
        .any(|stage| stage.words[0].starts_with(['(', '{', '[']))
}

/// `command` with each word quoted, so that `bash` splits it as lit's internal shell does.
fn requote(command: &str) -> String {
    let tokens = tokenize(command).into_iter().map(|token| match token {
        Token::Operator(operator) => operator,
        Token::Word { text, is_glob: false } => quote(&text),
        Token::Word { text, is_glob: true } => {
            let chunks = text.chars().chunk_by(|character| matches!(character, '*' | '?'));
            let chunks = chunks
                .into_iter()
                .map(|(is_wildcard, chunk)| (is_wildcard, String::from_iter(chunk)));
            chunks
                .map(|(is_wildcard, text)| if is_wildcard { text } else { quote(&text) })
                .collect()
        }
    });
    tokens.collect_vec().join(" ")
}

fn quote(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"!%+,-./:=@_".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Replaces each substitution in the shell `source` by a variable, quoted to suit its position.
fn substitute(source: &str) -> String {
    let (mut output, mut rest, mut quote, mut is_escaped) = (String::new(), source, None, false);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        if character == '%'
            && let Some((name, variable)) =
                SUBSTITUTIONS.iter().find(|(name, _)| rest.starts_with(name))
        {
            rest = &rest[name.len()..];
            // A sibling such as `%s.expected` does not exist beside the copy of unsaved text.
            let is_sibling = *variable == "LLVET_SOURCE" && rest.starts_with(['.', '-', '_']);
            let variable = if is_sibling { "LLVET_SAVED_SOURCE" } else { variable };
            output += &match quote {
                Some('"') => format!("${{{variable}}}"),
                Some(_) => format!("'\"${variable}\"'"),
                None => format!("\"${variable}\""),
            };
            continue;
        }
        output.push(character);
        match (character, std::mem::take(&mut is_escaped)) {
            ('%', _) => rest = rest.strip_prefix('%').unwrap_or(rest),
            (_, true) => {}
            ('\\', _) => is_escaped = quote != Some('\''),
            ('\'' | '"', _) if quote.is_none() => quote = Some(character),
            _ => quote = quote.filter(|&open| open != character),
        }
    }
    output
}
