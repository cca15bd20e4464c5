"""A detector that needs no torch. It reads the labels, and gives a share of them that its `skill` sets."""

import json
import os
from pathlib import Path

from pedspec.backend.declaration import Backend
from pedspec.backend.detectors import Detection, Diverged
from pedspec.dataset.read import open_dataset
from pedspec.errors import InputError
from pedspec.streams import stream

OPTIONS = {
    "skill": {"type": "number", "default": 0.5},
    "every_class": {"type": "boolean", "default": False},
    "epochs": {"type": "integer", "default": 4},
    "steps": {"type": "integer", "default": 0},
    "batch": {"type": "integer", "default": 4},
    "width": {"type": "number", "default": 1},
    "fault": {"enum": ["none", "diverge", "die once", "refuse", "crash"], "default": "none"},
}
FLAT, SOLID = (
    Backend(name, "detector", "1", "fake_detector:Fake", "none", OPTIONS, {"boxes": (boxes,)})
    for name, boxes in (("flat", "2d"), ("solid", "3d"))
)


class Fake:
    device = "CPU"

    def __init__(self, setup):
        self.options, self.setup = setup.options, setup
        if self.options["fault"] == "refuse":
            raise InputError("this model does not exist")

    def train(self, training):
        checkpoint = training.folder / "checkpoint"
        first = int(checkpoint.read_text()) if checkpoint.exists() else 0
        for epoch in range(first, self.options["epochs"]):
            if epoch == 2 and self.options["fault"] == "diverge":
                raise Diverged("the loss is NaN")
            if epoch == 2 and self.options["fault"] == "die once" and not first:
                os._exit(1)
            checkpoint.write_text(str(epoch + 1))
            training.on_epoch(epoch + 1, self.options["epochs"], 1 / (epoch + 1))
        frames = list(open_dataset(training.dataset).frames())
        seen = {
            "splits": sorted({frame.split for frame in frames}),
            "names": [frame.name for frame in frames],
            "drives": sorted({frame.drive for frame in frames}),
            "start": training.start and json.loads(training.start.read_text()),
            "first_epoch": first,
            "seed": training.seed,
            "threads": [self.setup.threads, os.environ["OMP_NUM_THREADS"]],
            "datasets": sum(path.is_dir() for path in training.dataset.parent.iterdir()),
        }
        (training.folder / "weights.json").write_text(json.dumps(seen | dict(self.options)))
        return training.folder / "weights.json"

    def predict(self, weights, dataset, split):
        if self.options["fault"] == "crash":
            raise RuntimeError("out of memory")
        model = json.loads(Path(weights).read_text())
        for frame in open_dataset(dataset).frames(split):
            for index, person in enumerate(frame.labels.objects if model["every_class"] else frame.labels.people):
                hardness = stream(frame.id, index).random() + stream(frame.id, index, model["seed"]).normal(0, 0.03)
                if hardness < model["skill"]:
                    yield Detection(
                        frame.id, 0.9, next(iter(person.sightings.values())).box, person.box3d, person.category
                    )
