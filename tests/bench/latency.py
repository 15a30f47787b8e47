"""What a Python caller waits for on a GPU: each call, a first use, and a new process."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time

import cupy
import numpy as np
import torch
from array_libraries import Cupola, CuPy, PyTorch, with_caches_in

import cupola

SAXPY = """extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}"""
BATCH, ROUNDS = 200, 100

# Each prints the seconds of its first fused expression, and then the time at which it had the result.
FIRST_USE = """
import time, numpy as np
{start}
a = {make}(np.full(1 << 20, 0.25, np.float32){place}
chain = {wrap}(lambda a: xp.tanh(a * a + a) * 0.5 + a)
began = time.perf_counter()
value = float(chain(a)[7]) if xp.__name__ != "cupola" else float(chain(a).eval()[7])
print(time.perf_counter() - began, time.monotonic())
assert abs(value - (np.tanh(0.3125) * 0.5 + 0.25)) < 1e-6
"""
SCRIPTS = {
    "Cupola": FIRST_USE.format(start="import cupola as xp", make="xp.asarray", place=")", wrap=""),
    "CuPy": FIRST_USE.format(start="import cupy as xp", make="xp.asarray", place=")", wrap=""),
    "torch.compile": FIRST_USE.format(
        start="import torch as xp", make="xp.asarray", place=").cuda()", wrap="xp.compile"
    ),
}


def report(what, ours, peer, theirs):
    times = f"Cupola {ours * 1e6:11.2f} us, {peer} {theirs * 1e6:11.2f} us"
    print(f"{what:44} {times}: {theirs / ours:.2f}x the speed")


def compare_calls(what, calls, rounds=ROUNDS):
    """Cupola against the best of its peers, each to completion."""
    samples = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            for _ in range(BATCH):
                call()
            torch.cuda.synchronize()
            samples[name].append((time.perf_counter() - start) / BATCH)
    times = {name: statistics.median(each) for name, each in samples.items()}
    ours = times.pop("Cupola")
    peer = min(times, key=times.get)
    report(what, ours, peer, times[peer])


def statements(xp):
    """Each statement as a call, and the arrays that they write."""
    a, b, m = (xp.from_numpy(np.ones(shape)) for shape in (1000, 1000, (16, 16)))
    finish = xp.finish

    def stencil():
        b[1:-1] = 0.33 * (a[:-2] + a[1:-1] + a[2:])

    def update():
        m[3, :9] += 2.0 * m[4, :9]

    return {
        "m[3, :9]": lambda: m[3, :9],
        "a + b, evaluated": lambda: finish(a + b),
        "b[1:-1] = .33 * (a[:-2] + a[1:-1] + a[2:])": stencil,
        "m[3, :9] += 2. * m[4, :9]": update,
        "float(a[0])": lambda: float(a[0]),
    }, (b, m)


def calls():
    made = {xp.name: statements(xp) for xp in (Cupola, CuPy, PyTorch)}
    for what in made["Cupola"][0]:
        compare_calls(what, {name: calls[what] for name, (calls, _) in made.items()})
    for ours, theirs in zip(made["Cupola"][1], made["CuPy"][1], strict=True):
        assert ours.tolist() == theirs.tolist()

    x, y, their_x, their_y = (xp.asarray(np.ones(32, np.float32)) for xp in (cupola, cupola, cupy, cupy))
    kernel = cupola.default_context().compile(SAXPY).kernel("saxpy")
    their_kernel = cupy.RawKernel(SAXPY, "saxpy")
    a, n = np.float32(1), np.int32(32)
    launches = {
        "Cupola": lambda: kernel.launch(1, 32, 1.0, x, y, 32),
        "CuPy": lambda: their_kernel((1,), (32,), (a, their_x, their_y, n)),
    }
    compare_calls("launch, four arguments", launches)
    assert y.tolist() == their_y.tolist() == [BATCH * ROUNDS + 1] * 32


def new_process(library, folder):
    """The seconds of the first use, and from the process's start to its result."""
    started = time.monotonic()
    first_use, finished = map(
        float,
        subprocess.check_output([sys.executable, "-c", SCRIPTS[library]], env=with_caches_in(folder)).split(),
    )
    return first_use, finished - started


def processes():
    compileall.compile_dir(cupola.__path__[0], quiet=1)  # as pip does, and did for the peers
    cold = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            cold.append(new_process("Cupola", folder)[0])
    with tempfile.TemporaryDirectory() as folder:
        for peer in ("CuPy",) if "--quick" in sys.argv else ("CuPy", "torch.compile"):
            report(
                "first use of a fused expression, cold cache",
                statistics.median(cold),
                peer,
                new_process(peer, folder)[0],
            )
        new_process("Cupola", folder)
        ours, theirs = zip(
            *[[new_process(library, folder)[1] for library in ("Cupola", "CuPy")] for _ in range(3)],
            strict=True,
        )
        report(
            "process start to first result, warm cache",
            statistics.median(ours),
            "CuPy",
            statistics.median(theirs),
        )


if __name__ == "__main__":
    calls()
    processes()
