"""A checked spec, with every default filled in. Angles are degrees, as in the YAML."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from pedspec.model.classes import CLASSES, PERSON_CLASSES
from pedspec.model.encounter import Case, VehicleSize
from pedspec.model.lens import Lens
from pedspec.model.location import Location

Vec3 = tuple[float, float, float]
Drawn = float | tuple[float, float]  # one value, or a range that each picture draws from
Shares = Mapping[str, Fraction]  # adds up to exactly 1; in the schema's order, whatever order was typed
Quotas = Mapping[str, Shares]  # all `ATTRIBUTES`, then what is asked of `appearances`, to their values' shares

AGE_YEARS = {"very_young": (3, 10), "young": (10, 21), "adult": (21, 61), "old": (61, 90)}  # from, and below
ATTRIBUTES = {
    "age": tuple(AGE_YEARS),
    "sex": ("female", "male"),
    "skin_tone": ("very_light", "light", "intermediate", "tan", "brown", "dark"),
    "beard": ("no", "yes"),
}
# What `variants` can change, with the code of the first value of each.
VARIED = {
    **{"skin_tone": 10, "age": 20, "weather": 30, "time": 40},
    **{"clothing": 50, "high_visibility": 60, "clothing_color": 65, "holding": 70, "aid": 80, "activity": 90},
}
# Of a camera; none moves a label.
UNCOMPRESSED = 100  # the JPEG quality that stands for no compression at all
IMAGING_KEYS = (
    *("exposure", "bloom", "blur", "motion_blur", "noise", "jpeg_quality"),
    *("contrast", "saturation", "color_cast", "veil", "sharpening", "windscreen", "shutter_ms"),
)
ZONES = ("pavement", "kerb", "crossing", "road", "between_cars")  # that a street has without being asked
SYNTHETIC = "synthetic"  # the source of the frames that pedspec makes
DENSE_EXPORTS = ("depth", "semantic")
# A LiDAR's keys that change what its beams report, and not where they point, to their fields.
RESPONSE_KEYS = {
    "noise": "noise_m",
    "dropout": "dropout",
    "divergence": "divergence_deg",
    "ring_noise": "ring_noise",
    **{f"intensity_{key}": f"intensity_{key}" for key in ("gain", "speckle", "fading", "floor")},
}
FADING_FROM_M = 18.0


@dataclass(frozen=True)
class BackendChoice:
    backend: str
    options: Mapping[str, Any]  # checked against the backend's schema, with its defaults


@dataclass(frozen=True)
class Mount:
    """Where a sensor sits on the vehicle. ISO 8855: yaw turns left, pitch tips down, roll leans right."""

    position_m: Vec3
    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    roll_deg: float = 0.0

    def is_nearly_level(self, heading_deg: float) -> bool:
        """And nearly faces that way. KITTI's own LiDAR is 0.85° off, so its toolkits bear that much."""
        return math.hypot(self.yaw_deg - heading_deg, self.pitch_deg, self.roll_deg) <= 0.9


@dataclass(frozen=True)
class Camera:
    """As in OpenCV, whose lens models these are, the centre of the top left pixel is (0, 0)."""

    name: str
    mount: Mount
    size_px: tuple[int, int]  # width, height
    focal_px: tuple[float, float]
    center_px: tuple[float, float]
    noise: Drawn = 1.0  # 0 is a clean picture, 1 a usual automotive sensor
    lens: Lens = "pinhole"
    distortion: tuple[float, ...] = ()  # pinhole: k1, k2, p1, p2, k3, k4, k5, k6; fisheye: k1 to k4. The rest are 0
    exposure: Drawn = 0.0  # stops brighter than the light of the frame asks for
    bloom: Drawn = 1.0  # 0 is a lens that scatters nothing, 1 a usual one
    blur: Drawn = 0.5  # the lens's standard deviation, in pixels
    motion_blur: Drawn = 0.0  # the length of the smear, in pixels
    jpeg_quality: Drawn = UNCOMPRESSED
    contrast: Drawn = 1.0  # multiplies the slope of the tone curve
    saturation: Drawn = 1.0
    color_cast: Drawn = 0.0  # stops by which the white balance errs
    veil: Drawn = 0.0  # the stray light of a windscreen, as a share of middle grey
    sharpening: Drawn = 0.0  # how much of the fine detail the camera adds again
    windscreen: Drawn = 0.0  # how much the glass in front of it shows: 0 is none, 1 a dashcam's
    shutter_ms: Drawn = 0.0  # its longest exposure
    readout_s: float = 0.0  # of a rolling shutter, from the top row to the bottom. The middle row has the frame's time

    @property
    def distorted(self) -> bool:
        """Whether it bends straight lines, so that no matrix describes it."""
        return self.lens == "fisheye" or any(self.distortion)


