//! A minimal LSP client that times `llvet server` over stdio.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

const TIME_LIMIT: Duration = Duration::from_mins(5);
const MAX_DECODED_BYTES: usize = 256 << 10;
const ENDED: &str = "the server has ended";

pub struct Client {
    /// Taken only as the client ends.
    server: Option<Child>,
    /// Messages with their time of arrival, so that our own parsing is not counted.
    inbox: Receiver<(Instant, Vec<u8>)>,
    /// The last request id or document version.
    counter: u64,
    /// How many progress reports have ended, as far as messages were read.
    pub progress_end_count: usize,
}

/// The server's answer, and the seconds that it took.
pub type Timed = (Value, f64);

fn read_message(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let headers = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length =
        headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last()?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok().map(|()| body)
}

fn is_progress_end(message: &Value) -> bool {
    message["method"] == "$/progress" && message["params"]["value"]["kind"] == "end"
}

impl Client {
    pub fn start(server: &mut Command) -> Result<Self> {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut reader = BufReader::new(server.stdout.take().expect("stdout is piped"));
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut reader))
                .try_for_each(|body| sender.send((Instant::now(), body)))
        });
        let mut client = Self { server: Some(server), inbox, counter: 0, progress_end_count: 0 };
        // What VS Code and Neovim announce, as far as it changes the server's work.
        let capabilities = json!({ "window": { "workDoneProgress": true }, "textDocument": {
            "publishDiagnostics": { "versionSupport": true, "relatedInformation": true },
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "hover": { "contentFormat": ["markdown"] },
            "completion": { "completionItem": { "snippetSupport": true } },
            "codeAction": { "dataSupport": true, "resolveSupport": { "properties": ["edit"] } },
        }});
        client.request(
            "initialize",
            json!({ "processId": null, "rootUri": null, "capabilities": capabilities }),
        )?;
        client.send(json!({ "method": "initialized", "params": {} }))?;
        Ok(client)
    }

    /// Returns the time at which writing began.
    fn send(&mut self, mut message: Value) -> Result<Instant> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        let start = Instant::now();
        self.server
            .as_mut()
            .context(ENDED)?
            .stdin
            .as_mut()
            .expect("stdin is piped")
            .write_all(frame.as_bytes())?;
        Ok(start)
    }

    fn receive(&self) -> Result<(Instant, Vec<u8>)> {
        self.inbox.recv_timeout(TIME_LIMIT).context("the server did not answer")
    }

    /// `None` for a request from the server, which gets a null result.
    fn decode(&mut self, body: &[u8]) -> Result<Option<Value>> {
        let message: Value = serde_json::from_slice(body)?;
        self.progress_end_count += usize::from(is_progress_end(&message));
        if message.get("method").is_some() && message.get("id").is_some() {
            self.send(json!({ "id": message["id"], "result": null }))?;
            return Ok(None);
        }
        Ok(Some(message))
    }

    fn wait(&mut self, start: Instant, is_awaited: impl Fn(&Value) -> bool) -> Result<Timed> {
        loop {
            let (arrival, body) = self.receive()?;
            if let Some(message) = self.decode(&body)?.filter(&is_awaited) {
                return Ok((message, (arrival - start).as_secs_f64()));
            }
        }
    }

    /// The seconds from `start` until the next progress report ends.
    pub fn wait_for_progress_end(&mut self, start: Instant) -> Result<f64> {
        Ok(self.wait(start, is_progress_end)?.1)
    }

    pub fn notify(&mut self, method: &str, params: Value) -> Result<Instant> {
        self.send(json!({ "method": method, "params": params }))
    }

    /// Returns the request's id, and the time at which writing began.
    pub fn send_request(&mut self, method: &str, params: Value) -> Result<(u64, Instant)> {
        self.counter += 1;
        let id = self.counter;
        Ok((id, self.send(json!({ "id": id, "method": method, "params": params }))?))
    }

    pub fn wait_for_response(&mut self, id: u64, start: Instant) -> Result<Timed> {
        self.wait(start, |message| message["id"] == id)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Timed> {
        let (id, start) = self.send_request(method, params)?;
        let (mut response, seconds) = self.wait_for_response(id, start)?;
        ensure!(response.get("error").is_none(), "{method} failed: {}", response["error"]);
        Ok((response["result"].take(), seconds))
    }

    /// The whole response, or null for one over `MAX_DECODED_BYTES`, which takes too long to decode.
    pub fn time_request(&mut self, method: &str, params: Value) -> Result<Timed> {
        let (id, start) = self.send_request(method, params)?;
        let is_large_result = |body: &[u8]| {
            body.len() > MAX_DECODED_BYTES && body[..64].windows(9).any(|it| it == b"\"result\":")
        };
        loop {
            let (arrival, body) = self.receive()?;
            let seconds = (arrival - start).as_secs_f64();
            if is_large_result(&body) {
                return Ok((Value::Null, seconds));
            }
            if let Some(message) = self.decode(&body)?.filter(|message| message["id"] == id) {
                return Ok((message, seconds));
            }
        }
    }

    /// Sends `didOpen`; [`Self::diagnostics`] awaits its result.
    pub fn open(&mut self, uri: &str, text: &str) -> Result<Instant> {
        self.counter += 1;
        let document =
            json!({ "uri": uri, "languageId": "llvm", "version": self.counter, "text": text });
        self.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        )
    }

    pub fn send_change(&mut self, uri: &str, range: Value, text: &str) -> Result<Instant> {
        self.counter += 1;
        let params = json!({
            "textDocument": { "uri": uri, "version": self.counter },
            "contentChanges": [{ "range": range, "text": text }],
        });
        self.notify("textDocument/didChange", params)
    }

    pub fn change(&mut self, uri: &str, range: Value, text: &str) -> Result<Timed> {
        let start = self.send_change(uri, range, text)?;
        self.diagnostics(start)
    }

    /// The diagnostics published for the version just sent.
    pub fn diagnostics(&mut self, start: Instant) -> Result<Timed> {
        let version = self.counter;
        let (mut message, seconds) = self.wait(start, |message| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["version"] == version
        })?;
        Ok((message["params"]["diagnostics"].take(), seconds))
    }

    /// Ends the server, and returns all the processor time that it took.
    pub fn processor_seconds(mut self) -> Result<f64> {
        self.send(json!({ "method": "exit" }))?;
        let usage = self.server.take().context(ENDED)?.wait4()?.rusage;
        Ok((usage.utime + usage.stime).as_secs_f64())
    }

    /// The directory in `/proc` of each of the server's threads, oldest first.
    pub fn list_threads(&self) -> Result<Vec<PathBuf>> {
        let process = self.server.as_ref().context(ENDED)?.id();
        fs::read_dir(format!("/proc/{process}/task"))?.map(|entry| Ok(entry?.path())).collect()
    }

    /// The seconds of processor time that each thread has used.
    pub fn read_thread_times(&self) -> Result<Vec<f64>> {
        let read_time = |thread: PathBuf| {
            let statistics = fs::read_to_string(thread.join("schedstat"))?;
            Ok(statistics.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e9)
        };
        self.list_threads()?.into_iter().map(read_time).collect()
    }

    /// Memory in bytes as Linux reports it: `VmHWM` is the peak, and `VmRSS` the current value.
    pub fn memory(&self, field: &str) -> Result<f64> {
        let process = self.server.as_ref().context(ENDED)?.id();
        let status = fs::read_to_string(format!("/proc/{process}/status"))?;
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
        Ok(kilobytes.context("no memory figure")?.parse::<f64>()? * 1024.0)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Some(server) = &mut self.server {
            _ = server.kill();
            _ = server.wait();
        }
    }
}
