use std::marker::PhantomData;
use std::ptr;

use crate::args::blank_arg;
use crate::array::sizes;
use crate::ffi::{blank, Handle};
use crate::{sys, Args, Array, Error, ErrorKind, Params, Plain, Result, Slice, SliceMut};

/// How a [`TensorMap`] copies. Each field's default means none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TensorMapOptions {
    /// For each axis, every how many elements a copy takes one: 1 to 8, and 1 for the last.
    pub steps: Vec<usize>,
    /// 32, 64 or 128, and at least a row of the box.
    pub swizzle_bytes: usize,
    /// 64, 128 or 256, which the L2 cache then fetches at once.
    pub l2_promotion_bytes: usize,
    /// Whether kernels only load through it.
    pub read_only: bool,
    /// Whether floats outside the array read as NaN, and not as 0.
    pub nan_fill: bool,
}

impl TensorMapOptions {
    fn with_raw<R>(&self, call: impl FnOnce(&sys::cupola_tensor_map_options) -> Result<R>) -> Result<R> {
        let steps = sizes(&self.steps)?;
        call(&sys::cupola_tensor_map_options {
            steps: steps.as_ptr(),
            step_count: steps.len(),
            swizzle_bytes: self.swizzle_bytes,
            l2_promotion_bytes: self.l2_promotion_bytes,
            flags: if self.read_only { sys::CUPOLA_TENSOR_MAP_READ_ONLY } else { 0 }
                | if self.nan_fill { sys::CUPOLA_TENSOR_MAP_NAN_FILL } else { 0 },
            ..unsafe { blank() }
        })
    }
}

/// An argument for a `CUtensorMap`, through which a kernel copies boxes of an array.
///
/// Axes are in an array's order, which is the reverse of PTX's. A map of a slice borrows it.
#[derive(Debug)]
pub struct TensorMap<'a>(Handle<sys::cupola_tensor_map_s>, PhantomData<&'a ()>);

impl TensorMap<'static> {
    /// A map of an array or a view, which it keeps alive. `tile` has the box's size for each axis.
    pub fn from_array(array: &Array, tile: &[usize], options: &TensorMapOptions) -> Result<Self> {
        let (tile, stream) = (sizes(tile)?, array.stream().as_raw());
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_tensor_map_from_array(stream, array.as_raw(), tile.as_ptr(), tile.len(), options))
        })?;
        Ok(Self(Handle(raw), PhantomData))
    }
}

impl<'a> TensorMap<'a> {
    /// A map to load through. `strides` are in elements, and with none it is row-major.
    pub fn from_slice<T: Plain>(
        slice: Slice<'a, T>,
        shape: &[usize],
        strides: &[usize],
        tile: &[usize],
        options: &TensorMapOptions,
    ) -> Result<Self> {
        Self::from_raw_slice(slice.as_raw(), shape, strides, tile, options)
    }

    /// As [`from_slice`](Self::from_slice), to store through as well.
    pub fn from_slice_mut<T: Plain>(
        slice: SliceMut<'a, T>,
        shape: &[usize],
        strides: &[usize],
        tile: &[usize],
        options: &TensorMapOptions,
    ) -> Result<Self> {
        Self::from_raw_slice(slice.as_raw(), shape, strides, tile, options)
    }

    fn from_raw_slice(
        slice: sys::cupola_slice,
        shape: &[usize],
        strides: &[usize],
        tile: &[usize],
        options: &TensorMapOptions,
    ) -> Result<Self> {
        let rank = shape.len();
        if tile.len() != rank || (!strides.is_empty() && strides.len() != rank) {
            let message = "tensor map: the shape, the strides and the box must have one length";
            return Err(Error::new(ErrorKind::InvalidValue, message));
        }
        let (shape, strides, tile) = (sizes(shape)?, sizes(strides)?, sizes(tile)?);
        let first_stride = if strides.is_empty() { ptr::null() } else { strides.as_ptr() };
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_tensor_map_from_slice(
                &slice,
                shape.as_ptr(),
                first_stride,
                tile.as_ptr(),
                rank,
                options
            ))
        })?;
        Ok(Self(Handle(raw), PhantomData))
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_tensor_map {
        self.0 .0
    }
}

impl Params for TensorMap<'_> {
    fn append_to(&self, args: &mut Args) {
        let mut arg = blank_arg(sys::CUPOLA_ARG_TENSOR_MAP);
        arg.value.tensor_map = self.as_raw();
        args.push_raw(arg);
    }
}
