//! What `core` alone offers, on any target: atomics, checked arithmetic, trait objects, futures.
#![no_std]
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicU32, Ordering};
use core::task::{Context, Poll};

static CALLS: AtomicU32 = AtomicU32::new(0);

pub fn describe(out: &mut dyn Write, values: &mut [u32], scale: f64) -> fmt::Result {
    CALLS.fetch_add(1, Ordering::AcqRel);
    values.reverse();
    let total = values.iter().try_fold(0u128, |total, &value| total.checked_mul(31)?.checked_add(value.into()));
    write!(out, "{total:?} {}", (scale as u32).saturating_sub(values[0].rotate_left(3)))
}

pub fn poll_once(context: &mut Context, finish: &dyn Fn(u32) -> u32) -> Poll<u32> {
    core::pin::pin!(async { finish(core::future::ready(core::hint::black_box(1)).await) }).poll(context)
}
