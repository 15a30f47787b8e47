//! Checked CUDA kernel launches and fused arrays, on a GPU or the CPU.
//!
//! The crate opens `libcupola.so.1` at its first call: from `CUPOLA_LIBRARY` if that is set, and else
//! from the loader's path. So a program builds with neither CUDA nor Cupola present.
//!
//! ```
//! use cupola::{Buffer, Context, LaunchConfig, Module, Stream};
//!
//! let context = Context::new("auto")?; // the first GPU, or else the CPU
//! let stream = Stream::new(&context)?;
//! let source = "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }";
//! let twice = Module::compile(&context, source)?.kernel("twice")?;
//!
//! let mut x = Buffer::from_host(&stream, &[1.0f32, 2.0, 3.0])?;
//! // SAFETY: there is one thread for each element.
//! unsafe { twice.launch(&stream, LaunchConfig::new(1, x.len()), &mut x)? };
//! assert_eq!(x.to_vec(&stream)?, [2.0, 4.0, 6.0]);
//! # Ok::<(), cupola::Error>(())
//! ```
//!
//! | for | see |
//! |---|---|
//! | kernels | [`Module`], [`Kernel::launch`], [`Params`] |
//! | memory | [`Buffer`], [`Slice`], [`SliceMut`], [`Plain`], [`PinnedBuffer`] |
//! | order | [`Stream`], [`Event`], [`Graph`] |
//! | arrays | [`Array`], [`Jit`] |
//! | several devices | [`Communicator`] |
//!
//! Every object is `Send` and `Sync`, keeps alive what it needs, and is released when it is dropped.
#![warn(missing_docs, missing_debug_implementations)]

#[cfg(not(all(target_os = "linux", target_pointer_width = "64", target_endian = "little")))]
compile_error!("Cupola runs on 64-bit little-endian Linux");

#[macro_use]
mod ffi;

mod args;
mod array;
mod binary;
mod buffer;
mod cache;
mod callback;
mod chunks;
mod communicator;
mod complex;
mod context;
mod dependency;
mod device;
mod dtype;
mod element;
mod error;
mod event;
mod finding;
mod graph;
mod inline_vec;
mod interop;
mod kernel;
mod launch;
mod library;
mod log;
mod module;
mod narrow;
mod options;
mod pack;
mod params;
mod pinned;
mod scalar;
mod signature;
mod slice;
mod stream;
pub mod sys;
mod tensor_map;
mod transfer;
mod tune;

pub use args::Args;
pub use array::{
    fuse, Array, Axes, CopyMode, CustomOp, Index, Indices, Jit, JitCall, KeyItem, Number, Op, Operand,
    ReduceOptions, Reduction,
};
pub use binary::Binary;
pub use buffer::{Access, Buffer, MemoryKind};
pub use cache::{cache_info, clear_cache, CacheInfo};
pub use chunks::{Chunks, ChunksMut};
pub use communicator::{Communicator, CommunicatorId, Exchange};
pub use complex::Complex;
pub use context::{Context, MemoryStats, Stats};
pub use dependency::{dependency_info, Dependency, DependencyInfo};
pub use device::{device_count, device_info, type_uses, Backend, DeviceInfo, TypeSupport};
pub use dtype::{DType, TypeInfo, TypeKind, TypeUses};
pub use element::{convert, Element, Plain};
pub use error::{Error, ErrorKind, Result};
pub use event::Event;
pub use finding::{Finding, FindingKind, FindingPlace};
pub use graph::Graph;
pub use kernel::{Kernel, KernelInfo};
pub use launch::{Dim3, LaunchConfig};
pub use library::version;
pub use log::{clear_log_callback, set_log_callback, set_log_level, LogLevel};
pub use module::Module;
pub use narrow::{E2M1x2, Flex32, BF16, E2M1, E2M3, E3M2, E4M3, E5M2, F16, TF32, UE8M0};
pub use options::CompileOptions;
pub use pack::ScalarPack;
pub use params::{Address, ByValue, Params};
pub use pinned::{PinnedBuffer, Transfer};
pub use scalar::Scalar;
pub use signature::{ParamInfo, ParamKind, Signature, SignatureOrigin};
pub use slice::{Slice, SliceMut};
pub use stream::Stream;
pub use tensor_map::{TensorMap, TensorMapOptions};
pub use tune::{TuneChoice, TuneOptions};
