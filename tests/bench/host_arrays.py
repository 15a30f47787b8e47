"""Fused expressions on the host, against NumPy, at 2^24 elements."""

import statistics
import time

import numpy as np
from array_cases import CASES

import cupola

SHAPES = {"chain": [(2**24,)] * 3, "squared_distance": [(2**24,)] * 2, "softmax": [(4096, 4096)]}


def main():
    context = cupola.Context("host")
    print(f"{context.device.name}, {context.device.multiprocessor_count} threads")
    for case in (case for case in CASES if case.name in SHAPES):
        theirs = [
            np.random.default_rng(seed).random(shape, np.float32)
            for seed, shape in enumerate(SHAPES[case.name])
        ]
        ours = [cupola.asarray(each, device=context) for each in theirs]
        np.testing.assert_allclose(
            case.function(cupola, *ours).numpy(), case.function(np, *theirs), rtol=1e-5
        )
        samples = []
        for _ in range(15):
            start = time.perf_counter()
            case.function(cupola, *ours).eval()
            context.synchronize()
            middle = time.perf_counter()
            case.function(np, *theirs)
            samples.append((middle - start, time.perf_counter() - middle))
        cupolas, numpys = map(statistics.median, zip(*samples, strict=True))
        times = f"Cupola {cupolas * 1e3:7.2f} ms, NumPy {numpys * 1e3:7.2f} ms"
        print(f"{case.name:20} {times}: {numpys / cupolas:.1f}x the speed")


if __name__ == "__main__":
    main()
