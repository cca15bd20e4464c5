import os
import time

import numpy as np
import pytest

import pedspec
from pedspec.backend import registry
from pedspec.backend.detectors import Training
from pedspec.backend.protocols import Setup
from pedspec.evaluation.scoring.ground_truth import GroundTruth
from pedspec.evaluation.scoring.metrics import detector_metrics
from tests.compiling import workspace

SPEC = """\
pedspec: 1
splits: {train: {frames: 32}}
population: {identities: 24, textures: {backend: painted}}
scenarios: [{use: crosswalk, pedestrians: [1, 3], distance: [8, 14], zones: road, riders: 0, time: day}]
rig:
  cameras: {front: {size: [96, 96], fov: 22, position: [0, 0, 1.1]}}
  lidars: {top: {model: hdl64e, position: [0, 0, 1.73], range: 20}}
labels: {min_visibility: 70%}
"""
YOLO = {"size": 96, "batch": 8, "augment": "none", "warmup_epochs": 0.3, "warmup_bias_lr": 0}
DETECTORS = {
    "yolo11n": ("yolo", "2d", YOLO),
    "yolov7-tiny": ("yolo", "2d", {**YOLO, "model": "yolov7-tiny"}),
    "second": ("second", "3d", {"width": 0.25, "range": [4, -6.4, -1.27, 16.8, 6.4, 2.73], "batch": 2, "lr": 0.01}),
}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    with workspace(tmp_path_factory.mktemp("detectors"), SPEC) as made:
        pedspec.compile(made.spec, made.dataset, jobs=4)
    return made.dataset


def detector(name, folder, **options):
    backend = registry.find("detector", DETECTORS[name][0])
    options = registry.default_options(backend) | DETECTORS[name][2] | options
    return registry.create(backend, Setup(options, folder, min(os.cpu_count(), 4)))


def trained(name, dataset, folder, **options):
    losses = []
    training = Training(dataset, 0, folder, None, lambda done, epochs, loss: losses.append(loss))
    return detector(name, folder, **options).train(training), losses


@pytest.mark.parametrize("name", DETECTORS)
def test_the_first_steps_have_the_cpus_losses(name, dataset, tmp_path):
    cpu, gpu = (
        trained(name, dataset, tmp_path / device, device=device, precision="float32", steps=3, epochs=3, lr=1e-4)[1]
        for device in ("cpu", "cuda")
    )
    np.testing.assert_allclose(gpu, cpu, rtol=0.05)


@pytest.mark.parametrize("name", DETECTORS)
def test_it_learns_its_frames_and_the_cpu_finds_the_same_people(name, dataset, tmp_path, note_rate):
    start = time.perf_counter()
    weights, _ = trained(name, dataset, tmp_path, device="cuda", steps=500, epochs=2)
    note_rate(f"training steps of a small {name}, cuda", 500, time.perf_counter() - start)
    truth = GroundTruth(pedspec.open_dataset(dataset).frames("train"), DETECTORS[name][1])
    found = (list(detector(name, tmp_path, device=each).predict(weights, dataset, "train")) for each in ("cpu", "cuda"))
    cpu, gpu = (detector_metrics(truth, each).overall.ap50[0] for each in found)
    assert gpu > 0.7
    assert gpu == pytest.approx(cpu, abs=0.03)
    evaluated = pedspec.evaluate(dataset, model=weights, boxes=DETECTORS[name][1], strict_boxes=True)
    assert evaluated.ap50 == pytest.approx(cpu, abs=0.03)
