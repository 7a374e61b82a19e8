//! Lists of examples, grouped by cause, with the largest group first.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

const MAX_LINE_CHARACTERS: usize = 240;

#[derive(Default)]
pub struct Groups(BTreeMap<String, Vec<String>>);

impl Groups {
    pub fn add(&mut self, cause: impl Into<String>, example: String) {
        self.0.entry(cause.into()).or_default().push(example);
    }

    pub fn total(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    pub fn print(&self, title: &str, examples: usize) {
        if !self.0.is_empty() {
            println!("\n== {title}: {}", self.total());
        }
        for (cause, group) in
            self.0.iter().sorted_by_key(|(_, group)| std::cmp::Reverse(group.len()))
        {
            println!("{:5}  {}", group.len(), printable(cause));
            for example in group.iter().take(examples) {
                println!("         {}", example.lines().map(printable).join("\n           "));
            }
        }
    }
}

fn printable(line: &str) -> String {
    line.chars()
        .take(MAX_LINE_CHARACTERS)
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .collect()
}

/// LLVM's message without the names, types and numbers of one occurrence.
pub fn normalized(message: &str) -> String {
    static PARTICULARS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\B'[^']*'|"[^"]*"|[%@][-\w.$]+|\bllvm\.[\w.]+|\b\d+\b|\S+\.ll\b"#)
            .expect("the pattern is valid")
    });
    PARTICULARS.replace_all(message, "_").into_owned()
}

pub fn share(part: usize, whole: usize) -> String {
    match whole {
        0 => "none to compare".to_owned(),
        _ => format!("{:.2}% ({part} of {whole})", 100.0 * part as f64 / whole as f64),
    }
}

#[test]
fn normalized_messages_omit_names_types_and_numbers() {
    assert_eq!(
        normalized("'%0' defined with type 'i1' but expected 'i32'"),
        "_ defined with type _ but expected _"
    );
    assert_eq!(normalized("isn't 12 for llvm.ctpop.i8, it's @f"), "isn't _ for _, it's _");
}
