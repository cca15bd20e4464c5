"""COCO's images, annotations and categories, under the names that other tools give their fields too."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

import msgspec

T = TypeVar("T")
Id = int | str


class Category(msgspec.Struct):
    id: Id
    name: str


class Image(msgspec.Struct):
    id: Id
    file_name: str
    width: int | None = None
    height: int | None = None
    video_id: Any = None
    video_name: Any = None
    frame_id: Any = None
    drive: Any = None  # these two as pedspec's own export writes them
    labelled_category_ids: Any = None
    conditions: Any = None

    def __post_init__(self) -> None:
        """Tools write -1, false or nothing for a still."""
        self.video_id, self.video_name = (
            id_key(value) if type(value) in (int, float, str) and value not in (-1, "") else None
            for value in (self.video_id, self.video_name)
        )


class Annotation(msgspec.Struct):
    image_id: Id
    bbox: Annotated[list[float], msgspec.Meta(max_length=5)] | None = None
    bbox_mode: Any = None  # Detectron2's
    iscrowd: bool | float | None = None
    ignore: bool | float | None = None
    segmentation: Any = None
    keypoints: Any = None
    attributes: Any = None


_OTHER_NAMES: dict[type, Mapping[str, tuple[str, ...]]] = {
    Category: {"id": ("category_id",), "name": ("category", "label")},
    Image: {
        "id": ("image_id",),
        "file_name": (
            *("im_name", "filename", "file_path", "filepath", "img_path", "image_path", "path", "image_name"),
            *("img_name", "name", "coco_url", "url"),
        ),
        "video_id": ("sequence_id", "seq_id", "sid", "recordings_id", "recording_id", "scene_id", "clip_id", "vid_id"),
        "video_name": ("video", "videoName", "sequence", "sequence_name", "seq_name", "seq", "scene_token"),
        "frame_id": ("frame_index", "frame_num", "fid"),
    },
    Annotation: {"bbox": ("box", "bounding_box"), "iscrowd": ("is_crowd", "isCrowd"), "ignore": ("ignored",)},
}
_FIELDS = {kind: {other: own for own in names for other in names[own]} for kind, names in _OTHER_NAMES.items()}


def typed(item: object, kind: type[T]) -> T:
    """It raises ValueError."""
    fields = _FIELDS[kind]
    if isinstance(item, dict) and not fields.keys().isdisjoint(item):
        others = {own: item[other] for other, own in reversed(fields.items()) if _is_plain(item.get(other))}
        item = item | {own: value for own, value in others.items() if item.get(own) in (None, "")}
    try:
        return msgspec.convert(item, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f"the {kind.__name__.lower()} that starts here is wrong: {error}") from None


def id_key(value: object) -> str:
    """The same for 7, 7.0 and "7"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _is_plain(value: object) -> bool:
    return value not in (None, "") and not isinstance(value, dict)
