"""A kernel as an operation of JAX, through its foreign function interface.

    @cupola.jax.operation(SOURCE, "scale(y, x, factor, n)")
    def scale(x, factor):
        return cupola.Launch((x.size + 255) // 256, 256, y=cupola.Output(x.shape, x.dtype), n=x.size)

The function runs when JAX traces. A compiled call runs no Python. On JAX's CPU, the kernel runs on the host.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from cupola import _types
from cupola._errors import TypeMismatchError
from cupola._kernel import Kernel, three_sizes
from cupola._library import api
from cupola._operation import Binding, Code, Launch, Plan, Source, backward_of, missing_gradient

__all__ = ["Operation", "operation"]

_TARGET = "cupola_launch"
# Where a parameter comes from, as in native/xla.cpp.
_BYTES, _OPERAND, _RESULT = range(3)
_loaded: list[Code] = []

jax.ffi.register_ffi_target(_TARGET, api.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(_TARGET, api.xla_handler(True), platform="CUDA")


def _devices_for(arrays: Sequence[Any]) -> list[str]:
    """Those of the arrays' platform. An array that is being traced has JAX's default one."""
    placed = [device for x in arrays if not isinstance(x, jax.core.Tracer) for device in x.devices()]
    chosen = placed[0] if placed else jax.config.jax_default_device or jax.devices()[0]
    platform = getattr(chosen, "platform", chosen)
    if platform == "cpu":
        return ["host"]
    return [f"cuda:{device.local_hardware_id}" for device in jax.local_devices(backend=platform)]


def _element_type(dtype: Any) -> _types.DType:
    return _types.dtype(np.dtype(dtype).name)


class Operation:
    """Call it as a function, under `jit`, `grad` and `vmap` too. `operation` makes one."""

    def __init__(self, binding: Binding) -> None:
        self._binding = binding
        self._gradient: Operation | None = None
        functools.update_wrapper(self, binding.plan, updated=())

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Gives the outputs, and then new values for the inputs that the kernel changes. One comes alone."""
        binding = self._binding
        numbers = dict(zip(binding.inputs, binding.bind(args, keywords), strict=True))
        arrays = {
            name: jnp.asarray(numbers.pop(name))
            for name in binding.inputs
            if self._is_array(name, numbers[name])
        }
        results = self._with_gradient(numbers)(arrays)
        return results[0] if len(results) == 1 else tuple(results)

    def backward(self, call: str) -> Callable[[Plan], "Operation"]:
        """A decorator that gives it a gradient, from another kernel of the same source.

        That function may take this one's inputs and outputs by their names, and `grad_y` for an output `y`.
        Its outputs are named `grad_x` for an input `x`.
        """

        def decorate(plan: Plan) -> Operation:
            self._gradient = Operation(backward_of(self._binding, call, plan))
            return self._gradient

        return decorate

    def _is_array(self, name: str, value: Any) -> bool:
        if (param := self._binding.params.get(name)) is None:
            return isinstance(value, jax.Array | np.ndarray)
        if param.kind != "pointer" and isinstance(value, jax.Array):
            raise TypeMismatchError(
                f"{name} is a {param.text}, so it must be a Python number, and static under jit. "
                "For an array, make it a pointer in the kernel"
            )
        return param.kind == "pointer"

    def _with_gradient(self, numbers: dict[str, Any]) -> Callable[[dict[str, Any]], list[Any]]:
        forward, gradient = self._binding, self._gradient
        backward = gradient._binding if gradient is not None else None

        def keep(given: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
            for name, each in given.items():
                if each.perturbed and (backward is None or f"grad_{name}" not in backward.outputs):
                    raise missing_gradient(forward, name)
            arrays = {name: each.value for name, each in given.items()}
            results = self._call(arrays, numbers)
            known = arrays | dict(zip(forward.outputs, results, strict=False))
            # The others are there as None, since each needs a gradient.
            return results, {
                name: x if backward and name in backward.inputs else None for name, x in known.items()
            }

        def differentiate(kept: dict[str, Any], grads: list[Any]) -> tuple[dict[str, Any]]:
            assert gradient is not None and backward is not None
            known = numbers | kept
            for name, grad in zip(forward.outputs, grads, strict=True):
                is_zero = isinstance(grad, jax.custom_derivatives.SymbolicZero)
                known[f"grad_{name}"] = jnp.zeros(grad.shape, grad.dtype) if is_zero else grad
            found = backward.outputs_by_name(gradient(*(known[name] for name in backward.inputs)))
            return ({name: found.get(f"grad_{name}") for name in kept if name in forward.inputs},)

        function = jax.custom_vjp(lambda arrays: self._call(arrays, numbers))
        function.defvjp(keep, differentiate, symbolic_zeros=True)
        return function

    def _call(self, arrays: dict[str, Any], numbers: dict[str, Any]) -> list[Any]:
        binding = self._binding
        launch = binding.launch_for([(arrays | numbers)[name] for name in binding.inputs])
        values = arrays | numbers | launch.values
        operands = {name: values[name] for name in binding.names if isinstance(values[name], jax.Array)}
        results = {
            name: jax.ShapeDtypeStruct(
                tuple(values[name].shape), jax.dtypes.canonicalize_dtype(values[name].dtype)
            )
            for name in binding.outputs + binding.changed
        }
        # Such a result starts as an operand, whose memory it takes.
        operands |= {name: jnp.zeros_like(results[name]) for name in binding.outputs if values[name].zeroed}
        aliases = {at: list(results).index(name) for at, name in enumerate(operands) if name in results}
        words = self._describe(launch, values, operands, results)
        call = jax.ffi.ffi_call(
            _TARGET, list(results.values()), input_output_aliases=aliases, vmap_method="sequential"
        )
        return list(call(*operands.values(), launch=words))

    def _describe(
        self, launch: Launch, values: dict[str, Any], operands: dict[str, Any], results: dict[str, Any]
    ) -> Any:
        """The words that native/xla.cpp reads."""
        binding, arrays = self._binding, operands | results
        kernels: list[Kernel] = []
        for device in _devices_for(list(operands.values())):
            kernel, grid, block, shared_bytes = binding.shape_on(device, launch)
            kernels.append(kernel)
        types = {name: _element_type(each.dtype) for name, each in arrays.items()}
        binding.check(kernel, values, types)
        signature = kernel.signature
        packed = signature.pack(*(None if name in arrays else values[name] for name in binding.names))

        words = [
            *three_sizes(grid, "grid"),
            *three_sizes(block, "block"),
            shared_bytes,
            len(kernels),
            len(binding.names),
        ]
        for each in kernels:
            context = each.context
            ordinal = int(context.device.id.partition(":")[2] or -1) + 1
            words += (
                ordinal,
                context.is_checking,
                context._handle.value,
                context._stream_handle.value,
                each._handle.value,
            )
        for name, param in zip(binding.names, signature.params, strict=True):
            if name in arrays:
                kind, among = (_RESULT, results) if name in results else (_OPERAND, operands)
                words += kind, list(among).index(name), math.prod(arrays[name].shape), types[name]._id
            else:
                words += _BYTES, param.offset, param.size, 0
        return np.concatenate(
            [np.array(words, np.uint64), np.frombuffer(packed + bytes(-len(packed) % 8), np.uint64)]
        )


def operation(
    source: Source, call: str, *, check: bool = False, **options: Any
) -> Callable[[Plan], Operation]:
    """A decorator that makes an operation of a kernel.

    `source` is the text, or the `Path` of a source or a bundle. `call` is the kernel with a name for each
    parameter, as in "scale(y, x, n)". The function takes those that are inputs, and returns a `cupola.Launch`
    with the others. It may look only at shapes and types. `check` turns the checking mode on, and `options`
    are those of `Context.compile`.
    """

    def decorate(plan: Plan) -> Operation:
        # What JAX has compiled may outlive the operation, and names its kernels.
        _loaded.append(code := Code(source, check, options))
        return Operation(Binding(code, call, plan))

    return decorate
