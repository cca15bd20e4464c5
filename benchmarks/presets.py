"""Run the paper's four presets at a tiny scale: on stand-ins in the real layouts, and on samples of the real datasets.

python benchmarks/presets.py SAMPLES FOLDER [PRESET...]

SAMPLES holds kitti/, kitti_labels.tar.gz (for the devkit's drives), bdd100k/, bdd100k_yolo/ and a2d2/. The results
go to FOLDER. This shows that the presets run through; their scores at this scale mean nothing.
"""

import json
import os
import runpy
import shutil
import sys
import tarfile
from pathlib import Path

import pedspec

PRESETS = ("paper-2d", "paper-3d", "ablation-2d", "ablation-3d")
SCALE = 0.001
FRAMES, VAL_FRAMES = 30, 6


def make_stand_ins(folder: Path) -> None:
    make = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "stand_ins.py"))
    make["kitti"](folder / "kitti", FRAMES, drive_length=3)
    make["a2d2"](folder / "a2d2", FRAMES)
    root = make["bdd100k"](folder / "bdd100k", FRAMES)
    labels, images = root / "labels" / "det_20", root / "images" / "100k"
    entries = json.loads((labels / "det_train.json").read_bytes())
    (labels / "det_train.json").write_text(json.dumps(entries[VAL_FRAMES:]))
    (labels / "det_val.json").write_text(json.dumps(entries[:VAL_FRAMES]))
    (images / "val").mkdir(exist_ok=True)
    for entry in entries[:VAL_FRAMES]:
        (images / "train" / entry["name"]).replace(images / "val" / entry["name"])


def kitti_with_drives(samples: Path, root: Path) -> Path:
    shutil.copytree(samples / "kitti", root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    with tarfile.open(samples / "kitti_labels.tar.gz") as archive:
        for member in archive:
            if member.isfile() and "/mapping/" in member.name:
                archive.extract(member.replace(name=f"mapping/{Path(member.name).name}"), root, filter="data")
    return root


def on_samples(preset: str, samples: Path, kitti: Path) -> list[str]:
    """BDD100K's and A2D2's own samples are a frame or two, so they are test sets. A2D2 is trained on its stand-in."""

    def source(name: str, **keys: object) -> str:
        return f"data.sources.{name}={json.dumps(keys, default=str)}"

    changes = [f"data.sources.kitti.path={json.dumps(str(kitti))}"]
    if preset.endswith("2d"):
        split = {"train": "80%", "test": "20%"}
        return [
            *changes,
            source("bdd100k", format="yolo", path=samples / "bdd100k_yolo", split=split),
            source("native", format="bdd100k", path=samples / "bdd100k"),
            "tests.native={title: BDD100K's own files, mix: {native: all}, from: train}",
        ]
    return [*changes, source("sample", format="a2d2", path=samples / "a2d2"), "tests.a2d2.mix={sample: all}"]


def main(samples: Path, folder: Path, presets: list[str]) -> int:
    make_stand_ins(folder / "data")
    kitti = kitti_with_drives(samples, folder / "data" / "kitti_samples")
    os.environ.update({f"{name.upper()}_ROOT": str(folder / "data" / name) for name in ("kitti", "bdd100k", "a2d2")})
    failed = False
    for kind in ("samples", "stand-ins"):
        for preset in presets:
            overrides = on_samples(preset, samples, kitti) if kind == "samples" else []
            done = pedspec.bench(preset, folder / kind / preset, scale=SCALE, overrides=overrides)
            rows = done.results.rows.values()
            scores = [(test, score) for row in rows for test, score in row.scores.items()]
            reasons = sorted({f"{test}: {score.not_scored}" for test, score in scores if score.not_scored})
            print(
                f"{preset} on {kind}: {len(done.results.weights)} of {len(rows)} models,",
                f"{sum(not score.not_scored for _, score in scores)} of {len(scores)} scores, {done.seconds:.0f} s",
                *(f"; not scored on {reason}" for reason in reasons),
                *done.results.warnings[2:],
                flush=True,
            )
            failed |= not done.ok
    return int(failed)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:] or list(PRESETS)))
