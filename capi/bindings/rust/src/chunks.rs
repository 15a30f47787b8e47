//! A slice in pieces. Each step is arithmetic on its bounds, and takes constant time for any `n`.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use crate::slice::Span;
use crate::{Element, Error, ErrorKind, Result, Slice, SliceMut};

#[derive(Clone, Debug)]
struct Pieces<T> {
    rest: Span<T>,
    length: usize,
}

impl<T> Pieces<T> {
    fn new(rest: Span<T>, length: usize) -> Result<Self> {
        if length == 0 {
            return Err(Error::new(ErrorKind::InvalidValue, "a chunk's length cannot be zero"));
        }
        Ok(Self { rest, length })
    }

    fn count(&self) -> usize {
        self.rest.len / self.length + usize::from(self.rest.len % self.length != 0)
    }

    /// The elements before chunk `index`, that chunk if there is one, and the elements after it.
    fn around(&self, index: usize) -> (Span<T>, Option<Span<T>>, Span<T>) {
        let (before, rest) = self.rest.split(index.saturating_mul(self.length).min(self.rest.len));
        let (chunk, after) = rest.split(self.length.min(rest.len));
        (before, (chunk.len > 0).then_some(chunk), after)
    }

    fn nth(&mut self, n: usize) -> Option<Span<T>> {
        let (_, chunk, after) = self.around(n);
        self.rest = after;
        chunk
    }

    fn nth_back(&mut self, n: usize) -> Option<Span<T>> {
        let count = self.count();
        let (before, chunk, _) = self.around(count.saturating_sub(n).saturating_sub(1));
        self.rest = before;
        chunk.filter(|_| n < count)
    }
}

/// Shared pieces of one length, the last one shorter.
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is used"]
pub struct Chunks<'a, T: Element>(Pieces<T>, PhantomData<&'a [T]>);

/// Exclusive pieces of one length, the last one shorter.
///
/// A clone would give each piece twice, so there is none:
///
/// ```compile_fail,E0599
/// fn twice(chunks: cupola::ChunksMut<f32>) {
///     chunks.clone();
/// }
/// ```
#[derive(Debug)]
#[must_use = "an iterator does nothing until it is used"]
pub struct ChunksMut<'a, T: Element>(Pieces<T>, PhantomData<&'a mut [T]>);

macro_rules! iterator {
    ($name:ident of $item:ident) => {
        impl<T: Element> $name<'_, T> {
            pub(crate) fn new(span: Span<T>, length: usize) -> Result<Self> {
                Ok(Self(Pieces::new(span, length)?, PhantomData))
            }
        }

        impl<'a, T: Element> Iterator for $name<'a, T> {
            type Item = $item<'a, T>;

            fn next(&mut self) -> Option<Self::Item> {
                self.0.nth(0).map($item::new)
            }

            fn nth(&mut self, n: usize) -> Option<Self::Item> {
                self.0.nth(n).map($item::new)
            }

            fn last(mut self) -> Option<Self::Item> {
                self.next_back()
            }

            fn count(self) -> usize {
                self.0.count()
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                (self.0.count(), Some(self.0.count()))
            }
        }

        impl<T: Element> DoubleEndedIterator for $name<'_, T> {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.0.nth_back(0).map($item::new)
            }

            fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
                self.0.nth_back(n).map($item::new)
            }
        }

        impl<T: Element> ExactSizeIterator for $name<'_, T> {}

        impl<T: Element> FusedIterator for $name<'_, T> {}
    };
}

iterator!(Chunks of Slice);
iterator!(ChunksMut of SliceMut);
