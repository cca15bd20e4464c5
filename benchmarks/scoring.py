"""Time KITTI's protocol in 2D, BEV and 3D, from reading the text files to the last score.

python -m benchmarks.scoring KITTI/training/label_2 RESULTS KITTI/ImageSets/val.txt
"""

import json
import sys
import time
from pathlib import Path

from benchmarks.kitti_files import read
from pedspec.evaluation.scoring.kitti import kitti_scores


def main() -> None:
    labels, results, listing = map(Path, sys.argv[1:])
    ids = listing.read_text().split()
    start = time.perf_counter()
    truths, detections = read(labels, results, ids, "Pedestrian")
    moderate = {space: kitti_scores(truths, detections, space)["moderate"].r40 for space in ("2d", "bev", "3d")}
    seconds = time.perf_counter() - start
    print(json.dumps({"frames": len(ids), "detections": len(detections), "seconds": seconds, "moderate": moderate}))


if __name__ == "__main__":
    main()
