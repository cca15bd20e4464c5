"""The labels of one frame, as every format receives them.

A pixel box is (left, top, right, bottom) along pixel edges: the whole image is (0, 0, width, height), and a point
that OpenCV projects to (u, v) is at (u + 0.5, v + 0.5). Keypoints use the same coordinates.

A synthetic label knows everything about its person. In a real one, None stands for what the source does not say.
"""

from dataclasses import dataclass
from typing import Literal

from pedspec.model.identity import Identity
from pedspec.model.spec import Vec3

Box2D = tuple[float, float, float, float]
VEHICLE_CLASSES = ("car", "van", "bus", "truck")  # formats number them in this order, after the pedestrian
# A semantic image's value is its class's place here, so new ones go at the end.
SEMANTIC_CLASSES = (
    *("void", "sky", "road", "marking", "pavement", "terrain", "vegetation", "building", "vehicle", "pole", "sign"),
    *("furniture", "pedestrian"),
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
    """A person or a vehicle in one camera's image."""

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
class PersonLabel:
    identity: Identity | None
    activity: str | None
    height_m: float | None  # standing upright, barefoot
    distance_m: float | None  # along the ground, from the rig's origin
    box3d: Box3D | None
    lidar_points: dict[str, int]  # by LiDAR; empty where they have no 3D box or there is no scan
    # By camera; only those in which a pixel of them shows. A source without its pictures keeps its 2D labels here,
    # under a camera that the rig lacks.
    sightings: dict[str, Sighting]
    look: dict[str, str] | None = None  # every attribute of `looks.LOOKS`
    group: str | None = None  # "alone", "in_group" or "holding_hands"
    party: int | None = None  # the same for those who are together in this frame; None for someone alone
    counterpart: str | None = None  # in a copy of a frame: the id of the identity that they are in the base frame
    track: int | None = None  # in a clip: the same in each of its frames, and in no other clip
    velocity_m_s: Vec3 | None = None  # in a clip: over the ground, along the vehicle's axes
    zone: str | None = None  # of the street, in which they stand: one of `spec.model.ZONES`, or the scenario's own


@dataclass(frozen=True, slots=True)
class VehicleLabel:
    category: str  # one of `VEHICLE_CLASSES`
    number: int  # the same in every sensor and in each frame of a clip, and no other vehicle's there
    moving: bool  # in traffic, not parked
    distance_m: float  # along the ground, from the rig's origin to its middle
    box3d: Box3D
    lidar_points: dict[str, int]  # by LiDAR
    sightings: dict[str, Sighting]  # by camera; only those in which a pixel of it shows
    track: int | None = None  # these two as in `PersonLabel`
    velocity_m_s: Vec3 | None = None


@dataclass(frozen=True, slots=True)
class IgnoreRegion:
    """Where a detection is neither right nor wrong: a rider, a sitting person, a crowd, an unlabelled patch."""

    name: str  # its class in the source: "Cyclist", "DontCare", "rider"; "crowd" for a crowd of pedestrians
    camera: str | None = None  # that `box` is in
    box: Box2D | None = None
    box3d: Box3D | None = None
    truncation: float | None = None  # these three as in `Sighting`
    occlusion: int | None = None
    alpha_rad: float | None = None

    @property
    def kind(self) -> Literal["rider", "sitting", "region"]:
        """What formats with classes of their own make of it."""
        name = self.name.lower()
        if any(word in name for word in ("rider", "cyclist", "biker")):
            return "rider"
        return "sitting" if "sitting" in name else "region"


@dataclass(frozen=True, slots=True)
class Ego:
    """The rig in a clip. It drives along its own x axis."""

    travelled_m: float  # since the clip's first frame
    speed_m_s: float


@dataclass(frozen=True, slots=True)
class FrameLabels:
    people: tuple[PersonLabel, ...]
    ignored: tuple[IgnoreRegion, ...] = ()
    ego: Ego | None = None
    vehicles: tuple[VehicleLabel, ...] | None = None  # None where they were not asked for
