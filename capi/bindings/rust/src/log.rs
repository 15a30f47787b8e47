//! The library's log. It prints nothing unless asked, here or by `CUPOLA_LOG`.

use std::os::raw::{c_char, c_void};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, ptr};

use crate::callback::contain;
use crate::ffi::text;
use crate::{sys, Result};

c_enum! {
    /// How much is logged. Each level includes those before it.
    LogLevel else Other {
        /// Nothing.
        Off = CUPOLA_LOG_OFF,
        /// Device faults.
        Error = CUPOLA_LOG_ERROR,
        /// Trouble that Cupola worked around.
        Warning = CUPOLA_LOG_WARNING,
        /// Which device, driver and compiler were chosen.
        Info = CUPOLA_LOG_INFO,
        /// Each compile, and each refused call.
        Debug = CUPOLA_LOG_DEBUG,
    }
}

type Callback = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

fn current() -> MutexGuard<'static, Option<Callback>> {
    static CALLBACK: Mutex<Option<Callback>> = Mutex::new(None);
    CALLBACK.lock().unwrap_or_else(PoisonError::into_inner)
}

unsafe extern "C" fn deliver(level: sys::cupola_log_level, message: *const c_char, _: *mut c_void) {
    // The clone keeps a callback alive that another thread replaces meanwhile.
    let callback = current().clone();
    if let Some(callback) = callback {
        contain(move || callback(LogLevel::from_raw(level), &text(message)));
    }
}

fn install(callback: Option<Callback>) -> Result<()> {
    let raw: sys::cupola_log_callback = if callback.is_some() { Some(deliver) } else { None };
    let mut slot = current();
    let result = unsafe { call!(cupola_log_set_callback(raw, ptr::null_mut())) };
    let previous = mem::replace(&mut *slot, callback);
    // Dropping a closure may run any code, even code that logs.
    drop(slot);
    drop(previous);
    result
}

/// The default is `CUPOLA_LOG`'s level; without it, `Warning` while a callback is set, else `Off`.
pub fn set_log_level(level: LogLevel) -> Result<()> {
    unsafe { call!(cupola_log_set_level(level as i32)) }
}

/// Sends messages to `callback`, on the thread that logs them. A panic ends only the callback.
///
/// It runs inside the call that logs, so it must not queue work on that call's stream.
pub fn set_log_callback(callback: impl Fn(LogLevel, &str) + Send + Sync + 'static) -> Result<()> {
    install(Some(Arc::new(callback)))
}

/// Drops the callback, and sends messages to standard error again.
pub fn clear_log_callback() -> Result<()> {
    install(None)
}
