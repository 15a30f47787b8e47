//! Borrowed ranges of device memory. They are plain values, which the library checks at each use.

use std::fmt;
use std::marker::PhantomData;
use std::mem::size_of;
use std::ops::{Bound, RangeBounds};

use crate::{sys, Args, Chunks, ChunksMut, DType, Element, Error, ErrorKind, Params, Plain, Result};

/// A range of a buffer, with no lifetime or access of its own.
pub(crate) struct Span<T> {
    buffer: sys::cupola_buffer,
    byte_offset: u64,
    dtype: DType,
    pub(crate) len: usize,
    element: PhantomData<T>,
}

// SAFETY: a handle is an index that any thread may use, and is never dereferenced.
unsafe impl<T: Send> Send for Span<T> {}
unsafe impl<T: Sync> Sync for Span<T> {}

impl<T> Copy for Span<T> {}

impl<T> Clone for Span<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Span<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, dtype, offset) = (self.len, self.dtype, self.byte_offset);
        write!(formatter, "{len} {dtype} at byte {offset} of {:?}", self.buffer)
    }
}

impl<T> Span<T> {
    /// `dtype` must be that of `T`.
    pub(crate) fn whole(buffer: sys::cupola_buffer, dtype: DType, len: usize) -> Self {
        Self { buffer, byte_offset: 0, dtype, len, element: PhantomData }
    }

    /// The elements of `raw` must be of type `T`.
    pub(crate) fn from_raw(raw: sys::cupola_slice) -> Self {
        let dtype = DType(raw.type_);
        Self {
            byte_offset: raw.byte_offset,
            ..Self::whole(raw.buffer, dtype, raw.count as usize / dtype.packing())
        }
    }

    #[inline]
    pub(crate) fn to_raw(self, flags: u32) -> sys::cupola_slice {
        sys::cupola_slice {
            buffer: self.buffer,
            byte_offset: self.byte_offset,
            count: (self.len * self.dtype.packing()) as u64,
            type_: self.dtype.0,
            flags,
            reserved: 0,
        }
    }

    /// `index` is at most the length.
    pub(crate) fn split(self, index: usize) -> (Self, Self) {
        let tail = Self {
            byte_offset: self.byte_offset + (index * size_of::<T>()) as u64,
            len: self.len - index,
            ..self
        };
        (Self { len: index, ..self }, tail)
    }

    fn checked_split(self, index: usize) -> Result<(Self, Self)> {
        if index > self.len {
            let message = format!("cannot split a slice of length {} at {index}", self.len);
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        Ok(self.split(index))
    }

    fn narrow(self, range: impl RangeBounds<usize>) -> Result<Self> {
        // Wide enough for one past `usize::MAX`.
        let start = match range.start_bound() {
            Bound::Included(&first) => first as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        if start > end || end > self.len as u128 {
            let message = format!("{start}..{end} is not a range of a slice of length {}", self.len);
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        Ok(self.split(end as usize).0.split(start as usize).1)
    }

    pub(crate) fn reinterpret<U: Plain>(self) -> Result<Span<U>> {
        let dtype = DType::of::<U>()?;
        unsafe { get!(cupola_slice_reinterpret(&self.to_raw(0), dtype.0)) }.map(Span::from_raw)
    }
}

/// A shared range of device memory, as `&[T]` is of the host's. Kernels take it as a pointer to
/// `const`.
///
/// It cannot outlive its buffer:
///
/// ```compile_fail,E0505
/// fn read(stream: &cupola::Stream, buffer: cupola::Buffer<f32>) {
///     let slice = buffer.as_slice();
///     drop(buffer);
///     slice.to_vec(stream);
/// }
/// ```
///
/// And it cannot be written:
///
/// ```compile_fail,E0277
/// fn clear(stream: &cupola::Stream, slice: cupola::Slice<f32>) {
///     stream.fill(slice, 0.0);
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a, T: Element>(pub(crate) Span<T>, PhantomData<&'a [T]>);

impl<'a, T: Element> Slice<'a, T> {
    pub(crate) fn new(span: Span<T>) -> Self {
        Self(span, PhantomData)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in `range`.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.narrow(range).map(Self::new)
    }

    /// The elements before `index`, and the rest.
    pub fn split_at(self, index: usize) -> Result<(Self, Self)> {
        let (head, tail) = self.0.checked_split(index)?;
        Ok((Self::new(head), Self::new(tail)))
    }

    /// Pieces of `length` elements, the last one shorter. `length` is not zero.
    pub fn chunks(self, length: usize) -> Result<Chunks<'a, T>> {
        Chunks::new(self.0, length)
    }

    /// The same bytes as elements of `U`. They must be a whole number of those, and aligned for them.
    pub fn reinterpret<U: Plain>(self) -> Result<Slice<'a, U>> {
        self.0.reinterpret().map(Slice::new)
    }

    /// The device address of the first element. Before using it on a stream, see
    /// [`Buffer::access`](crate::Buffer::access).
    pub fn address(self) -> Result<u64> {
        unsafe { get!(cupola_slice_get_address(&self.as_raw())) }
    }

    /// Its value in the C interface.
    #[inline]
    pub fn as_raw(&self) -> sys::cupola_slice {
        self.0.to_raw(sys::CUPOLA_SLICE_READ_ONLY)
    }
}

/// An exclusive range of device memory, as `&mut [T]` is of the host's. Kernels may write it.
///
/// Two cannot overlap:
///
/// ```compile_fail,E0499
/// fn halves(buffer: &mut cupola::Buffer<f32>) {
///     let all = buffer.as_slice_mut();
///     let part = buffer.slice_mut(1..);
///     drop((all, part));
/// }
/// ```
///
/// Nor can an input and an output, except through [`as_input_and_output`](Self::as_input_and_output):
///
/// ```compile_fail,E0502
/// fn twice(stream: &cupola::Stream, kernel: &cupola::Kernel, x: &mut cupola::Buffer<f32>) {
///     unsafe { kernel.launch(stream, cupola::LaunchConfig::new(1, 32), (&*x, &mut *x)) };
/// }
/// ```
#[derive(Debug)]
pub struct SliceMut<'a, T: Element>(pub(crate) Span<T>, PhantomData<&'a mut [T]>);

impl<'a, T: Element> SliceMut<'a, T> {
    pub(crate) fn new(span: Span<T>) -> Self {
        Self(span, PhantomData)
    }

