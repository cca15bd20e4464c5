"""The time and memory of `gap` and `fit` on very large sources, which are made of links to a few real frames.

python -m benchmarks.gap KITTI_ROOT YOLO_ROOT [--frames 500000] [--json-gb 1]
"""

import argparse
import json
import os
from itertools import cycle
from pathlib import Path

from benchmarks.measure import PEDSPEC, measure, scratch
from benchmarks.sources import write_bdd100k

_KITTI_FOLDERS = ("label_2", "calib", "image_2", "velodyne")


def repeated(files: list[Path], folder: Path, count: int) -> None:
    folder.mkdir(parents=True)
    for number, file in zip(range(count), cycle(files)):
        os.symlink(file, f"{folder}/{number:07d}{file.suffix}")  # noqa: PTH211 (a Path for each would take minutes)


def write_coco(path: Path, size_bytes: int) -> None:
    """With COCO's own seven outlined objects an image, and its categories last."""
    outline = [round(100 + 3.7 * step, 2) for step in range(60)]
    row = json.dumps({"image_id": "ID", "category_id": 1, "bbox": [100, 100, 40, 110], "segmentation": [outline]})
    count = size_bytes // (7 * len(row))
    path.parent.mkdir(parents=True)
    with path.open("w") as file:
        images = ({"id": n, "file_name": f"{n}.jpg", "width": 640, "height": 480} for n in range(count))
        file.write(f'{{"images": [{",".join(map(json.dumps, images))}], "annotations": [')
        for number in range(7 * count):
            file.write("," * bool(number) + row.replace('"ID"', str(number // 7)))
        file.write('], "categories": [{"id": 1, "name": "person"}]}')


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitti", type=Path, help="A KITTI root with images and scans.")
    parser.add_argument("yolo", type=Path, help="A YOLO root.")
    parser.add_argument("--frames", type=int, default=500_000, help="In each source that has a file a frame.")
    parser.add_argument("--json-gb", type=float, default=1, help="The size of each label file that holds a split.")
    arguments = parser.parse_args()
    kitti, yolo = arguments.kitti.resolve(), arguments.yolo.resolve()
    with scratch() as (folder, environment):
        for kind in _KITTI_FOLDERS:
            repeated(sorted((kitti / "training" / kind).iterdir()), folder / "kitti/training" / kind, arguments.frames)
        for kind in ("images", "labels"):
            files = sorted(file for file in (yolo / kind).rglob("*") if file.is_file())
            repeated(files, folder / "yolo" / kind / "train", arguments.frames)
        for file in filter(Path.is_file, yolo.iterdir()):  # the list of classes is among them
            (folder / "yolo" / file.name).symlink_to(file)
        write_bdd100k(folder / "bdd100k/labels/bdd100k_labels_images_train.json", int(arguments.json_gb * 1e9))
        write_coco(folder / "coco/annotations/instances_train.json", int(arguments.json_gb * 1e9))
        print("| source | `gap` with itself | `fit` |")
        for name in ("kitti", "yolo", "bdd100k", "coco"):
            commands = (["gap", folder / name, folder / name, "-o", folder / "gap.html"], ["fit", folder / name])
            runs = [measure([*PEDSPEC, *command], environment) for command in commands]
            print(f"| {name} |", *(f"{run.seconds:.0f} s, {run.driver_mb:.0f} MB |" for run in runs), flush=True)


if __name__ == "__main__":
    main()
