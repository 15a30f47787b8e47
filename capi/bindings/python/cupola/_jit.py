"""`cupola.jit`: takes Python's arguments and results apart, for the library to record and replay."""

from __future__ import annotations

import functools
import itertools
import operator
import os
import threading
import traceback
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

from cupola import _current
from cupola._borrow import is_tensor
from cupola._context import Context
from cupola._defaults import context_for
from cupola._errors import InvalidStateError, TypeMismatchError
from cupola._library import Array, api
from cupola._parameter import Parameter, value_of
from cupola._stream import Stream
from cupola._trees import Leaf, flatten, rebuild

_Params = ParamSpec("_Params")
_Result = TypeVar("_Result")

_NUMBERS = {float, int, np.float16, np.float32, np.float64}
# Each form of arguments has recordings of its own, and each of those may return another form.
_MOST_FORMS = 16
_MOST_RESULT_FORMS = 16 * api.MAX_JIT_RECORDINGS
# An array that acts as a scalar is not updated in place, and so needs recordings of its own.
_SCALAR, _OTHER = Leaf(), Leaf()
_is_array, _is_scalar = functools.partial(type.__instancecheck__, Array), operator.attrgetter("_is_scalar")


def _argument_leaf(value: Any) -> Any:
    """A Leaf for what the library takes. Anything else selects a recording, as an integer does."""
    if isinstance(value, Array):
        return _SCALAR if value._is_scalar else _OTHER
    kind = type(value)
    if kind in _NUMBERS and (kind is not int or abs(value) < 2**63):
        return _OTHER
    if kind.__hash__ is None or (is_tensor(value) and not isinstance(value, np.generic)):
        advice = "pass cupola.asarray of it" if is_tensor(value) else "it must be hashable"
        raise TypeMismatchError(f"jit: cannot take a {kind.__name__} as an argument; {advice}")
    return None


def _result_leaf(value: Any) -> Any:
    if isinstance(value, Array):
        return _OTHER
    if value is None or isinstance(value, int | float | complex | str | bytes | np.generic):
        return None
    raise TypeMismatchError(
        f"jit: the function returns a {type(value).__name__}, which later calls could not make again; "
        "return arrays and numbers, in tuples, lists, dicts or dataclasses"
    )


def _at_users_line(error: InvalidStateError) -> InvalidStateError:
    package = Path(__file__).parent
    frames = [
        each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).parent != package
    ]
    if not frames or "under jit has no values" not in str(error):
        return error
    return InvalidStateError(
        f"{frames[-1].filename}:{frames[-1].lineno}: {error}\n    {frames[-1].line}\n"
        "Read the value outside the function, or choose with cupola.where."
    )


def _stand_in(stream: Stream, leaf: Any, given: Any) -> Any:
    if isinstance(leaf, Array):
        given._is_result = leaf._is_result
        return given
    return Parameter(stream._handle, given, leaf) if given.kind == api.ARG_JIT_PARAMETER else leaf


def _contents_of(tree: Any) -> tuple[Any, list[int], list[Any]]:
    """Its form and the identities of its leaves, and those themselves, so that no identity is used again."""
    leaves: list[Any] = []
    return flatten(tree, lambda value: _OTHER, leaves), list(map(id, leaves)), leaves


class _Recordings:
    """Those for arguments that are alike but for their arrays and numbers."""

    def __init__(self) -> None:
        self.handle = api.jit_create()
        self.last_use = 0
        # By tag: the result's form or None for a tuple of arrays, the arrays in it that are
        # arguments, and those that act as scalars.
        self.results: list[tuple[Any, dict[int, int], list[int]]] = []


def _note_fork() -> None:
    global _process
    _process = object()


_process = object()
os.register_at_fork(after_in_child=_note_fork)