@dataclass(frozen=True)
class Lidar:
    """A spinning LiDAR."""

    name: str
    mount: Mount
    elevations_deg: tuple[float, ...]  # lowest ring first
    columns: int  # firings a turn
    range_m: tuple[float, float]
    noise_m: float  # standard deviation of the range
    dropout: float  # share of returns lost at random, besides those too faint to register
    azimuths_deg: tuple[float, ...] = ()  # how far left of its column each ring fires; none where all are 0
    beam_origin_m: float = 0.0  # how far up its axis the beams start, from the origin of its points
    azimuth_step_deg: float = 0.0  # what its encoder rounds a firing's angle to
    divergence_deg: float = 0.0  # a beam's width
    ring_noise: float = 0.0  # the share of the noise's variance that is the same all along a ring
    # An intensity is gain * echo * (1 + speckle) + its ring's offset - fading, and reads 0 under the floor.
    intensity_gain: float = 1.0
    intensity_speckle: float = 0.12
    intensity_offsets: tuple[float, ...] = ()  # by ring; none where all are 0
    intensity_fading: float = 0.0  # lost with each metre beyond `FADING_FROM_M`
    intensity_floor: float = 0.0
    turn_hz: float = 0.0  # 0 scans in an instant
    compensated: bool = True  # whether its points are moved to where they were at the frame's time

    def is_timed(self, in_clip: bool) -> bool:
        """Whether its points have their own times. A still's compensated scan is taken in an instant."""
        return bool(self.turn_hz) and (in_clip or not self.compensated)


@dataclass(frozen=True)
class Rig:
    cameras: tuple[Camera, ...]
    lidars: tuple[Lidar, ...]
    vehicle: VehicleSize | None = None  # where the spec gives its size
    springs: float = 1.0  # how much the vehicle sways on them, as a multiple of an ordinary car's

    @property
    def labelling(self) -> tuple[Camera | Lidar, ...]:
        """The sensors whose labels the quotas count. Everyone stands where at least one of them labels them."""
        return self.cameras or self.lidars[:1]

    @property
    def primary(self) -> Camera | Lidar:
        """The sensor that stands for the rig where there is room for only one."""
        return self.labelling[0]


@dataclass(frozen=True)
class LabelRules:
    box: Literal["visible", "amodal"] = "visible"
    min_height_px: int = 12
    min_visibility: float = 0.15
    min_points: int = 5  # returns that a person needs where the rig has no camera
    vehicles: bool = False
    points: bool = False  # whether each point of a scan gets a class and an instance
    box3d_size: Vec3 | None = None  # an adult's mean length, width and height, for loose 3D boxes; None is tight

    @property
    def classes(self) -> tuple[str, ...]:
        return CLASSES if self.vehicles else PERSON_CLASSES


@dataclass(frozen=True)
class Scenario:
    name: str  # unique in its split
    share: Fraction
    pedestrians: tuple[int, int]  # a frame, both ends included
    empty: Fraction
    distance_m: tuple[float, float]  # along the ground, from the rig's origin
    time: Shares
    weather: Shares
    quotas: Quotas | None  # None where it shares the split's count
    zones: Shares  # where people stand
    activities: Shares  # chances, where no quota assigns them
    grouped: Fraction  # the same, of having company
    street: Mapping[str, Any]  # rules by `schemas/street.json`, with its defaults
    origin: str = field(compare=False)  # "file:line:column" of its entry, for messages; no part of any key or output
    riders: tuple[int, int] = (0, 0)  # a frame, beside its pedestrians
    street_lamps: Fraction = Fraction(1)  # the chance that they are on after dark
    high_beams: Fraction = Fraction(0)  # the same, of the rig's
    cases: tuple[Case, ...] = ()  # of its encounter, which its clips take in turn
    group_quota_at: Location | None = field(default=None, compare=False)  # the one that holds here, for messages
    encounter_at: Location | None = field(default=None, compare=False)  # for messages

    @property
    def people_per_frame(self) -> Fraction:
        """What it adds to the mean head count of its split."""
        return self.share * (1 - self.empty) * sum(self.pedestrians) / 2


@dataclass(frozen=True)
class Change:
    """What sets one copy of a frame apart."""

    attribute: str  # one of `VARIED`
    value: str
    code: int  # two digits, which start the copy's number

    @property
    def of_people(self) -> bool:
        return self.attribute not in ("weather", "time")

    @property
    def moves_people(self) -> bool:
        """Whether they take other room than they did, and so may no longer fit where they stood."""
        return self.attribute in ("age", "sex", "holding", "aid", "activity")


