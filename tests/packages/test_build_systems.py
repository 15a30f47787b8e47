"""A C program takes Cupola through pkg-config, CMake and a Meson subproject, as docs/install.md says."""

import functools
import os
import re
import shlex
import shutil
import unittest

from . import support
from .support import FOLDER, ROOT, VERSION, from_manual, output

SUCCESS = "1000000 of 1000000 results match"
MAJOR, MINOR, _ = map(int, VERSION.split("."))


def new_project(name, files):
    folder = FOLDER / name
    folder.mkdir()
    shutil.copy(ROOT / "docs/examples/saxpy.c", folder / "main.c")
    shutil.copy(ROOT / "docs/examples/check.h", folder)
    for file, text in files.items():
        (folder / file).write_text(text)
    return folder


@functools.cache
def prefix():
    """The installed tree, moved from where it was configured to go."""
    output("meson", "install", "-C", support.BUILD, "--no-rebuild", "--destdir", FOLDER / "staged")
    (headers,) = FOLDER.glob("staged/**/include/cupola")
    return headers.parents[1].rename(FOLDER / "moved")


class Installed(unittest.TestCase):
    def test_pkg_config_builds_a_program(self):
        project = new_project("pkg-config", {})
        (file,) = prefix().rglob("cupola.pc")

        def ask(*options):
            command = ["pkg-config", f"--define-variable=prefix={prefix()}", *options, "cupola"]
            return shlex.split(output(*command, PKG_CONFIG_PATH=file.parent))

        self.assertEqual(ask("--modversion"), [VERSION])
        output("cc", "main.c", *ask("--cflags", "--libs"), folder=project)
        self.assertIn(SUCCESS, output(project / "a.out", LD_LIBRARY_PATH=ask("--variable=libdir")[0]))

    def test_the_command_finds_its_library(self):
        self.assertIn(VERSION, output(prefix() / "bin/cupola", "--version"))


@unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
class WithCMake(unittest.TestCase):
    def configure(self, project):
        return output("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix()}", folder=project)

    def test_find_package_builds_a_program(self):
        project = new_project("cmake", {"CMakeLists.txt": from_manual("cmake")})
        self.configure(project)
        self.assertIn(str(prefix()), output("cmake", "--build", "build", "--verbose", folder=project))
        self.assertIn(SUCCESS, output(project / "build/main"))

    def test_find_package_takes_only_the_versions_that_this_one_serves_for(self):
        wanted = {
            "": 1,
            f"{MAJOR}": 1,
            f"{VERSION} EXACT": 1,
            f"{MAJOR - 1}.9": 0,
            f"{MAJOR}.{MINOR + 1}": 0,
            f"{MAJOR + 1}": 0,
            f"{MAJOR - 1}.9...{VERSION}": 1,
            f"{MAJOR - 1}.9...<{VERSION}": 0,
            f"{MAJOR}...<{MAJOR + 1}": 1,
        }
        lines = ["cmake_minimum_required(VERSION 3.19)", "project(versions C)"]
        for version in wanted:
            lines += [f"find_package(Cupola {version} QUIET)", 'message(STATUS "found: ${Cupola_FOUND}")']
        report = self.configure(new_project("versions", {"CMakeLists.txt": "\n".join(lines)}))
        found = [int(line[-1]) for line in report.splitlines() if line.startswith("-- found: ")]
        self.assertEqual(dict(zip(wanted, found, strict=True)), wanted)


class WithABundle(unittest.TestCase):
    """The recipes of docs/shipping.md, for the host alone, since NVRTC may be missing."""

    def builds_and_follows_a_header(self, name, recipe, *configure, **variables):
        files = {name: recipe.replace("--arch sm_80", "").replace("'--arch', 'sm_80', ", "")}
        files |= {"main.c": from_manual("c", "shipping.md"), "name.h": "#define NAME first"}
        project = new_project(
            f"bundle-{configure[0]}", files | {"kernels.cu": '#include "name.h"\n__global__ void NAME() {}'}
        )
        output(*configure, folder=project, **variables)
        for kernel in "first", "second":
            (project / "name.h").write_text(f"#define NAME {kernel}")
            output("ninja", "-C", "build", folder=project)
            self.assertEqual(
                output(project / "build/main", CUPOLA_CXX="absent", CUPOLA_DEVICE="host"), f"{kernel}\n"
            )

    @unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
    def test_cmake_embeds_one(self):
        command = ["cmake", "-GNinja", "-Bbuild", f"-DCMAKE_PREFIX_PATH={prefix()}"]
        self.builds_and_follows_a_header("CMakeLists.txt", from_manual("cmake", "shipping.md"), *command)

    def test_meson_embeds_one(self):
        (file,) = prefix().rglob("cupola.pc")
        # The tree has been moved from the prefix that its file names.
        (folder := FOLDER / "pkgconfig").mkdir()
        (folder / file.name).write_text(re.sub("(?m)^prefix=.*", f"prefix={prefix()}", file.read_text()))
        variables = {"PKG_CONFIG_PATH": folder, "PATH": f"{prefix()}/bin:{os.environ['PATH']}"}
        self.builds_and_follows_a_header(
            "meson.build", from_manual("meson", "shipping.md"), "meson", "setup", "build", **variables
        )


class AsASubproject(unittest.TestCase):
    def test_meson_builds_the_source_archive_with_a_program(self):
        project = new_project("meson", {"meson.build": from_manual("meson")})
        (copy := project / "subprojects/cupola").mkdir(parents=True)
        output("tar", "--extract", "--strip-components=1", "--file", support.source_archive(), folder=copy)
        # The flags are then those of a wheel, whose objects serve here too.
        options = ["--buildtype=release", "-Db_ndebug=if-release", "--force-fallback-for=cupola"]
        output(
            support.tools() / "bin/meson", "setup", "build", *options, folder=project, **support.QUICK_BUILD
        )
        output("ninja", "-C", "build", folder=project, **support.QUICK_BUILD)
        self.assertIn(f"{project}/build/subprojects/cupola/", output("ldd", project / "build/main"))
        self.assertIn(SUCCESS, output(project / "build/main"))
