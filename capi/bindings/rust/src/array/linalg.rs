use std::ptr;

use super::Array;
use crate::Result;

/// Linear algebra on the square matrices in the last two axes. It needs cuSOLVER on a GPU, and LAPACK
/// on the host.
impl Array {
    /// The lower triangular factor of each positive definite matrix, or with `upper` its transpose.
    pub fn cholesky(&self, upper: bool) -> Result<Self> {
        self.derive(unsafe { get!(cupola_array_cholesky(self.queue(), self.as_raw(), upper.into())) })
    }

    /// The eigenvalues of each symmetric matrix in rising order, and its eigenvectors as columns.
    pub fn eigh(&self) -> Result<(Self, Self)> {
        let mut outs = vec![ptr::null_mut(); 2];
        unsafe { call!(cupola_array_eigh(self.queue(), self.as_raw(), outs.as_mut_ptr())) }?;
        let mut results = Self::adopt_all(self.stream(), outs)?;
        let vectors = results.remove(1);
        Ok((results.remove(0), vectors))
    }
}
