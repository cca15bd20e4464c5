"""CPU time to make the body kit, and to build, load and pose a figure. Run with OMP_NUM_THREADS=1."""

import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from pedspec.backend.protocols import Setup
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.people.gait import draw_pose
from pedspec.people.posing import pose_figure
from pedspec.streams import stream
from pedspec_anny.builder import FigureBuilder

T = TypeVar("T")
R = TypeVar("R")


def timed(label: str, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
    start = time.process_time()
    results = [work(one) for one in inputs]
    print(f"{label}: {1000 * (time.process_time() - start) / len(inputs):.2f} ms")
    return results


def main() -> None:
    cv2.setNumThreads(1)
    people = [Identity(f"b-{n}", n, "adult", 3 + n * 0.86, ("female", "male")[n % 2], "tan", False) for n in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        builder = FigureBuilder(Setup({}, Path(folder)))
        timed("kit", FigureBuilder.prepare, [builder])
        print(f"kit: {sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6:.1f} MB")
    built = timed("build", partial(builder.build, face=np.full((256, 256, 3), 160, np.uint8)), people)
    stored = [figure.to_bytes() for figure in built]
    figures = timed("load", Figure.from_bytes, stored)
    print(f"figure: {np.mean([len(data) for data in stored]) / 1e6:.2f} MB")
    pose = draw_pose("walking", stream("benchmark"))
    for distance_m in (5, 15, 30):
        triangles = np.mean([len(figure.level_at(distance_m).triangles) for figure in figures])
        label = f"first pose at {distance_m} m, {triangles:.0f} triangles"
        timed(label, partial(pose_figure, pose=pose, distance_m=distance_m), figures)


if __name__ == "__main__":
    main()
