"""Times each array case in Cupola and in its peers on one GPU, checks the results, and prints the ratios."""

import argparse
import dataclasses
import json
import os
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

import torch
from array_cases import CASES, random_shapes
from array_libraries import PEERS, Compiled, Cupola, CuPy, PyTorch, release_memory

ROUNDS = 5
BATCH_SECONDS = 0.004


def make_operands(case, shapes):
    dtype = getattr(torch, case.dtype)
    if case.name == "take_rows":
        return [torch.rand(shapes[0], device="cuda"), torch.randint(shapes[1][0], shapes[1], device="cuda")]
    return [
        (torch.rand(shape, device="cuda") * (1 if dtype.is_floating_point else 256)).to(dtype)
        for shape in shapes
    ]


def make_call(case, library, tensors):
    operands = [library.from_torch(tensor) for tensor in tensors]
    function = library.prepare(lambda *given: case.function(library, *given))
    if case.steps == 1:
        return lambda: library.finish(function(*operands))

    def call():
        value = library.copy(operands[0])
        for _ in range(case.steps):
            value = function(value)
        return library.finish(value)

    return call


def check(case, library, got, want):
    if case.is_random:
        right = got.shape == want.shape and 0 <= got.min() <= got.max() < 1 and abs(got.mean() - 0.5) < 0.01
    elif case.name == "nearest":  # two centres may be equally near, but for rounding
        right = (got != want).float().mean() < 1e-4
    else:
        tolerance = {"bfloat16": 1e-2, "layer_norm": 5e-3}.get(case.name.removeprefix("matmul_"), 1e-4)
        right = (
            got.dtype == want.dtype
            and got.shape == want.shape
            and torch.allclose(got, want, tolerance, tolerance)
        )
    # A peer's long float sums may be too coarse for this test. That is noted, and does not count against it.
    if not right and library is Cupola:
        sys.exit(f"{case.name}: Cupola's result is wrong")
    if not right:
        print(f"note: {library.name} is inaccurate in {case.name}")


def seconds_each(call, count):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(count):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / count


def measure(case, size, shapes, libraries):
    tensors = make_operands(case, shapes)
    is_long_sum = case.name == "cumsum"
    want = make_call(case, PyTorch, [each.double() for each in tensors] if is_long_sum else tensors)()
    want = want.float() if is_long_sum else want
    calls, counts = {}, {}
    for library in libraries:
        if library is not CuPy or case.dtype != "bfloat16":
            call = calls[library.name] = make_call(case, library, tensors)
            check(case, library, library.to_torch(call()), want)
            counts[library.name] = 1 if case.steps > 1 else max(3, int(BATCH_SECONDS / seconds_each(call, 2)))
    samples = {name: [] for name in calls}
    for _ in range(ROUNDS if case.steps == 1 or shapes[0][0] < 1000 else 1):
        for name, call in calls.items():
            samples[name].append(seconds_each(call, counts[name]))
    moved = case.bytes_moved(shapes, want.numel(), tensors[0].element_size())
    return {
        "case": case.name,
        "size": size,
        "shape": shapes[0],
        "bytes": moved,
        "seconds": {name: statistics.median(times) for name, times in samples.items()},
    }


def copy_rate():
    source = torch.rand(2**28, device="cuda")
    target = torch.empty_like(source)
    return (
        2
        * source.nbytes
        / statistics.median(seconds_each(lambda: target.copy_(source), 10) for _ in range(ROUNDS))
    )


def judge(case, row, rate):
    ours = row["seconds"]["Cupola"]
    peers = [
        seconds
        for name, seconds in row["seconds"].items()
        if name == "PyTorch" or (name != "Cupola" and "matmul" not in case.name)
    ]
    row["ratio"], row["of_copy"] = min(peers, default=ours) / ours, row["bytes"] / ours / rate
    if row["size"] == "usual":
        row["met"] = row["of_copy"] >= 0.95 or (
            row["ratio"] >= case.target and row["of_copy"] >= case.copy_target
        )
    else:
        row["met"] = row["of_copy"] >= 0.95 or row["ratio"] >= 0.9


def fill_compile_cache(arguments):
    """torch.compile takes seconds for each case, so several processes do that first, and share its cache."""
    count = max(min((os.cpu_count() or 1) - 4, torch.cuda.mem_get_info()[0] // (6 << 30)), 1)
    environment = os.environ | {"TORCHINDUCTOR_COMPILE_THREADS": "1"}
    for worker in [
        subprocess.Popen(
            [sys.executable, __file__, *arguments, "--compile", str(index), str(count)], env=environment
        )
        for index in range(count)
    ]:
        worker.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help='a regular expression for "CASE SIZE"')
    parser.add_argument("--peers", nargs="*", default=[peer.name for peer in PEERS])
    parser.add_argument("--json", type=Path, help="where to write the figures")
    parser.add_argument(
        "--sweep", type=int, default=0, help="so many random shapes for each schedule instead"
    )
    parser.add_argument("--compile", type=int, nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    listed = ((case, *variant) for case in CASES for variant in case.variants())
    chosen = [
        (case, size, shapes)
        for case, size, shapes in (random_shapes(options.sweep) if options.sweep else listed)
        if re.search(options.only, f"{case.name} {size}")
    ]
    if options.compile:
        for case, _, shapes in chosen[options.compile[0] :: options.compile[1]]:
            make_call(dataclasses.replace(case, steps=1), Compiled, make_operands(case, shapes))()
            torch.cuda.empty_cache()
        return
    libraries = [Cupola, *(peer for peer in PEERS if peer.name in options.peers)]
    if Compiled in libraries:
        fill_compile_cache(["--only", options.only, "--sweep", str(options.sweep)])

    rate, rows = copy_rate(), []
    print(f"{torch.cuda.get_device_name()}: a copy moves {rate / 1e9:.0f} GB/s. Times are in microseconds.")
    print(f"{'':44}", *(f"{library.name:>13}" for library in libraries), " of best  of copy")
    for case, size, shapes in chosen:
        rows.append(row := measure(case, size, shapes, libraries))
        judge(case, row, rate)
        times = (f"{row['seconds'].get(library.name, float('nan')) * 1e6:13.1f}" for library in libraries)
        print(
            f"{case.name + ' ' + 'x'.join(map(str, shapes[0])):44}",
            *times,
            f"{row['ratio']:7.2f}x {row['of_copy']:8.0%}",
            "" if row["met"] else "missed",
            flush=True,
        )
        if options.json:
            options.json.write_text(
                json.dumps({"device": torch.cuda.get_device_name(), "copy_rate": rate, "rows": rows})
            )
        release_memory()
    for peer in libraries[1:]:
        ratios = [
            row["seconds"][peer.name] / row["seconds"]["Cupola"]
            for row in rows
            if row["size"] in ("usual", "random") and peer.name in row["seconds"]
        ] or [1]
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"against {peer.name}: the geometric mean is {mean:.2f}x, and the median {median:.2f}x")


if __name__ == "__main__":
    main()
