//! Expected values come from Rust's own arithmetic, or are worked out by hand.

use cupola::ErrorKind::*;
use cupola::{Array, Complex, CustomOp, DType, Op, ReduceOptions, Result, Scalar};

use crate::support::{refused, stream};

#[track_caller]
fn check(cases: Vec<(&str, Result<Array>, Vec<f64>)>) -> Result<()> {
    let flat = |result: &Result<Array>| result.clone()?.astype(DType::F64)?.reshape(&[-1]);
    let results = cases.iter().map(|case| flat(&case.1)).collect::<Result<Vec<_>>>()?;
    for ((name, _, expected), result) in cases.iter().zip(results) {
        let found = result.to_vec::<f64>()?;
        let close = |(a, b): (&f64, &f64)| a == b || (a - b).abs() < 1e-12 || (a.is_nan() && b.is_nan());
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(close),
            "{name}: {found:?}, not {expected:?}"
        );
    }
    Ok(())
}

fn truth(value: bool) -> f64 {
    u8::from(value).into()
}

#[test]
fn each_unary_method_is_the_operation_of_its_name() -> Result<()> {
    let values = [-1.75, 0.0, 0.25, 1.25, f64::INFINITY, f64::NAN];
    let x = Array::from_host(&stream(), &[6], &values)?;
    macro_rules! cases {
        ($($method:ident: $expected:expr,)*) => {
            vec![$((stringify!($method), x.$method(), values.map($expected).to_vec())),*]
        };
    }
    check(cases! {
        abs: f64::abs, negative: |v| -v, positive: |v| v, square: |v| v * v, sqrt: f64::sqrt,
        sign: |v| if v == 0.0 { v } else { v.signum() }, reciprocal: f64::recip,
        exp: f64::exp, expm1: f64::exp_m1, log: f64::ln, log1p: f64::ln_1p, log2: f64::log2, log10: f64::log10,
        floor: f64::floor, ceil: f64::ceil, round: f64::round, trunc: f64::trunc,
        sin: f64::sin, cos: f64::cos, tan: f64::tan, asin: f64::asin, acos: f64::acos, atan: f64::atan,
        sinh: f64::sinh, cosh: f64::cosh, tanh: f64::tanh, asinh: f64::asinh, acosh: f64::acosh, atanh: f64::atanh,
        isnan: |v| truth(v.is_nan()), isinf: |v| truth(v.is_infinite()), isfinite: |v| truth(v.is_finite()),
        signbit: |v| truth(v.is_sign_negative()), logical_not: |v| truth(v == 0.0),
    })
}

#[test]
fn each_binary_method_is_the_operation_of_its_name() -> Result<()> {
    let stream = stream();
    let (lefts, rights) = ([-3.5, 0.0, 2.0, 5.0], [2.0, 4.0, 2.0, -3.0]);
    let (x, y) = (Array::from_host(&stream, &[4], &lefts)?, Array::from_host(&stream, &[4], &rights)?);
    let pairs = |f: fn(f64, f64) -> f64| lefts.iter().zip(rights).map(|(&a, b)| f(a, b)).collect();
    macro_rules! cases {
        ($($method:ident: $expected:expr,)*) => {
            vec![$((stringify!($method), x.$method(&y), pairs($expected))),*]
        };
    }
    check(cases! {
        add: |a, b| a + b, subtract: |a, b| a - b, multiply: |a, b| a * b, divide: |a, b| a / b,
        floor_divide: |a, b| (a / b).floor(), remainder: |a, b| a - b * (a / b).floor(),
        pow: f64::powf, log_base: f64::log, atan2: f64::atan2, hypot: f64::hypot, copysign: f64::copysign,
        minimum: f64::min, maximum: f64::max, logaddexp: |a, b| (a.exp() + b.exp()).ln(),
        equal: |a, b| truth(a == b), not_equal: |a, b| truth(a != b),
        less: |a, b| truth(a < b), less_equal: |a, b| truth(a <= b),
        greater: |a, b| truth(a > b), greater_equal: |a, b| truth(a >= b),
        logical_and: |a, b| truth(a != 0.0 && b != 0.0), logical_or: |a, b| truth(a != 0.0 || b != 0.0),
        logical_xor: |a, b| truth((a != 0.0) != (b != 0.0)),
    })
}

#[test]
fn operators_keep_their_operands_order() -> Result<()> {
    let x = Array::from_host(&stream(), &[1], &[5])?;
    macro_rules! cases {
        ($($expression:expr => $expected:expr,)*) => {
            vec![$((stringify!($expression), $expression, vec![f64::from($expected)])),*]
        };
    }
    check(cases! {
        &x + &x => 10, &x - 12 => -7, 12 - &x => 7, x.clone() * 3u8 => 15, &x / 2 => 2.5, 0.5 / x.clone() => 0.1,
        &x % -3 => -1, &x & 6 => 4, &x | 6 => 7, &x ^ 6 => 3, &x << 2 => 20, 64 >> &x => 2, -&x => -5, !&x => -6,
    })
}

