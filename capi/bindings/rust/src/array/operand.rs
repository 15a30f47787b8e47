use crate::args::{blank_arg, word_arg};
use crate::{sys, Array, Complex, Scalar};

/// What an array operation takes: an array, a number, a `bool` or a [`Scalar`].
///
/// A Rust number takes the other operands' type, as a Python number does in NumPy: an array of `f32`
/// times `2.0` is of `f32`. A `Scalar` keeps its own type, and promotes as an array does.
pub trait Operand: Sealed {}

pub trait Sealed {
    fn to_arg(&self) -> sys::cupola_arg;
}

pub(crate) fn array_arg(array: &Array) -> sys::cupola_arg {
    let mut arg = blank_arg(sys::CUPOLA_ARG_ARRAY);
    arg.value.array = array.as_raw();
    arg
}

macro_rules! operands {
    ($($($type:ty),* => $convert:expr;)*) => {$($(
        impl Operand for $type {}

        impl Sealed for $type {
            fn to_arg(&self) -> sys::cupola_arg {
                let convert: fn(&Self) -> sys::cupola_arg = $convert;
                convert(self)
            }
        }
    )*)*};
}

operands! {
    Array => array_arg;
    Scalar => |&scalar| Scalar::to_arg(scalar);
    bool => |&value| Scalar::from(value).to_arg();
    i8, i16, i32, i64, isize => |&value| word_arg(sys::CUPOLA_ARG_INT, value as u64);
    u8, u16, u32, usize => |&value| (value as u64).to_arg();
    u64 => |&value| word_arg(sys::CUPOLA_ARG_UINT, value);
    Complex<f32>, Complex<f64> => |&value| value.to_constant();
    f32 => |&value| f64::from(value).to_arg();
    f64 => |&value| word_arg(sys::CUPOLA_ARG_REAL, value.to_bits());
}

impl<T: Operand + ?Sized> Operand for &T {}

impl<T: Operand + ?Sized> Sealed for &T {
    fn to_arg(&self) -> sys::cupola_arg {
        T::to_arg(self)
    }
}
