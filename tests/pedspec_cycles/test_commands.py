import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import pedspec
from pedspec.cli import main
from pedspec.errors import InputError
from pedspec_cycles import PYTHON_VARIABLE

OPEN_IN_BLENDER = """
import bpy, json, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
scene = bpy.context.scene
meshes = {each.name: len(each.data.polygons) for each in scene.objects if each.type == "MESH"}
loose = [each.name for each in bpy.data.images if each.type == "IMAGE" and not each.packed_file]
print(json.dumps([scene.camera.name, scene.render.resolution_x, meshes, loose]), flush=True)
os._exit(0)
"""


def test_changing_to_cycles_makes_new_pictures_and_keeps_every_label_and_scan(renderer, small, warm_cache, tmp_path):
    overrides = ["render={backend: cycles, samples: 1, denoise: none}", "splits={train: {frames: 1}, val: {frames: 1}}"]
    stages = pedspec.compile(small.spec, tmp_path / "cycles", overrides=overrides, jobs=1).stages
    assert [stages[name].run for name in ("scene", "lidar", "labels", "camera")] == [0, 0, 0, 2]


def test_a_saved_frame_opens_by_itself_and_is_never_overwritten(renderer, small, warm_cache, tmp_path):
    path = tmp_path / "new" / "frame.blend"
    arguments = ["blend", str(small.spec), "-o", str(path), "--split", "val", "--frame", "1"]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    python = os.environ.get(PYTHON_VARIABLE, sys.executable)
    printed = subprocess.run([python, "-c", OPEN_IN_BLENDER, path], capture_output=True, text=True, check=True).stdout
    camera, width_px, meshes, loose = json.loads(printed.splitlines()[-1])
    assert (camera, width_px, loose) == ("front", 620, [])
    assert len(meshes) >= 4
    assert min(meshes.values()) > 500
    assert list(path.parent.iterdir()) == [path]
    with pytest.raises(InputError, match="exists"):
        pedspec.blend(small.spec, path)
    with pytest.raises(InputError, match="no frame 2: val has 2"):
        pedspec.blend(small.spec, tmp_path / "other.blend", split="val", frame=2)
