//! Rust's operators on arrays. Each gives a `Result`, since shapes and types are checked at run time.

use std::ops;

use super::operand::Sealed;
use crate::{Array, Op, Operand, Result};

macro_rules! unary {
    ($trait:ident::$method:ident = $op:ident, for $($array:ty),*) => {$(
        impl ops::$trait for $array {
            type Output = Result<Array>;

            fn $method(self) -> Result<Array> {
                self.apply_args(Op::$op, &[self.to_arg()])
            }
        }
    )*};
}

unary!(Neg::neg = Negative, for Array, &Array);
unary!(Not::not = BitwiseInvert, for Array, &Array);

macro_rules! binary {
    ($($trait:ident::$method:ident = $op:ident;)*) => {$(
        binary!($trait::$method = $op, for Array);
        binary!($trait::$method = $op, for &Array);
    )*};
    ($trait:ident::$method:ident = $op:ident, for $array:ty) => {
        impl<Rhs: Operand> ops::$trait<Rhs> for $array {
            type Output = Result<Array>;

            fn $method(self, rhs: Rhs) -> Result<Array> {
                self.apply_args(Op::$op, &[self.to_arg(), rhs.to_arg()])
            }
        }

        // With a second type of either kind, the compiler could not infer that of a literal.
        binary!($trait::$method = $op, i64 and $array);
        binary!($trait::$method = $op, f64 and $array);
    };
    ($trait:ident::$method:ident = $op:ident, $number:ident and $array:ty) => {
        impl ops::$trait<$array> for $number {
            type Output = Result<Array>;

            fn $method(self, rhs: $array) -> Result<Array> {
                rhs.apply_args(Op::$op, &[self.to_arg(), rhs.to_arg()])
            }
        }
    };
}

binary! {
    Add::add = Add;
    Sub::sub = Subtract;
    Mul::mul = Multiply;
    Div::div = Divide;
    Rem::rem = Remainder;
    BitAnd::bitand = BitwiseAnd;
    BitOr::bitor = BitwiseOr;
    BitXor::bitxor = BitwiseXor;
    Shl::shl = BitwiseLeftShift;
    Shr::shr = BitwiseRightShift;
}
