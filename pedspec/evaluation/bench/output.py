"""The directory of a benchmark's results. Only files that its `results.json` lists are ever replaced or removed."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from pedspec.backend.cache import write_whole
from pedspec.backend.paths import LITTER
from pedspec.errors import PedspecError

RESULTS, TABLE, REPORT = "results.json", "results.csv", "report.html"
_WEIGHTS = re.compile(r"weights/[A-Za-z0-9_-]+\.seed\d+(\.\w+)?")


class _Run(msgspec.Struct):
    weights: str | None


class _Row(msgspec.Struct):
    runs: list[_Run]


class _Listing(msgspec.Struct):
    benchmark: int
    pedspec_version: str
    rows: dict[str, _Row]


def check_output(root: Path, stems: Iterable[str]) -> set[str]:
    """The weights of the results that are there now. `stems` are those of the weights to come."""
    nearest = next(folder for folder in (root, *root.absolute().parents) if os.path.lexists(folder))
    if not nearest.is_dir():
        raise PedspecError(f"{nearest} is a file. Give a new or empty directory, or a benchmark's results.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PedspecError(f"cannot write the results to {root}: {nearest} is not writable.")
    names = sorted(path.name for path in root.glob("*") if path.name not in LITTER and path.suffix != ".partial")
    if not names:
        return set()
    try:
        listing = msgspec.json.decode((root / RESULTS).read_bytes(), type=_Listing)
    except (OSError, ValueError):
        raise PedspecError(
            f"{root} is not a benchmark's results, and is not empty: it holds {names[0]}. "
            "Give a new or empty directory."
        ) from None
    own = {run.weights for row in listing.rows.values() for run in row.runs if _WEIGHTS.fullmatch(run.weights or "")}
    weights = root / "weights"
    wrong_kind = [root / name for name in (TABLE, REPORT) if (root / name).is_dir()]
    wrong_kind += [weights] * (weights.is_symlink() or weights.is_file())
    taken = (path for stem in stems for pattern in (stem, f"{stem}.*") for path in root.glob(pattern))
    for path in (*wrong_kind, *(path for path in taken if f"weights/{path.name}" not in own)):
        raise PedspecError(f"{path} is not pedspec's, and is where the results go. Move it.")
    return set(filter(None, own))


def write_output(root: Path, pages: Mapping[str, bytes], weights: Mapping[str, Path]) -> None:
    """`results.json` goes first, so that it lists every file of an interrupted write."""
    for stale in check_output(root, (name.removesuffix(file.suffix) for name, file in weights.items())) - set(weights):
        (root / stale).unlink(missing_ok=True)
    for name in (RESULTS, TABLE, REPORT):
        write_whole(root / name, pages[name])
    for name, file in weights.items():
        write_whole(root / name, file.read_bytes())
