"""Depth and semantic images: a PNG for each camera of a synthetic frame, and a file that says how to read them."""

import json
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from pedspec.backend.writer import FrameFile, IndexFile
from pedspec.formats.native import dense_path
from pedspec.model.frame import Frame
from pedspec.model.labels import DEPTH_STEPS_A_METRE, SEMANTIC_CLASSES


class _DenseWriter:
    export: ClassVar[str]
    legend: ClassVar[dict[str, Any]]

    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        pass

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        for camera, images in sorted(frame.dense.items()):
            yield dense_path(frame, camera, self.export), images[self.export]

    def excerpt(self, frame: Frame) -> None:
        pass

    def index(self, frame: Frame, excerpt: None) -> None:
        pass

    def finish(self) -> Iterable[IndexFile]:
        return [(f"{self.export}/legend.json", [json.dumps(self.legend, indent=2).encode(), b"\n"])]


class DepthWriter(_DenseWriter):
    export = "depth"
    legend: ClassVar = {
        "steps_per_metre": DEPTH_STEPS_A_METRE,
        "no_depth": 0,
        "measured": {"pinhole": "along the optical axis", "fisheye": "along the ray"},
    }


class SemanticWriter(_DenseWriter):
    export = "semantic"
    legend: ClassVar = {"classes": {name: value for value, name in enumerate(SEMANTIC_CLASSES)}}
