"""Times sorting, masks, tallies, transforms and factorizations against CuPy and PyTorch on one GPU."""

import argparse
import json
import re
import statistics
import sys
from pathlib import Path

import cupy
import torch
from array_libraries import Cupola, CuPy, PyTorch, release_memory
from arrays import BATCH_SECONDS, ROUNDS, copy_rate, seconds_each

import cupola

LARGE, SMALL = 2**26, 10_000
TARGET = 0.9


def floats(*shape, dtype=torch.float32):
    return [torch.rand(shape, device="cuda", dtype=dtype)]


def integers(count, limit, dtype=torch.int64):
    return [torch.randint(limit, (count,), device="cuda", dtype=dtype)]


def masked(count):
    return [*floats(count), floats(count)[0] < 0.5]


def definite(*shape):
    (root,) = floats(*shape, dtype=torch.float64)
    return [root @ root.mT + shape[-1] * torch.eye(shape[-1], device="cuda")]


def top_50(xp, x):
    if xp is cupy:
        return xp.take_along_axis(x, xp.argsort(x)[..., :-51:-1], -1)
    return (torch.topk if xp is torch else cupola.top_k)(x, 50).values


def histogram(xp, x):
    return torch.histc(x, 256, 0, 1) if xp is torch else xp.histogram(x, 256, (0, 1))[0]


def scatter_add(xp, target, places, values):
    target = target * 0
    target.index_add_(0, places, values) if xp is torch else xp.add.at(target, places, values)
    return target


def repeatable_scatter_add(xp, target, places, values):
    """This is how PyTorch adds floats in a fixed order. CuPy cannot, and so is no peer here."""
    if xp is torch:
        return (target * 0).index_put_((places,), values, accumulate=True)
    return scatter_add(xp, target, places, values)


def scattered(count, targets):
    return [*floats(targets), *integers(count, targets), *floats(count)]


def eigh(xp, x):
    values, vectors = xp.linalg.eigh(x)
    return values, abs(vectors[..., -1])


def svd(xp, x):
    u, values, vh = xp.linalg.svd(x, full_matrices=False)
    return values, abs(u[..., 0]), abs(vh[..., 0, :])


SCATTERS = [(2**24, 64), (2**24, 2**22), (SMALL, 64), (SMALL, 2**20)]
MATRICES = [(64, 64), (2048, 2048), (1000, 16, 16)]
# Each function, what makes its operands, and the arguments of that for each row.
CASES = {
    "sort": (
        lambda xp, x: xp.sort(x).values if xp is torch else xp.sort(x),
        floats,
        [(LARGE,), (2**20,), (SMALL,), (2**18, 32), (2**14, 1000), (64, 256)],
    ),
    "argsort": (
        lambda xp, x: xp.argsort(x, **{"stable": True} if xp is torch else {}),
        floats,
        [(LARGE,), (SMALL,)],
    ),
    "top_k": (top_50, floats, [(LARGE,), (256, 50_257), (SMALL,)]),
    "unique": (lambda xp, x: xp.unique(x), lambda n: integers(n, n // 4, torch.int32), [(LARGE,), (SMALL,)]),
    "nonzero": (lambda xp, _, mask: xp.where(mask), masked, [(LARGE,), (SMALL,)]),
    "mask": (lambda xp, x, mask: x[mask], masked, [(LARGE,), (SMALL,)]),
    "histogram": (histogram, floats, [(LARGE,), (SMALL,)]),
    "scatter_add": (scatter_add, scattered, SCATTERS),
    "scatter_add_repeatable": (repeatable_scatter_add, scattered, SCATTERS),
    "fft": (
        lambda xp, x: xp.fft.fft(x),
        lambda *shape: floats(*shape, dtype=torch.complex64),
        [(2**24,), (4096, 4096), (1024,)],
    ),
    "rfft2": (lambda xp, x: xp.fft.rfft2(x), floats, [(4096, 4096), (64, 64)]),
    "solve": (
        lambda xp, a, b: xp.linalg.solve(a, b),
        lambda *shape: [*definite(*shape), *floats(*shape[:-1], 4, dtype=torch.float64)],
        MATRICES,
    ),
    "cholesky": (lambda xp, x: xp.linalg.cholesky(x), definite, MATRICES),
    "eigh": (eigh, definite, MATRICES),
    "svd": (svd, floats, [(64, 64), (512, 512), (2048, 2048), (4096, 256), (1000, 16, 16)]),
    "complex": (
        lambda xp, a, b: a * xp.conj(b) + 1j,
        lambda n: [*floats(n, dtype=torch.complex64), *floats(n, dtype=torch.complex64)],
        [(LARGE,)],
    ),
}
MODULES = {Cupola: cupola, CuPy: cupy, PyTorch: torch}


def make_call(function, library, tensors):
    operands = [library.from_torch(tensor) for tensor in tensors]

    def call():
        results = function(MODULES[library], *operands)
        results = results if isinstance(results, tuple) else (results,)
        if library is Cupola:
            cupola.eval(*results)
        return results

    return call


def measure(name, function, tensors):
    calls = {library: make_call(function, library, tensors) for library in MODULES}
    for got, want in zip(calls[Cupola](), calls[PyTorch](), strict=True):
        got = Cupola.to_torch(got.copy())
        slack = 1e-3 if want.is_floating_point() or want.is_complex() else 0
        if got.shape != want.shape or not (got - want).abs().max() <= slack * want.abs().max():
            sys.exit(f"{name}: Cupola's result is wrong")
    calls[CuPy]()
    counts = {library: max(1, int(BATCH_SECONDS / seconds_each(call, 1))) for library, call in calls.items()}
    samples = {library.name: [] for library in calls}
    for _ in range(ROUNDS if min(counts.values()) > 1 else 3):
        for library, call in calls.items():
            samples[library.name].append(seconds_each(call, counts[library]))
    return {library: statistics.median(times) for library, times in samples.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--json", type=Path, help="where to write the figures")
    options = parser.parse_args()
    rate, rows = copy_rate(), []
    print(f"{torch.cuda.get_device_name()}. Times are in microseconds.")
    print(f"{'':40}", *(f"{library.name:>11}" for library in MODULES), " of best")
    for name, (function, make, sizes) in CASES.items():
        for size in sizes if re.search(options.only, name) else []:
            tensors = make(*size)
            seconds = measure(name, function, tensors)
            peers = ["PyTorch"] if function is repeatable_scatter_add else ["CuPy", "PyTorch"]
            ratio = min(seconds[peer] for peer in peers) / seconds["Cupola"]
            rows.append({"case": name, "shape": size, "seconds": seconds, "ratio": ratio})
            of_copy = f"{3 * tensors[0].nbytes / seconds['Cupola'] / rate:.0%} of a copy" * (
                name == "complex"
            )
            times = (f"{each * 1e6:11.1f}" for each in seconds.values())
            title = f"{name} {'x'.join(map(str, size))}"
            print(f"{title:40}", *times, f"{ratio:7.2f}x", "missed" * (ratio < TARGET), of_copy, flush=True)
            release_memory()
    if options.json:
        options.json.write_text(json.dumps({"device": torch.cuda.get_device_name(), "rows": rows}))


if __name__ == "__main__":
    main()
