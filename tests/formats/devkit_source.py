"""Run in nuscenes-devkit's own environment: prints each sample's boxes as the devkit has them, as JSON."""

import json
import sys
from functools import partial
from pathlib import Path

from nuscenes.nuscenes import NuScenes
from nuscenes.scripts import export_2d_annotations_as_json as export
from nuscenes.utils.data_classes import LidarPointCloud


def cut(corners, size, own=export.post_process_coords):
    """The devkit takes every picture for 1600 by 900, and fails where only two corners are ahead of the camera."""
    return own(corners, size) if len(corners) > 2 else None


export.nusc = nusc = NuScenes("v1.0-trainval", sys.argv[1], verbose=False)
samples = {}
for sample in nusc.sample:
    found = samples[Path(nusc.get("sample_data", sample["data"]["CAM_FRONT"])["filename"]).stem] = {"cameras": {}}
    for channel, token in sample["data"].items():
        data = nusc.get("sample_data", token)
        if data["sensor_modality"] == "camera":
            export.post_process_coords = partial(cut, size=(data["width"], data["height"]))
            boxes = export.get_2d_boxes(token, ["", "1", "2", "3", "4"])
            found["cameras"][channel] = [[box["category_name"], box["bbox_corners"]] for box in boxes]
        elif data["sensor_modality"] == "lidar":
            path, boxes, _ = nusc.get_sample_data(token)
            found["points"] = LidarPointCloud.from_file(path).points.T[:50].tolist()
            found["solids"] = [[box.name, *box.center, *box.wlh, *box.rotation_matrix[:, 0]] for box in boxes]
print(json.dumps(samples, default=float))
