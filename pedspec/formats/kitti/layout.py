"""Where a dataset with KITTI's labels keeps its files: as KITTI's downloads unpack, or as NVIDIA TAO wants them."""

import re
from itertools import islice
from pathlib import Path

from pedspec.backend.paths import user_text
from pedspec.formats.listing import IMAGE_SUFFIXES, entries, stem, walk
from pedspec.spec.roles import split_role

SUFFIXES = {"label_2": (".txt",), "calib": (".txt",), "image_2": IMAGE_SUFFIXES, "velodyne": (".bin", ".pcd", ".npy")}
OTHER_NAMES = {
    "label_2": ("labels", "label"),
    "calib": ("calibs", "calibration"),
    "image_2": ("images", "image"),
    "velodyne": ("velodyne_reduced", "lidar", "points"),
}
_ROW = re.compile(r"\s*[^\W\d]\S*(?:\s+\S+){14}")
_SUFFIX = re.compile(r"(?:\.pcd)?\.\w+$", re.IGNORECASE)


def subsets(root: Path) -> dict[str, dict[str, str]]:
    """The folder of each kind of file, by split folder. KITTI's own `training` is no split, and is under ""."""
    whole = _folders(root, "training/", "data_object_{}/training/", "object/training/", "")
    names = [entry.name for entry in entries(root) if split_role(entry.name) and entry.is_dir()]
    apart = {name: folders for name in names if (folders := _folders(root, f"{name}/"))}
    return {"": whole} if whole and apart.keys() <= {"training", "testing"} else apart


def frame_files(root: Path, folders: dict[str, str]) -> dict[str, dict[str, str]]:
    """By kind and frame. A frame's name keeps its inner folders where those tell frames apart."""
    paths = {kind: list(walk(root, *SUFFIXES[kind], under=folder)) for kind, folder in folders.items()}
    paths["label_2"] = [path for path in paths["label_2"] if not path.endswith("/classes.txt")]
    files = {kind: {_SUFFIX.sub("", p[len(folders[kind]) + 1 :]): p for p in paths[kind]} for kind in folders}
    for kind in {"image_2", "velodyne"} & {kind for kind in files if not files[kind]}:
        # Files of an unknown kind are refused when they are drawn, so that no sensor is lost unnoticed.
        unknown = {stem(entry.name): f"{folders[kind]}/{entry.name}" for entry in entries(root / folders[kind])}
        files[kind] = {name: path for name, path in unknown.items() if name in files["label_2"]}
    inner = {kind: {name.rpartition("/")[0] for name in named} - {""} for kind, named in files.items()}
    if any(inner.values()) and not any(inner["label_2"] & inner[kind] for kind in inner if kind != "label_2"):
        flat = {kind: {name.rpartition("/")[2]: path for name, path in named.items()} for kind, named in files.items()}
        if all(len(flat[kind]) == len(files[kind]) for kind in files):
            files = flat
    return {kind: files.get(kind, {}) for kind in SUFFIXES}


def _folders(root: Path, *places: str) -> dict[str, str]:
    """None at all if there are no labels."""
    folders: dict[str, str] = {}
    for kind, others in OTHER_NAMES.items():
        paths = (place.format(kind) + name for name in (kind, *others) for place in places)
        if found := next((path for path in paths if (root / path).is_dir()), None):
            folders[kind] = found
        if kind == "label_2" and not (found and (found.endswith(kind) or _has_kittis_rows(root, found))):
            return {}
    return folders


def _has_kittis_rows(root: Path, folder: str) -> bool:
    """YOLO's folder is called `labels` too, but its rows start with a number."""
    for path in islice(walk(root, ".txt", under=folder), 200):
        if (root / path).is_file() and (text := user_text((root / path).read_bytes(), "replace").strip()):
            if any(map(_ROW.match, text.splitlines())):
                return True
            if text[0].isdigit():
                return False
    return False
