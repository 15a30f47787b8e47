use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, process};

use cupola::{Backend, Context, ErrorKind, Kernel, LaunchConfig, Module, Params, Result, Stream};

/// Ends a test that cannot run here. report.py counts it as skipped.
macro_rules! skip {
    ($reason:literal) => {{
        println!("skipped: {}", $reason);
        return Ok(());
    }};
}

pub const ADD: &str = "__global__ void add(int* values, int amount) { values[threadIdx.x] += amount; }";

/// A stream of a new context.
pub fn stream() -> Stream {
    Stream::new(&Context::new("auto").unwrap()).unwrap()
}

pub fn on_gpu() -> bool {
    cupola::device_info("auto").unwrap().backend == Backend::Cuda
}

/// The only kernel of `source`.
pub fn kernel(stream: &Stream, source: &str) -> Kernel {
    let module = Module::compile(stream.context(), source).unwrap();
    module.kernel(&module.kernel_names().unwrap()[0]).unwrap()
}

/// Launches one block. Each test's kernel stays inside its slices.
pub fn run(stream: &Stream, kernel: &Kernel, threads: usize, params: impl Params) -> Result<()> {
    unsafe { kernel.launch(stream, LaunchConfig::new(1, threads), params) }
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.message().contains(words), "{error:?}");
}

/// Holds a stream up until it is dropped, so that a test decides what has run.
pub struct Gate {
    _opener: mpsc::Sender<()>,
}

impl Gate {
    pub fn new(stream: &Stream) -> Self {
        // Freeing what earlier tests left may wait for the device, so that comes first.
        stream.context().trim(0).unwrap();
        let (_opener, opened) = mpsc::channel();
        // The limit makes a call that wrongly waits for the stream fail its test, and not hang it.
        let hold = move || {
            assert_ne!(opened.recv_timeout(Duration::from_secs(20)), Err(mpsc::RecvTimeoutError::Timeout))
        };
        stream.add_callback(hold).unwrap();
        Self { _opener }
    }
}

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new(name: &str) -> Self {
        let folder = env::temp_dir().join(format!("cupola-{name}-{}", process::id()));
        fs::create_dir(&folder).unwrap();
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        fs::write(&path, contents).unwrap();
        path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0).unwrap();
    }
}

/// Runs the test `name`, whose body this is, in a process with a kernel cache of its own.
pub fn in_own_process(name: &str, body: impl FnOnce() -> Result<()>) -> Result<()> {
    const MARK: &str = "CUPOLA_TEST_CHILD";
    if env::var_os(MARK).is_some() {
        return body();
    }
    let scratch = Scratch::new(name.rsplit(':').next().unwrap());
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([name, "--exact"]).env(MARK, "1").env("CUPOLA_CACHE_DIR", scratch.path().join("cache"));
    let output = child.env_remove("CUPOLA_CACHE_SIZE").output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("ok. 1 passed"), "{text}");
    Ok(())
}
