//! Adds and drops the elements of a list in parentheses.

use itertools::Itertools;
use llvet_ir::Span;

use crate::Editor;

/// One element of the resulting list.
pub enum Element {
    /// The element that has this index now. The caller may edit inside it.
    Kept(usize),
    New(String),
}

impl Editor<'_> {
    /// `list` includes the parentheses, and `elements` are the spans of its current elements. Kept
    /// elements can be reordered only if nothing else changes. Those not in `new_elements` are deleted.
    pub fn reshape_list(
        &mut self,
        list: Span,
        elements: &[Span],
        new_elements: &[Element],
    ) -> Option<()> {
        let kept = new_elements.iter().filter_map(|element| match element {
            Element::Kept(index) => Some(*index),
            Element::New(_) => None,
        });
        self.deletes_code |= kept.clone().count() < elements.len();
        if !kept.clone().is_sorted() {
            (kept.clone().count() == elements.len() && new_elements.len() == elements.len())
                .then_some(())?;
            return kept.zip(elements).try_for_each(|(from, &element_span)| {
                self.replace_bytes(element_span, self.module.text(elements[from]))
            });
        }
        let mut added: Vec<&str> = Vec::new();
        let mut last_kept: Option<usize> = None;
        for element in new_elements {
            match element {
                Element::New(text) => added.push(text),
                &Element::Kept(index) => {
                    let first_dropped = elements[last_kept.map_or(0, |last| last + 1)];
                    let gap = first_dropped.before().to(elements[index].before());
                    self.replace(gap, added.drain(..).map(|text| format!("{text}, ")).join(""))?;
                    last_kept = Some(index);
                }
            }
        }
        match (last_kept, elements) {
            (Some(index), [.., last]) => {
                let text = added.iter().map(|text| format!(", {text}")).join("");
                self.replace(elements[index].after().to(*last), text)
            }
            (_, [first, ..]) => self.replace(first.to(*elements.last()?), added.join(", ")),
            (_, []) => {
                self.replace(Span { start: list.end - 1, ..list }.before(), added.join(", "))
            }
        }
    }
}
