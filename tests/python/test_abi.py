"""The package against the C headers, and the shape of the package itself.

The compiled module's own declarations are the headers', so the compiler checks those.
"""

import ast
import graphlib
import re
import subprocess
import weakref
from pathlib import Path

import numpy as np

import cupola
from cupola import _errors
from cupola._loader import api

PACKAGE = Path(cupola.__file__).parent


def test_each_status_has_the_error_of_its_name():
    renamed = {"Limit": "LIMIT_EXCEEDED", "OperatingSystem": "SYSTEM"}
    known = {}
    for status, error in _errors.BY_STATUS.items():
        name = error.__name__.removesuffix("Error")
        known["ERROR_" + renamed.get(name, re.sub(r"\B(?=[A-Z])", "_", name).upper())] = status
    assert known == {name: value for name, value in vars(api).items() if name.startswith("ERROR_")}


def test_the_module_needs_only_pythons_stable_abi_and_finds_cupola_at_run_time():
    assert api.__file__.endswith(".abi3.so")
    listing = subprocess.run(["nm", "-Du", api.__file__], capture_output=True, text=True, check=True).stdout
    needed = set(listing.split())
    assert "PyType_FromSpec" in needed and not any(name.startswith("cupola_") for name in needed)
    # The limited API's own macros use these.
    stable = {"Dealloc", "NoneStruct", "TrueStruct", "FalseStruct", "NotImplementedStruct", "EllipsisObject"}
    assert {name.removeprefix("_Py_") for name in needed if name.startswith("_Py")} <= stable


def imports_of(path):
    """Those that run, and so not the ones for type checkers."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.Import):
            yield from ("__init__" for name in node.names if name.name == "cupola")
        elif isinstance(node, ast.ImportFrom) and node.module == "cupola":
            yield from (name.name for name in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("cupola."):
            yield node.module.removeprefix("cupola.")


def test_no_modules_import_each_other_in_a_circle():
    graph = {path.stem: set(imports_of(path)) for path in PACKAGE.glob("*.py")}
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("_loader") < order.index("_creation") < order.index("_array") < order.index("__init__")


def test_a_capsule_that_nobody_claims_gives_its_tensor_back_at_once(host):
    for version in (1, 0), None:
        values = np.arange(3)
        memory, capsule = weakref.ref(values), cupola.from_dlpack(values).__dlpack__(max_version=version)
        del values
        host.synchronize()
        assert memory() is not None
        del capsule
        host.synchronize()
        assert memory() is None
