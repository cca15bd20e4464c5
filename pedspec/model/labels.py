"""The labels of one frame, as every format receives them.

A pixel box is (left, top, right, bottom) along pixel edges: the whole image is (0, 0, width, height), and a point
that OpenCV projects to (u, v) is at (u + 0.5, v + 0.5). Keypoints use the same coordinates.

A synthetic label knows everything about its object. In a real one, None stands for what the source does not say.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pedspec.model.bands import bearing_of
from pedspec.model.classes import (
    BROADER,
    CLASSES,
    PEDESTRIAN,
    REGION_KINDS,
    RIDER_CLASSES,
    VEHICLE_CLASSES,
    region_kinds_for,
)
from pedspec.model.encounter import EncounterNote
from pedspec.model.identity import Identity
from pedspec.model.kinematics import Transform
from pedspec.model.spec import Camera, Vec3

Box2D = tuple[float, float, float, float]
# A semantic image's value is its class's place here, so new ones go at the end.
SEMANTIC_CLASSES = (
    *("void", "sky", "road", "marking", "pavement", "terrain", "vegetation", "building", "vehicle", "pole", "sign"),
    *("furniture", "pedestrian", "rider", "cycle"),
)
DEPTH_STEPS_A_METRE = 256  # as in KITTI's depth benchmark
TIGHT_ADULT_M = (0.68, 0.67, 1.7)  # the mean of adults' tight 3D boxes, with the default looks and activities


@dataclass(frozen=True, slots=True)
class Box3D:
    """Upright, in the vehicle's frame."""

    center_m: Vec3
    size_m: Vec3  # length (along the heading), width, height
    yaw_rad: float


@dataclass(frozen=True, slots=True)
class Sighting:
    """An object in one camera's image."""

    box: Box2D  # the one that `labels.box` chose, or the source's own
    visible_box: Box2D | None = None  # tight around the mask
    amodal_box: Box2D | None = None  # as if nothing hid them, cut to the image
    mask: str | None = None  # COCO's compressed run-length counts, at the image's size
    area_px: int | None = None  # of the mask
    visibility: float | None = None  # the share of their silhouette inside the image that nothing hides
    truncation: float | None = None  # the share of their whole box that lies outside the image
    keypoints: tuple[tuple[float, float, int], ...] | None = None  # COCO's 17: x, y, and 0 outside, 1 hidden, 2 visible
    ignore: bool = False  # seen, but below the label thresholds; in the primary camera, only where no quota counts
    occlusion: int | None = None  # a source's own level, on KITTI's scale: 0 none, 1 partly, 2 largely, 3 unknown
    alpha_rad: float | None = None  # a source's own observation angle, as KITTI defines it
    truncated: bool | None = None  # from a source that says only whether, not how far, they leave the image


@dataclass(frozen=True, slots=True)
class Part:
    """Some of what a label holds, boxed by itself."""

    box3d: Box3D | None = None
    sightings: dict[str, Sighting] = field(default_factory=dict)  # by camera


@dataclass(frozen=True, slots=True)
class Label:
    """A pedestrian, a rider together with their bike, or a vehicle."""

    category: str  # one of `CLASSES`
    box3d: Box3D | None = None
    # By camera; only those in which a pixel of it shows. A source without its pictures keeps its 2D labels here,
    # under a camera that the rig lacks.
    sightings: dict[str, Sighting] = field(default_factory=dict)
    lidar_points: dict[str, int] = field(default_factory=dict)  # by LiDAR; empty without a 3D box or a scan
    distance_m: float | None = None  # along the ground, from the rig's origin
    body: Part | None = None  # of someone with gear or a bike, the person alone
    ride: Part | None = None  # a rider's bike alone
    track: int | None = None  # in a clip: the same in each of its frames, and in no other clip
    velocity_m_s: Vec3 | None = None  # in a clip: over the ground, along the vehicle's axes
    instance: int | None = None  # that its points have, where points are labelled
    primary_camera: str | None = None  # the one that sees it best; see `counted_in`
    # Of a person:
    keypoints3d: tuple[Vec3, ...] | None = None  # COCO's 17, in the vehicle's frame, whether they show or not
    identity: Identity | None = None
    activity: str | None = None
    height_m: float | None = None  # standing upright, barefoot
    look: dict[str, str] | None = None  # every attribute of `looks.LOOKS`
    group: str | None = None  # "alone", "in_group" or "holding_hands"
    party: int | None = None  # the same for those who are together in this frame; None for someone alone
    counterpart: str | None = None  # in a copy of a frame: the id of the identity that they are in the base frame
    zone: str | None = None  # of the street, in which they stand: one of `spec.model.ZONES`, or the scenario's own
    inserted: bool = False  # into a real frame
    target: bool | None = None  # True for an encounter's target, and False for others whom its table of poses moves
    ttc_s: float | None = None  # of a target: the time until the vehicle meets them
    # Of a vehicle:
    number: int | None = None  # the same in every sensor and in each frame of a clip, and no other vehicle's there
    moving: bool | None = None  # in traffic, not parked

    @property
    def bearing(self) -> str | None:
        """The quarter around the rig's origin that holds the centre of its 3D box."""
        return bearing_of(*self.box3d.center_m[:2]) if self.box3d else None

    def counted_in(self, cameras: Sequence[Camera]) -> str | None:
        """The one camera in which it counts: its primary one, or where that is not known, the first that labels it."""
        labelling = [one.name for one in cameras if (seen := self.sightings.get(one.name)) and not seen.ignore]
        return self.primary_camera if self.primary_camera in labelling else next(iter(labelling), None)


