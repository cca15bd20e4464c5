"""Quota cells, and the annotator's five labels that describe them."""

from typing import NamedTuple

import numpy as np

from pedspec.model.arrays import Bools
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS

# `young` includes the very young. Ages 10 to 20 alone lie between two boundaries, which no one hyperplane describes.
LABELS = ("male", "beardless", "old", "young", "very_young")
ATTRIBUTE_OF_LABEL = ("sex", "beard", "age", "age", "age")


def labels_of(age_years: float, male: bool, beard: bool) -> Bools:
    """The values of `LABELS`."""
    old, young = age_years >= AGE_YEARS["old"][0], age_years < AGE_YEARS["young"][1]
    return np.array([male, not beard, old, young, age_years < AGE_YEARS["very_young"][1]])


class Cell(NamedTuple):
    age: str
    sex: str
    beard: bool
    skin_tone: str

    @staticmethod
    def of(identity: Identity) -> "Cell":
        return Cell(identity.age, identity.sex, identity.beard, identity.skin_tone)

    @property
    def labels(self) -> Bools:
        return labels_of(AGE_YEARS[self.age][0], self.sex == "male", self.beard)

    def __str__(self) -> str:
        return f"age {self.age}, sex {self.sex}, beard {'yes' if self.beard else 'no'}, skin_tone {self.skin_tone}"
