"""COCO's 17 keypoints."""

NAMES = (
    "nose",
    *(
        f"{side}_{part}"
        for part in ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)
_LEGS = ((16, 14), (14, 12), (17, 15), (15, 13))
_TRUNK = ((12, 13), (6, 12), (7, 13), (6, 7))
_ARMS = ((6, 8), (7, 9), (8, 10), (9, 11))
_HEAD = ((2, 3), (1, 2), (1, 3), (2, 4), (3, 5), (4, 6), (5, 7))
SKELETON = (*_LEGS, *_TRUNK, *_ARMS, *_HEAD)  # pairs of keypoints, counted from 1
