"""How a dataset's labels are spread over class, age, distance, size and visibility."""

import itertools
from array import array
from collections import Counter

import numpy as np

from pedspec.dataset.diff.model import Band, Shift
from pedspec.dataset.diff.records import Labels
from pedspec.model.classes import CLASSES, PEDESTRIAN
from pedspec.model.spec import AGE_YEARS

# The unit of each measure, and the edges between its bands. The heights of 25 and 40 pixels are KITTI's limits.
_MEASURES = {"distance": ("m", (10, 20, 30, 50)), "size": ("px", (25, 40, 80, 160)), "visibility": ("%", (40, 60, 80))}


class Distributions:
    """Class, age and distance count each object once. Size, the box's height, and visibility count each box."""

    def __init__(self) -> None:
        self.classes: Counter[str] = Counter()
        self.ages: Counter[str] = Counter()  # of pedestrians
        self.values = {name: {measure: array("f") for measure in _MEASURES} for name in CLASSES}

    def add(self, labels: Labels) -> None:
        for one in labels.objects:
            if one.category not in self.values:
                continue  # its record was edited by hand
            distances, sizes, visibilities = self.values[one.category].values()
            self.classes[one.category] += 1
            if one.identity and one.category == PEDESTRIAN:
                self.ages[one.identity.age] += 1
            if one.distance_m is not None:
                distances.append(one.distance_m)
            for seen in one.sightings.values():
                if not seen.ignore:
                    sizes.append(seen.box[3] - seen.box[1])
                    if seen.visibility is not None:
                        visibilities.append(seen.visibility * 100)


def shifts(shared: Distributions, before: Distributions, after: Distributions) -> list[Shift]:
    """`shared` holds the frames whose labels are the same on both sides. A measure's name alone is the pedestrians'."""
    classes = [Band(name, *(shared.classes[name] + side.classes[name] for side in (before, after))) for name in CLASSES]
    ages = [Band(age, *(shared.ages[age] + side.ages[age] for side in (before, after))) for age in AGE_YEARS]
    several = any(band.before or band.after for band in classes if band.name != PEDESTRIAN)
    found = [Shift("class", "", classes * several), Shift("age", "", ages)]
    for category, (measure, (unit, edges)) in itertools.product(CLASSES, _MEASURES.items()):
        sides = [
            np.concatenate([each.values[category][measure] for each in (shared, side)]) for side in (before, after)
        ]
        names = [f"under {edges[0]}", *(f"{a} to {b}" for a, b in itertools.pairwise(edges)), f"from {edges[-1]}"]
        counts = [np.bincount(np.digitize(values, edges), minlength=len(names)).tolist() for values in sides]
        medians = [round(float(np.median(values)), 2) if len(values) else None for values in sides]
        bands = [Band(*band) for band in zip(names, *counts, strict=True)]
        found.append(Shift(measure if category == PEDESTRIAN else f"{category} {measure}", unit, bands, *medians))
    return [shift for shift in found if any(band.before or band.after for band in shift.bands)]
