"""The source archive, the wheel that is built from it, and a git URL, each through pip."""

import email
import functools
import json
import re
import shutil
import sys
import sysconfig
import tarfile
import unittest
import zipfile

from . import support
from .support import FOLDER, QUICK_BUILD, VERSION, output, pip

PROGRAM = """
import cupola
source = "__global__ void scale(float* x, float a) { x[threadIdx.x] *= a; }"
x = cupola.arange(4, dtype=cupola.float32)
cupola.default_context().compile(source).kernel("scale").launch(1, 4, x, 3.0)
print(cupola.sum(x * x).item())
print(cupola.__file__)
print(*{line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps") if "libcupola" in line})
"""


@functools.cache
def wheel():
    pip(
        support.tools(),
        "wheel",
        "--no-deps",
        "--no-cache-dir",
        "-w",
        "dist",
        support.source_archive(),
        **QUICK_BUILD,
    )
    (path,) = FOLDER.glob("dist/*.whl")
    return path


class Installed:
    """What holds however the package came."""

    def test_a_kernel_and_an_expression_run_on_the_library_that_came_with_it(self):
        total, *files = output(self.environment / "bin/python", "-c", PROGRAM).splitlines()
        self.assertEqual(total, "126.0")
        self.assertEqual([file.startswith(f"{self.environment}/") for file in files], [True, True], files)

    def test_the_command_runs_as_a_script_and_as_a_module(self):
        (FOLDER / "wrong.cu").write_text("nonsense")
        for command in [self.environment / "bin/cupola"], [self.environment / "bin/python", "-m", "cupola"]:
            self.assertIn(VERSION, output(*command, "--version"))
            self.assertEqual(support.run(*command, "check", "wrong.cu").returncode, 1)
            self.assertEqual(support.run(*command, "--no-such-option").returncode, 2)


class FromTheWheel(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.environment = support.new_environment("from wheel")
        pip(cls.environment, "install", "--no-compile", wheel())
        (cls.site,) = cls.environment.glob("lib/python*/site-packages")

    def test_the_source_archive_holds_no_build_products(self):
        with tarfile.open(support.source_archive()) as archive:
            names = archive.getnames()
        self.assertIn(f"cupola-{VERSION}/include/cupola/cupola.h", names)
        self.assertEqual([name for name in names if re.search(r"\.(so|o|pyc)\b|\.build/", name)], [])

    def test_the_wheel_is_on_the_stable_abi_and_holds_the_package_and_three_binaries(self):
        platform = sysconfig.get_platform().replace("-", "_")
        self.assertEqual(wheel().name, f"cupola-{VERSION}-cp3{sys.version_info.minor}-abi3-{platform}.whl")
        with zipfile.ZipFile(wheel()) as archive:
            names = {name.rpartition("/")[2] for name in archive.namelist() if ".dist-info/" not in name}
        package = support.ROOT / "capi/bindings/python/cupola"
        modules = {path.name for path in package.rglob("*") if path.suffix in (".py", ".pyi")}
        self.assertEqual(names, modules | {"py.typed", "_native.abi3.so", "libcupola.so.1", "cupola"})

    def test_the_command_seeks_its_library_only_beside_itself(self):
        (command,) = self.site.glob(".cupola*/cupola")
        (paths,) = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", output("readelf", "--dynamic", command))
        self.assertEqual({path.rstrip("/.") for path in paths.split(":")}, {"$ORIGIN"})

    def test_only_an_extra_brings_nvidias_packages(self):
        metadata = email.message_from_string((self.site / f"cupola-{VERSION}.dist-info/METADATA").read_text())
        needs = {}
        for line in metadata.get_all("Requires-Dist"):
            name, extra = re.fullmatch(r"""([\w-]+)[^;]*(?:; extra == ["']([\w-]+)["'])?""", line).groups()
            needs.setdefault(extra, set()).add(name)
        self.assertEqual(set(needs), {None, "cu12", "cu13", "nccl-cu12", "nccl-cu13"})
        self.assertEqual((needs[None], needs["nccl-cu13"]), ({"numpy"}, {"nvidia-nccl-cu13"}))
        self.assertLess({"nvidia-cuda-nvrtc-cu12", "nvidia-cublas-cu12"}, needs["cu12"])
        self.assertLess({"nvidia-cuda-nvrtc", "nvidia-cublas"}, needs["cu13"])

    def test_the_package_and_the_command_find_pips_nvrtc_with_no_environment_active(self):
        # The folders are those of NVIDIA's wheels. The version outdoes any toolkit on this machine.
        for folder in "nvidia/cuda_nvrtc/lib", "nvidia/cu13/lib":
            with self.subTest(folder):
                nvrtc = self.site / folder / "libnvrtc.so.99"
                nvrtc.parent.mkdir(parents=True)
                shutil.copy(support.BUILD / "tests/backend/cuda/libfake-nvrtc.so", nvrtc)
                try:
                    no_gpu = {"CUPOLA_CUDA_DRIVER": FOLDER / "no-driver.so"}
                    script = "import cupola; print(cupola.dependency_info('nvrtc').path)"
                    self.assertEqual(
                        output(self.environment / "bin/python", "-c", script, **no_gpu), f"{nvrtc}\n"
                    )
                    report = support.run(self.environment / "bin/cupola", "info", "--json", **no_gpu).stdout
                    self.assertEqual(json.loads(report)["dependencies"]["nvrtc"]["path"], str(nvrtc))
                finally:
                    shutil.rmtree(self.site / "nvidia")


class FromAGitUrl(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.environment = support.new_environment("from-git")
        url = f"git+{support.repository().as_uri()}"
        pip(cls.environment, "install", "--no-compile", "--no-cache-dir", url, **QUICK_BUILD)
