"""What every backend promises: a light, true declaration, and results that depend on their arguments alone."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any, ClassVar

import pytest
from jsonschema import Draft202012Validator

from pedspec.backend import registry
from pedspec.backend.cache import cache_root
from pedspec.backend.declaration import Backend, Kind
from pedspec.backend.protocols import Setup
from pedspec.spec import schema

_IMPORTED = """
import importlib.metadata, sys
import pedspec.backend.declaration
before = set(sys.modules)
importlib.metadata.EntryPoint("", sys.argv[1], "").load()
print(*{name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
"""
_SAMPLED = """
import pickle, sys
sys.path, case = pickle.load(sys.stdin.buffer)
sample, backend, setup = pickle.loads(case)
from pedspec.backend import registry
print(sample(registry.create(backend, setup)))
"""


class Contract:
    """A subclass whose name starts with `Test` names its `backend`, and any `options` that are not the defaults."""

    kind: ClassVar[Kind]
    backend: ClassVar[Backend]
    options: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def setup_for(cls, threads: int = 1, **options: Any) -> Setup:
        """As a compile would hand it over."""
        folder = registry.folder(cache_root(), cls.backend.name)
        return Setup({**registry.default_options(cls.backend), **cls.options, **options}, folder, threads)

    @pytest.fixture(scope="class")
    @classmethod
    def running(cls) -> Iterator[Any]:
        """One instance for all the tests, as a worker has one for all its tasks."""
        if absent := registry.missing(cls.backend):
            pytest.skip(f"{cls.backend.name} needs {', '.join(absent)}")
        yield registry.create(cls.backend, cls.setup_for())

    def test_it_is_installed_under_its_name(self) -> None:
        name = self.backend.name
        assert self.backend.kind == self.kind, f"its kind is {self.backend.kind}, and this is the {self.kind} contract"
        assert re.fullmatch(r"[a-z][a-z0-9_-]*", name), "a spec's `backend` is looked up in lower case"
        assert registry.backends().get(name) == self.backend, f"no entry point in {registry.GROUP} gives this {name}"
        assert self.backend.version and self.backend.licence, "the lock records its version and its licence"

    def test_its_declaration_imports_nothing_heavy(self) -> None:
        entries = entry_points(group=registry.GROUP, name=self.backend.name)
        assert entries, f"no entry point in {registry.GROUP} is called {self.backend.name}"
        for entry in entries:
            require_light(entry)

    def test_its_options_are_described_schemas_that_admit_their_defaults(self) -> None:
        taken = {"backend"}
        if self.kind in schema.BACKEND_KEYS:
            taken |= {"format", "faces", *schema.section(schema.base_schema(), self.kind)["properties"]}
        for name, rule in self.backend.options.items():
            assert name not in taken, f"the key `{name}` is pedspec's own, and never reaches a backend"
            for error in Draft202012Validator(Draft202012Validator.META_SCHEMA).iter_errors(rule):
                raise AssertionError(f"the option {name} is no JSON Schema: {error.message}")
            assert rule.get("description"), f"the option {name} has no description for editors and messages"
            if "default" in rule:
                assert Draft202012Validator(rule).is_valid(rule["default"]), f"{name} refuses its own default"
        unknown = self.options.keys() - self.backend.options.keys()
        assert not unknown, f"no spec could set {sorted(unknown)}, which the declaration lacks"

    def test_it_starts_with_its_default_options(self, running: Any) -> None:
        """`doctor` starts it so."""
        started = registry.create_default(self.backend, cache_root()) if self.options else running
        if self.kind in ("texture", "camera", "detector"):
            assert isinstance(started.device, str) and started.device, "`device` names what it runs on"


class Repeatable(Contract):
    """A backend whose results are cached, and shared between workers."""

    @staticmethod
    def sample(running: Any) -> str:
        """The digest of some result."""
        raise NotImplementedError

    def test_a_fresh_process_with_more_threads_gives_the_same_bytes(self, running: Any) -> None:
        case = pickle.dumps((self.sample, self.backend, self.setup_for(threads=2)))
        elsewhere = _python(_SAMPLED, given=pickle.dumps((sys.path, case))).split()[-1]
        assert elsewhere == self.sample(running), "look for a global generator, hash(), a set's order or a clock"


def require_light(entry: EntryPoint) -> None:
    loaded = set(_python(_IMPORTED, entry.value).split()) - {"pedspec", entry.module.partition(".")[0]}
    assert not loaded, f"`validate` loads {entry.value} for every spec, and it imports {sorted(loaded)}"


def _python(script: str, *arguments: str, given: bytes = b"") -> str:
    environment = os.environ | {"PYTHONHASHSEED": "random"}
    done = subprocess.run([sys.executable, "-c", script, *arguments], input=given, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="replace")
