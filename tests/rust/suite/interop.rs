use std::sync::Arc;

use cupola::ErrorKind::*;
use cupola::{Access, Address, Array, Buffer, MemoryKind, Module, Result, Stream};

use crate::support::{kernel, on_gpu, refused, run, stream, Gate, ADD};

#[test]
fn wrapped_memory_keeps_its_owner_until_its_work_is_done() -> Result<()> {
    let stream = stream();
    let owner = Arc::new(Buffer::from_host(&stream, &[1, 2])?);
    stream.synchronize()?;
    let mut wrapped = unsafe { Buffer::<i32>::wrap(stream.context(), owner.address()?, 2, owner.clone()) }?;
    assert_eq!(wrapped.memory()?, MemoryKind::Foreign);

    let gate = Gate::new(&stream);
    stream.fill(wrapped.slice_mut(1..)?, 7)?;
    drop(wrapped);
    assert_eq!(Arc::strong_count(&owner), 2);
    drop(gate);
    stream.context().trim(0)?;
    assert_eq!((Arc::strong_count(&owner), owner.to_vec(&stream)?), (1, vec![1, 7]));
    Ok(())
}

#[test]
fn a_refused_wrap_drops_its_owner_once() {
    let owner = Arc::new(());
    refused(unsafe { Buffer::<i32>::wrap(stream().context(), 0, 1, owner.clone()) }, InvalidValue, "null");
    assert_eq!(Arc::strong_count(&owner), 1);
}

#[test]
fn a_kernel_reaches_a_buffer_through_its_address() -> Result<()> {
    let stream = stream();
    let values = Buffer::from_host(&stream, &[1, 2])?;
    values.access(&stream, Access::Write)?;
    run(&stream, &kernel(&stream, ADD), 1, (Address(values.address()? + 4), 10))?;
    assert_eq!(values.to_vec(&stream)?, [1, 12]);
    Ok(())
}

#[test]
fn only_a_gpu_lends_the_drivers_handles() -> Result<()> {
    let stream = stream();
    let module = Module::compile(stream.context(), ADD)?;
    let (add, event) = (module.kernel("add")?, stream.record()?);
    let mut values = Buffer::<i32>::zeros(&stream, 1)?;
    let graph = stream.capture(|| run(&stream, &add, 1, (&mut values, 1)))?;
    let context = stream.context();
    for native in
        [context.native(), stream.native(), event.native(), module.native(), add.native(), graph.native()]
    {
        if on_gpu() {
            assert!(!native?.is_null());
        } else {
            refused(native, Unsupported, "host");
        }
    }
    Ok(())
}

#[test]
fn a_wrapped_stream_queues_on_its_owners() -> Result<()> {
    if !on_gpu() {
        skip!("only a GPU has streams to wrap");
    }
    let owner = stream();
    let mut values = Buffer::<i32>::zeros(&owner, 1)?;
    let wrapped = unsafe { Stream::wrap(owner.context(), owner.native()?, owner.clone()) }?;
    assert_eq!(wrapped.native()?, owner.native()?);
    wrapped.fill(&mut values, 7)?;
    assert_eq!(values.to_vec(&owner)?, [7]);
    Ok(())
}

#[test]
fn dlpack_shares_an_arrays_memory_and_a_scope_fuses_over_it() -> Result<()> {
    let stream = stream();
    let x = Array::from_host(&stream, &[2], &[1, 2])?;
    let versioned = unsafe { Array::from_dlpack(&stream, x.to_dlpack(&stream)?) }?;
    let unversioned = unsafe { Array::from_dlpack_unversioned(&stream, x.to_dlpack_unversioned(&stream)?) }?;
    versioned.index(0)?.assign(7)?;
    assert_eq!((x.to_vec::<i32>()?, unversioned.to_vec::<i32>()?), (vec![7, 2], vec![7, 2]));
    assert!(x.is_shared()? && !(&x + 1)?.is_pending()?);

    let (sum, was_pending) = cupola::fuse(|| {
        let sum = (&x + 1)?;
        Ok((sum.clone(), sum.is_pending()?))
    })?;
    assert!(was_pending && !sum.is_pending()?);
    assert!(std::panic::catch_unwind(|| cupola::fuse::<()>(|| panic!("on purpose"))).is_err());
    assert!(!(&x + 1)?.is_pending()?);
    Ok(())
}
