"""Random programs, run step by step in NumPy and in Cupola.

Every step is exact, so results must be equal: floats are made small whole numbers before they are summed.
"""

import math
import os
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, note, settings
from hypothesis import strategies as st
from support import TYPES, assert_same, edge_values, planned_for

import cupola

EXAMPLES = int(os.environ.get("CUPOLA_TEST_EXAMPLES", "16"))
SIZES = [2, 3, 4, 5, 1, 8, 17, 36, 0]
UNARY = ["abs", "negative", "square", "sign", "floor", "isnan", "logical_not", "bitwise_invert"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum", "less", "equal", "floor_divide", "bitwise_xor"]
REDUCTIONS = ["sum", "max", "min", "argmax", "argmin", "any", "all"]


class Program:
    """A pool of values, each as NumPy's array and Cupola's."""

    def __init__(self, random):
        self.random = random
        self.pool = []

    def pick(self):
        """Mostly the latest, so that work piles up and fuses."""
        return self.pool[-1] if self.random.random() < 0.6 else self.random.choice(self.pool)

    def both(self, function, *operands, is_view=False):
        try:
            want = function(np, *(operand[0] for operand in operands))
        except (TypeError, ValueError, IndexError, OverflowError):
            with pytest.raises(cupola.Error):
                function(cupola, *(operand[1] for operand in operands))
            return None
        got = function(cupola, *(operand[1] for operand in operands))
        if want is not None:
            self.pool.append((want if is_view else np.array(want, order="C"), got))
            assert (got.shape, got.dtype) == (want.shape, want.dtype)
        return self.pool[-1]

    def create(self, shape=None, dtype=None):
        if shape is None:
            shape = [self.random.choice(SIZES) for _ in range(self.random.choice([2, 1, 3, 2, 0]))]
        dtype = dtype or self.random.choice(TYPES)
        rng = np.random.default_rng(self.random.getrandbits(32))
        values = np.array(
            np.where(
                rng.random(shape) < 0.1,
                rng.choice(edge_values(dtype), shape),
                rng.integers(-9, 9, shape).astype(dtype),
            )
        )
        note(f"create {dtype} {shape}")
        return values, cupola.asarray(values)

    def alike(self, shape):
        """Something that broadcasts to a shape: if possible, a value that is already there."""
        fitting = [
            pair
            for pair in self.pool
            if pair[0].ndim <= len(shape)
            and all(size in (1, other) for size, other in zip(pair[0].shape[::-1], shape[::-1], strict=False))
        ]
        if fitting and self.random.random() < 0.7:
            return self.random.choice(fitting)
        return self.create([self.random.choice([size, size, 1]) for size in shape])

    def axis(self, values):
        return self.random.randrange(-values.ndim, values.ndim) if values.ndim else 0

    def key(self, shape):
        def part(size):
            if size and self.random.random() < 0.2:
                return self.random.randrange(-size, size)
            bound = lambda: self.random.choice([None, None, self.random.randint(-size - 1, size + 1)])  # noqa: E731
            return slice(bound(), bound(), self.random.choice([None, None, -1, 2, -3]))

        parts = [part(size) for size in shape[: self.random.randint(0, len(shape))]]
        if self.random.random() < 0.2:
            parts.insert(self.random.randint(0, len(parts)), None)
        return (*parts, ...)

    def view(self):
        x = self.pick()
        shape, key = x[0].shape, self.key(x[0].shape)
        order = self.random.sample(range(len(shape)), len(shape))
        cut = self.random.randint(0, len(shape))
        merged = self.random.choice([(math.prod(shape[:cut]), math.prod(shape[cut:])), shape[::-1], (-1,)])
        offset = self.random.randint(-2, 2)
        views = [
            lambda xp, a: a[key],
            lambda xp, a: a[key],
            lambda xp, a: xp.permute_dims(a, order),
            lambda xp, a: xp.reshape(a, merged),
            lambda xp, a: xp.broadcast_to(a, (3, *shape)) if len(shape) < 3 else xp.flip(a, axis=1),
            lambda xp, a: xp.diagonal(a, offset, -2, -1) if len(shape) > 1 else a[...],
        ]
        self.both(self.random.choice(views), x, is_view=True)

    def element(self):
        x = self.pick()
        unary, binary = self.random.choice(UNARY), self.random.choice(BINARY)
        number = self.random.choice([3, -1, 0.5, 0, True])
        dtype = self.random.choice([each for each in TYPES if x[0].dtype.kind != "f" or each.kind in "fb"])
        choice = self.random.randrange(6)
        if choice == 0:
            self.both(lambda xp, a: getattr(xp, unary)(a), x)
        elif choice == 1:
            self.both(lambda xp, a: getattr(xp, binary)(number, a), x)
        elif choice == 2:
            self.both(lambda xp, a: xp.astype(a, dtype), x)
        elif choice == 3:
            self.both(lambda xp, a, b: xp.where(b > 1, a, b), x, self.alike(x[0].shape))
        else:
            self.both(lambda xp, a, b: getattr(xp, binary)(a, b), x, self.alike(x[0].shape))

    @staticmethod
    def summable(xp, a):
        return (
            xp.astype(xp.floor(xp.clip(a, -8, 8)), np.float64 if a.dtype == np.float64 else np.float32)
            if a.dtype.name.startswith("float")
            else a
        )

    def reduce(self):
        x = self.pick()
        name, keepdims = self.random.choice(REDUCTIONS), self.random.random() < 0.5
        axis = self.axis(x[0]) if x[0].ndim and self.random.random() < 0.8 else None
        if not name.startswith("arg") and self.random.random() < 0.3:
            axis = tuple(self.random.sample(range(x[0].ndim), self.random.randint(0, x[0].ndim)))
        result = self.both(
            lambda xp, a: getattr(xp, name)(
                self.summable(xp, a) if name == "sum" else a, axis=axis, keepdims=keepdims
            ),
            x,
        )
        if result and keepdims:
            self.both(lambda xp, a, b: xp.maximum(a, b), x, result)

    def indices(self, size):
        values = np.array(
            [self.random.randrange(-size, size) for _ in range(self.random.choice([1, 4, 6]) if size else 0)],
            np.int32,
        )
        return values, cupola.asarray(values)

    def move(self):
        x = self.pick()
        if not x[0].ndim:
            return
        axis, shift = self.axis(x[0]), self.random.randint(-9, 9)
        moves = [
            lambda xp, a, i: xp.take(a, i, axis=axis),
            lambda xp, a, i: xp.roll(a, shift, axis=axis),
            lambda xp, a, i: xp.diff(a, axis=axis),
            lambda xp, a, i: xp.concat([a, xp.flip(a)], axis=axis),
            lambda xp, a, i: xp.concat([a, a, a], axis=axis)[1:],
            lambda xp, a, i: xp.cumulative_sum(self.summable(xp, a), axis=axis),
            lambda xp, a, i: (
                self.summable(xp, a) @ self.summable(xp, a).mT if a.ndim > 1 else xp.stack([a, a], axis=1)
            ),
        ]
        self.both(self.random.choice(moves), x, self.indices(x[0].shape[axis]))

    def write(self):
        x = self.random.choice(self.pool)
        key, choice = self.key(x[0].shape), self.random.randrange(5)
        if choice == 4 and x[0].ndim:
            picked = self.indices(x[0].shape[-1])
            value = self.create((*x[0].shape[:-1], len(picked[0])), x[0].dtype)
            self.both(lambda xp, a, i, b: a.__setitem__((..., i), b), x, picked, value)
        elif choice == 3:
            self.both(lambda xp, a: a.__setitem__(a > 2, 1), x)
        elif choice == 2:
            self.both(lambda xp, a: a.__setitem__(key, xp.flip(a[key])), x)
        elif (value := self.alike(x[0][key].shape))[0].dtype.kind != "f" or x[0].dtype.kind == "f":
            if choice == 1:
                self.both(lambda xp, a, b: [a[key].__iadd__(b), None][1], x, value)
            else:
                self.both(lambda xp, a, b: a.__setitem__(key, xp.maximum(b, b)), x, value)

    def several(self):
        cupola.eval(*(got for _, got in self.random.sample(self.pool, min(len(self.pool), 3))))

    def loop(self):
        """Two variables and a log, with a body that may have a branch."""
        x = self.pick()
        names = self.random.choices(["add", "subtract", "maximum", "minimum", "bitwise_xor"], k=3)
        shifts = self.random.random() < 0.3 and x[0].ndim > 0
        chance = self.random.choice([0, 0, 0.5])
        coins = [self.random.random() < chance for _ in range(self.random.choice([2, 9, 70, 200]))]

        def run(xp, start):
            a, b, log = xp.astype(start > 1, np.int32), xp.astype(start < 0, np.int32), []
            for step, coin in enumerate(coins):
                a = getattr(xp, names[coin])(a, xp.roll(b, 1, axis=0) if shifts else b)
                b = getattr(xp, names[2])(b * 3, a)
                log += [xp.sum(b)] if step % 50 == 0 else []
            return a, b, xp.stack(log)

        if x[0].ndim:
            self.pool += zip(run(np, x[0]), run(cupola, x[1]), strict=True)
            self.pool[-3:] = [(np.array(want, order="C"), got) for want, got in self.pool[-3:]]

    def check(self):
        want, got = self.random.choice(self.pool)
        assert_same(got, want)

    def run(self):
        self.pool.append(self.create())
        steps = [self.view] * 4 + [self.element] * 5 + [self.reduce, self.move, self.write] * 2
        steps += [self.check, self.several, self.loop]
        for _ in range(self.random.randint(4, 14)):
            step = self.random.choice(steps)
            step()
            note(f"{step.__name__}: {self.pool[-1][0].dtype} {self.pool[-1][0].shape}")
            if len(self.pool) > 4 or self.pool[-1][0].size > 50_000:
                self.pool.pop(
                    -1 if self.pool[-1][0].size > 50_000 else self.random.randrange(len(self.pool) - 1)
                )
        for want, got in reversed(self.pool):
            assert_same(got, want)


@pytest.mark.parametrize("mode", ["fused", "unfused", "planned_for_a_gpu"])
@settings(
    max_examples=EXAMPLES,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.randoms(use_true_random=True))
def test_a_program_gives_what_numpy_gives(mode, random):
    with (
        planned_for(1) if mode == "planned_for_a_gpu" else cupola.Context() as context,
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        context.fusion = mode != "unfused"
        Program(random).run()
