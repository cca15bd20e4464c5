"""A finished frame: what the run produces and every format consumes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pedspec.sensors.labels import FrameLabels
from pedspec.spec.model import Rig


@dataclass(frozen=True)
class Blob:
    """A file's bytes, read only when they are needed."""

    key: str  # equal keys mean equal bytes
    suffix: str  # ".png", ".jpg" or ".bin"
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Frame:
    number: int  # unique in the dataset
    split: str
    source: str  # "synthetic", or a real source's name
    scenario: str
    conditions: Mapping[str, str]  # time and weather
    rig: Rig
    images: Mapping[str, Blob]  # by camera; encoded
    scans: Mapping[str, Blob]  # by LiDAR; float32 x, y, z in its own frame (x forward, z up) and intensity, 0 to 1
    labels: FrameLabels

    @property
    def id(self) -> str:
        return f"{self.number:06d}"
