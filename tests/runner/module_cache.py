"""Lets the tests of all builds, and later runs, share the host modules that the compiler has built."""

import hashlib
import os
import subprocess
import time

from runner import BUILDS, TESTS

FOLDER = BUILDS / "modules"
SECONDS_KEPT = 3 * 24 * 3600


def share_host_modules() -> None:
    """A compiler that the caller chose is left to serve."""
    if "CUPOLA_CXX" in os.environ:
        return
    for module in FOLDER.glob("*/*"):
        if module.stat().st_mtime < time.time() - SECONDS_KEPT:
            module.unlink()
    version = subprocess.run(["c++", "--version"], capture_output=True, check=True).stdout
    folder = FOLDER / hashlib.sha256(version).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(CUPOLA_CXX=str(TESTS / "runner/caching-c++.sh"), CUPOLA_TEST_MODULES=str(folder))
