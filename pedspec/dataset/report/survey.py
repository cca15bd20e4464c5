"""What the report says about a dataset, gathered as its frames go by, in memory that does not grow with them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pedspec.dataset.quotas import QuotaTally, appearance_of, attribute_values, counted_people, counted_sighting
from pedspec.dataset.report.histogram import Histogram
from pedspec.formats import native
from pedspec.model.dataset import QuotaGroup
from pedspec.model.digest import digest
from pedspec.model.frame import Blob, Frame

SAMPLES = 8


@dataclass
class SplitSurvey:
    frames: int = 0
    copies: int = 0  # made by `variants`; nothing else here counts them
    empty: int = 0
    pedestrians: int = 0
    identities: set[str] = field(default_factory=set)
    labelled_for: Counter[str] = field(default_factory=Counter)  # frames, by class
    objects: Counter[str] = field(default_factory=Counter)  # by class, in every frame of a clip
    # Frames by "source", "scenario" and each condition, then by value.
    settings: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


@dataclass
class ClassSurvey:
    distance: Histogram = field(default_factory=lambda: Histogram("Distance", "m", 0.1))
    box_height: Histogram = field(default_factory=lambda: Histogram("Box height", "px", 1))
    points: Histogram = field(default_factory=lambda: Histogram("LiDAR points", "", 1, whole=True))


class Survey:
    def __init__(self, groups: Sequence[QuotaGroup]) -> None:
        self.quotas = QuotaTally(groups)
        self.splits: dict[str, SplitSurvey] = defaultdict(SplitSurvey)
        self.kinds: Counter[tuple[str, ...]] = Counter()  # pedestrians by their values of all `ATTRIBUTES`
        self.appearances: dict[str, Counter[str]] = defaultdict(Counter)  # pedestrians by attribute, then by value
        self.crowd = Histogram("Pedestrians in a frame", "", 1, whole=True)
        self.distance = Histogram("Distance", "m", 0.1)
        self.height = Histogram("Body height", "m", 0.01)
        self.box_height = Histogram("Box height", "px", 1)
        self.visibility = Histogram("Visibility", "%", 0.5, most=100)
        self.points = Histogram("LiDAR points on a person", "", 1, whole=True)
        self.classes: dict[str, ClassSurvey] = defaultdict(ClassSurvey)
        self._samples: dict[tuple[str, ...], list[tuple[bool, str, Frame]]] = defaultdict(list)

    def add(self, frame: Frame) -> None:
        if frame.variant:
            self.splits[frame.split].copies += 1
            return
        people = counted_people(frame)
        self.quotas.add(frame)
        split = self.splits[frame.split]
        split.frames += 1
        split.empty += not people
        hidden = [one for one in frame.labels.people if one.target and one not in people]  # they count all the same
        counted = [*people, *hidden] if frame.counted else []
        split.pedestrians += len(counted)
        settings = {"source": frame.source, "scenario": frame.scenario, **dict(sorted(frame.conditions.items()))}
        for name, value in settings.items():
            if value:
                split.settings[name][value] += 1
        self._add_classes(frame)
        self.crowd.add(len(people))
        for person in counted:
            if person.identity:
                split.identities.add(person.identity.id)
                self.kinds[tuple(attribute_values(person.identity).values())] += 1
            for attribute, value in appearance_of(person).items():
                self.appearances[attribute][value] += 1
        for person in people:
            if person.distance_m is not None:
                self.distance.add(person.distance_m)
            if person.height_m is not None:
                self.height.add(person.height_m)
            if person.lidar_points:
                self.points.add(sum(person.lidar_points.values()))
            if seen := counted_sighting(frame, person):
                self.box_height.add(seen.box[3] - seen.box[1])
                if seen.visibility is not None:
                    self.visibility.add(seen.visibility * 100)
        # The lowest hashes are a fair sample, and most of them stay when frames are added.
        kept, rank = self._samples[tuple(settings.values())], (not people, digest(frame.number))
        if len(kept) < SAMPLES or rank < kept[-1][:2]:
            # Its own readers may hold on to its bytes. These hold only paths, until `samples` locates them.
            kept.append((*rank, _with_files(frame, Path)))
            kept[:] = sorted(kept, key=lambda sample: sample[:2])[:SAMPLES]

    def _add_classes(self, frame: Frame) -> None:
        split = self.splits[frame.split]
        split.labelled_for.update(frame.labels.classes)
        for one in frame.labels.objects:
            heights = [seen.box[3] - seen.box[1] for seen in one.sightings.values() if not seen.ignore]
            if frame.rig.cameras and not heights:
                continue
            split.objects[one.category] += 1
            own = self.classes[one.category]
            for height in heights:
                own.box_height.add(height)
            if one.distance_m is not None:
                own.distance.add(one.distance_m)
            if one.lidar_points:
                own.points.add(sum(one.lidar_points.values()))

    @property
    def histograms(self) -> list[Histogram]:
        every = (self.crowd, self.distance, self.height, self.box_height, self.visibility, self.points)
        return [histogram for histogram in every if histogram.count]

    def samples(self, locate: Callable[[str], Path]) -> list[Frame]:
        """A few frames, of as many settings as will fit. `locate` finds a file of the dataset by its path."""
        ranked = sorted(
            (
                (empty, place, luck, frame)
                for kept in self._samples.values()
                for place, (empty, luck, frame) in enumerate(kept)
            ),
            key=lambda sample: sample[:3],
        )
        return sorted((_with_files(frame, locate) for *_, frame in ranked[:SAMPLES]), key=lambda frame: frame.number)


def _with_files(frame: Frame, locate: Callable[[str], Path]) -> Frame:
    images, scans = (
        {
            sensor: Blob(blob.key, blob.suffix, locate(native.sensor_path(frame, sensor, blob)).read_bytes)
            for sensor, blob in blobs.items()
        }
        for blobs in (frame.images, frame.scans)
    )
    return replace(frame, images=images, scans=scans)
