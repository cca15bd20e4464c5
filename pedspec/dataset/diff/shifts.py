"""How a dataset's pedestrians are spread over age, distance, size and visibility."""

import itertools
from array import array
from collections import Counter

import numpy as np

from pedspec.dataset.diff.model import Band, Shift
from pedspec.dataset.diff.records import Labels
from pedspec.model.spec import AGE_YEARS

# The unit of each measure, and the edges between its bands. The heights of 25 and 40 pixels are KITTI's limits.
_MEASURES = {"distance": ("m", (10, 20, 30, 50)), "size": ("px", (25, 40, 80, 160)), "visibility": ("%", (40, 60, 80))}


class Distributions:
    """Age and distance count each person once. Size, the box's height, and visibility count each labelled box."""

    def __init__(self) -> None:
        self.ages: Counter[str] = Counter()
        self.values = {measure: array("f") for measure in _MEASURES}

    def add(self, labels: Labels) -> None:
        distances, sizes, visibilities = self.values.values()
        for person in labels.people:
            if person.identity:
                self.ages[person.identity.age] += 1
            if person.distance_m is not None:
                distances.append(person.distance_m)
            for seen in person.sightings.values():
                if not seen.ignore:
                    sizes.append(seen.box[3] - seen.box[1])
                    if seen.visibility is not None:
                        visibilities.append(seen.visibility * 100)


def shifts(shared: Distributions, before: Distributions, after: Distributions) -> list[Shift]:
    """`shared` holds the frames whose labels are the same on both sides."""
    ages = [Band(age, *(shared.ages[age] + side.ages[age] for side in (before, after))) for age in AGE_YEARS]
    found = [Shift("age", "", ages)]
    for measure, (unit, edges) in _MEASURES.items():
        sides = [np.concatenate([shared.values[measure], side.values[measure]]) for side in (before, after)]
        names = [f"under {edges[0]}", *(f"{a} to {b}" for a, b in itertools.pairwise(edges)), f"from {edges[-1]}"]
        counts = [np.bincount(np.digitize(values, edges), minlength=len(names)).tolist() for values in sides]
        medians = [round(float(np.median(values)), 2) if len(values) else None for values in sides]
        found.append(Shift(measure, unit, [Band(*band) for band in zip(names, *counts, strict=True)], *medians))
    return [shift for shift in found if any(band.before or band.after for band in shift.bands)]
