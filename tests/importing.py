"""Small assets whose geometry is known, and altered copies of others."""

import base64
import io
import json
import struct
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from pedspec.backend.assets import load
from pedspec.model.assets import OpenAsset
from pedspec.model.spec import Asset

MIXAMO = {"pelvis": "Hips", "spine": "Spine", "chest": "Spine2", "neck": "Neck", "head": "Head"}
LIMBS = {"upper_arm": "Arm", "forearm": "ForeArm", "hand": "Hand", "thigh": "UpLeg", "calf": "Leg", "foot": "Foot"}
MIXAMO |= {f"{bone}_{side[0].lower()}": side + name for bone, name in LIMBS.items() for side in ("Left", "Right")}


def asset(kind, path, name="mine", scale=1.0, share=None, **keys):
    return Asset(name, kind, str(path), "", scale, share, "CC0-1.0", True, "spec.yaml:4:3", **keys)


def opened(*assets):
    return tuple(OpenAsset(each, repr(each)) for each in assets)


def read(reader, asset):
    return load(reader, *opened(asset))


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def write_box(path, size, pixels=(((0, 255, 0),),)):
    """A textured box as trimesh writes it, with its texture and buffers in files beside it. `size` is x, y, z."""
    box = trimesh.creation.box(size)
    picture = Image.open(io.BytesIO(png(pixels)))
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=picture)
    box.visual = trimesh.visual.TextureVisuals(box.vertices[:, :2] / size[:2] + 0.5, material)
    files = trimesh.exchange.gltf.export_gltf(box)
    document = json.loads(files.pop("model.gltf"))
    document["images"] = [{"uri": "paint%20job.png"}]
    for name, data in {**files, "paint job.png": png(pixels), path.name: json.dumps(document).encode()}.items():
        (path.parent / name).write_bytes(data)
    return path


def edit(path, change):
    """Apply `change` to a .gltf or .glb file's document, and write it beside it as a .gltf."""
    data = Path(path).read_bytes()
    if data.startswith(b"glTF"):
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        document = json.loads(data[20:end])
        document["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(data[end + 8 :]).decode()
    else:
        document = json.loads(data)
    change(document)
    copy = Path(path).with_name("edited.gltf")
    copy.write_text(json.dumps(document))
    return copy


def as_another_tool_would(document):
    """Mixamo's names, centimetres, z up, and the arms out in a T."""
    for node in document["nodes"]:
        if node["name"].startswith("upper_arm"):
            node["rotation"] = [0, 0, np.sqrt(0.5) * (1 if node["name"].endswith("l") else -1), np.sqrt(0.5)]
        node["name"] = "mixamorig:" + MIXAMO.get(node["name"], node["name"])
    turn = [np.sqrt(0.5), 0, 0, np.sqrt(0.5)]
    document["nodes"].append({"children": document["scenes"][0]["nodes"], "scale": [100] * 3, "rotation": turn})
    document["scenes"][0]["nodes"] = [len(document["nodes"]) - 1]


def write_kick(path, names=MIXAMO, axes=(0, 1, 2), unit=1.0):
    """One frame of a T-posed rig, y up, which faces +x and has its left thigh 45 degrees forward.

    `axes` is an even permutation that gives the file's x, y and z.
    """

    def lines(bone, offset, *children):
        offset = " ".join(str(unit * offset[axis]) for axis in axes)
        channels = " ".join(f"{'XYZ'[axes.index(axis)]}rotation" for axis in range(3))
        order.append(bone)
        inner = [line for child in children for line in lines(*child)]
        return [f"JOINT {names[bone]}", "{", f"OFFSET {offset}", f"CHANNELS 3 {channels}", *inner, "}"]

    order, limbs = [], []
    for side, sign in (("l", 1), ("r", -1)):
        hand, foot = (f"hand_{side}", (sign * 0.25, 0, 0)), (f"foot_{side}", (0, -0.4, 0))
        limbs.append((f"upper_arm_{side}", (sign * 0.2, 0.5, 0), (f"forearm_{side}", (sign * 0.3, 0, 0), hand)))
        limbs.append((f"thigh_{side}", (sign * 0.1, 0, 0), (f"calf_{side}", (0, -0.4, 0), foot)))
    text = "\n".join(lines("pelvis", (0, 0.9, 0), ("head", (0, 0.7, 0)), *limbs)).replace("JOINT", "ROOT", 1)
    frame = " ".join({"pelvis": "0 90 0", "thigh_l": "-45 0 0"}.get(bone, "0 0 0") for bone in order)
    path.write_text(f"HIERARCHY\n{text}\nMOTION\nFrames: 1\nFrame Time: 0.04\n{frame}\n")
    return path
