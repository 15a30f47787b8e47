"""Runs a line of NumPy as it is, and with only the import changed, and compares the two."""

import ast
import io

import numpy as np
import pytest

import cupola

_rng = np.random.default_rng(3)
INPUTS = {
    "v": np.array([0.5, -1.25, 3.0, 0.0, 3.0, -7.5]),
    "w": _rng.uniform(0.5, 2, 6),
    "gaps": np.array([[1.0, np.nan, -2.0, 8.0], [np.nan, 4.0, 0.25, 6.0], [3.0, 5.0, np.nan, np.nan]]),
    "odd": np.array([np.nan, -np.inf, -0.0, 2.5, np.inf, np.nan]),
    "m": _rng.normal(size=(3, 4)),
    "sq": _rng.normal(size=(4, 4)),
    "t": _rng.normal(size=(2, 3, 4)),
    "f": _rng.normal(size=6).astype(np.float32),
    "i": np.array([3, 0, 3, 1, 5, 1]),
    "k": np.array([[2, 7, 1, 7], [0, -3, 4, 4], [2, 7, 1, 7]], np.int32),
    "z": _rng.normal(size=6) + 1j * _rng.normal(size=6),
    "c": (_rng.normal(size=(4, 4)) + 1j * _rng.normal(size=(4, 4))).astype(np.complex64),
}


def run(line, module):
    """The value of its last statement."""
    *statements, last = ast.parse(line).body
    used = {node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)}
    names = {name: module.array(values) for name, values in INPUTS.items() if name in used}
    names |= {"np": module, "numpy": np, "io": io}
    exec(compile(ast.Module(statements, []), line, "exec"), names)
    return eval(compile(ast.Expression(last.value), line, "eval"), names)


def arrays_in(result):
    if isinstance(result, tuple | list):
        return [array for part in result for array in arrays_in(part)]
    return [result] if isinstance(result, cupola.Array) else []


def assert_agrees(got, want):
    if isinstance(want, tuple | list):
        assert isinstance(got, tuple if isinstance(want, tuple) else list)
        for own, numpys in zip(got, want, strict=True):
            assert_agrees(own, numpys)
    elif isinstance(got, cupola.Array) or isinstance(want, np.ndarray):
        want = np.asarray(want)
        assert isinstance(got, cupola.Array)
        assert (got.shape, got.dtype.name) == (want.shape, want.dtype.name)
        slack = 300 * np.finfo(want.dtype).eps if want.dtype.kind in "fc" else 0
        if slack:
            np.testing.assert_allclose(got.numpy(), want, rtol=slack, atol=slack)
        else:
            np.testing.assert_array_equal(got.numpy(), want)
    else:
        assert got == want


def check(line):
    """A line that NumPy refuses must raise the same built-in kind of error."""
    try:
        want = run(line, np)
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        assert line.endswith("# refused"), error
        kinds = [
            kind for kind in (TypeError, ValueError, IndexError, OverflowError) if isinstance(error, kind)
        ]
        with pytest.raises(tuple(kinds)) as caught:
            [array.numpy() for array in arrays_in(run(line, cupola))]
        assert isinstance(caught.value, cupola.Error)
        return
    assert not line.endswith("# refused")
    got = run(line, cupola)
    cupola.eval(*arrays_in(got))
    assert_agrees(got, want)


def each_line(text):
    return pytest.mark.parametrize("line", text.strip().splitlines())
