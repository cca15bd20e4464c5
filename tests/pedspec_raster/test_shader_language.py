"""A GPU's driver is given other source than llvmpipe is, and may be stricter. Khronos' own compiler judges that."""

import shutil
import subprocess
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from pedspec.backend.contract.shapes import person
from pedspec.backend.protocols import Setup
from pedspec.model.kinematics import Twist
from pedspec.model.spec import Camera, Mount
from pedspec.sensors.camera.imaging import draw_settings
from pedspec.sensors.camera.picture import finish_picture, light_at_sensor
from pedspec.spec.load import load_spec
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec.world.roads.street_mesh import street_world
from pedspec.world.roads.street_rules import lay_street
from pedspec_raster import programs
from pedspec_raster.renderer import Renderer

CAMERA = Camera("front", Mount((0, 0, 1.65)), (160, 96), (130, 130), (79.5, 47.5), distortion=(-0.1, 0.01, 0, 0))


@pytest.fixture(scope="module")
def world():
    [scenario] = load_spec(Path(__file__).parents[2] / "benchmarks" / "frames.yaml").splits[0].scenarios
    street = street_world(lay_street(scenario.street, stream(0)))
    return replace(street, pedestrians=(person(np.full((96, 64, 3), 128, np.uint8), 6),), ego=Twist((20, 0, 0), 1))


def pictures(world, *conditions):
    renderer, settings = Renderer(Setup({"device": "cpu"}, Path())), draw_settings(CAMERA, stream(0))
    for time, weather in conditions:
        lighting = replace(draw_lighting(time, weather, stream(1)), shutter_s=0.02)
        coded = light_at_sensor(renderer, world, lighting, CAMERA, stream(2))
        yield finish_picture(coded, lighting, CAMERA, settings, stream(3))


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="glslang-tools is not installed")
def test_every_shader_is_standard_glsl(world, tmp_path, monkeypatch):
    checked, relayed, paths = [], programs.relayed, (tmp_path / "stage.vert", tmp_path / "stage.frag")

    def check(*stages):
        for path, source in zip(paths, stages, strict=True):
            path.write_text(source)
        done = subprocess.run(["glslangValidator", "-l", *paths], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        checked.extend(stages)
        return relayed(*stages)

    monkeypatch.setattr(programs, "relayed", check)
    list(pictures(world, ("day", "clear"), ("day", "snow"), ("night", "rain")))
    shaders = Path(str(files("pedspec_raster"))).glob("shaders/**/*.glsl")
    assert [path.name for path in shaders if not any(path.read_text() in source for source in checked)] == []


def test_the_gpus_source_draws_what_llvmpipes_does(world, monkeypatch):
    [relayed] = pictures(world, ("day", "clear"))
    monkeypatch.setattr(programs, "relayed", lambda *stages: stages)
    [plain] = pictures(world, ("day", "clear"))
    assert relayed.std() > 20 and np.abs(plain.astype(int) - relayed).mean() < 0.05
