"""A folder of nuScenes' tables around the one real sample, rebuilt from MMDetection3D's record of it."""

import json

import numpy as np
from scipy.spatial.transform import Rotation

LOG = "n015-2018-07-24-11-22-45+0800"
# By MMDetection3D's numbers. The last is what it leaves out.
CATEGORIES = (
    *("vehicle.car", "vehicle.truck", "vehicle.trailer", "vehicle.bus.rigid", "vehicle.construction"),
    *("vehicle.bicycle", "vehicle.motorcycle", "human.pedestrian.adult", "movable_object.trafficcone"),
    *("movable_object.barrier", "movable_object.debris"),
)


def info(samples):
    return json.loads((samples / "surround/info.json").read_text())["data_list"][0]


def pose(matrix):
    rotation = np.roll(Rotation.from_matrix(np.array(matrix)[:3, :3]).as_quat(), 1)
    return {"translation": np.array(matrix)[:3, 3].tolist(), "rotation": rotation.tolist()}


def tables(samples):
    """With a sweep and a radar, whose files are absent as in a download of key frames. Its bicycle is given a rider."""
    real = info(samples)
    world_from_lidar = np.array(real["ego2global"]) @ real["lidar_points"]["lidar2ego"]
    sensors = {
        "LIDAR_TOP": (real["lidar_points"]["lidar_path"], real["lidar_points"]["lidar2ego"], real["ego2global"], [])
    }
    for channel, camera in sorted(real["images"].items()):
        ego = world_from_lidar @ np.linalg.inv(np.array(camera["cam2ego"]) @ camera["lidar2cam"])
        sensors[channel] = (camera["img_path"], camera["cam2ego"], ego, camera["cam2img"])
    sensors["RADAR_FRONT"] = ("absent.pcd", np.eye(4), np.eye(4), [])
    unlinked = {"prev": "", "next": "", "timestamp": 1}
    made = {
        "category": [{"token": name, "name": name} for name in CATEGORIES],
        "attribute": [{"token": "ridden", "name": "cycle.with_rider"}],
        "visibility": [{"token": str(level)} for level in range(1, 5)],
        "log": [{"token": "log", "logfile": LOG}],
        "map": [{"token": "map", "log_tokens": ["log"], "filename": f"samples/CAM_BACK/{sensors['CAM_BACK'][0]}"}],
        "scene": [{"token": "scene", "name": "scene-0061", "log_token": "log", "description": "Parked truck, peds"}],
        "sample": [{"token": "sample", "scene_token": "scene", **unlinked}],
    } | {
        table: []
        for table in ("sensor", "calibrated_sensor", "ego_pose", "sample_data", "instance", "sample_annotation")
    }
    for channel, (file, mount, ego, intrinsics) in sensors.items():
        modality = {"L": "lidar", "C": "camera", "R": "radar"}[channel[0]]
        made["sensor"].append({"token": channel, "channel": channel, "modality": modality})
        made["calibrated_sensor"].append(
            {"token": channel, "sensor_token": channel, "camera_intrinsic": intrinsics, **pose(mount)}
        )
        made["ego_pose"].append({"token": channel, **pose(ego)})
        data = {"sample_token": "sample", "ego_pose_token": channel, "calibrated_sensor_token": channel, **unlinked}
        data |= {"width": 1600 * bool(intrinsics), "height": 900 * bool(intrinsics)}
        made["sample_data"] += [
            {"token": channel, "filename": f"samples/{channel}/{file}", "is_key_frame": True, **data},
            {"token": f"{channel} sweep", "filename": f"sweeps/{channel}/{file}", "is_key_frame": False, **data},
        ]
    for number, box in enumerate(real["instances"]):
        *center, length, width, height, yaw = box["bbox_3d"]
        east, north, _ = world_from_lidar[:3, :3] @ (np.cos(yaw), np.sin(yaw), 0)
        half_turn, category = np.arctan2(north, east) / 2, CATEGORIES[box["bbox_label"]]
        made["instance"].append({"token": f"i{number}", "category_token": category})
        made["sample_annotation"].append(
            {
                "token": f"a{number}",
                "sample_token": "sample",
                "instance_token": f"i{number}",
                "attribute_tokens": ["ridden"] * (category == "vehicle.bicycle"),
                "visibility_token": str(number % 4 + 1),
                "translation": (world_from_lidar @ (*center, 1))[:3].tolist(),
                "size": [width, length, height],
                "rotation": [np.cos(half_turn), 0, 0, np.sin(half_turn)],
                "num_lidar_pts": box["num_lidar_pts"],
                **unlinked,
            }
        )
    return made


def write(root, samples, made=None, version="v1.0-trainval"):
    (root / version).mkdir(parents=True, exist_ok=True)
    for table, records in (made or tables(samples)).items():
        (root / version / f"{table}.json").write_text(json.dumps(records, indent=0))
    for file in (samples / "surround").glob("n015*"):
        link = root / "samples" / file.name.split("__")[1] / file.name
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(file)
    return root
