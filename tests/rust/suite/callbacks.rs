use std::panic::panic_any;
use std::sync::{mpsc, Arc};

use cupola::ErrorKind::InvalidState;
use cupola::{Buffer, Result};

use crate::support::{refused, stream, Gate};

#[test]
fn callbacks_run_once_in_order_and_are_then_dropped() -> Result<()> {
    let stream = stream();
    let (sender, receiver) = mpsc::channel();
    let gate = Gate::new(&stream);
    for step in 0..3 {
        let sender = sender.clone();
        stream.add_callback(move || sender.send(step).unwrap())?;
    }
    assert!(receiver.try_recv().is_err());
    drop((gate, sender));
    stream.synchronize()?;
    assert!(receiver.try_iter().eq(0..3));
    assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    Ok(())
}

#[test]
fn a_panic_ends_only_its_callback() -> Result<()> {
    struct PanicsAgain;
    impl Drop for PanicsAgain {
        fn drop(&mut self) {
            panic!("while dropping a panic's payload, on purpose");
        }
    }

    let stream = stream();
    let (sender, receiver) = mpsc::channel();
    stream.add_callback(|| panic_any(PanicsAgain))?;
    stream.add_graph_callback(|| panic!("on purpose"))?;
    stream.add_callback(move || sender.send("after").unwrap())?;
    stream.synchronize()?;
    assert_eq!(receiver.try_recv(), Ok("after"));
    Ok(())
}

#[test]
fn a_callback_may_drop_objects_but_not_use_the_device() -> Result<()> {
    let stream = stream();
    let (buffer, inner) = (Buffer::<u8>::zeros(&stream, 256)?, stream.clone());
    let (sender, receiver) = mpsc::channel();
    stream.add_callback(move || {
        sender.send(buffer.to_vec(&inner).map(drop)).unwrap();
        sender.send(inner.add_callback(|| {})).unwrap();
    })?;
    stream.synchronize()?;
    refused(receiver.try_recv().unwrap(), InvalidState, "callback");
    refused(receiver.try_recv().unwrap(), InvalidState, "add_callback");
    assert_eq!(stream.context().memory_stats()?.in_use, 0);
    Ok(())
}

#[test]
fn a_capture_refuses_and_drops_a_callback_that_can_run_only_once() -> Result<()> {
    let stream = stream();
    let owned = Arc::new(());
    stream.capture(|| {
        let owned = owned.clone();
        refused(stream.add_callback(move || drop(owned)), InvalidState, "add_graph_callback");
        Ok(())
    })?;
    assert_eq!(Arc::strong_count(&owned), 1);
    Ok(())
}
