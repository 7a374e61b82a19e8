//! Collections, formatting, threads, panics and async code from the standard library.
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Waker};

async fn longest(words: &BTreeMap<String, usize>) -> Option<&String> {
    std::future::ready(()).await;
    words.keys().max_by_key(|word| word.chars().count())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let counts = Arc::new(Mutex::new(HashMap::<String, usize>::new()));
    let (sender, receiver) = mpsc::channel::<String>();
    let shared = Arc::clone(&counts);
    let counter = std::thread::spawn(move || {
        for word in receiver {
            *shared.lock().unwrap().entry(word.to_lowercase()).or_default() += 1;
        }
    });
    for line in std::io::stdin().lines() {
        line?.split_whitespace().try_for_each(|word| sender.send(word.to_owned()))?;
    }
    drop(sender);
    counter.join().expect("counting does not panic");
    let sorted: BTreeMap<_, _> = counts.lock().unwrap().drain().collect();
    let answer = std::pin::pin!(longest(&sorted)).poll(&mut Context::from_waker(Waker::noop()));
    println!("{answer:?} {sorted:#?}");
    Ok(())
}
