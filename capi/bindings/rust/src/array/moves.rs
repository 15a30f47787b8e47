//! Moving elements: writing to arrays, picking by lists of indices, and joining.

use std::ptr;

use super::{first_of, handles};
use crate::{Array, Operand, Result};

impl Array {
    /// Sets each element of this array, which is often a view. `value` is broadcast and converted,
    /// but an integer must fit. It may overlap this array.
    pub fn assign(&self, value: impl Operand) -> Result<()> {
        unsafe { call!(cupola_array_assign(self.queue(), self.as_raw(), &value.to_arg())) }
    }

    /// As [`assign`](Self::assign), only where `mask`, an array of `bool`, is true.
    pub fn assign_where(&self, mask: &Self, value: impl Operand) -> Result<()> {
        let arg = value.to_arg();
        unsafe { call!(cupola_array_assign_where(self.queue(), self.as_raw(), mask.as_raw(), &arg)) }
    }

    /// Picks positions along neighbouring axes from `axis` on, by one integer array for each. Those
    /// broadcast together, and their shape takes the axes' place.
    ///
    /// An index that is out of range reads no memory outside the array, and fails the download of
    /// any result that depends on it.
    pub fn take(&self, axis: i32, indices: &[&Self]) -> Result<Self> {
        let indices = handles(indices);
        let (first, count) = (indices.as_ptr(), indices.len());
        self.derive(unsafe { get!(cupola_array_take(self.queue(), self.as_raw(), axis, first, count)) })
    }

    /// Assigns to the elements that [`take`](Self::take) would pick. Of several values for one
    /// element, the last stays. An index that is out of range writes nothing, and fails the next
    /// download.
    pub fn put(&self, axis: i32, indices: &[&Self], value: impl Operand) -> Result<()> {
        let (indices, arg) = (handles(indices), value.to_arg());
        let (first, count) = (indices.as_ptr(), indices.len());
        unsafe { call!(cupola_array_put(self.queue(), self.as_raw(), axis, first, count, &arg)) }
    }

    /// For each position along the other axes, the elements at its own `indices` along `axis`.
    pub fn take_along_axis(&self, indices: &Self, axis: i32) -> Result<Self> {
        let (array, indices) = (self.as_raw(), indices.as_raw());
        self.derive(unsafe { get!(cupola_array_take_along_axis(self.queue(), array, indices, axis)) })
    }

    /// Each matrix with zeros above `diagonal`. A positive one is above the main diagonal.
    pub fn tril(&self, diagonal: i64) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_tril(self.queue(), self.as_raw(), diagonal)) })
    }

    /// Each matrix with zeros below `diagonal`.
    pub fn triu(&self, diagonal: i64) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_triu(self.queue(), self.as_raw(), diagonal)) })
    }

    /// Joins arrays along an axis that they have. Their types are promoted.
    pub fn concat(arrays: &[&Self], axis: i32) -> Result<Self> {
        let (first, all) = (first_of("concat", arrays)?, handles(arrays));
        first.derive(unsafe { get!(cupola_array_concat(first.queue(), all.as_ptr(), all.len(), axis)) })
    }

    /// Joins arrays along a new axis. Their types are promoted.
    pub fn stack(arrays: &[&Self], axis: i32) -> Result<Self> {
        let (first, all) = (first_of("stack", arrays)?, handles(arrays));
        first.derive(unsafe { get!(cupola_array_stack(first.queue(), all.as_ptr(), all.len(), axis)) })
    }

    /// Moves the elements along axes and around their ends, by pairs of a shift and an axis.
    pub fn roll(&self, shifts_and_axes: &[(i64, i32)]) -> Result<Self> {
        let (shifts, axes): (Vec<_>, Vec<_>) = shifts_and_axes.iter().copied().unzip();
        let (shifts, count, axes) = (shifts.as_ptr(), axes.len(), axes.as_ptr());
        self.derive(unsafe { get!(cupola_array_roll(self.queue(), self.as_raw(), shifts, axes, count)) })
    }

    /// Moves the elements in row-major order, and around the end.
    pub fn roll_flat(&self, shift: i64) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_roll(self.queue(), self.as_raw(), &shift, ptr::null(), 1)) })
    }
}
