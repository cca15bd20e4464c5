"""Checks on a compiled dataset that share no code with pedspec. They know only the published formats."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

CALIB_KEYS = ["P0", "P1", "P2", "P3", "R0_rect", "Tr_velo_to_cam", "Tr_imu_to_velo"]


@dataclass
class KittiPedestrian:
    frame: str
    box: np.ndarray  # left, top, right, bottom
    outline: np.ndarray  # the same, of the projected 3D box
    alpha_error: float
    pixels: np.ndarray  # (N, 2) where the points in the 3D box project, if it is inside the image
    heights: np.ndarray  # (N,) of those points, above the box's floor
    points: int | None  # in the 3D box; None without a scan

    @property
    def overhang_px(self):
        """How far the 2D box sticks out of the 3D box's outline."""
        return max(*(self.outline[:2] - self.box[:2]), *(self.box[2:] - self.outline[2:]), 0)

    def share_inside(self, box, slack_px, above_m=0.0):
        pixels = self.pixels[self.heights >= above_m]
        inside = ((pixels >= box[:2] - slack_px) & (pixels <= box[2:] + slack_px)).all(axis=1)
        return inside.mean() if len(inside) else 1.0


def read_calib(path):
    rows = dict(line.split(":") for line in path.read_text().splitlines() if line)
    assert list(rows) == CALIB_KEYS
    matrices = {}
    for key, text in rows.items():
        values = np.array(text.split(), float).reshape(3, -1)
        matrices[key] = np.eye(4)
        matrices[key][:3, : values.shape[1]] = values
    return matrices


def to_pixels(calib, rectified):
    projected = rectified @ calib["P2"][:3, :3].T + calib["P2"][:3, 3]
    return projected[:, :2] / projected[:, 2:]


def kitti_pedestrians(training):
    """Measure every Pedestrian row in a folder that holds label_2, calib and perhaps image_2 and velodyne."""
    for labels in sorted(Path(training, "label_2").glob("*.txt")):
        calib = read_calib(Path(training, "calib", labels.name))
        scan, image = Path(training, "velodyne", f"{labels.stem}.bin"), Path(training, "image_2", f"{labels.stem}.png")
        size = np.array(cv2.imread(str(image)).shape[1::-1]) if image.exists() else np.full(2, np.inf)
        points = np.fromfile(scan, "<f4").reshape(-1, 4)[:, :3] if scan.exists() else np.empty((0, 3))
        rect_from_lidar = calib["R0_rect"] @ calib["Tr_velo_to_cam"]
        points = points @ rect_from_lidar[:3, :3].T + rect_from_lidar[:3, 3]
        for fields in map(str.split, labels.read_text().splitlines()):
            assert len(fields) == 15
            assert fields[2] in ("-1", "0", "1", "2", "3")
            if fields[0] != "Pedestrian":
                continue
            alpha, *box, height, width, length, x, y, z, turn = map(float, fields[3:])
            along = np.array([np.cos(turn), 0, -np.sin(turn)])
            across = np.array([np.sin(turn), 0, np.cos(turn)])
            corners = [
                np.array([x, y - up, z]) + a * length * along + b * width * across
                for a in (-0.5, 0.5)
                for b in (-0.5, 0.5)
                for up in (0, height)
            ]
            outline = to_pixels(calib, np.array(corners))
            offsets = points - (x, y, z)
            held = (np.abs(offsets @ along) <= length / 2) & (np.abs(offsets @ across) <= width / 2)
            held &= (offsets[:, 1] <= 0) & (offsets[:, 1] >= -height)
            pixels = to_pixels(calib, points[held])
            pictured = ((pixels >= 0) & (pixels <= size - 1)).all(axis=1)
            yield KittiPedestrian(
                frame=labels.stem,
                box=np.array(box),
                outline=np.r_[outline.min(axis=0), outline.max(axis=0)],
                alpha_error=abs(np.angle(np.exp(1j * (turn - np.arctan2(x, z) - alpha)))),
                pixels=pixels[pictured],
                heights=-offsets[held, 1][pictured],
                points=int(held.sum()) if scan.exists() else None,
            )