#[test]
fn a_number_takes_the_arrays_type_and_a_scalar_keeps_its_own() -> Result<()> {
    let stream = stream();
    let (reals, bytes) = (Array::ones(&stream, DType::F16, &[1])?, Array::ones(&stream, DType::U8, &[1])?);
    assert_eq!((&reals * 2.0f32)?.dtype(), DType::F16);
    assert_eq!((2.0 * &reals)?.dtype(), DType::F16);
    assert_eq!((&bytes + 1usize)?.dtype(), DType::U8);
    assert_eq!((&reals * Scalar::from(2.0f64))?.dtype(), DType::F64);
    refused(&bytes + 300, OutOfRange, "300");
    Ok(())
}

#[test]
fn shapes_that_do_not_broadcast_give_an_error() -> Result<()> {
    let stream = stream();
    let sum = Array::ones(&stream, DType::F32, &[3, 4])? + Array::ones(&stream, DType::F32, &[5])?;
    refused(sum, InvalidValue, "shapes (3, 4) and (5,) do not broadcast");
    Ok(())
}

#[test]
fn three_operands_and_a_number_in_first_place_work() -> Result<()> {
    let stream = stream();
    let x = Array::from_host(&stream, &[3], &[1, 2, 3])?;
    assert_eq!(x.greater(1)?.select(&x, -1)?.clip(0, 2)?.to_vec::<i32>()?, [0, 2, 2]);
    assert_eq!(Array::apply(&stream, Op::Pow, &[&3, &x])?.to_vec::<i32>()?, [3, 9, 27]);
    assert!(Array::apply(&stream, Op::Add, &[&x]).unwrap_err().message().contains("operand"));
    Ok(())
}

#[test]
fn each_reduction_takes_its_axes_and_options() -> Result<()> {
    let x = Array::from_host(&stream(), &[2, 3], &[1.0, 4.0, 7.0, 6.0, 0.0, 3.0])?;
    check(vec![
        ("sum", x.sum(..), vec![21.0]),
        ("sum of no axes", x.index(0)?.sum([]), vec![1.0, 4.0, 7.0]),
        ("prod", x.prod(0), vec![6.0, 0.0, 21.0]),
        ("min", x.min(-1), vec![1.0, 0.0]),
        ("max", x.max([0, 1]), vec![7.0]),
        ("mean", x.mean(&[1][..]), vec![4.0, 3.0]),
        ("var", x.var(1), vec![6.0, 6.0]),
        ("std", x.std(ReduceOptions::over(1).correction(1.0)), vec![3.0, 3.0]),
        ("all", x.all(1), vec![1.0, 0.0]),
        ("any", x.any(1), vec![1.0, 1.0]),
        ("argmin", x.argmin(..), vec![4.0]),
        ("argmax", x.argmax(1), vec![2.0, 0.0]),
        ("cumulative_sum", x.cumulative_sum(1), vec![1.0, 5.0, 12.0, 6.0, 6.0, 9.0]),
        ("cumulative_prod", x.cumulative_prod(1), vec![1.0, 4.0, 28.0, 6.0, 0.0, 0.0]),
        ("cumulative_min", x.cumulative_min(1), vec![1.0, 1.0, 1.0, 6.0, 0.0, 0.0]),
        ("cumulative_max", x.cumulative_max(0), vec![1.0, 4.0, 7.0, 6.0, 4.0, 7.0]),
        ("count_nonzero", x.count_nonzero(1), vec![3.0, 2.0]),
        ("diff", x.diff(1, 2), vec![0.0, 9.0]),
        (
            "ends",
            x.diff_with_ends(1, 1, [Some(&x.index((0, 0))?), None]),
            vec![0.0, 3.0, 3.0, 5.0, -6.0, 3.0],
        ),
        ("vecdot", x.vecdot(&x, 0), vec![37.0, 16.0, 58.0]),
        ("matmul", x.matmul(&x.matrix_transpose()?), vec![66.0, 27.0, 27.0, 45.0]),
    ])?;
    let kept = x.sum(ReduceOptions::over(0).keepdims(true).dtype(DType::F32))?;
    assert_eq!((kept.shape(), kept.dtype()), (&[1, 3][..], DType::F32));
    let sums = x.cumulative_sum_with(0, Some(DType::F32), true)?;
    assert_eq!((sums.shape(), sums.dtype()), (&[3, 3][..], DType::F32));
    Ok(())
}

#[test]
fn a_function_under_jit_serves_other_floats_and_passes_its_error_on() -> Result<()> {
    let stream = stream();
    let scale = cupola::Jit::new(|call| {
        let half = call.apply(cupola::Op::Divide, &[&call.number(1)?, &2])?;
        Ok(vec![(call.array(0)? * half)?])
    })?;
    let x = Array::from_host(&stream, &[2], &[1.0f32, 2.0])?;
    for by in [2.0f32, 6.0] {
        assert_eq!(scale.call(&stream, &[&x, &by])?[0].to_vec::<f32>()?, [by / 2.0, by]);
    }
    assert_eq!(scale.call(&stream, &[&x, &x]).unwrap_err().message(), "argument 1 is not a number");
    Ok(())
}

