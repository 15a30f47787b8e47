use crate::ffi::{text, Handle};
use crate::{sys, Args, LaunchConfig, Params, Result, Signature, Stream};

/// A kernel of a [`Module`](crate::Module), which it keeps alive.
#[derive(Debug)]
pub struct Kernel {
    handle: Handle<sys::cupola_kernel_s>,
    signature: Signature,
}

/// A kernel's limits and needs. The host knows no registers, static shared memory or local memory,
/// and gives 0 for them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelInfo {
    /// As in the source.
    pub name: String,
    /// Over all three dimensions.
    pub max_threads_per_block: usize,
    /// For each block.
    pub max_dynamic_shared_bytes: usize,
    /// For each block.
    pub static_shared_bytes: usize,
    /// For each thread.
    pub local_bytes: usize,
    /// For each thread.
    pub registers: usize,
}

impl KernelInfo {
    /// The name's owner must be alive.
    pub(crate) unsafe fn from_raw(raw: sys::cupola_kernel_info) -> Self {
        Self {
            name: text(raw.name),
            max_threads_per_block: raw.max_threads_per_block,
            max_dynamic_shared_bytes: raw.max_dynamic_shared_bytes,
            static_shared_bytes: raw.static_shared_bytes,
            local_bytes: raw.local_bytes,
            registers: raw.registers,
        }
    }
}

impl Kernel {
    pub(crate) fn adopt(raw: sys::cupola_kernel) -> Result<Self> {
        let handle = Handle(raw);
        let signature = Signature::adopt(unsafe { get!(cupola_kernel_get_signature(raw)) }?)?;
        Ok(Self { handle, signature })
    }

    /// Checks the shape and the arguments, then queues the kernel. [`Params`] lists what it takes.
    ///
    /// These are checked, and a slip is an error before anything runs:
    ///
    /// - the grid, the block and the shared memory, against the kernel's limits
    /// - the number of arguments, each scalar's type, and the size of each struct or byte string
    /// - each slice's device, element type and alignment
    /// - that a shared slice goes only to a pointer to `const`
    ///
    /// The launch keeps its buffers alive until it is done. For a precompiled kernel whose
    /// [`origin`](Signature::origin) is `Sizes`, only the sizes of the parameters are checked.
    ///
    /// # Safety
    ///
    /// What the kernel does is not checked, and on the host it runs in this process. For this shape,
    /// these arguments, and the data that is there when it runs:
    ///
    /// - It stays inside its slices. No length is checked against the grid or another argument.
    /// - It writes no shared slice: through a cast, say, or a pointer in a struct.
    /// - Each struct has the kernel's own layout, and each [`Address`](crate::Address) stays valid.
    /// - It has no other undefined behaviour, such as a race with work on another stream. The
    ///   borrows end when this call returns, so they do not rule that out.
    ///
    /// ```compile_fail,E0133
    /// fn run(stream: &cupola::Stream, kernel: &cupola::Kernel) {
    ///     kernel.launch(stream, cupola::LaunchConfig::new(1, 1), ());
    /// }
    /// ```
    #[inline]
    pub unsafe fn launch(&self, stream: &Stream, config: LaunchConfig, params: impl Params) -> Result<()> {
        let config = config.to_raw();
        Args::with(&params, self.signature.lacks_types(), |args, count| {
            call!(cupola_launch(stream.as_raw(), self.as_raw(), &config, args, count))
        })
    }

    /// Its parameters.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Its limits and needs.
    pub fn info(&self) -> Result<KernelInfo> {
        unsafe { Ok(KernelInfo::from_raw(get_info!(cupola_kernel_get_info(self.as_raw()))?)) }
    }

    /// How many blocks of that size a multiprocessor holds at once.
    pub fn occupancy(&self, threads_per_block: usize, shared_bytes: usize) -> Result<usize> {
        unsafe { get!(cupola_kernel_get_occupancy(self.as_raw(), threads_per_block, shared_bytes)) }
    }

    /// The block size that keeps the most threads resident.
    pub fn suggest_block_size(&self, shared_bytes: usize) -> Result<usize> {
        unsafe { get!(cupola_kernel_suggest_block_size(self.as_raw(), shared_bytes)) }
    }

    /// Its handle in the C interface, which stays this object's.
    #[inline]
    pub fn as_raw(&self) -> sys::cupola_kernel {
        self.handle.0
    }
}
