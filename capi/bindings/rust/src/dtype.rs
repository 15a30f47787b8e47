//! Element types as values.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use crate::ffi::{c_string, field_text};
use crate::{sys, Error, Result};

/// An element type. [`DType::of`] gives that of a Rust type, and `parse` takes Cupola's name for
/// one ("f16"), NumPy's or CUDA's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DType(pub(crate) sys::cupola_type);

macro_rules! constants {
    ($type:ident { $($name:ident = $constant:ident, $doc:literal;)* }) => {
        impl $type {
            $(#[doc = $doc] pub const $name: Self = Self(sys::$constant);)*
        }
    };
}

constants!(DType {
    E2M1 = CUPOLA_E2M1, "A 4-bit float, in the low bits of a byte.";
    E2M3 = CUPOLA_E2M3, "A 6-bit float with 2 bits of exponent, in the low bits of a byte.";
    E3M2 = CUPOLA_E3M2, "A 6-bit float with 3 bits of exponent, in the low bits of a byte.";
    E4M3 = CUPOLA_E4M3, "An 8-bit float with no infinity.";
    E5M2 = CUPOLA_E5M2, "An 8-bit float with 5 bits of exponent.";
    UE8M0 = CUPOLA_UE8M0, "A power of two: no sign and no zero.";
    F16 = CUPOLA_F16, "`__half`.";
    BF16 = CUPOLA_BF16, "`__nv_bfloat16`.";
    FLEX32 = CUPOLA_FLEX32, "Stored as `f32`; may be computed at lower precision.";
    F32 = CUPOLA_F32, "`f32`.";
    TF32 = CUPOLA_TF32, "Stored as `f32`, with a 10-bit mantissa.";
    F64 = CUPOLA_F64, "`f64`.";
    I8 = CUPOLA_I8, "`i8`.";
    I16 = CUPOLA_I16, "`i16`.";
    I32 = CUPOLA_I32, "`i32`.";
    I64 = CUPOLA_I64, "`i64`.";
    U8 = CUPOLA_U8, "`u8`.";
    U16 = CUPOLA_U16, "`u16`.";
    U32 = CUPOLA_U32, "`u32`.";
    U64 = CUPOLA_U64, "`u64`.";
    BOOL = CUPOLA_BOOL, "`bool`.";
    E2M1X2 = CUPOLA_E2M1X2, "Two 4-bit floats in a byte, the first in the low bits.";
    C64 = CUPOLA_C64, "A [`Complex`](crate::Complex) of `f32`.";
    C128 = CUPOLA_C128, "A [`Complex`](crate::Complex) of `f64`.";
});

impl DType {
    /// The type of a struct. `size` is below 16 MiB and a multiple of `alignment`, which is a power
    /// of two up to 256.
    pub fn opaque(size: usize, alignment: usize) -> Result<Self> {
        unsafe { get!(cupola_type_opaque(size, alignment)) }.map(Self)
    }

    /// The type in which arrays of these two are added or compared.
    pub fn promote(self, other: Self) -> Result<Self> {
        unsafe { get!(cupola_type_promote(self.0, other.0)) }.map(Self)
    }

    /// As [`promote`](Self::promote), for any number of types at once.
    pub fn promote_all(types: &[Self]) -> Result<Self> {
        let ids: Vec<_> = types.iter().map(|each| each.0).collect();
        unsafe { get!(cupola_type_promote_all(ids.as_ptr(), ids.len(), 0)) }.map(Self)
    }

    /// Its layout and limits.
    pub fn info(self) -> Result<TypeInfo> {
        let raw = unsafe { get_info!(cupola_type_get_info(self.0)) }?;
        Ok(TypeInfo {
            name: field_text(&raw.name),
            kind: TypeKind::from_raw(raw.kind),
            packing: raw.packing as usize,
            size: raw.size,
            bits: raw.bits,
            alignment: raw.alignment,
            integer_min: raw.integer_min,
            integer_max: raw.integer_max,
            lowest: raw.lowest,
            highest: raw.highest,
            smallest_normal: raw.smallest_normal,
            smallest_positive: raw.smallest_positive,
            epsilon: raw.epsilon,
            has_infinity: raw.has_infinity != 0,
            has_nan: raw.has_nan != 0,
        })
    }

    /// Its value in the C interface.
    pub const fn as_raw(self) -> sys::cupola_type {
        self.0
    }

    /// The C interface counts a packed type in values, and this crate in Rust elements.
    pub(crate) fn packing(self) -> usize {
        match self {
            Self::E2M1X2 => 2,
            _ => 1,
        }
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let name = c_string("the type's name", name)?;
        unsafe { get!(cupola_type_parse(name.as_ptr())) }.map(Self)
    }
}

impl fmt::Display for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.info() {
            Ok(info) => formatter.pad(&info.name),
            Err(_) => write!(formatter, "type {}", self.0),
        }
    }
}

impl fmt::Debug for DType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

c_enum! {
    /// The family of a type.
    TypeKind else Other {
        /// A float of any width.
        Float = CUPOLA_KIND_FLOAT,
        /// A signed integer.
        Signed = CUPOLA_KIND_SIGNED,
        /// An unsigned integer.
        Unsigned = CUPOLA_KIND_UNSIGNED,
        /// `bool`.
        Bool = CUPOLA_KIND_BOOL,
        /// A struct, known by its size and alignment.
        Opaque = CUPOLA_KIND_OPAQUE,
        /// A pair of floats.
        Complex = CUPOLA_KIND_COMPLEX,
    }
}

/// A type's layout and limits. The limits of other kinds than its own are zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeInfo {
    /// Such as `f16` or `opaque<32, 8>`.
    pub name: String,
    /// Its family.
    pub kind: TypeKind,
    /// The values in `size` bytes: 2 for e2m1x2, else 1.
    pub packing: usize,
    /// In bytes.
    pub size: usize,
    /// The bits that are in use.
    pub bits: usize,
    /// In bytes.
    pub alignment: usize,
    /// An integer's least value.
    pub integer_min: i64,
    /// An integer's greatest value.
    pub integer_max: u64,
    /// A float's least finite value.
    pub lowest: f64,
    /// A float's greatest finite value.
    pub highest: f64,
    /// The least positive value with full precision.
    pub smallest_normal: f64,
    /// The least positive value.
    pub smallest_positive: f64,
    /// The step from 1 to the next value.
    pub epsilon: f64,
    /// Whether it can hold infinity.
    pub has_infinity: bool,
    /// Whether it can hold NaN.
    pub has_nan: bool,
}

/// A set of things that kernels do with a type. Join sets with `|`; the default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeUses(pub(crate) sys::cupola_type_uses);

constants!(TypeUses {
    CONVERSION = CUPOLA_USE_CONVERSION, "Converting to and from other types.";
    ARITHMETIC = CUPOLA_USE_ARITHMETIC, "Arithmetic.";
    DOT_PRODUCT = CUPOLA_USE_DOT_PRODUCT, "Dot products.";
    BUFFER = CUPOLA_USE_BUFFER, "Being a buffer's elements.";
    ATOMIC_LOAD_STORE = CUPOLA_USE_ATOMIC_LOAD_STORE, "Atomic loads and stores.";
    ATOMIC_ADD = CUPOLA_USE_ATOMIC_ADD, "Atomic addition.";
    ATOMIC_MIN_MAX = CUPOLA_USE_ATOMIC_MIN_MAX, "Atomic minimum and maximum.";
});

impl TypeUses {
    /// Whether this set has all of `other`.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for TypeUses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