@dataclass(frozen=True, slots=True)
class IgnoreRegion:
    """Something that has no label, yet is not plain background: a crowd, a sitting person, an unlabelled patch."""

    name: str  # its class in the source: "Person_sitting", "DontCare"; "crowd" for a crowd of pedestrians
    camera: str | None = None  # that `box` is in
    box: Box2D | None = None
    box3d: Box3D | None = None
    truncation: float | None = None  # these three as in `Sighting`
    occlusion: int | None = None
    alpha_rad: float | None = None
    kind: str = "region"  # one of `REGION_KINDS`

    def excuses(self, category: str) -> bool:
        """Whether a detection of this class in it is neither right nor wrong."""
        return category in REGION_KINDS[self.kind].excuses


@dataclass(frozen=True, slots=True)
class Ego:
    """The rig's vehicle. The world's z is up, and its origin and x are the vehicle's in a clip's first frame."""

    travelled_m: float  # since the clip's first frame
    speed_m_s: float  # negative in reverse
    world_from_vehicle: Transform | None = None  # None where it drove straight ahead on level ground
    yaw_rad_s: float = 0.0  # to the left

    @property
    def pose(self) -> Transform:
        return self.world_from_vehicle or Transform((self.travelled_m, 0.0, 0.0))


@dataclass(frozen=True, slots=True)
class MapPlace:
    """Where a frame's world lies on the user's map."""

    name: str
    map_from_world: Transform  # it turns about z alone
    box_m: tuple[float, float, float, float]  # of the map's roads: the least x and y, and the greatest


@dataclass(frozen=True, slots=True)
class RoadLabel:
    """The carriageway around the vehicle."""

    plane: tuple[float, float, float, float]  # a, b, c, d of ax + by + cz + d = 0, in the vehicle's frame; c > 0
    drivable_m: tuple[tuple[tuple[float, float], ...], ...]  # polygons, in the world's x and y
    map: MapPlace | None = None


@dataclass(frozen=True, slots=True)
class FrameLabels:
    objects: tuple[Label, ...]
    ignored: tuple[IgnoreRegion, ...] = ()
    ego: Ego | None = None
    classes: tuple[str, ...] = (PEDESTRIAN,)  # those that were looked for. One of any other may be there, unlabelled.
    road: RoadLabel | None = None  # a real frame has none
    encounter: EncounterNote | None = None

    def of(self, *categories: str) -> tuple[Label, ...]:
        return tuple(one for one in self.objects if one.category in categories)

    @property
    def people(self) -> tuple[Label, ...]:
        """The pedestrians."""
        return self.of(PEDESTRIAN)

    @property
    def riders(self) -> tuple[Label, ...]:
        return self.of(*RIDER_CLASSES)

    @property
    def vehicles(self) -> tuple[Label, ...] | None:
        """None in a frame that is not labelled for them."""
        return None if set(self.classes).isdisjoint(VEHICLE_CLASSES) else self.of(*VEHICLE_CLASSES)

    def only(self, categories: Collection[str]) -> "FrameLabels":
        """As a detector of these classes should see them.

        Other riders become ignore regions, as they are people too. Regions that excuse only other classes are left out.
        """
        others = (one for one in self.riders if one.category not in categories)
        regions = (*self.ignored, *(region for one in others for region in as_regions(one, "rider")))
        return replace(
            self,
            objects=self.of(*categories),
            ignored=tuple(each for each in regions if each.kind in region_kinds_for(*categories)),
            classes=tuple(name for name in CLASSES if name in self.classes and name in categories),
        )

    def reduced_to(self, categories: Collection[str]) -> "FrameLabels":
        """As `only`, but an object whose class is left out takes the broader class, if it has one."""
        broader = {name: BROADER[name] for name in BROADER if name not in categories}
        objects = (replace(o, category=broader[o.category]) if o.category in broader else o for o in self.objects)
        return replace(self, objects=tuple(objects)).only(categories)

    def with_boxes(self, changed: Callable[[Box2D], Box2D]) -> "FrameLabels":
        """With every `box` in a picture changed."""

        def moved(one: Boxed) -> Boxed:
            return replace(one, sightings={at: replace(s, box=changed(s.box)) for at, s in one.sightings.items()})

        objects = (
            replace(moved(o), body=o.body and moved(o.body), ride=o.ride and moved(o.ride)) for o in self.objects
        )
        ignored = (replace(region, box=region.box and changed(region.box)) for region in self.ignored)
        return replace(self, objects=tuple(objects), ignored=tuple(ignored))


Boxed = TypeVar("Boxed", Label, Part)


def as_regions(label: Label, kind: str) -> Iterator[IgnoreRegion]:
    """One for each camera that sees it. The first alone has its 3D box."""
    box3d = label.box3d
    for camera, seen in label.sightings.items():
        yield IgnoreRegion(
            label.category, camera, seen.box, box3d, seen.truncation, seen.occlusion, seen.alpha_rad, kind
        )
        box3d = None
    if box3d:
        yield IgnoreRegion(label.category, box3d=box3d, kind=kind)
