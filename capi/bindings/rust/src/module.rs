use std::path::Path;

use crate::ffi::{c_string, text, Handle};
use crate::slice::Span;
use crate::{
    sys, Args, CompileOptions, Context, DType, Element, Kernel, Params, Result, Slice, SliceMut, Stream,
};

/// Compiled code, loaded on a device. Its kernels go on working after it is dropped.
///
/// On the host a module is native code in this process, so compile only source that you would link.
#[derive(Debug)]
pub struct Module(pub(crate) Handle<sys::cupola_module_s>);

impl Module {
    /// Compiles CUDA C++ and loads it.
    pub fn compile(context: &Context, source: &str) -> Result<Self> {
        Self::compile_with(context, source, &CompileOptions::new())
    }

    /// As [`compile`](Self::compile), with options.
    pub fn compile_with(context: &Context, source: &str, options: &CompileOptions) -> Result<Self> {
        let source = c_string("the source", source)?;
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_module_compile(context.as_raw(), source.as_ptr(), options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// As [`compile_with`](Self::compile_with), for a file.
    pub fn compile_file(context: &Context, path: impl AsRef<Path>, options: &CompileOptions) -> Result<Self> {
        let path = c_string("the path", path.as_ref())?;
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_module_compile_file(context.as_raw(), path.as_ptr(), options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// Loads a bundle; or on a GPU, PTX, a cubin or a fatbin.
    pub fn load(context: &Context, image: &[u8]) -> Result<Self> {
        let (data, size) = (image.as_ptr().cast(), image.len());
        let raw = unsafe { get!(cupola_module_load(context.as_raw(), data, size)) }?;
        Ok(Self(Handle(raw)))
    }

    /// As [`load`](Self::load), for a file.
    pub fn load_file(context: &Context, path: impl AsRef<Path>) -> Result<Self> {
        let path = c_string("the path", path.as_ref())?;
        let raw = unsafe { get!(cupola_module_load_file(context.as_raw(), path.as_ptr())) }?;
        Ok(Self(Handle(raw)))
    }

    /// The compiler's warnings, or "".
    pub fn log(&self) -> Result<String> {
        unsafe { Ok(text(get!(cupola_module_get_log(self.as_raw()))?)) }
    }

    /// Its kernels, sorted.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let count = unsafe { get!(cupola_module_get_kernel_count(self.as_raw())) }?;
        let name = |index| unsafe { Ok(text(get!(cupola_module_get_kernel_name(self.as_raw(), index))?)) };
        (0..count).map(name).collect()
    }

    /// `name` is the one in the source. Where that fits several kernels, add the namespace, the
    /// template arguments or the parameters: `blas::scale<float>`, `clear(int*)`.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = c_string("the kernel's name", name)?;
        Kernel::adopt(unsafe { get!(cupola_module_get_kernel(self.as_raw(), name.as_ptr())) }?)
    }

    /// As [`kernel`](Self::kernel), for a precompiled one whose types the binary does not record.
    /// `types` is written as `const u64*, f32`, is verified against the sizes, and turns on every
    /// check.
    pub fn declare_kernel(&self, name: &str, types: &str) -> Result<Kernel> {
        let name = c_string("the kernel's name", name)?;
        let types = c_string("the list of types", types)?;
        let (name, types) = (name.as_ptr(), types.as_ptr());
        Kernel::adopt(unsafe { get!(cupola_module_declare_kernel(self.as_raw(), name, types)) }?)
    }

    /// The type that `name` stands for: a bound type's ("T"), or else a type's own name ("f16").
    pub fn resolve_type(&self, name: &str) -> Result<DType> {
        let name = c_string("the type's name", name)?;
        unsafe { get!(cupola_module_resolve_type(self.as_raw(), name.as_ptr())) }.map(DType)
    }

    /// A `__device__` or `__constant__` variable, to read. `T` is its element type: `u64` for a
    /// pointer, and `u8` in a precompiled module.
    ///
    /// The slice borrows the module:
    ///
    /// ```compile_fail,E0515
    /// fn table(module: cupola::Module) -> cupola::Result<cupola::Slice<'static, f32>> {
    ///     module.variable("table")
    /// }
    /// ```
    pub fn variable<T: Element>(&self, name: &str) -> Result<Slice<'_, T>> {
        Ok(Slice::new(Span::from_raw(self.typed_variable::<T>(name)?)))
    }

    /// As [`variable`](Self::variable), to write. It fails for a `const` one.
    pub fn variable_mut<T: Element>(&mut self, name: &str) -> Result<SliceMut<'_, T>> {
        SliceMut::from_raw(self.typed_variable::<T>(name)?, &format!("the variable {name}"))
    }

    fn typed_variable<T: Element>(&self, name: &str) -> Result<sys::cupola_slice> {
        let c_name = c_string("the variable's name", name)?;
        let raw = unsafe { get!(cupola_module_get_variable(self.as_raw(), c_name.as_ptr())) }?;
        DType(raw.type_).require::<T>(&format!("the variable {name}"))?;
        Ok(raw)
    }

    /// Sets a variable in stream order, from one argument for each element or the bytes of all of
    /// it. The module keeps the buffers of any slices alive until the variable is set again.
    pub fn set_variable(&mut self, stream: &Stream, name: &str, value: impl Params) -> Result<()> {
        let name = c_string("the variable's name", name)?;
        let (stream, name) = (stream.as_raw(), name.as_ptr());
        Args::with(&value, false, |args, count| unsafe {
            call!(cupola_module_set_variable(stream, self.as_raw(), name, args, count))
        })
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_module {
        self.0 .0
    }
}
