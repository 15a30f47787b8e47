use std::iter::FusedIterator;
use std::thread;

use cupola::ErrorKind::InvalidValue;
use cupola::{Buffer, Chunks, Context, Result, Slice};

use crate::support::{on_gpu, refused, stream};

const STEPS: [usize; 5] = [0, 1, 2, 5, usize::MAX];

/// Tries every `depth` steps from either end, against the standard library's chunks of `0..len`.
fn compare(base: u64, ours: &Chunks<u32>, theirs: &std::slice::Chunks<usize>, depth: usize) {
    let ours_at = |chunk: Slice<u32>| ((chunk.address().unwrap() - base) as usize / 4, chunk.len());
    let theirs_at = |chunk: &[usize]| (chunk[0], chunk.len());
    assert_eq!((ours.size_hint(), ours.clone().count()), (theirs.size_hint(), theirs.len()));
    assert_eq!(Iterator::last(ours.clone()).map(ours_at), theirs.clone().next_back().map(theirs_at));
    assert!(ours.clone().map(ours_at).eq(theirs.clone().map(theirs_at)));
    assert!(ours.clone().rev().map(ours_at).eq(theirs.clone().rev().map(theirs_at)));
    if depth == 0 {
        return;
    }
    for n in STEPS {
        let (mut a, mut b) = (ours.clone(), theirs.clone());
        assert_eq!(a.nth(n).map(ours_at), b.nth(n).map(theirs_at));
        compare(base, &a, &b, depth - 1);
        let (mut a, mut b) = (ours.clone(), theirs.clone());
        assert_eq!(a.nth_back(n).map(ours_at), b.nth_back(n).map(theirs_at));
        compare(base, &a, &b, depth - 1);
    }
}

#[test]
fn chunks_step_as_the_standard_librarys_do() -> Result<()> {
    let buffer = Buffer::<u32>::zeros(&stream(), 12)?;
    let positions: Vec<usize> = (0..12).collect();
    for len in 0..=10 {
        for length in [1, 2, 3, 10, usize::MAX] {
            let ours = buffer.slice(2..2 + len)?.chunks(length)?;
            compare(buffer.address()?, &ours, &positions[2..2 + len].chunks(length), 3);
        }
    }
    Ok(())
}

#[test]
fn mutable_chunks_go_to_other_threads_and_do_not_overlap() -> Result<()> {
    let stream = stream();
    let mut buffer = Buffer::<usize>::zeros(&stream, 7)?;
    thread::scope(|scope| {
        for (index, chunk) in buffer.chunks_mut(3).unwrap().enumerate().rev() {
            let stream = &stream;
            scope.spawn(move || stream.fill(chunk, index + 1).unwrap());
        }
    });
    assert_eq!(buffer.to_vec(&stream)?, [1, 1, 1, 2, 2, 2, 3]);
    Ok(())
}

#[test]
fn far_steps_over_more_chunks_than_could_be_walked_finish() -> Result<()> {
    if on_gpu() {
        skip!("only the host can wrap memory that is not there");
    }
    let len = 1 << 60;
    // SAFETY: no work ever uses it.
    let mut buffer = unsafe { Buffer::<u8>::wrap(&Context::new("host")?, 4096, len, ()) }?;
    let count = len / 3 + 1;
    assert_eq!((buffer.chunks(3)?.count(), buffer.chunks_mut(3)?.count()), (count, count));
    assert_eq!(Iterator::last(buffer.chunks_mut(3)?).unwrap().len(), 1);
    assert_eq!(buffer.chunks_mut(3)?.nth(1 << 58).unwrap().address()?, 4096 + (3 << 58));
    assert_eq!(buffer.chunks_mut(3)?.nth_back(count - 2).unwrap().address()?, 4096 + 3);
    Ok(())
}

#[test]
fn a_chunk_length_of_zero_is_refused() -> Result<()> {
    let mut buffer = Buffer::<u8>::zeros(&stream(), 1)?;
    refused(buffer.chunks(0), InvalidValue, "zero");
    refused(buffer.chunks_mut(0), InvalidValue, "zero");
    Ok(())
}

// What the compiler checks: the iterators' traits, and that every object may cross threads.
const _: fn() = || {
    fn iterator<I: DoubleEndedIterator + ExactSizeIterator + FusedIterator + Send + Sync>() {}
    iterator::<Chunks<f32>>();
    iterator::<ChunksMut<f32>>();

    fn shareable<T: Send + Sync>() {}
    use cupola::*;
    shareable::<(Context, Stream, Event, Graph, Module, Kernel, Signature, Binary, ScalarPack, Error)>();
    shareable::<(Buffer<f32>, Slice<f32>, SliceMut<f32>, PinnedBuffer<f32>, Transfer<f32>, Array, CustomOp)>(
    );
};
