//! Views: arrays that share their storage with another, so that a write to one shows in both.

use std::fmt::Display;
use std::ptr;

use super::{first_of, handles, sizes};
use crate::{Array, Axes, DType, Error, ErrorKind, Result};

c_enum! {
    /// Whether a reshape may copy.
    CopyMode {
        /// Only where no strides can express the new shape.
        IfNeeded = CUPOLA_COPY_IF_NEEDED,
        /// The result has storage of its own.
        Always = CUPOLA_COPY_ALWAYS,
        /// The result is a view, or the call fails.
        Never = CUPOLA_COPY_NEVER,
    }
}

impl Array {
    /// The same elements in row-major order. One size may be -1, and is worked out. It is a view
    /// where strides allow that, and else a copy.
    pub fn reshape<N: Copy + Display + TryInto<i64>>(&self, shape: &[N]) -> Result<Self> {
        self.reshape_with(shape, CopyMode::IfNeeded)
    }

    /// As [`reshape`](Self::reshape), saying whether to copy.
    pub fn reshape_with<N: Copy + Display + TryInto<i64>>(
        &self,
        shape: &[N],
        copy: CopyMode,
    ) -> Result<Self> {
        let sizes = sizes(shape)?;
        let (shape, rank, copy) = (sizes.as_ptr(), sizes.len(), copy as i32);
        self.derive(unsafe { get!(cupola_array_reshape(self.queue(), self.as_raw(), shape, rank, copy)) })
    }

    /// A read-only view that repeats the array.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        let sizes = sizes(shape)?;
        self.derive(unsafe { get!(cupola_array_broadcast_to(self.as_raw(), sizes.as_ptr(), sizes.len())) })
    }

    /// A view whose axis `i` is this array's `axes[i]`.
    pub fn permute_dims(&self, axes: &[i32]) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_permute_dims(self.as_raw(), axes.as_ptr(), axes.len())) })
    }

    /// A view in which the last two axes trade places.
    pub fn matrix_transpose(&self) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_matrix_transpose(self.as_raw())) })
    }

    /// A view with some axes in new places, by pairs of a source and a destination. The others keep
    /// their order.
    pub fn moveaxis(&self, moves: &[(i32, i32)]) -> Result<Self> {
        let (from, to): (Vec<_>, Vec<_>) = moves.iter().copied().unzip();
        self.derive(unsafe {
            get!(cupola_array_moveaxis(self.as_raw(), from.as_ptr(), to.as_ptr(), to.len()))
        })
    }

    /// Read-only views of the arrays, all of one shape, on the stream of the first.
    pub fn broadcast_arrays(arrays: &[&Self]) -> Result<Vec<Self>> {
        let (first, all) = (first_of("broadcast_arrays", arrays)?, handles(arrays));
        let mut views = vec![ptr::null_mut(); all.len()];
        unsafe { call!(cupola_array_broadcast_arrays(all.as_ptr(), all.len(), views.as_mut_ptr())) }?;
        Self::adopt_all(first.stream(), views)
    }

    /// A view without some axes of size 1, or with `..` without all such.
    pub fn squeeze(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        let (first, count) = axes.to_raw();
        self.derive(unsafe { get!(cupola_array_squeeze(self.as_raw(), first, count)) })
    }

    /// A view with new axes of size 1, which `axes` places in it.
    pub fn expand_dims(&self, axes: &[i32]) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_expand_dims(self.as_raw(), axes.as_ptr(), axes.len())) })
    }

    /// A view with these axes reversed.
    pub fn flip(&self, axes: impl Into<Axes>) -> Result<Self> {
        let axes = axes.into();
        let (first, count) = axes.to_raw();
        self.derive(unsafe { get!(cupola_array_flip(self.as_raw(), first, count)) })
    }

    /// A read-only view, with a last axis along the diagonal of two in place of those. A positive
    /// `offset` is above the main diagonal.
    pub fn diagonal(&self, offset: i64, row_axis: i32, column_axis: i32) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_diagonal(self.as_raw(), offset, row_axis, column_axis)) })
    }

    /// The same bytes as elements of another type. If their sizes differ, the last axis must have no gaps,
    /// and grows or shrinks. It evaluates the array.
    pub fn view_as(&self, dtype: DType) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_view_as(self.queue(), self.as_raw(), dtype.0)) })
    }

    /// One view for each position along `axis`.
    pub fn unstack(&self, axis: i32) -> Result<Vec<Self>> {
        // The library refuses an axis that is not there, whatever the count.
        let from_start = i64::from(axis) + if axis < 0 { self.rank() as i64 } else { 0 };
        let count = self.shape().get(from_start as usize).copied().unwrap_or(0);
        let mut views = Vec::new();
        views.try_reserve_exact(count).map_err(|_| {
            Error::new(ErrorKind::OutOfMemory, format!("unstack: there is no room for {count} arrays"))
        })?;
        views.resize(count, ptr::null_mut());
        unsafe { call!(cupola_array_unstack(self.as_raw(), axis, count, views.as_mut_ptr())) }?;
        Self::adopt_all(self.stream(), views)
    }
}
