"""Run in nuscenes-devkit's own environment: prints what it finds of an export's lidarseg and panoptic labels."""

import json
import sys

import numpy as np
from nuscenes import NuScenes
from nuscenes.eval.lidarseg.utils import LidarsegClassMapper
from nuscenes.utils.data_classes import LidarPointCloud
from nuscenes.utils.data_io import load_bin_file
from nuscenes.utils.geometry_utils import points_in_box

dataset = NuScenes("v1.0-trainval", sys.argv[1], verbose=False)
mapper, samples, agreeing = LidarsegClassMapper(dataset), [], []
for sample in sorted(dataset.sample, key=lambda each: each["frame"]):
    token = sample["data"]["LIDAR_TOP"]
    path, boxes, _ = dataset.get_sample_data(token)
    points = LidarPointCloud.from_file(path).points[:3]
    classes, panoptic = (
        load_bin_file(f"{sys.argv[1]}/{dataset.get(task, token)['filename']}", task)
        for task in ("lidarseg", "panoptic")
    )
    agreeing.append(np.mean(mapper.convert_label(classes) == mapper.convert_label(panoptic // 1000)))
    # By instance: its points, and whether a box of its own category holds them all.
    objects = {}
    for label in np.unique(panoptic[panoptic % 1000 > 0]).tolist():
        own, name = points[:, panoptic == label], dataset.lidarseg_idx2name_mapping[label // 1000]
        objects[label % 1000] = own.shape[1], any(box.name == name and points_in_box(box, own).all() for box in boxes)
    samples.append(objects)
found = {
    "samples": samples,
    "accuracy": np.mean(agreeing),
    "coarse_classes": len(mapper.coarse_name_2_coarse_idx_mapping),
}
print(json.dumps(found, default=bool))
