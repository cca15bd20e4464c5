"""BDD100K's labels, in the style of 2020: a JSON list of images for each split, and for tracking, one for each clip."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import Any

from pedspec.backend.writer import FrameFile, IndexFile, Spool, camera_stem, json_list
from pedspec.formats.bdd100k.reader import TIMES, WEATHERS
from pedspec.formats.kitti.writer import occlusion_level
from pedspec.model.classes import NAMES, PEDESTRIAN, REGION_KINDS, RIDES
from pedspec.model.frame import Frame
from pedspec.model.labels import Sighting
from pedspec.model.spec import Camera

_IGNORED = "other person"  # which BDD100K's scorer takes as an ignore region of pedestrians
_REGIONS_AS = {"rider": "rider", "vehicle": "other vehicle"}
_MOST_IDS = 2**31 - 1  # trackers' tools keep ids as int32
_CONDITIONS = (("weather", "weather", WEATHERS), ("timeofday", "time", TIMES))


class Bdd100kWriter:
    def __init__(self, name: str, scratch: Path, large_splits: Container[str] = ()) -> None:
        self._images: dict[str, Spool] = defaultdict(lambda: Spool(scratch, b",\n"))
        self._videos: dict[str, Spool] = defaultdict(lambda: Spool(scratch, b",\n"))  # by "split/name"
        self._labels = Counter[str]()  # so far, by split
        self._tracks = Counter[str]()
        self._ids: dict[int | None, str] = {}  # of the present clip's tracks

    def files(self, frame: Frame) -> Iterator[FrameFile]:
        for camera in frame.rig.cameras:
            image = frame.images[camera.name]
            name = camera_stem(frame.id, frame, camera) + image.suffix
            yield f"bdd100k/images/100k/{frame.split}/{name}", image
            if frame.clip:
                yield f"bdd100k/images/track/{frame.split}/{camera_stem(frame.clip.id, frame, camera)}/{name}", image

    def excerpt(self, frame: Frame) -> None:
        pass

    def index(self, frame: Frame, excerpt: None) -> None:
        if frame.clip and not frame.clip.index:
            self._ids.clear()
        for camera in frame.rig.cameras:
            name = camera_stem(frame.id, frame, camera) + frame.images[camera.name].suffix
            boxes = list(_boxes(frame, camera))
            labels = [self._label(frame.split, *found) for _, found in boxes]
            entry = {
                "name": name,
                "attributes": _attributes(frame),
                "timestamp": 10000,
                "size": {"width": camera.size_px[0], "height": camera.size_px[1]},
                "camera": camera.name,
                "source": frame.source,
                "labels": labels,
            }
            self._images[frame.split].append(json.dumps(entry, separators=(",", ":")).encode())
            if frame.clip:
                video = camera_stem(frame.clip.id, frame, camera)
                tracked = [
                    self._tracked(frame.split, label, track) for label, (track, _) in zip(labels, boxes, strict=True)
                ]
                timing = {"frameIndex": frame.clip.index, "timestamp": round(frame.clip.time_s * 1000)}
                entry |= {"videoName": video, **timing, "labels": tracked}
                self._videos[f"{frame.split}/{video}"].append(json.dumps(entry, separators=(",", ":")).encode())

    def finish(self) -> Iterable[IndexFile]:
        lists = {f"det_20/det_{split}": found for split, found in self._images.items()}
        lists |= {f"box_track_20/{video}": found for video, found in self._videos.items()}
        return [(f"bdd100k/labels/{path}.json", json_list(found)) for path, found in lists.items()]

    def _tracked(self, split: str, label: dict[str, Any], track: int | None) -> dict[str, Any]:
        """Ids count up from 1 in each split, since scorers make an array as long as the highest."""
        if track is None or track not in self._ids:
            self._ids[track] = str(self._tracks[split] % _MOST_IDS + 1)
            self._tracks[split] += 1
        own = {} if track is None else {"track": str(track)}
        return label | {"id": self._ids[track], "attributes": {"crowd": False} | label["attributes"] | own}

    def _label(self, split: str, category: str, seen: Sighting, crowd: bool) -> dict[str, Any]:
        left, top, right, bottom = seen.box
        corners = (left, top, right - 1, bottom - 1)  # they are inclusive
        self._labels[split] += 1
        return {
            "id": str((self._labels[split] - 1) % _MOST_IDS),
            "category": category,
            "attributes": {
                "occluded": occlusion_level(seen) in (1, 2),
                "truncated": bool(seen.truncated or seen.truncation),
                "trafficLightColor": "NA",
                **({"crowd": True} if crowd else {}),
            },
            "box2d": {
                key: round(float(value), 6) for key, value in zip(("x1", "y1", "x2", "y2"), corners, strict=True)
            },
        }


def _attributes(frame: Frame) -> dict[str, str]:
    attributes = {"scene": "undefined"}
    for own, key, words in _CONDITIONS:
        value = frame.conditions.get(key, "undefined")
        value = "dusk" if value == "low_sun" else value  # BDD100K's nearest is dawn/dusk
        attributes[own] = next((theirs for theirs, ours in words.items() if ours == value), value)
    return attributes


def _boxes(frame: Frame, camera: Camera) -> Iterator[tuple[int | None, tuple[str, Sighting, bool]]]:
    """Each one's track, and then its category, its sighting, and whether it is a crowd, which the scorer skips."""
    labels = frame.common_labels
    for one in labels.objects:
        if not (seen := one.sightings.get(camera.name)):
            continue
        name = NAMES[one.category].bdd100k
        if one.body and one.ride and one.category in RIDES:
            # A rider and their bike are two objects, so the bike takes a track that nothing else has.
            bike = NAMES[RIDES[one.category]].bdd100k
            for part, category, track in ((one.body, name, one.track), (one.ride, bike, one.track and -one.track)):
                if alone := part.sightings.get(camera.name):
                    yield track, (category, alone, seen.ignore)
        elif seen.ignore and one.category == PEDESTRIAN:
            yield one.track, (_IGNORED, seen, False)
        else:
            yield one.track, (name, seen, seen.ignore)
    for region in labels.ignored:
        if region.box and region.camera == camera.name and REGION_KINDS[region.kind].excuses:
            seen = Sighting(region.box, truncation=region.truncation, occlusion=region.occlusion)
            # Only a source's own `rider` is known to box the person alone.
            crowd = region.kind == "crowd" or (region.kind == "rider" and region.name.lower() != "rider")
            yield None, (_REGIONS_AS.get(region.kind, _IGNORED), seen, crowd)
