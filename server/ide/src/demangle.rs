//! Turns the symbol names of C++ (Itanium and MSVC) and Rust back into source names.

use std::fmt::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;
use std::{panic, thread};

use itertools::Itertools;

/// MSVC replaces a longer name with its hash. The others have no limit, but real ones stay below.
const MAX_SYMBOL_BYTES: usize = 4096;
/// Back references let a short name expand to an enormous one.
const MAX_RESULT_BYTES: usize = 16 * MAX_SYMBOL_BYTES;
/// The MSVC demangler recurses once per level of nesting, and only the name's length bounds that.
const STACK_BYTES: usize = 64 << 20;
/// The Itanium demangler backtracks: microseconds on real names, but seconds on some pathological
/// ones.
const TIMEOUT: Duration = Duration::from_secs(1);
/// How many names go to the worker at once. Waking it takes longer than demangling one.
const BATCH: usize = 256;
/// How many prefixes of a symbol [`demangle_constrained`] parses, of each kind.
const MAX_PARSED_PREFIXES: usize = 16;

/// The source name, or `None` if the symbol is not mangled or is unreasonably large.
pub fn demangle(symbol: &[u8]) -> Option<String> {
    demangle_all(&[symbol]).pop()?
}

/// [`demangle`] for each of `symbols`, but much faster than separate calls.
pub fn demangle_all(symbols: &[&[u8]]) -> Vec<Option<String>> {
    static WORKER: LazyLock<Mutex<Worker>> = LazyLock::new(|| Mutex::new(Worker::start()));
    let batches = symbols.chunks(BATCH).flat_map(|symbols| {
        llvet_parallel::check_cancelled();
        let batch = symbols.iter().map(|symbol| mangled(symbol).map(str::to_owned)).collect_vec();
        let has_work = batch.iter().any(Option::is_some);
        let names = has_work.then(|| WORKER.lock().ok()?.demangle(batch, TIMEOUT)).flatten();
        names.unwrap_or_else(|| vec![None; symbols.len()])
    });
    batches.collect()
}

fn mangled(symbol: &[u8]) -> Option<&str> {
    // A leading \01 only tells LLVM to add no prefix of its own.
    let symbol = symbol.strip_prefix(b"\x01").unwrap_or(symbol);
    let symbol = str::from_utf8(symbol).ok().filter(|symbol| symbol.len() <= MAX_SYMBOL_BYTES)?;
    let prefixes = ["?", "_Z", "__Z", "___Z", "_R", "__R"];
    prefixes.iter().any(|prefix| symbol.starts_with(prefix)).then_some(symbol)
}

type Batch = Vec<Option<String>>;

/// The thread that demangles, so that no name can overflow the caller's stack or hang it.
struct Worker {
    symbols: Sender<Batch>,
    names: Receiver<Batch>,
    /// The worker timed out on a name. Until it replies, other names stay mangled.
    is_overdue: bool,
}

impl Worker {
    fn start() -> Self {
        let (symbols, requests) = mpsc::channel::<Batch>();
        let (replies, names) = mpsc::channel();
        // If the thread cannot start, the channels close and every name stays mangled.
        let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            requests.iter().try_for_each(|batch| {
                let name = |symbol: Option<String>| {
                    panic::catch_unwind(|| demangle_any_scheme(&symbol?)).ok()?
                };
                replies.send(batch.into_iter().map(name).collect())
            })
        });
        Self { symbols, names, is_overdue: false }
    }

    fn demangle(&mut self, batch: Batch, timeout: Duration) -> Option<Batch> {
        if self.is_overdue {
            self.names.try_recv().ok()?;
        }
        self.symbols.send(batch).ok()?;
        let reply = self.names.recv_timeout(timeout);
        self.is_overdue = reply.is_err();
        reply.ok()
    }
}

fn demangle_any_scheme(symbol: &str) -> Option<String> {
    match symbol {
        _ if symbol.starts_with('?') => msvc(symbol),
        _ if has_rust_hash(symbol) => rust(symbol).or_else(|| itanium(symbol)),
        _ => itanium(symbol).or_else(|| rust(symbol)).or_else(|| demangle_constrained(symbol)),
    }
}

/// A legacy Rust symbol is a valid Itanium symbol too, whose last component is `h` and 16 digits.
fn has_rust_hash(symbol: &str) -> bool {
    let is_hash =
        |rest: &[u8]| rest.get(16) == Some(&b'E') && rest[..16].iter().all(u8::is_ascii_hexdigit);
    symbol.match_indices("17h").any(|(start, _)| is_hash(&symbol.as_bytes()[start + 3..]))
}

/// `cpp_demangle` lacks C++20's constrained parameters (`Tk`) and some `requires` clauses (`Q`).
/// This omits a trailing clause, or else all from the template arguments that it cannot parse.
fn demangle_constrained(symbol: &str) -> Option<String> {
    (symbol.contains("Tk") || symbol.contains('Q')).then_some(())?;
    let mut clauses = symbol.match_indices('Q').take(MAX_PARSED_PREFIXES);
    if let Some(name) = clauses.find_map(|(end, _)| itanium(&symbol[..end])) {
        return Some(name);
    }
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let is_nested = symbol.trim_start_matches('_').starts_with("ZN");
    let ends = symbol.match_indices('I').take(MAX_PARSED_PREFIXES).collect_vec();
    ends.into_iter().rev().find_map(|(end, _)| {
        let prefix = symbol[..end].to_owned() + if is_nested { "E" } else { "" };
        let name = cpp_demangle::Symbol::new(&prefix).ok()?;
        Some(bounded(|output| name.structured_demangle(output, &options))? + "<…")
    })
}

