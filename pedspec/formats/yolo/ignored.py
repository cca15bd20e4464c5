"""YOLO has no ignore regions: whatever has no box is learnt as background. So they are painted out of the picture."""

import math
from collections.abc import Sequence
from functools import partial

from pedspec.model.classes import PERSON_CLASSES, REGION_KINDS
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame
from pedspec.model.labels import Box2D, FrameLabels, Sighting

# Nearly every picture has a driver. Painting them all would teach that windscreens are grey, so they are background.
_BACKGROUND = "occupant"
_GREY = 114  # what Ultralytics pads pictures with
_JPEG_QUALITY = 95


def without_ignored(frame: Frame, camera: str) -> Blob:
    """The picture, grey over ignore regions and people below the thresholds, but never inside a labelled box."""
    image, labels = frame.images[camera], frame.common_labels
    regions = (each for each in labels.ignored if each.camera == camera and REGION_KINDS[each.kind].excuses)
    ignored = [region.box for region in regions if region.box and region.kind != _BACKGROUND]
    ignored += [seen.visible_box or seen.box for seen in _faint_people(labels, camera)]
    if not ignored:
        return image
    kept = [seen.box for one in labels.objects if (seen := one.sightings.get(camera)) and not seen.ignore]
    return Blob(digest(image.key, ignored, kept), image.suffix, partial(_paint, image, ignored, kept))


def shows_unboxed_people(frame: Frame, camera: str) -> bool:
    labels = frame.common_labels
    regions = (region for region in labels.ignored if region.camera == camera and region.kind != _BACKGROUND)
    return any(REGION_KINDS[region.kind].person for region in regions) or bool(_faint_people(labels, camera))


def _faint_people(labels: FrameLabels, camera: str) -> list[Sighting]:
    return [seen for one in labels.of(*PERSON_CLASSES) if (seen := one.sightings.get(camera)) and seen.ignore]


def _paint(image: Blob, ignored: Sequence[Box2D], kept: Sequence[Box2D]) -> bytes:
    import cv2  # `diff` reads this format's labels without it

    from pedspec.backend.codecs import decode_image, encode_image, encode_photograph

    original = decode_image(image)
    pixels = original.copy()
    for box in ignored:
        pixels[_window(box)] = _GREY
    for box in kept:
        pixels[_window(box)] = original[_window(box)]
    if image.suffix == ".png":
        return encode_photograph(pixels)
    full_colour = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)  # or it blurs a second time
    return encode_image(pixels, image.suffix, cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY, *full_colour)


def _window(box: Box2D) -> tuple[slice, slice]:
    """Every pixel that the box touches."""
    left, top, right, bottom = (max(edge, 0) for edge in box)
    return slice(math.floor(top), math.ceil(bottom)), slice(math.floor(left), math.ceil(right))
