//! Indexing by positions and ranges.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::ptr;

use crate::{sys, Array, Op, Operand, Result};

/// What to take of one axis. It converts from an integer and from a range.
///
/// As in Python, a negative position counts from the end, and a range is clipped to the axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Index {
    /// Python's `start:stop:step`.
    Range {
        /// With none, the end of the axis that `step` leaves from.
        start: Option<i64>,
        /// With none, the end of the axis that `step` goes to.
        stop: Option<i64>,
        /// Not zero.
        step: i64,
    },
    /// One position. The axis goes away.
    Point(i64),
    /// Adds an axis of size 1.
    NewAxis,
    /// All of as many axes as the other items leave.
    Ellipsis,
}

impl Index {
    /// Python's `start:stop:step`, as in `Index::range(None, None, -1)`.
    pub fn range(start: impl Into<Option<i64>>, stop: impl Into<Option<i64>>, step: i64) -> Self {
        let (start, stop) = (start.into(), stop.into());
        Self::Range { start, stop, step }
    }

    fn to_raw(self) -> sys::cupola_index {
        const OPEN: i64 = sys::CUPOLA_INDEX_OPEN;
        // That one value has a meaning of its own, and the next clips to the same place.
        let bound = |position: Option<i64>| position.map_or(OPEN, |position| position.max(OPEN + 1));
        let (kind, start, stop, step) = match self {
            Self::Range { start, stop, step } => (sys::CUPOLA_INDEX_RANGE, bound(start), bound(stop), step),
            Self::Point(position) => (sys::CUPOLA_INDEX_POINT, position, 0, 0),
            Self::NewAxis => (sys::CUPOLA_INDEX_NEW_AXIS, 0, 0, 0),
            Self::Ellipsis => (sys::CUPOLA_INDEX_ELLIPSIS, 0, 0, 0),
        };
        sys::cupola_index { kind, reserved: 0, start, stop, step }
    }
}

/// A number too large for `i64` is past the end of every axis.
fn position(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

/// The stop of a range that includes `last`. The one after -1 is the axis's end, and not 0.
fn stop_after(last: i64) -> Option<i64> {
    (last != -1).then(|| last.saturating_add(1))
}

macro_rules! conversions {
    ($($number:ty),*) => {$(
        conversions! {
            point: $number => Self::Point(position(point));
            range: Range<$number> => Self::range(position(range.start), position(range.end), 1);
            range: RangeFrom<$number> => Self::range(position(range.start), None, 1);
            range: RangeTo<$number> => Self::range(None, position(range.end), 1);
            range: RangeToInclusive<$number> => Self::range(None, stop_after(position(range.end)), 1);
            range: RangeInclusive<$number> =>
                Self::range(position(*range.start()), stop_after(position(*range.end())), 1);
        }
    )*};
    ($($value:ident: $type:ty => $index:expr;)*) => {$(
        impl From<$type> for Index {
            fn from($value: $type) -> Self {
                $index
            }
        }
    )*};
}

conversions!(i32, i64, isize, usize);
conversions!(_all: RangeFull => Self::range(None, None, 1););

/// The items of [`Array::index`]: one, a tuple of up to 8, or a slice of [`Index`].
pub trait Indices {
    /// The items, from the first axis on.
    fn into_indices(self) -> Vec<Index>;
}

impl<I: Into<Index>> Indices for I {
    fn into_indices(self) -> Vec<Index> {
        vec![self.into()]
    }
}

impl Indices for &[Index] {
    fn into_indices(self) -> Vec<Index> {
        self.to_vec()
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Into<Index>, $($rest: Into<Index>),*> Indices for ($first, $($rest),*) {
            #[allow(non_snake_case)]
            fn into_indices(self) -> Vec<Index> {
                let ($first, $($rest),*) = self;
                vec![$first.into(), $($rest.into()),*]
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H);

/// One item of a key for [`Array::get_items`]. It converts from an array, and from all that an
/// [`Index`] does.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum KeyItem<'a> {
    /// What [`Array::index`] takes too.
    Index(Index),
    /// A list of integers, or a mask of `bool`.
    Array(&'a Array),
}

impl<I: Into<Index>> From<I> for KeyItem<'_> {
    fn from(index: I) -> Self {
        Self::Index(index.into())
    }
}

impl<'a> From<&'a Array> for KeyItem<'a> {
    fn from(array: &'a Array) -> Self {
        Self::Array(array)
    }
}

fn raw_key(key: &[KeyItem<'_>]) -> Vec<sys::cupola_key_item> {
    let raw = |item: &KeyItem<'_>| {
        let (index, array) = match *item {
            KeyItem::Index(index) => (index, ptr::null_mut()),
            KeyItem::Array(array) => (Index::Ellipsis, array.as_raw()),
        };
        let (values, shape, type_) = (ptr::null(), ptr::null(), sys::CUPOLA_TYPE_NONE);
        sys::cupola_key_item { index: index.to_raw(), array, values, shape, rank: 0, type_, reserved: 0 }
    };
    key.iter().map(raw).collect()
}

impl Array {
    /// NumPy's `x[key]`, as in `x.get_items(&[(1..).into(), (&mask).into()])`. With a list or a mask
    /// it is a copy, and it waits for a mask's values.
    pub fn get_items(&self, key: &[KeyItem<'_>]) -> Result<Self> {
        let key = raw_key(key);
        self.derive(unsafe {
            get!(cupola_array_get_items(self.queue(), self.as_raw(), key.as_ptr(), key.len()))
        })
    }

    /// Assigns to the elements that [`get_items`](Self::get_items) would give.
    pub fn set_items(&self, key: &[KeyItem<'_>], value: impl Operand) -> Result<()> {
        let (key, arg) = (raw_key(key), value.to_arg());
        unsafe { call!(cupola_array_set_items(self.queue(), self.as_raw(), key.as_ptr(), key.len(), &arg)) }
    }

    /// Updates those elements, once for each time that the key names one, as NumPy's `add.at` does.
    pub fn update_items(&self, op: Op, key: &[KeyItem<'_>], value: impl Operand) -> Result<()> {
        let (key, arg) = (raw_key(key), value.to_arg());
        unsafe {
            call!(cupola_array_update_items(
                self.queue(),
                op as i32,
                self.as_raw(),
                key.as_ptr(),
                key.len(),
                &arg
            ))
        }
    }

    /// A view, as in `x.index((0, 1.., Index::NewAxis))`. Axes that the items do not reach stay whole.
    pub fn index(&self, items: impl Indices) -> Result<Self> {
        let items: Vec<_> = items.into_indices().into_iter().map(Index::to_raw).collect();
        self.derive(unsafe { get!(cupola_array_index(self.as_raw(), items.as_ptr(), items.len())) })
    }
}
