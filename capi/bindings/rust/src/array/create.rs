//! Making arrays. A new one is contiguous, and is of any built-in type but e2m1x2.

use std::mem::size_of_val;
use std::ptr;

use super::{first_of, handles, signed, sizes};
use crate::{Array, Buffer, DType, Element, Error, ErrorKind, Operand, Result, Stream};

/// Calls a function that starts with a stream, a type and a shape.
macro_rules! shaped {
    ($function:ident($stream:ident, $dtype:ident, $shape:ident $(, $more:expr)*)) => {{
        let sizes = sizes($shape)?;
        let raw = get!($function($stream.as_raw(), $dtype.0, sizes.as_ptr(), sizes.len() $(, $more)*))?;
        Array::adopt($stream, raw)
    }};
}

impl Array {
    /// A copy of `values`, which are the elements in row-major order.
    pub fn from_host<T: Element>(stream: &Stream, shape: &[usize], values: &[T]) -> Result<Self> {
        let (dtype, data, size) = (DType::of::<T>()?, values.as_ptr().cast(), size_of_val(values));
        unsafe { shaped!(cupola_array_from_host(stream, dtype, shape, data, size)) }
    }

    /// An array over the buffer's own memory, in row-major order. Work on the buffer so far must be
    /// on `stream`, or be ordered before it.
    pub fn from_buffer<T: Element>(stream: &Stream, shape: &[usize], buffer: Buffer<T>) -> Result<Self> {
        Self::over(stream, shape, ptr::null(), buffer)
    }

