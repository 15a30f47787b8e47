"""Linear algebra on the square matrices in an array's last two axes, in float32 or float64.

It needs cuSOLVER on a GPU, and LAPACK on the host. A matrix that has no result raises a ValueError.
"""

from cupola._linalg import EighResult, cholesky, eigh

__all__ = ["EighResult", "cholesky", "eigh"]
