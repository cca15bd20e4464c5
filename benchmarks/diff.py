"""`pedspec diff` on two large datasets, beside Datumaro's `compare` on their COCO exports; and on two large specs.

    python benchmarks/diff.py FOLDER [--datum PATH_TO_DATUM] [--frames 20000] [--cap SECONDS]

The datasets are written from stand-in frames with tiny pictures, and are kept in FOLDER for the next run. Times are
CPU seconds of the whole command, start-up included.
"""

import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from pycocotools import mask as rle

import pedspec
from pedspec.backend.codecs import encode_image
from pedspec.dataset.lock import LOCK, Provenance
from pedspec.dataset.write.output import open_output
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.identity import Identity
from pedspec.model.labels import Box3D, FrameLabels, Label, Sighting
from pedspec.model.spec import Spec
from pedspec.streams import stream

SPEC = """\
pedspec: 1
splits: {{train: {{frames: {frames}}}}}
population: {{quotas: {{age: {{old: {old}}}}}}}
scenarios: [{{use: school_zone, distance: [5, 20]}}]
rig:
  cameras: {{front: {{size: [160, 96], fov: 50, position: [0, 0, 1.65]}}}}
  lidars: {{top: {{model: hdl32e, position: [0, 0, 1.73]}}}}
"""
PEOPLE = 5  # a frame
CASES = {"few": 100, "all": 1}  # one frame in so many differs
PEDSPEC = Path(sys.executable).with_name("pedspec")


def person(index: int, shift_px: int) -> Label:
    left, top, width, height = (int(stream(index).integers(*span)) for span in ((0, 130), (0, 40), (6, 20), (14, 50)))
    left += shift_px
    mask = np.zeros((96, 160), np.uint8, order="F")
    mask[top : top + height, left : left + width] = 1
    box = (float(left), float(top), float(left + width), float(top + height))
    joints = tuple((left + width / 2, top + height * joint / 17, 2) for joint in range(17))
    seen = Sighting(box, box, box, rle.encode(mask)["counts"].decode(), width * height, 0.9, 0.0, joints)
    identity = Identity(f"train-{index:04}", index, ("adult", "old")[index % 2], 40.0, "female", "tan", False)
    solid = Box3D((300 / height, shift_px / 10, 0.85), (0.6, 0.5, 1.7), 0.3)
    return Label(
        "pedestrian",
        solid,
        {"front": seen},
        {"top": 30},
        300 / height,
        identity=identity,
        activity="walking",
        height_m=1.7,
    )


def frames(spec: Spec, every: int | None) -> Iterator[Frame]:
    """In a frame that differs, so do the picture, the scan and every box."""
    crowds = [[person(index, shift_px) for index in range(120)] for shift_px in (0, 2)]
    pictures = [encode_image(np.full((96, 160, 3), grey, np.uint8), ".png") for grey in (90, 120)]
    scans = [np.full((8, 4), value, "<f4").tobytes() for value in (0.5, 0.6)]
    for number in range(spec.splits[0].frames):
        version = int(every is not None and number % every == 0)
        people = tuple(crowds[version][index] for index in stream(number).choice(120, PEOPLE, replace=False))
        images = {"front": Blob(digest("png", version), ".png", pictures[version].__bytes__)}
        clouds = {"top": Blob(digest("bin", version), ".bin", scans[version].__bytes__)}
        yield Frame(number, "train", "synthetic", "school_zone", {}, spec.rig, images, clouds, FrameLabels(people))


def write_spec(path: Path, count: int, old: str) -> Path:
    path.write_text(SPEC.format(frames=count, old=old))
    return path


def dataset(folder: Path, name: str, count: int) -> Path:
    root = folder / f"{name}-{count}"
    if not (root / LOCK).exists():
        spec = pedspec.load_spec(write_spec(folder / f"{name}.yaml", count, "20%" if name in CASES else "10%"))
        with open_output(root) as output:
            output.write(spec, Provenance(), frames(spec, CASES.get(name)), name)
    if not (root / "images").exists():  # Datumaro wants COCO's usual layout
        (root / "annotations").mkdir(exist_ok=True)
        shutil.copyfile(root / "coco/train.json", root / "annotations/instances_train.json")
        (root / "images").symlink_to(".")
    return root


def forget(root: Path) -> None:
    """Drop a dataset's labels from the page cache."""
    os.sync()
    for path in root.rglob("*"):
        if path.suffix in (".txt", ".json", ".jsonl"):
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def cpu_seconds(command: Sequence[object], cap: int) -> tuple[float, bool]:
    """With whether the command was stopped at `cap` seconds."""
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap, cap)),
    )
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1 or b"Traceback" in done.stderr or b"ERROR" in done.stderr:
        raise click.ClickException(done.stderr.decode()[-2000:])
    return end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime, done.returncode < 0


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--datum", help="Datumaro's command, in an environment of its own.")
@click.option("--method", "methods", multiple=True, default=("table", "equality", "distance"), help="Datumaro's.")
@click.option("--frames", "count", default=20_000)
@click.option("--cap", default=600, help="CPU seconds after which a command is stopped.")
def main(folder: Path, datum: str | None, methods: tuple[str, ...], count: int, cap: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    specs = [write_spec(folder / f"million-{old}.yaml", 1_000_000, f"{old}%") for old in (10, 20)]
    click.echo(f"specs of a million frames: {cpu_seconds([PEDSPEC, 'diff', *specs], cap)[0]:.1f} s")
    base = dataset(folder, "base", count)
    for case in CASES:
        other = dataset(folder, case, count)
        forget(base)
        forget(other)
        first, ours = (cpu_seconds([PEDSPEC, "diff", base, other], cap)[0] for _ in range(2))
        click.echo(f"{case} frames differ: pedspec {ours:.1f} s, and {first:.1f} s on a first read")
        for method in methods if datum else ():
            targets = [f"{root}/annotations/instances_train.json:coco_instances" for root in (base, other)]
            options = ["-m", method, "-o", folder / "datumaro", "--overwrite"]
            theirs, cut = cpu_seconds([datum, "compare", *options, *targets], cap)
            click.echo(f"  Datumaro, {method}: {'over ' * cut}{theirs:.1f} s, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
