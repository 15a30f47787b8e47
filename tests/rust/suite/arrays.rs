use cupola::ErrorKind::*;
use cupola::{Array, Buffer, CopyMode, DType, Index, Indices, Op, Result, Stream};

use crate::support::{refused, stream};

/// 0, 1, 2 and so on, in row-major order.
fn counting(stream: &Stream, shape: &[usize]) -> Array {
    let values: Vec<i32> = (0..).take(shape.iter().product()).collect();
    Array::from_host(stream, shape, &values).unwrap()
}

#[track_caller]
fn is(array: Result<Array>, shape: &[usize], values: &[i32]) {
    let array = array.unwrap();
    assert_eq!((array.shape(), &array.to_vec::<i32>().unwrap()[..]), (shape, values));
}

#[test]
fn each_way_to_make_an_array_gives_its_values() -> Result<()> {
    let (stream, int) = (stream(), DType::I32);
    is(Array::zeros(&stream, int, &[2]), &[2], &[0, 0]);
    is(Array::ones(&stream, int, &[]), &[], &[1]);
    is(Array::full(&stream, int, &[1, 2], -7), &[1, 2], &[-7, -7]);
    is(Array::arange(&stream, int, 5, 0, -2), &[3], &[5, 3, 1]);
    is(Array::eye(&stream, int, 2, 3, 1), &[2, 3], &[0, 1, 0, 0, 0, 1]);
    let model = unsafe { Array::empty(&stream, int, &[2])?.empty_like() }?;
    is(model.zeros_like(), &[2], &[0, 0]);
    is(model.ones_like(), &[2], &[1, 1]);
    is(model.full_like(9), &[2], &[9, 9]);
    assert_eq!(Array::arange_real(&stream, DType::F64, 1.0, 2.0, 0.5)?.to_vec::<f64>()?, [1.0, 1.5]);
    assert_eq!(Array::linspace(&stream, DType::F64, 1.0, 2.0, 3, true)?.to_vec::<f64>()?, [1.0, 1.5, 2.0]);

    let grids = Array::meshgrid(&[&counting(&stream, &[3]), &counting(&stream, &[2])], true)?;
    is(Ok(grids[0].clone()), &[2, 3], &[0, 1, 2, 0, 1, 2]);
    is(Ok(grids[1].clone()), &[2, 3], &[0, 0, 0, 1, 1, 1]);
    Ok(())
}

#[test]
fn random_values_follow_their_seed_and_their_distribution() -> Result<()> {
    let stream = stream();
    let uniform = |seed| Array::uniform(&stream, DType::F64, &[1000], seed)?.to_vec::<f64>();
    assert!(uniform(1)? == uniform(1)? && uniform(1)? != uniform(2)?);
    assert!(uniform(1)?.iter().all(|value| (0.0..1.0).contains(value)));
    let normal = Array::normal(&stream, DType::F64, &[1000], 1)?.to_vec::<f64>()?;
    assert!((400..600).contains(&normal.iter().filter(|value| **value < 0.0).count()));
    Ok(())
}

#[test]
fn a_download_checks_the_type_and_the_length() -> Result<()> {
    let x = counting(&stream(), &[2, 2]);
    let mut host = [9; 4];
    x.download(&mut host)?;
    assert_eq!((host, x.index((1, 0))?.item::<i32>()?), ([0, 1, 2, 3], 2));
    refused(x.to_vec::<f32>(), TypeMismatch, "the array holds i32, not f32");
    refused(x.download(&mut [0u32; 4]), TypeMismatch, "not u32");
    refused(x.download(&mut [0; 3]), InvalidValue, "12");
    refused(x.item::<i32>(), InvalidValue, "4 elements");
    assert_eq!(x.greater(1)?.to_vec::<bool>()?, [false, false, true, true]);
    Ok(())
}

#[test]
fn impossible_sizes_and_empty_lists_are_errors() -> Result<()> {
    let stream = stream();
    refused(Array::zeros(&stream, DType::U8, &[usize::MAX]), OutOfRange, "18446744073709551615");
    refused(counting(&stream, &[2]).reshape(&[usize::MAX]), OutOfRange, "18446744073709551615");
    refused(Array::from_host(&stream, &[3], &[1, 2]), InvalidValue, "8");
    refused(Array::concat(&[], 0), InvalidValue, "concat: there are no arrays");
    let vast = counting(&stream, &[1]).broadcast_to(&[1 << 58])?;
    refused(vast.to_vec::<i32>(), OutOfMemory, "no room");
    refused(vast.unstack(0), OutOfMemory, "no room");
    Ok(())
}

#[test]
fn an_expression_waits_and_then_runs_as_one_kernel_unless_fusion_is_off() -> Result<()> {
    let stream = stream();
    let context = stream.context();
    let x = counting(&stream, &[4]);
    let total = ((&x * 2)? + 1)?.sum(..)?;
    assert!(context.fusion()? && total.is_pending()?);
    total.eval()?;
    assert_eq!((total.is_pending()?, context.stats()?.launches, total.item::<i64>()?), (false, 1, 16));
    context.set_fusion(false)?;
    assert!(!context.fusion()? && !(&x * 2)?.is_pending()?);
    Ok(())
}

