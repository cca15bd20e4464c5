"""YAML as a tree that remembers where each value was written.

Scalars stay as typed. The schema gives them their types later, so a name such as `no` or `1.10` is never damaged.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from pedspec.backend.paths import user_text
from pedspec.model.location import Location, Source
from pedspec.spec import limits
from pedspec.spec.diagnostics import Problems

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NULLS = ("", "~", "null", "Null", "NULL")


def fold(name: str) -> str:
    """What `very young`, `Very-Young` and `very_young` have in common."""
    return re.sub(r"[\s_-]", "", name.casefold())


@dataclass(frozen=True)
class Node:
    value: dict[str, Node] | list[Node] | str | None  # a mapping's keys are folded
    where: Location
    key: str = ""  # as typed, if it is a mapping's value
    key_where: Location | None = None
    layer: int = 0  # higher in a file that extends another, and higher still in `--set`
    whole: bool = False  # it replaces what a lower layer has here, where a mapping would merge
    replaced: Node | None = None  # the scenario file's shares that these stand in for

    @property
    def entries(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    def get(self, key: str) -> Node | None:
        return self.entries.get(fold(key))

    def with_entry(self, key: str, child: Node) -> Node:
        return replace(self, value={**self.entries, fold(key): replace(child, key=key)})

    def without(self, key: str) -> Node:
        return replace(self, value={name: child for name, child in self.entries.items() if name != fold(key)})


def from_plain(value: Any, where: Location, key: str = "") -> Node:
    """The tree of values that were not read from YAML, such as a schema's defaults."""
    if isinstance(value, Mapping):
        return Node({fold(name): from_plain(child, where, name) for name, child in value.items()}, where, key)
    if isinstance(value, list | tuple):
        return Node([from_plain(child, where) for child in value], where, key)
    return Node(None if value is None else str(value), where, key)


def read_source(path: Path, problems: Problems, named_at: Location | None = None) -> Source:
    """A text file's lines. `named_at` is the place in another file that asked for it."""
    start = Location(Source(str(path)))
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        if named_at is None:
            raise
        raise problems.fatal(
            named_at, f"cannot read {path}: {error.strerror}", "A path is relative to the file that holds it."
        ) from None
    if len(data) > limits.FILE_BYTES:
        raise problems.fatal(start, f"the file is over the limit of {limits.FILE_BYTES // 1024} KiB", "Is it a spec?")
    try:
        text = user_text(data)
    except UnicodeDecodeError as error:
        where = replace(start, line=data.count(b"\n", 0, error.start) + 1)
        raise problems.fatal(where, "the file is not UTF-8 text", "Save it as UTF-8.") from None
    text = text.replace("\xa0", " ")  # text pasted from a web page has no-break spaces, which YAML takes for letters
    return Source(str(path), re.split("\r\n|[\r\n\x85\u2028\u2029]", text), path.parent)


def read_file(path: Path, layer: int, problems: Problems, named_at: Location | None = None) -> Node:
    """The mapping in a YAML file."""
    source = read_source(path, problems, named_at)
    root = read_text("\n".join(source.lines), source, layer, problems)
    if not isinstance(root.value, dict):
        found = "is empty" if root.value is None else "does not hold `key: value` lines"
        hint = f"It is named at {named_at}." if named_at else "`pedspec init` writes a spec to start from."
        raise problems.fatal(root.where, f"the file {found}", hint)
    return root


def read_text(text: str, source: Source, layer: int, problems: Problems, indent: int = 0) -> Node:
    """`indent` is the number of columns that come before `text` in the source's line."""
    reader = _Reader(yaml.parse(text, LOADER), source, layer, problems, indent)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        where = reader.locate(error.problem_mark, error.problem_mark)
        if "\t" in "".join(source.lines[where.line - 1 : where.line]):
            hint = "YAML is indented with spaces, not tabs."
        elif error.context_mark and error.context:
            hint = f"This came up {error.context} that starts on line {error.context_mark.line + 1}."
        else:
            hint = "Check the indentation, and put quotes around text that holds a colon."
        raise problems.fatal(where, f"this is not valid YAML: {error.problem}", hint) from None
    except (yaml.YAMLError, UnicodeEncodeError):
        line = next((n for n, line in enumerate(source.lines, 1) if not "".join(line.split()).isprintable()), 1)
        raise problems.fatal(Location(source, line), "this line holds a control character", "Remove it.") from None


class _Reader:
    """Builds nodes from parser events, so that limits apply before anything is expanded or nested."""

    def __init__(self, events: Iterator[Any], source: Source, layer: int, problems: Problems, indent: int) -> None:
        self.events, self.source, self.layer, self.problems, self.indent = events, source, layer, problems, indent
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with the number of values in each, and its height
        self.values = 0
        self.deepest = 0

    def locate(self, start: Any, end: Any) -> Location:
        width = end.column - start.column if end.line == start.line else limits.FILE_BYTES
        return Location(self.source, start.line + 1, start.column + 1 + self.indent, width)

    def document(self) -> Node:
        root = Node(None, Location(self.source))
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (node := self.node(event, 0)).value is not None:
                if root.value is not None:
                    raise self.problems.fatal(node.where, "a second document starts here", "Keep one in a file.")
                root = node
        return root

    def count(self, values: int, depth: int, where: Location) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if self.values > limits.VALUES:
            raise self.problems.fatal(where, f"the file holds over {limits.VALUES:,} values, counting its aliases")
        if depth > limits.NESTING:
            raise self.problems.fatal(where, f"values are nested over {limits.NESTING} deep")

    def node(self, event: Any, depth: int) -> Node:
        where = self.locate(event.start_mark, event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.problems.fatal(where, f"*{event.anchor} does not refer to a finished value above it")
            node, values, height = self.anchors[event.anchor]
            self.count(values, depth + height, where)
            return node
        values_before, deepest_before, self.deepest = self.values, self.deepest, depth
        self.count(1, depth, where)
        if event.tag and not re.fullmatch(r"!|tag:yaml.org,2002:(str|int|float|bool|null|map|seq)", event.tag):
            raise self.problems.fatal(where, f"the tag {event.tag} means nothing in a spec", "Remove it.")
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if not event.style and event.value in _NULLS else event.value, where, layer=self.layer)
        else:
            children = []
            while not isinstance(last := next(self.events), yaml.CollectionEndEvent):
                children.append(self.node(last, depth + 1))
            value = self.mapping(children) if isinstance(event, yaml.MappingStartEvent) else children
            node = Node(value, self.locate(event.start_mark, last.end_mark), layer=self.layer)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - values_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return node

    def mapping(self, children: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key, child in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self.problems.add(key.where, "a key must be a name")
            elif first := entries.get(fold(key.value)):
                line = (first.key_where or first.where).line
                self.problems.add(key.where, f"duplicate key {key.value!r}", f"It is on line {line} too. Keep one.")
            else:
                entries[fold(key.value)] = replace(child, key=key.value, key_where=key.where)
        if merged := entries.pop("<<", None):
            for base in merged.value if isinstance(merged.value, list) else [merged]:
                if not isinstance(base.value, dict):
                    self.problems.add(base.where, "<< merges mappings, and this is not one")
                entries = base.entries | entries
        return entries
