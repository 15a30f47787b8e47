use std::mem::MaybeUninit;
use std::slice;

/// A vector that keeps its first `N` items in place, so that a launch needs no heap.
pub(crate) struct InlineVec<T: Copy, const N: usize> {
    len: usize,
    /// The first `len` are set, unless `len` is past `N`; then `spilled` has them all.
    inline: [MaybeUninit<T>; N],
    spilled: Vec<T>,
}

impl<T: Copy, const N: usize> InlineVec<T, N> {
    #[inline]
    pub(crate) fn new() -> Self {
        Self {
            len: 0,
            // SAFETY: an array of `MaybeUninit` needs no initialization.
            inline: unsafe { MaybeUninit::<[MaybeUninit<T>; N]>::uninit().assume_init() },
            spilled: Vec::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn extend_from_slice(&mut self, items: &[T]) {
        match self.inline.get_mut(self.len..self.len + items.len()) {
            Some(room) => {
                for (place, item) in room.iter_mut().zip(items) {
                    place.write(*item);
                }
            }
            None => self.spill(items),
        }
        self.len += items.len();
    }

    #[cold]
    fn spill(&mut self, items: &[T]) {
        if self.len <= N {
            self.spilled = self.as_mut_slice().to_vec();
        }
        self.spilled.extend_from_slice(items);
    }

    #[inline]
    pub(crate) fn as_mut_slice(&mut self) -> &mut [T] {
        if self.len > N {
            return &mut self.spilled;
        }
        // SAFETY: the first `len` are set.
        unsafe { slice::from_raw_parts_mut(self.inline.as_mut_ptr().cast(), self.len) }
    }
}
