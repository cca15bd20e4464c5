# The paper's Table 7: real scans alone against as many scans, half of them synthetic.
extends: shared/paper-3d.yaml
name: "Paper, 3D ablation: half the real scans replaced"
notes:
  - >-
    The paper trains on more KITTI frames than the usual split has, and does not name its test frames. So KITTI is split
    again, by whole drives. A2D2 has no split of its own, and is split by scenes.
  - >-
    Published scores are those of the paper's Table 7. Its synthetic frames and its test frames are not these. The table
    gives 12.97 for KITTI's own model on KITTI, where the paper's text gives 48.0 with fewer frames.

rows:
  a2d2:
    title: A2D2 (real only)
    mix: {a2d2: 8000}
    published: {a2d2: 27.95, kitti: 21.37}
  a2d2-half:
    title: Synthetic + A2D2 (50/50)
    mix: {synthetic: 50%, a2d2: 50%}
    same_size_as: a2d2
    baseline: a2d2
    published: {a2d2: 27.50, kitti: 25.90}
  kitti:
    title: KITTI (real only)
    mix: {kitti: 6000}
    published: {a2d2: 11.10, kitti: 12.97}
  kitti-half:
    title: Synthetic + KITTI (50/50)
    mix: {synthetic: 50%, kitti: 50%}
    same_size_as: kitti
    baseline: kitti
    published: {a2d2: 25.12, kitti: 26.78}