def primary_annotations(root, split):
    """(image, annotation) pairs that count each pedestrian once."""
    coco = json.loads(Path(root, "coco", f"{split}.json").read_text(encoding="utf-8"))
    images = {image["id"]: image for image in coco["images"] if image["source"] == "synthetic"}
    return [
        (images[one["image_id"]], one)
        for one in coco["annotations"]
        if one["image_id"] in images and one["attributes"].get("primary") and one["category_id"] == 1
    ]


def kitti_problems(root, slack_m=0.1):
    """What is wrong in the KITTI export of a dataset that has COCO too, and one LiDAR at most.

    Points are held to the amodal box, since a LiDAR sees around what hides a person from the camera. They may miss
    it by `slack_m`, for range noise seen from the side. Those in a box's lowest 20 cm may be the ground's.
    """
    splits = [path.stem for path in sorted(Path(root, "coco").glob("*.json"))]
    annotated = sorted(
        (pair for split in splits for pair in primary_annotations(root, split)), key=lambda pair: pair[0]["frame"]
    )
    measured = sorted(kitti_pedestrians(Path(root, "kitti", "training")), key=lambda row: row.frame)
    if not measured:
        return ["there is no pedestrian to check"]
    if [image["frame"] for image, _ in annotated] != [row.frame for row in measured]:
        return ["KITTI and COCO label different numbers of pedestrians"]
    problems = []
    for (_, annotation), row in zip(annotated, measured, strict=True):
        attributes = annotation["attributes"]
        box, amodal = (
            np.r_[one[:2], np.add(one[:2], one[2:])] - 0.5 for one in (annotation["bbox"], attributes["amodal_bbox"])
        )
        pixels_a_metre = (row.outline[3] - row.outline[1]) / attributes["box3d"]["size_m"][2]
        faults = {
            "its 2D box is not COCO's": np.abs(row.box - box).max() > 0.51,
            f"its 2D box is {row.overhang_px:.1f} px outside its 3D box": row.overhang_px > 1.01,
            "alpha does not follow from rotation_y": row.alpha_error > 0.001,
            f"its 3D box holds {row.points} of {attributes['lidar_points']} points": (
                row.points is not None and row.points < attributes["lidar_points"]
            ),
            "its points project outside its 2D box": row.share_inside(amodal, 1 + slack_m * pixels_a_metre, 0.2) < 0.9,
        }
        problems += [f"{row.frame} {attributes['identity']}: {fault}" for fault, found in faults.items() if found]
    return problems


def count_attribute(root, split, attribute, scenarios=None):
    """Pedestrians by the value of an attribute, in all of a split's scenarios or in those named."""
    return Counter(
        annotation["attributes"][attribute]
        for image, annotation in primary_annotations(root, split)
        if scenarios is None or image["scenario"] in scenarios
    )


def quota_problems(root, split, asked, scenarios=None):
    """The shares in `asked`, such as {"age": {"old": 0.13}, "beard": {True: 0.1}}, that miss by over one pedestrian."""
    problems = []
    for attribute, shares in asked.items():
        counts = count_attribute(root, split, attribute, scenarios)
        problems += [
            f"{split}: {counts[value]} of {counts.total()} have {attribute} {value}, not {float(share):.1%}"
            for value, share in shares.items()
            if not counts or abs(counts[value] - share * counts.total()) > 1 + 1e-9
        ]
    return problems


def band_problems(root, split, measure, asked):
    """The same for bands of a measure, such as {(0, 0.35): 0.2} of "visibility"."""
    values = [annotation["attributes"][measure] for _, annotation in primary_annotations(root, split)]
    counts = {(start, end): sum(start <= value < end for value in values) for start, end in asked}
    return [
        f"{split}: {counts[band]} of {len(values)} have {measure} in {band}, not {share:.1%}"
        for band, share in asked.items()
        if not values or abs(counts[band] - share * len(values)) > 1 + 1e-9
    ]
