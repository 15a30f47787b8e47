"""Turns the figures that `arrays.py --json` wrote into the manual's table and chart.

Usage: report.py FIGURES.json. It needs Matplotlib.
"""

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[2] / "docs"
COLOURS = {"Cupola": "#1f5fbf", "torch.compile": "#e08a1e", "PyTorch": "#b23b3b", "CuPy": "#4d9a5b"}
HEADLINE = [
    "add_f32",
    "chain",
    "transpose",
    "sum_rows",
    "take_rows",
    "softmax",
    "layer_norm",
    "stencil",
    "cumsum",
]


def table(figures):
    lines = [
        f"| case | shape | {' | '.join(COLOURS)} | speed | of a copy | target |",
        "|---" * (len(COLOURS) + 5) + "|",
    ]
    for row in figures["rows"]:
        cells = [
            f"`{row['case']}`" if row["size"] == "usual" else "",
            "x".join(map(str, row["shape"])),
            *(f"{row['seconds'][name] * 1e6:.0f}" if name in row["seconds"] else "" for name in COLOURS),
            f"{row['ratio']:.2f}x",
            f"{row['of_copy']:.0%}" if row["bytes"] else "",
            "" if row["met"] else "**missed**",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def draw(figures, path):
    usual = {row["case"]: row for row in figures["rows"] if row["size"] == "usual"}
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cupola"})
    figure, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    for place, (name, colour) in enumerate(COLOURS.items()):
        rates = [usual[case]["bytes"] / usual[case]["seconds"][name] / 1e9 for case in HEADLINE]
        axes.bar(
            [group + (place - 1.5) / 5 for group in range(len(HEADLINE))],
            rates,
            0.2,
            color=colour,
            label=name,
        )
    axes.axhline(figures["copy_rate"] / 1e9, color="grey", linestyle="--", linewidth=1, label="a plain copy")
    axes.set_xticks(range(len(HEADLINE)), HEADLINE)
    axes.set(ylabel="useful GB/s", title=f"Array expressions on an {figures['device']}; higher is better")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(COLOURS) + 1, frameon=False)
    figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))


def main(source):
    figures = json.loads(Path(source).read_text())
    page = DOCS / "performance.md"
    text, found = re.subn(r"\| case \| shape \|.*\n(\|.*\n)*", table(figures), page.read_text())
    if found != 1:
        sys.exit(f"{page} should have one table of array cases, but has {found}")
    page.write_text(text)
    draw(figures, DOCS / "arrays.svg")


if __name__ == "__main__":
    main(*sys.argv[1:])
