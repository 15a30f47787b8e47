use std::ffi::{CString, OsStr};
use std::os::raw::c_char;
use std::path::PathBuf;
use std::ptr;

use crate::ffi::{blank, c_string};
use crate::{sys, DType, Result, TypeUses};

/// How to compile a source. The options have one meaning on both back ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct CompileOptions {
    name: Option<String>,
    flags: Vec<String>,
    instantiations: Vec<String>,
    types: Vec<(String, DType, TypeUses)>,
    include_paths: Vec<PathBuf>,
    headers: Vec<(String, String)>,
    links: Vec<(PathBuf, Option<String>)>,
}

impl CompileOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// What messages call the source. The default is the file's name, or "kernel.cu".
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds `-D`, `-U`, `-I`, `-std=` or another of NVRTC's flags.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Adds a kernel template to instantiate, such as `scale<float>`.
    pub fn instantiate(mut self, kernel: impl Into<String>) -> Self {
        self.instantiations.push(kernel.into());
        self
    }

    /// Makes `name` a type in the source. `uses` is what the source does with it, which is checked
    /// against the device.
    pub fn bind_type(mut self, name: impl Into<String>, dtype: DType, uses: TypeUses) -> Self {
        self.types.push((name.into(), dtype, uses));
        self
    }

    /// Adds a folder to search, after the source file's own and before any `-I`.
    pub fn include_path(mut self, folder: impl Into<PathBuf>) -> Self {
        self.include_paths.push(folder.into());
        self
    }

    /// Adds a header in memory, which `#include` finds before any file.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.headers.push((name.into(), text.into()));
        self
    }

    /// Adds another source of the same module, with which the others share device functions and
    /// variables. `name` is what messages call it.
    pub fn link(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.links.push((name.into().into(), Some(text.into())));
        self
    }

    /// As [`link`](Self::link), for a file.
    pub fn link_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.links.push((path.into(), None));
        self
    }

    pub(crate) fn with_raw<R>(
        &self,
        call: impl FnOnce(&sys::cupola_compile_options) -> Result<R>,
    ) -> Result<R> {
        let mut strings = Strings::default();
        let name = match &self.name {
            Some(name) => strings.add("the source's name", name)?,
            None => ptr::null(),
        };
        let flags = strings.add_all("a flag", &self.flags)?;
        let instantiations = strings.add_all("an instantiation", &self.instantiations)?;
        let include_paths = strings.add_all("an include path", &self.include_paths)?;
        let mut types = Vec::new();
        for (name, dtype, uses) in &self.types {
            types.push(sys::cupola_type_binding {
                name: strings.add("a type's name", name)?,
                type_: dtype.0,
                uses: uses.0,
            });
        }
        let mut headers = Vec::new();
        for (name, text) in &self.headers {
            headers.push(sys::cupola_header {
                name: strings.add("a header's name", name)?,
                text: strings.add("a header", text)?,
            });
        }
        let mut links = Vec::new();
        for (name, text) in &self.links {
            links.push(sys::cupola_source {
                name: strings.add("a linked source's name", name)?,
                text: text.as_ref().map_or(Ok(ptr::null()), |text| strings.add("a linked source", text))?,
            });
        }
        call(&sys::cupola_compile_options {
            name,
            flags: flags.as_ptr(),
            flag_count: flags.len(),
            instantiations: instantiations.as_ptr(),
            instantiation_count: instantiations.len(),
            types: types.as_ptr(),
            type_count: types.len(),
            include_paths: include_paths.as_ptr(),
            include_path_count: include_paths.len(),
            headers: headers.as_ptr(),
            header_count: headers.len(),
            links: links.as_ptr(),
            link_count: links.len(),
            ..unsafe { blank() }
        })
    }
}

/// Owns the C strings of one call.
#[derive(Default)]
pub(crate) struct Strings(Vec<CString>);

impl Strings {
    pub(crate) fn add(&mut self, what: &str, text: impl AsRef<OsStr>) -> Result<*const c_char> {
        self.0.push(c_string(what, text)?);
        Ok(self.0[self.0.len() - 1].as_ptr())
    }

    pub(crate) fn add_all(&mut self, what: &str, texts: &[impl AsRef<OsStr>]) -> Result<Vec<*const c_char>> {
        texts.iter().map(|text| self.add(what, text)).collect()
    }
}
