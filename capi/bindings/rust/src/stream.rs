use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::ffi::Handle;
use crate::{sys, Context, Error, ErrorKind, Event, Result};

/// A queue of work, which runs in order and in the background. A clone is the same stream.
///
/// A call borrows its buffers only while it queues its work. So, as in CUDA, order two streams that
/// use one buffer with an [`Event`]. If they race, the buffer's values are unspecified. Dropping a
/// stream does not wait, and queued work still runs.
#[derive(Clone, Debug)]
pub struct Stream(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    handle: Handle<sys::cupola_stream_s>,
    context: Context,
    capture_entry: Mutex<()>,
}

impl Stream {
    /// A stream of the default priority.
    pub fn new(context: &Context) -> Result<Self> {
        let raw = unsafe { get!(cupola_stream_create(context.as_raw())) }?;
        Ok(Self::adopt(context, raw))
    }

    /// On a GPU, a lower number runs sooner. The default is 0, and a number outside the device's
    /// range is clamped.
    pub fn with_priority(context: &Context, priority: i32) -> Result<Self> {
        let raw = unsafe { get!(cupola_stream_create_with_priority(context.as_raw(), priority)) }?;
        Ok(Self::adopt(context, raw))
    }

    pub(crate) fn adopt(context: &Context, raw: sys::cupola_stream) -> Self {
        Self(Arc::new(Shared {
            handle: Handle(raw),
            context: context.clone(),
            capture_entry: Mutex::new(()),
        }))
    }

    /// The context that it was made in.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// Whether all queued work has finished.
    pub fn query(&self) -> Result<bool> {
        Ok(unsafe { get!(cupola_stream_query(self.as_raw())) }? != 0)
    }

    /// Waits for the work queued so far.
    pub fn synchronize(&self) -> Result<()> {
        unsafe { call!(cupola_stream_synchronize(self.as_raw())) }
    }

    /// A new event, with timing, at the end of the work queued so far.
    pub fn record(&self) -> Result<Event> {
        let event = Event::new(self.context())?;
        self.record_event(&event)?;
        Ok(event)
    }

    /// Moves `event` to the end of the work queued so far.
    pub fn record_event(&self, event: &Event) -> Result<()> {
        unsafe { call!(cupola_stream_record_event(self.as_raw(), event.as_raw())) }
    }

    /// Makes later work wait for the event's latest record. The host does not wait.
    pub fn wait_event(&self, event: &Event) -> Result<()> {
        let _entry = self.lock_capture_entry();
        unsafe { call!(cupola_stream_wait_event(self.as_raw(), event.as_raw())) }
    }

    /// Its handle in the C interface, which stays this object's.
    #[inline]
    pub fn as_raw(&self) -> sys::cupola_stream {
        self.0.handle.0
    }

    /// Held by the two calls that can put this stream in a capture, and by those that must know
    /// that it stays out of one.
    pub(crate) fn lock_capture_entry(&self) -> MutexGuard<'_, ()> {
        let entry = self.0.capture_entry.lock();
        entry.unwrap_or_else(PoisonError::into_inner)
    }

    /// While the guard lives, work that is queued here runs just once, and is never replayed.
    pub(crate) fn outside_capture(&self, action: &str, way_out: &str) -> Result<MutexGuard<'_, ()>> {
        let entry = self.lock_capture_entry();
        match self.query() {
            Ok(_) => Ok(entry),
            Err(error) if error.kind() == ErrorKind::InvalidState => {
                let message = format!(
                    "{action} cannot be called from a stream's callback or during a capture; \
                     in a graph, use {way_out}"
                );
                Err(Error::new(ErrorKind::InvalidState, message))
            }
            Err(error) => Err(error),
        }
    }
}