fn rust(symbol: &str) -> Option<String> {
    let name = rustc_demangle::try_demangle(symbol).ok()?;
    bounded(|output| write!(output, "{name:#}"))
}

fn itanium(symbol: &str) -> Option<String> {
    let name = cpp_demangle::Symbol::new(symbol).ok()?;
    bounded(|output| name.structured_demangle(output, &Default::default()))
}

fn msvc(symbol: &str) -> Option<String> {
    let name = undname::demangle(symbol, undname::Flags::default()).ok()?;
    (name.len() <= MAX_RESULT_BYTES).then_some(name)
}

fn bounded(write: impl FnOnce(&mut Bounded) -> fmt::Result) -> Option<String> {
    let mut output = Bounded(String::new());
    write(&mut output).ok().map(|()| output.0)
}

/// A string that cannot grow past [`MAX_RESULT_BYTES`].
struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.0.len() + text.len() > MAX_RESULT_BYTES {
            return Err(fmt::Error);
        }
        self.0.write_str(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_is_demangled() {
        for (symbol, name) in [
            ("_ZN3geo5Point4moveEif", "geo::Point::move(int, float)"),
            ("\x01__Z1fv", "f()"),
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_ZN4core3ptr4a$C$17h0123456789abcdefE.llvm.1", "core::ptr::a,"),
            ("_ZN12_GLOBAL__N_11xE", "(anonymous namespace)::x"),
            ("_ZN1a2h1E", "a::h1"),
            ("_ZN1a1xE.1", "a::x [clone .1]"),
            ("_Z3bigIiQgtstT_Li1EES0_S0_", "int big<int>(int)"),
            ("_Z5twiceITkSt8integraliET_S0_", "twice<…"),
            ("_ZNK3BoxIiE3getITkSt8integraliEEvT_", "Box<int>::get<…"),
            ("_ZN3BoxIiE3setEiQrqXfp_E", "Box<int>::set(int)"),
            ("_RNvCs1234_5crate4main", "crate::main"),
            ("?move@Point@@QEAAXH@Z", "public: void __cdecl Point::move(int)"),
        ] {
            assert_eq!(demangle(symbol.as_bytes()).as_deref(), Some(name));
        }
    }

    /// Unlike [`demangle`], it never returns `None` because of a timeout.
    fn demangle_without_timeout(symbol: &str) -> Option<String> {
        let batch = vec![mangled(symbol.as_bytes()).map(str::to_owned)];
        Worker::start().demangle(batch, Duration::MAX).expect("the worker has exited").remove(0)
    }

    #[test]
    fn unmangled_names_are_not_demangled() {
        for symbol in ["main", "i", "f", "_start", "ZN1aE", "?", "_Z", ""] {
            assert_eq!(demangle_without_timeout(symbol), None, "{symbol}");
        }
    }

    #[test]
    fn a_worker_that_timed_out_is_skipped_until_it_replies() {
        let ((symbols, requests), (replies, names)) = (mpsc::channel(), mpsc::channel());
        let mut worker = Worker { symbols, names, is_overdue: false };
        let create_batch = |text: &str| vec![Some(text.to_owned())];
        let timeout = Duration::from_millis(1);
        assert_eq!(worker.demangle(create_batch("slow"), timeout), None);
        assert_eq!(worker.demangle(create_batch("skipped"), timeout), None);
        assert_eq!(requests.try_iter().collect_vec(), [create_batch("slow")]);

        replies.send(create_batch("late reply")).unwrap();
        replies.send(create_batch("reply")).unwrap();
        assert_eq!(worker.demangle(create_batch("next"), timeout), Some(create_batch("reply")));
        assert_eq!(requests.try_iter().collect_vec(), [create_batch("next")]);
    }

    #[test]
    fn deep_and_exponential_names_are_rejected() {
        let doubling =
            (0..26).map(|level| char::from_digit(level, 36).unwrap().to_ascii_uppercase());
        let doubling: String = doubling.map(|level| format!("S_IS{level}_S{level}_E")).collect();
        for symbol in [
            format!("_Z1f{}i", "P".repeat(4000)),
            format!("_Z1f1AIiE{doubling}"),
            format!("?x@@3{}", "PA".repeat(2040)),
            format!("?x@@3{}", "V?$A@".repeat(800)),
            format!("?x@@3{}H{}A", "V?$A@".repeat(60), "@@V1@".repeat(59) + "@@"),
            format!("_Z1f{}", "i".repeat(MAX_SYMBOL_BYTES)),
        ] {
            assert_eq!(demangle_without_timeout(&symbol), None, "{symbol}");
        }
    }
}
