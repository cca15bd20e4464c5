"""Another rig's bones as a figure's: their names, the way that the rig faces, and how its limbs lie."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

import numpy as np
import yaml

from pedspec.backend.assets import fault
from pedspec.model.arrays import Floats
from pedspec.model.geometry import unit
from pedspec.model.spec import Asset
from pedspec.words import listing, suggestion

_ALIASES: dict[str, list[str]] = yaml.safe_load(files(__package__).joinpath("bones.yaml").read_text("utf-8"))
_MIDDLE = ("pelvis", "spine", "chest", "neck", "head", "hem_front", "hem_back")
_OPTIONAL = ("spine", "chest", "neck", "hem_front", "hem_back", "toes_l", "toes_r")
BONES = (*_MIDDLE, *(f"{bone}_{side}" for bone in _ALIASES if bone not in _MIDDLE for side in "lr"))
_PREFIX = re.compile(r"^(.*[:|]|mixamorig\d*_?|bip0*1[ _]?|def[-_]|cc_base_|j_bip_(c_)?)")
# Each limb's bone, and the one at its far end.
LIMBS = {
    f"{bone}_{side}": f"{end}_{side}"
    for side in "lr"
    for bone, end in (("upper_arm", "forearm"), ("forearm", "hand"), ("thigh", "calf"), ("calf", "foot"))
}


def map_bones(asset: Asset, names: Sequence[str]) -> dict[str, int]:
    """For each of a figure's bones that the rig has, its place in `names`, which lists parents first."""
    found = {}
    for bone, name in asset.bones:
        if name not in names:
            raise fault(asset, f"`bones.{bone}` is {name!r}, and it has no such bone", suggestion(name, names[:200]))
        found[bone] = names.index(name)
    found = recognised(names, found)
    if missing := [bone for bone in BONES if bone not in found and bone not in _OPTIONAL]:
        spare = [name for index, name in enumerate(names) if name and index not in found.values()]
        hint = f"Name them, as in `bones: {{{missing[0]}: NAME}}`. Its other bones: {', '.join(spare[:60]) or 'none'}."
        raise fault(asset, f"none of its bones is known as {listing(missing)}", hint)
    return found


def recognised(names: Sequence[str], given: Mapping[str, int]) -> dict[str, int]:
    """`given`, and the bones whose names are usual ones."""
    plain = [re.sub(r"[^a-z0-9]", "", _PREFIX.sub("", name.lower())) for name in names]
    found = dict(given)
    for bone in BONES:
        forms = _ALIASES.get(bone)
        if forms is None:
            marks = ("left", "l") if bone.endswith("l") else ("right", "r")
            forms = [form for name in _ALIASES[bone[:-2]] for mark in marks for form in (mark + name, name + mark)]
        free = [plain.index(form) for form in forms if form in plain and plain.index(form) not in found.values()]
        if free:
            found.setdefault(bone, free[0])
    if "spine" in found and "chest" in found:  # some rigs count their spines upward, and some downward
        found["spine"], found["chest"] = sorted((found["spine"], found["chest"]))
    return found


def upright(joints: Mapping[str, Floats]) -> Floats:
    """(3, 3) whose rows are ahead, left and up for a rig at rest. Up is the nearest of the file's axes."""
    rise = joints["head"] - (joints["foot_l"] + joints["foot_r"]) / 2
    axis = np.abs(rise).argmax()
    up = np.eye(3)[axis] * np.sign(rise[axis])
    ahead = np.cross(joints["thigh_l"] - joints["thigh_r"], up)
    if not ahead.any():
        raise ValueError("its thighs start at one point")
    ahead = unit(ahead)
    return np.array([ahead, np.cross(up, ahead), up])


def swing(start: Floats, end: Floats) -> Floats:
    """(3, 3): the shortest turn from one direction to another."""
    start, end = unit(start), unit(end)
    cross = np.outer(end, start) - np.outer(start, end)
    return np.eye(3) + cross + cross @ cross / max(1 + start @ end, 1e-9)
