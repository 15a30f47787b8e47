//! Reductions, running sums and matrix products.

use std::ops::RangeFull;
use std::ptr;

use super::signed;
use crate::ffi::blank;
use crate::{sys, Array, DType, Result};

c_enum! {
    /// How elements are combined. A collective takes the first five, and its `Min` and `Max` skip a NaN.
    Reduction {
        /// Their sum.
        Sum = CUPOLA_REDUCE_SUM,
        /// Their product.
        Prod = CUPOLA_REDUCE_PROD,
        /// The least.
        Min = CUPOLA_REDUCE_MIN,
        /// The greatest.
        Max = CUPOLA_REDUCE_MAX,
        /// Their mean.
        Mean = CUPOLA_REDUCE_MEAN,
        /// Their variance.
        Var = CUPOLA_REDUCE_VAR,
        /// Their standard deviation.
        Std = CUPOLA_REDUCE_STD,
        /// The position of the least.
        Argmin = CUPOLA_REDUCE_ARGMIN,
        /// The position of the greatest.
        Argmax = CUPOLA_REDUCE_ARGMAX,
    }
}

/// Some axes of an array. It converts from one axis, from an array or a slice of them, and from `..`
/// for all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axes(Option<Vec<i32>>);

impl Axes {
    pub(super) fn to_raw(&self) -> (*const i32, usize) {
        match &self.0 {
            Some(axes) => (axes.as_ptr(), axes.len()),
            None => (ptr::null(), 0),
        }
    }
}

impl From<RangeFull> for Axes {
    fn from(_: RangeFull) -> Self {
        Self(None)
    }
}

impl From<i32> for Axes {
    fn from(axis: i32) -> Self {
        Self(Some(vec![axis]))
    }
}

impl From<&[i32]> for Axes {
    fn from(axes: &[i32]) -> Self {
        Self(Some(axes.to_vec()))
    }
}

impl<const N: usize> From<[i32; N]> for Axes {
    fn from(axes: [i32; N]) -> Self {
        Self(Some(axes.to_vec()))
    }
}

/// How to reduce. Plain [`Axes`] convert to it, so `x.sum(0)` and `x.sum(..)` work.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ReduceOptions {
    axes: Axes,
    keepdims: bool,
    dtype: Option<DType>,
    correction: f64,
}

impl ReduceOptions {
    /// Reduces these axes.
    pub fn over(axes: impl Into<Axes>) -> Self {
        Self { axes: axes.into(), ..Self::default() }
    }

    /// Whether the reduced axes stay, with size 1.
    pub fn keepdims(self, keepdims: bool) -> Self {
        Self { keepdims, ..self }
    }

    /// The result's type, for `sum`, `prod`, `mean`, `var` and `std`. The default is NumPy's.
    pub fn dtype(self, dtype: DType) -> Self {
        let dtype = Some(dtype);
        Self { dtype, ..self }
    }

    /// `var` and `std` divide by the count minus this.
    pub fn correction(self, correction: f64) -> Self {
        Self { correction, ..self }
    }
}

impl<A: Into<Axes>> From<A> for ReduceOptions {
    fn from(axes: A) -> Self {
        Self::over(axes)
    }
}

fn raw_or_none(dtype: Option<DType>) -> sys::cupola_type {
    dtype.map_or(sys::CUPOLA_TYPE_NONE, DType::as_raw)
}

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident = $constant:ident,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self, over: impl Into<ReduceOptions>) -> Result<Self> {
            self.reduce(sys::$constant, &over.into())
        }
    )*};
}

