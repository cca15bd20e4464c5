"""Two datasets, frame by frame. Their manifests' hashes say what differs, so no picture or scan is opened."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import msgspec

from pedspec.dataset.diff.causes import Causes, Effect
from pedspec.dataset.diff.edits import Copy
from pedspec.dataset.diff.inputs import Inputs, changed_inputs, changed_machine
from pedspec.dataset.diff.keys import changed_keys
from pedspec.dataset.diff.model import CHANGES, Change, Difference, Edit, FrameChange, split_sizes
from pedspec.dataset.diff.records import moved_boxes, read_labels, same_labels
from pedspec.dataset.diff.shifts import Distributions, shifts
from pedspec.dataset.manifest import MANIFEST, read_manifest
from pedspec.dataset.tree import REPORT
from pedspec.formats import native
from pedspec.model.dataset import Entry

_SENSED: tuple[Change, Change] = ("rerendered", "rescanned")
_EFFECTS: dict[Change, Effect] = {
    "moved": "members",
    "rerendered": "picture",
    "rescanned": "scan",
    "relabelled": "labels",
}


def compare_datasets(before_root: Path, after_root: Path) -> Difference:
    before, after = Copy(before_root, "before"), Copy(after_root, "after")
    keys, derived = changed_keys(before.lock.spec, after.lock.spec)
    made_from = Inputs.locked(before.lock), Inputs.locked(after.lock)
    inputs = [*changed_inputs(*made_from), *changed_machine(*made_from)]
    frames = _Frames(before, after, Causes(keys, inputs, (before.lock.spec, after.lock.spec)))
    for old, new in _pairs(before_root, after_root):
        frames.compare(old, new)
    edits = [frames.edited(*found) for found in (*before.edits(after), *after.edits(before))]
    changed = list(frames.changed.values())
    files = [] if changed else frames.other_files()
    return Difference(
        kind="datasets",
        before=str(before_root),
        after=str(after_root),
        changed=bool(keys or changed or files or edits),
        keys=keys,
        derived_keys=derived,
        inputs=inputs,
        splits=split_sizes(*frames.sizes),
        counts={change: sum(change in frame.changes for frame in changed) for change in CHANGES},
        frames=changed,
        files=files,
        edits=edits,
        shifts=shifts(*frames.census),
    )


def _identity(entry: Entry) -> tuple[str, str]:
    """A real frame is the same frame in any split and under any number."""
    return (entry.source, entry.name) if entry.name else (entry.split, entry.id)


def _pairs(before: Path, after: Path) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Both manifests are read in step, and only a frame whose twin has not come yet is held, packed."""
    waiting: tuple[dict[tuple[str, str], bytes], ...] = ({}, {})
    unpack = msgspec.msgpack.Decoder(Entry).decode
    olds, news = read_manifest(before), read_manifest(after)
    while True:
        old, new = next(olds, None), next(news, None)
        if not (old or new):
            break
        if old and new and _identity(old) == _identity(new):
            yield old, new
            continue
        for side, entry in enumerate((old, new)):
            if entry and (twin := waiting[1 - side].pop(_identity(entry), None)):
                yield (unpack(twin), entry) if side else (entry, unpack(twin))
            elif entry:
                waiting[side][_identity(entry)] = msgspec.msgpack.encode(entry)
    yield from ((None, unpack(packed)) for packed in waiting[1].values())
    yield from ((unpack(packed), None) for packed in waiting[0].values())


def _own_hashes(entry: Entry) -> list[str]:
    return [file.sha256 for file in entry.files if file.path.startswith(native.FOLDER)]


def _sensed(entry: Entry) -> tuple[dict[str, str], dict[str, str]]:
    """The hashes of a frame's pictures and of its scans, by sensor."""
    pictures, scans = dict[str, str](), dict[str, str]()
    for file in entry.files:
        if file.path.startswith(native.FOLDER) and not file.path.endswith(".json"):
            name = file.path.rpartition("/")[2].partition("_")[2]
            (scans if name.endswith(".bin") else pictures)[name] = file.sha256
    return pictures, scans


