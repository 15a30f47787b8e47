"""Reads the manual: its pages, their blocks of code, and the output that they state."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    code: str
    # What a text block right after it holds, or else its comments that start with "prints".
    output: str | None
    # From <!-- needs a GPU --> on the line before it, or <!-- needs ... --> for what no test can supply.
    needs: str | None

    def __str__(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"

    def printed(self, actual: str) -> bool:
        """In the stated output, "..." stands for any text, and the amount of white space does not count."""
        parts = " ".join((self.output or "...").split()).split("...")
        return re.fullmatch(".*".join(map(re.escape, parts)), " ".join(actual.split())) is not None


def blocks_of(page: Path) -> list[Block]:
    text = page.read_text()
    blocks = []
    for fence in FENCE.finditer(text):
        indent, language, code = fence.groups()
        code = re.sub(f"^{indent}", "", code, flags=re.MULTILINE)
        before, after = text[: fence.start()], text[fence.end() :]
        stated = re.match(r"\s*(?:.*prints:\s*)?```text\n((?s:.*?))```", after)
        comments = re.findall(r"(?://|#|/\*) prints (.*?)(?: \*/)?$", code, re.MULTILINE)
        needs = re.search(r"<!-- needs (.*) -->\s*\Z", before)
        output = stated[1] if stated else "\n".join(comments) or None
        blocks.append(
            Block(page, before.count("\n") + 2, language, code, output, needs[1] if needs else None)
        )
    return blocks


def prose_of(page: Path) -> str:
    return FENCE.sub("", page.read_text())


def anchors_of(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page: Path) -> list[str]:
    broken = []
    for link in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors_of(target))):
            broken.append(link)
    return broken
