use std::marker::PhantomData;
use std::time::Duration;
use std::{fmt, ptr};

use crate::args::slice_arg;
use crate::array::array_arg;
use crate::ffi::{blank, Handle};
use crate::{sys, Array, Context, Plain, Reduction, Result, Slice, SliceMut, Stream};

/// NCCL's unique id.
pub type CommunicatorId = [u8; sys::CUPOLA_COMMUNICATOR_ID_SIZE];

/// One rank of several, each with a device. GPUs use NCCL, and the host uses MPI.
///
/// Each rank calls the same collectives in the same order. They take `&mut self`, since that order is one
/// thread's to choose. A `timeout` is how long to wait for the other ranks, and by default ten minutes.
#[derive(Debug)]
pub struct Communicator {
    handle: Handle<sys::cupola_communicator_s>,
    rank: i32,
    size: i32,
}

fn options(timeout: Option<Duration>) -> sys::cupola_communicator_options {
    // To the library, 0 means its default.
    let timeout_seconds = timeout.map_or(0.0, |timeout| timeout.as_secs_f64().max(f64::MIN_POSITIVE));
    sys::cupola_communicator_options { timeout_seconds, ..unsafe { blank() } }
}

macro_rules! collectives {
    ($($(#[$doc:meta])* $name:ident = $over_array:ident, $into:ident = $over_slices:ident ($($more:ident: $type:ty)?),)*) => {$(
        $(#[$doc])*
        pub fn $name(&mut self, array: &Array $(, $more: $type)?) -> Result<Array> {
            let stream = array.stream();
            let raw = unsafe { get!($over_array(stream.as_raw(), self.as_raw(), array.as_raw() $(, $more as i32)?)) }?;
            Array::adopt(stream, raw)
        }

        #[doc = concat!("As [`", stringify!($name), "`](Self::", stringify!($name), "), from one slice to another.")]
        pub fn $into<T: Plain>(
            &mut self,
            stream: &Stream,
            destination: SliceMut<'_, T>,
            source: Slice<'_, T>
            $(, $more: $type)?
        ) -> Result<()> {
            let (to, from) = (destination.as_raw(), source.as_raw());
            unsafe { call!($over_slices(stream.as_raw(), self.as_raw(), &to, &from $(, $more as i32)?)) }
        }
    )*};
}

impl Communicator {
    fn adopt(handle: Handle<sys::cupola_communicator_s>) -> Result<Self> {
        let info = unsafe { get_info!(cupola_communicator_get_info(handle.0)) }?;
        Ok(Self { handle, rank: info.rank, size: info.size })
    }

    /// Has the ranks of an MPI communicator, each of which calls this.
    ///
    /// # Safety
    /// `communicator` is the value of a live `MPI_Comm` of the MPI that the program has loaded.
    pub unsafe fn from_mpi(context: &Context, communicator: u64, timeout: Option<Duration>) -> Result<Self> {
        Self::adopt(Handle(get!(cupola_communicator_from_mpi(
            context.as_raw(),
            communicator,
            &options(timeout)
        ))?))
    }

    /// An id for [`from_id`](Self::from_id), which one rank makes and hands to the others.
    pub fn create_id() -> Result<CommunicatorId> {
        let mut id = [0; sys::CUPOLA_COMMUNICATOR_ID_SIZE];
        unsafe { call!(cupola_communicator_create_id(id.as_mut_ptr().cast(), id.len())) }?;
        Ok(id)
    }

    /// For GPUs with no MPI. Each of the `size` ranks calls this.
    pub fn from_id(
        context: &Context,
        id: &CommunicatorId,
        rank: i32,
        size: i32,
        timeout: Option<Duration>,
    ) -> Result<Self> {
        let (bytes, options) = (id.as_ptr().cast(), options(timeout));
        let raw = unsafe {
            get!(cupola_communicator_from_id(context.as_raw(), bytes, id.len(), rank, size, &options))
        }?;
        Self::adopt(Handle(raw))
    }

    /// A rank for each of these GPUs. Use each from a thread of its own.
    pub fn create_all(contexts: &[Context], timeout: Option<Duration>) -> Result<Vec<Self>> {
        let raws: Vec<_> = contexts.iter().map(Context::as_raw).collect();
        let mut made = vec![ptr::null_mut(); raws.len()];
        unsafe {
            call!(cupola_communicator_create_all(
                raws.as_ptr(),
                raws.len(),
                &options(timeout),
                made.as_mut_ptr()
            ))
        }?;
        // Each gets an owner before anything can fail.
        let handles: Vec<_> = made.into_iter().map(Handle).collect();
        handles.into_iter().map(Self::adopt).collect()
    }

    /// This one's number, from 0.
    pub fn rank(&self) -> i32 {
        self.rank
    }

    /// How many ranks there are.
    pub fn size(&self) -> i32 {
        self.size
    }

    collectives! {
        /// The ranks' arrays, combined element by element.
        all_reduce = cupola_array_all_reduce, all_reduce_into = cupola_all_reduce(reduction: Reduction),
        /// The ranks' arrays, stacked along a new first axis.
        all_gather = cupola_array_all_gather, all_gather_into = cupola_all_gather(),
        /// For rank r, the ranks' `array[r]`, combined.
        reduce_scatter = cupola_array_reduce_scatter, reduce_scatter_into = cupola_reduce_scatter(reduction: Reduction),
        /// The array of `root`. The other ranks' have the same shape and type.
        broadcast = cupola_array_broadcast, broadcast_into = cupola_broadcast(root: i32),
        /// For rank r, the ranks' `array[r]`, stacked.
        all_to_all = cupola_array_all_to_all, all_to_all_into = cupola_all_to_all(),
    }

    /// Queues sends and receives that proceed together.
    pub fn exchange(&mut self, stream: &Stream, exchange: Exchange<'_>) -> Result<()> {
        let (sends, receives) = (exchange.sends, exchange.receives);
        unsafe {
            call!(cupola_exchange(
                stream.as_raw(),
                self.as_raw(),
                sends.items.as_ptr(),
                sends.ranks.as_ptr(),
                sends.ranks.len(),
                receives.items.as_ptr(),
                receives.ranks.as_ptr(),
                receives.ranks.len()
            ))
        }
    }

    /// The array's stream waits here until that rank receives.
    pub fn send(&mut self, array: &Array, rank: i32) -> Result<()> {
        self.exchange(array.stream(), Exchange::new().send(array, rank))
    }

    /// Fills an array or a view with what that rank sends.
    pub fn receive(&mut self, array: &Array, rank: i32) -> Result<()> {
        self.exchange(array.stream(), Exchange::new().receive(array, rank))
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_communicator {
        self.handle.0
    }
}

#[derive(Default)]
struct Side {
    items: Vec<sys::cupola_arg>,
    ranks: Vec<i32>,
}

impl Side {
    fn add(&mut self, item: sys::cupola_arg, rank: i32) {
        self.items.push(item);
        self.ranks.push(rank);
    }
}

/// The messages of [`Communicator::exchange`]. What goes between two ranks is matched in order, and is in
/// one exchange on each side.
#[derive(Default)]
#[must_use]
pub struct Exchange<'a> {
    sends: Side,
    receives: Side,
    borrows: PhantomData<&'a ()>,
}

impl<'a> Exchange<'a> {
    /// With no messages yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an array or a view that goes to `rank`.
    pub fn send(mut self, array: &'a Array, rank: i32) -> Self {
        self.sends.add(array_arg(array), rank);
        self
    }

    /// Adds an array or a view that is filled from `rank`.
    pub fn receive(mut self, array: &'a Array, rank: i32) -> Self {
        self.receives.add(array_arg(array), rank);
        self
    }

    /// As [`send`](Self::send), for a slice.
    pub fn send_slice<T: Plain>(mut self, slice: Slice<'a, T>, rank: i32) -> Self {
        self.sends.add(slice_arg(slice.as_raw()), rank);
        self
    }

    /// As [`receive`](Self::receive), for a slice.
    pub fn receive_slice<T: Plain>(mut self, slice: SliceMut<'a, T>, rank: i32) -> Self {
        self.receives.add(slice_arg(slice.as_raw()), rank);
        self
    }
}

impl fmt::Debug for Exchange<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Exchange")
            .field("to", &self.sends.ranks)
            .field("from", &self.receives.ranks)
            .finish()
    }
}
