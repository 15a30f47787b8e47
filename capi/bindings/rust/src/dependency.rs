use std::path::PathBuf;

use crate::ffi::{field_path, field_text};
use crate::Result;

c_enum! {
    /// Something that the library looks for when it runs.
    Dependency {
        /// The CUDA driver.
        Driver = CUPOLA_DEPENDENCY_DRIVER,
        /// The NVRTC for the first GPU, or with no GPU the newest.
        Nvrtc = CUPOLA_DEPENDENCY_NVRTC,
        /// nvcc, for files with host code.
        Nvcc = CUPOLA_DEPENDENCY_NVCC,
        /// cuBLASLt, for fast matrix products.
        CublasLt = CUPOLA_DEPENDENCY_CUBLASLT,
        /// The C++ compiler for the host's kernels.
        HostCompiler = CUPOLA_DEPENDENCY_HOST_COMPILER,
        /// cuSOLVER, for linear algebra on a GPU.
        Cusolver = CUPOLA_DEPENDENCY_CUSOLVER,
        /// LAPACK, for linear algebra on the host.
        Lapack = CUPOLA_DEPENDENCY_LAPACK,
        /// cuFFT, for Fourier transforms on a GPU.
        Cufft = CUPOLA_DEPENDENCY_CUFFT,
        /// FFTW, for Fourier transforms on the host.
        Fftw = CUPOLA_DEPENDENCY_FFTW,
        /// nvJitLink, for linking sources for a GPU.
        NvJitLink = CUPOLA_DEPENDENCY_NVJITLINK,
        /// NCCL, for collectives on GPUs.
        Nccl = CUPOLA_DEPENDENCY_NCCL,
    }
}

/// A dependency that was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DependencyInfo {
    /// Its file.
    pub path: PathBuf,
    /// For the driver, the newest CUDA that it runs.
    pub version: String,
}

/// Where `dependency` was found. For one that is missing, the error says what to install.
pub fn dependency_info(dependency: Dependency) -> Result<DependencyInfo> {
    let raw = unsafe { get_info!(cupola_dependency_get_info(dependency as i32)) }?;
    Ok(DependencyInfo { path: field_path(&raw.path), version: field_text(&raw.version) })
}
