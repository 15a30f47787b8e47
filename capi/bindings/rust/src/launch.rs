//! The shape of a launch.

use crate::ffi::blank;
use crate::sys;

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
}

impl LaunchConfig {
    /// A grid of blocks of threads.
    #[inline]
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self { grid: grid.into(), block: block.into(), shared_bytes: 0, cluster: None, cooperative: false }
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

    #[inline]
    pub(crate) fn to_raw(self) -> sys::cupola_launch_config {
        sys::cupola_launch_config {
            grid: self.grid.0,
            block: self.block.0,
            shared_bytes: self.shared_bytes,
            cluster: self.cluster.map_or([0; 3], |cluster| cluster.0),
            flags: if self.cooperative { sys::CUPOLA_LAUNCH_COOPERATIVE } else { 0 },
            ..unsafe { blank() }
        }
    }
}