    /// Fails if `raw`, which is all of `owner`, is read-only.
    pub(crate) fn from_raw(raw: sys::cupola_slice, owner: &str) -> Result<Self> {
        if raw.flags & sys::CUPOLA_SLICE_READ_ONLY != 0 {
            return Err(Error::new(ErrorKind::TypeMismatch, format!("{owner} is read-only")));
        }
        Ok(Self::new(Span::from_raw(raw)))
    }

    /// Borrows it for less long, to narrow it or pass it on and still keep it.
    pub fn reborrow(&mut self) -> SliceMut<'_, T> {
        SliceMut::new(self.0)
    }

    /// As [`slice_mut`](Self::slice_mut), for all of `'a`.
    pub fn into_slice_mut(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.narrow(range).map(Self::new)
    }

    /// As [`split_at_mut`](Self::split_at_mut), for all of `'a`.
    pub fn into_split_at_mut(self, index: usize) -> Result<(Self, Self)> {
        let (head, tail) = self.0.checked_split(index)?;
        Ok((Self::new(head), Self::new(tail)))
    }

    /// As [`chunks_mut`](Self::chunks_mut), for all of `'a`.
    pub fn into_chunks_mut(self, length: usize) -> Result<ChunksMut<'a, T>> {
        ChunksMut::new(self.0, length)
    }

    /// The same bytes as elements of `U`. They must be a whole number of those, and aligned for them.
    pub fn reinterpret<U: Plain>(self) -> Result<SliceMut<'a, U>>
    where
        T: Plain,
    {
        self.0.reinterpret().map(SliceMut::new)
    }

    /// Its value in the C interface.
    #[inline]
    pub fn as_raw(&self) -> sys::cupola_slice {
        self.0.to_raw(0)
    }

    fn span(&self) -> Span<T> {
        self.0
    }
}

/// What a type gets from owning or exclusively borrowing the memory that its `span()` gives.
macro_rules! exclusive_memory {
    ($owner:ty) => {
        impl<T: Element> $owner {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.span().len
            }

            /// Whether it has no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// All of it, to read.
            pub fn as_slice(&self) -> Slice<'_, T> {
                Slice::new(self.span())
            }

            /// The elements in `range`, to read.
            pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
                self.as_slice().slice(range)
            }

            /// The elements in `range`, to write.
            pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
                SliceMut::new(self.span()).into_slice_mut(range)
            }

            /// The elements before `index`, and the rest, to read.
            pub fn split_at(&self, index: usize) -> Result<(Slice<'_, T>, Slice<'_, T>)> {
                self.as_slice().split_at(index)
            }

            /// The elements before `index`, and the rest, to write.
            pub fn split_at_mut(&mut self, index: usize) -> Result<(SliceMut<'_, T>, SliceMut<'_, T>)> {
                SliceMut::new(self.span()).into_split_at_mut(index)
            }

            /// Pieces of `length` elements to read, the last one shorter. `length` is not zero.
            pub fn chunks(&self, length: usize) -> Result<Chunks<'_, T>> {
                self.as_slice().chunks(length)
            }

            /// Pieces of `length` elements to write, the last one shorter. `length` is not zero.
            pub fn chunks_mut(&mut self, length: usize) -> Result<ChunksMut<'_, T>> {
                SliceMut::new(self.span()).into_chunks_mut(length)
            }

            /// All of it twice, to pass as both a kernel's input and its output. The kernel must
            /// allow that: those two pointers cannot be `__restrict__`.
            pub fn as_input_and_output(&mut self) -> (Slice<'_, T>, SliceMut<'_, T>) {
                (Slice::new(self.span()), SliceMut::new(self.span()))
            }

            /// As [`Slice::address`].
            pub fn address(&self) -> Result<u64> {
                self.as_slice().address()
            }

            /// As [`Slice::to_vec`].
            pub fn to_vec(&self, stream: &crate::Stream) -> Result<Vec<T>> {
                self.as_slice().to_vec(stream)
            }
        }

        impl<'a, T: Element> From<&'a $owner> for Slice<'a, T> {
            fn from(owner: &'a $owner) -> Self {
                Self::new(owner.span())
            }
        }

        impl<'a, T: Element> From<&'a mut $owner> for SliceMut<'a, T> {
            fn from(owner: &'a mut $owner) -> Self {
                Self::new(owner.span())
            }
        }

        impl<T: Element> Params for $owner {
            #[inline]
            fn append_to(&self, args: &mut Args) {
                args.push_slice(self.span().to_raw(0));
            }
        }
    };
}

pub(crate) use exclusive_memory;

exclusive_memory!(SliceMut<'_, T>);

impl<'a, T: Element> From<SliceMut<'a, T>> for Slice<'a, T> {
    fn from(slice: SliceMut<'a, T>) -> Self {
        Self::new(slice.0)
    }
}

impl<'a, T: Element> From<&Slice<'a, T>> for Slice<'a, T> {
    fn from(slice: &Self) -> Self {
        *slice
    }
}

impl<T: Element> Params for Slice<'_, T> {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push_slice(self.as_raw());
    }
}
