"""Random arrays, from Philox4x32-10.

An element depends only on the seed, the type and its row-major position. Uniform values are the same on
every device. With no seed, each call takes a fresh one from the operating system.
"""

from cupola._random import normal, uniform

__all__ = ["normal", "uniform"]
