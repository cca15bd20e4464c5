"""Tiny datasets in the layouts of the real ones. Frame n has one pedestrian at `box(n)` and one rider."""

import io
import json

import numpy as np
from PIL import Image

SIZE = (96, 64)
RIDER = (60, 10, 70, 40)
CALIB = """\
P0: 70 0 48 0 0 70 32 0 0 0 1 0
P1: 70 0 48 -38 0 70 32 0 0 0 1 0
P2: 70 0 48 4.2 0 70 32 0 0 0 1 0
P3: 70 0 48 -33 0 70 32 0 0 0 1 0
R0_rect: 1 0 0 0 1 0 0 0 1
Tr_velo_to_cam: 0 -1 0 0 0 0 -1 -0.08 1 0 0 -0.27
Tr_imu_to_velo: 1 0 0 -0.8 0 1 0 0.3 0 0 1 -0.8

"""


def box(n):
    """Along pixel edges."""
    return (4 + n % 30, 8, 16 + n % 30, 48)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=1)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def picture(seed, kind="PNG", size=SIZE, **options):
    file = io.BytesIO()
    pixels = np.random.default_rng(seed).integers(0, 255, (size[1], size[0], 3), np.uint8)
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


def cloud(seed, height_m):
    """100 points on the road and 7 on a person 10 m ahead, as seen from that height."""
    road = np.column_stack([np.random.default_rng(seed).uniform(2, 8, (100, 2)), np.full(100, -height_m)])
    return np.vstack([road, [(10.1, 0, z - height_m) for z in np.linspace(0.3, 1.5, 7)]])


def kitti(root, frames=6, val=0, drive_length=0, sensors=("image_2", "velodyne")):
    def edges(corners):
        return " ".join(f"{edge - 0.5:.2f}" for edge in corners)

    for n in range(frames):
        put(
            root / f"training/label_2/{n:06d}.txt",
            f"Car 0.00 0 1.85 1.00 1.00 9.00 9.00 1.67 1.87 3.69 -16.53 2.39 58.49 1.57\n"
            f"Pedestrian 0.12 1 -0.20 {edges(box(n))} 1.75 0.60 0.80 0.00 1.65 10.00 0.01\n"
            f"Cyclist 0.00 3 -1.65 {edges(RIDER)} 1.86 0.60 2.02 4.59 1.32 45.84 -1.55\n",
        )
        put(root / f"training/calib/{n:06d}.txt", CALIB)
        if "image_2" in sensors:
            put(root / f"training/image_2/{n:06d}.png", picture(n))
        if "velodyne" in sensors:
            points = np.column_stack([cloud(n, 1.73), np.full(107, 0.4)])
            put(root / f"training/velodyne/{n:06d}.bin", points.astype("<f4").tobytes())
    if val:
        put(root / "ImageSets/train.txt", "".join(f"{n:06d}\n" for n in range(frames - val)))
        put(root / "ImageSets/val.txt", "".join(f"{n:06d}\n" for n in range(frames - val, frames)))
        put(root / "ImageSets/test.txt", "".join(f"{n:06d}\n" for n in range(frames + 2)))
    if drive_length:  # the mapping's lines run backwards, so that a reader must go through train_rand.txt
        lines = [f"2011_09_26 drive_{n // drive_length} {n:010d}\n" for n in reversed(range(frames))]
        put(root / "mapping/train_mapping.txt", "".join(lines))
        put(root / "mapping/train_rand.txt", ",".join(str(frames - n) for n in range(frames)))
    return root


def bdd_name(n):
    return f"{n:08x}-0000abcd"