#[test]
fn indices_and_ranges_mean_what_they_do_in_python() {
    let stream = stream();
    let (line, table) = (counting(&stream, &[5]), counting(&stream, &[2, 3]));
    fn part(array: &Array, items: impl Indices) -> Vec<i32> {
        array.index(items).unwrap().to_vec().unwrap()
    }
    assert_eq!(part(&line, 1..3), [1, 2]);
    assert_eq!(part(&line, 1..=3i64), [1, 2, 3]);
    assert_eq!(part(&line, -2..), [3, 4]);
    assert_eq!(part(&line, ..-3isize), [0, 1]);
    assert_eq!(part(&line, -2..=-1), [3, 4]);
    assert_eq!(part(&line, ..=-4), [0, 1]);
    assert_eq!(part(&line, 3..=usize::MAX), [3, 4]);
    assert_eq!(part(&line, ..i64::MIN), []);
    assert_eq!(part(&line, Index::range(3, None, -2)), [3, 1]);
    is(table.index((.., -1, Index::NewAxis)), &[2, 1], &[2, 5]);
    is(table.index(&[Index::Ellipsis, Index::Point(1)][..]), &[2], &[1, 4]);
    refused(line.index(5), OutOfRange, "5");
    assert_eq!(line.index(usize::MAX).unwrap_err().kind(), OutOfRange);
}

#[test]
fn each_view_rearranges_the_elements() -> Result<()> {
    let x = counting(&stream(), &[2, 3]);
    is(x.reshape(&[-1, 2]), &[3, 2], &[0, 1, 2, 3, 4, 5]);
    is(x.permute_dims(&[1, 0]), &[3, 2], &[0, 3, 1, 4, 2, 5]);
    is(x.flip(1), &[2, 3], &[2, 1, 0, 5, 4, 3]);
    is(x.flip(..), &[2, 3], &[5, 4, 3, 2, 1, 0]);
    is(x.diagonal(1, 0, 1), &[2], &[1, 5]);
    is(x.index(0)?.broadcast_to(&[2, 3]), &[2, 3], &[0, 1, 2, 0, 1, 2]);
    let padded = x.expand_dims(&[0, -1])?;
    assert_eq!((padded.squeeze(0)?.shape(), padded.squeeze(..)?.shape()), (&[2, 3, 1][..], &[2, 3][..]));
    is(x.unstack(-1).map(|mut columns| columns.remove(2)), &[2], &[2, 5]);
    for axis in [2, -3] {
        assert!(x.unstack(axis).unwrap_err().message().contains("axis"));
    }

    let turned = x.matrix_transpose()?;
    assert_eq!((turned.strides(), turned.rank(), turned.len()), (&[1, 3][..], 2, 6));
    assert!(x.is_contiguous()? && !turned.is_contiguous()? && x.diagonal(0, 0, 1)?.is_read_only()?);
    assert!(turned.reshape_with(&[6], CopyMode::Never).unwrap_err().message().contains("copy"));
    refused(x.index(0)?.matrix_transpose(), OutOfRange, "axis -2");
    Ok(())
}

#[test]
fn a_write_shows_in_clones_and_views_but_not_in_copies() -> Result<()> {
    let stream = stream();
    let x = counting(&stream, &[4]);
    let (clone, copy) = (x.on(&Stream::new(stream.context())?), x.copy()?);
    x.index(2..)?.assign(10)?;
    x.update(Op::Subtract, 1)?;
    x.assign_where(&x.less(0)?, 7)?;
    is(Ok(clone), &[4], &[7, 0, 9, 9]);
    is(Ok(copy), &[4], &[0, 1, 2, 3]);
    Ok(())
}

#[test]
fn elements_are_picked_placed_joined_and_rolled() -> Result<()> {
    let stream = stream();
    let x = counting(&stream, &[2, 3]);
    let picks = Array::from_host(&stream, &[2], &[2, -3])?;
    is(x.take(1, &[&picks]), &[2, 2], &[2, 0, 5, 3]);
    refused(x.take(0, &[&picks])?.to_vec::<i32>(), OutOfRange, "index");
    is(Array::concat(&[&picks, &x.index(0)?], 0), &[5], &[2, -3, 0, 1, 2]);
    is(Array::stack(&[&picks, &picks], 1), &[2, 2], &[2, 2, -3, -3]);
    is(x.roll(&[(1, 0), (-1, 1)]), &[2, 3], &[4, 5, 3, 1, 2, 0]);
    is(x.roll(&[]), &[2, 3], &[0, 1, 2, 3, 4, 5]);
    is(x.roll_flat(1), &[2, 3], &[5, 0, 1, 2, 3, 4]);
    x.put(1, &[&picks], 9)?;
    is(Ok(x), &[2, 3], &[9, 1, 9, 9, 4, 9]);
    Ok(())
}

#[test]
fn arrays_and_buffers_share_memory_both_ways() -> Result<()> {
    let stream = stream();
    let buffer = || Buffer::from_host(&stream, &[0, 1, 2, 3]).unwrap();
    is(Array::from_buffer_strided(&stream, &[2], &[-3], buffer()), &[2], &[3, 0]);
    refused(Array::from_buffer_strided(&stream, &[2, 2], &[1], buffer()), InvalidValue, "strides [1]");
    assert_eq!(Array::from_buffer_strided(&stream, &[3], &[2], buffer()).unwrap_err().kind(), OutOfRange);

    let buffer = buffer();
    let address = buffer.address()?;
    let mut x = Array::from_buffer(&stream, &[2, 2], buffer)?;
    assert_eq!(x.as_slice::<i32>()?.address()?, address);
    let before = (&x + 0)?;
    stream.fill(x.as_slice_mut()?.into_slice_mut(2..)?, 8)?;
    is(Ok(before), &[2, 2], &[0, 1, 2, 3]);
    assert_eq!(x.index(1)?.as_slice::<i32>()?.to_vec(&stream)?, [8, 8]);
    refused(x.as_slice::<u32>(), TypeMismatch, "not u32");
    refused(x.broadcast_to(&[1, 2, 2])?.as_slice_mut::<i32>(), TypeMismatch, "read-only");
    Ok(())
}
