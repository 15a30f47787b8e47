"""Fits a line to points that are spread over MPI's ranks, each of which has a device of its own.

mpiexec -n 2 python mpi.py [--cuda-aware]
"""

import argparse

import numpy as np
from mpi4py import MPI

import cupola

POINTS_PER_RANK = 100_000


def context_for_rank(world: MPI.Comm) -> cupola.Context:
    """The ranks of one machine take its GPUs in turn."""
    if not cupola.device_info().is_gpu:
        return cupola.Context("host")
    machine = world.Split_type(MPI.COMM_TYPE_SHARED)
    return cupola.Context(f"cuda:{machine.rank % cupola.device_count()}")


def sum_on_device(world: MPI.Comm, x: cupola.Array) -> cupola.Array:
    """For an MPI that is CUDA-aware. Any other would crash on a GPU's address."""
    # MPI shares memory between processes in ways that a pool's does not allow.
    plain = x.device.buffer(x.dtype, x.size, memory="plain")
    total = cupola.asarray(plain).reshape(x.shape)
    total[...] = x
    total.eval()
    x.device.synchronize()  # MPI knows of no streams
    world.Allreduce(MPI.IN_PLACE, total)
    return total


def sum_through_host(world: MPI.Comm, x: cupola.Array) -> cupola.Array:
    """For any MPI. An array on the host is ready when DLPack hands it over."""
    total = cupola.asarray(x, device="host", copy=True)
    world.Allreduce(MPI.IN_PLACE, total)
    return total.to_device(x.device)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda-aware", action="store_true", help="give MPI the device's own memory")
    sum_over_ranks = sum_on_device if parser.parse_args().cuda_aware else sum_through_host

    world = MPI.COMM_WORLD
    with context_for_rank(world) as context:
        first = world.rank * POINTS_PER_RANK
        x = (cupola.arange(first, first + POINTS_PER_RANK) + 0.5) / (world.size * POINTS_PER_RANK)
        y = x * x
        terms = cupola.stack([cupola.ones_like(x), x, x * x, y, x * y])
        n, sx, sxx, sy, sxy = sum_over_ranks(world, cupola.sum(terms, axis=1)).tolist()

    slope, intercept = np.linalg.solve([[sxx, sx], [sx, n]], [sxy, sy])
    reports = world.gather(f"rank {world.rank} on {context.device.id}: y = {slope:.4f} x {intercept:+.4f}")
    if world.rank == 0:
        print("\n".join(reports))  # the best line for x * x from 0 to 1 is x - 1/6


if __name__ == "__main__":
    main()
