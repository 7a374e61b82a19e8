//! The link groups of one `llvet.toml`, while one of their members is open.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;

use futures::executor::block_on;
use itertools::Itertools;
use llvet_ide::Document;
use llvet_ide::link::{ExternalLabel, FileName, LinkSet};
use llvet_ir::Name;
use llvet_syntax::Text;
use llvet_verify::Settings;
use tower_lsp_server::gen_lsp_types::{
    DiagnosticRelatedInformation, Location, Position, Range, Uri,
};

use super::closed_file::ClosedFile;
use super::{FileLinks, LinkReport};
use crate::file_stamp::FileStamp;
use crate::link_patterns::LinkPatterns;
use crate::lsp::editor::Editor;
use crate::lsp::locking::lock;
use crate::lsp::open_file::{Mailbox, Task};
use crate::lsp::poll_interval::PollInterval;
use crate::lsp::reported_errors::ReportedErrors;
use crate::uri;

/// The limit on the total size of the members that are read from disk.
const MAX_CLOSED_BYTES: u64 = 1 << 30;

pub struct Project {
    pub patterns: LinkPatterns,
    /// The directory of `patterns` as the editor spells it, which may be through a symbolic link.
    editor_directory: PathBuf,
    settings: Settings,
    editor: Arc<Editor>,
    /// Held during [`Self::reload`], so that no file is loaded twice.
    poll_interval: Mutex<PollInterval>,
    state: Mutex<State>,
    pattern_warnings: ReportedErrors,
}

#[derive(Default)]
struct State {
    set: LinkSet,
    open: HashMap<FileName, OpenMember>,
    /// Includes open members that have not been analysed yet.
    closed: HashMap<FileName, Arc<ClosedFile>>,
}

pub struct OpenMember {
    pub path: PathBuf,
    pub uri: Uri,
    pub mailbox: Weak<Mailbox>,
    pub report: Arc<Mutex<Arc<LinkReport>>>,
    /// The text of the module in the link set, for positions. `None` until it is analysed.
    pub client_text: Option<Text>,
}

pub enum Member {
    Open(Uri),
    Closed(Arc<ClosedFile>),
}

impl Project {
    pub fn new(
        patterns: LinkPatterns,
        editor_directory: PathBuf,
        settings: Settings,
        editor: Arc<Editor>,
    ) -> Self {
        let mut state = State::default();
        state.set.reports_errors_twice = true;
        let (poll_interval, state) = (Mutex::default(), Mutex::new(state));
        let pattern_warnings = ReportedErrors::default();
        Self {
            patterns,
            editor_directory,
            settings,
            editor,
            poll_interval,
            state,
            pattern_warnings,
        }
    }

    pub fn get_name(&self, path: &Path) -> FileName {
        path.strip_prefix(&self.patterns.directory).unwrap_or(path).to_string_lossy().into()
    }

    pub fn open(&self, name: FileName, member: OpenMember) {
        lock(&self.state).open.insert(name, member);
    }

    /// `report` identifies the member, as the file may have been opened again already.
    pub fn close(&self, name: &FileName, report: &Arc<Mutex<Arc<LinkReport>>>) {
        let mut state = lock(&self.state);
        if state.open.get(name).is_some_and(|member| Arc::ptr_eq(&member.report, report)) {
            state.open.remove(name);
            if !state.closed.contains_key(name) {
                state.set.remove_file(name);
            }
        }
    }

    /// Updates the open member `name`, and the reports of all open members.
    pub fn update(self: &Arc<Self>, name: &FileName, document: &Document, client_text: &Text) {
        let mut state = lock(&self.state);
        let Some(member) = state.open.get_mut(name) else { return };
        let is_first = member.client_text.replace(client_text.clone()).is_none();
        state.closed.remove(name);
        state.set.set_file(name, document, true);
        match is_first {
            true => {
                drop(state);
                self.reload(Some(name));
            }
            false => self.check(&mut state, Some(name)),
        }
    }

    pub fn is_poll_due(&self) -> bool {
        self.poll_interval.try_lock().is_ok_and(|interval| interval.is_due())
    }

    /// Expands the patterns again, and loads the members that have changed on disk. The member
    /// `caller` is not notified of a new report.
    pub fn reload(self: &Arc<Self>, caller: Option<&FileName>) {
        let (mut poll_interval, start) = (lock(&self.poll_interval), Instant::now());
        let open_paths = lock(&self.state).open.values().map(|it| it.path.clone()).collect_vec();
        let expansion = self.patterns.expand(&open_paths);
        let groups = select_connected(expansion.groups, &open_paths);
        let paths = groups.iter().flatten().unique();
        let stamps = paths.filter_map(|path| Some((path, FileStamp::read(path)?))).collect_vec();
        *poll_interval = PollInterval::after_poll(start);

        let (mut closed, mut total_bytes) = (HashMap::new(), 0);
        for (path, stamp) in stamps {
            let name = self.get_name(path);
            let state = lock(&self.state);
            if state.is_analysed(&name) {
                continue;
            }
            let cached = state.closed.get(&name).filter(|file| file.stamp == stamp).cloned();
            drop(state);
            total_bytes += stamp.length;
            if total_bytes > MAX_CLOSED_BYTES {
                let limit = MAX_CLOSED_BYTES >> 20;
                let message = format!("llvet reads only {limit} MiB of the files under [[link]]");
                block_on(self.editor.show_error_once(message));
                break;
            }
            closed.extend(cached.or_else(|| self.load(path, stamp)).map(|file| (name, file)));
        }

        let mut state = lock(&self.state);
        let list_names = |paths: &Vec<PathBuf>| paths.iter().map(|it| self.get_name(it)).collect();
        state.set.set_groups(groups.iter().map(list_names).collect());
        state.replace_closed(closed);
        self.check(&mut state, caller);
        drop(state);
        for warning in self.pattern_warnings.update(expansion.warnings) {
            block_on(self.editor.show_error(&format!("llvet: {warning}")));
        }
    }

