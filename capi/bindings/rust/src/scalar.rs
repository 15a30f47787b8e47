use crate::args::blank_arg;
use crate::{sys, Args, DType, Params, Result};

/// One value of a built-in type that is chosen when the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    dtype: DType,
    bits: u64,
}

impl Scalar {
    /// The integer must lie within the type's range.
    pub fn from_int(dtype: DType, value: i64) -> Result<Self> {
        unsafe { get!(cupola_scalar_from_int(dtype.0, value)) }.map(Self::from_arg)
    }

    /// The integer must lie within the type's range.
    pub fn from_uint(dtype: DType, value: u64) -> Result<Self> {
        unsafe { get!(cupola_scalar_from_uint(dtype.0, value)) }.map(Self::from_arg)
    }

    /// Rounds to a float type. For an integer type the value must be whole, and fit.
    pub fn from_real(dtype: DType, value: f64) -> Result<Self> {
        unsafe { get!(cupola_scalar_from_real(dtype.0, value)) }.map(Self::from_arg)
    }

    /// One or zero.
    pub fn from_bool(dtype: DType, value: bool) -> Result<Self> {
        unsafe { get!(cupola_scalar_from_bool(dtype.0, value.into())) }.map(Self::from_arg)
    }

    /// Its type.
    pub fn dtype(self) -> DType {
        self.dtype
    }

    /// Its bits, at the low end.
    pub fn to_bits(self) -> u64 {
        self.bits
    }

    #[inline]
    pub(crate) fn from_bits(dtype: DType, bits: u64) -> Self {
        Self { dtype, bits }
    }

    fn from_arg(arg: sys::cupola_arg) -> Self {
        Self::from_bits(DType(arg.type_), unsafe { arg.value.u64 })
    }

    #[inline]
    pub(crate) fn to_arg(self) -> sys::cupola_arg {
        let mut arg = blank_arg(sys::CUPOLA_ARG_SCALAR);
        arg.type_ = self.dtype.0;
        arg.value.u64 = self.bits;
        arg
    }
}

impl Params for Scalar {
    #[inline]
    fn append_to(&self, args: &mut Args) {
        args.push_raw(self.to_arg());
    }
}

macro_rules! primitives {
    ($($type:ty => $dtype:ident, $bits:expr;)*) => {$(
        impl From<$type> for Scalar {
            #[inline]
            fn from(value: $type) -> Self {
                let bits: fn($type) -> u64 = $bits;
                Self::from_bits(DType::$dtype, bits(value))
            }
        }
    )*};
}

primitives! {
    bool => BOOL, u64::from;
    u8 => U8, u64::from;
    u16 => U16, u64::from;
    u32 => U32, u64::from;
    u64 => U64, u64::from;
    i8 => I8, |value| (value as u8).into();
    i16 => I16, |value| (value as u16).into();
    i32 => I32, |value| (value as u32).into();
    i64 => I64, |value| value as u64;
    f32 => F32, |value| value.to_bits().into();
    f64 => F64, f64::to_bits;
}
