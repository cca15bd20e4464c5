"""What differs besides the spec: versions, code, files and devices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pedspec import __version__
from pedspec.dataset.diff.model import InputChange
from pedspec.dataset.lock import Provenance
from pedspec.model.dataset import BackendRecord, InputRecord, Lock
from pedspec.model.stages import STAGE_OF_ASSET, STAGE_OF_BACKEND, STAGES

_HASH_DIGITS = 12
SOURCE = "source"  # stands for a stage, in a file that real frames are read from


@dataclass(frozen=True)
class Inputs:
    version: str
    backends: Sequence[BackendRecord]
    code: Mapping[str, str]
    files: Sequence[InputRecord]
    libraries: Mapping[str, str]  # empty in a lock that does not record them

    @classmethod
    def locked(cls, lock: Lock) -> "Inputs":
        return cls(lock.pedspec_version, lock.backends, lock.code, lock.inputs, lock.libraries or {})

    @classmethod
    def present(cls, provenance: Provenance) -> "Inputs":
        return cls(__version__, provenance.backends, provenance.code, provenance.inputs, provenance.libraries)


def changed_inputs(before: Inputs, after: Inputs) -> list[InputChange]:
    """Those that are the same on any machine, so that a lock can hold them fixed."""
    changes, explained = [], set()
    backends = {backend.kind: backend for backend in before.backends}
    for new in after.backends:
        old, stage = backends.get(new.kind), STAGE_OF_BACKEND[new.kind]
        if old is None or (old.name, old.version) != (new.name, new.version):
            explained.add(stage)
        if old and old.name == new.name and old.version != new.version:  # another name is a key of the spec
            changes.append(InputChange("backend", f"backend {new.name}", old.version, new.version, (stage,)))
    explained |= {STAGE_OF_BACKEND[kind] for kind in backends.keys() - {backend.kind for backend in after.backends}}
    stages = tuple(stage for stage, code in after.code.items() if code != before.code.get(stage))
    stages = tuple(stage for stage in stages if stage not in explained)
    if before.version != after.version:
        changes.append(InputChange("pedspec", "pedspec", before.version, after.version, stages))
    else:
        changes += [
            InputChange("code", f"{stage} code", _short(before.code.get(stage)), _short(after.code[stage]), (stage,))
            for stage in stages
        ]
    return [*changes, *_changed_files(before, after)]


def changed_machine(before: Inputs, after: Inputs) -> Iterator[InputChange]:
    for name, version in after.libraries.items():
        if version != before.libraries.get(name, version):
            users = tuple(stage for stage in STAGES if name in STAGES[stage].libraries)
            yield InputChange("library", name, before.libraries[name], version, users)
    backends = {(backend.kind, backend.name): backend for backend in before.backends}
    for new in after.backends:
        if old := backends.get((new.kind, new.name)):
            stages = (STAGE_OF_BACKEND[new.kind],)
            if old.device != new.device:
                yield InputChange("device", f"device of {new.name}", old.device, new.device, stages)
            for name, version in new.libraries.items():
                if version != old.libraries.get(name):
                    yield InputChange("library", f"{name} under {new.name}", old.libraries.get(name), version, stages)


def _changed_files(before: Inputs, after: Inputs) -> Iterator[InputChange]:
    stages = {backend.name: STAGE_OF_BACKEND[backend.kind] for backend in (*before.backends, *after.backends)}
    stages |= STAGE_OF_ASSET
    stages[SOURCE] = SOURCE  # a file's name starts with what reads it
    old, new = ({file.name: file.sha256 for file in side.files} for side in (before, after))
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            # A calibration belongs to no stage: its numbers are in the resolved spec, and change its keys.
            stage = stages.get(name.partition(" ")[0])
            yield InputChange("file", name, _short(old.get(name)), _short(new.get(name)), (stage,) if stage else ())


def _short(sha256: str | None) -> str | None:
    return sha256 and sha256[:_HASH_DIGITS]
