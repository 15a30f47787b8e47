"""Takes nested tuples, lists, dicts and dataclasses apart into a form and its leaves, and rebuilds them.

`(x, {"n": None})` has the leaf x. Its form is hashable, and has all the rest.
"""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any


class Leaf:
    """Stands for a leaf in a form."""


def flatten(
    tree: Any,
    leaf_for: Callable[[Any], Leaf | None],
    leaves: list[Any],
    fix: Callable[[Any], Any] | None = None,
) -> Any:
    """Adds to `leaves` each value for which there is a Leaf. Any other goes into the form, through `fix`."""
    kind = type(tree)
    if kind is tuple or kind is list or (isinstance(tree, tuple) and hasattr(kind, "_make")):
        return kind, None, tuple([flatten(each, leaf_for, leaves, fix) for each in tree])
    if kind is dict:
        return kind, tuple(tree), tuple([flatten(each, leaf_for, leaves, fix) for each in tree.values()])
    if hasattr(kind, "__dataclass_fields__") and not kind.__module__.startswith("cupola."):
        names = tuple(field.name for field in dataclasses.fields(tree))
        return kind, names, tuple([flatten(getattr(tree, name), leaf_for, leaves, fix) for name in names])
    if (leaf := leaf_for(tree)) is not None:
        leaves.append(tree)
        return leaf
    # 1 and True are equal, and yet other arguments.
    return (value := tree if fix is None else fix(tree)), type(value)


def rebuild(form: Any, leaves: Iterator[Any]) -> Any:
    if type(form) is Leaf:
        return next(leaves)
    if len(form) == 2:
        return form[0]
    kind, names, parts = form
    values = [rebuild(part, leaves) for part in parts]
    if names is None:
        return kind(values) if kind is tuple or kind is list else kind._make(values)
    if kind is dict:
        return dict(zip(names, values, strict=True))
    made = object.__new__(kind)
    for name, value in zip(names, values, strict=True):
        object.__setattr__(made, name, value)
    return made
