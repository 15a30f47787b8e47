//! Finds the shared library, and checks that it is new enough.

use std::env;
use std::ffi::OsStr;
use std::os::raw::c_char;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use libloading::Library;

use crate::ffi::text;
use crate::sys::{Api, CUPOLA_ABI_VERSION};
use crate::{Error, ErrorKind, Result};

const CRATE_VERSION: &str = env!("CARGO_PKG_VERSION");

static API: AtomicPtr<Api> = AtomicPtr::new(ptr::null_mut());

/// The library's functions. The first call that succeeds loads it, for the rest of the process.
#[inline]
pub fn api() -> Result<&'static Api> {
    // SAFETY: the table is leaked, and is never written once it is published.
    match unsafe { API.load(Ordering::Acquire).as_ref() } {
        Some(api) => Ok(api),
        None => load(),
    }
}

/// The loaded library's version, as "major.minor.patch".
pub fn version() -> Result<String> {
    Ok(unsafe { text((api()?.cupola_version)()) })
}

#[cold]
fn load() -> Result<&'static Api> {
    let soname = format!("libcupola.so.{CUPOLA_ABI_VERSION}");
    let chosen = env::var_os("CUPOLA_LIBRARY").filter(|path| !path.is_empty());
    let api = unsafe { open(chosen.as_deref().unwrap_or_else(|| soname.as_ref())) };
    let api = api.map_err(|reason| {
        let message = format!(
            "cannot load {soname}; install Cupola, or set CUPOLA_LIBRARY to that file. Looked at:\n  \
             {}: {reason}",
            places(chosen.as_deref())
        );
        Error::new(ErrorKind::MissingDependency, message)
    })?;
    // Threads that race here each leak a table of the same functions.
    let api = Box::into_raw(Box::new(api));
    API.store(api, Ordering::Release);
    Ok(unsafe { &*api })
}

fn places(chosen: Option<&OsStr>) -> String {
    if let Some(path) = chosen {
        return format!("CUPOLA_LIBRARY={}", path.to_string_lossy());
    }
    let folders = match env::var_os("LD_LIBRARY_PATH") {
        Some(folders) => format!("LD_LIBRARY_PATH={}", folders.to_string_lossy()),
        None => "LD_LIBRARY_PATH is not set".to_owned(),
    };
    format!(
        "CUPOLA_LIBRARY: not set\n  \
         the loader's path ({folders}; the program's run path, ldconfig's cache, the system's folders)"
    )
}

unsafe fn open(name: &OsStr) -> Result<Api, String> {
    let library = Library::new(name).map_err(|error| error.to_string())?;
    let not_cupola = |name| format!("it is not Cupola, or is too old: it lacks {name}");
    let version: unsafe extern "C" fn() -> *const c_char =
        function(&library, "cupola_version").map_err(not_cupola)?;
    let abi_version: unsafe extern "C" fn() -> i32 =
        function(&library, "cupola_abi_version").map_err(not_cupola)?;

    let (version, abi) = (text(version()), abi_version());
    let versions = format!(
        "the library is {version} (ABI {abi}), and the crate is {CRATE_VERSION} (ABI {CUPOLA_ABI_VERSION})"
    );
    if abi < CUPOLA_ABI_VERSION {
        return Err(format!("it is too old: {versions}"));
    }
    if abi > CUPOLA_ABI_VERSION {
        return Err(format!("this crate is too old for it: {versions}"));
    }
    let api =
        Api::resolve(&library).map_err(|name| format!("it is too old, and lacks {name}: {versions}"))?;
    // Its threads and callbacks may run until the process ends.
    std::mem::forget(library);
    Ok(api)
}

/// `F` must be the type of the function `name`.
pub(crate) unsafe fn function<F: Copy>(library: &Library, name: &'static str) -> Result<F, &'static str> {
    match library.get(name.as_bytes()) {
        Ok(symbol) => Ok(*symbol),
        Err(_) => Err(name),
    }
}
