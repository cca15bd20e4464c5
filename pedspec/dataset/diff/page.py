"""A difference as one page that needs no other file, with changed frames side by side."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from pedspec.dataset.diff.model import BoxChange, Difference, FrameChange
from pedspec.dataset.diff.sections import headline, sections, summary
from pedspec.dataset.diff.text import first_rows
from pedspec.dataset.report.templating import template

if TYPE_CHECKING:
    from pedspec.dataset.diff.pictures import Picture

MOST_ROWS = 200
MOST_FRAMES = 16


@dataclass(frozen=True)
class Pair:
    frame: FrameChange
    summary: str
    views: "list[tuple[Picture | None, Picture | None]]"


def as_html(difference: Difference) -> str:
    return template("diff.html", "pedspec.dataset.diff").render(
        difference=difference,
        headline=headline(difference),
        tables=[(section, *first_rows(section, MOST_ROWS)) for section in sections(difference)],
        pairs=list(_pairs(difference)) if difference.frames and find_spec("cv2") else [],
    )


def _chosen(frames: list[FrameChange]) -> list[FrameChange]:
    """Each kind of change takes its turn, so that a rare one is shown beside a common one."""
    kinds: dict[tuple[object, ...], list[FrameChange]] = defaultdict(list)
    for frame in frames:
        kinds[frame.source, *frame.changes, *(cause.partition(":")[0].partition("/")[0] for cause in frame.why)].append(
            frame
        )
    turns = itertools.chain.from_iterable(itertools.zip_longest(*sorted(kinds.values(), key=len)))
    return list(itertools.islice(filter(None, turns), MOST_FRAMES))


def _pairs(difference: Difference) -> Iterator[Pair]:
    from pedspec.dataset.diff.pictures import Album  # it draws with OpenCV, which the light install lacks

    chosen = _chosen(difference.frames)
    old_ids = [frame.was[1] if frame.was else frame.id * ("removed" in frame.changes) for frame in chosen]
    new_ids = [frame.id * ("removed" not in frame.changes) for frame in chosen]
    before, after = Album(Path(difference.before), set(old_ids)), Album(Path(difference.after), set(new_ids))
    for frame, old_id, new_id in zip(chosen, old_ids, new_ids, strict=True):
        boxes = list(frame.boxes)
        for edit in difference.edits:
            if edit.side == "after":
                boxes += edit.boxes.get(new_id, ())
            else:
                boxes += [
                    BoxChange(b.sensor, b.person, b.change, b.after, b.before) for b in edit.boxes.get(old_id, ())
                ]
        scans = "rescanned" in frame.changes
        old = before.views(old_id, [(box.sensor, box.before) for box in boxes], scans)
        new = after.views(new_id, [(box.sensor, box.after) for box in boxes], scans)
        yield Pair(frame, summary(frame), [(old.get(name), new.get(name)) for name in old | new])
