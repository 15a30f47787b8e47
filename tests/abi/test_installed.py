"""The library as `meson install` leaves it, used from outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = os.environ | {"CUPOLA_CACHE_DIR": str(cls.folder / "cache")}
        cls.build = Path(os.environ["CUPOLA_TEST_BUILD"]).parent
        root = cls.folder / "root"
        cls.output("meson", "install", "-C", cls.build, "--no-rebuild", "--destdir", root)
        (cls.library,) = root.rglob("libcupola.so.1")
        (cls.headers,) = root.rglob("include/cupola")
        cls.environment |= {
            "PKG_CONFIG_PATH": str(cls.library.parent / "pkgconfig"),
            "PKG_CONFIG_SYSROOT_DIR": str(root),
            "LD_LIBRARY_PATH": str(cls.library.parent),
        }

    @classmethod
    def output(cls, *command, source=None):
        result = subprocess.run(
            command,
            cwd=cls.folder,
            env=cls.environment,
            input=source,
            capture_output=True,
            text=True,
            check=False,
        )
        if result.returncode != 0:
            raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
        return result.stdout

    def flags(self, *wanted):
        return shlex.split(self.output("pkg-config", *wanted, "cupola"))

    def test_a_c99_program_builds_with_pkg_config_alone(self):
        for name in ["saxpy.c", "check.h"]:
            shutil.copy(ROOT / "docs/examples" / name, self.folder)
        self.output("cc", "-std=c99", *STRICT, "saxpy.c", "-o", "saxpy", *self.flags("--cflags", "--libs"))
        self.assertIn("1000000 of 1000000 results match", self.output("./saxpy"))

    def test_the_readmes_program_runs(self):
        source = re.findall(r"```cpp\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[0]
        (self.folder / "main.cpp").write_text(source)
        self.output("c++", "-std=c++17", *STRICT, "main.cpp", "-o", "main", *self.flags("--cflags", "--libs"))
        self.assertEqual(self.output("./main"), "126\n")

    def test_a_program_uses_it_through_dlopen(self):
        self.output(
            "cc", "-std=c99", HERE / "through_dlopen.c", "-o", "opener", *self.flags("--cflags"), "-ldl"
        )
        self.assertNotIn("cupola", self.output("readelf", "--dynamic", "opener"))
        self.assertEqual(self.output("./opener"), "0 7 14\n")

    def test_python_launches_a_kernel_through_bare_ctypes(self):
        self.assertEqual(self.output(sys.executable, "-I", HERE / "through_ctypes.py"), "[2.5, 5.0, 7.5]\n")

    def test_it_exports_just_what_the_headers_declare(self):
        headers = "".join(path.read_text() for path in self.headers.glob("*.h"))
        declared = set(re.findall(r"^CUPOLA_API [\w *]+?\b(cupola_\w+)\(", headers, re.MULTILINE))
        symbols = self.output("nm", "--dynamic", "--defined-only", "--just-symbols", self.library).split()
        self.assertIn("cupola_launch", declared)
        self.assertEqual(set(symbols), declared)

    def test_it_has_its_soname_and_needs_only_the_c_and_cpp_runtimes(self):
        dynamic = self.output("readelf", "--dynamic", self.library)
        self.assertRegex(dynamic, r"SONAME.*\[libcupola\.so\.1\]")
        needed = set(re.findall(r"NEEDED.*\[(lib.*?)\.so", dynamic))
        self.assertLessEqual(needed, {"libc", "libm", "libdl", "libpthread", "libstdc++", "libgcc_s"})

    def test_each_header_compiles_alone(self):
        def files_under(folder):
            return sorted(path.relative_to(folder) for path in folder.rglob("*.h*"))

        names = files_under(self.headers)
        self.assertEqual(names, files_under(ROOT / "include/cupola"))
        flags = [*STRICT, *self.flags("--cflags"), "-fsyntax-only"]
        for name in names:
            dialects = [("c", "c99"), ("c++", "c++11")] if name.suffix == ".h" else [("c++", "c++17")]
            for language, standard in dialects:
                self.output(
                    "cc",
                    "-x",
                    language,
                    f"-std={standard}",
                    *flags,
                    "-",
                    source=f"#include <cupola/{name}>\n",
                )

    def test_the_c_headers_include_two_standard_ones_and_the_umbrella_has_all(self):
        def included(path):
            return set(re.findall(r"^#include <(.*)>", path.read_text(), re.MULTILINE))

        names = {f"cupola/{path.name}" for path in self.headers.glob("*.h")}
        self.assertEqual(
            set().union(*map(included, self.headers.glob("*.h"))) - names, {"stddef.h", "stdint.h"}
        )
        self.assertLessEqual(names - included(self.headers / "cupola.h"), {"cupola/cupola.h", "cupola/api.h"})

    def test_the_library_alone_is_built_with_no_toolkit_and_no_test_framework(self):
        self.output("meson", "setup", "plain", ROOT, "-Dtests=disabled")
        commands = self.output("ninja", "-C", "plain", "-t", "commands")
        self.assertIn("libcupola.so", commands)
        self.assertNotRegex(commands, r"gtest|gmock|nvcc|-lcuda|-lnvrtc")
        headers_read = self.output(
            "ninja", "-C", self.build, "-t", "deps", *re.findall(r"-o (\S+\.o) ", commands)
        )
        self.assertIn("spdlog", headers_read)
        self.assertNotRegex(headers_read, r"gtest|/cuda\.h|/local/cuda")
