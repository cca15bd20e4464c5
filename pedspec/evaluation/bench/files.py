"""Benchmark files and presets, as one tree. `validate` imports this for every spec, so it stays light."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pedspec.backend.paths import user_path
from pedspec.model.location import Location
from pedspec.spec import limits
from pedspec.spec.diagnostics import Problems, SpecError
from pedspec.spec.layers import Layers, expand_path, merge, preset_path, presets
from pedspec.spec.tree import Node, fold, read_file
from pedspec.words import suggestion

_OWN_KEYS = ("benchmark", "rows", "tests", "detector")
_ABOVE_EVERY_LAYER = 1 << 20  # more than there can be files and overrides


def locate(name: str | os.PathLike[str]) -> Path:
    """A file of that name, or else the preset."""
    own = os.path.isfile(user_path(name))  # noqa: PTH113 (Path's raises for a name that is too long)
    return (None if own else preset_path("benchmark", os.fspath(name))) or user_path(name)


def is_benchmark(name: str | os.PathLike[str], read: dict[tuple[Path, int], Node] | None = None) -> bool:
    """Whether it, or a file that it extends, has a benchmark's keys. What cannot be read is left to `load_spec`.

    Sound files are put in `read`, for `Layers` to take.
    """
    path, problems = locate(name), Problems()
    try:
        for layer in range(0, -limits.LAYERS, -1):
            if not path.is_file():  # a pipe can be read only once
                break
            root = read_file(path, layer, problems)
            if read is not None and not problems:
                read[path, layer] = root
            if root.get("pedspec"):
                break
            if any(map(root.get, _OWN_KEYS)):
                return True
            if not ((link := root.get("extends")) and isinstance(link.value, str)):
                break
            path = _base_path(link.value, link.where, problems)
    except (OSError, SpecError):
        pass
    return False


class BenchmarkLayers(Layers):
    def __init__(self, problems: Problems, read: Mapping[tuple[Path, int], Node] | None = None) -> None:
        super().__init__(problems, read)
        self.test_names: set[str] = set()  # folded; of every layer, also those that a higher one removes

    def benchmark(self, path: Path, overrides: Sequence[str]) -> Node:
        root = self._with_data(self._benchmark_file(path, None, ()))
        for layer, override in enumerate(overrides, 1):
            root = self._with_data(self._with_specs(self._overridden(root, override, layer), ()))
        return root

    def spec_of(self, data: Node, own: Node | None, split: Callable[[Node], Node]) -> Node:
        """`data` with a row's or a test set's own laid over it. `split` makes its `splits` from those it has."""
        root = self._with_defaults(merge(data, _raised(own)) if own and own.value is not None else data)
        return self._with_files(root.with_entry("splits", split(root.get("splits") or Node({}, root.where))))

    def _with_data(self, root: Node) -> Node:
        return root.with_entry("data", self._with_defaults(root.get("data") or Node({}, root.where)))

    def _benchmark_file(self, path: Path, named_at: Location | None, chain: tuple[Path, ...]) -> Node:
        root = self._with_specs(self._read(path, named_at, chain), (*chain, path))
        if (link := root.get("extends")) is None:
            return root
        if not isinstance(link.value, str):
            raise self.problems.fatal(link.where, "extends takes a preset's name, or the path of one benchmark")
        below = _base_path(link.value, link.where, self.problems)
        if not (below.suffix or os.path.isfile(below)):  # noqa: PTH113
            hint = suggestion(link.value, presets("benchmark"))
            raise self.problems.fatal(link.where, f"unknown benchmark {link.value!r}", hint)
        base = self._benchmark_file(below, link.where, (*chain, path))
        if base.get("pedspec"):
            raise self.problems.fatal(link.where, f"{link.value} is a spec", f"Write `data: {link.value}`.")
        if (detector := root.get("detector")) and replaces(base.get("detector"), detector):
            base = base.without("detector")
        return merge(base, root.without("extends"))

    def _with_specs(self, root: Node, chain: tuple[Path, ...]) -> Node:
        """Every `data` laid over the spec file that it names."""

        def with_spec(parent: Node) -> Node:
            if (data := parent.get("data")) is None or data.value is None:
                return parent
            if isinstance(data.value, list):
                raise self.problems.fatal(data.where, "data takes a spec's keys, or the path of one spec")
            keys = data.with_entry("extends", data) if isinstance(data.value, str) else data
            return parent.with_entry("data", self._over_base(keys, chain))

        self.test_names |= (root.get("tests") or Node({}, root.where)).entries.keys()
        for group in ("rows", "tests"):
            if (members := root.get(group)) and members.entries:
                entries = {name: with_spec(member) for name, member in members.entries.items()}
                root = root.with_entry(group, replace(members, value=entries))
        return with_spec(root)


def replaces(lower: Node | None, upper: Node) -> bool:
    """Whether `upper` names another detector backend, to which the options of `lower` mean nothing."""
    old, new = lower and lower.get("backend"), upper.get("backend")
    return bool(old and new and fold(str(old.value)) != fold(str(new.value)))


def _base_path(text: str, where: Location, problems: Problems) -> Path:
    return preset_path("benchmark", text) or expand_path(text, where, problems)


def _raised(node: Node) -> Node:
    """Shares that give out all 100% hold against those of lower layers, and a row is above the file that it is in."""
    value = node.value
    if isinstance(value, dict):
        value = {name: _raised(child) for name, child in value.items()}
    elif isinstance(value, list):
        value = list(map(_raised, value))
    return replace(node, value=value, layer=node.layer + _ABOVE_EVERY_LAYER)
