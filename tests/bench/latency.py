"""What a Python caller waits for on a GPU: each call, a first use, and a new process."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time

import cupy
import numpy as np

import cupola

SAXPY = """extern "C" __global__ void saxpy(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}"""
BATCH, ROUNDS = 200, 200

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
    print(f"{what:44} {times}: {ours / theirs:.2f}x the time")


def compare_calls(what, ours, theirs):
    samples = {ours: [], theirs: []}
    for _ in range(ROUNDS):
        for call, times in samples.items():
            start = time.perf_counter()
            for _ in range(BATCH):
                call()
            times.append((time.perf_counter() - start) / BATCH)
            cupy.cuda.Device().synchronize()
    report(what, statistics.median(samples[ours]), "CuPy", statistics.median(samples[theirs]))


def calls():
    ones = np.ones(32, np.float32)
    x, y, their_x, their_y = (
        cupola.asarray(ones),
        cupola.asarray(ones),
        cupy.asarray(ones),
        cupy.asarray(ones),
    )
    kernel, their_kernel = (
        cupola.default_context().compile(SAXPY).kernel("saxpy"),
        cupy.RawKernel(SAXPY, "saxpy"),
    )
    a, n = np.float32(1), np.int32(32)
    compare_calls(
        "launch, four arguments",
        lambda: kernel.launch(1, 32, 1.0, x, y, 32),
        lambda: their_kernel((1,), (32,), (a, their_x, their_y, n)),
    )
    compare_calls("x + y of 32 elements, evaluated", lambda: (x + y).eval(), lambda: their_x + their_y)
    assert (x + y).tolist() == (their_x + their_y).tolist() == [BATCH * ROUNDS + 2] * 32


def new_process(library, folder):
    """The seconds of the first use, and from the process's start to its result."""
    caches = {
        name: f"{folder}/{name}"
        for name in (
            "CUPOLA_CACHE_DIR",
            "CUPY_CACHE_DIR",
            "TORCHINDUCTOR_CACHE_DIR",
            "TRITON_CACHE_DIR",
            "CUDA_CACHE_PATH",
        )
    }
    started = time.monotonic()
    first_use, finished = map(
        float,
        subprocess.check_output([sys.executable, "-c", SCRIPTS[library]], env=os.environ | caches).split(),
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
