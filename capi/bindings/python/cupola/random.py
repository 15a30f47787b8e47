"""Random arrays, from Philox4x32-10. The numbers are not NumPy's.

An element depends only on the seed, the type and its row-major position. Uniform values and integers are the
same on every device. With no seed, each call takes a fresh one from the operating system.
"""

from cupola._random import *  # noqa: F403
from cupola._random import __all__ as __all__
