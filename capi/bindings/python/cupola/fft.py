"""Fourier transforms, by cuFFT on a GPU and FFTW on the host. Single precision stays single.

Each axis is first cut or padded with zeros to its size in `n` or `s`. `norm` names the direction that is
divided by the count of points, "backward" or "forward"; "ortho" divides both by its root.
"""

from cupola._fft import *  # noqa: F403
from cupola._fft import __all__ as __all__
