"""The corpus is everyday CUDA, and no dialect of Cupola's: nvcc takes each file as it is."""

import os
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORPUS = Path(__file__).resolve().parent / "corpus"
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")


def complaints_about(source: Path) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        command = [NVCC, "-std=c++17", "-arch=sm_80", "-cubin", "-o", Path(scratch, "out.cubin"), source]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return "" if result.returncode == 0 else f"nvcc refuses {source.name}:\n{result.stdout}{result.stderr}"


@unittest.skipUnless(NVCC, "this machine has no nvcc")
class Nvcc(unittest.TestCase):
    def test_compiles_each_corpus_file_unchanged(self) -> None:
        sources = sorted(CORPUS.glob("*.cu"))
        self.assertGreaterEqual(len(sources), 25)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            complaints = "".join(pool.map(complaints_about, sources))
        self.assertFalse(complaints, complaints)
