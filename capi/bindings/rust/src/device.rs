//! Devices, which are named by a string: "cuda:N", "host", or "auto".

use crate::ffi::{c_string, field_text};
use crate::{sys, DType, Result, TypeUses};

c_enum! {
    /// What runs a device's kernels.
    Backend else Other {
        /// The CPU.
        Host = CUPOLA_BACKEND_HOST,
        /// An NVIDIA GPU.
        Cuda = CUPOLA_BACKEND_CUDA,
    }
}

/// A device and its limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// "cuda:0" or "host".
    pub id: String,
    /// The GPU's or the processor's model.
    pub name: String,
    /// Zero on the host.
    pub uuid: [u8; 16],
    /// What runs its kernels.
    pub backend: Backend,
    /// Of the compute capability; zero on the host.
    pub compute_major: u32,
    /// Of the compute capability; zero on the host.
    pub compute_minor: u32,
    /// On the host, the threads that run blocks.
    pub multiprocessor_count: usize,
    /// In bytes.
    pub total_memory: usize,
    /// In threads.
    pub warp_size: usize,
    /// Over all three dimensions.
    pub max_threads_per_block: usize,
    /// In threads.
    pub max_block: [usize; 3],
    /// In blocks.
    pub max_grid: [usize; 3],
    /// For one block, static and dynamic together.
    pub max_shared_bytes: usize,
    /// For all of a kernel's parameters.
    pub max_param_bytes: usize,
    /// Zero where there are no clusters.
    pub max_cluster_blocks: usize,
}

impl DeviceInfo {
    pub(crate) fn from_raw(raw: sys::cupola_device_info) -> Self {
        Self {
            id: field_text(&raw.id),
            name: field_text(&raw.name),
            uuid: raw.uuid,
            backend: Backend::from_raw(raw.backend),
            compute_major: raw.compute_major as u32,
            compute_minor: raw.compute_minor as u32,
            multiprocessor_count: raw.multiprocessor_count as usize,
            total_memory: raw.total_memory,
            warp_size: raw.warp_size,
            max_threads_per_block: raw.max_threads_per_block,
            max_block: raw.max_block,
            max_grid: raw.max_grid,
            max_shared_bytes: raw.max_shared_bytes,
            max_param_bytes: raw.max_param_bytes,
            max_cluster_blocks: raw.max_cluster_blocks,
        }
    }
}

/// What kernels can do with a type on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TypeSupport {
    /// All that works.
    pub uses: TypeUses,
    /// The part that the hardware has instructions for.
    pub native_uses: TypeUses,
}

/// The number of GPUs. The host is always there, and is not counted.
pub fn device_count() -> Result<usize> {
    unsafe { get!(cupola_device_count()) }
}

/// Describes "cuda:N", "host" or "auto", with no context.
pub fn device_info(device: &str) -> Result<DeviceInfo> {
    let device = c_string("the device's name", device)?;
    unsafe { get_info!(cupola_device_get_info(device.as_ptr())) }.map(DeviceInfo::from_raw)
}

/// What kernels can do with `dtype` on `device`.
pub fn type_uses(device: &str, dtype: DType) -> Result<TypeSupport> {
    let device = c_string("the device's name", device)?;
    let mut uses = 0;
    let native = unsafe { get!(cupola_device_get_type_uses(device.as_ptr(), dtype.0, &mut uses)) }?;
    Ok(TypeSupport { uses: TypeUses(uses), native_uses: TypeUses(native) })
}
