"""Linear algebra on the matrices in an array's last two axes, real or complex, in single or double precision.

Factorizations need cuSOLVER on a GPU, and LAPACK on the host. A matrix with no result raises LinAlgError.
"""

from cupola._linalg import *  # noqa: F403
from cupola._linalg import __all__ as __all__
