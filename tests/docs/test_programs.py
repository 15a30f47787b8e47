"""Runs each C, C++, CUDA and Python block of the manual, and compares what it prints with what the page says.

They use the device that "auto" means, and need only the library's file and the checkout, so a bundle will do.

  c, cpp   A block with no main goes into frame.c or frame.cpp. One that starts with `struct` or
           `template` goes before main, for the page's other blocks.
  cuda     It is compiled, and launches.py launches its kernels.
  python   It runs after the page's earlier blocks, in one interpreter. One that names a missing
           package of PEERS is skipped.

pages.py says how a page states an output, or a need. The crate's tests run the Rust blocks.
"""

import functools
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from .pages import PAGES, ROOT, blocks_of

HERE = Path(__file__).resolve().parent
BLOCKS = [block for page in PAGES for block in blocks_of(page)]
COMPILERS = {"c": ["cc", "-std=c99"], "cpp": ["c++", "-std=c++17"]}
PEERS = ["torch", "cupy", "mpi4py"]
END_OF_BLOCK = "\f"


def setUpModule():
    global folder
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    kernels = [
        block.code for block in BLOCKS if block.language == "cuda" and block.page.stem in {"kernels", "host"}
    ]
    (folder / "kernels.cu").write_text("".join(kernels))


def run(*command, source=""):
    environment = os.environ | {"CUPOLA_CACHE_DIR": str(folder / "cache")}
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        input=source,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def output(*command, source=""):
    result = run(*command, source=source)
    assert result.returncode == 0, f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}"
    return result.stdout


@functools.cache
def on_gpu():
    return output(sys.executable, "-c", "import cupola; print(cupola.device_info().id)").startswith("cuda")


def missing_for(block):
    if block.needs and not (block.needs == "a GPU" and on_gpu()):
        return block.needs
    used = (peer for peer in PEERS if block.language == "python" and re.search(rf"\b{peer}\b", block.code))
    return next((peer for peer in used if importlib.util.find_spec(peer) is None), None)


def siblings_of(block):
    return [each for each in BLOCKS if (each.page, each.language) == (block.page, block.language)]


def only_declares(block):
    return (
        block.language == "cpp"
        and "int main(" not in block.code
        and block.code.startswith(("struct", "template"))
    )


def located(block):
    return f'#line {block.line} "{block.page}"\n{block.code}'


def run_native(block):
    library = Path(os.environ["CUPOLA_LIBRARY"])
    flags = [
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-Wno-missing-field-initializers",
        "-I",
        ROOT / "include",
    ]
    if "int main(" in block.code:
        source = folder / f"main.{block.language}"
        source.write_text(located(block))
    else:
        source = HERE / f"frame.{block.language}"
        declarations = [located(each) for each in siblings_of(block) if only_declares(each)]
        (folder / "declarations.inc").write_text("".join(declarations))
        (folder / "statements.inc").write_text(located(block))
        flags += ["-Wno-unused-variable", "-I", folder, "-I", ROOT / "docs/examples"]
    output(*COMPILERS[block.language], *flags, source, library, f"-Wl,-rpath,{library.parent}", "-o", "main")
    return output("./main")


def run_cuda(block):
    if unknown := output(sys.executable, HERE / "launches.py", source=block.code).split():
        raise unittest.SkipTest(
            f"launches.py has no arguments for {', '.join(unknown)}, which is only compiled"
        )
    return ""


@functools.cache
def interpret(source):
    return run(sys.executable, "-", source=source)


def run_python(block):
    blocks = [each for each in siblings_of(block) if not missing_for(each)]
    steps = [("\n" * (each.line - 1) + each.code, str(each.page), "exec") for each in blocks]
    result = interpret(
        "".join(f"exec(compile{step!r})\nprint({END_OF_BLOCK!r}, flush=True)\n" for step in steps)
    )
    outputs = result.stdout.split(END_OF_BLOCK)[:-1]
    finished = len(outputs) > blocks.index(block) if block is not blocks[-1] else result.returncode == 0
    assert finished, result.stderr
    return outputs[blocks.index(block)]


RUNNERS = {"c": run_native, "cpp": run_native, "cuda": run_cuda, "python": run_python}


class Programs(unittest.TestCase):
    def check(self, block):
        if missing := missing_for(block):
            self.skipTest(f"a program of the manual needs {missing}")
        actual = RUNNERS[block.language](block)
        self.assertTrue(block.printed(actual), f"{block} says\n{block.output}\nbut prints\n{actual}")

    def test_no_block_escapes_by_the_name_of_its_language(self):
        known = {
            *RUNNERS,
            "rust",
            "text",
            "",
            "sh",
            "console",
            "toml",
            "ini",
            "json",
            "cmake",
            "meson",
            "yaml",
        }
        self.assertEqual([str(block) for block in BLOCKS if block.language not in known], [])

    def test_each_block_of_declarations_is_used_by_a_later_one(self):
        for block in filter(only_declares, BLOCKS):
            later = [
                each for each in siblings_of(block) if each.line > block.line and not only_declares(each)
            ]
            self.assertTrue(any("int main(" not in each.code for each in later), str(block))

    def test_the_readme_has_a_program_with_an_output_in_each_language(self):
        stated = {block.language for block in BLOCKS if block.page.name == "README.md" and block.output}
        self.assertLessEqual({"c", "cpp", "python", "rust"}, stated)


for each in BLOCKS:
    if each.language in RUNNERS and not only_declares(each):
        name = f"test_the_{each.language}_at_line_{each.line}_of_{each.page.stem}_does_as_the_page_says"
        setattr(Programs, name.replace("-", "_"), lambda self, block=each: self.check(block))
