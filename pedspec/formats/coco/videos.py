"""Which video each image is from. One video may be in several files, and two files may each number theirs from 1."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile

from pedspec.formats.coco.items import Image
from pedspec.spec.roles import split_role

_SUFFIX = re.compile(r"\.(mp4|mov|avi|mkv|webm)$", re.IGNORECASE)
_SERIES = re.compile(r"(.*?)[-_. ]\d+\.\w+")


def video_name(item: object) -> str:
    """Of an entry in `videos` or `sequences`."""
    if isinstance(item, dict):
        item = next(filter(None, map(item.get, ("name", "file_name", "video_name", "filename"))), "")
    return item if isinstance(item, str) else ""


def drives(images: Sequence[tuple[str, Image]], names: Mapping[str, Mapping[str, str]]) -> list[str]:
    """For each label file and image. `names` has each file's videos by id.

    Videos without names are one if they have the same id, unless their pictures' paths or frame numbers set them apart.
    """
    members: dict[tuple[str, str], list[Image]] = defaultdict(list)
    for path, image in images:
        if image.video_id is not None:
            members[path, image.video_id].append(image)
    found: dict[tuple[str, str], str] = {}
    known: dict[tuple[str, str], tuple[str, dict[str, str]]] = {}  # by id and series: its drive, and its frames' files
    for path, number in sorted(members, key=lambda video: not names[video[0]].get(video[1])):
        own, name = members[path, number], _SUFFIX.sub("", names[path].get(number, ""))
        series, frames = _series(own), {str(each.frame_id): each.file_name for each in own if each.frame_id is not None}
        drive, earlier = known.setdefault((number, series), (name or f"video {number} {series}".strip(), frames))
        apart = not series and any(earlier.get(frame, file) != file for frame, file in frames.items())
        found[path, number] = name or (f"{path} video {number}" if apart else drive)

    def drive_of(path: str, image: Image) -> str:
        if image.drive and isinstance(image.drive, str):
            return image.drive
        if image.video_name is not None:
            return _SUFFIX.sub("", image.video_name)
        return found.get((path, image.video_id), "")

    return [drive_of(path, image) for path, image in images]


def _series(images: Sequence[Image]) -> str:
    """What their paths share, apart from their split and their numbers."""
    paths = [image.file_name.replace("\\", "/").split("/") for image in images]
    levels = map(set, zip(*(path[:-1] for path in paths), strict=False))
    folders = [level.pop() for level in takewhile(lambda level: len(level) == 1, levels)]
    prefixes = {found[1] if (found := _SERIES.fullmatch(path[-1])) else "" for path in paths}
    words = [*folders, *(re.split(r"[-_. ]", prefixes.pop()) if len(prefixes) == 1 else ())]
    return "/".join(word for word in words if word not in ("", ".", "images") and not split_role(word))
