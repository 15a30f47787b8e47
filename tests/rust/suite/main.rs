//! The crate's tests, as one program that needs only the library. They run on `CUPOLA_DEVICE`.

#[macro_use]
mod support;

mod allocations;
mod array_math;
mod arrays;
mod buffers;
mod callbacks;
mod chunks;
mod collectives;
mod graphs;
mod interop;
mod launches;
mod library;
mod modules;
mod params;
mod pinned;
mod streams;
mod types;
