"""Several ranks on this machine: over MPI on the host, and over NCCL on a GPU, which they share."""

import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import rank_cases
from runner.jobs import LOCAL_ONLY

import cupola

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
# Of MPICH's launchers, this one opens no port.
MPIEXEC = shutil.which("mpiexec.gforker", path=f"{Path(sys.executable).parent}:{os.environ['PATH']}")
# NCCL lets two ranks share a GPU if it takes them for different machines.
AS_OWN_MACHINE = ["sh", "-c", 'NCCL_HOSTID="rank$PMI_RANK" exec "$@"', "sh"]


@functools.cache
def launch(ranks, *command):
    if not (MPIEXEC and importlib.util.find_spec("mpi4py")):
        pytest.skip("pip's mpich and mpi4py are not installed")
    if ranks > 2 and cupola.device_info().is_gpu:
        pytest.skip("two ranks are enough for one GPU, where they take turns")
    return subprocess.run(
        [MPIEXEC, "-n", str(ranks), *AS_OWN_MACHINE, *command],
        env=os.environ | LOCAL_ONLY | {"MPIEXEC_TIMEOUT": "600"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def output(ranks, *command):
    result = launch(ranks, *command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def example(name, ranks):
    text = output(ranks, sys.executable, ROOT / "docs/examples/ranks" / name)
    return [float(number) for number in re.findall(r"\d+\.\d+", text)]


@pytest.mark.parametrize("name", rank_cases.CASES)
@pytest.mark.parametrize("ranks", [2, 4])
def test_ranks_agree_with_numpy(ranks, name):
    result = launch(ranks, sys.executable, rank_cases.__file__, "run_cases")
    assert f"passed {name}\n" in result.stdout and result.returncode == 0, result.stderr


def test_a_rank_that_ends_still_takes_part_in_what_it_queued():
    assert output(2, sys.executable, rank_cases.__file__, "leave_without_reading") == "[2.0]\n"


def test_a_rank_that_stays_away_gives_an_error_after_the_timeout():
    result = launch(2, sys.executable, rank_cases.__file__, "stay_away")
    assert "has faulted: rank 0's all_reduce timed out after" in result.stdout, result.stderr
    assert "making the communicator timed out after 0.2 s" in result.stdout, result.stderr


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_the_heat_example_gives_numpys_result(ranks):
    u = np.pad(np.arange(64.0)[:, None] + np.arange(64) % 7, 1)
    for _ in range(200):
        u[1:-1, 1:-1] += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1])
    assert example("heat.py", ranks) == pytest.approx([u.sum(), u.max()], rel=1e-9)


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_the_training_example_gives_numpys_result(ranks):
    x = np.linspace(-2, 2, 240)
    first, bias, second = np.sin(np.arange(48.0)).reshape(3, 16)
    losses = []
    for _ in range(300):
        hidden = np.tanh(np.outer(x, first) + bias)
        error = hidden @ second - np.sin(2 * x)
        back = np.outer(error, second) * (1 - hidden**2)
        first, bias, second = np.array([first, bias, second]) - 0.05 / 240 * np.array(
            [x @ back, back.sum(0), error @ hidden]
        )
        losses.append(np.mean(error**2))
    assert losses[-1] < losses[0] / 10
    assert example("training.py", ranks) == pytest.approx([losses[0], losses[-1]], rel=1e-6)


@pytest.mark.parametrize("abi", ["mpi", "mpi_abi"])
def test_cpp_has_each_collective_with_either_abi(host, abi, tmp_path):
    prefix, library = Path(sys.prefix), Path(os.environ["CUPOLA_LIBRARY"])
    if not (prefix / f"include/{abi}.h").exists():
        pytest.skip("pip's mpich is not installed")
    program = tmp_path / "ranks"
    flags = ["-std=c++17", f"-DMPI_HEADER=<{abi}.h>", "-I", ROOT / "include", "-I", prefix / "include"]
    libraries = [library, prefix / f"lib/lib{abi}.so", f"-Wl,-rpath,{library.parent}:{prefix}/lib"]
    subprocess.run(["c++", *flags, HERE / "ranks.cpp", *libraries, "-o", program], check=True)
    # The ranks hold (1, 2) and (11, 12), and the second one prints.
    of_arrays = ["12 14", "1 2 11 12", "24", "1 2", "2 12"]
    of_slices = ["1 2 11 12", "14 12 2 12", "14 12 11 12"]
    assert [line.strip() for line in output(2, program).splitlines()] == of_arrays + of_slices
    assert "MPI_THREAD_MULTIPLE" in output(1, program, "single")


def test_a_communicator_says_what_it_lacks(host):
    with pytest.raises(cupola.TypeMismatchError, match="of mpi4py"):
        cupola.Communicator.from_mpi(0)
    with pytest.raises(cupola.UnsupportedError, match="from MPI"):
        cupola.Communicator.from_id(bytes(128), 0, 1)
    with pytest.raises(cupola.InvalidValueError, match="has 128 bytes, not 3"):
        cupola.Communicator.from_id(b"abc", 0, 1)
    with pytest.raises(cupola.InvalidValueError, match="GPU of its own, which host is not"):
        cupola.Communicator.create_all(["host"])


def test_one_process_has_a_rank_for_each_gpu(gpu):
    (world,) = cupola.Communicator.create_all([gpu])
    assert (world.rank, world.size, world.all_gather([1.5]).tolist()) == (0, 1, [[1.5]])
    alone = cupola.Communicator.from_id(cupola.Communicator.create_id(), 0, 1)
    assert alone.all_reduce([2]).tolist() == [2]