    fn load(self: &Arc<Self>, path: &Path, stamp: FileStamp) -> Option<Arc<ClosedFile>> {
        let name = self.get_name(path);
        let uri = uri::from_path(&self.editor_directory.join(&*name)).into();
        let links = FileLinks::new(self, name);
        ClosedFile::load(path, stamp, uri, links, &self.settings).map(Arc::new)
    }

    fn check(&self, state: &mut State, caller: Option<&FileName>) {
        let mut all = state.set.check();
        for (name, member) in &state.open {
            let (diagnostics, labels): (_, Vec<Vec<_>>) =
                all.remove(name).into_iter().flatten().unzip();
            let locate = |it: &Vec<_>| it.iter().filter_map(|it| self.locate(state, it)).collect();
            let report = LinkReport { diagnostics, related: labels.iter().map(locate).collect() };
            let mut current = lock(&member.report);
            if **current == report {
                continue;
            }
            *current = Arc::new(report);
            drop(current);
            if Some(name) != caller
                && let Some(mailbox) = member.mailbox.upgrade()
            {
                mailbox.send(Task::Republish);
            }
        }
    }

    fn locate(&self, state: &State, label: &ExternalLabel) -> Option<DiagnosticRelatedInformation> {
        let (uri, text) = match state.closed.get(&label.file) {
            Some(file) => {
                let snapshot = file.get_snapshot(&self.editor);
                (&snapshot.uri, &snapshot.client_text)
            }
            None => state
                .open
                .get(&label.file)
                .and_then(|it| Some((&it.uri, it.client_text.as_ref()?)))?,
        };
        let [start, end] = [label.range.start, label.range.end].map(|offset| {
            let position = text.position(offset, self.editor.encoding());
            Position { line: position.line, character: position.column }
        });
        let location = Location { uri: uri.clone(), range: Range { start, end } };
        Some(DiagnosticRelatedInformation { location, message: label.message.into() })
    }

    /// See [`LinkSet::list_connected`]. The closed members are as they are on disk now.
    pub fn list_connected(self: &Arc<Self>, file: &FileName, name: &Name) -> Vec<Member> {
        self.reload(None);
        let state = lock(&self.state);
        let find_member = |file: FileName| match state.open.get(&file) {
            Some(member) => Some(Member::Open(member.uri.clone())),
            None => state.closed.get(&file).cloned().map(Member::Closed),
        };
        state.set.list_connected(file, name).into_iter().filter_map(find_member).collect()
    }

    pub fn find_closed(self: &Arc<Self>, path: &Path) -> Option<Arc<ClosedFile>> {
        let find = || lock(&self.state).closed.get(&self.get_name(path)).cloned();
        find()?;
        self.reload(None);
        find()
    }
}

impl State {
    fn is_analysed(&self, name: &FileName) -> bool {
        self.open.get(name).is_some_and(|member| member.client_text.is_some())
    }

    fn replace_closed(&mut self, mut closed: HashMap<FileName, Arc<ClosedFile>>) {
        closed.retain(|name, _| !self.is_analysed(name));
        for name in self.closed.keys().filter(|name| !closed.contains_key(*name)) {
            self.set.remove_file(name);
        }
        for (name, file) in &closed {
            if self.closed.get(name).is_none_or(|old| !Arc::ptr_eq(old, file)) {
                self.set.set_file(name, &file.document, false);
            }
        }
        self.closed = closed;
    }
}

/// The groups that have one of `open_paths`, or share a file with such a group, and so on.
fn select_connected(groups: Vec<Vec<PathBuf>>, open_paths: &[PathBuf]) -> Vec<Vec<PathBuf>> {
    let mut reached: HashSet<&PathBuf> = open_paths.iter().collect();
    let mut is_selected = vec![false; groups.len()];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (group, is_selected) in groups.iter().zip(&mut is_selected) {
            if !*is_selected && group.iter().any(|path| reached.contains(path)) {
                (*is_selected, has_grown) = (true, true);
                reached.extend(group);
            }
        }
    }
    groups.into_iter().zip(is_selected).filter_map(|(group, it)| it.then_some(group)).collect()
}
