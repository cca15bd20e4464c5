"""What a branch does to each dataset of a repository, as one page of Markdown."""

from collections.abc import Sequence
from pathlib import Path

from pedspec.dataset.diff.text import MOST_BYTES, as_markdown, literal
from pedspec.engine.changes.api import diff
from pedspec.errors import PedspecError
from pedspec.planner.validation import validate
from pedspec.spec.load import load_spec
from pedspec.spec.repository import checked_out, find_files, git, looks_like_spec
from pedspec.words import plural

_DELETED = ("--name-only", "--relative", "--no-renames", "--diff-filter=D", "-z")
_SMALLEST_PART = 2_000  # bytes of the page for each spec; a shorter diff would say too little


def review(paths: Sequence[str], base: str) -> str:
    specs = find_files(paths).specs
    with checked_out(base) as earlier:
        share = max(MOST_BYTES // max(len(specs), 1), _SMALLEST_PART)
        parts = [_part(earlier / spec, spec, share) for spec in specs]
        gone = git("diff", *_DELETED, "--end-of-options", base, "--", *paths)
        parts += [_note(Path(name), "Removed.") for name in gone.split("\0") if looks_like_spec(earlier / name)]
    page, shown = "## pedspec\n\n", [part for part in parts if part]
    for index, part in enumerate(shown):
        if len((page + part).encode()) > MOST_BYTES:
            page += f"{plural(len(shown) - index, 'more spec')} changed.\n\n"
            break
        page += part + "\n"
    unchanged = len(parts) - len(shown)
    return page + (f"{plural(unchanged, 'spec')} unchanged.\n" if unchanged else "")


def _note(spec: Path, text: str) -> str:
    return f"### {literal(spec.as_posix())}\n\n**{text}**\n"


def _part(before: Path, spec: Path, most_bytes: int) -> str:
    """Empty, if nothing changed."""
    if problems := validate(spec):
        lines = [f"- {literal(f'{problem.where}: {problem.message}'[:300])}\n" for problem in problems[:5]]
        return _note(spec, f"Invalid: {plural(len(problems), 'problem')}.") + "\n" + "".join(lines)
    if not before.is_file():
        return _note(
            spec, f"New, with the splits {', '.join(literal(split.name) for split in load_spec(spec).splits)}."
        )
    try:
        difference = diff(before, spec)
    except PedspecError:
        return _note(spec, "Valid now, and invalid in the base, so there is nothing to compare with.")
    return as_markdown(difference, spec.as_posix(), most_bytes) if difference.changed else ""
