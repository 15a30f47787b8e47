"""Trains a small network to fit a sine. Each rank has all the weights, and an equal share of the points.

mpiexec -n 4 python training.py
"""

from devices import context_for_rank
from mpi4py import MPI

import cupola

POINTS_PER_STEP = 240
HIDDEN = 16
STEPS = 300
RATE = 0.05


def main() -> None:
    with context_for_rank():
        world = cupola.Communicator.from_mpi(MPI.COMM_WORLD)
        x = cupola.linspace(-2, 2, POINTS_PER_STEP).reshape(world.size, -1, 1)[world.rank]
        y = cupola.sin(2 * x)
        # Its rows are the first layer's weights and biases, and the second layer's weights.
        weights = world.broadcast(cupola.sin(cupola.arange(3.0 * HIDDEN) + world.rank).reshape(3, HIDDEN))

        @cupola.jit
        def step(weights: cupola.Array) -> cupola.Array:
            hidden = cupola.tanh(x * weights[0] + weights[1])
            error = (hidden * weights[2]).sum(axis=1, keepdims=True) - y
            back = error * weights[2] * (1 - hidden * hidden)
            gradient = cupola.stack([back * x, back, error * hidden]).mean(axis=1)
            weights -= RATE * world.all_reduce(gradient, "mean")
            return (error * error).mean()

        losses = world.all_reduce(cupola.stack([step(weights) for _ in range(STEPS)]), "mean")
        if world.rank == 0:
            print(f"first loss {losses[0].item():.9f}, last loss {losses[-1].item():.9f}")


if __name__ == "__main__":
    main()
