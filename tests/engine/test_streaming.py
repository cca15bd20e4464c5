import pickle
import shutil
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import psutil
import pytest
from PIL import Image
from torch.utils.data import DataLoader, DistributedSampler

import pedspec
from pedspec.errors import InputError
from pedspec.torch import Dataset
from tests.clusters import alive, titled
from tests.compiling import workspace

SPEC = """\
pedspec: 1
splits:
  train: {frames: 4, mix: {synthetic: 3, real: 1}}
  val: {frames: 2, clips: {length: 2}, variants: {skin_tone: dark}}
sources: {real: {format: yolo, path: real, split: {train: 100%}}}
population:
  identities: 3
  quotas: {age: {very_young: 50%, adult: 50%}, skin_tone: light}
  textures: {backend: painted, size: 128}
scenarios: [{use: crosswalk, pedestrians: 2, distance: [5, 12], riders: 0}]
rig:
  cameras:
    front: {size: [160, 96], fov: 70}
    left: {size: [96, 64], fov: 70, rotation: {yaw: 30}}
  lidars: {top: {model: vlp16, position: [0, 0, 1.73]}}
exports: [coco]
"""
FRAME_STAGES = ("scene", "camera", "lidar", "labels", "dense")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Compiled, and with only its people left in the cache."""
    folder = tmp_path_factory.mktemp("streaming")
    for name in ("images", "labels"):
        (folder / "real" / name).mkdir(parents=True)
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)).save(folder / "real/images/a.png")
    (folder / "real/labels/a.txt").write_text("0 0.5 0.5 0.2 0.5\n")
    (folder / "real/classes.txt").write_text("person\n")
    with workspace(folder, SPEC) as paths:
        pedspec.compile(paths.spec, paths.dataset, jobs=1)
        for stage in FRAME_STAGES:
            shutil.rmtree(paths.cache / "results" / stage, ignore_errors=True)
        yield paths


def plain(frame):
    def arrays(named):
        return {name: (array.dtype, array.shape, array.tobytes()) for name, array in named.items()}

    dense = {camera: arrays(images) for camera, images in frame.dense.items()}
    sensors = {name: arrays(getattr(frame, name)) for name in ("images", "scans", "point_labels", "point_times")}
    return replace(frame, **sensors, dense=dense)


def compiled(made, split):
    return list(map(plain, pedspec.open_dataset(made.dataset, split)))


def workers():
    own = psutil.Process()
    return set(alive(own.children(recursive=True))) - set(titled(own, "resource_tracker"))


@pytest.mark.parametrize("split", ["train", "val"])
def test_streamed_frames_equal_compiled_ones_and_none_is_stored(made, split):
    streamed = list(map(plain, pedspec.frames(made.spec, split, jobs=1)))
    assert len(streamed) == 4 and streamed == compiled(made, split)
    assert not any((made.cache / "results" / stage).exists() for stage in FRAME_STAGES)


def test_streamed_pictures_are_as_lossy_as_compiled_ones_and_bring_their_dense_images(made, tmp_path):
    overrides = [
        "render.format=jpeg",
        "exports=[depth, semantic]",
        "splits.train={frames: 1, mix: null}",
        "splits.val=null",
    ]
    [streamed] = pedspec.frames(made.spec, "train", overrides, jobs=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PEDSPEC_CACHE", str(shutil.copytree(made.cache, tmp_path / "cache", symlinks=True)))
        pedspec.compile(made.spec, tmp_path / "out", overrides=overrides, jobs=1)
    assert streamed.dense["left"]["depth"].dtype == np.uint16
    assert plain(streamed) == plain(pedspec.open_dataset(tmp_path / "out")[0])


def test_a_compiled_dataset_is_a_sequence_of_arrays(made):
    dataset = pedspec.open_dataset(made.dataset)
    assert len(dataset) == 8 and [frame.id for frame in dataset] == [frame.id for frame in dataset.frames()]
    last = dataset[-1]
    file = next(made.dataset.glob(f"frames/val/*/{last.id}_left.png"))
    assert np.array_equal(last.images["left"], Image.open(file))
    assert np.array_equal(last.scans["top"].ravel(), np.fromfile(file.with_name(f"{last.id}_top.bin"), "<f4"))
    with pytest.raises(IndexError):
        dataset[8]


def test_ranks_and_their_workers_share_out_a_split_and_get_fresh_frames_with_the_same_quotas(made):
    dataset = Dataset(made.spec, "train")
    loaders = [
        DataLoader(dataset, 2, sampler=DistributedSampler(dataset, 2, rank), num_workers=1, persistent_workers=True)
        for rank in (0, 1)
    ]

    def epoch():
        frames = (frame for loader in loaders for batch in loader for frame in batch)
        return sorted(map(plain, frames), key=lambda frame: frame.number)

    first = epoch()
    dataset.set_epoch(1)
    second = epoch()
    assert first == compiled(made, "train")
    assert [new.images == old.images for new, old in zip(second, first, strict=True)] == [False, False, False, True]
    labelled = (one for frame in second[:3] for one in frame.labels.people if one.primary_camera)
    assert Counter(one.identity.age for one in labelled) == {"very_young": 3, "adult": 3}


def test_a_dataset_works_outside_a_loader_and_leaves_no_process(made, monkeypatch):
    before = workers()
    monkeypatch.setattr("pedspec.torch._IDLE_S", 0.5)
    dataset, expected = pickle.loads(pickle.dumps(Dataset(made.spec, "train"))), compiled(made, "train")
    assert [plain(dataset[1]), plain(dataset[-1])] == [expected[1], expected[-1]]
    deadline = time.monotonic() + 60
    while workers() - before and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not workers() - before


def test_leaving_the_loop_early_ends_the_workers(made):
    before = workers()
    for _ in pedspec.frames(made.spec, "train", jobs=1):
        assert workers() - before
        break
    assert not workers() - before


def test_a_workers_error_reaches_the_loop_with_its_cause(made, monkeypatch):
    def fail(*_):
        raise InputError("no room") from ZeroDivisionError("the first fault")

    monkeypatch.setattr("pedspec.engine.tasks.scenes.arrange", fail)  # forked workers inherit it
    with pytest.raises(InputError, match=r"(?s)the first fault.*no room"):
        next(iter(DataLoader(Dataset(made.spec, "train"), num_workers=1, multiprocessing_context="fork")))


def test_a_split_that_the_spec_lacks_is_refused_before_the_loop(made):
    with pytest.raises(InputError, match=r"no split test\. Splits: train, val"):
        pedspec.frames(made.spec, "test")
