//! The shift/reduce loop and the tree-sitter runtime must produce the same trees.
//! `LLVET_CORPUS=DIR` compares them on that directory too.

use std::ops::Range;
use std::path::PathBuf;

use llvet_syntax::{Detail, Kind, Node, parse, parse_body};

fn runtime_nodes(parser: &mut tree_sitter::Parser, text: &[u8]) -> Option<Vec<(Kind, Range<u32>)>> {
    let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error())?;
    let (mut cursor, mut nodes) = (tree.walk(), Vec::new());
    loop {
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(nodes);
                }
            }
        }
        let node = cursor.node();
        let kind = match node.kind() {
            "comment" => continue,
            name if node.is_named() => name.parse().unwrap(),
            word if word.starts_with(char::is_alphabetic) => Kind::Keyword,
            _ => Kind::Punctuation,
        };
        nodes.push((kind, node.start_byte() as u32..node.end_byte() as u32));
    }
}

fn loop_nodes(text: &[u8]) -> Option<Vec<(Kind, Range<u32>)>> {
    let tree = parse(text, Detail::Full);
    let nodes = tree.root().descendants().skip(1).map(|node| (node.kind(), node.range()));
    tree.errors.is_empty().then(|| nodes.collect())
}

/// Unlike the full tree, the outline and the bodies are copied from the parse cache.
fn has_same_outline(text: &[u8]) -> bool {
    let below = |node: Node| Vec::from_iter(node.descendants().map(|it| (it.kind(), it.range())));
    let (full, outline) = (parse(text, Detail::Full), parse(text, Detail::Outline));
    let (mut nodes, mut errors) = (Vec::new(), outline.errors.clone());
    for (kind, range) in below(outline.root()) {
        if kind == Kind::FunctionBody {
            let body = parse_body(text, range);
            nodes.extend(below(body.root()));
            errors.extend(body.errors);
        } else {
            nodes.push((kind, range));
        }
    }
    let [nodes, all_nodes] = [nodes, below(full.root())].map(|mut nodes| {
        nodes.retain(|(kind, _)| *kind != Kind::Punctuation);
        nodes
    });
    nodes == all_nodes
        && errors.len() == full.errors.len()
        && errors.iter().all(|error| full.errors.contains(error))
}

/// Each module in the fixtures and in the directory `more`, with its file path.
fn modules(more: Option<PathBuf>) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let fixtures = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let entries = [fixtures].into_iter().chain(more).flat_map(walkdir::WalkDir::new);
    let paths = entries.map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "ll")).flat_map(|path| {
        let mut file = std::fs::read(&path).unwrap();
        // The runtime takes a NUL byte for the end of the text; LLVM and the loop, for a space.
        file.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        let headers = memchr::memmem::find_iter(&file, "\n;--- ");
        let boundaries: Vec<usize> = [0].into_iter().chain(headers).chain([file.len()]).collect();
        Vec::from_iter(
            boundaries
                .array_windows()
                .map(|&[start, end]| (path.clone(), file[start..end].to_vec())),
        )
    })
}

#[test]
fn both_parsers_give_the_same_nodes() {
    #[cfg(debug_assertions)]
    cov_mark::check!(statement_copied_from_parse_cache);
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&llvet_grammar::LANGUAGE.into()).unwrap();
    let (mut accepted_count, mut rejected_count, mut differences) = (0, 0, Vec::new());
    for (path, text) in modules(std::env::var_os("LLVET_CORPUS").map(PathBuf::from)) {
        assert!(has_same_outline(&text), "{path:?}");
        let nodes = loop_nodes(&text);
        accepted_count += usize::from(nodes.is_some());
        rejected_count += usize::from(nodes.is_none());
        if runtime_nodes(&mut parser, &text) != nodes {
            let header =
                String::from_utf8_lossy(&text).trim_start().lines().next().map(str::to_owned);
            differences.push((path, header));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(accepted_count > 500, "only {accepted_count} modules parse");
    assert!(rejected_count > 10, "only {rejected_count} modules have a syntax error");
}

#[test]
fn cached_parses_change_no_error() {
    #[cfg(debug_assertions)]
    cov_mark::check!(statement_copied_from_parse_cache);
    for (_, text) in modules(None) {
        for at in (0..text.len()).step_by(text.len() / 16 + 1) {
            for broken in [text[..at].to_vec(), [&text[..at], &text[at + 1..]].concat()] {
                assert!(has_same_outline(&broken), "{}", String::from_utf8_lossy(&broken));
            }
        }
    }
}

#[test]
fn statements_may_exceed_the_parse_cache_limits() {
    #[cfg(debug_assertions)]
    cov_mark::check!(statement_too_long_for_parse_cache);
    #[cfg(debug_assertions)]
    cov_mark::check!(parse_cache_cleared);
    let tuple = |length: usize, bits: usize| {
        let operand = |index: usize| if bits >> (index % 16) & 1 == 0 { "!0" } else { "null" };
        format!("!0 = !{{{}}}\n", Vec::from_iter((0..length).map(operand)).join(", "))
    };
    let long = (120..135).map(|length| tuple(length, 0));
    let text = String::from_iter(long.chain((0..10_000).map(|bits| tuple(16, bits))));
    assert!(loop_nodes(text.as_bytes()).is_some(), "the input has a syntax error");
    assert!(has_same_outline(text.as_bytes()));
}

#[test]
fn the_queries_are_valid_for_the_grammar() {
    use llvet_grammar::{FOLDS_QUERY, HIGHLIGHTS_QUERY, LANGUAGE, LOCALS_QUERY};
    for source in [HIGHLIGHTS_QUERY, FOLDS_QUERY, LOCALS_QUERY] {
        assert!(tree_sitter::Query::new(&LANGUAGE.into(), source).unwrap().pattern_count() > 0);
    }
}
