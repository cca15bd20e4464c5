"""Five pedestrians from the one base body: the paper's Figure 4."""

from collections.abc import Mapping, Sequence
from itertools import product

from pedspec.errors import InputError
from pedspec.model.arrays import Image
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.model.spec import AGE_YEARS, ATTRIBUTES
from pedspec.people.gait import draw_pose
from pedspec.streams import stream
from pedspec_stylegan2.sample.portraits import PortraitRenderer, body_camera, head_camera
from pedspec_stylegan2.sample.sheet import sheet

COUNT = 5
_WIDTH_PX, _HEIGHT_PX = 280, 560


def varied_people(wanted: Mapping[str, str], seed: int) -> list[Identity]:
    """People with the `wanted` attributes, and as unlike one another as can be in the rest."""
    for attribute, value in wanted.items():
        if value not in ATTRIBUTES[attribute]:
            raise InputError(f"{attribute} is {value!r}: choose from {', '.join(ATTRIBUTES[attribute])}")
    rng = stream(seed, "sample cast")
    every = [dict(zip(ATTRIBUTES, values, strict=True)) for values in product(*ATTRIBUTES.values())]
    kinds = [
        kind
        for kind in map(every.__getitem__, rng.permutation(len(every)))
        if wanted.items() <= kind.items()
        and (kind["beard"] == "no" or (kind["sex"] == "male" and kind["age"] in ("adult", "old")))
    ]
    if not kinds:
        raise InputError(f"nobody has {', '.join(map(' '.join, wanted.items()))}: only grown men have beards")
    chosen: list[dict[str, str]] = []
    people = []
    for number in range(1, COUNT + 1):
        chosen.append(min(kinds, key=lambda kind: sum(len(kind.items() & other.items()) for other in chosen)))
        age, sex, skin_tone, beard = chosen[-1].values()
        own_seed, years = int(rng.integers(2**63)), float(rng.integers(*AGE_YEARS[age]))
        people.append(Identity(f"pedestrian-{number:04}", own_seed, age, years, sex, skin_tone, beard == "yes"))
    return people


def line_up(portraits: PortraitRenderer, people: Sequence[Identity], figures: Sequence[Figure]) -> Image:
    """Each one's head, over the whole of them walking."""
    heads, bodies = [], []
    for person, figure in zip(people, figures, strict=True):
        pose = draw_pose("walking", stream(person.seed, "sample pose"))
        traits = [str(int(person.age_years)), person.sex, person.skin_tone.replace("_", " "), *["beard"] * person.beard]
        heads.append((portraits.picture(figure, head_camera(figure, 20, 0, _WIDTH_PX)), ""))
        bodies.append((portraits.picture(figure, body_camera(30, (_WIDTH_PX, _HEIGHT_PX)), pose), ", ".join(traits)))
    return sheet([heads, bodies])
