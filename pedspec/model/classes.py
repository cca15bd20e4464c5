"""The classes that a label can have, and the kinds of region in which a detection is not a plain mistake."""

from dataclasses import dataclass

PEDESTRIAN = "pedestrian"
# Formats number the classes in this order, so new ones go at the end.
CLASSES = (PEDESTRIAN, "car", "van", "bus", "truck", "cyclist", "motorcyclist", "bicycle", "motorcycle")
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
    "sitting": RegionKind(PERSON_CLASSES, person=True),
    "rider": RegionKind((*PERSON_CLASSES, *RIDES.values()), person=True),  # of an unknown or unwanted class
    "vehicle": RegionKind(VEHICLE_CLASSES),  # of no class of ours, such as a tram, or many in one box
    "occupant": RegionKind(PERSON_CLASSES, person=True),  # of a vehicle, behind its glass
    # Distractors excuse nothing. They are labelled so that false positives can be told apart by what they fell on.
    "poster": RegionKind(()),
    "mannequin": RegionKind(()),
}
