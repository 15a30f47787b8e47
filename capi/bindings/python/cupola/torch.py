"""A kernel as a custom operation of PyTorch.

    @cupola.torch.operation(SOURCE, "scale(y, x, factor, n)")
    def scale(x, factor):
        n = x.numel()
        return cupola.Launch((n + 255) // 256, 256, y=cupola.Output(x.shape, x.dtype), n=n)

CPU tensors run on the host.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import torch

from cupola import _types
from cupola._context import Context
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._kernel import Kernel
from cupola._library import api
from cupola._operation import Binding, Code, Launch, Plan, Source, backward_of, missing_gradient
from cupola._stream import Stream

__all__ = ["Operation", "operation"]

_BY_KIND = {"b": "bool", "i": "SymInt", "u": "SymInt", "f": "float"}
_BY_ANNOTATION = {"bool": "bool", "int": "SymInt", "float": "float"}
# The widest alignment that a kernel's pointer usually asks for.
_VECTOR_BYTES = 16


def _schema(binding: Binding) -> str:
    def type_of(name: str) -> str:
        if (param := binding.params.get(name)) is None:  # only the function uses it
            annotation = binding.function_signature.parameters[name].annotation
            return _BY_ANNOTATION.get(getattr(annotation, "__name__", annotation), "Tensor")
        if param.kind == "pointer":
            return f"Tensor(a{binding.changed.index(name)}!)" if name in binding.changed else "Tensor"
        if param.kind != "scalar" or param.dtype is None:
            raise TypeMismatchError(
                f"PyTorch cannot pass {name}, a {param.text}; give it in the cupola.Launch"
            )
        return _BY_KIND[param.dtype.kind]

    inputs = ", ".join(f"{type_of(name)} {name}" for name in binding.inputs)
    results = ", ".join("Tensor" for _ in binding.outputs)
    return f"({inputs}) -> " + (results if len(binding.outputs) == 1 else f"({results})")


@functools.cache
def _element_type(dtype: Any) -> _types.DType:
    return _types.dtype(str(dtype).removeprefix("torch."))


@functools.lru_cache(maxsize=256)
def _wrapped(context: Context, native: int) -> Stream:
    return context.wrap_stream(native)


def _is_plain(tensors: Sequence[Any]) -> bool:
    """Whether nothing would record or transform the call, so that it can skip the dispatcher."""
    tracks_gradients = torch.is_grad_enabled()
    for each in tensors:
        if not (each.is_cuda or each.is_cpu) or (tracks_gradients and each.requires_grad):
            return False
        if each.is_conj() or each.is_neg() or type(each) not in (torch.Tensor, torch.nn.Parameter):
            return False
    return not (
        torch.overrides.has_torch_function(tensors)
        or torch._C._len_torch_dispatch_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
    )


class Operation:
    """Call it as a function. `operation` makes one."""

    def __init__(self, binding: Binding, name: str | None) -> None:
        self._binding = binding
        self._checked: set[tuple[Any, ...]] = set()
        plan = binding.plan
        self.name = name or "cupola::" + re.sub(r"\W", "_", f"{plan.__module__}.{plan.__qualname__}").lstrip(
            "_"
        )
        """As in "cupola::models_scale". It must be the only operation of that name."""
        self.custom_op = torch.library.custom_op(
            self.name, self._run, mutates_args=binding.changed, schema=_schema(binding)
        )
        """What `torch.library.custom_op` gave, for `torch.library.opcheck` and further registrations."""
        self.custom_op.register_fake(self._describe)
        functools.update_wrapper(self, plan, updated=())

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Gives the output, a tuple of several, or None."""
        inputs = self._binding.bind(args, keywords)
        if torch.compiler.is_compiling() or not _is_plain([x for x in inputs if isinstance(x, torch.Tensor)]):
            return self.custom_op(*inputs)
        results = self._run(*inputs)
        for name in self._binding.changed:
            torch.autograd.graph.increment_version(inputs[self._binding.inputs.index(name)])
        return results

    def backward(self, call: str, *, name: str | None = None) -> Callable[[Plan], "Operation"]:
        """A decorator that gives it a gradient, from another kernel of the same source.

        That function may take this one's inputs and outputs by their names, and `grad_y` for an output `y`.
        Its outputs are named `grad_x` for an input `x`.
        """

        def decorate(plan: Plan) -> Operation:
            gradient = Operation(backward_of(self._binding, call, plan), name or f"{self.name}_backward")
            self._register_autograd(gradient)
            return gradient

        return decorate

    def _register_autograd(self, gradient: "Operation") -> None:
        forward, backward = self._binding, gradient._binding

        def keep(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
            outputs = output if isinstance(output, tuple) else (output,)
            known = zip(forward.inputs + forward.outputs, inputs + outputs, strict=True)
            kept = {name: value for name, value in known if name in backward.inputs}
            ctx.tensor_names = [name for name in kept if isinstance(kept[name], torch.Tensor)]
            ctx.save_for_backward(*(kept.pop(name) for name in ctx.tensor_names))
            ctx.numbers = kept

        def differentiate(ctx: Any, *grads: Any) -> tuple[Any, ...]:
            known = ctx.numbers | dict(zip(ctx.tensor_names, ctx.saved_tensors, strict=True))
            known |= {f"grad_{name}": grad for name, grad in zip(forward.outputs, grads, strict=True)}
            found = backward.outputs_by_name(gradient(*(known[name] for name in backward.inputs)))
            for name, is_needed in zip(forward.inputs, ctx.needs_input_grad, strict=True):
                if is_needed and f"grad_{name}" not in found:
                    raise missing_gradient(forward, name)
            return tuple(found.get(f"grad_{name}") for name in forward.inputs)

        self.custom_op.register_autograd(differentiate, setup_context=keep)

    def _allocate(self, inputs: Sequence[Any]) -> tuple[Launch, Any, dict[str, Any]]:
        devices = {each.device for each in inputs if isinstance(each, torch.Tensor)}
        if len(devices) != 1:
            found = ", ".join(sorted(map(str, devices))) or "it has no tensor"
            raise InvalidValueError(f"{self.name} needs tensors on one device: {found}")
        device, launch = devices.pop(), self._binding.launch_for(inputs)
        outputs = {}
        for name in self._binding.outputs:
            output = launch.values[name]
            make = torch.zeros if output.zeroed else torch.empty
            outputs[name] = make(output.shape, dtype=output.dtype, device=device)
        return launch, device, outputs

    @staticmethod
    def _results(outputs: dict[str, Any]) -> Any:
        results = tuple(outputs.values())
        return results[0] if len(results) == 1 else results or None

    def _describe(self, *inputs: Any) -> Any:
        return self._results(self._allocate(inputs)[2])

    def _run(self, *inputs: Any) -> Any:
        binding = self._binding
        launch, device, outputs = self._allocate(inputs)
        if device.type not in ("cpu", "cuda"):
            raise InvalidValueError(f"{self.name} runs on a CPU or a CUDA GPU, and not on {device}")
        is_gpu = device.type == "cuda"
        kernel, grid, block, shared_bytes = binding.shape_on(str(device) if is_gpu else "host", launch)
        values = dict(zip(binding.inputs, inputs, strict=True)) | launch.values | outputs
        tensors = self._contiguous_tensors(values, device)
        values |= self._pointers(kernel, values, tensors)
        context = kernel.context
        stream = _wrapped(context, torch.cuda.current_stream(device).cuda_stream if is_gpu else 0)
        kernel.launch(
            grid, block, *[values[name] for name in binding.names], shared_bytes=shared_bytes, stream=stream
        )
        if not is_gpu:
            stream.synchronize()
        return self._results(outputs)

    def _contiguous_tensors(self, values: dict[str, Any], device: Any) -> dict[str, Any]:
        tensors = {}
        for name in self._binding.names:
            if isinstance(value := values[name], torch.Tensor):
                if value.device != device:
                    raise InvalidValueError(f"{self.name}: {name} is on {value.device}, and not on {device}")
                if name in self._binding.changed and not value.is_contiguous():
                    raise InvalidValueError(f"{self.name} changes {name} in place, so it must be contiguous")
                tensors[name] = value.contiguous()
        return tensors

    def _pointers(self, kernel: Kernel, values: dict[str, Any], tensors: dict[str, Any]) -> dict[str, Any]:
        """Plain addresses, whose types are checked once. A buffer costs more, and is checked in full."""
        context, addresses = kernel.context, {name: each.data_ptr() for name, each in tensors.items()}
        if context.is_checking or any(address % _VECTOR_BYTES for address in addresses.values()):
            return {
                name: context.wrap_buffer(addresses[name], _element_type(each.dtype), each.numel())
                for name, each in tensors.items()
            }
        if (kinds := (kernel, *tensors, *(each.dtype for each in tensors.values()))) not in self._checked:
            self._binding.check(
                kernel, values, {name: _element_type(each.dtype) for name, each in tensors.items()}
            )
            self._checked.add(kinds)
        return {name: api.words_arg(api.ARG_ADDRESS, address, 0) for name, address in addresses.items()}


def operation(
    source: Source, call: str, *, name: str | None = None, check: bool = False, **options: Any
) -> Callable[[Plan], Operation]:
    """A decorator that makes an operation of a kernel.

    `source` is the text, or the `Path` of a source or a bundle. `call` is the kernel with a name for each
    parameter, as in "scale(y, x, n)". The function takes those that are inputs, and returns a `cupola.Launch`
    with the others. It may look only at shapes and types. An input that is not a pointer to `const` is
    changed in place. `check` turns the checking mode on, and `options` are those of `Context.compile`.
    """
    return lambda plan: Operation(Binding(Code(source, check, options), call, plan), name)
