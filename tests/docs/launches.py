"""Compiles a cuda block of the manual from standard input, and launches its kernels.

It prints the names of those that it has no arguments for.
"""

import sys

import numpy as np

import cupola


def brighten(kernel):
    pixels = cupola.ones(7, dtype=cupola.float32)
    kernel.launch(1, 4, cupola.struct(pixels, (np.int32(2), np.int32(3))), 1.5)
    assert pixels.tolist() == [1.5] * 6 + [1]


def weigh(kernel):
    pack, out = cupola.ScalarPack(), cupola.zeros(1, dtype=cupola.float32)
    for value in np.int32(7), np.float32(1.5), np.int32(8):
        pack.push(value)
    assert "float f32[2];" in pack.declaration("Info")
    kernel.launch(1, 1, pack, out)
    assert out.item() == 12


def lanes(kernel):
    out = cupola.empty(64, dtype=cupola.uint32)
    kernel.launch(1, 64, out)
    assert out.tolist() == [*range(32)] * 2


def saxpy(kernel):
    y = cupola.ones(3, dtype=cupola.float32)
    kernel.launch(1, 32, 2.0, cupola.arange(3, dtype=cupola.float32), y, 3)
    assert y.tolist() == [1, 3, 5]


LAUNCHES = {launch.__name__: launch for launch in [brighten, weigh, lanes, saxpy]}

module = cupola.default_context().compile(sys.stdin.read())
for name in module.kernel_names:
    if name in LAUNCHES:
        LAUNCHES[name](module.kernel(name))
    else:
        print(name)
