//! Property: an edited document has the same diagnostics as one opened from scratch.

use llvet_ide::Document;
use llvet_syntax::Text;
use llvet_verify::{Edit, Settings};

use crate::checking::diagnostics_within;
use crate::{PADDING, Sample};

pub struct Session {
    text: String,
    rope: Text,
    document: Document,
    settings: Settings,
}

impl Session {
    pub fn open(sample: &Sample) -> Self {
        let (text, settings) = (sample.text.clone(), sample.settings());
        let document =
            Document::new(text.as_bytes(), &Settings { editable: true, ..settings.clone() });
        Self { rope: Text::new(&text), text, document, settings }
    }

    pub fn text(&self) -> &[u8] {
        self.text.as_bytes()
    }

    /// Applies the edit, and compares the diagnostics with those of opening the new text.
    pub fn edit(&mut self, edit: &Edit) {
        let inserted = std::str::from_utf8(&edit.text).expect("an editor holds UTF-8");
        let removed = self.text[edit.range.clone()].to_owned();
        self.text.replace_range(edit.range.clone(), inserted);
        self.rope.replace(edit.range.clone(), inserted);
        self.document.edit(edit.range.clone(), &edit.text, &self.rope);

        let edited = diagnostics_within(&self.document, self.text());
        let fresh = Document::new(self.text(), &self.settings);
        let [kept, new] = [&self.document, &fresh].map(layout);
        assert_eq!(kept, new, "after {removed:?} became {inserted:?} in\n{}", self.text);
        let fresh = fresh.diagnostics();
        let only_in = |these: &[_], those: &[_]| -> Vec<String> {
            these.iter().filter(|it| !those.contains(*it)).map(crate::checking::describe).collect()
        };
        assert!(
            edited == fresh,
            "{}",
            format!(
                "after {removed:?} became {inserted:?} at {}\nstale: {:#?}\nmissing: {:#?}\n{}",
                edit.range.start,
                only_in(&edited, &fresh),
                only_in(&fresh, &edited),
                self.text
            )
            .replace(PADDING.trim_end_matches('\n'), "; padding")
        );
    }
}

fn layout(document: &Document) -> String {
    let sections = document.sections().iter().map(|it| (it.range(), it.heading()));
    format!("{:?}", (Vec::from_iter(sections), document.directives()))
}