#[test]
fn matrices_are_factored() -> Result<()> {
    let a = Array::from_host(&stream(), &[2, 2], &[9.0f64, 0.0, 0.0, 4.0])?;
    assert_eq!(a.cholesky(false)?.to_vec::<f64>()?, [3.0, 0.0, 0.0, 2.0]);
    let (values, vectors) = a.eigh(false)?;
    assert_eq!(values.to_vec::<f64>()?, [4.0, 9.0]);
    assert_eq!(vectors.abs()?.to_vec::<f64>()?, [0.0, 1.0, 1.0, 0.0]);
    Ok(())
}

#[test]
fn the_tables_functions_take_each_kind_of_argument() -> Result<()> {
    let stream = stream();
    let x = Array::from_host(&stream, &[4], &[3i64, 1, 3, 2])?;
    assert_eq!(x.sort(-1, true)?.to_vec::<i64>()?, [3, 3, 2, 1]);
    let (values, counts) = x.unique_counts(false)?;
    assert_eq!((values.to_vec::<i64>()?, counts.to_vec::<i64>()?), (vec![1, 2, 3], vec![1, 1, 2]));
    assert_eq!(x.pad(&[1, 0], "constant", None)?.to_vec::<i64>()?, [0, 3, 1, 3, 2]);
    let gappy = Array::from_host(&stream, &[3], &[2.0, f64::NAN, 5.0])?;
    assert_eq!(gappy.nan_reduce(cupola::Reduction::Argmax, None, false, 0.0)?.item::<i64>()?, 2);
    assert_eq!(Array::einsum("i,i", &[&x, &x])?.to_vec::<i64>()?, [23]);
    let tally = Array::zeros(&stream, DType::I64, &[4])?;
    tally.update_items(Op::Add, &[(&x).into()], 5)?;
    assert_eq!(tally.to_vec::<i64>()?, [0, 5, 5, 10]);
    Ok(())
}

#[test]
fn complex_numbers_are_elements_and_operands() -> Result<()> {
    let z =
        Array::from_host(&stream(), &[2], &[Complex { re: 1.0f32, im: 2.0 }, Complex { re: 3.0, im: 0.0 }])?;
    let turned = z.fft(&[], None, "backward", false)?.multiply(Complex { re: 0.0f32, im: 1.0 })?;
    assert_eq!(turned.view_as(DType::F32)?.to_vec::<f32>()?, [-2.0, 4.0, -2.0, -2.0]);
    Ok(())
}

#[test]
fn an_operation_of_the_users_fuses_with_the_rest() -> Result<()> {
    let x = Array::from_host(&stream(), &[2], &[1.0f32, 2.0])?;
    let cube = unsafe { CustomOp::unary("cube", DType::F32, DType::F32, "return n * n * n;") }?;
    let gap = unsafe { CustomOp::binary("gap", DType::F32, DType::I32, "return lhs - rhs;") }?;
    let result = (x.map(&cube)?.zip_map(3.0, &gap)? * 2)?;
    assert!(result.explain()?.starts_with("1 kernel"));
    assert_eq!(result.to_vec::<i32>()?, [-4, 10]);
    let broken = unsafe { CustomOp::unary("broken", DType::F32, DType::F32, "return oops;") }?;
    refused(x.map(&broken), Compile, "oops");
    Ok(())
}

#[test]
fn picks_by_lists_and_masks() -> Result<()> {
    let stream = stream();
    let x = Array::from_host(&stream, &[2, 3], &[1i64, 2, 3, 4, 5, 6])?;
    let columns = Array::from_host(&stream, &[2], &[2i64, 0])?;
    let both = Array::broadcast_arrays(&[&columns.reshape(&[2, 1])?, &x])?;
    check(vec![
        ("list", x.get_items(&[(1..).into(), (&columns).into()]), vec![6.0, 4.0]),
        ("mask", x.get_items(&[(&x.greater(4)?).into()]), vec![5.0, 6.0]),
        ("along", x.take_along_axis(&columns.reshape(&[2, 1])?, 1), vec![3.0, 4.0]),
        ("tril", x.tril(0), vec![1.0, 0.0, 0.0, 4.0, 5.0, 0.0]),
        ("triu", x.triu(1), vec![0.0, 2.0, 3.0, 0.0, 0.0, 6.0]),
        ("moveaxis", x.moveaxis(&[(0, -1)]), vec![1.0, 4.0, 2.0, 5.0, 3.0, 6.0]),
        ("broadcast", Ok(both[0].clone()), vec![2.0, 2.0, 2.0, 0.0, 0.0, 0.0]),
    ])?;
    x.set_items(&[0.into(), (&columns).into()], -1)?;
    let (least, most) = (x.min(..)?, x.max(..)?);
    Array::eval_all(&[&least, &most])?;
    assert_eq!(most.explain()?, "0 kernels\n");
    assert_eq!((x.to_vec::<i64>()?, least.item::<i64>()?), (vec![-1, 2, -1, 4, 5, 6], -1));
    assert_eq!(DType::promote_all(&[DType::I8, DType::U8, DType::F16])?, DType::F16);
    Ok(())
}
