//! Complex numbers, as arrays and kernels hold them.

use crate::args::blank_arg;
use crate::{sys, Args, DType, Params, Plain};

/// A complex number of `f32` or `f64`. It is an element, an operand and a kernel's argument, and has no
/// arithmetic of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Complex<T> {
    /// The real part.
    pub re: T,
    /// The imaginary part.
    pub im: T,
}

// SAFETY: two floats leave no gap.
unsafe impl Plain for Complex<f32> {
    const DTYPE: Option<DType> = Some(DType::C64);
}

// SAFETY: likewise.
unsafe impl Plain for Complex<f64> {
    const DTYPE: Option<DType> = Some(DType::C128);
}

impl<T: Copy + Into<f64>> Complex<T> {
    /// As an untyped constant, which takes the precision of its place.
    pub(crate) fn to_constant(self) -> sys::cupola_arg {
        let mut arg = blank_arg(sys::CUPOLA_ARG_COMPLEX);
        arg.value.c128 = [self.re.into(), self.im.into()];
        arg
    }
}

impl<T: Copy + Into<f64>> Params for Complex<T> {
    fn append_to(&self, args: &mut Args) {
        args.push_raw(self.to_constant());
    }
}
