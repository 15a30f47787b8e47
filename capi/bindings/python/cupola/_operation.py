"""What an operation of PyTorch and one of JAX share: which of a kernel's parameters is what."""

import functools
import inspect
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from cupola._context import Context
from cupola._errors import InvalidValueError, TypeMismatchError
from cupola._kernel import Extent, Kernel
from cupola._module import Module
from cupola._types import DType

Source: TypeAlias = str | os.PathLike[str]
Plan: TypeAlias = Callable[..., "Launch"]


@dataclass(slots=True)
class Output:
    """A result that the framework allocates. One that is `zeroed` starts as zeros, for a kernel to add to."""

    shape: Sequence[int]
    dtype: Any
    zeroed: bool = False


class Launch:
    """What an operation's function returns for one call.

    `values` has each parameter of the kernel that the function does not take: an `Output`, or any other
    argument of a launch. With no `block`, the module is a tuned bundle, and `grid` is the size to cover.
    `kernel` names another one with the same parameters, such as the template's instance for another type.
    """

    __slots__ = ("block", "grid", "kernel", "shared_bytes", "values")

    def __init__(
        self,
        grid: Extent,
        block: Extent | None = None,
        /,
        *,
        shared_bytes: int = 0,
        kernel: str | None = None,
        **values: Any,
    ) -> None:
        self.grid, self.block, self.shared_bytes = grid, block, shared_bytes
        self.kernel, self.values = kernel, values


@functools.cache
def context_on(device: str, check: bool) -> Context:
    return Context(device, check=check)


class Code:
    """A source or a bundle, which each device loads when it first needs it."""

    def __init__(self, source: Source, check: bool, options: Mapping[str, Any]) -> None:
        self._source, self._check, self._options = source, check, options
        self._modules: dict[str, Module] = {}
        self._kernels: dict[tuple[str, str], Kernel] = {}

    def module(self, device: str) -> Module:
        if device not in self._modules:
            context, source = context_on(device, self._check), self._source
            if not isinstance(source, os.PathLike):
                module = context.compile(source, **self._options)
            elif os.fspath(source).endswith(".cupola"):
                module = context.load_file(source)
            else:
                module = context.compile_file(source, **self._options)
            self._modules.setdefault(device, module)
        return self._modules[device]

    def kernel(self, device: str, name: str) -> Kernel:
        if (found := self._kernels.get((device, name))) is None:
            found = self._kernels.setdefault((device, name), self.module(device).kernel(name))
        return found


class Binding:
    """A kernel whose parameters have names, as in "scale(y, x, n)", and the function that plans its launch.

    The function's own parameters are the operation's inputs. A pointer that is not among them, and is not to
    `const`, is an output. One that is among them, and is not to `const`, is changed in place.
    """

    def __init__(self, code: Code, call: str, plan: Plan) -> None:
        if (parts := re.fullmatch(r"\s*([^()]+?)\s*\(([\w\s,]*)\)\s*", call)) is None:
            raise InvalidValueError(
                f"{call!r} is not a kernel with its parameters' names, such as 'scale(y, x, n)'"
            )
        self.code, self.plan, self.kernel_name = code, plan, parts[1]
        self.names: list[str] = re.findall(r"\w+", parts[2])
        signature = code.kernel(context_on("auto", False).device.id, self.kernel_name).signature
        if len(set(self.names)) != len(self.names) or len(self.names) != len(signature.params):
            raise TypeMismatchError(f"{call} must have a name of its own for each parameter of {signature}")
        self.params = dict(zip(self.names, signature.params, strict=True))
        self.function_signature = inspect.signature(plan)
        self.inputs = list(self.function_signature.parameters)
        written = [
            name for name, param in self.params.items() if param.kind == "pointer" and not param.is_read_only
        ]
        self.outputs = [name for name in written if name not in self.inputs]
        self.changed = [name for name in self.inputs if name in written]
        self._planned = set(self.names) - set(self.inputs)

    def bind(self, args: tuple[Any, ...], keywords: Mapping[str, Any]) -> tuple[Any, ...]:
        """A value for each input."""
        if not keywords and len(args) == len(self.inputs):
            return args
        bound = self.function_signature.bind(*args, **keywords)
        bound.apply_defaults()
        return tuple(bound.arguments.values())

    def launch_for(self, inputs: Sequence[Any]) -> Launch:
        launch = self.plan(*inputs)
        if not isinstance(launch, Launch) or launch.values.keys() != self._planned:
            wanted = ", ".join(f"{name}=..." for name in self.names if name in self._planned)
            raise TypeMismatchError(f"{self.plan.__name__} must return cupola.Launch(grid, block, {wanted})")
        for name in self.outputs:
            if not isinstance(launch.values[name], Output):
                raise TypeMismatchError(f"{name} is not a pointer to const, and so must be a cupola.Output")
        return launch

    def outputs_by_name(self, results: Any) -> dict[str, Any]:
        """From what a call gave: one output alone, or a tuple of several."""
        return dict(zip(self.outputs, results if isinstance(results, tuple) else (results,), strict=True))

    def shape_on(self, device: str, launch: Launch) -> tuple[Kernel, Extent, Extent, int]:
        """The kernel, with its grid, block and shared memory."""
        kernel = self.code.kernel(device, launch.kernel or self.kernel_name)
        if launch.block is not None:
            return kernel, launch.grid, launch.block, launch.shared_bytes
        choice = self.code.module(device).choice(launch.grid)
        if choice.kernel.info.name != kernel.info.name:
            raise InvalidValueError(
                f"{kernel.info.name} needs a block, since {choice.kernel.info.name} is what was tuned"
            )
        return kernel, choice.grid, choice.block, choice.shared_bytes

    def check(self, kernel: Kernel, values: Mapping[str, Any], types: Mapping[str, DType]) -> None:
        """Fails unless arrays of those `types`, and the other values, suit the kernel. It runs nothing."""
        empty = {name: kernel.context.buffer(dtype, 0) for name, dtype in types.items()}
        kernel.launch(0, 1, *((empty if name in empty else values)[name] for name in self.names))


def backward_of(forward: Binding, call: str, plan: Plan) -> Binding:
    """Another kernel of its source, which must take what a call of `forward` has, and give gradients."""
    backward = Binding(forward.code, call, plan)
    offered = [*forward.inputs, *forward.outputs, *(f"grad_{name}" for name in forward.outputs)]
    if unknown := [name for name in backward.inputs if name not in offered]:
        raise InvalidValueError(f"a backward function can take {', '.join(offered)}, but not {unknown[0]}")
    gradients = [f"grad_{name}" for name in forward.inputs]
    if not set(backward.outputs) & set(gradients):
        raise InvalidValueError(f"a backward kernel must write some of {', '.join(gradients)}")
    if changed := forward.changed + backward.changed:
        raise InvalidValueError(
            f"an operation with a gradient cannot change {changed[0]} in place; make it const"
        )
    return backward


def missing_gradient(forward: Binding, name: str) -> InvalidValueError:
    return InvalidValueError(f"{forward.kernel_name} needs a backward kernel that writes grad_{name}")
