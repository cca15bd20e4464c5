"""A YOLO dataset's own split: as its `data.yaml` gives it, or else by its lists' and folders' names."""

import posixpath
from collections.abc import Container, Sequence
from typing import Any

from pedspec.backend.faults import BadFile
from pedspec.backend.reader import Reader
from pedspec.formats.images import ImageName
from pedspec.spec.roles import split_role

_ROLES = ("train", "val", "test")


def own_parts(reader: Reader, settings: dict[str, Any], texts: Sequence[str], names: Sequence[str]) -> list[str]:
    """For each frame's name. A frame that two splits list goes to the held-out one."""
    folders = {name.rpartition("/")[0] for name in names}
    enclosing = {"/".join(words[:depth]) for words in (f.split("/") for f in folders) for depth in range(9)} - {""}
    stated = _stated(settings, {*texts, *enclosing})
    usual = {path: split_role(path) for path in texts if "/" not in path and split_role(path)}
    places = stated | {p: role for p, role in usual.items() if p not in stated and role not in stated.values()}
    listed = _listed(reader, {path: role for path, role in places.items() if path not in enclosing})

    def by_folder(folder: str) -> str:
        words = folder.split("/")
        for depth in range(len(words), 0, -1):
            if role := places.get("/".join(words[:depth])):
                return role
        return ""

    in_folder = {folder: by_folder(folder) for folder in folders}
    # A split that `data.yaml` gives has no other frames.
    taken = {*listed.values(), *in_folder.values()}.intersection(stated.values())
    by_name = {folder: "" if (role := split_role(folder)) in taken else role for folder in folders}
    return [
        max(listed.get(name, ""), in_folder[folder], key=("", *_ROLES).index) or by_name[folder]
        for name in names
        for folder in [name.rpartition("/")[0]]
    ]


def _stated(settings: dict[str, Any], present: Container[str]) -> dict[str, str]:
    """The role of each list and folder. Paths are seldom true after a download, so their ends are looked for."""
    roles: dict[str, list[str]] = {}
    for key in ("train", "val", "valid", "validation", "test"):
        value = settings.get(key) or []
        for entry in value if isinstance(value, list) else [value]:
            whole = posixpath.join(posixpath.dirname(settings["file"]), str(settings.get("path", "")), str(entry))
            words = posixpath.normpath(whole.replace("\\", "/")).split("/")
            if path := next((p for start in range(len(words)) if (p := "/".join(words[start:])) in present), None):
                roles.setdefault(path, []).append(split_role(key))
    # Ultralytics insists on a `val`, so people name the same pictures twice. Those are no split of their own.
    return {path: own if (own := split_role(path)) in each else each[0] for path, each in roles.items()}


def _listed(reader: Reader, lists: dict[str, str]) -> dict[str, str]:
    listed: dict[str, str] = {}
    rows = [
        (path, number, name)
        for path in sorted(lists, key=lambda path: _ROLES.index(lists[path]))
        for number, line in enumerate(reader.guide(path).splitlines(), 1)
        if (name := line.strip().strip('"')) and not name.startswith("#")
    ]
    hints = {path: (role, *path.split("/")[:-1]) for path, role in lists.items()}
    absent = dict.fromkeys(lists, 0)
    names = [ImageName(name, hints[path]) for path, _, name in rows]
    for (path, number, name), found in zip(rows, reader.images.find(names) if rows else [], strict=True):
        frames = {image.rpartition(".")[0] for image in found}
        if len(frames) > 1:
            reader.faults.add(BadFile(path, f"{name} could be any of {', '.join(found[:5])}", number))
        absent[path] += not frames
        listed |= dict.fromkeys(frames, lists[path])
    reader.notes += [f"{count:,} images of {path} are not here" for path, count in absent.items() if count]
    return listed
