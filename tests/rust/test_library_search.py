"""What a Rust program says when the library is missing, is not Cupola, or is too old."""

import ctypes.util
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from rust import cargo

SONAME = "libcupola.so.1"


def versioned(version, abi):
    return f'const char* cupola_version(void) {{ return "{version}"; }}\n' + (
        f"int cupola_abi_version(void) {{ return {abi}; }}\n"
    )


class LibrarySearch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.library = Path(os.environ["CUPOLA_LIBRARY"])
        self.crate_version = re.search(r'^version = "(.*)"', (cargo.CRATE / "Cargo.toml").read_text(), re.M)[
            1
        ]

    def stub(self, source):
        library = self.folder / SONAME
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
        subprocess.run(command, input=source, text=True, check=True)
        return library

    def example(self, **variables):
        environment = {"PATH": os.environ["PATH"], "CUPOLA_DEVICE": "host", "CUPOLA_CACHE_DIR": self.folder}
        command = [cargo.artifacts()["saxpy"]]
        return subprocess.run(
            command, env=environment | variables, capture_output=True, text=True, timeout=300
        )

    def refusal(self, **variables):
        result = self.example(**variables)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(
            f"MissingDependency: cannot load {SONAME}; install Cupola, or set CUPOLA_LIBRARY", result.stderr
        )
        return result.stderr

    def test_the_loaders_path_is_used_when_the_variable_is_empty(self):
        result = self.example(LD_LIBRARY_PATH=self.library.parent, CUPOLA_LIBRARY="")
        self.assertEqual(result.returncode, 0, result.stderr)

    def test_a_wrong_variable_is_an_error_even_with_the_library_on_the_loaders_path(self):
        missing = self.folder / "no such file.so"
        message = self.refusal(CUPOLA_LIBRARY=missing, LD_LIBRARY_PATH=self.library.parent)
        self.assertRegex(message, f"CUPOLA_LIBRARY={re.escape(str(missing))}: .*No such file")

    def test_with_no_library_anywhere_each_place_is_listed(self):
        result = self.example(LD_LIBRARY_PATH=self.folder)
        if "No such file" not in result.stderr and ctypes.util.find_library("cupola"):
            self.skipTest("Cupola is installed on this machine")
        self.assertIn("CUPOLA_LIBRARY: not set\n", result.stderr)
        self.assertRegex(
            result.stderr, f"loader's path .LD_LIBRARY_PATH={re.escape(str(self.folder))};.*No such file"
        )

    def test_a_file_that_is_no_library_gives_the_loaders_reason(self):
        (self.folder / SONAME).write_text("not a library\n" * 10)
        self.assertIn("invalid ELF header", self.refusal(CUPOLA_LIBRARY=self.folder / SONAME))

    def test_another_library_is_said_not_to_be_cupola(self):
        message = self.refusal(CUPOLA_LIBRARY=self.stub("int other;"))
        self.assertIn("it is not Cupola, or is too old: it lacks cupola_version", message)

    def test_an_older_abi_is_too_old_with_both_versions(self):
        self.stub(versioned("0.4.2", 0))
        message = self.refusal(LD_LIBRARY_PATH=self.folder)
        self.assertIn(f"LD_LIBRARY_PATH={self.folder}", message)
        self.assertIn(
            f"it is too old: the library is 0.4.2 (ABI 0), and the crate is {self.crate_version} (ABI 1)",
            message,
        )

    def test_for_a_newer_abi_the_crate_is_too_old(self):
        message = self.refusal(CUPOLA_LIBRARY=self.stub(versioned("2.1.0", 2)))
        versions = f"the library is 2.1.0 (ABI 2), and the crate is {self.crate_version}"
        self.assertIn(f"this crate is too old for it: {versions}", message)

    def test_one_missing_function_is_too_old_with_its_name_and_both_versions(self):
        headers = "".join(path.read_text() for path in cargo.ROOT.glob("include/cupola/*.h"))
        names = set(re.findall(r"^CUPOLA_API cupola_status (\w+)", headers, re.M)) - {"cupola_graph_set_args"}
        names |= {"cupola_status_name", "cupola_last_error", "cupola_finding_kind_name"}
        others = "".join(f"void {name}(void) {{}}\n" for name in names)
        message = self.refusal(CUPOLA_LIBRARY=self.stub(versioned("0.9.0", 1) + others))
        self.assertIn(
            "it is too old, and lacks cupola_graph_set_args: "
            f"the library is 0.9.0 (ABI 1), and the crate is {self.crate_version}",
            message,
        )
