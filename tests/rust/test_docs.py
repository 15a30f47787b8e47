"""The Rust in the crate's reference, the README and the manual compiles, and runs."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from docs.pages import PAGES, blocks_of
from rust import cargo

AROUND_A_FRAGMENT = """
use cupola::*;

fn main() -> Result<()> {{
    let context = Context::new("auto")?;
    let stream = Stream::new(&context)?;
    {}
    Ok(())
}}
"""


class Docs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {"CUPOLA_DEVICE": "host", "CUPOLA_CACHE_DIR": str(self.folder / "cache")}

    def test_the_references_examples_run_and_its_misuses_fail_for_their_stated_reasons(self):
        # Only with this variable does a stable rustdoc compare the error codes.
        output = cargo.cargo("test", "--doc", "--package=cupola", RUSTC_BOOTSTRAP="1", **self.environment)
        sources = "".join(path.read_text() for path in cargo.CRATE.glob("src/**/*.rs"))
        self.assertNotRegex(sources, r"```compile_fail(?!,E\d{4})")
        self.assertIn(f" {sources.count('```') // 2} passed; 0 failed; 0 ignored", output)

    def test_each_block_of_the_readme_and_the_manual_runs(self):
        blocks = [block for page in PAGES for block in blocks_of(page) if block.language == "rust"]
        self.assertLessEqual({"README.md", "rust.md"}, {block.page.name for block in blocks})
        for block in blocks:
            with self.subTest(str(block)):
                source = self.folder / "block.rs"
                code = block.code
                source.write_text(code if "fn main" in code else AROUND_A_FRAGMENT.format(code))
                program = cargo.compile_program(source)
                result = subprocess.run(
                    [program], env=os.environ | self.environment, capture_output=True, text=True, timeout=300
                )
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertTrue(block.printed(result.stdout), result.stdout)
