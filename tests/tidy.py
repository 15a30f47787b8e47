"""Runs clang-tidy over a build's sources, skipping those that passed and have not been rebuilt since.

Usage: tidy.py CLANG_TIDY BUILD [PATH_PREFIX...]
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(clang_tidy: str, build_folder: str, *prefixes: str) -> None:
    build = Path(build_folder).resolve()
    configs = [ROOT / ".clang-tidy", *ROOT.glob("[!.]*/**/.clang-tidy")]
    objects: dict[Path, Path] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if source.is_relative_to(ROOT) and not source.is_relative_to(build):
            name = source.relative_to(ROOT)
            if name.parts[0] != "subprojects" and str(name).startswith(prefixes or ""):
                objects[name] = build / entry["output"]

    def passes(source: Path) -> bool:
        stamp = objects[source].with_suffix(".tidy")
        newest = max(path.stat().st_mtime for path in [objects[source], *configs])
        if stamp.exists() and stamp.stat().st_mtime > newest:
            return True
        command = [clang_tidy, "--quiet", "-p", str(build), str(ROOT / source)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            stamp.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, objects)).count(False)
    print(f"clang-tidy: {failures} of {len(objects)} files have findings")
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
