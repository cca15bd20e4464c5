"""Two specs, or a spec and the lock of a dataset, compared without compiling either."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pedspec.dataset.diff.inputs import SOURCE, Inputs, changed_inputs
from pedspec.dataset.diff.keys import changed_keys
from pedspec.dataset.diff.model import Difference, KeyChange, QuotaChange, Rerun, Sizes, split_sizes
from pedspec.dataset.lock import LOCK
from pedspec.engine.changes.reruns import reruns
from pedspec.engine.keys.context import TaskContext, context_for
from pedspec.engine.keys.provenance import provenance
from pedspec.model.dataset import Lock
from pedspec.model.digest import digest
from pedspec.model.spec import SYNTHETIC, Spec
from pedspec.model.split_plan import Plan
from pedspec.planner.plan import make_plan
from pedspec.spec.diagnostics import Problems
from pedspec.spec.layers import Layers
from pedspec.spec.load import load_resolved, load_spec
from pedspec.spec.tree import Node


@dataclass(frozen=True)
class Version:
    path: Path
    context: TaskContext
    inputs: Inputs
    typed: Node | None  # None for a lock


def from_spec(path: Path) -> Version:
    context = context_for(load_spec(path))
    return Version(path, context, Inputs.present(provenance(context, ())), Layers(Problems()).spec(path, ()))


def from_lock(path: Path, lock: Lock, beside: Path) -> Version:
    """The lock's paths are taken as relative to the spec `beside`, since it does not say where its own spec was."""
    context = context_for(load_resolved(lock.spec, beside.parent / LOCK))
    inputs = Inputs.locked(lock)
    # What has changed here since then gave that dataset other task keys than its spec has now.
    stale = {
        stage: change
        for change in changed_inputs(inputs, Inputs.present(provenance(context, ())))
        for stage in change.stages
    }
    versions = {
        stage: digest(stage, stale[stage].before) if stage in stale else version
        for stage, version in context.versions.items()
    }
    return Version(path, replace(context, versions=versions), inputs, None)


def compare_specs(before: Version, after: Version) -> Difference:
    old, new = before.context, after.context
    typed = (before.typed, after.typed) if before.typed and after.typed else None
    keys, derived = changed_keys(old.spec.resolved, new.spec.resolved, typed)
    keys = [key for key in keys if not _same_place(key, before.path.parent, after.path.parent)]
    # Real data need not be here, so its files are left to `compile --locked`.
    inputs = [change for change in changed_inputs(before.inputs, after.inputs) if change.stages != (SOURCE,)]
    plans = make_plan(old.spec), make_plan(new.spec)
    # A device is the machine's choice. Both sides get the same one, whatever has run here before.
    stages, frames = reruns(plans[0], replace(old, devices={}), plans[1], replace(new, devices={}))
    sizes = split_sizes(_sizes(old.spec), _sizes(new.spec))
    changed = bool(keys or frames or any(change.stages for change in inputs))
    exported = sum(size.after or 0 for size in sizes)
    stages["export"] = Rerun(exported, 0) if changed else Rerun(0, exported)
    return Difference(
        kind="specs",
        before=str(before.path),
        after=str(after.path),
        changed=changed,
        keys=keys,
        derived_keys=derived,
        inputs=inputs,
        splits=sizes,
        quotas=list(_quotas(*plans)),
        stages=stages,
        frames_rerun=frames,
    )


def _same_place(key: KeyChange, before: Path, after: Path) -> bool:
    """A resolved path is relative to its spec, so two specs in two folders spell one place in two ways."""
    paths = [value for value in (key.before, key.after) if isinstance(value, str)]
    return len(paths) == 2 and os.path.realpath(before / paths[0]) == os.path.realpath(after / paths[1])


def _sizes(spec: Spec) -> Sizes:
    mixes = {split.name: {SYNTHETIC: split.frames, **split.real} for split in spec.splits}
    return {(split, source): count for split, mix in mixes.items() for source, count in mix.items() if count != 0}


def _quotas(before: Plan, after: Plan) -> Iterator[QuotaChange]:
    old, new = (
        {(row.split, row.group, row.attribute, row.value): (row.asked, row.planned) for row in plan.quotas}
        for plan in (before, after)
    )
    for key in {**new, **old}:
        (old_share, old_count), (new_share, new_count) = old.get(key, (None, 0)), new.get(key, (None, 0))
        if old_count or new_count:
            yield QuotaChange(*key, old_share, new_share, old_count, new_count)
