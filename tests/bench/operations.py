"""An eager call of a PyTorch operation, against the same kernel through CuPy in `torch.library.custom_op`."""

from functools import cache, partial

import cupy
import numpy as np
import torch
from latency import compare_calls

import cupola.torch

SOURCE = """extern "C" __global__ void scale(float* y, const float* x, float factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * factor;
}"""


@cupola.torch.operation(SOURCE, "scale(y, x, factor, n)")
def ours(x, factor):
    n = x.numel()
    return cupola.Launch((n + 255) // 256, 256, y=cupola.Output(x.shape, x.dtype), n=n)


@ours.backward("scale(grad_x, grad_y, factor, n)")
def ours_backward(grad_y, factor):
    n = grad_y.numel()
    return cupola.Launch((n + 255) // 256, 256, grad_x=cupola.Output(grad_y.shape, grad_y.dtype), n=n)


their_kernel = cupy.RawKernel(SOURCE, "scale")
their_stream = cache(cupy.cuda.ExternalStream)


# It passes plain addresses, which is CuPy's quickest way, and checks no type.
@torch.library.custom_op("bench::scale", mutates_args=())
def theirs(x: torch.Tensor, factor: float) -> torch.Tensor:
    x, n = x.contiguous(), x.numel()
    y = torch.empty_like(x)
    with their_stream(torch.cuda.current_stream().cuda_stream):
        their_kernel(
            ((n + 255) // 256,), (256,), (y.data_ptr(), x.data_ptr(), np.float32(factor), np.int32(n))
        )
    return y


theirs.register_autograd(
    lambda ctx, grad: (theirs(grad, ctx.factor), None),
    setup_context=lambda ctx, inputs, output: setattr(ctx, "factor", inputs[1]),
)


def main():
    print(torch.cuda.get_device_name())
    x = torch.arange(1000.0, device="cuda")
    tracked, ones = x.clone().requires_grad_(), torch.ones_like(x)

    def gradient(scale):
        return torch.autograd.grad(scale(tracked, 2.5), tracked, ones)[0]

    for what, call, expected, rounds in [
        ("an operation, with no gradient", lambda scale: scale(x, 2.5), x * 2.5, 100),
        ("an operation that autograd records", lambda scale: scale(tracked, 2.5), x * 2.5, 100),
        ("the same, and its gradient", gradient, ones * 2.5, 10),
    ]:
        assert torch.equal(call(ours), expected) and torch.equal(call(theirs), expected), what
        compare_calls(what, {"Cupola": partial(call, ours), "CuPy": partial(call, theirs)}, rounds)


if __name__ == "__main__":
    main()
