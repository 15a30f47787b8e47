use std::path::Path;
use std::slice;

use crate::ffi::{c_string, text, Handle};
use crate::options::Strings;
use crate::{sys, CompileOptions, KernelInfo, Module, Result, Signature};

/// A cubin or a bundle. Compiling for a GPU needs NVRTC, and no driver.
#[derive(Debug)]
pub struct Binary(Handle<sys::cupola_binary_s>);

impl Binary {
    /// `architecture` is NVRTC's name for one, such as "sm_90".
    pub fn compile(architecture: &str, source: &str, options: &CompileOptions) -> Result<Self> {
        let architecture = c_string("the architecture", architecture)?;
        let source = c_string("the source", source)?;
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_binary_compile(architecture.as_ptr(), source.as_ptr(), options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// As [`compile`](Self::compile), for a file.
    pub fn compile_file(
        architecture: &str,
        path: impl AsRef<Path>,
        options: &CompileOptions,
    ) -> Result<Self> {
        let architecture = c_string("the architecture", architecture)?;
        let path = c_string("the path", path.as_ref())?;
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_binary_compile_file(architecture.as_ptr(), path.as_ptr(), options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// A bundle, which loads with no compiler. A target is an architecture, or "host".
    pub fn bundle(targets: &[&str], source: &str, options: &CompileOptions) -> Result<Self> {
        let mut strings = Strings::default();
        let (targets, source) = (strings.add_all("a target", targets)?, strings.add("the source", source)?);
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_bundle_compile(targets.as_ptr(), targets.len(), source, options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// As [`bundle`](Self::bundle), for a file.
    pub fn bundle_file(targets: &[&str], path: impl AsRef<Path>, options: &CompileOptions) -> Result<Self> {
        let mut strings = Strings::default();
        let (targets, path) =
            (strings.add_all("a target", targets)?, strings.add("the path", path.as_ref())?);
        let raw = options.with_raw(|options| unsafe {
            get!(cupola_bundle_compile_file(targets.as_ptr(), targets.len(), path, options))
        })?;
        Ok(Self(Handle(raw)))
    }

    /// As [`bundle`](Self::bundle), for a module's source, and with its choice if it is tuned.
    pub fn bundle_module(targets: &[&str], module: &Module) -> Result<Self> {
        let mut strings = Strings::default();
        let targets = strings.add_all("a target", targets)?;
        let raw =
            unsafe { get!(cupola_bundle_from_module(targets.as_ptr(), targets.len(), module.as_raw())) }?;
        Ok(Self(Handle(raw)))
    }

    /// Checks a bundle, to list what it has.
    pub fn open_bundle(image: &[u8]) -> Result<Self> {
        unsafe { get!(cupola_bundle_open(image.as_ptr().cast(), image.len())) }.map(|raw| Self(Handle(raw)))
    }

    /// What it has code for, such as "sm_90".
    pub fn targets(&self) -> Result<Vec<String>> {
        let info = self.info()?;
        Ok((0..info.target_count).map(|index| unsafe { text(*info.targets.add(index)) }).collect())
    }

    /// The cubin or the bundle, for [`Module::load`](crate::Module::load).
    pub fn image(&self) -> Result<&[u8]> {
        let info = self.info()?;
        if info.image_size == 0 {
            return Ok(&[]);
        }
        // SAFETY: the image lives as long as the handle, and never changes.
        Ok(unsafe { slice::from_raw_parts(info.image.cast(), info.image_size) })
    }

    /// The compiler's warnings, or "".
    pub fn log(&self) -> Result<String> {
        Ok(unsafe { text(self.info()?.log) })
    }

    /// Its kernels, sorted by name. Their limits on threads and dynamic shared memory are a
    /// device's, and are 0 here.
    pub fn kernels(&self) -> Result<Vec<(KernelInfo, Signature)>> {
        let kernel = |index| unsafe {
            let info = get_info!(cupola_binary_get_kernel_info(self.as_raw(), index))?;
            let signature = get!(cupola_binary_get_kernel_signature(self.as_raw(), index))?;
            Ok((KernelInfo::from_raw(info), Signature::adopt(signature)?))
        };
        (0..self.info()?.kernel_count).map(kernel).collect()
    }

    /// Its handle in the C interface, which stays this object's.
    pub fn as_raw(&self) -> sys::cupola_binary {
        self.0 .0
    }

    fn info(&self) -> Result<sys::cupola_binary_info> {
        unsafe { get_info!(cupola_binary_get_info(self.as_raw())) }
    }
}
