"""The labels of one frame, as every format receives them.

A pixel box is (left, top, right, bottom) along pixel edges: the whole image is (0, 0, width, height), and a point
that OpenCV projects to (u, v) is at (u + 0.5, v + 0.5). Keypoints use the same coordinates.

A synthetic label knows everything about its person. In a real one, None stands for what the source does not say.
"""

from dataclasses import dataclass
from typing import Literal

from pedspec.people.identity import Identity
from pedspec.spec.model import Vec3

Box2D = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Box3D:
    """Upright, in the vehicle's frame."""

    center_m: Vec3
    size_m: Vec3  # length (along the heading), width, height
    yaw_rad: float


@dataclass(frozen=True, slots=True)
class Sighting:
    """A person in one camera's image."""

    box: Box2D  # the one that `labels.box` chose, or the source's own
    visible_box: Box2D | None = None  # tight around the mask
    amodal_box: Box2D | None = None  # as if nothing hid them, cut to the image
    mask: str | None = None  # COCO's compressed run-length counts, at the image's size
    area_px: int | None = None  # of the mask
    visibility: float | None = None  # the share of their silhouette inside the image that nothing hides
    truncation: float | None = None  # the share of their whole box that lies outside the image
    keypoints: tuple[tuple[float, float, int], ...] | None = None  # COCO's 17: x, y, and 0 outside, 1 hidden, 2 visible
    ignore: bool = False  # seen, but below the label thresholds; never so in the primary camera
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
class FrameLabels:
    people: tuple[PersonLabel, ...]
    ignored: tuple[IgnoreRegion, ...] = ()
