"""The classes that a label can have, and the kinds of region in which a detection is not a plain mistake."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

PEDESTRIAN = "pedestrian"


class Names(NamedTuple):
    """What each format calls a class. COCO and YOLO use our own names."""

    supercategory: str  # COCO's
    kitti: str
    bdd100k: str  # of a rider, the person alone
    nuscenes: str
    semantic: str


# COCO numbers the classes from 1 in this order, and YOLO from 0, so new ones go at the end.
NAMES = {
    PEDESTRIAN: Names("person", "Pedestrian", "pedestrian", "human.pedestrian.adult", "pedestrian"),
    "car": Names("vehicle", "Car", "car", "vehicle.car", "vehicle"),
    "van": Names("vehicle", "Van", "car", "vehicle.car", "vehicle"),
    "bus": Names("vehicle", "Misc", "bus", "vehicle.bus.rigid", "vehicle"),
    "truck": Names("vehicle", "Truck", "truck", "vehicle.truck", "vehicle"),
    "cyclist": Names("rider", "Cyclist", "rider", "vehicle.bicycle", "rider"),
    "motorcyclist": Names("rider", "Misc", "rider", "vehicle.motorcycle", "rider"),
    "bicycle": Names("vehicle", "Misc", "bicycle", "vehicle.bicycle", "cycle"),
    "motorcycle": Names("vehicle", "Misc", "motorcycle", "vehicle.motorcycle", "cycle"),
}
CLASSES = tuple(NAMES)
BROADER = {"van": "car"}  # what a dataset without the class calls its members
RIDES = {"cyclist": "bicycle", "motorcyclist": "motorcycle"}  # a rider's label holds the person and what they ride
RIDER_CLASSES = tuple(RIDES)
PERSON_CLASSES = (PEDESTRIAN, *RIDER_CLASSES)
VEHICLE_CLASSES = tuple(name for name in CLASSES if name not in PERSON_CLASSES)  # a bicycle here has no rider


@dataclass(frozen=True)
class RegionKind:
    excuses: tuple[str, ...]  # the classes whose detections in it are neither right nor wrong
    person: bool = False  # whether a living person is known to be in it


REGION_KINDS = {
    "region": RegionKind(CLASSES),  # a patch that was not labelled
    "crowd": RegionKind(PERSON_CLASSES, person=True),
    "person": RegionKind(PERSON_CLASSES, person=True),  # who is no ordinary pedestrian, in the source's view
    "sitting": RegionKind(PERSON_CLASSES, person=True),
    "rider": RegionKind((*PERSON_CLASSES, *RIDES.values()), person=True),  # of an unknown or unwanted class
    "vehicle": RegionKind(VEHICLE_CLASSES),  # of no class of ours, such as a tram, or many in one box
    "occupant": RegionKind(PERSON_CLASSES, person=True),  # of a vehicle, behind its glass
    # Distractors excuse nothing. They are labelled so that false positives can be told apart by what they fell on.
    "poster": RegionKind(()),
    "mannequin": RegionKind(()),
}


@cache
def region_kinds_for(*categories: str) -> set[str]:
    """All but those that excuse only other classes."""
    return {name for name, kind in REGION_KINDS.items() if not kind.excuses or set(kind.excuses) & set(categories)}
