"""Run in nuscenes-devkit's own environment: prints what the devkit makes of an export, as JSON."""

import json
import sys

from nuscenes.eval.common.loaders import load_gt
from nuscenes.eval.detection.data_classes import DetectionBox
from nuscenes.nuscenes import NuScenes
from nuscenes.utils.data_classes import LidarPointCloud
from nuscenes.utils.geometry_utils import BoxVisibility, points_in_box, view_points

nusc = NuScenes("v1.0-trainval", sys.argv[1], verbose=False)
samples = {}
for sample in nusc.sample:
    samples[sample["frame"]] = found = {}
    for channel, token in sample["data"].items():
        path, boxes, intrinsics = nusc.get_sample_data(token, box_vis_level=BoxVisibility.NONE)
        if intrinsics is None:
            points = LidarPointCloud.from_file(path).points[:3]
            found[channel] = [int(points_in_box(box, points).sum()) for box in boxes]
        else:
            found[channel] = [view_points(box.corners(), intrinsics, normalize=True)[:2].tolist() for box in boxes]
scored = {split: [box.detection_name for box in load_gt(nusc, split, DetectionBox).all] for split in ("train", "val")}
print(json.dumps({"samples": samples, "scored": scored}))
