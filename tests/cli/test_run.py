"""cupola run, which builds whole programs for the CPU."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CUPOLA = Path(os.environ["CUPOLA_TEST_BUILD"]).parent / "src/cli/cupola"
ROOT = Path(__file__).parents[2]
PROGRAMS = Path(__file__).with_name("programs")
LANGUAGE = [PROGRAMS / name for name in ["language.cu", "twin.cu", "helper.cpp", "plain.c"]]
FAULTS = {"assert": "assertion `value == 1` failed", "trap": "it called __trap()", "address": "null pointer"}

ECHO = """
#include <cstdio>
#include <cstdlib>
#include <string>
#include "greeting.h"
__global__ void late() { printf("from the kernel\\n"); }
struct Last { ~Last() { fprintf(stderr, "at exit\\n"); } } last;
int main(int argc, char** argv) {
  for (int i = 0; i < argc; ++i) printf("[%s]", argv[i]);
  printf("%s %d %c\\n", GREETING, NUMBER, getchar());
  late<<<1, 1>>>();
  if (argc == 1) exit(4);
  return 3;
}
"""


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(tmp_path, cache):
    def run(*arguments, code=0, files=None, **variables):
        for name, text in (files or {}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        result = subprocess.run(
            [CUPOLA, "run", *arguments],
            cwd=tmp_path,
            env=os.environ | {"CUPOLA_CACHE_DIR": str(cache)} | variables,
            input="x",
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == code, result.stdout + result.stderr
        return result

    return run


@pytest.mark.parametrize("options", [[], ["--no-check"]])
def test_launches_and_variables_work_across_cuda_cpp_and_c_files(run, options):
    result = run(*options, *LANGUAGE)
    assert (result.stdout, result.stderr) == ("", "")


def test_the_runtime_api_gives_cudas_results_and_codes(run):
    result = run(PROGRAMS / "api.cu")
    assert (result.stdout, result.stderr) == ("", "")


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_is_sticky_and_is_told_once(run, kind):
    result = run("--no-check", PROGRAMS / "api.cu", "--", kind)
    assert result.stdout == ""
    assert result.stderr.count(FAULTS[kind]) == 1


def test_a_bug_that_would_fault_a_gpu_is_both_a_finding_and_the_programs_sticky_error(run):
    result = run(PROGRAMS / "api.cu", "--", "address", code=1)
    assert result.stdout == "" and "api.cu:17" in result.stderr and "found 1 bug" in result.stderr


@pytest.mark.parametrize(("ending", "code"), [("return 0", 1), ("exit(0)", 1), ("return 3", 3)])
def test_a_finding_is_told_once_and_fails_a_program_that_would_pass(run, ending, code):
    source = "__device__ int n; __global__ void count() { ++n; }\n"
    source += f'int main() {{ puts("out"); for (int i = 0; i < 3; ++i) count<<<2, 1>>>(); {ending}; }}'
    result = run("race.cu", code=code, files={"race.cu": source})
    assert (result.stdout, result.stderr.count("data race on global `n`")) == ("out\n", 1)

    as_json = run("--json", "race.cu", code=code)
    (finding,) = json.loads(as_json.stdout)["findings"]
    assert [place["block"] for place in finding["places"]] == [[0, 0, 0], [1, 0, 0]]
    assert as_json.stderr == "out\n"


def test_those_programs_pass_on_a_gpu_too(tmp_path):
    if not (shutil.which("nvcc") and shutil.which("nvidia-smi")):
        pytest.skip("it needs nvcc and a GPU")
    for sources, runs in (LANGUAGE, [[]]), ([PROGRAMS / "api.cu"], [[], *([kind] for kind in FAULTS)]):
        program = tmp_path / "program"
        subprocess.run(["nvcc", "-arch=native", "--extended-lambda", *sources, "-o", program], check=True)
        for arguments in runs:
            result = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
            assert (result.returncode, result.stdout) == (0, "")


def test_the_constants_are_the_toolkits(tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("it needs nvcc")
    headers = ROOT / "src/compile/runtime_headers/cupola/runtime"
    text = "".join((headers / name).read_text() for name in ["constants.h", "errors.inc", "attributes.inc"])
    types = re.findall(r"(?:CUPOLA_ENUM\(|enum |} )\s*(cuda\w+)", text)
    names = sorted(
        set(re.findall(r"\bcuda[A-Z]\w+", text))
        - {*types, "cudaStream_t", "cudaStreamAttrID", "cudaDeviceProp"}
    )
    lines = [f'printf("{name} %ld\\n", (long){name});' for name in names]
    lines += [f"puts(cudaGetErrorString({name}));" for name in names if name.startswith("cudaError")]
    source = tmp_path / "constants.cpp"
    source.write_text("#include <cuda_runtime.h>\n#include <cstdio>\nint main() {" + "\n".join(lines) + "}")
    subprocess.run(["nvcc", "-w", source, "-o", tmp_path / "real"], check=True)
    real = subprocess.check_output([tmp_path / "real"], text=True)
    assert len(real.splitlines()) > 200
    assert subprocess.check_output([CUPOLA, "run", source], text=True).splitlines() == real.splitlines()


def test_arguments_streams_and_the_exit_code_are_the_programs_and_a_second_run_compiles_nothing(run):
    files = {"my echo.cu": ECHO, "some headers/greeting.h": '#define GREETING "hello"'}
    options = ["my echo.cu", "-I", "some headers", "-DNUMBER=7"]
    first = run(*options, "--", "a b", "--help", "--", "$HOME", code=3, files=files, CUPOLA_LOG="debug")
    assert first.stdout == "[my echo][a b][--help][--][$HOME]hello 7 x\nfrom the kernel\n"
    assert "compiled my echo.cu" in first.stderr

    second = run(*options, code=4, CUPOLA_LOG="debug")
    assert second.stdout == "[my echo]hello 7 x\nfrom the kernel\n"
    assert "at exit" in second.stderr
    assert "compiled" not in second.stderr

    edited = run(*options, code=4, files={"some headers/greeting.h": '#define GREETING "bye"'})
    assert "bye 7" in edited.stdout


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('int main() { puts("ran"); cudaIpcCloseMemHandle(0); }', "does not have: cudaIpcCloseMemHandle"),
        ('extern "C" int cuInit(int); int main() { puts("ran"); cuInit(0); }', "does not have: cuInit"),
        ("int not_main() { return 0; }", "main"),
        ("int main() { return nothing; }", "bad.cpp:3"),
    ],
)
def test_what_is_missing_is_named_before_the_program_starts(run, text, reason):
    result = run(
        "bad.cpp", code=1, files={"bad.cpp": f"#include <cuda_runtime.h>\n#include <cstdio>\n{text}"}
    )
    assert result.stdout == ""
    assert reason in result.stderr


def test_a_kernel_that_needs_a_gpu_ends_the_program_only_when_it_is_launched(run):
    text = """__global__ void texel(float* out, cudaTextureObject_t texture) {
                *out = tex1Dfetch<float>(texture, 0);
              }
              __global__ void hello() { printf("hello\\n"); }
              int main(int argc, char**) {
                hello<<<1, 1>>>();
                cudaDeviceSynchronize();
                if (argc > 1) texel<<<1, 1>>>(nullptr, 0);
                puts("done");
              }"""
    assert run("mixed.cu", files={"mixed.cu": text}).stdout == "hello\ndone\n"
    result = run("mixed.cu", "--", "both", code=1)
    assert result.stdout == "hello\n"
    assert "the kernel texel needs a GPU:\nmixed.cu:2: textures cannot run on the host" in result.stderr


def test_a_wrong_file_is_named(run):
    assert "absent.cu" in run("absent.cu", code=1).stderr
    assert ".cu, .cpp" in run("notes.txt", code=1, files={"notes.txt": ""}).stderr
    run(code=2)
