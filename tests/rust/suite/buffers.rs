use std::ops::Bound;

use cupola::ErrorKind::*;
use cupola::{Buffer, E2M1x2, MemoryKind, Plain, Result};

use crate::support::{kernel, refused, run, stream, Gate, ADD};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(16))]
struct Particle {
    position: [f32; 3],
    id: u32,
}

unsafe impl Plain for Particle {}

#[test]
fn values_survive_an_upload_a_copy_and_a_download() -> Result<()> {
    let stream = stream();
    let source = Buffer::from_host(&stream, &[1i16, 2, 3, 4])?;
    let mut target = Buffer::zeros(&stream, 6)?;
    stream.copy(target.slice_mut(..2)?, source.slice(2..)?)?;
    stream.copy_between_devices(target.slice_mut(2..=2)?, source.slice(..1)?)?;
    stream.upload(target.slice_mut(4..)?, &[-5, -6])?;
    let mut host = [9; 6];
    stream.download(&mut host, &target)?;
    assert_eq!(host, [3, 4, 1, 0, -5, -6]);
    Ok(())
}

#[test]
fn zeros_clears_memory_that_is_reused() -> Result<()> {
    let stream = stream();
    for memory in [MemoryKind::Pool, MemoryKind::Plain, MemoryKind::Pinned] {
        stream.fill(&mut Buffer::zeros_in(&stream, memory, 100)?, u64::MAX)?;
        let again = Buffer::<u64>::zeros_in(&stream, memory, 100)?;
        assert_eq!((again.to_vec(&stream)?, again.memory()?), (vec![0; 100], memory));
    }
    refused(Buffer::<u8>::zeros_in(&stream, MemoryKind::Foreign, 1), InvalidValue, "kind of memory");
    Ok(())
}

#[test]
fn a_struct_of_the_users_is_filled_sliced_and_passed_to_a_kernel() -> Result<()> {
    let stream = stream();
    let source = "struct alignas(16) Particle { float position[3]; unsigned id; };
        __global__ void number(Particle* all) { all[threadIdx.x].id += threadIdx.x; }";
    let particle = |id| Particle { position: [1.0, 2.0, 3.0], id };
    let mut particles = Buffer::zeros(&stream, 4)?;
    stream.fill(&mut particles, particle(10))?;
    run(&stream, &kernel(&stream, source), 3, particles.slice_mut(1..)?)?;
    assert_eq!(particles.to_vec(&stream)?, [10, 10, 11, 12].map(particle));
    Ok(())
}

#[test]
fn a_bool_that_holds_any_byte_arrives_as_true() -> Result<()> {
    let stream = stream();
    let mut flags = Buffer::<bool>::zeros(&stream, 3)?;
    let scribble = kernel(&stream, "__global__ void scribble(char* bytes) { bytes[1] = 2; bytes[2] = -1; }");
    run(&stream, &scribble, 1, &mut flags)?;
    assert_eq!(flags.as_slice().reinterpret::<u8>()?.to_vec(&stream)?, [0, 2, 255]);

    let bytes = |flags: &[bool]| unsafe { flags.as_ptr().cast::<[u8; 3]>().read_volatile() };
    assert_eq!(bytes(&flags.to_vec(&stream)?), [0, 1, 1]);
    let mut host = [true, false, false];
    stream.download(&mut host, &flags)?;
    assert_eq!(bytes(&host), [0, 1, 1]);
    Ok(())
}

#[test]
fn a_packed_pair_counts_as_one_element() -> Result<()> {
    let stream = stream();
    let pairs = [0x21, 0x43, 0x65].map(E2M1x2::from_bits);
    let buffer = Buffer::from_host(&stream, &pairs)?;
    assert_eq!(buffer.len(), 3);
    assert_eq!(buffer.slice(1..)?.to_vec(&stream)?, pairs[1..]);
    assert_eq!(buffer.as_slice().reinterpret::<u8>()?.reinterpret::<E2M1x2>()?.len(), 3);
    refused(Buffer::<E2M1x2>::zeros(&stream, usize::MAX), OutOfRange, "overflows");
    Ok(())
}

#[test]
fn an_empty_buffer_works_like_any_other() -> Result<()> {
    let stream = stream();
    let mut empty = Buffer::<f64>::from_host(&stream, &[])?;
    stream.fill(&mut empty, 1.0)?;
    assert!(empty.is_empty() && empty.as_slice().is_empty());
    assert_eq!(empty.to_vec(&stream)?, []);
    assert_eq!(empty.chunks(3)?.count(), 0);
    Ok(())
}

