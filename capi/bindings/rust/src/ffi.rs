//! Calling the C interface.
//!
//! The library checks every handle, range and type, may be called from any thread, and borrows its
//! inputs only for the call. So a call is sound when its pointers are valid for that long, and an
//! `unsafe` block in this crate has a comment only where it relies on more.

use std::ffi::{CStr, CString, OsStr};
use std::fmt;
use std::mem;
use std::os::raw::c_char;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::{sys, Error, ErrorKind, Result};

/// Calls a function, and turns its status into a `Result`.
macro_rules! call {
    ($function:ident($($argument:expr),* $(,)?)) => {
        match $crate::sys::api() {
            Ok(api) => $crate::Error::check(api, (api.$function)($($argument),*)),
            Err(error) => Err(error),
        }
    };
}

/// Calls a function with one more argument, its output, and returns that.
macro_rules! get {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut out = std::mem::zeroed();
        call!($function($($argument,)* &mut out)).map(|()| out)
    }};
}

/// As `get`, for an output that starts with `struct_size`.
macro_rules! get_info {
    ($function:ident($($argument:expr),* $(,)?)) => {{
        let mut out = $crate::ffi::blank();
        call!($function($($argument,)* &mut out)).map(|()| out)
    }};
}

/// An enum of C constants. With `else`, it can be read from a library that has more of them.
macro_rules! c_enum {
    (
        $(#[$doc:meta])*
        $name:ident $(else $other:ident)? { $($(#[$each:meta])* $variant:ident = $constant:ident,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(i32)]
        pub enum $name {
            $($(#[$each])* $variant = $crate::sys::$constant,)*
            $(
                /// One that this crate is too old to know.
                $other = -1,
            )?
        }
        c_enum!(@read $name $($other)? { $($variant = $constant,)* });
    };
    (@read $name:ident { $($rest:tt)* }) => {};
    (@read $name:ident $other:ident { $($variant:ident = $constant:ident,)* }) => {
        impl $name {
            pub(crate) fn from_raw(raw: i32) -> Self {
                match raw {
                    $($crate::sys::$constant => Self::$variant,)*
                    _ => Self::$other,
                }
            }
        }
    };
}

/// `T` must be a C struct that starts with `struct_size`.
pub(crate) unsafe fn blank<T>() -> T {
    let mut value = mem::zeroed();
    (&mut value as *mut T).cast::<usize>().write(mem::size_of::<T>());
    value
}

pub(crate) unsafe fn text(pointer: *const c_char) -> String {
    CStr::from_ptr(pointer).to_string_lossy().into_owned()
}

fn until_zero(field: &[c_char]) -> Vec<u8> {
    let bytes = field.iter().map(|character| character.to_ne_bytes()[0]);
    bytes.take_while(|&byte| byte != 0).collect()
}

pub(crate) fn field_text(field: &[c_char]) -> String {
    String::from_utf8_lossy(&until_zero(field)).into_owned()
}

pub(crate) fn field_path(field: &[c_char]) -> PathBuf {
    OsStr::from_bytes(&until_zero(field)).into()
}

pub(crate) fn c_string(what: &str, text: impl AsRef<OsStr>) -> Result<CString> {
    CString::new(text.as_ref().as_bytes()).map_err(|error| {
        let message = format!("{what} holds a zero byte, at offset {}", error.nul_position());
        Error::new(ErrorKind::InvalidValue, message)
    })
}

pub(crate) trait Object {
    fn release(handle: *mut Self) -> Result<()>;
}

macro_rules! objects {
    ($($object:ident => $release:ident,)*) => {$(
        impl Object for sys::$object {
            fn release(handle: *mut Self) -> Result<()> {
                unsafe { call!($release(handle)) }
            }
        }
    )*};
}

objects! {
    cupola_array_s => cupola_array_release,
    cupola_binary_s => cupola_binary_release,
    cupola_buffer_s => cupola_buffer_release,
    cupola_communicator_s => cupola_communicator_release,
    cupola_context_s => cupola_context_release,
    cupola_custom_op_s => cupola_custom_op_release,
    cupola_event_s => cupola_event_release,
    cupola_graph_s => cupola_graph_release,
    cupola_jit_s => cupola_jit_release,
    cupola_kernel_s => cupola_kernel_release,
    cupola_module_s => cupola_module_release,
    cupola_pack_s => cupola_pack_release,
    cupola_signature_s => cupola_signature_release,
    cupola_stream_s => cupola_stream_release,
    cupola_tensor_map_s => cupola_tensor_map_release,
}

/// Owns a handle, and releases it.
pub(crate) struct Handle<T: Object>(pub(crate) *mut T);

// SAFETY: a handle is an index that any thread may use, and is never dereferenced.
unsafe impl<T: Object> Send for Handle<T> {}
unsafe impl<T: Object> Sync for Handle<T> {}

impl<T: Object> Drop for Handle<T> {
    fn drop(&mut self) {
        // Only a handle that was released by other means can fail here.
        let _ = T::release(self.0);
    }
}

impl<T: Object> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
