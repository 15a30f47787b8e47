"""What NumPy gives as a scalar acts as one. Each program runs with NumPy too."""

import numpy as np
import pytest

import cupola

SCALARS = {
    "element": lambda xp, a: a[0, 1],
    "element by arrays": lambda xp, a: a[xp.argmax(a[:, 0]), 1],
    "empty key": lambda xp, a: xp.ones(())[()],
    "sum": lambda xp, a: xp.sum(a),
    "method": lambda xp, a: a.max(),
    "operator": lambda xp, a: xp.ones(()) + 1,
    "function": lambda xp, a: xp.sqrt(xp.asarray(4.0)),
    "product": lambda xp, a: a[0] @ a[1],
    "take": lambda xp, a: xp.take(a, 2),
    "copy": lambda xp, a: a[0, 1].copy(),
    "cast": lambda xp, a: a[0, 1].astype(xp.float32),
}
ARRAYS = {
    "zeros": lambda xp, a: xp.zeros(()),
    "of a number": lambda xp, a: xp.asarray(1.0),
    "of a scalar": lambda xp, a: xp.asarray(a[0, 1]),
    "like a scalar": lambda xp, a: xp.ones_like(a[0, 1]),
    "ellipsis": lambda xp, a: a[0, 1, ...],
    "reshape": lambda xp, a: a[:1, :1].reshape(()),
    "copy": lambda xp, a: xp.zeros(()).copy(),
    "where": lambda xp, a: xp.where(a[0, 0] > 0, a[0, 1], a[1, 1]),
    "sum of rows": lambda xp, a: xp.sum(a, axis=0),
}


def agree(program):
    values = np.array([[1.0, 2, 3], [7, 5, 6], [4, 8, 9]])
    want = [np.asarray(each).tolist() for each in program(np, values.copy())]
    assert [each.tolist() for each in program(cupola, cupola.asarray(values))] == want


@pytest.mark.parametrize("make", [*SCALARS.values(), *ARRAYS.values()], ids=[*SCALARS, *ARRAYS])
def test_an_update_rebinds_a_scalar_and_writes_an_array(make):
    def program(xp, a):
        t, log = make(xp, a), []
        for v in range(3):
            t += v
            log.append(t)
        return [*log, a]

    agree(program)


def test_an_update_may_change_a_scalars_type_and_shape():
    def program(xp, a):
        count, total = xp.sum(a > 4), a[0, 0]
        count /= 2
        total += a[1]
        return count, total

    agree(program)


@pytest.mark.parametrize(
    "key",
    [lambda i: i, lambda i: (slice(None), i), lambda i: (i, None, slice(1, None)), lambda i: (i, i, ...)],
)
def test_an_integer_with_no_axes_gives_a_view(key):
    def program(xp, m):
        part = m[key(xp.argmax(m[:, 0]))]
        part += 100
        m[1, 1] = -1
        return m, part

    agree(program)


def test_in_a_capture_such_a_part_passes_an_update_on_and_refuses_other_writes(context):
    m, i = cupola.zeros((3, 2)), cupola.asarray(0)
    with context.stream().capture() as graph:
        row = m[i]
        row += 100
        m[i] += 1
        with pytest.raises(ValueError, match="read-only"):
            row[0] = 5
    for index in 2, 2, 1:
        i[...] = index
        graph.replay()
    assert m.tolist() == [[0, 0], [101, 101], [202, 202]]
