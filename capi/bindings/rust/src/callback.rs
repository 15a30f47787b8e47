//! Closures that the library calls.

use std::collections::BTreeMap;
use std::mem;
use std::os::raw::c_void;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{sys, Access, Buffer, Result, Stream};

/// Keeps a panic from unwinding into C. The panic hook has reported it already.
pub(crate) fn contain(body: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(body)) {
        // Dropping it could panic again.
        mem::forget(payload);
    }
}

/// Gives `body` to a C function that, if it succeeds, calls it at most once.
pub(crate) unsafe fn hand_over<F: FnOnce() + Send + 'static, R>(
    body: F,
    call: impl FnOnce(sys::cupola_release_callback, *mut c_void) -> Result<R>,
) -> Result<R> {
    unsafe extern "C" fn run<F: FnOnce()>(user: *mut c_void) {
        contain(Box::from_raw(user.cast::<F>()));
    }

    let user = Box::into_raw(Box::new(body));
    let result = call(Some(run::<F>), user.cast());
    if result.is_err() {
        drop(Box::from_raw(user));
    }
    result
}

/// The closures that may run many times. The library holds only their keys, so a call that comes
/// after one is dropped finds nothing.
#[derive(Default)]
struct Registry {
    last_key: usize,
    closures: BTreeMap<usize, Arc<dyn Fn() + Send + Sync>>,
}

fn with_registry<R>(action: impl FnOnce(&mut Registry) -> R) -> R {
    static REGISTRY: Mutex<Option<Registry>> = Mutex::new(None);
    let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
    action(registry.get_or_insert_with(Registry::default))
}

struct Registration(usize);

impl Registration {
    fn new(closure: Arc<dyn Fn() + Send + Sync>) -> Self {
        with_registry(|registry| {
            registry.last_key += 1;
            registry.closures.insert(registry.last_key, closure);
            Self(registry.last_key)
        })
    }

    extern "C" fn run(key: *mut c_void) {
        let closure = with_registry(|registry| registry.closures.get(&(key as usize)).cloned());
        if let Some(closure) = closure {
            contain(move || closure());
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        // The closure is dropped after the lock, since that may run any code.
        drop(with_registry(|registry| registry.closures.remove(&self.0)));
    }
}

impl Stream {
    /// Calls `callback` on another thread, after the work queued so far. The stream waits for it.
    ///
    /// Inside it, a call that needs a device is refused. A panic ends only the callback. If the
    /// device faults first, it is leaked and never runs. A capture refuses it.
    ///
    /// It may run after the caller has returned, so it cannot borrow:
    ///
    /// ```compile_fail,E0373
    /// fn report(stream: &cupola::Stream) {
    ///     let step = 1;
    ///     stream.add_callback(|| println!("{step}"));
    /// }
    /// ```
    pub fn add_callback(&self, callback: impl FnOnce() + Send + 'static) -> Result<()> {
        // SAFETY: outside a capture, it runs at most once.
        unsafe {
            hand_over(callback, |run, user| {
                let _outside = self.outside_capture("add_callback", "add_graph_callback")?;
                call!(cupola_stream_add_callback(self.as_raw(), run, user))
            })
        }
    }

    /// As [`add_callback`](Self::add_callback), but a capture records it and each replay calls it.
    /// It is dropped inside some later call, once the graph and its replays are gone.
    pub fn add_graph_callback(&self, callback: impl Fn() + Send + Sync + 'static) -> Result<()> {
        let registration = Registration::new(Arc::new(callback));
        let key = registration.0 as *mut c_void;
        // The library says when a buffer's last use is over, so an empty one owns the closure.
        let keeper = unsafe { Buffer::<u8>::wrap(self.context(), 0, 0, registration) }?;

        // Another thread may end the capture at any point. Then the first use ties the keeper to
        // the graph, or the second to the stream.
        let _entry = self.lock_capture_entry();
        keeper.access(self, Access::Read)?;
        unsafe { call!(cupola_stream_add_callback(self.as_raw(), Some(Registration::run), key)) }?;
        keeper.access(self, Access::Read)
    }
}
