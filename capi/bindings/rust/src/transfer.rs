//! Copies and fills. Each takes a buffer or a slice, and runs in its stream's order.

use std::mem::size_of_val;
use std::slice;

use crate::args::bytes_arg;
use crate::element::{bytes_of, receive, receive_vec};
use crate::{Element, Result, Slice, SliceMut, Stream};

impl Stream {
    /// Copies from the host; the lengths must be equal. Returns once `source` may be reused.
    pub fn upload<'a, T: Element>(
        &self,
        destination: impl Into<SliceMut<'a, T>>,
        source: &[T],
    ) -> Result<()> {
        let (to, from) = (destination.into().as_raw(), source.as_ptr().cast());
        unsafe { call!(cupola_upload(self.as_raw(), &to, from, size_of_val(source))) }
    }

    /// Copies to the host; the lengths must be equal. Returns once the elements have arrived.
    pub fn download<'a, T: Element>(
        &self,
        destination: &mut [T],
        source: impl Into<Slice<'a, T>>,
    ) -> Result<()> {
        let from = source.into().as_raw();
        receive(destination, |to, size| unsafe { call!(cupola_download(self.as_raw(), to, size, &from)) })
    }

    /// Copies on one device; the lengths must be equal. Does not wait, unless both are pinned.
    pub fn copy<'a, 'b, T: Element>(
        &self,
        destination: impl Into<SliceMut<'a, T>>,
        source: impl Into<Slice<'b, T>>,
    ) -> Result<()> {
        let (to, from) = (destination.into().as_raw(), source.into().as_raw());
        unsafe { call!(cupola_copy(self.as_raw(), &to, &from)) }
    }

    /// As [`copy`](Self::copy), between two GPUs, with or without peer access. This stream is on one
    /// of them.
    pub fn copy_between_devices<'a, 'b, T: Element>(
        &self,
        destination: impl Into<SliceMut<'a, T>>,
        source: impl Into<Slice<'b, T>>,
    ) -> Result<()> {
        let (to, from) = (destination.into().as_raw(), source.into().as_raw());
        unsafe { call!(cupola_copy_between_devices(self.as_raw(), &to, &from)) }
    }

    /// Sets every element. Does not wait, except for some fills of pinned memory.
    pub fn fill<'a, T: Element>(&self, destination: impl Into<SliceMut<'a, T>>, value: T) -> Result<()> {
        let to = destination.into().as_raw();
        let value = bytes_arg(bytes_of(slice::from_ref(&value)), 1);
        unsafe { call!(cupola_fill(self.as_raw(), &to, &value)) }
    }
}

impl<T: Element> Slice<'_, T> {
    /// Downloads the elements, after the work queued on `stream`.
    pub fn to_vec(self, stream: &Stream) -> Result<Vec<T>> {
        unsafe {
            receive_vec(self.len(), |to, size| {
                call!(cupola_download(stream.as_raw(), to, size, &self.as_raw()))
            })
        }
    }
}