@dataclass(frozen=True)
class Clips:
    length: int  # frames
    rate_hz: float
    speed_m_s: tuple[float, float]  # the range of the rig's cruising speed


@dataclass(frozen=True)
class Insertion:
    """What a split adds to the frames of one real source."""

    source: str
    scenario: Scenario  # who is added. The frames give the street, the time and the weather
    objects: tuple[int, int]  # unlabelled things in a frame, both ends included
    repeat: int  # how often each frame is used


def insertion_name(source: str) -> str:
    """Of the count that a source's inserted people have to themselves. No scenario's name has a space."""
    return f"inserted in {source}"


@dataclass(frozen=True)
class Split:
    name: str
    frames: int  # synthetic ones
    quotas: Quotas
    scenarios: tuple[Scenario, ...]
    real: Mapping[str, int | None] = field(default_factory=dict)  # frames by source; None takes all that there are
    part: str | None = None  # of the sources' own splits, the one to draw from, where this split's name does not say
    clips: Clips | None = None
    changes: tuple[Change, ...] = ()  # each adds a copy of every synthetic frame that it would alter
    insertions: tuple[Insertion, ...] = ()


@dataclass(frozen=True)
class RealSource:
    """A dataset that `mix` can draw from."""

    name: str
    format: str
    path: str | None  # absolute
    unset: str  # why there is no path
    classes: Mapping[str, str]  # to a class of ours, "rider", "ignore" or "drop", over the defaults
    pedestrians: bool | None  # keep only the frames with, or without, any
    conditions: Mapping[str, tuple[str, ...]]  # keep only the frames with one of these, by "time" and "weather"
    sensors: tuple[str, ...]  # the kinds to take: "camera", "lidar"
    official: bool  # whether its own split holds
    shares: Shares  # of a new split by drive; empty where the counts decide
    seed: int
    box: str | None  # what its 2D boxes cover; None if it has both kinds
    licence: str
    commercial: bool
    origin: str = field(compare=False)  # as in `Scenario`
    independent: bool = False  # whether no two frames are of one drive, unless its files say so
    wanted: tuple[str, ...] = PERSON_CLASSES  # the classes to read
    absent: tuple[str, ...] = ()  # the classes that it has no labels for because its frames show none
    inserts: bool = False  # whether it has `insert`, which not every split follows


@dataclass(frozen=True)
class FittedTo:
    """The frames of a source without a split that `fit` read."""

    frames: tuple[str, ...]  # fingerprints of a few, by which the source is known
    seed: int
    share: float  # of its groups in that seed's order, from the end that training draws from


@dataclass(frozen=True)
class Asset:
    """One of the user's own files. The fields that have defaults are the keys of `schemas/asset.json`."""

    name: str
    kind: str
    path: str  # absolute
    unset: str  # why the path could not be expanded; empty if it could
    scale: float
    share: Fraction | None  # None for an equal part of what the others leave
    licence: str
    commercial: bool
    origin: str = field(compare=False)  # as in `Scenario`
    up: str = "y"
    turn: float = 0.0
    plain: bool = False
    label: str = "car"
    at: str = "kerb"
    count: tuple[int, int] = (1, 3)
    time: str | None = None
    weather: str | None = None
    activity: str | None = None
    frames: tuple[int, int] | None = None
    sex: str | None = None
    look: tuple[tuple[str, str], ...] = ()
    bones: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Spec:
    name: str
    seed: int
    splits: tuple[Split, ...]
    identities: int  # in each split's pool, before it grows
    textures: BackendChoice
    rig: Rig
    render: BackendChoice
    image_format: Literal["png", "jpeg"]
    labels: LabelRules
    exports: tuple[str, ...]
    resolved: Mapping[str, Any]  # the same as plain YAML values, needing no other file; it loads to an equal Spec
    sources: tuple[RealSource, ...] = ()
    fitted_to: tuple[FittedTo, ...] = ()
    assets: tuple[Asset, ...] = ()
    faces: int | None = None  # shared by a split's people of one skin tone and beard; None gives each their own
    calibrations: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # each file's name and SHA-256

    @property
    def pose_tables(self) -> list[tuple[str, str]]:
        """Each file's name and SHA-256."""
        cases = (case for split in self.splits for scenario in split.scenarios for case in scenario.cases)
        return sorted({(table.file, table.sha256) for case in cases if (table := case.encounter.table)})

    @property
    def dense_cameras(self) -> tuple[Camera, ...]:
        """Those for which depth and semantic images are made."""
        return self.rig.cameras if set(DENSE_EXPORTS) & set(self.exports) else ()


WORN = ("clothes", "shoes", "hair", "eyebrows", "eyelashes", "eyes")

STANDARD_SPLITS = ("train", "val", "test")
