"""The labels of one frame, as every format receives them.

A pixel box is (left, top, right, bottom) along pixel edges: the whole image is (0, 0, width, height), and a point
that OpenCV projects to (u, v) is at (u + 0.5, v + 0.5). Keypoints use the same coordinates.
"""

from dataclasses import dataclass

from pedspec.people.identity import Identity
from pedspec.spec.model import Vec3

Box2D = tuple[float, float, float, float]


@dataclass(frozen=True)
class Box3D:
    """Upright, in the vehicle's frame."""

    center_m: Vec3
    size_m: Vec3  # length (along the heading), width, height
    yaw_rad: float


@dataclass(frozen=True)
class Sighting:
    """A person in one camera's image."""

    box: Box2D  # the one that `labels.box` chose
    visible_box: Box2D  # tight around the mask
    amodal_box: Box2D  # as if nothing hid them, cut to the image
    mask: str  # COCO's compressed run-length counts, at the image's size
    area_px: int
    visibility: float  # the share of their silhouette inside the image that nothing hides
    truncation: float  # the share of their whole box that lies outside the image
    keypoints: tuple[tuple[float, float, int], ...]  # COCO's 17: x, y, and 0 outside, 1 hidden or 2 visible
    ignore: bool  # seen, but below the label thresholds; never so in the primary camera


@dataclass(frozen=True)
class PersonLabel:
    identity: Identity
    activity: str
    height_m: float  # standing upright, barefoot
    distance_m: float  # along the ground, from the rig's origin
    box3d: Box3D
    lidar_points: dict[str, int]  # by LiDAR
    sightings: dict[str, Sighting]  # by camera; only those in which a pixel of them shows


@dataclass(frozen=True)
class FrameLabels:
    people: tuple[PersonLabel, ...]
