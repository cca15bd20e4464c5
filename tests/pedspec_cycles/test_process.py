import io
import sys
import threading

import numpy as np
import psutil
import pytest

from pedspec.backend.protocols import Setup
from pedspec.errors import PedspecError
from pedspec.model.spec import Camera, Mount
from pedspec.model.world import World
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting
from pedspec_cycles import PYTHON_VARIABLE
from pedspec_cycles.inside.wire import receive, send
from pedspec_cycles.renderer import Renderer
from tests.blocks import cuboid
from tests.clusters import titled

WORLD, LIGHTING = World((cuboid((4, -1, 0), (5, 1, 2)),), ()), draw_lighting("day", "clear", stream(1))
CAMERA = Camera("front", Mount((0, 0, 1.65)), (32, 24), (30, 30), (15.5, 11.5))


def blenders():
    return titled(psutil.Process(), "'inside'")


def test_a_crash_in_the_middle_of_a_picture_costs_one_retry(renderer):
    [before] = renderer.expose(WORLD, LIGHTING, [CAMERA])
    [blender] = blenders()
    blender.suspend()  # so that the picture is still awaited when it dies
    threading.Timer(0.1, blender.kill).start()
    assert np.array_equal(renderer.expose(WORLD, LIGHTING, [CAMERA])[0], before)
    assert len(blenders()) == 1
    assert not blender.is_running()


def test_closing_leaves_no_process(renderer):
    renderer.close()
    assert not blenders()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in is a shell script")
def test_a_blender_that_always_dies_is_tried_twice_and_quoted(tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(f"#!/bin/sh\necho started >> '{tmp_path}/starts'\necho 'No module named bpy' >&2\nexit 1\n")
    python.chmod(0o755)
    monkeypatch.setenv(PYTHON_VARIABLE, str(python))
    with pytest.raises(PedspecError, match=r"(?s)status 1.*No module named bpy.*pip install 'bpy"):
        Renderer(Setup({}, tmp_path))
    assert (tmp_path / "starts").read_text().count("started") == 2


def test_a_python_that_is_not_there_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv(PYTHON_VARIABLE, str(tmp_path / "python"))
    with pytest.raises(PedspecError, match=f"{PYTHON_VARIABLE} names .*python, which cannot be run"):
        Renderer(Setup({}, tmp_path))


def test_arrays_cross_without_numpys_own_pickles_and_half_a_message_is_an_end():
    pipe, turned = io.BytesIO(), np.arange(6, dtype=np.float32).reshape(2, 3).T
    send(pipe, {"array": turned, "number": np.float64(2)})
    assert b"numpy" not in pipe.getvalue()
    message = receive(io.BytesIO(pipe.getvalue()))
    assert np.array_equal(message["array"], turned)
    assert message["number"] == 2
    with pytest.raises(EOFError):
        receive(io.BytesIO(pipe.getvalue()[:-9]))
