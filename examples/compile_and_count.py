"""Compile a small dataset, check it, and count its pedestrians by age."""

from collections import Counter
from pathlib import Path

import pedspec

SPEC = Path(__file__).parents[1] / "specs" / "school_zone.yaml"

result = pedspec.compile(SPEC, "out/small", overrides=["splits.train.frames=8", "splits.val.frames=2"])
print(f"{result.frames} frames in {result.seconds} s; intact: {pedspec.verify(result.output).ok}")

frames = pedspec.open_dataset(result.output).frames("train")
print(Counter(person.identity.age for frame in frames for person in frame.labels.people if person.identity))