def bdd100k(root, frames=6, style="2020"):
    def label(category, corners):
        corners = {"x1": corners[0], "y1": corners[1], "x2": corners[2] - 1, "y2": corners[3] - 1}
        return {"category": category, "attributes": {"occluded": True, "truncated": False}, "box2d": corners}

    entries = []
    for n in range(frames):
        put(root / f"images/100k/train/{bdd_name(n)}.jpg", picture(1000 + n, "JPEG"))
        labels = [label("pedestrian" if style == "2020" else "person", box(n)), label("rider", RIDER)]
        labels += [label("car", (1, 1, 9, 9)), {"category": "lane", "poly2d": []}]
        attributes = {"timeofday": ("daytime", "night", "dawn/dusk")[n % 3], "weather": ("clear", "rainy")[n % 2]}
        entries.append({"name": f"{bdd_name(n)}.jpg", "attributes": attributes, "labels": labels})
        if style == "per image":
            entry = {"name": bdd_name(n), "frames": [{"timestamp": 10000, "objects": labels}], "attributes": attributes}
            put(root / f"labels/100k/train/{bdd_name(n)}.json", entry)
    if style != "per image":
        put(
            root / "labels" / ("det_20/det_train.json" if style == "2020" else "bdd100k_labels_images_train.json"),
            entries,
        )
    return root


def coco(root, frames=6):
    images, annotations = [], []
    for n in range(frames):
        put(root / f"train2017/{n:012d}.jpg", picture(2000 + n, "JPEG"))
        images.append({"id": n, "file_name": f"{n:012d}.jpg", "width": SIZE[0], "height": SIZE[1]})
        for crowd, (left, top, right, bottom) in enumerate((box(n), RIDER)):
            outline = [[left, top, right, top, right, bottom, left, bottom]]
            bbox = [left, top, right - left, bottom - top]
            annotations.append(
                {"image_id": n, "category_id": 1, "bbox": bbox, "iscrowd": crowd, "segmentation": outline}
            )
    categories = [{"id": 1, "name": "person"}, {"id": 3, "name": "car"}]
    put(
        root / "annotations/instances_train2017.json",
        {"images": images, "annotations": annotations, "categories": categories},
    )
    put(root / "annotations/captions_train2017.json", {"images": images, "annotations": [{"caption": "a street"}]})
    return root


def yolo(root, frames=6):
    def row(number, corners):
        left, top, right, bottom = np.divide(corners, SIZE * 2)
        return f"{number} {(left + right) / 2:.8f} {(top + bottom) / 2:.8f} {right - left:.8f} {bottom - top:.8f}\n"

    put(root / "data.yaml", "path: /somewhere/else\ntrain: images/train\nnames: [car, person, rider]\n")
    for n in range(frames):
        put(root / f"images/train/{n}.jpg", picture(3000 + n, "JPEG"))
        put(root / f"labels/train/{n}.txt", row(1, box(n)) + row(2, RIDER) + row(0, (1, 1, 9, 9)))
    return root


def a2d2(root, frames=6, scene_length=3, distortion=0.0):
    view = {"origin": [1.7, 0, 0.94], "x-axis": [1, 0, 0], "y-axis": [0, 1, 0]}
    matrix = [[70, 0, 48], [0, 70, 32], [0, 0, 1]]
    camera = {"view": view, "CamMatrix": matrix, "CamMatrixOriginal": matrix, "Lens": "Telecam", "Resolution": SIZE}
    sensors = {"cameras": {"front_center": camera | {"Distortion": [[distortion, 0, 0, 0, 0]]}}, "lidars": {}}
    put(root / "cams_lidars.json", {"vehicle": {"ego-dimensions": {"z-range": [-0.3, 1.2]}}, **sensors})
    for n in range(frames):
        scene = f"20180810_1428{n // scene_length:02d}"

        def path(kind, suffix, scene=scene, n=n):
            name = f"{scene.replace('_', '')}_{kind}_frontcenter_{n:09d}{suffix}"
            return root / "camera_lidar_semantic_bboxes" / scene / kind / "cam_front_center" / name

        def entry(name, corners, center):
            turn = {"axis": [0, 0, -1], "rot_angle": 0.5}
            return {
                "class": name,
                "2d_bbox": [e - 0.5 for e in corners],
                "center": center,
                "size": [0.8, 0.6, 1.7],
                **turn,
            }

        boxes = {"box_0": entry("Pedestrian", box(n), [10, 0, -0.86]), "box_1": entry("Cyclist", RIDER, [20, -5, -0.8])}
        put(path("label3D", ".json"), boxes)
        put(path("camera", ".png"), picture(4000 + n))
        file = io.BytesIO()
        np.savez(file, points=cloud(4000 + n, 1.71), reflectance=np.full(107, 102))
        put(path("lidar", ".npz"), file.getvalue())
    return root
