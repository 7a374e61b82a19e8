//! Stress inputs that scale one dimension of a module to any size.

/// `=== name` starts a template. What is between `«` and `»` is repeated, with `{i}` counting from
/// 0, `{j}` from 1 and `{k}` from 2. `{n}` is the count, and `{m}` one more.
const TEMPLATES: &str = include_str!("stress_inputs.txt");

/// The name and the text of each section of `file`, which starts with a line `=== name`.
pub(crate) fn split_sections(file: &str) -> impl Iterator<Item = (&str, &str)> {
    file.split("=== ").filter_map(|section| section.split_once('\n'))
}

#[derive(Clone, Copy)]
pub struct StressInput {
    pub name: &'static str,
    template: &'static str,
}

impl StressInput {
    pub fn all() -> impl Iterator<Item = Self> {
        split_sections(TEMPLATES).map(|(name, template)| Self { name, template })
    }

    pub fn named(name: &str) -> Self {
        Self::all().find(|input| input.name == name).expect("no such template")
    }

    pub fn text(self, count: usize) -> String {
        let fill = |text: &str, placeholders: &[&str], first: usize| {
            let placeholders = placeholders.iter().zip(first..);
            placeholders.fold(text.to_owned(), |text, (placeholder, number)| {
                text.replace(placeholder, &number.to_string())
            })
        };
        let template =
            fill(self.template, &["{n}", "{m}"], count).replace("{hundred}", &"a".repeat(100));
        let mut text = String::new();
        for (index, segment) in template.split(['«', '»']).enumerate() {
            match index % 2 {
                0 => text.push_str(segment),
                _ => text
                    .extend((0..count).map(|first| fill(segment, &["{i}", "{j}", "{k}"], first))),
            }
        }
        text
    }
}