class _Frames:
    def __init__(self, before: Copy, after: Copy, causes: Causes) -> None:
        self._before, self._after, self._causes = before, after, causes
        self.changed: dict[tuple[str, str], FrameChange] = {}  # by side and id; a frame in both has the side "after"
        self.sizes: tuple[Counter[tuple[str, str]], ...] = (Counter(), Counter())
        self.census = (
            Distributions(),
            Distributions(),
            Distributions(),
        )  # of labels that are in both, only before, and only after
        self._files: list[str] = []
        # Of the frames in both datasets, by side and id: the split, source, name, and split and id on the other side.
        self._twins: dict[tuple[str, str], tuple[str, str, str, str, str]] = {}

    def compare(self, old: Entry | None, new: Entry | None) -> None:
        for sizes, entry in zip(self.sizes, (old, new), strict=True):
            if entry:
                sizes[entry.split, entry.source] += 1
        if old and new:
            self._compare_twins(old, new)
        elif entry := old or new:
            copy, census = (self._before, self.census[1]) if old else (self._after, self.census[2])
            census.add(read_labels(copy.check(entry)[0]))
            change: Change = "removed" if old else "added"
            why = self._causes.of(entry, ("members",))
            self.changed[copy.side, entry.id] = FrameChange(
                entry.id, entry.split, entry.source, entry.name, [change], why, []
            )

    def _compare_twins(self, old: Entry, new: Entry) -> None:
        old_record, old_edited = self._before.check(old)
        new_record, new_edited = self._after.check(new, old_record)
        self._twins["after", new.id] = (new.split, new.source, new.name, old.split, old.id)
        self._twins["before", old.id] = (old.split, old.source, old.name, new.split, new.id)
        changes: list[Change] = ["moved"] if old.split != new.split else []
        as_written = old.files == new.files
        if not as_written:
            changes += [change for change, a, b in zip(_SENSED, _sensed(old), _sensed(new), strict=True) if a != b]
        labels, boxes, edited = read_labels(new_record), [], old_edited or new_edited
        earlier = labels if old_record == new_record else read_labels(old_record)
        relabelled = earlier != labels or not (old_record == new_record or same_labels(old_record, new_record, edited))
        if relabelled:
            self.census[1].add(earlier)
            self.census[2].add(labels)
            boxes = moved_boxes(earlier, labels)
        else:
            self.census[0].add(labels)
        if relabelled:
            changes.append("relabelled")
        if changes:
            effects = tuple(_EFFECTS[change] for change in changes)
            # Where both were written alike, only an edit can be the cause, and `edited` names it.
            alike = edited and _own_hashes(old) == _own_hashes(new)
            why = () if alike else self._causes.of(new, effects, old.split)
            self.changed["after", new.id] = FrameChange(
                new.id, new.split, new.source, new.name, changes, why, boxes, (old.split, old.id)
            )
        elif not as_written:
            self._files += _differing({f.path: f.sha256 for f in old.files}, {f.path: f.sha256 for f in new.files})

    def edited(self, edit: Edit, entry: Entry | None) -> Edit:
        """Count the frames whose labels an edit changed as relabelled."""
        own_record = entry and edit.path == native.record_path(entry.split, entry.id)
        for frame_id in [entry.id] if entry and own_record else edit.boxes:
            if not (twin := self._twins.get((edit.side, frame_id))):
                continue
            split, source, name, *other = twin
            was, now = ((split, frame_id), (other[0], other[1]))[:: 1 if edit.side == "before" else -1]
            if own_record and ("after", now[1]) not in self.changed:
                continue
            frame = self.changed.setdefault(
                ("after", now[1]), FrameChange(now[1], now[0], source, name, [], (), [], was)
            )
            frame.why += (f"hand edit of {edit.path}",)
            if "relabelled" not in frame.changes and not own_record:
                frame.changes.append("relabelled")
        return edit

    def other_files(self) -> list[str]:
        old, new = (
            {file.path: file.sha256 for file in copy.lock.files if file.path not in (MANIFEST, REPORT)}
            for copy in (self._before, self._after)
        )
        return _differing(old, new) + self._files


def _differing(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [path for path in old | new if old.get(path) != new.get(path)]
