"""What a source's classes become: classes of ours, ignore regions, or nothing."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from pedspec.model.classes import CLASSES, PEDESTRIAN, PERSON_CLASSES, REGION_KINDS, RIDES, VEHICLE_CLASSES
from pedspec.spec.tree import fold
from pedspec.words import listing, suggestion

RIDER = "rider"  # a role: a person whose bike has a box of its own
OTHER_VEHICLE = "vehicle"  # a role: an ignore region for vehicles alone
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        PEDESTRIAN: r"pedestrians?|persons?|humans?|human\.pedestrian\.(adult|child|constructionworker|policeofficer)",
        "car": r"(vehicle\.)?(cars?|automobiles?|suvs?|taxis?|vansuv)",
        "van": r"(vehicle\.)?(mini)?vans?",
        "bus": r"(vehicle\.)?bus(s?es|\.rigid|\.bendy)?",
        "truck": r"(vehicle\.)?(trucks?|lorry|lorries)",
        "cyclist": r"(bi)?cyclists?",
        "motorcyclist": r"motorcyclists?|motorbikers?",
        "bicycle": r"(vehicle\.)?(bicycles?|bikes?)",
        "motorcycle": r"(vehicle\.)?(motorcycles?|motorbikes?|motor|mopeds?)",
        RIDER: r"riders?|bikers?",
        OTHER_VEHICLE: r"(other|utility|emergency|construction)?vehicles?|vehicle\..*|trams?|trains?|trailers?|misc"
        r"|caravan(transporter)?s?",
    }.items()
}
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
    if role := next((role for role, pattern in _ROLES.items() if pattern.fullmatch(plain)), None):
        return role
    return "ignore" if len(plain) < 50 and _IGNORED.fullmatch(plain) else otherwise


@lru_cache(maxsize=256)
def region_kind(name: str) -> str:
    """What an ignore region is of, from its class in a source."""
    name = name.lower()
    if any(word in name for word in ("rider", "cyclist", "biker")):
        return "rider"
    if name in REGION_KINDS:
        return name
    if "sitting" in name:
        return "sitting"
    return "person" if re.search(_PEOPLE, name) and "ignore" not in name else "region"


class ClassMap:
    """It counts what it is asked about, so that it can say what was left out and whether it fits at all."""

    def __init__(self, named: Mapping[str, str], wanted: Collection[str] = PERSON_CLASSES) -> None:
        """Vehicles that are not among the `wanted` classes are dropped."""
        self._named = named
        self._unwanted = set() if set(wanted) & set(VEHICLE_CLASSES) else {*VEHICLE_CLASSES, OTHER_VEHICLE}
        self._meanings: dict[str, str] = {}  # as `roles`, if every class were wanted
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
        meaning = self._meanings[name] = own or _default(_plain(name), otherwise)
        self.roles[name] = "drop" if meaning in self._unwanted else meaning
        if meaning == RIDER:
            self.keep_bikes()
        return self.roles[name]

    def keep_bikes(self) -> None:
        """Wanted or not, since they tell what each rider is on."""
        self._unwanted -= set(RIDES.values())
        self.roles |= {name: meaning for name, meaning in self._meanings.items() if meaning in RIDES.values()}

    def labelled(self, standard: Iterable[str]) -> set[str]:
        """Our classes that the source has labels for, given its format's `standard` ones.

        A source without a single vehicle was not labelled for them, whatever its list of classes says.
        """
        found = {self._own.get(plain) or _default(plain) for plain in map(_plain, standard)}
        found.update(self._meanings.values())
        if RIDER in found:
            found.update(rider for rider, bike in RIDES.items() if bike in found)
        if not any(self._meanings.get(name) in VEHICLE_CLASSES for name in self.counts):
            found.difference_update(VEHICLE_CLASSES)
        return found.intersection(CLASSES)

    def as_region(self, name: str) -> str:
        """The class of a box that is no single object, though it has the class of one."""
        role = self.roles.get(name) or self.declare(name, None, "ignore")
        if role not in (*CLASSES, RIDER):
            return name
        alias = "crowd" if role == PEDESTRIAN else f"{name} (crowd)"
        if role != PEDESTRIAN:
            self.roles[alias] = OTHER_VEHICLE if role in VEHICLE_CLASSES else "ignore"
        return alias

    def role(self, name: str, otherwise: str = "drop") -> str:
        """Of one label: a class of ours, `RIDER`, `OTHER_VEHICLE`, "ignore" or "drop"."""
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
        if ignore and role == "drop" and name not in self._chosen and self._meanings[name] == "drop":
            return name if _ROAD_OBJECT.search(name.lower().replace("_", " ")) else "ignore"
        return self.as_region(name)

    def misfits(self, standard: Iterable[str]) -> Iterator[str]:
        """`standard` are the format's own classes: frames that hold only those may just have no pedestrian."""
        usual = {_plain(name): name for name in standard}
        known = usual | {_plain(name): name for name in self.roles}
        for name in self._named:
            if _plain(name) not in known and name not in self._numbers:
                listed = listing(sorted(known.values())[:100], "and")
                hint = suggestion(name, sorted(known.values()))
                hint = f"{hint} " if hint.startswith("Did") else ""
                yield f"`classes` names {name!r}, which is no class here. {hint}Its classes are {listed}."
        possible = list(self.roles.values())
        if all(_plain(name) in usual for name in self.roles):
            possible += [self._own.get(name) or _default(name) for name in usual]
        chosen = any(self.roles[name] in CLASSES for name in self._chosen)
        if self.roles and PEDESTRIAN not in possible and not chosen:
            yield (
                f"the class map matches no pedestrian among {listing(sorted(self.roles)[:100], 'and')}. "
                "Say which class is one, as in `classes: {NAME: pedestrian}`."
            )
