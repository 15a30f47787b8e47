"""NumPy's generators: the right distributions, and the same numbers from the same seed."""

import pickle

import numpy as np
import pytest

import cupola

COUNT = 40_000


def assert_shares(drawn, want):
    """Each count is within five standard deviations."""
    counts, want = np.bincount(np.ravel(drawn), minlength=len(want)), np.asarray(want)
    assert np.all(abs(counts - want * counts.sum()) <= 5 * np.sqrt(counts.sum() * want * (1 - want)))


def test_a_seed_fixes_a_sequence_of_different_draws():
    first, second = cupola.random.default_rng(5), cupola.random.default_rng(5)
    draws = [first.random(4).tolist(), first.random(4).tolist()]
    assert draws[0] == second.random(4).tolist() and draws[0] != draws[1]
    assert draws[1] == pickle.loads(pickle.dumps(second)).random(4).tolist()
    assert draws[0] != cupola.random.default_rng(6).random(4).tolist()


def test_the_older_functions_share_one_seed():
    def draws():
        older = cupola.random
        return [
            each.tolist() for each in (older.rand(2, 1), older.randn(), older.randint(9**9), older.normal(2))
        ]

    cupola.random.seed(1)
    first = draws()
    cupola.random.seed(1)
    assert draws() == first
    cupola.random.seed()
    assert all(own != other for own, other in zip(draws(), first, strict=True))


def test_uniform_and_normal_take_a_shape_or_numpys_arguments():
    assert cupola.random.normal(3).shape == cupola.random.normal(0, 1, 3).shape == (3,)
    assert cupola.random.uniform(size=(2, 1)).shape == cupola.random.uniform(shape=(2, 1)).shape == (2, 1)
    assert abs(float(cupola.random.normal(50.0)) - 50) < 9


def test_floats_have_their_distributions():
    rng = cupola.random.default_rng(0)
    assert_shares(np.digitize(rng.uniform(-1, 3, COUNT).numpy(), [-1, 0, 2, 3]), [0, 0.25, 0.5, 0.25, 0])
    assert_shares(np.digitize(rng.normal(1, 2, COUNT).numpy(), [-1, 1, 5]), [0.1587, 0.3413, 0.4772, 0.0228])
    assert_shares(np.digitize(rng.exponential(2, COUNT).numpy(), [0, 2]), [0, 1 - 1 / np.e, 1 / np.e])


def test_integers_are_equally_likely_in_any_range():
    rng = cupola.random.default_rng(1)
    assert_shares(rng.integers(-2, 2, COUNT, endpoint=True).numpy() + 2, [0.2] * 5)
    assert_shares(
        (rng.integers(3 * 2**62, size=COUNT, dtype="uint64").numpy() >> 62).astype(int), [1 / 3] * 3
    )


def test_choices_follow_their_probabilities():
    rng = cupola.random.default_rng(2)
    assert_shares(rng.choice(4, COUNT, p=[0.1, 0, 0.6, 0.3]).numpy(), [0.1, 0, 0.6, 0.3])
    assert_shares([int(rng.choice(3, 2, False, [0.5, 0.4, 0.1])[0]) for _ in range(300)], [0.5, 0.4, 0.1])


def test_a_permutation_has_each_line_once():
    rng, x = cupola.random.default_rng(3), cupola.arange(40).reshape(20, 2)
    rng.shuffle(x)
    assert sorted(x.tolist()) == np.arange(40).reshape(20, 2).tolist() != x.tolist()
    assert sorted(rng.permutation(20).tolist()) == list(range(20))


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.integers(3, 3),
        lambda rng: rng.integers(0, 300, dtype="uint8"),
        lambda rng: rng.choice(3, 4, replace=False),
        lambda rng: rng.choice(2, p=[0.5, 0.6]),
        lambda rng: rng.choice(3, 3, False, [0.5, 0.5, 0]),
        lambda rng: rng.normal(0, -1),
        lambda rng: rng.uniform([0, 1], 2, 3),
    ],
)
def test_a_draw_that_numpy_refuses_is_refused(call):
    for module in np, cupola:
        with pytest.raises(ValueError):
            call(module.random.default_rng(0))


def test_under_jit_a_generator_goes_on_unless_the_function_seeds_it():
    def calls(make):
        outer = cupola.random.default_rng(4)
        function = cupola.jit(lambda: make(outer).random(2))
        return [tuple(function().tolist()) for _ in range(3)]

    assert len(set(calls(lambda outer: outer))) == 3
    assert calls(lambda outer: outer) == calls(lambda outer: outer)
    assert set(calls(lambda outer: cupola.random.default_rng(4))) == {
        tuple(cupola.random.default_rng(4).random(2).tolist())
    }
