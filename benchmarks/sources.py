"""Reading real datasets: KITTI's labels beside Datumaro, a 1 GB BDD100K file, and a second look at unchanged files.

python benchmarks/sources.py KITTI_ROOT [--datumaro PYTHON] [--frames FOLDER]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

REPEATS = 5
# Each prints a count, CPU seconds without its imports, CPU seconds in all, and its peak memory in MB.
_REPORT = """
import resource
print(count, time.process_time() - start, time.process_time(), resource.getrusage(0).ru_maxrss / 1024)
"""
_INDEX = """
import sys, time, pedspec, pedspec.formats.kitti.reader
from pedspec.formats.sources.index import read_index
source = pedspec.load_spec(sys.argv[1]).sources[0]
start = time.process_time()
count = sum(len(record.labels.people) for record in read_index(source).records)
"""
_CHECK = """
import sys, time, pedspec
from pedspec.planner.mix import draw_real
from pedspec.engine.run.real import check_real
spec = pedspec.load_spec(sys.argv[1])
draws = draw_real(spec)
start = time.process_time()
count = len(check_real(spec, draws).frames)
"""
_DATUMARO = """
import sys, time
from datumaro import AnnotationType, Dataset, Environment
environment = Environment()
environment.importers[sys.argv[2]], environment.extractors[sys.argv[2]]
start = time.process_time()
dataset = Dataset.import_from(sys.argv[1], sys.argv[2], env=environment)
labels = [annotation.label for item in dataset for annotation in item.annotations]
count = labels.count(dataset.categories()[AnnotationType.label].find("Pedestrian")[0])
"""


def run(python: str, code: str, *arguments: object, repeats: int = 1) -> list[float]:
    """The medians of what `_REPORT` prints."""
    command = [python, "-c", code + _REPORT, *map(str, arguments)]
    runs = [subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()[-4:] for _ in range(repeats)]
    return [statistics.median(map(float, column)) for column in zip(*runs, strict=True)]


def show(title: str, figures: list[float]) -> None:
    print("{:<36}{:>9,.0f}{:>9.3f} s{:>9.2f} s{:>7.0f} MB".format(title, *figures))


def spec_for(folder: Path, format: str, path: Path) -> Path:
    source = {"format": format, "path": str(path.absolute())}
    spec = folder / "spec.yaml"
    spec.write_text(json.dumps({"pedspec": 1, "splits": {"train": {"mix": {"it": "all"}}}, "sources": {"it": source}}))
    return spec


def write_bdd100k(path: Path, size_bytes: int) -> None:
    """As the 2018 file is laid out: indented, with 20 boxes and some lanes in a frame."""
    box = {"x1": 1125.902264, "y1": 133.184488, "x2": 1156.978645, "y2": 210.875445}
    flags = {"occluded": False, "truncated": False, "trafficLightColor": "none"}
    lane = {"category": "lane", "poly2d": [{"vertices": [[503.674413, 373.137193]] * 4, "types": "LCCC"}]}
    labels = [{"category": name, "attributes": flags, "box2d": box} for name in ["person"] * 2 + ["car"] * 18]
    frame = json.dumps(
        {"name": "NAME.jpg", "attributes": {"weather": "clear"}, "labels": labels + [lane] * 6}, indent=4
    )
    path.parent.mkdir(parents=True)
    with path.open("w") as file:
        for number in range(size_bytes // len(frame)):
            file.write((",\n" if number else "[") + frame.replace("NAME", f"{number:08x}-0000abcd"))
        file.write("]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kitti", type=Path, help="KITTI's root. Only its labels are needed.")
    parser.add_argument("--datumaro", metavar="PYTHON", help="The Python of an environment that has Datumaro.")
    parser.add_argument("--frames", type=Path, help="A KITTI root with images and scans, to time their checks.")
    arguments = parser.parse_args()
    print(f"{'':<36}{'count':>9}{'work':>11}{'process':>11}{'memory':>10}")
    with TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["PEDSPEC_CACHE"] = str(folder / "cache")
        spec = spec_for(folder, "kitti", arguments.kitti)
        show("KITTI's pedestrians, pedspec", run(sys.executable, _INDEX, spec, repeats=REPEATS))
        if arguments.datumaro:
            (folder / "peer/training/image_2").mkdir(parents=True)
            for kind in ("label_2", "calib"):
                (folder / "peer/training" / kind).symlink_to((arguments.kitti / "training" / kind).absolute())
            for format, root in (("kitti_detection", "peer"), ("kitti3d", "peer/training")):
                show(f"  Datumaro {format}", run(arguments.datumaro, _DATUMARO, folder / root, format, repeats=REPEATS))
        if arguments.frames:
            for title in ("frames checked", "  again"):
                show(title, run(sys.executable, _CHECK, spec_for(folder, "kitti", arguments.frames)))
        write_bdd100k(folder / "bdd/labels/bdd100k_labels_images_train.json", 10**9)
        show("pedestrians in 1 GB of BDD100K", run(sys.executable, _INDEX, spec_for(folder, "bdd100k", folder / "bdd")))


if __name__ == "__main__":
    main()
