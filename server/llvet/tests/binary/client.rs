//! An LSP client for tests, connected to `llvet server` over standard input and output.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

/// The file that the helpers work on, unless [`Client::uri`] is changed.
pub const URI: &str = "untitled:test.ll";

/// Only so that a broken server fails a test instead of hanging it.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Client {
    pub process: Child,
    /// The result of `initialize`.
    pub server: Value,
    pub uri: String,
    /// The file's text, kept in sync by the helpers. They count columns in UTF-16.
    pub text: String,
    pub version: i32,
    incoming: Receiver<Value>,
    /// Messages that arrived while another was awaited.
    pub unread: VecDeque<Value>,
    last_id: i64,
}

impl Client {
    /// A server that is not initialized yet.
    pub fn spawn() -> Self {
        Self::spawn_command(Command::new(env!("CARGO_BIN_EXE_llvet")).args(["server", "--stdio"]))
    }

    /// `command` must run the server.
    pub fn spawn_command(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(process.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let (uri, text, unread) = (URI.into(), String::new(), VecDeque::new());
        Self { process, server: Value::Null, uri, text, version: 0, incoming, unread, last_id: 0 }
    }

    /// `params` are those of `initialize`; `capabilities` may be left out.
    pub fn start(params: Value) -> Self {
        let mut client = Self::spawn();
        client.server = client.request("initialize", merge(json!({ "capabilities": {} }), params));
        client.notify("initialized", json!({}));
        client
    }

    /// A server for an editor with no optional capability, with `text` open.
    pub fn with_file(text: &str) -> Self {
        let mut client = Self::start(json!({}));
        client.open(text);
        client
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.process.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &[u8]) {
        self.send_bytes(
            &[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat(),
        );
    }

    pub fn send(&mut self, message: Value) {
        self.send_body(merge(json!({ "jsonrpc": "2.0" }), message).to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn begin(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id.into()
    }

    /// The whole response, with its `result` or `error`.
    pub fn response(&mut self, id: Value) -> Value {
        self.wait_for(|message| message.get("id") == Some(&id) && message.get("method").is_none())
    }

    /// The result of a request that must succeed.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let mut response = self.response(id);
        assert_eq!(response.get("error"), None, "{method} failed");
        response["result"].take()
    }

    /// The error of a request that must fail.
    pub fn error(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.response(id).get("error").expect("the request succeeded").clone()
    }

    /// A request about the file; `textDocument` is added to `params`.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.request(method, merge(json!({ "textDocument": { "uri": self.uri } }), params))
    }

    /// A request at the start of the first `needle` in the file.
    pub fn ask_at(&mut self, method: &str, needle: &str, params: Value) -> Value {
        self.ask(method, merge(json!({ "position": self.range_of(needle)["start"] }), params))
    }

    /// The next notification or request of that name from the server.
    pub fn receive(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    pub fn wait_for(&mut self, is_expected: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_expected) {
                return self.unread.remove(index).unwrap();
            }
            self.unread.push_back(self.incoming.recv_timeout(TIMEOUT).expect("no message came"));
        }
    }

    pub fn open(&mut self, text: &str) {
        (self.text, self.version) = (text.into(), self.version + 1);
        let file =
            json!({ "uri": self.uri, "languageId": "llvm", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": file }));
    }

    /// Sends `contentChanges` as they are, and leaves [`Client::text`] to the caller.
    pub fn change(&mut self, changes: Value) {
        self.version += 1;
        let file = json!({ "uri": self.uri, "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": file, "contentChanges": changes }),
        );
    }

    /// Replaces the first `old` with `new`.
    pub fn replace(&mut self, old: &str, new: &str) {
        self.apply(&json!([{ "range": self.range_of(old), "newText": new }]));
    }

    /// Applies a list of text edits, or a workspace edit of the file, as an editor would.
    pub fn apply(&mut self, edit: &Value) {
        let lists = [edit, &edit["changes"][&self.uri], &edit["documentChanges"][0]["edits"]];
        let mut edits = lists.into_iter().find_map(Value::as_array).expect("no edits").clone();
        edits.sort_by_key(|edit| self.offset(&edit["range"]["start"]));
        let changes = edits.iter().rev().map(|edit| {
            let range = self.offset(&edit["range"]["start"])..self.offset(&edit["range"]["end"]);
            self.text.replace_range(range, edit["newText"].as_str().unwrap());
            json!({ "range": edit["range"], "text": edit["newText"] })
        });
        let changes = changes.collect();
        self.change(changes);
    }

    /// The next diagnostics that are published for the current version of the file.
    pub fn diagnostics(&mut self) -> Vec<Value> {
        let (uri, version) = (self.uri.clone(), self.version);
        let message = self.wait_for(|message| {
            let params = &message["params"];
            params["diagnostics"].is_array() && params["uri"] == uri && params["version"] == version
        });
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// The code actions for the first `needle` in the file.
    pub fn code_actions(&mut self, needle: &str, only: Option<&str>) -> Vec<Value> {
        let context = json!({ "diagnostics": [], "only": only.map(|kind| [kind]) });
        let params = json!({ "range": self.range_of(needle), "context": context });
        self.ask("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    /// The range of the first `needle` in the file.
    pub fn range_of(&self, needle: &str) -> Value {
        let start = self.text.find(needle).expect("not in the text");
        json!({ "start": self.position(start), "end": self.position(start + needle.len()) })
    }

    /// The text of the file in `range`.
    pub fn text_in(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({ "line": before.matches('\n').count(), "character": character })
    }

    fn offset(&self, position: &Value) -> usize {
        let [line, column] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = self.text.split_inclusive('\n').take(line).map(str::len).sum();
        let units: Vec<u16> = self.text[start..].encode_utf16().take(column).collect();
        start + String::from_utf16(&units).unwrap().len()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        // `wait` would close the server's input, which by itself ends it.
        let _input = self.process.stdin.take();
        self.process.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn merge(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Strict, so that anything but protocol on standard output fails the test.
fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    let length: usize =
        header.strip_prefix("Content-Length: ").unwrap().trim_end().parse().unwrap();
    let mut body = Vec::new();
    output.take(length as u64 + 2).read_to_end(&mut body).ok()?;
    serde_json::from_slice(body.strip_prefix(b"\r\n")?).ok()
}
