"""A stranger's machine: a folder outside the checkout, a copy of the sources, and none of our variables."""

import atexit
import functools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["CUPOLA_TEST_BUILD"]).parent
VERSION = re.search(r"version: '(.*?)'", (ROOT / "meson.build").read_text())[1]
FOLDER = Path(tempfile.mkdtemp(prefix="cupola-packages-")).resolve()
atexit.register(shutil.rmtree, FOLDER)

ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name in ("CUPOLA_DEVICE", "CUPOLA_CXX", "CUPOLA_TEST_MODULES")
    or not name.startswith(("CUPOLA_", "PYTHON", "LD_", "VIRTUAL_ENV", "CONDA_", "GIT_", "CCACHE_"))
} | {"CUPOLA_CACHE_DIR": FOLDER / "cache"}

# The library is built three times, in different folders. Without line markers those are not in the
# preprocessor's output, which alone ccache is to go by, so only the first build compiles. The flag is spelled
# out because ccache drops its short form, -P.
QUICK_BUILD = {
    "CXXFLAGS": "-O0 --no-line-commands",
    "CCACHE_DIR": BUILD / "tests/packages/ccache",
    "CCACHE_NODIRECT": "1",
    "CCACHE_MAXSIZE": "300M",
}


def run(*command, folder=FOLDER, **variables):
    return subprocess.run(
        command,
        cwd=folder,
        env={name: str(value) for name, value in (ENVIRONMENT | variables).items()},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


def output(*command, **options):
    result = run(*command, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def from_manual(language, page="install.md"):
    """The one block of that language on that page."""
    (block,) = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return block


def new_environment(name):
    output(sys.executable, "-m", "venv", "--without-pip", name)
    return FOLDER / name


def pip(environment, *arguments, **variables):
    return output(
        sys.executable, "-m", "pip", "--python", environment / "bin/python", *arguments, **variables
    )


@functools.cache
def tools():
    """Today's releases, as pip takes for its own builds."""
    environment = new_environment("tools")
    pip(environment, "install", "--no-compile", "build", "meson", "meson-python")
    return environment


@functools.cache
def repository():
    """The files as they are now, committed, since archives and clones take only commits."""
    copy = FOLDER / "repository"
    for name in output("git", "ls-files", "-z", "-co", "--exclude-standard", folder=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for command in ["init"], ["add", "--all"], ["commit", "--message=Copy"]:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        output("git", *identity, *command, folder=copy, GIT_CONFIG_GLOBAL=os.devnull)
    return copy


@functools.cache
def source_archive():
    path = f"{tools() / 'bin'}:{ENVIRONMENT['PATH']}"
    output("pyproject-build", "--sdist", "--no-isolation", "--outdir", "dist", repository(), PATH=path)
    return FOLDER / f"dist/cupola-{VERSION}.tar.gz"
