"""What a source's classes become: pedestrians, ignore regions, or nothing."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pedspec.spec.tree import fold
from pedspec.words import listing, suggestion

_PEDESTRIANS = ("pedestrian", "pedestrians", "person", "persons")
_RIDERS = ("rider", "cyclist", "bicyclist", "motorcyclist", "motorbiker")
_OTHERS = ("person_sitting", "sitting_person", "other_person", "people", "person_group", "crowd", "DontCare", "ignore")
DEFAULTS = dict.fromkeys(_PEDESTRIANS, "pedestrian") | dict.fromkeys(map(fold, _RIDERS + _OTHERS), "ignore")


def _plain(name: str) -> str:
    """What the spellings of a class that was typed by hand have in common."""
    return fold(unicodedata.normalize("NFKC", name)).rstrip(".")


class ClassMap:
    """It counts what it is asked about, so that it can say what was left out and whether it fits at all."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._named = named
        self._own = {_plain(name): role for name, role in named.items()}
        self.roles: dict[str, str] = {}  # of the classes that the source declares or uses
        self.counts: dict[str, int] = defaultdict(int)
        self._numbers: set[str] = set()

    def declare(self, name: str, number: int | None = None, otherwise: str = "drop") -> str:
        """A class in the source's own list. Where classes have numbers, the spec may use those."""
        if number is not None:
            self._numbers.add(str(number))
        self.roles[name] = (
            self._own.get(_plain(name)) or self._own.get(str(number)) or DEFAULTS.get(_plain(name), otherwise)
        )
        return self.roles[name]

    def role(self, name: str, otherwise: str = "drop") -> str:
        """Of one label: "pedestrian", "ignore" or "drop"."""
        self.counts[name] += 1
        return self.roles.get(name) or self.declare(name, None, otherwise)

    def unless_crowd(self, name: str, crowd: bool) -> str:
        """A box around many pedestrians is of the class "crowd"."""
        return "crowd" if crowd and (self.roles.get(name) or self.declare(name)) == "pedestrian" else name

    def misfits(self, standard: Iterable[str]) -> Iterator[str]:
        """`standard` are the format's own classes: frames that hold only those may just have no pedestrian."""
        usual = {_plain(name): name for name in standard}
        known = usual | {_plain(name): name for name in self.roles}
        for name in self._named:
            if _plain(name) not in known and name not in self._numbers:
                yield f"`classes` names {name!r}, which is no class here. {suggestion(name, sorted(known.values()))}"
        possible = list(self.roles.values())
        if all(_plain(name) in usual for name in self.roles):
            possible += [self._own.get(name) or DEFAULTS.get(name, "drop") for name in usual]
        if self.roles and "pedestrian" not in possible:
            yield (
                f"the class map matches no pedestrian among {listing(sorted(self.roles)[:100], 'and')}. "
                "Say which class is one, as in `classes: {NAME: pedestrian}`."
            )
