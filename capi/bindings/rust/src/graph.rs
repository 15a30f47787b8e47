use std::panic::{catch_unwind, resume_unwind, AssertUnwindSafe};

use crate::ffi::Handle;
use crate::{sys, Args, Params, Result, Stream};

/// Captured work, which can be replayed for less than its launches cost. It keeps its buffers and
/// modules alive, and does not borrow them.
#[derive(Debug)]
pub struct Graph(Handle<sys::cupola_graph_s>);

impl Stream {
    /// Records the launches, copies, fills and array operations that `work` queues, and runs none.
    ///
    /// Another stream joins by waiting for an event that was recorded here. A call that cannot be
    /// recorded, such as an upload or a wait, is refused. The capture ends even if `work` fails or
    /// panics.
    pub fn capture(&self, work: impl FnOnce() -> Result<()>) -> Result<Graph> {
        let entry = self.lock_capture_entry();
        unsafe { call!(cupola_stream_begin_capture(self.as_raw())) }?;
        drop(entry);

        let outcome = catch_unwind(AssertUnwindSafe(work));
        let graph = unsafe { get!(cupola_stream_end_capture(self.as_raw())) };
        let graph = graph.map(|raw| Graph(Handle(raw)));
        match outcome {
            Ok(result) => result.and(graph),
            Err(panic) => resume_unwind(panic),
        }
    }
}

impl Graph {
    /// Queues all of the graph's work, as one step of `stream`.
    ///
    /// # Safety
    ///
    /// The graph's buffers and arguments may have changed since the capture. Each of its launches
    /// must meet the contract of [`Kernel::launch`](crate::Kernel::launch) with them as they are now.
    /// A graph with no launch of yours needs nothing.
    ///
    /// ```compile_fail,E0133
    /// fn run(stream: &cupola::Stream, graph: &cupola::Graph) {
    ///     graph.replay(stream);
    /// }
    /// ```
    pub unsafe fn replay(&self, stream: &Stream) -> Result<()> {
        call!(cupola_graph_replay(stream.as_raw(), self.as_raw()))
    }

    /// The launches of your own kernels in it.
    pub fn launch_count(&self) -> Result<usize> {
        Ok(unsafe { get_info!(cupola_graph_get_info(self.as_raw())) }?.launch_count)
    }

    /// Gives a launch new arguments for later replays, checked as before. Launches count from 0 in
    /// the order of their capture. For a kernel whose types are unknown, pass a `usize` as a `u64`.
    pub fn set_args(&mut self, launch_index: usize, params: impl Params) -> Result<()> {
        Args::with(&params, false, |args, count| unsafe {
            call!(cupola_graph_set_args(self.as_raw(), launch_index, args, count))
        })
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_graph {
        self.0 .0
    }
}
