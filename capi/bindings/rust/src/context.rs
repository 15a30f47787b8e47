use std::sync::Arc;

use crate::ffi::{c_string, Handle};
use crate::{sys, DeviceInfo, Finding, Result};

/// One use of a device: a memory pool and counters. A clone is the same context.
///
/// Objects keep what they need alive, so they may be dropped in any order.
#[derive(Clone, Debug)]
pub struct Context(Arc<Handle<sys::cupola_context_s>>);

/// A context's counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Kernels launched.
    pub launches: u64,
    /// Runs of a compiler.
    pub compiles: u64,
    /// Compiles that the kernel cache answered.
    pub cache_hits: u64,
    /// By live buffers.
    pub bytes_in_use: u64,
}

/// A context's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryStats {
    /// By this context's live buffers on the device.
    pub in_use: usize,
    /// Since the context was created.
    pub peak_in_use: usize,
    /// Taken from the device: in use, or kept for reuse.
    pub held: usize,
    /// The cap on `in_use`.
    pub limit: Option<usize>,
    /// On the whole device.
    pub device_free: usize,
    /// On the whole device.
    pub device_total: usize,
}

impl Context {
    /// `device` is "cuda:N", "host" or "auto": `CUPOLA_DEVICE` if that is set, else the first GPU,
    /// else the host.
    pub fn new(device: &str) -> Result<Self> {
        let device = c_string("the device's name", device)?;
        let raw = unsafe { get!(cupola_context_create(device.as_ptr())) }?;
        Ok(Self(Arc::new(Handle(raw))))
    }

    /// As [`Context::new`], in the checking mode whatever `CUPOLA_CHECK` says. Its objects cannot meet those
    /// of a context that is not in that mode.
    pub fn checking(device: &str) -> Result<Self> {
        let device = c_string("the device's name", device)?;
        let options = sys::cupola_context_options {
            struct_size: std::mem::size_of::<sys::cupola_context_options>(),
            check: 1,
        };
        let raw = unsafe { get!(cupola_context_create_with_options(device.as_ptr(), &options)) }?;
        Ok(Self(Arc::new(Handle(raw))))
    }

    /// Whether it is in the checking mode.
    pub fn is_checking(&self) -> Result<bool> {
        unsafe { get!(cupola_context_is_checking(self.as_raw())) }.map(|is_checking| is_checking != 0)
    }

    /// What the checking mode has found in its launches on the host, each bug once.
    pub fn findings(&self) -> Result<Vec<Finding>> {
        let count = unsafe { get!(cupola_context_get_finding_count(self.as_raw())) }?;
        (0..count)
            .map(|index| unsafe {
                get_info!(cupola_context_get_finding(self.as_raw(), index)).map(|raw| Finding::from_raw(&raw))
            })
            .collect()
    }

    /// Its device.
    pub fn device_info(&self) -> Result<DeviceInfo> {
        unsafe { get_info!(cupola_context_get_device_info(self.as_raw())) }.map(DeviceInfo::from_raw)
    }

    /// Its counters.
    pub fn stats(&self) -> Result<Stats> {
        let raw = unsafe { get_info!(cupola_context_get_stats(self.as_raw())) }?;
        Ok(Stats {
            launches: raw.launches,
            compiles: raw.compiles,
            cache_hits: raw.cache_hits,
            bytes_in_use: raw.bytes_in_use,
        })
    }

    /// What its pool holds.
    pub fn memory_stats(&self) -> Result<MemoryStats> {
        let raw = unsafe { get_info!(cupola_context_get_memory_stats(self.as_raw())) }?;
        Ok(MemoryStats {
            in_use: raw.in_use,
            peak_in_use: raw.peak_in_use,
            held: raw.held,
            limit: (raw.limit != 0).then_some(raw.limit),
            device_free: raw.device_free,
            device_total: raw.device_total,
        })
    }

    /// Caps the bytes in use, or removes the cap. Live buffers are not affected.
    pub fn set_memory_limit(&self, bytes: Option<usize>) -> Result<()> {
        // To the library, zero means no cap.
        let bytes = bytes.map_or(0, |bytes| bytes.max(1));
        unsafe { call!(cupola_context_set_memory_limit(self.as_raw(), bytes)) }
    }

    /// Waits for the device's streams, then gives unused memory back.
    pub fn trim(&self, bytes_to_keep: usize) -> Result<()> {
        unsafe { call!(cupola_context_trim(self.as_raw(), bytes_to_keep)) }
    }

    /// Whether kernels here could reach the memory of `peer`, which is on another GPU.
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        Ok(unsafe { get!(cupola_context_can_access_peer(self.as_raw(), peer.as_raw())) }? != 0)
    }

    /// Lets streams on this device use the buffers of `peer`, from now on.
    pub fn enable_peer_access(&self, peer: &Self) -> Result<()> {
        unsafe { call!(cupola_context_enable_peer_access(self.as_raw(), peer.as_raw())) }
    }

    /// Whether array operations fuse. The default is true, or `CUPOLA_FUSION`.
    pub fn fusion(&self) -> Result<bool> {
        Ok(unsafe { get!(cupola_context_get_fusion(self.as_raw())) }? != 0)
    }

    /// With false, each array operation runs at once.
    pub fn set_fusion(&self, enabled: bool) -> Result<()> {
        unsafe { call!(cupola_context_set_fusion(self.as_raw(), enabled.into())) }
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_context {
        self.0 .0
    }
}
