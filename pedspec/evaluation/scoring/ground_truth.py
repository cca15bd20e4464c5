"""What a detector is scored against: a split's images or scans, their truths, and what each can be sliced by."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pedspec.backend.detectors import Detection, labelling_camera
from pedspec.dataset.quotas import appearance_of, attribute_values
from pedspec.errors import InputError
from pedspec.evaluation.bootstrap import effective_groups
from pedspec.evaluation.scoring.boxes import Detections, Role, Truths
from pedspec.evaluation.scoring.curves import Slice
from pedspec.formats.kitti.writer import occlusion_level, outline
from pedspec.model.arrays import Bools, Floats, Ints
from pedspec.model.bands import BANDS, band_of
from pedspec.model.classes import PEDESTRIAN
from pedspec.model.frame import Frame
from pedspec.model.groups import photograph_of
from pedspec.model.labels import Box2D, Box3D, Label, Sighting
from pedspec.model.spec import ATTRIBUTES, Camera
from pedspec.spec.appearances import appearance_values

Dimensions = Literal["2d", "3d"]

_OCCLUSION = ("none", "partly", "largely", "unknown")
_KNOWN_ORDER = {**ATTRIBUTES, **BANDS, "occlusion": _OCCLUSION, **appearance_values()}
_OF_PEOPLE = tuple(_KNOWN_ORDER)
_OF_IMAGES = ("scenario", "time", "weather", "source")
_ROLES = {"sitting": Role.SITTING, "rider": Role.RIDER}


@dataclass(frozen=True)
class Sample:
    """One picture in 2D. In 3D, one frame's scans, with the camera that sets KITTI's levels."""

    frame: Frame
    camera: Camera | None
    camera_index: int = 0


@dataclass(frozen=True)
class SampleDetection:
    """A detection in a sample, before it is put into columns."""

    sample: int
    score: float
    box: Box2D | None
    box3d: Box3D | None = None
    wanted: bool = True


class GroundTruth:
    def __init__(
        self, frames: Iterable[Frame], dimensions: Dimensions, every_camera: bool = False, min_height_px: float = 0
    ) -> None:
        self.dimensions: Dimensions = dimensions
        self.samples = [sample for frame in frames for sample in _samples(frame, dimensions, every_camera)]
        rows = [
            (index, *row)
            for index, sample in enumerate(self.samples)
            for row in _objects(sample, dimensions, min_height_px)
        ]
        if not any(role == Role.PERSON for _, role, *_ in rows):
            sensor = "a camera" if dimensions == "2d" else "a LiDAR"
            raise InputError(f"there is nothing to score: no frame of the split has {sensor} and a pedestrian")
        images, roles, sightings, boxes3d, self.people = zip(*rows, strict=True)
        self.truths = Truths(
            *_columns(images, [seen and seen.box for seen in sightings], boxes3d),
            role=np.array(roles),
            occlusion=np.array([occlusion_level(seen) if seen else 0 for seen in sightings]),
            truncation=np.array([(seen and seen.truncation) or 0.0 for seen in sightings]),
        )
        self.counted: Bools = self.truths.role == Role.PERSON
        self.sample_groups: Ints = np.unique([sample.frame.group for sample in self.samples], return_inverse=True)[1]
        self._person_keys = [
            person and _person_key(self.samples[image].frame, person)
            for image, person in zip(images, self.people, strict=True)
        ]
        self.traits = [_traits(*pair) for pair in zip(self.people, sightings, strict=True)]
        settings = [_settings(sample.frame) for sample in self.samples]
        self._values = {
            **{name: np.array([traits.get(name, "") for traits in self.traits]) for name in _OF_PEOPLE},
            **{name: np.array([setting.get(name, "") for setting in settings]) for name in _OF_IMAGES},
        }

    def slice(self, wanted: Mapping[str, str]) -> Slice:
        """The people who have all of these values; everyone, for none."""
        images, truths = np.ones(len(self.samples), bool), self.counted.copy()
        for name, value in wanted.items():
            chosen = images if name in _OF_IMAGES else truths
            chosen &= self._values[name] == value
        return Slice(images, truths & images[self.truths.image])

    @property
    def group_kind(self) -> str:
        """What most readers would call the groups that are resampled."""
        frames = {sample.frame.number: sample.frame for sample in self.samples}.values()
        if self.sample_groups.max() + 1 == len(frames):
            return "frames"
        if any(frame.name for frame in frames):
            return "drives"
        return "clips" if any(frame.clip for frame in frames) else "base frames"

    def count_people(self, truths: Ints | Bools) -> int:
        """Someone who is in several cameras, frames of a clip or copies of a frame counts once."""
        return len({self._person_keys[row] for row in np.arange(len(self.truths))[truths].tolist()})

    def effective_groups(self, truths: Ints | Bools) -> float:
        return effective_groups(self.sample_groups[self.truths.image[truths]])

    def slice_values(self) -> dict[str, list[str]]:
        """The values that somebody has, by attribute."""
        found = {
            name: [value for value in self.possible_values(name) if self.slice({name: value}).truths.any()]
            for name in self._values
        }
        return {name: values for name, values in found.items() if values}

    def possible_values(self, name: str) -> Sequence[str]:
        return _KNOWN_ORDER.get(name) or sorted(set(self._values[name].tolist()) - {""})

    def detections(self, found: Iterable[SampleDetection]) -> Detections:
        rows = sorted(filter(None, map(self._in_view, found)), key=lambda one: one.sample)
        return Detections(
            *_columns([one.sample for one in rows], [one.box for one in rows], [one.box3d for one in rows]),
            score=np.array([one.score for one in rows], float),
            wanted=np.array([one.wanted for one in rows], bool),
        )

    def from_backend(self, detections: Iterable[Detection]) -> Detections:
        first = {sample.frame.id: index for index, sample in reversed(list(enumerate(self.samples)))}
        return self.detections(SampleDetection(first[one.frame], one.score, one.box, one.box3d) for one in detections)

    def _in_view(self, one: SampleDetection) -> SampleDetection | None:
        """Only what the first camera sees is labelled, and KITTI's levels need a 3D box's height in its picture."""
        camera = self.samples[one.sample].camera
        if self.dimensions == "2d" or camera is None or one.box3d is None:
            return one
        left, top, right, bottom = outline(one.box3d, camera).box
        if left == right:
            return None
        return (
            one
            if one.box
            else SampleDetection(one.sample, one.score, (left, top, right, bottom), one.box3d, one.wanted)
        )


def _samples(frame: Frame, dimensions: Dimensions, every_camera: bool) -> list[Sample]:
    if dimensions == "2d":
        cameras = frame.rig.cameras[: None if every_camera else 1]
        return [Sample(frame, camera, index) for index, camera in enumerate(cameras)]
    return [Sample(frame, labelling_camera(frame))] if frame.rig.lidars else []


def _person_key(frame: Frame, person: Label) -> Hashable:
    """A real source does not say who is who, so only the copies of one photograph are known to show the same people."""
    if person.identity:
        return frame.group, person.counterpart or person.identity.id
    return frame.group, photograph_of(frame.name) or frame.number, frame.labels.people.index(person)


def _objects(
    sample: Sample, dimensions: Dimensions, min_height_px: float
) -> Iterator[tuple[Role, Sighting | None, Box3D | None, Label | None]]:
    labels, camera = sample.frame.labels.only([PEDESTRIAN]), sample.camera
    for person in labels.people:
        seen = person.sightings.get(camera.name) if camera else next(iter(person.sightings.values()), None)
        if seen if dimensions == "2d" else person.box3d:
            # In a clip or a copy, a synthetic person can be out of the camera's sight altogether.
            ignored = seen.ignore or seen.box[3] - seen.box[1] < min_height_px if seen else camera and person.identity
            yield Role.REGION if ignored else Role.PERSON, seen, person.box3d, person
    for region in labels.ignored:
        box = region.box if not camera or region.camera == camera.name else None
        yield _ROLES.get(region.kind, Role.REGION), box and Sighting(box), region.box3d, None


def _columns(
    images: Sequence[int], boxes: Sequence[Box2D | None], boxes3d: Sequence[Box3D | None]
) -> tuple[Ints, Floats, Floats]:
    pixels = [box or [math.nan] * 4 for box in boxes]
    rows = [(*box.center_m, *box.size_m, box.yaw_rad) if box else [math.nan] * 7 for box in boxes3d]
    return np.array(images, int), np.array(pixels, float).reshape(-1, 4), np.array(rows, float).reshape(-1, 7)


def _traits(person: Label | None, seen: Sighting | None) -> dict[str, str]:
    if person is None:
        return {}
    traits = appearance_of(person) | (attribute_values(person.identity) if person.identity else {})
    if seen and seen.occlusion is not None:
        traits["occlusion"] = _OCCLUSION[min(seen.occlusion, 3)]
    measures = (person.distance_m, *((seen.visibility, seen.box[3] - seen.box[1]) if seen else (None, None)))
    for (name, bands), value in zip(BANDS.items(), measures, strict=True):
        if value is not None:
            traits[name] = band_of(value, bands)
    return traits


def _settings(frame: Frame) -> dict[str, str]:
    return {"scenario": frame.scenario, "source": frame.source, **frame.conditions}
