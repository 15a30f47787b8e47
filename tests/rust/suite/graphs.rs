use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;

use cupola::ErrorKind::*;
use cupola::{Array, Buffer, Error, Result};

use crate::support::{kernel, refused, run, stream, Gate, ADD};

#[test]
fn only_replays_run_the_work_with_their_latest_arguments() -> Result<()> {
    let stream = stream();
    let add = kernel(&stream, ADD);
    let mut values = Buffer::from_host(&stream, &[0])?;
    let mut graph = stream.capture(|| {
        run(&stream, &add, 1, (&mut values, 1))?;
        run(&stream, &add, 1, (&mut values, 10))
    })?;
    assert_eq!((graph.launch_count()?, values.to_vec(&stream)?), (2, vec![0]));
    unsafe { graph.replay(&stream) }?;
    graph.set_args(1, (&mut values, 100))?;
    refused(graph.set_args(0, (&values, 5)), TypeMismatch, "read-only");
    refused(graph.set_args(2, (&mut values, 5)), OutOfRange, "index 2");
    unsafe { graph.replay(&stream) }?;
    assert_eq!(values.to_vec(&stream)?, [112]);
    Ok(())
}

#[test]
fn a_graph_outlives_the_buffers_and_kernels_that_it_borrowed() -> Result<()> {
    let stream = stream();
    let mut out = Buffer::zeros(&stream, 1)?;
    let graph = {
        let (add, mut own) = (kernel(&stream, ADD), Buffer::from_host(&stream, &[5])?);
        stream.capture(|| {
            run(&stream, &add, 1, (&mut own, 1))?;
            stream.copy(&mut out, &own)
        })?
    };
    // Had `own` been freed, this would take its place.
    let reuse = Buffer::from_host(&stream, &[-1])?;
    unsafe { graph.replay(&stream) }?;
    assert_eq!((out.to_vec(&stream)?, reuse.to_vec(&stream)?), (vec![6], vec![-1]));
    Ok(())
}

#[test]
fn a_capture_ends_when_its_work_fails_or_panics() -> Result<()> {
    let stream = stream();
    refused(stream.capture(|| stream.synchronize()), InvalidState, "capturing");
    refused(stream.capture(|| Err(Error::new(Unsupported, "my own"))), Unsupported, "my own");
    refused(stream.capture(|| stream.capture(|| Ok(())).map(drop)), InvalidState, "another capture");
    let panic = catch_unwind(AssertUnwindSafe(|| stream.capture(|| panic!("on purpose")))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"on purpose"));
    assert_eq!(Buffer::from_host(&stream, &[1])?.to_vec(&stream)?, [1]);
    Ok(())
}

#[test]
fn a_graphs_callback_runs_at_each_replay_and_lives_until_the_last_is_done() -> Result<()> {
    let stream = stream();
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let count = move || {
        counter.fetch_add(1, Ordering::Relaxed);
    };
    let graph = stream.capture(|| stream.add_graph_callback(count))?;
    unsafe { graph.replay(&stream) }?;

    let gate = Gate::new(&stream);
    unsafe { graph.replay(&stream) }?;
    drop(graph);
    assert_eq!((calls.load(Ordering::Relaxed), Arc::strong_count(&calls)), (1, 2));
    drop(gate);
    stream.context().trim(0)?;
    assert_eq!((calls.load(Ordering::Relaxed), Arc::strong_count(&calls)), (2, 1));
    Ok(())
}

#[test]
fn each_replay_repeats_an_array_update() -> Result<()> {
    let stream = stream();
    let x = Array::from_host(&stream, &[2], &[1, 2])?;
    let graph = stream.capture(|| x.update(cupola::Op::Multiply, 3))?;
    for _ in 0..2 {
        unsafe { graph.replay(&stream) }?;
    }
    assert_eq!(x.to_vec::<i32>()?, [9, 18]);
    Ok(())
}
