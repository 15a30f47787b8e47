//! Fused arrays.

mod create;
mod custom;
mod elementwise;
mod functions;
mod index;
mod jit;
mod moves;
mod operand;
mod operators;
mod reduce;
mod view;

use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};
use std::sync::Arc;
use std::{fmt, slice};

pub use custom::CustomOp;
pub use elementwise::Op;
pub use index::{Index, Indices, KeyItem};
pub use jit::{Jit, JitCall, Number};
pub(crate) use operand::array_arg;
pub use operand::Operand;
pub use reduce::{Axes, ReduceOptions, Reduction};
pub use view::CopyMode;

use crate::element::{receive, receive_vec};
use crate::ffi::{text, Handle};
use crate::slice::Span;
use crate::{sys, Args, DType, Element, Error, ErrorKind, Params, Result, Slice, SliceMut, Stream};

/// A type, a shape and strides over storage that its views share.
///
/// An operation checks shapes and types at once, and records its work on the stream of its first
/// array. The work runs, fused, when a value is needed. Names, broadcasting and type promotion are
/// the Array API standard's, and a negative axis counts from the end. Operators give a `Result`.
///
/// ```
/// # let stream = cupola::Stream::new(&cupola::Context::new("auto")?)?;
/// let x = cupola::Array::from_host(&stream, &[2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
/// let y = ((&x * 2)? + 1)?.sum(0)?;
/// assert_eq!(y.to_vec::<f32>()?, [10.0, 14.0]);
/// # Ok::<(), cupola::Error>(())
/// ```
///
/// Like an `Arc` of cells, an array is shared by its clones and is written through `&self`. Cupola
/// orders its uses across streams and threads. [`copy`](Self::copy) gives new storage.
#[derive(Clone)]
pub struct Array {
    view: Arc<View>,
    stream: Stream,
}

struct View {
    handle: Handle<sys::cupola_array_s>,
    dtype: DType,
    len: usize,
    shape: Box<[usize]>,
    strides: Box<[isize]>,
}

/// Copies a list of 64-bit integers, which may be null if it is empty.
unsafe fn list<T: Copy>(first: *const i64, len: usize) -> Box<[T]> {
    match len {
        0 => Box::new([]),
        _ => slice::from_raw_parts(first.cast(), len).into(),
    }
}

/// A size, a count or a position as the C interface takes it.
fn signed<N: Copy + fmt::Display + TryInto<i64>>(number: N) -> Result<i64> {
    let too_large = |_| Error::new(ErrorKind::OutOfRange, format!("a size of {number} is out of range"));
    number.try_into().map_err(too_large)
}

pub(crate) fn sizes<N: Copy + fmt::Display + TryInto<i64>>(shape: &[N]) -> Result<Vec<i64>> {
    shape.iter().copied().map(signed).collect()
}

fn handles(arrays: &[&Array]) -> Vec<sys::cupola_array> {
    arrays.iter().map(|array| array.as_raw()).collect()
}

fn first_of<'a>(operation: &str, arrays: &[&'a Array]) -> Result<&'a Array> {
    let none = || Error::new(ErrorKind::InvalidValue, format!("{operation}: there are no arrays"));
    arrays.first().copied().ok_or_else(none)
}

impl Array {
    pub(crate) fn adopt(stream: &Stream, raw: sys::cupola_array) -> Result<Self> {
        Self::from_handle(stream, Handle(raw))
    }

    fn adopt_all(stream: &Stream, raws: Vec<sys::cupola_array>) -> Result<Vec<Self>> {
        // Each gets an owner before anything can fail.
        let handles: Vec<_> = raws.into_iter().map(Handle).collect();
        let mut arrays = Vec::with_capacity(handles.len());
        for handle in handles {
            arrays.push(Self::from_handle(stream, handle)?);
        }
        Ok(arrays)
    }

    fn from_handle(stream: &Stream, handle: Handle<sys::cupola_array_s>) -> Result<Self> {
        let info = unsafe { get_info!(cupola_array_get_info(handle.0)) }?;
        let view = View {
            handle,
            dtype: DType(info.type_),
            len: info.count,
            shape: unsafe { list(info.shape, info.rank) },
            strides: unsafe { list(info.strides, info.rank) },
        };
        Ok(Self { view: Arc::new(view), stream: stream.clone() })
    }

