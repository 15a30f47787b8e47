use std::path::PathBuf;

use crate::ffi::{field_path, field_text};
use crate::Result;

/// The kernel cache's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheInfo {
    /// The folder, if there is one.
    pub path: Option<PathBuf>,
    /// Why the folder is not used, if it is not.
    pub problem: Option<String>,
    /// The compiles that it holds.
    pub entry_count: usize,
    /// Of the entries, in bytes.
    pub size: usize,
    /// On `size`.
    pub limit: usize,
}

/// Describes the kernel cache.
pub fn cache_info() -> Result<CacheInfo> {
    let raw = unsafe { get_info!(cupola_cache_get_info()) }?;
    Ok(CacheInfo {
        path: (raw.path[0] != 0).then(|| field_path(&raw.path)),
        problem: (raw.problem[0] != 0).then(|| field_text(&raw.problem)),
        entry_count: raw.entry_count,
        size: raw.size,
        limit: raw.limit,
    })
}

/// Removes the kernel cache's entries, from its folder and from this process.
pub fn clear_cache() -> Result<()> {
    unsafe { call!(cupola_cache_clear()) }
}
