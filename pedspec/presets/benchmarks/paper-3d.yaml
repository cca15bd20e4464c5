# The paper's 3D experiment: Table 5's six models, scored as in Figure 11.
extends: shared/paper-3d.yaml
name: "Paper, 3D: SECOND on real and synthetic scans"
notes:
  - >-
    The paper trains on more KITTI frames than the usual split has, and does not name its test frames. So KITTI is split
    again, by whole drives. A2D2 has no split of its own, and is split by scenes.
  - >-
    Published scores are those that the paper's text states. Its synthetic frames and its test frames are not these. On
    A2D2 it also gives 26.1 for a mix with KITTI against 22.3 for one dataset alone, without naming either model.

rows:
  synthetic:
    title: "Model 1: synthetic"
    mix: {synthetic: 4000}
    baseline: kitti
    published: {kitti: 19.9}
  kitti:
    title: "Model 2: KITTI"
    mix: {kitti: 4000}
    published: {kitti: 48.0}
  kitti-2k:
    title: "Model 3: synthetic + KITTI (MIX)"
    mix: {synthetic: 2000, kitti: 4000}
    baseline: kitti
    published: {kitti: 45.6}
  kitti-4k:
    title: "Model 3+: synthetic + KITTI (MIX+)"
    mix: {synthetic: 4000, kitti: 4000}
    baseline: kitti
    published: {kitti: 45.2}
  a2d2:
    title: "Model 4: A2D2"
    mix: {a2d2: 4000}
    published: {kitti: 21.7, a2d2: 34.4}
  a2d2-4k:
    title: "Model 4+: synthetic + A2D2 (MIX+)"
    mix: {synthetic: 4000, a2d2: 4000}
    baseline: a2d2
    published: {a2d2: 27.5}
