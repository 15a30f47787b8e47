"""Runs montgomery.cu in the field of the curve secp256k1, and checks it against Python's own integers."""

import random
from pathlib import Path

import cupola

PRIME, RADIX, COUNT = 2**256 - 2**32 - 977, 2**256, 1000


def as_words(numbers: list[int]) -> cupola.Array:
    return cupola.frombuffer(b"".join(number.to_bytes(32, "little") for number in numbers), cupola.uint32)


random.seed(1)
a, b = ([PRIME - 1, edge, *(random.randrange(PRIME) for _ in range(COUNT - 2))] for edge in (0, 1))

context = cupola.default_context()
multiply = context.compile_file(Path(__file__).with_suffix(".cu")).kernel("multiply")
out = cupola.empty(8 * COUNT, cupola.uint32)
multiply.launch(
    -(-COUNT // 128), 128, out, as_words(a), as_words(b), as_words([PRIME]), pow(-PRIME, -1, 2**32), COUNT
)

wanted = [x * y * pow(RADIX, -1, PRIME) % PRIME for x, y in zip(a, b, strict=True)]
assert out.tobytes() == as_words(wanted).tobytes()
print(f"{COUNT} products are right on {context.device.id}")
