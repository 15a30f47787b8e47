use std::time::Duration;

use crate::ffi::Handle;
use crate::{sys, Context, Result};

/// A point in a stream's work. One that was never recorded counts as reached.
#[derive(Debug)]
pub struct Event(Handle<sys::cupola_event_s>);

impl Event {
    /// An event that keeps the time at which it is reached.
    pub fn new(context: &Context) -> Result<Self> {
        Self::with_flags(context, 0)
    }

    /// An event that only orders work, and is cheaper to record.
    pub fn without_timing(context: &Context) -> Result<Self> {
        Self::with_flags(context, sys::CUPOLA_EVENT_NO_TIMING)
    }

    fn with_flags(context: &Context, flags: u32) -> Result<Self> {
        unsafe { get!(cupola_event_create(context.as_raw(), flags)) }.map(|raw| Self(Handle(raw)))
    }

    /// Whether it has been reached.
    pub fn query(&self) -> Result<bool> {
        Ok(unsafe { get!(cupola_event_query(self.as_raw())) }? != 0)
    }

    /// Waits until it is reached.
    pub fn synchronize(&self) -> Result<()> {
        unsafe { call!(cupola_event_synchronize(self.as_raw())) }
    }

    /// The milliseconds from this event to `end`, which are negative if that came first. Waits for
    /// both, which must have been recorded.
    pub fn elapsed_ms(&self, end: &Self) -> Result<f64> {
        unsafe { get!(cupola_event_get_elapsed_ms(self.as_raw(), end.as_raw())) }
    }

    /// As [`elapsed_ms`](Self::elapsed_ms), but zero if `end` came first.
    pub fn elapsed(&self, end: &Self) -> Result<Duration> {
        Ok(Duration::from_secs_f64(self.elapsed_ms(end)?.max(0.0) / 1e3))
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_event {
        self.0 .0
    }
}
