"""Made-up real datasets, whose statistics are known."""

import json

import numpy as np

SIZE_PX = (1280, 720)
FOCAL_PX = 640 / np.tan(np.radians(30))


def street_boxes(rng, count, camera_m=1.4, horizon_px=330, distance_m=(8, 30)):
    """COCO's boxes of adults on a pavement ahead."""
    far_m, tall_m = rng.uniform(*distance_m, count), rng.normal(1.68, 0.08, count)
    heights, feet = FOCAL_PX * tall_m / far_m, horizon_px + FOCAL_PX * (camera_m - 0.08) / far_m
    return np.column_stack([rng.uniform(560, 680, count), feet - heights, 0.4 * heights, heights]).tolist()


def write_coco(root, frames, split="train", drive=lambda index: ""):
    """Labels without pictures. `frames` holds each frame's boxes."""
    images = [
        {"id": n, "file_name": f"{split}{n}.jpg", "width": SIZE_PX[0], "height": SIZE_PX[1], "drive": drive(n)}
        for n in range(len(frames))
    ]
    annotations = [{"image_id": n, "category_id": 1, "bbox": box} for n, boxes in enumerate(frames) for box in boxes]
    content = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "person"}]}
    (root / "annotations").mkdir(parents=True, exist_ok=True)
    (root / "annotations" / f"instances_{split}.json").write_text(json.dumps(content))
    return root


def streets(root, seed=0, frames=80, people=(1, 5), split="train", **view):
    rng = np.random.default_rng(seed)
    counts = rng.integers(people[0], people[1] + 1, frames)
    return write_coco(root, [street_boxes(rng, count, **view) for count in counts], split)
