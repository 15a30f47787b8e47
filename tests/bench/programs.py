"""Times whole programs in Cupola and in its peers on one GPU, checks the results, and prints the ratios."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from array_libraries import Cupola, CuPy, PyTorch, release_memory, with_caches_in
from program_cases import PROGRAMS

import cupola

ROUNDS = 5


def plain(step, first):
    return step


def jitted(step, first):
    return cupola.jit(step)


def compiled_in_a_graph(step, first):
    """PyTorch at its best: the compiled step updates a fixed state in place, as one CUDA graph."""
    fixed = [PyTorch.from_numpy(each) for each in first]

    @torch.compile(dynamic=False, fullgraph=True)
    def in_place(*arrays):
        for old, new in zip(arrays, step(*arrays), strict=True):
            if new is not old:
                old.copy_(new)

    in_place(*fixed)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        in_place(*fixed)

    def replay(*arrays):
        if arrays[0] is not fixed[0]:
            for old, new in zip(fixed, arrays, strict=True):
                old.copy_(new)
        graph.replay()
        return fixed

    replay.step = step  # which owns the weights that the graph reads
    return replay


WAYS = {
    "Cupola": (Cupola, plain),
    "cupola.jit": (Cupola, jitted),
    "PyTorch": (PyTorch, plain),
    "CuPy": (CuPy, plain),
    "torch.compile": (PyTorch, compiled_in_a_graph),
}


def make_run(program, way):
    """Gives a function that runs the whole program, and returns its seconds and its last state."""
    xp, wrap = WAYS[way]
    step, first = program.make(xp, np.random.default_rng(1))
    step = wrap(step, first)

    def run():
        state = [xp.from_numpy(each) for each in first]
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(program.steps):
            state = step(*state)
        xp.finish_all(*state)
        torch.cuda.synchronize()
        return time.perf_counter() - start, [xp.to_torch(each).double() for each in state]

    return run


def measure(name, ways):
    program = PROGRAMS[name]
    runs = {way: make_run(program, way) for way in ways}
    wanted = (runs.get("PyTorch") or make_run(program, "PyTorch"))()[1]
    for way, run in runs.items():
        for got, want in zip(run()[1], wanted, strict=True):
            if not (got - want).norm() <= program.tolerance * want.norm():
                sys.exit(f"{name}: the result of {way} is wrong")
    samples = [{way: run()[0] for way, run in runs.items()} for _ in range(ROUNDS)]
    return {way: statistics.median(sample[way] for sample in samples) for way in ways}


def first_run(name, way, environment=None):
    command = [sys.executable, __file__, "--first-run", name, way]
    return float(subprocess.check_output(command, env=environment))


def cold_first_run(name, way):
    with tempfile.TemporaryDirectory() as folder:
        return first_run(name, way, with_caches_in(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", default=list(PROGRAMS), choices=PROGRAMS)
    parser.add_argument("--ways", nargs="*", default=list(WAYS), choices=WAYS)
    parser.add_argument("--json", type=Path, help="where to write the figures")
    parser.add_argument("--first-run", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.first_run:
        print(make_run(PROGRAMS[options.first_run[0]], options.first_run[1])()[0])
        return

    # A first run is bound by one core's compiling, so the programs go side by side. The last of these only
    # fills the cache of torch.compile, which takes up to a minute for a program.
    with ThreadPoolExecutor() as pool:
        cold = {
            way: dict(
                zip(options.only, pool.map(cold_first_run, options.only, [way] * len(PROGRAMS)), strict=True)
            )
            for way in ("Cupola", "CuPy")
            if way in options.ways
        }
        if "torch.compile" in options.ways:
            list(pool.map(first_run, options.only, ["torch.compile"] * len(PROGRAMS)))

    print(f"{torch.cuda.get_device_name()}. Times are in milliseconds.")
    print(f"{'':20}", *(f"{title:>14}" for title in [*options.ways, *(f"first, {way}" for way in cold)]))
    rows = []
    for name in options.only:
        seconds, first = measure(name, options.ways), {way: times[name] for way, times in cold.items()}
        rows.append({"program": name, "seconds": seconds, "first_run": first})
        print(
            f"{name:20}",
            *(f"{each * 1e3:14.1f}" for each in [*seconds.values(), *first.values()]),
            flush=True,
        )
        release_memory()
        if options.json:
            options.json.write_text(json.dumps({"device": torch.cuda.get_device_name(), "rows": rows}))


if __name__ == "__main__":
    main()
