use std::ffi::CString;
use std::os::raw::{c_char, c_int, c_void};
use std::time::Duration;
use std::{env, mem, ptr};

use cupola::{Array, Buffer, Communicator, Context, ErrorKind, Exchange, Reduction, Result, Stream};

use crate::support::refused;

extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// Makes this process MPICH's only rank, and gives MPI_COMM_WORLD.
fn start_mpich() -> Option<u64> {
    type Init = unsafe extern "C" fn(*mut c_void, *mut c_void, c_int, *mut c_int) -> c_int;
    let path = CString::new(env::var("CUPOLA_TEST_MPICH").ok()?).unwrap();
    let name = CString::new("MPI_Init_thread").unwrap();
    unsafe {
        let library = dlopen(path.as_ptr(), 2);
        if library.is_null() {
            return None;
        }
        let init = mem::transmute::<*mut c_void, Init>(dlsym(library, name.as_ptr()));
        assert_eq!(init(ptr::null_mut(), ptr::null_mut(), 3, &mut 0), 0);
    }
    Some(0x4400_0000)
}

#[test]
fn one_rank_has_each_collective() -> Result<()> {
    let Some(mpi) = start_mpich() else { skip!("pip's mpich is not installed") };
    let context = Context::new("host")?;
    let stream = Stream::new(&context)?;
    let mut world = unsafe { Communicator::from_mpi(&context, mpi, Some(Duration::from_secs(60))) }?;
    assert_eq!((world.rank(), world.size()), (0, 1));

    let x = Array::from_host(&stream, &[1, 2], &[3, 4])?;
    for (result, shape) in [
        (world.all_reduce(&x, Reduction::Sum)?, vec![1, 2]),
        (world.all_gather(&x)?, vec![1, 1, 2]),
        (world.reduce_scatter(&x, Reduction::Max)?, vec![2]),
        (world.broadcast(&x, 0)?, vec![1, 2]),
        (world.all_to_all(&x)?, vec![1, 2]),
    ] {
        assert_eq!((result.shape(), result.to_vec::<i32>()?), (&shape[..], vec![3, 4]));
    }
    refused(world.all_reduce(&x, Reduction::Mean), ErrorKind::TypeMismatch, "i32 has no mean");
    refused(world.send(&x, 1), ErrorKind::OutOfRange, "send: there is no rank 1");
    refused(world.receive(&x, 0), ErrorKind::InvalidValue, "sends to itself");

    let (a, mut b) = (Buffer::from_host(&stream, &[5, 6])?, Buffer::from_host(&stream, &[0, 0])?);
    world.all_reduce_into(&stream, (&mut b).into(), a.as_slice(), Reduction::Prod)?;
    assert_eq!(b.to_vec(&stream)?, [5, 6]);
    let swap = Exchange::new().send(&x, 0).receive_slice((&mut b).into(), 0);
    world.exchange(&stream, swap.send_slice(a.as_slice(), 0).receive(&x, 0))?;
    assert_eq!((b.to_vec(&stream)?, x.to_vec::<i32>()?), (vec![3, 4], vec![5, 6]));
    Ok(())
}

#[test]
fn only_gpus_connect_without_mpi() -> Result<()> {
    let host = Context::new("host")?;
    refused(Communicator::from_id(&host, &[0; 128], 0, 1, None), ErrorKind::Unsupported, "from MPI");
    refused(Communicator::create_all(&[host], None), ErrorKind::InvalidValue, "a GPU of its own");
    Ok(())
}
