use std::time::Duration;

use cupola::ErrorKind::*;
use cupola::{Buffer, Context, Event, Result, Stream};

use crate::support::{refused, stream, Gate};

#[test]
fn an_event_orders_two_streams() -> Result<()> {
    let first = stream();
    let second = Stream::with_priority(first.context(), -1)?;
    let (mut source, mut target) = (Buffer::zeros(&first, 1)?, Buffer::zeros(&first, 1)?);
    let filled = Event::without_timing(first.context())?;

    let gate = Gate::new(&first);
    first.fill(&mut source, 7)?;
    first.record_event(&filled)?;
    second.wait_event(&filled)?;
    second.copy(&mut target, &source)?;
    assert!(!filled.query()? && !second.query()?);
    drop(gate);
    assert_eq!(target.to_vec(&second)?, [7]);
    filled.synchronize()?;
    assert!(filled.query()?);
    Ok(())
}

#[test]
fn time_runs_from_the_first_event_to_the_second() -> Result<()> {
    let stream = stream();
    let start = stream.record()?;
    start.synchronize()?;
    Buffer::<u8>::zeros(&stream, 1 << 20)?.to_vec(&stream)?;
    let end = stream.record()?;
    let milliseconds = start.elapsed_ms(&end)?;
    assert!(milliseconds > 0.0 && (start.elapsed(&end)?.as_secs_f64() * 1e3 - milliseconds).abs() < 1e-5);
    assert_eq!(end.elapsed(&start)?, Duration::ZERO);
    refused(start.elapsed_ms(&Event::new(stream.context())?), InvalidState, "never recorded");
    refused(start.elapsed_ms(&Event::without_timing(stream.context())?), InvalidValue, "NO_TIMING");
    Ok(())
}

#[test]
fn a_buffer_outlives_its_stream_and_its_context() -> Result<()> {
    let buffer = Buffer::from_host(&stream(), &[1, 2])?;
    assert_eq!(buffer.to_vec(&stream())?, [1, 2]);
    Ok(())
}

#[test]
fn a_device_that_is_not_there_is_refused_by_name() {
    refused(Context::new("abacus"), NoDevice, "abacus");
}
