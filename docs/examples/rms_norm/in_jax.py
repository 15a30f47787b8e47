"""rms_norm.cu as an operation of JAX, checked against the same in JAX's own operations."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

import cupola.jax

SOURCE = Path(__file__).with_name("rms_norm.cu")


@cupola.jax.operation(SOURCE, "rms_norm(y, x, weight, columns, epsilon)")
def rms_norm(x: jax.Array, weight: jax.Array, epsilon: float = 1e-5) -> cupola.Launch:
    rows, columns = x.shape
    return cupola.Launch(rows, 256, y=cupola.Output(x.shape, x.dtype), columns=columns)


@rms_norm.backward("rms_norm_backward(grad_x, grad_weight, grad_y, x, weight, columns, epsilon)")
def rms_norm_backward(grad_y: jax.Array, x: jax.Array, weight: jax.Array, epsilon: float) -> cupola.Launch:
    rows, columns = x.shape
    grad_x, grad_weight = cupola.Output(x.shape, x.dtype), cupola.Output(weight.shape, x.dtype, zeroed=True)
    return cupola.Launch(rows, 256, grad_x=grad_x, grad_weight=grad_weight, columns=columns)


def plain(x: jax.Array, weight: jax.Array) -> jax.Array:
    return x * jax.lax.rsqrt(jnp.mean(x * x, 1, keepdims=True) + 1e-5) * weight


def main() -> None:
    rng = np.random.default_rng(1)
    x, weight, grad_y = (jnp.asarray(rng.normal(size=shape), float) for shape in [(9, 300), 300, (9, 300)])
    ours, theirs = (jax.vjp(jax.jit(function), x, weight) for function in (rms_norm, plain))
    for got, want in zip([ours[0], *ours[1](grad_y)], [theirs[0], *theirs[1](grad_y)], strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5)
    print(f"the values and the gradients match on {jax.default_backend()}")


if __name__ == "__main__":
    main()
