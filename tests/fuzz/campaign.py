"""Runs each fuzz target in turn, from its seeds, and prints what it did.

Usage: campaign.py BUILD SECONDS [TARGET...]

What the search learns, and each input that fails, stays in BUILD/corpus. To repeat a failure, give that
file to BUILD/TARGET.
"""

import re
import resource
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from fuzz.seeds import SEEDS, WORDS

# An input of a few kilobytes that takes this long, or this much memory, is a fault.
LIMITS = ["-max_len=6000", "-timeout=20", "-malloc_limit_mb=256"]


def fuzz(build, target, folder, *options):
    """Returns the finished process, with its messages in `stderr`."""
    corpus = folder / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]):
        (corpus / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    words = folder / f"{target}.dict"
    words.write_text("".join(f'"{word}"\n' for word in WORDS[target].split()))
    files = [f"-dict={words}", f"-artifact_prefix={folder}/{target}-", corpus]
    command = [
        build / target,
        *LIMITS,
        "-verbosity=0",
        "-print_funcs=0",
        "-print_final_stats=1",
        *options,
        *files,
    ]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace", check=False)


def executions(result):
    return int(re.search(r"number_of_executed_units: (\d+)", result.stderr)[1])


def processor_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(build_folder, seconds, *targets):
    build = Path(build_folder).resolve()
    failed = False
    for target in targets or SEEDS:
        start = processor_seconds()
        result = fuzz(build, target, build / "corpus", f"-max_total_time={seconds}")
        if result.returncode != 0:
            failed = True
            print(f"FAILED {target}\n{result.stderr}", flush=True)
        else:
            spent = processor_seconds() - start
            print(f"ok     {target}: {executions(result):,} inputs in {spent:.0f} s of CPU time", flush=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
