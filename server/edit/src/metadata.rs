//! Adds and removes metadata.

use llvet_ir::{Attachment, EntityKind, Span};

use crate::Editor;

impl Editor<'_> {
    /// A number above that of every node.
    pub fn fresh_node(&self) -> Option<u32> {
        let entities = self.module.items().flat_map(|item| &item.entities);
        let numbers = entities.filter_map(|entity| match entity.kind {
            EntityKind::Node(number, _) => Some(number),
            _ => None,
        });
        numbers.max().map_or(Some(0), |highest| highest.checked_add(1))
    }

    /// Inserts `lines`, separated by `\n`, below the module's last entity.
    pub fn append_entities(&mut self, lines: impl AsRef<[u8]>) -> Option<()> {
        let last = self.module.items().filter_map(|item| item.entities.last()).next_back()?;
        if last.is_broken { None } else { self.insert_line_after(last.span, lines) }
    }

    /// Appends node `number` to the named metadata `name`, and defines that if it is missing.
    pub fn add_to_named(&mut self, name: &str, number: u32) -> Option<()> {
        match self.view.named_metadata(name).last() {
            Some(last) => self.replace(last.span.after(), format_args!(", !{number}")),
            None => self.append_entities(format!("!{name} = !{{!{number}}}")),
        }
    }

    /// A function's attachments have no commas between them; all others do.
    pub fn delete_attachment(&mut self, attachment: &Attachment) -> Option<()> {
        let span = attachment.name_span.to(attachment.node.span);
        let before = self.module.text(Span { start: 0, ..span.before() });
        if before.trim_ascii_end().ends_with(b",") {
            return self.delete_element(span);
        }
        let entity = self.module.entity_at(span)?;
        let is_in_header = entity.global()?.function().is_some() && entity.head().contains(span);
        if is_in_header { self.delete_word(span) } else { None }
    }
}
