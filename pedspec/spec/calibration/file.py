"""A calibration file's text and values, with a message at the right line for whatever is wrong in it."""

import hashlib
import math
import re
import struct
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar
from xml.parsers import expat

from pedspec.model.location import Location, Source
from pedspec.spec.calibration.npz import small_arrays
from pedspec.spec.diagnostics import Diagnostic, Problems, SpecError
from pedspec.spec.tree import Node, fold, read_source, read_text
from pedspec.words import listing

T = TypeVar("T")

# What OpenCV and Python add to YAML; JSON's escaped emoji; and A2D2's unused `view_`, which would be a second `view`.
_NOT_YAML = re.compile(r"%YAML[: ]1\.\d|!!opencv-[\w-]+|!!python/tuple|(?<!\\)\\u[dD][89a-fA-F]\w\w|(?<=\"view)_(?=\")")
_SAVEZ = 'Save it with `numpy.savez("camera.npz", mtx=mtx, dist=dist, size=(width, height))`.'
# Binary calibrations that are not read, by their first bytes.
_UNREAD = {
    rb"\x80[\x02-\x05]": ("this is a Python pickle, which could run code when it is read", _SAVEZ),
    rb"\x93NUMPY": ("this is one NumPy array, and a camera needs two", _SAVEZ),
    rb"\xee\xff": ("this is the binary correction of a Hesai LiDAR that does not spin", "pedspec's LiDARs all spin."),
}


@dataclass(frozen=True)
class CalibrationFile:
    source: Source

    @classmethod
    def open(cls, path: Path, named_at: Location | None = None) -> Self:
        """`named_at` is the place in a spec that asked for it."""
        start, head = Location(Source(str(path))), b""
        with suppress(OSError), path.open("rb") as file:  # `read_source` says why it cannot be read
            head = file.read(6)
        for magic, (message, hint) in _UNREAD.items():
            if re.match(magic, head):
                raise wrong(start, message, hint)
        source = _npz_as_yaml(path, start) if head.startswith(b"PK\3\4") else read_source(path, Problems(), named_at)
        return cls(replace(source, sha256=hashlib.sha256(path.read_bytes()).hexdigest()))

    @cached_property
    def text(self) -> str:
        return "\n".join(self.source.lines)

    @cached_property
    def root(self) -> Node:
        """The values of a YAML or JSON file, or of OpenCV's XML."""
        if self.text.lstrip().startswith("<"):
            return _read_xml(self.text, self.source)
        problems = Problems()
        text = _NOT_YAML.sub(lambda found: "~" if found[0] == "_" else " " * len(found[0]), self.text)
        root = read_text(text, self.source, 0, problems)
        if problems:
            raise SpecError(problems)
        return root


def _npz_as_yaml(path: Path, start: Location) -> Source:
    """A line for each array, so that a message can quote it."""
    try:
        arrays = small_arrays(path)
    except (zipfile.BadZipFile, zlib.error, struct.error, ValueError, SyntaxError, LookupError, RuntimeError) as error:
        raise wrong(start, f"this archive cannot be read ({error})", _SAVEZ) from None
    return replace(start.source, lines=[f"{name}: {values}" for name, values in arrays.items()])


def _read_xml(text: str, source: Source) -> Node:
    """An element holds either other elements or words."""
    parser = expat.ParserCreate()
    opened: list[tuple[Location, dict[str, Node], list[str]]] = [(Location(source), {}, [])]

    def start(name: str, _: object) -> None:
        opened.append((Location(source, parser.CurrentLineNumber, parser.CurrentColumnNumber + 2, len(name)), {}, []))

    def end(name: str) -> None:
        where, children, pieces = opened.pop()
        words = [Node(word, where) for word in "".join(pieces).split()]
        node = words[0] if len(words) == 1 else Node(children or words, where)
        opened[-1][1][fold(name)] = replace(node, key=name)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda piece: opened[-1][2].append(piece)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        where = Location(source, error.lineno, error.offset + 1)
        raise wrong(where, f"this is not valid XML: {expat.ErrorString(error.code)}") from None
    return next(iter(opened[0][1].values()))


def wrong(where: Location, message: str, hint: str = "") -> SpecError:
    return SpecError([Diagnostic(where, message, hint)])


def first(parent: Node, *keys: str) -> Node | None:
    """The value of whichever of these spellings is there."""
    return next(filter(None, map(parent.get, keys)), None)


def needed(parent: Node, *keys: str) -> Node:
    if found := first(parent, *keys):
        return found
    found_keys = [child.key for child in parent.entries.values()]
    hint = f"The keys here are {listing(found_keys[:20], 'and')}." if found_keys else ""
    raise wrong(parent.key_where or parent.where, f"`{keys[0]}` is missing here", hint)


def known(node: Node, kind: str, table: Mapping[str, T]) -> T:
    """What `table` has for the name in `node`."""
    for name, value in table.items():
        if fold(name) == fold(str(node.value)):
            return value
    named = repr(node.value) if isinstance(node.value, str) else "without a name"
    raise wrong(node.where, f"pedspec has no {kind} {named}", f"It has {listing(table, 'and')}.")


def number(node: Node) -> float:
    try:
        value = float(node.value.replace("\N{MINUS SIGN}", "-")) if isinstance(node.value, str) else math.nan
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        typed = f", not {node.value!r}" if isinstance(node.value, str) else ""
        raise wrong(node.where, f"a number belongs here{typed}", "Write numbers as 1000 and 1.5.")
    return value


def numbers(node: Node, count: int | None = None) -> list[float]:
    """A list, a list of rows, or a matrix as ROS and OpenCV write one, row after row."""
    values = [number(leaf) for leaf in _leaves(node.get("data") or node)]
    if count is not None and len(values) != count:
        raise wrong(node.key_where or node.where, f"{node.key} holds {len(values)} numbers, and must hold {count}")
    return values


def _leaves(node: Node) -> list[Node]:
    return [leaf for child in node.value for leaf in _leaves(child)] if isinstance(node.value, list) else [node]
