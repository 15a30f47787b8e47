//! The shape of a launch.

use crate::ffi::blank;
use crate::{sys, Plain, Slice};

/// A size in up to three dimensions. It converts from a `usize`, a tuple or an array, and an unused
/// dimension is 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3(pub [usize; 3]);

macro_rules! conversions {
    ($($pattern:pat = $type:ty => $sizes:expr;)*) => {$(
        impl From<$type> for Dim3 {
            #[inline]
            fn from($pattern: $type) -> Self {
                Self($sizes)
            }
        }
    )*};
}

conversions! {
    x = usize => [x, 1, 1];
    (x, y) = (usize, usize) => [x, y, 1];
    [x, y] = [usize; 2] => [x, y, 1];
    sizes = (usize, usize, usize) => [sizes.0, sizes.1, sizes.2];
    sizes = [usize; 3] => sizes;
}

/// A launch's grid, block and shared memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct LaunchConfig {
    /// In blocks. With a 0, the launch is checked and runs nothing.
    pub grid: Dim3,
    /// In threads.
    pub block: Dim3,
    /// Dynamic shared memory for each block, up to all that the device has.
    pub shared_bytes: usize,
    /// In blocks, dividing the grid. GPU only.
    pub cluster: Option<Dim3>,
    /// Whether all blocks are resident at once, so that the grid can synchronize.
    pub cooperative: bool,
    /// Whether it may start while the kernel before it runs. It then calls
    /// `cudaGridDependencySynchronize` before it touches memory.
    pub dependent: bool,
    /// A lower one runs sooner, and 0 is the stream's.
    pub priority: i32,
    /// How much of the L1 cache to use as shared memory. With 0, the driver chooses.
    pub shared_carveout_percent: u32,
    l2_window: Window,
}

/// A slice as plain numbers. The launch checks that its buffer is still there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Window {
    buffer: usize,
    byte_offset: u64,
    count: u64,
    dtype: sys::cupola_type,
    hit_percent: u32,
}

impl LaunchConfig {
    /// A grid of blocks of threads.
    #[inline]
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            grid: grid.into(),
            block: block.into(),
            shared_bytes: 0,
            cluster: None,
            cooperative: false,
            dependent: false,
            priority: 0,
            shared_carveout_percent: 0,
            l2_window: Window::default(),
        }
    }

    /// The fewest blocks that give each of `elements` a thread, in each dimension.
    pub fn covering(elements: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        let (mut grid, block) = (elements.into(), block.into());
        for (size, threads) in grid.0.iter_mut().zip(block.0) {
            // The launch refuses an empty block.
            let threads = threads.max(1);
            *size = *size / threads + usize::from(*size % threads != 0);
        }
        Self::new(grid, block)
    }

    /// Sets the dynamic shared memory.
    pub fn shared_bytes(self, shared_bytes: usize) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Groups the blocks in clusters.
    pub fn cluster(self, cluster: impl Into<Dim3>) -> Self {
        let cluster = Some(cluster.into());
        Self { cluster, ..self }
    }

    /// Lets the grid synchronize.
    pub fn cooperative(self, cooperative: bool) -> Self {
        Self { cooperative, ..self }
    }

    /// Lets it start while the kernel before it runs.
    pub fn dependent(self, dependent: bool) -> Self {
        Self { dependent, ..self }
    }

    /// Sets the priority. Like the two below, it only tunes, and the host ignores it.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// Sets how much of the L1 cache to use as shared memory.
    pub fn shared_carveout_percent(self, shared_carveout_percent: u32) -> Self {
        Self { shared_carveout_percent, ..self }
    }

    /// Keeps that percentage of `memory` in the L2 cache, or with 0 as much as fits.
    pub fn l2_window<T: Plain>(self, memory: Slice<'_, T>, hit_percent: u32) -> Self {
        let sys::cupola_slice { buffer, byte_offset, count, type_: dtype, .. } = memory.as_raw();
        Self { l2_window: Window { buffer: buffer as usize, byte_offset, count, dtype, hit_percent }, ..self }
    }

    #[inline]
    pub(crate) fn to_raw(self) -> sys::cupola_launch_config {
        let Window { buffer, byte_offset, count, dtype, hit_percent } = self.l2_window;
        sys::cupola_launch_config {
            grid: self.grid.0,
            block: self.block.0,
            shared_bytes: self.shared_bytes,
            cluster: self.cluster.map_or([0; 3], |cluster| cluster.0),
            flags: if self.cooperative { sys::CUPOLA_LAUNCH_COOPERATIVE } else { 0 }
                | if self.dependent { sys::CUPOLA_LAUNCH_DEPENDENT } else { 0 },
            priority: self.priority,
            shared_carveout_percent: self.shared_carveout_percent,
            l2_window: sys::cupola_slice {
                buffer: buffer as sys::cupola_buffer,
                byte_offset,
                count,
                type_: dtype,
                flags: 0,
                reserved: 0,
            },
            l2_hit_percent: hit_percent,
            ..unsafe { blank() }
        }
    }
}
