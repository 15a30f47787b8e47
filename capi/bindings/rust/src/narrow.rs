//! The element types that Rust lacks. They are stored and converted, and do no arithmetic.

use crate::{convert, Args, DType, Params, Plain, Result, Scalar};

macro_rules! stored {
    ($name:ident($bits:ty) = $dtype:ident) => {
        #[doc = concat!("An element of [`DType::", stringify!($dtype), "`]. `==` compares its bits.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name($bits);

        impl $name {
            /// The value with these bits.
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }

            /// Its bits.
            pub const fn to_bits(self) -> $bits {
                self.0
            }
        }

        unsafe impl Plain for $name {
            const DTYPE: Option<DType> = Some(DType::$dtype);
        }

        impl From<$name> for Scalar {
            fn from(value: $name) -> Self {
                Self::from_bits(DType::$dtype, value.0.into())
            }
        }

        impl Params for $name {
            fn append_to(&self, args: &mut Args) {
                args.push(&Scalar::from(*self));
            }
        }
    };
}

macro_rules! floats {
    ($($name:ident($bits:ty) = $dtype:ident;)*) => {$(
        stored!($name($bits) = $dtype);

        impl $name {
            /// Rounds as [`convert`] does, which is faster for many values.
            pub fn from_f64(value: f64) -> Result<Self> {
                Ok(convert(&[value])?[0])
            }

            /// Its exact value.
            pub fn to_f64(self) -> Result<f64> {
                Ok(convert(&[self])?[0])
            }
        }
    )*};
}

floats! {
    E2M1(u8) = E2M1;
    E2M3(u8) = E2M3;
    E3M2(u8) = E3M2;
    E4M3(u8) = E4M3;
    E5M2(u8) = E5M2;
    UE8M0(u8) = UE8M0;
    F16(u16) = F16;
    BF16(u16) = BF16;
    Flex32(u32) = FLEX32;
    TF32(u32) = TF32;
}

stored!(E2M1x2(u8) = E2M1X2);
