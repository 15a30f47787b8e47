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
from torch import Tensor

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
_PLAIN_TENSORS = (Tensor, torch.nn.Parameter)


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


@functools.cache
def _id_of(device: Any) -> str:
    if device.type not in ("cpu", "cuda"):
        raise InvalidValueError(f"a kernel runs on a CPU or a CUDA GPU, and not on {device}")
    return "host" if device.type == "cpu" else str(device)


def _as_buffer(context: Context, value: Any) -> Any:
    if not isinstance(value, Tensor):
        return value
    return context.wrap_buffer(value.data_ptr(), _element_type(value.dtype), value.numel())


def _is_plain(inputs: tuple[Any, ...]) -> bool:
    """Whether nothing would record or transform the call, so that it can skip the dispatcher."""
    for each in inputs:
        if not isinstance(each, Tensor):
            continue
        if type(each) not in _PLAIN_TENSORS or (each.requires_grad and torch.is_grad_enabled()):
            return False
        if not (each.is_cuda or each.is_cpu) or each.is_conj() or each.is_neg():
            return False
    return not (
        torch.overrides.has_torch_function(inputs)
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
        if torch.compiler.is_compiling() or not _is_plain(inputs):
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
            ctx.tensor_names = [name for name in kept if isinstance(kept[name], Tensor)]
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

    def _device_of(self, inputs: Sequence[Any]) -> Any:
        for each in inputs:
            if isinstance(each, Tensor):
                return each.device
        raise InvalidValueError(f"{self.name} needs a tensor among its inputs, which says where it runs")

    def _allocate(self, launch: Launch, device: Any, values: dict[str, Any]) -> Any:
        """Adds the outputs to `values`, and gives them as a call does."""
        results = []
        for name in self._binding.outputs:
            output = launch.values[name]
            make = torch.zeros if output.zeroed else torch.empty
            # PyTorch reads a shape three times as fast when it is a keyword.
            values[name] = tensor = make(size=output.shape, dtype=output.dtype, device=device)
            results.append(tensor)
        return results[0] if len(results) == 1 else tuple(results) or None

    def _describe(self, *inputs: Any) -> Any:
        return self._allocate(self._binding.launch_for(inputs), self._device_of(inputs), {})

    def _run(self, *inputs: Any) -> Any:
        binding, device = self._binding, self._device_of(inputs)
        launch, device_id = binding.launch_for(inputs), _id_of(device)
        kernel, grid, block, shared_bytes = binding.shape_on(device_id, launch)
        values = launch.values.copy()
        for at, name in enumerate(binding.inputs):
            values[name] = inputs[at]
        results = self._allocate(launch, device, values)
        args = self._arguments(kernel, device, values)
        is_gpu = device_id != "host"
        stream = _wrapped(kernel.context, torch._C._cuda_getCurrentRawStream(device.index) if is_gpu else 0)
        kernel.launch(grid, block, *args, shared_bytes=shared_bytes, stream=stream)
        if not is_gpu:
            stream.synchronize()
        return results

    def _arguments(self, kernel: Kernel, device: Any, values: dict[str, Any]) -> list[Any]:
        """A tensor goes as a plain address, once its kind is checked. `values` keeps any copy of it alive."""
        args, address_bits = [], 0
        kinds: tuple[Any, ...] = (kernel,)
        for name in self._binding.names:
            if isinstance(value := values[name], Tensor):
                if not value.is_contiguous():
                    if name in self._binding.changed:
                        raise InvalidValueError(
                            f"{self.name} changes {name} in place, so it must be contiguous"
                        )
                    value = values[name] = value.contiguous()
                kinds += name, value.dtype, value.device
                address_bits |= (address := value.data_ptr())
                value = api.words_arg(api.ARG_ADDRESS, address, 0)
            args.append(value)
        if kinds not in self._checked:
            self._check(kernel, device, values)
            self._checked.add(kinds)
        # A buffer costs more, but its bounds and its alignment are checked too.
        if kernel.context.is_checking or address_bits % _VECTOR_BYTES:
            return [_as_buffer(kernel.context, values[name]) for name in self._binding.names]
        return args

    def _check(self, kernel: Kernel, device: Any, values: dict[str, Any]) -> None:
        tensors = {name: values[name] for name in self._binding.names if isinstance(values[name], Tensor)}
        for name, each in tensors.items():
            if each.device != device:
                raise InvalidValueError(f"{self.name}: {name} is on {each.device}, and not on {device}")
        self._binding.check(kernel, values, {name: _element_type(x.dtype) for name, x in tensors.items()})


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
