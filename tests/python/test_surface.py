"""The package's public names."""

import importlib
import inspect
import pickle
import traceback

import pytest

import cupola


@pytest.mark.parametrize("module", [cupola, cupola.random, cupola.linalg, cupola.fft])
def test_a_module_shows_what_it_lists_and_only_numpy_gives_a_thing_another_name(module):
    assert sorted(module.__all__) == [name for name in dir(module) if name[0] != "_"]
    numpys = dir(importlib.import_module(module.__name__.replace("cupola", "numpy")))
    own = [id(getattr(module, name)) for name in module.__all__ if name not in numpys]
    assert len(set(own)) == len(own)


def test_everything_public_has_a_docstring():
    for name in cupola.__all__:
        value = getattr(cupola, name)
        if getattr(value, "__module__", "").startswith("numpy"):
            continue
        members = (
            [member for key, member in vars(value).items() if key[0] != "_"] if inspect.isclass(value) else []
        )
        for each in value, *members:
            if inspect.isclass(each) or inspect.isroutine(each) or isinstance(each, property):
                assert each.__doc__, (name, each)


def test_each_error_is_public():
    errors = {value for value in vars(cupola._errors).values() if inspect.isclass(value)}
    assert errors == {getattr(cupola, name) for name in cupola.__all__ if name.endswith("Error")}
    assert all(issubclass(error, cupola.Error) for error in errors)


def test_tracebacks_and_pickles_name_no_private_module():
    error = cupola.NoSuchFileError("gone")
    assert traceback.format_exception_only(error) == ["cupola.NoSuchFileError: gone\n"]
    assert b"cupola._" not in pickle.dumps([error, cupola.float16, cupola.asarray([1])], protocol=0)
