"""The array benchmarks. Each is one plain expression, which every library runs through its own `xp`."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass

N, SIDE, SMALL = 2**28, 2**14, 2**20
PRIME = 100_000_007


@dataclass
class Case:
    name: str
    function: Callable
    # The operands' shapes: at the usual size, at awkward sizes, and at 2^20 elements.
    usual: list
    awkward: list
    small: list
    dtype: str = "float32"
    # The least traffic, in elements, from the operands' counts and the result's. None where it is no measure.
    traffic: Callable | None = lambda counts, result: sum(counts) + result
    # The least speed at the usual size, as a ratio to the best peer's, and to a copy's.
    target: float = 0.98
    copy_target: float = 0.9
    is_random: bool = False
    steps: int = 1

    def variants(self):
        yield "usual", self.usual
        yield from (("awkward", shapes) for shapes in self.awkward)
        if self.small:
            yield "small", self.small

    def bytes_moved(self, shapes, result_count, itemsize):
        return (
            self.traffic([math.prod(shape) for shape in shapes], result_count) * itemsize
            if self.traffic
            else 0
        )


def vectors(name, function, count, **more):
    return Case(name, function, [(N,)] * count, [[(PRIME,)] * count], [(SMALL,)] * count, **more)


def matrices(name, function, usual, awkward, small=(1024, 1024), others=lambda shape: [], **more):
    def operands(shape):
        return [shape, *others(shape)]

    return Case(
        name, function, operands(usual), [operands(shape) for shape in awkward], operands(small), **more
    )


def softmax(xp, x):
    e = xp.exp(x - xp.max(x, axis=-1, keepdims=True))
    return e / xp.sum(e, axis=-1, keepdims=True)


def layer_norm(xp, x, gain):
    centred = x - xp.mean(x, axis=1, keepdims=True)
    return centred / xp.sqrt(xp.mean(centred * centred, axis=1, keepdims=True) + 1e-5) * gain


def neighbours(u):
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]


def nearest(xp, points, centres):
    return xp.argmin(xp.sum((points[:, None] - centres[None]) ** 2, axis=2), axis=1)


def heat_in_place(xp, u):
    u[1:-1, 1:-1] += 0.1 * (neighbours(u) - 4 * u[1:-1, 1:-1])
    return u


def heat_by_rebinding(xp, u):
    return u + 0.1 * (xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u)


def row(shape):
    return [shape[-1:]]


SQUARE, ODD, TALL, WIDE = (SIDE, SIDE), (10_007, 9973), (2**25 + 1, 3), (3, 2**25 + 1)
OF_100, VOCABULARY = (10**6 + 3, 100), (2003, 50_257)
ROWS = [TALL, OF_100, VOCABULARY]
PROGRAM = {"target": 1, "copy_target": 0}

CASES = [
    vectors("copy", lambda xp, a: xp.copy(a), 1),
    vectors("add_f32", lambda xp, a, b: a + b, 2),
    vectors("add_f16", lambda xp, a, b: a + b, 2, dtype="float16"),
    vectors("add_u8", lambda xp, u: u + 1, 1, dtype="uint8"),
    vectors("add_offset", lambda xp, a, b: a[1:] + b[:-1], 2),
    matrices("broadcast_row", lambda xp, m, r: m + r, SQUARE, ROWS, others=row, target=1.1),
    vectors("chain", lambda xp, a, b, c: xp.tanh(a * b + c) * 0.5 + a, 3),
    matrices("transpose", lambda xp, m: xp.copy(m.T), SQUARE, [ODD, TALL, WIDE]),
    matrices(
        "nchw_to_nhwc",
        lambda xp, x: xp.copy(xp.permute(x, (0, 2, 3, 1))),
        (256, 64, 128, 128),
        [(251, 67, 79, 83), (661, 3, 223, 227)],
        (4, 64, 64, 64),
    ),
    vectors("sum_all", lambda xp, a: xp.sum(a), 1),
    matrices("sum_rows", lambda xp, m: xp.sum(m, axis=1), SQUARE, [*ROWS, WIDE]),
    matrices("sum_columns", lambda xp, m: xp.sum(m, axis=0), SQUARE, [*ROWS, WIDE]),
    matrices(
        "sum_rows_of_8", lambda xp, m: xp.sum(m, axis=1), (N // 8, 8), [(PRIME // 7, 7)], (SMALL // 8, 8)
    ),
    vectors("argmax", lambda xp, a: xp.argmax(a), 1),
    vectors("squared_distance", lambda xp, a, b: xp.sum((a - b) ** 2), 2),
    matrices(
        "take_rows",
        lambda xp, m, picks: xp.take(m, picks),
        (N // 128, 128),
        [OF_100, TALL],
        (SMALL // 128, 128),
        others=lambda shape: [shape[:1]],
        traffic=lambda counts, result: 2 * result + 2 * counts[1],
        target=1.1,
        copy_target=0,
    ),
    vectors(
        "uniform",
        lambda xp, a: xp.uniform(a.shape),
        1,
        traffic=lambda counts, result: result,
        target=1.1,
        copy_target=0,
        is_random=True,
    ),
    matrices("softmax", softmax, (65536, 4096), ROWS, (256, 4096), **PROGRAM),
    matrices("layer_norm", layer_norm, (65536, 4096), ROWS, (256, 4096), others=row, **PROGRAM),
    matrices("stencil", lambda xp, u: neighbours(u) * 0.25, SQUARE, [ODD], **PROGRAM),
    Case(
        "nearest",
        nearest,
        [(2**20, 16), (64, 16)],
        [[(10**6 + 3, 3), (61, 3)], [(100_003, 100), (37, 100)]],
        [(2**16, 16), (64, 16)],
        traffic=None,
        **PROGRAM,
    ),
    vectors("cumsum", lambda xp, a: xp.cumsum(a), 1, **PROGRAM),
    *(
        Case(
            f"matmul_{dtype}",
            lambda xp, a, b: a @ b,
            [(4096, 4096)] * 2,
            [[(4099, 2053), (2053, 3001)]],
            [(1024, 1024)] * 2,
            dtype,
            None,
            0.95,
            0,
        )
        for dtype in ("float32", "bfloat16", "float64")
    ),
    *(
        Case(f"{step.__name__}_{side}", step, [(side, side)], [], [], traffic=None, steps=1000, **PROGRAM)
        for step in (heat_in_place, heat_by_rebinding)
        for side in (256, 8192)
    ),
]


def random_shapes(count):
    """Matrices of 2^22 to 2^27 elements for each schedule, with rows of 2 to 2^17, from a fixed seed."""
    generator = random.Random(1)
    names = ["broadcast_row", "transpose", "sum_rows", "sum_columns", "softmax", "layer_norm", "stencil"]
    for case in (case for case in CASES if case.name in names for _ in range(count)):
        length = max(round(2 ** generator.uniform(1, 17)), 3 if case.name == "stencil" else 2)
        shape = (round(2 ** generator.uniform(22, 27) / length), length)
        yield case, "random", [shape, *row(shape)][: len(case.usual)]
