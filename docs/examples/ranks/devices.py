"""Gives each of MPI's ranks a device."""

from mpi4py import MPI

import cupola


def context_for_rank() -> cupola.Context:
    """The ranks of one machine take its GPUs in turn."""
    if not cupola.device_info().is_gpu:
        return cupola.Context("host")
    machine = MPI.COMM_WORLD.Split_type(MPI.COMM_TYPE_SHARED)
    return cupola.Context(f"cuda:{machine.rank % cupola.device_count()}")
