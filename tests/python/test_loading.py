"""What `import cupola` says of a library that is missing, or that it cannot use."""

import ctypes.util
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import quiet_output

import cupola
from cupola._loader import api

HEADERS = "".join(path.read_text() for path in (Path(__file__).parents[2] / "include/cupola").glob("*.h"))
FUNCTIONS = set(re.findall(r"^CUPOLA_API .*?\bcupola_(\w+)\(", HEADERS, re.M)) - {"version"}
IMPORT = """
try:
    import cupola
    print("loaded", cupola.__version__)
except ImportError as error:
    print(error)
"""


@pytest.fixture
def stub(tmp_path):
    def build(functions, abi=1):
        source = "".join(f"int cupola_{name}(void) {{ return {abi}; }}\n" for name in functions)
        source += 'const char* cupola_version(void) { return "0.9.1"; }'
        path = tmp_path / "stub/libcupola.so.1"
        path.parent.mkdir()
        command = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", path]
        subprocess.run(command, input=source, text=True, check=True)
        return path

    return build


@pytest.fixture
def site(tmp_path):
    """The package as if it were installed, without its library."""
    shutil.copytree(Path(cupola.__file__).parent, tmp_path / "site/cupola")
    shutil.copy(api.__file__, tmp_path / "site/cupola")
    return (tmp_path / "site").resolve()


def test_a_chosen_library_that_is_missing_is_named_and_no_other_is_taken(tmp_path):
    message = quiet_output(IMPORT, CUPOLA_LIBRARY=tmp_path / "none.so")
    assert "Correct CUPOLA_LIBRARY" in message and f"\n  {tmp_path}/none.so: cannot open" in message


def test_a_package_without_its_compiled_module_says_how_to_get_one(site):
    (site / "cupola/_native.abi3.so").unlink()
    assert "Install Cupola with pip, or in a checkout run" in quiet_output(IMPORT, PYTHONPATH=site)


def test_a_search_that_fails_lists_each_place(site):
    if ctypes.util.find_library("cupola"):
        pytest.skip("Cupola is installed on this machine")
    message = quiet_output(IMPORT, CUPOLA_LIBRARY=None, LD_LIBRARY_PATH=None, PYTHONPATH=site)
    assert "Install Cupola with pip, or set CUPOLA_LIBRARY" in message
    assert f"\n  {site}/.cupola.mesonpy.libs/libcupola.so.1: cannot open" in message
    assert "\n  libcupola.so.1 on the loader's path: cannot open" in message


@pytest.mark.parametrize("lacking", ["launch", "array_roll"])
def test_a_library_that_lacks_any_function_is_too_old(stub, lacking):
    path = stub(FUNCTIONS - {lacking})
    reason = f"{path}: it is Cupola 0.9.1, which is too old for this package: it lacks cupola_{lacking}\n"
    assert reason in quiet_output(IMPORT, CUPOLA_LIBRARY=path)


def test_a_library_of_another_abi_is_refused(stub):
    path = stub(FUNCTIONS, abi=2)
    reason = f"{path}: it is Cupola 0.9.1, which has ABI 2, and this package needs ABI 1"
    assert reason in quiet_output(IMPORT, CUPOLA_LIBRARY=path)


def test_a_file_that_is_not_cupola_is_refused(stub, tmp_path):
    assert "libcupola.so.1: it is not Cupola" in quiet_output(IMPORT, CUPOLA_LIBRARY=stub([]))
    (text := tmp_path / "notes.txt").write_text("no library")
    assert f"{text}: file too short" in quiet_output(IMPORT, CUPOLA_LIBRARY=text)


def test_the_wheels_library_comes_before_the_loaders(stub, site):
    old = stub(["abi_version"]).parent
    variables = {"CUPOLA_LIBRARY": None, "LD_LIBRARY_PATH": old, "PYTHONPATH": site}
    assert "on the loader's path: it is Cupola 0.9.1, which is too old" in quiet_output(IMPORT, **variables)
    (folder := site / ".cupola.mesonpy.libs").mkdir()
    (folder / "libcupola.so.1").symlink_to(Path(os.environ["CUPOLA_LIBRARY"]).resolve())
    assert quiet_output(IMPORT, **variables) == f"loaded {cupola.__version__}\n"


def test_another_build_of_the_same_version_does_not_take_its_cached_kernels(tmp_path):
    library = Path(os.environ["CUPOLA_LIBRARY"])
    notes = subprocess.run(["readelf", "-n", library], capture_output=True, text=True, check=True).stdout
    build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
    (other := tmp_path / "other.so").write_bytes(library.read_bytes().replace(build_id, build_id[::-1]))
    script = """
import cupola
cupola.default_context().compile("__global__ void idle() {}")
print(cupola.default_context().stats().compiles)
"""
    compiles = [
        quiet_output(script, CUPOLA_LIBRARY=each, CUPOLA_CACHE_DIR=tmp_path / "cache").strip()
        for each in (library, other, library)
    ]
    assert compiles == ["1", "1", "0"]
