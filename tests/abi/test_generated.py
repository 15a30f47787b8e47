"""The files that capi/generate_ops.py writes from the tables of element operations and of functions."""

import runpy
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
GENERATOR = runpy.run_path(str(ROOT / "capi/generate_ops.py"))
TABLE = GENERATOR["TABLE"].read_text()
FUNCTIONS = GENERATOR["FUNCTIONS"].read_text()


def generate(table, functions=FUNCTIONS):
    return GENERATOR["generate"](table, functions)


class Generated(unittest.TestCase):
    def test_each_file_is_current(self):
        stale = [path.name for path, text in generate(TABLE).items() if text != path.read_text()]
        self.assertEqual(stale, [], "run python3 capi/generate_ops.py")

    def test_one_row_reaches_the_library_and_each_language(self):
        row = 'cube_root = { id = 99, typing = "floating", code = "cbrt(n)", doc = "The cube root." }\n'
        texts = {path.name: text for path, text in generate(TABLE + row).items()}
        for name, wanted in {
            "element_op.cpp": '{CUPOLA_OP_CUBE_ROOT, "cube_root", floating, low, "cbrt(n)"',
            "array_math.h": "CUPOLA_OP_CUBE_ROOT = 99, /* The cube root. */",
            "array_math.hpp": "CUPOLA_UNARY(cube_root, CUPOLA_OP_CUBE_ROOT)",
            "elementwise.rs": "/// The cube root.\n        cube_root: CubeRoot = CUPOLA_OP_CUBE_ROOT,",
            "_elementwise.py": 'cube_root = Unary("cube_root", "The cube root.")',
        }.items():
            self.assertIn(wanted, texts[name], name)

    def test_one_function_reaches_the_library_and_each_language(self):
        row = '[mode]\ntakes = "array: array, axis: axis = -1"\ndoc = "The commonest element."\n'
        texts = {path.name: text for path, text in generate(TABLE, FUNCTIONS + row).items()}
        for name, wanted in {
            "functions.h": "Operand mode(const Operand& array, int32_t axis);",
            "array_functions.h": "cupola_array_mode(cupola_stream stream, cupola_array array, int32_t axis,",
            "array_functions.cpp": "array::mode(in.read(array), axis)",
            "array_functions.hpp": "inline Array mode(const Array& array, int32_t axis = -1) {",
            "functions.rs": "/// The commonest element.\n    pub fn mode(&self, axis: i32) -> Result<Self> {",
        }.items():
            self.assertIn(wanted, texts[name], name)

    def test_an_id_that_is_taken_is_refused(self):
        with self.assertRaisesRegex(ValueError, "one id"):
            generate(TABLE + 'other = { id = 1, typing = "any", code = "n", doc = "" }\n')
