//! Sends requests to a [worker](super::worker), and caches the answers on disk.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use llvet_ir::Version;
use rustc_hash::FxHashMap;

use crate::{cache, libllvm, llvm};

/// The value, or LLVM's error message.
pub type Answer = Result<String, String>;

/// The arguments of `llc` that select a subtarget.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Machine {
    pub triple: String,
    pub cpu: String,
    pub features: String,
}

pub struct Client {
    library: PathBuf,
    worker: Option<(Child, BufReader<ChildStdout>)>,
    /// Answers by the hash of their request.
    cached_answers: FxHashMap<u64, String>,
    cache_file: File,
}

/// The libLLVM that `llc` of `version` is linked against or, without that, rustc's.
fn find_library(version: Version) -> Result<PathBuf> {
    let find_linked = || {
        let libraries = llvm::output(Command::new("ldd").arg(llvm::tool("llc", version)))?;
        let mut paths = libraries.split_whitespace().filter(|word| word.starts_with('/'));
        Ok(paths.find(|path| path.contains("libLLVM")).context("llc needs no libLLVM")?.into())
    };
    find_linked()
        .or_else(|error: anyhow::Error| libllvm::find_in_rustc_sysroot(version)?.ok_or(error))
}

impl Client {
    /// Clients that run at the same time need different `cache_name`s.
    pub fn new(version: Version, cache_name: &str) -> Result<Self> {
        let library = find_library(version)?;
        let size = fs::metadata(&library).with_context(|| library.display().to_string())?.len();
        let directory = cache::get_directory("targets");
        fs::create_dir_all(&directory)?;
        let path = directory.join(format!("{version}-{size}-{cache_name}"));
        let cache_file = File::options().create(true).append(true).read(true).open(path)?;
        let parse_line = |line: &str| {
            let (key, answer) = line.split_once(' ')?;
            Some((key.parse().ok()?, answer.to_owned()))
        };
        let cached_answers =
            io::read_to_string(&cache_file)?.lines().filter_map(parse_line).collect();
        Ok(Self { library, worker: None, cached_answers, cache_file })
    }

    /// `module` has neither a triple nor comments.
    pub fn compile(&mut self, machine: &Machine, module: &str) -> Result<Answer> {
        let Machine { triple, cpu, features } = machine;
        let module = format!("target triple = \"{triple}\" {}", module.replace('\n', " "));
        self.send(&["compile", triple, cpu, features, &module])
    }

    pub fn send(&mut self, fields: &[&str]) -> Result<Answer> {
        let request = fields.join("\t") + "\n";
        let hash = blake3::hash(request.as_bytes());
        let key = u64::from_le_bytes(hash.as_bytes()[..8].try_into()?);
        if !self.cached_answers.contains_key(&key) {
            // The worker may have reached a limit, or an earlier failure may have corrupted it. So
            // only the crash of a new worker is attributed to the request.
            let answer = match self.exchange(&request)? {
                Some(answer) if !answer.starts_with("-signal") => answer,
                _ => {
                    self.stop_worker();
                    self.exchange(&request)?.unwrap_or("-crash".into())
                }
            };
            self.cache_file.write_all(format!("{key} {answer}\n").as_bytes())?;
            self.cached_answers.insert(key, answer);
        }
        let (status, text) = self.cached_answers[&key].split_at(1);
        Ok(if status == "+" { Ok(text.into()) } else { Err(text.into()) })
    }

    /// What LLVM prints to standard error for a request. It is not cached.
    pub fn capture_errors(&self, fields: &[&str]) -> Result<String> {
        let mut child = self.spawn_worker(Stdio::piped())?;
        writeln!(child.stdin.take().context("stdin is piped")?, "{}", fields.join("\t"))?;
        Ok(String::from_utf8(child.wait_with_output()?.stderr)?)
    }

    fn spawn_worker(&self, stderr: Stdio) -> Result<Child> {
        let mut command = Command::new(env::current_exe()?);
        command.args(["targets", "worker"]).arg(&self.library);
        Ok(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr).spawn()?)
    }

    /// `None` if the worker exits without an answer.
    fn exchange(&mut self, request: &str) -> Result<Option<String>> {
        let (mut child, mut output) = match self.worker.take() {
            Some(worker) => worker,
            None => {
                let mut child = self.spawn_worker(Stdio::null())?;
                let mut output = BufReader::new(child.stdout.take().context("stdout is piped")?);
                let is_ready = output.read_line(&mut String::new())? > 0;
                ensure!(is_ready, "cannot load {}", self.library.display());
                (child, output)
            }
        };
        let mut answer = String::new();
        if child.stdin.as_mut().context("stdin is piped")?.write_all(request.as_bytes()).is_ok() {
            output.read_line(&mut answer)?;
        }
        if answer.pop() != Some('\n') {
            child.wait()?;
            return Ok(None);
        }
        self.worker = Some((child, output));
        Ok(Some(answer))
    }

    fn stop_worker(&mut self) {
        // Waiting closes the worker's input, which ends it.
        if let Some((mut child, _)) = self.worker.take() {
            child.wait().ok();
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.stop_worker();
    }
}
