"""Run in nuscenes-devkit's own environment: splits an export as toolkits do, and scores `val` against itself."""

import json
import sys
import tempfile
from pathlib import Path

from nuscenes.eval.detection.config import config_factory
from nuscenes.eval.detection.evaluate import DetectionEval
from nuscenes.nuscenes import NuScenes
from nuscenes.utils import splits

nusc = NuScenes("v1.0-trainval", sys.argv[1], verbose=False)
# Toolkits take the first scene of each listed name for training, and every other scene for validation.
tokens = {scene["name"]: scene["token"] for scene in reversed(nusc.scene)}
training = {tokens.get(name) for name in splits.train}
val = [sample for sample in nusc.sample if sample["scene_token"] not in training]
found = {"velocity": [0, 0], "detection_name": "pedestrian", "detection_score": 1.0, "attribute_name": ""}
results = {sample["token"]: [nusc.get("sample_annotation", one) | found for one in sample["anns"]] for sample in val}
with tempfile.TemporaryDirectory() as folder:
    (path := Path(folder, "results.json")).write_text(json.dumps({"meta": {}, "results": results}))
    metrics, _ = DetectionEval(nusc, config_factory("detection_cvpr_2019"), path, "val", folder, False).evaluate()
test = NuScenes("v1.0-test", sys.argv[1], verbose=False)
frames = {"val": [one["frame"] for one in val], "test": [one["source"] for one in test.sample]}
print(json.dumps(frames | {"ap": metrics.mean_dist_aps["pedestrian"]}))
