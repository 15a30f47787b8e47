//! The Rust types that buffers and arrays hold.

use std::any::type_name;
use std::mem::{align_of, size_of, size_of_val};
use std::os::raw::c_void;
use std::slice;

use crate::{DType, Error, ErrorKind, Result};

/// Plain data: a type whose values are just their bytes. Implement it to keep a struct of your own
/// in a [`Buffer`](crate::Buffer).
///
/// ```
/// #[derive(Clone, Copy)]
/// #[repr(C)]
/// struct Particle {
///     position: [f32; 3],
///     mass: f32,
/// }
///
/// // SAFETY: it holds only floats, with no gaps.
/// unsafe impl cupola::Plain for Particle {}
/// ```
///
/// # Safety
///
/// Every bit pattern is a valid value, and the type has no padding. That rules out `bool`, `char`,
/// enums and references. If `DTYPE` is set, the type has its size.
pub unsafe trait Plain: Copy + Send + Sync + 'static {
    /// The built-in type that this one is stored as. With none, it is opaque: kernels take it
    /// through a pointer to a struct, and arrays do not take it.
    const DTYPE: Option<DType> = None;
}

macro_rules! plain {
    ($($type:ty => $dtype:ident),*) => {$(
        unsafe impl Plain for $type {
            const DTYPE: Option<DType> = Some(DType::$dtype);
        }
    )*};
}

plain!(i8 => I8, i16 => I16, i32 => I32, i64 => I64, isize => I64, f32 => F32);
plain!(u8 => U8, u16 => U16, u32 => U32, u64 => U64, usize => U64, f64 => F64);

unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

/// What a buffer or an array can hold: any [`Plain`] type, and `bool`.
///
/// A kernel can leave any byte in a `bool`, so a download makes `true` of each one but zero.
/// Nothing else gives Rust the bytes of one:
///
/// ```compile_fail,E0277
/// fn share(stream: &cupola::Stream) {
///     cupola::PinnedBuffer::<bool>::zeros(stream, 4);
/// }
/// ```
pub trait Element: sealed::Stored + Copy + Send + Sync + 'static {}

impl<T: Plain> Element for T {}
impl Element for bool {}

mod sealed {
    use crate::{DType, Plain};

    pub trait Stored {
        const BUILT_IN: Option<DType>;

        /// Makes valid values of the bytes that the library wrote.
        fn repair(_bytes: &mut [u8]) {}
    }

    impl<T: Plain> Stored for T {
        const BUILT_IN: Option<DType> = T::DTYPE;
    }

    impl Stored for bool {
        const BUILT_IN: Option<DType> = Some(DType::BOOL);

        fn repair(bytes: &mut [u8]) {
            for byte in bytes {
                *byte = u8::from(*byte != 0);
            }
        }
    }
}

impl DType {
    /// The type that `T` is stored as. It fails only for a struct past the limits of
    /// [`DType::opaque`].
    pub fn of<T: Element>() -> Result<Self> {
        T::BUILT_IN.map_or_else(|| Self::opaque(size_of::<T>(), align_of::<T>()), Ok)
    }

    /// Fails unless this, the type of `owner`'s elements, is that of `T`.
    pub(crate) fn require<T: Element>(self, owner: &str) -> Result<()> {
        if self == Self::of::<T>()? {
            return Ok(());
        }
        let message = format!("{owner} holds {self}, not {}", type_name::<T>());
        Err(Error::new(ErrorKind::TypeMismatch, message))
    }
}

pub(crate) fn bytes_of<T: Element>(values: &[T]) -> &[u8] {
    // SAFETY: an element has no padding.
    unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Lets `write` put any bytes in `values`. It takes their address and size, and must not unwind.
pub(crate) fn receive<T: Element>(
    values: &mut [T],
    write: impl FnOnce(*mut c_void, usize) -> Result<()>,
) -> Result<()> {
    let size = size_of_val(values);
    let first = values.as_mut_ptr();
    let result = write(first.cast(), size);
    // SAFETY: the bytes were initialized before. A call that failed may have written some too.
    T::repair(unsafe { slice::from_raw_parts_mut(first.cast(), size) });
    result
}

/// As `receive`, into a new vector. When `write` succeeds it must have written every byte.
pub(crate) unsafe fn receive_vec<T: Element>(
    len: usize,
    write: impl FnOnce(*mut c_void, usize) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = Vec::<T>::new();
    values.try_reserve_exact(len).map_err(|_| {
        let message = format!("the host has no room for {len} of {}", type_name::<T>());
        Error::new(ErrorKind::OutOfMemory, message)
    })?;
    let (first, size) = (values.as_mut_ptr(), len * size_of::<T>());
    write(first.cast(), size)?;
    T::repair(slice::from_raw_parts_mut(first.cast(), size));
    values.set_len(len);
    Ok(values)
}

/// Converts values on the host, between any two built-in types.
///
/// A float rounds to nearest even. An integer wraps to a narrower one. A float becomes an integer
/// by truncating and saturating, and NaN gives 0.
pub fn convert<To: Element, From: Element>(source: &[From]) -> Result<Vec<To>> {
    let (to, from) = (DType::of::<To>()?, DType::of::<From>()?);
    let count = source.len() * from.packing();
    if count % to.packing() != 0 {
        let message = format!("{count} values are not a whole number of {to}");
        return Err(Error::new(ErrorKind::InvalidValue, message));
    }
    let source = source.as_ptr().cast();
    unsafe {
        receive_vec(count / to.packing(), |destination, _| {
            call!(cupola_convert(to.0, destination, from.0, source, count))
        })
    }
}
