"""The cupola command, as its users run it."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["CUPOLA_TEST_BUILD"]).parent
FAKE_DRIVER = str(BUILD / "tests/backend/cuda/libfake-cuda.so")
KERNELS = """
struct Pair { char tag; double value; };
extern "C" __global__ void tile(const float* x, float* y, Pair pair) {
  __shared__ float rows[1000];
  rows[threadIdx.x] = x[threadIdx.x] * pair.value;
  __syncthreads();
  y[threadIdx.x] = rows[999 - threadIdx.x];
}
__global__ void pick(int* out, int index) {
  int table[64] = {};
  for (int i = 0; i < index; ++i) table[out[i] & 63] += i;
  out[0] = table[out[index] & 63];
}
"""
SIGNATURES = ["pick(int*, int)", "tile(const float*, float*, Pair)"]


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "my kernels.cu").write_text(KERNELS)

    def cupola(self, *arguments, code=0, **variables):
        environment = os.environ | {"CUPOLA_CACHE_DIR": str(self.folder / "cache"), "CUPOLA_DEVICE": ""}
        result = subprocess.run(
            [BUILD / "src/cli/cupola", *arguments],
            cwd=self.folder,
            env=environment | variables,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        return result

    def report(self, *arguments, **more):
        result = self.cupola(*arguments, "--json", **more)
        self.assertEqual(result.stderr, "")
        return json.loads(result.stdout)

    def need_nvrtc(self):
        if "problem" in self.report("info")["dependencies"]["nvrtc"]:
            self.skipTest("there is no NVRTC")


class Usage(Command):
    def test_help_and_version_succeed(self):
        self.assertRegex(self.cupola("--help").stdout, r"(?s)info.*check.*cache")
        self.assertIn("--arch", self.cupola("check", "--help").stdout)
        header = (Path(__file__).parents[2] / "include/cupola/version.h").read_text()
        version = ".".join(re.findall(r"#define CUPOLA_VERSION_\w+ (\d+)", header))
        self.assertEqual(self.cupola("--version").stdout, f"cupola {version}\n")

    def test_a_wrong_command_line_gives_2_and_says_why(self):
        for arguments, reason in {
            (): "Usage",
            ("frobnicate",): "frobnicate",
            ("check",): "file is required",
            ("check", "a.cu", "b.cu"): "b.cu",
            ("check", "a.cu", "--type", "T"): "NAME=TYPE",
            ("check", "a.cu", "--host", "--arch", "sm_90"): "excludes",
            ("cache", "purge"): "purge",
        }.items():
            result = self.cupola(*arguments, code=2)
            self.assertIn(reason, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_output_that_cannot_be_written_is_a_failure(self):
        with Path("/dev/full").open("w") as full:
            command = [BUILD / "src/cli/cupola", "--version"]
            self.assertEqual(subprocess.run(command, stdout=full, stderr=full, check=False).returncode, 1)


class Info(Command):
    def test_it_lists_each_gpu_with_its_types_and_the_driver(self):
        report = self.report("info", CUPOLA_CUDA_DRIVER=FAKE_DRIVER)
        self.assertEqual([device["id"] for device in report["devices"]], ["cuda:0", "cuda:1", "host"])
        self.assertEqual(report["auto"], {"id": "cuda:0"})
        self.assertEqual(report["dependencies"]["driver"], {"path": FAKE_DRIVER, "version": "13.0"})
        gpu, _, host = report["devices"]
        self.assertEqual((gpu["architecture"], gpu["memory"], len(gpu["types"])), ("sm_90", 256 << 20, 24))
        self.assertIn("arithmetic", gpu["types"]["f16"]["native"])
        self.assertIn("arithmetic", set(host["types"]["f16"]["uses"]) - set(host["types"]["f16"]["native"]))
        text = self.cupola("info", CUPOLA_CUDA_DRIVER=FAKE_DRIVER).stdout
        self.assertRegex(text, r"cuda:1: .*, sm_90, 4 multiprocessors, 256 MiB")

    def test_it_names_the_host_compiler(self):
        version = subprocess.check_output(["g++", "--version"], text=True).splitlines()[0]
        self.assertEqual(
            self.report("info", CUPOLA_CXX="g++")["dependencies"]["host_compiler"],
            {"path": shutil.which("g++"), "version": version},
        )

    def test_it_says_what_to_install_for_each_thing_that_is_missing(self):
        nowhere = str(self.folder / "nowhere")
        text = self.cupola(
            "info",
            CUPOLA_CUDA_DRIVER=nowhere,
            CUPOLA_NVRTC=nowhere,
            CUPOLA_CUBLASLT=nowhere,
            CUPOLA_CXX="",
            PATH=nowhere,
        ).stdout
        for advice in (
            "cannot load the CUDA driver",
            "install nvidia-cuda-nvrtc",
            "nvidia-cublas",
            "install g++",
        ):
            self.assertIn(advice, text)
        self.assertIn(f"Looked in: {nowhere}", text)
        self.assertRegex(text, r'"auto" +none: cannot load(.|\n)*\nhost: ')


class Check(Command):
    def test_it_gives_signatures_and_resources_with_no_gpu(self):
        self.need_nvrtc()
        report = self.report("check", "my kernels.cu", "--arch", "sm_90")
        self.assertEqual([kernel["signature"] for kernel in report["kernels"]], SIGNATURES)
        self.assertEqual([kernel["shared_bytes"] for kernel in report["kernels"]], [0, 1000 * 4])
        self.assertEqual([kernel["local_bytes"] for kernel in report["kernels"]], [64 * 4, 0])
        self.assertEqual((report["target"], report["log"]), ("sm_90", ""))
        self.assertRegex(
            self.cupola("check", "my kernels.cu").stdout,
            r"tile\(const float\*, float\*, Pair\)\n +\d+ registers, 3\.9 KiB of shared memory",
        )

    def test_its_registers_are_those_that_the_toolkit_finds(self):
        self.need_nvrtc()
        if not shutil.which("nvcc"):
            self.skipTest("there is no CUDA toolkit")
        command = ["nvcc", "--resource-usage", "-cubin", "-arch=sm_90", "my kernels.cu", "-o", "k.cubin"]
        usage = subprocess.check_output(command, cwd=self.folder, stderr=subprocess.STDOUT, text=True)
        for kernel in self.report("check", "my kernels.cu", "--arch", "sm_90")["kernels"]:
            registers = re.search(rf"(?s){kernel['name']}.*?Used (\d+) registers", usage)[1]
            self.assertEqual(kernel["registers"], int(registers))

    def test_with_no_nvrtc_it_checks_on_the_host_and_says_so(self):
        result = self.cupola("check", "my kernels.cu", CUPOLA_NVRTC=str(self.folder))
        self.assertEqual([line.strip() for line in result.stdout.splitlines()[1:]], SIGNATURES)
        self.assertIn("on the host only", result.stderr)

    def test_it_takes_compile_options_on_both_back_ends(self):
        (self.folder / "include").mkdir()
        (self.folder / "include/width.h").write_text("constexpr int width = WIDTH;")
        (self.folder / "k.cu").write_text(
            "#include <width.h>\nstatic_assert(width == 5 && __cplusplus >= 202002);\n"
            "template <class U, int N> __global__ void scale(U*, const T*) {}"
        )
        options = [
            "-DWIDTH=max(4,5)",
            "-D",
            "max(a,b)=b",
            "-I",
            "include",
            "--flag=-std=c++20",
            "--type",
            "T=i16",
        ]
        for where in [], ["--host"]:
            report = self.report("check", *options, "--instantiate", "scale<float, 2>", "k.cu", *where)
            self.assertEqual(report["kernels"][0]["signature"], "scale<float, 2>(float*, const short*)")

    def test_warnings_go_to_standard_error(self):
        self.need_nvrtc()
        (self.folder / "k.cu").write_text("__global__ void k() { int unused; }")
        result = self.cupola("check", "k.cu")
        self.assertRegex(result.stderr, r"k\.cu\(1\): warning")
        self.assertNotIn("ptxas", result.stderr)

    def test_a_failure_gives_1_and_names_its_cause(self):
        (self.folder / "bad.cu").write_bytes(b"\n__global__ void k() { missing(); } // \xff")
        self.assertRegex(self.cupola("check", "bad.cu", code=1).stderr, r"bad\.cu[(:]2.*missing")
        for arguments, status in {
            ("bad.cu",): "COMPILE",
            ("bad.cu", "--host"): "COMPILE",
            ("absent.cu",): "NOT_FOUND",
            ("my kernels.cu", "--arch", "90; ls"): "INVALID_VALUE",
            ("my kernels.cu", "--flag=-arch=sm_90"): "INVALID_VALUE",
            ("my kernels.cu", "--type", "T=f31"): "NOT_FOUND",
        }.items():
            self.assertEqual(
                self.report("check", *arguments, code=1)["error"]["status"], f"CUPOLA_ERROR_{status}"
            )

    def test_an_architecture_that_nvrtc_lacks_is_a_failure(self):
        self.need_nvrtc()
        self.assertIn(
            "does not know sm_999", self.cupola("check", "my kernels.cu", "--arch=sm_999", code=1).stderr
        )


class Cache(Command):
    def test_it_shows_and_clears_the_entries(self):
        self.assertIn("0 entries, 0 bytes of at most 256 MiB", self.cupola("cache").stdout)
        self.cupola("check", "my kernels.cu", "--host")
        (entry,) = (self.folder / "cache/kernels").iterdir()
        expected = {"entries": 1, "size": entry.stat().st_size}
        self.assertLessEqual(expected.items(), self.report("cache").items())
        self.assertEqual(self.report("cache", "clear")["removed"], expected)
        self.assertFalse(entry.exists())

    def test_it_says_why_the_folder_is_not_used(self):
        self.assertIn(
            "not in use: CUPOLA_CACHE_SIZE is 0", self.cupola("cache", CUPOLA_CACHE_SIZE="0").stdout
        )
        (self.folder / "cache/kernels").mkdir(parents=True)
        (self.folder / "cache/kernels").chmod(0o777)
        self.assertIn("written by other users", self.report("cache")["problem"])
        self.assertIn("written by other users", self.cupola("cache", "clear", code=1).stderr)


class Build(Command):
    def test_a_bundle_is_written_with_its_dependencies_and_listed(self):
        self.need_nvrtc()
        (self.folder / "a $#.h").write_text("__device__ int helper();")
        (self.folder / "helper.cu").write_text("__device__ int helper() { return 1; }")
        (self.folder / "k.cu").write_text('#include "a $#.h"\n' + KERNELS)
        options = ["--arch", "sm_80", "--arch", "sm_90", "--host", "-o", "k.cupola", "--depfile", "k.d"]
        built = self.cupola("build", "k.cu", *options).stdout
        self.assertRegex(
            built, r"k.cupola is a bundle for sm_80, sm_90, host_\w+, compute_90, with 2 kernels"
        )
        self.assertEqual(self.cupola("check", "k.cupola", CUPOLA_NVRTC="absent").stdout, built)
        self.assertEqual(
            [each["signature"] for each in self.report("check", "k.cupola")["kernels"]], SIGNATURES
        )
        self.cupola("build", "k.cu", "--link", "helper.cu", "--host", *options[5:])
        words = (self.folder / "k.d").read_text().replace("\\\n", "").split(None, 3)
        self.assertEqual(words, ["k.cupola:", "k.cu", "helper.cu", f"{self.folder.resolve()}/a\\ $$\\#.h\n"])

    def test_a_failure_leaves_the_files_as_they_were(self):
        result = self.cupola("build", "my kernels.cu", "--host", "-o", "./my kernels.cu", code=1)
        self.assertIn("would replace one of the sources", result.stderr)
        self.assertEqual((self.folder / "my kernels.cu").read_text(), KERNELS)
        (self.folder / "old.cupola").write_text("old")
        self.cupola("build", "my kernels.cu", "--host", "-Dint=", "-o", "old.cupola", code=1)
        self.assertEqual((self.folder / "old.cupola").read_text(), "old")
        self.assertIn("not a bundle", self.cupola("check", "old.cupola", code=1).stderr)
        self.assertIn("cannot read absent.cupola", self.cupola("check", "absent.cupola", code=1).stderr)
