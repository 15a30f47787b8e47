"""What `./dev test` and its kin do once the packages are installed."""

import os
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
ROOT = TESTS.parent
BUILDS = ROOT / ".build"
CORES = len(os.sched_getaffinity(0))
