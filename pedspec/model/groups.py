"""A real frame's group: the drive, video or photograph that it is of.

Frames of one group are near copies. They stay in one split, and count as one in an interval.
"""

import re

_ROBOFLOW_COPY = re.compile(r"(.+?)(?:_(?:jpe?g|png|bmp|webp|tiff?))?\.rf\.[0-9a-z]{6,}", re.IGNORECASE)
# These name one recording in any dataset, since frames keep their names in other people's conversions.
_PUBLIC_RECORDING = re.compile(
    r"(?<![^/_])[0-9a-f]{8}-[0-9a-f]{8}(?=[^/]*$)"  # BDD100K
    r"|\d{4}_\d\d_\d\d_drive_\d{4}(?:_sync)?"  # KITTI
    r"|n\d{3}-\d{4}(?:-\d\d){5}"  # nuScenes
    r"|MOT\d\d-\d\d(?!\d)"
)
_NUMBERED = r"(?:.*[-_. ])?(?:video|vid|clip|seq|sequence|drive)[-_ ]?\d+"
_VIDEO_IN_NAME = re.compile(
    r"(.+)[-_.](?:mp4|mov|avi|mkv|webm)[-_.#].*\d.*"  # walk_mp4-0012, walk.mp4#t=1.5
    r"|(.*[^-_. ])[-_. ]+frame[-_ ]?\d+"  # walk_frame_0012
    r"|(set\d\d_V\d{3})_I?\d+"  # Caltech and KAIST
    rf"|({_NUMBERED})[-_. ]+[a-z]*[-_]?\d+",  # video3_0012
    re.IGNORECASE,
)
_VIDEO_FOLDER = re.compile(rf"{_NUMBERED}|.+[._](?:mp4|mov|avi|mkv|webm)", re.IGNORECASE)
_WORD_AND_NUMBER = re.compile(r"(?:^|[/ ])[a-z]*[-_ ]*\d+$|^video \d+ ", re.IGNORECASE)
_ORIGIN = re.compile(r"(seed-\d+-[^/]+)/")


def group_of(name: str, drive: str = "") -> str:
    """Within its source, from a frame's path without the suffix and the drive that its files state."""
    return drive_of(name, drive) or name


def drive_of(name: str, stated: str = "") -> str:
    """What it shares with other frames. Empty if nothing tells, as for `IMG_0012` or `000012`."""
    if public := _PUBLIC_RECORDING.search(name):
        return public[0]
    if stated:
        return stated
    *folders, short = name.split("/")
    photograph = photograph_of(short)
    if video := _VIDEO_IN_NAME.fullmatch(photograph or short):
        return next(filter(None, video.groups()))
    return next(filter(_VIDEO_FOLDER.fullmatch, reversed(folders)), photograph)


def photograph_of(name: str) -> str:
    """The photograph that a frame is an altered copy of; empty if its name does not say so."""
    return copy[1] if (copy := _ROBOFLOW_COPY.fullmatch(short(name))) else ""


def is_public(group: str) -> bool:
    """Whether it is the same recording in whichever source it is found."""
    return bool(_PUBLIC_RECORDING.fullmatch(group) or origin_of(group))


def is_numbered(group: str) -> bool:
    """Whether its name is no more than a word and a number, which unrelated datasets have in common."""
    return bool(_WORD_AND_NUMBER.search(group)) and not is_public(group)


def origin_name(seed: int, split: str) -> str:
    """Synthetic frames with the same one share their streets and people, in whichever dataset they were made."""
    return f"seed-{seed}-{split}"


def origin_of(group: str) -> str:
    """That of a synthetic frame which was drawn from a compiled dataset; empty for any other."""
    return found[1] if (found := _ORIGIN.match(group)) else ""


def short(name: str) -> str:
    """Without its folders, which differ from mirror to mirror."""
    return name.rpartition("/")[2].encode(errors="replace").decode()
