"""Turns the figures that `programs.py --json` or `arrays.py --json` wrote into the manual's table and chart.

Usage: report.py FIGURES.json. It needs Matplotlib.
"""

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[2] / "docs"
COLOURS = {"Cupola": "#1f5fbf", "torch.compile": "#e08a1e", "PyTorch": "#b23b3b", "CuPy": "#4d9a5b"}
WAYS = {
    name: COLOURS.get(name, "#123a75")
    for name in ["CuPy", "PyTorch", "Cupola", "cupola.jit", "torch.compile"]
}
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


def ways_in(figures):
    return [name for name in WAYS if name in figures["rows"][0]["seconds"]]


def table_of_programs(figures):
    ways = ways_in(figures)
    lines = [
        f"| program | {' | '.join(f'`{name}`' if '.' in name else name for name in ways)} |",
        "|---" * (len(ways) + 1) + "|",
    ]
    for row in figures["rows"]:
        times = (f"{row['seconds'][name] * 1e3:.3g}" for name in ways)
        lines.append(f"| {' | '.join([row['program'], *times])} |")
    return "\n".join(lines) + "\n"


def draw(figures, path):
    usual = {row["case"]: row for row in figures["rows"] if row["size"] == "usual"}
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
    save(figure, axes, path)


def draw_programs(figures, path):
    figure, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    ways = ways_in(figures)
    for place, name in enumerate(ways):
        speeds = [row["seconds"]["PyTorch"] / row["seconds"][name] for row in figures["rows"]]
        places = [group + (place - (len(ways) - 1) / 2) / 6 for group in range(len(speeds))]
        axes.bar_label(axes.bar(places, speeds, 1 / 6, color=WAYS[name], label=name), fmt="%.1f", fontsize=8)
    axes.set_xticks(range(len(figures["rows"])), [row["program"] for row in figures["rows"]])
    axes.set(ylabel="times eager PyTorch's speed", title=f"Whole programs on an {figures['device']}")
    save(figure, axes, path)


def save(figure, axes, path):
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(WAYS), frameon=False)
    figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))


def main(source):
    figures = json.loads(Path(source).read_text())
    page = DOCS / "performance.md"
    are_programs = "program" in figures["rows"][0]
    start, rows = (r"\| program \|", table_of_programs) if are_programs else (r"\| case \| shape \|", table)
    text, found = re.subn(start + r".*\n(\|.*\n)*", rows(figures), page.read_text())
    if found != 1:
        sys.exit(f"{page} should have one table of these figures, but has {found}")
    page.write_text(text)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "cupola"})
    if are_programs:
        draw_programs(figures, DOCS / "programs.svg")
    else:
        draw(figures, DOCS / "arrays.svg")


if __name__ == "__main__":
    main(*sys.argv[1:])
