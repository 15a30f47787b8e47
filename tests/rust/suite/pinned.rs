use std::mem;

use cupola::ErrorKind::*;
use cupola::{Buffer, PinnedBuffer, Result, Stream};

use crate::support::{kernel, refused, run, stream, Gate, ADD};

#[test]
fn copies_do_not_wait_and_give_their_buffers_back() -> Result<()> {
    let stream = stream();
    let mut device = Buffer::zeros(&stream, 3)?;
    let (source, target) = (PinnedBuffer::from_host(&stream, &[1, 2, 3])?, PinnedBuffer::zeros(&stream, 3)?);
    assert_eq!(*target, [0; 3]);
    let place = source.as_ptr();

    let gate = Gate::new(&stream);
    let upload = stream.upload_async(&mut device, source)?;
    let download = stream.download_async(target, &device)?;
    assert!(!upload.query()? && !download.query()?);
    drop(gate);
    assert_eq!(*download.wait()?, [1, 2, 3]);
    assert!(upload.query()?);
    assert_eq!(upload.wait()?.as_ptr(), place);
    Ok(())
}

#[test]
fn a_copy_that_is_dropped_or_forgotten_still_reads_its_own_values() -> Result<()> {
    let stream = stream();
    let mut device = Buffer::zeros(&stream, 2048)?;
    let dropped = PinnedBuffer::register(stream.context(), vec![1u64; 1024])?;
    let forgotten = PinnedBuffer::from_host(&stream, &[2; 1024])?;

    let gate = Gate::new(&stream);
    let (head, tail) = device.split_at_mut(1024)?;
    drop(stream.upload_async(head, dropped)?);
    mem::forget(stream.upload_async(tail, forgotten)?);
    // Had the vector been freed, this one would take its place.
    let reuse = vec![9u64; 1024];
    drop(gate);
    assert_eq!(device.to_vec(&stream)?, [[1; 1024], [2; 1024]].concat());
    assert_eq!(reuse, [9; 1024]);
    Ok(())
}

#[test]
fn a_registered_vector_stays_where_it_is() -> Result<()> {
    let stream = stream();
    let values = vec![0.0f32; 2];
    let place = values.as_ptr();
    let pinned = PinnedBuffer::register(stream.context(), values)?;
    let pinned = stream.download_async(pinned, &Buffer::from_host(&stream, &[1.5, 2.5])?)?.wait()?;
    assert_eq!((pinned.as_ptr(), &*pinned), (place, &[1.5, 2.5][..]));
    Ok(())
}

#[test]
fn a_shorter_length_copies_only_that_much() -> Result<()> {
    let stream = stream();
    let mut pinned = PinnedBuffer::from_host(&stream, &[1, 2, 3])?;
    pinned.set_len(2)?;
    let mut pinned = stream.download_async(pinned, &Buffer::from_host(&stream, &[8, 9])?)?.wait()?;
    refused(pinned.set_len(4), OutOfRange, "capacity of 3");
    pinned.set_len(3)?;
    assert_eq!(*pinned, [8, 9, 3]);
    refused(stream.upload_async(&mut Buffer::zeros(&stream, 2)?, pinned), TypeMismatch, "3 i32");
    Ok(())
}

#[test]
fn an_empty_pinned_buffer_is_an_empty_slice() -> Result<()> {
    let stream = stream();
    for empty in [PinnedBuffer::<f64>::zeros(&stream, 0)?, PinnedBuffer::register(stream.context(), vec![])?]
    {
        assert_eq!(*stream.download_async(empty, &Buffer::zeros(&stream, 0)?)?.wait()?, []);
    }
    Ok(())
}

#[test]
fn a_capture_refuses_a_copy_that_would_be_given_back_on_each_of_its_streams() -> Result<()> {
    let stream = stream();
    let joined = Stream::new(stream.context())?;
    let mut device = Buffer::<i32>::zeros(&stream, 1)?;
    stream.capture(|| {
        joined.wait_event(&stream.record()?)?;
        for each in [&stream, &joined] {
            refused(
                each.download_async(PinnedBuffer::zeros(each, 1)?, &device),
                InvalidState,
                "download_async",
            );
            refused(
                each.upload_async(&mut device, PinnedBuffer::zeros(each, 1)?),
                InvalidState,
                "as_device_slice",
            );
        }
        Ok(())
    })?;
    Ok(())
}

#[test]
fn a_kernel_writes_pinned_memory_in_place() -> Result<()> {
    let stream = stream();
    let mut pinned = PinnedBuffer::from_host(&stream, &[1, 2])?;
    pinned[0] = 5;
    run(&stream, &kernel(&stream, ADD), 2, (unsafe { pinned.as_device_slice_mut() }, 10))?;
    stream.synchronize()?;
    assert_eq!(*pinned, [15, 12]);
    Ok(())
}
