use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;
use std::ptr;

use crate::array::sizes;
use crate::ffi::{blank, text, Handle};
use crate::options::Strings;
use crate::{sys, Args, CompileOptions, Kernel, LaunchConfig, Module, Params, Result, Stream};

/// The variants of a kernel to try: each combination of the parameters' values and a block.
///
/// A shape is one to three formulas over the parameters, such as `"TILE, TILE / 4"`.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct TuneOptions {
    kernel: String,
    parameters: Vec<(String, String)>,
    blocks: Vec<String>,
    per_block: Option<String>,
    shared_bytes: Option<String>,
    key: Option<String>,
    tolerance: f64,
    flags: u64,
    compile: CompileOptions,
}

impl TuneOptions {
    /// `kernel` may have parameters among its template arguments: `"matmul<TILE>"`.
    pub fn new(kernel: impl Into<String>) -> Self {
        Self { kernel: kernel.into(), ..Self::default() }
    }

    /// Adds such a template argument, or else a macro.
    pub fn parameter(mut self, name: impl Into<String>, values: &[impl Display]) -> Self {
        let values: Vec<_> = values.iter().map(ToString::to_string).collect();
        self.parameters.push((name.into(), values.join(",")));
        self
    }

    /// Adds a block's shape. With none, the powers of two from 32 to 1024 are tried.
    pub fn block(mut self, shape: impl Display) -> Self {
        self.blocks.push(shape.to_string());
        self
    }

    /// How much of the size one block covers, as a shape. The default is the block's own.
    pub fn per_block(self, shape: impl Display) -> Self {
        Self { per_block: Some(shape.to_string()), ..self }
    }

    /// The dynamic shared memory, as a formula.
    pub fn shared_bytes(self, formula: impl Display) -> Self {
        Self { shared_bytes: Some(formula.to_string()), ..self }
    }

    /// Calls with one key share a choice. The default is the size.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// How far a float may be from the first candidate's, relatively. A negative one asks for equal bits.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Shows no progress and no table.
    pub fn quiet(self) -> Self {
        Self { flags: self.flags | sys::CUPOLA_TUNE_QUIET, ..self }
    }

    /// Tunes even if the kernel cache has a choice.
    pub fn again(self) -> Self {
        Self { flags: self.flags | sys::CUPOLA_TUNE_AGAIN, ..self }
    }

    /// The options of each compile.
    pub fn compile(self, compile: CompileOptions) -> Self {
        Self { compile, ..self }
    }

    unsafe fn run(
        &self,
        stream: &Stream,
        input: &OsStr,
        is_path: bool,
        size: &[usize],
        params: impl Params,
    ) -> Result<Module> {
        let mut strings = Strings::default();
        let mut parameters = Vec::new();
        for (name, values) in &self.parameters {
            let name = strings.add("a parameter's name", name)?;
            parameters.push(sys::cupola_tune_parameter { name, values: strings.add("its values", values)? });
        }
        let (blocks, input) = (strings.add_all("a block", &self.blocks)?, strings.add("the source", input)?);
        let kernel = strings.add("the kernel's name", &self.kernel)?;
        let mut given = |text: &Option<String>| {
            text.as_ref().map_or(Ok(ptr::null()), |text| strings.add("an option", text))
        };
        let candidates = sys::cupola_tune_options {
            kernel,
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len(),
            blocks: blocks.as_ptr(),
            block_count: blocks.len(),
            per_block: given(&self.per_block)?,
            shared_bytes: given(&self.shared_bytes)?,
            key: given(&self.key)?,
            tolerance: self.tolerance,
            flags: self.flags,
            ..blank()
        };
        let (stream, size) = (stream.as_raw(), sizes(size)?);
        let (first, rank) = (size.as_ptr(), size.len());
        let raw = self.compile.with_raw(|options| {
            Args::with(&params, false, |args, count| match is_path {
                true => get!(cupola_module_tune_file(
                    stream,
                    input,
                    options,
                    &candidates,
                    first,
                    rank,
                    args,
                    count
                )),
                false => {
                    get!(cupola_module_tune(stream, input, options, &candidates, first, rank, args, count))
                }
            })
        })?;
        Ok(Module(Handle(raw)))
    }
}

/// A tuned module's kernel, and the launch that covers a size.
#[derive(Debug)]
#[non_exhaustive]
pub struct TuneChoice {
    /// The fastest candidate.
    pub kernel: Kernel,
    /// Its grid, block and shared memory.
    pub config: LaunchConfig,
    /// As in `"TILE=32, STEPS=2"`.
    pub values: String,
    /// Each candidate's time, or why it was left out. A bundle's module has none.
    pub table: String,
}

impl Module {
    /// A module of the candidate that is fastest on `params`, whose memory is left as it was. The grid
    /// covers `size`.
    ///
    /// # Safety
    ///
    /// Each candidate that fits is launched, and must be as safe as [`Kernel::launch`] requires.
    pub unsafe fn tune(
        stream: &Stream,
        source: &str,
        options: &TuneOptions,
        size: &[usize],
        params: impl Params,
    ) -> Result<Self> {
        options.run(stream, source.as_ref(), false, size, params)
    }

    /// As [`tune`](Self::tune), for a file.
    ///
    /// # Safety
    ///
    /// As for [`tune`](Self::tune).
    pub unsafe fn tune_file(
        stream: &Stream,
        path: impl AsRef<Path>,
        options: &TuneOptions,
        size: &[usize],
        params: impl Params,
    ) -> Result<Self> {
        options.run(stream, path.as_ref().as_ref(), true, size, params)
    }

    /// How to launch a tuned module's kernel over any `size`.
    pub fn choice(&self, size: &[usize]) -> Result<TuneChoice> {
        let size = sizes(size)?;
        let raw = unsafe { get_info!(cupola_module_get_choice(self.as_raw(), size.as_ptr(), size.len())) }?;
        let (kernel, values, table) = unsafe { (text(raw.kernel), text(raw.values), text(raw.table)) };
        let config = LaunchConfig::new(raw.grid, raw.block).shared_bytes(raw.shared_bytes);
        Ok(TuneChoice { kernel: self.kernel(&kernel)?, config, values, table })
    }
}
