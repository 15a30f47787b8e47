"""A build that lacks something says what to install."""

import shutil
import unittest
from pathlib import Path

from .support import FOLDER, ROOT, output, run

PACKAGES = {
    "spdlog": "libspdlog-dev",
    "libxxhash": "libxxhash-dev",
    "CLI11": "libcli11-dev",
    "nlohmann_json": "nlohmann-json3-dev",
}


class Missing(unittest.TestCase):
    def assert_asks_for(self, package, **variables):
        build = FOLDER / "lacking"
        result = run("meson", "setup", "--wrap-mode=nofallback", build, ROOT, CMAKE="no-cmake", **variables)
        shutil.rmtree(build)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stdout, rf"apt install .*{package}")

    def test_a_compiler(self):
        self.assert_asks_for(r"g\+\+", CXX="no-compiler")

    def test_pkg_config(self):
        self.assert_asks_for("pkg-config", PKG_CONFIG="no-pkg-config")

    def test_boost(self):
        self.assert_asks_for("libboost-context-dev", BOOST_INCLUDEDIR=FOLDER, BOOST_LIBRARYDIR=FOLDER)

    def test_each_other_library(self):
        folders = output("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":")
        files = {file.stem: file for folder in reversed(folders) for file in Path(folder).glob("*.pc")}
        for name, package in PACKAGES.items():
            with self.subTest(name):
                (others := FOLDER / f"without-{name}").mkdir()
                for other in files.keys() - {name}:
                    (others / f"{other}.pc").symlink_to(files[other])
                self.assert_asks_for(package, PKG_CONFIG_LIBDIR=others, PKG_CONFIG_PATH="")
