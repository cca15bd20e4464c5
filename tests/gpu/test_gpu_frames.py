import time

import loky
import numpy as np
import pytest

import pedspec
from tests.compiling import workspace

SPEC = """\
pedspec: 1
splits: {train: {frames: 8}}
population: {identities: 24, textures: {backend: painted}}
scenarios:
  - {use: crosswalk, time: day, weather: {clear: 50%, snow: 50%}}
  - {use: intersection, time: night, weather: {rain: 50%, fog: 50%}}
rig:
  use: kitti
  cameras:
    dashcam:
      {size: [640, 360], fov: 90, position: [0, 0, 1.2], distortion: [-0.2, 0.04, 0, 0], windscreen: 1,
       jpeg_quality: 100}
exports: [coco]
"""


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    with workspace(tmp_path_factory.mktemp("frames"), SPEC) as made:
        yield made.spec


@pytest.fixture(scope="module")
def pairs(spec):
    cpu, gpu = (list(pedspec.frames(spec, "train", [f"render.device={device}"], jobs=4)) for device in ("cpu", "gpu"))
    assert len(cpu) == 8
    return list(zip(cpu, gpu, strict=True))


def test_labels_and_scans_are_the_cpus(pairs):
    for cpu, gpu in pairs:
        assert cpu.labels == gpu.labels
        assert np.array_equal(cpu.scans["top"], gpu.scans["top"])


@pytest.mark.parametrize("camera", ["front", "dashcam"])
def test_pictures_are_within_a_few_levels_of_the_cpus(pairs, camera):
    errors = [np.abs(cpu.images[camera].astype(int) - gpu.images[camera]).mean() for cpu, gpu in pairs]
    assert max(errors) < 3, errors


@pytest.mark.parametrize("device", ["gpu", "cpu"])
def test_default_kitti_frames_stream(spec, device, note_rate, monkeypatch):
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    cores = loky.cpu_count()
    untimed, timed = 20 * cores, 40 * cores  # a worker links its shaders during its first frames
    spec = spec.with_name("default.yaml")
    spec.write_text(f"pedspec: 1\nsplits: {{train: {{frames: {untimed + timed}}}}}\n")
    times = [time.perf_counter() for _ in pedspec.frames(spec, "train", [f"render.device={device}"])]
    assert len(times) == untimed + timed
    what = f"KITTI frames with scans and labels, streamed from {cores} cores, {device}"
    note_rate(what, timed, times[-1] - times[untimed - 1])
