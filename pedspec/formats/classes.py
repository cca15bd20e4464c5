"""What a source's classes become: pedestrians, ignore regions, or nothing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pedspec.spec.tree import fold
from pedspec.words import listing, suggestion

_PEDESTRIAN = re.compile(
    r"pedestrians?|persons?|humans?|human\.pedestrian\.(adult|child|constructionworker|policeofficer)"
)
# A name made of these words alone is of people who are not single pedestrians: "person (other)", "rider+vehicle-group".
# One with any other word, such as "pedestrian crossing" or "person head", is of something else.
_PEOPLE = "pedestrian|person|people|human|rider|(bi|motor|tri)?cyclist|motorbiker|crowd"
_QUALIFIERS = (
    "group|of|other|sitting|seated|lying|static|far|away|on|in|vehicle|(bi|motor)cycle|bike|partially|visible|occluded"
    "|like|fa|unsure|wheelchair|stroller|personalmobility|[^a-z]"
)
_IGNORED = re.compile(
    rf"(?=.*({_PEOPLE}))(({_PEOPLE}|{_QUALIFIERS})s?)+"
    rf"|({_PEOPLE})?(ignored?|don'?tcare|donotcare)({_PEOPLE}|region|area|zone|box)?s?"
)
_ROAD_OBJECT = re.compile(r"\b(car|van|truck|bus|tram|train|trailer|vehicle|\w*cycle|\w*bike|motor|traffic|sign)s?\b")


def _plain(name: str) -> str:
    """What the spellings of a class that was typed by hand have in common."""
    return fold(unicodedata.normalize("NFKC", name)).rstrip(".")


def _default(plain: str, otherwise: str = "drop") -> str:
    if _PEDESTRIAN.fullmatch(plain):
        return "pedestrian"
    return "ignore" if len(plain) < 50 and _IGNORED.fullmatch(plain) else otherwise


def region_kind(name: str) -> str:
    """What an ignore region is of, from its class in a source."""
    name = name.lower()
    if any(word in name for word in ("rider", "cyclist", "biker")):
        return "rider"
    return "sitting" if "sitting" in name else "crowd" if name == "crowd" else "region"


class ClassMap:
    """It counts what it is asked about, so that it can say what was left out and whether it fits at all."""

    def __init__(self, named: Mapping[str, str]) -> None:
        self._named = named
        self._own = {_plain(name): role for name, role in named.items()}
        self.roles: dict[str, str] = {}  # of the classes that the source declares or uses
        self.counts: dict[str, int] = defaultdict(int)
        self._numbers: set[str] = set()
        self._chosen: set[str] = set()  # the classes whose role the spec gives

    def declare(self, name: str, number: int | str | None = None, otherwise: str = "drop") -> str:
        """A class in the source's own list. Where classes have numbers, the spec may use those."""
        if number is not None:
            self._numbers.add(str(number))
        if own := self._own.get(_plain(name)) or self._own.get(str(number)):
            self._chosen.add(name)
        self.roles[name] = own or _default(_plain(name), otherwise)
        return self.roles[name]

    def role(self, name: str, otherwise: str = "drop") -> str:
        """Of one label: "pedestrian", "ignore" or "drop"."""
        self.counts[name] += 1
        return self.roles.get(name) or self.declare(name, None, otherwise)

    def drops(self, name: object) -> bool:
        """Whether a label of this class is left out, so that the rest of it need not make sense. It counts those."""
        if dropped := bool(name and isinstance(name, str) and (self.roles.get(name) or self.declare(name)) == "drop"):
            self.counts[str(name)] += 1
        return dropped

    def flagged(self, name: str, crowd: bool, ignore: bool = False) -> str:
        """The class of a label with flags. A box around many pedestrians is a "crowd".

        A box that is flagged to be ignored is so whatever its class is called, unless that says that it is no person.
        """
        if not (crowd or ignore):
            return name
        role = self.roles.get(name) or self.declare(name)
        if ignore and role == "drop" and name not in self._chosen:
            return name if _ROAD_OBJECT.search(name.lower().replace("_", " ")) else "ignore"
        return "crowd" if role == "pedestrian" else name

    def misfits(self, standard: Iterable[str]) -> Iterator[str]:
        """`standard` are the format's own classes: frames that hold only those may just have no pedestrian."""
        usual = {_plain(name): name for name in standard}
        known = usual | {_plain(name): name for name in self.roles}
        for name in self._named:
            if _plain(name) not in known and name not in self._numbers:
                yield f"`classes` names {name!r}, which is no class here. {suggestion(name, sorted(known.values()))}"
        possible = list(self.roles.values())
        if all(_plain(name) in usual for name in self.roles):
            possible += [self._own.get(name) or _default(name) for name in usual]
        if self.roles and "pedestrian" not in possible:
            yield (
                f"the class map matches no pedestrian among {listing(sorted(self.roles)[:100], 'and')}. "
                "Say which class is one, as in `classes: {NAME: pedestrian}`."
            )
