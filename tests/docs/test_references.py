"""What the manual points to exists: pages, headings, files and names."""

import re
import tempfile
import unittest
from pathlib import Path

from .pages import PAGES, ROOT, blocks_of, broken_links

TOOLKIT = Path("/usr/local/cuda/include")
NAME = r"\b(?:cupola|CUPOLA)_\w+"


def existing_names():
    """Those of the C headers, environment variables, and what the build gives to other builds."""
    patterns = {
        "include/cupola/*.h": NAME,
        "src/**/*.cpp": r'"(CUPOLA_\w+)"',
        "src/**/*.h": r'"(CUPOLA_\w+)"',
        "tests/reliability/*.cpp": r'"(CUPOLA_\w+)"',
        "capi/**/*.py": r'"(CUPOLA_\w+)"',
        "tests/runner/*.py": r'"(CUPOLA_\w+)"',
        "capi/meson.build": NAME,
    }
    return {
        name
        for files, pattern in patterns.items()
        for path in ROOT.glob(files)
        for name in re.findall(pattern, re.sub(r"(?s)/\* .*?\*/", "", path.read_text()))
    }


def unknown_names(text, known):
    """A name that ends in an underscore is the start of a family's."""
    return sorted(
        name
        for name in set(re.findall(NAME, text)) - known
        if not (name.endswith("_") and any(each.startswith(name) for each in known))
    )


class Manual(unittest.TestCase):
    def test_the_readme_lists_each_page(self):
        table = PAGES[0].read_text().partition("## Manual")[2]
        self.assertEqual([page.name for page in PAGES[1:] if f"](docs/{page.name})" not in table], [])

    def test_each_link_leads_somewhere(self):
        self.assertEqual({page.name: links for page in PAGES if (links := broken_links(page))}, {})

    def test_the_start_in_c_lists_each_header(self):
        listed = set(re.findall(r"(\w+\.h)>?`", (ROOT / "docs/c.md").read_text()))
        self.assertEqual(listed, {path.name for path in ROOT.glob("include/cupola/*.h")})

    def test_each_name_of_cupolas_exists(self):
        known = existing_names()
        self.assertEqual(
            {page.name: names for page in PAGES if (names := unknown_names(page.read_text(), known))}, {}
        )

    @unittest.skipUnless((TOOLKIT / "nvrtc.h").exists(), "there is no CUDA toolkit")
    def test_each_call_of_nvidias_exists(self):
        call = r"\b(?:cu|nvrtc)[A-Z]\w+"
        declared = re.findall(call, (TOOLKIT / "cuda.h").read_text() + (TOOLKIT / "nvrtc.h").read_text())
        named = set(re.findall(f"`({call})", (ROOT / "docs/porting.md").read_text()))
        self.assertIn("cuLaunchKernel", named)
        self.assertEqual(named - set(declared), set())


class Checks(unittest.TestCase):
    def page(self, text):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "page.md")
        path.write_text(text)
        return path

    def test_a_missing_file_or_heading_is_found(self):
        page = self.page(
            "# The `C` way\n[a](page.md#the-c-way) [b](#way) [c](gone.md) `x[0](1)`\n```sh\n# way\n```\n"
        )
        self.assertEqual(broken_links(page), ["#way", "gone.md"])

    def test_an_unknown_name_is_found(self):
        text = "cupola_launch cupola_lunch cupola_array_* cupola_none_* CUPOLA_DEVICE CUPOLA_DEVIC"
        self.assertEqual(
            unknown_names(text, existing_names()), ["CUPOLA_DEVIC", "cupola_lunch", "cupola_none_"]
        )

    def test_an_output_other_than_the_stated_one_is_found(self):
        text = "<!-- needs a GPU -->\n```c\nf(); /* prints 1.5 */\n```\n\n"
        text += "```python\ng()\n```\n\n```text\nin ... ms\n```\n"
        commented, followed, _ = blocks_of(self.page(text))
        self.assertEqual((commented.needs, followed.needs), ("a GPU", None))
        self.assertEqual(
            [commented.printed(each) for each in ["1.5\n", "125\n", "1.55\n", ""]],
            [True, False, False, False],
        )
        self.assertEqual([followed.printed(each) for each in ["in 3 ms\n", "in 3 s\n"]], [True, False])
