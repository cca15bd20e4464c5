"""A calibration file's text and values, with a message at the right line for whatever is wrong in it."""

import hashlib
import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from xml.parsers import expat

from pedspec.spec.diagnostics import Diagnostic, Location, Problems, Source, SpecError
from pedspec.spec.tree import Node, fold, read_source, read_text

# What OpenCV adds to YAML; JSON's escaped emoji; and A2D2's unused `view_`, which a tree takes for a second `view`.
_NOT_YAML = re.compile(r"%YAML:1\.\d|!!opencv-[\w-]+|(?<!\\)\\u[dD][89a-fA-F]\w\w|(?<=\"view)_(?=\")")


@dataclass(frozen=True)
class CalibrationFile:
    source: Source

    @classmethod
    def open(cls, path: Path, named_at: Location | None = None) -> Self:
        """`named_at` is the place in a spec that asked for it."""
        source = read_source(path, Problems(), named_at)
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
    raise wrong(parent.key_where or parent.where, f"`{keys[0]}` is missing here", "Is the file cut short?")


def number(node: Node) -> float:
    try:
        value = float(node.value) if isinstance(node.value, str) else math.nan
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
