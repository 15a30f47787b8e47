//! Operations on each element.

use super::operand::array_arg;
use crate::{sys, Array, DType, Operand, Result, Stream};

macro_rules! operations {
    (
        unary { $($(#[$unary_doc:meta])* $unary:ident: $unary_op:ident = $unary_raw:ident,)* }
        binary { $($(#[$binary_doc:meta])* $binary:ident: $binary_op:ident = $binary_raw:ident,)* }
    ) => {
        c_enum! {
            /// An element operation, for [`Array::apply`] and [`Array::update`].
            Op {
                $($(#[$unary_doc])* $unary_op = $unary_raw,)*
                $($(#[$binary_doc])* $binary_op = $binary_raw,)*
                /// Takes a condition, and the values for true and for false.
                Where = CUPOLA_OP_WHERE,
                /// Takes a value, its lower bound and its upper bound.
                Clip = CUPOLA_OP_CLIP,
            }
        }

        // `add` has the standard's name, and takes `&self` as the rest do.
        #[allow(clippy::should_implement_trait)]
        impl Array {
            $(
                $(#[$unary_doc])*
                pub fn $unary(&self) -> Result<Self> {
                    self.apply_args(Op::$unary_op, &[array_arg(self)])
                }
            )*
            $(
                $(#[$binary_doc])*
                pub fn $binary(&self, other: impl Operand) -> Result<Self> {
                    self.apply_args(Op::$binary_op, &[array_arg(self), other.to_arg()])
                }
            )*
        }
    };
}

operations! {
    unary {
        /// The absolute value.
        abs: Abs = CUPOLA_OP_ABS,
        /// The negation, as `-` gives.
        negative: Negative = CUPOLA_OP_NEGATIVE,
        /// The value itself.
        positive: Positive = CUPOLA_OP_POSITIVE,
        /// -1, 0 or 1.
        sign: Sign = CUPOLA_OP_SIGN,
        /// The value times itself.
        square: Square = CUPOLA_OP_SQUARE,
        /// The square root.
        sqrt: Sqrt = CUPOLA_OP_SQRT,
        /// e to this power.
        exp: Exp = CUPOLA_OP_EXP,
        /// `exp` minus 1, accurate near zero.
        expm1: Expm1 = CUPOLA_OP_EXPM1,
        /// The natural logarithm.
        log: Log = CUPOLA_OP_LOG,
        /// The `log` of 1 plus this, accurate near zero.
        log1p: Log1p = CUPOLA_OP_LOG1P,
        /// The logarithm to base 2.
        log2: Log2 = CUPOLA_OP_LOG2,
        /// The logarithm to base 10.
        log10: Log10 = CUPOLA_OP_LOG10,
        /// Rounds down.
        floor: Floor = CUPOLA_OP_FLOOR,
        /// Rounds up.
        ceil: Ceil = CUPOLA_OP_CEIL,
        /// Rounds to the nearest integer; a tie goes to the even one.
        round: Round = CUPOLA_OP_ROUND,
        /// Rounds towards zero.
        trunc: Trunc = CUPOLA_OP_TRUNC,
        /// The sine.
        sin: Sin = CUPOLA_OP_SIN,
        /// The cosine.
        cos: Cos = CUPOLA_OP_COS,
        /// The tangent.
        tan: Tan = CUPOLA_OP_TAN,
        /// The inverse sine.
        asin: Asin = CUPOLA_OP_ASIN,
        /// The inverse cosine.
        acos: Acos = CUPOLA_OP_ACOS,
        /// The inverse tangent.
        atan: Atan = CUPOLA_OP_ATAN,
        /// The hyperbolic sine.
        sinh: Sinh = CUPOLA_OP_SINH,
        /// The hyperbolic cosine.
        cosh: Cosh = CUPOLA_OP_COSH,
        /// The hyperbolic tangent.
        tanh: Tanh = CUPOLA_OP_TANH,
        /// The inverse hyperbolic sine.
        asinh: Asinh = CUPOLA_OP_ASINH,
        /// The inverse hyperbolic cosine.
        acosh: Acosh = CUPOLA_OP_ACOSH,
        /// The inverse hyperbolic tangent.
        atanh: Atanh = CUPOLA_OP_ATANH,
        /// Whether it is NaN.
        isnan: Isnan = CUPOLA_OP_ISNAN,
        /// Whether it is infinite.
        isinf: Isinf = CUPOLA_OP_ISINF,
        /// Whether it is neither infinite nor NaN.
        isfinite: Isfinite = CUPOLA_OP_ISFINITE,
        /// Whether it is zero.
        logical_not: LogicalNot = CUPOLA_OP_LOGICAL_NOT,
        /// Flips each bit, as `!` does.
        bitwise_invert: BitwiseInvert = CUPOLA_OP_BITWISE_INVERT,
        /// Whether the sign bit is set.
        signbit: Signbit = CUPOLA_OP_SIGNBIT,
        /// 1 over the value.
        reciprocal: Reciprocal = CUPOLA_OP_RECIPROCAL,
    }
    binary {
        /// The sum, as `+` gives. Integers wrap around.
        add: Add = CUPOLA_OP_ADD,
        /// The difference, as `-` gives.
        subtract: Subtract = CUPOLA_OP_SUBTRACT,
        /// The product, as `*` gives.
        multiply: Multiply = CUPOLA_OP_MULTIPLY,
        /// The quotient, as `/` gives. It is a float even for integers.
        divide: Divide = CUPOLA_OP_DIVIDE,
        /// The quotient rounded down. An integer over zero gives 0.
        floor_divide: FloorDivide = CUPOLA_OP_FLOOR_DIVIDE,
        /// The remainder, as `%` gives. Unlike Rust's, it has the divisor's sign.
        remainder: Remainder = CUPOLA_OP_REMAINDER,
        /// The first to the power of the second.
        pow: Pow = CUPOLA_OP_POW,
        /// The logarithm of the first, to the second as its base.
        log_base: LogBase = CUPOLA_OP_LOG_BASE,
        /// The angle of the point whose y is the first, and whose x is the second.
        atan2: Atan2 = CUPOLA_OP_ATAN2,
        /// The lesser, or NaN if either is.
        minimum: Minimum = CUPOLA_OP_MINIMUM,
        /// The greater, or NaN if either is.
        maximum: Maximum = CUPOLA_OP_MAXIMUM,
        /// Whether they are equal.
        equal: Equal = CUPOLA_OP_EQUAL,
        /// Whether they differ.
        not_equal: NotEqual = CUPOLA_OP_NOT_EQUAL,
        /// Whether the first is less.
        less: Less = CUPOLA_OP_LESS,
        /// Whether the first is less or equal.
        less_equal: LessEqual = CUPOLA_OP_LESS_EQUAL,
        /// Whether the first is greater.
        greater: Greater = CUPOLA_OP_GREATER,
        /// Whether the first is greater or equal.
        greater_equal: GreaterEqual = CUPOLA_OP_GREATER_EQUAL,
        /// Whether neither is zero.
        logical_and: LogicalAnd = CUPOLA_OP_LOGICAL_AND,
        /// Whether either is not zero.
        logical_or: LogicalOr = CUPOLA_OP_LOGICAL_OR,
        /// Whether just one is zero.
        logical_xor: LogicalXor = CUPOLA_OP_LOGICAL_XOR,
        /// The bits of both, as `&` gives.
        bitwise_and: BitwiseAnd = CUPOLA_OP_BITWISE_AND,
        /// The bits of either, as `|` gives.
        bitwise_or: BitwiseOr = CUPOLA_OP_BITWISE_OR,
        /// The bits of just one, as `^` gives.
        bitwise_xor: BitwiseXor = CUPOLA_OP_BITWISE_XOR,
        /// As `<<`. A count past the width, or below zero, shifts every bit out.
        bitwise_left_shift: BitwiseLeftShift = CUPOLA_OP_BITWISE_LEFT_SHIFT,
        /// As `>>`. A count past the width, or below zero, shifts every bit out.
        bitwise_right_shift: BitwiseRightShift = CUPOLA_OP_BITWISE_RIGHT_SHIFT,
        /// The square root of the sum of their squares.
        hypot: Hypot = CUPOLA_OP_HYPOT,
        /// The first, with the sign of the second.
        copysign: Copysign = CUPOLA_OP_COPYSIGN,
        /// The logarithm of the sum of their exponentials.
        logaddexp: Logaddexp = CUPOLA_OP_LOGADDEXP,
    }
}

impl Array {
    /// The standard's `where`, with this array as the condition.
    #[doc(alias = "where")]
    pub fn select(&self, if_true: impl Operand, if_false: impl Operand) -> Result<Self> {
        self.apply_args(Op::Where, &[array_arg(self), if_true.to_arg(), if_false.to_arg()])
    }

    /// Keeps each element between two bounds.
    pub fn clip(&self, min: impl Operand, max: impl Operand) -> Result<Self> {
        self.apply_args(Op::Clip, &[array_arg(self), min.to_arg(), max.to_arg()])
    }

    /// Any operation, with a number in any place: `Array::apply(&stream, Op::Pow, &[&2, &x])`.
    pub fn apply(stream: &Stream, op: Op, operands: &[&dyn Operand]) -> Result<Self> {
        let args: Vec<_> = operands.iter().map(|operand| operand.to_arg()).collect();
        apply(stream, op, &args)
    }

    pub(super) fn apply_args(&self, op: Op, args: &[sys::cupola_arg]) -> Result<Self> {
        apply(self.stream(), op, args)
    }

    /// Sets this array to `op(self, operand)`, in place. It stands for `+=` and its kin, which could
    /// not return an error.
    pub fn update(&self, op: Op, operand: impl Operand) -> Result<()> {
        let arg = operand.to_arg();
        unsafe { call!(cupola_array_update(self.queue(), op as i32, self.as_raw(), &arg)) }
    }

    /// A contiguous copy, converted as by [`convert`](crate::convert).
    pub fn astype(&self, dtype: DType) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_astype(self.queue(), self.as_raw(), dtype.0)) })
    }

    /// A contiguous copy.
    pub fn copy(&self) -> Result<Self> {
        self.astype(self.dtype())
    }
}

fn apply(stream: &Stream, op: Op, args: &[sys::cupola_arg]) -> Result<Array> {
    let raw = unsafe { get!(cupola_array_apply(stream.as_raw(), op as i32, args.as_ptr(), args.len())) }?;
    Array::adopt(stream, raw)
}
