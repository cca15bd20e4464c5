"""`compile --locked`: a compile may go ahead only with the inputs that a lock file records."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pedspec.dataset.diff.inputs import Inputs, changed_inputs
from pedspec.dataset.diff.keys import changed_keys
from pedspec.dataset.diff.sections import shown
from pedspec.dataset.lock import Provenance, read_lock
from pedspec.dataset.read import finished_lock
from pedspec.errors import InputError, PedspecError
from pedspec.model.dataset import Lock

_MOST_NAMED = 50  # changes in the message: about a screenful


def lock_at(path: Path) -> Lock:
    """From a lock file, or from a dataset's directory."""
    if path.is_dir():
        return finished_lock(path)[0]
    if lock := read_lock(path.parent, path.name)[0]:
        return lock
    raise PedspecError(f"{path} is not a pedspec lock file." if path.exists() else f"there is no lock file {path}.")


def require_locked(path: Path, resolved: Mapping[str, Any], provenance: Provenance) -> None:
    try:
        lock = lock_at(path)
    except PedspecError as error:
        raise InputError(f"{error} Compile without --locked to write one.") from error
    keys, _ = changed_keys(lock.spec, resolved)
    inputs = changed_inputs(Inputs.locked(lock), Inputs.present(provenance))
    changes = [(key.key, key.before, key.after) for key in keys] + [(c.name, c.before, c.after) for c in inputs]
    if changes:
        lines = [f"  {shown(name)}: {shown(old)} → {shown(new)}" for name, old, new in changes[:_MOST_NAMED]]
        if len(changes) > _MOST_NAMED:
            lines.append(f"  and {len(changes) - _MOST_NAMED:,} more")
        raise InputError(
            "\n".join([f"These inputs differ from {path}:", *lines, "Restore them, or compile without --locked."])
        )
