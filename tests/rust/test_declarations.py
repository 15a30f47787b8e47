"""The crate's raw declarations agree with the C headers.

The names come from the C preprocessor, and not from the generator. A C++ program and a Rust program each
print what their compiler makes of every name, in one notation, and the two must print the same.
"""

import re
import runpy
import subprocess
import tempfile
import unittest
from pathlib import Path

from rust import cargo

INCLUDE = f"-I{cargo.ROOT}/include"
GENERATOR = runpy.run_path(str(cargo.CRATE / "generate.py"))


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def preprocess(option):
    return output("cc", INCLUDE, "-E", option, cargo.ROOT / "include/cupola/cupola.h")


def field_names(body):
    return re.findall(r"(\w+)(?:\[\d+\])?;", body)


def declared():
    """Gives (what, names...) for each thing that the headers declare."""
    code = preprocess("-P")
    macros = re.findall(r"^#define (CUPOLA_\w+) +(?!extern)\S", preprocess("-dM"), re.M)
    for name in sorted({*macros, *re.findall(r"\bCUPOLA_\w+", code)}):
        yield "constant", name
    for name in re.findall(r"^extern [^;]*?\b(cupola_\w+)\(", code, re.M):
        yield "function", name
    for name in re.findall(r"^typedef [^{;\[]*?\b(cupola_\w+)(?:\)\([^;]*\))?;", code, re.M):
        yield "alias", name
    for name, body in re.findall(r"^typedef struct (cupola_\w+) \{(.*?)^\}", code, re.M | re.S):
        yield "layout", name
        for members, union in re.findall(r"union \{(.*?)\} (\w+);", body, re.S):
            yield from (("field", name, f"{union}.{member}") for member in field_names(members))
        yield from (
            ("field", name, field) for field in field_names(re.sub(r"(?s)union \{.*?;\s*\} \w+;", "", body))
        )


def in_cpp(what, *names):
    return f"  PRINT_{what.upper()}({', '.join(names)});\n"


def in_rust(what, *names):
    return f"    {what}!({', '.join('type_' if name == 'type' else name for name in names)});\n"


class Declarations(unittest.TestCase):
    maxDiff = None

    def test_the_generated_file_is_current(self):
        self.assertTrue(
            GENERATOR["OUTPUT"].read_text() == GENERATOR["generate"](),
            "the C headers changed: run python3 capi/bindings/rust/generate.py",
        )

    def test_the_crate_has_the_librarys_version(self):
        version = ".".join(
            re.findall(
                r"#define CUPOLA_VERSION_\w+ (\d+)", (cargo.ROOT / "include/cupola/version.h").read_text()
            )
        )
        self.assertIn(f'\nversion = "{version}"\n', (cargo.CRATE / "Cargo.toml").read_text())

    def test_every_function_constant_size_and_offset_is_the_c_compilers(self):
        things = list(declared())
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "things.inc").write_text("".join(in_cpp(*thing) for thing in things))
        output(
            "c++", "-std=c++17", INCLUDE, f"-I{folder}", cargo.TESTS / "describe.cpp", "-o", folder / "in_cpp"
        )
        (folder / "things.rs").write_text(f"{{\n{''.join(in_rust(*thing) for thing in things)}}}")
        (folder / "in_rust.rs").write_text((cargo.TESTS / "describe.rs").read_text())

        expected = output(folder / "in_cpp").splitlines()
        found = output(cargo.compile_program(folder / "in_rust.rs"))
        found = re.sub(r'\w+::|unsafe extern "C" ', "", found).replace("usize", "u64")
        found = re.sub(r"Option<(.*?)>(?=[,)]| at |$)", r"\1", found, flags=re.M).replace("type_:", "type:")
        self.assertEqual(found.splitlines(), expected)

        # Nothing escaped the search for names: Rust has no more of any kind than were compared.
        generated = GENERATOR["OUTPUT"].read_text()
        for what, pattern in {
            "constant": r"^pub const ",
            "function": r"^    fn ",
            "alias": r"^pub type ",
            "layout": r"Copy\)\]\npub struct ",
            "field": r"^    pub (?!value: )",
        }.items():
            compared = sum(thing[0] == what for thing in things)
            self.assertEqual(len(re.findall(pattern, generated, re.M)), compared, what)

    def test_the_safe_types_have_every_status_operation_and_reduction(self):
        safe = "".join(
            path.read_text() for path in cargo.CRATE.glob("src/**/*.rs") if path != GENERATOR["OUTPUT"]
        )
        wanted = set(re.findall(r"\bCUPOLA_(?:ERROR|OP|REDUCE)_\w+", preprocess("-P")))
        self.assertIn("CUPOLA_OP_ADD", wanted)
        self.assertEqual(wanted - set(re.findall(r"CUPOLA_\w+", safe)), set())
