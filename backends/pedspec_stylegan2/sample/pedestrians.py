"""Five pedestrians from the one base body: the paper's Figure 4."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from pedspec.errors import InputError
from pedspec.model.arrays import Image
from pedspec.model.figure import Figure
from pedspec.model.identity import Identity
from pedspec.model.spec import ATTRIBUTES
from pedspec.people.gait import draw_pose
from pedspec.planner.kinds import KINDS, kind_shares
from pedspec.planner.pool import identity
from pedspec.streams import stream
from pedspec_stylegan2.sample.sheet import sheet
from pedspec_stylegan2.sample.studio import Studio, body_camera, head_camera

COUNT = 5
_WIDTH_PX, _HEIGHT_PX = 280, 560


def cast(wanted: Mapping[str, str], seed: int) -> list[Identity]:
    """People with the `wanted` attributes, and as unlike one another as can be in the rest."""
    for attribute, value in wanted.items():
        if value not in ATTRIBUTES[attribute]:
            raise InputError(f"{attribute} is {value!r}: choose from {', '.join(ATTRIBUTES[attribute])}")
    # Under even quotas, every kind that the planner ever deals has a share.
    even = {name: dict.fromkeys(values, Fraction(1, len(values))) for name, values in ATTRIBUTES.items()}
    even["beard"] = {"no": Fraction(7, 8), "yes": Fraction(1, 8)}
    order = stream(seed, "sample cast").permutation(kind_shares(even).nonzero()[0]).tolist()
    kinds = [kind for kind in order if wanted.items() <= dict(zip(ATTRIBUTES, KINDS[kind], strict=True)).items()]
    if not kinds:
        raise InputError(f"nobody has {', '.join(map(' '.join, wanted.items()))}: only grown men have beards")
    chosen: list[int] = []

    def likeness(kind: int) -> int:
        return sum(a == b for other in chosen for a, b in zip(KINDS[kind], KINDS[other], strict=True))

    for _ in range(COUNT):
        chosen.append(min(kinds, key=likeness))
    return [identity(seed, "pedestrian", number, kind, number) for number, kind in enumerate(chosen, 1)]


def line_up(studio: Studio, people: Sequence[Identity], figures: Sequence[Figure]) -> Image:
    """Each one's head, over the whole of them walking."""
    heads, bodies = [], []
    for person, figure in zip(people, figures, strict=True):
        pose = draw_pose("walking", stream(person.seed, "sample pose"))
        traits = [str(int(person.age_years)), person.sex, person.skin_tone.replace("_", " "), *["beard"] * person.beard]
        heads.append((studio.picture(figure, head_camera(figure, 20, 0, _WIDTH_PX)), ""))
        bodies.append((studio.picture(figure, body_camera(30, (_WIDTH_PX, _HEIGHT_PX)), pose), ", ".join(traits)))
    return sheet([heads, bodies])
