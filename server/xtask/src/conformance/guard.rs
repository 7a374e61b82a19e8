//! Keeps a panic or a hang in llvet from ending the run.

use std::collections::BTreeMap;
use std::sync::{Mutex, Once, mpsc};
use std::time::Duration;
use std::{panic, thread};

const TIME_LIMIT: Duration = Duration::from_secs(180);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;
const PREFIX: &str = "checking ";

/// Where each message was raised: rayon passes a panic to its caller without the location.
static LOCATIONS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Runs `work` on a thread named after the input, which a stack overflow then prints.
pub fn guarded<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(record_locations);
    let (sender, receiver) = mpsc::channel();
    let builder = thread::Builder::new().name(format!("{PREFIX}{name}")).stack_size(STACK_BYTES);
    let worker =
        builder.spawn(move || _ = sender.send(work())).map_err(|error| error.to_string())?;
    receiver.recv_timeout(TIME_LIMIT).map_err(|error| {
        if error == mpsc::RecvTimeoutError::Timeout {
            return format!("no result after {TIME_LIMIT:?}");
        }
        let message = worker.join().err().map_or_else(String::new, |payload| text(&*payload));
        let locations = LOCATIONS.lock().expect("nothing panics under this lock");
        format!("{}: {message}", locations.get(&message).map_or("panic", String::as_str))
    })
}

fn text(payload: &dyn std::any::Any) -> String {
    let literal = || payload.downcast_ref::<&str>().copied().unwrap_or_default().to_owned();
    payload.downcast_ref::<String>().cloned().unwrap_or_else(literal)
}

fn record_locations() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if let (Some(location), Ok(mut locations)) = (info.location(), LOCATIONS.lock()) {
            locations.insert(text(info.payload()), location.to_string());
        }
        if !thread::current().name().is_some_and(|name| name.starts_with(PREFIX)) {
            print(info);
        }
    }));
}

#[test]
fn a_panic_is_reported_with_its_location() {
    assert_eq!(guarded("fine", || 1), Ok(1));
    let report = guarded::<()>("broken", || panic!("lost {}", 1 + 1)).unwrap_err();
    assert!(report.contains("guard.rs:") && report.ends_with(": lost 2"), "{report}");
}
