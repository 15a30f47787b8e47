"""A short, seeded pass of each fuzz target. `./dev fuzz` is the long one."""

import os
import tempfile
import unittest
from pathlib import Path

from fuzz.campaign import executions, fuzz

RUNS = 20_000


class FuzzTargets(unittest.TestCase):
    def holds(self, target):
        build = Path(os.environ["CUPOLA_TEST_BUILD"]).parent.with_name("fuzz")
        if not (build / "build.ninja").exists():
            self.skipTest("the fuzz targets are not built; ./dev test and ./dev fuzz build them")
        with tempfile.TemporaryDirectory() as folder:
            result = fuzz(build, target, Path(folder), "-seed=1", f"-runs={RUNS}")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(executions(result), RUNS)

    def test_a_binary_that_passes_points_nowhere_outside_itself(self):
        self.holds("binaries")

    def test_a_bundle_is_read_whole_or_refused(self):
        self.holds("bundles")

    def test_a_cache_entry_is_read_exactly_or_ignored(self):
        self.holds("cache_entries")

    def test_any_symbol_or_declaration_gives_a_sound_signature_or_an_error(self):
        self.holds("signatures")

    def test_any_source_is_scanned_and_translated_or_refused(self):
        self.holds("sources")

    def test_a_type_comes_back_from_its_name(self):
        self.holds("type_names")
