"""From a benchmark file or preset to a Benchmark, or to every reason why there is none. No dataset is opened."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pedspec.backend import registry
from pedspec.evaluation.bench.files import BenchmarkLayers, locate, replaces
from pedspec.evaluation.bench.model import SENSORS, Benchmark, Row, TestSet, frame_count
from pedspec.model.location import Location
from pedspec.model.spec import BackendChoice, Spec
from pedspec.spec.conform import AlreadyReported, Conformer, Settings
from pedspec.spec.diagnostics import Problems, SpecError
from pedspec.spec.layers import merge
from pedspec.spec.load import build_spec, find_backend
from pedspec.spec.roles import split_role
from pedspec.spec.splits import frozen
from pedspec.spec.tree import Node, fold, from_plain
from pedspec.words import listing, suggestion

_SCHEMA = Path(__file__).with_name("schema.json")
_SPLIT_KEYS = ("frames", "mix", "from", "quotas", "scenarios")


def load_benchmark(name: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Benchmark:
    """Each override is `key.path=value`. A wrong benchmark raises `SpecError`."""
    return benchmark_from(BenchmarkLayers(Problems()), locate(name), overrides)


def benchmark_from(layers: BenchmarkLayers, path: Path, overrides: Sequence[str]) -> Benchmark:
    tree, problems = layers.benchmark(path, overrides), layers.problems
    if version := tree.get("pedspec"):
        hint = f"A benchmark starts with `benchmark: 1`, and can take this file as `data: {path.name}`."
        raise problems.fatal(version.key_where or version.where, "this is a dataset's spec, not a benchmark", hint)
    return _Builder(tree, path.parent, layers.test_names, problems).benchmark()


class _Builder:
    def __init__(self, tree: Node, folder: Path, test_names: set[str], problems: Problems) -> None:
        self.folder, self.test_names, self.problems = folder, test_names, problems
        rules = json.loads(_SCHEMA.read_bytes())
        self.conformer = Conformer(rules["$defs"], problems)
        self.conformer.readers["layer"] = lambda node, *_: node
        self.root: Settings = self.conformer.read(tree, rules, "the benchmark")
        self.rows: dict[str, Row] = {}

    def benchmark(self) -> Benchmark:
        root, tests = self.root, []
        if root.given("extends"):
            self.problems.add(root.where("extends"), "extends can only be written in a file")
        for name, entry in root.get("tests", {}).items():
            with suppress(AlreadyReported):
                # Its role decides which split of a source it draws from. Whatever its name, it is held out.
                spec = self._spec(name, "val" if split_role(name) == "val" else "test", entry, ())
                title, origin = entry.get("title", name), str(_named_at(entry))
                tests.append(TestSet(name, title, spec, origin, entry.get("min_height", 0)))
        for name, entry in root.get("rows", {}).items():
            with suppress(AlreadyReported):
                self.rows[name] = self._row(name, entry)
        rows = [replace(row, baseline=self._baseline(row)) for row in self.rows.values()]
        if self.problems:
            raise SpecError(self.problems)
        return Benchmark(root["name"], tuple(root["notes"]), tuple(root["seeds"]), tuple(rows), tuple(tests))

    def _row(self, name: str, entry: Settings) -> Row:
        start, sized, stepped = (self._above(name, entry, key) for key in ("start", "same_size_as", "same_steps_as"))
        detector = None
        with suppress(AlreadyReported):
            detector = self._detector(entry)
        exports = registry.find("detector", detector.backend).capabilities.get("exports", ()) if detector else ()
        spec = self._spec("train", "train", entry, exports, self._size(sized, entry) if sized else None)
        if detector is None:
            raise AlreadyReported
        row = Row(
            name=name,
            title=entry.get("title", name),
            spec=spec,
            detector=detector,
            baseline=self._named(entry["baseline"], "rows", entry.where("baseline")) if "baseline" in entry else None,
            start=start.name if start else None,
            same_size_as=sized.name if sized else None,
            same_steps_as=stepped.name if stepped else None,
            published=self._published(entry),
            origin=str(_named_at(entry)),
        )
        if spec.splits[0].frames and not (spec.rig.cameras if row.boxes == "2d" else spec.rig.lidars):
            message = f"the {detector.backend} backend learns from {SENSORS[row.boxes]}, and this row's rig makes none"
            self.problems.add(_named_at(entry), message, "Add the sensor to `data.rig`.")
        if start and start.detector.backend != detector.backend:
            message = f"the {detector.backend} backend cannot fine-tune the weights of {start.detector.backend}"
            self.problems.add(entry.where("start"), message)
        for each in (row, stepped) if stepped else ():
            if not {"steps", "epochs", "batch"} <= each.detector.options.keys():
                message = f"the {each.detector.backend} backend cannot count its steps"
                self.problems.add(entry.where("same_steps_as"), message, "That takes `steps`, `epochs` and `batch`.")
        return row

    def _spec(
        self, based_on: str, name: str, entry: Settings, exports: Sequence[str], size: Node | None = None
    ) -> Spec:
        """A spec whose only split is `name`: the entry's keys, over the split `based_on` of its data."""
        where = _named_at(entry)
        own = Node({fold(key): entry[key] for key in _SPLIT_KEYS if key in entry}, entry.node.where, key_where=where)
        own = own.with_entry("frames", size) if size else own

        def splits(given: Node) -> Node:
            below = given.get(based_on) or Node({}, where)
            if own.get("mix"):
                below = below.without("mix").without("frames")
            split = merge(below, own)
            if not (split.get("frames") or split.get("mix")):
                hint = f"As in {entry.node.key}: {{frames: 100}}, or give `data` a split called {based_on}."
                self.problems.add(where, f"{entry.node.key} needs `frames` or `mix`", hint)
                raise AlreadyReported
            return Node({}, where).with_entry(name, split)

        problems = Problems()
        try:
            tree = BenchmarkLayers(problems).spec_of(self.root["data"], entry.get("data"), splits)
            tree = merge(from_plain({"pedspec": 1}, where), tree).with_entry("exports", from_plain([], where))
            return replace(build_spec(tree, self.folder, problems), exports=tuple(exports))
        except SpecError as error:
            for found in error.diagnostics:
                self.problems.add(found.where, found.message, found.hint)
            raise AlreadyReported from None

    def _size(self, other: Row, entry: Settings) -> Node:
        where, frames = entry.where("same_size_as"), frame_count(other.spec)
        if "frames" in entry:
            self.problems.add(where, "same_size_as and frames both set the size", "Keep one.")
        elif frames is None:
            self.problems.add(where, f"{other.name} takes all of a source, so its size is not known", "Give it counts.")
        else:
            return from_plain(frames, where)
        raise AlreadyReported

    def _detector(self, entry: Settings) -> BackendChoice:
        shared, own = self.root.get("detector"), entry.get("detector")
        node = merge(None if replaces(shared, own) else shared, own) if own else shared
        named = node and node.get("backend")
        if not (node and named and isinstance(named.value, str)):
            hint = f"As in detector: {{backend: {listing(registry.names('detector') or ['yolo'])}}}."
            self.problems.add(node.where if node else _named_at(entry), "there is no detector `backend`", hint)
            raise AlreadyReported
        if (backend := find_backend("detector", named.value, named.where, self.problems)) is None:
            raise AlreadyReported
        unknown = f"the {backend.name} backend has no option {{key}}"
        rules = {"type": "object", "properties": backend.options, "additionalProperties": False, "x-unknown": unknown}
        options = self.conformer.read(node.without("backend"), rules, "detector")
        if options.wrong:
            raise AlreadyReported
        return BackendChoice(backend.name, frozen(options))

    def _published(self, entry: Settings) -> dict[str, float]:
        """A score on a test set that has been removed is dropped, so that a preset can run without one."""
        tests = {fold(name): name for name in self.root.get("tests", ())}
        scores = entry.get("published", {})
        for name in scores:
            if tests and fold(name) not in self.test_names:
                self._named(name, "tests", scores.where(name))
        return {tests[fold(name)]: round(score / 100, 6) for name, score in scores.items() if fold(name) in tests}

    def _named(self, typed: str, group: str, where: Location) -> str:
        known = [*self.root[group], *self.root[group].wrong]
        for name in known:
            if fold(name) == fold(typed):
                return name
        self.problems.add(where, f"there is no {typed!r} among the {group}", suggestion(typed, known))
        raise AlreadyReported

    def _above(self, name: str, entry: Settings, key: str) -> Row | None:
        if not entry.given(key):
            return None
        other, order = self._named(entry[key], "rows", entry.where(key)), list(self.root["rows"])
        if other in order[order.index(name) :]:
            self.problems.add(entry.where(key), f"{key} takes a row above {name}, and {other} is not one")
        if other not in self.rows:
            raise AlreadyReported
        return self.rows[other]

    def _baseline(self, row: Row) -> str | None:
        """Where no row with this kind of box names one, it is the first of them."""
        alike = [other for other in self.rows.values() if other.boxes == row.boxes]
        if not any(other.baseline for other in alike):
            return None if row is alike[0] else alike[0].name
        if (other := self.rows.get(row.baseline or "")) and (other is row or other.boxes != row.boxes):
            where = self.root["rows"][row.name].where("baseline")
            self.problems.add(where, f"the baseline of {row.name} must be another row with {row.boxes.upper()} boxes")
        return row.baseline


def _named_at(entry: Settings) -> Location:
    return entry.node.key_where or entry.node.where
