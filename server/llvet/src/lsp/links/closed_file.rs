//! A member of a link group that the editor has not opened.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use llvet_ide::Document;
use llvet_ir::Bytes;
use llvet_verify::Settings;
use tower_lsp_server::gen_lsp_types::Uri;

use super::FileLinks;
use crate::file_stamp::FileStamp;
use crate::lsp::buffer::Buffer;
use crate::lsp::editor::Editor;
use crate::lsp::revision::Revision;
use crate::lsp::snapshot::Snapshot;
use crate::plain_text::mask_invalid_utf8;

pub struct ClosedFile {
    pub stamp: FileStamp,
    pub document: Arc<Document>,
    text: Bytes,
    uri: Uri,
    links: FileLinks,
    /// Most members are never navigated to, and so need no rope.
    snapshot: OnceLock<Snapshot>,
}

impl ClosedFile {
    /// It is lowered, but not verified.
    pub fn load(
        path: &Path,
        stamp: FileStamp,
        uri: Uri,
        links: FileLinks,
        settings: &Settings,
    ) -> Option<Self> {
        let text = Bytes::from(std::fs::read(path).ok()?);
        // Editors do not count the byte-order mark.
        let text = text.slice_ref(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text));
        let document = Arc::new(Document::lower(&text, settings));
        Some(Self { stamp, document, text, uri, links, snapshot: OnceLock::new() })
    }

    pub fn get_snapshot(&self, editor: &Arc<Editor>) -> &Snapshot {
        self.snapshot.get_or_init(|| {
            let text = mask_invalid_utf8(&self.text);
            let buffer = Buffer::new(&text, editor.counts_carriage_return_as_column(&text));
            Snapshot {
                uri: self.uri.clone(),
                version: None,
                revision: Revision::default(),
                text: buffer.text.clone(),
                client_text: buffer.get_client_text().clone(),
                sync_error: None,
                is_excluded: false,
                encoding: editor.encoding(),
                document: self.document.clone(),
                editor: editor.clone(),
                links: self.links.clone(),
            }
        })
    }
}