class Jitted(Generic[_Params, _Result]):
    """What `jit` returns. `__wrapped__` is the function itself."""

    __wrapped__: Callable[_Params, _Result]

    def __init__(self, function: Callable[_Params, _Result]) -> None:
        functools.update_wrapper(self, function)
        self._forget()

    def _forget(self) -> None:
        self._forms: dict[Any, _Recordings] = {}
        self._clock = itertools.count(1)
        self._lock = threading.Lock()
        self._process = _process

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str:
        """By name, as a function is."""
        return str(self.__wrapped__.__qualname__)

    def __call__(self, *args: _Params.args, **kwargs: _Params.kwargs) -> _Result:
        if _current.recording_stream() is not None:
            return self.__wrapped__(*args, **kwargs)
        leaves: list[Any] = []
        # The usual step takes and gives a tuple of arrays, which need no walk.
        if not kwargs and all(map(_is_array, args)):
            form, leaves = bytes(map(_is_scalar, args)), list(args)
        else:
            form = flatten((args, kwargs), _argument_leaf, leaves)
        if self._process is not _process:
            self._forget()
        recordings = self._forms.get(form)
        if recordings is None or len(recordings.results) > _MOST_RESULT_FORMS:
            recordings = self._add_form(form)
        recordings.last_use = next(self._clock)
        context = next((leaf.device for leaf in leaves if isinstance(leaf, Array)), None) or context_for(None)
        unrecorded: list[_Result] = []

        def run(
            stream: api.Handle, own: Context, stand_ins: tuple[Any, ...]
        ) -> tuple[int, tuple[Array, ...]]:
            if stream.value == _current.stream_of(own)[0].value:
                unrecorded.append(self.__wrapped__(*args, **kwargs))
                return 0, ()
            return self._record(recordings, Stream(own, stream), (args, kwargs), stand_ins)

        tag, arrays = api.jit_call(context, recordings.handle, run, leaves)
        if unrecorded:
            return unrecorded[0]
        result_form, originals, scalars = recordings.results[tag]
        for index in scalars:
            arrays[index]._is_result = True
        if originals:
            arrays = [
                leaves[originals[index]] if index in originals else each for index, each in enumerate(arrays)
            ]
        return cast(_Result, tuple(arrays)) if result_form is None else rebuild(result_form, iter(arrays))

    def _add_form(self, form: Any) -> _Recordings:
        with self._lock:
            if len(self._forms) == _MOST_FORMS:
                del self._forms[min(self._forms, key=lambda each: self._forms[each].last_use)]
            recordings = self._forms[form] = _Recordings()
            return recordings

    def _record(
        self,
        recordings: _Recordings,
        stream: Stream,
        arguments: Any,
        stand_ins: tuple[Any, ...],
    ) -> tuple[int, tuple[Array, ...]]:
        leaves: list[Any] = []
        form = flatten(arguments, _argument_leaf, leaves)
        given = [_stand_in(stream, leaf, each) for leaf, each in zip(leaves, stand_ins, strict=True)]
        args, kwargs = rebuild(form, iter(given))
        contents = _contents_of((args, kwargs))
        stream._is_recording_function = True
        with stream:
            try:
                result = self.__wrapped__(*args, **kwargs)
            except InvalidStateError as error:
                raise _at_users_line(error).with_traceback(error.__traceback__) from None
            if _contents_of((args, kwargs))[:2] != contents[:2]:
                raise InvalidStateError(
                    "jit: the function changes a list, a dict or a dataclass that it was given, which later "
                    "calls would not do; return the new values, or update the arrays in place"
                )
            arrays: list[Array] = []
            result_form = flatten(result, _result_leaf, arrays, value_of)
        positions = {id(each): index for index, each in enumerate(given)}
        originals = {index: positions[id(each)] for index, each in enumerate(arrays) if id(each) in positions}
        scalars = [index for index, each in enumerate(arrays) if each._is_scalar]
        if type(result) is tuple and all(map(_is_array, result)):
            result_form = None
        with self._lock:
            recordings.results.append((result_form, originals, scalars))
            return len(recordings.results) - 1, tuple(arrays)


def jit(function: Callable[_Params, _Result], /) -> Jitted[_Params, _Result]:
    """Runs the function's Python once for each kind of arguments, and then replays its work in one call.

    Shapes, types, integers and any other hashable values select a recording. A float is a parameter.
    Arguments and results may be nested in tuples, lists, dicts and dataclasses. To read an array's value
    inside is an error.
    """
    if not callable(function):
        raise TypeMismatchError(f"jit: it takes a function, not {type(function).__name__}")
    return Jitted(function)
