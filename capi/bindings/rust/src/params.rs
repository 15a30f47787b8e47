//! How Rust values become a kernel's parameters.

use std::slice;

use crate::args::word_arg;
use crate::{sys, Args, Plain, Scalar};

/// Zero or more arguments for a kernel.
///
/// | Rust | becomes |
/// |---|---|
/// | a number, `bool`, [`F16`](crate::F16) and its kin, a [`Scalar`] | one parameter of exactly that type |
/// | `usize`, `isize` | one parameter of any number type that the value fits; 64 bits in a struct, or where the kernel's types are unknown |
/// | `&mut Buffer`, [`SliceMut`](crate::SliceMut) | a pointer |
/// | `&Buffer`, [`Slice`](crate::Slice) | a pointer to `const` |
/// | `&Array` | a pointer, after the array is evaluated |
/// | [`Address`], `None` | an unchecked pointer, a null one |
/// | a byte string, `[u8]`, `Vec<u8>`, [`ByValue`], a [`ScalarPack`](crate::ScalarPack) | one parameter of that size |
/// | a tuple of up to 16, `()`, any other array, slice or `Vec` | its members, in order |
/// | `&T`, `&mut T`, `Box<T>`, `Some(T)` | what `T` becomes; behind `&`, its slices are read-only |
///
/// Implement it for a struct that holds slices:
///
/// ```
/// use cupola::{Args, Params, SliceMut};
///
/// /// `struct Image { float* pixels; int size[2]; };`
/// struct Image<'a> {
///     pixels: SliceMut<'a, f32>,
///     size: [i32; 2],
/// }
///
/// impl Params for Image<'_> {
///     fn append_to(&self, args: &mut Args) {
///         args.push_struct(|members| {
///             members.push(&self.pixels);
///             members.push(&self.size);
///         });
///     }
/// }
/// ```
pub trait Params {
    /// Adds this value's arguments to `args`.
    fn append_to(&self, args: &mut Args);

    /// Lets `u8` make one parameter of a byte string.
    #[doc(hidden)]
    fn append_slice_to(values: &[Self], args: &mut Args)
    where
        Self: Sized,
    {
        args.push_group(|members| values.iter().for_each(|value| members.push(value)));
    }
}

/// Passes plain data as one parameter, which must have its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByValue<T>(pub T);

impl<T: Plain> Params for ByValue<T> {
    fn append_to(&self, args: &mut Args) {
        args.push_bytes(slice::from_ref(&self.0));
    }
}

/// A device address, for a pointer. Cupola cannot check what it points to, or keep that alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(pub u64);

impl Params for Address {
    fn append_to(&self, args: &mut Args) {
        args.push_raw(word_arg(sys::CUPOLA_ARG_ADDRESS, self.0));
    }
}

macro_rules! scalars {
    ($($type:ty),*) => {$(
        impl Params for $type {
            #[inline]
            fn append_to(&self, args: &mut Args) {
                args.push(&Scalar::from(*self));
            }
        }
    )*};
}

scalars!(bool, i8, i16, i32, i64, u16, u32, u64, f32, f64);

impl Params for u8 {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push(&Scalar::from(*self));
    }

    fn append_slice_to(values: &[Self], args: &mut Args) {
        args.push_bytes(values);
    }
}

impl Params for usize {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        let value = *self as u64;
        args.push_constant(word_arg(sys::CUPOLA_ARG_UINT, value), value);
    }
}

impl Params for isize {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push_constant(word_arg(sys::CUPOLA_ARG_INT, *self as u64), *self as i64);
    }
}

impl<P: Params + ?Sized> Params for &P {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push_shared(*self);
    }
}

impl<P: Params + ?Sized> Params for &mut P {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push::<P>(self);
    }
}

impl<P: Params + ?Sized> Params for Box<P> {
    fn append_to(&self, args: &mut Args) {
        args.push::<P>(self);
    }
}

impl<P: Params> Params for Option<P> {
    fn append_to(&self, args: &mut Args) {
        match self {
            Some(value) => args.push(value),
            None => args.push(&Address(0)),
        }
    }
}

impl<P: Params> Params for [P] {
    fn append_to(&self, args: &mut Args) {
        P::append_slice_to(self, args);
    }
}

impl<P: Params, const N: usize> Params for [P; N] {
    fn append_to(&self, args: &mut Args) {
        P::append_slice_to(self, args);
    }
}

impl<P: Params> Params for Vec<P> {
    fn append_to(&self, args: &mut Args) {
        P::append_slice_to(self, args);
    }
}

impl Params for () {
    fn append_to(&self, args: &mut Args) {
        args.push_group(|_| {});
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Params, $($rest: Params),*> Params for ($first, $($rest),*) {
            #[inline]
            #[allow(non_snake_case)]
            fn append_to(&self, args: &mut Args) {
                let ($first, $($rest),*) = self;
                args.push_group(|members| {
                    members.push($first);
                    $(members.push($rest);)*
                });
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P);
