//! Host memory that the device copies to and from in the background.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::{fmt, slice};

use crate::callback::hand_over;
use crate::{Buffer, Context, Error, ErrorKind, Event, MemoryKind, Plain, Result, Slice, SliceMut, Stream};

/// Page-locked host memory, which Rust uses as a `[T]`.
///
/// A copy takes it by value and gives it back when it is done, so Rust and the device never use it
/// at once:
///
/// ```compile_fail,E0382
/// # use cupola::{Buffer, PinnedBuffer, Stream};
/// fn peek(stream: &Stream, host: PinnedBuffer<f32>, device: &Buffer<f32>) -> f32 {
///     std::mem::forget(stream.download_async(host, device));
///     host[0]
/// }
/// ```
pub struct PinnedBuffer<T: Plain> {
    buffer: Buffer<T>,
    /// All of `buffer` is initialized, and no queued work uses it.
    first: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a `Vec` does.
unsafe impl<T: Plain> Send for PinnedBuffer<T> {}
unsafe impl<T: Plain> Sync for PinnedBuffer<T> {}

impl<T: Plain> PinnedBuffer<T> {
    /// `len` elements whose bytes are zero.
    pub fn zeros(stream: &Stream, len: usize) -> Result<Self> {
        // SAFETY: zero is a valid `T`, and it is written before a reference is made.
        unsafe {
            let pinned = Self::over(Buffer::uninit_in(stream, MemoryKind::Pinned, len)?)?;
            pinned.first.as_ptr().write_bytes(0, len);
            Ok(pinned)
        }
    }

    /// A copy of `values`.
    pub fn from_host(stream: &Stream, values: &[T]) -> Result<Self> {
        let mut pinned = Self::zeros(stream, values.len())?;
        pinned.copy_from_slice(values);
        Ok(pinned)
    }

    /// Pins `values` where they are. They are freed once the buffer and its copies are gone.
    pub fn register(context: &Context, mut values: Vec<T>) -> Result<Self> {
        let (first, len) = (values.as_mut_ptr().cast(), values.len());
        // SAFETY: a vector's elements stay in place when it moves, and the callback owns it.
        let buffer = Buffer::create(len, |dtype, count| unsafe {
            hand_over(
                move || drop(values),
                |release, user| {
                    get!(cupola_buffer_register(context.as_raw(), first, dtype, count, release, user))
                },
            )
        })?;
        Self::over(buffer)
    }

    fn over(buffer: Buffer<T>) -> Result<Self> {
        let first = unsafe { get!(cupola_slice_get_host_pointer(&buffer.as_slice().as_raw())) }?;
        Ok(Self {
            // An empty buffer has no address.
            first: NonNull::new(first.cast()).unwrap_or_else(NonNull::dangling),
            len: buffer.len(),
            buffer,
        })
    }

    /// The length that it was made with.
    pub fn capacity(&self) -> usize {
        self.buffer.len()
    }

    /// Uses only the first `len` elements, as for a last, shorter chunk. The others keep their values.
    pub fn set_len(&mut self, len: usize) -> Result<()> {
        if len > self.capacity() {
            let message = format!("a length of {len} is past the capacity of {}", self.capacity());
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        self.len = len;
        Ok(())
    }

    /// The elements as device memory, for a kernel or a graph to read.
    ///
    /// # Safety
    ///
    /// Rust must not write the elements while work that uses the slice is queued or running.
    pub unsafe fn as_device_slice(&self) -> Slice<'_, T> {
        Slice::new(self.buffer.as_slice().0.split(self.len).0)
    }

    /// The elements as device memory, for a kernel or a graph to write.
    ///
    /// # Safety
    ///
    /// Rust must not hold a reference to the elements while work that uses the slice is queued or
    /// running.
    pub unsafe fn as_device_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.as_device_slice().0)
    }
}

impl<T: Plain> Deref for PinnedBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        unsafe { slice::from_raw_parts(self.first.as_ptr(), self.len) }
    }
}

impl<T: Plain> DerefMut for PinnedBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        unsafe { slice::from_raw_parts_mut(self.first.as_ptr(), self.len) }
    }
}

// It leaves out the elements, which a `Transfer` may be writing.
impl<T: Plain> fmt::Debug for PinnedBuffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("PinnedBuffer");
        fields.field("len", &self.len).finish_non_exhaustive()
    }
}

/// A copy that is under way, and that owns its pinned buffer.
///
/// Dropping it does not wait: the copy still runs, and the buffer is freed afterwards.
#[derive(Debug)]
pub struct Transfer<T: Plain> {
    pinned: PinnedBuffer<T>,
    done: Event,
}

impl<T: Plain> Transfer<T> {
    /// Whether the copy is done.
    pub fn query(&self) -> Result<bool> {
        self.done.query()
    }

    /// Waits for the copy, and gives the buffer back.
    pub fn wait(self) -> Result<PinnedBuffer<T>> {
        self.done.synchronize()?;
        Ok(self.pinned)
    }
}

impl Stream {
    /// Starts a copy from the host; the lengths must be equal. A call that fails drops `source`.
    pub fn upload_async<'a, T: Plain>(
        &self,
        destination: impl Into<SliceMut<'a, T>>,
        source: PinnedBuffer<T>,
    ) -> Result<Transfer<T>> {
        let destination = destination.into();
        // SAFETY: the transfer hides the elements until the copy is done.
        self.transfer("upload_async", source, |pinned| {
            self.copy(destination, unsafe { pinned.as_device_slice() })
        })
    }

    /// Starts a copy to the host; the lengths must be equal. A call that fails drops `destination`.
    pub fn download_async<'a, T: Plain>(
        &self,
        destination: PinnedBuffer<T>,
        source: impl Into<Slice<'a, T>>,
    ) -> Result<Transfer<T>> {
        let source = source.into();
        // SAFETY: the transfer hides the elements until the copy is done.
        self.transfer("download_async", destination, |pinned| {
            self.copy(unsafe { pinned.as_device_slice_mut() }, source)
        })
    }

    fn transfer<T: Plain>(
        &self,
        action: &str,
        mut pinned: PinnedBuffer<T>,
        copy: impl FnOnce(&mut PinnedBuffer<T>) -> Result<()>,
    ) -> Result<Transfer<T>> {
        let done = Event::without_timing(self.context())?;
        // A graph would repeat the copy after the buffer was given back.
        let _outside = self.outside_capture(action, "copy with PinnedBuffer::as_device_slice")?;
        copy(&mut pinned)?;
        self.record_event(&done)?;
        Ok(Transfer { pinned, done })
    }
}
