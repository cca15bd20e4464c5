"""Run in nuscenes-devkit's own environment: scores an export's `val` against itself, and prints each class's result."""

import json
import sys
import tempfile
from pathlib import Path

from nuscenes.eval.detection.config import config_factory
from nuscenes.eval.detection.evaluate import DetectionEval
from nuscenes.eval.detection.utils import category_to_detection_name
from nuscenes.nuscenes import NuScenes
from nuscenes.utils import splits

nusc = NuScenes("v1.0-trainval", sys.argv[1], verbose=False)
val = {scene["token"] for scene in nusc.scene if scene["name"] in splits.val}
results = {sample["token"]: [] for sample in nusc.sample if sample["scene_token"] in val}
attributes = {}
for box in (box for box in nusc.sample_annotation if box["sample_token"] in results):
    name = category_to_detection_name(box["category_name"])
    attribute = "".join(nusc.get("attribute", token)["name"] for token in box["attribute_tokens"])
    attributes.setdefault(name, set()).add(attribute)
    found = {"velocity": [0, 0], "detection_name": name, "detection_score": 1.0, "attribute_name": attribute}
    # The devkit drops a box without points from the truth, so it must know to drop its copy too.
    results[box["sample_token"]].append(box | found | {"num_pts": box["num_lidar_pts"]})
with tempfile.TemporaryDirectory() as folder:
    (path := Path(folder, "results.json")).write_text(json.dumps({"meta": {}, "results": results}))
    scorer = DetectionEval(nusc, config_factory("detection_cvpr_2019"), path, "val", folder, False)
    metrics, _ = scorer.evaluate()
in_range = {box.detection_name for box in scorer.gt_boxes.all}  # a class with none scores 0
print(json.dumps({name: [round(metrics.mean_dist_aps[name], 6), *sorted(attributes[name])] for name in in_range}))
