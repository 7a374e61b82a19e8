//! `llvet explain`: the page for a rule, an intrinsic, its C builtin or a word of the language.

use llvet_intrinsics::{Table, near_names};
use llvet_lint::rules;
use llvet_target::find_builtin_intrinsic;
use llvet_verify::Rule;

use crate::Markup;
use crate::glossary::Topic;
use crate::hover::{intrinsic, word};

/// Everything that goes by this name. A sigil, and an intrinsic's `llvm.`, may be left out.
pub fn explain<'a>(name: &str, table: impl Into<Table<'a>>) -> Option<Markup> {
    let name = bare(name);
    let mut markup = Markup::default();
    if let Some(rule) = rules().find(|rule| rule.name == name) {
        describe_rule(&mut markup, rule);
    }
    for topic in Topic::ALL.iter().filter(|&&topic| topic != Topic::Intrinsic) {
        if let Some(entry) = topic.find(name) {
            word::describe_entry(&mut markup, *topic, entry);
        }
    }
    if markup.is_empty() {
        let name = find_builtin_intrinsic(name).map_or_else(|| as_intrinsic(name), String::from);
        intrinsic::describe(&mut markup, name.as_bytes(), table.into());
    }
    (!markup.is_empty()).then_some(markup)
}

/// A name that [`explain`] accepts and that is close to `name`, as a spelling suggestion.
pub fn nearest_explained<'a>(name: &str, table: impl Into<Table<'a>>) -> Option<&'static str> {
    let name = bare(name);
    let words = Topic::ALL.iter().flat_map(|topic| topic.entries()).map(|entry| entry.name);
    llvet_verify::suggest::nearest(name.as_bytes(), rules().map(|rule| rule.name).chain(words))
        .or_else(|| {
            Some(near_names(as_intrinsic(name).as_bytes(), table).first()?.intrinsic.name())
        })
}

fn bare(name: &str) -> &str {
    name.trim_start_matches(['@', '!', '#']).trim_matches('"')
}

fn as_intrinsic(name: &str) -> String {
    format!("llvm.{}", name.strip_prefix("llvm.").unwrap_or(name))
}

fn describe_rule(markup: &mut Markup, rule: &Rule) {
    markup.text(format_args!("{} ({})", rule.name, rule.severity));
    markup.paragraph(rule.summary).paragraph(rule.explanation);
    for (title, example) in [("Wrong:", rule.wrong), ("Right:", rule.right)] {
        if !example.is_empty() {
            markup.paragraph(title).code_block(example.trim());
        }
    }
}
