"""How a frame belongs with others: as a moment of a clip, or as a copy with one thing changed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    base: str  # the id of the frame that it is a copy of
    attribute: str
    value: str


@dataclass(frozen=True)
class ClipFrame:
    id: str  # that of the clip's first frame
    index: int  # within the clip, from 0
    time_s: float  # since its first frame
