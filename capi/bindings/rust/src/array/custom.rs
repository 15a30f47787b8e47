use super::operand::array_arg;
use crate::ffi::{c_string, Handle};
use crate::{sys, Array, DType, Operand, Result};

/// An element operation of your own, which fuses like the others. It belongs to no device.
#[derive(Debug)]
pub struct CustomOp(Handle<sys::cupola_custom_op_s>);

impl CustomOp {
    /// `body` is the CUDA body of a function of `n`, such as `return log1pf(expf(n));`. It sees the
    /// floats that are narrower than f32 as `float`. `name` is only for messages.
    ///
    /// # Safety
    ///
    /// The body runs unchecked, as a kernel does. It must have no undefined behaviour for any value
    /// that it is applied to.
    pub unsafe fn unary(name: &str, input: DType, output: DType, body: &str) -> Result<Self> {
        Self::new(name, 1, input, output, body)
    }

    /// As [`unary`](Self::unary), for a function of `lhs` and `rhs`.
    ///
    /// # Safety
    ///
    /// As for [`unary`](Self::unary).
    pub unsafe fn binary(name: &str, input: DType, output: DType, body: &str) -> Result<Self> {
        Self::new(name, 2, input, output, body)
    }

    fn new(name: &str, operands: usize, input: DType, output: DType, body: &str) -> Result<Self> {
        let name = c_string("the operation's name", name)?;
        let body = c_string("the operation's body", body)?;
        let (name, body) = (name.as_ptr(), body.as_ptr());
        let raw = unsafe { get!(cupola_custom_op_create(name, operands, input.0, output.0, body)) }?;
        Ok(Self(Handle(raw)))
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_custom_op {
        self.0 .0
    }
}

impl Array {
    /// Applies a unary operation of your own. A body that does not compile fails here.
    pub fn map(&self, op: &CustomOp) -> Result<Self> {
        self.apply_custom(op, &[array_arg(self)])
    }

    /// Applies a binary operation of your own, with this array as `lhs`.
    pub fn zip_map(&self, rhs: impl Operand, op: &CustomOp) -> Result<Self> {
        self.apply_custom(op, &[array_arg(self), rhs.to_arg()])
    }

    fn apply_custom(&self, op: &CustomOp, args: &[sys::cupola_arg]) -> Result<Self> {
        let (first, count) = (args.as_ptr(), args.len());
        self.derive(unsafe { get!(cupola_array_apply_custom(self.queue(), op.as_raw(), first, count)) })
    }
}
