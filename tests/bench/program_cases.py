"""Whole programs in plain array operations, which every library runs through its own `xp`.

Each makes its data, and gives a step and the first state. A step takes the state and returns the next one.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from array_cases import neighbours, softmax


def weights(xp, random, *shape):
    return xp.from_numpy(random.standard_normal(shape, np.float32) * np.float32(shape[0] ** -0.5))


def decoding(xp, random, layers=12, heads=12, depth=64, context=256, words=32_000):
    """A transformer of 12 layers writes its likeliest next token, with a cache of keys and values."""
    width = heads * depth
    table, places = weights(xp, random, width, words), weights(xp, random, context, width)
    embedding = weights(xp, random, words, width)
    shapes = [
        (width, 3 * width),
        (width, width),
        (width, 4 * width),
        (4 * width,),
        (4 * width, width),
        (width,),
    ]
    blocks = [[weights(xp, random, *shape) for shape in shapes] for _ in range(layers)]
    positions = xp.from_numpy(np.arange(context))

    def norm(x):
        centred = x - xp.mean(x, axis=-1, keepdims=True)
        return centred / xp.sqrt(xp.mean(centred * centred, axis=-1, keepdims=True) + 1e-5)

    def step(token, position, *caches):
        x = embedding[token] + places[position]
        for (qkv, out, up, up_bias, down, down_bias), keys, values in zip(
            blocks, caches[::2], caches[1::2], strict=True
        ):
            parts = (norm(x) @ qkv).reshape(3, heads, 1, depth)
            keys[:, position], values[:, position] = parts[1], parts[2]
            scores = parts[0] @ xp.permute(keys, (0, 2, 1)) * depth**-0.5
            attention = softmax(xp, xp.where(positions <= position, scores, -1e30))
            x = x + (attention @ values).reshape(1, width) @ out
            h = norm(x) @ up + up_bias
            x = x + 0.5 * h * (1 + xp.tanh(0.7978846 * (h + 0.044715 * h**3))) @ down + down_bias
        return xp.argmax(norm(x) @ table, axis=-1), position + 1, *caches

    caches = [np.zeros((heads, context, depth), np.float32) for _ in range(2 * layers)]
    return step, [np.array([1]), np.array([0]), *caches]


def conjugate_gradients(xp, random, side=1024):
    """Poisson's equation, with a small shift, on a periodic grid in f64."""

    def step(x, r, p, norm):
        product = 4.001 * p - xp.roll(p, 1, 0) - xp.roll(p, -1, 0) - xp.roll(p, 1, 1) - xp.roll(p, -1, 1)
        alpha = norm / xp.sum(p * product)
        x = x + alpha * p
        r = r - alpha * product
        next_norm = xp.sum(r * r)
        return x, r, r + next_norm / norm * p, next_norm

    b = random.standard_normal((side, side))
    return step, [np.zeros_like(b), b, b, np.asarray(np.sum(b * b))]


def training(xp, random, batch=256, sizes=(784, 512, 256, 10)):
    """Adam on a network of three layers, with the gradients written out."""
    inputs = xp.from_numpy(random.standard_normal((batch, sizes[0]), np.float32))
    labels = xp.from_numpy(np.eye(sizes[-1], dtype=np.float32)[random.integers(sizes[-1], size=batch)])

    def step(count, *state):
        w1, b1, w2, b2, w3, b3 = parameters = state[:6]
        h1 = xp.tanh(inputs @ w1 + b1)
        h2 = xp.tanh(h1 @ w2 + b2)
        d3 = (softmax(xp, h2 @ w3 + b3) - labels) / batch
        d2 = d3 @ w3.T * (1 - h2 * h2)
        d1 = d2 @ w2.T * (1 - h1 * h1)
        gradients = [g for h, d in ((inputs, d1), (h1, d2), (h2, d3)) for g in (h.T @ d, xp.sum(d, axis=0))]
        count = count + 1
        means = [0.9 * m + 0.1 * g for m, g in zip(state[6:12], gradients, strict=True)]
        squares = [0.999 * v + 0.001 * g * g for v, g in zip(state[12:], gradients, strict=True)]
        rate = 1e-4 * xp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        updated = [
            p - rate * m / (xp.sqrt(v) + 1e-8) for p, m, v in zip(parameters, means, squares, strict=True)
        ]
        return count, *updated, *means, *squares

    shapes = [shape for pair in itertools.pairwise(sizes) for shape in (pair, pair[1:])]
    first = [random.standard_normal(shape, np.float32) * np.float32(shape[0] ** -0.5) for shape in shapes]
    return step, [np.zeros((), np.float32), *first, *(np.zeros_like(each) for each in first + first)]


def flow(xp, random, side=512, sweeps=20):
    """A cavity under a moving lid, as vorticity and a stream function, updated in place."""
    h, viscosity = 1 / side, 0.002
    dt = 0.2 * h * h / viscosity

    def slopes(f):
        return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h), (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)

    def step(psi, omega):
        for _ in range(sweeps):
            psi[1:-1, 1:-1] = 0.25 * (neighbours(psi) + h * h * omega[1:-1, 1:-1])
        omega[0] = -2 / h**2 * psi[1]
        omega[-1] = -2 / h**2 * psi[-2] - 2 / h
        omega[:, 0] = -2 / h**2 * psi[:, 1]
        omega[:, -1] = -2 / h**2 * psi[:, -2]
        (psi_x, psi_y), (omega_x, omega_y) = slopes(psi), slopes(omega)
        diffusion = viscosity * (neighbours(omega) - 4 * omega[1:-1, 1:-1]) / h**2
        omega[1:-1, 1:-1] += dt * (diffusion - psi_y * omega_x + psi_x * omega_y)
        return psi, omega

    return step, [np.zeros((side, side)), np.zeros((side, side))]


def monte_carlo(xp, random, paths=2**20, dates=32):
    """The price of an Asian option. Each step adds the mean payoff of new paths."""
    dt, rate, volatility = 1 / dates, 0.05, 0.2

    def step(total):
        price, average = 100.0, 0.0
        for _ in range(dates):
            price = price * xp.exp((rate - volatility**2 / 2) * dt + volatility * dt**0.5 * xp.normal(paths))
            average = average + price / dates
        return (total + xp.mean(xp.where(average > 100, average - 100, 0.0)),)

    return step, [np.zeros((), np.float32)]


@dataclass
class Program:
    make: Callable
    steps: int
    tolerance: float  # of each final array's distance from PyTorch's, over its length


PROGRAMS = {
    "decoding": Program(decoding, 64, 1e-3),
    "conjugate gradients": Program(conjugate_gradients, 300, 1e-6),
    "training": Program(training, 100, 1e-2),
    "flow": Program(flow, 100, 1e-9),
    "Monte Carlo": Program(monte_carlo, 10, 5e-3),
}
