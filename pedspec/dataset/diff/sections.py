"""A difference as titled tables of plain text, which each format then lays out in its own way."""

import heapq
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from pedspec.dataset.diff.model import SOLID, BoxChange, Difference, FrameChange, QuotaChange
from pedspec.model.spec import SYNTHETIC
from pedspec.words import plural, printable

_LONGEST_VALUE = 100
_EXAMPLES = 3
_LARGEST_MOVES = 10
_ABSENT = "(none)"
WORDS = {"rerendered": "re-rendered"}


@dataclass(frozen=True)
class Section:
    title: str
    columns: tuple[str, ...]  # a name that ends in ">" heads numbers, which align to the right
    rows: list[tuple[str, ...]]
    note: str = ""


def shown(value: Any) -> str:
    """A spec's value, much as it would be typed, short, and with nothing that could steer a terminal."""
    if isinstance(value, Mapping):
        text = "{" + ", ".join(f"{key}: {shown(child)}" for key, child in value.items()) + "}"
    elif isinstance(value, list | tuple):
        text = "[" + ", ".join(map(shown, value)) + "]"
    elif isinstance(value, bool):
        text = str(value).lower()
    else:
        text = _ABSENT if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
    return printable(text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…", " ")


def headline(difference: Difference) -> str:
    if not difference.changed:
        return "No differences."
    parts = [f"{plural(len(difference.keys), 'key')} changed"] if difference.keys else []
    if difference.kind == "specs":
        if difference.inputs:
            parts.append(f"{plural(len(difference.inputs), 'other input')} changed")
        frames = sum(size.after or 0 for size in difference.splits if size.source == SYNTHETIC)
        parts.append(f"{difference.frames_rerun:,} of {plural(frames, 'synthetic frame')} would rerun")
    parts += [f"{plural(n, 'frame')} {WORDS.get(change, change)}" for change, n in difference.counts.items() if n]
    if difference.files:
        parts.append(f"{plural(len(difference.files), 'other file')} changed")
    if difference.edits:
        parts.append(f"{plural(len(difference.edits), 'file')} changed by hand")
    return ", ".join(parts) + "."


def sections(difference: Difference) -> list[Section]:
    if not difference.changed:
        return []
    makers = (_keys, _inputs, _sizes, _stages, _quotas, _frames, _edits, _boxes, _files, _shifts)
    return [section for make in makers if (section := make(difference)).rows]


def _keys(difference: Difference) -> Section:
    rows: list[tuple[str, ...]] = [
        (f"{key.key} ({key.scenario})" if key.scenario else key.key, shown(key.before), shown(key.after))
        for key in difference.keys
    ]
    derived = len(difference.derived_keys)
    note = f"{plural(derived, 'default')} followed from these." if derived else ""
    return Section("Spec", ("key", "before", "after"), rows, note)


def _inputs(difference: Difference) -> Section:
    rows: list[tuple[str, ...]] = [(c.name, shown(c.before), shown(c.after)) for c in difference.inputs]
    return Section("Other inputs", ("input", "before", "after"), rows)


def _signed(change: int) -> str:
    return f"{change:+,}" if change else ""


def _sizes(difference: Difference) -> Section:
    sizes = difference.splits if any(size.before != size.after for size in difference.splits) else []
    rows: list[tuple[str, ...]] = []
    for size in sizes:
        counts = ("all" if count is None else f"{count:,}" for count in (size.before, size.after))
        change = "" if size.before is None or size.after is None else _signed(size.after - size.before)
        rows.append((size.split, size.source, *counts, change))
    return Section("Frames", ("split", "source", "before>", "after>", "change>"), rows)


def _stages(difference: Difference) -> Section:
    rows: list[tuple[str, ...]] = [(stage, f"{n.run:,}", f"{n.cached:,}") for stage, n in difference.stages.items()]
    uncounted = any(size.after is None for size in difference.splits)
    note = "Frames of a source that is taken whole are exported too, and are not counted." if uncounted else ""
    return Section("What would rerun", ("stage", "run>", "cached>"), rows, note)


def _quotas(difference: Difference) -> Section:
    def cell(count: int, share: Fraction | None) -> str:
        return _ABSENT if share is None else f"{count:,} ({float(share) * 100:.3g}%)"

    def differs(row: QuotaChange) -> bool:
        return (row.share_before, row.count_before) != (row.share_after, row.count_after)

    rows: list[tuple[str, ...]] = []
    for _, group in itertools.groupby(difference.quotas, lambda row: (row.split, row.scenario, row.attribute)):
        values = list(group)
        if any(map(differs, values)):
            rows += [
                (
                    ", ".join(filter(None, (row.split, row.scenario))),
                    row.attribute,
                    row.value,
                    cell(row.count_before, row.share_before),
                    cell(row.count_after, row.share_after),
                    _signed(row.count_after - row.count_before),
                )
                for row in values
            ]
    note = "Pedestrians planned, and the share asked. Attributes that are the same are left out."
    return Section("Quotas", ("split", "attribute", "value", "before>", "after>", "change>"), rows, note)


def summary(frame: FrameChange) -> str:
    moved = f"moved from {frame.was[0]}" if frame.was else ""
    return ", ".join(moved if change == "moved" else WORDS.get(change, change) for change in frame.changes)


def _frames(difference: Difference) -> Section:
    groups: dict[tuple[Any, ...], list[FrameChange]] = defaultdict(list)
    for frame in difference.frames:
        groups[frame.split, frame.source, frame.was and frame.was[0], frame.why, *frame.changes].append(frame)
    rows: list[tuple[str, ...]] = []
    for frames in sorted(groups.values(), key=len, reverse=True):
        first = frames[0]
        ids = ", ".join(frame.id for frame in frames[:_EXAMPLES]) + ", …" * (len(frames) > _EXAMPLES)
        rows.append((f"{len(frames):,}", first.split, first.source, summary(first), ", ".join(first.why), ids))
    return Section("What changed, and why", ("frames>", "split", "source", "change", "why", "ids"), rows)


def _place(place: Iterable[float] | None) -> str:
    return " ".join(f"{round(value, 2) + 0.0:g}" for value in place) if place else _ABSENT


def _box_cells(box: BoxChange) -> tuple[str, ...]:
    what = f"moved {box.shift:.2f} {'m' if box.sensor == SOLID else 'px'}" if box.change == "moved" else box.change
    if box.fields:
        what += f"{',' * (box.change == 'moved')} {', '.join(box.fields)}"
    return f"{box.person} in {box.sensor}", what, _place(box.before), _place(box.after)


def _edits(difference: Difference) -> Section:
    def rows() -> Iterator[tuple[str, ...]]:
        for edit in difference.edits:
            path = f"{getattr(difference, edit.side)}/{edit.path}"
            if not edit.boxes or edit.state == "missing":
                yield path, "", "", edit.state, "", ""
                continue
            for frame_id, boxes in edit.boxes.items():
                yield from ((path, frame_id, *_box_cells(box)) for box in boxes)

    return Section("Changed by hand", ("file", "frame", "box", "change", "written", "now"), list(rows()))


def _boxes(difference: Difference) -> Section:
    boxes = [(frame.id, box) for frame in difference.frames for box in frame.boxes]
    counts = Counter((box.sensor == SOLID, box.change) for _, box in boxes)
    notes = [
        f"{name}: "
        + ", ".join(f"{n:,} {change}" for (kind, change), n in sorted(counts.items()) if kind == solid)
        + "."
        for solid, name in ((False, "In pictures"), (True, "In space"))
        if any(kind == solid for kind, _ in counts)
    ]
    flat = [pair for pair in boxes if pair[1].sensor != SOLID] or boxes
    largest = heapq.nlargest(_LARGEST_MOVES, flat, key=lambda pair: pair[1].shift)
    rows = [(frame_id, *_box_cells(box)) for frame_id, box in largest]
    if len(boxes) > len(rows):
        notes.append("These moved furthest.")
    return Section("Boxes", ("frame", "box", "change", "before", "after"), rows, " ".join(notes))


def _files(difference: Difference) -> Section:
    folders: dict[str, list[str]] = defaultdict(list)
    for path in difference.files:
        folders[path.partition("/")[0]].append(path)
    rows: list[tuple[str, ...]] = [(folder, f"{len(paths):,}", paths[0]) for folder, paths in folders.items()]
    return Section("Other files", ("folder", "files>", "such as"), rows)


def _shifts(difference: Difference) -> Section:
    rows: list[tuple[str, ...]] = []
    for shift in difference.shifts:
        if shift.median_before == shift.median_after and all(band.before == band.after for band in shift.bands):
            continue
        measure = f"{shift.measure} ({shift.unit})" if shift.unit else shift.measure
        totals = sum(band.before for band in shift.bands) or 1, sum(band.after for band in shift.bands) or 1
        for band in shift.bands:
            old, new = band.before / totals[0], band.after / totals[1]
            points = f"{(new - old) * 100:+.1f} pt" if round(new - old, 3) else ""
            if band.before or band.after:
                rows.append((measure, band.name, f"{band.before:,} ({old:.1%})", f"{band.after:,} ({new:.1%})", points))
        if shift.median_before is not None and shift.median_after is not None:
            change = round(shift.median_after - shift.median_before, 2)
            rows.append(
                (
                    measure,
                    "median",
                    shown(shift.median_before),
                    shown(shift.median_after),
                    f"{change:+g}" * bool(change),
                )
            )
    return Section("Shifts", ("measure", "band", "before>", "after>", "change>"), rows)