    /// The result of an operation on this array.
    fn derive(&self, raw: Result<sys::cupola_array>) -> Result<Self> {
        Self::adopt(&self.stream, raw?)
    }

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        self.view.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.view.shape
    }

    /// The step along each axis, in elements. It may be zero or negative.
    pub fn strides(&self) -> &[isize] {
        &self.view.strides
    }

    /// The number of axes.
    pub fn rank(&self) -> usize {
        self.shape().len()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it is a broadcast, a diagonal, or over read-only memory.
    pub fn is_read_only(&self) -> Result<bool> {
        self.has_flag(sys::CUPOLA_ARRAY_READ_ONLY)
    }

    /// Whether it is in row-major order with no gaps, as a kernel's pointer needs.
    pub fn is_contiguous(&self) -> Result<bool> {
        self.has_flag(sys::CUPOLA_ARRAY_CONTIGUOUS)
    }

    /// Whether its work has not been queued yet.
    pub fn is_pending(&self) -> Result<bool> {
        self.has_flag(sys::CUPOLA_ARRAY_PENDING)
    }

    /// Whether another library can write its memory.
    pub fn is_shared(&self) -> Result<bool> {
        self.has_flag(sys::CUPOLA_ARRAY_SHARED)
    }

    fn has_flag(&self, flag: u32) -> Result<bool> {
        Ok(unsafe { get_info!(cupola_array_get_info(self.as_raw())) }?.flags & flag != 0)
    }

    /// The stream that its operations go to.
    pub fn stream(&self) -> &Stream {
        &self.stream
    }

    /// The same array, with its operations going to another stream of its device.
    #[must_use]
    pub fn on(&self, stream: &Stream) -> Self {
        Self { view: self.view.clone(), stream: stream.clone() }
    }

    /// Queues its pending work, and makes later work on its stream wait for that. The host does not
    /// wait.
    pub fn eval(&self) -> Result<()> {
        unsafe { call!(cupola_array_eval(self.queue(), self.as_raw())) }
    }

    /// As [`eval`](Self::eval) for several arrays, on the stream of the first. They are planned
    /// together: those of one shape that share work or an input get one kernel.
    pub fn eval_all(arrays: &[&Self]) -> Result<()> {
        let Some(first) = arrays.first() else { return Ok(()) };
        let all = handles(arrays);
        unsafe { call!(cupola_array_eval_all(first.queue(), all.as_ptr(), all.len())) }
    }

    /// The kernels that [`eval`](Self::eval) would launch now, and their source. Runs nothing.
    pub fn explain(&self) -> Result<String> {
        unsafe { Ok(text(get!(cupola_array_explain(self.queue(), self.as_raw()))?)) }
    }

    /// Downloads the elements in row-major order. `T` must be their type.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.dtype().require::<T>("the array")?;
        unsafe {
            receive_vec(self.len(), |to, size| {
                call!(cupola_array_download(self.queue(), to, size, self.as_raw()))
            })
        }
    }

    /// As [`to_vec`](Self::to_vec), into a slice of the same length.
    pub fn download<T: Element>(&self, destination: &mut [T]) -> Result<()> {
        self.dtype().require::<T>("the array")?;
        receive(destination, |to, size| unsafe {
            call!(cupola_array_download(self.queue(), to, size, self.as_raw()))
        })
    }

    /// Downloads the only element. `T` must be its type.
    pub fn item<T: Element>(&self) -> Result<T> {
        if self.len() != 1 {
            let message = format!("item: the array has {} elements, not one", self.len());
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Ok(self.to_vec()?[0])
    }

    /// Evaluates a contiguous array, and gives its elements as device memory to read.
    pub fn as_slice<T: Element>(&self) -> Result<Slice<'_, T>> {
        Ok(Slice::new(Span::from_raw(self.typed_slice::<T>()?)))
    }

    /// As [`as_slice`](Self::as_slice), to write. Its clones and views see the writes.
    pub fn as_slice_mut<T: Element>(&mut self) -> Result<SliceMut<'_, T>> {
        SliceMut::from_raw(self.typed_slice::<T>()?, "the array")
    }

    fn typed_slice<T: Element>(&self) -> Result<sys::cupola_slice> {
        self.dtype().require::<T>("the array")?;
        unsafe { get!(cupola_array_get_slice(self.queue(), self.as_raw())) }
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_array {
        self.view.handle.0
    }

    fn queue(&self) -> sys::cupola_stream {
        self.stream.as_raw()
    }
}

impl Params for Array {
    fn append_to(&self, args: &mut Args) {
        args.push_raw(array_arg(self));
    }
}

// It leaves out the elements, since reading them would run the pending work.
impl fmt::Debug for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Array");
        fields.field("dtype", &self.dtype()).field("shape", &self.shape());
        fields.finish_non_exhaustive()
    }
}

/// Lets operations on shared memory fuse too, while `work` runs on this thread.
///
/// They otherwise run at once, since another library could write that memory at any time. Here you
/// promise that none does. The arrays that were made inside are evaluated at the end.
pub fn fuse<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    unsafe { call!(cupola_fusion_begin()) }?;
    let outcome = catch_unwind(AssertUnwindSafe(work));
    let ended = unsafe { call!(cupola_fusion_end()) };
    match outcome {
        Ok(result) => result.and_then(|value| ended.map(|()| value)),
        Err(panic) => resume_unwind(panic),
    }
}
