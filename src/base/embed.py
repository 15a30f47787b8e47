"""Writes a C++ source that defines `FUNCTION()`, which lists the files under FOLDER.

Usage: embed.py FUNCTION FOLDER OUTPUT DEPFILE
"""

import hashlib
import sys
from pathlib import Path

BYTES_PER_LINE = 2000


def literal(data: bytes) -> str:
    """A string_view of `data`, with all but plain characters in octal."""

    def escape(byte: int) -> str:
        return chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"

    pieces = (data[at : at + BYTES_PER_LINE] for at in range(0, len(data) + 1, BYTES_PER_LINE))
    lines = "\n".join('"' + "".join(map(escape, piece)) + '"' for piece in pieces)
    return f"{{{lines}, {len(data)}}}"


def main(function: str, folder: str, output: str, depfile: str) -> None:
    root = Path(folder)
    paths = sorted(path for path in root.rglob("*") if not path.name.startswith("."))
    rows = "".join(
        f"{{{literal(bytes(path.relative_to(root)))}, {literal(path.read_bytes())}}},\n"
        for path in paths
        if path.is_file()
    )
    digest = hashlib.sha256(rows.encode()).hexdigest()
    Path(output).write_text(
        '#include "base/embedded.h"\n'
        "namespace cupola {\n"
        f"EmbeddedFiles {function}() {{\n"
        f"static constexpr EmbeddedFile kFiles[] = {{\n{rows}}};\n"
        f'return {{kFiles, "{digest}"}};\n'
        "}\n}\n",
        encoding="ascii",
    )
    # The folders are listed too, so that adding or removing a file runs this again.
    needs = " ".join(str(path).replace(" ", "\\ ") for path in [root, *paths])
    Path(depfile).write_text(f"{output}: {needs}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
