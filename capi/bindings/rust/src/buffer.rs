use std::ops::RangeBounds;

use crate::ffi::Handle;
use crate::slice::{exclusive_memory, Span};
use crate::{
    sys, Args, Chunks, ChunksMut, DType, Element, Error, ErrorKind, Params, Result, Slice, SliceMut, Stream,
};

c_enum! {
    /// Where a buffer's memory comes from.
    MemoryKind else Other {
        /// The context's stream-ordered pool.
        Pool = CUPOLA_MEMORY_POOL,
        /// `cuMemAlloc`, which CUDA-aware MPI needs.
        Plain = CUPOLA_MEMORY_PLAIN,
        /// Page-locked host memory. A [`PinnedBuffer`](crate::PinnedBuffer) lets Rust use it too.
        Pinned = CUPOLA_MEMORY_PINNED,
        /// Another library. It is reported, and cannot be asked for.
        Foreign = CUPOLA_MEMORY_FOREIGN,
    }
}

c_enum! {
    /// What some work does with a buffer.
    Access {
        /// Only reads it.
        Read = CUPOLA_ACCESS_READ,
        /// May write it.
        Write = CUPOLA_ACCESS_WRITE,
    }
}

/// Device memory that holds elements of `T`.
///
/// Any stream of the device may use a new buffer at once. After it is dropped, the memory is
/// reused once each stream that used it has passed that point. For pool memory that takes no wait.
#[derive(Debug)]
pub struct Buffer<T: Element> {
    handle: Handle<sys::cupola_buffer_s>,
    span: Span<T>,
}

impl<T: Element> Buffer<T> {
    /// A copy of `values`.
    pub fn from_host(stream: &Stream, values: &[T]) -> Result<Self> {
        let mut buffer = unsafe { Self::uninit(stream, values.len()) }?;
        stream.upload(&mut buffer, values)?;
        Ok(buffer)
    }

    /// `len` elements whose bytes are zero. During a capture, each replay sets them.
    pub fn zeros(stream: &Stream, len: usize) -> Result<Self> {
        Self::zeros_in(stream, MemoryKind::Pool, len)
    }

    /// As [`zeros`](Self::zeros), in another kind of memory.
    pub fn zeros_in(stream: &Stream, memory: MemoryKind, len: usize) -> Result<Self> {
        let buffer = unsafe { Self::uninit_in(stream, memory, len) }?;
        stream.fill(SliceMut::new(buffer.span.reinterpret()?), 0u8)?;
        Ok(buffer)
    }

    /// `len` elements that hold whatever the memory held before.
    ///
    /// # Safety
    ///
    /// Each element must be written before a kernel or an array operation reads it.
    pub unsafe fn uninit(stream: &Stream, len: usize) -> Result<Self> {
        Self::uninit_in(stream, MemoryKind::Pool, len)
    }

    /// As [`uninit`](Self::uninit), in another kind of memory.
    ///
    /// # Safety
    ///
    /// As for [`uninit`](Self::uninit).
    pub unsafe fn uninit_in(stream: &Stream, memory: MemoryKind, len: usize) -> Result<Self> {
        Self::create(len, |dtype, count| {
            get!(cupola_buffer_create_in(stream.as_raw(), memory as i32, dtype, count))
        })
    }

    /// `make` takes the type and the count as the C interface has them.
    pub(crate) fn create(
        len: usize,
        make: impl FnOnce(sys::cupola_type, usize) -> Result<sys::cupola_buffer>,
    ) -> Result<Self> {
        let dtype = DType::of::<T>()?;
        let count = len.checked_mul(dtype.packing()).ok_or_else(|| {
            Error::new(ErrorKind::OutOfRange, format!("the size of {len} {dtype} overflows"))
        })?;
        let raw = make(dtype.0, count)?;
        Ok(Self { handle: Handle(raw), span: Span::whole(raw, dtype, len) })
    }

    /// All of it, to write.
    pub fn as_slice_mut(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.span)
    }

    /// Where its memory came from.
    pub fn memory(&self) -> Result<MemoryKind> {
        let info = unsafe { get_info!(cupola_buffer_get_info(self.as_raw())) }?;
        Ok(MemoryKind::from_raw(info.memory))
    }

    /// Says that work about to be queued on `stream` reaches the buffer through its
    /// [`address`](Self::address), which Cupola cannot see. Passing a slice does this for you.
    pub fn access(&self, stream: &Stream, access: Access) -> Result<()> {
        unsafe { call!(cupola_buffer_access(stream.as_raw(), self.as_raw(), access as i32)) }
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_buffer {
        self.handle.0
    }

    #[inline]
    fn span(&self) -> Span<T> {
        self.span
    }
}

exclusive_memory!(Buffer<T>);
