"""rms_norm.cu as an operation of PyTorch, checked against PyTorch's own."""

from pathlib import Path

import torch

import cupola.torch

SOURCE = Path(__file__).with_name("rms_norm.cu")


@cupola.torch.operation(SOURCE, "rms_norm(y, x, weight, columns, epsilon)")
def rms_norm(x: torch.Tensor, weight: torch.Tensor, epsilon: float = 1e-5) -> cupola.Launch:
    rows, columns = x.shape
    return cupola.Launch(rows, 256, y=cupola.Output(x.shape, x.dtype), columns=columns)


@rms_norm.backward("rms_norm_backward(grad_x, grad_weight, grad_y, x, weight, columns, epsilon)")
def rms_norm_backward(
    grad_y: torch.Tensor, x: torch.Tensor, weight: torch.Tensor, epsilon: float
) -> cupola.Launch:
    rows, columns = x.shape
    grad_x, grad_weight = cupola.Output(x.shape, x.dtype), cupola.Output(weight.shape, x.dtype, zeroed=True)
    return cupola.Launch(rows, 256, grad_x=grad_x, grad_weight=grad_weight, columns=columns)


def main() -> None:
    torch.manual_seed(1)
    device = "cuda" if cupola.default_context().device.is_gpu else "cpu"
    inputs = [torch.randn(shape, device=device, requires_grad=True) for shape in [(9, 300), 300]]
    ours, theirs = rms_norm(*inputs), torch.nn.functional.rms_norm(inputs[0], (300,), inputs[1], 1e-5)
    grad_y = torch.randn_like(ours)
    torch.testing.assert_close(*([y, *torch.autograd.grad(y, inputs, grad_y)] for y in (ours, theirs)))
    print(f"the values and the gradients match on {device}")


if __name__ == "__main__":
    main()
