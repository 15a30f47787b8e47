"""The heat equation on a square whose edge is kept cold. Each rank has a band of its rows.

mpiexec -n 4 python heat.py
"""

from devices import context_for_rank
from mpi4py import MPI

import cupola

SIZE = 64
STEPS = 200


def main() -> None:
    with context_for_rank():
        world = cupola.Communicator.from_mpi(MPI.COMM_WORLD)
        first, last = (SIZE * rank // world.size for rank in (world.rank, world.rank + 1))
        # The band has a border: the square's edge, or a halo that repeats a neighbour's row.
        u = cupola.zeros((last - first + 2, SIZE + 2))
        u[1:-1, 1:-1] = cupola.arange(first, last)[:, None] + cupola.arange(SIZE) % 7
        # For each neighbour: its rank, the row that it needs, and the halo that it fills.
        sides = [(world.rank - 1, 1, 0), (world.rank + 1, -2, -1)]
        sides = [side for side in sides if 0 <= side[0] < world.size]

        @cupola.jit
        def step(u: cupola.Array) -> None:
            world.exchange(
                send=[(u[row], rank) for rank, row, _ in sides],
                receive=[(u[halo], rank) for rank, _, halo in sides],
            )
            u[1:-1, 1:-1] += 0.2 * (
                u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
            )

        for _ in range(STEPS):
            step(u)
        heat = world.all_reduce(u[1:-1].sum())
        peak = world.all_reduce(u[1:-1].max(), "max")
        if world.rank == 0:
            print(f"heat {heat.item():.6f}, peak {peak.item():.9f}")


if __name__ == "__main__":
    main()
