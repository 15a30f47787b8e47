"""Checks rms_norm.cu on the host, tunes it on the default device, and writes rms_norm.cupola for that."""

from pathlib import Path

import numpy as np

import cupola

SOURCE = Path(__file__).with_name("rms_norm.cu")
EPSILON = 1e-5
rng = np.random.default_rng(1)


def random_arguments(rows: int, columns: int) -> tuple[cupola.Array, cupola.Array, cupola.Array, int, float]:
    x, weight = (
        cupola.asarray(rng.normal(size=shape), cupola.float32) for shape in [(rows, columns), columns]
    )
    return cupola.empty_like(x), x, weight, columns, EPSILON


with cupola.Context("host", check=True) as checking:
    arguments = random_arguments(3, 200)
    checking.compile_file(SOURCE).kernel("rms_norm").launch(3, 96, *arguments)
    y, x, weight = (array.numpy() for array in arguments[:3])
    np.testing.assert_allclose(y, x / np.sqrt(np.mean(x * x, 1, keepdims=True) + EPSILON) * weight, 1e-5)

context = cupola.default_context()
device = context.device
rows = 8192 if device.is_gpu else 16
tuned = context.tune(SOURCE, "rms_norm", rows, *random_arguments(rows, 4096), per_block=1)
target = f"sm_{device.compute_major}{device.compute_minor}" if device.is_gpu else "host"
tuned.bundle([target]).save("rms_norm.cupola")
print(f"rms_norm.cupola is for {target}, with blocks of {tuned.choice(rows).block[0]}")
