"""The rules that docs/architecture.md gives for what may include what."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
LAYERS = ["base", "types", "params", "backend", "compile", "runtime", "cudart", "array", "collectives", "cli"]


def includes_under(folder):
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in {".h", ".cpp"} and not {"device", "headers", "runtime_headers"} & set(
            path.relative_to(ROOT).parts
        ):
            for name in re.findall(r'#include "(.*)"', path.read_text()):
                yield str(path.relative_to(ROOT)), name


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_below_it(self):
        self.assertEqual({path.name for path in (ROOT / "src").iterdir() if path.is_dir()}, set(LAYERS))
        for height, layer in enumerate(LAYERS):
            for path, name in includes_under(f"src/{layer}"):
                self.assertIn(name.split("/")[0], LAYERS[: height + 1], f"{path} includes {name}")

    def test_a_stage_of_arrays_includes_only_those_before_it(self):
        stages = ["graph", "plan", "source", "launch"]
        for height, stage in enumerate(stages[:-1]):
            for path, name in includes_under(f"src/array/{stage}"):
                later = (*(f"array/{other}/" for other in stages[height + 1 :]), "runtime/")
                self.assertFalse(name.startswith(later), f"{path} includes {name}")

    def test_the_command_uses_only_the_c_interface(self):
        self.assertEqual({name.split("/")[0] for _, name in includes_under("src/cli")}, {"cli"})

    def test_only_the_list_of_devices_knows_a_back_end(self):
        outsiders = {
            path
            for folder in ["src", "capi"]
            for path, name in includes_under(folder)
            for backend in ["backend/cuda/", "backend/host/"]
            if name.startswith(backend) and backend not in path
        }
        self.assertEqual(outsiders, {"src/runtime/devices.cpp"})