    /// As [`from_buffer`](Self::from_buffer), with a stride in elements for each axis. The buffer
    /// starts at the lowest element that they reach.
    pub fn from_buffer_strided<T: Element>(
        stream: &Stream,
        shape: &[usize],
        strides: &[isize],
        buffer: Buffer<T>,
    ) -> Result<Self> {
        if strides.len() != shape.len() {
            let message = format!("the strides {strides:?} do not fit the shape {shape:?}");
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        Self::over(stream, shape, strides.as_ptr().cast(), buffer)
    }

    fn over<T: Element>(
        stream: &Stream,
        shape: &[usize],
        strides: *const i64,
        mut buffer: Buffer<T>,
    ) -> Result<Self> {
        let (slice, sizes) = (buffer.as_slice_mut().as_raw(), sizes(shape)?);
        let (shape, rank) = (sizes.as_ptr(), sizes.len());
        let raw = unsafe { get!(cupola_array_from_slice(stream.as_raw(), &slice, shape, strides, rank)) }?;
        Self::adopt(stream, raw)
    }

    /// An array whose elements hold whatever the memory held before.
    ///
    /// # Safety
    ///
    /// Each element must be written before a kernel or an array operation reads it.
    pub unsafe fn empty(stream: &Stream, dtype: DType, shape: &[usize]) -> Result<Self> {
        shaped!(cupola_array_empty(stream, dtype, shape))
    }

    /// An array of zeros.
    pub fn zeros(stream: &Stream, dtype: DType, shape: &[usize]) -> Result<Self> {
        unsafe { shaped!(cupola_array_zeros(stream, dtype, shape)) }
    }

    /// An array of ones.
    pub fn ones(stream: &Stream, dtype: DType, shape: &[usize]) -> Result<Self> {
        unsafe { shaped!(cupola_array_ones(stream, dtype, shape)) }
    }

    /// An array of one number, which is converted to `dtype`. An integer must fit.
    pub fn full(stream: &Stream, dtype: DType, shape: &[usize], value: impl Operand) -> Result<Self> {
        unsafe { shaped!(cupola_array_full(stream, dtype, shape, &value.to_arg())) }
    }

    /// As [`empty`](Self::empty), with this array's type and shape.
    ///
    /// # Safety
    ///
    /// As for [`empty`](Self::empty).
    pub unsafe fn empty_like(&self) -> Result<Self> {
        self.derive(get!(cupola_array_empty_like(self.queue(), self.as_raw())))
    }

    /// Zeros, with this array's type and shape.
    pub fn zeros_like(&self) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_zeros_like(self.queue(), self.as_raw())) })
    }

    /// Ones, with this array's type and shape.
    pub fn ones_like(&self) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_ones_like(self.queue(), self.as_raw())) })
    }

    /// One number, with this array's type and shape.
    pub fn full_like(&self, value: impl Operand) -> Result<Self> {
        let value = value.to_arg();
        self.derive(unsafe { get!(cupola_array_full_like(self.queue(), self.as_raw(), &value)) })
    }

    /// `start`, `start + step` and so on, up to but without `stop`.
    pub fn arange(stream: &Stream, dtype: DType, start: i64, stop: i64, step: i64) -> Result<Self> {
        let raw = unsafe { get!(cupola_array_arange(stream.as_raw(), dtype.0, start, stop, step)) }?;
        Self::adopt(stream, raw)
    }

    /// As [`arange`](Self::arange), for a float type.
    pub fn arange_real(stream: &Stream, dtype: DType, start: f64, stop: f64, step: f64) -> Result<Self> {
        let raw = unsafe { get!(cupola_array_arange_real(stream.as_raw(), dtype.0, start, stop, step)) }?;
        Self::adopt(stream, raw)
    }

    /// `count` evenly spaced values from `start`. With `endpoint`, the last is `stop`.
    pub fn linspace(
        stream: &Stream,
        dtype: DType,
        start: f64,
        stop: f64,
        count: usize,
        endpoint: bool,
    ) -> Result<Self> {
        let (queue, count, endpoint) = (stream.as_raw(), signed(count)?, endpoint.into());
        let raw = unsafe { get!(cupola_array_linspace(queue, dtype.0, start, stop, count, endpoint)) }?;
        Self::adopt(stream, raw)
    }

    /// Ones on one diagonal: 0 is the main one, and a positive one is above it.
    pub fn eye(stream: &Stream, dtype: DType, rows: usize, columns: usize, diagonal: i64) -> Result<Self> {
        let (rows, columns) = (signed(rows)?, signed(columns)?);
        let raw = unsafe { get!(cupola_array_eye(stream.as_raw(), dtype.0, rows, columns, diagonal)) }?;
        Self::adopt(stream, raw)
    }

    /// One array for each vector, which repeats it along every other axis. With `cartesian`, the
    /// first two axes trade places, as with NumPy's `indexing="xy"`.
    pub fn meshgrid(vectors: &[&Self], cartesian: bool) -> Result<Vec<Self>> {
        let stream = first_of("meshgrid", vectors)?.stream();
        let (vectors, count) = (handles(vectors), vectors.len());
        let mut grids = vec![ptr::null_mut(); count];
        let (from, to) = (vectors.as_ptr(), grids.as_mut_ptr());
        unsafe { call!(cupola_array_meshgrid(stream.as_raw(), from, count, cartesian.into(), to)) }?;
        Self::adopt_all(stream, grids)
    }

    /// Random floats in [0, 1). Each depends only on the seed, the type and its position.
    pub fn uniform(stream: &Stream, dtype: DType, shape: &[usize], seed: u64) -> Result<Self> {
        unsafe { shaped!(cupola_array_uniform(stream, dtype, shape, seed)) }
    }

    /// As [`uniform`](Self::uniform), from the standard normal distribution.
    pub fn normal(stream: &Stream, dtype: DType, shape: &[usize], seed: u64) -> Result<Self> {
        unsafe { shaped!(cupola_array_normal(stream, dtype, shape, seed)) }
    }

    /// As [`uniform`](Self::uniform), but each call and each replay of a graph draws new numbers.
    pub fn uniform_unseeded(stream: &Stream, dtype: DType, shape: &[usize]) -> Result<Self> {
        unsafe { shaped!(cupola_array_uniform_unseeded(stream, dtype, shape)) }
    }

    /// As [`normal`](Self::normal), but each call and each replay of a graph draws new numbers.
    pub fn normal_unseeded(stream: &Stream, dtype: DType, shape: &[usize]) -> Result<Self> {
        unsafe { shaped!(cupola_array_normal_unseeded(stream, dtype, shape)) }
    }
}
