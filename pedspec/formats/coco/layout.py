"""Where a COCO dataset keeps its label files, which every labelling tool decides for itself."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pedspec.backend.paths import user_text
from pedspec.formats.listing import IMAGE_SUFFIXES, entries, stem, walk
from pedspec.spec.roles import split_role

_PICTURES = re.compile(r"(jpe?g)?(images?|imgs?|frames|data)", re.IGNORECASE)
_KEY = re.compile(r'"(images|annotations|categories|licenses|videos)"\s*:\s*\[')
_HEAD_BYTES = 1 << 14
_MOST_FOLDERS = 2000


def label_files(root: Path) -> list[str]:
    """In the first of the usual places that has any."""
    for folder in ("annotations/", "coco/"):
        if found := _json_files(root, [folder]):
            return found
    folders = [entry.name for entry in entries(root) if entry.is_dir()][:_MOST_FOLDERS]
    splits = [name for name in folders if split_role(name)]
    # Supervisely keeps a folder for each of a project's datasets, whatever those are called.
    datasets = folders if any((root / name).exists() for name in ("meta.json", "coco_meta.json")) else splits
    own = [name for name in folders if re.fullmatch(r"ds\d+", name)]
    beside = folders if any(_PICTURES.fullmatch(name) or split_role(name) for name in folders) else []
    for places in (
        [""],
        (f"{name}/{inner}" for name in sorted({*datasets, *own}) for inner in ("", "annotations/")),
        (f"annotations/{entry.name}/" for entry in entries(root / "annotations") if split_role(entry.name)),
        (f"{name}/" for name in beside if _is_label_folder(root / name)),
    ):
        found = _json_files(root, places)
        # The tools' other files are JSON too. One that is damaged is named when it is read.
        if any(_is_coco(root / path) for path in found[:20]):
            return found
    return _json_files(root, [""]) or _json_files(root, [f"{name}/" for name in splits])


def is_beside_pictures(folder: Path) -> bool:
    """Whether it holds the label files of the dataset around it, whatever it is called."""
    with suppress(PermissionError):
        if _is_label_folder(folder):
            return any(path.startswith(f"{folder.name}/") for path in label_files(folder.parent))
    return False


def _is_label_folder(folder: Path) -> bool:
    return bool(_json_files(folder, [""])) and not any(walk(folder, *IMAGE_SUFFIXES))


def _json_files(root: Path, places: Iterable[str]) -> list[str]:
    found = []
    for place in places:
        paths = [place + entry.name for entry in entries(root / place) if entry.name.lower().endswith(".json")]
        # COCO's own download has captions and keypoints for the same images.
        found += [path for path in paths if "instances" in stem(path)] or paths
    return found


def _is_coco(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_KEY.search(user_text(file.read(_HEAD_BYTES), "replace")))
