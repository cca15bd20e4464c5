"""A difference for a terminal, or for a pull request."""

import re
from collections.abc import Iterator

from pedspec.dataset.diff.model import Difference
from pedspec.dataset.diff.sections import Section, headline, sections
from pedspec.words import printable

MOST_ROWS = 40
MOST_BYTES = 60_000  # a comment on GitHub holds 65,536 characters
_LONGEST_CELL = 300
_PLAIN = re.compile(r"[\d\s,.%()+-]*( pt)?|[a-z][a-z ,()%-]*")


def first_rows(section: Section, most: int) -> tuple[list[tuple[str, ...]], str]:
    """The rows that fit, and the section's note with a word on the others."""
    rows = [tuple(_cut(cell) for cell in row) for row in section.rows[:most]]
    more = f"{len(section.rows) - most:,} more rows are in --format json." if len(section.rows) > most else ""
    return rows, f"{section.note} {more}".strip()


def _cut(cell: str) -> str:
    return printable(cell if len(cell) <= _LONGEST_CELL else cell[: _LONGEST_CELL - 1] + "…", " ")


def as_text(difference: Difference) -> str:
    lines = []
    for section in sections(difference):
        rows, note = first_rows(section, MOST_ROWS)
        table = [tuple(name.rstrip(">") for name in section.columns), *rows]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines.append(section.title)
        for row in table:
            cells = zip(row, widths, section.columns, strict=True)
            lines.append("  " + "  ".join(c.rjust(w) if name.endswith(">") else c.ljust(w) for c, w, name in cells))
        lines += [f"  {note}", ""] if note else [""]
    return "\n".join(line.rstrip() for line in (*lines, headline(difference))) + "\n"


def literal(text: str) -> str:
    """Markdown that shows this very text: no link, mention, tag or end of a table's cell."""
    text = printable(text, " ")
    if _PLAIN.fullmatch(text):
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * ("`" in text)
    # Backslashes before a bar are doubled, since some renderers take a pair of them to leave the bar bare.
    return fence + pad + re.sub(r"(\\*)\|", r"\1\1\\|", text) + pad + fence


def as_markdown(difference: Difference, title: str | None = None, most_bytes: int = MOST_BYTES) -> str:
    """`title` is plain text, and stands for the two paths."""
    names = (title,) if title else (difference.before, difference.after)
    head = f"### {' → '.join(literal(_cut(name)) for name in names)}\n\n**{headline(difference)}**\n"
    tables = sections(difference)
    for most in (MOST_ROWS, 10, 3):
        page = head + "".join(f"{line}\n" for section in tables for line in _markdown(section, most))
        if len(page.encode()) <= most_bytes:
            return page
    return head


def _markdown(section: Section, most: int) -> Iterator[str]:
    rows, note = first_rows(section, most)
    yield f"\n#### {section.title}\n"
    yield "| " + " | ".join(name.rstrip(">") for name in section.columns) + " |"
    yield "|" + "|".join("--:" if name.endswith(">") else "---" for name in section.columns) + "|"
    yield from ("| " + " | ".join(map(literal, row)) + " |" for row in rows)
    if note:
        yield f"\n{note}"