#[test]
fn every_range_is_taken_or_refused_as_a_rust_slice_does() -> Result<()> {
    let stream = stream();
    let host = [10, 11, 12];
    let buffer = Buffer::from_host(&stream, &host)?;
    let places = [0, 1, 2, 3, 4, usize::MAX];
    let bounds = places.into_iter().flat_map(|at| [Bound::Included(at), Bound::Excluded(at)]);
    let bounds: Vec<_> = bounds.chain([Bound::Unbounded]).collect();
    for range in bounds.iter().flat_map(|&start| bounds.iter().map(move |&end| (start, end))) {
        match host.get(range) {
            Some(expected) => assert_eq!(buffer.slice(range)?.to_vec(&stream)?, expected),
            None => refused(buffer.slice(range), OutOfRange, "a slice of length 3"),
        }
    }
    Ok(())
}

#[test]
fn the_halves_of_a_split_are_written_apart() -> Result<()> {
    let stream = stream();
    let mut buffer = Buffer::from_host(&stream, &[1, 2, 3, 4, 5])?;
    let (mut head, tail) = buffer.split_at_mut(2)?;
    stream.copy(tail.into_slice_mut(1..)?, &head)?;
    stream.fill(head.reborrow(), 0)?;
    stream.fill(head.slice_mut(1..)?, 7)?;
    assert_eq!(buffer.to_vec(&stream)?, [0, 7, 3, 1, 2]);
    assert_eq!(buffer.split_at(5)?.0.len(), 5);
    assert_eq!(buffer.split_at(2)?.1.address()?, buffer.address()? + 8);
    refused(buffer.split_at(6), OutOfRange, "length 5 at 6");
    Ok(())
}

#[test]
fn reinterpreting_keeps_the_bytes_and_checks_their_fit() -> Result<()> {
    let stream = stream();
    let mut bytes = Buffer::<u8>::zeros(&stream, 8)?;
    stream.fill(bytes.slice_mut(4..)?.reinterpret()?, 0x0403_0201u32)?;
    assert_eq!(bytes.to_vec(&stream)?, [0, 0, 0, 0, 1, 2, 3, 4]);
    refused(bytes.slice(1..5)?.reinterpret::<u32>(), InvalidValue, "misaligned");
    refused(bytes.slice(..6)?.reinterpret::<u32>(), InvalidValue, "6 bytes");
    Ok(())
}

#[test]
fn a_transfer_of_another_length_or_onto_itself_is_refused() -> Result<()> {
    let stream = stream();
    let mut buffer = Buffer::<i32>::zeros(&stream, 3)?;
    refused(stream.upload(&mut buffer, &[1, 2]), InvalidValue, "8 bytes");
    refused(stream.download(&mut [0; 4], &buffer), InvalidValue, "16 bytes");
    refused(stream.copy(&mut buffer, &Buffer::zeros(&stream, 2)?), TypeMismatch, "2 i32");
    let (input, output) = buffer.as_input_and_output();
    refused(stream.copy(output, input), InvalidValue, "overlap");
    Ok(())
}

#[test]
fn an_impossible_size_or_type_is_an_error() {
    let stream = stream();
    refused(Buffer::<f64>::zeros(&stream, usize::MAX), OutOfRange, "overflows");
    refused(Buffer::<[u8; 0]>::zeros(&stream, 1), InvalidValue, "size");
}

#[test]
fn the_pool_counts_and_caps_live_buffers() -> Result<()> {
    let stream = stream();
    let context = stream.context();
    context.set_memory_limit(Some(1 << 20))?;
    let buffer = Buffer::<u32>::zeros(&stream, 1024)?;
    let stats = context.memory_stats()?;
    assert_eq!((stats.in_use, stats.limit, context.stats()?.bytes_in_use), (4096, Some(1 << 20), 4096));
    refused(Buffer::<u8>::zeros(&stream, 1 << 20), OutOfMemory, "limit");
    drop(buffer);
    context.set_memory_limit(Some(0))?;
    refused(Buffer::<u32>::zeros(&stream, 1), OutOfMemory, "limit");

    context.set_memory_limit(None)?;
    context.trim(0)?;
    let stats = context.memory_stats()?;
    assert_eq!((stats.in_use, stats.peak_in_use, stats.held, stats.limit), (0, 4096, 0, None));
    Ok(())
}

#[test]
fn queued_work_outlives_its_buffer_and_its_kernel() -> Result<()> {
    let stream = stream();
    let add = kernel(&stream, ADD);
    let mut source = Buffer::from_host(&stream, &[1, 2])?;
    let mut target = Buffer::zeros(&stream, 2)?;
    run(&stream, &add, 2, (&mut source, 10))?;

    let gate = Gate::new(&stream);
    run(&stream, &add, 2, (&mut source, 100))?;
    stream.copy(&mut target, &source)?;
    drop((source, add, gate));
    assert_eq!(target.to_vec(&stream)?, [111, 112]);
    Ok(())
}
