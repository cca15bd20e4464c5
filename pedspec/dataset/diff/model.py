"""What a comparison finds. `--format json` prints these as they are."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal

from msgspec import Struct

Side = Literal["before", "after"]
Change = Literal["added", "removed", "moved", "rerendered", "rescanned", "relabelled"]
CHANGES: tuple[Change, ...] = ("added", "removed", "moved", "rerendered", "rescanned", "relabelled")
SOLID = "3d"  # stands where a camera's name would, for a box in space


class KeyChange(Struct, frozen=True):
    key: str  # dotted, as `--set` takes it
    before: Any  # None where the key is absent
    after: Any
    scenario: str | None = None  # the name of the one that the key is in


class InputChange(Struct, frozen=True):
    """Something besides the spec that a dataset is made from."""

    kind: Literal["pedspec", "backend", "code", "file", "library", "device"]
    name: str
    before: str | None
    after: str | None
    stages: tuple[str, ...]  # whose results it can change


class QuotaChange(Struct, frozen=True):
    """A row of the quota table: the share that is asked, and the pedestrians that are planned."""

    split: str
    scenario: str | None  # one that is counted apart
    attribute: str
    value: str
    share_before: Fraction | None
    share_after: Fraction | None
    count_before: int
    count_after: int


class SplitSize(Struct, frozen=True):
    split: str
    source: str
    before: int | None  # frames; None for all that a source has, which only its files can tell
    after: int | None


class Rerun(Struct, frozen=True):
    """A stage's tasks, as `compile --json` counts them."""

    run: int
    cached: int


class BoxChange(Struct, frozen=True, gc=False):
    sensor: str  # a camera, or `SOLID`
    person: str  # an identity, or what the label calls them
    change: Literal["added", "removed", "moved", "changed"]  # changed: the box stayed, and `fields` did not
    # Left, top, right and bottom in pixels; or the centre and size in metres, and the yaw.
    before: tuple[float, ...] | None
    after: tuple[float, ...] | None
    fields: tuple[str, ...] = ()

    @property
    def shift(self) -> float:
        """The most that one of its lengths changed."""
        pairs = zip((self.before or ())[:6], self.after or (), strict=False)
        return max((abs(new - old) for old, new in pairs), default=0.0)


class FrameChange(Struct, gc=False):
    id: str
    split: str
    source: str
    name: str  # in its source
    changes: list[Change]
    why: tuple[str, ...]
    boxes: list[BoxChange]
    was: tuple[str, str] | None = None  # its split and id before, if it is in both datasets


class Edit(Struct, frozen=True):
    """A file that is not as pedspec wrote it."""

    side: Side
    path: str
    state: Literal["edited", "missing"]
    boxes: dict[str, list[BoxChange]]  # by frame id: from what was written to what is there now


class Band(Struct, frozen=True):
    name: str
    before: int  # labels
    after: int


class Shift(Struct, frozen=True):
    measure: str
    unit: str
    bands: list[Band]
    median_before: float | None = None
    median_after: float | None = None


class Difference(Struct, kw_only=True):
    kind: Literal["specs", "datasets"]
    before: str  # the paths, as they were given
    after: str
    changed: bool = False
    keys: list[KeyChange] = []
    derived_keys: list[KeyChange] = []  # defaults and remainders that followed from `keys`
    inputs: list[InputChange] = []
    splits: list[SplitSize] = []
    # Of two specs:
    quotas: list[QuotaChange] = []
    stages: dict[str, Rerun] = {}
    frames_rerun: int = 0  # those with a task to run besides their export
    # Of two datasets:
    counts: dict[str, int] = {}  # frames, by change
    frames: list[FrameChange] = []
    files: list[str] = []  # that differ although no frame does
    edits: list[Edit] = []
    shifts: list[Shift] = []


Sizes = Mapping[tuple[str, str], int | None]  # frames, by split and source


def split_sizes(before: Sizes, after: Sizes) -> list[SplitSize]:
    splits = [split for split, _ in (*after, *before)]
    keys = sorted({**after, **before}, key=lambda key: splits.index(key[0]))
    return [SplitSize(*key, before.get(key, 0), after.get(key, 0)) for key in keys]
