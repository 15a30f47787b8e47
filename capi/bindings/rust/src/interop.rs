//! Sharing streams, memory and arrays with other libraries.

use std::os::raw::c_void;

use crate::callback::hand_over;
use crate::sys::{DLManagedTensor, DLManagedTensorVersioned};
use crate::{Array, Buffer, Context, Element, Event, Graph, Kernel, Module, Result, Stream};

impl Stream {
    /// Borrows a `CUstream` or `cudaStream_t`; null is the legacy default stream. `owner` is dropped
    /// inside some later call, once Cupola is done with the stream. GPU only.
    ///
    /// # Safety
    ///
    /// `native` is a stream of the device's primary context, and is valid until `owner` is dropped.
    /// If its owner captures it, that graph's buffers and modules are yours to keep alive, and the
    /// capture must not begin while another thread calls Cupola on the stream.
    pub unsafe fn wrap(context: &Context, native: *mut c_void, owner: impl Send + 'static) -> Result<Self> {
        let raw = hand_over(
            move || drop(owner),
            |release, user| get!(cupola_stream_wrap(context.as_raw(), native, release, user)),
        )?;
        Ok(Self::adopt(context, raw))
    }
}

impl<T: Element> Buffer<T> {
    /// A buffer over another library's memory. `owner` is dropped inside some later call, once the
    /// buffer and the work that uses it are gone.
    ///
    /// # Safety
    ///
    /// The device can reach `len` elements at `address`, which are ready for use on any stream. Until
    /// `owner` is dropped they stay valid, and no Rust reference to them exists while work uses them.
    pub unsafe fn wrap(
        context: &Context,
        address: u64,
        len: usize,
        owner: impl Send + 'static,
    ) -> Result<Self> {
        Self::create(len, |dtype, count| {
            hand_over(
                move || drop(owner),
                |release, user| {
                    get!(cupola_buffer_wrap(context.as_raw(), address, dtype, count, release, user))
                },
            )
        })
    }
}

macro_rules! natives {
    ($($type:ident => $function:ident, $native:literal;)*) => {$(
        impl $type {
            #[doc = concat!("The driver's `", $native, "`, borrowed for as long as this lives. GPU only.")]
            pub fn native(&self) -> Result<*mut c_void> {
                unsafe { get!($function(self.as_raw())) }
            }
        }
    )*};
}

natives! {
    Context => cupola_context_get_native, "CUcontext";
    Stream => cupola_stream_get_native, "CUstream";
    Event => cupola_event_get_native, "CUevent";
    Module => cupola_module_get_native, "CUmodule";
    Kernel => cupola_kernel_get_native, "CUfunction";
    Graph => cupola_graph_get_native, "CUgraphExec";
}

impl Array {
    /// Evaluates the array, shares it through DLPack 1.x, and makes later work on `consumer` wait for
    /// it. The receiver calls the tensor's deleter once.
    pub fn to_dlpack(&self, consumer: &Stream) -> Result<*mut DLManagedTensorVersioned> {
        unsafe { get!(cupola_array_to_dlpack(consumer.as_raw(), self.as_raw())) }
    }

    /// As [`to_dlpack`](Self::to_dlpack), for a library from before DLPack 1.0.
    pub fn to_dlpack_unversioned(&self, consumer: &Stream) -> Result<*mut DLManagedTensor> {
        unsafe { get!(cupola_array_to_dlpack_unversioned(consumer.as_raw(), self.as_raw())) }
    }

    /// An array over a DLPack 1.x tensor's memory. On success Cupola owns the tensor.
    ///
    /// # Safety
    ///
    /// `tensor` is valid, is yours to give away, and is ready in the stream's order. Its deleter may
    /// run on any thread, and no Rust reference to its elements exists while work uses them.
    pub unsafe fn from_dlpack(stream: &Stream, tensor: *mut DLManagedTensorVersioned) -> Result<Self> {
        Self::adopt(stream, get!(cupola_array_from_dlpack(stream.as_raw(), tensor))?)
    }

    /// As [`from_dlpack`](Self::from_dlpack), for a library from before DLPack 1.0.
    ///
    /// # Safety
    ///
    /// As for [`from_dlpack`](Self::from_dlpack).
    pub unsafe fn from_dlpack_unversioned(stream: &Stream, tensor: *mut DLManagedTensor) -> Result<Self> {
        Self::adopt(stream, get!(cupola_array_from_dlpack_unversioned(stream.as_raw(), tensor))?)
    }
}
