"""The promises of a detector backend. Its `options` should make a tiny model, and train it for two epochs or more."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pytest

from pedspec.backend import registry
from pedspec.backend.contract.base import Contract
from pedspec.backend.contract.blocks import write_blocks
from pedspec.backend.detectors import Detection, DetectorBackend, Training
from pedspec.backend.registry import formats
from pedspec.dataset.read import open_dataset
from pedspec.engine.keys.versions import hash_tree
from pedspec.model.labels import Label
from pedspec.model.overlap import box_rows, iou_3d


def _train(
    running: DetectorBackend,
    dataset: Path,
    folder: Path,
    on_epoch: Callable[[int, int, float], None] = lambda *_: None,
    seed: int = 3,
    start: Path | None = None,
) -> Path:
    folder.mkdir(exist_ok=True)
    return running.train(Training(dataset, seed, folder, start, on_epoch))


class DetectorContract(Contract):
    """People are blocks, 9 to 14 m ahead and within 2 m of the middle, in pictures of 128 by 64 pixels and in scans."""

    kind = "detector"
    # Laid over `options`, so that it learns one frame by heart. None skips that test.
    learning: ClassVar[Mapping[str, Any] | None] = None

    @pytest.fixture(scope="class")
    @classmethod
    def dataset(cls, tmp_path_factory: pytest.TempPathFactory) -> Path:
        exports = cls.backend.capabilities.get("exports", ())
        return write_blocks(tmp_path_factory.mktemp("blocks") / "dataset", {"train": 3, "val": 1}, exports)

    @pytest.fixture(scope="class")
    @classmethod
    def weights(cls, running: DetectorBackend, dataset: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
        return _train(running, dataset, tmp_path_factory.mktemp("run"))

    def test_it_declares_its_boxes_and_the_formats_that_it_reads(self) -> None:
        assert self.backend.capabilities.get("boxes") in (("2d",), ("3d",)), '"boxes" is ("2d",) or ("3d",)'
        exports = list(formats("writer"))
        assert set(self.backend.capabilities.get("exports", ())) <= set(exports), f"exports are among {exports}"

    def test_training_opens_only_the_train_split_and_changes_nothing(
        self, running: DetectorBackend, dataset: Path, weights: Path, tmp_path: Path
    ) -> None:
        copy = shutil.copytree(dataset, tmp_path / "dataset", ignore=shutil.ignore_patterns("val", "100000*"))
        before = hash_tree(copy)
        try:
            again = _train(running, copy, tmp_path / "run")
        except Exception as error:
            raise AssertionError(f"it cannot train without the files of the val split: {error}") from error
        assert again.read_bytes() == weights.read_bytes(), "the same seed and train split gave other weights"
        assert hash_tree(copy) == before, "it changed the dataset, which other rows share"

    def test_the_seed_and_the_starting_weights_count(
        self, running: DetectorBackend, dataset: Path, weights: Path, tmp_path: Path
    ) -> None:
        first = weights.read_bytes()
        assert _train(running, dataset, tmp_path / "seed", seed=4).read_bytes() != first, "seeds would show no spread"
        assert _train(running, dataset, tmp_path / "tuned", start=weights).read_bytes() != first, "`start` is ignored"
        assert weights.read_bytes() == first, "fine-tuning changed the weights that it started from"

    def test_an_interrupted_run_goes_on_and_ends_with_the_same_bytes(
        self, running: DetectorBackend, dataset: Path, weights: Path, tmp_path: Path
    ) -> None:
        reports = []

        def interrupt(*report: Any) -> None:
            reports.append(report)
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            _train(running, dataset, tmp_path, interrupt)
        fresh = registry.create(self.backend, self.setup_for())
        resumed = _train(fresh, dataset, tmp_path, lambda *report: reports.append(report))
        epochs = reports[0][1]
        assert epochs > 1, "give the contract `options` with two epochs or more"
        done = [report[0] for report in reports]
        assert done == list(range(1, epochs + 1)), f"each epoch is saved, then reported once: {done}"
        assert np.isfinite([report[2] for report in reports]).all(), "a loss that is not finite raises `Diverged`"
        assert resumed.read_bytes() == weights.read_bytes(), "the checkpoint lacks some of the state"

    def test_the_weights_file_alone_gives_the_same_sound_detections(
        self, running: DetectorBackend, dataset: Path, weights: Path, tmp_path: Path
    ) -> None:
        found = list(running.predict(weights, dataset, "val"))
        assert found, "give the contract `options` under which it reports even its least sure boxes"
        ids = {frame.id for frame in open_dataset(dataset).frames("val")}
        for detection in found:
            assert detection.frame in ids, f"{detection.frame!r} is not the id of a frame in that split"
            assert np.isfinite(detection.score) and (self._extents(detection) >= 0).all(), f"unsound: {detection}"
        moved = Path(shutil.copy(weights, tmp_path / f"moved{weights.suffix}"))
        again = list(registry.create(self.backend, self.setup_for()).predict(moved, dataset, "val"))
        assert again == found, "only the file that `train` returns is kept, and another process predicts with it"

    def test_it_learns_a_frame_by_heart(self, running: DetectorBackend, tmp_path: Path) -> None:
        """Which shows that its boxes come back in the labels' own pixels, or in the vehicle's frame."""
        if self.learning is None:
            pytest.skip("set `learning` to the options with which it can")
        dataset = write_blocks(tmp_path / "dataset", {"train": 1}, self.backend.capabilities.get("exports", ()))
        learner = registry.create(self.backend, self.setup_for(**self.learning))
        found = learner.predict(_train(learner, dataset, tmp_path / "run"), dataset, "train")
        [frame] = open_dataset(dataset).frames()
        surest = sorted(found, key=lambda detection: -detection.score)[: 2 * len(frame.labels.people)]
        for person in frame.labels.people:
            best = max((self._overlap(detection, person) for detection in surest), default=0)
            assert best > 0.7, f"its surest boxes overlap a person by {best:.2f} at most"

    def _extents(self, detection: Detection) -> Any:
        if "3d" in self.backend.capabilities["boxes"]:
            assert detection.box3d, "a 3d detector gives `box3d`"
            return np.array(detection.box3d.size_m)
        assert detection.box, "a 2d detector gives `box`: left, top, right, bottom"
        return np.subtract(detection.box[2:], detection.box[:2])

    @staticmethod
    def _overlap(detection: Detection, person: Label) -> float:
        """The lesser, where it gives both kinds of box."""
        overlaps = []
        if detection.box3d and person.box3d:
            overlaps.append(iou_3d(box_rows([detection.box3d]), box_rows([person.box3d]))[0])
        if detection.box:
            low, high = np.array([detection.box, person.sightings["front"].box]).reshape(2, 2, 2).swapaxes(0, 1)
            shared = (high.min(axis=0) - low.max(axis=0)).clip(0).prod()
            overlaps.append(shared / ((high - low).prod(axis=1).sum() - shared))
        return float(min(overlaps, default=0))