impl Array {
    reductions! {
        /// The sum. For floats it is as accurate as a pairwise one, and the same on each run.
        sum = CUPOLA_REDUCE_SUM,
        /// The product.
        prod = CUPOLA_REDUCE_PROD,
        /// The least element, or NaN if any is. There must be one.
        min = CUPOLA_REDUCE_MIN,
        /// The greatest element, or NaN if any is. There must be one.
        max = CUPOLA_REDUCE_MAX,
        /// The mean.
        mean = CUPOLA_REDUCE_MEAN,
        /// The variance.
        var = CUPOLA_REDUCE_VAR,
        /// The standard deviation.
        std = CUPOLA_REDUCE_STD,
        /// Whether no element is zero.
        all = CUPOLA_REDUCE_ALL,
        /// Whether some element is not zero.
        any = CUPOLA_REDUCE_ANY,
        /// The `i64` row-major position, within the reduced axes, of the first NaN or least element.
        argmin = CUPOLA_REDUCE_ARGMIN,
        /// The `i64` row-major position, within the reduced axes, of the first NaN or greatest element.
        argmax = CUPOLA_REDUCE_ARGMAX,
        /// The number of elements that are not zero, as `i64`.
        count_nonzero = CUPOLA_REDUCE_COUNT_NONZERO,
    }

    fn reduce(&self, reduction: sys::cupola_reduction, over: &ReduceOptions) -> Result<Self> {
        let (axes, axis_count) = over.axes.to_raw();
        let options = sys::cupola_reduce_options {
            axes,
            axis_count,
            keepdims: over.keepdims.into(),
            type_: raw_or_none(over.dtype),
            correction: over.correction,
            ..unsafe { blank() }
        };
        self.derive(unsafe { get!(cupola_array_reduce(self.queue(), reduction, self.as_raw(), &options)) })
    }

    /// The running sums along `axis`.
    pub fn cumulative_sum(&self, axis: i32) -> Result<Self> {
        self.cumulative_sum_with(axis, None, false)
    }

    /// As [`cumulative_sum`](Self::cumulative_sum), in `dtype` or else that of a sum. With
    /// `include_initial`, a zero comes first.
    pub fn cumulative_sum_with(
        &self,
        axis: i32,
        dtype: Option<DType>,
        include_initial: bool,
    ) -> Result<Self> {
        let (array, dtype, initial) = (self.as_raw(), raw_or_none(dtype), include_initial.into());
        self.derive(unsafe { get!(cupola_array_cumulative_sum(self.queue(), array, axis, dtype, initial)) })
    }

    /// The running products along `axis`.
    pub fn cumulative_prod(&self, axis: i32) -> Result<Self> {
        self.accumulate(sys::CUPOLA_REDUCE_PROD, axis)
    }

    /// The least element so far along `axis`.
    pub fn cumulative_min(&self, axis: i32) -> Result<Self> {
        self.accumulate(sys::CUPOLA_REDUCE_MIN, axis)
    }

    /// The greatest element so far along `axis`.
    pub fn cumulative_max(&self, axis: i32) -> Result<Self> {
        self.accumulate(sys::CUPOLA_REDUCE_MAX, axis)
    }

    fn accumulate(&self, reduction: sys::cupola_reduction, axis: i32) -> Result<Self> {
        let (array, dtype) = (self.as_raw(), sys::CUPOLA_TYPE_NONE);
        self.derive(unsafe { get!(cupola_array_accumulate(self.queue(), reduction, array, axis, dtype, 0)) })
    }

    /// Each element minus the one before it along `axis`, `order` times over.
    pub fn diff(&self, axis: i32, order: usize) -> Result<Self> {
        let order = signed(order)?;
        self.derive(unsafe { get!(cupola_array_diff(self.queue(), self.as_raw(), axis, order)) })
    }

    /// As [`diff`](Self::diff), after `ends` are joined on: the one before, and the one after.
    pub fn diff_with_ends(&self, axis: i32, order: usize, ends: [Option<&Self>; 2]) -> Result<Self> {
        let (array, order) = (self.as_raw(), signed(order)?);
        let [before, after] = ends.map(|end| end.map_or(ptr::null_mut(), Self::as_raw));
        self.derive(unsafe {
            get!(cupola_array_diff_with_ends(self.queue(), array, axis, order, before, after))
        })
    }

    /// The dot products along `axis` of each. The other axes broadcast.
    pub fn vecdot(&self, rhs: &Self, axis: i32) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_vecdot(self.queue(), self.as_raw(), rhs.as_raw(), axis)) })
    }

    /// The matrix product over the last two axes; the others broadcast. A vector is a row on the
    /// left, and a column on the right.
    pub fn matmul(&self, rhs: &Self) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_matmul(self.queue(), self.as_raw(), rhs.as_raw())) })
    }
}
