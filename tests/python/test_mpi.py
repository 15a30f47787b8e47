"""The MPI example, with two ranks on this machine."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs/examples/mpi.py"
# Of MPICH's launchers, this one opens no port. The variables keep its transports off the network too.
MPIEXEC = Path(sys.executable).with_name("mpiexec.gforker")
LOCAL_ONLY = {"UCX_TLS": "self,sm", "UCX_NET_DEVICES": "lo", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}


@pytest.mark.parametrize("options", [[], ["--cuda-aware"]], ids=["through the host", "in place"])
def test_two_ranks_agree_on_the_line(options, context):
    if not (MPIEXEC.exists() and importlib.util.find_spec("mpi4py")):
        pytest.skip("pip's mpich and mpi4py are not installed")
    if options and context.device.is_gpu:
        pytest.skip("pip's mpich is not CUDA-aware")
    result = subprocess.run(
        [MPIEXEC, "-n", "2", sys.executable, EXAMPLE, *options],
        env=os.environ | LOCAL_ONLY | {"MPIEXEC_TIMEOUT": "300"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    # Least squares for x * x on [0, 1] gives x - 1/6. Neither rank's half gives that alone.
    reports = [line.split(": ") for line in result.stdout.splitlines()]
    assert [(who[:6], line) for who, line in reports] == [
        (f"rank {rank}", "y = 1.0000 x -0.1667") for rank in range(2)
    ]
