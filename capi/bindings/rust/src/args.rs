//! The flat list of arguments that the C interface takes.

use std::fmt;
use std::mem;
use std::os::raw::c_void;

use crate::element::bytes_of;
use crate::inline_vec::InlineVec;
use crate::{sys, Params, Plain};

const INLINE_ENTRIES: usize = 64;
const INLINE_BYTES: usize = 4096;

#[inline]
pub(crate) fn blank_arg(kind: sys::cupola_arg_kind) -> sys::cupola_arg {
    sys::cupola_arg {
        kind,
        type_: sys::CUPOLA_TYPE_NONE,
        value: sys::cupola_arg_value { words: [0; 5] },
        reserved: [0; 2],
    }
}

#[inline]
pub(crate) fn slice_arg(slice: sys::cupola_slice) -> sys::cupola_arg {
    let mut arg = blank_arg(sys::CUPOLA_ARG_SLICE);
    arg.value.slice = slice;
    arg
}

#[inline]
pub(crate) fn word_arg(kind: sys::cupola_arg_kind, word: u64) -> sys::cupola_arg {
    let mut arg = blank_arg(kind);
    arg.value.u64 = word;
    arg
}

pub(crate) fn bytes_arg(bytes: &[u8], alignment: usize) -> sys::cupola_arg {
    let mut arg = blank_arg(sys::CUPOLA_ARG_BYTES);
    arg.value.bytes = sys::cupola_arg_bytes_value {
        data: bytes.as_ptr().cast(),
        size: bytes.len() as u64,
        alignment: alignment as u64,
    };
    arg
}

/// The arguments of one call, to which a [`Params`] adds itself.
///
/// It uses the heap only past 64 arguments and members, or 4 KiB of plain data.
pub struct Args {
    entries: InlineVec<sys::cupola_arg, INLINE_ENTRIES>,
    /// Copies of the plain data, in the order of its entries, so that temporaries can be pushed.
    bytes: InlineVec<u8, INLINE_BYTES>,
    /// The direct members so far of the innermost struct or group.
    members: u64,
    /// Whether this is behind a shared reference, where slices are read-only.
    shared: bool,
    /// Whether no parameter's type is at hand for an untyped constant to take.
    needs_types: bool,
    /// Whether a tuple is open whose members are the call's own arguments.
    in_outer_tuple: bool,
}

impl Args {
    /// Adds `value`. Buffers and mutable slices in it are writable.
    #[inline]
    pub fn push<P: Params + ?Sized>(&mut self, value: &P) {
        value.append_to(self);
    }

    /// Adds the bytes of `values`, as one parameter.
    pub fn push_bytes<T: Plain>(&mut self, values: &[T]) {
        let bytes = bytes_of(values);
        self.bytes.extend_from_slice(bytes);
        self.push_raw(bytes_arg(bytes, mem::align_of::<T>()));
    }

    /// Adds one parameter, laid out by C's rules from what `members` pushes. In there, a tuple or
    /// an array is an inline array.
    pub fn push_struct(&mut self, members: impl FnOnce(&mut Self)) {
        self.push_aligned_struct(1, members);
    }

    /// As [`push_struct`](Self::push_struct), for a struct with `alignas`.
    pub fn push_aligned_struct(&mut self, alignment: usize, members: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.needs_types, true);
        self.push_parent(sys::CUPOLA_ARG_STRUCT, alignment, members);
        self.needs_types = outer;
    }

    /// Adds what `members` pushes as a group, as a tuple does.
    #[inline]
    pub fn push_group(&mut self, members: impl FnOnce(&mut Self)) {
        // The outermost group is the argument list itself. Leaving it out keeps a launch on the
        // library's short path, and has errors count arguments as the caller wrote them.
        if self.entries.len() == 0 && !mem::replace(&mut self.in_outer_tuple, true) {
            members(self);
        } else {
            self.push_parent(sys::CUPOLA_ARG_GROUP, 0, members);
        }
    }

    fn push_parent(&mut self, kind: sys::cupola_arg_kind, alignment: usize, members: impl FnOnce(&mut Self)) {
        let index = self.entries.len();
        self.push_raw(blank_arg(kind));
        let siblings = mem::take(&mut self.members);
        members(self);
        self.entries.as_mut_slice()[index].value.members = sys::cupola_arg_members_value {
            count: mem::replace(&mut self.members, siblings),
            alignment: alignment as u64,
        };
    }

    #[inline]
    pub(crate) fn push_shared<P: Params + ?Sized>(&mut self, value: &P) {
        let outer = mem::replace(&mut self.shared, true);
        value.append_to(self);
        self.shared = outer;
    }

    #[inline]
    pub(crate) fn push_slice(&mut self, mut slice: sys::cupola_slice) {
        if self.shared {
            slice.flags |= sys::CUPOLA_SLICE_READ_ONLY;
        }
        self.push_raw(slice_arg(slice));
    }

    /// Adds `constant`, or `typed` where the library cannot know which type that should take.
    #[inline]
    pub(crate) fn push_constant(&mut self, constant: sys::cupola_arg, typed: impl Params) {
        if self.needs_types {
            self.push(&typed);
        } else {
            self.push_raw(constant);
        }
    }

    #[inline]
    pub(crate) fn push_raw(&mut self, arg: sys::cupola_arg) {
        self.entries.extend_from_slice(&[arg]);
        self.members += 1;
    }

    /// Calls `call` with the first entry for `params`, and the number of entries.
    #[inline]
    pub(crate) fn with<R>(
        params: &impl Params,
        needs_types: bool,
        call: impl FnOnce(*const sys::cupola_arg, usize) -> R,
    ) -> R {
        let mut args = Self {
            entries: InlineVec::new(),
            bytes: InlineVec::new(),
            members: 0,
            shared: false,
            needs_types,
            in_outer_tuple: false,
        };
        params.append_to(&mut args);
        let entries = args.entries.as_mut_slice();
        if args.bytes.len() > 0 {
            point_at_copies(entries, args.bytes.as_mut_slice());
        }
        call(entries.as_ptr(), entries.len())
    }
}

fn point_at_copies(entries: &mut [sys::cupola_arg], mut copies: &[u8]) {
    for entry in entries {
        if entry.kind == sys::CUPOLA_ARG_BYTES {
            // SAFETY: the kind says which part of the union is set.
            let (own, rest) = copies.split_at(unsafe { entry.value.bytes.size } as usize);
            entry.value.bytes.data = own.as_ptr().cast::<c_void>();
            copies = rest;
        }
    }
}

impl fmt::Debug for Args {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Args").finish_non_exhaustive()
    }
}
