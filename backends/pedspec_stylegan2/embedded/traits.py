"""The painter's traits as a latent space."""

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata

from pedspec.model.arrays import Floats, Image, Ints
from pedspec.model.spec import AGE_YEARS
from pedspec_painted.painter import paint
from pedspec_painted.population import balanced_identity
from pedspec_painted.traits import TRAIT_NAMES, Traits, draw_traits

_PEOPLE = 9600
_AGES = len(AGE_YEARS)
_GROWN = list(AGE_YEARS).index("adult")
CHOICES = 4  # the coordinates of z that choose age, sex, beard and skin tone


def _kind(age: Ints, male: Ints, beard: Ints) -> Ints:
    return 3 * age + male + beard


def _terms(kind: Ints, through_age: Floats, tone_rank: Floats) -> Floats:
    """What the mean of the traits is linear in."""
    kinds = np.eye(3 * _AGES)[kind]
    return np.hstack([kinds, kinds * through_age[:, None], np.polynomial.chebyshev.chebvander(2 * tone_rank - 1, 6)])


class TraitSpace:
    """The traits over a balanced population, each scaled to a mean of 0 and a spread of 1."""

    def __init__(self) -> None:
        identities = [balanced_identity(0, index) for index in range(_PEOPLE)]
        traits = np.stack([draw_traits(identity).vector() for identity in identities])
        self._low, self._high, self._mean, self._spread = traits.min(0), traits.max(0), traits.mean(0), traits.std(0)
        self.people: Floats = (traits - self._mean) / self._spread  # (people, traits)

        kind = _kind(*np.array([(list(AGE_YEARS).index(i.age), i.sex == "male", i.beard) for i in identities]).T)
        through_age = np.array([np.interp(i.age_years, AGE_YEARS[i.age], (0, 1)) for i in identities])
        lightness, yellowness = (traits[:, TRAIT_NAMES.index(name)] for name in ("lightness", "yellowness"))
        terms = _terms(kind, through_age, rankdata((lightness - 50) / yellowness) / _PEOPLE)
        self._trend = np.linalg.lstsq(terms, self.people, rcond=None)[0]
        scatter = self.people - terms @ self._trend
        self._scatters = {}
        for value in np.unique(kind):
            variances, axes = np.linalg.eigh(np.cov(scatter[kind == value].T))
            self._scatters[value] = axes * np.sqrt(variances.clip(0)) @ axes.T

    def from_normal(self, z: Floats) -> Floats:
        """(N, traits) points spread like the people, for (N, z) standard normal draws."""
        age, through_age = np.divmod(np.minimum(ndtr(z[:, 0]), 1 - 1e-6) * _AGES, 1)
        male = z[:, 1] > 0
        kind = _kind(age.astype(int), male.astype(int), (male & (age >= _GROWN) & (z[:, 2] > 0)).astype(int))
        points = _terms(kind, through_age, ndtr(z[:, 3])) @ self._trend
        for value, scatter in self._scatters.items():
            points[kind == value] += z[kind == value, CHOICES : CHOICES + len(scatter)] @ scatter
        return points.astype(np.float32)

    def examples(self, count: int, rng: np.random.Generator) -> Floats:
        """People, and also the points between and beside them to which truncation and editing lead."""
        person, other, third = self.people[rng.integers(_PEOPLE, size=(3, count))]
        shift = rng.uniform(0, 0.5, (count, 1)) * (other - third)
        return (rng.uniform(0.7, 1.1, (count, 1)) * person + shift).astype(np.float32)

    def painted(self, point: Floats, size: int) -> Image:
        """With one grain for all: regression would average a random one away."""
        values = np.clip(self._mean + self._spread * point, self._low, self._high)
        return paint(Traits(**dict(zip(TRAIT_NAMES, values.tolist(), strict=True)), grain_seed=0), size)
