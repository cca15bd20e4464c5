"""Whether synthetic frames help real ones: half of some street crops alone and mixed in, scored on the other half.

python benchmarks/transfer_mix.py CROPS FOLDER [KEY.PATH=VALUE...]

CROPS holds annotations.json in COCO's format, and pictures named NUMBER_SOURCE.jpg. Source images, in the order of
their names, go to the two halves by turns. The halves and the results are written to FOLDER.
"""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import pedspec

HALVES = ("train", "val")


def source_of(image: dict[str, Any]) -> str:
    return Path(image["file_name"]).stem.partition("_")[2]


def halve(crops: Path, folder: Path) -> None:
    whole = json.loads((crops / "annotations.json").read_bytes())
    sources = sorted({source_of(image) for image in whole["images"]})
    shutil.copytree(crops / "images", folder / "images", dirs_exist_ok=True, copy_function=shutil.copyfile)
    for turn, half in enumerate(HALVES):
        # As videos, so that intervals resample whole source images.
        images = [
            each | {"video_id": source_of(each)} for each in whole["images"] if source_of(each) in sources[turn::2]
        ]
        ids = {image["id"] for image in images}
        annotations = [each for each in whole["annotations"] if each["image_id"] in ids]
        (folder / f"{half}.json").write_text(json.dumps(whole | {"images": images, "annotations": annotations}))


def main(crops: str, folder: str, *overrides: str) -> None:
    halve(Path(crops), Path(folder, "halves"))
    os.environ["STREET_CROPS"] = str(Path(folder, "halves").resolve())
    benched = pedspec.bench(Path(__file__).with_suffix(".yaml"), Path(folder, "results"), overrides=overrides)
    print((benched.output / "results.csv").read_text())


if __name__ == "__main__":
    main(*sys.argv[1:])
